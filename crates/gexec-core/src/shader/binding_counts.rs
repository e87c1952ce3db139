//! Counts the buffers that a variant binds, without making the variant.

use std::ops::AddAssign;

use super::buffers::has_wide_binding;
use super::{BindingKind, Count, FieldFacts, FieldKey, Form, Fused, ReadAt, Shader, VariantKey};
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
    let FieldFacts { accesses_items: items, accesses_quads: quads, is_writable, .. } = *facts;
    let access = Access { items, quads, is_writable };
    let mut counts = match &field.fused {
        Some(fused) => fused_counts(key, fused, access),
        None => item_bindings(key, access, item),
    };
    let checks_indices = key.checked && facts.has_plain_indices;
    counts += BindingCounts::storage(facts.writes_length);
    counts += BindingCounts::uniform(facts.reads_length && field.length != Count::Host);
    counts += BindingCounts::uniform(checks_indices && field.bound != Count::Host);
    counts
}

/// How a module uses a buffer.
#[derive(Clone, Copy)]
struct Access {
    /// One item at a time.
    items: bool,
    /// Four items at a time.
    quads: bool,
    is_writable: bool,
}

/// The bindings through which a buffer of `item` is accessed.
fn item_bindings(key: &VariantKey, access: Access, item: &WgslType) -> BindingCounts {
    if access.quads && has_wide_binding(key, item, access.is_writable) {
        BindingCounts::storage(1 + u32::from(access.items))
    } else {
        BindingCounts::storage(access.items || access.quads)
    }
}

/// The bindings of the leaves of `fused`, for a consumer that loads from it with `access`.
fn fused_counts(key: &VariantKey, fused: &Fused, access: Access) -> BindingCounts {
    let mut counts = BindingCounts::default();
    match fused {
        Fused::Buffer(item) => counts = item_bindings(key, access, item),
        Fused::Map { shader, inputs } if access.items || access.quads => {
            for (field, input) in inputs.iter().enumerate() {
                let access = match shader.spec.map_reads_at(field) {
                    ReadAt::OwnIndex => access,
                    ReadAt::FirstItem => Access { items: true, quads: false, ..access },
                };
                counts += fused_counts(key, input, access);
            }
            let uniforms = &shader.analysis(false).fields[inputs.len() + 1..];
            uniforms.iter().for_each(|uniform| counts += own_binding(uniform));
        }
        Fused::Map { .. } => {}
    }
    counts
}
