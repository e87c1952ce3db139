use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use gexec::prelude::*;
use gexec::wgpu;

use crate::Contender;
use crate::check::Match;

pub(crate) type Columns = Vec<GBuffer<u32>>;

/// An execution on resident buffers of words, with the results that it must give.
pub struct Workload {
    gpu: Gpu,
    execution: GExecution<(), Columns>,
    buffers: Vec<wgpu::Buffer>,
    pub(crate) inputs: Vec<Vec<u32>>,
    pub(crate) expected: Vec<Vec<u32>>,
    /// How each output must match what is expected of it.
    matches: Vec<Match>,
}

impl Workload {
    pub(crate) fn new(
        gpu: &Gpu,
        execution: GExecution<(), Columns>,
        inputs: Vec<Vec<u32>>,
        expected: Vec<Vec<u32>>,
    ) -> Result<Self> {
        let mut region = GBufferRegion::new(gpu);
        let buffers = inputs.iter().map(|input| {
            let buffer = region.upload(input)?;
            Ok(region.raw(buffer)?.buffer.clone())
        });
        Ok(Self {
            gpu: gpu.clone(),
            execution,
            buffers: buffers.collect::<Result<_>>()?,
            inputs,
            matches: vec![Match::Exact; expected.len()],
            expected,
        })
    }

    /// The nodes that `build` adds, from `N` buffers to `M`.
    pub(crate) fn build<const N: usize, const M: usize>(
        gpu: &Gpu,
        inputs: [Vec<u32>; N],
        expected: [Vec<u32>; M],
        build: impl Fn(&mut Graph<'_>, [GBuffer<u32>; N]) -> gexec::Result<[GBuffer<u32>; M]>
        + Send
        + Sync
        + 'static,
    ) -> Result<Self> {
        let execution = GExecution::build(move |graph, _, columns: Columns| {
            Ok(build(graph, std::array::from_fn(|index| columns[index]))?.to_vec())
        });
        Self::new(gpu, execution, inputs.into(), expected.into())
    }

    /// Holds the output at `index` to `rule`, in place of equal bits.
    pub(crate) fn matching(mut self, index: usize, rule: Match) -> Self {
        self.matches[index] = rule;
        self
    }

    /// An execution from one buffer of `T` to another.
    pub(crate) fn single<T: GStruct>(
        gpu: &Gpu,
        execution: &GExecution<(), GBuffer<T>>,
        input: Vec<u32>,
        expected: Vec<u32>,
    ) -> Result<Self> {
        let on_words = execution
            .contramap(|columns: &Columns| columns[0].cast())
            .map(|output| vec![output.cast()]);
        Self::new(gpu, on_words, vec![input], vec![expected])
    }

    /// Compiles the execution, runs it, and checks its results.
    pub fn checked_plan(&self) -> Result<(GBufferRegion, GPlan<Columns>)> {
        let (mut region, columns) = self.import()?;
        let mut plan = self.execution.compile(&mut region, &(), columns)?;
        self.check(&mut region, &mut plan)?;
        Ok((region, plan))
    }

    /// The time of a compile that finds no pipeline in gexec's cache. The plan is checked too.
    pub(crate) fn first_compile(&self) -> Result<Duration> {
        let (mut region, columns) = self.import()?;
        self.gpu.trim();
        let start = Instant::now();
        let mut plan = self.execution.compile(&mut region, &(), columns)?;
        let time = start.elapsed();
        self.check(&mut region, &mut plan)?;
        Ok(time)
    }

    /// A new region that shares the resident inputs.
    fn import(&self) -> Result<(GBufferRegion, Columns)> {
        let mut region = GBufferRegion::new(&self.gpu);
        let columns = self
            .buffers
            .iter()
            .zip(&self.inputs)
            .map(|(buffer, input)| region.import(buffer, ..4 * input.len() as u64));
        let columns = columns.collect::<gexec::Result<_>>()?;
        Ok((region, columns))
    }

    fn check(&self, region: &mut GBufferRegion, plan: &mut GPlan<Columns>) -> Result<()> {
        plan.run(region)?.wait()?;
        ensure!(plan.output().len() == self.expected.len(), "an output has no expected result");
        for (index, output) in plan.output().into_iter().enumerate() {
            self.matches[index]
                .check(&region.read(output)?.wait()?, &self.expected[index])
                .with_context(|| format!("gexec's output {index} is wrong"))?;
        }
        Ok(())
    }

    /// The runs of [`Self::checked_plan`].
    pub fn contender(&self) -> Result<Contender> {
        self.checked_plan().map(|(region, plan)| Contender::plan(region, plan))
    }
}
