//! One total of a whole buffer, as a buffer of one item.
//!
//! ```
//! use gexec::prelude::*;
//!
//! # let gpu = Gpu::request().block_on()?;
//! assert_eq!(reduce::sum().apply(&gpu, &[0.5, 1.5, -1.0])?, [1.0]);
//! assert_eq!(reduce::argmax().apply(&gpu, &[3, 9, 9])?, [1]);
//! assert_eq!(reduce::by(Operator::new("a * b", 1)).apply(&gpu, &[2, 3, 4])?, [24]);
//! # Ok::<(), gexec::Error>(())
//! ```
//!
//! The total of no items is the operator's identity. Floats round alike in every run.

use gexec::unstable::{Hooks, Reach};
use gexec::{GBuffer, GExecution, GProgram, GStruct, Graph, Result, Size};
use gexec_shaders::{reduce as wgsl, shared};

use crate::extreme::Extreme;
use crate::number::{Number, Scalar};
use crate::operator::Operator;
use crate::segmented;
use crate::stock::{Through, fits_one_binding, items_in_a_binding, output_of, stock, stock_into};
use crate::tiles::{Builder, Shape, Tiles, is_wide};
use crate::tuning::Tuning;
use crate::workgroup::collectives_for;

/// The sum.
pub fn sum<T: Number>() -> GExecution<(), GBuffer<T>> {
    by(Operator::sum())
}

/// The least item: see [`Operator::min`].
pub fn min<T: Number>() -> GExecution<(), GBuffer<T>> {
    by(Operator::min())
}

/// The greatest item: see [`Operator::max`].
pub fn max<T: Number>() -> GExecution<(), GBuffer<T>> {
    by(Operator::max())
}

/// The index of the first of the least items. NaN is skipped, and with no item it is `u32::MAX`.
pub fn argmin<T: Scalar>() -> GExecution<(), GBuffer<T>, GBuffer<u32>> {
    stock("argmin", |graph, input| add_arg(graph, Extreme::Least, input, None))
}

/// The index of the first of the greatest items. NaN is skipped, and with no item it is `u32::MAX`.
pub fn argmax<T: Scalar>() -> GExecution<(), GBuffer<T>, GBuffer<u32>> {
    stock("argmax", |graph, input| add_arg(graph, Extreme::Greatest, input, None))
}

/// [`sum`] on `(input, output)`.
pub fn sum_into<T: Number>() -> GExecution<(), (GBuffer<T>, GBuffer<T>), GBuffer<T>> {
    by_into(Operator::sum())
}

/// [`min`] on `(input, output)`.
pub fn min_into<T: Number>() -> GExecution<(), (GBuffer<T>, GBuffer<T>), GBuffer<T>> {
    by_into(Operator::min())
}

/// [`max`] on `(input, output)`.
pub fn max_into<T: Number>() -> GExecution<(), (GBuffer<T>, GBuffer<T>), GBuffer<T>> {
    by_into(Operator::max())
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

/// The total under any operator.
pub fn by<T: GStruct>(operator: Operator<T>) -> GExecution<(), GBuffer<T>> {
    stock("reduce", move |graph, input| add(graph, &operator, input, None))
}

/// [`by`] on `(input, output)`.
pub fn by_into<T: GStruct>(
    operator: Operator<T>,
) -> GExecution<(), (GBuffer<T>, GBuffer<T>), GBuffer<T>> {
    stock_into("reduce", move |graph, (input, output)| add(graph, &operator, input, Some(output)))
}

fn add_arg<T: Scalar>(
    graph: &mut Graph<'_>,
    extreme: Extreme,
    input: GBuffer<T>,
    output: Option<GBuffer<u32>>,
) -> Result<GBuffer<u32>> {
    let candidates = extreme.candidates(graph, input)?;
    let winner = add(graph, &Operator::min(), candidates, None)?;
    Extreme::indices(graph, winner, output)
}

pub(crate) fn add<T: GStruct>(
    graph: &mut Graph<'_>,
    operator: &Operator<T>,
    input: GBuffer<T>,
    output: Option<GBuffer<T>>,
) -> Result<GBuffer<T>> {
    let output = output_of(graph, output, 1)?;
    let can_be_bound = fits_one_binding(graph, input)? && fits_one_binding(graph, output)?;
    let add = match is_wide::<T>(graph) {
        true if operator.elementwise.is_some() && can_be_bound => segmented::add_as_one_segment,
        false if operator.commutes => add_commutative,
        _ => add_ordered,
    };
    add(graph, operator, Through { input, output })?;
    Ok(output)
}

fn add_commutative<T: GStruct>(
    graph: &mut Graph<'_>,
    operator: &Operator<T>,
    mut layout: Through<T>,
) -> Result<()> {
    let (gpu, tuning) = (graph.gpu(), Tuning::of(graph.gpu()));
    let shape = Shape::fitted::<T>(&tuning, tuning.reduce_threads, tuning.reduce_rows);
    let describe = |name: &str, workgroups: u32| {
        let builder = GProgram::<(), Through<T>>::builder(name).over(|_, layout| layout.input);
        let builder = match workgroups {
            1 => builder.reaches("output", Reach::Start),
            _ => builder.splits(1).reaches("input", Reach::OwnItems),
        };
        collectives_for(gpu, builder, operator, shape.threads)
            .tile(shape.items())
            .workgroups(1..=workgroups)
            .constant("ROWS", shape.rows)
            .constant("IS_PARTIAL", workgroups > 1)
            .overwrites("output")
            .never_overflows()
            .sweeps(shape.rows)
            .helpers(shared::SWEEP)
            .kernel(wgsl::COMMUTATIVE)
    };
    let add = |graph: &mut Graph<'_>, name: &'static str, workgroups: u32, layout| {
        let key = (operator.key(), tuning, name, workgroups);
        let program = graph.cached(key, || describe(name, workgroups))?;
        graph.add(program, layout).map(drop)
    };
    // Sums of floats must not depend on the capacity, and the two ways agree only within a tile.
    let serial_tiles = if operator.needs_fixed_order { 1 } else { tuning.serial_tiles };
    let capacity = graph.capacity(layout.input)?;
    let bindable = items_in_a_binding::<T>(graph.gpu());
    if capacity > bindable.min((serial_tiles * shape.items()) as usize) {
        let workgroups = bindable.min(tuning.reduce_workgroups as usize).max(2) as u32;
        // Fused with a producer, the kernel may give each invocation a single item.
        let most = capacity.div_ceil(shape.threads as usize).min(workgroups as usize);
        let partial = graph.uninit(Size::counted(most))?;
        add(graph, "partial", workgroups, Through { output: partial, ..layout })?;
        layout.input = partial;
    }
    add(graph, "total", 1, layout)
}

fn add_ordered<T: GStruct>(
    graph: &mut Graph<'_>,
    operator: &Operator<T>,
    mut layout: Through<T>,
) -> Result<()> {
    let describe = |builder: Builder<T, Through<T>>| {
        builder.helpers(shared::PLAIN_LOADS).helpers(wgsl::ORDERED).overwrites("output")
    };
    loop {
        let (shape, over, capacity) =
            (Shape::of_scan::<T>(graph), layout.input.length(), graph.capacity(layout.input)?);
        let kernel = Tiles {
            name: "total",
            operator,
            shape,
            tile_scan: shared::ROWS,
            over,
            capacity,
            layout,
            reaches: &[("input", Reach::OwnItems), ("output", Reach::Start)],
            describe: &describe,
        };
        if kernel.is_small(graph) {
            return kernel.add_serial(graph);
        }
        layout.input = kernel.add_totals(graph)?;
    }
}
