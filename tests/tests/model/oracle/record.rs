//! Turns a script into steps, and refuses whatever `compile` or `encode` could refuse.

use std::collections::BTreeMap;

use super::memory::{Address, Allocation, Growth, Length, View};
use super::plans::Plan;
use super::steps::{Node, Recording, Step};
use super::{Defined, Oracle, Undefined, require};
use crate::action::Uniforms;
use crate::script::{Kernel, Make, Name, Op, OpKind};

/// While a run lasts, a tap has room for any length that the oracle can store.
const TAP_CAPACITY: usize = crate::action::ARENA_WORDS;

/// The buffers that an operation can name.
pub(super) type Scope = BTreeMap<Name, View>;

pub(super) fn look_up(scope: &Scope, name: Name) -> Defined<View> {
    scope.get(&name).copied().ok_or(Undefined)
}

pub(super) fn look_up_all(scope: &Scope, names: &[Name]) -> Defined<Vec<View>> {
    names.iter().map(|&name| look_up(scope, name)).collect()
}

pub(super) struct Recorder<'a> {
    plan_name: Name,
    pub plan: &'a Plan,
    pub uniforms: Uniforms,
    pub steps: Vec<Step>,
    /// The iteration of the innermost loop, within one.
    pub iteration: Option<u32>,
    serial: usize,
    viewed: Vec<Allocation>,
    results: BTreeMap<Name, View>,
}

pub(super) fn record(
    oracle: &Oracle,
    name: Name,
    plan: &Plan,
    inputs: Scope,
) -> Defined<Recording> {
    let mut recorder = Recorder {
        plan_name: name,
        plan,
        uniforms: oracle.uniforms,
        steps: Vec::new(),
        iteration: None,
        serial: 0,
        viewed: Vec::new(),
        results: BTreeMap::new(),
    };
    for view in inputs.values().filter(|view| is_region_transient(view.start)) {
        recorder.create(view.allocation(), view.capacity, Some(0));
    }
    for &tap in plan.taps.keys() {
        recorder.create(Allocation::Tap(tap), 1 + TAP_CAPACITY, Some(0));
    }
    let counted_buffers = reachable_counted_buffers(oracle, &inputs);
    let mut scope = inputs;
    recorder.add_all(&plan.script.ops, &mut scope)?;
    require(recorder.results.len() == plan.taps.len())?;
    for &result in &plan.script.results {
        let view = look_up(&scope, result)?;
        // Other plans, too, decide what their results and the region's transients hold.
        require(view.owner.is_none_or(|owner| oracle.buffers.contains_key(&owner)))?;
        require(!is_region_transient(view.start))?;
        require(!view.counter().is_some_and(is_region_transient))?;
        recorder.results.insert(result, view);
    }
    let Recorder { steps, viewed, results, .. } = recorder;
    Ok(Recording { plan: name, steps, counted_buffers, viewed, results })
}

fn is_region_transient(address: Address) -> bool {
    matches!(address.allocation, Allocation::RegionTransient(_))
}

fn reachable_counted_buffers(oracle: &Oracle, inputs: &Scope) -> Vec<View> {
    let addresses = inputs.values().flat_map(|view| [Some(view.start), view.counter()]).flatten();
    let reached: Vec<_> = addresses.map(|address| address.allocation).collect();
    let is_reached = |view: &&View| view.counter().is_some_and(|c| reached.contains(&c.allocation));
    let results = inputs.values().filter(|view| view.has_foreign_capacity);
    oracle.buffers.values().chain(results).filter(is_reached).copied().collect()
}

