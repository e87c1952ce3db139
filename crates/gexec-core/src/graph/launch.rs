//! How many workgroups a node launches.
//!
//! Where the GPU decides, a small node launches enough for its bound and the idle workgroups
//! return at once. A large one, and any whole shader, is launched from arguments that a helper
//! node writes.

use super::builtin::{self, Operands};
use super::checks::Check;
use super::control::Gate;
use super::counts::{Amount, GpuCount};
use super::node::Call;
use super::resources::Known;
use super::status::Failure;
use super::{Graph, Value};
use crate::error::{Error, Limit, Result};
use crate::handle::GLength;
use crate::program::{Domain, Extent, ExtentKind};
use crate::shader::{FOLD_WIDTH, Form};

/// Up to here, idle workgroups cost less than an indirect dispatch and the node that prepares it.
const MOST_IDLE_WORKGROUPS: u64 = 8192;
/// The same on an adapter that runs on the CPU, where each takes microseconds.
const MOST_IDLE_IN_SOFTWARE: u64 = 256;

/// Leaves room for the last workgroup's indices to pass the end without wrapping.
const ITEM_LIMIT: Limit = Limit {
    name: "the item limit",
    allowed: (1 << 32) - (1 << 16),
    cure: "split the work over several nodes",
};

/// What a node runs over.
#[derive(Clone, Copy, Debug)]
pub(super) enum Work {
    Grid([Value; 3]),
    Counted(GpuCount),
    Workgroups([u32; 3]),
    Indirect { store: usize, word: u32 },
}

