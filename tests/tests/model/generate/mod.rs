//! Makes a scenario from a seed. It proposes actions, and keeps those that the oracle defines.

mod scripts;

use std::rc::Rc;

use fastrand::Rng;

use crate::action::*;
use crate::oracle::Oracle;
use crate::script::{Control, Kernel, Name, OpKind, Script};

const THEMES: [Theme; 8] = [
    Theme::Mixed,
    Theme::Tables,
    Theme::Views,
    Theme::Transients,
    Theme::Maps,
    Theme::Overflows,
    Theme::Loops,
    Theme::Loops,
];
const MOST_PLANS: usize = 3;
/// The first buffer, whose words are the counters of others.
const COUNTERS: Name = Name(0);
/// Makes dispatches indirect, and stock programs take their large forms.
const LARGE_CAPACITY: usize = 9000;
/// The first word of an arena after 0 at which every device can bind it.
const SECOND_OFFSET: usize = 64;

/// What a scenario has more of. Some faults need several rare things at once.
#[derive(Clone, Copy, PartialEq)]
enum Theme {
    Mixed,
    /// Pairs of buffers that share a counter, and loops that swap the pairs.
    Tables,
    /// Imports, and views that are results.
    Views,
    /// Transients, and counted views of them.
    Transients,
    Maps,
    Overflows,
    /// Loops that are long enough to be rolled, and that hand on what each iteration makes.
    Loops,
}

struct Generator {
    theme: Theme,
    /// The columns of two tables.
    columns: Vec<Name>,
    rng: Rng,
    oracle: Oracle,
    scenario: Vec<Action>,
    plans: Vec<(Name, Rc<Script>)>,
    imports: Vec<Name>,
    taps: Vec<Name>,
    names_used: u8,
    /// Most buffers have this length, so that they can stand in for each other.
    usual_len: usize,
    /// How the application grows its plans.
    growing: PlanAction,
    /// Whether its plans grow their transients by themselves.
    grows_automatically: bool,
    /// Whether it edits shader files between runs.
    edits_files: bool,
    /// Whether it uses all stock programs. Few scenarios do, because those take long to compile.
    has_digests: bool,
    /// Whether most buffers have thousands of items, and all kernels are such as can be split.
    is_long: bool,
}

pub(crate) fn scenario(seed: u64) -> Vec<Action> {
    generate(seed, false)
}

/// A scenario whose buffers pass the bindings of the narrow devices.
pub(crate) fn long_scenario(seed: u64) -> Vec<Action> {
    generate(seed, true)
}

fn generate(seed: u64, is_long: bool) -> Vec<Action> {
    let mut rng = Rng::with_seed(seed);
    let mut generator = Generator {
        theme: THEMES[rng.usize(..THEMES.len())],
        columns: Vec::new(),
        usual_len: if is_long { rng.usize(2040..3100) } else { rng.usize(1..10) },
        is_long,
        rng,
        oracle: Oracle::new(),
        scenario: Vec::new(),
        plans: Vec::new(),
        imports: Vec::new(),
        taps: Vec::new(),
        names_used: 0,
        growing: if seed.is_multiple_of(2) { PlanAction::Grow } else { PlanAction::GrowToDemand },
        grows_automatically: seed % 7 >= 5,
        edits_files: seed % 5 >= 3,
        has_digests: seed % 13 == 5 || std::env::var_os("GEXEC_DIGESTS").is_some(),
    };
    if generator.grows_automatically {
        generator.propose(Action::GrowAutomatically);
    }
    generator.make_buffers();
    generator.set_uniforms();
    generator.compile();
    for _ in 0..generator.rng.usize(10..40) {
        generator.take_turn();
    }
    generator.submit_all();
    for name in generator.oracle.buffer_names() {
        generator.propose(Action::Buffer(name, BufferAction::Read(Via::Queue)));
    }
    generator.scenario
}

impl Generator {
    fn propose(&mut self, action: Action) -> bool {
        let is_defined = self.oracle.apply(&action).is_ok();
        if is_defined {
            self.scenario.push(action);
        }
        is_defined
    }

