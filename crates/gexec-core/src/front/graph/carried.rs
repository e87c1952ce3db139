//! The state of a loop or a gate, which must end in the handles that were passed in.

use std::collections::{HashMap, HashSet};

use super::tracer::Tracer;
use crate::base::error::{Error, Result};
use crate::base::handle::{Handle, HandleId};
use crate::base::texture::Selection;
use crate::front::layout::{GLayout, Visitor};
use crate::trace::Builder;
use crate::trace::carry::{self, CarriedBuffer};
use crate::trace::carry_textures::{self, CarriedTexture};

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

    /// Whether this holds the buffers and textures of `earlier` in some order, and its other handles
    /// in place.
    fn rearranges(&self, earlier: &Self) -> bool {
        let memory = |handle: Handle| match handle {
            Handle::Texture(texture) => (texture.id, texture.selection),
            _ => (handle.id(), Selection::ALL),
        };
        let mut successors = HashMap::new();
        let is_consistent = self.handles.len() == earlier.handles.len()
            && earlier.handles.iter().zip(&self.handles).all(|(&before, &after)| {
                let may_move = matches!(
                    before,
                    Handle::Buffer { .. } | Handle::Length(_) | Handle::Texture(_)
                );
                (may_move || before == after)
                    && *successors.entry(memory(before)).or_insert(memory(after)) == memory(after)
            });
        is_consistent && successors.values().collect::<HashSet<_>>() == successors.keys().collect()
    }

    /// Gives each buffer and texture of `passed_in` the contents of its counterpart here, as if all at
    /// once.
    pub(super) fn copy_to(&self, passed_in: &Self, tracer: &mut Tracer<'_>) -> Result<()> {
        if self.handles == passed_in.handles {
            return Ok(());
        }
        if self.handles.len() != passed_in.handles.len() {
            let (passed, returned) = (passed_in.handles.len(), self.handles.len());
            let problem = format!("it has {passed} handles, but the body returns {returned}");
            return Err(Error::invalid(tracer.builder.place("the carried state"), problem));
        }
        let pairs = || self.handles.iter().zip(&passed_in.handles).zip(&passed_in.names);
        let field_called =
            |builder: &Builder, name: &str| format!("the carried {}", builder.place(name));
        let mut sources: HashMap<HandleId, HandleId> = HashMap::new();
        let (mut fields, mut textures) = (Vec::new(), Vec::new());
        for ((from, to), name) in pairs() {
            let what = |builder: &Builder| field_called(builder, name);
            if let (&Handle::Texture(from), &Handle::Texture(to)) = (from, to) {
                let [source, destination] =
                    [tracer.texture(from, &what)?, tracer.texture(to, &what)?];
                textures.push(CarriedTexture { name: name.as_str().into(), source, destination });
            }
            let Handle::Buffer { id, stride } = *to else { continue };
            match sources.insert(id, from.id()) {
                None => fields.push(CarriedBuffer {
                    name: name.as_str().into(),
                    source: tracer.view(from.id(), stride, &what)?,
                    destination: tracer.view(id, stride, &what)?,
                }),
                Some(earlier) if earlier == from.id() => {}
                Some(_) => {
                    let problem = "its buffer is in two fields, and the body returns another for \
                                   each; use two buffers";
                    return Err(Error::invalid(what(&tracer.builder), problem));
                }
            }
        }
        let is_lost = |((from, to), _): &((&Handle, &Handle), _)| {
            let are_textures = matches!((from, to), (Handle::Texture(_), Handle::Texture(_)));
            from != to && !are_textures && sources.get(&to.id()) != Some(&from.id())
        };
        if let Some((_, name)) = pairs().find(is_lost) {
            let problem = "only buffers and textures are copied back; return it where it was passed \
                           in, as after an even number of swaps";
            return Err(Error::invalid(field_called(&tracer.builder, name), problem));
        }
        carry_textures::carry(&mut tracer.builder, &textures)?;
        carry::carry(&mut tracer.builder, &fields)
    }
}

/// The arrangements of its buffers that a `repeat_until` goes through. A body that only swaps
/// buffers moves to another phase, and copies nothing.
pub(super) struct Phases {
    arrangements: Vec<Carried>,
    current: usize,
}

impl Phases {
    pub(super) fn new(first: Carried) -> Self {
        Self { arrangements: vec![first], current: 0 }
    }

    pub(super) fn current(&self) -> usize {
        self.current
    }

    pub(super) fn first(&self) -> &Carried {
        &self.arrangements[0]
    }

    /// The other phases, each with its index.
    pub(super) fn rearranged(&self) -> impl Iterator<Item = (usize, &Carried)> {
        self.arrangements.iter().enumerate().skip(1)
    }

    /// Takes what an iteration returns. Tells whether the state is now in those handles, as opposed
    /// to having been copied back.
    pub(super) fn advance(&mut self, result: Carried, tracer: &mut Tracer<'_>) -> Result<bool> {
        let before = &self.arrangements[self.current];
        if !result.rearranges(before) {
            return result.copy_to(before, tracer).map(|()| false);
        }
        match self.arrangements.iter().position(|known| *known == result) {
            Some(phase) => self.current = phase,
            None => {
                self.current = self.arrangements.len();
                self.arrangements.push(result);
            }
        }
        Ok(true)
    }
}
