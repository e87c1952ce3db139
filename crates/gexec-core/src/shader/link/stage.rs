//! The functions that run the programs of one stage.
//!
//! A driver contracts floating-point operations wherever it can see one feed another, and so would
//! round differently across two programs than it does in each. So a program takes each word from a
//! register, and its index, through an exclusive or with a zero that the driver cannot see.

use super::part::Part;
use super::reads::ITEM_ZERO;
use super::resources::Resources;
use super::{LinkedStage, Place};
use crate::shader::ItemForm;
use crate::shader::sections::{SECTION_ITEMS, SECTION_START};
use crate::shader::words::for_each_scalar;

pub(super) struct Stage<'a> {
    pub(super) index: usize,
    pub(super) linked: &'a LinkedStage,
    pub(super) parts: &'a [Part<'a>],
}

impl Stage<'_> {
    pub(super) fn rank(&self) -> usize {
        self.parts[0].linked.rank
    }

    /// The expression for the number of items in this dispatch.
    pub(super) fn item_count(&self) -> String {
        let function = if self.linked.is_split { SECTION_ITEMS } else { "gexec_items" };
        format!("{}()", self.parts[0].name(function))
    }

    /// The expression for the first of those items, if they are a section.
    pub(super) fn section_start(&self) -> Option<String> {
        self.linked.is_split.then(|| format!("{}()", self.parts[0].name(SECTION_START)))
    }

    /// The expression for the sides of the grid.
    pub(super) fn size(&self) -> String {
        format!("{}()", self.parts[0].name("gexec_size"))
    }

    /// The statement that does all the work for the item `index`.
    pub(super) fn item(&self, index: &str) -> String {
        self.item_at(index, "vec3(0u)")
    }

    /// The same for an item of a grid.
    pub(super) fn item_at(&self, index: &str, position: &str) -> String {
        format!("gexec_stage{}_item({index}, {position});", self.index)
    }

    fn sweeps(&self) -> impl Iterator<Item = &Part<'_>> {
        self.parts.iter().filter(|part| matches!(part.linked.form, Some(ItemForm::Sweep { .. })))
    }

    pub(super) fn has_sweeps(&self) -> bool {
        self.sweeps().next().is_some()
    }

    /// The statements before the first item. They need `workgroup_index`, `thread` and `lanes`.
    pub(super) fn begin(&self) -> String {
        let begin = |part: &Part<'_>| {
            format!("{}{}(workgroup_index, thread, lanes);\n", part.reset, part.name("sweep_begin"))
        };
        self.sweeps().map(begin).collect()
    }

    /// The statements after the last item. They need `workgroup_index` and `thread`.
    pub(super) fn end(&self) -> String {
        let end =
            |part: &Part<'_>| format!("{}(workgroup_index, thread);\n", part.name("sweep_end"));
        self.sweeps().map(end).collect()
    }

    /// The statements that load the registers of `quad` for [`Self::quad`], under the name `row`.
    pub(super) fn load_quad(
        &self,
        row: u32,
        quad: &str,
        is_wide: bool,
        resources: &mut Resources<'_>,
    ) -> String {
        let load = |(register, slot)| {
            let quad = self.in_window(register, quad, 4, resources);
            format!("let row{row}_{register} = {};\n", resources.load_quad(slot, &quad, is_wide))
        };
        self.loaded().map(load).collect()
    }

    /// The statements that do the rest of the work for the four items of `quad`.
    pub(super) fn quad(
        &self,
        row: u32,
        quad: &str,
        is_wide: bool,
        resources: &mut Resources<'_>,
    ) -> String {
        self.quad_with(row, quad, is_wide, resources, |_| String::new(), |_| String::new())
    }

    /// The same, with further statements `before` and `after` each of the four items.
    pub(super) fn quad_with(
        &self,
        row: u32,
        quad: &str,
        is_wide: bool,
        resources: &mut Resources<'_>,
        before: impl Fn(usize) -> String,
        after: impl Fn(usize) -> String,
    ) -> String {
        let mut text = String::new();
        for (register, _) in self.stored() {
            text += &format!("var results{register}: vec4<u32>;\n");
        }
        for k in 0..4 {
            text += &before(k);
            for (register, _) in self.loaded() {
                text += &format!("{} = row{row}_{register}[{k}]; ", self.word(register, 0));
            }
            text += &format!("gexec_stage{}_programs(4u * {quad} + {k}u, vec3(0u));", self.index);
            for (register, _) in self.stored() {
                text += &format!(" results{register}[{k}] = {};", self.word(register, 0));
            }
            text += &(after(k) + "\n");
        }
        for (register, slot) in self.stored() {
            let quad = self.in_window(register, quad, 4, resources);
            text += &resources.store_quad(slot, &quad, &format!("results{register}"), is_wide);
        }
        text
    }

    /// The registers, and the functions that the statements above call.
    pub(super) fn functions(&self, resources: &mut Resources<'_>) -> String {
        let mut text = String::new();
        for (register, linked) in self.linked.registers.iter().enumerate() {
            for word in 0..linked.words as usize {
                text += &format!("\nvar<private> {}: u32;", self.word(register, word));
            }
        }
        let name = format!("gexec_stage{}", self.index);
        text += &format!("\nfn {name}_programs(i: u32, at: vec3<u32>) {{\n");
        for (position, part) in self.parts.iter().enumerate() {
            text += &self.call(part, position == 0, resources);
        }
        text += &format!("}}\nfn {name}_item(i: u32, at: vec3<u32>) {{\n");
        for (register, slot) in self.loaded() {
            let at = self.in_window(register, "i", 1, resources);
            text += &format!("{} = {};\n", self.word(register, 0), resources.load(slot, &at));
        }
        text += &format!("{name}_programs(i, at);\n");
        for (register, slot) in self.stored() {
            let at = self.in_window(register, "i", 1, resources);
            text += &resources.store(slot, &at, &self.word(register, 0));
        }
        text + "}"
    }

    /// The statements that run `part` for item `i`.
    fn call(&self, part: &Part<'_>, is_first: bool, resources: &mut Resources<'_>) -> String {
        let zero = resources.piece(part.linked.zero, "u32");
        let hidden = |word: &str| match is_first {
            true => word.to_owned(),
            false => format!("{word} ^ {zero}"),
        };
        let (mut before, mut after) = (String::new(), String::new());
        if part.has_hidden_reads {
            // A driver knows some bits of `i`, but none of this sum.
            before += &format!("{ITEM_ZERO} = {zero} & (i + {zero}); ");
        }
        for variable in &part.variables {
            let (Place::Register(register), Some(binding)) = (variable.place, variable.binding)
            else {
                continue;
            };
            let item = binding.item.as_ref().expect("a register's item consists of words");
            for_each_scalar(item, &variable.name, 0, &mut |path, scalar, word| {
                let word = self.word(register, word);
                before += &format!("{path} = bitcast<{scalar}>({}); ", hidden(&word));
                if binding.writes {
                    after += &format!(" {word} = bitcast<u32>({path});");
                }
            });
        }
        let function = part.name(ItemForm::functions(part.linked.form)[0]);
        let position = ["", ", at.xy", ", at"][part.linked.rank - 1];
        let call = format!("{function}({}{position});", hidden("i"));
        let call = match part.linked.form {
            None => format!("{}{call}", part.reset),
            Some(ItemForm::Sweep { .. }) => call,
            Some(ItemForm::Filter) => format!("let is_kept = {call}"),
        };
        match part.linked.is_filtered {
            true => format!("if is_kept {{ {before}{call}{after} }}\n"),
            false => format!("{before}{call}{after}\n"),
        }
    }

    /// Where the binding of `register` has the group of this many `items` whose index is `at`.
    fn in_window(
        &self,
        register: usize,
        at: &str,
        items: u32,
        resources: &mut Resources<'_>,
    ) -> String {
        match self.linked.registers[register].window_start {
            Some(piece) => format!("({at} - {} / {items}u)", resources.piece(piece, "u32")),
            None => at.to_owned(),
        }
    }

    /// The variable for one `word` of a `register`.
    pub(super) fn word(&self, register: usize, word: usize) -> String {
        format!("gexec_stage{}_register{register}_{word}", self.index)
    }

    /// The registers that are loaded first, each with its slot.
    fn loaded(&self) -> impl Iterator<Item = (usize, usize)> {
        let registers = self.linked.registers.iter().enumerate();
        registers.filter_map(|(index, register)| Some((index, register.loaded_from?)))
    }

    /// The registers that are stored last, each with its slot.
    fn stored(&self) -> impl Iterator<Item = (usize, usize)> {
        let registers = self.linked.registers.iter().enumerate();
        registers.filter_map(|(index, register)| Some((index, register.stored_to?)))
    }
}
