//! Writes the declarations and functions round an `each` or `kernel` program.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::analysis::SUBGROUPS;
use super::{Analysis, Count, Source, Spec, VariantKey, Word, rewrite, structs, subgroup_ids};
use crate::element::{Shape, WgslType};
use crate::handle::texel::TextureType;
use crate::layout::FieldKind;
use crate::wgsl::{Fault, Output, Token, scan};

pub(super) struct Module {
    pub(super) output: Output,
    /// What each resource variable is bound to.
    pub(super) sources: HashMap<String, Source>,
    pub(super) words: Vec<Word>,
}

pub(super) struct Generator<'a> {
    pub(super) spec: &'a Spec,
    pub(super) analysis: &'a Analysis,
    pub(super) key: &'a VariantKey,
    pub(super) module: Module,
    pub(super) main: Vec<Token>,
    helpers: Vec<Token>,
    pub(super) types: Vec<WgslType>,
    /// The names and texts that the helpers of fused maps have brought in.
    pub(super) fused_names: HashSet<Arc<str>>,
    pub(super) fused_helpers: HashSet<&'a [Token]>,
    pub(super) leaves: usize,
    next_id: usize,
}

pub(super) fn module(spec: &Spec, analysis: &Analysis, key: &VariantKey) -> Result<Module, Fault> {
    let mut this = Generator {
        spec,
        analysis,
        key,
        module: Module { output: Output::default(), sources: HashMap::new(), words: Vec::new() },
        main: analysis.main.clone(),
        helpers: analysis.helpers.clone(),
        types: Vec::new(),
        fused_names: HashSet::new(),
        fused_helpers: HashSet::new(),
        leaves: 0,
        next_id: 0,
    };
    this.module.output.tokens(&analysis.directives);
    this.constants();
    for index in 0..spec.fields.len() {
        this.field(index);
    }
    let texts = [&mut this.main, &mut this.helpers];
    let declarations = subgroup_ids::pass_as_parameters(texts, key.browser);
    this.line(declarations);
    this.module.output.tokens(&this.helpers);
    this.entry_point();
    this.finish()
}

