//! Plans that together hold every stock shader.

use std::collections::BTreeMap;
use std::fmt;

use gexec::histogram::Histogram;
use gexec::jobs::{JobGraph, JobSpec, Wave};
use gexec::prelude::*;
use gexec::pyramid::Reduction;
use gexec::sort::Sort;
use gexec::unstable::Thresholds;
use gexec::{CompileOptions, Explanation, PlanStats, Result, TextureShape};
use gexec_fluid::{Emitter, Fluid, Grid, Look, Pressure, Settings, View};
use gexec_primitives::tuning::with_overrides;
use gexec_tests::stock::{Affine, sum_of_arrays};

/// The size of the buffers that the plans get, and whether their lengths are on the GPU.
#[derive(Clone, Copy)]
pub(crate) struct Inputs {
    len: usize,
    is_counted: bool,
}

/// Within one workgroup's share, and beyond it on every device.
const SHORT: usize = 100;
const LONG: usize = 300_000;

/// These reach every kernel, and both kinds of length.
pub(crate) const SAMPLE_INPUTS: [Inputs; 2] =
    [Inputs { len: SHORT, is_counted: false }, Inputs { len: LONG, is_counted: true }];
pub(crate) const OTHER_INPUTS: [Inputs; 2] =
    [Inputs { len: SHORT, is_counted: true }, Inputs { len: LONG, is_counted: false }];

/// Each distinct module's WGSL, with where it first came up.
pub(crate) type Shaders = BTreeMap<String, String>;

/// One plan of the catalogue.
pub(crate) struct Case {
    /// It is unique among the plans for one kind of input.
    pub(crate) name: String,
    pub(crate) stats: PlanStats,
    pub(crate) explanation: Explanation,
}

struct Catalogue {
    region: GBufferRegion,
    cases: Vec<Case>,
    len: usize,
    is_counted: bool,
}

impl fmt::Display for Inputs {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} items{}", self.len, if self.is_counted { ", counted" } else { "" })
    }
}

/// The plans that `gpu` gets for one kind of input.
pub(crate) fn cases(gpu: &Gpu, Inputs { len, is_counted }: Inputs) -> Result<Vec<Case>> {
    let mut all = Catalogue { region: GBufferRegion::new(gpu), cases: Vec::new(), len, is_counted };
    all.scans()?;
    all.selections()?;
    all.segments()?;
    all.wide_items()?;
    all.sorts()?;
    all.groups()?;
    all.ordered()?;
    all.queues()?;
    all.built_ins()?;
    all.fused()?;
    if is_counted && len == LONG {
        all.sections()?;
    }
    if !is_counted && len == SHORT {
        all.streaming()?;
        all.own_kernel()?;
        all.jobs()?;
        all.textures()?;
        // The fluid binds more buffers than the smallest devices have.
        if gpu.limits().max_storage_buffers_per_shader_stage >= 8 {
            all.fluid()?;
        }
    }
    Ok(all.cases)
}

/// The shaders that `gpu` gets for these `inputs`.
pub(crate) fn collect(gpu: &Gpu, device: &str, inputs: &[Inputs]) -> Result<Shaders> {
    let mut shaders = Shaders::new();
    for &input in inputs {
        for case in cases(gpu, input)? {
            for (node, wgsl) in case.explanation.shaders() {
                shaders
                    .entry(wgsl.to_owned())
                    .or_insert_with(|| format!("{node} ({device}, {input})"));
            }
        }
    }
    Ok(shaders)
}

impl Catalogue {
    fn input<T: GStruct>(&mut self) -> Result<GBuffer<T>> {
        if self.is_counted { self.region.counted(self.len) } else { self.region.buffer(self.len) }
    }

    fn add<L: GLayout, R: GLayout>(
        &mut self,
        name: &str,
        execution: GExecution<(), L, R>,
        layout: L,
    ) -> Result<()> {
        let plan = execution.compile(&mut self.region, &(), layout)?;
        self.keep(name, &plan);
        Ok(())
    }

    fn keep(&mut self, name: &str, plan: &GPlan<impl GLayout>) {
        let (name, stats, explanation) = (name.to_owned(), plan.stats(), plan.explain());
        self.cases.push(Case { name, stats, explanation });
    }

