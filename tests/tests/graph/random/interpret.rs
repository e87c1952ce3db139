//! What a script means: its operations, one at a time in the order written.

use std::collections::HashMap;

use super::script::*;

/// No script makes a buffer longer than this.
const ROOM: usize = 2 * WIDE;

#[derive(Clone)]
struct Memory {
    items: [u32; ROOM],
    capacity: usize,
    /// A counter, which may pass the capacity.
    count: usize,
    is_counted: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Buffer {
    memory: usize,
    fitted: Option<usize>,
}

#[derive(Clone, Default)]
pub(super) struct Machine {
    pub addend: u32,
    pub prefix: usize,
    pub switches: [bool; 2],
    pub limits: HashMap<u32, u32>,
    /// The iterations of each loop in the last run, and whether it finished.
    pub loops: HashMap<u32, (u32, bool)>,
    /// The capacity needed by each memory that overflowed in the last run.
    pub needed: HashMap<usize, usize>,
    memories: Vec<Memory>,
    iteration: u32,
    never_overflows: bool,
}

impl Machine {
    /// The same state, on a machine on which nothing overflows.
    pub(super) fn with_room_to_spare(&self) -> Self {
        Self { never_overflows: true, ..self.clone() }
    }

    pub(super) fn change_input(
        &mut self,
        at: usize,
        capacity: usize,
        len: Option<usize>,
        items: &[u32],
    ) {
        if at == self.memories.len() {
            self.allocate(&[]);
        }
        let memory = &mut self.memories[at];
        (memory.capacity, memory.is_counted) = (capacity, INPUTS[at].is_counted());
        memory.count = len.unwrap_or(memory.count);
        memory.items[..items.len()].copy_from_slice(items);
        if INPUTS[at] == Kind::HostTransient {
            memory.items.fill(0);
        }
    }

    pub(super) fn run(&mut self, script: &Script) -> Vec<Vec<u32>> {
        self.loops.clear();
        self.needed.clear();
        let inputs = (0..INPUTS.len()).map(|memory| Buffer { memory, fitted: None });
        let mut variables = inputs.collect();
        self.run_all(&script.ops, &mut variables);
        let results = self.contents(&pick(&variables, &script.results));
        self.memories.truncate(INPUTS.len());
        self.memories
            .iter_mut()
            .for_each(|memory| memory.count = memory.count.min(memory.capacity));
        results
    }

    fn allocate(&mut self, items: &[u32]) -> Buffer {
        let (capacity, count) = (items.len(), items.len());
        self.memories.push(Memory { items: [0; ROOM], capacity, count, is_counted: false });
        let buffer = Buffer { memory: self.memories.len() - 1, fitted: None };
        self.items(buffer).copy_from_slice(items);
        buffer
    }

    fn capacity(&self, memory: usize) -> usize {
        if self.never_overflows { ROOM } else { self.memories[memory].capacity }
    }

    fn items(&mut self, Buffer { memory, fitted }: Buffer) -> &mut [u32] {
        let len = fitted.unwrap_or(self.memories[memory].count.min(self.capacity(memory)));
        &mut self.memories[memory].items[..len]
    }

    fn contents(&mut self, buffers: &[Buffer]) -> Vec<Vec<u32>> {
        buffers.iter().map(|&buffer| self.items(buffer).to_vec()).collect()
    }

    fn set_count(&mut self, memory: usize, count: usize) {
        self.memories[memory].count = count;
        if count > self.capacity(memory) {
            let needed = self.needed.entry(memory).or_default();
            *needed = count.max(*needed);
        }
    }

    fn run_all(&mut self, ops: &[Op], variables: &mut Vec<Buffer>) {
        for op in ops {
            match op {
                &Op::Make(make) => variables.push(self.make(make, variables)),
                &Op::Transfer(kind, from, to) => {
                    let source = self.items(variables[from]).to_vec();
                    self.transfer(kind, &source, variables[to]);
                }
                &Op::Update(update, at) => self.update(update, variables[at]),
                Op::When(condition, body) if self.holds(*condition, variables) => {
                    let home = pick(variables, &body.state);
                    let returned = self.enter(body, variables, &home, self.iteration);
                    self.carry(&returned, &home);
                }
                Op::When(..) => {}
                Op::Repeat(count, body) => {
                    let home = pick(variables, &body.state);
                    let step = |state: Vec<_>, index| self.enter(body, variables, &state, index);
                    let state = (0..*count).fold(home.clone(), step);
                    self.carry(&state, &home);
                }
                Op::Until { id, max, done, body } => self.until(*id, *max, *done, body, variables),
            }
        }
    }

    fn until(&mut self, id: u32, max: u32, done: Condition, body: &Body, variables: &[Buffer]) {
        let home = pick(variables, &body.state);
        let (mut state, max) = (home.clone(), *self.limits.get(&id).unwrap_or(&max));
        self.loops.entry(id).or_insert((0, true));
        for index in 0..=max {
            if self.holds(done, &body.scope(variables, &state)) {
                break;
            }
            let (iterations, finished) = self.loops.get_mut(&id).unwrap();
            if index == max {
                *finished = false;
                break;
            }
            *iterations += 1;
            let returned = self.enter(body, variables, &state, index);
            if state.iter().all(|buffer| returned.contains(buffer)) {
                state = returned;
            } else {
                self.carry(&returned, &state);
            }
        }
        self.carry(&state, &home);
    }

