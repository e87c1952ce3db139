//! What the host does to buffers.

use super::memory::{
    Address, Allocation, Growth, Length, NO_NODE, Nodes, TRUNCATION, View, Word, allow_cure,
    allow_taint, require_cure,
};
use super::{Command, Defined, LengthChange, Oracle, Undefined, doubled, require};
use crate::action::{BufferAction, BufferKind, Import, Via};
use crate::script::Name;

impl Oracle {
    pub(super) fn apply_to_buffer(&mut self, name: Name, action: &BufferAction) -> Defined<()> {
        match *action {
            BufferAction::New(ref kind) => self.new_buffer(name, kind),
            BufferAction::SetCounter { counter, word } => self.set_counter(name, counter, word)?,
            BufferAction::Write(via, ref items) => {
                require(via == Via::Queue || items.len() <= self.buffer(name)?.capacity)?;
                let view = self.resize(name, items.len(), via)?;
                require(view.allocation().is_persistent())?;
                self.enqueue(via, Command::Write(view, items.clone()))?;
            }
            BufferAction::WriteAt(start, ref items) => {
                let view = *self.buffer(name)?;
                require(view.allocation().is_persistent() && start + items.len() <= view.capacity)?;
                self.store(view.start.offset(start), items)?;
                if start == 0 && items.len() >= view.reach() {
                    require_cure(self.memory.span(view.start, 0..items.len()), Nodes::MAX);
                }
            }
            BufferAction::SetLen(len) => {
                let view = self.resize(name, len, Via::Queue)?;
                self.store_length(&view, len)?;
            }
            BufferAction::Reserve(capacity) => self.reserve(name, capacity)?,
            BufferAction::ShrinkTo(capacity) => self.shrink_to(name, capacity)?,
            BufferAction::Reimport(ref import) => self.reimport(name, import)?,
            BufferAction::AddUsages => {
                self.require_no_open_encoder()?;
                let allocation = self.readable(name, Via::Queue)?.allocation();
                require(!matches!(allocation, Allocation::Arena(_)))?;
            }
            BufferAction::AcceptTaint => {
                let view = self.readable(name, Via::Queue)?;
                let is_result = view.has_foreign_capacity;
                allow_cure(self.memory.buffer_behind(&view), Nodes::MAX);
                let accepted = if is_result { view.reach() } else { view.capacity };
                require_cure(self.memory.span(view.start, 0..accepted), Nodes::MAX);
                // Results can share one copy of a length.
                for address in self.results.values().filter_map(View::length_address) {
                    if is_result && !address.allocation.is_persistent() {
                        allow_cure(self.memory.span(address, 0..1), Nodes::MAX);
                    }
                }
                if let Some(counter) = view.counter() {
                    let capacity = (view.capacity / view.item_words()) as u32;
                    let count = &mut self.memory.word(counter)?.value;
                    // Nothing says how much room a result has.
                    count.take_if(|count| is_result && *count > capacity);
                    *count = count.map(|count| count.min(capacity));
                }
                if let Some(address) = view.length_address() {
                    self.memory.word(address)?.taint = Default::default();
                }
            }
            BufferAction::Read(via) => {
                let view = self.readable(name, via)?;
                self.enqueue(via, Command::Read(self.ticket, view))?;
            }
        }
        Ok(())
    }

    fn buffer(&mut self, name: Name) -> Defined<&mut View> {
        self.buffers.get_mut(&name).ok_or(Undefined)
    }

    fn readable(&mut self, name: Name, via: Via) -> Defined<View> {
        let view = self.resolve(name, via)?;
        require(!matches!(view.allocation(), Allocation::RegionTransient(_)))?;
        Ok(view)
    }

    fn new_buffer(&mut self, name: Name, kind: &BufferKind) {
        let (start, capacity) = match *kind {
            BufferKind::Zeroed { len: capacity } | BufferKind::Counted { capacity } => {
                self.memory.create(Allocation::Owned(name), capacity, Some(0));
                (Allocation::Owned(name).at(0), capacity)
            }
            BufferKind::Transient { len } => (Allocation::RegionTransient(name).at(0), len),
            BufferKind::Imported(Import { arena, ref words }) => {
                (Allocation::Arena(arena).at(words.start), words.len())
            }
        };
        let mut length = Length::Host { words: capacity, origin: Some(name) };
        if let BufferKind::Counted { .. } = kind {
            self.memory.create(Allocation::CounterOf(name), 1, Some(0));
            length = Length::Counted { counter: Allocation::CounterOf(name).at(0), item_words: 1 };
        }
        let is_imported = matches!(kind, BufferKind::Imported(_));
        let growth = if is_imported { Growth::Impossible } else { Growth::Buffer(name) };
        let view = View { owner: Some(name), growth, ..View::new(start, capacity, length) };
        self.buffers.insert(name, view);
        self.length_changes.push(LengthChange { buffer: name, len: capacity, via: Via::Queue });
    }

    fn set_counter(&mut self, name: Name, counter: Name, word: usize) -> Defined<()> {
        let (view, holder) = (*self.buffer(name)?, *self.buffer(counter)?);
        require(self.plans.is_empty() && name != counter && !self.holds_counters(&view))?;
        require(holder.allocation() == Allocation::Owned(counter))?;
        require(holder.host_len() > Some(word) && view.allocation().is_persistent())?;
        self.buffer(name)?.length =
            Length::Counted { counter: holder.start.offset(word), item_words: 1 };
        Ok(())
    }

    fn holds_counters(&self, view: &View) -> bool {
        let mut counters = self.buffers.values().filter_map(View::counter);
        counters.any(|counter| counter.allocation == view.allocation())
    }

