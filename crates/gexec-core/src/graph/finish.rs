//! The end of lowering: what the result reaches, and the graph as plain data.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use super::builtin::{self, Operands};
use super::control::{Gate, Scope};
use super::counts::Length;
use super::labels::Labels;
use super::resources::{Known, Origin, STATUS, Store};
use super::status::Status;
use super::values::Values;
use super::{Block, Graph, Label, Node, Value};
use crate::error::Result;
use crate::gpu::Gpu;
use crate::handle::{Handle, HandleId};
use crate::interner::Interner;
use crate::layout::Visitor;
use crate::plan::{Lifetime, Resource, Step};
use crate::region::Shape;

/// What the region must hold for one handle of a result.
#[derive(Debug)]
pub(crate) enum Export {
    /// It is the region's own.
    Region,
    Uniform(Arc<[u8]>),
    Buffer {
        store: usize,
        stride: u32,
        capacity: u64,
        length: Value,
        counter: Option<(usize, u32)>,
    },
}

/// A graph as plain data. Step `n` is what the planner knows of node `n`.
#[derive(Debug)]
pub(crate) struct Lowered {
    pub(crate) labels: Labels,
    pub(crate) values: Values,
    /// Each with the bytes that are bound.
    pub(crate) blocks: Interner<(Block, u64)>,
    pub(crate) stores: Vec<Store>,
    pub(crate) nodes: Vec<Node>,
    pub(crate) steps: Vec<Step>,
    pub(crate) status: Status,
    /// The most iterations of each group that is a loop.
    pub(crate) iterations: HashMap<Label, u32>,
    /// Each `node.field` whose indices checked mode should check and cannot.
    pub(crate) unchecked: BTreeSet<String>,
    /// All that was read from the region: each handle with its shape and its resource. While
    /// these stay, so does the graph.
    pub(crate) signature: Vec<(HandleId, Shape, Option<usize>)>,
    pub(crate) results: Vec<(Handle, Export)>,
}

impl Lowered {
    pub(super) fn new(gpu: &Gpu) -> Self {
        let status = Store::new(Origin::Status, STATUS, 4, Lifetime::Persistent);
        Self {
            labels: Labels::default(),
            values: Values::new(gpu.limits().max_compute_workgroups_per_dimension),
            blocks: Interner::default(),
            stores: vec![Store { name: Some("status".into()), is_uniform: false, ..status }],
            nodes: Vec::new(),
            steps: Vec::new(),
            status: Status::default(),
            iterations: HashMap::new(),
            unchecked: BTreeSet::new(),
            signature: Vec::new(),
            results: Vec::new(),
        }
    }

    /// What errors and reports call `store`.
    pub(crate) fn name_of(&self, store: usize) -> String {
        match &self.stores[store] {
            Store { name: Some(name), .. } => name.to_string(),
            Store { first_use: Some((node, field)), .. } => {
                format!("{}.{field}", self.labels.path(*node))
            }
            _ => "an unnamed buffer".to_owned(),
        }
    }

    pub(crate) fn resources(&self) -> Vec<Resource> {
        self.stores
            .iter()
            .map(|store| Resource { lifetime: store.lifetime, bytes: store.bytes.max(16) })
            .collect()
    }
}

impl Graph<'_> {
    pub(crate) fn finish(mut self, Visitor { handles, names, .. }: Visitor) -> Result<Lowered> {
        for (handle, name) in handles.into_iter().zip(names) {
            let export = self.export(handle.id(), &|_| format!("`{name}` of the result"))?;
            self.out.results.push((handle, export));
        }
        self.export_taps()?;
        self.clamp_counters()?;
        self.resolve_measured()?;
        Ok(self.out)
    }

    fn export(&mut self, id: HandleId, what: &dyn Fn(&Self) -> String) -> Result<Export> {
        let is_made = self.region.slot(id).is_err();
        match self.resolve(id, what)? {
            Known::Uniform(Block::Bytes(bytes)) => return Ok(Export::Uniform(bytes)),
            Known::Buffer(_) => {}
            _ => return Ok(Export::Region),
        }
        let view = self.view(id, 4, what)?;
        let buffer = self.buffer(view);
        let (length, counter) = match buffer.length {
            Length::Host(length) => (length, None),
            Length::Counted { store, word } => (Value::ZERO, Some((store, word))),
            Length::Frozen { snapshot, .. } => (Value::ZERO, Some((snapshot, 0))),
        };
        for store in [buffer.store].into_iter().chain(counter.map(|(store, _)| store)) {
            self.initialise(store)?;
            let lifetime = &mut self.out.stores[store].lifetime;
            if *lifetime == Lifetime::Scratch {
                *lifetime = Lifetime::Kept;
            }
        }
        let (store, stride, capacity) = (buffer.store, buffer.stride, buffer.capacity);
        Ok(if is_made {
            Export::Buffer { store, stride, capacity, length, counter }
        } else {
            Export::Region
        })
    }

    /// Leaves no counter past its capacity, so that it is safe in draw arguments.
    fn clamp_counters(&mut self) -> Result<()> {
        for index in std::mem::take(&mut self.tables.unclamped) {
            let buffer = self.tables.buffers[index];
            if let (Length::Counted { store, word }, Scope::ROOT) = (buffer.length, buffer.scope) {
                let settings =
                    [self.out.values.constant(word), self.out.values.constant(buffer.capacity)];
                self.add_builtin(
                    "clamp length",
                    &builtin::CLAMP,
                    Operands::new().store(store).words(settings),
                    Gate::OPEN,
                )?;
            }
        }
        Ok(())
    }
}
