//! The revenues and the keys of the ten best orders of one market segment that were not shipped by
//! a date. It takes two joins, a grouping and a top-k.

use std::cmp::Reverse;
use std::collections::HashMap;

use anyhow::Result;
use gexec::prelude::*;
use rayon::prelude::*;

use super::tables::Tables;
use crate::Workload;
use crate::data::{bits, gathered};

fn query(graph: &mut Graph<'_>, columns: [GBuffer<u32>; 8]) -> gexec::Result<[GBuffer<u32>; 2]> {
    let [segments, order_key, customer, date, line_key, shipped, discount, price] = columns;
    let segment = graph.add(gather(), (segments, customer))?;
    let is_wanted = graph.map2::<u32>(segment, date, "u32(x == 1u && y < 1170u)")?;
    let wanted = graph.add(compact::flagged(), (order_key, is_wanted))?;

    let is_of_wanted = graph.add(join::contains(), (line_key, wanted))?;
    let is_late = Expression::new("shipped > 1170u && x != 0u").input("shipped", shipped);
    let rows = graph.add(compact::indices(is_late), is_of_wanted)?;
    let key = graph.add(gather(), (line_key, rows))?;
    let price = graph.add(gather(), (price, rows))?;
    let discount = graph.add(gather(), (discount, rows))?;

    let revenue = graph.map2::<u64>(price, discount, "u64_product(x, 100u - y)")?;
    let (key, revenue) = graph.add(group::by_key().totals(Operator::sum()), (key, revenue))?;
    let (revenue, key) = graph.add(top_k::greatest(10).pairs(), (revenue, key))?;
    Ok([revenue.cast(), key])
}

fn on_cpu(Tables { segments, orders, lines }: &Tables) -> (Vec<u64>, Vec<u32>) {
    let sale = |line: usize| {
        let order = lines.order[line] as usize;
        let counts = lines.shipped[line] > 1170
            && orders.date[order] < 1170
            && segments[orders.customer[order] as usize] == 1;
        let revenue = u64::from(lines.price[line]) * u64::from(100 - lines.discount[line]);
        counts.then(|| (orders.key[order], revenue))
    };
    let mut revenues = HashMap::new();
    for (key, revenue) in
        (0..lines.order.len()).into_par_iter().filter_map(sale).collect::<Vec<_>>()
    {
        *revenues.entry(key).or_insert(0) += revenue;
    }
    let mut best = Vec::from_iter(revenues.into_iter().map(|(key, revenue)| (revenue, key)));
    best.sort_by_key(|&(revenue, key)| (Reverse(revenue), key));
    best.into_iter().take(10).unzip()
}

pub(crate) fn workload(gpu: &Gpu, lines: usize) -> Result<Workload> {
    let tables = Tables::random(lines);
    let (revenues, keys) = on_cpu(&tables);
    let Tables { segments, orders, lines } = tables;
    let line_key = gathered(&orders.key, &lines.order);
    let columns = [
        segments,
        orders.key,
        orders.customer,
        orders.date,
        line_key,
        lines.shipped,
        lines.discount,
        lines.price,
    ];
    Workload::build(gpu, columns, [bits(&revenues), keys], query)
}