impl Work {
    pub(super) fn of(amount: Amount) -> Self {
        match amount {
            Amount::Host(items) => Self::Grid([items, Value::ONE, Value::ONE]),
            Amount::Gpu(count) => Self::Counted(count),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Launch {
    Direct([Value; 3]),
    /// From the first three words of a store.
    Indirect(usize),
}

/// All that decides the arguments that a helper node writes.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct LaunchKey {
    items: Amount,
    settings: [Value; 7],
    gate: (Option<usize>, Value),
    versions: [Option<u64>; 2],
}

impl Graph<'_> {
    /// `extent` as a domain of `rank` dimensions.
    pub(super) fn work(
        &mut self,
        Extent(extent): Extent,
        rank: usize,
        what: &dyn Fn(&Self) -> String,
    ) -> Result<Work> {
        let mut grid = [Value::ONE; 3];
        match extent {
            ExtentKind::Fixed(sides) => {
                for (value, side) in grid.iter_mut().zip(sides) {
                    let negative = |_| {
                        Error::invalid(what(self), format!("it is {side}; it cannot be negative"))
                    };
                    let side = u64::try_from(side).map_err(negative)?;
                    *value = self.out.values.constant(side);
                }
            }
            ExtentKind::Uniform(id) | ExtentKind::Texture(id) => match self.resolve(id, what)? {
                Known::Uniform(block) => {
                    grid.iter_mut().zip(self.uniform_words(&block)?).for_each(|(a, b)| *a = b)
                }
                _ => grid = self.constants(self.region.texture_slot(id)?.size()),
            },
            ExtentKind::Length(length) => return self.linear(length, None, rank, what),
            ExtentKind::Counter { counter, word, most } => {
                let counter = self.word_of(counter, word, 1, what)?;
                return self.linear(most, Some(counter), rank, what);
            }
            ExtentKind::Workgroups(groups) => return Ok(Work::Workgroups(groups)),
            ExtentKind::Indirect { arguments, word } => {
                let (store, word) = self.word_of(arguments, word, 3, what)?;
                return Ok(Work::Indirect { store, word });
            }
        }
        for axis in (rank..3).rev() {
            let extra = std::mem::replace(&mut grid[axis], Value::ONE);
            grid[axis - 1] = self.out.values.product(grid[axis - 1], extra);
        }
        Ok(Work::Grid(grid))
    }

    fn linear(
        &mut self,
        length: GLength,
        counter: Option<(usize, u32)>,
        rank: usize,
        what: &dyn Fn(&Self) -> String,
    ) -> Result<Work> {
        let view = self.view(length.id, length.stride, what)?;
        let amount = match (self.amount(view), counter) {
            (amount, None) => amount,
            (Amount::Host(bound), Some((store, word))) => {
                Amount::Gpu(GpuCount { store, word, bound, times: 1, per: 1 })
            }
            _ => {
                return Err(Error::invalid(
                    what(self),
                    "the bound of `Extent::counter` must be a host-known length",
                ));
            }
        };
        if rank > 1 && matches!(amount, Amount::Gpu(_)) {
            return Err(Error::invalid(what(self), "a length on the GPU has one dimension"));
        }
        Ok(Work::of(amount))
    }

    /// The items of `work`, unless it is a number of workgroups.
    pub(super) fn items(&mut self, work: Work) -> Option<Amount> {
        match work {
            Work::Grid(grid) => Some(Amount::Host(self.out.values.volume(grid))),
            Work::Counted(count) => Some(Amount::Gpu(count)),
            Work::Workgroups(_) | Work::Indirect { .. } => None,
        }
    }

    /// The items of an argument of the graph's `method`.
    pub(super) fn items_for(&mut self, domain: &impl Domain, method: &str) -> Result<Amount> {
        let what = |graph: &Self| format!("the length given to {}", graph.place(method));
        let work = self.work(domain.extent(), 1, &what)?;
        self.items(work)
            .ok_or_else(|| Error::invalid(what(self), "it counts workgroups, not items"))
    }

    /// The items that one workgroup of `call` covers along each axis.
    fn tile(&self, call: &Call<'_>) -> [u32; 3] {
        self.analysis(call).tile(&call.shader.spec, self.default_workgroup())
    }

    /// The workgroups along each axis, or their bound if the GPU counts the items.
    pub(super) fn workgroups(&mut self, call: &Call<'_>) -> [Value; 3] {
        let sides = match call.work {
            Work::Grid(grid) => grid,
            Work::Counted(count) => [self.most(Amount::Gpu(count)), Value::ONE, Value::ONE],
            Work::Workgroups(groups) => return self.constants(groups),
            Work::Indirect { .. } => return [Value::ONE; 3],
        };
        let (tile, spec) = (self.tile(call), &call.shader.spec);
        [0, 1, 2].map(|axis| match axis < spec.rank {
            true => self.out.values.tiles(sides[axis], tile[axis], spec.workgroups),
            false => Value::ONE,
        })
    }

    pub(super) fn launch(&mut self, call: &Call<'_>) -> Result<Launch> {
        let is_whole = call.shader.spec.form == Form::Whole;
        let groups = self.workgroups(call);
        match self.items(call.work) {
            Some(items) => {
                let most = self.most(items);
                self.require_within(most, ITEM_LIMIT, "items", call)?;
            }
            None if is_whole => {}
            None => {
                let problem = "only a whole shader takes a number of workgroups; run it over items";
                return Err(Error::invalid(format!("node `{}`", self.path(call.label)), problem));
            }
        }
        let shape = if is_whole { groups } else { self.out.values.launched(groups) };
        if !(is_whole && matches!(call.work, Work::Counted(_))) {
            let limit = self.workgroup_limit(is_whole);
            shape
                .into_iter()
                .try_for_each(|side| self.require_within(side, limit, "workgroups", call))?;
        }
        let total = self.out.values.volume(groups);
        let is_software = self.gpu().info().device_type == wgpu::DeviceType::Cpu;
        let most_idle = if is_software { MOST_IDLE_IN_SOFTWARE } else { MOST_IDLE_WORKGROUPS };
        let is_small = !is_whole && self.out.values.estimate(total) <= most_idle;
        Ok(Launch::Indirect(match call.work {
            Work::Indirect { store, word } => self.guarded_arguments(call, store, word)?,
            _ if is_small => return Ok(Launch::Direct(shape)),
            Work::Counted(count) => self.counted_arguments(call, count, total)?,
            _ if call.gate.flag.is_none() => return Ok(Launch::Direct(shape)),
            _ => {
                let [tile, least, most] = self.constants([1, 0, u32::MAX]);
                self.arguments(
                    Amount::Host(shape[0]),
                    [tile, least, most, shape[1], shape[2], most, tile],
                    call.gate,
                )?
            }
        }))
    }

    fn workgroup_limit(&self, is_whole: bool) -> Limit {
        let limit = Limit::device("max_compute_workgroups_per_dimension", self.max_workgroups());
        let cure =
            "use larger workgroups, or an `each` or `kernel` program, whose dispatch is folded";
        if is_whole { Limit { cure, ..limit } } else { limit }
    }

    fn max_workgroups(&self) -> u32 {
        self.gpu().limits().max_compute_workgroups_per_dimension
    }

    fn counted_arguments(
        &mut self,
        call: &Call<'_>,
        count: GpuCount,
        most_groups: Value,
    ) -> Result<usize> {
        let spec = &call.shader.spec;
        let (tile, (least, most)) = (self.tile(call)[0], spec.workgroups);
        let fold_past = if spec.form == Form::Whole { u32::MAX } else { self.max_workgroups() };
        let settings = self.constants([tile, least, most, 1, 1, fold_past, FOLD_WIDTH]);
        let arguments = self.arguments(Amount::Gpu(count), settings, call.gate)?;
        if spec.form == Form::Whole
            && self.out.values.estimate(most_groups) > self.max_workgroups().into()
        {
            return self.guarded_arguments(call, arguments, 0);
        }
        Ok(arguments)
    }

    fn arguments(&mut self, items: Amount, settings: [Value; 7], gate: Gate) -> Result<usize> {
        let counter = match items {
            Amount::Host(_) => None,
            Amount::Gpu(count) => Some(count.store),
        };
        counter.into_iter().try_for_each(|store| self.initialise(store))?;
        let versions = [counter, gate.flag].map(|store| store.map(|store| self.version(store)));
        let key = LaunchKey { items, settings, gate: (gate.flag, gate.host), versions };
        if let Some(&arguments) = self.launches.get(&key) {
            return Ok(arguments);
        }
        let arguments = self.scratch(12);
        let operands =
            Operands::new().count(self, items).gate(gate).store(arguments).words(settings);
        self.add_builtin("size dispatch", &builtin::LAUNCH, operands, gate.host_only())?;
        self.launches.insert(key, arguments);
        Ok(arguments)
    }

    /// A copy also lets a node write the arguments that launched it, which wgpu forbids.
    fn guarded_arguments(&mut self, call: &Call<'_>, source: usize, word: u32) -> Result<usize> {
        let failure = Failure::Limit {
            node: call.label,
            limit: self.workgroup_limit(true),
            unit: "workgroups",
        };
        let (fault, slot) = self.out.status.failure(failure);
        let (arguments, settings) =
            (self.scratch(12), self.constants([word, self.max_workgroups(), slot]));
        let operands =
            Operands::new().store(source).gate(call.gate).store(arguments).status().words(settings);
        let step = self.add_builtin(
            "check dispatch",
            &builtin::GUARD_LAUNCH,
            operands,
            call.gate.host_only(),
        )?;
        self.blame(Check { fault, step }, step + 1, arguments);
        Ok(arguments)
    }
}
