//! The pipe itself: order, pace, overflow, errors and dropping.

use std::cell::Cell;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use futures_lite::{StreamExt, future};
use gexec::prelude::*;
use gexec::{Error, Pipe, Result};
use gexec_tests::{assert_error, baseline, narrow, on_both_paths, random_words};

use crate::chunks;

type Words = GBuffer<u32>;

/// Doubles its chunk in place, pushes the multiples of 4 into too little room, and counts its runs in
/// the state, in place too. It fails on a chunk that starts with 13.
fn step() -> Result<GExecution<(), (Words, Words)>> {
    let double = GProgram::<(), Words>::each("double", |data| *data, "data[i] *= 2u;")?;
    let count = GProgram::<(), Words>::each("count", |data| *data, "data[i] += 1u;")?;
    Ok(GExecution::build(move |graph, _, (items, runs): (Words, Words)| {
        let is_unlucky = graph.map::<u32>(items, "u32(i == 0u && x == 13u)")?;
        let is_unlucky = graph.add(reduce::sum(), is_unlucky)?;
        graph.ensure(!Flag::from(is_unlucky), "the chunk is unlucky")?;
        graph.add(&double, items)?;
        let kept = graph.uninit(Size::counted(1))?;
        graph.add(compact_into("x % 4u == 0u"), (items, kept))?;
        Ok((kept, graph.add(&count, runs)?))
    }))
}

fn kept_of(items: &[u32]) -> Vec<u32> {
    items.iter().map(|x| x.wrapping_mul(2)).filter(|x| x % 4 == 0).collect()
}

#[test]
fn a_chunk_that_overflows_runs_again_and_counts_once() {
    let items = random_words(1, 1500);
    on_both_paths(|region| {
        let mut pipe = step()?.stateful_pipe(region.gpu())?;
        pipe.set_state([0])?;
        let results = pipe.iter(chunks(&items, 1)).collect::<Result<Vec<_>>>()?;
        assert_eq!(results, Vec::from_iter(chunks(&items, 1).map(kept_of)));
        assert_eq!(pipe.state()?.wait()?, [results.len() as u32]);
        Ok(())
    });
}

#[test]
fn large_results_keep_their_order_among_small_ones() -> Result<()> {
    let chunks =
        [300_000, 5, 400_000, 270_000, 0, 300_000].map(|len| random_words(len as u64, len));
    let mut pipe = GExecution::<(), Words>::new().pipe(baseline())?;
    // The later results are on their way when the first pass is dropped.
    assert!(pipe.iter(&chunks).next().transpose()?.as_ref() == Some(&chunks[0]));
    assert!(pipe.iter(&chunks).collect::<Result<Vec<_>>>()? == chunks);
    Ok(())
}

#[test]
fn apply_takes_arrays_of_buffers_as_a_pipe_does() -> Result<()> {
    let swap = GExecution::<(), [Words; 2]>::new().map(|[a, b]| [b, a]);
    assert_eq!(swap.apply(baseline(), [&[1], &[2, 3]])?, [vec![2, 3], vec![1]]);
    Ok(())
}

#[test]
fn an_error_names_its_chunk_and_comes_after_all_earlier_results() -> Result<()> {
    let mut pipe = step()?.stateful_pipe(baseline())?;
    pipe.set_state([0])?;
    let mut results = Vec::from_iter(pipe.iter([[2, 4], [6, 8], [13, 0], [2, 2], [2, 2]]));
    let Some(Err(error @ Error::Chunk { index: 2, .. })) = results.pop() else {
        panic!("{results:?}")
    };
    assert_error(Err::<(), _>(error), &["chunk 2", "unlucky"]);
    assert_eq!(results.into_iter().collect::<Result<Vec<_>>>()?, [[4, 8], [12, 16]]);
    assert_eq!(pipe.state()?.wait()?, [2]);
    Ok(())
}

#[test]
fn an_error_on_the_host_waits_for_its_turn_too() -> Result<()> {
    let sum = GExecution::build(|graph, _, [a, b]: [Words; 2]| graph.map2::<u32>(a, b, "x + y"));
    let chunks: [[&[u32]; 2]; 3] = [[&[1, 2], &[10, 20]], [&[1, 2], &[10]], [&[], &[]]];
    let mut pipe = sum.pipe(baseline())?;
    let mut results = pipe.iter(chunks);
    assert_eq!(results.next().transpose()?, Some(vec![11, 22]));
    assert_error(results.next().transpose(), &["chunk 1", "has 1"]);
    assert!(results.next().is_none());
    Ok(())
}

