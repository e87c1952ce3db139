//! Builds small IRs with no device, and prints them, for the tests of the passes.

use super::{Options, PASSES};
use crate::base::element::WgslType;
use crate::base::handle::HandleId;
use crate::base::{Field, FieldKind};
use crate::ir::{
    Address, Amount, BlockId, Condition, GpuCount, Initially, Ir, Length, LoopGate, Owner, Subject,
    Target, Work, verify,
};
use crate::schedule::Lifetime;
use crate::shader::{Form, MAP_FIELDS, ReadAt, Shader, Spec};
use crate::trace::run::{self, Argument};
use crate::trace::{Builder, View, control, memory};
use crate::wgsl::Piece;

/// An execution over buffers of `u32`, for a device with default limits.
pub(super) struct Sketch {
    pub(super) builder: Builder,
    pub(super) options: Options,
}

impl Sketch {
    pub(super) fn new() -> Self {
        Self { builder: Builder::new(Target::baseline()), options: Options::default() }
    }

    pub(super) fn transient(&mut self, name: &str, len: u64) -> View {
        let view = memory::fixed(&mut self.builder, 4, len, Initially::Zero);
        self.named(view, name)
    }

    pub(super) fn counted_transient(&mut self, name: &str, capacity: u64) -> View {
        let view = memory::counted(&mut self.builder, 4, capacity, Initially::Zero, |_| 0);
        let counter = self.builder.buffer(view).counter().unwrap().store;
        self.builder.ir.stores[counter].name = Some(format!("{name}_len").into());
        self.named(view, name)
    }

    /// A buffer of the region.
    pub(super) fn buffer(&mut self, name: &str, len: u64) -> View {
        let view = self.transient(name, len);
        let store = self.builder.buffer(view).store;
        let store = &mut self.builder.ir.stores[store];
        store.owner = Owner::Region(HandleId::new(0));
        (store.lifetime, store.initially) = (Lifetime::Persistent, Initially::AsItIs);
        view
    }

    /// A buffer of the region whose length is `counter[word]`.
    pub(super) fn counted(&mut self, name: &str, capacity: u64, counter: View, word: u32) -> View {
        let (view, counter) = (self.buffer(name, capacity), self.address(counter, word));
        let buffer = &mut self.builder.ir.buffers[view.buffer];
        buffer.length = Length::Counted(counter);
        self.builder.ir.stores[buffer.store].visible_words = None;
        view
    }

    pub(super) fn address(&self, words: View, word: u32) -> Address {
        Address { store: self.builder.buffer(words).store, word }
    }

    /// Adds an `each` program over the first of `buffers`, whose fields are `a`, `b` and so on.
    pub(super) fn each(&mut self, name: &str, body: &str, buffers: &[View]) {
        let names = ('a'..).take(buffers.len()).map(String::from);
        self.run(name, spec(Form::Each, names, body), buffers);
    }

    /// Adds a program that pushes the items of `source` to `destination`.
    pub(super) fn push(&mut self, source: View, destination: View) {
        self.each("push", "b_push(a[i]);", &[source, destination]);
    }

    pub(super) fn map(&mut self, name: &str, input: View, expression: &str) -> View {
        let names = [MAP_FIELDS[0], MAP_FIELDS[2]].map(String::from);
        self.add_map(name, spec(Form::Map { inputs: 1 }, names, expression), &[input])
    }

    /// Adds a map whose expression has the first item of `value` under that name.
    pub(super) fn map_with_value(
        &mut self,
        name: &str,
        input: View,
        value: View,
        expression: &str,
    ) -> View {
        let names = [MAP_FIELDS[0], "value", MAP_FIELDS[2]].map(String::from);
        let spec = spec(Form::Map { inputs: 2 }, names, expression);
        self.add_map(name, Spec { named_inputs: vec![ReadAt::FirstItem], ..spec }, &[input, value])
    }