    fn scans(&mut self) -> Result<()> {
        let (words, floats) = (self.input::<u32>()?, self.input::<f32>()?);
        let (wide, maps) = (self.input::<u64>()?, self.input()?);
        self.add("sums of u32", scan::inclusive().zip(reduce::sum()), words)?;
        self.add("sums of f32", scan::exclusive().zip(reduce::sum()), floats)?;
        self.add(
            "extremes of f32",
            scan::by(Operator::max()).inclusive().zip(reduce::min()),
            floats,
        )?;
        self.add("indices of extremes", scan::argmin().zip(reduce::argmax()), floats)?;
        self.add("sums and minimum of u64", scan::inclusive().zip(reduce::min()), wide)?;
        self.add(
            "custom operator",
            scan::by(Affine::operator()).inclusive().zip(reduce::by(Affine::operator())),
            maps,
        )?;
        self.add(
            "histograms by index",
            histogram::by_index(256).zip(histogram::by_index(100_000)),
            words,
        )?;
        self.add("even histogram of u32", histogram::even(10, 5..1000), words)?;
        self.add(
            "clamped histogram of f32",
            Histogram::new(10).clamp_outliers().even(0.0..=1.0),
            floats,
        )
    }

    fn selections(&mut self) -> Result<()> {
        let (words, maps) = (self.input::<u32>()?, self.input::<Affine>()?);
        self.add("compact", compact("x > 9u").zip(compact::indices("x > 9u")), words)?;
        self.add(
            "flagged compact and partition",
            compact::flagged().zip(partition::flagged()),
            (maps, words),
        )?;
        self.add("partition and expand", partition("x > 9u").zip(expand(self.len)), words)?;
        self.add("gather and scatter", gather().zip(scatter(self.len)), (maps, words))?;
        self.add("iota", iota(self.len), ())
    }

    fn segments(&mut self) -> Result<()> {
        let (keys, words, floats) =
            (self.input::<u32>()?, self.input::<u32>()?, self.input::<f32>()?);
        self.add("runs", runs::unique().zip(runs::encode()).zip(runs::ranges(50)), keys)?;
        self.add(
            "segments by heads",
            segmented::sum().inclusive().zip(segmented::sum().reduce()),
            (words, keys),
        )?;
        self.add(
            "segments by offsets",
            segmented::sum().exclusive().zip(segmented::sum().reduce_by_offsets()),
            (floats, keys),
        )?;
        self.add("segments by key", segmented::sum().reduce_by_key(), (keys, floats))
    }

    fn wide_items(&mut self) -> Result<()> {
        let (keys, rows) = (self.input::<u32>()?, self.input::<[u32; 36]>()?);
        self.add(
            "sums of wide items",
            scan::by(sum_of_arrays()).inclusive().zip(reduce::by(sum_of_arrays())),
            rows,
        )?;
        self.add(
            "wide segments by key",
            segmented::by(sum_of_arrays()).reduce_by_key(),
            (keys, rows),
        )?;
        self.add("runs of wide items", runs::unique(), rows)
    }

    fn sorts(&mut self) -> Result<()> {
        let (words, floats) = (self.input::<u32>()?, self.input::<f32>()?);
        let (wide, maps) = (self.input::<u64>()?, self.input::<Affine>()?);
        let rows = self.input::<[u32; 9]>()?;
        self.add("sort of u32", sort::keys(), words)?;
        self.add("argsort of f32", Sort::new().descending().argsort(), floats)?;
        self.add("sort of u64", sort::keys(), wide)?;
        self.add("sort of pairs", sort::pairs(), (words, rows))?;
        self.add("sort of wide records", sort::interleaved::<u32, _>(), rows)?;
        self.add(
            "sorts of narrow records",
            sort::interleaved::<u32, _>().zip(sort::records::<i32, _>("x.shift")),
            maps,
        )
    }

    fn groups(&mut self) -> Result<()> {
        let (keys, floats) = (self.input::<u32>()?, self.input::<f32>()?);
        let by_key = group::by_key().totals(Operator::sum());
        // The input is too short to be sampled under the device's own tuning.
        with_overrides(&[("least_sampled_items", LONG as u32)], || {
            self.add("totals by key", by_key, (keys, floats))
        })?;
        self.add("totals by index", group::by_index(6).totals(Operator::sum()), (keys, floats))?;
        self.add("segmented sort", sort::segmented().keys(), (keys, keys))?;
        self.add("segmented argmax", segmented::argmax(), (floats, keys))
    }

    fn ordered(&mut self) -> Result<()> {
        let (words, others, floats) =
            (self.input::<u32>()?, self.input::<u32>()?, self.input::<f32>()?);
        self.add("slice", slice(1..50), words)?;
        self.add("concat and bounds", concat().zip(search::lower_bound()), (words, others))?;
        self.add("merge", merge::pairs(), ((words, floats), (others, floats)))?;
        self.add("top k", top_k::least(10).keys(), words)?;
        self.add("joins", join::contains().zip(join::indices(self.len)), (words, others))
    }

