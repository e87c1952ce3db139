//! Gives the buffers that overflowed in a run the room that they needed.

use std::collections::HashMap;

use indexmap::IndexSet;

use super::Report;
use super::runner::Runner;
use crate::base::error::{Error, Result};
use crate::base::handle::HandleId;
use crate::ir::{Growth, Status};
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
        let cannot_grow =
            |problem: String| Error::invalid(format!("growing `{}`", overflow.buffer), problem);
        let (Growth::Region { stride, .. } | Growth::Transient { stride, .. }) = overflow.growth
        else {
            let problem =
                "its execution fixes its size; make it larger there, or with `Size::counted`";
            return Err(cannot_grow(problem.to_owned()));
        };
        let needed_bytes = overflow.needed as u64 * u64::from(stride);
        for growth in with_partners(&overflow.growth, &runner.compiled().lowered.ir.status) {
            match *growth {
                Growth::Region { id, .. } => {
                    earlier_capacities.entry(id).or_insert(region.buffer_slot(id)?.capacity());
                    match region.reserve_bytes(id, needed_bytes) {
                        // A partner that is an import is left for the application to replace.
                        Err(Error::Invalid { .. }) if *growth != overflow.growth => {}
                        Err(Error::Invalid { problem, .. }) => return Err(cannot_grow(problem)),
                        other => other?,
                    }
                }
                Growth::Transient { ref key, .. } => {
                    let bytes = grown.entry(key.clone()).or_default();
                    *bytes = needed_bytes.max(*bytes);
                }
                Growth::Impossible => {}
            }
        }
    }
    // The plan is compiled at once, so that a capacity past the device's limits is not kept.
    if grown != runner.settings().grown {
        return runner.change_settings(region, |settings| settings.grown = grown);
    }
    match runner.compile_ahead(region) {
        Err(error @ (Error::Limit { .. } | Error::Device { .. })) => Err(error),
        // The application may be about to resize other buffers to match. If not, the next run fails.
        _ => Ok(()),
    }
}

/// `first`, and then each buffer that must stay as large as it, directly or through others.
fn with_partners<'a>(first: &'a Growth, status: &'a Status) -> IndexSet<&'a Growth> {
    let mut found = IndexSet::from([first]);
    let mut visited = 0;
    while let Some(&growth) = found.get_index(visited) {
        let has_it = |pair: &&[Growth; 2]| pair.iter().any(|each| each.is_of_same_buffer(growth));
        found.extend(status.grow_together.iter().filter(has_it).flatten());
        visited += 1;
    }
    found
}
