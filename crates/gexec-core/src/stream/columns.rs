//! The layouts that a stream can write and read, and the host data that fills them.

use crate::base::element::GStruct;
use crate::base::error::Result;
use crate::base::handle::GBuffer;
use crate::device::Readback;
use crate::front::graph::{Graph, Size};
use crate::region::GBufferRegion;
use crate::runtime::{HostLayout, to_array};

/// A layout that a [`Pipe`](crate::Pipe) can write and read. Every [`HostLayout`] is one.
pub trait Columns: HostLayout<Vecs: Chunk<Self> + Send + 'static> + sealed::Buffers {
    // This and the next are not part of the API.
    #[doc(hidden)]
    fn empty_vecs() -> Self::Vecs;

    // Reads as many items of each buffer as `lengths` gives, or its whole capacity if that is empty.
    #[doc(hidden)]
    fn read(&self, region: &GBufferRegion, lengths: Lengths<'_>) -> Result<Readback<Self::Vecs>>;
}

/// The host's data for the [`Columns`] `L`. For a buffer it is a slice, a `Vec` or anything else that
/// is `AsRef<[T]>`, and for a tuple or an array of layouts it is one of their chunks.
pub trait Chunk<L>: Sized + sealed::Written<L> {}

impl<L, C: sealed::Written<L>> Chunk<L> for C {}

/// The length of each buffer, in the order of the layout.
type Lengths<'a> = &'a mut dyn Iterator<Item = usize>;

pub(super) mod sealed {
    use super::*;

    pub trait Buffers: Sized {
        /// Makes buffers with no room, whose lengths are on the GPU if `is_counted`.
        fn empty(region: &mut GBufferRegion, is_counted: bool) -> Result<Self>;

        /// Gives each buffer at least the capacity of its counterpart in `other`.
        fn reserve_like(&self, region: &mut GBufferRegion, other: &Self) -> Result<()>;

        /// Adds a read of each buffer's length to `lengths`.
        fn read_lengths(
            &self,
            region: &GBufferRegion,
            lengths: &mut Vec<Readback<usize>>,
        ) -> Result<()>;

        /// Copies the buffers to `target`, or else to new counted transients, and gives the copies.
        fn copy(&self, graph: &mut Graph<'_>, target: Option<&Self>) -> Result<Self>;
    }

    pub trait Written<L> {
        /// Replaces the contents and the lengths of the buffers of `layout`.
        fn write(&self, region: &mut GBufferRegion, layout: &L) -> Result<()>;
    }
}

use sealed::{Buffers, Written};

/// A readback of a value that the host has already.
pub(super) fn ready<T: Send + Sync + 'static>(region: &GBufferRegion, value: T) -> Readback<T> {
    Readback::new(region.gpu(), Vec::new(), move || Ok(value))
}

/// One readback of all `readbacks`.
pub(super) fn all<T: 'static>(
    region: &GBufferRegion,
    readbacks: Vec<Readback<T>>,
) -> Readback<Vec<T>> {
    let none = ready(region, ()).map(|()| Vec::new());
    readbacks.into_iter().fold(none, |earlier, next| {
        earlier.zip(next).map(|(mut values, value)| {
            values.push(value);
            values
        })
    })
}

impl<T: GStruct> Columns for GBuffer<T> {
    fn empty_vecs() -> Vec<T> {
        Vec::new()
    }

    fn read(&self, region: &GBufferRegion, lengths: Lengths<'_>) -> Result<Readback<Vec<T>>> {
        match lengths.next() {
            Some(len) => region.read_range(*self, ..len),
            None => region.read(*self),
        }
    }
}

impl<T: GStruct> Buffers for GBuffer<T> {
    fn empty(region: &mut GBufferRegion, is_counted: bool) -> Result<Self> {
        if is_counted { region.counted(0) } else { region.buffer(0) }
    }

    fn reserve_like(&self, region: &mut GBufferRegion, other: &Self) -> Result<()> {
        region.reserve(*self, region.capacity(*other)?)
    }

    fn read_lengths(
        &self,
        region: &GBufferRegion,
        lengths: &mut Vec<Readback<usize>>,
    ) -> Result<()> {
        lengths.push(match region.len(*self)? {
            Some(len) => ready(region, len),
            None => region.read_len(*self)?,
        });
        Ok(())
    }

    fn copy(&self, graph: &mut Graph<'_>, target: Option<&Self>) -> Result<Self> {
        let target = match target {
            Some(&target) => target,
            None => graph.uninit(Size::counted(graph.capacity(*self)?))?,
        };
        graph.copy(*self, target).map(|()| target)
    }
}

impl<T: GStruct, C: AsRef<[T]>> Written<GBuffer<T>> for C {
    fn write(&self, region: &mut GBufferRegion, buffer: &GBuffer<T>) -> Result<()> {
        region.write(*buffer, self.as_ref())
    }
}

impl Columns for () {
    fn empty_vecs() {}

    fn read(&self, region: &GBufferRegion, _: Lengths<'_>) -> Result<Readback<()>> {
        Ok(ready(region, ()))
    }
}

impl Buffers for () {
    fn empty(_: &mut GBufferRegion, _: bool) -> Result<()> {
        Ok(())
    }

    fn reserve_like(&self, _: &mut GBufferRegion, (): &()) -> Result<()> {
        Ok(())
    }

