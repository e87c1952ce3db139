//! Numbers that the host works out for each run.
//!
//! Lengths, dispatch sizes and switches change between runs without compiling again, so ops hold
//! formulas and not numbers. Equal formulas are one value. That is how the compiler proves that two
//! lengths agree, and why a run of a thousand similar nodes evaluates only a handful.

use super::LoopId;
use super::amount::lowest_terms;
use crate::base::arena::{Arena, Interner, define_ids};
use crate::base::error::Result;
use crate::base::handle::HandleId;
use crate::schedule::CycleId;
use crate::shader::FOLD_WIDTH;

define_ids! {
    Value = "v";
}

impl Value {
    pub(crate) const ZERO: Self = Self(0);
    pub(crate) const ONE: Self = Self(1);
}

/// What each value is in one run.
pub(crate) type Numbers = Arena<Value, u64>;

/// What a run is given.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Input {
    /// In the items that the buffer was made with.
    Length(HandleId),
    UniformWord(HandleId, usize),
    LoopLimit(LoopId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Formula {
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
    Sum(Value, Value),
    /// It stops at zero.
    Difference(Value, Value),
    Less(Value, Value),
    Min(Value, Value),
    Max(Value, Value),
    /// Whether a grid of workgroups is too large to launch in its own shape.
    Folded([Value; 3]),
    /// One axis of the shape in which a grid of workgroups is launched.
    Launched([Value; 3], usize),
    /// The number of an iteration of the loop that lies in `depth` loops, itself included.
    Iteration {
        depth: u32,
        index: u32,
    },
    /// `first + period * turn`. Its number is that of the first turn, and no formula uses it.
    IterationInCycle {
        first: u32,
        cycle: CycleId,
    },
    /// How many turns of `period` iterations, from iteration `first` on, begin before `limit`. It is
    /// at least 1.
    Turns {
        limit: Value,
        first: u32,
        period: u32,
        most: u32,
    },
}

impl Formula {
    fn operands_mut(&mut self) -> Vec<&mut Value> {
        match self {
            Self::Constant(_)
            | Self::Input(_)
            | Self::Iteration { .. }
            | Self::IterationInCycle { .. } => Vec::new(),
            Self::Scale { value, .. }
            | Self::Tiles { items: value, .. }
            | Self::Turns { limit: value, .. } => vec![value],
            Self::Product(a, b)
            | Self::Sum(a, b)
            | Self::Difference(a, b)
            | Self::Less(a, b)
            | Self::Min(a, b)
            | Self::Max(a, b) => {
                vec![a, b]
            }
            Self::Folded(grid) | Self::Launched(grid, _) => grid.iter_mut().collect(),
        }
    }
}

#[derive(Debug)]
pub(crate) struct Values {
    formulas: Interner<Value, Formula>,
    /// Each value if buffers were full and uniforms stayed as they are.
    estimates: Numbers,
    max_workgroups: u64,
}

impl Values {
    pub(crate) fn new(max_workgroups: u32) -> Self {
        let mut this = Self {
            formulas: Interner::default(),
            estimates: Numbers::default(),
            max_workgroups: max_workgroups.into(),
        };
        this.constant(0_u32);
        this.constant(1_u32);
        this
    }

    pub(crate) fn constant(&mut self, number: impl Into<u64>) -> Value {
        let number = number.into();
        self.intern(Formula::Constant(number), number)
    }

    pub(crate) fn input(&mut self, input: Input, estimate: u64) -> Value {
        self.intern(Formula::Input(input), estimate)
    }

    pub(crate) fn scale(&mut self, value: Value, times: u32, per: u32) -> Value {
        if times == per {
            value
        } else {
            let (times, per) = lowest_terms(times, per);
            self.derive(Formula::Scale { value, times, per }, &[value])
        }
    }

    pub(crate) fn tiles(&mut self, items: Value, tile: u32, (least, most): (u32, u32)) -> Value {
        self.derive(Formula::Tiles { items, tile, least, most }, &[items])
    }

    /// Also the "and" of two switches.
    pub(crate) fn product(&mut self, a: Value, b: Value) -> Value {
        match (a, b) {
            (Value::ONE, other) | (other, Value::ONE) => other,
            (Value::ZERO, _) | (_, Value::ZERO) => Value::ZERO,
            _ => self.derive(Formula::Product(a, b), &[a, b]),
        }
    }

    pub(crate) fn sum(&mut self, a: Value, b: Value) -> Value {
        self.derive(Formula::Sum(a, b), &[a, b])
    }

    /// `a - b`, or zero if `b` is greater.
    pub(crate) fn difference(&mut self, a: Value, b: Value) -> Value {
        if b == Value::ZERO { a } else { self.derive(Formula::Difference(a, b), &[a, b]) }
    }

    pub(crate) fn volume(&mut self, [x, y, z]: [Value; 3]) -> Value {
        let area = self.product(x, y);
        self.product(area, z)
    }

    pub(crate) fn less(&mut self, a: Value, b: Value) -> Value {
        if a == b || b == Value::ZERO {
            Value::ZERO
        } else {
            self.derive(Formula::Less(a, b), &[a, b])
        }
    }

    pub(crate) fn min(&mut self, a: Value, b: Value) -> Value {
        if a == b { a } else { self.derive(Formula::Min(a, b), &[a, b]) }
    }

    /// Also the "or" of two switches.
    pub(crate) fn max(&mut self, a: Value, b: Value) -> Value {
        if a == b { a } else { self.derive(Formula::Max(a, b), &[a, b]) }
    }

    pub(crate) fn folded(&mut self, grid: [Value; 3]) -> Value {
        self.derive(Formula::Folded(grid), &grid)
    }

    pub(crate) fn launched(&mut self, grid: [Value; 3]) -> [Value; 3] {
        [0, 1, 2].map(|axis| self.derive(Formula::Launched(grid, axis), &grid))
    }

    pub(crate) fn iteration(&mut self, depth: u32, index: u32) -> Value {
        self.intern(Formula::Iteration { depth, index }, index.into())
    }

    pub(crate) fn iteration_in_cycle(&mut self, first: u32, cycle: CycleId) -> Value {
        self.intern(Formula::IterationInCycle { first, cycle }, first.into())
    }

    pub(crate) fn turns(&mut self, limit: Value, first: u32, period: u32, most: u32) -> Value {
        self.derive(Formula::Turns { limit, first, period, most }, &[limit])
    }

    /// Whether `value` numbers an iteration of a loop of this `depth`.
    pub(crate) fn is_iteration_at(&self, value: Value, depth: u32) -> bool {
        matches!(self.formulas[value], Formula::Iteration { depth: own, .. } if own == depth)
    }

    /// The cycle with each of whose turns `value` rises by the period, if there is one.
    pub(crate) fn cycle_of(&self, value: Value) -> Option<CycleId> {
        match self.formulas[value] {
            Formula::IterationInCycle { cycle, .. } => Some(cycle),
            _ => None,
        }
    }

    /// For each value, what it would be if all the loops whose limits it tests were in their first
    /// iteration. So the `enabled` of an op gives the same in all iterations.
    pub(crate) fn in_first_iterations(&mut self) -> Arena<Value, Value> {
        let mut table: Arena<Value, Value> = Arena::default();
        for value in self.estimates.ids() {
            table.push(match self.formulas[value] {
                Formula::Less(_, limit) if self.is_limit(limit) => self.less(Value::ZERO, limit),
                Formula::Product(a, b) => self.product(table[a], table[b]),
                _ => value,
            });
        }
        table
    }

    /// Whether `earlier` is set whenever `later` is. They are equal
    /// [in their first iterations](Self::in_first_iterations).
    pub(crate) fn is_implied_by(&self, earlier: Value, later: Value) -> bool {
        match (self.formulas[earlier], self.formulas[later]) {
            (Formula::Less(a, limit), Formula::Less(b, _)) if self.is_limit(limit) => {
                self.estimate(a) <= self.estimate(b)
            }
            (Formula::Product(a, b), Formula::Product(c, d)) => {
                self.is_implied_by(a, c) && self.is_implied_by(b, d)
            }
            _ => earlier == later,
        }
    }

    fn is_limit(&self, value: Value) -> bool {
        matches!(self.formulas[value], Formula::Input(Input::LoopLimit(_)))
    }

    /// A table for the same device, with no values yet.
    pub(crate) fn emptied(&self) -> Self {
        Self::new(self.max_workgroups as u32)
    }

    /// Adds `value` of the table `other`, with all that it is computed from.
    pub(crate) fn import(&mut self, other: &Self, value: Value) -> Value {
        let mut formula = other.formulas[value];
        for operand in formula.operands_mut() {
            *operand = self.import(other, *operand);
        }
        self.intern(formula, other.estimate(value))
    }

    pub(crate) fn estimate(&self, value: Value) -> u64 {
        self.estimates[value]
    }

    /// The most that a number of items can be in any run, unless a uniform decides that.
    pub(crate) fn upper_bound(&self, value: Value) -> Option<u64> {
        match self.formulas[value] {
            // The estimate of a length is its capacity.
            Formula::Constant(_) | Formula::Input(Input::Length(_)) => Some(self.estimate(value)),
            Formula::Scale { value, times, per } => {
                Some(self.upper_bound(value)?.saturating_mul(times.into()) / u64::from(per))
            }
            Formula::Product(a, b) => {
                Some(self.upper_bound(a)?.saturating_mul(self.upper_bound(b)?))
            }
            Formula::Sum(a, b) => Some(self.upper_bound(a)?.saturating_add(self.upper_bound(b)?)),
            Formula::Difference(a, b) => {
                Some(self.upper_bound(a)?.saturating_sub(self.as_constant(b).unwrap_or(0)))
            }
            Formula::Min(a, b) => {
                [a, b].into_iter().filter_map(|each| self.upper_bound(each)).min()
            }
            _ => None,
        }
    }

    pub(crate) fn as_constant(&self, value: Value) -> Option<u64> {
        matches!(self.formulas[value], Formula::Constant(_)).then(|| self.estimate(value))
    }

    pub(super) fn formula(&self, value: Value) -> Formula {
        self.formulas[value]
    }

    /// Every value for one run, whose inputs `read` gives.
    pub(crate) fn evaluate(&self, mut read: impl FnMut(Input) -> Result<u64>) -> Result<Numbers> {
        let mut numbers = Numbers::default();
        for (_, &formula) in self.formulas.iter() {
            numbers.push(match formula {
                Formula::Input(input) => read(input)?,
                _ => self.compute(formula, &numbers),
            });
        }
        Ok(numbers)
    }

    fn derive(&mut self, formula: Formula, operands: &[Value]) -> Value {
        let estimate = match formula {
            // A difference is greatest when what it subtracts is empty, not full.
            Formula::Difference(a, b) if self.as_constant(b).is_none() => self.estimate(a),
            _ => self.compute(formula, &self.estimates),
        };
        let is_constant = operands.iter().all(|&operand| self.as_constant(operand).is_some());
        self.intern(if is_constant { Formula::Constant(estimate) } else { formula }, estimate)
    }

    fn intern(&mut self, formula: Formula, estimate: u64) -> Value {
        let value = self.formulas.intern(formula);
        if value == self.estimates.next_id() {
            self.estimates.push(estimate);
        }
        value
    }

    fn compute(&self, formula: Formula, numbers: &Numbers) -> u64 {
        let get = |value: Value| numbers[value];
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
            Formula::Sum(a, b) => get(a).saturating_add(get(b)),
            Formula::Difference(a, b) => get(a).saturating_sub(get(b)),
            Formula::Less(a, b) => (get(a) < get(b)).into(),
            Formula::Min(a, b) => get(a).min(get(b)),
            Formula::Iteration { index, .. } => index.into(),
            Formula::IterationInCycle { first, .. } => first.into(),
            Formula::Turns { limit, first, period, most } => {
                let iterations = get(limit).saturating_sub(first.into());
                iterations.div_ceil(period.into()).clamp(1, most.into())
            }
            Formula::Max(a, b) => get(a).max(get(b)),
            Formula::Folded(grid) => is_folded(grid).into(),
            Formula::Launched(grid, axis) if is_folded(grid) => {
                let total = grid.into_iter().map(get).fold(1, u64::saturating_mul);
                [FOLD_WIDTH.into(), total.div_ceil(FOLD_WIDTH.into()), 1][axis]
            }
            Formula::Launched(grid, axis) => get(grid[axis]),
        }
    }
}
