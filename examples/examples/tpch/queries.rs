//! Three queries of TPC-H, with the parameters that the specification gives for validation.
//!
//! All arithmetic is on integers, so it is exact. Each factor in percent adds two decimals to the
//! two of a price in cents.

use gexec::Result;
use gexec::prelude::*;

use crate::tables::{Column, Database, LineItem};

/// The sums of the quantity, the price, the discounted price, the charge, the discount and 1.
pub(crate) type Sums = [u64; 6];

/// Q1, the pricing summary. It has a row for each return flag and line status, in that order.
///
/// ```sql
/// select l_returnflag, l_linestatus, sum(l_quantity), sum(l_extendedprice),
///     sum(l_extendedprice * (1 - l_discount)),
///     sum(l_extendedprice * (1 - l_discount) * (1 + l_tax)),
///     avg(l_quantity), avg(l_extendedprice), avg(l_discount), count(*)
/// from lineitem
/// where l_shipdate <= date '1998-12-01' - interval '90' day
/// group by l_returnflag, l_linestatus
/// order by l_returnflag, l_linestatus
/// ```
pub(crate) fn q1(graph: &mut Graph<'_>, l: LineItem) -> Result<GBuffer<Sums>> {
    // There are six groups, so a line in group 6 is left out.
    let group = Expression::new("select(6u, returnflag * 2u + linestatus, x <= 19980902u)")
        .input("returnflag", l.returnflag)
        .input("linestatus", l.linestatus);
    let groups = graph.map::<u32>(l.shipdate, group)?;
    let terms = Expression::new(
        "array(
            u64_from(quantity),
            u64_from(x),
            u64_product(x, 100u - discount),
            u64_product(x, (100u - discount) * (100u + tax)),
            u64_from(discount),
            u64_from(1u))",
    );
    let terms =
        terms.input("quantity", l.quantity).input("discount", l.discount).input("tax", l.tax);
    let terms = graph.map::<Sums>(l.extendedprice, terms)?;
    graph.add(group::by_index(6).totals(Operator::sum()), (groups, terms))
}

/// The result of Q3, in columns.
#[derive(Clone, Copy, GLayout)]
pub(crate) struct BestOrders {
    pub(crate) orderkey: Column,
    pub(crate) revenue: GBuffer<u64>,
    pub(crate) orderdate: Column,
    pub(crate) shippriority: Column,
}

/// Q3, the ten unshipped orders with the most revenue. `lines` is the length of `lineitem`.
///
/// ```sql
/// select l_orderkey, sum(l_extendedprice * (1 - l_discount)) as revenue, o_orderdate,
///     o_shippriority
/// from customer, orders, lineitem
/// where c_mktsegment = 'BUILDING' and c_custkey = o_custkey and l_orderkey = o_orderkey
///     and o_orderdate < date '1995-03-15' and l_shipdate > date '1995-03-15'
/// group by l_orderkey, o_orderdate, o_shippriority
/// order by revenue desc, o_orderdate
/// limit 10
/// ```
pub(crate) fn q3(graph: &mut Graph<'_>, database: Database, lines: usize) -> Result<BestOrders> {
    let Database { customer: c, orders: o, lineitem: l } = database;
    // Where: the rows of each table that pass. Segment 1 is `BUILDING`.
    let is_builder = graph.map::<u32>(c.mktsegment, "u32(x == 1u)")?;
    let builders = graph.add(compact::flagged(), (c.custkey, is_builder))?;
    let by_builder = graph.add(join::contains(), (o.custkey, builders))?;
    let is_wanted =
        Expression::new("by_builder != 0u && x < 19950315u").input("by_builder", by_builder);
    let o_rows = graph.add(compact::indices(is_wanted), o.orderdate)?;
    let l_rows = graph.add(compact::indices("x > 19950315u"), l.shipdate)?;

    // Join: a line has at most one order, so there are at most as many matches as lines.
    let keys = (pick(graph, l.orderkey, l_rows)?, pick(graph, o.orderkey, o_rows)?);
    let (l_matches, o_matches) = graph.add(join::indices(lines), keys)?;
    let (l_rows, o_rows) = (pick(graph, l_rows, l_matches)?, pick(graph, o_rows, o_matches)?);

    // Group by: the row of an order stands for its key, date and priority.
    let (price, discount) =
        (pick(graph, l.extendedprice, l_rows)?, pick(graph, l.discount, l_rows)?);
    let sales = graph.map2::<u64>(price, discount, "u64_product(x, 100u - y)")?;
    let (o_rows, revenue) = graph.add(group::by_key().totals(Operator::sum()), (o_rows, sales))?;

    // Order by and limit: the last eight digits of a rank favour the earlier date.
    let orderdate = pick(graph, o.orderdate, o_rows)?;
    let rank = "u64_add(u64_mul(x, u64_from(100000000u)), u64_from(99999999u - y))";
    let ranks = graph.map2::<u64>(revenue, orderdate, rank)?;
    let best = graph.add(top_k::greatest(10).indices(), ranks)?;

    let o_rows = pick(graph, o_rows, best)?;
    Ok(BestOrders {
        orderkey: pick(graph, o.orderkey, o_rows)?,
        revenue: pick(graph, revenue, best)?,
        orderdate: pick(graph, o.orderdate, o_rows)?,
        shippriority: pick(graph, o.shippriority, o_rows)?,
    })
}

/// Q6, the revenue that some small discounts have cost.
///
/// ```sql
/// select sum(l_extendedprice * l_discount) as revenue
/// from lineitem
/// where l_shipdate >= date '1994-01-01' and l_shipdate < date '1995-01-01'
///     and l_discount between 0.05 and 0.07 and l_quantity < 24
/// ```
pub(crate) fn q6(graph: &mut Graph<'_>, l: LineItem) -> Result<GBuffer<u64>> {
    let revenue = Expression::new(
        "select(u64_from(0u), u64_product(x, discount),
            shipdate >= 19940101u && shipdate < 19950101u
                && discount >= 5u && discount <= 7u && quantity < 24u)",
    );
    let revenue = revenue
        .input("shipdate", l.shipdate)
        .input("discount", l.discount)
        .input("quantity", l.quantity);
    let revenues = graph.map::<u64>(l.extendedprice, revenue)?;
    graph.add(reduce::sum(), revenues)
}

/// The values of a column in some of its rows.
fn pick<T: GStruct>(graph: &mut Graph<'_>, column: GBuffer<T>, rows: Column) -> Result<GBuffer<T>> {
    graph.add(gather(), (column, rows))
}
