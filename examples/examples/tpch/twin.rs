//! The queries as plain loops on the CPU, for the tests.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};

use crate::answers::{Answers, BestOrder};
use crate::queries::Sums;
use crate::tables::{Rows, SEGMENTS};

pub(crate) fn answers(rows: &Rows) -> Answers {
    Answers { q1: q1(rows), q3: Some(q3(rows)), q6: q6(rows) }
}

fn q1(rows: &Rows) -> Vec<Sums> {
    let mut groups = vec![Sums::default(); 6];
    for line in &rows.lineitem {
        let [_, quantity, price, discount, tax, flag, status, shipdate] = line.map(u64::from);
        if shipdate <= 19_980_902 {
            let discounted = price * (100 - discount);
            let terms = [quantity, price, discounted, discounted * (100 + tax), discount, 1];
            for (sum, term) in groups[(flag * 2 + status) as usize].iter_mut().zip(terms) {
                *sum += term;
            }
        }
    }
    groups
}

fn q3(rows: &Rows) -> Vec<BestOrder> {
    let builders =
        rows.customer.iter().filter(|[_, segment]| SEGMENTS[*segment as usize] == "BUILDING");
    let builders: HashSet<u32> = builders.map(|[custkey, _]| *custkey).collect();
    let mut orders = BTreeMap::new();
    for &[orderkey, custkey, orderdate, shippriority] in &rows.orders {
        if builders.contains(&custkey) && orderdate < 19_950_315 {
            orders.insert(orderkey, BestOrder { orderkey, revenue: 0, orderdate, shippriority });
        }
    }
    for &[orderkey, _, price, discount, .., shipdate] in &rows.lineitem {
        if let Some(order) = orders.get_mut(&orderkey).filter(|_| shipdate > 19_950_315) {
            order.revenue += u64::from(price) * u64::from(100 - discount);
        }
    }
    let mut best = Vec::from_iter(orders.into_values().filter(|order| order.revenue > 0));
    best.sort_by_key(|order| (Reverse(order.revenue), order.orderdate));
    best.truncate(10);
    best
}

fn q6(rows: &Rows) -> u64 {
    let mut revenue = 0;
    for &[_, quantity, price, discount, .., shipdate] in &rows.lineitem {
        if shipdate / 10_000 == 1994 && (5..=7).contains(&discount) && quantity < 24 {
            revenue += u64::from(price) * u64::from(discount);
        }
    }
    revenue
}
