//! Performs actions through gexec's public API.

use std::collections::BTreeMap;
use std::ops::Range;
use std::rc::Rc;

use gexec::prelude::*;
use gexec::{CompileOptions, Readback, Report, Result, Run, ShaderFiles, wgpu};

use super::Setup;
use super::lower::{UniformHandles, execution, path_of};
use super::programs::{Words, edit_assign};
use super::relay::Relay;
use crate::action::*;
use crate::script::{Name, Script};

/// What an action has asked the GPU for.
pub(super) enum Request {
    /// `truncated` is absent for a read in an encoder, which has no such form.
    Read {
        strict: Readback<Vec<u32>>,
        truncated: Option<Readback<Vec<u32>>>,
    },
    Run {
        plan: Name,
        run: PendingReport,
    },
}

pub(super) enum PendingReport {
    InFlight(Run),
    Arrived(Report),
}

impl PendingReport {
    pub(super) fn wait(self) -> Result<Report> {
        match self {
            Self::InFlight(run) => run.wait(),
            Self::Arrived(report) => Ok(report),
        }
    }
}

pub(super) struct Plan {
    pub compiled: GPlan<Vec<Words>>,
    pub last_report: Option<Report>,
    script: Rc<Script>,
    files: ShaderFiles,
}

pub(super) struct Application {
    pub plans: BTreeMap<Name, Plan>,
    pub grows_automatically: bool,
    pub reloads: usize,
    pub failed_reloads: usize,
    region: GBufferRegion,
    options: CompileOptions,
    relay: Option<Relay>,
    buffers: BTreeMap<Name, Words>,
    uniforms: UniformHandles,
    arenas: [wgpu::Buffer; ARENAS],
    encoders: [Option<wgpu::CommandEncoder>; ENCODERS],
}

impl Application {
    pub(super) fn new(Setup { gpu, options, relays, .. }: &Setup) -> Self {
        let mut region = GBufferRegion::new(gpu);
        let [addend, prefix, first, second] = [(); 4].map(|()| region.uniform(0).unwrap());
        let arena = wgpu::BufferDescriptor {
            label: Some("arena"),
            size: 4 * ARENA_WORDS as u64,
            usage: wgpu::BufferUsages::STORAGE
                | wgpu::BufferUsages::COPY_SRC
                | wgpu::BufferUsages::COPY_DST,
            mapped_at_creation: false,
        };
        Self {
            plans: BTreeMap::new(),
            grows_automatically: false,
            reloads: 0,
            failed_reloads: 0,
            region,
            options: options.clone(),
            relay: relays.then(|| Relay::new(gpu)),
            buffers: BTreeMap::new(),
            uniforms: UniformHandles { addend, prefix, switches: [first, second] },
            arenas: [(); ARENAS].map(|()| gpu.device().create_buffer(&arena)),
            encoders: Default::default(),
        }
    }

    pub(super) fn perform(&mut self, action: &Action) -> Result<Option<Request>> {
        match *action {
            Action::Buffer(name, BufferAction::New(ref kind)) => self.new_buffer(name, kind)?,
            Action::Buffer(name, ref action) => {
                return self.use_buffer(self.buffers[&name], action);
            }
            Action::Plan(name, PlanAction::Compile(ref script)) => self.compile(name, script)?,
            Action::Plan(name, ref action) => return self.use_plan(name, action),
            Action::SetUniforms(Uniforms { addend, prefix, switches }) => {
                self.region.set(self.uniforms.addend, addend)?;
                self.region.set(self.uniforms.prefix, prefix as u32)?;
                for (switch, is_on) in self.uniforms.switches.into_iter().zip(switches) {
                    self.region.set(switch, is_on.into())?;
                }
            }
            Action::Submit { encoder } => {
                let commands = self.encoders[encoder].take().map(|encoder| encoder.finish());
                self.region.gpu().queue().submit(commands);
            }
            Action::Drop { encoder } => self.encoders[encoder] = None,
            Action::GrowAutomatically => self.grows_automatically = true,
            Action::Wait => {}
        }
        Ok(None)
    }

    fn new_buffer(&mut self, name: Name, kind: &BufferKind) -> Result<()> {
        let buffer = match *kind {
            BufferKind::Zeroed { len } => self.region.buffer(len)?,
            BufferKind::Counted { capacity } => self.region.counted(capacity)?,
            BufferKind::Transient { len } => self.region.transient(len),
            BufferKind::Imported(Import { arena, ref words }) => {
                self.region.import(&self.arenas[arena], bytes_of(words))?
            }
        };
        self.buffers.insert(name, buffer);
        self.region.rename(&buffer, &format!("{name:?}"))
    }

