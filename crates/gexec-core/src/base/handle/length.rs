use super::HandleId;

/// A buffer's length, from [`GBuffer::length`](crate::GBuffer::length). Programs see it as
/// `var<uniform> name: u32`, whether the host or the GPU knows it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct GLength {
    pub(crate) id: HandleId,
    pub(crate) stride: u32,
}