    fn enter(
        &mut self,
        body: &Body,
        outer: &[Buffer],
        state: &[Buffer],
        index: u32,
    ) -> Vec<Buffer> {
        let mut scope = body.scope(outer, state);
        let earlier = std::mem::replace(&mut self.iteration, index);
        self.run_all(&body.ops, &mut scope);
        self.iteration = earlier;
        pick(&scope, &body.returned)
    }

    fn carry(&mut self, returned: &[Buffer], home: &[Buffer]) {
        for ((items, from), to) in self.contents(returned).iter().zip(returned).zip(home) {
            if from != to {
                self.transfer(Transfer::Copy, items, *to);
            }
        }
    }

    fn holds(&mut self, Condition { test, is_negated }: Condition, variables: &[Buffer]) -> bool {
        is_negated
            != match test {
                Test::FirstWord(at) => self.items(variables[at])[0] != 0,
                Test::HasItems(at) => !self.items(variables[at]).is_empty(),
                Test::Switch(index) => self.switches[index],
            }
    }

    fn make(&mut self, make: Make, variables: &[Buffer]) -> Buffer {
        let k = self.addend;
        let mut of = |at: usize| self.items(variables[at]).to_vec().into_iter();
        let items: Vec<u32> = match make {
            Make::Like(at) => vec![0; of(at).len()],
            Make::Assigned(at) => of(at).map(|x| x.wrapping_mul(3).wrapping_add(k)).collect(),
            Make::PairsLike(at) => vec![0; of(at).len() / 2 * 2],
            Make::Wide => vec![0; WIDE],
            Make::Map(at) => of(at).zip(0..).map(|(x, i)| x.wrapping_add(i + k)).collect(),
            Make::Map2(a, b) => of(a).zip(of(b)).map(|(x, y)| x.wrapping_sub(y)).collect(),
            Make::MapPairs(at) => {
                let sum = |pair: &[u32]| pair[0].wrapping_add(pair[1].wrapping_mul(2));
                of(at).as_slice().chunks_exact(2).map(sum).collect()
            }
            Make::Fit(wide, like) => {
                return Buffer { fitted: Some(of(like).len()), ..variables[wide] };
            }
            Make::Counted(capacity) => {
                let buffer = self.allocate(&[]);
                let memory = &mut self.memories[buffer.memory];
                (memory.capacity, memory.is_counted) = (capacity, true);
                return buffer;
            }
        };
        self.allocate(&items)
    }

    fn transfer(&mut self, kind: Transfer, source: &[u32], to: Buffer) {
        let (k, iteration) = (self.addend, self.iteration);
        if self.memories[to.memory].is_counted && matches!(kind, Transfer::Copy | Transfer::SetLen)
        {
            self.set_count(to.memory, source.len());
        }
        let items = self.items(to);
        let pairs = items.iter_mut().zip(source);
        match kind {
            Transfer::Assign => pairs.for_each(|(y, x)| *y = x.wrapping_mul(3).wrapping_add(k)),
            Transfer::Copy => pairs.for_each(|(y, x)| *y = *x),
            Transfer::Sparse => {
                pairs.filter(|(_, x)| *x % 3 == 0).for_each(|(y, x)| *y = x.wrapping_add(1));
            }
            Transfer::Mix => {
                let pairs = items.iter_mut().zip(source.iter().cycle());
                pairs.for_each(|(y, x)| *y = y.wrapping_mul(5).wrapping_add(*x));
            }
            Transfer::Decide => items[0] = source.iter().fold(iteration, |sum, x| sum ^ x) % 2,
            Transfer::StoreLen => items[1] = source.len() as u32,
            Transfer::Push if items.len() < 20 => {
                for x in source.iter().take(9).filter(|x| *x % 2 == 0) {
                    let at = self.memories[to.memory].count;
                    self.set_count(to.memory, at + 1);
                    if let Some(item) = self.items(to).get_mut(at) {
                        *item = x.wrapping_add(2);
                    }
                }
            }
            Transfer::Push | Transfer::SetLen => {}
        }
    }

    fn update(&mut self, update: Update, buffer: Buffer) {
        let prefix = self.prefix;
        let items = self.items(buffer);
        match update {
            Update::Clear => items.fill(0),
            Update::Fill => items.fill(6),
            Update::FillPairs => items.chunks_exact_mut(2).for_each(|p| p.copy_from_slice(&[4, 5])),
            Update::Prefix => items[..prefix].iter_mut().zip(9..).for_each(|(y, x)| *y = x),
            Update::Bump => items.iter_mut().for_each(|y| *y = y.wrapping_add(7)),
        }
    }
}
