//! What a program does with each of its fields.

use super::array_length::length_function;
use super::calls::ReachedFunctions;
use super::coverage::ItemBody;
use super::entry::ITEM_FUNCTION;
use super::indexing::ItemWork;
use super::reflect::Reflection;
use super::text::ProgramText;
use super::{Binding, BindingKind, Form, Reach, Source, Spec, sections, structs};
use crate::base::element::WgslType;
use crate::wgsl::names;

/// What the entry point, with all that it calls, does with one field.
#[derive(Clone, Debug, Default)]
pub(crate) struct FieldFacts {
    pub(crate) reads: bool,
    pub(crate) writes: bool,
    /// The field's own binding in the plain variant, if the entry point uses it. Its group and
    /// index can differ in other variants.
    pub(crate) binding: Option<Binding>,
    /// Calls `_push`.
    pub(crate) pushes: bool,
    /// Writes the buffer's counter, through `_push` or `_set_len`.
    pub(crate) writes_length: bool,
    /// Calls `_len` or `arrayLength`. It is false for a whole shader.
    pub(crate) reads_length: bool,
    /// Calls `_capacity`, as a program must that goes past the length on purpose.
    pub(crate) reads_capacity: bool,
    /// Declared to write every item within its length.
    pub(crate) declared_full: bool,
    /// Proved to write item `i` for every `i`, or the texel at each position of the grid.
    pub(crate) writes_every_item: bool,
    /// Proved to write this many items from the start, in every invocation.
    pub(crate) first_items_written: u32,
    /// Proved to leave the buffer with a length of zero.
    pub(crate) empties: bool,
    /// Proved to touch item `i` for every `i`, so it must be as long as the domain.
    pub(crate) touches_every_item: bool,
    /// A checked variant has checks for it, which use [`Word::CheckSlot`](super::Word::CheckSlot).
    pub(crate) has_index_checks: bool,
    /// It is used as `name[…]`, whose checks use [`Word::Bound`](super::Word::Bound).
    pub(crate) has_plain_indices: bool,
    /// It is used in a way that cannot be checked: through a pointer to the whole array.
    pub(crate) has_unchecked_indices: bool,
    /// What the work for some consecutive items reaches of it, unless that may be any entry.
    pub(crate) section_reach: Option<Reach>,

    /// The buffer is declared `read_write`, which atomics need even to be read.
    pub(super) is_writable: bool,
    /// Calls `_load4` or `_store4`.
    pub(super) accesses_quads: bool,
    /// Uses the buffer in any other way than through `_load4` and `_store4`.
    pub(super) accesses_items: bool,
    /// Every use loads the value of an item, so a call can replace it.
    pub(crate) only_loads: bool,
    /// The item type as the module declares it, which a struct in the user's text can change.
    /// It is `None` unless the type consists of 32-bit scalars.
    pub(super) declared_item: Option<WgslType>,
}

pub(super) fn of_fields(
    spec: &Spec,
    text: &ProgramText,
    reflection: &Reflection,
) -> Vec<FieldFacts> {
    let reached = ReachedFunctions::new(&reflection.module, &reflection.entry_point);
    let body = ItemBody::of(&reflection.module).filter(|_| spec.is_per_item());
    let work = ItemWork::new(&reflection.module, ITEM_FUNCTION, &[]);
    let program = Program { spec, text, reflection, reached, body, work };
    (0..spec.fields.len()).map(|field| program.facts(field)).collect()
}

struct Program<'a> {
    spec: &'a Spec,
    text: &'a ProgramText,
    reflection: &'a Reflection,
    reached: ReachedFunctions<'a>,
    body: Option<ItemBody<'a>>,
    work: ItemWork<'a>,
}

impl Program<'_> {
    fn binding(&self, source: Source) -> Option<&Binding> {
        self.reflection.bindings.iter().find(|binding| binding.source == source)
    }

    /// Whether the entry point reaches the generated `function`.
    fn calls(&self, function: &str) -> bool {
        self.text.needs(function) && self.reached.contains(function)
    }

    fn facts(&self, field: usize) -> FieldFacts {
        let binding = self.binding(Source::Field(field));
        let facts = FieldFacts {
            reads: binding.is_some_and(|binding| binding.reads),
            writes: binding.is_some_and(|binding| binding.writes),
            binding: binding.cloned(),
            declared_full: self.spec.overwrites.contains(&self.spec.fields[field].name),
            ..FieldFacts::default()
        };
        match self.spec.item_type(field) {
            Some(item) if self.spec.form != Form::Whole => self.buffer_facts(field, item, facts),
            _ => {
                let variable = names::escaped(&self.spec.fields[field].name);
                let writes_every_item =
                    self.body.as_ref().is_some_and(|body| body.writes_texel(&variable));
                FieldFacts { writes_every_item, ..facts }
            }
        }
    }

    /// Adds the facts about a buffer that gexec declares to `facts`.
    fn buffer_facts(&self, field: usize, item: &WgslType, mut facts: FieldFacts) -> FieldFacts {
        let (name, module) = (&self.spec.fields[field].name, &self.reflection.module);
        let variable = names::escaped(name);
        let [len, capacity, load4, store4, push, set_len] =
            ["len", "capacity", "load4", "store4", "push", "set_len"]
                .map(|f| format!("{name}_{f}"));
        let needs = |function: &str| self.text.needs(function);

        let is_writable = facts.writes || item.has_atomics() || needs(&store4) || needs(&push);
        if let Some(binding) = &mut facts.binding {
            binding.kind = BindingKind::Storage { writable: is_writable };
        }
        let mentions = self.text.mentions(&variable);
        let needs_pointer = mentions.is_item_borrowed || mentions.is_used_whole;
        let body = self.body.as_ref();
        let is_quad_function = |function: &str| {
            (function == store4 && needs(&store4))
                || (function.starts_with("gexec_buffer") && function.ends_with("_load4"))
        };
        FieldFacts {
            pushes: self.calls(&push),
            writes_length: self.binding(Source::Counter(field)).is_some(),
            reads_length: self.calls(&len) || self.calls(&length_function(field)),
            reads_capacity: self.calls(&capacity),
            writes_every_item: body.is_some_and(|body| body.writes_item(&variable)),
            first_items_written: body.map_or(0, |body| body.first_items_written(&variable)),
            empties: self.calls(&set_len)
                && !self.calls(&push)
                && body.is_some_and(|body| body.sets_length_to_zero(&set_len)),
            touches_every_item: body.is_some_and(|body| body.touches_item(&variable)),
            has_index_checks: mentions.is_indexed || needs(&load4) || needs(&store4),
            has_plain_indices: mentions.is_indexed,
            has_unchecked_indices: mentions.is_used_whole,
            section_reach: sections::reach_of(self.spec, self.text, &self.work, field),
            is_writable,
            accesses_quads: self.calls(&load4) || self.calls(&store4),
            accesses_items: !self.reached.users_of(&variable).all(is_quad_function),
            only_loads: !(is_writable || needs_pointer || needs(&set_len)),
            declared_item: structs::declared_item(module, &variable),
            ..facts
        }
    }
}
