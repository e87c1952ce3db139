//! Maps that are computed inside the loads of the program that consumes them.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use super::generate::{Generator, each_of_four};
use super::{Analysis, Shader, Source};
use crate::element::WgslType;
use crate::layout::FieldKind;
use crate::wgsl::scan;

/// How the items of a buffer are computed. Its leaves, in order, are those of each input and
/// then the map's own uniforms.
#[derive(Debug)]
pub(crate) enum Fused {
    Buffer(WgslType),
    Map { shader: Arc<Shader>, inputs: Vec<Arc<Fused>> },
}

impl Fused {
    fn identity(&self) -> (Option<&WgslType>, u64, &[Arc<Self>]) {
        match self {
            Self::Buffer(item) => (Some(item), 0, &[]),
            Self::Map { shader, inputs } => (None, shader.serial, inputs),
        }
    }

    pub(crate) fn maps(&self) -> Vec<&Arc<Shader>> {
        match self {
            Self::Buffer(_) => Vec::new(),
            Self::Map { shader, inputs } => {
                inputs.iter().flat_map(|input| input.maps()).chain([shader]).collect()
            }
        }
    }
}

impl PartialEq for Fused {
    fn eq(&self, other: &Self) -> bool {
        self.identity() == other.identity()
    }
}

impl Eq for Fused {}

impl Hash for Fused {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.identity().hash(state);
    }
}

impl Shader {
    /// Whether a map means the same in any module, however often it is evaluated: it uses nothing
    /// that gexec generates for it, and its helpers use neither its uniforms nor private state.
    pub(crate) fn is_movable(&self) -> bool {
        let Analysis { directives, depends_on_subgroups, expression, helpers, .. } =
            &**self.analysis(false);
        let is_stateful =
            |name: &str| name == "private" || self.spec.fields.iter().any(|f| f.name == name);
        let is_generated = |name: &str| {
            name.starts_with("map_")
                || matches!(name, "item_count" | "workgroup_count" | "grid_size" | "loop_iteration")
        };
        directives.is_empty()
            && !depends_on_subgroups
            && !expression.iter().chain(helpers).any(|token| is_generated(&token.text))
            && !scan::names(helpers).iter().any(|name| is_stateful(name))
    }
}

impl Analysis {
    /// Whether this program declares a name that `other` uses as a built-in. Any other clash of
    /// names fails to compile, which needs no foresight.
    pub(crate) fn hides_builtin_of(&self, other: &Self) -> bool {
        self.declared.iter().any(|name| {
            other.wants(name) && naga::keywords::wgsl::BUILTIN_IDENTIFIERS.contains(&&**name)
        })
    }
}

impl<'a> Generator<'a> {
    /// Declares `{stem}_load` and, if `quads`, `{stem}_load4` for `fused`, and gives the stem.
    pub(super) fn fused_loads(&mut self, fused: &'a Fused, quads: bool) -> String {
        let stem = self.fresh_name("fused");
        match fused {
            Fused::Buffer(item) => {
                let (name, source) = (format!("{stem}_items"), self.next_leaf());
                self.types.push(item.clone());
                self.declare_buffer(&stem, &name, item, "<storage, read>", source, quads);
                self.line(format!("fn {stem}_load(i: u32) -> {item} {{ return {name}[i]; }}"));
            }
            Fused::Map { shader, inputs } => self.map_loads(&stem, shader, inputs, quads),
        }
        stem
    }

    fn next_leaf(&mut self) -> Source {
        self.leaves += 1;
        Source::Leaf(self.leaves - 1)
    }

    fn map_loads(&mut self, stem: &str, shader: &'a Shader, inputs: &'a [Arc<Fused>], quads: bool) {
        let inputs: Vec<String> =
            inputs.iter().map(|input| self.fused_loads(input, quads)).collect();
        let analysis = shader.analysis(false);
        let mut parameters = vec!["i: u32".to_owned()];
        let (mut result, mut prologue) = (String::new(), String::new());
        for (index, field) in shader.spec.fields.iter().enumerate() {
            let (FieldKind::Buffer(ty) | FieldKind::Uniform(ty)) = &field.kind else { continue };
            self.types.push(ty.clone());
            if index < inputs.len() {
                parameters.push(format!("{}: {ty}", ["x", "y"][index]));
            } else if index == inputs.len() {
                result = ty.to_string();
            } else {
                let (name, source) = (self.fresh_name("uniform"), self.next_leaf());
                self.bind("<uniform>", &name, ty, source);
                prologue += &format!("let {} = {name}; ", field.name);
            }
        }
        if self.fused_helpers.insert(&analysis.helpers) {
            self.fused_names.extend(analysis.declared.iter().cloned());
            self.module.output.foreign_tokens(&analysis.helpers);
        }
        self.line(format!("fn {stem}({}) -> {result} {{ {prologue}return ", parameters.join(", ")));
        self.module.output.foreign_tokens(&analysis.expression);
        self.line("; }");

        let list = |argument: &dyn Fn(&String) -> String| {
            inputs.iter().map(argument).collect::<Vec<_>>().join(", ")
        };
        let items = list(&|input| format!("{input}_load(i)"));
        self.line(format!("fn {stem}_load(i: u32) -> {result} {{ return {stem}(i, {items}); }}"));
        if quads {
            self.line(format!("fn {stem}_load4(quad: u32) -> array<{result}, 4> {{"));
            for input in &inputs {
                self.line(format!("let {input}_quad = {input}_load4(quad);"));
            }
            let item = |k| {
                format!("{stem}(4u * quad + {k}u, {})", list(&|input| format!("{input}_quad[{k}]")))
            };
            self.line(format!("return array({}); }}", each_of_four(item, ", ")));
        }
    }
}
