//! The stock programs on random words, unless a case says otherwise.

use anyhow::Result;
use gexec::prelude::*;

use crate::Workload;
use crate::data::{interleave, random, sorted_by, sorted_pairs, sum};
use crate::workload::Columns;

fn words(items: usize) -> Vec<u32> {
    random(1, items, u32::MAX)
}

fn running<T: Copy + Default>(items: &[T], add: impl Fn(T, T) -> T) -> Vec<T> {
    let mut total = T::default();
    let next = |&item: &T| {
        total = add(total, item);
        total
    };
    items.iter().map(next).collect()
}

pub(super) fn copy(gpu: &Gpu, items: usize) -> Result<Workload> {
    let copy = GExecution::<(), GBuffer<u32>>::build(|graph, _, input| {
        let output = graph.uninit(input)?;
        graph.copy(input, output).map(|()| output)
    });
    Workload::single(gpu, &copy, words(items), words(items))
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

/// Positive floats, whose bits compare as they do.
fn float_bits(items: usize) -> Vec<u32> {
    words(items).into_iter().map(|word| (word as f32 + 1.0).to_bits()).collect()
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

pub(super) fn reduce_min_f32(gpu: &Gpu, items: usize) -> Result<Workload> {
    let least = Vec::from_iter(float_bits(items).into_iter().min());
    Workload::single(gpu, &reduce::min::<f32>(), float_bits(items), least)
}

pub(super) fn reduce(gpu: &Gpu, items: usize) -> Result<Workload> {
    Workload::single(gpu, &reduce::sum::<u32>(), words(items), sum(words(items)))
}

pub(super) fn map_map_reduce(gpu: &Gpu, items: usize) -> Result<Workload> {
    let maps = GExecution::<(), GBuffer<u32>>::build(|graph, _, input| {
        let scaled = graph.map::<u32>(input, "x * 3u + 1u")?;
        graph.map::<u32>(scaled, "x ^ (x >> 7u)")
    });
    let mapped =
        words(items).into_iter().map(|x| x.wrapping_mul(3).wrapping_add(1)).map(|x| x ^ (x >> 7));
    Workload::single(gpu, &maps.then(reduce::sum()), words(items), sum(mapped))
}

pub(super) fn histogram256(gpu: &Gpu, items: usize) -> Result<Workload> {
    histogram_of(gpu, random(1, items, 255))
}

pub(super) fn histogram256_equal(gpu: &Gpu, items: usize) -> Result<Workload> {
    histogram_of(gpu, vec![77; items])
}

fn histogram_of(gpu: &Gpu, bins: Vec<u32>) -> Result<Workload> {
    let mut counts = vec![0; 256];
    bins.iter().for_each(|&bin| counts[bin as usize] += 1);
    Workload::single(gpu, &histogram::by_index(256), bins, counts)
}

/// Half of the items are kept, by flags.
pub(super) fn compact(gpu: &Gpu, items: usize) -> Result<Workload> {
    let (input, flags) = (words(items), random(2, items, 1));
    let kept =
        input.iter().zip(&flags).filter(|(_, flag)| **flag != 0).map(|(item, _)| *item).collect();
    let compact = compact::flagged().contramap(|columns: &Columns| (columns[0], columns[1]));
    Workload::new(gpu, compact.map(|kept| vec![kept]), vec![input, flags], vec![kept])
}

fn sort_of(gpu: &Gpu, keys: Vec<u32>) -> Result<Workload> {
    let expected = sorted_by(&keys, |key| key);
    Workload::single(gpu, &sort::keys::<u32>(), keys, expected)
}

pub(super) fn sort_keys(gpu: &Gpu, items: usize) -> Result<Workload> {
    sort_of(gpu, words(items))
}

pub(super) fn sort_sorted(gpu: &Gpu, items: usize) -> Result<Workload> {
    sort_of(gpu, sorted_by(&words(items), |key| key))
}

pub(super) fn sort_reversed(gpu: &Gpu, items: usize) -> Result<Workload> {
    sort_of(gpu, sorted_by(&words(items), |key| !key))
}

pub(super) fn sort_equal(gpu: &Gpu, items: usize) -> Result<Workload> {
    sort_of(gpu, vec![0x1234_5678; items])
}

/// Eight distinct keys.
pub(super) fn sort_few(gpu: &Gpu, items: usize) -> Result<Workload> {
    let distinct = words(8);
    sort_of(gpu, random(2, items, 7).into_iter().map(|which| distinct[which as usize]).collect())
}

pub(super) fn sort_i32(gpu: &Gpu, items: usize) -> Result<Workload> {
    Workload::single(
        gpu,
        &sort::keys::<i32>(),
        words(items),
        sorted_by(&words(items), u32::cast_signed),
    )
}

pub(super) fn sort_f32(gpu: &Gpu, items: usize) -> Result<Workload> {
    let total_order = |bits: u32| if bits >> 31 == 1 { !bits } else { bits | 1 << 31 };
    Workload::single(gpu, &sort::keys::<f32>(), words(items), sorted_by(&words(items), total_order))
}

pub(super) fn sort_pairs(gpu: &Gpu, items: usize) -> Result<Workload> {
    let (keys, values) = (words(items), random(2, items, u32::MAX));
    let expected = sorted_pairs(&keys, &values).into();
    let sort = sort::pairs().contramap(|columns: &Columns| (columns[0], columns[1]));
    Workload::new(gpu, sort.map(|(keys, values)| vec![keys, values]), vec![keys, values], expected)
}

pub(super) fn sort_interleaved(gpu: &Gpu, items: usize) -> Result<Workload> {
    let (keys, values) = (words(items), random(2, items, u32::MAX));
    let [sorted_keys, sorted_values] = sorted_pairs(&keys, &values);
    let sort = sort::interleaved::<u32, [u32; 2]>();
    Workload::single(
        gpu,
        &sort,
        interleave(&keys, &values),
        interleave(&sorted_keys, &sorted_values),
    )
}
