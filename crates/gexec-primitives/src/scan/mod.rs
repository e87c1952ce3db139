//! Running totals.
//!
//! ```
//! use gexec::prelude::*;
//!
//! # let gpu = Gpu::request().block_on()?;
//! assert_eq!(scan::inclusive::<u32>().apply(&gpu, &[3, 1, 4])?, [3, 4, 8]);
//! assert_eq!(scan::exclusive::<u32>().apply(&gpu, &[3, 1, 4])?, [0, 3, 4]);
//! assert_eq!(scan::by(Operator::max()).inclusive().apply(&gpu, &[3, 1, 4])?, [3, 3, 4]);
//! # Ok::<(), gexec::Error>(())
//! ```
//!
//! A scan reads its input once, and its scratch is under 1% of that. Where there are floats it
//! reads twice, so that every run [rounds alike](Operator::unreproducible). It cannot run in place.

use gexec::unstable::{Hooks, Reach};
use gexec::{GBuffer, GExecution, GStruct, Graph, Result};

use crate::extreme::Extreme;
use crate::number::{Number, Scalar};
use crate::operator::Operator;
use crate::stock::{Through, fits_one_binding, output_like, stock, stock_into};
use crate::tiles::{Builder, Shape, Tiles, is_wide};

/// The sum of each item and all before it.
pub fn inclusive<T: Number>() -> GExecution<(), GBuffer<T>> {
    by(Operator::sum()).inclusive()
}

/// The sum of all before each item.
pub fn exclusive<T: Number>() -> GExecution<(), GBuffer<T>> {
    by(Operator::sum()).exclusive()
}

/// [`inclusive`] on `(input, output)`.
pub fn inclusive_into<T: Number>() -> GExecution<(), (GBuffer<T>, GBuffer<T>), GBuffer<T>> {
    by(Operator::sum()).inclusive_into()
}

/// [`exclusive`] on `(input, output)`.
pub fn exclusive_into<T: Number>() -> GExecution<(), (GBuffer<T>, GBuffer<T>), GBuffer<T>> {
    by(Operator::sum()).exclusive_into()
}

/// For each item, the index of the least so far, as [`reduce::argmin`](crate::reduce::argmin) has it.
pub fn argmin<T: Scalar>() -> GExecution<(), GBuffer<T>, GBuffer<u32>> {
    stock("argmin", |graph, input| add_arg(graph, Extreme::Least, input, None))
}

/// For each item, the index of the greatest so far, as [`reduce::argmax`](crate::reduce::argmax) has it.
pub fn argmax<T: Scalar>() -> GExecution<(), GBuffer<T>, GBuffer<u32>> {
    stock("argmax", |graph, input| add_arg(graph, Extreme::Greatest, input, None))
}

/// [`argmin`] on `(input, output)`.
pub fn argmin_into<T: Scalar>() -> GExecution<(), (GBuffer<T>, GBuffer<u32>), GBuffer<u32>> {
    stock_into("argmin", |graph, (input, output)| {
        add_arg(graph, Extreme::Least, input, Some(output))
    })
}

/// [`argmax`] on `(input, output)`.
pub fn argmax_into<T: Scalar>() -> GExecution<(), (GBuffer<T>, GBuffer<u32>), GBuffer<u32>> {
    stock_into("argmax", |graph, (input, output)| {
        add_arg(graph, Extreme::Greatest, input, Some(output))
    })
}

/// Scans with any operator.
pub fn by<T: GStruct>(operator: Operator<T>) -> Scan<T> {
    Scan { operator }
}

/// The scans of one [`Operator`], from [`by`].
#[derive(Clone, Debug)]
#[must_use]
pub struct Scan<T> {
    operator: Operator<T>,
}

impl<T: GStruct> Scan<T> {
    /// The total of each item and all before it.
    pub fn inclusive(self) -> GExecution<(), GBuffer<T>> {
        stock("scan", move |graph, input| add(graph, &self.operator, true, input, None))
    }

    /// The total of all before each item, which for the first is the identity.
    pub fn exclusive(self) -> GExecution<(), GBuffer<T>> {
        stock("scan", move |graph, input| add(graph, &self.operator, false, input, None))
    }

    /// [`inclusive`](Self::inclusive) on `(input, output)`.
    pub fn inclusive_into(self) -> GExecution<(), (GBuffer<T>, GBuffer<T>), GBuffer<T>> {
        stock_into("scan", move |graph, (input, output)| {
            add(graph, &self.operator, true, input, Some(output))
        })
    }

    /// [`exclusive`](Self::exclusive) on `(input, output)`.
    pub fn exclusive_into(self) -> GExecution<(), (GBuffer<T>, GBuffer<T>), GBuffer<T>> {
        stock_into("scan", move |graph, (input, output)| {
            add(graph, &self.operator, false, input, Some(output))
        })
    }
}

fn add_arg<T: Scalar>(
    graph: &mut Graph<'_>,
    extreme: Extreme,
    input: GBuffer<T>,
    output: Option<GBuffer<u32>>,
) -> Result<GBuffer<u32>> {
    let candidates = extreme.candidates(graph, input)?;
    let winners = add(graph, &Operator::min(), true, candidates, None)?;
    Extreme::indices(graph, winners, output)
}

pub(crate) fn add<T: GStruct>(
    graph: &mut Graph<'_>,
    operator: &Operator<T>,
    is_inclusive: bool,
    input: GBuffer<T>,
    output: Option<GBuffer<T>>,
) -> Result<GBuffer<T>> {
    let output = output_like(graph, output, input)?;
    with_kernel(graph, operator, is_inclusive, Through { input, output }, |graph, kernel| {
        kernel.add(graph)
    })?;
    Ok(output)
}

/// The exclusive scan of the totals of another kernel's tiles, which one workgroup takes. The
/// totals of chunks are too many for that, and so are any that pass a binding.
pub(crate) fn add_spine<T: GStruct>(
    graph: &mut Graph<'_>,
    operator: &Operator<T>,
    input: GBuffer<T>,
) -> Result<GBuffer<T>> {
    let output = graph.uninit(input)?;
    with_kernel(graph, operator, false, Through { input, output }, |graph, kernel| {
        let kernel = Tiles { name: "offsets", ..kernel };
        let are_many = is_wide::<T>(graph) || !fits_one_binding(graph, input)?;
        if are_many { kernel.add(graph) } else { kernel.add_serial(graph) }
    })?;
    Ok(output)
}

fn with_kernel<T: GStruct>(
    graph: &mut Graph<'_>,
    operator: &Operator<T>,
    is_inclusive: bool,
    layout: Through<T>,
    add: impl FnOnce(&mut Graph<'_>, Tiles<'_, T, Through<T>>) -> Result<()>,
) -> Result<()> {
    let describe = |builder: Builder<T, Through<T>>| {
        builder
            .constant("IS_INCLUSIVE", is_inclusive)
            .helpers(gexec_shaders::shared::PLAIN_LOADS)
            .helpers(gexec_shaders::scan::STORE)
            .helpers(gexec_shaders::scan::SCAN)
            .overwrites("output")
            .stores_once("output")
    };
    let (shape, capacity) = (Shape::of_scan::<T>(graph), graph.capacity(layout.input)?);
    // Over the output, which is the shorter of the two after an overflow.
    let over = layout.output.length();
    add(
        graph,
        Tiles {
            name: "tiles",
            operator,
            shape,
            tile_scan: gexec_shaders::shared::ROWS,
            over,
            capacity,
            layout,
            reaches: &[("input", Reach::OwnItems), ("output", Reach::OwnItems)],
            describe: &describe,
        },
    )
}
