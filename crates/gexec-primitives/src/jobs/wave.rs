use gexec::{Declarations, Domain, Extent, GBuffer, GLayout, Visitor};

use super::tables::{JobDependency, ScheduledJob};

/// The jobs that run together, highest priority first. As a [`Domain`] it has an item for each.
///
/// # In WGSL
///
/// For a field `wave` of an `each` or `kernel` program:
///
/// | Name | Meaning |
/// | --- | --- |
/// | `wave_job(i)` | a `ScheduledJob`, with `id`, `index` in upload order, `priority`, `dependency_count` and `dependent_count` |
/// | `wave_dependency(job, k)` | the `id` and `index` of dependency `k` of `job` |
/// | `wave_len()` | the jobs in this wave |
/// | `loop_iteration()` | the wave's number, from 0 |
///
/// The first two take one storage binding each.
#[derive(Clone, Copy, Debug)]
pub struct Wave {
    pub(super) jobs: GBuffer<ScheduledJob>,
    pub(super) dependencies: GBuffer<JobDependency>,
}

impl GLayout for Wave {
    fn declare(declarations: &mut Declarations) {
        declarations.field::<GBuffer<ScheduledJob>>("jobs");
        declarations.field::<GBuffer<JobDependency>>("dependencies");
        declarations.wgsl(gexec_shaders::jobs::WAVE);
    }

    fn visit(&self, visitor: &mut Visitor) {
        visitor.field("jobs", &self.jobs);
        visitor.field("dependencies", &self.dependencies);
    }
}

impl Domain for Wave {
    fn extent(&self) -> Extent {
        self.jobs.extent()
    }
}
