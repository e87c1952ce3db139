//! Writes the module of an `each` program, a `kernel` or a map: the user's text, and the
//! declarations and functions around it.

use std::collections::HashMap;
use std::fmt::Display;

use super::structs::{GeneratedStructs, Namespace};
use super::text::{ProgramText, SUBGROUPS};
use super::{Analysis, Count, Source, Spec, VariantKey, Word, subgroup_ids, words};
use crate::base::FieldKind;
use crate::base::element::WgslType;
use crate::base::texture::TextureType;
use crate::wgsl::{ModuleText, NameRole, Token, names};

#[derive(Default)]
pub(super) struct GeneratedModule {
    pub(super) text: ModuleText,
    /// What each resource variable is bound to.
    pub(super) sources: HashMap<String, Source>,
    /// The type of each variable that is a texture of a fused map.
    pub(super) fused_textures: HashMap<String, TextureType>,
    pub(super) words: Vec<Word>,
}

/// The module for the variant `key`.
pub(super) fn for_variant(spec: &Spec, analysis: &Analysis, key: &VariantKey) -> GeneratedModule {
    Generator::new(spec, &analysis.text, Some(analysis), key).generate()
}

/// The module from which the analysis is made. Every buffer in it is declared writable.
pub(super) fn for_analysis(spec: &Spec, text: &ProgramText, key: &VariantKey) -> GeneratedModule {
    Generator::new(spec, text, None, key).generate()
}

pub(super) struct Generator<'a> {
    pub(super) spec: &'a Spec,
    pub(super) program: &'a ProgramText,
    /// It is `None` while the module for the analysis is written.
    pub(super) analysis: Option<&'a Analysis>,
    pub(super) key: &'a VariantKey,
    pub(super) module: GeneratedModule,
    /// Copies of the program's tokens, which are rewritten for the variant.
    pub(super) module_scope: Vec<Token>,
    pub(super) body: Vec<Token>,
    pub(super) structs: GeneratedStructs,
    namespace: Namespace<'a>,
    /// How many leaves of fused maps have been bound.
    pub(super) leaves: usize,
    fresh_names: usize,
}

impl<'a> Generator<'a> {
    fn new(
        spec: &'a Spec,
        program: &'a ProgramText,
        analysis: Option<&'a Analysis>,
        key: &'a VariantKey,
    ) -> Self {
        Self {
            spec,
            program,
            analysis,
            key,
            module: GeneratedModule::default(),
            module_scope: program.module_scope.clone(),
            body: program.body.clone(),
            structs: GeneratedStructs::default(),
            namespace: Namespace::new(String::new(), &program.declared),
            leaves: 0,
            fresh_names: 0,
        }
    }

    fn generate(mut self) -> GeneratedModule {
        self.module.text.tokens(&self.program.directives);
        self.f64_conversions();
        // The program's structs come before those of fused maps, so they keep their own names.
        for ty in self.spec.types() {
            self.spelled(ty);
        }
        self.constants_and_aliases();
        for field in 0..self.spec.fields.len() {
            self.field(field);
        }
        let declarations =
            subgroup_ids::pass_as_parameters(&mut self.module_scope, self.key.browser);
        self.line(declarations);
        self.user_text_and_entry_point();

        self.line(
            "fn gexec_min(a: u32, b: u32) -> u32 { var m = b; if a < b { m = a; } return m; }",
        );
        self.declare_check_function();
        let words = (0..self.module.words.len()).map(|index| format!("word{index}: u32,"));
        self.line(format!("struct gexec_Params {{ {} }}", words.collect::<Vec<_>>().join(" ")));
        self.bind("<uniform>", "gexec_params", "gexec_Params", Source::Params);
        self.structs.declare(&mut self.module.text);
        self.module
    }

    pub(super) fn line(&mut self, line: impl AsRef<str>) {
        self.module.text.line(line);
    }

    /// The expression that reads `word`.
    pub(super) fn word(&mut self, word: Word) -> String {
        let words = &mut self.module.words;
        let index = words.iter().position(|known| *known == word).unwrap_or_else(|| {
            words.push(word);
            words.len() - 1
        });
        format!("gexec_params.word{index}")
    }

    pub(super) fn fresh_name(&mut self, kind: &str) -> String {
        self.fresh_names += 1;
        format!("gexec_{kind}{}", self.fresh_names)
    }

