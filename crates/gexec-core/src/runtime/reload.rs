//! Swaps changed shader files into a plan.

use super::GPlan;
use super::runner::Runner;
use crate::base::error::Result;
use crate::files::FileVersions;
use crate::front::layout::GLayout;
use crate::region::GBufferRegion;

impl<R: GLayout> GPlan<R> {
    /// Compiles the plan again if one of its [shader files](crate::ShaderFiles) has changed, and tells
    /// whether it did. Otherwise it only looks each file up in memory, so call it in every frame.
    ///
    /// The plan keeps its handles, the contents of its results, its grown capacities and its settings.
    /// The [`Gpu`](crate::Gpu) forgets the pipelines of the texts that were replaced. It blocks while the
    /// changed shaders compile, and does not [prepare them for growth](Self::prepare_for_growth).
    ///
    /// The plan takes all changes or none. After an error it goes on with its last good version, and
    /// this gives `false` until a file changes again.
    pub fn reload(&mut self, region: &mut GBufferRegion) -> Result<bool> {
        let runner = &mut self.runner;
        runner.check_region(region)?;
        let (earlier, later) = (runner.settings().files.clone(), FileVersions::default());
        let Some(changes) = earlier.changes() else { return Ok(false) };
        let Err(error) = take_versions(runner, region, later.clone()) else {
            region.gpu().pipelines().forget_shaders(&earlier.shaders_not_in(&later));
            return Ok(true);
        };
        region.gpu().pipelines().forget_shaders(&later.shaders_not_in(&earlier));
        runner.change_settings_for_next_run(|settings| settings.files = earlier.clone());
        // If the earlier versions fail too, the region is at fault, and the files get another try.
        if runner.catch_up(region).is_ok() {
            earlier.refuse(changes, &later);
        }
        Err(error)
    }
}

/// Compiles the plan from `versions`. That also fails if they need longer buffers than there are, where
/// the present ones do not.
fn take_versions(
    runner: &mut Runner,
    region: &mut GBufferRegion,
    versions: FileVersions,
) -> Result<()> {
    let could_run = runner.catch_up(region).is_ok() && check_lengths(runner).is_ok();
    runner.change_settings(region, |settings| settings.files = versions)?;
    if could_run { check_lengths(runner) } else { Ok(()) }
}

/// Makes the checks with which the next run would start.
fn check_lengths(runner: &Runner) -> Result<()> {
    let ir = &runner.compiled().lowered.ir;
    ir.status.check_requirements(runner.numbers(), &ir.labels)
}
