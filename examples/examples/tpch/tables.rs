//! The columns of TPC-H's tables that the queries read.
//!
//! Every value is a `u32`. Money is in cents, a discount or a tax in percent, and a date is written
//! as in `19950315`. A text is its index in one of the lists below.

use anyhow::{Context, Result};
use gexec::prelude::*;
use tpchgen::dates::TPCHDate;
use tpchgen::distribution::Distributions;
use tpchgen::generators::{CustomerGenerator, LineItemGenerator, OrderGenerator};
use tpchgen::text::TextPool;

pub(crate) const SEGMENTS: [&str; 5] =
    ["AUTOMOBILE", "BUILDING", "FURNITURE", "HOUSEHOLD", "MACHINERY"];
pub(crate) const RETURN_FLAGS: [&str; 3] = ["A", "N", "R"];
pub(crate) const LINE_STATUSES: [&str; 2] = ["F", "O"];

pub(crate) type Column = GBuffer<u32>;

#[derive(Clone, Copy, GLayout)]
pub(crate) struct Customer {
    pub(crate) custkey: Column,
    pub(crate) mktsegment: Column,
}

#[derive(Clone, Copy, GLayout)]
pub(crate) struct Orders {
    pub(crate) orderkey: Column,
    pub(crate) custkey: Column,
    pub(crate) orderdate: Column,
    pub(crate) shippriority: Column,
}

#[derive(Clone, Copy, GLayout)]
pub(crate) struct LineItem {
    pub(crate) orderkey: Column,
    pub(crate) quantity: Column,
    pub(crate) extendedprice: Column,
    pub(crate) discount: Column,
    pub(crate) tax: Column,
    pub(crate) returnflag: Column,
    pub(crate) linestatus: Column,
    pub(crate) shipdate: Column,
}

#[derive(Clone, Copy, GLayout)]
pub(crate) struct Database {
    pub(crate) customer: Customer,
    pub(crate) orders: Orders,
    pub(crate) lineitem: LineItem,
}

/// The tables on the host. A row has its values in the order of the structs above.
pub(crate) struct Rows {
    pub(crate) customer: Vec<[u32; 2]>,
    pub(crate) orders: Vec<[u32; 4]>,
    pub(crate) lineitem: Vec<[u32; 8]>,
}

impl LineItem {
    pub(crate) fn of(columns: [Column; 8]) -> Self {
        let [orderkey, quantity, extendedprice, discount, tax, returnflag, linestatus, shipdate] =
            columns;
        Self { orderkey, quantity, extendedprice, discount, tax, returnflag, linestatus, shipdate }
    }
}

/// The text from which the generators take comments. No query reads those, so it can be short.
pub(crate) fn comment_text() -> TextPool {
    TextPool::new(1 << 12, Distributions::static_default())
}

/// The rows of `lineitem`, each generated when it is asked for.
pub(crate) fn lines(scale: f64, text: &TextPool) -> impl Iterator<Item = Result<[u32; 8]>> {
    let lists = Distributions::static_default();
    let lines = LineItemGenerator::new_with_distributions_and_text_pool(scale, 1, 1, lists, text);
    lines.iter().map(|l| {
        Ok([
            l.l_orderkey.try_into()?,
            l.l_quantity.try_into()?,
            l.l_extendedprice.into_inner().try_into()?,
            l.l_discount.into_inner().try_into()?,
            l.l_tax.into_inner().try_into()?,
            code(&RETURN_FLAGS, l.l_returnflag)?,
            code(&LINE_STATUSES, l.l_linestatus)?,
            date(l.l_shipdate),
        ])
    })
}

impl Rows {
    pub(crate) fn generate(scale: f64) -> Result<Self> {
        let (lists, text) = (Distributions::static_default(), &comment_text());
        let customer =
            CustomerGenerator::new_with_distributions_and_text_pool(scale, 1, 1, lists, text);
        let orders = OrderGenerator::new_with_distributions_and_text_pool(scale, 1, 1, lists, text);

        let customer = customer
            .iter()
            .map(|c| Ok([c.c_custkey.try_into()?, code(&SEGMENTS, c.c_mktsegment)?]));
        let orders = orders.iter().map(|o| {
            Ok([
                o.o_orderkey.try_into()?,
                o.o_custkey.try_into()?,
                date(o.o_orderdate),
                o.o_shippriority.try_into()?,
            ])
        });
        Ok(Self {
            customer: customer.collect::<Result<_>>()?,
            orders: orders.collect::<Result<_>>()?,
            lineitem: lines(scale, text).collect::<Result<_>>()?,
        })
    }

    pub(crate) fn upload(&self, region: &mut GBufferRegion) -> Result<Database> {
        let [custkey, mktsegment] = upload_columns(region, &self.customer)?;
        let customer = Customer { custkey, mktsegment };
        let [orderkey, custkey, orderdate, shippriority] = upload_columns(region, &self.orders)?;
        let orders = Orders { orderkey, custkey, orderdate, shippriority };
        let lineitem = LineItem::of(upload_columns(region, &self.lineitem)?);
        Ok(Database { customer, orders, lineitem })
    }
}

fn code(list: &[&str], text: &str) -> Result<u32> {
    let index = list.iter().position(|known| *known == text);
    Ok(index.with_context(|| format!("expected one of {list:?}, found `{text}`"))? as u32)
}

fn date(date: TPCHDate) -> u32 {
    let (years_from_1900, month, day) = date.to_ymd();
    ((1900 + years_from_1900) * 10_000 + month * 100 + day) as u32
}

pub(crate) fn columns_of<const N: usize>(rows: &[[u32; N]]) -> [Vec<u32>; N] {
    std::array::from_fn(|column| column_of(rows, column))
}

fn column_of<const N: usize>(rows: &[[u32; N]], column: usize) -> Vec<u32> {
    rows.iter().map(|row| row[column]).collect()
}

fn upload_columns<const N: usize>(
    region: &mut GBufferRegion,
    rows: &[[u32; N]],
) -> Result<[Column; N]> {
    let upload = |column| region.upload(&column_of(rows, column));
    let columns: Vec<Column> = (0..N).map(upload).collect::<gexec::Result<_>>()?;
    Ok(std::array::from_fn(|column| columns[column]))
}
