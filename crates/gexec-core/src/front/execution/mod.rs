//! Executions: recipes that add nodes to a graph.

mod recipe;

use std::fmt;
use std::marker::PhantomData;
use std::rc::Rc;
use std::sync::Arc;

use recipe::{Call, Next, Recipe, unbox};

use crate::base::error::Result;
use crate::front::graph::{Flag, Graph, check_discard};
use crate::front::layout::{GLayout, Visitor};

/// The parameters of an execution: any value that can be kept and shared. They shape the graph,
/// and are fixed when it is compiled.
pub trait Params: Clone + Send + Sync + 'static {}

impl<P: Clone + Send + Sync + 'static> Params for P {}

/// A program, an execution, or a reference to either.
pub trait IntoExecution {
    /// The parameters that it takes.
    type Params: Params;
    /// The layout that it takes.
    type Layout: GLayout;
    /// The layout that it gives.
    type Output: GLayout;

    /// The execution. For a program, its result is its layout.
    fn into_execution(self) -> GExecution<Self::Params, Self::Layout, Self::Output>;
}

impl<E: IntoExecution + Clone> IntoExecution for &E {
    type Params = E::Params;
    type Layout = E::Layout;
    type Output = E::Output;

    fn into_execution(self) -> GExecution<E::Params, E::Layout, E::Output> {
        self.clone().into_execution()
    }
}

/// A recipe that takes parameters `P` and a layout `L`, adds nodes to a graph, and gives the
/// layout `R`.
///
/// It is immutable, cheap to clone, and needs no device. Its closures run when it is
/// [compiled](Self::compile), and again when a capacity changes; they see handles, never values
/// on the GPU. A plan gives the result of running the nodes one at a time in the order written.
#[must_use = "an execution does nothing until it is compiled and run"]
pub struct GExecution<P, L, R = L> {
    recipe: Recipe,
    types: PhantomData<fn(P, L) -> R>,
}

fn done(value: impl GLayout) -> Result<Next> {
    Ok(Next::Done(Box::new(value)))
}

impl<P: Params, L: GLayout> GExecution<P, L> {
    /// The execution that does nothing, and gives its layout.
    pub fn new() -> Self {
        Self::build(|_, _, layout| Ok(layout))
    }

