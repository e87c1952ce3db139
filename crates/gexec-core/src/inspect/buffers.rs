//! The buffers that an explanation mentions, with their names and lifetimes.

use std::collections::HashMap;

use super::explanation::{BindingUse, BufferRow};
use crate::base::arena::Id;
use crate::codegen::Lowered;
use crate::ir::{Ir, Label, Op, Owner, StoreId, Via};
use crate::schedule::{Cursor, Lifetime, ResourceId, Schedule};

pub(super) struct Buffers<'a> {
    ir: &'a Ir,
    pub(super) list: Vec<BufferRow>,
    /// The first store of each resource, which stands for all of them.
    stores: HashMap<ResourceId, StoreId>,
    by_resource: HashMap<ResourceId, usize>,
    /// The plan's own buffers by their names, and whether they are scratch. Those that a loop makes
    /// in each iteration are one.
    made_by_name: HashMap<(String, bool), usize>,
}

impl<'a> Buffers<'a> {
    /// Starts with those that a run uses, and their lifetimes.
    pub(super) fn new(lowered: &'a Lowered, schedule: &Schedule) -> Self {
        let ir = &lowered.ir;
        let mut this = Self {
            ir,
            list: Vec::new(),
            stores: ir.stores.iter().rev().map(|(id, store)| (store.resource, id)).collect(),
            by_resource: HashMap::new(),
            made_by_name: HashMap::new(),
        };
        let mut span_of: HashMap<ResourceId, usize> = HashMap::new();
        let first_used = lowered.first_uses_in_turns(lowered.nodes.values().map(|node| node.op));
        let mut cursor = Cursor::default();
        for position in 0.. {
            let Some(at) = cursor.advance(&lowered.cycles, |range| range.most_turns) else { break };
            let step = schedule.order[at];
            // A transient that each turn makes anew has a span for each.
            for &store in &first_used[step.index()] {
                if cursor.repeating_depth() <= ir.cycle_depth(store) {
                    span_of.remove(&ir.stores[store].resource);
                }
            }
            for resource in lowered.steps[step].accesses.iter().map(|access| access.resource) {
                let index = this.index(resource, Some(lowered.op(&lowered.nodes[step]).label));
                let spans = &mut this.list[index].spans;
                let span = *span_of.entry(resource).or_insert_with(|| {
                    spans.push((position..=position, schedule.pool.index_of(resource)));
                    spans.len() - 1
                });
                spans[span].0 = *spans[span].0.start()..=position;
            }
        }
        this
    }

    /// The place of `resource` in the list. If only helpers use it, it is named after `user`, the
    /// first of them.
    pub(super) fn index(&mut self, resource: ResourceId, user: Option<Label>) -> usize {
        if let Some(&index) = self.by_resource.get(&resource) {
            return index;
        }
        let id = self.stores[&resource];
        let (labels, store) = (&self.ir.labels, &self.ir.stores[id]);
        let named_after = |node, field: &str| {
            [labels.path(node), labels.short(node)].map(|node| format!("{node}.{field}"))
        };
        let [name, short_name] = match (&store.name, &store.first_use, user) {
            (None, Some((node, field)), _) => match field.strip_prefix("the counter of ") {
                Some(field) => named_after(*node, &format!("{field}_len")),
                None => named_after(*node, field),
            },
            (None, None, Some(node)) => named_after(node, "words"),
            _ => [(); 2].map(|()| self.ir.name_of(id)),
        };
        let mut index = self.list.len();
        if store.owner == Owner::Plan {
            let key = (name.clone(), store.lifetime == Lifetime::Scratch);
            index = *self.made_by_name.entry(key).or_insert(index);
        }
        if index == self.list.len() {
            let lifetime = store.lifetime;
            self.list.push(BufferRow {
                name,
                short_name,
                bytes: None,
                lifetime,
                spans: Vec::new(),
            });
        }
        if store.texture.is_none() {
            self.list[index].bytes = self.list[index].bytes.max(Some(store.bytes));
        }
        self.by_resource.insert(resource, index);
        index
    }

    /// Adds what `op` reads and writes to the `bindings` of its earlier iterations.
    pub(super) fn add_bindings(&mut self, op: &Op, bindings: &mut Vec<BindingUse>) {
        for effect in self.ir.effects(op) {
            let name = match effect.via {
                Via::Field(_) => op.kind.binding_name(effect.via),
                Via::Counter(field) | Via::Length(field) => {
                    format!("the length of {}", op.kind.binding_name(Via::Field(field)))
                }
                Via::Domain => "its item count".to_owned(),
                Via::Map => "through a map".to_owned(),
                Via::Gate => "its gate".to_owned(),
                Via::Scalar | Via::Members | Via::Report | Via::Log => continue,
            };
            let verb = match (effect.reads, effect.writes) {
                (true, true) => "updates",
                (false, true) => "writes",
                (_, false) => "reads",
            };
            let buffer = self.index(self.ir.stores[effect.store].resource, None);
            match bindings.iter_mut().find(|known| known.name == name) {
                Some(known) => {
                    known.buffers.insert(buffer);
                    known.verb = if known.verb == verb { verb } else { "updates" };
                }
                None => bindings.push(BindingUse { name, verb, buffers: [buffer].into() }),
            }
        }
    }
}
