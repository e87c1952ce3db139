use gexec::prelude::*;
use gexec_tests::*;

use crate::support::*;

#[derive(Clone, Copy, GLayout)]
struct Scans {
    items: GBuffer<Affine>,
    before: GBuffer<Affine>,
    totals: GBuffer<Affine>,
    rebuilt: GBuffer<Affine>,
}

const KERNEL: &str = "
@compute @workgroup_size(WORKGROUP_THREADS)
fn main(ids: workgroup_ids) {
    let i = workgroup_index * WORKGROUP_THREADS + join_workgroup(ids);
    let scanned = workgroup_scan(items[i]);
    before[i] = scanned.exclusive;
    totals[i] = workgroup_reduce(items[i]);
    let starts = workgroup_scan(op_choose(op_identity(), subgroup_reduce(items[i]), subgroup_lane == subgroup_lanes() - 1u));
    rebuilt[i] = op_combine(starts.exclusive, subgroup_scan(items[i]).inclusive);
}";

fn program(threads: u32) -> gexec::Result<GProgram<(), Scans>> {
    GProgram::<(), Scans>::builder("scans")
        .over(|_, l| l.items)
        .collectives(&Affine::operator(), threads)
        .kernel(KERNEL)
}

#[test]
fn a_kernel_can_scan_within_its_workgroup_and_subgroup() {
    let data = Affine::random(1, 768);
    on_both_paths(|region| {
        let most = region.gpu().limits().max_compute_invocations_per_workgroup;
        for threads in [1, 2, 64, most.min(256)] {
            let [before, totals, rebuilt] = [(); 3].map(|()| region.buffer(data.len()).unwrap());
            let items = region.upload(&data)?;
            run(region, program(threads)?, Scans { items, before, totals, rebuilt })?;
            let tiles: Vec<_> = data
                .chunks(threads as usize)
                .map(|tile| running(tile, Affine::IDENTITY, Affine::then))
                .collect();
            let exclusive = tiles.iter().flat_map(|tile| {
                [Affine::IDENTITY].into_iter().chain(tile.clone()).take(tile.len())
            });
            assert_same(&read(region, before)?, &Vec::from_iter(exclusive), threads);
            assert_same(&read(region, rebuilt)?, &tiles.concat(), threads);
            let repeated = tiles.iter().flat_map(|tile| vec![tile[tile.len() - 1]; tile.len()]);
            assert_same(&read(region, totals)?, &Vec::from_iter(repeated), threads);
        }
        Ok(())
    });
}

#[test]
fn the_ids_can_stand_beside_other_builtins_and_go_by_an_alias() {
    let kernel = "alias Ids = workgroup_ids;
        @compute @workgroup_size(WORKGROUP_THREADS)
        fn main(@builtin(workgroup_id) group: vec3u, ids: Ids, @if(SUBGROUPS) @builtin(num_subgroups) count: u32) {
            let i = group.x * WORKGROUP_THREADS + join_workgroup(ids);
            @if(SUBGROUPS) let has_all = count * subgroup_lanes() == WORKGROUP_THREADS;
            @else let has_all = true;
            data[i] = workgroup_scan(u32(has_all && ids.subgroup == subgroup_index)).inclusive;
        }";
    let program = GProgram::<(), GBuffer<u32>>::builder("ranks").over(|_, data| *data);
    let program = program.collectives(&Operator::<u32>::sum(), 128).kernel(kernel).unwrap();
    on_both_paths(|region| {
        assert_eq!(program.apply(region.gpu(), &[0; 256])?, Vec::from_iter(1..=128).repeat(2));
        Ok(())
    });
}

#[test]
fn a_workgroup_of_broken_subgroups_is_refused() {
    assert_error(program(96), &["whole subgroups"]);
    assert!(program(0).is_err());
}
