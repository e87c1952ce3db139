//! What a module needs to run over one [section](crate::ir::Sections) of its items.
//!
//! Indices are always those of the whole buffer. Where only a window of a buffer is bound, each
//! subscript subtracts the window's first index.

use super::generate::Generator;
use super::indexing::{Indexing, ItemWork};
use super::text::ProgramText;
use super::{Count, Form, ReadAt, Shader, Source, Spec, Word};
use crate::wgsl::names;

/// The first item of the section.
pub(super) const SECTION_START: &str = "gexec_section_start";
/// How many items it has.
pub(super) const SECTION_ITEMS: &str = "gexec_section_items";
const SECTION_END: &str = "gexec_section_end";
const SECTION_HOLDS: &str = "gexec_section_holds";

/// Which entries of a buffer a program reaches, in all or in one
/// [section](crate::unstable::Hooks::splits).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Reach {
    /// Only those that one binding from the start of the buffer holds.
    Start,
    /// Entry `i` for item `i`.
    OwnItems,
    /// Entry `i / n` for item `i`.
    OnePer(u32),
    /// Consecutive entries, at most one for each item, from a `place` that only the GPU knows and
    /// that is no later than the section's start, as in the output of a compaction. The section is
    /// then dispatched several times, and must do nothing unless `gexec_section_holds(place)`, which
    /// is true in one of them.
    Packed,
}

impl Shader {
    /// The number of items of which each section's start must be a multiple, if it can be split.
    pub(crate) fn granule(&self) -> Option<u32> {
        let is_per_item = is_split_by_gexec(&self.spec, &self.analysis(false).text);
        self.spec.granule.or(is_per_item.then_some(1))
    }
}

/// Whether gexec writes the entry point, and the program cannot tell that it was split.
fn is_split_by_gexec(spec: &Spec, text: &ProgramText) -> bool {
    spec.is_per_item() && !text.needs("workgroup_count")
}

/// What a section reaches of the buffer `field`. It is `None` if that may be any entry.
pub(super) fn reach_of(
    spec: &Spec,
    text: &ProgramText,
    work: &ItemWork<'_>,
    field: usize,
) -> Option<Reach> {
    let name = &spec.fields[field].name;
    if let Some(&(_, reach)) = spec.reaches.iter().find(|(promised, _)| promised == name) {
        return Some(reach);
    }
    let is_map_input = matches!(spec.form, Form::Map { inputs } if field < inputs);
    if is_map_input && spec.map_reads_at(field) == ReadAt::FirstItem {
        return Some(Reach::Start);
    }
    let variable = names::escaped(name);
    let is_own_item =
        work.indexing_of(&variable) == Indexing::OwnItem && !text.mentions(&variable).is_used_whole;
    (is_own_item && is_split_by_gexec(spec, text)).then_some(Reach::OwnItems)
}

impl Generator<'_> {
    /// Declares the functions that describe the section. `counter` holds the items of the domain, if
    /// the GPU counts them. A module that is not split has all items as its one section.
    pub(super) fn section_functions(&mut self, counter: Option<&str>) {
        let is_needed = |name| self.program.needs(name);
        let (start, items) = match (&self.key.windows, self.key.domain, counter) {
            (None, ..)
                if ![SECTION_START, SECTION_ITEMS, SECTION_END].into_iter().any(is_needed) =>
            {
                return;
            }
            (None, ..) => ("0u".to_owned(), "gexec_items()".to_owned()),
            (Some(_), Count::Gpu { times, per }, Some(counter)) => {
                // The subtraction comes first, because the words of a copy may not fit in 32 bits.
                let [skipped, most] =
                    [Word::CountedBeforeSection, Word::SectionItems].map(|word| self.word(word));
                let rest = format!("{counter} - gexec_min({counter}, {skipped})");
                let items = format!("gexec_min({rest}, {most}) * {times}u / {per}u");
                (self.word(Word::SectionStart), items)
            }
            (Some(_), ..) => (self.word(Word::SectionStart), self.word(Word::SectionItems)),
        };
        self.line(format!("fn {SECTION_START}() -> u32 {{ return {start}; }}"));
        self.line(format!("fn {SECTION_ITEMS}() -> u32 {{ return {items}; }}"));
        self.function_if_needed(SECTION_END, |_| {
            format!("() -> u32 {{ return {SECTION_START}() + {SECTION_ITEMS}(); }}")
        });
        self.function_if_needed(SECTION_HOLDS, |this| {
            let test = match this.key.windows {
                None => "true".to_owned(),
                Some(_) => {
                    let [first, last] = [Word::FirstPlace, Word::LastPlace].map(|it| this.word(it));
                    format!("{first} <= place && place <= {last}")
                }
            };
            format!("(place: u32) -> bool {{ return {test}; }}")
        });
    }

    /// What must follow an index into the binding for `source`: nothing, or the subtraction of its
    /// window's start.
    pub(super) fn less_window_start(&mut self, source: Source) -> String {
        match self.key.windows.as_ref().is_some_and(|windows| windows.contains(&source)) {
            true => format!(" - {}", self.word(Word::WindowStart(source))),
            false => String::new(),
        }
    }

    /// The same for the index of a quad.
    pub(super) fn less_window_quads(&mut self, source: Source) -> String {
        let less = self.less_window_start(source);
        if less.is_empty() { less } else { less + " / 4u" }
    }
}

/// The condition under which a section has no workgroups, though its kernel asks for at least one.
/// `start` and `items` are expressions.
pub(super) fn is_past_the_end(start: &str, items: &str) -> String {
    format!("{start} != 0u && {items} == 0u")
}
