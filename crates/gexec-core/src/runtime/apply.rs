//! From slices to `Vec`s in one call.

use crate::base::element::GStruct;
use crate::base::error::Result;
use crate::base::handle::GBuffer;
use crate::device::Gpu;
use crate::front::execution::GExecution;
use crate::front::layout::GLayout;
use crate::region::GBufferRegion;

/// A layout that [`GExecution::apply`] can fill and read: a buffer, or a tuple or an array of such
/// layouts.
pub trait HostLayout: GLayout + sealed::Sealed {
    /// A slice for each buffer.
    type Slices<'a>;
    /// A `Vec` for each buffer.
    type Vecs;

    // Makes the buffers in `region`. This and the next are not part of the API.
    #[doc(hidden)]
    fn upload(region: &mut GBufferRegion, slices: Self::Slices<'_>) -> Result<Self>;

    #[doc(hidden)]
    fn download(&self, region: &GBufferRegion) -> Result<Self::Vecs>;
}

mod sealed {
    pub trait Sealed {}
}

impl<T> sealed::Sealed for GBuffer<T> {}
impl sealed::Sealed for () {}

impl<T: GStruct> HostLayout for GBuffer<T> {
    type Slices<'a> = &'a [T];
    type Vecs = Vec<T>;

    fn upload(region: &mut GBufferRegion, slice: &[T]) -> Result<Self> {
        region.upload(slice)
    }

    fn download(&self, region: &GBufferRegion) -> Result<Vec<T>> {
        region.read(*self)?.wait()
    }
}

impl HostLayout for () {
    type Slices<'a> = ();
    type Vecs = ();

    fn upload(_: &mut GBufferRegion, (): ()) -> Result<Self> {
        Ok(())
    }

    fn download(&self, _: &GBufferRegion) -> Result<()> {
        Ok(())
    }
}

macro_rules! tuples {
    ($(($($part:ident $index:tt),+))*) => {$(
        impl<$($part),+> sealed::Sealed for ($($part,)+) {}

        impl<$($part: HostLayout),+> HostLayout for ($($part,)+) {
            type Slices<'a> = ($($part::Slices<'a>,)+);
            type Vecs = ($($part::Vecs,)+);

            fn upload(region: &mut GBufferRegion, slices: Self::Slices<'_>) -> Result<Self> {
                Ok(($($part::upload(region, slices.$index)?,)+))
            }

            fn download(&self, region: &GBufferRegion) -> Result<Self::Vecs> {
                Ok(($(self.$index.download(region)?,)+))
            }
        }
    )*};
}

tuples! {
    (A 0)
    (A 0, B 1)
    (A 0, B 1, C 2)
    (A 0, B 1, C 2, D 3)
    (A 0, B 1, C 2, D 3, E 4)
    (A 0, B 1, C 2, D 3, E 4, F 5)
    (A 0, B 1, C 2, D 3, E 4, F 5, G 6)
    (A 0, B 1, C 2, D 3, E 4, F 5, G 6, H 7)
}

impl<L, const N: usize> sealed::Sealed for [L; N] {}

impl<L: HostLayout, const N: usize> HostLayout for [L; N] {
    type Slices<'a> = [L::Slices<'a>; N];
    type Vecs = [L::Vecs; N];

    fn upload(region: &mut GBufferRegion, slices: Self::Slices<'_>) -> Result<Self> {
        slices.into_iter().map(|part| L::upload(region, part)).collect::<Result<_>>().map(to_array)
    }

    fn download(&self, region: &GBufferRegion) -> Result<Self::Vecs> {
        self.iter().map(|part| part.download(region)).collect::<Result<_>>().map(to_array)
    }
}

pub(crate) fn to_array<T, const N: usize>(items: Vec<T>) -> [T; N] {
    items.try_into().unwrap_or_else(|_| unreachable!("there is an item for each part"))
}

impl<L: HostLayout, R: HostLayout> GExecution<(), L, R> {
    /// Uploads `input`, runs once, and blocks until the result has been read back.
    ///
    /// The transfers take far longer than most programs. To run again or to go on with the
    /// result, keep the data in a [`GBufferRegion`] and [`compile`](Self::compile). That also
    /// gives the [report](crate::Report), which tells whether a loop stopped at its maximum.
    pub fn apply(&self, gpu: &Gpu, input: L::Slices<'_>) -> Result<R::Vecs> {
        let mut region = GBufferRegion::new(gpu);
        let layout = L::upload(&mut region, input)?;
        let mut plan = self.compile(&mut region, &(), layout)?;
        let run = plan.run(&mut region)?;
        let result = plan.output().download(&region)?;
        run.wait().map(|_| result)
    }
}
