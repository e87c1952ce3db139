use std::hash::Hash;

use gexec::{GLayout, GStruct, Params, ProgramBuilder, WgslType, bytemuck};

use crate::elementwise;
use crate::number::{Kind, Number};
use crate::stock::words_of;

/// How a scan or a reduction combines two items: an associative operation and its identity.
///
/// ```
/// use gexec::prelude::*;
///
/// # let gpu = Gpu::request().block_on()?;
/// let last_non_zero = Operator::new("select(a, b, b != 0u)", 0_u32);
/// assert_eq!(scan::by(last_non_zero).inclusive().apply(&gpu, &[5, 0, 7, 0])?, [5, 5, 7, 7]);
/// # Ok::<(), gexec::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Operator<T> {
    expression: String,
    helpers: Vec<String>,
    identity: T,
    pub(crate) commutes: bool,
    /// Its results must not depend on timing, although they depend on how it is bracketed.
    pub(crate) needs_fixed_order: bool,
    is_integer_sum: bool,
    /// What it does to each element, if it is a ready-made operator on arrays.
    pub(crate) elementwise: Option<Box<ElementOperator>>,
}

/// An operator on the bits of one element of an array.
#[derive(Clone, Debug)]
pub(crate) enum ElementOperator {
    OneWord(Operator<u32>),
    TwoWords(Operator<u64>),
}

impl<T: GStruct> Operator<T> {
    /// A WGSL `expression` of the earlier item `a` and the later item `b`. It must be associative
    /// and need not commute. Combining an item with `identity`, on either side, must give that item.
    ///
    /// A 64-bit number is a `vec2<u32>` there, so write `u64_add(a, b)` and not `a + b`: see
    /// [the functions for them](ProgramBuilder#64-bit-and-random-numbers).
    pub fn new(expression: &str, identity: T) -> Self {
        Self {
            expression: expression.to_owned(),
            helpers: Vec::new(),
            identity,
            commutes: false,
            needs_fixed_order: WgslType::of::<T>().has_floats(),
            is_integer_sum: false,
            elementwise: None,
        }
    }

    /// Adds functions, constants and structs that the expression can use. They can have any name
    /// that does not start with `op_`; only the structs are seen by the kernel round them.
    pub fn helpers(mut self, source: &str) -> Self {
        self.helpers.push(source.to_owned());
        self
    }

    /// Promises that `a` and `b` can be swapped, which makes reductions faster.
    pub fn commutative(self) -> Self {
        Self { commutes: true, ..self }
    }

    /// Lets a scan of floats round differently from run to run, for a single pass in place of two.
    /// Without this, a device gives the same bits for the same input every time.
    pub fn unreproducible(self) -> Self {
        Self { needs_fixed_order: false, ..self }
    }

    /// An operator on items that each hold a `T`, whose `expression` can call this one as
    /// `op_combine_values`.
    pub(crate) fn lifted<U: GStruct>(
        &self,
        expression: &str,
        lift: impl FnOnce(T) -> U,
    ) -> Operator<U> {
        let value = WgslType::of::<T>();
        let function = format!(
            "fn op_combine_values(a: {value}, b: {value}) -> {value} {{ return\n{}\n; }}",
            self.expression,
        );
        let (helpers, needs_fixed_order) = (self.helpers.clone(), self.needs_fixed_order);
        Operator { helpers, needs_fixed_order, ..Operator::new(expression, lift(self.identity)) }
            .helpers(&function)
    }

    /// The same operator on the bits of its items, which `U` holds.
    fn on_bits<U: GStruct>(&self) -> Operator<U> {
        let (own, bits) = (WgslType::of::<T>(), WgslType::of::<U>());
        let call =
            format!("bitcast<{bits}>(op_combine_values(bitcast<{own}>(a), bitcast<{own}>(b)))");
        self.lifted(&call, bytemuck::cast)
    }

    /// All that [`declare`](Self::declare) goes by, as a key for [`Graph::cached`](gexec::Graph::cached).
    pub(crate) fn key(&self) -> impl Hash + Eq + Clone + use<T> {
        let identity = bytemuck::bytes_of(&self.identity).to_vec();
        (self.expression.clone(), self.helpers.clone(), identity, self.is_integer_sum)
    }

