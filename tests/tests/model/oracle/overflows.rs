//! The overflows of one run: what they taint, whether they are reported, and how counters end.
//!
//! An overflow is *direct* if a node writes the counter through that very buffer, or if the
//! buffer is the region's and no plan's result comes between. In any other, a counter is merely
//! too large, and gexec need not notice that until something reads through it.

use std::collections::BTreeMap;

use super::execute::Machine;
use super::memory::{
    Address, Allocation, Growth, NO_NODE, Nodes, TRUNCATION, Taint, View, allow_cure, allow_taint,
};
use super::nodes::curable_by;
use super::steps::Node;
use super::{Defined, Undefined, require};
use crate::script::{Kernel, Name};

#[derive(Clone, Debug)]
pub(crate) struct Overflow {
    /// The region's handle for the buffer, if it has one.
    pub buffer: Option<Name>,
    /// In the items that the counter counts.
    pub needed: usize,
    /// It reaches something that outlives the run, so it cannot have been culled.
    pub is_certain: bool,
    pub(super) item_words: usize,
    /// The words of the whole items that it had room for.
    pub(super) room: usize,
    pub(super) growth: Growth,
    allocation: Allocation,
}

/// The least capacities that one counter is past.
struct Excess {
    direct: u32,
    indirect: u32,
}

#[derive(Default)]
pub(super) struct Overflows {
    list: Vec<Overflow>,
    /// The views whose counters are checked at each write.
    counted: Vec<View>,
    excesses: BTreeMap<Address, Excess>,
    /// How many overflows there had been when `Flag::NO_OVERFLOW` was first found unset.
    count_at_first_test: Option<usize>,
}

impl Overflows {
    pub(super) fn test_for_any(&mut self) -> bool {
        if !self.list.is_empty() {
            self.count_at_first_test.get_or_insert(self.list.len());
        }
        !self.list.is_empty()
    }

    pub(super) fn counters(&self) -> impl Iterator<Item = Address> {
        self.counted.iter().filter_map(View::counter)
    }

    pub(super) fn note_live(&mut self, bits: u64) {
        for (index, overflow) in self.list.iter_mut().enumerate() {
            overflow.is_certain |= bits >> index & 1 == 1;
        }
    }
}

impl Machine<'_> {
    pub(super) fn start_counting(&mut self, view: &View) -> Defined<()> {
        let counter = view.counter().ok_or(Undefined)?;
        let count = self.memory.word(counter)?.value.ok_or(Undefined)?;
        self.overflows.counted.push(*view);
        self.check_view(view, count, None)
    }

    /// Checks the buffers, if any, that are counted by a word which `node` has set to `count`.
    pub(super) fn check_counter(&mut self, word: Address, count: u32, node: &Node) -> Defined<()> {
        let counted = self.overflows.counted.iter().filter(|view| view.counter() == Some(word));
        let mut views: Vec<_> = counted.copied().collect();
        let through = (node.written_counter() == Some(word)).then_some(node.target);
        views.extend(through.filter(|target| !views.contains(target)));
        self.overflows.excesses.remove(&word);
        for view in &views {
            let is_foreign = view.has_foreign_capacity || node.target.has_foreign_capacity;
            let is_own = view.view_serial.is_none() && !is_foreign;
            self.check_view(view, count, (is_own || through == Some(*view)).then_some(node))?;
            if count == 0 {
                allow_cure(self.memory.buffer_behind(view), Nodes::MAX);
            }
        }
        Ok(())
    }

    /// A node that writes other words of a counter's buffer may make gexec find an overflow again.
    pub(super) fn check_again(&mut self, node: &Node) -> Defined<()> {
        let written =
            [Some(node.target.start), node.written_counter()].map(|at| Some(at?.allocation));
        for view in &self.overflows.counted {
            let counter = view.counter().ok_or(Undefined)?;
            let count = self.memory.word(counter)?.value;
            let may_be_past =
                count.is_none_or(|count| count as usize * view.item_words() > view.capacity);
            if may_be_past && written.contains(&Some(counter.allocation)) {
                allow_taint(self.memory.buffer_behind(view), curable_by(node));
            }
        }
        Ok(())
    }

    /// `writer` is the node that has just set the counter, if an overflow would be direct.
    fn check_view(&mut self, view: &View, count: u32, writer: Option<&Node>) -> Defined<()> {
        let (counter, item_words) = (view.counter().ok_or(Undefined)?, view.item_words());
        let capacity = (view.capacity / item_words) as u32;
        if count <= capacity {
            return Ok(());
        }
        let Overflows { list, excesses, .. } = &mut self.overflows;
        let (index, allocation) = (list.len(), view.allocation());
        require(index < u64::BITS as usize && !view.has_foreign_capacity)?;
        // A report has one entry for a buffer, and does not say in which items it counts.
        require(list.iter().all(|o| o.allocation != allocation || o.item_words == item_words))?;
        list.push(Overflow {
            buffer: view.owner,
            needed: count as usize,
            is_certain: false,
            item_words,
            room: capacity as usize * item_words,
            growth: view.growth,
            allocation,
        });
        let excess = excesses.entry(counter).or_insert(Excess { direct: count, indirect: count });
        let least = if writer.is_some() { &mut excess.direct } else { &mut excess.indirect };
        *least = capacity.min(*least);

        let blamed = writer.map_or(NO_NODE, curable_by);
        allow_taint(self.memory.buffer_behind(view), blamed);
        allow_taint(self.memory.all_of(counter.allocation), blamed);
        if let Some(node) = writer {
            let cause = Taint { must: NO_NODE, may: NO_NODE, overflows: 1 << index };
            self.require_taint(counter, 0..1, node, cause);
            // Another view of a transient sees only whole items. If nothing reads this view's own
            // length, that is dead code, and so is its overflow.
            let has_other_views = !allocation.is_persistent()
                && view.view_serial.is_none()
                && self.recording.viewed.contains(&allocation);
            if node.target == *view && node.kernel != Kernel::SetLen && !has_other_views {
                let overflows = if allocation.is_persistent() { 0 } else { cause.overflows };
                let taint = Taint { must: TRUNCATION, may: blamed, overflows };
                self.memory.room_of(view).iter_mut().for_each(|word| word.taint |= taint);
                if allocation.is_persistent() {
                    self.overflows.note_live(cause.overflows);
                }
            }
        }
        Ok(())
    }

    /// Clamps the counters, and gives the overflows. `results` are the allocations that the plan
    /// keeps.
    pub(super) fn finish_overflows(&mut self, results: &[Allocation]) -> Defined<Vec<Overflow>> {
        for (&counter, excess) in &self.overflows.excesses {
            self.memory.word(counter)?.value =
                (excess.direct <= excess.indirect).then_some(excess.direct);
        }
        if !self.overflows.list.is_empty() {
            for &allocation in results {
                for word in self.memory.all_of(allocation) {
                    self.overflows.note_live(std::mem::take(&mut word.taint.overflows));
                }
            }
        }
        let list = std::mem::take(&mut self.overflows.list);
        // An overflow that is culled does not unset the flag.
        if let Some(count) = self.overflows.count_at_first_test {
            require(list[..count].iter().any(|overflow| overflow.is_certain))?;
        }
        Ok(list)
    }
}
