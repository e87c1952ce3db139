//! The scheduler on random lists of steps, run on a machine whose buffers are two numbers each.

use std::hash::{DefaultHasher, Hash, Hasher};

use fastrand::Rng;

use super::*;
use crate::base::arena::Id;

fn read(resource: usize) -> Access {
    Access {
        resource: ResourceId::from_index(resource),
        layers: None,
        reads: true,
        write: Write::None,
    }
}

fn overwrite(resource: usize) -> Access {
    Access {
        resource: ResourceId::from_index(resource),
        layers: None,
        reads: false,
        write: Write::Full,
    }
}

fn patch(resource: usize) -> Access {
    Access {
        resource: ResourceId::from_index(resource),
        layers: None,
        reads: false,
        write: Write::Partial,
    }
}

fn step(accesses: &[Access]) -> Step {
    Step { accesses: accesses.to_vec(), ..Step::default() }
}

fn resources(count: usize, bytes: u64, lifetime: impl Fn(usize) -> Lifetime) -> Vec<Resource> {
    (0..count)
        .map(|index| Resource { lifetime: lifetime(index), bytes, texture: None, cycle_depth: 0 })
        .collect()
}

/// A schedule after dead code has been removed, with plain indices.
struct Planned {
    /// Indices into all steps, dead ones included.
    order: Vec<usize>,
    passes: Vec<Range<usize>>,
    sizes: Vec<u64>,
    buffer_of: Vec<Option<usize>>,
}

fn plan(steps: &[Step], resources: &[Resource]) -> Planned {
    let resources = Resources::from_iter(resources.iter().copied());
    let is_live = live_steps(&steps.iter().cloned().collect(), &resources, &no_cycles(steps.len()));
    let live = Vec::from_iter(
        is_live.iter().filter(|(_, is_live)| **is_live).map(|(step, _)| step.index()),
    );
    let Schedule { order, passes, pool, .. } = Schedule::new(
        &live.iter().map(|&index| steps[index].clone()).collect(),
        &resources,
        &no_cycles(live.len()),
    );
    Planned {
        order: order.into_iter().map(|step| live[step.index()]).collect(),
        passes,
        sizes: pool.sizes.values().copied().collect(),
        buffer_of: pool.buffer_of.values().map(|buffer| buffer.map(Id::index)).collect(),
    }
}

/// `width` chains, one after another, each from a persistent buffer to another.
fn chains(width: usize, links: usize, bytes: u64) -> (Vec<Step>, Vec<Resource>) {
    let starts =
        (0..width).flat_map(|chain| (0..links).map(move |link| chain * (links + 1) + link));
    let steps = starts.map(|from| step(&[read(from), overwrite(from + 1)])).collect();
    let lifetime = |index| match index % (links + 1) {
        place if place == 0 || place == links => Lifetime::Persistent,
        _ => Lifetime::Scratch,
    };
    (steps, resources(width * (links + 1), bytes, lifetime))
}

/// As after the passes, each transient is written in full before anything else uses it.
fn random_graph(seed: u64) -> (Vec<Step>, Vec<Resource>) {
    let mut rng = Rng::with_seed(seed);
    let lifetimes = [Lifetime::Persistent, Lifetime::Kept, Lifetime::Scratch, Lifetime::Scratch];
    let count = rng.usize(3..150);
    let mut resource = |_| Resource {
        texture: None,
        lifetime: rng.choice(lifetimes).unwrap(),
        bytes: 16 << rng.u32(..5),
        cycle_depth: 0,
    };
    let resources: Vec<_> = (0..count).map(&mut resource).collect();
    let mut is_ready: Vec<_> =
        resources.iter().map(|r| r.lifetime == Lifetime::Persistent).collect();
    let mut steps = Vec::new();
    for _ in 0..rng.usize(..120) {
        let used = rng.usize(1..=3);
        let mut accesses = Vec::new();
        for (place, resource) in rng.choose_multiple(0..count, used).into_iter().enumerate() {
            let update = Access { reads: true, ..patch(resource) };
            let access = match place > 0 && rng.u32(..5) > 0 {
                true => read(resource),
                false => rng.choice([overwrite(resource), patch(resource), update]).unwrap(),
            };
            if !std::mem::replace(&mut is_ready[resource], true) && access.write != Write::Full {
                steps.push(Step { role: Role::Prepare, ..step(&[overwrite(resource)]) });
            }
            accesses.push(access);
        }
        steps.push(step(&accesses));
    }
    (steps, resources)
}

