//! Whether a program can share a module with others, and what the optimiser must know of it then.

use super::advice;
use super::code_size::code_size;
use super::coverage::ItemBody;
use super::entry::ITEM_FUNCTION;
use super::indexing::{Indexing, ItemWork, Loops};
use super::reflect::Reflection;
use super::text::ProgramText;
use super::{Form, Spec};
use crate::base::FieldKind;
use crate::base::element::{Shape, WgslType};
use crate::wgsl::{NameRole, declarations, names};

/// Why two nodes do not share a dispatch, as a clause for `explain`.
pub(crate) type Obstacle = &'static str;

/// A `kernel` that also has its work as functions, which a linked module calls in place of its entry
/// point. `unstable::Hooks` describes them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum ItemForm {
    /// It visits every item in any order, as a reduction does. Each invocation takes this many
    /// `rows` of four items at once.
    Sweep { rows: u32 },
    /// It keeps some items of its input.
    Filter,
}

impl ItemForm {
    /// The function for one item, and then any others.
    pub(super) fn functions(form: Option<Self>) -> &'static [&'static str] {
        match form {
            None => &[ITEM_FUNCTION],
            Some(Self::Sweep { .. }) => &["sweep_item", "sweep_begin", "sweep_end"],
            Some(Self::Filter) => &["filter_item"],
        }
    }
}

/// A program whose work for one item is a function that any module can call.
#[derive(Debug)]
pub(crate) struct Linkable {
    pub(crate) fields: Vec<ItemAccess>,
    pub(crate) loops: Loops,
    /// The size that its workgroups must have, if it has one of its own.
    pub(crate) workgroup: Option<[u32; 3]>,
    pub(crate) workgroup_bytes: u64,
    /// Its work for an item asks how many items there are.
    pub(crate) uses_item_count: bool,
    /// A measure of its code, in tokens.
    pub(crate) size: usize,
}

/// What the work for one item does with a buffer field.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct ItemAccess {
    pub(crate) indexing: Indexing,
    /// It reaches its own item outside every branch.
    pub(crate) always_touches: bool,
    /// It assigns its own item on every path.
    pub(crate) always_assigns: bool,
    /// It takes no pointer into the buffer, so a variable of another kind can stand in for it.
    pub(crate) is_plain: bool,
}

impl Linkable {
    pub(super) fn new(
        spec: &Spec,
        text: &ProgramText,
        reflection: &Reflection,
    ) -> Result<Self, Obstacle> {
        if let Some(obstacle) = obstacle(spec, text) {
            return Err(obstacle);
        }
        let (per_item, others) =
            ItemForm::functions(spec.item_form).split_first().expect("each form has a function");
        let work = ItemWork::new(&reflection.module, per_item, others);
        let body = ItemBody::named(&reflection.module, per_item).ok_or("its hook is missing")?;
        let access = |(field, variable): (usize, &str)| {
            let mentions = text.mentions(variable);
            let has_words = super::structs::declared_item(&reflection.module, variable).is_some();
            spec.item_type(field).map_or_else(ItemAccess::default, |_| ItemAccess {
                indexing: match mentions.is_used_whole {
                    true => Indexing::Anywhere,
                    false => work.indexing_of(variable),
                },
                always_touches: body.touches_item(variable) || !spec.is_per_item(),
                always_assigns: body.writes_item(variable),
                is_plain: has_words && !mentions.is_used_whole && !mentions.is_item_borrowed,
            })
        };
        let variables = Vec::from_iter(spec.fields.iter().map(|field| names::escaped(&field.name)));
        let is_sweep = matches!(spec.item_form, Some(ItemForm::Sweep { .. }));
        Ok(Self {
            fields: variables.iter().map(|name| &**name).enumerate().map(access).collect(),
            loops: work.loops,
            workgroup: if is_sweep { Some(reflection.workgroup_size) } else { spec.workgroup_size },
            workgroup_bytes: if is_sweep { reflection.workgroup_bytes } else { 0 },
            uses_item_count: work.reaches("gexec_items"),
            // The collectives of a kernel are not repeated for each item.
            size: match spec.is_per_item() {
                true => text.tokens().count().max(code_size(&reflection.module, per_item)),
                false => 0,
            },
        })
    }
}

fn obstacle(spec: &Spec, text: &ProgramText) -> Option<Obstacle> {
    let all = declarations(&text.module_scope);
    let declares_workgroup_memory = all.iter().any(|declaration| {
        let tokens = &text.module_scope[declaration.range.start..declaration.name_at];
        declaration.is("var") && tokens.iter().any(|token| token.is("workgroup"))
    });
    let uses_its_workgroup = text.tokens().any(|token| {
        let name = &*token.text;
        let is_collective = name.starts_with("subgroup") || name.starts_with("quad");
        token.role == NameRole::Global
            && text.needs(name)
            && (is_collective || advice::is_barrier(token) || name == "workgroup_count")
    });
    let has_textures = spec.fields.iter().any(|field| field.kind.is_texture_or_sampler());
    let borrows_a_length = spec.fields.iter().any(|field| {
        matches!(field.kind, FieldKind::Length)
            && text.mentions(&names::escaped(&field.name)).is_borrowed_whole
    });
    let obstacles = [
        (spec.form == Form::Whole, "a whole shader is never rewritten"),
        (spec.form == Form::Kernel && spec.item_form.is_none(), "a kernel has its own entry point"),
        (has_textures, "a program with textures is not fused"),
        (borrows_a_length, "a program takes a pointer to a length"),
        (
            text.needs_directives() || all.iter().any(|each| each.is("override")),
            "a directive or an override needs a module of its own",
        ),
        (
            spec.is_per_item() && (declares_workgroup_memory || uses_its_workgroup),
            "a program depends on its workgroup or subgroup",
        ),
    ];
    obstacles.into_iter().find_map(|(applies, obstacle)| applies.then_some(obstacle))
}

/// Whether `text` declares one of the structs of `spec` itself.
pub(super) fn has_stand_ins(spec: &Spec, text: &ProgramText) -> bool {
    spec.types().flat_map(WgslType::parts).any(|ty| {
        matches!(ty.shape(), Shape::Struct { name, .. }
            if text.declared.contains(&*names::escaped(name)))
    })
}
