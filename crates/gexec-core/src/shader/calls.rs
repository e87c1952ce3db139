//! The functions that an entry point can reach, from naga's module.

use std::collections::HashSet;

use naga::{Block, Expression, Function, Handle, Module, Statement};

use crate::wgsl::inner_blocks;

/// An entry point, and all functions that it calls, directly or not.
pub(super) struct ReachedFunctions<'a> {
    module: &'a Module,
    functions: Vec<&'a Function>,
}

impl<'a> ReachedFunctions<'a> {
    pub(super) fn new(module: &'a Module, entry_point: &str) -> Self {
        let entries = module.entry_points.iter().filter(|entry| entry.name == entry_point);
        let mut unvisited: Vec<&Function> = entries.map(|entry| &entry.function).collect();
        let (mut functions, mut seen) = (Vec::new(), HashSet::new());
        while let Some(function) = unvisited.pop() {
            functions.push(function);
            for_each_call(&function.body, &mut |callee| {
                if seen.insert(callee) {
                    unvisited.push(&module.functions[callee]);
                }
            });
        }
        Self { module, functions }
    }

    pub(super) fn contains(&self, name: &str) -> bool {
        self.functions.iter().any(|function| function.name.as_deref() == Some(name))
    }

    /// The names of those whose own body mentions the module-scope `variable`.
    pub(super) fn users_of(&self, variable: &str) -> impl Iterator<Item = &'a str> {
        let is_variable = move |expression: &Expression| {
            matches!(*expression, Expression::GlobalVariable(global)
                if self.module.global_variables[global].name.as_deref() == Some(variable))
        };
        let is_user = move |function: &&&Function| {
            function.expressions.iter().any(|(_, expression)| is_variable(expression))
        };
        self.functions.iter().filter(is_user).filter_map(|function| function.name.as_deref())
    }
}

fn for_each_call(block: &Block, visit: &mut impl FnMut(Handle<Function>)) {
    for statement in block {
        if let Statement::Call { function, .. } = *statement {
            visit(function);
        }
        for inner in inner_blocks(statement) {
            for_each_call(inner, visit);
        }
    }
}
