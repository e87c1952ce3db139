//! What a program does with each of its fields.

use std::collections::HashSet;
use std::sync::Arc;

use super::reflect::Reflection;
use super::{
    DefaultWorkgroup, Form, Source, Spec, VariantKey, advice, coverage, generate, rewrite,
};
use crate::error::{Error, Result};
use crate::layout::FieldKind;
use crate::wgsl::{
    Constants, Fault, Output, Token, hide_names, name_problem, preprocess, scan, tokenize,
};

/// The condition that is true on devices with subgroup operations.
pub(super) const SUBGROUPS: &str = "SUBGROUPS";

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct FieldFacts {
    pub(crate) writes: bool,
    /// Is declared writable, which atomics need even to be read.
    pub(crate) is_writable: bool,
    /// Writes the buffer's counter, through `_push` or `_set_len`.
    pub(crate) writes_length: bool,
    /// Calls `_len`.
    pub(crate) reads_length: bool,
    /// Declared to write every item within its length.
    pub(crate) declared_full: bool,
    /// Proved to write item `i` for every `i`.
    pub(crate) writes_every_item: bool,
    /// Proved to touch item `i` for every `i`, so it must be as long as the domain.
    pub(crate) touches_every_item: bool,
    /// Is only ever named as `name[…]`, so that can become a call.
    pub(crate) only_indexed: bool,
}

/// A program's preprocessed text, and the facts that hold for all of its variants.
#[derive(Debug, Default)]
pub(crate) struct Analysis {
    /// `enable` and the like, which must come first in the module.
    pub(super) directives: Vec<Token>,
    pub(super) main: Vec<Token>,
    pub(super) helpers: Vec<Token>,
    /// A map's expression, before it is made a statement.
    pub(super) expression: Vec<Token>,
    pub(super) names: HashSet<Arc<str>>,
    /// The module-scope names that the user's text and the layout take.
    pub(super) declared: HashSet<Arc<str>>,
    pub(crate) depends_on_subgroups: bool,
    pub(crate) fields: Vec<FieldFacts>,
    /// The entry point's size, unless gexec writes the entry point.
    workgroup_size: [u32; 3],
}

impl Analysis {
    pub(super) fn new(name: &str, spec: &Spec, subgroups: bool) -> Result<Self> {
        check_names(name, spec)?;
        let wgsl_error = |fault: Fault| fault.into_error(name, &spec.pieces);
        let mut this = Self { workgroup_size: [1; 3], ..Self::default() };
        let reflection = if spec.form == Form::Whole {
            tokenize(&spec.pieces[0].text, 0).map_err(wgsl_error)?;
            this.fields = vec![FieldFacts::default(); spec.fields.len()];
            Reflection::of_whole(name, spec, &Output::verbatim(&spec.pieces[0].text))?
        } else {
            this.read(spec, subgroups).map_err(wgsl_error)?;
            // Until naga has told otherwise, everything may be written.
            this.fields =
                vec![FieldFacts { is_writable: true, ..Default::default() }; spec.fields.len()];
            let key = VariantKey::plain(spec, subgroups);
            let module = generate::module(spec, &this, &key).map_err(wgsl_error)?;
            Reflection::of_generated(name, spec, &module)?
        };
        this.workgroup_size = reflection.workgroup_size;
        // Maps that share their helpers can be fused only while those stay equal.
        if matches!(spec.form, Form::Each | Form::Kernel) {
            rewrite::drop_unused_functions(&mut this.helpers, &this.main, &reflection.entry_point);
            this.names = &scan::names(&this.main) | &scan::names(&this.helpers);
        }
        if spec.is_per_item() {
            // A map keeps its unused helpers, which may be shared with a kernel.
            let helpers = if spec.form == Form::Each { &this.helpers[..] } else { &[] };
            advice::refuse_barriers(this.main.iter().chain(helpers)).map_err(wgsl_error)?;
        }
        this.learn(spec, &reflection);
        Ok(this)
    }

