//! How the work of an op is divided into workgroups.

use super::{Amount, OpKind, Target, Value, Values, Work};
use crate::shader::{Division, Form, Shader};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Tiling {
    /// The items that one workgroup covers along each axis.
    pub(crate) tile: [u32; 3],
    /// The axes of the domain.
    pub(crate) rank: usize,
    pub(crate) least_workgroups: u32,
    pub(crate) most_workgroups: u32,
    /// gexec wrote the entry point's guard, so it can launch a long grid in rows, and launch
    /// workgroups that have nothing to do. That is false for a whole shader.
    pub(crate) is_guarded: bool,
}

impl Tiling {
    /// One workgroup for each item, launched as it is.
    pub(crate) const IDENTITY: Self = Self {
        tile: [1; 3],
        rank: 1,
        least_workgroups: 0,
        most_workgroups: u32::MAX,
        is_guarded: false,
    };

    /// The tiling of a program, or else that of a fill or a copy, which take four words to an
    /// invocation.
    pub(crate) fn of(op: &OpKind, target: &Target) -> Self {
        let OpKind::Run(run) = op else {
            let words = 4 * target.default_workgroup().invocations();
            return Self { tile: [words, 1, 1], is_guarded: true, ..Self::IDENTITY };
        };
        Self::of_program(&run.shader, target)
    }

    /// The tiling of a linked op over `rank` dimensions.
    pub(crate) fn of_division(division: Division, rank: usize) -> Self {
        let (least_workgroups, most_workgroups) = division.workgroups;
        Self { tile: division.tile(), rank, least_workgroups, most_workgroups, is_guarded: true }
    }

    pub(crate) fn of_program(shader: &Shader, target: &Target) -> Self {
        let spec = &shader.spec;
        Self {
            tile: shader.analysis(target.has_subgroups()).tile(spec, target.default_workgroup()),
            rank: spec.rank,
            least_workgroups: spec.workgroups.0,
            most_workgroups: spec.workgroups.1,
            is_guarded: spec.form != Form::Whole,
        }
    }

    /// The workgroups along each axis, or their upper bound if the GPU counts the items.
    pub(crate) fn workgroups(self, work: Work, values: &mut Values) -> [Value; 3] {
        let sides = match work {
            Work::Grid(grid) => grid,
            Work::Counted(count) => {
                [Amount::Gpu(count).upper_bound(values), Value::ONE, Value::ONE]
            }
            Work::Workgroups(groups) => return groups.map(|side| values.constant(side)),
            Work::Indirect(_) => return [Value::ONE; 3],
        };
        let range = (self.least_workgroups, self.most_workgroups);
        [0, 1, 2].map(|axis| match axis < self.rank {
            true => values.tiles(sides[axis], self.tile[axis], range),
            false => Value::ONE,
        })
    }

    /// The shape of a direct dispatch of these `workgroups`.
    pub(crate) fn shape(self, workgroups: [Value; 3], values: &mut Values) -> [Value; 3] {
        if self.is_guarded { values.launched(workgroups) } else { workgroups }
    }
}

impl Work {
    /// The most items that it can have in any run, unless a uniform decides that.
    pub(crate) fn most_items(self, values: &Values) -> Option<u64> {
        match self {
            Self::Grid(sides) => sides.into_iter().try_fold(1_u64, |items, side| {
                Some(items.saturating_mul(values.upper_bound(side)?))
            }),
            Self::Counted(count) => {
                let bound = values.upper_bound(count.bound)?;
                Some(bound.saturating_mul(count.times.into()) / u64::from(count.per))
            }
            Self::Workgroups(_) | Self::Indirect(_) => None,
        }
    }

    /// The items, unless it is a number of workgroups.
    pub(crate) fn items(self, values: &mut Values) -> Option<Amount> {
        match self {
            Self::Grid(grid) => Some(Amount::Host(values.volume(grid))),
            Self::Counted(count) => Some(Amount::Gpu(count)),
            Self::Workgroups(_) | Self::Indirect(_) => None,
        }
    }
}
