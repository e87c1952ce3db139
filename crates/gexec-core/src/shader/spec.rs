//! The description of a program, as its builder leaves it.

use std::collections::HashSet;

use super::{DefaultWorkgroup, ItemForm, Reach, ReadAt};
use crate::base::Constant;
use crate::base::element::{WgslType, WideNumber};
use crate::base::error::{Error, Result};
use crate::base::{Field, FieldKind};
use crate::wgsl::{Piece, names};

/// How much of the shader the user writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Form {
    /// Statements for item `i`.
    Each,
    /// An expression of one item from each of `inputs` buffers. The fields are those buffers,
    /// the result, and then uniforms, textures and samplers.
    Map { inputs: usize },
    /// An entry point without declarations.
    Kernel,
    /// A whole shader, never rewritten.
    Whole,
}

/// All that decides a program's WGSL and its dispatch. The program's name is not part of it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Spec {
    pub(crate) form: Form,
    pub(crate) fields: Vec<Field>,
    /// The main text, then helpers.
    pub(crate) pieces: Vec<Piece>,
    /// The names that scoped pieces share with the others.
    pub(crate) exports: Vec<String>,
    /// The functions that a map's expression is passed to, innermost first.
    pub(crate) passed_to: Vec<String>,
    /// Which item a map takes of each of its inputs after `x` and `y`.
    pub(crate) named_inputs: Vec<ReadAt>,
    pub(crate) constants: Vec<(String, Constant)>,
    pub(crate) aliases: Vec<(String, WgslType)>,
    pub(crate) entry_point: Option<String>,
    /// The dimensions of what the program runs over.
    pub(crate) rank: usize,
    pub(crate) workgroup_size: Option<[u32; 3]>,
    /// Items for each workgroup, where that is not one for each invocation.
    pub(crate) tile: Option<u32>,
    /// The least and the most workgroups.
    pub(crate) workgroups: (u32, u32),
    pub(crate) overwrites: Vec<String>,
    pub(crate) never_overflows: bool,
    pub(crate) zero_workgroup_memory: bool,
    /// The functions that a stock kernel offers to the optimiser.
    pub(crate) item_form: Option<ItemForm>,
    /// Its loads can compute the items of a producer.
    pub(crate) is_host: bool,
    /// The field whose stores can run a consumer.
    pub(crate) stored_once: Option<String>,
    /// A dispatch may keep what it promises to overwrite.
    pub(crate) may_be_left_out: bool,
    /// A kernel can run over sections of its items that start at multiples of this.
    pub(crate) granule: Option<u32>,
    /// What a kernel promises to reach of some of its fields.
    pub(crate) reaches: Vec<(String, Reach)>,
    /// Each 64-bit number among the parts of its types, with its index there. Types compare equal
    /// without them, but two programs that differ in them get different warnings.
    pub(crate) wide_numbers: Vec<(usize, WideNumber)>,
}

impl Spec {
    pub(crate) fn new(form: Form, fields: Vec<Field>, pieces: Vec<Piece>) -> Self {
        Self {
            form,
            fields,
            pieces,
            exports: Vec::new(),
            passed_to: Vec::new(),
            named_inputs: Vec::new(),
            constants: Vec::new(),
            aliases: Vec::new(),
            entry_point: None,
            rank: 1,
            workgroup_size: None,
            tile: None,
            workgroups: (0, u32::MAX),
            overwrites: Vec::new(),
            never_overflows: false,
            zero_workgroup_memory: true,
            item_form: None,
            is_host: false,
            stored_once: None,
            may_be_left_out: false,
            granule: None,
            reaches: Vec::new(),
            wide_numbers: Vec::new(),
        }
    }

    /// Fills in `wide_numbers`, once the fields and aliases are final.
    pub(super) fn with_wide_numbers(self) -> Self {
        let parts = self.types().flat_map(WgslType::parts).enumerate();
        let wide_numbers = parts.filter_map(|(at, part)| Some((at, part.wide_number()?))).collect();
        Self { wide_numbers, ..self }
    }

