//! Items too wide for tiles, which are scanned in chunks and moved in loops.

use gexec::prelude::*;
use gexec_tests::*;

use crate::support::*;

const WORDS: usize = 36;
type Row = [u32; WORDS];

/// Enough for three levels of chunks.
const LEN: usize = 5000;

/// A sum that does not commute: its last word is that of the last item in which it is not zero.
fn sum_and_last() -> Operator<Row> {
    Operator::new("then(a, b)", [0; WORDS]).helpers(
        "fn then(a: array<u32, 36>, b: array<u32, 36>) -> array<u32, 36> {
            var both = a;
            for (var k = 0u; k < 35u; k++) { both[k] += b[k]; }
            if b[35] != 0u { both[35] = b[35]; }
            return both;
        }",
    )
}

fn then(a: Row, b: Row) -> Row {
    let mut both = add_arrays(a, b);
    both[35] = if b[35] == 0 { a[35] } else { b[35] };
    both
}

fn total(rows: &[Row]) -> Row {
    rows.iter().copied().fold([0; WORDS], then)
}

#[test]
fn scans_and_reductions_match_the_cpu() {
    let data = random::<Row>(1, LEN);
    on_both_paths(|region| {
        let inclusive = scan::by(sum_and_last()).inclusive();
        check(region, &inclusive, &data, |rows| running(rows, [0; WORDS], then))?;
        check_large(region, &reduce::by(sum_and_last()), &data, |rows| vec![total(rows)])?;
        let one_chunk = scan::by(sum_and_last()).exclusive().apply(region.gpu(), &data[..3])?;
        assert_eq!(one_chunk, [[0; WORDS], data[0], total(&data[..2])]);
        Ok(())
    });
}

#[test]
fn segments_match_the_cpu() {
    let data = random::<Row>(2, LEN);
    // Segments of 1, 3, 5 and so on, which start at every place in a chunk.
    let keys = Vec::from_iter((0..LEN as u32).map(u32::isqrt));
    let heads = Vec::from_iter((0..LEN as u32).map(|at| u32::from(at.isqrt().pow(2) == at)));
    let offsets = Vec::from_iter((0..72).map(|key: u32| key.pow(2).min(LEN as u32)));
    let segments = || offsets.windows(2).map(|ends| &data[ends[0] as usize..ends[1] as usize]);
    let totals = Vec::from_iter(segments().map(total));
    let scanned = Vec::from_iter(segments().flat_map(|rows| running(rows, [0; WORDS], then)));
    let by = || segmented::by(sum_and_last());
    on_both_paths(|region| {
        let gpu = region.gpu();
        assert_same(&by().inclusive().apply(gpu, (&data, &heads))?, &scanned, "scan");
        assert_same(&by().reduce_by_offsets().apply(gpu, (&data, &offsets))?, &totals, "offsets");
        let by_key = by().reduce_by_key().apply(gpu, (&keys, &data))?;
        assert_eq!(by_key, (Vec::from_iter(0..71), totals.clone()));
        Ok(())
    });
}

#[test]
fn sums_of_floats_have_the_same_bits_in_every_capacity() {
    let sum = Operator::new("add(a, b)", [0.0_f32; WORDS]).commutative().helpers(
        "fn add(a: array<f32, 36>, b: array<f32, 36>) -> array<f32, 36> {
            var sum = a;
            for (var k = 0u; k < 36u; k++) { sum[k] += b[k]; }
            return sum;
        }",
    );
    let both = scan::by(sum.clone()).inclusive().zip(reduce::by(sum));
    let data: Vec<[f32; WORDS]> = bytemuck::pod_collect_to_vec(&random_floats(3, 300 * WORDS));
    let close: f64 = data.iter().map(|row| f64::from(row[7])).sum();
    on_both_paths(|region| {
        let mut results = Vec::new();
        for spare in [0, LEN] {
            let input = counted(region, &data, spare)?;
            let (plan, _) = run(region, &both, input)?;
            results.push((read(region, plan.output().0)?, read(region, plan.output().1)?));
        }
        assert_eq!(results[0], results[1]);
        assert!((f64::from(results[0].1[0][7]) - close).abs() < 1e-3);
        Ok(())
    });
}

#[test]
fn wide_items_are_kept_and_wide_keys_are_compared() {
    let key = |run: usize| std::array::from_fn(|k| u32::from(k == run % WORDS));
    let keys: Vec<Row> = (0..LEN).map(|at| key(at / 5)).collect();
    let firsts = Vec::from_iter((0..LEN / 5).map(key));
    let (marked, others): (Vec<Row>, Vec<Row>) = keys.iter().partition(|row| row[35] != 0);
    on_both_paths(|region| {
        let gpu = region.gpu();
        assert_same(&runs::unique().apply(gpu, &keys)?, &firsts, "unique");
        assert_eq!(runs::encode().apply(gpu, &keys)?, (firsts.clone(), vec![5; LEN / 5]));
        let parts = partition("x[35] != 0u").apply(gpu, &keys)?;
        assert_eq!(parts, ([&marked[..], &others].concat(), vec![marked.len() as u32]));
        Ok(())
    });
}

#[test]
fn a_kernel_can_scan_wide_items_within_its_workgroup() {
    let program = GProgram::<(), GBuffer<Row>>::builder("own").over(|_, data| *data);
    let program = program.collectives(&sum_and_last(), 64).kernel(
        "@compute @workgroup_size(WORKGROUP_THREADS) fn main(ids: workgroup_ids) {
            let i = workgroup_index * WORKGROUP_THREADS + join_workgroup(ids);
            data[i] = workgroup_scan(data[i]).inclusive;
        }",
    );
    let (program, data) = (program.unwrap(), random::<Row>(4, 128));
    let twin = Vec::from_iter(data.chunks(64).flat_map(|rows| running(rows, [0; WORDS], then)));
    on_both_paths(|region| {
        assert_same(&program.apply(region.gpu(), &data)?, &twin, "collectives");
        Ok(())
    });
}

#[test]
fn rows_of_64_words_are_summed_by_key() {
    let (keys, rows) = (Vec::from_iter((0..200).map(|at| at / 50)), random::<[u32; 64]>(5, 200));
    let sums = rows.chunks(50).map(|run| run.iter().copied().fold([0; 64], add_arrays));
    let by_key = segmented::by(sum_of_arrays::<64>()).reduce_by_key::<u32>();
    let found = by_key.apply(baseline(), (&keys, &rows)).unwrap();
    assert_eq!(found, (vec![0, 1, 2, 3], sums.collect()));
}