impl Generator<'_> {
    pub(super) fn line(&mut self, line: impl AsRef<str>) {
        self.module.output.line(line);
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

    pub(super) fn fresh_name(&mut self, role: &str) -> String {
        self.next_id += 1;
        format!("gexec_{role}{}", self.next_id)
    }

    pub(super) fn bind(
        &mut self,
        space: &str,
        name: &str,
        ty: impl std::fmt::Display,
        source: Source,
    ) {
        let count = self.module.sources.len();
        // The gaps are for `pad_fourth_uniform`.
        let binding = if self.key.lavapipe { 2 * count + 1 } else { count };
        self.module.sources.insert(name.to_owned(), source);
        self.line(format!("@group(0) @binding({binding}) var{space} {name}: {ty};"));
    }

    /// Declares the function `name`, if the program calls it.
    pub(super) fn offer(&mut self, name: &str, rest: impl FnOnce(&mut Self) -> String) {
        if self.analysis.wants(name) {
            let rest = rest(self);
            self.line(format!("fn {name}{rest}"));
        }
    }

    /// The expression for a count, given the word that holds it or bounds it.
    pub(super) fn count(&mut self, count: Count, word: Word, field: Option<usize>) -> String {
        let word = self.word(word);
        let Count::Gpu { times, per } = count else { return word };
        let counter = self.fresh_name("count");
        self.bind("<uniform>", &counter, "u32", Source::Count(field));
        format!("(gexec_min({counter}, {word}) * {times}u / {per}u)")
    }

    fn constants(&mut self) {
        if self.analysis.wants(SUBGROUPS) {
            self.line(format!("const {SUBGROUPS} = {};", self.key.subgroups));
        }
        for (name, value) in &self.spec.constants {
            self.line(format!("const {name} = {};", value.to_wgsl()));
        }
        for (name, ty) in &self.spec.aliases {
            self.alias(name, ty);
            self.offer(&format!("{name}_to_words"), |_| super::words::to_words(ty));
            self.offer(&format!("{name}_from_words"), |_| super::words::from_words(ty));
        }
    }

    fn alias(&mut self, name: &str, ty: &WgslType) {
        self.types.push(ty.clone());
        if name != ty.to_string() {
            self.line(format!("alias {name} = {ty};"));
            // naga takes an array of an alias for another type than an array of what it names.
            rewrite::spell_out([&mut self.main, &mut self.helpers], name, &ty.to_string());
        }
    }

    fn field(&mut self, index: usize) {
        let field = &self.spec.fields[index];
        let (name, source) = (field.name.as_str(), Source::Field(index));
        match &field.kind {
            FieldKind::Buffer(item) => self.buffer(index, name, item),
            FieldKind::Uniform(ty) => {
                self.types.push(ty.clone());
                self.bind("<uniform>", name, ty, source);
            }
            FieldKind::Length => self.bind("<uniform>", name, "u32", source),
            FieldKind::Texture(ty) => self.bind("", name, self.texture_type(name, *ty), source),
            FieldKind::Sampler => self.bind("", name, "sampler", source),
            FieldKind::Varying => {}
        }
    }

    fn texture_type(&self, name: &str, ty: TextureType) -> String {
        let passes_to = |function: &str| {
            [&self.main, &self.helpers].into_iter().any(|tokens| {
                (0..tokens.len()).any(|at| scan::matches(tokens, at, &[function, "(", name]))
            })
        };
        match (passes_to("textureStore"), passes_to("textureLoad")) {
            (true, true) => ty.storage_wgsl("read_write"),
            (true, false) => ty.storage_wgsl("write"),
            (false, _) => ty.sampled_wgsl(),
        }
    }

    fn buffer(&mut self, index: usize, name: &str, item: &WgslType) {
        let key = self.key;
        self.types.push(item.clone());
        if self.analysis.wants(&format!("{name}_item")) {
            self.alias(&format!("{name}_item"), item);
        }
        self.offer(&format!("{name}_len"), |this| {
            let length = this.count(key.fields[index].length, Word::Length(index), Some(index));
            format!("() -> u32 {{ return {length}; }}")
        });
        self.offer(&format!("{name}_capacity"), |this| {
            format!("() -> u32 {{ return {}; }}", this.word(Word::Capacity(index)))
        });
        let quads = self.analysis.wants(&format!("{name}_load4"));
        let stem = if let Some(fused) = &key.fields[index].fused {
            let stem = self.fused_loads(fused, quads);
            let [before, after] = self.index_check(index);
            self.wrap_indices(name, &format!("{stem}_load({before}"), &format!("{after})"));
            stem
        } else {
            self.stored_buffer(index, name, item, quads)
        };
        self.offer(&format!("{name}_load4"), |this| {
            let check = this.quad_check(index, "quad");
            format!("(quad: u32) -> array<{item}, 4> {{ {check}return {stem}_load4(quad); }}")
        });
    }

    /// Declares a field's own buffer, and gives the stem of the functions that load from it.
    fn stored_buffer(&mut self, index: usize, name: &str, item: &WgslType, quads: bool) -> String {
        let stores_quads = self.analysis.wants(&format!("{name}_store4"));
        let writable = self.analysis.fields[index].is_writable;
        let pushes = self.analysis.wants(&format!("{name}_push"));
        let space = if writable { "<storage, read_write>" } else { "<storage, read>" };
        let stem = self.fresh_name("buffer");
        let wide = self.declare_buffer(
            &stem,
            name,
            item,
            space,
            Source::Field(index),
            quads || stores_quads,
        );
        self.offer(&format!("{name}_store4"), |this| {
            let check = this.quad_check(index, "gexec_q");
            let body = if wide {
                format!(
                    "{stem}_wide[gexec_q] = vec4(gexec_v[0], gexec_v[1], gexec_v[2], gexec_v[3]);"
                )
            } else {
                each_of_four(|k| format!("{name}[4u * gexec_q + {k}u] = gexec_v[{k}];"), " ")
            };
            format!("(gexec_q: u32, gexec_v: array<{item}, 4>) {{ {check}{body} }}")
        });
        if pushes || self.analysis.wants(&format!("{name}_set_len")) {
            self.length_writers(index, name, item, &stem);
        }
        if self.key.checked {
            let [before, after] = self.index_check(index);
            self.wrap_indices(name, &format!("{name}[{before}"), &format!("{after}]"));
        }
        stem
    }

    /// Binds a buffer and, if `quads`, declares `{stem}_load4`. Tells whether there is a second,
    /// `vec4` binding: 16-byte accesses are the only way to reach a GPU's full bandwidth.
    pub(super) fn declare_buffer(
        &mut self,
        stem: &str,
        name: &str,
        item: &WgslType,
        space: &str,
        source: Source,
        quads: bool,
    ) -> bool {
        self.bind(space, name, format!("array<{item}>"), source);
        // Browsers forbid two writable bindings of one buffer.
        let may_alias = !(self.key.browser && space.contains("write"));
        let wide = quads && self.key.wide && may_alias && matches!(item.shape(), Shape::Scalar(_));
        let body = if wide {
            self.bind(space, &format!("{stem}_wide"), format!("array<vec4<{item}>>"), source);
            let items = each_of_four(|k| format!("gexec_v[{k}]"), ", ");
            format!("let gexec_v = {stem}_wide[gexec_q]; return array({items});")
        } else {
            format!(
                "return array({});",
                each_of_four(|k| format!("{name}[4u * gexec_q + {k}u]"), ", ")
            )
        };
        if quads {
            self.line(format!("fn {stem}_load4(gexec_q: u32) -> array<{item}, 4> {{ {body} }}"));
        }
        wide
    }

    fn length_writers(&mut self, index: usize, name: &str, item: &WgslType, stem: &str) {
        let counter = format!("{stem}_counter");
        self.bind("<storage, read_write>", &counter, "array<atomic<u32>>", Source::Counter(index));
        let counter = format!("&{counter}[{}]", self.word(Word::CounterIndex(index)));
        self.offer(&format!("{name}_set_len"), |_| {
            format!("(gexec_n: u32) {{ atomicStore({counter}, gexec_n); }}")
        });
        self.offer(&format!("{name}_push"), |this| {
            let capacity = this.word(Word::Capacity(index));
            format!(
                "(gexec_v: {item}) -> bool {{ let gexec_at = atomicAdd({counter}, 1u); \
                 if gexec_at < {capacity} {{ {name}[gexec_at] = gexec_v; return true; }} return false; }}"
            )
        });
    }

    fn wrap_indices(&mut self, name: &str, before: &str, after: &str) {
        rewrite::wrap_indices(&mut self.main, name, before, after);
        rewrite::wrap_indices(&mut self.helpers, name, before, after);
    }

    fn finish(mut self) -> Result<Module, Fault> {
        // A field may well be called `min`.
        self.line(
            "fn gexec_min(a: u32, b: u32) -> u32 { var m = b; if a < b { m = a; } return m; }",
        );
        self.declare_checks();
        let words = (0..self.module.words.len()).map(|index| format!("word{index}: u32,"));
        self.line(format!("struct gexec_Params {{ {} }}", words.collect::<Vec<_>>().join(" ")));
        self.bind("<uniform>", "gexec_params", "gexec_Params", Source::Params);
        let is_declared =
            |name: &str| self.analysis.declared.contains(name) || self.fused_names.contains(name);
        structs::declare(&mut self.module.output, &self.types, is_declared)?;
        Ok(self.module)
    }
}

pub(super) fn each_of_four(item: impl Fn(usize) -> String, separator: &str) -> String {
    [0, 1, 2, 3].map(item).join(separator)
}