/// What outlives a run of `order`. Each write is a hash of its step and all that the step reads,
/// and a partial one sets only one half of its buffer.
fn simulate(
    steps: &[Step],
    resources: &[Resource],
    order: impl IntoIterator<Item = usize>,
    buffer_of: impl Fn(usize) -> usize,
) -> Vec<Option<[u64; 2]>> {
    let mut buffers: Vec<_> = (0..2 * resources.len() as u64).map(|index| [index; 2]).collect();
    for index in order {
        let mut hasher = DefaultHasher::new();
        index.hash(&mut hasher);
        for access in steps[index].accesses.iter().filter(|access| access.reads) {
            buffers[buffer_of(access.resource.index())].hash(&mut hasher);
        }
        for access in &steps[index].accesses {
            let buffer = &mut buffers[buffer_of(access.resource.index())];
            match access.write {
                Write::None => {}
                Write::Partial => buffer[index % 2] = hasher.finish(),
                Write::Full => *buffer = [hasher.finish(); 2],
            }
        }
    }
    let lasting = resources.iter().zip(buffers);
    lasting
        .map(|(resource, buffer)| (resource.lifetime != Lifetime::Scratch).then_some(buffer))
        .collect()
}

fn for_random_schedules(mut check: impl FnMut(u64, &[Step], &[Resource], &Planned)) {
    let (mut culled, mut reordered, mut shared) = (0, 0, 0);
    for seed in 0..400 {
        let (steps, resources) = random_graph(seed);
        let schedule = plan(&steps, &resources);
        check(seed, &steps, &resources, &schedule);
        culled += steps.len() - schedule.order.len();
        reordered += usize::from(!schedule.order.is_sorted());
        shared += schedule.buffer_of.iter().flatten().count() - schedule.sizes.len();
    }
    assert!(culled > 100 && shared > 100 && (20..380).contains(&reordered), "{reordered}");
}

#[test]
fn culling_order_and_sharing_cannot_be_seen() {
    for_random_schedules(|seed, steps, resources, Planned { order, buffer_of, .. }| {
        let pooled = |own: usize| buffer_of[own].map_or(own, |shared| resources.len() + shared);
        let planned = simulate(steps, resources, order.iter().copied(), pooled);
        assert_eq!(planned, simulate(steps, resources, 0..steps.len(), |own| own), "seed {seed}");
    });
}

#[test]
fn steps_with_a_hazard_keep_their_order_and_lasting_writes_stay() {
    for_random_schedules(|seed, steps, resources, Planned { order, passes, .. }| {
        let clash = |a: &Access, b: &Access| a.resource == b.resource && (a.writes() || b.writes());
        for (place, &first) in order.iter().enumerate() {
            for &second in order[place + 1..].iter().filter(|&&second| second <= first) {
                let (ours, theirs) = (&steps[first].accesses, &steps[second].accesses);
                assert!(!ours.iter().any(|a| theirs.iter().any(|b| clash(a, b))), "seed {seed}");
            }
        }
        let lasts = |a: &Access| {
            a.writes() && resources[a.resource.index()].lifetime == Lifetime::Persistent
        };
        let mut lasting = (0..steps.len()).filter(|&index| steps[index].accesses.iter().any(lasts));
        assert!(lasting.all(|index| order.contains(&index)), "seed {seed}");
        assert!(passes.iter().cloned().flatten().eq(0..order.len()), "seed {seed}");
    });
}

