//! Follows 64-bit numbers through a module, to the operations that treat their words apart.
//!
//! A variable has the marks of all that is ever stored in it. A function is followed once for each set
//! of marks that it is called with, so a helper that also passes real pairs along does not mark those.

use naga::{
    AddressSpace, BinaryOperator, Block, Expression, Function, Handle, Module, Span, Statement,
    TypeInner, UnaryOperator,
};

use super::marks::{Index, Marks, Sources};
use super::operation::Operation;
use crate::base::FastMap;
use crate::base::element::WideNumber;
use crate::wgsl::inner_blocks;

/// An operation on a whole 64-bit number.
pub(super) struct Misuse {
    pub(super) span: Span,
    pub(super) operation: Operation,
    pub(super) number: WideNumber,
}

/// Each misuse that `entry_point` reaches, some of them more than once.
pub(super) fn misuses(module: &Module, entry_point: &str, sources: Sources) -> Vec<Misuse> {
    let Some(entry) = module.entry_points.iter().find(|entry| entry.name == entry_point) else {
        return Vec::new();
    };
    let (results, misuses) = (FastMap::default(), Vec::new());
    let mut flow = Flow { module, sources, results, misuses, has_new_global_marks: true };
    while std::mem::take(&mut flow.has_new_global_marks) {
        flow.results.clear();
        flow.follow(&entry.function, &[]);
    }
    flow.misuses
}

struct Flow<'a> {
    module: &'a Module,
    sources: Sources,
    /// What each function gives for the arguments with which it has been followed.
    results: FastMap<(Handle<Function>, Vec<Marks>), Marks>,
    misuses: Vec<Misuse>,
    has_new_global_marks: bool,
}

/// One call of a function.
struct Frame<'a> {
    function: &'a Function,
    arguments: &'a [Marks],
    /// By the index of each expression.
    values: Vec<Marks>,
    /// By the index of each local variable.
    locals: Vec<Marks>,
    result: Marks,
    has_new_local_marks: bool,
}

