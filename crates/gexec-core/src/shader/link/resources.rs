//! The bindings of a linked module, and what stands in for the variables of its parts.
//!
//! A slot that is only read is bound once for each type in which the parts read it. One that is
//! written can have only one binding. The parts that take it as another type of scalar then go
//! through functions that convert.

use std::collections::{BTreeMap, HashMap};

use indexmap::IndexSet;

use super::part::{Part, Variable};
use super::{Linkage, Place};
use crate::shader::Source;
use crate::shader::generate::GeneratedModule;

/// One binding of a slot.
#[derive(Clone, PartialEq, Eq, Hash)]
struct SlotBinding {
    slot: usize,
    is_uniform: bool,
    ty: String,
}

pub(super) struct Resources<'a> {
    linkage: &'a Linkage,
    /// The type of the items in which each storage slot is accessed as words.
    items: HashMap<usize, String>,
    bindings: IndexSet<SlotBinding>,
    pieces: BTreeMap<usize, String>,
    /// The variables that no code uses, but some code names.
    unbound: Vec<String>,
}

impl<'a> Resources<'a> {
    pub(super) fn new(linkage: &'a Linkage, parts: &[Part<'_>]) -> Self {
        // A user's program that writes a slot cannot convert, so its type comes before any other.
        let mut ranked = Vec::new();
        for part in parts.iter().filter(|part| !part.is_host) {
            for Variable { place, item, binding, .. } in &part.variables {
                if let (&Place::Slot(slot), Some(item), Some(binding)) = (place, item, binding) {
                    ranked.push((binding.is_exclusive() && !part.linked.is_built_in, slot, item));
                }
            }
        }
        ranked.sort_by_key(|&(cannot_convert, ..)| cannot_convert);
        let mut this = Self {
            linkage,
            items: HashMap::new(),
            bindings: IndexSet::new(),
            pieces: BTreeMap::new(),
            unbound: Vec::new(),
        };
        for (_, slot, item) in ranked {
            if linkage.writable_slots[slot] || matches!(&**item, "u32" | "i32" | "f32") {
                this.items.insert(slot, item.clone());
            }
        }
        this
    }

    /// Rewrites the uses of the variables of `part`, and gives the declarations that they need.
    pub(super) fn replace_variables(&mut self, part: &mut Part<'_>) -> String {
        let variables = std::mem::take(&mut part.variables);
        let text = variables.iter().map(|variable| self.replace(part, variable)).collect();
        part.variables = variables;
        text
    }

    fn replace(&mut self, part: &mut Part<'_>, variable: &Variable<'_>) -> String {
        let Variable { name, ty, item, place, binding } = variable;
        let expression = match (*place, item) {
            (Place::Slot(slot), None) => self.bind(slot, true, ty),
            (Place::Slot(slot), Some(item))
                if self.linkage.writable_slots[slot]
                    && self.item_of(slot) != item
                    && !part.is_host =>
            {
                return self.convert_accesses(part, name, item, slot);
            }
            (Place::Slot(slot), Some(_)) => self.bind(slot, false, ty),
            (Place::FirstWord(slot), _) => {
                // The program may have a local with the name of a built-in.
                part.replace(name, &format!("{name}()"));
                return format!("\nfn {name}() -> u32 {{ return {}; }}", self.first_word(slot));
            }
            (Place::Hook(_), _) => return String::new(),
            (Place::Piece(piece), _) => self.piece(piece, ty),
            (Place::Register(_) | Place::Nothing, Some(item)) if binding.is_some() => {
                part.replace_items(name, name);
                return format!("\nvar<private> {name}: {item};");
            }
            (_, item) => {
                let space = if item.is_some() { "storage, read_write" } else { "uniform" };
                self.unbound.push(format!("var<{space}> {name}: {ty};"));
                return String::new();
            }
        };
        part.replace(name, &expression);
        String::new()
    }

    fn convert_accesses(
        &mut self,
        part: &mut Part<'_>,
        buffer: &str,
        item: &str,
        slot: usize,
    ) -> String {
        let [get, set] = ["get", "set"].map(|verb| format!("gexec_{verb}_{buffer}"));
        part.replace_items_by_calls(buffer, &get, &set);
        let (load, store) = (self.load(slot, "at"), self.store(slot, "at", "bitcast<u32>(item)"));
        format!(
            "\nfn {get}(at: u32) -> {item} {{ return bitcast<{item}>({load}); }}\
             \nfn {set}(at: u32, item: {item}) {{ {store} }}"
        )
    }

    /// The expression for the piece with this `index`, which has the type `ty`.
    pub(super) fn piece(&mut self, index: usize, ty: &str) -> String {
        self.pieces.insert(index, ty.to_owned());
        format!("gexec_params.piece{index}")
    }

    /// The expression for the first word of `slot`.
    pub(super) fn first_word(&mut self, slot: usize) -> String {
        match self.linkage.writable_slots[slot] {
            true => self.load(slot, "0u"),
            false => self.bind(slot, true, "u32"),
        }
    }

    /// The expression for the word `at` of `slot`.
    pub(super) fn load(&mut self, slot: usize, at: &str) -> String {
        match self.word(slot, at) {
            (word, Some(_)) => format!("bitcast<u32>(atomicLoad(&{word}))"),
            (word, None) => format!("bitcast<u32>({word})"),
        }
    }

    /// The statement that sets the word `at` of `slot`.
    pub(super) fn store(&mut self, slot: usize, at: &str, value: &str) -> String {
        match self.word(slot, at) {
            (word, Some(scalar)) => format!("atomicStore(&{word}, bitcast<{scalar}>({value}));"),
            (word, None) => format!("{word} = bitcast<{}>({value});", self.item_of(slot)),
        }
    }

    /// The expression for the four words of `quad`, as a vector.
    pub(super) fn load_quad(&mut self, slot: usize, quad: &str, is_wide: bool) -> String {
        match self.wide_binding(slot, is_wide) {
            Some(wide) => format!("{wide}[{quad}]"),
            None => {
                let words = [0, 1, 2, 3].map(|k| self.load(slot, &format!("4u * {quad} + {k}u")));
                format!("vec4({})", words.join(", "))
            }
        }
    }

    /// The statements that set the four words of `quad` to those of the vector `value`.
    pub(super) fn store_quad(
        &mut self,
        slot: usize,
        quad: &str,
        value: &str,
        is_wide: bool,
    ) -> String {
        if let Some(wide) = self.wide_binding(slot, is_wide) {
            return format!("{wide}[{quad}] = {value};");
        }
        let store = |k| self.store(slot, &format!("4u * {quad} + {k}u"), &format!("{value}[{k}]"));
        [0, 1, 2, 3].map(store).join(" ")
    }

    fn wide_binding(&mut self, slot: usize, is_wide: bool) -> Option<String> {
        // Browsers forbid two writable bindings of one buffer.
        let is_forbidden = self.linkage.is_browser && self.linkage.writable_slots[slot];
        (is_wide && !is_forbidden).then(|| self.bind(slot, false, "array<vec4<u32>>"))
    }

    /// The reference to the word `at` of `slot`, with the type of its scalar if it is atomic.
    fn word(&mut self, slot: usize, at: &str) -> (String, Option<String>) {
        let item = self.item_of(slot).to_owned();
        let atomic = item.strip_prefix("atomic<").and_then(|rest| rest.strip_suffix('>'));
        let buffer = self.bind(slot, false, &format!("array<{item}>"));
        (format!("{buffer}[{at}]"), atomic.map(str::to_owned))
    }

    fn item_of(&self, slot: usize) -> &str {
        self.items.get(&slot).map_or("u32", String::as_str)
    }

    /// The name of the binding of `slot` with the type `ty`.
    fn bind(&mut self, slot: usize, is_uniform: bool, ty: &str) -> String {
        let (index, _) =
            self.bindings.insert_full(SlotBinding { slot, is_uniform, ty: ty.to_owned() });
        format!("gexec_slot{index}")
    }

    /// A module that declares all bindings, and nothing else yet.
    pub(super) fn declare(self) -> GeneratedModule {
        let mut module = GeneratedModule::default();
        let mut declarations = Vec::new();
        for (index, SlotBinding { slot, is_uniform, ty }) in self.bindings.iter().enumerate() {
            let space = match (is_uniform, self.linkage.writable_slots[*slot]) {
                (true, _) => "uniform",
                (false, true) => "storage, read_write",
                (false, false) => "storage, read",
            };
            declarations.push(format!("var<{space}> gexec_slot{index}: {ty};"));
            module.sources.insert(format!("gexec_slot{index}"), Source::Slot(*slot));
        }
        declarations.push("var<uniform> gexec_params: gexec_Params;".to_owned());
        module.sources.insert("gexec_params".to_owned(), Source::Params);
        for (index, declaration) in declarations.iter().chain(&self.unbound).enumerate() {
            // The gaps are for `pad_fourth_uniform`.
            let binding = if self.linkage.is_lavapipe { 2 * index + 1 } else { index };
            module.text.line(format!("@group(0) @binding({binding}) {declaration}"));
        }
        let member = |(index, ty)| format!("    @align(16) piece{index}: {ty},\n");
        let members: String = self.pieces.iter().map(member).collect();
        module.text.line(format!("struct gexec_Params {{\n{members}}}"));
        module
    }
}
