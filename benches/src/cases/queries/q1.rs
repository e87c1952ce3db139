//! Six exact sums for each of six groups of the lines that were shipped by a date.

use anyhow::Result;
use gexec::prelude::*;
use rayon::prelude::*;

use super::tables::{Lines, Tables};
use crate::Workload;
use crate::data::{bits, random_in};

/// The quantity, the price, the price after discount and after tax, the discount, and the count.
type Sums = [u64; 6];

const TERMS: &str = "array(
    u64_from(quantity),
    u64_from(x),
    u64_product(x, 100u - y),
    u64_product(x, (100u - y) * (100u + tax)),
    u64_from(y),
    u64_from(1u))";

fn query(graph: &mut Graph<'_>, columns: [GBuffer<u32>; 7]) -> gexec::Result<[GBuffer<u32>; 1]> {
    let [shipped, discount, price, tax, quantity, flag, status] = columns;
    let group =
        Expression::new("select(6u, x * 2u + y, shipped <= 2400u)").input("shipped", shipped);
    let groups = graph.map2::<u32>(flag, status, group)?;
    let terms = Expression::new(TERMS).input("quantity", quantity).input("tax", tax);
    let terms = graph.map2::<Sums>(price, discount, terms)?;
    Ok([graph.add(group::by_index(6).totals(Operator::sum()), (groups, terms))?.cast()])
}

fn on_cpu(columns: &[Vec<u32>; 7]) -> [Sums; 6] {
    let add = |sums: &mut Sums, terms: Sums| sums.iter_mut().zip(terms).for_each(|(a, b)| *a += b);
    let add_line = |mut groups: [Sums; 6], line: usize| {
        let [shipped, discount, price, tax, quantity, flag, status] =
            columns.each_ref().map(|column| u64::from(column[line]));
        if shipped <= 2400 {
            let net = price * (100 - discount);
            let terms = [quantity, price, net, net * (100 + tax), discount, 1];
            add(&mut groups[(flag * 2 + status) as usize], terms);
        }
        groups
    };
    let parts = (0..columns[0].len()).into_par_iter().fold(Default::default, add_line);
    parts.reduce(Default::default, |mut groups, others| {
        groups.iter_mut().zip(others).for_each(|(sums, other)| add(sums, other));
        groups
    })
}

pub(crate) fn workload(gpu: &Gpu, lines: usize) -> Result<Workload> {
    let Lines { shipped, discount, price, .. } = Tables::random(lines).lines;
    let (tax, quantity) = (random_in(9, lines, 0..9), random_in(10, lines, 1..51));
    let (flag, status) = (random_in(11, lines, 0..3), random_in(12, lines, 0..2));
    let columns = [shipped, discount, price, tax, quantity, flag, status];
    let expected = bits(&on_cpu(&columns));
    Workload::build(gpu, columns, [expected], query)
}
