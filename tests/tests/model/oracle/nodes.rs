//! Runs one node, and applies the rules by which it spreads and cures taint.

use std::ops::Range;

use super::execute::Machine;
use super::kernels::{Effect, Operands, effect};
use super::memory::{
    Address, Length, NO_NODE, Nodes, Taint, View, allow_cure, allow_taint, node_set, require_cure,
};
use super::steps::Node;
use super::{Defined, Undefined, require};
use crate::script::Kernel;

/// Nothing says exactly how a counter near the end of its range is kept from wrapping.
const MOST_PUSHED: usize = 1 << 20;

impl Machine<'_> {
    pub(super) fn run_node(&mut self, node: &Node, control: Taint) -> Defined<()> {
        let (operands, input_taint) = self.operands(node)?;
        let (cause, footprint) = (control | input_taint, self.footprint(node));
        let Effect { mut writes, count } = effect(node, &operands);
        let target = &node.target;
        writes.retain(|&(index, _)| index < target.capacity);

        if cause.must == 0 {
            self.allow_cures(node);
        }
        if cause.may == 0 {
            self.require_cures(node, &footprint);
        }
        let mut written: Vec<_> =
            writes.iter().map(|&(index, value)| (target.start.offset(index), value)).collect();
        if let Some(counter) = node.written_counter() {
            require(count % target.item_words() == 0 && count <= MOST_PUSHED)?;
            // gexec need not write a length that it can tell is equal, and that would leave a
            // counter past the capacity.
            let copies_length = node.kernel.fits_target() && node.sources[0].host_len().is_none();
            require(!(copies_length && count == target.capacity && operands.count > count))?;
            written.push((counter, (count / target.item_words()) as u32));
        }
        for &(address, value) in &written {
            self.memory.word(address)?.value = Some(value);
            allow_cure(self.memory.span(address, 0..1), Nodes::MAX);
            self.require_taint(address, 0..1, node, cause);
        }
        if node.kernel.declares_overwrite() && !target.allocation().is_persistent() {
            let rest = self.memory.span(target.start, writes.len()..target.capacity);
            rest.iter_mut().for_each(|word| word.value = None);
        }
        self.taint_outputs(node, footprint, cause);
        written.iter().try_for_each(|&(address, count)| self.check_counter(address, count, node))
    }

    pub(super) fn skip_node(&mut self, node: &Node, control: Taint) {
        let footprint = self.footprint(node);
        self.taint_outputs(node, footprint, control);
    }

    /// What the node reads, and the taint of that.
    fn operands(&mut self, node: &Node) -> Defined<(Operands, Taint)> {
        let (kernel, target) = (node.kernel, &node.target);
        let mut cause = Taint::default();
        let mut sources: Vec<Vec<u32>> = Vec::new();
        for source in &node.sources {
            let (mut len, length_taint) = self.length_alone(source)?;
            // A second source is read only as far as the first.
            cause |= if sources.is_empty() { length_taint } else { length_taint.only_may() };
            len = sources.first().map_or(len, Vec::len);
            if kernel == Kernel::MapPairs {
                len -= len % 2;
            }
            sources.push(self.items(source, len, kernel.reads_source_items(), &mut cause)?);
        }
        let (len, length_taint) = self.memory.length(target)?;
        if kernel.reads_target_length() {
            cause |= length_taint;
        } else if node.written_counter().is_none() {
            cause |= length_taint.only_may();
        }
        let count = match target.length {
            Length::Counted { counter, item_words } => {
                self.memory.word(counter)?.value.ok_or(Undefined)? as usize * item_words
            }
            _ => len,
        };
        let target = self.items(target, len, kernel.reads_target_items(), &mut cause)?;
        Ok((Operands { sources, target, count }, cause))
    }

    fn items(
        &mut self,
        view: &View,
        len: usize,
        are_read: bool,
        cause: &mut Taint,
    ) -> Defined<Vec<u32>> {
        let (items, taint) = self.memory.read(view, len)?;
        if !are_read {
            return Ok(vec![0; len]);
        }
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

    fn taint_outputs(&mut self, node: &Node, footprint: Range<usize>, cause: Taint) {
        self.require_taint(node.target.start, footprint, node, cause);
        if let Some(counter) = node.written_counter() {
            self.require_taint(counter, 0..1, node, cause);
        }
        if cause.may != 0 {
            allow_taint(self.memory.buffer_behind(&node.target), curable_by(node));
            if let Some(counter) = node.written_counter() {
                allow_taint(self.memory.all_of(counter.allocation), curable_by(node));
            }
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
        let mut taint = Taint { must: node_set(node.name), may: curable_by(node), ..cause };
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
            allow_cure(self.memory.all_of(address.allocation), node_set(node.name));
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
                target.counter().is_some() && target.view_serial.is_none() && kernel.writes_anew()
            }
        };
        let cured = if is_overwritten { Nodes::MAX } else { node_set(node.name) };
        let is_prefix = kernel.fits_target() && has_host_domain && target.counter().is_none();
        let range = if is_prefix { footprint.clone() } else { 0..target.reach() };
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
