use std::fmt;
use std::sync::Arc;

use gexec::{Declarations, GBuffer, GBufferRegion, GLayout, Result, Visitor};
use gexec_derive::GLayout;

use super::tables::{JobDependency, ScheduledJob, Tables};

/// A [`JobGraph`](super::JobGraph) in a region, for [`Scheduler::each_wave`](super::Scheduler::each_wave).
/// No run changes it, so any number of plans can share it. Cloning is cheap.
#[derive(Clone)]
pub struct GJobs {
    pub(super) buffers: Buffers,
    pub(super) tables: Arc<Tables>,
}

#[derive(Clone, Copy, GLayout)]
pub(super) struct Buffers {
    pub(super) jobs: GBuffer<ScheduledJob>,
    pub(super) dependencies: GBuffer<JobDependency>,
    pub(super) dependents: GBuffer<u32>,
}

impl GJobs {
    pub(super) fn upload(region: &mut GBufferRegion, tables: &Arc<Tables>) -> Result<Self> {
        let jobs = region.upload(&tables.jobs)?;
        let dependencies = region.upload(&tables.dependencies);
        let dependencies = dependencies.or_else(|error| region.free(&jobs).and(Err(error)))?;
        let dependents = region.upload(&tables.dependents);
        let dependents =
            dependents.or_else(|error| region.free(&(jobs, dependencies)).and(Err(error)))?;
        let buffers = Buffers { jobs, dependencies, dependents };
        region.rename(&buffers, "job graph")?;
        Ok(Self { buffers, tables: tables.clone() })
    }
}

impl GLayout for GJobs {
    fn declare(declarations: &mut Declarations) {
        Buffers::declare(declarations);
    }

    fn visit(&self, visitor: &mut Visitor) {
        self.buffers.visit(visitor);
    }
}

impl fmt::Debug for GJobs {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("GJobs").field("jobs", &self.tables.jobs.len()).finish_non_exhaustive()
    }
}