    fn queues(&mut self) -> Result<()> {
        let (words, jobs) = (self.input::<u32>()?, self.input()?);
        let work = GQueue::new(&mut self.region, self.len)?;
        let job_queue = GQueue::new(&mut self.region, self.len)?;
        self.add("queue push and extend", queue::push().zip(queue::extend()), (words, work))?;
        self.add(
            "queue pop, drain and clear",
            queue::pop(self.len).zip(queue::drain()).zip(queue::clear()),
            work,
        )?;
        self.add("push of jobs", queue::push_jobs(), (jobs, words, job_queue))?;
        self.add("pop of jobs", queue::pop_jobs(self.len, 4), (job_queue, words))
    }

    /// What core adds to a graph, and stock programs behind a gate and a map.
    fn built_ins(&mut self) -> Result<()> {
        let layout = (self.input::<u32>()?, self.input::<u32>()?, self.region.buffer::<u32>(2)?);
        let double = GProgram::<(), GBuffer<u32>>::each("double", |l| *l, "data[i] *= 2u;")?;
        let all =
            GExecution::build(move |graph, _, (input, output, flags): (_, _, GBuffer<u32>)| {
                graph.fill(input, 7_u32)?;
                graph.require_len(output, input)?;
                graph.add(&double, input)?;
                graph.repeat_until(
                    2,
                    output,
                    |_| flags,
                    |graph, output| {
                        let mapped = graph.map::<u32>(input, "x + 1u")?;
                        let kept = graph.add(compact("x > 9u").then(sort::keys()), mapped)?;
                        let sums = graph.add(scan::inclusive(), kept)?;
                        graph.store_len(sums, flags, 1)?;
                        graph.copy(sums, output).map(|()| output)
                    },
                )?;
                graph.ensure(flags, "the loop did not finish")
            });
        let mut plan = all.compile(&mut self.region, &(), layout)?;
        self.keep("built-ins", &plan);
        plan.set_checked(&mut self.region, true)?;
        self.keep("checked built-ins", &plan);
        Ok(())
    }

    /// Each kind of module that the optimiser links from a user's programs.
    fn fused(&mut self) -> Result<()> {
        type Floats = GBuffer<f32>;
        let stage = |name, body| -> Result<GExecution<(), Floats>> {
            let program = GProgram::<(), (Floats, Floats)>::each(name, |l| l.0, body)?;
            Ok(GExecution::build(move |graph, _, input| {
                let output = graph.transient(input)?;
                Ok(graph.add(&program, (input, output))?.1)
            }))
        };
        let half = stage("half", "_1[i] = 0.5 * _0[i];")?;
        let shift = stage("shift", "_1[i] = _0[(i + 1u) % _0_len()] + f32(loop_iteration());")?;
        let around = |stock: GExecution<(), Floats>| half.clone().then(stock).then(&half);
        let (floats, done) = (self.input::<f32>()?, self.region.buffer::<u32>(1)?);
        let body = GExecution::build(move |graph, _, items: Floats| {
            let shifted = graph.add(&shift, items)?;
            let most = graph.add(reduce::max(), shifted)?;
            graph.map::<f32>(shifted, Expression::new("x / most").value("most", most))
        });
        let options = CompileOptions::default().many_items(0);
        for (name, execution) in [
            ("fused chain", around(GExecution::new())),
            ("fused scan", around(scan::inclusive())),
            ("fused compaction", around(compact("x > 1.0"))),
            ("fused compaction and sum", around(compact("x > 1.0").then(reduce::sum()))),
            (
                "fused histogram",
                around(histogram::even(256, 0.0..=1.0).map(|counts| counts.cast())),
            ),
            ("fused repeat", body.clone().repeat(|_| 20)),
            ("fused loop", body.repeat_until(|_| 20, move |_| done)),
        ] {
            let plan = execution.compile_with(&mut self.region, &(), floats, &options)?;
            self.keep(name, &plan);
        }
        Ok(())
    }

    /// The programs that can take a buffer in sections, unless that would need too much memory.
    fn sections(&mut self) -> Result<()> {
        let binding = self.region.gpu().limits().max_storage_buffer_binding_size;
        if binding > gexec::wgpu::Limits::default().max_storage_buffer_binding_size {
            return Ok(());
        }
        let words = self.region.counted::<u32>(binding as usize / 4 + 1)?;
        let double = GProgram::<(), GBuffer<u32>>::each("double", |l| *l, "data[i] *= 2u;")?;
        let fused = double.into_execution().then(reduce::sum());
        self.add("fused sum in sections", fused, words)?;
        let totals = scan::inclusive().zip(histogram::by_index(256));
        self.add("scan and histogram in sections", totals, words)?;
        self.add("compaction in sections", compact("x > 9u"), words)?;
        self.add("top k in sections", top_k::least(10).pairs(), (words, words))
    }

