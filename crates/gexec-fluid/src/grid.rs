//! The box of cells, and what its sides do.

use gexec::prelude::*;
use gexec::{Error, Result};

use crate::check;

/// An axis of the grid.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Axis {
    /// The axis along which indices count fastest.
    X,
    /// The axis that the renderer takes as up.
    Y,
    /// The axis along which indices count slowest.
    Z,
}

impl Axis {
    /// X, Y and Z.
    pub const ALL: [Self; 3] = [Self::X, Self::Y, Self::Z];
}

/// What one side of the grid does.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Boundary {
    /// A wall that the fluid sticks to.
    NoSlip,
    /// A wall that slides in its own plane with this velocity, and drags a viscous fluid along.
    MovingWall([f32; 3]),
    /// A wall without friction.
    FreeSlip,
    /// Clear fluid enters with this velocity. Another side must be an outflow.
    Inflow([f32; 3]),
    /// An opening to still, clear surroundings. The layer of cells along it has zero pressure.
    Outflow,
    /// What leaves comes back through the opposite side, which must be periodic too.
    Periodic,
}

/// The size of the simulated box, and its six sides. [`Fluid::new`](crate::Fluid::new) checks it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Grid {
    size: [u32; 3],
    cell_size: f32,
    sides: [[Boundary; 2]; 3],
}

impl Grid {
    /// `size` cubic cells, each `cell_size` wide, within [no-slip](Boundary::NoSlip) walls.
    ///
    /// Along an axis of one cell nothing moves and the sides are ignored, which gives 2-D flow.
    pub fn new(size: [u32; 3], cell_size: f32) -> Self {
        Self { size, cell_size, sides: [[Boundary::NoSlip; 2]; 3] }
    }

    /// Sets the sides at the low and the high end of `axis`.
    pub fn sides(mut self, axis: Axis, low: Boundary, high: Boundary) -> Self {
        self.sides[axis as usize] = [low, high];
        self
    }

    /// Sets all six sides.
    pub fn all_sides(self, boundary: Boundary) -> Self {
        Self { sides: [[boundary; 2]; 3], ..self }
    }

    /// The cells along each axis.
    pub fn size(&self) -> [u32; 3] {
        self.size
    }

    /// The width of a cell.
    pub fn cell_size(&self) -> f32 {
        self.cell_size
    }

    /// The centre of each cell, in the order of a field's items: x fastest, then y, then z.
    pub fn centres(&self) -> impl Iterator<Item = [f32; 3]> + use<> {
        let ([nx, ny, nz], cell_size) = (self.size, self.cell_size);
        let rows = (0..nz).flat_map(move |z| (0..ny).map(move |y| (y, z)));
        let cells = rows.flat_map(move |(y, z)| (0..nx).map(move |x| [x, y, z]));
        cells.map(move |cell| cell.map(|n| (n as f32 + 0.5) * cell_size))
    }

    pub(crate) fn cell_count(&self) -> usize {
        self.size.iter().map(|&side| side as usize).product()
    }

    /// The axes along which the fluid can move.
    pub(crate) fn dimensions(&self) -> usize {
        self.size.iter().filter(|&&side| side > 1).count()
    }

    /// The grid in groups of four cells along x.
    pub(crate) fn quads(&self) -> [u32; 3] {
        [self.size[0].div_ceil(4), self.size[1], self.size[2]]
    }

    fn sides_of(&self, axis: usize) -> [Boundary; 2] {
        if self.size[axis] == 1 { [Boundary::Periodic; 2] } else { self.sides[axis] }
    }

    pub(crate) fn check(&self, gpu: &Gpu) -> Result<()> {
        let invalid = |problem| Err(Error::invalid(format!("a grid of {:?}", self.size), problem));
        if self.size.contains(&0) {
            return invalid("every side must be at least 1 cell".to_owned());
        }
        check::positive("the cell size", self.cell_size)?;
        let limits = gpu.limits();
        let bytes = self.size.iter().map(|&side| u128::from(side)).product::<u128>() * 16;
        let allowed = [
            ("max_storage_buffer_binding_size", limits.max_storage_buffer_binding_size),
            ("max_buffer_size", limits.max_buffer_size),
            ("the reach of a 32-bit index", 16 << 28),
        ];
        if let Some((limit, most)) = allowed.into_iter().find(|&(_, most)| bytes > most.into()) {
            return invalid(format!(
                "its largest field needs {bytes} bytes, but `{limit}` is {most}; use at most {} cells",
                most / 16
            ));
        }
        Axis::ALL.into_iter().try_for_each(|axis| self.check_sides(axis))
    }