    /// One of the program's Rust types, with its structs named as in this module.
    pub(super) fn spelled(&mut self, ty: &WgslType) -> WgslType {
        self.structs.add(ty, &mut self.namespace)
    }

    /// Declares a resource variable in the address space `space`.
    pub(super) fn bind(&mut self, space: &str, name: &str, ty: impl Display, source: Source) {
        let count = self.module.sources.len();
        // The gaps are for `pad_fourth_uniform`.
        let binding = if self.key.lavapipe { 2 * count + 1 } else { count };
        self.module.sources.insert(name.to_owned(), source);
        self.line(format!("@group(0) @binding({binding}) var{space} {name}: {ty};"));
    }

    /// Declares the function `name` if the program calls it. `rest` gives all after the name.
    pub(super) fn function_if_needed(
        &mut self,
        name: &str,
        rest: impl FnOnce(&mut Self) -> String,
    ) {
        if self.program.needs(name) {
            let rest = rest(self);
            self.line(format!("fn {name}{rest}"));
        }
    }

    /// The expression for a number of items of `field`, or of the domain. `word` holds the number
    /// if the host knows it, and its upper bound if the GPU counts it.
    pub(super) fn count(&mut self, count: Count, word: Word, field: Option<usize>) -> String {
        let counter = self.counter(count, field);
        self.count_by(counter.as_deref(), count, word)
    }

    /// Binds the uniform that holds `count`, if it is on the GPU, and gives its name.
    pub(super) fn counter(&mut self, count: Count, field: Option<usize>) -> Option<String> {
        let counter = (count != Count::Host).then(|| self.fresh_name("count"))?;
        self.bind("<uniform>", &counter, "u32", Source::Count(field));
        Some(counter)
    }

    /// Like [`count`](Self::count), with a `counter` that is bound already.
    pub(super) fn count_by(&mut self, counter: Option<&str>, count: Count, word: Word) -> String {
        let word = self.word(word);
        let (Some(counter), Count::Gpu { times, per }) = (counter, count) else { return word };
        format!("(gexec_min({counter}, {word}) * {times}u / {per}u)")
    }

    fn constants_and_aliases(&mut self) {
        if self.program.needs(SUBGROUPS) {
            self.line(format!("const {SUBGROUPS} = {};", self.key.subgroups));
        }
        for (name, value) in &self.spec.constants {
            self.line(format!("const {} = {};", names::escaped(name), value.to_wgsl()));
        }
        for (name, ty) in &self.spec.aliases {
            let ty = self.spelled(ty);
            self.alias(&names::escaped(name), &ty);
            self.function_if_needed(&format!("{name}_to_words"), |_| words::to_words(&ty));
            self.function_if_needed(&format!("{name}_from_words"), |_| words::from_words(&ty));
        }
    }

    /// Declares the alias `name`, and also replaces its uses by the type itself, because naga takes
    /// an array of an alias for another type than an array of what the alias names.
    pub(super) fn alias(&mut self, name: &str, ty: &WgslType) {
        let ty = ty.to_string();
        if name == ty {
            return;
        }
        self.line(format!("alias {name} = {ty};"));
        let words: Vec<&str> = ty.split(['<', '>', ',', ' ']).collect();
        let shadows_type =
            |token: &Token| token.role == NameRole::Local && words.contains(&&*token.text);
        if self.program.tokens().any(shadows_type) {
            return;
        }
        for token in self.module_scope.iter_mut().chain(&mut self.body) {
            if token.refers_to(name) {
                // The space keeps a closing `>` from joining the next mark.
                token.text = format!("{ty} ").into();
            }
        }
    }

    fn field(&mut self, index: usize) {
        let field = &self.spec.fields[index];
        let (name, source) = (&*names::escaped(&field.name), Source::Field(index));
        match &field.kind {
            FieldKind::Buffer(item) => self.buffer(index, item),
            FieldKind::Uniform(ty) => {
                let ty = self.spelled(ty);
                self.bind("<uniform>", name, ty, source);
            }
            FieldKind::Length => self.bind("<uniform>", name, "u32", source),
            FieldKind::Texture(ty) => {
                let ty = match self.program.storage_access(name) {
                    Some(access) => ty.storage_wgsl(access),
                    None => ty.sampled_wgsl(),
                };
                self.bind("", name, ty, source);
            }
            FieldKind::Sampler => self.bind("", name, "sampler", source),
            FieldKind::ComparisonSampler => self.bind("", name, "sampler_comparison", source),
            FieldKind::Varying => {}
        }
    }
}
