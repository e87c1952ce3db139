//! Numbers that the host works out for each run.
//!
//! Lengths, dispatch sizes and switches change between runs without a new graph, so nodes hold
//! formulas and not numbers. Equal formulas are one value, which is how lowering proves that two
//! lengths agree, and why a run of a thousand like nodes evaluates only a handful.

use crate::error::Result;
use crate::handle::HandleId;
use crate::interner::Interner;
use crate::region::GBufferRegion;
use crate::shader::FOLD_WIDTH;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Value(usize);

impl Value {
    pub(crate) const ZERO: Self = Self(0);
    pub(crate) const ONE: Self = Self(1);

    /// Its number among the results of [`Values::evaluate`].
    pub(crate) fn of(self, numbers: &[u64]) -> u64 {
        numbers[self.0]
    }
}

/// What a run is given.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Input {
    /// In the items that the buffer was made with.
    Length(HandleId),
    UniformWord(HandleId, usize),
    LoopLimit(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Formula {
    Constant(u64),
    Input(Input),
    Scale {
        value: Value,
        times: u32,
        per: u32,
    },
    Tiles {
        items: Value,
        tile: u32,
        least: u32,
        most: u32,
    },
    Product(Value, Value),
    Less(Value, Value),
    /// Whether a grid of workgroups is too large to launch in its own shape.
    Folded([Value; 3]),
    /// One axis of the shape in which a grid of workgroups is launched.
    Launched([Value; 3], usize),
}

#[derive(Debug)]
pub(crate) struct Values {
    formulas: Interner<Formula>,
    /// Each value if buffers were full and uniforms stayed as they are.
    estimates: Vec<u64>,
    max_workgroups: u64,
}

impl Values {
    pub(super) fn new(max_workgroups: u32) -> Self {
        let mut this = Self {
            formulas: Interner::default(),
            estimates: Vec::new(),
            max_workgroups: max_workgroups.into(),
        };
        this.constant(0_u32);
        this.constant(1_u32);
        this
    }

    pub(super) fn constant(&mut self, number: impl Into<u64>) -> Value {
        let number = number.into();
        self.intern(Formula::Constant(number), number)
    }

    pub(super) fn input(&mut self, input: Input, estimate: u64) -> Value {
        self.intern(Formula::Input(input), estimate)
    }

    pub(super) fn scale(&mut self, value: Value, times: u32, per: u32) -> Value {
        if times == per {
            value
        } else {
            self.derive(Formula::Scale { value, times, per }, &[value])
        }
    }

    pub(super) fn tiles(&mut self, items: Value, tile: u32, (least, most): (u32, u32)) -> Value {
        self.derive(Formula::Tiles { items, tile, least, most }, &[items])
    }

    /// Also the "and" of two switches.
    pub(super) fn product(&mut self, a: Value, b: Value) -> Value {
        match (a, b) {
            (Value::ONE, other) | (other, Value::ONE) => other,
            (Value::ZERO, _) | (_, Value::ZERO) => Value::ZERO,
            _ => self.derive(Formula::Product(a, b), &[a, b]),
        }
    }

    pub(super) fn volume(&mut self, [x, y, z]: [Value; 3]) -> Value {
        let area = self.product(x, y);
        self.product(area, z)
    }

    pub(super) fn less(&mut self, a: Value, b: Value) -> Value {
        if a == b || b == Value::ZERO {
            Value::ZERO
        } else {
            self.derive(Formula::Less(a, b), &[a, b])
        }
    }

    pub(super) fn folded(&mut self, grid: [Value; 3]) -> Value {
        self.derive(Formula::Folded(grid), &grid)
    }

    pub(super) fn launched(&mut self, grid: [Value; 3]) -> [Value; 3] {
        [0, 1, 2].map(|axis| self.derive(Formula::Launched(grid, axis), &grid))
    }

    pub(crate) fn estimate(&self, value: Value) -> u64 {
        value.of(&self.estimates)
    }

    pub(crate) fn as_constant(&self, value: Value) -> Option<u64> {
        matches!(self.formulas[value.0], Formula::Constant(_)).then(|| self.estimate(value))
    }

    /// Fills `numbers` with every value for one run.
    pub(crate) fn evaluate(
        &self,
        region: &GBufferRegion,
        loop_limits: &[u32],
        numbers: &mut Vec<u64>,
    ) -> Result<()> {
        numbers.clear();
        for &formula in self.formulas.iter() {
            numbers.push(match formula {
                Formula::Input(Input::Length(buffer)) => region.buffer_slot(buffer)?.length,
                Formula::Input(Input::UniformWord(uniform, word)) => {
                    word_of(region.uniform_bytes(uniform)?, word)
                }
                Formula::Input(Input::LoopLimit(index)) => loop_limits[index].into(),
                _ => self.compute(formula, numbers),
            });
        }
        Ok(())
    }

    fn derive(&mut self, formula: Formula, operands: &[Value]) -> Value {
        let estimate = self.compute(formula, &self.estimates);
        let is_constant = operands.iter().all(|&operand| self.as_constant(operand).is_some());
        self.intern(if is_constant { Formula::Constant(estimate) } else { formula }, estimate)
    }

    fn intern(&mut self, formula: Formula, estimate: u64) -> Value {
        let index = self.formulas.intern(formula);
        self.estimates.resize(self.formulas.len(), estimate);
        Value(index)
    }

    fn compute(&self, formula: Formula, numbers: &[u64]) -> u64 {
        let get = |value: Value| value.of(numbers);
        let is_folded = |grid: [Value; 3]| grid.iter().any(|&side| get(side) > self.max_workgroups);
        match formula {
            Formula::Constant(number) => number,
            Formula::Input(_) => unreachable!("inputs are read, not computed"),
            Formula::Scale { value, times, per } => {
                get(value).saturating_mul(times.into()) / u64::from(per)
            }
            Formula::Tiles { items, tile, least, most } => {
                get(items).div_ceil(tile.into()).clamp(least.into(), most.into())
            }
            Formula::Product(a, b) => get(a).saturating_mul(get(b)),
            Formula::Less(a, b) => (get(a) < get(b)).into(),
            Formula::Folded(grid) => is_folded(grid).into(),
            Formula::Launched(grid, axis) if is_folded(grid) => {
                let total = grid.into_iter().map(get).fold(1, u64::saturating_mul);
                [FOLD_WIDTH.into(), total.div_ceil(FOLD_WIDTH.into()), 1][axis]
            }
            Formula::Launched(grid, axis) => get(grid[axis]),
        }
    }
}

pub(super) fn word_of(bytes: &[u8], word: usize) -> u64 {
    bytemuck::pod_read_unaligned::<u32>(&bytes[4 * word..][..4]).into()
}
