//! The query, from stock programs and one `each` program.

use gexec::Result;
use gexec::prelude::*;
use gexec::sort::Sort;

type Column = GBuffer<u32>;

#[derive(Clone, Copy, GLayout)]
pub(super) struct Lines {
    pub(super) order: Column,
    pub(super) shipped: Column,
    pub(super) discount: Column,
    pub(super) price: Column,
}

#[derive(Clone, Copy, GLayout)]
pub(super) struct Orders {
    pub(super) key: Column,
    pub(super) customer: Column,
    pub(super) date: Column,
}

#[derive(Clone, Copy, GLayout)]
pub(super) struct Database {
    pub(super) lines: Lines,
    pub(super) orders: Orders,
    /// The market segment of each customer.
    pub(super) segments: Column,
}

#[derive(Clone, Copy, GLayout)]
struct Probe {
    okey: Column,
    ship: Column,
    orders: Column,
    hit: Column,
}

/// Flags the lines that were shipped late enough, and whose keys are among the sorted `orders`.
const PROBE: &str = "
    var lo = 0u;
    var hi = select(0u, orders_len(), ship[i] > 1170u);
    let end = hi;
    let k = okey[i];
    while lo < hi {
        let mid = (lo + hi) / 2u;
        if orders[mid] < k { lo = mid + 1u; } else { hi = mid; }
    }
    hit[i] = u32(lo < end && orders[lo] == k);";

/// Arithmetic on 64-bit numbers, with the low word first.
const WIDE: &str = "
    fn add64(a: vec2u, b: vec2u) -> vec2u {
        return vec2(a.x + b.x, a.y + b.y + u32(a.x + b.x < a.x));
    }
    fn mul64(a: u32, b: u32) -> vec2u {
        let m1 = (a >> 16u) * (b & 0xffffu);
        let m2 = (a & 0xffffu) * (b >> 16u);
        let ends = vec2((a & 0xffffu) * (b & 0xffffu), (a >> 16u) * (b >> 16u));
        return add64(add64(ends, vec2(m1 << 16u, m1 >> 16u)), vec2(m2 << 16u, m2 >> 16u));
    }";

/// The revenues and the keys of the ten best orders of one segment that were not shipped by a date.
pub(super) fn add(graph: &mut Graph<'_>, database: Database) -> Result<(GBuffer<u64>, Column)> {
    let Database { lines, orders, segments } = database;
    let segment = graph.add(gather(), (segments, orders.customer))?;
    let is_wanted = graph.map2::<u32>(segment, orders.date, "u32(x == 1u && y < 1170u)")?;
    let wanted = graph.add(compact::flagged(), (orders.key, is_wanted))?;
    let wanted = graph.add(sort::keys(), wanted)?;

    let probe = GProgram::<(), Probe>::each("probe", |l| l.okey, PROBE)?;
    let hit = graph.transient(lines.order)?;
    graph.add(&probe, Probe { okey: lines.order, ship: lines.shipped, orders: wanted, hit })?;
    let rows = graph.add(compact::indices("x != 0u"), hit)?;
    let key = graph.add(gather(), (lines.order, rows))?;
    let price = graph.add(gather(), (lines.price, rows))?;
    let discount = graph.add(gather(), (lines.discount, rows))?;

    let discounted = Expression::new("mul64(x, 100u - y)").helpers(WIDE);
    let revenue = graph.map2::<u64>(price, discount, discounted)?;
    let sorted = graph.add(sort::pairs(), (key, revenue))?;
    let (key, revenue) = graph.add(segmented::sum().reduce_by_key(), sorted)?;
    let (revenue, key) = graph.add(Sort::new().descending().pairs(), (revenue, key))?;
    Ok((graph.add(compact("i < 10u"), revenue)?, graph.add(compact("i < 10u"), key)?))
}
