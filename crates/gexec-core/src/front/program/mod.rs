//! Programs: one kernel each.

mod builder;
mod expression;
mod extent;

use std::fmt;
use std::ops::Deref;
use std::sync::Arc;

pub use builder::ProgramBuilder;
pub use expression::Expression;
pub(crate) use expression::NamedInput;
pub(crate) use extent::ExtentKind;
pub use extent::{Domain, Extent};

use crate::base::error::Result;
use crate::files::Recipe;
use crate::front::execution::{GExecution, IntoExecution, Params};
use crate::front::layout::{GLayout, Visitor};
use crate::shader::Shader;

type Over<P, L> = Arc<dyn Fn(&P, &L) -> Extent + Send + Sync>;

/// Where a program's shader comes from.
enum Code {
    Fixed(Arc<Shader>),
    /// Each plan makes it from its own versions of the files.
    InFiles(Box<Recipe>),
}

/// One kernel, with parameters `P` and the layout `L`. It is checked when it is made, which
/// needs no device. A program with [files](crate::ShaderFiles) is checked when a plan is compiled.
///
/// [`ProgramBuilder`] describes the three forms and what WGSL can use in them. A program is also
/// the [`GExecution`] that runs it and gives its layout, and has all the methods of one.
pub struct GProgram<P, L> {
    name: Arc<str>,
    execution: GExecution<P, L>,
}

impl<P: Params, L: GLayout> GProgram<P, L> {
    fn from_parts(name: Arc<str>, code: Code, over: Over<P, L>) -> Self {
        let node = name.clone();
        let execution = GExecution::build(move |graph, params, layout| {
            let shader = match &code {
                Code::Fixed(shader) => shader,
                Code::InFiles(recipe) => &graph.files.shader(&node, recipe)?,
            };
            graph.add_node(&node, shader, over(params, &layout), Visitor::of(&layout))?;
            Ok(layout)
        });
        Self { name, execution }
    }

    /// Starts a program. `name` is what errors, profiles and GPU debuggers call it.
    pub fn builder(name: &str) -> ProgramBuilder<P, L> {
        ProgramBuilder::new(name)
    }

    /// A program that runs `body` for each item of `over`: short for [`ProgramBuilder::each`].
    pub fn each<D: Domain>(
        name: &str,
        over: impl Fn(&L) -> D + Send + Sync + 'static,
        body: &str,
    ) -> Result<Self> {
        Self::builder(name).over(move |_, layout| over(layout)).each(body)
    }

    /// The program's name.
    pub fn name(&self) -> &str {
        &self.name
    }
}

impl<P, L> Clone for GProgram<P, L> {
    fn clone(&self) -> Self {
        Self { name: self.name.clone(), execution: self.execution.clone() }
    }
}

impl<P, L> Deref for GProgram<P, L> {
    type Target = GExecution<P, L>;

    fn deref(&self) -> &GExecution<P, L> {
        &self.execution
    }
}

impl<P, L> fmt::Debug for GProgram<P, L> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("GProgram").field(&self.name).finish()
    }
}

impl<P: Params, L: GLayout> IntoExecution for GProgram<P, L> {
    type Params = P;
    type Layout = L;
    type Output = L;

    fn into_execution(self) -> GExecution<P, L> {
        self.execution
    }
}
