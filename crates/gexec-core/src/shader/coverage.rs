//! Proves what an `each` program does with a field in every invocation.
//!
//! naga tells whether a buffer is written, not whether all of it is. The proof here is the
//! simplest that covers real programs: the access is outside every loop, it is in both branches of
//! each `if` round it, and nothing before it can return.

use naga::{Block, Expression, Function, Handle, Literal, Module, Statement};

use super::entry::ITEM_FUNCTION;
use crate::wgsl::inner_blocks;

/// The body of a per-item program.
pub(super) struct ItemBody<'a> {
    module: &'a Module,
    function: &'a Function,
}

impl<'a> ItemBody<'a> {
    /// It is `None` for a kernel or a whole shader.
    pub(super) fn of(module: &'a Module) -> Option<Self> {
        Self::named(module, ITEM_FUNCTION)
    }

    /// The function `name`, whose first parameter is the index of an item.
    pub(super) fn named(module: &'a Module, name: &str) -> Option<Self> {
        let mut functions = module.functions.iter().map(|(_, function)| function);
        let function = functions.find(|function| function.name.as_deref() == Some(name))?;
        Some(Self { module, function })
    }

    /// Whether it reaches `buffer[i]` outside every branch.
    pub(super) fn touches_item(&self, buffer: &str) -> bool {
        let touches = |statement: &Statement| match statement {
            Statement::Emit(range) => range.clone().any(|each| self.is_own_item(each, buffer)),
            _ => false,
        };
        search(&self.function.body, Branches::Skip, &touches) == Outcome::Found
    }

    /// Whether it assigns `buffer[i]`.
    pub(super) fn writes_item(&self, buffer: &str) -> bool {
        self.always_stores(|pointer| self.is_own_item(pointer, buffer))
    }

    /// How many items from the start of `buffer` it assigns by constant indices.
    pub(super) fn first_items_written(&self, buffer: &str) -> u32 {
        let is_written = |&item: &u32| {
            self.always_stores(|pointer| match self.function.expressions[pointer] {
                Expression::AccessIndex { base, index } => {
                    index == item && self.is_global(base, buffer)
                }
                _ => false,
            })
        };
        (0..u32::MAX).take_while(is_written).count() as u32
    }

    /// Whether it stores to `texture` at `xy` or `xyz`, or to an array at `xyz.xy, xyz.z`.
    pub(super) fn writes_texel(&self, texture: &str) -> bool {
        self.always(|statement| match *statement {
            Statement::ImageStore { image, coordinate, array_index, .. } => {
                let is_own_position = match array_index {
                    Some(layer) => self.are_own_texel_and_layer(coordinate, layer),
                    None => self.is_argument(coordinate, 1),
                };
                self.is_global(image, texture) && is_own_position
            }
            _ => false,
        })
    }

    fn are_own_texel_and_layer(
        &self,
        texel: Handle<Expression>,
        layer: Handle<Expression>,
    ) -> bool {
        use naga::SwizzleComponent::{X, Y};
        match (&self.function.expressions[texel], &self.function.expressions[layer]) {
            (
                &Expression::Swizzle { vector, pattern: [X, Y, ..], .. },
                &Expression::AccessIndex { base, index: 2 },
            ) => self.is_argument(vector, 1) && self.is_argument(base, 1),
            _ => false,
        }
    }

    /// Whether it calls the function `set_len`, and the module only ever calls that with zero.
    pub(super) fn sets_length_to_zero(&self, set_len: &str) -> bool {
        let length_in = |statement: &Statement| match statement {
            Statement::Call { function, arguments, .. }
                if self.module.functions[*function].name.as_deref() == Some(set_len) =>
            {
                arguments.first().copied()
            }
            _ => None,
        };
        let sets_another_length = |function: &Function| {
            let is_zero = |length| {
                matches!(function.expressions[length], Expression::Literal(Literal::U32(0)))
            };
            let is_other_call = |each: &Statement| length_in(each).is_some_and(|n| !is_zero(n));
            function.body.iter().any(|statement| contains(statement, &is_other_call))
        };
        self.always(|statement| length_in(statement).is_some())
            && !self.module.functions.iter().any(|(_, function)| sets_another_length(function))
    }

    fn always(&self, is_wanted: impl Fn(&Statement) -> bool) -> bool {
        search(&self.function.body, Branches::Enter, &is_wanted) == Outcome::Found
    }

    fn always_stores(&self, is_wanted: impl Fn(Handle<Expression>) -> bool) -> bool {
        self.always(|each| matches!(*each, Statement::Store { pointer, .. } if is_wanted(pointer)))
    }

    fn is_own_item(&self, expression: Handle<Expression>, buffer: &str) -> bool {
        matches!(self.function.expressions[expression], Expression::Access { base, index }
            if self.is_argument(index, 0) && self.is_global(base, buffer))
    }

    fn is_argument(&self, expression: Handle<Expression>, position: u32) -> bool {
        self.function.expressions[expression] == Expression::FunctionArgument(position)
    }

    fn is_global(&self, expression: Handle<Expression>, name: &str) -> bool {
        matches!(self.function.expressions[expression], Expression::GlobalVariable(global)
            if self.module.global_variables[global].name.as_deref() == Some(name))
    }
}

/// Whether a search counts a statement that is in both branches of an `if`.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Branches {
    Enter,
    Skip,
}

/// What holds for all paths through a block, from the weakest to the strongest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Outcome {
    /// A path may return before it meets a wanted statement.
    MayReturn,
    /// Each path meets one, or reaches the end of the block.
    GoesOn,
    /// Each path meets one.
    Found,
}

fn search(block: &Block, branches: Branches, is_wanted: &impl Fn(&Statement) -> bool) -> Outcome {
    let outcome_of = |statement: &Statement| match statement {
        _ if is_wanted(statement) => Outcome::Found,
        Statement::Block(inner) => search(inner, branches, is_wanted),
        Statement::If { accept, reject, .. } if branches == Branches::Enter => {
            search(accept, branches, is_wanted).min(search(reject, branches, is_wanted))
        }
        _ if may_return(statement) => Outcome::MayReturn,
        _ => Outcome::GoesOn,
    };
    let mut outcomes = block.iter().map(outcome_of);
    outcomes.find(|&outcome| outcome != Outcome::GoesOn).unwrap_or(Outcome::GoesOn)
}

fn may_return(statement: &Statement) -> bool {
    contains(statement, &|each| matches!(each, Statement::Return { .. } | Statement::Kill))
}

/// Whether `statement` is wanted, or has a wanted statement at any depth.
fn contains(statement: &Statement, is_wanted: &impl Fn(&Statement) -> bool) -> bool {
    is_wanted(statement)
        || inner_blocks(statement).into_iter().flatten().any(|inner| contains(inner, is_wanted))
}
