//! The IR as text, for tests and for the manual.
//!
//! A store without a name prints as its id. Dead ops are left out.

use std::fmt::{Display, Formatter, Result};

use super::values::Formula;
use super::{
    Address, Amount, BlockId, Command, Condition, Driver, Input, Ir, Launch, Leaf, Linked, Op,
    OpKind, Operand, Owner, ProgramRun, ScalarOp, StoreId, Subject, TextureOperand, Value, Work,
};
use crate::shader::{ReadAt, Spread};

impl Display for Ir {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        Printer(self).block(f, BlockId::ROOT, 0)
    }
}

#[derive(Clone, Copy)]
struct Printer<'a>(&'a Ir);

impl Printer<'_> {
    fn block(self, f: &mut Formatter<'_>, block: BlockId, depth: usize) -> Result {
        let mut depth = depth;
        for op in self.0.blocks[block].ops.iter().map(|&op| &self.0.ops[op]) {
            let margin = "    ".repeat(depth);
            match &op.kind {
                _ if op.is_dead || op.is_member => {}
                OpKind::Linked(linked) => self.linked(f, op, linked, &margin)?,
                OpKind::If { condition, body } => {
                    writeln!(f, "{margin}if {}:", self.condition(*condition))?;
                    self.block(f, *body, depth + 1)?;
                }
                OpKind::Iteration { state, body } => {
                    writeln!(f, "{margin}if {}:", self.store(*state))?;
                    self.block(f, *body, depth + 1)?;
                }
                &OpKind::CycleStart(cycle) => {
                    writeln!(f, "{margin}{} times:", self.value(self.0.cycles[cycle].turns))?;
                    depth += 1;
                }
                OpKind::CycleEnd(_) => depth -= 1,
                _ => writeln!(f, "{margin}{}{}", self.action(op), self.suffix(op))?,
            }
        }
        Ok(())
    }

    /// A heading, and under it the members.
    fn linked(self, f: &mut Formatter<'_>, op: &Op, linked: &Linked, margin: &str) -> Result {
        let heading = match linked.driver {
            Driver::Host(host) => format!("{} with", self.action(&self.0.ops[host])),
            Driver::Own(division) => match division.spread {
                Spread::Serial => match linked.cycle {
                    Some(cycle) => format!(
                        "in one workgroup, {} times",
                        self.value(self.0.cycles[cycle].turns)
                    ),
                    None => "in one workgroup".to_owned(),
                },
                Spread::Items(1) => "for each item".to_owned(),
                Spread::Items(items) => format!("for each {items} items"),
                Spread::Quads { .. } => "for each quad".to_owned(),
            },
        };
        let registers = linked.stages.iter().flat_map(|stage| &stage.registers);
        let private = Vec::from_iter(
            registers.filter(|each| each.is_private()).map(|each| self.store(each.store)),
        );
        let private = if private.is_empty() {
            String::new()
        } else {
            format!(" ({} not stored)", private.join(", "))
        };
        writeln!(f, "{margin}{heading}{private}{}:", self.launch(op))?;
        for stage in &linked.stages {
            if stage.follows_barrier {
                writeln!(f, "{margin}    barrier")?;
            }
            for member in stage.members.iter().map(|&member| &self.0.ops[member]) {
                writeln!(f, "{margin}    {}{}", self.action(member), self.suffix(member))?;
            }
        }
        Ok(())
    }

    fn action(self, op: &Op) -> String {
        match &op.kind {
            OpKind::Run(run) => self.run(op, run),
            OpKind::Fill { destination, pattern } => {
                let words = Vec::from_iter(
                    pattern
                        .chunks(4)
                        .map(|word| bytemuck::pod_read_unaligned::<u32>(word).to_string()),
                );
                let (store, end) = (self.store(destination.store), self.amount(destination.words));
                format!("fill {store}[..{end}] with {}", words.join(" "))
            }
            OpKind::Copy { source, destination } => {
                let (store, end) = (self.store(destination.store), self.amount(destination.words));
                format!("copy {} to {store}[..{end}]", self.store(*source))
            }
            OpKind::Scalar(scalar) => self.scalar(scalar),
            OpKind::Command(command) => self.command(op, command),
            OpKind::CountBy(buffer) => {
                format!("count {}", self.store(self.0.buffers[*buffer].store))
            }
            OpKind::Materialize(store) => format!("materialize {}", self.store(*store)),
            OpKind::If { .. }
            | OpKind::Iteration { .. }
            | OpKind::CycleStart(_)
            | OpKind::CycleEnd(_)
            | OpKind::Linked(_) => unreachable!("`block` prints these"),
        }
    }

    fn run(self, op: &Op, run: &ProgramRun) -> String {
        let leaf = |leaf: &Leaf| match leaf {
            Leaf::Buffer { store, at: ReadAt::OwnIndex, .. } => self.store(*store),
            Leaf::Buffer { store, at: ReadAt::FirstItem, .. } => {
                format!("{}[0]", self.store(*store))
            }
            Leaf::Uniform(_) => "uniform".to_owned(),
            Leaf::Texture(texture) => self.texture(*texture),
            Leaf::Sampler(_) => "sampler".to_owned(),
        };
        let operand = |(field, operand): (usize, &Operand)| {
            let text = match (run.fused.iter().find(|load| load.field == field), operand) {
                (Some(load), _) => {
                    format!("map({})", Vec::from_iter(load.leaves.iter().map(leaf)).join(", "))
                }
                (None, _) => self.operand(operand),
            };
            if run.index_fault(field).is_some() { format!("checked {text}") } else { text }
        };
        let operands = Vec::from_iter(run.operands.iter().enumerate().map(operand)).join(", ");
        let over = match run.over {
            Work::Grid([items, Value::ONE, Value::ONE]) => self.value(items),
            Work::Grid(grid) => grid.map(|side| self.value(side)).join(" × "),
            Work::Counted(count) => self.amount(Amount::Gpu(count)),
            Work::Workgroups(groups) => format!("{groups:?} workgroups"),
            Work::Indirect(source) => format!("the workgroups at {}", self.address(source)),
        };
        format!("run {}({operands}) over {over}", self.0.labels.path(op.label))
    }

    fn operand(self, operand: &Operand) -> String {
        match operand {
            Operand::Buffer(buffer) => self.store(buffer.store),
            Operand::Length(store) => self.store(*store),
            Operand::Texture(texture) => self.texture(*texture),
            Operand::Uniform(_) => "uniform".to_owned(),
            Operand::Sampler { .. } => "sampler".to_owned(),
        }
    }

    fn command(self, op: &Op, command: &Command) -> String {
        match *command {
            Command::Recorded(ref node) => {
                let operands = node.uses.iter().map(|used| self.operand(&used.operand));
                let operands = Vec::from_iter(operands).join(", ");
                format!("record {}({operands})", self.0.labels.path(op.label))
            }
            Command::Clear(texture) => format!("clear {}", self.texture(texture)),
            Command::Copy { source, destination } => {
                format!("copy {} to {}", self.texture(source), self.texture(destination))
            }
        }
    }

    fn scalar(self, op: &ScalarOp) -> String {
        match *op {
            ScalarOp::Snapshot { count, into } => {
                format!("{} = snapshot {}", self.store(into), self.amount(count))
            }
            ScalarOp::StoreCount { count, into } => {
                format!("{} = {}", self.address(into), self.amount(count))
            }
            ScalarOp::Check { needed, found, .. } => {
                format!("check {} <= {}", self.amount(needed), self.amount(found))
            }
            ScalarOp::Clamp { counter, capacity, only_if_at } => {
                let when = if only_if_at.is_some() { " if it overflowed" } else { "" };
                format!("clamp {} to {}{when}", self.address(counter), self.value(capacity))
            }
            ScalarOp::OpenGate { condition, flag } => {
                format!("{} = gate {}", self.store(flag), self.condition(condition))
            }
            ScalarOp::LoopTest { state, done, .. } => {
                format!("{} = until {}", self.store(state), self.condition(done))
            }
            ScalarOp::SizeDispatch { items, arguments, .. } => {
                format!("{} = workgroups for {}", self.store(arguments), self.amount(items))
            }
            ScalarOp::GuardDispatch { source, arguments, .. } => {
                format!(
                    "{} = checked workgroups at {}",
                    self.store(arguments),
                    self.address(source)
                )
            }
        }
    }

    fn launch(self, op: &Op) -> String {
        match op.launch {
            Some(Launch::Indirect(arguments)) => format!(", launched by {}", self.store(arguments)),
            _ => String::new(),
        }
    }

    /// The launch of `op` if it is indirect, and its predicate once the blocks are gone.
    fn suffix(self, op: &Op) -> String {
        let mut suffix = self.launch(op);
        let flag = self.0.blocks[op.block].flag.map(|flag| self.store(flag));
        let is_snapshot = matches!(op.kind, OpKind::Scalar(ScalarOp::Snapshot { .. }));
        let enabled = (self.0.is_flat && op.enabled != Value::ONE).then(|| self.value(op.enabled));
        let predicates = Vec::from_iter(flag.filter(|_| !is_snapshot).into_iter().chain(enabled));
        if !predicates.is_empty() {
            suffix += &format!(", if {}", predicates.join(" and "));
        }
        suffix
    }

    fn condition(self, condition: Condition) -> String {
        let subject = match condition.subject {
            Subject::Number(number) => self.amount(number),
            Subject::AnyFault => "faults".to_owned(),
        };
        format!("{subject} {} {}", if condition.negated { "!=" } else { "==" }, condition.compared)
    }

    fn store(self, store: StoreId) -> String {
        self.0.stores[store].name.as_ref().map_or_else(|| format!("{store:?}"), ToString::to_string)
    }

    /// A view of part of a texture has its levels and then its layers after the name.
    fn texture(self, TextureOperand { store, view, .. }: TextureOperand) -> String {
        let whole = self.0.stores[store].desc();
        if (view.levels, view.layers) == (whole.levels, whole.layers) {
            return self.store(store);
        }
        let levels = view.first_level..view.first_level + view.levels;
        let layers = view.first_layer..view.first_layer + view.layers;
        format!("{}[{levels:?}, {layers:?}]", self.store(store))
    }

    fn address(self, Address { store, word }: Address) -> String {
        format!("{}[{word}]", self.store(store))
    }

    fn amount(self, amount: Amount) -> String {
        let count = match amount {
            Amount::Host(value) => return self.value(value),
            Amount::Gpu(count) => count,
        };
        let mut text = self.address(count.address);
        if self.0.values.as_constant(count.bound) != Some(u32::MAX.into()) {
            text = format!("min({text}, {})", self.value(count.bound));
        }
        if count.is_scaled() { format!("{text} * {} / {}", count.times, count.per) } else { text }
    }

    fn value(self, value: Value) -> String {
        let pair = |a, b| [a, b].map(|value| self.value(value));
        match self.0.values.formula(value) {
            Formula::Constant(number) => number.to_string(),
            Formula::Input(Input::Length(id)) => {
                let mut stores = self.0.stores.iter();
                let store = stores.find(|(_, store)| store.owner == Owner::Region(id));
                format!("len({})", store.map_or_else(String::new, |(store, _)| self.store(store)))
            }
            Formula::Input(Input::UniformWord(_, word)) => format!("uniform[{word}]"),
            Formula::Input(Input::LoopLimit(_)) => "limit".to_owned(),
            Formula::Iteration { index, .. } => index.to_string(),
            Formula::IterationInCycle { first, cycle } => {
                format!("{first} + {} * turn", self.0.cycles[cycle].period)
            }
            Formula::Turns { most, .. } => format!("at most {most}"),
            Formula::Scale { value, times, per } => {
                format!("{} * {times} / {per}", self.value(value))
            }
            Formula::Product(a, b) => format!("({})", pair(a, b).join(") * (")),
            Formula::Sum(a, b) => format!("({})", pair(a, b).join(" + ")),
            Formula::Difference(a, b) => format!("({})", pair(a, b).join(" - ")),
            Formula::Less(a, b) => pair(a, b).join(" < "),
            Formula::Min(a, b) => format!("min({})", pair(a, b).join(", ")),
            Formula::Max(a, b) => format!("max({})", pair(a, b).join(", ")),
            Formula::Tiles { .. } | Formula::Folded(_) | Formula::Launched(..) => {
                "workgroups".to_owned()
            }
        }
    }
}
