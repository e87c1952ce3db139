//! From a lowered graph and its schedule to an [`Explanation`].

use std::collections::{BTreeSet, HashMap, HashSet};

use petgraph::visit::EdgeRef;

use super::escape::plain;
use super::explanation::{Binding, Buffer, Edge, Explanation, Item, Reason, count};
use super::outline::{Outline, Row};
use crate::graph::{Arg, Label, Launch, Lowered, Node, Origin};
use crate::handle::HandleId;
use crate::interner::Interner;
use crate::plan::{Lifetime, Schedule};
use crate::runtime::PlanStats;
use crate::shader::{Form, Source};

const LONGEST_EXCERPT: usize = 40;

impl Explanation {
    pub(crate) fn new(lowered: &Lowered, schedule: &Schedule, stats: PlanStats) -> Self {
        let live: HashSet<usize> = schedule.order.iter().copied().collect();
        let fused: HashSet<usize> =
            live.iter().flat_map(|&step| &lowered.nodes[step].fused).copied().collect();
        // Helpers are added in case they are needed, so a culled one is no news.
        let steps = lowered.nodes.iter().enumerate();
        let shown = steps.filter(|(step, node)| !node.is_helper || live.contains(step));
        let outline = Outline::new(&lowered.labels, shown.clone().map(|(_, node)| node.label));
        let row_of = |step: usize| outline.row_of(lowered.nodes[step].label);

        let mut buffers = Buffers::new(lowered, schedule);
        let mut items: Vec<_> = outline.rows.iter().map(|&row| new_item(lowered, row)).collect();
        let (mut sources, mut edges) = (Interner::default(), BTreeSet::new());
        for (step, node) in shown {
            let item = &mut items[row_of(step)];
            if item.kind.is_empty() {
                (item.kind, item.is_helper) = (kind_of(lowered, node), node.is_helper);
                let source = &node.shader.spec.pieces[0].text;
                item.source = (!node.is_helper).then(|| sources.intern(source.to_string()));
            }
            if !node.is_helper {
                buffers.add_bindings(node, &mut item.bindings);
            }
            if !live.contains(&step) {
                *if fused.contains(&step) { &mut item.fused } else { &mut item.culled } += 1;
                continue;
            }
            item.dispatches += 1;
            let edge = |&map| Edge { from: row_of(map), to: row_of(step), reason: Reason::Fused };
            edges.extend(node.fused.iter().map(edge));
        }
        sum_groups(&mut items);
        edges.extend(schedule.dag.edge_references().map(|edge| Edge {
            from: row_of(edge.source().index()),
            to: row_of(edge.target().index()),
            reason: Reason::Hazard(edge.weight().hazard, buffers.index_of(edge.weight().resource)),
        }));
        let mut seen = HashSet::new();
        let modules = schedule.order.iter().map(|&step| (step, &lowered.nodes[step].variant));
        let modules = modules.filter(|(_, variant)| seen.insert(variant.serial));
        Self {
            modules: modules.map(|(step, variant)| (row_of(step), variant.clone())).collect(),
            stats,
            items,
            edges,
            buffers: buffers.list,
            scratch: schedule.pool.sizes.clone(),
            order: schedule.order.iter().map(|&step| row_of(step)).collect(),
            sources: sources.to_vec(),
            total_time: None,
            fold_depth: None,
        }
    }
}

fn new_item(lowered: &Lowered, row: Row) -> Item {
    let iterations = lowered.iterations.get(&row.label);
    let is_tested = || lowered.status.loops.iter().any(|each| each.label == row.label);
    let kind = iterations.map(|&most| {
        let bound = if is_tested() { "at most " } else { "" };
        format!("{bound}{}", count(most, "iteration", "iterations"))
    });
    Item {
        row,
        name: lowered.labels.short(row.label),
        path: lowered.labels.path(row.label),
        kind: kind.unwrap_or_default(),
        is_loop: iterations.is_some(),
        is_helper: row.is_group,
        dispatches: 0,
        fused: 0,
        culled: 0,
        bindings: Vec::new(),
        source: None,
        time: None,
        was_skipped: false,
    }
}

fn kind_of(lowered: &Lowered, node: &Node) -> String {
    let form = match node.shader.spec.form {
        _ if node.is_helper => return "added by gexec".to_owned(),
        Form::Map { .. } => return excerpt(&node.shader.spec.pieces[0].text),
        Form::Each => "each",
        Form::Kernel => "kernel",
        Form::Whole => "shader",
    };
    let Launch::Direct(shape) = node.launch else { return format!("{form}, indirect") };
    let sides = shape.map(|side| lowered.values.estimate(side));
    let groups = count(sides.into_iter().fold(1, u64::saturating_mul), "workgroup", "workgroups");
    let is_gated = node.variant.bindings.iter().any(|binding| binding.source == Source::Gate);
    format!("{form}, {groups}{}", if is_gated { ", gated" } else { "" })
}

/// The start of a map's expression, on one line.
fn excerpt(expression: &str) -> String {
    let line = plain(&Vec::from_iter(expression.split_whitespace()).join(" "));
    match line.char_indices().nth(LONGEST_EXCERPT) {
        Some((end, _)) => format!("{}…", &line[..end]),
        None => line,
    }
}

