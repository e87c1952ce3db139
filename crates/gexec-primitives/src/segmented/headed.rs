//! An item beside what it tells of the segments' starts.

use bytemuck::{Pod, Zeroable};
use gexec::{GStruct, WgslType};

use crate::operator::Operator;

/// A `value` and its `heads`: see `operator.wgsl`. The number is padded to the size of a value,
/// which meets any alignment that WGSL gives `T`.
#[repr(transparent)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct Headed<T>([T; 2]);

impl<T: GStruct> GStruct for Headed<T> {
    fn wgsl_type() -> WgslType {
        WgslType::structure::<Self>("op_headed")
            .field::<T>("value", 0)
            .field::<u32>("heads", size_of::<T>())
            .finish()
    }
}

impl<T: GStruct> Headed<T> {
    /// The operator that combines values as `operator` does, and starts again at each head.
    pub(super) fn operator(operator: &Operator<T>) -> Operator<Self> {
        operator
            .lifted("op_combine_segments(a, b)", |identity| Self([identity, T::zeroed()]))
            .helpers(gexec_shaders::segmented::OPERATOR)
    }
}
