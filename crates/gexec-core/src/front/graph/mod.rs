//! [`Graph`], which executions add their nodes to.
//!
//! It holds only the public methods. They resolve handles, and leave the rest to `trace`.
//!
//! | Module | Job |
//! | --- | --- |
//! | `buffers`, `textures`, `lengths`, `control`, `cache` | the other public methods |
//! | `tracer` | what each handle stands for in the IR |
//! | `nodes`, `maps`, `domains` | programs and maps, and what they run over |
//! | `recorded` | nodes that the application records |
//! | `flag`, `carried` | the conditions of gates and loops, and the state that they carry |
//! | `results`, `signature` | what a plan gives to its region, and what it has assumed of it |

mod buffers;
mod cache;
mod carried;
mod control;
mod domains;
mod flag;
mod lengths;
mod maps;
mod nodes;
mod recorded;
mod results;
mod signature;
mod size;
mod textures;
mod tracer;

use std::collections::HashMap;
use std::fmt;
use std::sync::Arc;

pub use flag::Flag;
pub use recorded::NodeBuilder;
pub(crate) use results::{check_discard, finish};
pub(crate) use signature::Signature;
pub use size::Size;
use tracer::Tracer;

use crate::base::error::{Limit, Result};
use crate::device::Gpu;
use crate::files::FileVersions;
use crate::front::execution::IntoExecution;
use crate::front::layout::Visitor;
use crate::front::program::Extent;
use crate::region::{AssumedSizes, GBufferRegion};
use crate::shader::Shader;

/// Loops and `build` closures call each other on the stack.
const NESTING_LIMIT: Limit = Limit {
    name: "the nesting limit",
    allowed: 128,
    cure: "chain executions with `then` or `add_program`, which do not nest",
};

/// The bytes to which counted transients have been grown, by their growth keys.
pub(crate) type GrownBytes = HashMap<Arc<str>, u64>;

/// An execution while it is being compiled: [`GExecution::build`](crate::GExecution::build) adds
/// programs and transients to it.
///
/// Nothing runs here. Each call appends to the order in which a run will do the work.
pub struct Graph<'a> {
    pub(crate) tracer: Tracer<'a>,
    pub(crate) files: &'a FileVersions,
    grown: &'a GrownBytes,
    nesting: u64,
    cache: cache::Cache,
}

impl<'a> Graph<'a> {
    pub(crate) fn new(
        region: &'a GBufferRegion,
        grown: &'a GrownBytes,
        assumed: &'a AssumedSizes,
        files: &'a FileVersions,
    ) -> Self {
        let tracer = Tracer::new(region, assumed);
        Self { tracer, files, grown, nesting: 0, cache: cache::Cache::default() }
    }

    /// The device, whose limits and features can choose a program.
    pub fn gpu(&self) -> &'a Gpu {
        self.tracer.region.gpu()
    }

    /// Adds a program or an execution that has no parameters, and gives its result.
    pub fn add<E: IntoExecution<Params = ()>>(
        &mut self,
        execution: E,
        layout: E::Layout,
    ) -> Result<E::Output> {
        self.add_with(execution, &(), layout)
    }

    /// Adds a program or an execution, and gives its result.
    pub fn add_with<E: IntoExecution>(
        &mut self,
        execution: E,
        params: &E::Params,
        layout: E::Layout,
    ) -> Result<E::Output> {
        self.nested(|graph| execution.into_execution().trace(graph, params.clone(), layout))
    }

    /// Groups the nodes that `build` adds under `name`, as
    /// [`GExecution::named`](crate::GExecution::named) does.
    pub fn named<R>(
        &mut self,
        name: &str,
        build: impl FnOnce(&mut Self) -> Result<R>,
    ) -> Result<R> {
        self.nested(|graph| {
            graph.tracer.builder.open_group(name);
            build(graph)
        })
    }

    /// Adds one program, and then the steps that its layout asks for after a write.
    pub(crate) fn add_node(
        &mut self,
        name: &Arc<str>,
        shader: &Arc<Shader>,
        extent: Extent,
        layout: Visitor,
    ) -> Result<()> {
        nodes::add_program(&mut self.tracer, name, shader, extent, &layout.handles)?;
        let facts = &shader.analysis(self.tracer.builder.target.has_subgroups()).fields;
        for (fields, step) in layout.steps {
            if facts[fields].iter().any(|facts| facts.writes || facts.writes_length) {
                self.nested(step)?;
            }
        }
        Ok(())
    }

    /// Calls `build`, and closes the groups that it leaves open, as it does when it fails.
    fn nested<R>(&mut self, build: impl FnOnce(&mut Self) -> Result<R>) -> Result<R> {
        NESTING_LIMIT
            .check(self.nesting + 1, || "the depth of loops, gates and `build`".to_owned())?;
        let groups = self.tracer.builder.naming.depth();
        self.nesting += 1;
        let result = build(self);
        self.nesting -= 1;
        self.tracer.builder.naming.close_to(groups);
        result
    }
}

impl fmt::Debug for Graph<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let nodes = self.tracer.builder.size.nodes();
        f.debug_struct("Graph").field("nodes", &nodes).finish_non_exhaustive()
    }
}
