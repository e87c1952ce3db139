//! The state of a loop or a gate, and how it gets back into the handles that were passed in.

use std::collections::{HashMap, HashSet};

use super::Graph;
use super::counts::Length;
use super::resources::View;
use crate::error::{Error, Result};
use crate::handle::{Handle, HandleId};
use crate::layout::{GLayout, Visitor};

/// The handles of a carried layout.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Carried {
    handles: Vec<Handle>,
    names: Vec<String>,
}

impl Carried {
    pub(super) fn of(layout: &impl GLayout) -> Self {
        let Visitor { handles, names, .. } = Visitor::with_names(layout);
        Self { handles, names }
    }

    /// Whether this holds the buffers of `earlier` in some order, and its other handles in place.
    pub(super) fn rearranges(&self, earlier: &Self) -> bool {
        let mut successors: HashMap<HandleId, HandleId> = HashMap::new();
        let is_consistent = self.handles.len() == earlier.handles.len()
            && earlier.handles.iter().zip(&self.handles).all(|(&before, &after)| {
                let may_move = matches!(before, Handle::Buffer { .. } | Handle::Length(_));
                (may_move || before == after)
                    && *successors.entry(before.id()).or_insert(after.id()) == after.id()
            });
        is_consistent && successors.values().collect::<HashSet<_>>() == successors.keys().collect()
    }
}

struct Move<'a> {
    source: View,
    destination: View,
    field: &'a str,
}

impl Graph<'_> {
    /// Gives each buffer of `home` the items and the length of its counterpart in `result`, as if
    /// all at once.
    pub(super) fn carry(&mut self, result: &Carried, home: &Carried) -> Result<()> {
        let mut moves = self.moves(result, home)?;
        let resource = |graph: &Self, view: View| graph.resource(graph.buffer(view).store);
        while !moves.is_empty() {
            let is_free = |candidate: &Move<'_>| {
                let written = resource(self, candidate.destination);
                moves.iter().all(|other| resource(self, other.source) != written)
            };
            if let Some(index) = moves.iter().position(is_free) {
                self.move_back(&moves.remove(index))?;
                continue;
            }
            // A cycle. The last source is set aside, because the first fields tend to be the ones
            // that are read afterwards, and the copies into the others are then culled.
            let blocks = |view: View| {
                moves.iter().any(|other| resource(self, other.destination) == resource(self, view))
            };
            let last =
                moves.iter().rposition(|candidate| blocks(candidate.source)).unwrap_or_default();
            let source = moves[last].source;
            let aside = View { buffer: self.made_like(source.stride, source)?, ..source };
            let label = self.label(&"set aside".into());
            self.copy_view(label, source, aside)?;
            moves[last].source = aside;
        }
        Ok(())
    }

    fn moves<'c>(&mut self, result: &Carried, home: &'c Carried) -> Result<Vec<Move<'c>>> {
        if result.handles.len() != home.handles.len() {
            let problem = format!(
                "it has {} handles, but the body returns {}",
                home.handles.len(),
                result.handles.len()
            );
            return Err(Error::invalid(self.place("the carried state"), problem));
        }
        let mut sources: HashMap<HandleId, HandleId> = HashMap::new();
        let mut moves = Vec::new();
        for ((&from, &to), field) in result.handles.iter().zip(&home.handles).zip(&home.names) {
            let what = |graph: &Self| format!("the carried {}", graph.place(field));
            let (Handle::Buffer { stride, .. }, earlier) = (to, sources.get(&to.id()).copied())
            else {
                continue;
            };
            if earlier.is_some_and(|earlier| earlier != from.id()) {
                let problem = "its buffer is in two fields, and the body returns another for each; use two buffers";
                return Err(Error::invalid(what(self), problem));
            }
            if sources.insert(to.id(), from.id()).is_none() && from != to {
                let (source, destination) =
                    (self.view(from.id(), stride, &what)?, self.view(to.id(), stride, &what)?);
                moves.push(Move { source, destination, field });
            }
        }
        for ((from, to), field) in result.handles.iter().zip(&home.handles).zip(&home.names) {
            if from != to && sources.get(&to.id()) != Some(&from.id()) {
                let problem = "only buffers are copied back; return it where it was passed in, as \
                               after an even number of swaps";
                return Err(Error::invalid(format!("the carried {}", self.place(field)), problem));
            }
        }
        self.widen_those_with_their_counters(&mut moves);
        Ok(moves)
    }

    /// A buffer whose counter is carried too gets its length from that, and moves whole: the
    /// counter may have moved first, and may describe items anywhere in it, as that of a ring does.
    fn widen_those_with_their_counters(&mut self, moves: &mut [Move<'_>]) {
        let ends = |each: &Move<'_>| [each.source, each.destination].map(|view| self.buffer(view));
        let stores: Vec<_> = moves.iter().map(|each| ends(each).map(|end| end.store)).collect();
        for each in moves {
            if let [Length::Counted { store: from, word }, Length::Counted { store: to, word: at }] =
                [each.source, each.destination].map(|view| self.buffer(view).length)
                && word == at
                && stores.contains(&[from, to])
            {
                [each.source, each.destination] = [each.source, each.destination].map(|view| {
                    let capacity = self.out.values.constant(self.capacity_of(view));
                    self.with_length(view, Length::Host(capacity))
                });
            }
        }
    }

    fn move_back(&mut self, &Move { source, destination, field }: &Move<'_>) -> Result<()> {
        let label = self.label(&format!("carry {field}").into());
        let is_counted = |view: View| matches!(self.buffer(view).length, Length::Counted { .. });
        if !is_counted(destination) {
            if is_counted(source) {
                let problem =
                    format!("the body changes its length, but {}", super::lengths::NOT_COUNTED);
                return Err(Error::invalid(format!("the carried {}", self.place(field)), problem));
            }
            // A shorter result would leave a stale tail.
            let length = self.amount(destination);
            self.require_items(source, length, label)?;
        }
        self.copy_view(label, source, destination)
    }
}