impl Recorder<'_> {
    pub(super) fn add_all(&mut self, ops: &[Op], scope: &mut Scope) -> Defined<()> {
        for &Op { name, ref kind } in ops {
            match kind {
                OpKind::Make(make) => {
                    let made = self.make(name, *make, scope)?;
                    scope.insert(name, made);
                }
                OpKind::Compute(kernel, sources) => {
                    let sources = look_up_all(scope, sources)?;
                    if let [first, second, ..] = sources[..] {
                        self.require_length(first, second)?;
                    }
                    if let [_, _, value] = sources[..] {
                        let length = Length::Host { words: 1, origin: None };
                        self.require_length(View { length, ..value }, value)?;
                    }
                    let output = self.output_of(name, *kernel, sources[0]);
                    self.add_node(name, *kernel, sources, output);
                    self.feed_taps(name, output);
                    scope.insert(name, output);
                }
                OpKind::Apply(kernel, sources, target) => {
                    let target = look_up(scope, *target)?;
                    self.apply(name, *kernel, look_up_all(scope, sources)?, target)?;
                    self.feed_taps(name, target);
                }
                OpKind::Block(control, body) => self.add_block(name, *control, body, scope)?,
            }
        }
        Ok(())
    }

    fn make(&mut self, name: Name, make: Make, scope: &Scope) -> Defined<View> {
        Ok(match make {
            Make::Fixed(words) => self.fixed(words, Some(0)),
            Make::Counted(capacity) => self.counted(name, capacity, Some(0)),
            Make::Like(like) => self.like(look_up(scope, like)?, 1, 1, Some(0)),
            Make::PairsLike(like) => self.like(look_up(scope, like)?, 2, 2, Some(0)),
            Make::Fit { buffer, like, in_pairs } => {
                let (buffer, like) = (look_up(scope, buffer)?, look_up(scope, like)?);
                // `fit` gives the handle itself where it can tell that the lengths are equal.
                let Length::Host { origin, .. } = buffer.length else { return Err(Undefined) };
                require(!matches!(like.length, Length::Host { origin: of, .. } if of == origin))?;
                self.require_length(like, buffer)?;
                // A view of a region's buffer follows its capacity, which need not stay even.
                require(!in_pairs || buffer.owner.is_none())?;
                let group = 1 + usize::from(in_pairs);
                let (length, capacity) =
                    (self.frozen_length(like, group, group), buffer.capacity / group * group);
                View { length, capacity, view_serial: Some(self.next_serial()), ..buffer }
            }
            Make::CountedBy { buffer, counter, word, counts_pairs } => {
                let (buffer, counter) = (look_up(scope, buffer)?, look_up(scope, counter)?);
                require(!buffer.has_foreign_capacity && !counter.has_foreign_capacity)?;
                require(buffer.allocation() != counter.allocation())?;
                require(counter.host_len().is_some_and(|len| word < len))?;
                let item_words = 1 + usize::from(counts_pairs);
                let view = View {
                    length: Length::Counted { counter: counter.start.offset(word), item_words },
                    capacity: buffer.capacity / item_words * item_words,
                    view_serial: Some(self.next_serial()),
                    ..buffer
                };
                self.steps.push(Step::Count(view));
                self.viewed.push(view.allocation());
                view
            }
        })
    }

    /// The buffer that `kernel` makes for itself, which is not cleared.
    fn output_of(&mut self, name: Name, kernel: Kernel, source: View) -> View {
        let output = match kernel {
            Kernel::Sum | Kernel::FloatSum | Kernel::Digest(_) => return self.fixed(1, None),
            Kernel::Compact => self.counted(name, source.capacity, None),
            Kernel::MapPairs => self.like(source, 2, 1, None),
            _ => self.like(source, 1, 1, None),
        };
        View { has_foreign_capacity: source.has_foreign_capacity, ..output }
    }

    /// Checks that `kernel` can write a buffer that exists already, and adds it.
    pub(super) fn apply(
        &mut self,
        name: Name,
        kernel: Kernel,
        sources: Vec<View>,
        target: View,
    ) -> Defined<()> {
        let holds = |view: &View, address: Option<Address>| {
            address.is_some_and(|address| address.allocation == view.allocation())
        };
        for source in &sources {
            require(source.allocation() != target.allocation())?;
            require(!holds(source, target.counter()) && !holds(&target, source.counter()))?;
        }
        let is_counted = target.counter().is_some();
        let with_len = |words| View { length: Length::Host { words, origin: None }, ..target };
        let has_room = is_counted && !target.has_foreign_capacity;
        let room = if has_room { with_len(target.capacity) } else { target };
        if kernel.needs_counter() || (kernel.fits_target() && is_counted) {
            require(has_room)?;
            let source_len = sources.first().and_then(View::host_len);
            match kernel {
                Kernel::Push | Kernel::Compact => require(target.item_words() == 1)?,
                Kernel::PushPairs => require(target.item_words() == 2)?,
                _ => require(source_len.is_none_or(|len| len % target.item_words() == 0))?,
            }
        } else {
            match kernel {
                Kernel::Assign | Kernel::Copy | Kernel::Scan => {
                    self.require_length(sources[0], room)?;
                }
                Kernel::Prefix => self.require_length(with_len(self.uniforms.prefix), room)?,
                Kernel::Decide => require(target.host_len() >= Some(1))?,
                Kernel::StoreLen => require(target.host_len() >= Some(2))?,
                _ => {}
            }
        }
        self.add_node(name, kernel, sources, target);
        Ok(())
    }

    pub(super) fn add_node(
        &mut self,
        name: Name,
        kernel: Kernel,
        sources: Vec<View>,
        target: View,
    ) {
        self.steps.push(Step::Node(Box::new(Node {
            name,
            kernel,
            sources,
            target,
            uniforms: self.uniforms,
            factor: self.plan.factor(),
            iteration: self.iteration.unwrap_or(0),
            shares_name: self.iteration.is_some(),
        })));
    }

    fn feed_taps(&mut self, node: Name, written: View) {
        for (&tap, _) in self.plan.taps.iter().filter(|(_, tapped)| **tapped == node) {
            let counter = Allocation::Tap(tap).at(0);
            let length = Length::Counted { counter, item_words: 1 };
            let copy = View::new(counter.offset(1), TAP_CAPACITY, length);
            // As a view, it is not sure to lose its taint when a later iteration writes it anew.
            let copy = View { view_serial: Some(0), ..copy };
            self.add_node(tap, Kernel::Copy, vec![written], copy);
            let capacity = self.results.get(&tap).map_or(0, |earlier| earlier.capacity);
            self.results.insert(tap, View { capacity: capacity.max(written.capacity), ..copy });
        }
    }

    pub(super) fn require_length(&mut self, needed: View, found: View) -> Defined<()> {
        if let (Some(needed), Some(found)) = (needed.host_len(), found.host_len()) {
            return require(needed <= found);
        }
        // The host can refuse what no length on the GPU could hold.
        require(needed.host_len().is_none_or(|needed| needed <= found.capacity))?;
        self.steps.push(Step::RequireLength { needed, found });
        Ok(())
    }

    fn fixed(&mut self, words: usize, value: Option<u32>) -> View {
        View::new(self.allocate(words, value), words, Length::Host { words, origin: None })
    }

    fn counted(&mut self, name: Name, capacity: usize, value: Option<u32>) -> View {
        let capacity = capacity.max(self.plan.grown.get(&name).copied().unwrap_or(0));
        let length = Length::Counted { counter: self.allocate(1, Some(0)), item_words: 1 };
        let view = View::new(self.allocate(capacity, value), capacity, length);
        View { growth: Growth::Transient(name), ..view }
    }

    /// A transient with `words_per_group` words for each whole `group` of words of `source`.
    pub(super) fn like(
        &mut self,
        source: View,
        group: usize,
        words_per_group: usize,
        value: Option<u32>,
    ) -> View {
        let capacity = source.capacity / group * words_per_group;
        let length = self.frozen_length(source, group, words_per_group);
        let view = View::new(self.allocate(capacity, value), capacity, length);
        View { has_foreign_capacity: source.has_foreign_capacity, ..view }
    }

    fn frozen_length(&mut self, source: View, group: usize, words_per_group: usize) -> Length {
        if let Length::Host { words, origin } = source.length {
            return Length::Host { words: words / group * words_per_group, origin };
        }
        let snapshot = self.allocate(1, None);
        self.steps.push(Step::Freeze { source, group, words_per_group, snapshot });
        Length::Frozen(snapshot)
    }

    fn allocate(&mut self, words: usize, value: Option<u32>) -> Address {
        let allocation = Allocation::Made { plan: self.plan_name, serial: self.next_serial() };
        self.create(allocation, words, value);
        allocation.at(0)
    }

    fn create(&mut self, allocation: Allocation, words: usize, value: Option<u32>) {
        self.steps.push(Step::Create { allocation, words, value });
    }

    fn next_serial(&mut self) -> usize {
        self.serial += 1;
        self.serial
    }
}
