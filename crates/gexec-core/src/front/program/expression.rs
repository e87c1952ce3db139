use crate::base::element::{GStruct, WgslType};
use crate::base::handle::{GUniform, HandleId};

/// A WGSL expression for [`Graph::map`](crate::Graph::map), with what it needs besides its item.
/// A plain `&str` converts to one.
#[derive(Clone, Debug)]
#[must_use]
pub struct Expression {
    pub(crate) source: String,
    pub(crate) passed_to: Vec<String>,
    pub(crate) helpers: Vec<String>,
    pub(crate) uniforms: Vec<(String, WgslType, HandleId)>,
}

impl Expression {
    /// An expression of the item `x` and its index `i`.
    pub fn new(source: &str) -> Self {
        source.to_owned().into()
    }

    /// Adds functions, constants and structs that the expression can use.
    pub fn helpers(mut self, source: &str) -> Self {
        self.helpers.push(source.to_owned());
        self
    }

    /// Lets the expression read `uniform` as `name`.
    pub fn uniform<T: GStruct>(mut self, name: &str, uniform: GUniform<T>) -> Self {
        self.uniforms.push((name.to_owned(), WgslType::of::<T>(), uniform.id));
        self
    }

    /// The same expression as the argument of a WGSL `function`, such as `u32` for a predicate.
    pub fn passed_to(mut self, function: &str) -> Self {
        self.passed_to.push(function.to_owned());
        self
    }
}

impl From<&str> for Expression {
    fn from(source: &str) -> Self {
        Self::new(source)
    }
}

impl From<String> for Expression {
    fn from(source: String) -> Self {
        Self { source, passed_to: Vec::new(), helpers: Vec::new(), uniforms: Vec::new() }
    }
}