    fn check_sides(&self, axis: Axis) -> Result<()> {
        let (what, sides) = (format!("the sides along {axis:?}"), self.sides_of(axis as usize));
        let invalid = |problem| Err(Error::invalid(&what, problem));
        let has_outflow = (0..3).any(|axis| self.sides_of(axis).contains(&Boundary::Outflow));
        if (sides[0] == Boundary::Periodic) != (sides[1] == Boundary::Periodic) {
            return invalid("only one is periodic; make both periodic, or neither");
        }
        for side in sides {
            check::finite(&what, &side.velocity())?;
            match side {
                Boundary::MovingWall(velocity) if velocity[axis as usize] != 0.0 => {
                    return invalid("a wall moves in its own plane; use `Inflow` to let fluid in");
                }
                Boundary::Inflow(_) if !has_outflow => {
                    return invalid("what flows in cannot leave; make a side an `Outflow`");
                }
                _ => {}
            }
        }
        Ok(())
    }

    pub(crate) fn data(&self) -> GridData {
        let outlets = |end: usize| {
            [0, 1, 2].map(|axis| match self.sides_of(axis)[end] {
                Boundary::Outflow => (end as u32 * (self.size[axis] - 1)) as i32,
                _ => -1,
            })
        };
        GridData {
            size: self.size.map(|side| side as i32),
            cell_size: self.cell_size,
            wraps: [0, 1, 2].map(|axis| (self.sides_of(axis)[0] == Boundary::Periodic).into()),
            low_outlet: outlets(0),
            high_outlet: outlets(1),
            edges: [0, 1, 2, CENTRED].map(|field| self.edges(field)),
            ..GridData::zeroed()
        }
    }

    fn edges(&self, field: usize) -> Edges {
        let mut edges = Edges::zeroed();
        for axis in 0..3 {
            let [low, high] = self.sides_of(axis);
            let value = |side: Boundary| match self.size.get(field) {
                Some(2..) => side.velocity()[field],
                _ => 0.0,
            };
            (edges.low_value[axis], edges.low_pull[axis]) = (value(low), low.pull(field, axis));
            (edges.high_value[axis], edges.high_pull[axis]) = (value(high), high.pull(field, axis));
        }
        edges
    }
}

/// The number of any field that is held at the centres of the cells, after the velocity's three.
pub(crate) const CENTRED: usize = 3;

impl Boundary {
    fn velocity(self) -> [f32; 3] {
        match self {
            Self::MovingWall(velocity) | Self::Inflow(velocity) => velocity,
            _ => [0.0; 3],
        }
    }

    /// One over the distance in cells from a field's last sample to where this side fixes its
    /// value, or zero if it does not.
    fn pull(self, field: usize, axis: usize) -> f32 {
        match self {
            Self::Inflow(_) | Self::Outflow if field == CENTRED => 1.0,
            Self::Periodic | Self::Outflow => 0.0,
            _ if field == axis => 1.0,
            Self::FreeSlip => 0.0,
            _ if field == CENTRED => 0.0,
            _ => 2.0,
        }
    }
}

#[gexec::element]
#[gexec(rename = "fluid_grid")]
pub(crate) struct GridData {
    size: [i32; 3],
    cell_size: f32,
    wraps: [u32; 3],
    _wraps: u32,
    /// Along each axis, the coordinate of the layer of outlets, or -1.
    low_outlet: [i32; 3],
    _low: u32,
    high_outlet: [i32; 3],
    _high: u32,
    edges: [Edges; 4],
}

/// For each axis, the value that a side gives a field, and its [pull](Boundary::pull).
#[gexec::element]
#[gexec(rename = "fluid_edges")]
struct Edges {
    low_value: [f32; 4],
    low_pull: [f32; 4],
    high_value: [f32; 4],
    high_pull: [f32; 4],
}
