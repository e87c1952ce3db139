//! Checked mode's bounds checks, for the indices of `each` programs.

use crate::ir::{BlockId, Failure, Ir, OpKind, Target};
use crate::shader::Form;

/// Assumes that no map is fused yet, so that a check gets a binding before a map does.
///
/// Leaves each `each` program with a fault for every field whose indices its variant checks, and
/// lists in `ir.unchecked` the fields that have other indices.
pub(super) fn add_index_checks(ir: &mut Ir, target: &Target) {
    for id in ir.all_ops() {
        let op = &mut ir.ops[id];
        let OpKind::Run(run) = &mut op.kind else { continue };
        if run.shader.spec.form != Form::Each {
            continue;
        }
        let (shader, analysis) = (run.shader.clone(), run.analysis.clone());
        let fields = || shader.spec.fields.iter().zip(&analysis.fields).enumerate();
        for (index, (field, _)) in fields().filter(|(_, (_, facts))| facts.has_index_checks) {
            let failure =
                Failure::OutOfRange { node: op.label, binding: field.name.as_str().into() };
            run.index_faults.push((index, ir.status.failure(failure)));
        }
        let key = run.variant_key(target, op.block != BlockId::ROOT);
        if !target.can_bind(shader.binding_counts(&key)) {
            run.index_faults.clear();
        }
        for (index, (field, facts)) in fields() {
            let lacks_checks = facts.has_index_checks && run.index_fault(index).is_none();
            if facts.has_unchecked_indices || lacks_checks {
                ir.unchecked.insert(format!("{}.{}", ir.labels.path(op.label), field.name));
            }
        }
    }
}
