//! Runs recorded steps one at a time, in the order written.

use std::collections::BTreeMap;

use super::memory::{Allocation, Memory, Taint, View, Word};
use super::overflows::Overflows;
use super::steps::{Flag, FlagSource, Iteration, Recording, Step};
use super::{Defined, ExpectedReport, LoopOutcome, Undefined, require};
use crate::script::Name;

pub(super) struct Machine<'a> {
    pub memory: &'a mut Memory,
    pub recording: &'a Recording,
    pub overflows: Overflows,
    /// The sources of each map.
    pub maps: BTreeMap<Allocation, Vec<View>>,
    loops: BTreeMap<Name, LoopOutcome>,
}

pub(super) fn execute(memory: &mut Memory, recording: &Recording) -> Defined<ExpectedReport> {
    let mut machine = Machine {
        memory,
        recording,
        overflows: Overflows::default(),
        maps: BTreeMap::new(),
        loops: BTreeMap::new(),
    };
    for view in &recording.counted_buffers {
        machine.start_counting(view)?;
    }
    machine.run_all(&recording.steps, Taint::default())?;

    let addresses = recording.results.values().flat_map(|v| [Some(v.start), v.length_address()]);
    let kept: Vec<_> = addresses.flatten().map(|address| address.allocation).collect();
    let overflows = machine.finish_overflows(&kept)?;
    machine.memory.retain(|allocation| match allocation {
        Allocation::Made { plan, .. } => plan != recording.plan || kept.contains(&allocation),
        _ => true,
    });
    Ok(ExpectedReport { overflows, loops: machine.loops })
}

impl Machine<'_> {
    /// `control` is the taint of the conditions that let these steps run.
    fn run_all(&mut self, steps: &[Step], control: Taint) -> Defined<()> {
        for step in steps {
            match step {
                &Step::Create { allocation, words, value } => {
                    self.memory.create(allocation, words, value);
                }
                Step::Freeze { source, group, words_per_group, snapshot } => {
                    let (len, taint) = self.length_alone(source)?;
                    let value = Some((len / group * words_per_group) as u32);
                    *self.memory.word(*snapshot)? = Word { value, taint };
                }
                Step::Count(view) => self.start_counting(view)?,
                Step::RequireLength { needed, found } => {
                    require(self.memory.length(needed)?.0 <= self.memory.length(found)?.0)?;
                }
                Step::Node(node) => self.run_node(node, control)?,
                Step::When(flag, body) => match self.evaluate(flag)? {
                    (true, taint) => self.run_all(body, control | taint)?,
                    (false, taint) => self.skip_all(body, control.only_may() | taint),
                },
                Step::Loop(name, iterations) => self.run_loop(*name, iterations, control)?,
            }
        }
        Ok(())
    }

    /// Steps that a tainted condition skipped might have run, so their outputs are tainted.
    fn skip_all(&mut self, steps: &[Step], control: Taint) {
        for step in steps {
            match step {
                Step::Node(node) => self.skip_node(node, control),
                Step::When(_, body) => self.skip_all(body, control.only_may()),
                Step::Loop(_, iterations) => self.skip_iterations(iterations, control),
                _ => {}
            }
        }
    }

    fn skip_iterations(&mut self, iterations: &[Iteration], control: Taint) {
        for steps in iterations.iter().flat_map(|each| each.body.iter().chain([&each.exit])) {
            self.skip_all(steps, control.only_may());
        }
    }

    fn run_loop(&mut self, name: Name, iterations: &[Iteration], outer: Taint) -> Defined<()> {
        let mut control = outer;
        for (index, Iteration { done, body, exit }) in iterations.iter().enumerate() {
            let (is_done, taint) = self.evaluate(done)?;
            let outcome = self.loops.entry(name).or_default();
            match body {
                Some(body) if !is_done => {
                    outcome.iterations += 1;
                    control |= taint;
                    self.run_all(body, control)?;
                    continue;
                }
                Some(body) => self.skip_all(body, control.only_may() | taint),
                None => outcome.was_cut_off |= !is_done,
            }
            let ending = (control | taint).only_may();
            self.skip_iterations(&iterations[index..], ending);
            self.run_all(exit, outer | ending)?;
            // The copies of any other ending were skipped.
            iterations.iter().for_each(|other| self.skip_all(&other.exit, ending));
            break;
        }
        Ok(())
    }

    fn evaluate(&mut self, flag: &Flag) -> Defined<(bool, Taint)> {
        let (is_set, taint) = match &flag.source {
            &FlagSource::Host(is_set) => (is_set, Taint::default()),
            FlagSource::FirstWord(view) => {
                let (words, taint) = self.memory.read(view, 1)?;
                (words[0].ok_or(Undefined)? != 0, taint)
            }
            FlagSource::HasItems(view) => {
                let (len, taint) = self.length_alone(view)?;
                (len > 0, taint)
            }
            FlagSource::NoOverflow => (!self.overflows.test_for_any(), Taint::default()),
        };
        Ok((is_set != flag.is_negated, taint))
    }

    /// The length of a buffer whose items are not read. If it is on the GPU, it may share their
    /// taint.
    pub(super) fn length_alone(&mut self, view: &View) -> Defined<(usize, Taint)> {
        let (len, mut taint) = self.memory.length(view)?;
        if view.host_len().is_none() {
            taint |= self.memory.possible_taint(view);
        }
        Ok((len, taint))
    }
}
