//! Runs [gexec]'s plans in the frames of a Bevy application, on its images and shader buffers.
//!
//! Add [`GexecPlugin`], and spawn a [`Plan`]:
//!
//! ```no_run
//! use bevy::prelude::*;
//! use bevy::render::storage::ShaderBuffer;
//! use bevy_gexec::{GexecPlugin, Plan, PlanResult};
//! use gexec::prelude::*;
//!
//! #[gexec::element]
//! #[derive(Component)]
//! struct Rain { depth: f32 }
//!
//! fn spawn_ponds(mut commands: Commands, mut buffers: ResMut<Assets<ShaderBuffer>>) -> Result {
//!     // A material can bind this buffer too.
//!     let ponds = buffers.add(vec![0.0_f32; 1000]);
//!     let fill = GProgram::<(), (GBuffer<f32>, GUniform<Rain>)>::each("fill", |l| l.0, "
//!         _0[i] += _1.depth;
//!     ")?;
//!     let total = fill.map(|l| l.0).then(reduce::sum());
//!
//!     let plan = Plan::builder(total, move |setup| {
//!         Ok((setup.shader_buffer(&ponds)?, setup.component::<Rain>()?))
//!     });
//!     let plan = plan.read(|region, encoder, total| region.encode_read(encoder, total)).build();
//!     commands.spawn((plan, Rain { depth: 0.0 })).observe(|total: On<PlanResult<Vec<f32>>>| {
//!         info!("the ponds hold {}", total.value[0]);
//!     });
//!     Ok(())
//! }
//!
//! fn rain(mut rain: Single<&mut Rain>, time: Res<Time>) {
//!     rain.depth = 0.1 * time.delta_secs();
//! }
//!
//! App::new()
//!     .add_plugins((DefaultPlugins, GexecPlugin))
//!     .add_systems(Startup, spawn_ponds)
//!     .add_systems(Update, rain)
//!     .run();
//! ```

// | File | Job |
// | --- | --- |
// | `plan` | The component, which is only a recipe |
// | `setup` | What a recipe's closure makes its layout from |
// | `imports` | The assets that one plan uses |
// | `instance` | One plan on one device: waiting, compiling or running |
// | `outbox` | The events and log messages of one plan |
// | `frame` | The systems that drive all instances |
// | `shaders` | Shader assets as gexec's shader files |
mod frame;
mod imports;
mod instance;
mod outbox;
mod plan;
mod setup;
mod shaders;

use bevy::prelude::*;
use bevy::render::RenderApp;
pub use gexec;
pub use outbox::{PlanError, PlanResult};
pub use plan::{Plan, PlanBuilder};
pub use setup::Setup;
pub use shaders::ShaderAssets;

/// Runs each [`Plan`] once in each frame. Add it after `DefaultPlugins`.
#[derive(Clone, Copy, Debug, Default)]
pub struct GexecPlugin;

impl Plugin for GexecPlugin {
    fn build(&self, app: &mut App) {
        assert!(
            app.world().contains_resource::<Assets<Shader>>(),
            "`GexecPlugin` needs Bevy's renderer; add it after `DefaultPlugins`"
        );
        app.add_plugins(shaders::plugin);
        let mailbox = outbox::Mailbox::default();
        app.insert_resource(mailbox.clone()).add_systems(First, outbox::deliver);
        match app.get_sub_app_mut(RenderApp) {
            Some(render_app) => frame::add_systems(render_app.insert_resource(mailbox)),
            None => warn!("Bevy's renderer has no backend, so no plan of gexec will run"),
        }
    }
}
