//! Gives the buffers that overflowed in a run the room that they needed, and more.

use std::collections::HashMap;

use indexmap::IndexSet;

use super::runner::Runner;
use super::{Overflow, Report};
use crate::base::error::{Error, Result};
use crate::base::handle::HandleId;
use crate::ir::{Growth, Status};
use crate::region::{GBufferRegion, doubled};

/// New room for one buffer, and for those that must stay as large as it.
struct Request<'a> {
    /// What errors call the buffer.
    name: &'a str,
    growth: &'a Growth,
    needed_bytes: u64,
    /// The same, with spare room.
    wanted_bytes: u64,
}

/// Grows all that overflowed in `report`, and tells whether there was one.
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
    make_room(runner, region, report.overflows()).map(|()| true)
}

/// Grows those of `overflows` that have not got their room since, and tells whether there was one.
fn grow_those_still_short(
    runner: &mut Runner,
    region: &mut GBufferRegion,
    overflows: Vec<Overflow>,
) -> Result<bool> {
    let mut short = Vec::new();
    for overflow in overflows {
        if needed_bytes(&overflow)? > present_bytes(runner, region, &overflow)? {
            short.push(overflow);
        }
    }
    if short.is_empty() {
        return Ok(false);
    }
    make_room(runner, region, &short).map(|()| true)
}

/// Grows the transients that earlier runs have found too small, if the plan is to do that by itself.
///
/// A transient that cannot grow goes on overflowing, which the runs report. So no error is lost here.
pub(super) fn grow_by_itself(runner: &mut Runner, region: &mut GBufferRegion) {
    if !runner.settings().grows_by_itself {
        return;
    }
    // A buffer of the region must not move by itself, not even as the partner of a transient.
    let status = &runner.compiled().lowered.ir.status;
    let is_in_region = |growth: &&Growth| matches!(growth, Growth::Region { .. });
    let overflows = runner.demand().take_some(|growth| {
        matches!(growth, Growth::Transient { .. })
            && !with_partners(growth, status).iter().any(is_in_region)
    });
    let Err(refusals) = grow_those_that_can(runner, region, overflows) else { return };
    // If the plan fails without growing too, the region is at fault, and later runs report them again.
    if runner.catch_up(region).is_ok() {
        refusals.into_iter().for_each(|(overflow, _)| runner.demand().refuse(overflow));
    }
}

/// Grows all that earlier runs have found too small, and tells whether there was one.
pub(super) fn grow_to_demand(runner: &mut Runner, region: &mut GBufferRegion) -> Result<bool> {
    let overflows = runner.demand().take_all();
    grow_those_that_can(runner, region, overflows).map_err(|mut refusals| refusals.remove(0).1)
}

/// Like [`grow_those_still_short`], but one that cannot grow does not hold the others back. It fails
/// with those that could not, of which there is at least one.
fn grow_those_that_can(
    runner: &mut Runner,
    region: &mut GBufferRegion,
    overflows: Vec<Overflow>,
) -> Result<bool, Vec<(Overflow, Error)>> {
    match (grow_those_still_short(runner, region, overflows.clone()), &overflows[..]) {
        (Ok(has_grown), _) => return Ok(has_grown),
        (Err(error), [only]) => return Err(vec![(only.clone(), error)]),
        (Err(_), _) => {}
    }
    let refusal = |overflow: Overflow| {
        let error = grow_those_still_short(runner, region, vec![overflow.clone()]).err()?;
        Some((overflow, error))
    };
    let refusals = Vec::from_iter(overflows.into_iter().filter_map(refusal));
    if refusals.is_empty() { Ok(true) } else { Err(refusals) }
}

/// Gives each counted transient that reports call `name` room for `capacity` items.
pub(super) fn reserve(
    runner: &mut Runner,
    region: &mut GBufferRegion,
    name: &str,
    capacity: usize,
) -> Result<()> {
    runner.check_region(region)?;
    runner.catch_up(region)?;
    let lowered = runner.compiled().lowered.clone();
    let ir = &lowered.ir;
    let transients = ir.stores.iter().filter(|(_, store)| store.growth_key.is_some());
    let transients = transients
        .filter_map(|(id, store)| Some((ir.name_of(id), ir.growth_of(store.own_buffer?))))
        .collect::<IndexSet<_>>();
    let mut requests = Vec::new();
    for (_, growth) in transients.iter().filter(|(own_name, _)| own_name == name) {
        let bytes = (capacity as u64).saturating_mul(stride_of(growth, name)?.into());
        requests.push(Request { name, growth, needed_bytes: bytes, wanted_bytes: bytes });
    }
    if requests.is_empty() {
        let names = Vec::from_iter(transients.iter().map(|(name, _)| name));
        let problem = format!(
            "the plan has no counted transient of that name, only {names:?}; for a buffer of the \
             region, use `GBufferRegion::reserve`"
        );
        return Err(Error::invalid(format!("reserving {name:?}"), problem));
    }
    grow_all_or_none(runner, region, &requests)
}