fn sum_groups(items: &mut [Item]) {
    for index in (0..items.len()).rev() {
        let Item { row, is_helper, dispatches, fused, culled, .. } = items[index];
        if let Some(group) = row.parent.map(|parent| &mut items[parent]) {
            group.is_helper &= is_helper;
            group.dispatches += dispatches;
            group.fused += fused;
            group.culled += culled;
        }
    }
}

/// Numbers the buffers that the explanation mentions.
struct Buffers<'a> {
    lowered: &'a Lowered,
    list: Vec<Buffer>,
    by_resource: HashMap<usize, usize>,
    made_by_name: HashMap<(String, bool), usize>,
    textures: HashMap<HandleId, usize>,
}

impl<'a> Buffers<'a> {
    /// Starts with those that a run uses, and their lifetimes.
    fn new(lowered: &'a Lowered, schedule: &Schedule) -> Self {
        let args = lowered.nodes.iter().flat_map(|node| &node.args);
        let ids: HashSet<_> = args
            .filter_map(|arg| if let Arg::Texture(id) = arg { Some(id) } else { None })
            .collect();
        let textures = lowered.stores.iter().filter_map(|store| match store.origin {
            Origin::Region(id) if ids.contains(&id) => Some((id, store.resource)),
            _ => None,
        });
        let mut this = Self {
            lowered,
            list: Vec::new(),
            by_resource: HashMap::new(),
            made_by_name: HashMap::new(),
            textures: textures.collect(),
        };
        let mut span_of: HashMap<usize, usize> = HashMap::new();
        for (position, &step) in schedule.order.iter().enumerate() {
            for resource in lowered.steps[step].accesses.iter().map(|access| access.resource) {
                let index = this.index(resource, Some(lowered.nodes[step].label));
                let spans = &mut this.list[index].spans;
                let span = *span_of.entry(resource).or_insert_with(|| {
                    spans.push((position..=position, schedule.pool.buffer_of[resource]));
                    spans.len() - 1
                });
                spans[span].0 = *spans[span].0.start()..=position;
            }
        }
        this
    }

    fn index_of(&mut self, store: usize) -> usize {
        self.index(self.lowered.stores[store].resource, None)
    }

    /// A store that only helpers use is named after `user`, the first of them.
    fn index(&mut self, resource: usize, user: Option<Label>) -> usize {
        if let Some(&index) = self.by_resource.get(&resource) {
            return index;
        }
        let (labels, store) = (&self.lowered.labels, &self.lowered.stores[resource]);
        let named_after = |node, field: &str| {
            [labels.path(node), labels.short(node)].map(|node| format!("{node}.{field}"))
        };
        let [name, short_name] = match (&store.name, &store.first_use, user) {
            (None, Some((node, field)), _) => match field.strip_prefix("the counter of ") {
                Some(field) => named_after(*node, &format!("{field}_len")),
                None => named_after(*node, field),
            },
            (None, None, Some(node)) => named_after(node, "words"),
            _ => [(); 2].map(|()| self.lowered.name_of(resource)),
        };
        let mut index = self.list.len();
        if store.origin == Origin::Made {
            let key = (name.clone(), store.lifetime == Lifetime::Scratch);
            index = *self.made_by_name.entry(key).or_insert(index);
        }
        if index == self.list.len() {
            let lifetime = store.lifetime;
            self.list.push(Buffer { name, short_name, bytes: None, lifetime, spans: Vec::new() });
        }
        if !matches!(store.origin, Origin::Region(id) if self.textures.contains_key(&id)) {
            self.list[index].bytes = self.list[index].bytes.max(Some(store.bytes));
        }
        self.by_resource.insert(resource, index);
        index
    }

    fn add_bindings(&mut self, node: &Node, bindings: &mut Vec<Binding>) {
        for (binding, arg) in node.variant.bindings.iter().zip(&node.args) {
            let store = match *arg {
                Arg::Buffer { store, .. } => store,
                Arg::Texture(id) => self.textures[&id],
                _ => continue,
            };
            let field = |index: usize| &node.shader.spec.fields[index].name;
            let name = match binding.source {
                Source::Field(index) => field(index).clone(),
                Source::Counter(index) | Source::Count(Some(index)) => {
                    format!("the length of {}", field(index))
                }
                Source::Count(None) => "its item count".to_owned(),
                Source::Leaf(_) => "through a map".to_owned(),
                Source::Gate => "its gate".to_owned(),
                _ => continue,
            };
            let verb = match (binding.reads, binding.writes) {
                (true, true) => "updates",
                (false, true) => "writes",
                (_, false) => "reads",
            };
            let buffer = self.index_of(store);
            match bindings.iter_mut().find(|known| known.name == name) {
                Some(known) => {
                    known.buffers.insert(buffer);
                    known.verb = if known.verb == verb { verb } else { "updates" };
                }
                None => bindings.push(Binding { name, verb, buffers: [buffer].into() }),
            }
        }
    }
}
