//! What programs run over, and the lengths that the graph's methods take.

use super::tracer::{Tracer, What};
use crate::base::error::{Error, Result};
use crate::front::program::{Extent, ExtentKind};
use crate::ir::{Amount, GpuCount, Operand, Value, Work};
use crate::trace::Builder;

/// `extent` as a domain of `rank` dimensions.
pub(super) fn work(
    tracer: &mut Tracer<'_>,
    extent: Extent,
    rank: usize,
    what: What<'_>,
) -> Result<Work> {
    let invalid =
        |tracer: &Tracer<'_>, problem: &str| Error::invalid(what(&tracer.builder), problem);
    let mut grid = [Value::ONE; 3];
    match extent.0 {
        ExtentKind::Fixed(sides) => {
            for (value, side) in grid.iter_mut().zip(sides) {
                let negative = |_| invalid(tracer, &format!("it is {side}; it cannot be negative"));
                let side = u64::try_from(side).map_err(negative)?;
                *value = tracer.builder.ir.values.constant(side);
            }
        }
        ExtentKind::Uniform(id) => {
            let sides = tracer.uniform_words(id, what)?;
            grid[..sides.len()].copy_from_slice(&sides);
        }
        ExtentKind::Texture(id) => {
            let Operand::Texture { size: sides, .. } = tracer.operand(id, what)? else {
                unreachable!("a handle's type is its resource's")
            };
            grid = sides.map(|side| tracer.builder.ir.values.constant(side));
        }
        ExtentKind::Length(length) | ExtentKind::Counter { most: length, .. } => {
            let view = tracer.view(length.id, length.stride, what)?;
            let items = match (tracer.builder.length(view), extent.0) {
                (Amount::Host(bound), ExtentKind::Counter { counter, word, .. }) => {
                    let address = tracer.address(counter, word, 1, what)?;
                    tracer.builder.frozen(GpuCount::new(address, bound))
                }
                (Amount::Gpu(_), ExtentKind::Counter { .. }) => {
                    let problem = "the bound of `Extent::counter` must be a host-known length";
                    return Err(invalid(tracer, problem));
                }
                (items, _) => items,
            };
            if rank > 1 && items.on_gpu().is_some() {
                return Err(invalid(tracer, "a length on the GPU has one dimension"));
            }
            return Ok(Work::of(items));
        }
        ExtentKind::Workgroups(groups) => return Ok(Work::Workgroups(groups)),
        ExtentKind::Indirect { arguments, word } => {
            return tracer.address(arguments, word, 3, what).map(Work::Indirect);
        }
    }
    // A grid with more dimensions than the program has is flattened.
    for axis in (rank..3).rev() {
        let extra = std::mem::replace(&mut grid[axis], Value::ONE);
        grid[axis - 1] = tracer.builder.ir.values.product(grid[axis - 1], extra);
    }
    Ok(Work::Grid(grid))
}

/// The items of `extent`, an argument of the graph's `method`.
pub(super) fn items(tracer: &mut Tracer<'_>, extent: Extent, method: &str) -> Result<Amount> {
    let what = |builder: &Builder| format!("the length given to {}", builder.place(method));
    let items = work(tracer, extent, 1, &what)?.items(&mut tracer.builder.ir.values);
    items.ok_or_else(|| Error::invalid(what(&tracer.builder), "it counts workgroups, not items"))
}