impl Flow<'_> {
    /// Records the misuses in `function`, and gives the marks of its result.
    fn follow(&mut self, function: &Function, arguments: &[Marks]) -> Marks {
        let mut frame = Frame {
            function,
            arguments,
            values: vec![Marks::default(); function.expressions.len()],
            locals: vec![Marks::default(); function.local_variables.len()],
            result: Marks::default(),
            has_new_local_marks: true,
        };
        // A loop can carry a mark back to an earlier statement.
        while std::mem::take(&mut frame.has_new_local_marks) {
            self.follow_block(&mut frame, &function.body);
        }
        frame.result
    }

    fn follow_block(&mut self, frame: &mut Frame<'_>, block: &Block) {
        for (statement, &span) in block.span_iter() {
            match *statement {
                Statement::Emit(ref range) => {
                    for expression in range.clone() {
                        frame.values[expression.index()] = self.evaluate(frame, expression);
                    }
                }
                Statement::Store { pointer, value } => {
                    self.store(frame, pointer, self.marks(frame, value).clone());
                }
                Statement::Return { value: Some(value) } => {
                    let marks = self.marks(frame, value).clone();
                    frame.result.add(&marks);
                }
                Statement::Call { function, ref arguments, result } => {
                    let arguments = arguments.iter().map(|&each| self.marks(frame, each).clone());
                    let marks = self.call(function, arguments.collect());
                    if let Some(result) = result {
                        frame.values[result.index()] = marks;
                    }
                }
                Statement::WorkGroupUniformLoad { pointer: value, result }
                | Statement::SubgroupGather { argument: value, result, .. } => {
                    frame.values[result.index()] = self.marks(frame, value).clone();
                }
                Statement::SubgroupCollectiveOperation { op, argument, .. } => {
                    self.check(frame, Operation::of_subgroup(op), &[argument], span);
                }
                _ => {}
            }
            for inner in inner_blocks(statement) {
                self.follow_block(frame, inner);
            }
        }
    }

    fn call(&mut self, handle: Handle<Function>, mut arguments: Vec<Marks>) -> Marks {
        let function = &self.module.functions[handle];
        if let Some(result) = Marks::of_library_result(self.module, function) {
            return result;
        }
        for (position, argument) in arguments.iter_mut().enumerate() {
            if let Some(declared) = self.sources.parameters.get(&(handle.index(), position)) {
                argument.add(declared);
            }
        }
        let key = (handle, arguments);
        if let Some(result) = self.results.get(&key) {
            return result.clone();
        }
        let result = self.follow(function, &key.1);
        self.results.insert(key, result.clone());
        result
    }

    /// The marks of an expression that has been evaluated, or that needs no evaluating.
    fn marks<'m>(&'m self, frame: &'m Frame<'_>, expression: Handle<Expression>) -> &'m Marks {
        let evaluated = &frame.values[expression.index()];
        match frame.function.expressions[expression] {
            Expression::FunctionArgument(at) => {
                frame.arguments.get(at as usize).unwrap_or(evaluated)
            }
            Expression::GlobalVariable(variable) => &self.sources.globals[variable.index()],
            Expression::LocalVariable(variable) => &frame.locals[variable.index()],
            _ => evaluated,
        }
    }

    fn evaluate(&mut self, frame: &Frame<'_>, expression: Handle<Expression>) -> Marks {
        use BinaryOperator::{And, ExclusiveOr, InclusiveOr};
        let span = frame.function.expressions.get_span(expression);
        let mut marks = Marks::default();
        match frame.function.expressions[expression] {
            Expression::Access { base, .. } => marks = self.marks(frame, base).part(Index::Any),
            Expression::AccessIndex { base, index } => {
                marks = self.marks(frame, base).part(Index::Constant(index));
            }
            Expression::Compose { ty, ref components }
                if !matches!(self.module.types[ty].inner, TypeInner::Vector { .. }) =>
            {
                for (index, &component) in (0..).zip(components) {
                    marks.add(&self.marks(frame, component).placed_at(Index::Constant(index)));
                }
            }
            Expression::Load { pointer: operand }
            | Expression::Unary { op: UnaryOperator::BitwiseNot, expr: operand } => {
                marks.add(self.marks(frame, operand));
            }
            Expression::Select { accept: left, reject: right, .. }
            | Expression::Binary { op: And | ExclusiveOr | InclusiveOr, left, right } => {
                marks.add(self.marks(frame, left));
                marks.add(self.marks(frame, right));
            }
            Expression::Binary { op, left, right } => {
                self.check(frame, Operation::of_binary(op), &[left, right], span);
            }
            Expression::Math { fun, arg, arg1, arg2, .. } => {
                let operands = [arg, arg1.unwrap_or(arg), arg2.unwrap_or(arg)];
                self.check(frame, Operation::of_math(fun), &operands, span);
            }
            _ => {}
        }
        marks
    }

    /// Records a misuse if there is an `operation` and one of its `operands` is a 64-bit number.
    fn check(
        &mut self,
        frame: &Frame<'_>,
        operation: Option<Operation>,
        operands: &[Handle<Expression>],
        span: Span,
    ) {
        let number = operands.iter().find_map(|&operand| self.marks(frame, operand).whole());
        if let (Some(operation), Some(number)) = (operation, number) {
            self.misuses.push(Misuse { span, operation, number });
        }
    }

    /// Adds `marks` to the variable that `pointer` leads into. A buffer keeps those of its Rust type.
    fn store(&mut self, frame: &mut Frame<'_>, pointer: Handle<Expression>, marks: Marks) {
        match frame.function.expressions[pointer] {
            Expression::Access { base, .. } => self.store(frame, base, marks.placed_at(Index::Any)),
            Expression::AccessIndex { base, index } => {
                self.store(frame, base, marks.placed_at(Index::Constant(index)));
            }
            Expression::LocalVariable(variable) => {
                frame.has_new_local_marks |= frame.locals[variable.index()].add(&marks);
            }
            Expression::GlobalVariable(variable) => {
                let space = self.module.global_variables[variable].space;
                if matches!(space, AddressSpace::Private | AddressSpace::WorkGroup) {
                    self.has_new_global_marks |= self.sources.globals[variable.index()].add(&marks);
                }
            }
            _ => {}
        }
    }
}
