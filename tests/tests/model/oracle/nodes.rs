//! Runs one node, and applies the rules by which it spreads and cures taint.

use std::collections::BTreeSet;
use std::ops::Range;

use super::execute::Machine;
use super::kernels::{Effect, Operands, effect};
use super::memory::{
    Address, BEFORE_GROWTH, Length, NO_NODE, Nodes, SKIPPED_NODE, TRUNCATION, Taint, View,
    allow_cure, allow_taint, node_set, require_cure,
};
use super::steps::Node;
use super::{Defined, Undefined, require};
use crate::script::Kernel;

/// Nothing says exactly how a counter near the end of its range is kept from wrapping.
const MOST_PUSHED: usize = 1 << 20;

/// The taint of what a node reads, by what it can affect.
#[derive(Clone, Copy, Default)]
struct Causes {
    /// Of the conditions and the lengths.
    lengths: Taint,
    source_items: Taint,
    /// A kernel that reads these only updates each in place.
    target_items: Taint,
}

impl Machine<'_> {
    pub(super) fn run_node(&mut self, node: &Node, control: Taint) -> Defined<()> {
        let (kernel, target) = (node.kernel, &node.target);
        let mut causes = Causes { lengths: control, ..Causes::default() };
        let (operands, footprint) = (self.operands(node, &mut causes)?, self.footprint(node));
        let Effect { mut writes, count } = effect(node, &operands);
        writes.retain(|&(index, _)| index < target.capacity);

        let all = causes.lengths | causes.source_items | causes.target_items;
        if matches!(kernel, Kernel::Map | Kernel::Map2 | Kernel::MapNamed | Kernel::MapPairs) {
            self.maps.insert(target.allocation(), node.sources.clone());
        }
        if all.must == 0 {
            self.allow_cures(node);
        }
        if all.may == 0 {
            self.require_cures(node, &footprint);
        }
        let of_items = causes.lengths | causes.source_items | all.only_may();
        let of_count = if kernel.fits_target() { causes.lengths | all.only_may() } else { all };
        let mut written = Vec::new();
        for &(index, value) in &writes {
            written.push((target.start.offset(index), value, of_items));
        }
        if let Some(counter) = node.written_counter() {
            require(count % target.item_words() == 0 && count <= MOST_PUSHED)?;
            // gexec need not write a length that it can tell is equal, and that would leave a
            // counter past the capacity.
            let copies_length = kernel.fits_target() && node.sources[0].host_len().is_none();
            require(!(copies_length && count == target.capacity && operands.count > count))?;
            written.push((counter, (count / target.item_words()) as u32, of_count));
        }
        for &(address, value, cause) in &written {
            self.memory.word(address)?.value = Some(value);
            if !kernel.reads_target_items() {
                allow_cure(self.memory.span(address, 0..1), Nodes::MAX);
            }
            self.require_taint(address, 0..1, node, cause);
        }
        if kernel.declares_overwrite() && !target.allocation().is_persistent() {
            let rest = self.memory.span(target.start, writes.len()..target.capacity);
            rest.iter_mut().for_each(|word| word.value = None);
        }
        self.taint_outputs(node, footprint, of_items, of_count);
        for &(address, value, _) in &written {
            self.check_counter(address, value, node)?;
        }
        self.check_again(node)?;
        // The items are written after the length, which may have overflowed another buffer.
        if let Some(counter) = node.written_counter().filter(|_| kernel.fits_target()) {
            let of_counter = self.memory.word(counter)?.taint.may;
            allow_taint(self.memory.buffer_behind(target), of_counter);
        }
        Ok(())
    }

    pub(super) fn skip_node(&mut self, node: &Node, control: Taint) {
        let mut cause = control;
        if control.must == 0 {
            for address in [Some(node.target.start), node.written_counter()].into_iter().flatten() {
                allow_cure(self.memory.all_of(address.allocation), SKIPPED_NODE);
            }
        } else {
            cause.must |= SKIPPED_NODE;
        }
        let footprint = self.footprint(node);
        self.taint_outputs(node, footprint, cause, cause);
    }

    /// What the node reads. The taint of that is added to `causes`.
    fn operands(&mut self, node: &Node, causes: &mut Causes) -> Defined<Operands> {
        let (kernel, target) = (node.kernel, &node.target);
        let mut sources: Vec<Vec<u32>> = Vec::new();
        for source in &node.sources {
            let (mut len, taint) = self.length_alone(source)?;
            // A second source is read only as far as the first.
            causes.lengths |= if sources.is_empty() { taint } else { taint.only_may() };
            causes.lengths |= self.taint_behind_map(source);
            if kernel.fits_target() && target.counter().is_some() {
                // It runs over the target's counter, which the host cannot compare with this length.
                let whole = View {
                    length: Length::Host { words: source.capacity, origin: None },
                    ..*source
                };
                causes.source_items |= self.memory.possible_taint(&whole);
            }
            len = sources.first().map_or(len, Vec::len);
            if kernel == Kernel::MapPairs {
                len -= len % 2;
            }
            if kernel == Kernel::MapNamed && sources.len() == 2 {
                len = len.min(1);
            }
            let cause = kernel.reads_source_items().then_some(&mut causes.source_items);
            sources.push(self.items(source, len, cause)?);
        }
        let (len, taint) = self.memory.length(target)?;
        if kernel.reads_target_length() {
            causes.lengths |= taint;
        } else if node.written_counter().is_none() {
            causes.lengths |= taint.only_may();
        }
        let count = match target.length {
            Length::Counted { counter, item_words } => {
                self.memory.word(counter)?.value.ok_or(Undefined)? as usize * item_words
            }
            _ => len,
        };
        let cause = kernel.reads_target_items().then_some(&mut causes.target_items);
        Ok(Operands { sources, target: self.items(target, len, cause)?, count })
    }

    /// A node into which a map is fused reads the map's sources itself, as they are by then.
    fn taint_behind_map(&mut self, view: &View) -> Taint {
        let (mut taint, mut seen, mut maps) =
            (Taint::default(), BTreeSet::new(), vec![view.allocation()]);
        // Maps in a loop can reach one source by exponentially many paths, so each is followed once.
        while let Some(map) = maps.pop() {
            for source in self.maps.get(&map).cloned().unwrap_or_default() {
                taint |= self.memory.possible_taint(&source);
                taint |= self.memory.length(&source).unwrap_or_default().1;
                maps.extend(seen.insert(source.allocation()).then(|| source.allocation()));
            }
        }
        taint.only_may()
    }

    /// Reads `len` items and adds their taint to `cause`. Without one it reads none, and gives
    /// zeros.
    fn items(&mut self, view: &View, len: usize, cause: Option<&mut Taint>) -> Defined<Vec<u32>> {
        let (items, taint) = self.memory.read(view, len)?;
        let Some(cause) = cause else { return Ok(vec![0; len]) };
        *cause |= taint;
        items.into_iter().map(|item| item.ok_or(Undefined)).collect()
    }

    /// The items that the node could write if its inputs held other values. For a node that sets
    /// its target's length, the counter stands for them.
    fn footprint(&mut self, node: &Node) -> Range<usize> {
        // A skipped node can have operands that were never made.
        let mut length = |view| self.memory.length(view).unwrap_or_default();
        let (len, _) = length(&node.target);
        match node.kernel {
            _ if node.written_counter().is_some() => 0..0,
            Kernel::Decide => 0..1,
            Kernel::StoreLen => 1..2,
            Kernel::Prefix => 0..node.uniforms.prefix,
            Kernel::FillPairs => 0..len - len % 2,
            kernel if kernel.runs_over_source() => match length(&node.sources[0]) {
                (source_len, Taint { must: 0, .. }) => 0..source_len.min(len),
                _ => 0..len,
            },
            _ => 0..len,
        }
    }

    fn taint_outputs(
        &mut self,
        node: &Node,
        footprint: Range<usize>,
        of_items: Taint,
        of_count: Taint,
    ) {
        self.require_taint(node.target.start, footprint, node, of_items);
        if of_items.may != 0 {
            allow_taint(self.memory.buffer_behind(&node.target), curable_by(node));
        }
        if let Some(counter) = node.written_counter().filter(|_| of_count.may != 0) {
            self.require_taint(counter, 0..1, node, of_count);
            allow_taint(self.memory.all_of(counter.allocation), curable_by(node));
        }
    }

    /// Makes reads of some words fail on account of `node`, if `cause` is sure to be tainted.
    pub(super) fn require_taint(
        &mut self,
        start: Address,
        range: Range<usize>,
        node: &Node,
        cause: Taint,
    ) {
        if cause.must == 0 {
            return;
        }
        let must = match cause.must & (BEFORE_GROWTH | SKIPPED_NODE) {
            0 => node_set(node.name),
            easily_cured => easily_cured,
        };
        let mut taint = Taint { must, may: curable_by(node), ..cause };
        let words = self.memory.span(start, range);
        if start.allocation.is_persistent() && !words.is_empty() {
            self.overflows.note_live(std::mem::take(&mut taint.overflows));
        }
        words.iter_mut().for_each(|word| word.taint |= taint);
    }

    /// The taint that can end when `node` runs on clean inputs, besides that of what it writes.
    fn allow_cures(&mut self, node: &Node) {
        let (kernel, target) = (node.kernel, &node.target);
        for address in [Some(target.start), node.written_counter()].into_iter().flatten() {
            let cured = node_set(node.name) | TRUNCATION | BEFORE_GROWTH | SKIPPED_NODE;
            allow_cure(self.memory.all_of(address.allocation), cured);
        }
        // gexec takes a program that can reach a counter to reset it, since it can rarely prove that.
        for counter in self.overflows.counters().filter(|at| at.allocation == target.allocation()) {
            allow_cure(self.memory.span(counter, 0..1), Nodes::MAX);
        }
        let fills_length = matches!(kernel, Kernel::Clear | Kernel::Fill | Kernel::Mirror);
        if target.counter().is_some() && (kernel.writes_anew() || fills_length) {
            allow_cure(self.memory.room_of(target), Nodes::MAX);
        }
    }

    /// The taint that has to end when `node` runs on clean inputs.
    fn require_cures(&mut self, node: &Node, footprint: &Range<usize>) {
        let (kernel, target) = (node.kernel, &node.target);
        let has_host_domain = node.sources.iter().all(|source| source.host_len().is_some());
        let is_overwritten = match target.host_len() {
            Some(len) => {
                let is_known = has_host_domain || !kernel.runs_over_source();
                kernel.provably_overwrites() && is_known && *footprint == (0..len)
            }
            None => {
                let is_only_view = target.view_serial.is_none()
                    && !self.recording.viewed.contains(&target.allocation());
                target.counter().is_some() && is_only_view && kernel.writes_anew()
            }
        };
        // A node that the host leaves out has not run again.
        let has_no_items = kernel.runs_over_source() && node.sources[0].host_len() == Some(0);
        if has_no_items && node.written_counter().is_none() {
            return;
        }
        let cured = if is_overwritten { Nodes::MAX } else { node_set(node.name) };
        let is_prefix = kernel.fits_target() && has_host_domain && target.counter().is_none();
        let range = if is_prefix || kernel == Kernel::StoreLen {
            footprint.clone()
        } else {
            0..target.reach()
        };
        require_cure(self.memory.span(target.start, range), cured);
        if let Some(counter) = node.written_counter() {
            require_cure(self.memory.span(counter, 0..1), cured);
        }
    }
}

/// The node whose next run on clean inputs is sure to cure what `node` taints.
pub(super) fn curable_by(node: &Node) -> Nodes {
    if node.shares_name { NO_NODE } else { node_set(node.name) }
}
