//! The tables on the host, in columns. A date is a number of days, and money is in cents.

use rayon::prelude::*;

use crate::data::{gathered, random_in};

pub(super) struct Orders {
    pub(super) key: Vec<u32>,
    /// The row of the customer.
    pub(super) customer: Vec<u32>,
    pub(super) date: Vec<u32>,
}

/// The columns of the lines that both queries read.
pub(super) struct Lines {
    /// The row of the order.
    pub(super) order: Vec<u32>,
    pub(super) shipped: Vec<u32>,
    /// In percent.
    pub(super) discount: Vec<u32>,
    pub(super) price: Vec<u32>,
}

pub(super) struct Tables {
    /// The market segment of each customer.
    pub(super) segments: Vec<u32>,
    pub(super) orders: Orders,
    pub(super) lines: Lines,
}

impl Tables {
    /// There are four lines for an order, and ten orders for a customer.
    pub(super) fn random(lines: usize) -> Self {
        let (orders, customers) = (lines / 4 + 1, lines / 40 + 1);
        let mut key = Vec::from_iter((0..orders as u32).map(|order| 4 * order + 1));
        fastrand::Rng::with_seed(1).shuffle(&mut key);
        let customer = random_in(2, orders, 0..customers as u32);
        let (date, order) = (random_in(3, orders, 0..2400), random_in(4, lines, 0..orders as u32));
        let delays = random_in(5, lines, 1..122);
        let shipped =
            gathered(&date, &order).into_par_iter().zip(delays).map(|(a, b)| a + b).collect();
        let (discount, price) =
            (random_in(6, lines, 0..11), random_in(7, lines, 90_000..10_500_000));
        Self {
            segments: random_in(8, customers, 0..5),
            orders: Orders { key, customer, date },
            lines: Lines { order, shipped, discount, price },
        }
    }
}
