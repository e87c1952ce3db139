//! Scans of random words, unless a case says otherwise.

use anyhow::Result;
use gexec::prelude::*;

use crate::Workload;
use crate::data::{float_bits, random, words};

fn running<T: Copy + Default>(items: &[T], add: impl Fn(T, T) -> T) -> Vec<T> {
    let mut total = T::default();
    let next = |&item: &T| {
        total = add(total, item);
        total
    };
    items.iter().map(next).collect()
}

pub(super) fn scan(gpu: &Gpu, items: usize) -> Result<Workload> {
    Workload::single(
        gpu,
        &scan::inclusive::<u32>(),
        words(items),
        running(&words(items), u32::wrapping_add),
    )
}

/// Steps of 1 and −1, whose sums are exact in any order.
pub(super) fn scan_f32(gpu: &Gpu, items: usize) -> Result<Workload> {
    let steps: Vec<f32> = random(1, items, 2).into_iter().map(|bit| bit as f32 - 1.0).collect();
    let expected = bytemuck::cast_vec(running(&steps, |a, b| a + b));
    Workload::single(gpu, &scan::inclusive::<f32>(), bytemuck::cast_vec(steps), expected)
}

pub(super) fn scan_max_f32(gpu: &Gpu, items: usize) -> Result<Workload> {
    let greatest = scan::by(Operator::<f32>::max()).inclusive();
    Workload::single(gpu, &greatest, float_bits(items), running(&float_bits(items), u32::max))
}

/// The running sums of the columns of a table. `items` counts its words.
pub(super) fn scan_rows<const WIDTH: usize>(gpu: &Gpu, items: usize) -> Result<Workload> {
    let add = Operator::new("add(a, b)", [0_u32; WIDTH]).helpers(&format!(
        "fn add(a: array<u32, {WIDTH}>, b: array<u32, {WIDTH}>) -> array<u32, {WIDTH}> {{
            var sum = a;
            @unroll for (var k = 0u; k < {WIDTH}u; k++) {{ sum[k] += b[k]; }}
            return sum;
        }}"
    ));
    let table = words(items.next_multiple_of(WIDTH));
    let mut sums = table.clone();
    for at in WIDTH..sums.len() {
        sums[at] = sums[at].wrapping_add(sums[at - WIDTH]);
    }
    Workload::single(gpu, &scan::by(add).inclusive(), table, sums)
}
