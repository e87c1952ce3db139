//! Argmin and argmax as the minimum of 64-bit candidates: a rank above, and the index below.

use gexec::{Expression, GBuffer, Graph, Result};

use crate::number::{Kind, Scalar};
use crate::stock::copied_to;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Extreme {
    Least,
    Greatest,
}

impl Extreme {
    pub(crate) fn candidates<T: Scalar>(
        self,
        graph: &mut Graph<'_>,
        input: GBuffer<T>,
    ) -> Result<GBuffer<u64>> {
        let function = match T::KIND {
            Kind::Unsigned => "extreme_of_unsigned",
            Kind::Signed => "extreme_of_signed",
            Kind::Float => "extreme_of_float",
        };
        let call = format!("{function}(bitcast<u32>(x), i, {})", self == Self::Greatest);
        graph.map(input, Expression::new(&call).helpers(gexec_shaders::reduce::EXTREME))
    }

    pub(crate) fn indices(
        graph: &mut Graph<'_>,
        winners: GBuffer<u64>,
        given: Option<GBuffer<u32>>,
    ) -> Result<GBuffer<u32>> {
        let indices = graph.map(winners, "x.x")?;
        copied_to(graph, indices, given)
    }
}
