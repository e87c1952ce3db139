//! Counts the buffers that a variant binds, without making the variant.

use std::ops::AddAssign;

use super::buffers::has_wide_binding;
use super::{BindingKind, Count, FieldFacts, FieldKey, Form, Fused, Shader, VariantKey};
use crate::base::element::WgslType;

/// Numbers of buffer bindings.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct BindingCounts {
    pub(crate) storage: u32,
    pub(crate) uniform: u32,
}

impl BindingCounts {
    fn storage(count: impl Into<u32>) -> Self {
        Self { storage: count.into(), uniform: 0 }
    }

    fn uniform(count: impl Into<u32>) -> Self {
        Self { storage: 0, uniform: count.into() }
    }

    /// What one binding of `kind` counts for.
    pub(super) fn of(kind: &BindingKind) -> Self {
        match kind {
            BindingKind::Storage { .. } => Self::storage(1_u32),
            BindingKind::Uniform => Self::uniform(1_u32),
            _ => Self::default(),
        }
    }
}

impl AddAssign for BindingCounts {
    fn add_assign(&mut self, other: Self) {
        self.storage += other.storage;
        self.uniform += other.uniform;
    }
}

impl Shader {
    /// The buffers that the variant for `key` binds, apart from the padding for lavapipe.
    ///
    /// It is too high only for a program that names a buffer in code that naga drops, such as the
    /// right side of `false && …`.
    pub(crate) fn binding_counts(&self, key: &VariantKey) -> BindingCounts {
        let fields = &self.analysis(key.subgroups).fields;
        let is_generated = self.spec.form != Form::Whole;
        let mut counts = BindingCounts::default();
        for (index, facts) in fields.iter().enumerate() {
            counts += match self.spec.item_type(index) {
                Some(item) if is_generated => buffer_counts(key, &key.fields[index], facts, item),
                _ => own_binding(facts),
            };
        }
        if is_generated {
            let has_gpu_domain = self.spec.rank == 1 && key.domain != Count::Host;
            let has_status = key.checked && fields.iter().any(|facts| facts.has_index_checks);
            // The node's parameters are always bound.
            counts += BindingCounts::uniform(1 + u32::from(has_gpu_domain) + u32::from(key.gated));
            counts += BindingCounts::storage(has_status);
        }
        counts
    }
}

fn own_binding(facts: &FieldFacts) -> BindingCounts {
    facts.binding.as_ref().map(|binding| BindingCounts::of(&binding.kind)).unwrap_or_default()
}

/// All that a buffer field of a generated module binds: its items, its counter and its lengths.
fn buffer_counts(
    key: &VariantKey,
    field: &FieldKey,
    facts: &FieldFacts,
    item: &WgslType,
) -> BindingCounts {
    let mut counts = match &field.fused {
        Some(fused) => fused_counts(key, fused, facts),
        None => item_bindings(key, facts, item),
    };
    let checks_indices = key.checked && facts.has_plain_indices;
    counts += BindingCounts::storage(facts.writes_length);
    counts += BindingCounts::uniform(facts.reads_length && field.length != Count::Host);
    counts += BindingCounts::uniform(checks_indices && field.bound != Count::Host);
    counts
}

/// The bindings through which a buffer of `item` is accessed as `facts` describe.
fn item_bindings(key: &VariantKey, facts: &FieldFacts, item: &WgslType) -> BindingCounts {
    if facts.accesses_quads && has_wide_binding(key, item, facts.is_writable) {
        BindingCounts::storage(1 + u32::from(facts.accesses_items))
    } else {
        BindingCounts::storage(facts.accesses_items || facts.accesses_quads)
    }
}

/// The bindings of the leaves of `fused`, for a consumer that loads from it as `facts` describe.
fn fused_counts(key: &VariantKey, fused: &Fused, facts: &FieldFacts) -> BindingCounts {
    let mut counts = BindingCounts::default();
    match fused {
        Fused::Buffer(item) => counts = item_bindings(key, facts, item),
        Fused::Map { shader, inputs } if facts.accesses_items || facts.accesses_quads => {
            inputs.iter().for_each(|input| counts += fused_counts(key, input, facts));
            let uniforms = &shader.analysis(false).fields[inputs.len() + 1..];
            uniforms.iter().for_each(|uniform| counts += own_binding(uniform));
        }
        Fused::Map { .. } => {}
    }
    counts
}
