//! How keys compare, for the sorts and for the programs that take or give sorted keys.

use gexec::{Error, GLayout, ProgramBuilder, Result};

use super::{Key, Sort};
use crate::number::Kind;
use crate::stock::words_of;

/// The order that a [`Sort`] gives to keys of one type.
#[derive(Clone, Copy)]
pub(crate) struct Order {
    /// The bits that make keys compare as unsigned numbers in the direction asked for.
    pub(crate) flip: u64,
    /// How many of the key's lowest bits count.
    pub(crate) bits: u32,
    pub(crate) key_words: u32,
    pub(crate) is_float: bool,
    /// Each key is followed by its index in the input, so the order of equal keys can be checked.
    pub(super) has_indices: bool,
}

impl Order {
    pub(crate) fn of<K: Key>(Sort { is_descending, key_bits }: Sort) -> Result<Self> {
        let (width, is_float) = (32 * words_of::<K>(), K::KIND == Kind::Float);
        let bits = key_bits.unwrap_or(width);
        if bits > width || (is_float && bits != width) {
            let cure = if is_float { "floats compare by all" } else { "use at most that" };
            return Err(Error::invalid(
                "a sort",
                format!("`key_bits` is {bits}, but the key has {width}; {cure}"),
            ));
        }
        let sign = if K::KIND == Kind::Unsigned || bits == 0 { 0 } else { 1 << (bits - 1) };
        let flip = if is_descending { !sign } else { sign };
        Ok(Self { flip, bits, key_words: words_of::<K>(), is_float, has_indices: false })
    }

    /// The digits of 8 bits that a key has.
    pub(super) fn rounds(self) -> u32 {
        self.bits.div_ceil(8).max(1)
    }

    /// Declares `ordinals.wgsl`.
    pub(crate) fn declare_ordinals<L: GLayout>(
        self,
        builder: ProgramBuilder<(), L>,
    ) -> ProgramBuilder<(), L> {
        let mask = u64::MAX.checked_shr(64 - self.bits).unwrap_or(0);
        builder
            .constant("KEY_WORDS", self.key_words)
            .constant("IS_FLOAT", self.is_float)
            .constant("FLIP_LOW", self.flip as u32)
            .constant("FLIP_HIGH", (self.flip >> 32) as u32)
            .constant("MASK_LOW", mask as u32)
            .constant("MASK_HIGH", (mask >> 32) as u32)
            .helpers(gexec_shaders::shared::ORDINALS)
    }
}