    /// The host's part of setting a length, which takes effect at once.
    fn resize(&mut self, name: Name, len: usize, via: Via) -> Defined<View> {
        let capacity = self.buffer(name)?.capacity;
        self.reserve(name, doubled(capacity, len))?;
        self.length_changes.push(LengthChange { buffer: name, len, via });
        self.set_host_length(name, len)
    }

    pub(super) fn undo_length_changes(&mut self, encoder: usize) -> Defined<()> {
        self.length_changes.retain(|change| change.via != Via::Encoder(encoder));
        for LengthChange { buffer, len, .. } in self.length_changes.clone() {
            self.set_host_length(buffer, len)?;
        }
        Ok(())
    }

    fn set_host_length(&mut self, name: Name, len: usize) -> Defined<View> {
        let view = self.buffer(name)?;
        if let Length::Host { words, .. } = &mut view.length {
            *words = len;
        }
        Ok(*view)
    }

    pub(super) fn replace_contents(&mut self, view: &View, items: &[u32]) -> Defined<()> {
        self.store_length(view, items.len())?;
        self.store(view.start, items)?;
        if view.counter().is_some() {
            allow_cure(self.memory.buffer_behind(view), Nodes::MAX);
        }
        require_cure(self.memory.span(view.start, 0..view.reach()), Nodes::MAX);
        Ok(())
    }

    fn store_length(&mut self, view: &View, len: usize) -> Defined<()> {
        if len == 0 {
            allow_cure(self.memory.buffer_behind(view), Nodes::MAX);
        }
        let Some(counter) = view.counter() else { return Ok(()) };
        // The host may bring items that `shrink_to` has dropped back into the length, as zeros.
        for dropped in self.memory.room_of(view).iter_mut().filter(|word| word.value.is_none()) {
            dropped.taint.must = 0;
        }
        self.store(counter, &[len as u32])?;
        *self.memory.word(counter)? = Word::clean(len as u32);
        if len == 0 {
            require_cure(self.memory.room_of(view), Nodes::MAX);
        }
        Ok(())
    }

    /// Writes words, of which some may be counters that empty their buffers.
    fn store(&mut self, start: Address, values: &[u32]) -> Defined<()> {
        for (index, &value) in values.iter().enumerate() {
            let address = start.offset(index);
            let word = self.memory.word(address)?;
            *word = Word { value: Some(value), taint: word.taint.only_may() };
            if value == 0 {
                let views = self.buffers.values().chain(self.results.values());
                for emptied in views.filter(|view| view.counter() == Some(address)) {
                    allow_cure(self.memory.buffer_behind(emptied), Nodes::MAX);
                }
            }
        }
        Ok(())
    }

    pub(super) fn reserve(&mut self, name: Name, capacity: usize) -> Defined<()> {
        let view = *self.buffer(name)?;
        if capacity <= view.capacity {
            return Ok(());
        }
        self.require_no_open_encoder()?;
        require(view.growth != Growth::Impossible)?;
        self.memory.extend(view.allocation(), capacity);
        self.move_buffer(name, view.start, capacity)
    }

    fn shrink_to(&mut self, name: Name, capacity: usize) -> Defined<()> {
        let view = *self.buffer(name)?;
        self.require_no_open_encoder()?;
        require(view.growth != Growth::Impossible && !self.holds_counters(&view))?;
        let capacity = capacity.max(view.host_len().unwrap_or(0));
        if capacity >= view.capacity {
            return Ok(());
        }
        let (len, _) = self.memory.length(&view)?;
        let cut = self.memory.span(view.start, capacity..view.capacity);
        for (index, word) in (capacity..).zip(cut) {
            // An item that is lost stays tainted if the capacity rises again.
            word.value = None;
            word.taint.must = if index < len { TRUNCATION } else { 0 };
        }
        if let Some(counter) = view.counter().filter(|_| len > capacity) {
            allow_taint(self.memory.room_of(&view), NO_NODE);
            allow_taint(self.memory.all_of(counter.allocation), NO_NODE);
        }
        self.move_buffer(name, view.start, capacity)
    }

    fn reimport(&mut self, name: Name, Import { arena, words }: &Import) -> Defined<()> {
        let view = *self.buffer(name)?;
        require(matches!(view.allocation(), Allocation::Arena(_)))?;
        if words.len() != view.capacity {
            self.require_no_open_encoder()?;
        }
        for command in self.encoders.iter().flatten() {
            if let Command::Run(_, recording) = command {
                require(!recording.results.values().any(|result| depends_on(result, &view)))?;
            }
        }
        self.move_buffer(name, Allocation::Arena(*arena).at(words.start), words.len())?;
        self.resize(name, words.len(), Via::Queue).map(drop)
    }

    /// Gives a buffer another range of memory. The results that are views of it follow.
    fn move_buffer(&mut self, name: Name, start: Address, capacity: usize) -> Defined<()> {
        let view = self.buffer(name)?;
        let before = *view;
        (view.start, view.capacity) = (start, capacity);
        if capacity > before.capacity && self.too_small.remove(&name) {
            self.memory.note_growth();
        }
        self.results.retain(|_, result| {
            if !depends_on(result, &before) {
                return true;
            }
            // Nothing says what becomes of a length on the GPU, or of one that was cut before.
            let Length::Host { words, .. } = &mut result.length else { return false };
            let may_have_been_cut = *words == before.capacity && capacity > before.capacity;
            *words = capacity.min(*words);
            (result.start, result.capacity) = (start, capacity);
            !may_have_been_cut
        });
        Ok(())
    }
}

/// Whether `result` is a view of `buffer`, or may have its counter there.
fn depends_on(result: &View, buffer: &View) -> bool {
    result.owner == buffer.owner
        || result.counter().is_some_and(|counter| counter.allocation == buffer.allocation())
}
