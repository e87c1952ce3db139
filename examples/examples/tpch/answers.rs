//! The results of the queries on the host, and how they are printed.

use std::fmt::{self, Display, Formatter};

use gexec::Result;
use gexec::prelude::*;

use crate::queries::{BestOrders, Sums};
use crate::tables::{LINE_STATUSES, RETURN_FLAGS};

/// The results of Q1, Q3 and Q6 on the GPU.
pub(crate) type Results = (GBuffer<Sums>, BestOrders, GBuffer<u64>);

/// A row of Q3's result.
#[derive(Debug, PartialEq)]
pub(crate) struct BestOrder {
    pub(crate) orderkey: u32,
    pub(crate) revenue: u64,
    pub(crate) orderdate: u32,
    pub(crate) shippriority: u32,
}

#[derive(Debug, PartialEq)]
pub(crate) struct Answers {
    pub(crate) q1: Vec<Sums>,
    /// It needs whole tables, so a stream does not answer it.
    pub(crate) q3: Option<Vec<BestOrder>>,
    pub(crate) q6: u64,
}

impl Answers {
    pub(crate) fn read(region: &GBufferRegion, (q1, q3, q6): Results) -> Result<Self> {
        let orderkey = region.read(q3.orderkey)?.wait()?;
        let revenue = region.read(q3.revenue)?.wait()?;
        let orderdate = region.read(q3.orderdate)?.wait()?;
        let shippriority = region.read(q3.shippriority)?.wait()?;
        let order = |row: usize| BestOrder {
            orderkey: orderkey[row],
            revenue: revenue[row],
            orderdate: orderdate[row],
            shippriority: shippriority[row],
        };
        Ok(Self {
            q1: region.read(q1)?.wait()?,
            q3: Some((0..orderkey.len()).map(order).collect()),
            q6: region.read(q6)?.wait()?[0],
        })
    }
}

impl Display for Answers {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let q1_columns = [
            "l_returnflag",
            "l_linestatus",
            "sum_qty",
            "sum_base_price",
            "sum_disc_price",
            "sum_charge",
            "avg_qty",
            "avg_price",
            "avg_disc",
            "count_order",
        ];
        write_table(out, "Q1", q1_columns, self.q1.iter().enumerate().filter_map(q1_row))?;
        if let Some(orders) = &self.q3 {
            let q3_columns = ["l_orderkey", "revenue", "o_orderdate", "o_shippriority"];
            write_table(out, "Q3", q3_columns, orders.iter().map(q3_row))?;
        }
        write_table(out, "Q6", ["revenue"], [[decimal(self.q6, 10_000)]])
    }
}

/// A group with no lines has no row.
fn q1_row((group, sums): (usize, &Sums)) -> Option<[String; 10]> {
    let [quantity, price, discounted, charge, discount, count] = *sums;
    (count > 0).then(|| {
        [
            RETURN_FLAGS[group / LINE_STATUSES.len()].to_owned(),
            LINE_STATUSES[group % LINE_STATUSES.len()].to_owned(),
            decimal(quantity, 1),
            decimal(price, 100),
            decimal(discounted, 10_000),
            decimal(charge, 1_000_000),
            decimal(quantity, count),
            decimal(price, 100 * count),
            decimal(discount, 100 * count),
            count.to_string(),
        ]
    })
}

fn q3_row(order: &BestOrder) -> [String; 4] {
    let date = order.orderdate;
    [
        order.orderkey.to_string(),
        decimal(order.revenue, 10_000),
        format!("{}-{:02}-{:02}", date / 10_000, date / 100 % 100, date % 100),
        order.shippriority.to_string(),
    ]
}

/// A fraction to two decimals, rounded half up.
fn decimal(numerator: u64, denominator: u64) -> String {
    let (numerator, denominator) = (u128::from(numerator), u128::from(denominator));
    let hundredths = (200 * numerator + denominator) / (2 * denominator);
    format!("{}.{:02}", hundredths / 100, hundredths % 100)
}

/// Writes the title, the columns aligned to the right, and an empty line.
fn write_table<const N: usize>(
    out: &mut Formatter<'_>,
    title: &str,
    columns: [&str; N],
    rows: impl IntoIterator<Item = [String; N]>,
) -> fmt::Result {
    let lines = Vec::from_iter([columns.map(str::to_owned)].into_iter().chain(rows));
    let width = |column: usize| lines.iter().map(|line| line[column].len()).max().unwrap_or(0);
    writeln!(out, "{title}")?;
    for line in &lines {
        let cell = |column: usize| format!("{:>1$}", line[column], width(column));
        writeln!(out, "{}", Vec::from_iter((0..N).map(cell)).join("  "))?;
    }
    writeln!(out)
}

#[test]
fn a_half_is_rounded_up() {
    let fractions = [(0, 1), (49, 10_000), (50, 10_000), (99_950, 10_000), (2, 3), (u64::MAX, 100)];
    let expected = ["0.00", "0.00", "0.01", "10.00", "0.67", "184467440737095516.15"];
    assert_eq!(fractions.map(|(numerator, denominator)| decimal(numerator, denominator)), expected);
}
