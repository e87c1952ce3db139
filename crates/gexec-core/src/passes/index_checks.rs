//! Checked mode's bounds checks, for the indices of `each` programs.

use crate::ir::{BlockId, Failure, Ir, OpKind, OpOrigin, Target};
use crate::shader::Form;

/// Assumes that no map is fused yet, so that a check gets a binding before a map does.
///
/// Leaves each `each` program with a fault for every field whose indices its variant checks, and
/// lists in `ir.unchecked` the fields that have other indices.
pub(super) fn add_index_checks(ir: &mut Ir, target: &Target) {
    for id in ir.all_ops() {
        let op = &mut ir.ops[id];
        let OpKind::Run(run) = &mut op.kind else { continue };
        if run.shader.spec.form != Form::Each || op.origin == OpOrigin::Helper {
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

#[cfg(test)]
mod tests {

    use crate::passes::testing::Sketch;

    /// A checked program that reads `inputs` buffers and writes one.
    fn checked_sum(inputs: usize) -> Sketch {
        let mut sketch = Sketch::new();
        sketch.options.is_checked = true;
        let buffers = Vec::from_iter((0..=inputs).map(|_| sketch.buffer("x", 4)));
        let terms = Vec::from_iter(('b'..).take(inputs).map(|name| format!("{name}[i]")));
        sketch.each("sum", &format!("a[i] = {};", terms.join(" + ")), &buffers);
        sketch
    }

    #[test]
    fn each_indexed_field_is_checked() {
        let ir =
            checked_sum(1).assert_after("index_checks", &["run sum(checked x, checked x) over 4"]);
        assert!(ir.unchecked.is_empty());
    }

    #[test]
    fn a_program_with_no_binding_to_spare_is_listed_as_unchecked() {
        let ir = checked_sum(7)
            .assert_after("index_checks", &["run sum(x, x, x, x, x, x, x, x) over 4"]);
        assert_eq!(ir.unchecked.len(), 8);
    }
}
