//! Random operations against a `VecDeque`.

use std::collections::VecDeque;

use gexec::prelude::*;
use gexec::queue::Status;
use gexec::{Result, queue::Counts};
use gexec_tests::*;

use crate::{items_of, sorted};

#[derive(Clone, Copy, GLayout)]
struct Mixed {
    work: GQueue<u32>,
    offers: GBuffer<u32>,
    refused: GBuffer<u32>,
    taken: GBuffer<u32>,
}

/// Odd offers are pushed. An even one pops up to three times, so both happen in divergent flow.
const MIXED: &str = "
    let offer = offers[i];
    if offer % 2u == 1u {
        if !work_try_push(offer) { refused_push(offer); }
    } else {
        var item: work_item;
        for (var k = 0u; k < offer / 2u && work_pop(&item); k++) { taken_push(item); }
    }
";

struct Model {
    items: VecDeque<u32>,
    capacity: usize,
    popped: u64,
    refused: u64,
}

impl Model {
    fn room(&self) -> usize {
        self.capacity - self.items.len()
    }

    fn pop(&mut self, most: usize) -> Vec<u32> {
        let count = most.min(self.items.len());
        self.popped += count as u64;
        self.items.drain(..count).collect()
    }

    fn check(&self, counts: Counts) {
        let len = self.items.len();
        assert_eq!((counts.len, counts.popped, counts.refused), (len, self.popped, self.refused));
        assert_eq!(counts.pushed, self.popped + len as u64);
    }
}

fn compare(region: &mut GBufferRegion, capacity: usize, position: u32) -> Result<()> {
    let work = GQueue::starting_at(region, capacity, position)?;
    let (offers, statuses) = (region.buffer(2 * capacity + 3)?, region.counted(2 * capacity + 3)?);
    let (refused, taken) = (region.counted(2 * capacity + 3)?, region.counted(capacity)?);
    let mixed = GProgram::<(), Mixed>::each("mixed", |l| l.offers, MIXED)?.into_execution();
    let mut mixed = mixed.compile(region, &(), Mixed { work, offers, refused, taken })?;
    let mut push = queue::push_into().compile(region, &(), ((offers, work), statuses))?;
    let mut pop = queue::pop_into().compile(region, &(), (work, (offers, statuses)))?;

    let mut rng = fastrand::Rng::with_seed(capacity as u64 + u64::from(position));
    let mut model = Model { items: VecDeque::new(), capacity, popped: position.into(), refused: 0 };
    let mut fresh = (1..).step_by(2);
    for _ in 0..60 {
        let count = rng.usize(..=capacity * 3 / 2 + 2);
        let mut data: Vec<u32> = fresh.by_ref().take(count).collect();
        match rng.u32(..3) {
            0 => {
                region.write(offers, &data)?;
                push.run(region)?;
                let fits = count.min(model.room());
                let expected = [vec![Status::DONE; fits], vec![Status::FULL; count - fits]];
                assert_same(&read(region, statuses)?, &expected.concat(), "push");
                model.items.extend(&data[..fits]);
                model.refused += (count - fits) as u64;
            }
            1 => {
                region.write(offers, &data)?;
                pop.run(region)?;
                let mut items = model.pop(count);
                let mut expected = vec![Status::DONE; items.len()];
                items.resize(count, 0);
                expected.resize(count, Status::EMPTY);
                assert_same(&read(region, offers)?, &items, "pop");
                assert_same(&read(region, statuses)?, &expected, "pop");
            }
            _ => {
                for offer in &mut data {
                    *offer = if rng.u32(..3) == 0 { 2 * rng.u32(1..=3) } else { *offer };
                }
                region.write(offers, &data)?;
                region.set_len(refused, 0)?;
                region.set_len(taken, 0)?;
                mixed.run(region)?;

                let (pushes, pops): (Vec<u32>, Vec<u32>) = data.iter().partition(|&x| x % 2 == 1);
                let refused = read(region, refused)?;
                assert_eq!(refused.len(), pushes.len().saturating_sub(model.room()));
                model.refused += refused.len() as u64;
                let oldest = model.pop(pops.iter().sum::<u32>() as usize / 2);
                assert_same(&sorted(read(region, taken)?), &sorted(oldest), "taken");
                // One dispatch's pushes arrive in any order.
                let arrived = items_of(region, work)?.split_off(model.items.len());
                assert_same(&sorted([&arrived[..], &refused].concat()), &pushes, "pushed");
                model.items.extend(arrived);
            }
        }
        assert_same(&items_of(region, work)?, model.items.make_contiguous(), "the queue");
        model.check(work.counts(region)?.wait()?);
    }
    assert!(model.popped > u64::from(position) + 2 * capacity as u64, "the ring went round");
    assert!(model.refused > 0, "the ring was full");
    Ok(())
}

#[test]
fn random_operations_match_the_model() {
    on_paths_with_eight_bindings(|region| {
        [1, 2, 7, 256, 1000].iter().try_for_each(|&n| compare(region, n, 0))
    });
}

#[test]
fn counters_wrap_round_at_any_capacity() {
    on_paths_with_eight_bindings(|region| {
        [1, 3, 64, 777].iter().try_for_each(|&capacity| compare(region, capacity, u32::MAX - 1))
    });
}
