//! Gives the buffers that overflowed in a run the room that they needed.

use std::collections::HashMap;

use super::Report;
use super::runner::Runner;
use crate::base::error::{Error, Result};
use crate::base::handle::HandleId;
use crate::ir::Growth;
use crate::region::GBufferRegion;

/// Grows all of them, or none if the device cannot hold them. Tells whether there was one.
pub(super) fn grow(
    runner: &mut Runner,
    region: &mut GBufferRegion,
    report: &Report,
) -> Result<bool> {
    runner.check_region(region)?;
    if report.plan != runner.serial() {
        return Err(Error::invalid("`grow`", "the report is of another plan's run"));
    }
    if report.overflows().is_empty() {
        return Ok(false);
    }
    let mut earlier_capacities = HashMap::new();
    if let Err(error) = grow_each(runner, region, report, &mut earlier_capacities) {
        for (id, capacity) in earlier_capacities {
            if region.buffer_slot(id)?.capacity() != capacity {
                region.set_capacity(id, capacity)?;
            }
        }
        return Err(error);
    }
    runner.note_growth();
    Ok(true)
}

fn grow_each(
    runner: &mut Runner,
    region: &mut GBufferRegion,
    report: &Report,
    earlier_capacities: &mut HashMap<HandleId, u64>,
) -> Result<()> {
    let mut grown = runner.settings().grown.clone();
    for overflow in report.overflows() {
        let bytes_of = |stride: u32| overflow.needed as u64 * u64::from(stride);
        match overflow.growth {
            Growth::Region { id, stride } => {
                earlier_capacities.entry(id).or_insert(region.buffer_slot(id)?.capacity());
                region.reserve_bytes(id, bytes_of(stride))?;
            }
            Growth::Transient { ref key, stride } => {
                let bytes = grown.entry(key.clone()).or_default();
                *bytes = bytes_of(stride).max(*bytes);
            }
            Growth::Impossible => {
                let problem =
                    "its execution fixes its size; make it larger there, or with `Size::counted`";
                return Err(Error::invalid(format!("growing `{}`", overflow.buffer), problem));
            }
        }
    }
    // The plan is compiled at once, so that a capacity past the device's limits is not kept.
    if grown != runner.settings().grown {
        return runner.change_settings(region, |settings| settings.grown = grown);
    }
    match runner.catch_up(region) {
        Err(error @ (Error::Limit { .. } | Error::Device { .. })) => Err(error),
        // The application may be about to resize other buffers to match. If not, the next run fails.
        _ => Ok(()),
    }
}
