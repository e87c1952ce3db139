//! The operations that are wrong on the two words of a 64-bit number, and their cures.

use naga::{BinaryOperator, MathFunction, SubgroupOperation};

use crate::base::element::WideNumber;

#[derive(Clone, Copy, Debug)]
pub(super) struct Operation {
    /// What the user wrote, such as `+`.
    written: &'static str,
    /// The library's functions that replace it for integers, without the `u64_` or `i64_`.
    replacements: &'static [&'static str],
}

impl Operation {
    pub(super) fn of_binary(operator: BinaryOperator) -> Option<Self> {
        let (written, replacements): (_, &[_]) = match operator {
            BinaryOperator::Add => ("+", &["add"]),
            BinaryOperator::Subtract => ("-", &["sub"]),
            BinaryOperator::Multiply => ("*", &["mul"]),
            BinaryOperator::Divide => ("/", &["div"]),
            BinaryOperator::Modulo => ("%", &["rem"]),
            BinaryOperator::ShiftLeft => ("<<", &["shl"]),
            BinaryOperator::ShiftRight => (">>", &["shr"]),
            BinaryOperator::Less => ("<", &["less"]),
            BinaryOperator::LessEqual => ("<=", &["less"]),
            BinaryOperator::Greater => (">", &["less"]),
            BinaryOperator::GreaterEqual => (">=", &["less"]),
            _ => return None,
        };
        Some(Self { written, replacements })
    }

    pub(super) fn of_math(function: MathFunction) -> Option<Self> {
        let (written, replacements): (_, &[_]) = match function {
            MathFunction::Min => ("min", &["min"]),
            MathFunction::Max => ("max", &["max"]),
            MathFunction::Clamp => ("clamp", &["min", "max"]),
            MathFunction::Abs => ("abs", &["abs"]),
            _ => return None,
        };
        Some(Self { written, replacements })
    }

    pub(super) fn of_subgroup(operation: SubgroupOperation) -> Option<Self> {
        let (written, replacements): (_, &[_]) = match operation {
            SubgroupOperation::Add => ("subgroupAdd", &["add"]),
            SubgroupOperation::Mul => ("subgroupMul", &["mul"]),
            SubgroupOperation::Min => ("subgroupMin", &["min"]),
            SubgroupOperation::Max => ("subgroupMax", &["max"]),
            _ => return None,
        };
        Some(Self { written, replacements })
    }

    /// What is wrong with this operation on a `number`, and the cure. It gives `None` for `abs` of an
    /// unsigned number, which is right. A whole shader has no library, and can declare WGSL's own type.
    pub(super) fn advice(self, number: WideNumber, is_whole_shader: bool) -> Option<String> {
        let (written, name) = (self.written, number.name());
        let cure = match number {
            WideNumber::Unsigned if written == "abs" => return None,
            _ if is_whole_shader => {
                "work on its words `.x` and `.y`, or write a `kernel` program, which has functions \
                 for 64-bit numbers"
                    .to_owned()
            }
            WideNumber::Float => {
                "compute between `to_f64` and `from_f64`, which need `SHADER_F64`".to_owned()
            }
            WideNumber::Unsigned | WideNumber::Signed => {
                let functions = self.replacements.iter().map(|each| format!("`{name}_{each}`"));
                format!("use {}", Vec::from_iter(functions).join(" and "))
            }
        };
        Some(format!(
            "`{written}` takes each word of this `{name}` on its own, because WGSL sees a \
             `vec2<u32>`; {cure}, or write `.xy` after it if that is meant"
        ))
    }
}
