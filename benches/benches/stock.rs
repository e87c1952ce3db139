//! gexec's cases under Criterion, which follows them from commit to commit. `GEXEC_ITEMS` sets
//! their size.

use std::time::Duration;

use criterion::{Criterion, Throughput};
use gexec_benches::Devices;
use gexec_benches::cases::ALL;

fn main() -> anyhow::Result<()> {
    let items = std::env::var("GEXEC_ITEMS").map_or(Ok(1_000_000), |items| items.parse())?;
    let devices = Devices::without_lampshade(false)?;
    let mut criterion = Criterion::default().sample_size(10).configure_from_args();
    for case in ALL.iter().filter(|case| case.once().is_none() && case.runs_on(&devices.gpu)) {
        let items = case.fixed_size(&devices).unwrap_or(items);
        // Made on first use, so that a filter skips the cost of the other cases.
        let mut contenders = None;
        let mut group = criterion.benchmark_group(case.name);
        group.throughput(Throughput::Elements(items as u64)).bench_function(
            items.to_string(),
            |bencher| {
                let gexec = &mut contenders.get_or_insert_with(|| {
                    case.contenders(&devices, items).expect("the case fits the device")
                })[0];
                bencher.iter_custom(|runs| {
                    let milliseconds: f64 =
                        (0..runs).map(|_| gexec.round().expect("the run succeeds")).sum();
                    Duration::from_secs_f64(milliseconds / 1e3)
                });
            },
        );
    }
    criterion.final_summary();
    Ok(())
}
