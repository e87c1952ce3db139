//! A query in the style of TPC-H's Q3, with two joins, a grouping and three sorts. It needs many
//! large pipelines, so it shows what a first compile costs.

mod query;

use std::cmp::Reverse;
use std::collections::HashMap;
use std::ops::Range;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use gexec::prelude::*;
use query::{Database, Lines, Orders};

/// The time of the first compile. It is cold only in a new process, with the driver's shader cache
/// turned off.
pub(super) fn compile(gpu: &Gpu, lines: usize) -> Result<Duration> {
    let mut region = GBufferRegion::new(gpu);
    let (database, expected) = random_database(&mut region, lines)?;
    gpu.trim();
    let start = Instant::now();
    let query = GExecution::<(), Database>::build(|graph, _, tables| query::add(graph, tables));
    let mut plan = query.compile(&mut region, &(), database)?;
    let time = start.elapsed();

    plan.run(&mut region)?.wait()?;
    let (revenues, keys) = plan.output();
    let found = region.read(revenues)?.wait()?.into_iter().zip(region.read(keys)?.wait()?);
    ensure!(found.eq(expected), "gexec's result is wrong");
    Ok(time)
}

/// Tables with this many lines, and the result that the CPU gets from them.
fn random_database(
    region: &mut GBufferRegion,
    lines: usize,
) -> Result<(Database, Vec<(u64, u32)>)> {
    let (orders, customers) = (lines / 4 + 1, lines / 40 + 1);
    let mut rng = fastrand::Rng::with_seed(1);
    let mut keys = Vec::from_iter((0..orders as u32).map(|order| 4 * order + 1));
    rng.shuffle(&mut keys);
    let mut column =
        |len, range: Range<u32>| Vec::from_iter((0..len).map(|_| rng.u32(range.clone())));
    let (buyers, dates) = (column(orders, 0..customers as u32), column(orders, 0..2400));
    let segments = column(customers, 0..5);
    let (order_rows, delays) = (column(lines, 0..orders as u32), column(lines, 1..122));
    let (discounts, prices) = (column(lines, 0..11), column(lines, 90_000..10_500_000));

    let (mut line_keys, mut shipped, mut revenues) = (Vec::new(), Vec::new(), HashMap::new());
    for line in 0..lines {
        let order = order_rows[line] as usize;
        line_keys.push(keys[order]);
        shipped.push(dates[order] + delays[line]);
        if shipped[line] > 1170 && dates[order] < 1170 && segments[buyers[order] as usize] == 1 {
            let revenue = u64::from(prices[line]) * u64::from(100 - discounts[line]);
            *revenues.entry(keys[order]).or_insert(0) += revenue;
        }
    }
    let mut best = Vec::from_iter(revenues.into_iter().map(|(key, revenue)| (revenue, key)));
    best.sort_by_key(|&(revenue, key)| (Reverse(revenue), key));
    best.truncate(10);

    let lines = Lines {
        order: region.upload(&line_keys)?,
        shipped: region.upload(&shipped)?,
        discount: region.upload(&discounts)?,
        price: region.upload(&prices)?,
    };
    let orders = Orders {
        key: region.upload(&keys)?,
        customer: region.upload(&buyers)?,
        date: region.upload(&dates)?,
    };
    Ok((Database { lines, orders, segments: region.upload(&segments)? }, best))
}
