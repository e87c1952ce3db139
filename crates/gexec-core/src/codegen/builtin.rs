//! The shaders of the ops that are no programs: fills, copies and scalar ops.

use std::sync::{Arc, LazyLock, OnceLock};

use gexec_shaders::core as wgsl;

use crate::base::element::{Member, Shape, WgslType};
use crate::base::{Field, FieldKind};
use crate::shader::{DefaultWorkgroup, Form, Reach, Shader, Spec};
use crate::wgsl::Piece;

pub(super) type Builtin = LazyLock<Arc<Shader>>;

pub(super) static STORE_COUNT: Builtin = LazyLock::new(|| {
    let fields = Fields::default().count().store("words").settings(&["word"]);
    fields.run_once(wgsl::STORE_COUNT, &[wgsl::COUNT])
});

pub(super) static LAUNCH: Builtin = LazyLock::new(|| {
    let settings = ["tile", "least", "most", "y", "z", "fold_past", "fold_width"];
    let fields = Fields::default().count().gate().store("arguments").settings(&settings);
    fields.run_once(wgsl::LAUNCH, &[wgsl::COUNT])
});

pub(super) static GUARD_LAUNCH: Builtin = LazyLock::new(|| {
    let fields = Fields::default().store("source").gate().store("arguments").store("status");
    fields
        .settings(&["word", "limit", "slot", "log_slot"])
        .run_once(wgsl::GUARD_LAUNCH, &[wgsl::LOG])
});

pub(super) static GATE: Builtin = LazyLock::new(|| {
    let settings = ["tests_faults", "compared", "negated", "log_slot"];
    let fields = Fields::default().count().gate().store("opened").store("status");
    fields.settings(&settings).run_once(wgsl::GATE, &[wgsl::COUNT, wgsl::CONDITION, wgsl::LOG])
});

pub(super) static LOOP_TEST: Builtin = LazyLock::new(|| {
    let condition = ["tests_faults", "compared", "negated", "log_slot"];
    let settings = [condition, ["has_started", "limit", "phase", "slot"]].concat();
    let fields = Fields::default().count().gate().store("state").store("status");
    fields.settings(&settings).run_once(wgsl::LOOP_TEST, &[wgsl::COUNT, wgsl::CONDITION, wgsl::LOG])
});

pub(super) static REQUIRE: Builtin = LazyLock::new(|| {
    let fields = Fields::default().count().named_count("room_source", "room").store("status");
    fields
        .settings(&["slot", "excess_slot", "log_slot"])
        .run_once(wgsl::REQUIRE, &[wgsl::COUNT, wgsl::LOG])
});

pub(super) static CLAMP: Builtin = LazyLock::new(|| {
    Fields::default().store("words").settings(&["word", "capacity"]).run_once(wgsl::CLAMP, &[])
});

pub(super) static CLAMP_AFTER_FAULT: Builtin = LazyLock::new(|| {
    let fields = Fields::default().store("words").store("status");
    fields.settings(&["word", "capacity", "excess_slot"]).run_once(wgsl::CLAMP_AFTER_FAULT, &[])
});

pub(super) static COPY_ITEM: Builtin = LazyLock::new(|| {
    Fields::default().store("source").store("destination").run_once(wgsl::COPY_ITEM, &[])
});

pub(super) static FILL_ITEM: Builtin = LazyLock::new(|| {
    Fields::default().settings(&["word"]).store("words").run_once(wgsl::FILL_ITEM, &[])
});

/// The kernel that copies words, with the fields `source` and `destination`.
pub(super) fn copy(workgroup: DefaultWorkgroup) -> Arc<Shader> {
    static COPY: [OnceLock<Arc<Shader>>; 2] = [const { OnceLock::new() }; 2];
    let make = || {
        let fields = Fields::default().store("source").store("destination");
        checked(fields.four_words_each(wgsl::COPY, workgroup))
    };
    COPY[workgroup as usize].get_or_init(make).clone()
}

/// The kernel that repeats a pattern of `period` words, with the fields `words` and `pattern`.
pub(super) fn fill(period: usize, workgroup: DefaultWorkgroup) -> Arc<Shader> {
    static FILL_WORD: [OnceLock<Arc<Shader>>; 2] = [const { OnceLock::new() }; 2];
    let make = || {
        let quads = period.div_ceil(4);
        let pattern = WgslType::new(Shape::Array(WgslType::of::<[u32; 4]>(), quads), 16 * quads);
        let fields = Fields::default().store("words").with("pattern", FieldKind::Uniform(pattern));
        let mut spec = fields.four_words_each(wgsl::FILL, workgroup);
        spec.constants.push(("PERIOD".to_owned(), (period as u32).into()));
        checked(spec)
    };
    if period == 1 { FILL_WORD[workgroup as usize].get_or_init(make).clone() } else { make() }
}

fn checked(spec: Spec) -> Arc<Shader> {
    Shader::new("built-in", spec).expect("gexec's own WGSL is valid")
}

/// The layout of a built-in shader.
#[derive(Default)]
struct Fields(Vec<Field>);

impl Fields {
    fn with(mut self, name: &str, kind: FieldKind) -> Self {
        self.0.push(Field { name: name.to_owned(), kind });
        self
    }

    fn store(self, name: &str) -> Self {
        self.with(name, FieldKind::Buffer(WgslType::of::<u32>()))
    }

    fn count(self) -> Self {
        self.named_count("source", "count")
    }

    /// The store that holds an amount, and the uniform that says how to read it from there.
    fn named_count(self, source: &str, count: &str) -> Self {
        self.store(source).with(count, words("Count", &["bound", "times", "per", "word"]))
    }

    fn gate(self) -> Self {
        self.with("gate", FieldKind::Length)
    }

    fn settings(self, names: &[&str]) -> Self {
        self.with("settings", words("Settings", names))
    }

    /// A shader whose workgroups have one invocation, which runs `body`.
    fn run_once(self, body: &str, helpers: &[&str]) -> Arc<Shader> {
        let helpers = helpers.iter().map(|text| Piece::new("helpers", *text));
        let pieces = [Piece::new("body", body)].into_iter().chain(helpers).collect();
        checked(Spec { workgroup_size: Some([1; 3]), ..Spec::new(Form::Each, self.0, pieces) })
    }

    /// A kernel in which each invocation takes four words.
    fn four_words_each(self, source: &str, workgroup: DefaultWorkgroup) -> Spec {
        let buffers = self.0.iter().filter(|field| matches!(field.kind, FieldKind::Buffer(_)));
        let reaches = buffers.map(|field| (field.name.clone(), Reach::OwnItems)).collect();
        Spec {
            reaches,
            constants: vec![("THREADS".to_owned(), workgroup.invocations().into())],
            tile: Some(4 * workgroup.invocations()),
            ..Spec::new(Form::Kernel, self.0, vec![Piece::new("kernel", source)])
        }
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
