//! The programs that a graph adds by itself, other than copies and fills: each runs once.

use std::sync::{Arc, LazyLock};

use gexec_shaders::core as wgsl;

use super::control::Gate;
use super::counts::Amount;
use super::launch::Work;
use super::node::{Block, Call, Operand};
use super::resources::STATUS;
use super::{Graph, Value};
use crate::element::{Member, Shape, WgslType};
use crate::error::Result;
use crate::layout::{Field, FieldKind};
use crate::shader::{Form, Shader, Spec};
use crate::wgsl::Piece;

pub(super) type Builtin = LazyLock<Arc<Shader>>;

pub(super) static STORE_COUNT: Builtin = LazyLock::new(|| {
    Fields::new().count("").store("words").settings(&["word"]).once(wgsl::STORE_COUNT)
});

pub(super) static LAUNCH: Builtin = LazyLock::new(|| {
    let settings = ["tile", "least", "most", "y", "z", "fold_past", "fold_width"];
    Fields::new().count("").gate().store("arguments").settings(&settings).once(wgsl::LAUNCH)
});

pub(super) static GUARD_LAUNCH: Builtin = LazyLock::new(|| {
    let fields = Fields::new().store("source").gate().store("arguments").store("status");
    fields.settings(&["word", "limit", "slot"]).once(wgsl::GUARD_LAUNCH)
});

pub(super) static GATE: Builtin = LazyLock::new(|| {
    Fields::new()
        .count("")
        .gate()
        .store("opened")
        .settings(&["compared", "negated"])
        .once(wgsl::GATE)
});

pub(super) static LOOP_TEST: Builtin = LazyLock::new(|| {
    let settings = ["compared", "negated", "has_started", "may_go_on", "phase", "slot"];
    Fields::new()
        .count("")
        .gate()
        .store("state")
        .store("status")
        .settings(&settings)
        .once(wgsl::LOOP_TEST)
});

pub(super) static REQUIRE: Builtin = LazyLock::new(|| {
    Fields::new().count("").count("room").store("status").settings(&["slot"]).once(wgsl::REQUIRE)
});

pub(super) static CLAMP: Builtin = LazyLock::new(|| {
    Fields::new().store("words").settings(&["word", "capacity"]).once(wgsl::CLAMP)
});

/// The layout of a built-in program. [`Operands`] has the same methods for its values.
pub(super) struct Fields(pub(super) Vec<Field>);

impl Fields {
    pub(super) fn new() -> Self {
        Self(Vec::new())
    }

    pub(super) fn with(mut self, name: &str, kind: FieldKind) -> Self {
        self.0.push(Field { name: name.to_owned(), kind });
        self
    }

    pub(super) fn store(self, name: &str) -> Self {
        self.with(name, FieldKind::Buffer(WgslType::of::<u32>()))
    }

    /// `source` and `count`, or `{name}_source` and `{name}`.
    fn count(self, name: &str) -> Self {
        let kind = words("Count", &["bound", "times", "per", "word"]);
        match name {
            "" => self.store("source").with("count", kind),
            _ => self.store(&format!("{name}_source")).with(name, kind),
        }
    }

    fn gate(self) -> Self {
        self.with("gate", FieldKind::Length)
    }

    fn settings(self, names: &[&str]) -> Self {
        self.with("settings", words("Settings", names))
    }

    fn once(self, body: &str) -> Arc<Shader> {
        let counts = self.0.iter().any(|field| field.name == "count");
        let helpers = counts.then(|| Piece::new("helpers", wgsl::COUNT));
        let pieces = [Piece::new("body", body)].into_iter().chain(helpers).collect();
        let spec = Spec {
            workgroup_size: Some([1; 3]),
            never_overflows: true,
            ..Spec::new(Form::Each, self.0, pieces)
        };
        Shader::new("built-in", spec).expect("gexec's own WGSL is valid")
    }
}

/// A uniform struct of `u32`.
fn words(name: &str, members: &[&str]) -> FieldKind {
    let member = |(index, name): (usize, &&str)| Member {
        name: (*name).to_owned(),
        offset: 4 * index,
        ty: WgslType::of::<u32>(),
    };
    let shape = Shape::Struct {
        name: name.to_owned(),
        members: members.iter().enumerate().map(member).collect(),
    };
    FieldKind::Uniform(WgslType::new(shape, 4 * members.len()))
}

#[derive(Default)]
pub(super) struct Operands(Vec<Operand>);

impl Operands {
    pub(super) fn new() -> Self {
        Self::default()
    }

    fn with(mut self, operand: Operand) -> Self {
        self.0.push(operand);
        self
    }

    pub(super) fn store(self, store: usize) -> Self {
        self.with(Operand::Store(store))
    }

    pub(super) fn status(self) -> Self {
        self.store(STATUS)
    }

    pub(super) fn words(self, words: impl Into<Vec<Value>>) -> Self {
        self.with(Operand::Block(Block::Words(words.into())))
    }

    pub(super) fn count(self, graph: &mut Graph<'_>, amount: Amount) -> Self {
        match amount {
            Amount::Host(value) => {
                self.with(Operand::Unused).words([value, Value::ZERO, Value::ZERO, Value::ZERO])
            }
            Amount::Gpu(count) => {
                let [times, per, word] = graph.constants([count.times, count.per, count.word]);
                self.store(count.store).words([count.bound, times, per, word])
            }
        }
    }

    /// The GPU's side of `gate`, for a node that runs whether or not it is open.
    pub(super) fn gate(self, gate: Gate) -> Self {
        match gate.flag {
            Some(flag) => self.with(Operand::Word(flag)),
            None => self.words([Value::ONE]),
        }
    }
}

impl Graph<'_> {
    pub(super) fn constants<const N: usize>(&mut self, numbers: [u32; N]) -> [Value; N] {
        numbers.map(|number| self.out.values.constant(number))
    }

    /// Adds a built-in program under `gate`, and gives its step.
    pub(super) fn add_builtin(
        &mut self,
        name: impl Into<Arc<str>>,
        shader: &Builtin,
        Operands(operands): Operands,
        gate: Gate,
    ) -> Result<usize> {
        let label = self.label(&name.into());
        let work = Work::Grid([Value::ONE; 3]);
        self.emit(&Call { label, shader, work, operands, gate, is_helper: true })
    }
}