/// Grows all of them geometrically, or else exactly, or none if the device cannot hold them.
fn make_room(
    runner: &mut Runner,
    region: &mut GBufferRegion,
    overflows: &[Overflow],
) -> Result<()> {
    let mut requests = Vec::new();
    for overflow in overflows {
        let (name, growth) = (&*overflow.buffer, &overflow.growth);
        let needed_bytes = needed_bytes(overflow)?;
        let wanted_bytes = match *growth {
            Growth::Region { id, .. } => region.bytes_to_grow_to(id, needed_bytes)?,
            _ => {
                let had = present_bytes(runner, region, overflow)?;
                doubled(region.gpu(), had, needed_bytes, stride_of(growth, name)?)
            }
        };
        requests.push(Request { name, growth, needed_bytes, wanted_bytes });
    }
    let has_spare_room = requests.iter().any(|each| each.wanted_bytes > each.needed_bytes);
    match grow_all_or_none(runner, region, &requests) {
        Err(_) if has_spare_room => {
            requests.iter_mut().for_each(|each| each.wanted_bytes = each.needed_bytes);
            grow_all_or_none(runner, region, &requests)
        }
        outcome => outcome,
    }
}

/// The size of the items in which the buffer `name` counts.
fn stride_of(growth: &Growth, name: &str) -> Result<u32> {
    match *growth {
        Growth::Region { stride, .. } | Growth::Transient { stride, .. } => Ok(stride),
        Growth::Impossible => {
            let problem =
                "its execution fixes its size; make it larger there, or with `Size::counted`";
            Err(cannot_grow(name, problem))
        }
    }
}

fn cannot_grow(name: &str, problem: &str) -> Error {
    Error::invalid(format!("growing `{name}`"), problem)
}

fn needed_bytes(overflow: &Overflow) -> Result<u64> {
    Ok(overflow.needed as u64 * u64::from(stride_of(&overflow.growth, &overflow.buffer)?))
}

/// The room that the buffer of `overflow` has now. It may have grown since that run.
fn present_bytes(runner: &Runner, region: &GBufferRegion, overflow: &Overflow) -> Result<u64> {
    let stride = stride_of(&overflow.growth, &overflow.buffer)?;
    let in_that_run = overflow.capacity as u64 * u64::from(stride);
    Ok(match &overflow.growth {
        Growth::Region { id, .. } => region.buffer_slot(*id)?.bytes(),
        Growth::Transient { key, .. } => {
            runner.settings().grown.get(key).map_or(in_that_run, |&bytes| bytes.max(in_that_run))
        }
        Growth::Impossible => in_that_run,
    })
}

fn grow_all_or_none(
    runner: &mut Runner,
    region: &mut GBufferRegion,
    requests: &[Request<'_>],
) -> Result<()> {
    let mut earlier_capacities = HashMap::new();
    if let Err(error) = grow_each(runner, region, requests, &mut earlier_capacities) {
        for (id, capacity) in earlier_capacities {
            if region.buffer_slot(id)?.capacity() != capacity {
                region.set_capacity(id, capacity)?;
            }
        }
        return Err(error);
    }
    runner.note_growth();
    Ok(())
}

fn grow_each(
    runner: &mut Runner,
    region: &mut GBufferRegion,
    requests: &[Request<'_>],
    earlier_capacities: &mut HashMap<HandleId, u64>,
) -> Result<()> {
    let mut grown = runner.settings().grown.clone();
    for request in requests {
        for growth in with_partners(request.growth, &runner.compiled().lowered.ir.status) {
            match *growth {
                Growth::Region { id, .. } => {
                    earlier_capacities.entry(id).or_insert(region.buffer_slot(id)?.capacity());
                    match region.reserve_bytes(id, request.needed_bytes, request.wanted_bytes) {
                        // A partner that is an import is left for the application to replace.
                        Err(Error::Invalid { .. }) if growth != request.growth => {}
                        Err(Error::Invalid { problem, .. }) => {
                            return Err(cannot_grow(request.name, &problem));
                        }
                        other => other?,
                    }
                }
                Growth::Transient { ref key, .. } => {
                    let bytes = grown.entry(key.clone()).or_default();
                    *bytes = request.wanted_bytes.max(*bytes);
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