    fn use_buffer(&mut self, buffer: Words, action: &BufferAction) -> Result<Option<Request>> {
        let Self { region, encoders, .. } = self;
        match *action {
            BufferAction::New(_) => unreachable!("a name is used once"),
            BufferAction::SetCounter { counter, word } => {
                region.set_counter(buffer, self.buffers[&counter], word)?;
            }
            BufferAction::Write(Via::Queue, ref items) => region.write(buffer, items)?,
            BufferAction::Write(Via::Encoder(index), ref items) => {
                let encoder = open(&mut encoders[index], region);
                region.encode_write(encoder, buffer, items)?;
            }
            BufferAction::WriteAt(start, ref items) => region.write_at(buffer, start, items)?,
            BufferAction::SetLen(len) => region.set_len(buffer, len)?,
            BufferAction::Reserve(capacity) => region.reserve(buffer, capacity)?,
            BufferAction::ShrinkTo(capacity) => region.shrink_to(buffer, capacity)?,
            BufferAction::Reimport(Import { arena, ref words }) => {
                region.reimport(buffer, &self.arenas[arena], bytes_of(words))?;
            }
            BufferAction::AddUsages => region.add_usages(buffer, wgpu::BufferUsages::VERTEX)?,
            BufferAction::AcceptTaint => region.accept_taint(&buffer)?,
            BufferAction::Read(Via::Queue) => {
                let (strict, truncated) = (region.read(buffer)?, region.read_truncated(buffer)?);
                return Ok(Some(Request::Read { strict, truncated: Some(truncated) }));
            }
            BufferAction::Read(Via::Encoder(index)) => {
                let strict = region.encode_read(open(&mut encoders[index], region), buffer)?;
                return Ok(Some(Request::Read { strict, truncated: None }));
            }
        }
        Ok(None)
    }

    fn compile(&mut self, name: Name, script: &Rc<Script>) -> Result<()> {
        let inputs = script.inputs().iter().map(|input| self.buffers[input]).collect();
        let layout = (inputs, self.uniforms);
        let files = ShaderFiles::new();
        edit_assign(&files, Some(FIRST_FACTOR));
        let compiled = execution(Script::clone(script), &files, self.relay.clone()).compile_with(
            &mut self.region,
            &(),
            layout,
            &self.options.clone().auto_grow(self.grows_automatically),
        )?;
        self.buffers.extend(script.results.iter().copied().zip(compiled.output()));
        self.plans
            .insert(name, Plan { compiled, last_report: None, script: script.clone(), files });
        Ok(())
    }

    fn use_plan(&mut self, name: Name, action: &PlanAction) -> Result<Option<Request>> {
        let Self { region, encoders, .. } = self;
        let Plan { compiled, last_report, script, files } =
            self.plans.get_mut(&name).expect("a plan");
        let path = |op| path_of(&script.ops, op).expect("an operation of the plan");
        match *action {
            PlanAction::Compile(_) => unreachable!("a name is used once"),
            PlanAction::Run(Via::Queue) => {
                let run = PendingReport::InFlight(compiled.run(region)?);
                return Ok(Some(Request::Run { plan: name, run }));
            }
            PlanAction::RunToEnd(batching) => {
                let report = run_to_end(compiled, region, batching, self.uniforms)?;
                return Ok(Some(Request::Run { plan: name, run: PendingReport::Arrived(report) }));
            }
            PlanAction::Run(Via::Encoder(index)) => {
                let encoder = open(&mut encoders[index], region);
                let run = PendingReport::InFlight(compiled.encode(region, encoder)?);
                return Ok(Some(Request::Run { plan: name, run }));
            }
            PlanAction::Grow => {
                let has_grown = compiled.grow(region, last_report.as_ref().expect("a report"))?;
                assert!(has_grown, "`grow` found no overflow");
            }
            PlanAction::GrowToDemand => drop(compiled.grow_to_demand(region)?),
            PlanAction::Shrink => compiled.shrink(region)?,
            PlanAction::Reload(factor) => {
                edit_assign(files, factor);
                match compiled.reload(region) {
                    Err(gexec::Error::Wgsl { .. }) if factor.is_none() => self.failed_reloads += 1,
                    outcome => self.reloads += usize::from(outcome?),
                }
            }
            PlanAction::LimitLoop { name, max } => compiled.limit_loop(&path(name), max)?,
            PlanAction::Tap { node, tap } => {
                let op = script.all_ops().into_iter().find(|op| op.name == node);
                let field = op.and_then(|op| op.kernel()?.tap_name()).expect("a node to tap");
                self.buffers.insert(tap, compiled.tap(region, &format!("{}/{field}", path(node)))?);
            }
            PlanAction::Untap(tap) => compiled.untap(region, self.buffers[&tap])?,
            PlanAction::SetChecked(is_checked) => compiled.set_checked(region, is_checked)?,
            PlanAction::Drop => drop(self.plans.remove(&name)),
        }
        Ok(None)
    }
}

fn run_to_end(
    plan: &mut GPlan<Vec<Words>>,
    region: &mut GBufferRegion,
    batching: Batching,
    uniforms: UniformHandles,
) -> Result<Report> {
    let (dispatches, waits) = match batching {
        Batching::Blocking => return plan.run_to_end(region),
        Batching::Async => return pollster::block_on(plan.run_to_end_async(region)),
        Batching::Slices { dispatches, waits } => (dispatches, waits),
    };
    let mut run = plan.run_in_slices(region, dispatches)?;
    // The run must keep the uniforms of its start.
    let addend = region.get(uniforms.addend)?;
    region.set(uniforms.addend, addend + 1)?;
    loop {
        if waits {
            region.gpu().device().poll(wgpu::PollType::wait_indefinitely()).expect("a live device");
        }
        if let Some(report) = run.advance(plan, region, dispatches)? {
            return region.set(uniforms.addend, addend).map(|()| report);
        }
        std::thread::yield_now();
    }
}

fn open<'a>(
    encoder: &'a mut Option<wgpu::CommandEncoder>,
    region: &GBufferRegion,
) -> &'a mut wgpu::CommandEncoder {
    encoder.get_or_insert_with(|| region.gpu().device().create_command_encoder(&Default::default()))
}

fn bytes_of(words: &Range<usize>) -> Range<u64> {
    4 * words.start as u64..4 * words.end as u64
}