    fn streaming(&mut self) -> Result<()> {
        let layout = (self.input::<u32>()?, self.region.counted(1)?);
        self.add("step of a running scan", streaming::inclusive_scan(Operator::sum()), layout)
    }

    /// The collectives as users get them, and a whole shader in a dispatch that the GPU sizes.
    fn own_kernel(&mut self) -> Result<()> {
        let kernel = "@compute @workgroup_size(WORKGROUP_THREADS) fn main(ids: workgroup_ids) {
            let i = join_workgroup(ids);
            data[i] = workgroup_scan(data[i]).exclusive;
        }";
        let program = GProgram::<(), GBuffer<u32>>::builder("own")
            .over(|_, data| *data)
            .collectives(&Operator::<u32>::max(), 64);
        let shader = "@group(0) @binding(0) var<storage, read_write> _1: array<u32>;
            @compute @workgroup_size(1) fn main() { _1[0] = 1u; }";
        let whole = GProgram::<(), (GBuffer<u32>, GBuffer<u32>)>::builder("whole")
            .over(|_, (arguments, _)| Extent::indirect(*arguments, 0));
        let words = self.input()?;
        let output = self.input()?;
        self.add("indirect whole shader", whole.wgsl(shader)?.into_execution(), (words, output))?;
        self.add("kernel with collectives", program.kernel(kernel)?.into_execution(), words)
    }

    fn jobs(&mut self) -> Result<()> {
        #[derive(Clone, Copy, GLayout)]
        struct Work {
            wave: Wave,
            ids: GBuffer<u32>,
        }
        let job = |id| JobSpec::new(id).after((id > 0).then_some(0));
        let body = "ids[i] = wave_dependency(wave_job(i), 0u).id;";
        let work = GProgram::<(), Work>::each("work", |l| l.wave, body)?;
        for count in [3, 3000] {
            let jobs = JobGraph::new((0..count).map(job))?.upload(&mut self.region)?;
            let ids = self.input()?;
            for (budget, scheduler) in [
                ("without a budget", jobs::schedule()),
                ("with a budget", jobs::schedule().budget(count as usize / 2)),
            ] {
                self.add(
                    &format!("{count} jobs {budget}"),
                    scheduler.each_wave(&work, |wave, &ids| Work { wave, ids }),
                    (jobs.clone(), ids),
                )?;
            }
        }
        Ok(())
    }

    fn textures(&mut self) -> Result<()> {
        let depths = self.region.texture::<texel::Depth32Float, 2>([9, 5])?;
        self.add("pyramid of depths", pyramid::of::<_, texel::R32Float>(Reduction::Min), depths)?;
        let shape = TextureShape::new([9, 5]).with_levels(2).with_layers(2);
        let layers = self.region.texture_with::<texel::Array<texel::Rgba16Float>, 2>(shape)?;
        self.add("pyramid of layers", pyramid::in_place(Reduction::Mean), layers)?;
        let moves = GExecution::build(move |graph, _, flag: GBuffer<u32>| {
            let copy = graph.transient_texture(shape)?;
            graph.when(flag, (), |graph, ()| graph.copy_texture(layers, copy))?;
            let reds = graph.map_texture(copy, "x.r")?;
            graph.add(histogram::even(16, 0.0..1.0_f32), reds)
        });
        let flag = self.input()?;
        self.add("clear, copy and map of a texture", moves, flag)
    }

    fn fluid(&mut self) -> Result<()> {
        let settings = Settings::new(0.01).emitter(Emitter::new([0.5; 3], 0.1));
        for (dimensions, size) in [(3, [48; 3]), (2, [67, 33, 1])] {
            let name = |stage| format!("{stage} of a {dimensions}-D fluid");
            let fluid = Fluid::new(&mut self.region, &Grid::new(size, 0.1), &settings)?;
            let image = self.region.texture([64; 2])?;
            let view = View::new(&mut self.region, fluid, image, &Look::new())?;
            self.add(&name("Jacobi step"), gexec_fluid::step(Pressure::jacobi(2)), fluid)?;
            self.add(
                &name("multigrid step"),
                gexec_fluid::step(Pressure::multigrid(0.01, 1)),
                fluid,
            )?;
            self.add(&name("divergence"), gexec_fluid::stages::divergence(), fluid)?;
            self.add(&name("render"), gexec_fluid::render(), view)?;
        }
        Ok(())
    }
}