#[test]
fn a_buffer_holds_one_live_transient_at_a_time_and_is_large_enough() {
    for_random_schedules(|seed, steps, resources, Planned { order, sizes, buffer_of, .. }| {
        let mut lives = vec![Vec::new(); sizes.len()];
        for (resource, &Resource { lifetime, bytes, .. }) in resources.iter().enumerate() {
            let uses =
                |&step: &usize| steps[step].accesses.iter().any(|a| a.resource.index() == resource);
            let life = order.iter().position(uses).zip(order.iter().rposition(uses));
            let buffer = buffer_of[resource];
            assert_eq!(buffer.is_some(), lifetime == Lifetime::Scratch && life.is_some());
            if let Some((buffer, life)) = buffer.zip(life) {
                assert!(sizes[buffer] >= bytes, "seed {seed}");
                lives[buffer].push(life);
            }
        }
        for lives in &mut lives {
            lives.sort_unstable();
            assert!(lives.is_sorted_by(|earlier, later| earlier.1 < later.0), "seed {seed}");
        }
    });
}

#[test]
fn a_chain_of_100_transients_is_one_pass_with_two_buffers() {
    let (steps, resources) = chains(1, 101, 1024);
    let Planned { order, passes, sizes, .. } = plan(&steps, &resources);
    assert_eq!((order.len(), passes.len(), sizes), (101, 1, vec![1024; 2]));
}

#[test]
fn wide_graphs_run_by_level_unless_that_takes_too_much_memory() {
    let schedule = |width, bytes| {
        let (steps, resources) = chains(width, 10, bytes);
        plan(&steps, &resources)
    };
    let wide = schedule(16, 1024);
    assert_eq!(wide.passes.len(), 10);
    assert!(wide.order.iter().map(|step| step % 10).is_sorted());
    for written in [schedule(2, 1024), schedule(16, 100 << 20)] {
        assert!(written.order.is_sorted());
        assert_eq!((written.passes.len(), written.sizes.len()), (1, 2));
    }
}

#[test]
fn a_deep_and_wide_graph_has_no_more_than_the_most_passes() {
    for links in [MOST_PASSES, MOST_PASSES + 1, 2100] {
        let (steps, resources) = chains(16, links, 1024);
        let Planned { order, passes, .. } = plan(&steps, &resources);
        assert_eq!(passes.len(), MOST_PASSES, "{links} links");
        assert!(passes.into_iter().flatten().eq(0..order.len()), "{links} links");
    }
}

#[test]
fn the_widest_levels_keep_their_passes() {
    // Single steps that write a shared buffer alternate with levels of 8 or 40 steps that read it.
    const SHARED: usize = 0;
    let widths = (0..1000).map(|level| if level % 10 == 9 { 40 } else { 8 });
    let mut steps = Vec::new();
    let mut widest_starts = Vec::new();
    for width in widths {
        steps.push(step(&[patch(SHARED)]));
        if width == 40 {
            widest_starts.push(steps.len());
        }
        steps.extend((1..=width).map(|own| step(&[read(SHARED), patch(own)])));
    }
    let Planned { passes, .. } = plan(&steps, &resources(41, 16, |_| Lifetime::Persistent));
    assert_eq!(passes.len(), MOST_PASSES);
    for start in widest_starts {
        assert!(passes.iter().any(|pass| pass.start == start), "no pass starts at {start}");
    }
}

#[test]
fn a_check_runs_exactly_if_its_step_does() {
    const STATUS: usize = 0;
    let check = |observed, counter| Step {
        role: Role::Accompany(StepId::from_index(observed)),
        ..step(&[read(counter), patch(STATUS)])
    };
    let steps = [
        step(&[overwrite(2)]),
        check(2, 2),
        step(&[overwrite(1), overwrite(3)]),
        check(2, 3),
        check(5, 2),
        step(&[overwrite(4)]),
        check(5, 4),
    ];
    let lifetime = |index| if index < 2 { Lifetime::Persistent } else { Lifetime::Scratch };
    assert_eq!(plan(&steps, &resources(5, 16, lifetime)).order, [0, 1, 2, 3]);
}

fn no_cycles(steps: usize) -> CycleRanges {
    CycleRanges::new(Vec::new(), steps)
}
