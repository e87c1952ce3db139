//! What is known about a program before any of its variants is made.

use super::facts::{self, FieldFacts};
use super::linkable::{self, Linkable, Obstacle};
use super::map::MovableMap;
use super::reflect::Reflection;
use super::text::ProgramText;
use super::{
    DefaultWorkgroup, Form, Spec, VariantKey, advice, array_length, generate, large_values,
    structs, textures, warnings,
};
use crate::base::FieldKind;
use crate::base::error::Result;
use crate::wgsl::{ModuleText, WgslError, names, tokenize};

/// A program's preprocessed text, and the facts that hold for all of its variants.
#[derive(Debug)]
pub(crate) struct Analysis {
    /// Empty for a whole shader.
    pub(super) text: ProgramText,
    /// The text to paste into a consumer, if this is a map that can be fused.
    pub(super) movable: Option<MovableMap>,
    pub(crate) linkable: Result<Linkable, Obstacle>,
    /// The text declares a struct of the layout itself, so other programs have another type for it.
    pub(crate) has_stand_ins: bool,
    /// It has `enable f16;` or the like, which a linked module cannot take along.
    pub(crate) has_directives: bool,
    pub(crate) depends_on_subgroups: bool,
    /// It calls `loop_iteration()`.
    pub(crate) reads_iteration: bool,
    pub(crate) fields: Vec<FieldFacts>,
    /// What compiles and is probably wrong, as a sentence each.
    pub(crate) warnings: Vec<String>,
    /// The entry point's size, unless gexec writes the entry point.
    workgroup_size: [u32; 3],
}

impl Analysis {
    pub(super) fn new(name: &str, spec: &Spec, subgroups: bool) -> Result<Self> {
        spec.check_names(name)?;
        let wgsl_error = |error: WgslError| error.into_error(name, &spec.pieces);
        let (text, reflection, warnings) = if spec.form == Form::Whole {
            // The tokenizer refuses text that nests deeply enough to overflow naga's stack.
            tokenize(&spec.pieces[0].text, 0).map_err(wgsl_error)?;
            let module = ModuleText::verbatim(&spec.pieces[0].text);
            let (text, reflection) =
                (ProgramText::default(), Reflection::of_whole(name, spec, &module)?);
            let warnings = warnings::find(spec, &text, &module, &reflection);
            (text, reflection, warnings)
        } else {
            let mut text = ProgramText::read(spec, subgroups).map_err(wgsl_error)?;
            structs::check_names(spec, &text.declared).map_err(wgsl_error)?;
            advice::refuse_entry_points(spec, &text).map_err(wgsl_error)?;
            textures::check_stores(name, spec, &text)?;
            advice::refuse_words_of_f16(spec, &text).map_err(wgsl_error)?;
            let (reflection, warnings) = reflect_and_finish(name, spec, subgroups, &mut text)?;
            advice::refuse_barriers(spec, &text).map_err(wgsl_error)?;
            (text, reflection, warnings)
        };
        Ok(Self {
            movable: MovableMap::new(spec, &text),
            linkable: Linkable::new(spec, &text, &reflection),
            has_stand_ins: linkable::has_stand_ins(spec, &text),
            has_directives: text.needs_directives(),
            depends_on_subgroups: text.mentions_subgroups,
            reads_iteration: text.needs("loop_iteration"),
            fields: facts::of_fields(spec, &text, &reflection),
            workgroup_size: reflection.workgroup_size,
            warnings,
            text,
        })
    }

    /// The items that one workgroup covers along each axis.
    pub(crate) fn tile(&self, spec: &Spec, default: DefaultWorkgroup) -> [u32; 3] {
        match spec.tile {
            Some(items) => [items, 1, 1],
            None if spec.is_per_item() => spec.per_item_workgroup(default),
            None => self.workgroup_size,
        }
    }
}

/// Checks all of `text` with naga, and then makes the changes to it that need naga's answers. It
/// also gives the warnings.
fn reflect_and_finish(
    name: &str,
    spec: &Spec,
    subgroups: bool,
    text: &mut ProgramText,
) -> Result<(Reflection, Vec<String>)> {
    let key = VariantKey::plain(spec, subgroups);
    let generated = generate::for_analysis(spec, text, &key);
    let mut reflection = Reflection::of_generated(name, spec, &generated)?;
    let warnings = warnings::find(spec, text, &generated.text, &reflection);

    let has_new_calls = array_length::replace_calls(spec, text, &generated, &reflection.module);
    let has_new_variables = large_values::make_variables(spec, text, &reflection.module);
    let accesses_before = texture_accesses(spec, text);
    text.drop_unused_functions(spec, &reflection.entry_point);
    if has_new_calls || has_new_variables || texture_accesses(spec, text) != accesses_before {
        reflection =
            Reflection::of_generated(name, spec, &generate::for_analysis(spec, text, &key))?;
    }
    Ok((reflection, warnings))
}

fn texture_accesses(spec: &Spec, text: &ProgramText) -> Vec<Option<&'static str>> {
    let textures = spec.fields.iter().filter(|field| matches!(field.kind, FieldKind::Texture(_)));
    textures.map(|field| text.storage_access(&names::escaped(&field.name))).collect()
}