#[test]
fn few_chunks_are_taken_ahead_and_a_drop_forgets_them() -> Result<()> {
    let taken = Cell::new(0);
    let endless = (1_u32..).map(|number| [number]).inspect(|_| taken.set(taken.get() + 1));
    let mut pipe = streaming::inclusive_scan(Operator::<u32>::sum()).stateful_pipe(baseline())?;
    let sums = pipe.iter(endless).take(5).collect::<Result<Vec<_>>>()?;
    assert_eq!((sums.concat(), taken.get()), (vec![1, 3, 6, 10, 15], 7));
    assert_eq!(pipe.state()?.wait()?, [15]);
    assert_eq!(pipe.iter([[100]]).collect::<Result<Vec<_>>>()?, [[115]]);
    Ok(())
}

#[test]
fn nothing_is_planned_again_for_a_shorter_chunk() -> Result<()> {
    let traces = Arc::new(AtomicUsize::new(0));
    let counter = traces.clone();
    let evens = GExecution::build(move |graph, _, items: Words| {
        counter.fetch_add(1, Ordering::Relaxed);
        Ok((graph.add(compact("x % 2u == 0u"), items)?, graph.add(reduce::max(), items)?))
    });
    let items = random_words(2, 300);
    let lengths = [300, 1, 0, 20, 300, 299, 0, 7, 300, 150];
    let mut pipe = evens.pipe(baseline())?;
    for (len, result) in lengths.iter().zip(pipe.iter(lengths.map(|len| &items[..len]))) {
        let chunk = items[..*len].iter().copied();
        assert_eq!(
            result?,
            (chunk.clone().filter(|x| x % 2 == 0).collect(), vec![chunk.max().unwrap_or(0)])
        );
    }
    assert_eq!(traces.load(Ordering::Relaxed), 4);
    Ok(())
}

#[test]
fn a_stream_gives_its_results_while_its_source_waits() -> Result<()> {
    let mut pipe = step()?.stateful_pipe(baseline())?;
    let source = futures_lite::stream::iter([vec![2, 4, 5], vec![], vec![6]]).then(|chunk| async {
        future::yield_now().await;
        chunk
    });
    let results = pipe.stream(source.chain(futures_lite::stream::pending())).take(3);
    let results: Vec<Vec<u32>> = future::block_on(results.try_collect())?;
    assert_eq!(results, [vec![4, 8], vec![], vec![12]]);
    Ok(())
}

#[test]
fn a_check_of_data_that_was_cut_short_is_made_again() -> Result<()> {
    let checked = GExecution::build(|graph, _, items: Words| {
        let copy = graph.uninit(Size::counted(1))?;
        graph.copy(items, copy)?;
        let greatest = graph.add(reduce::max(), copy)?;
        graph.ensure(greatest, "all are zero").map(|()| copy)
    });
    let results = checked.pipe(baseline())?.iter([[0, 0, 5]]).collect::<Result<Vec<_>>>()?;
    assert_eq!(results, [[0, 0, 5]]);
    Ok(())
}

#[test]
fn a_pipe_goes_on_after_a_chunk_or_a_state_that_is_too_large() -> Result<()> {
    // A sort cannot take its keys in sections.
    let sorted = GExecution::build(|graph, _, (items, total): (Words, Words)| {
        Ok((graph.add(sort::keys(), items)?, total))
    });
    let step = sorted.then(streaming::inclusive_scan(Operator::sum()));
    let mut pipe = step.stateful_pipe(narrow())?;
    let last_sum = |pipe: &mut Pipe<Words, Words, Words>, ones: usize| {
        let sums = pipe.iter([vec![1; ones]]).collect::<Result<Vec<_>>>()?;
        Ok(sums[0][ones - 1])
    };
    assert_error(
        last_sum(&mut pipe, 1025),
        &["chunk 0", "4100", "max_storage_buffer_binding_size"],
    );
    assert_eq!(last_sum(&mut pipe, 1024)?, 1024);
    pipe.set_state([0; 2000])?;
    assert_error(last_sum(&mut pipe, 3), &["chunk 1", "8000"]);
    pipe.set_state([7])?;
    assert_eq!(last_sum(&mut pipe, 3)?, 10);
    Ok(())
}