    /// For an action that may be undefined only because an encoder is open.
    fn insist_on(&mut self, action: Action) -> bool {
        if self.propose(action.clone()) {
            return true;
        }
        if self.rng.bool() {
            return false;
        }
        self.submit_all();
        self.propose(action)
    }

    fn submit_all(&mut self) {
        let first = self.rng.usize(..ENCODERS);
        for encoder in (first..ENCODERS).chain(0..first) {
            self.propose(Action::Submit { encoder });
        }
    }

    fn new_name(&mut self) -> Option<Name> {
        let name = (self.names_used < Name::COUNT).then_some(Name(self.names_used))?;
        self.names_used += 1;
        Some(name)
    }

    fn one_in(&mut self, cases: u32) -> bool {
        self.rng.u32(..cases) == 0
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    fn len(&mut self) -> usize {
        if self.one_in(3) { self.rng.usize(..14) } else { self.usual_len }
    }

    fn capacity(&mut self) -> usize {
        if self.is_long {
            return self.pick(&[4, 1100, 2100, 3200, 3200]);
        }
        if self.one_in(20) { LARGE_CAPACITY } else { self.pick(&[0, 2, 3, 4, 4, 6, 8, 12, 32, 32]) }
    }

    /// Small numbers are common, because items also serve as flags and counters.
    fn items(&mut self, len: usize) -> Vec<u32> {
        let bound = self.pick(&[2, 6, 50, 50]);
        (0..len).map(|_| self.rng.u32(..bound)).collect()
    }

    fn import(&mut self, len: usize) -> Import {
        let len = if self.is_long { len % 14 } else { len };
        let (arena, start) = (self.pick(&[0, 0, 1]), self.pick(&[0, SECOND_OFFSET]));
        let spans_both = start == 0 && self.one_in(8);
        Import { arena, words: start..start + len + if spans_both { SECOND_OFFSET } else { 0 } }
    }

    fn via(&mut self) -> Via {
        self.pick(&[
            Via::Queue,
            Via::Queue,
            Via::Queue,
            Via::Queue,
            Via::Encoder(0),
            Via::Encoder(1),
        ])
    }

    fn batching(&mut self) -> Batching {
        let (dispatches, waits) = (self.pick(&[1, 2, 3, 7, 30]), self.rng.bool());
        let slices = Batching::Slices { dispatches, waits };
        self.pick(&[Batching::Blocking, Batching::Async, slices, slices])
    }

    fn new_buffer(&mut self, kind: BufferKind) -> Name {
        let name = self.new_name().expect("buffers are named first");
        if let BufferKind::Imported(_) = kind {
            self.imports.push(name);
        }
        self.propose(Action::Buffer(name, BufferAction::New(kind)));
        name
    }

    /// Whether to take the choice that suits `theme`, which is rare in other scenarios.
    fn favours(&mut self, theme: Theme) -> bool {
        self.one_in(if self.theme == theme { 2 } else { 16 })
    }

    fn make_buffers(&mut self) {
        self.new_buffer(BufferKind::Zeroed { len: 3 });
        if self.rng.bool() {
            // The last word reaches past most lengths, and into the room that is often reserved there.
            let counts = vec![self.rng.u32(..3), 0, self.usual_len as u32 + 3];
            self.propose(Action::Buffer(COUNTERS, BufferAction::Write(Via::Queue, counts)));
        }
        if self.theme == Theme::Tables {
            let len = self.pick(&[4, 8, 12]);
            for word in [0, 0, 1, 1] {
                let column = self.new_buffer(BufferKind::Zeroed { len });
                self.set_counter(column, word);
                self.rewrite(column, Via::Queue);
                self.columns.push(column);
            }
        }
        for _ in 0..self.rng.usize(3..7).saturating_sub(self.columns.len()).max(1) {
            let (len, capacity) = (self.len(), self.capacity());
            let kind = match self.rng.u32(..12) {
                0..6 if self.favours(Theme::Views) => BufferKind::Imported(self.import(len)),
                0..5 => BufferKind::Zeroed { len },
                5 => BufferKind::Transient { len },
                6..10 => BufferKind::Counted { capacity },
                _ => BufferKind::Imported(self.import(len)),
            };
            let name = self.new_buffer(kind);
            if self.rng.bool() {
                self.propose(Action::Buffer(name, BufferAction::Reserve(len + 6)));
            }
            if self.one_in(6) {
                let word = self.rng.usize(..3);
                self.set_counter(name, word);
            }
            self.rewrite(name, Via::Queue);
        }
    }

    fn set_counter(&mut self, buffer: Name, word: usize) {
        self.propose(Action::Buffer(buffer, BufferAction::SetCounter { counter: COUNTERS, word }));
    }

    /// Writes a buffer anew, with the length that it has if the host knows that.
    fn rewrite(&mut self, name: Name, via: Via) {
        let Some((capacity, len)) = self.oracle.sizes(name) else { return };
        let len = len.unwrap_or_else(|| self.len().min(capacity));
        let items = self.items(len);
        self.propose(Action::Buffer(name, BufferAction::Write(via, items)));
    }

    fn set_uniforms(&mut self) {
        let (addend, prefix) = (self.rng.u32(..10), self.pick(&[0, 1, 1, 2, self.usual_len]));
        let switches = [self.rng.bool(), self.rng.bool()];
        self.propose(Action::SetUniforms(Uniforms { addend, prefix, switches }));
    }

    fn take_turn(&mut self) {
        let encoder = self.rng.usize(..ENCODERS);
        match self.rng.u32(..32) {
            0..12 if self.favours(Theme::Views) => self.move_buffer(),
            0..8 => self.run(),
            8..16 => self.change_buffer(),
            16..20 => self.change_plan(),
            20..22 => self.set_uniforms(),
            22..24 => self.compile(),
            24..29 => drop(self.propose(Action::Submit { encoder })),
            29..31 => drop(self.propose(Action::Drop { encoder })),
            _ => drop(self.propose(Action::Wait)),
        }
    }

    fn compile(&mut self) {
        if self.plans.len() == MOST_PLANS {
            return;
        }
        let Some(name) = self.new_name() else { return };
        let script = Rc::new(self.script(name));
        if self.propose(Action::Plan(name, PlanAction::Compile(script.clone()))) {
            self.plans.push((name, script.clone()));
            let via = self.via();
            self.run_and_read(name, &script, via);
        }
    }

    fn some_plan(&mut self) -> Option<(Name, Rc<Script>)> {
        self.rng.choice(&self.plans).cloned()
    }

    fn run(&mut self) {
        let Some((name, script)) = self.some_plan() else { return };
        let has_file = script.all_ops().iter().any(|op| op.kernel() == Some(Kernel::Assign));
        if self.edits_files && has_file && self.rng.bool() {
            let factor = self.pick(&[None, Some(FIRST_FACTOR), Some(5), Some(5)]);
            self.insist_on(Action::Plan(name, PlanAction::Reload(factor)));
        }
        let via = self.via();
        self.run_and_read(name, &script, via);
        // As an application does after an overflow.
        let is_grown = match self.oracle.may_grow_by_itself(name) {
            true => !self.one_in(4),
            false => self.rng.bool() && self.insist_on(Action::Plan(name, self.growing.clone())),
        };
        if is_grown {
            for input in script.inputs() {
                if self.one_in(2) {
                    self.rewrite(input, Via::Queue);
                }
            }
            self.run_and_read(name, &script, Via::Queue);
        }
    }

    fn run_and_read(&mut self, name: Name, script: &Script, via: Via) {
        let run = match via == Via::Queue && self.one_in(3) {
            true => PlanAction::RunToEnd(self.batching()),
            false => PlanAction::Run(via),
        };
        if !self.propose(Action::Plan(name, run)) {
            return;
        }
        let taps = self.taps.clone();
        for buffer in script.inputs().into_iter().chain(script.results.iter().copied()).chain(taps)
        {
            if self.one_in(3) {
                let via = if self.one_in(4) { self.via() } else { via };
                self.propose(Action::Buffer(buffer, BufferAction::Read(via)));
            }
        }
    }

    fn some_buffer(&mut self, is_wanted: impl Fn(&Self, Name) -> bool) -> Option<Name> {
        let mut names = self.oracle.buffer_names();
        names.retain(|&name| is_wanted(self, name));
        self.rng.choice(names)
    }

    /// Moves the memory under a handle, and then looks at what the plans make of that.
    fn move_buffer(&mut self) {
        let imported = self.some_buffer(|generator, name| generator.imports.contains(&name));
        let result = self.some_buffer(|generator, name| {
            generator.plans.iter().any(|(_, script)| script.results.contains(&name))
        });
        let action = match (imported, result) {
            (Some(name), _) if !self.one_in(4) => {
                let (capacity, _) = self.oracle.sizes(name).expect("a buffer");
                let (same_len, other_len) = (capacity % SECOND_OFFSET, self.rng.usize(..14));
                let len = self.pick(&[same_len, other_len]);
                Action::Buffer(name, BufferAction::Reimport(self.import(len)))
            }
            (_, Some(name)) => Action::Buffer(name, BufferAction::AddUsages),
            _ => return,
        };
        if self.insist_on(action) {
            if let Some(result) = result {
                self.propose(Action::Buffer(result, BufferAction::Read(Via::Queue)));
            }
            self.run();
        }
    }

    fn change_buffer(&mut self) {
        let name = self.some_buffer(|_, _| true).expect("a buffer");
        let (capacity, _) = self.oracle.sizes(name).expect("a buffer");
        let (len, via) = (self.len(), self.via());
        let action = match self.rng.u32(..16) {
            0..3 => return self.rewrite(name, via),
            3..5 => BufferAction::Write(via, self.items(len)),
            5..7 => {
                let (start, len) = (self.rng.usize(..3), self.pick(&[1, 2, len]));
                BufferAction::WriteAt(start, self.items(len))
            }
            7..9 => BufferAction::SetLen(self.pick(&[0, len, len])),
            9..11 => BufferAction::Reserve(capacity + self.rng.usize(1..8)),
            11 => BufferAction::ShrinkTo(self.pick(&[len / 2, len])),
            12..14 => BufferAction::AcceptTaint,
            14 => BufferAction::AddUsages,
            _ => BufferAction::Read(via),
        };
        self.insist_on(Action::Buffer(name, action));
    }

    fn change_plan(&mut self) {
        let Some((name, script)) = self.some_plan() else { return };
        let ops = script.all_ops();
        let loops =
            ops.iter().filter(|op| matches!(op.kind, OpKind::Block(Control::Until { .. }, _)));
        let tappable = ops.iter().filter(|op| op.kernel().is_some_and(|k| k.tap_name().is_some()));
        let some_loop = self.rng.choice(Vec::from_iter(loops.map(|op| op.name)));
        let some_node = self.rng.choice(Vec::from_iter(tappable.map(|op| op.name)));
        let action = match self.rng.u32(..16) {
            0..3 => Some(self.growing.clone()),
            3..5 => Some(PlanAction::Shrink),
            5..8 => some_loop.map(|name| {
                let bound = self.pick(&[4, 20]);
                PlanAction::LimitLoop { name, max: self.rng.u32(..bound) }
            }),
            8..12 => {
                some_node.zip(self.new_name()).map(|(node, tap)| PlanAction::Tap { node, tap })
            }
            12 => self.rng.choice(&self.taps).map(|&tap| PlanAction::Untap(tap)),
            13..15 => Some(PlanAction::SetChecked(!self.one_in(4))),
            _ => Some(PlanAction::Drop),
        };
        let Some(action) = action else { return };
        if self.insist_on(Action::Plan(name, action.clone())) {
            match action {
                PlanAction::Tap { tap, .. } => self.taps.push(tap),
                PlanAction::Drop => self.plans.retain(|(plan, _)| *plan != name),
                _ => {}
            }
        }
    }
}