    /// Whether gexec writes the entry point.
    pub(crate) fn is_per_item(&self) -> bool {
        matches!(self.form, Form::Each | Form::Map { .. })
    }

    /// The parameters of the function that holds a per-item program's body.
    pub(super) fn item_parameters(&self) -> &'static [&'static str] {
        match self.rank {
            1 => &["i"],
            2 => &["i", "xy"],
            _ => &["i", "xyz"],
        }
    }

    /// The names of a map's input items.
    pub(super) fn map_parameters(&self) -> Vec<&str> {
        let unnamed = self.unnamed_map_parameters();
        let named = self.fields[unnamed.len()..][..self.named_inputs.len()].iter();
        unnamed.iter().copied().chain(named.map(|field| field.name.as_str())).collect()
    }

    /// Those that gexec chooses. Each of the others is the name of its field.
    pub(super) fn unnamed_map_parameters(&self) -> &'static [&'static str] {
        match self.form {
            Form::Map { inputs } => &["x", "y"][..inputs - self.named_inputs.len()],
            _ => &[],
        }
    }

    /// Which item a map takes of its input `field`.
    pub(crate) fn map_reads_at(&self, field: usize) -> ReadAt {
        let named = field.checked_sub(self.unnamed_map_parameters().len());
        named.map_or(ReadAt::OwnIndex, |index| self.named_inputs[index])
    }

    /// The item type of `field`, if it is a buffer.
    pub(super) fn item_type(&self, field: usize) -> Option<&WgslType> {
        match &self.fields[field].kind {
            FieldKind::Buffer(item) => Some(item),
            _ => None,
        }
    }

    /// The types of the aliases, the buffers' items and the uniforms.
    pub(super) fn types(&self) -> impl Iterator<Item = &WgslType> {
        let of_fields = self.fields.iter().filter_map(|field| match &field.kind {
            FieldKind::Buffer(ty) | FieldKind::Uniform(ty) => Some(ty),
            _ => None,
        });
        self.aliases.iter().map(|(_, ty)| ty).chain(of_fields)
    }

    /// The workgroup size of the entry point that gexec writes.
    pub(super) fn per_item_workgroup(&self, default: DefaultWorkgroup) -> [u32; 3] {
        default.for_items(self.workgroup_size, self.rank)
    }

    /// Checks that the fields, constants and aliases have names that WGSL can declare.
    pub(super) fn check_names(&self, program: &str) -> Result<()> {
        let mut seen = HashSet::new();
        for field in &self.fields {
            let name = field.name.as_str();
            let is_position = self.is_per_item() && self.item_parameters().contains(&name);
            let problem = match names::problem_with(name) {
                Some(problem) => problem,
                None if !seen.insert(name) => "is the name of two fields",
                None if is_position => "is the name of the item's position",
                None if self.unnamed_map_parameters().contains(&name) => {
                    "is the name of the map's item"
                }
                None if field.kind == FieldKind::Varying => {
                    let problem =
                        "a program cannot bind a `Vec` or an `Option`; use an array or a struct";
                    return Err(Error::layout(program, name, problem));
                }
                None => continue,
            };
            let cure = match self.form {
                Form::Map { .. } => "choose another name",
                _ => "change it with `#[gexec(rename = \"…\")]`",
            };
            return Err(Error::layout(program, name, format!("this {problem}; {cure}")));
        }
        if let Some(name) = self.overwrites.iter().find(|name| !seen.contains(name.as_str())) {
            return Err(Error::layout(program, name, "`overwrites` names no field of the layout"));
        }
        // An override of a whole shader may be named by its numeric `@id`.
        let constants =
            self.constants.iter().map(|(name, _)| name).filter(|_| self.form != Form::Whole);
        for name in constants.chain(self.aliases.iter().map(|(name, _)| name)) {
            if let Some(problem) = names::problem_with(name) {
                let program = format!("program `{program}`");
                return Err(Error::invalid(program, format!("{name:?} {problem}")));
            }
        }
        Ok(())
    }
}
