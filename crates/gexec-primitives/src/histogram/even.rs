//! From a range to the expression that gives an item's bin.

use std::ops::Bound;

use bytemuck::{Pod, Zeroable};
use gexec::{Error, Expression, Graph, Result};
use gexec_derive::GStruct;
use gexec_shaders::histogram as wgsl;

use super::Histogram;
use crate::number::{Kind, Scalar};

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable, GStruct)]
#[gexec(rename = "even_integers")]
struct Integers {
    first: u32,
    last: u32,
    bin_below: u32,
    bin_above: u32,
    whole: u32,
    fraction_high: u32,
    fraction_low: u32,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable, GStruct)]
#[gexec(rename = "even_floats")]
struct Floats {
    /// The ends of the range, as [`order_of`] gives them.
    first: i32,
    last: i32,
    unit: f32,
    /// Apart from `first`, or a compiler would take `unit` out of the difference again.
    first_in_units: f32,
    scale: f32,
    last_bin: u32,
}

pub(super) fn bin_of<T: Scalar>(
    graph: &mut Graph<'_>,
    histogram: Histogram,
    range: (Bound<T>, Bound<T>),
) -> Result<Expression> {
    let invalid = |problem| Error::invalid(format!("a histogram over {range:?}"), problem);
    let (start, end) = (range.0.map(T::exactly), range.1.map(T::exactly));
    if T::KIND == Kind::Float {
        let floats = floats(histogram.bins, start, end)
            .ok_or_else(|| invalid("its range needs finite ends, the lower one first"))?;
        let function = if histogram.clamps { "even_float_clamped_bin" } else { "even_float_bin" };
        return Ok(Expression::new(&format!("{function}(x, range)"))
            .uniform("range", graph.uniform(floats)?)
            .helpers(wgsl::EVEN_FLOATS));
    }
    let least = T::LEAST.exactly();
    let [start, end] = [start, end].map(|bound| bound.map(|at| (at - least) as i64));
    let outliers = if histogram.clamps { [0, histogram.bins - 1] } else { [u32::MAX; 2] };
    let integers = integers(histogram.bins, outliers, start, end)
        .ok_or_else(|| invalid("its range is empty"))?;
    let ordered = if T::KIND == Kind::Signed { "bitcast<u32>(x) ^ 0x80000000u" } else { "x" };
    let bin = Expression::new(&format!("even_integer_bin({ordered}, range)"));
    Ok(bin.uniform("range", graph.uniform(integers)?).helpers(wgsl::EVEN_INTEGERS))
}

/// The bounds count from the least integer of the type.
fn integers(
    bins: u32,
    [bin_below, bin_above]: [u32; 2],
    start: Bound<i64>,
    end: Bound<i64>,
) -> Option<Integers> {
    let included = |bound, step: i64, open: u32| match bound {
        Bound::Included(at) => u32::try_from(at).ok(),
        Bound::Excluded(at) => u32::try_from(at + step).ok(),
        Bound::Unbounded => Some(open),
    };
    let (first, last) = (included(start, 1, 0)?, included(end, -1, u32::MAX)?);
    let span = u128::from(last.checked_sub(first)?) + 1;
    let ratio = (u128::from(bins) << 64).div_ceil(span);
    let [whole, fraction_high, fraction_low] = [64, 32, 0].map(|shift| (ratio >> shift) as u32);
    Some(Integers { first, last, bin_below, bin_above, whole, fraction_high, fraction_low })
}

/// The twin of `even_float_order` in `even_floats.wgsl`.
fn order_of(number: f32) -> i32 {
    let bits = number.to_bits().cast_signed();
    bits ^ ((bits >> 31) & i32::MAX)
}

fn floats(bins: u32, start: Bound<f64>, end: Bound<f64>) -> Option<Floats> {
    let included = |bound, step: fn(f32) -> f32| match bound {
        Bound::Included(at) => Some((at, at as f32)),
        Bound::Excluded(at) => Some((at, step(at as f32))),
        Bound::Unbounded => None,
    };
    let ((low, first), (high, last)) =
        (included(start, f32::next_up)?, included(end, f32::next_down)?);
    let span = high - low;
    if !(span.is_finite() && span > 0.0) {
        return None;
    }
    let unit = (-span.log2().round()).clamp(-120.0, 120.0).exp2();
    let exact = f64::from(bins) / (span * unit);
    // Rounded up, so that an item on an edge never falls short of it.
    let scale =
        if f64::from(exact as f32) < exact { (exact as f32).next_up() } else { exact as f32 };
    Some(Floats {
        // A range that has one zero has both.
        first: order_of(if first == 0.0 { -0.0 } else { first }),
        last: order_of(if last == 0.0 { 0.0 } else { last }),
        unit: unit as f32,
        first_in_units: (low * unit) as f32,
        scale,
        last_bin: bins - 1,
    })
}