    fn read_lengths(&self, _: &GBufferRegion, _: &mut Vec<Readback<usize>>) -> Result<()> {
        Ok(())
    }

    fn copy(&self, _: &mut Graph<'_>, _: Option<&()>) -> Result<()> {
        Ok(())
    }
}

impl Written<()> for () {
    fn write(&self, _: &mut GBufferRegion, (): &()) -> Result<()> {
        Ok(())
    }
}

/// `(a, (b, (c, ())))`, as a pattern.
macro_rules! nested {
    () => { () };
    ($first:ident $($rest:ident)*) => { ($first, nested!($($rest)*)) };
}

/// The readback of such nested pairs, from one readback for each name.
macro_rules! zipped {
    ($region:ident;) => { ready($region, ()) };
    ($region:ident; $first:ident $($rest:ident)*) => { $first.zip(zipped!($region; $($rest)*)) };
}

macro_rules! tuples {
    ($(($($part:ident $chunk:ident $name:ident $index:tt),+))*) => {$(
        impl<$($part: Columns),+> Columns for ($($part,)+) {
            fn empty_vecs() -> Self::Vecs {
                ($($part::empty_vecs(),)+)
            }

            fn read(&self, region: &GBufferRegion, lengths: Lengths<'_>) -> Result<Readback<Self::Vecs>> {
                $(let $name = self.$index.read(region, lengths)?;)+
                Ok(zipped!(region; $($name)+).map(|nested!($($name)+)| ($($name,)+)))
            }
        }

        impl<$($part: Buffers),+> Buffers for ($($part,)+) {
            fn empty(region: &mut GBufferRegion, is_counted: bool) -> Result<Self> {
                Ok(($($part::empty(region, is_counted)?,)+))
            }

            fn reserve_like(&self, region: &mut GBufferRegion, other: &Self) -> Result<()> {
                $(self.$index.reserve_like(region, &other.$index)?;)+
                Ok(())
            }

            fn read_lengths(&self, region: &GBufferRegion, lengths: &mut Vec<Readback<usize>>) -> Result<()> {
                $(self.$index.read_lengths(region, lengths)?;)+
                Ok(())
            }

            fn copy(&self, graph: &mut Graph<'_>, target: Option<&Self>) -> Result<Self> {
                Ok(($(self.$index.copy(graph, target.map(|target| &target.$index))?,)+))
            }
        }

        impl<$($part, $chunk: Written<$part>),+> Written<($($part,)+)> for ($($chunk,)+) {
            fn write(&self, region: &mut GBufferRegion, layout: &($($part,)+)) -> Result<()> {
                $(self.$index.write(region, &layout.$index)?;)+
                Ok(())
            }
        }
    )*};
}

tuples! {
    (A Ca a 0)
    (A Ca a 0, B Cb b 1)
    (A Ca a 0, B Cb b 1, C Cc c 2)
    (A Ca a 0, B Cb b 1, C Cc c 2, D Cd d 3)
    (A Ca a 0, B Cb b 1, C Cc c 2, D Cd d 3, E Ce e 4)
    (A Ca a 0, B Cb b 1, C Cc c 2, D Cd d 3, E Ce e 4, F Cf f 5)
    (A Ca a 0, B Cb b 1, C Cc c 2, D Cd d 3, E Ce e 4, F Cf f 5, G Cg g 6)
    (A Ca a 0, B Cb b 1, C Cc c 2, D Cd d 3, E Ce e 4, F Cf f 5, G Cg g 6, H Ch h 7)
}

impl<L: Columns, const N: usize> Columns for [L; N] {
    fn empty_vecs() -> Self::Vecs {
        std::array::from_fn(|_| L::empty_vecs())
    }

    fn read(&self, region: &GBufferRegion, lengths: Lengths<'_>) -> Result<Readback<Self::Vecs>> {
        let parts = self.iter().map(|part| part.read(region, lengths)).collect::<Result<_>>()?;
        Ok(all(region, parts).map(to_array))
    }
}

impl<L: Buffers, const N: usize> Buffers for [L; N] {
    fn empty(region: &mut GBufferRegion, is_counted: bool) -> Result<Self> {
        (0..N).map(|_| L::empty(region, is_counted)).collect::<Result<_>>().map(to_array)
    }

    fn reserve_like(&self, region: &mut GBufferRegion, other: &Self) -> Result<()> {
        self.iter().zip(other).try_for_each(|(part, other)| part.reserve_like(region, other))
    }

    fn read_lengths(
        &self,
        region: &GBufferRegion,
        lengths: &mut Vec<Readback<usize>>,
    ) -> Result<()> {
        self.iter().try_for_each(|part| part.read_lengths(region, lengths))
    }

    fn copy(&self, graph: &mut Graph<'_>, target: Option<&Self>) -> Result<Self> {
        let copy = |index: usize| self[index].copy(graph, target.map(|target| &target[index]));
        (0..N).map(copy).collect::<Result<_>>().map(to_array)
    }
}

impl<L, C: Written<L>, const N: usize> Written<[L; N]> for [C; N] {
    fn write(&self, region: &mut GBufferRegion, layout: &[L; N]) -> Result<()> {
        self.iter().zip(layout).try_for_each(|(chunk, part)| chunk.write(region, part))
    }
}