    fn add_map(&mut self, name: &str, spec: Spec, inputs: &[View]) -> View {
        let result = memory::like(&mut self.builder, 4, inputs[0], Initially::Zero);
        let store = self.builder.buffer(result).store;
        self.builder.ir.stores[store].is_map = true;
        self.run("map", spec, &[inputs, &[result]].concat());
        self.named(result, name)
    }

    /// Holds if the first word of `words` is not zero.
    pub(super) fn is_set(&mut self, words: View) -> Condition {
        let count = GpuCount::unbounded(self.address(words, 0), &mut self.builder.ir.values);
        Condition { subject: Subject::Number(Amount::Gpu(count)), compared: 0, negated: true }
    }

    pub(super) fn when(&mut self, condition: Condition, body: impl FnOnce(&mut Self)) {
        let block = control::add_if(&mut self.builder, condition).unwrap();
        self.within(block, body);
    }

    /// Traces a `repeat` that carries nothing. `body` gets the number of each iteration.
    pub(super) fn repeat(&mut self, count: u32, body: impl FnMut(&mut Self, u32)) {
        self.builder.open_group("repeat");
        self.iterations(count, None, body);
    }

    pub(super) fn repeat_until(
        &mut self,
        max: u32,
        done: Condition,
        mut body: impl FnMut(&mut Self, u32),
    ) {
        let mut tests = control::LoopBuilder::new(&mut self.builder, max);
        tests.add_test(&mut self.builder, done, 0).unwrap();
        self.iterations(max, Some(tests.gate), |sketch, index| {
            let block = tests.add_iteration(&mut sketch.builder);
            sketch.within(block, |sketch| body(sketch, index));
            tests.add_test(&mut sketch.builder, done, 0).unwrap();
        });
    }

    /// Traces the iterations of a loop, and closes its group.
    fn iterations(
        &mut self,
        count: u32,
        gate: Option<LoopGate>,
        mut body: impl FnMut(&mut Self, u32),
    ) {
        let mut traced = self.builder.begin_loop(gate);
        for index in 0..count {
            self.builder.begin_iteration(index);
            body(self, index);
            traced.end_iteration(&self.builder);
        }
        self.builder.end_loop(traced);
        self.builder.naming.close();
    }

    pub(super) fn within(&mut self, block: BlockId, body: impl FnOnce(&mut Self)) {
        self.builder.enter(block);
        body(self);
        self.builder.leave();
    }

    /// Runs the passes up to the last one called `name`.
    pub(super) fn through(self, name: &str) -> Ir {
        let Builder { mut ir, target, .. } = self.builder;
        let last = PASSES.iter().rposition(|(pass, _)| *pass == name).expect("a pass of that name");
        for (name, pass) in &PASSES[..=last] {
            pass(&mut ir, &target, &self.options);
            assert_eq!(verify(&ir), Ok(()), "after `{name}`");
        }
        ir
    }

    /// Asserts the lines of the IR after the pass `name`.
    #[track_caller]
    pub(super) fn assert_after(self, name: &str, expected: &[&str]) -> Ir {
        let ir = self.through(name);
        assert_eq!(Vec::from_iter(ir.to_string().lines()), expected);
        ir
    }

    fn run(&mut self, name: &str, spec: Spec, buffers: &[View]) {
        let (shader, label) = (Shader::new(name, spec).unwrap(), self.builder.label(name));
        let over = Work::of(self.builder.length(buffers[0]));
        let arguments = buffers.iter().copied().map(Argument::Buffer).collect();
        run::add(&mut self.builder, label, &shader, over, arguments).unwrap();
    }

    fn named(&mut self, view: View, name: &str) -> View {
        let store = self.builder.buffer(view).store;
        self.builder.ir.stores[store].name = Some(name.into());
        view
    }
}

fn spec(form: Form, names: impl IntoIterator<Item = String>, source: &str) -> Spec {
    let field = |name| Field { name, kind: FieldKind::Buffer(WgslType::of::<u32>()) };
    Spec::new(form, names.into_iter().map(field).collect(), vec![Piece::new("body", source)])
}
