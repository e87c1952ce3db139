//! Executions without their types, and the loop that lowers them.
//!
//! A combinator never calls the recipe that it wraps. It returns a [`Step`] that says what to
//! call and what to do with the result, and [`Recipe::lower`] keeps those on the heap. Dropping
//! is flattened too. So a chain of any length needs a constant amount of stack.

use std::any::Any;
use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use crate::error::Result;
use crate::graph::Graph;

pub(super) type Value = Box<dyn Any>;
type Body = Arc<dyn Fn(&mut Graph<'_>, Rc<dyn Any>, Value) -> Result<Step> + Send + Sync>;
type Continuation = Box<dyn FnOnce(&mut Graph<'_>, Value) -> Result<Step>>;

pub(super) enum Step {
    Done(Value),
    Call(Call, Option<Continuation>),
}

pub(super) struct Call {
    pub(super) recipe: Recipe,
    pub(super) params: Rc<dyn Any>,
    pub(super) layout: Value,
}

impl Call {
    /// The callee's result is the result.
    pub(super) fn last(self) -> Step {
        Step::Call(self, None)
    }

    pub(super) fn then<R: 'static>(
        self,
        next: impl FnOnce(&mut Graph<'_>, R) -> Result<Step> + 'static,
    ) -> Step {
        Step::Call(self, Some(Box::new(|graph, result| next(graph, unbox(result)))))
    }
}

/// `GExecution`'s type parameters guarantee the type.
pub(super) fn unbox<T: 'static>(value: Value) -> T {
    *value.downcast().expect("an execution's value has the type in its signature")
}

/// `None` only while it is being dropped.
#[derive(Clone)]
pub(super) struct Recipe(Option<Body>);

impl Recipe {
    pub(super) fn new<P: 'static, L: 'static>(
        body: impl Fn(&mut Graph<'_>, Rc<P>, L) -> Result<Step> + Send + Sync + 'static,
    ) -> Self {
        Self(Some(Arc::new(move |graph, params, layout| {
            let params = params.downcast().expect("parameters have the type in the signature");
            body(graph, params, unbox(layout))
        })))
    }

    pub(super) fn lower(graph: &mut Graph<'_>, call: Call) -> Result<Value> {
        let mut pending: Vec<Continuation> = Vec::new();
        let mut step = call.last();
        loop {
            step = match step {
                Step::Call(Call { recipe, params, layout }, next) => {
                    pending.extend(next);
                    recipe.0.as_ref().expect("a recipe in use has a body")(graph, params, layout)?
                }
                Step::Done(value) => match pending.pop() {
                    Some(next) => next(graph, value)?,
                    None => return Ok(value),
                },
            };
        }
    }
}

thread_local! {
    /// The bodies that the outermost drop on this thread has yet to free, while there is one.
    static UNDROPPED: RefCell<Option<Vec<Body>>> = const { RefCell::new(None) };
}

impl Drop for Recipe {
    fn drop(&mut self) {
        let mut body = self.0.take();
        let outermost = UNDROPPED.try_with(|undropped| {
            let mut undropped = undropped.borrow_mut();
            let outermost = undropped.is_none();
            undropped.get_or_insert_default().extend(body.take());
            outermost
        });
        if outermost == Ok(true) {
            while let Some(body) = UNDROPPED.with_borrow_mut(|list| list.as_mut()?.pop()) {
                drop(body);
            }
            UNDROPPED.set(None);
        }
    }
}
