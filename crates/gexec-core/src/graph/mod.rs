//! Lowering: from executions to a flat list of nodes, each with its reads and writes.
//!
//! Everything becomes a dispatch, clears and copies included, so a run needs no more passes than
//! the planner asks for and the GPU can skip any node. Loops are unrolled.
//!
//! | Module | Job |
//! | --- | --- |
//! | `values` | numbers that the host works out for each run, such as lengths |
//! | `resources`, `transient` | the memory behind handles, and when it is cleared |
//! | `counts`, `lengths` | numbers of items, on the host or in a counter on the GPU |
//! | `node`, `bindings`, `access`, `launch` | one dispatch: its variant, bindings, hazards and size |
//! | `map` | maps, and the recipes by which consumers fuse them |
//! | `control`, `carry` | gates, loops, and the state that they carry |
//! | `checks`, `status` | checks, and the words in which a run reports |
//! | `builtin`, `memory` | the nodes that a graph adds by itself |
//! | `taps`, `checked` | what is added for debugging |
//!
//! Helper nodes are added freely, in case they are needed: the planner culls the rest.

mod access;
mod bindings;
mod builtin;
mod carry;
mod checked;
mod checks;
mod control;
mod counts;
mod finish;
mod flag;
mod labels;
mod launch;
mod lengths;
mod map;
mod memory;
mod node;
mod resources;
mod status;
mod taps;
mod transient;
mod values;

use std::cell::Cell;
use std::collections::HashMap;
use std::fmt;
use std::sync::Arc;

pub(crate) use finish::{Export, Lowered};
pub use flag::Flag;
pub(crate) use labels::{Label, Labels};
pub(crate) use launch::Launch;
pub(crate) use node::{Arg, Block, Node};
pub(crate) use resources::Origin;
pub(crate) use status::{Fault, FaultKind, Growth};
pub use transient::Size;
pub(crate) use values::Value;

use crate::error::{Limit, Result};
use crate::execution::IntoExecution;
use crate::gpu::Gpu;
use crate::handle::HandleId;
use crate::inspect::Tap;
use crate::layout::{GLayout, Visitor};
use crate::region::GBufferRegion;

/// The most nodes that one graph can have, with its loops unrolled and the nodes that gexec adds.
pub const MAX_NODES: usize = 1 << 20;

const NODE_LIMIT: Limit = Limit {
    name: "MAX_NODES",
    allowed: MAX_NODES as u64,
    cure: "loops are unrolled, so lower their counts and run the plan more often",
};

/// Loops and `build` closures call each other on the stack.
const NESTING_LIMIT: Limit = Limit {
    name: "the nesting limit",
    allowed: 128,
    cure: "chain executions with `then` or `add_program`, which do not nest",
};

/// What a plan decides about its graph besides the execution.
#[derive(Debug, Default)]
pub(crate) struct Options {
    /// The capacities to which counted transients have been grown, by their keys.
    pub(crate) capacities: HashMap<String, u64>,
    pub(crate) taps: Vec<Tap>,
    pub(crate) is_checked: bool,
}

/// An execution while it is being compiled: [`GExecution::build`](crate::GExecution::build) adds
/// programs and transients to it.
///
/// Nothing runs here. Each call appends to the order in which a run will do the work.
pub struct Graph<'a> {
    region: &'a GBufferRegion,
    options: &'a Options,
    out: Lowered,
    tables: resources::Tables,
    names: labels::Naming,
    /// The gates round the node being added, outermost first. The first is always open.
    gates: Vec<control::Gate>,
    gates_opened: usize,
    snapshots: HashMap<counts::SnapshotKey, usize>,
    launches: HashMap<launch::LaunchKey, usize>,
    input_names: HashMap<HandleId, Arc<str>>,
    /// One for each tap of the options.
    sinks: Vec<taps::Sink>,
    iteration: u32,
    /// How often the loops round the node being added are sure to repeat it.
    copies: Cell<u64>,
    /// Iterations count towards the node limit, or nested empty loops would never end.
    empty_iterations: usize,
    nesting: u64,
}

impl<'a> Graph<'a> {
    pub(crate) fn new(region: &'a GBufferRegion, options: &'a Options) -> Self {
        let mut this = Self {
            region,
            options,
            out: Lowered::new(region.gpu()),
            tables: resources::Tables::default(),
            names: labels::Naming::default(),
            gates: vec![control::Gate::OPEN],
            gates_opened: 0,
            snapshots: HashMap::new(),
            launches: HashMap::new(),
            input_names: HashMap::new(),
            sinks: Vec::new(),
            iteration: 0,
            copies: Cell::new(1),
            empty_iterations: 0,
            nesting: 0,
        };
        this.open_taps();
        this
    }

    /// The device, whose limits and features can choose a program.
    pub fn gpu(&self) -> &'a Gpu {
        self.region.gpu()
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
        self.nested(|graph| execution.into_execution().lower(graph, params.clone(), layout))
    }

    /// Groups the nodes that `build` adds under `name`, as
    /// [`GExecution::named`](crate::GExecution::named) does.
    pub fn named<R>(
        &mut self,
        name: &str,
        build: impl FnOnce(&mut Self) -> Result<R>,
    ) -> Result<R> {
        self.nested(|graph| {
            graph.open_group(&name.into());
            build(graph)
        })
    }

    /// Calls `build`, and closes the groups that it leaves open, as it does when it fails.
    fn nested<R>(&mut self, build: impl FnOnce(&mut Self) -> Result<R>) -> Result<R> {
        NESTING_LIMIT
            .check(self.nesting + 1, || "the depth of loops, gates and `build`".to_owned())?;
        let groups = self.names.depth();
        self.nesting += 1;
        let result = build(self);
        self.nesting -= 1;
        self.names.close_to(groups);
        result
    }

    /// Lets errors and reports call the handles of `layout` by their fields.
    pub(crate) fn name_inputs(&mut self, layout: &impl GLayout) {
        let Visitor { handles, names, .. } = Visitor::with_names(layout);
        for (handle, name) in handles.into_iter().zip(names) {
            self.input_names.entry(handle.id()).or_insert_with(|| name.into());
        }
    }

    fn size(&self) -> u64 {
        (self.out.nodes.len() + self.empty_iterations) as u64
    }

    /// Fails unless `more` nodes fit.
    fn reserve_nodes(&self, more: u64) -> Result<()> {
        check_size(self.size().saturating_add(more))
    }
}

fn check_size(nodes: u64) -> Result<()> {
    NODE_LIMIT.check(nodes, || "the graph, in nodes,".to_owned())
}

impl fmt::Debug for Graph<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Graph").field("nodes", &self.out.nodes.len()).finish_non_exhaustive()
    }
}