    /// An execution in plain Rust: `build` adds programs and transients to the [`Graph`], with
    /// loops and `?` as it likes.
    pub fn build<R: GLayout>(
        build: impl Fn(&mut Graph<'_>, &P, L) -> Result<R> + Send + Sync + 'static,
    ) -> GExecution<P, L, R> {
        GExecution::from_recipe(move |graph, params, layout| done(build(graph, &params, layout)?))
    }

    /// Runs this `count` times, each on the result of the last. See [`Graph::repeat`].
    pub fn repeat(&self, count: impl Fn(&P) -> u32 + Send + Sync + 'static) -> Self {
        let body = self.clone();
        Self::build(move |graph, params, layout| {
            let count = count(params);
            graph.uniform_loop(count, |graph| {
                graph.repeat(count, layout, |graph, state| graph.add_with(&body, params, state))
            })
        })
    }

    /// Runs this until `done` is set, at most `max` times. See [`Graph::repeat_until`].
    pub fn repeat_until<F: Into<Flag>>(
        &self,
        max: impl Fn(&P) -> u32 + Send + Sync + 'static,
        done: impl Fn(&L) -> F + Send + Sync + 'static,
    ) -> Self {
        let body = self.clone();
        Self::build(move |graph, params, layout| {
            let (max, body) =
                (max(params), |graph: &mut Graph<'_>, state| graph.add_with(&body, params, state));
            graph.uniform_loop(max, |graph| graph.repeat_until(max, layout, &done, body))
        })
    }

    /// Runs this only if `flag` is set. See [`Graph::when`].
    pub fn when<F: Into<Flag>>(&self, flag: impl Fn(&L) -> F + Send + Sync + 'static) -> Self {
        let body = self.clone();
        Self::build(move |graph, params, layout| {
            graph.when(flag(&layout), layout, |graph, state| graph.add_with(&body, params, state))
        })
    }
}

impl<P: Params, L: GLayout, R: GLayout> GExecution<P, L, R> {
    fn from_recipe(
        body: impl Fn(&mut Graph<'_>, Rc<P>, L) -> Result<Next> + Send + Sync + 'static,
    ) -> Self {
        Self { recipe: Recipe::new(body), types: PhantomData }
    }

    fn call(&self, params: Rc<P>, layout: L) -> Call {
        Call { recipe: self.recipe.clone(), params, layout: Box::new(layout) }
    }

    /// Runs this, and hands its inputs and its result to `next`.
    fn and_then<R2: GLayout>(
        &self,
        next: impl Fn(&mut Graph<'_>, Rc<P>, L, R) -> Result<Next> + Send + Sync + 'static,
    ) -> GExecution<P, L, R2> {
        let (first, next) = (self.clone(), Arc::new(next));
        GExecution::from_recipe(move |_, params: Rc<P>, layout: L| {
            let (call, next) = (first.call(params.clone(), layout.clone()), next.clone());
            Ok(call.then(move |graph, result| next(graph, params, layout, result)))
        })
    }

    pub(crate) fn trace(&self, graph: &mut Graph<'_>, params: P, layout: L) -> Result<R> {
        Recipe::trace(graph, self.call(Rc::new(params), layout)).map(unbox)
    }

    /// Runs `program`, or any execution, after this, and keeps this one's result. The closures
    /// pick its parameters and its layout from this execution's.
    ///
    /// If `program` returns a buffer that it made, compiling fails with
    /// [`Error::DiscardedOutput`](crate::Error::DiscardedOutput).
    pub fn add_program<E: IntoExecution>(
        &self,
        program: E,
        params: impl Fn(&P) -> E::Params + Send + Sync + 'static,
        layout: impl Fn(&L) -> E::Layout + Send + Sync + 'static,
    ) -> Self {
        let program = program.into_execution();
        self.and_then(move |graph, outer_params, outer_layout, result| {
            let earlier_stores = graph.tracer.builder.ir.stores.len();
            let call = program.call(Rc::new(params(&outer_params)), layout(&outer_layout));
            Ok(call.then(move |graph, output: E::Output| {
                check_discard(&graph.tracer, &Visitor::of(&output), earlier_stores)?;
                done(result)
            }))
        })
    }

    /// Changes the result: picks or rearranges handles. It adds no work; to compute on items,
    /// see [`Graph::map`].
    pub fn map<R2: GLayout>(
        &self,
        f: impl Fn(R) -> R2 + Send + Sync + 'static,
    ) -> GExecution<P, L, R2> {
        self.and_then(move |_, _, _, result| done(f(result)))
    }

    /// Runs the execution that `f` chooses from the parameters and this one's result, on this
    /// one's layout.
    pub fn flat_map<E: IntoExecution<Params = P, Layout = L>>(
        &self,
        f: impl Fn(&P, R) -> E + Send + Sync + 'static,
    ) -> GExecution<P, L, E::Output> {
        self.and_then(move |_, params, layout, result| {
            Ok(f(&params, result).into_execution().call(params, layout).last())
        })
    }

    /// Runs `next` on this one's result.
    pub fn then<E: IntoExecution<Params = P, Layout = R>>(
        &self,
        next: E,
    ) -> GExecution<P, L, E::Output> {
        let next = next.into_execution();
        self.and_then(move |_, params, _, result| Ok(next.call(params, result).last()))
    }

    /// Runs `other` after this on the same layout, and gives both results.
    pub fn zip<E: IntoExecution<Params = P, Layout = L>>(
        &self,
        other: E,
    ) -> GExecution<P, L, (R, E::Output)> {
        let other = other.into_execution();
        self.and_then(move |_, params, layout, first| {
            Ok(other.call(params, layout).then(|_, second: E::Output| done((first, second))))
        })
    }

    /// Takes another layout, from which `f` picks this one's.
    pub fn contramap<L2: GLayout>(
        &self,
        f: impl Fn(&L2) -> L + Send + Sync + 'static,
    ) -> GExecution<P, L2, R> {
        let inner = self.clone();
        GExecution::from_recipe(move |_, params, layout| Ok(inner.call(params, f(&layout)).last()))
    }

    /// Takes other parameters, from which `f` makes this one's.
    pub fn contramap_params<P2: Params>(
        &self,
        f: impl Fn(&P2) -> P + Send + Sync + 'static,
    ) -> GExecution<P2, L, R> {
        let inner = self.clone();
        GExecution::from_recipe(move |_, params, layout| {
            Ok(inner.call(Rc::new(f(&params)), layout).last())
        })
    }

    /// Groups this one's nodes under `name`, so that a node `blur` becomes `name/blur` in errors,
    /// reports and profiles.
    pub fn named(&self, name: &str) -> Self {
        let (inner, name) = (self.clone(), Arc::<str>::from(name));
        Self::from_recipe(move |graph, params, layout| {
            graph.tracer.builder.open_group(&name);
            Ok(inner.call(params, layout).then(|graph, result: R| {
                graph.tracer.builder.naming.close();
                done(result)
            }))
        })
    }
}

impl<L: GLayout, R: GLayout> GExecution<(), L, R> {
    /// Takes any parameters and ignores them, so that it can follow an execution that has some.
    pub fn ignore_params<P: Params>(&self) -> GExecution<P, L, R> {
        self.contramap_params(|_| ())
    }
}

impl<P: Params, L: GLayout, R: GLayout> IntoExecution for GExecution<P, L, R> {
    type Params = P;
    type Layout = L;
    type Output = R;

    fn into_execution(self) -> Self {
        self
    }
}

impl<P: Params, L: GLayout> Default for GExecution<P, L> {
    fn default() -> Self {
        Self::new()
    }
}

impl<P, L, R> Clone for GExecution<P, L, R> {
    fn clone(&self) -> Self {
        Self { recipe: self.recipe.clone(), types: PhantomData }
    }
}

impl<P, L, R> fmt::Debug for GExecution<P, L, R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("GExecution").finish_non_exhaustive()
    }
}