    /// Declares `op_item`, `op_combine` and `op_identity`.
    pub(crate) fn declare<P: Params, L: GLayout>(
        &self,
        builder: ProgramBuilder<P, L>,
    ) -> ProgramBuilder<P, L> {
        let words: &[u32] = &bytemuck::pod_collect_to_vec(bytemuck::bytes_of(&self.identity));
        let identity = if words.iter().all(|&word| word == 0) {
            "op_item()".to_owned()
        } else {
            let words = Vec::from_iter(words.iter().map(|word| format!("{word}u")));
            format!("op_item_from_words(array({}))", words.join(", "))
        };
        // The expression has lines of its own, so that an error shows it alone.
        let combine = format!(
            "fn op_combine(a: op_item, b: op_item) -> op_item {{ return\n{}\n; }}",
            self.expression,
        );
        let identity = format!("fn op_identity() -> op_item {{ return {identity}; }}");
        let builder = builder
            .alias::<T>("op_item")
            .constant("OP_WORDS", words_of::<T>())
            .constant("OP_IS_INTEGER_SUM", self.is_integer_sum)
            .helpers(&identity)
            .scoped_helpers(&combine, &["op_combine", "op_combine_values"]);
        self.helpers.iter().fold(builder, |builder, source| builder.scoped_helpers(source, &[]))
    }
}

impl<T: Number> Operator<T> {
    /// Addition. For `f64` the device needs the feature `SHADER_F64`.
    pub fn sum() -> Self {
        let expression = match (T::IS_WIDE, T::KIND) {
            (false, _) => "a + b",
            // A user's kernel may declare the library's plain names for itself.
            (true, Kind::Float) => {
                "gexec_library_from_f64(gexec_library_to_f64(a) + gexec_library_to_f64(b))"
            }
            (true, _) => "vec2(a.x + b.x, a.y + b.y + u32(a.x + b.x < a.x))",
        };
        let is_integer_sum =
            T::KIND != Kind::Float && !T::IS_WIDE && T::nesting().lengths.is_empty();
        Self { is_integer_sum, ..Self::on_leaves(expression, T::zeroed()) }.made_of(Operator::sum)
    }

    /// The lesser item. Of floats, a NaN loses to any number, subnormals count, and −0 is less
    /// than 0, on every device.
    pub fn min() -> Self {
        match T::KIND {
            Kind::Float => Self::float_choice("min", T::GREATEST),
            _ => Self::integer_choice(["b", "a"], T::GREATEST),
        }
        .made_of(Operator::min)
    }

    /// The greater item. Floats compare as for [`min`](Self::min), and a NaN loses here too.
    pub fn max() -> Self {
        match T::KIND {
            Kind::Float => Self::float_choice("max", T::LEAST),
            _ => Self::integer_choice(["a", "b"], T::LEAST),
        }
        .made_of(Operator::max)
    }

    /// Notes that it applies `operator` to each element, if its items are arrays.
    fn made_of(self, operator: fn() -> Operator<T::Element>) -> Self {
        if T::nesting().lengths.is_empty() {
            return self;
        }
        let on_bits = match T::IS_WIDE {
            true => ElementOperator::TwoWords(operator().on_bits()),
            false => ElementOperator::OneWord(operator().on_bits()),
        };
        Self { elementwise: Some(Box::new(on_bits)), ..self }
    }

    /// The operator that applies a commutative `expression` to each pair of leaves.
    fn on_leaves(expression: &str, identity: T) -> Self {
        if T::nesting().lengths.is_empty() {
            return Self::new(expression, identity).commutative();
        }
        let helpers = elementwise::functions::<T>(expression);
        Self::new(elementwise::CALL, identity).helpers(&helpers).commutative()
    }

    /// `extreme` ends the name of a function of `floats.wgsl` and `doubles.wgsl`.
    fn float_choice(extreme: &str, identity: T) -> Self {
        let (choice, helpers) = if T::IS_WIDE {
            (format!("op_double_{extreme}(a, b)"), gexec_shaders::reduce::DOUBLES.to_owned())
        } else {
            let [floats, unsigned, signed] =
                ["f32", "u32", "i32"].map(|it| T::nesting().leaf_of(it));
            let choice = format!(
                "bitcast<{floats}>(op_float_{extreme}(bitcast<{unsigned}>(a), bitcast<{unsigned}>(b)))"
            );
            let aliases = format!("alias op_unsigned = {unsigned}; alias op_signed = {signed};\n");
            (choice, aliases + gexec_shaders::reduce::FLOATS)
        };
        // Choosing never rounds.
        Self::on_leaves(&choice, identity).helpers(&helpers).unreproducible()
    }

    /// Takes `b` if `lesser` is less than `greater`.
    fn integer_choice([lesser, greater]: [&str; 2], identity: T) -> Self {
        let high = if T::KIND == Kind::Signed { "bitcast<i32>" } else { "u32" };
        let takes_b = if T::IS_WIDE {
            format!(
                "select({high}({lesser}.y) < {high}({greater}.y), {lesser}.x < {greater}.x, a.y == b.y)"
            )
        } else {
            format!("{lesser} < {greater}")
        };
        Self::on_leaves(&format!("select(a, b, {takes_b})"), identity)
    }
}
