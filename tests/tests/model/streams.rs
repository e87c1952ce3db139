//! A smaller model, for streams: a random step with a state, and random things done to its pipe.

use fastrand::Rng;
use gexec::prelude::*;
use gexec::{Error, Result};
use gexec_tests::stock::running;
use gexec_tests::{baseline, fast, narrow, seeds};

type Words = GBuffer<u32>;

/// A chunk that starts with this fails a check.
const UNLUCKY: u32 = 1000;

/// One part of a step, from items and a state to others.
#[derive(Clone, Copy, Debug)]
enum Stage {
    /// Adds each item's index to it, in place.
    Number,
    /// Keeps some items, in too little room.
    Filter,
    /// The running sums, which go on from the state's first item and leave their total there.
    Scan,
    /// Adds the counts of the items modulo 4 to the state.
    Count,
    /// Keeps the three greatest of the items and the state as the state.
    Best,
}

impl Stage {
    const ALL: [Self; 5] = [Self::Number, Self::Filter, Self::Scan, Self::Count, Self::Best];

    fn add(self, graph: &mut Graph<'_>, (items, state): (Words, Words)) -> Result<(Words, Words)> {
        Ok(match self {
            Self::Number => {
                let number = GProgram::<(), Words>::each("number", |l| *l, "data[i] += i;")?;
                (graph.add(number, items)?, state)
            }
            Self::Filter => {
                let kept = graph.uninit(Size::counted(2))?;
                (graph.add(compact_into("x % 3u != 0u"), (items, kept))?, state)
            }
            Self::Scan => graph.add(streaming::inclusive_scan(Operator::sum()), (items, state))?,
            Self::Count => {
                let bins = graph.map(items, "x % 4u")?;
                let counts = streaming::totals(histogram::by_index(4), Operator::sum());
                (items, graph.add(counts, (bins, state))?.1)
            }
            Self::Best => {
                (items, graph.add(streaming::top_keys(top_k::greatest(3)), (items, state))?.1)
            }
        })
    }

    /// The CPU twin of [`add`](Self::add).
    fn apply(self, items: &mut Vec<u32>, state: &mut Vec<u32>) {
        match self {
            Self::Number => items.iter_mut().zip(0..).for_each(|(x, i)| *x = x.wrapping_add(i)),
            Self::Filter => items.retain(|x| x % 3 != 0),
            Self::Scan => {
                state.resize(state.len().max(1), 0);
                *items = running(items, state[0], u32::wrapping_add);
                state[0] = items.last().copied().unwrap_or(state[0]);
            }
            Self::Count => {
                state.resize(state.len().max(4), 0);
                for bin in items.iter().map(|x| *x as usize % 4) {
                    state[bin] = state[bin].wrapping_add(1);
                }
            }
            Self::Best => {
                state.extend(&*items);
                state.sort_unstable_by(|a, b| b.cmp(a));
                state.truncate(3);
            }
        }
    }
}

fn step(stages: Vec<Stage>) -> GExecution<(), (Words, Words)> {
    GExecution::build(move |graph, _, (items, state): (Words, Words)| {
        let is_unlucky = graph.map::<u32>(items, format!("u32(i == 0u && x == {UNLUCKY}u)"))?;
        let is_unlucky = graph.add(reduce::sum(), is_unlucky)?;
        graph.ensure(!Flag::from(is_unlucky), "the chunk is unlucky")?;
        stages.iter().try_fold((items, state), |both, stage| stage.add(graph, both))
    })
}

/// The longest chunks pass a binding of the narrow device.
fn chunk(rng: &mut Rng) -> Vec<u32> {
    let most = [0, 5, 5, 60, 2500][rng.usize(..5)];
    let mut items = Vec::from_iter((0..rng.usize(..=most)).map(|_| rng.u32(..UNLUCKY)));
    if rng.u32(..12) == 0 {
        items.insert(0, UNLUCKY);
    }
    items
}

fn play(seed: u64) -> Result<()> {
    let rng = &mut Rng::with_seed(seed);
    let stages = Vec::from_iter((0..rng.usize(1..4)).map(|_| Stage::ALL[rng.usize(..5)]));
    let gpu = [narrow, baseline, narrow, fast][seed as usize % 4]();
    let mut pipe = step(stages.clone()).stateful_pipe(gpu)?;
    let (mut state, mut finished) = (Vec::new(), 0);
    for _ in 0..5 {
        if rng.u32(..4) == 0 {
            state = Vec::from_iter((0..rng.usize(..6)).map(|_| rng.u32(..50)));
            pipe.set_state(&state)?;
        }
        let chunks = Vec::from_iter((0..rng.usize(..8)).map(|_| chunk(rng)));
        // The results are often dropped before the last.
        let wanted = rng.usize(1..8);
        for (result, chunk) in pipe.iter(&chunks).take(wanted).zip(&chunks) {
            let case = format!("seed {seed}, chunk {finished} of {stages:?}");
            if chunk.first() == Some(&UNLUCKY) {
                assert!(
                    matches!(result, Err(Error::Chunk { index, .. }) if index == finished),
                    "{case}"
                );
                break;
            }
            let mut items = chunk.clone();
            stages.iter().for_each(|stage| stage.apply(&mut items, &mut state));
            gexec_tests::assert_same(&result?, &items, case);
            finished += 1;
        }
        assert_eq!(pipe.state()?.wait()?, state, "seed {seed}, the state of {stages:?}");
    }
    Ok(())
}

#[test]
fn random_streams_agree_with_their_twins() {
    for seed in seeds(0..8) {
        play(seed).unwrap_or_else(|error| panic!("seed {seed}: {error}"));
    }
}
