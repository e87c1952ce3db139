//! Executions without their types, and the loop that traces them.
//!
//! A combinator never calls the recipe that it wraps. It returns a [`Next`] that says what to
//! call and what to do with the result, and [`Recipe::trace`] keeps those on the heap. Dropping
//! is flattened too. So a chain of any length needs a constant amount of stack.

use std::any::Any;
use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use crate::base::error::Result;
use crate::front::graph::Graph;

pub(super) type AnyLayout = Box<dyn Any>;
type Body = Arc<dyn Fn(&mut Graph<'_>, Rc<dyn Any>, AnyLayout) -> Result<Next> + Send + Sync>;
type Continuation = Box<dyn FnOnce(&mut Graph<'_>, AnyLayout) -> Result<Next>>;

pub(super) enum Next {
    Done(AnyLayout),
    Call(Call, Option<Continuation>),
}

pub(super) struct Call {
    pub(super) recipe: Recipe,
    pub(super) params: Rc<dyn Any>,
    pub(super) layout: AnyLayout,
}

impl Call {
    /// The callee's result is the result.
    pub(super) fn last(self) -> Next {
        Next::Call(self, None)
    }

    pub(super) fn then<R: 'static>(
        self,
        next: impl FnOnce(&mut Graph<'_>, R) -> Result<Next> + 'static,
    ) -> Next {
        Next::Call(self, Some(Box::new(|graph, result| next(graph, unbox(result)))))
    }
}

/// `GExecution`'s type parameters guarantee the type.
pub(super) fn unbox<T: 'static>(value: AnyLayout) -> T {
    *value.downcast().expect("an execution's value has the type in its signature")
}

/// `None` only while it is being dropped.
#[derive(Clone)]
pub(super) struct Recipe(Option<Body>);

impl Recipe {
    pub(super) fn new<P: 'static, L: 'static>(
        body: impl Fn(&mut Graph<'_>, Rc<P>, L) -> Result<Next> + Send + Sync + 'static,
    ) -> Self {
        Self(Some(Arc::new(move |graph, params, layout| {
            let params = params.downcast().expect("parameters have the type in the signature");
            body(graph, params, unbox(layout))
        })))
    }

    pub(super) fn trace(graph: &mut Graph<'_>, call: Call) -> Result<AnyLayout> {
        let mut pending: Vec<Continuation> = Vec::new();
        let mut next = call.last();
        loop {
            next = match next {
                Next::Call(Call { recipe, params, layout }, continuation) => {
                    pending.extend(continuation);
                    recipe.0.as_ref().expect("a recipe in use has a body")(graph, params, layout)?
                }
                Next::Done(value) => match pending.pop() {
                    Some(continuation) => continuation(graph, value)?,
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
        // Most recipes are clones, and dropping one frees nothing.
        if body.as_ref().is_some_and(|body| Arc::strong_count(body) > 1) {
            return;
        }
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
