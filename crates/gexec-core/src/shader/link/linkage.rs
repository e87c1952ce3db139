//! All that decides a linked module.

use std::sync::Arc;

use crate::shader::{ItemForm, Shader, Variant};

/// Programs that share a dispatch.
///
/// The module binds *slots*, each of which is one buffer, and one uniform that the host fills with
/// *pieces* of words. Each piece starts at a multiple of 16 bytes.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) struct Linkage {
    pub(crate) stages: Vec<LinkedStage>,
    /// The stages of one workgroup run again and again.
    pub(crate) turns: Option<Turns>,
    /// For each slot, whether it is bound as writable.
    pub(crate) writable_slots: Vec<bool>,
    pub(crate) driver: LinkedDriver,
    pub(crate) most_workgroups_per_dimension: u32,
    pub(crate) is_browser: bool,
    pub(crate) is_lavapipe: bool,
    pub(crate) keeps_reads_apart: bool,
}

impl Linkage {
    pub(super) fn parts(&self) -> impl Iterator<Item = &LinkedPart> {
        self.stages.iter().flat_map(|stage| &stage.parts)
    }

    pub(super) fn host(&self) -> Option<&LinkedPart> {
        match &self.driver {
            LinkedDriver::Host(host) => Some(host),
            LinkedDriver::Own(_) => None,
        }
    }
}

/// A loop round all stages.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Turns {
    /// The piece that holds the most turns.
    pub(crate) most: usize,
    /// It ends after a turn that leaves zero in the first word of this slot.
    pub(crate) state: Option<usize>,
}

/// What calls the stages.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) enum LinkedDriver {
    /// An entry point that gexec writes.
    Own(Division),
    /// The entry point of a kernel, through the places of its [hooks](Place::Hook).
    Host(LinkedPart),
}

/// How the items are divided among the invocations.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Division {
    pub(crate) workgroup: [u32; 3],
    pub(crate) spread: Spread,
    /// The least and the most workgroups. If the tiles are more than that, workgroups take several.
    pub(crate) workgroups: (u32, u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Spread {
    /// One workgroup runs all stages in turn.
    Serial,
    /// Each invocation takes this many items, a workgroup's width apart.
    Items(u32),
    /// Each invocation takes `rows` times four neighbouring items. If `is_wide`, four items of a
    /// register are loaded or stored at once, through a second binding of their buffer.
    Quads { rows: u32, is_wide: bool },
}

impl Division {
    /// The items that one workgroup covers along each axis.
    pub(crate) fn tile(self) -> [u32; 3] {
        let [x, y, z] = self.workgroup;
        match self.spread {
            Spread::Serial => [x, y, z],
            Spread::Items(items) => [x * items, y, z],
            Spread::Quads { rows, .. } => [x * 4 * rows, y, z],
        }
    }
}

/// Programs that run over the same items. All of them take one item before any takes the next.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) struct LinkedStage {
    pub(crate) parts: Vec<LinkedPart>,
    pub(crate) registers: Vec<LinkedRegister>,
    /// It runs only if the first word of this slot is not zero.
    pub(crate) gate: Option<usize>,
    /// It runs only if the word in this piece is not zero.
    pub(crate) enabled: Option<usize>,
    /// It must wait for the stages before it.
    pub(crate) follows_barrier: bool,
    /// In a workgroup that runs several stages, how many items an invocation takes without a loop.
    pub(crate) rows: u32,
    /// Those are all the items that it can have.
    pub(crate) fits_in_rows: bool,
    /// It runs over one section of its items.
    pub(crate) is_split: bool,
}

/// One item of a buffer, which a stage keeps in a variable as plain words.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct LinkedRegister {
    pub(crate) words: u32,
    /// The slots from which it is loaded before the first program, and to which it is stored after
    /// the last. Only a register of one word has them.
    pub(crate) loaded_from: Option<usize>,
    pub(crate) stored_to: Option<usize>,
    /// The piece that holds the first item of that slot, if it is only a window of its buffer.
    pub(crate) window_start: Option<usize>,
}

/// One program in a stage.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) struct LinkedPart {
    /// It stays interned, so that describing the program again finds the same linked module.
    pub(crate) shader: Arc<Shader>,
    /// Only that of a host has a gate or wide bindings.
    pub(crate) variant: Arc<Variant>,
    /// `None` for an `each` program or a map.
    pub(crate) form: Option<ItemForm>,
    pub(crate) rank: usize,
    /// What stands in for each binding of the variant.
    pub(crate) places: Vec<Place>,
    /// It is one of gexec's own, which take any buffer of scalars as words.
    pub(crate) is_built_in: bool,
    /// It runs only for the items that the stage's filter keeps.
    pub(crate) is_filtered: bool,
    /// How much `loop_iteration()` rises with each of the linkage's own [`Turns`].
    pub(crate) iterations_in_turn: u32,
    /// A piece whose word is zero. The driver cannot know that, so it cannot optimise across it.
    pub(crate) zero: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Place {
    /// A storage buffer, or a uniform that the host fills.
    Slot(usize),
    /// A uniform that is the first word of a storage buffer.
    FirstWord(usize),
    Piece(usize),
    Register(usize),
    /// A host's loads run a stage and then take its register. Its stores fill the register and then
    /// run the stage.
    Hook(Hook),
    /// A buffer whose items are never used.
    Nothing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Hook {
    pub(crate) stage: usize,
    pub(crate) register: usize,
}
