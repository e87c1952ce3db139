//! Writes the functions that compute a fused map's items.
//!
//! Each map gets a prefix for its helpers, uniforms and structs, so no name in it can clash with
//! one of the consumer or of another map. The floats that it gives are [opaque](words::opaque), so
//! fusing it changes no bit.

use std::sync::Arc;

use super::buffers::each_of_four;
use super::generate::Generator;
use super::structs::Namespace;
use super::words::{self, Hidden};
use super::{Fused, ReadAt, Shader, Source, Word};
use crate::base::FieldKind;
use crate::base::element::WgslType;
use crate::wgsl::names;

/// The type in which a program takes the items that it loads.
pub(super) struct LoadedType {
    /// The Rust type, with its structs named as in this module.
    pub(super) ty: WgslType,
    /// Its members as this module declares them, if they can be converted to words.
    pub(super) declared: Option<WgslType>,
}

/// One input of a fused map.
struct Input {
    /// The stem of the functions that load from it.
    stem: String,
    at: ReadAt,
}

impl Generator<'_> {
    /// Declares `{stem}_load` and, if `quads`, `{stem}_load4` for `fused`, and gives the stem.
    pub(super) fn fused_loads(&mut self, fused: &Fused, item: &LoadedType, quads: bool) -> String {
        let stem = self.fresh_name("fused");
        let (ty, buffer) = (&item.ty, format!("{stem}_items"));
        let Fused::Map { shader, inputs } = fused else {
            let source = self.next_leaf();
            self.declare_buffer(&stem, &buffer, ty, false, source, quads);
            let less = self.less_window_start(source);
            self.line(format!("fn {stem}_load(i: u32) -> {ty} {{ return {buffer}[i{less}]; }}"));
            return stem;
        };
        let inputs = self.map_function(&stem, shader, inputs, item, quads);
        let arguments = |argument: &dyn Fn(&Input) -> String| {
            inputs.iter().map(argument).collect::<Vec<_>>().join(", ")
        };
        let items = arguments(&|Input { stem, at }| format!("{stem}_load({})", at.index()));
        self.line(format!("fn {stem}_load(i: u32) -> {ty} {{ return {stem}(i, {items}); }}"));
        if quads {
            self.line(format!("fn {stem}_load4(quad: u32) -> array<{ty}, 4> {{"));
            for Input { stem, at } in &inputs {
                self.line(match at {
                    ReadAt::OwnIndex => format!("let {stem}_quad = {stem}_load4(quad);"),
                    ReadAt::FirstItem => format!("let {stem}_first = {stem}_load(0u);"),
                });
            }
            let call = |k| {
                let items = arguments(&|Input { stem, at }| match at {
                    ReadAt::OwnIndex => format!("{stem}_quad[{k}]"),
                    ReadAt::FirstItem => format!("{stem}_first"),
                });
                format!("{stem}(4u * quad + {k}u, {items})")
            };
            self.line(format!("return array({}); }}", each_of_four(call, ", ")));
        }
        stem
    }

    fn next_leaf(&mut self) -> Source {
        self.leaves += 1;
        Source::Leaf(self.leaves - 1)
    }

    /// Declares the function `stem`, which takes the index and the input items and gives the map's
    /// value as `wanted`. It also declares the loads of the inputs.
    fn map_function(
        &mut self,
        stem: &str,
        shader: &Shader,
        inputs: &[Arc<Fused>],
        wanted: &LoadedType,
        quads: bool,
    ) -> Vec<Input> {
        let (spec, analysis) = (&shader.spec, shader.analysis(false));
        let map = analysis.movable.as_ref().expect("`can_fuse` accepts only movable maps");
        let mut namespace = Namespace::new(format!("{stem}_own_"), &analysis.text.declared);
        let types: Vec<_> = spec.types().map(|ty| self.structs.add(ty, &mut namespace)).collect();
        let loaded_type = |field: usize, namespace: &Namespace<'_>| LoadedType {
            ty: types[field].clone(),
            declared: analysis.fields[field].declared_item.as_ref().map(|ty| namespace.renamed(ty)),
        };

        // The user's names are given in the body, where they cannot shadow a type of the signature.
        let (mut parameters, mut lets) = ("i: u32".to_owned(), String::new());
        let mut loads = Vec::new();
        for (field, (input, name)) in inputs.iter().zip(&map.parameters).enumerate() {
            let (item, at) = (loaded_type(field, &namespace), spec.map_reads_at(field));
            let stem = self.fused_loads(input, &item, quads && at == ReadAt::OwnIndex);
            loads.push(Input { stem, at });
            parameters += &format!(", gexec_input{field}: {}", item.ty);
            lets += &format!("let {name} = gexec_input{field}; ");
        }
        for (field, ty) in spec.fields.iter().zip(&types) {
            if let FieldKind::Uniform(_) = field.kind {
                let (name, source) =
                    (namespace.add(&names::escaped(&field.name)), self.next_leaf());
                self.bind("<uniform>", &name, ty, source);
            }
        }
        for field in spec.fields.iter().filter(|field| field.kind.is_texture_or_sampler()) {
            let (name, source) = (namespace.add(&names::escaped(&field.name)), self.next_leaf());
            if let FieldKind::Texture(ty) = field.kind {
                self.module.fused_textures.insert(name.to_string(), ty);
                self.bind("", &name, ty.sampled_wgsl(), source);
            } else {
                self.bind("", &name, "sampler", source);
            }
        }
        self.module.text.foreign_tokens(&namespace.renamed_tokens(&map.helpers));

        let result = loaded_type(inputs.len(), &namespace);
        let conversion = self.conversion(stem, &result, wanted);
        let may_hide_floats = map.uses_bitcast() || conversion.is_some();
        let hidden = if may_hide_floats { Hidden::All } else { Hidden::Floats };
        let functions = [conversion, self.opaque_function(stem, &result, hidden)];
        let calls = Vec::from_iter(functions.iter().flatten().map(|name| format!("{name}(")));
        self.line(format!("fn {stem}({parameters}) -> {} {{", wanted.ty));
        self.line(format!("{lets}return {}", calls.concat()));
        self.module.text.foreign_tokens(&namespace.renamed_tokens(&map.expression));
        self.line(format!("{}; }}", ")".repeat(calls.len())));
        loads
    }

    /// Declares the function that makes a value of type `from` a `to`, if they differ, and gives its
    /// name. They are the same Rust type, and differ only if a program declares one of its structs
    /// itself. The value then goes through its words, as it would through memory.
    fn conversion(&mut self, stem: &str, from: &LoadedType, to: &LoadedType) -> Option<String> {
        let (source, target) = (from.declared.as_ref()?, to.declared.as_ref()?);
        (from.ty.to_string() != to.ty.to_string()).then(|| {
            self.line(format!("fn {stem}_convert{}", words::reinterpret(source, target)));
            format!("{stem}_convert")
        })
    }

    /// Declares the function that hides a map's value from the driver, if it has anything to hide,
    /// and gives its name.
    fn opaque_function(&mut self, stem: &str, item: &LoadedType, hidden: Hidden) -> Option<String> {
        let rest = words::opaque(item.declared.as_ref()?, hidden, || self.word(Word::Zero))?;
        self.line(format!("fn {stem}_opaque{rest}"));
        Some(format!("{stem}_opaque"))
    }
}
