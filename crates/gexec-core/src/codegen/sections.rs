//! The node of an op that is dispatched once for each of its sections.

use super::{Dispatch, Node};
use crate::base::error::{Limit, Result};
use crate::ir::{
    BufferUse, Driver, Ir, Launch, OpId, OpKind, ProgramRun, Section, Sections, Target, Tiling,
    Value,
};
use crate::shader::{Source, VariantKey};
use crate::trace::MAX_NODES;

const DISPATCH_LIMIT: Limit = Limit {
    name: "MAX_NODES",
    allowed: MAX_NODES as u64,
    cure: "stream the data in chunks, or make the device with a higher \
           `max_storage_buffer_binding_size`",
};

/// The node for `op`. `bind` gives it for one section, or for all items if `op` is not split.
pub(super) fn bind_all(
    ir: &mut Ir,
    target: &Target,
    op: OpId,
    mut bind: impl FnMut(&mut Ir, Option<Section>) -> Result<Node>,
) -> Result<Node> {
    let Some(sections) = Sections::of(ir, target, &ir.ops[op])? else { return bind(ir, None) };
    DISPATCH_LIMIT.check(sections.dispatch_count(), || {
        format!("node `{}`, in dispatches over its sections,", ir.labels.path(ir.ops[op].label))
    })?;
    let mut node = bind(ir, Some(sections.first()))?;
    node.first.launch = launch_of(ir, target, op, sections.first()).0;
    for section in sections.dispatches().skip(1) {
        let args = bind(ir, Some(section))?.first.args;
        let (launch, has_items) = launch_of(ir, target, op, section);
        let enabled = ir.values.product(node.first.enabled, has_items);
        node.further.push(Dispatch { args, launch, enabled });
    }
    Ok(node)
}

/// The launch of one `section` of `op`, and a value that is zero in the runs in which it has no items.
fn launch_of(ir: &mut Ir, target: &Target, op: OpId, section: Section) -> (Launch, Value) {
    let (op, values) = (&ir.ops[op], &mut ir.values);
    let tiling = match &op.kind {
        OpKind::Linked(linked) => match linked.driver {
            Driver::Own(division) => Tiling::of_division(division, 1),
            Driver::Host(_) => unreachable!("nothing is fused into a host that has sections"),
        },
        kind => Tiling::of(kind, target),
    };
    let work = op.kind.work().expect("an op with sections has work");
    let most_items = section.items(work, values).upper_bound(values);
    let launch = match op.launch {
        // Those are the first section's arguments. A shorter section's idle workgroups return at once.
        Some(Launch::Indirect(arguments)) => Launch::Indirect(arguments),
        _ => {
            let (work, tiling) = section.work(work, tiling, values);
            let workgroups = tiling.workgroups(work, values);
            Launch::Direct(tiling.shape(workgroups, values))
        }
    };
    (launch, values.less(Value::ZERO, most_items))
}

/// The windows that one program binds in one dispatch.
pub(super) struct Windows {
    /// `None` if the dispatch is over all items. It has no windows then.
    pub(super) section: Option<Section>,
    pub(super) buffers: Vec<(Source, BufferUse)>,
}

impl Windows {
    pub(super) fn of(ir: &Ir, target: &Target, run: &ProgramRun, section: Option<Section>) -> Self {
        Self { section, buffers: section.map(|_| run.windows(ir, target)).unwrap_or_default() }
    }

    pub(super) fn added_to(&self, key: VariantKey) -> VariantKey {
        let sources = self.buffers.iter().map(|&(source, _)| source);
        VariantKey { windows: self.section.map(|_| sources.collect()), ..key }
    }

    /// The first entry that is bound of the buffer for `source`.
    pub(super) fn start(&self, target: &Target, source: Source) -> u64 {
        self.find(source).map_or(0, |(section, used)| section.window_start(target, used))
    }

    /// The same in bytes.
    pub(super) fn offset(&self, target: &Target, source: Source) -> u64 {
        self.find(source).map_or(0, |(_, used)| self.start(target, source) * used.stride)
    }

    fn find(&self, source: Source) -> Option<(Section, BufferUse)> {
        let &(_, used) = self.buffers.iter().find(|(other, _)| *other == source)?;
        Some((self.section?, used))
    }
}
