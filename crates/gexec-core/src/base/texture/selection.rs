//! The levels and layers that a handle stands for, before its texture is known.

use std::ops::{Bound, Range, RangeBounds};

use super::{TextureDesc, TextureType, ViewDesc};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Selection {
    levels: Span,
    layers: Span,
}

impl Selection {
    pub(crate) const ALL: Self = Self { levels: Span::ALL, layers: Span::ALL };

    pub(crate) fn with_levels(self, levels: impl RangeBounds<u32>) -> Self {
        Self { levels: self.levels.narrowed(levels), ..self }
    }

    pub(crate) fn with_layers(self, layers: impl RangeBounds<u32>) -> Self {
        Self { layers: self.layers.narrowed(layers), ..self }
    }

    /// The view of type `ty` that this selects in `texture`, or else what is wrong with it.
    pub(crate) fn view(self, ty: TextureType, texture: &TextureDesc) -> Result<ViewDesc, String> {
        let levels = self.levels.within(texture.levels, "level").map_err(|problem| {
            let cure = "; `import_texture_levels` and `TextureShape::with_levels` give more";
            problem + if texture.levels == 1 { cure } else { "" }
        })?;
        let layers = self.layers.within(texture.layers, "layer")?;
        let [width, height, _] = texture.size;
        if ty.is_cube() && width != height {
            return Err(format!("a cube has square layers, but these are {width} × {height}"));
        }
        Ok(ViewDesc {
            ty,
            first_level: levels.start,
            levels: levels.end - levels.start,
            first_layer: layers.start,
            layers: layers.end - layers.start,
        })
    }
}

/// A range of levels or of layers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Span {
    start: u32,
    /// `None` if it goes on to the texture's last.
    end: Option<u32>,
    /// It was taken from a view that ends before it does.
    leaves_its_view: bool,
}

impl Span {
    const ALL: Self = Self { start: 0, end: None, leaves_its_view: false };

    /// `range`, which counts from the start of this span.
    fn narrowed(self, range: impl RangeBounds<u32>) -> Self {
        let at = |offset: u32, step: u32| self.start.saturating_add(offset).saturating_add(step);
        let start = match range.start_bound() {
            Bound::Included(&offset) => at(offset, 0),
            Bound::Excluded(&offset) => at(offset, 1),
            Bound::Unbounded => self.start,
        };
        let end = match range.end_bound() {
            Bound::Included(&offset) => Some(at(offset, 1)),
            Bound::Excluded(&offset) => Some(at(offset, 0)),
            Bound::Unbounded => self.end,
        };
        let passes_the_end = self.end.is_some() && end > self.end;
        Self { start, end, leaves_its_view: self.leaves_its_view || passes_the_end }
    }

    /// The range in a texture that has `count` of the `unit`.
    fn within(self, count: u32, unit: &str) -> Result<Range<u32>, String> {
        let range = self.start..self.end.unwrap_or(count);
        let last = range.start.max(range.end.saturating_sub(1));
        if self.leaves_its_view {
            Err(format!("it takes {unit} {last} of the texture from a view that ends before that"))
        } else if last >= count {
            Err(format!("it takes {unit} {last}, but the texture's last {unit} is {}", count - 1))
        } else if range.is_empty() {
            Err(format!("it takes no {unit}; a view needs at least one"))
        } else {
            Ok(range)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Span;

    #[test]
    fn a_view_of_a_view_counts_from_its_start_and_stays_within_it() {
        let middle = Span::ALL.narrowed(2..5);
        assert_eq!(middle.narrowed(1..).within(8, "level"), Ok(3..5));
        assert_eq!(Span::ALL.narrowed(2..).narrowed(..=1).within(8, "level"), Ok(2..4));
        assert!(middle.narrowed(3..=3).within(8, "level").unwrap_err().contains("ends before"));
        assert!(middle.narrowed(3..).within(8, "level").unwrap_err().contains("no level"));
        assert!(middle.within(4, "level").unwrap_err().contains("last level is 3"));
        assert!(Span::ALL.narrowed(u32::MAX..=u32::MAX).within(4, "level").is_err());
    }
}
