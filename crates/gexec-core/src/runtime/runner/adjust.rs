//! What the host changes in a plan after a report: capacities and the maxima of loops.

use super::Runner;
use crate::error::{Error, Result};
use crate::graph::{Growth, Lowered};
use crate::region::GBufferRegion;
use crate::runtime::Report;

impl Runner {
    pub(crate) fn grow(&mut self, region: &mut GBufferRegion, report: &Report) -> Result<bool> {
        self.check_region(region)?;
        if report.plan != self.serial {
            return Err(Error::invalid("`grow`", "the report is of another plan's run"));
        }
        let mut capacities = self.options.capacities.clone();
        for overflow in report.overflows() {
            let needed = overflow.needed as u64;
            match &overflow.growth {
                Growth::Region { id, stride } => {
                    region.reserve_bytes(*id, needed * u64::from(*stride))?
                }
                Growth::Made(key) => {
                    let capacity = capacities.entry(key.clone()).or_default();
                    *capacity = needed.max(*capacity);
                }
                Growth::Fixed(_) => {
                    let problem = "its execution fixes its size; make it larger there, or with `Size::counted`";
                    return Err(Error::invalid(format!("growing `{}`", overflow.buffer), problem));
                }
            }
        }
        // At once, so that a capacity past the device's limits is an error here and is not kept.
        if capacities != self.options.capacities {
            let earlier = std::mem::replace(&mut self.options.capacities, capacities);
            self.follow_options(region).inspect_err(|_| self.options.capacities = earlier)?;
        }
        Ok(!report.overflows().is_empty())
    }

    pub(crate) fn limit_loop(&mut self, name: &str, max: u32) -> Result<()> {
        let Lowered { status, labels, .. } = &*self.compiled.lowered;
        let loops: Vec<_> =
            status.loops.iter().map(|each| (labels.path(each.label), each.max)).collect();
        let is_meant = |path: &str| path == name || path.strip_suffix("/loop") == Some(name);
        let problem = match loops.iter().find(|(path, _)| is_meant(path)) {
            Some((path, compiled)) if max <= *compiled => {
                self.loop_limits.insert(path.clone(), max);
                self.apply_loop_limits();
                return Ok(());
            }
            Some((_, compiled)) => {
                format!("{max} is past its compiled maximum of {compiled}; compile it with more")
            }
            None => format!(
                "there is no such loop, only {:?}",
                Vec::from_iter(loops.iter().map(|(path, _)| path))
            ),
        };
        Err(Error::invalid(format!("limiting the loop `{name}`"), problem))
    }

    pub(super) fn apply_loop_limits(&mut self) {
        let Lowered { status, labels, .. } = &*self.compiled.lowered;
        let limits = status
            .loops
            .iter()
            .map(|each| *self.loop_limits.get(&labels.path(each.label)).unwrap_or(&each.max));
        self.loop_maxima = limits.collect();
    }
}