    fn read(&mut self, spec: &Spec, subgroups: bool) -> Result<(), Fault> {
        let mut constants = Constants::default();
        constants.set(SUBGROUPS, subgroups.into());
        for (name, value) in &spec.constants {
            if let Some(value) = value.as_integer() {
                constants.set(name, value);
            }
        }
        let pieces = spec.pieces.iter().enumerate().map(|(n, piece)| tokenize(&piece.text, n));
        let mut pieces = pieces.collect::<Result<Vec<_>, _>>()?;
        let scoped = pieces.iter_mut().zip(&spec.pieces).filter(|(_, piece)| piece.is_scoped);
        hide_names(scoped.map(|(tokens, _)| tokens).collect(), &spec.exports);
        for tokens in &pieces {
            constants.learn(tokens);
            self.depends_on_subgroups |= tokens.iter().any(|token| token.is(SUBGROUPS));
        }
        for (index, tokens) in pieces.iter().enumerate() {
            let mut tokens = rewrite::array_lengths(spec, preprocess(tokens, &mut constants)?);
            self.directives.extend(rewrite::take_directives(&mut tokens));
            if index == 0 { &mut self.main } else { &mut self.helpers }.extend(tokens);
        }
        if let Form::Map { inputs } = spec.form {
            self.expression = rewrite::passed_to(&spec.passed_to, std::mem::take(&mut self.main))?;
            self.main = rewrite::map_body(inputs, &self.expression)?;
        }
        self.names = &scan::names(&self.main) | &scan::names(&self.helpers);
        self.declared = scan::declared(&self.helpers);
        if spec.form == Form::Kernel {
            self.declared.extend(scan::declared(&self.main));
        }
        self.declared.extend(spec.fields.iter().map(|field| field.name.as_str().into()));
        Ok(())
    }

    fn learn(&mut self, spec: &Spec, reflection: &Reflection) {
        for (index, field) in spec.fields.iter().enumerate() {
            let writes = |source: Source| {
                reflection.bindings.iter().any(|binding| binding.source == source && binding.writes)
            };
            let coverage = coverage::of(&reflection.module, &field.name);
            self.fields[index] = FieldFacts {
                writes: writes(Source::Field(index)),
                is_writable: writes(Source::Field(index))
                    || matches!(&field.kind, FieldKind::Buffer(item) if item.has_atomics())
                    || ["store4", "push"]
                        .iter()
                        .any(|call| self.wants(&format!("{}_{call}", field.name))),
                writes_length: writes(Source::Counter(index)),
                reads_length: self.wants(&format!("{}_len", field.name)),
                declared_full: spec.overwrites.contains(&field.name),
                writes_every_item: spec.is_per_item() && coverage.writes,
                touches_every_item: spec.is_per_item() && coverage.touches,
                only_indexed: spec.form != Form::Whole
                    && rewrite::is_only_indexed(&self.main, &field.name)
                    && rewrite::is_only_indexed(&self.helpers, &field.name),
            };
        }
    }

    /// The items that one workgroup covers along each axis.
    pub(crate) fn tile(&self, spec: &Spec, default: DefaultWorkgroup) -> [u32; 3] {
        match spec.tile {
            Some(items) => [items, 1, 1],
            None if spec.is_per_item() => spec.per_item_workgroup(default),
            None => self.workgroup_size,
        }
    }

    /// Whether the program uses `name` and leaves it to gexec to declare.
    pub(super) fn wants(&self, name: &str) -> bool {
        self.names.contains(name) && !self.declared.contains(name)
    }
}

fn check_names(program: &str, spec: &Spec) -> Result<()> {
    let mut seen = HashSet::new();
    for field in &spec.fields {
        let name = field.name.as_str();
        let is_argument =
            spec.is_per_item() && matches!((name, spec.rank), ("i", _) | ("xy", 2) | ("xyz", 3));
        let is_item =
            matches!((name, spec.form), ("x", Form::Map { .. }) | ("y", Form::Map { inputs: 2 }));
        let problem = match name_problem(name) {
            Some(problem) => problem,
            None if !seen.insert(name) => "is the name of two fields",
            None if is_argument => "is the name of the item's position",
            None if is_item => "is the name of the map's item",
            None if field.kind == FieldKind::Varying => {
                let problem =
                    "a program cannot bind a `Vec` or an `Option`; use an array or a struct";
                return Err(Error::layout(program, name, problem));
            }
            None => continue,
        };
        let cure = match spec.form {
            Form::Map { .. } => "choose another name",
            _ => "change it with `#[gexec(rename = \"…\")]`",
        };
        return Err(Error::layout(program, name, format!("this {problem}; {cure}")));
    }
    for name in &spec.overwrites {
        if !seen.contains(name.as_str()) {
            return Err(Error::layout(program, name, "`overwrites` names no field of the layout"));
        }
    }
    // An override of a whole shader may be named by its numeric `@id`.
    let constants =
        spec.constants.iter().map(|(name, _)| name).filter(|_| spec.form != Form::Whole);
    for name in constants.chain(spec.aliases.iter().map(|(name, _)| name)) {
        if let Some(problem) = name_problem(name) {
            return Err(Error::invalid(
                format!("program `{program}`"),
                format!("{name:?} {problem}"),
            ));
        }
    }
    Ok(())
}
