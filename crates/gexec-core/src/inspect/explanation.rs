//! A plan as plain data, with the iterations of its loops folded into one.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fmt;
use std::ops::RangeInclusive;
use std::sync::Arc;
use std::time::Duration;

use super::escape::plain;
use super::outline::Row;
use super::{Profile, dot, html, text, units};
use crate::runtime::PlanStats;
use crate::schedule::{Hazard, Lifetime};
use crate::shader::Variant;

/// What a plan does and why, from [`GPlan::explain`](crate::GPlan::explain). It prints as text.
///
/// A loop shows its body once. All three forms are for people, and may change in any version.
#[derive(Clone, Debug)]
pub struct Explanation {
    pub(super) stats: PlanStats,
    /// In the order written, each group before its members.
    pub(super) items: Vec<Item>,
    pub(super) edges: BTreeSet<Edge>,
    pub(super) buffers: Vec<BufferRow>,
    /// The bytes of each buffer and texture that transients share.
    pub(super) scratch: Vec<u64>,
    /// The item of each dispatch, in the order run.
    pub(super) order: Vec<usize>,
    /// The programs' own WGSL.
    pub(super) sources: Vec<String>,
    /// Each module that a run uses, with the first item that does.
    pub(super) modules: Vec<(usize, Arc<Variant>)>,
    /// The error for which nothing shares a dispatch.
    pub(super) failure: Option<String>,
    /// How many of the notes of all items are warnings.
    pub(super) warnings: usize,
    pub(super) total_time: Option<Duration>,
    /// Groups at this depth hide their members.
    pub(super) fold_depth: Option<usize>,
}

/// A node or a group.
#[derive(Clone, Debug)]
pub(super) struct Item {
    pub(super) row: Row,
    pub(super) name: String,
    pub(super) path: String,
    /// What it is, in a few words.
    pub(super) kind: String,
    pub(super) is_loop: bool,
    /// gexec added it, or all of its members.
    pub(super) is_helper: bool,
    /// What became of its nodes, over all iterations.
    pub(super) dispatches: usize,
    pub(super) fused: usize,
    pub(super) merged: usize,
    pub(super) culled: usize,
    /// With what it shares a dispatch, and why not with a node whose result it reads; and its warnings.
    pub(super) notes: BTreeSet<String>,
    pub(super) bindings: Vec<BindingUse>,
    pub(super) source: Option<usize>,
    /// With its share of the run.
    pub(super) time: Option<(Duration, f64)>,
    /// The host left it out of the run that was profiled.
    pub(super) was_skipped: bool,
}

#[derive(Clone, Debug)]
pub(super) struct BindingUse {
    pub(super) name: String,
    pub(super) verb: &'static str,
    /// Several, if iterations swap them.
    pub(super) buffers: BTreeSet<usize>,
}

/// Between two nodes. One that leads backwards goes to a later iteration.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Edge {
    pub(super) to: usize,
    pub(super) from: usize,
    pub(super) reason: Reason,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Reason {
    /// The earlier node is a map, which the later one computes in its loads.
    Fused,
    /// With its buffer.
    Hazard(Hazard, usize),
}

/// A buffer or texture. Those that each iteration makes anew are one.
#[derive(Clone, Debug)]
pub(super) struct BufferRow {
    pub(super) name: String,
    /// Without the groups.
    pub(super) short_name: String,
    /// `None` for a texture.
    pub(super) bytes: Option<u64>,
    pub(super) lifetime: Lifetime,
    /// The dispatches from its first use to its last, with the scratch buffer that holds it then.
    pub(super) spans: Vec<(RangeInclusive<usize>, Option<usize>)>,
}

impl Explanation {
    /// Adds the times of `profile` to the nodes and groups that have its names.
    #[must_use]
    pub fn with_profile(mut self, profile: &Profile) -> Self {
        let timings: HashMap<_, _> =
            profile.timings().iter().map(|timing| (timing.name(), timing)).collect();
        for item in &mut self.items {
            item.time = timings.get(&*item.path).map(|timing| (timing.time(), timing.share()));
            item.was_skipped = item.time.is_none() && item.dispatches + item.merged > 0;
        }
        self.total_time = Some(profile.total());
        self
    }

    /// Opens only `depth` levels of groups and loops, and shows each deeper one as one node.
    /// Otherwise text and DOT open all, and the page as many as fit.
    #[must_use]
    pub fn with_depth(mut self, depth: usize) -> Self {
        self.fold_depth = Some(depth);
        self
    }

    /// The graph in Graphviz's DOT language.
    pub fn to_dot(&self) -> String {
        dot::Dot(self).to_string()
    }

    /// One self-contained page, in which groups open and close.
    pub fn to_html(&self) -> String {
        html::page(self)
    }

    /// The whole WGSL of each shader as the device got it, after the name of the first node that
    /// runs it.
    pub fn shaders(&self) -> impl Iterator<Item = (&str, &str)> {
        self.modules.iter().map(|(item, module)| (&*self.items[*item].path, &*module.source))
    }

    /// The items that no folded group hides, with their indices.
    pub(super) fn visible(&self) -> impl Iterator<Item = (usize, &Item)> {
        let deepest = self.fold_depth.unwrap_or(usize::MAX);
        self.items.iter().enumerate().filter(move |(_, item)| item.row.depth <= deepest)
    }

    pub(super) fn is_open(&self, item: &Item) -> bool {
        item.row.is_group && self.fold_depth.is_none_or(|depth| item.row.depth < depth)
    }

    /// The reasons for each edge between visible items, by its head and then its tail.
    pub(super) fn visible_edges(&self) -> BTreeMap<(usize, usize), BTreeSet<Reason>> {
        let mut shown_as: Vec<usize> = (0..self.items.len()).collect();
        for (index, item) in self.items.iter().enumerate() {
            if let Some(group) = item.row.parent.filter(|&group| !self.is_open(&self.items[group]))
            {
                shown_as[index] = shown_as[group];
            }
        }
        let mut edges: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
        for edge in &self.edges {
            let (to, from) = (shown_as[edge.to], shown_as[edge.from]);
            if to != from || !self.items[to].row.is_group {
                edges.entry((to, from)).or_default().insert(edge.reason);
            }
        }
        edges
    }

    /// The plan in a few figures.
    pub(super) fn headlines(&self) -> Vec<String> {
        let PlanStats { dispatches, passes, fused, merged, culled, .. } = self.stats;
        let mut scratch = count(self.stats.scratch_buffers, "buffer", "buffers");
        if self.stats.scratch_textures > 0 {
            scratch +=
                &format!(" and {}", count(self.stats.scratch_textures, "texture", "textures"));
        }
        let mut lines = vec![
            format!("{} in {}", dispatch_count(dispatches), count(passes, "pass", "passes")),
            format!("{fused} fused, {merged} merged, {culled} culled"),
            format!(
                "{} of scratch in {scratch} ({} unshared)",
                units::bytes(self.stats.scratch_bytes),
                units::bytes(self.stats.unshared_bytes)
            ),
        ];
        lines.extend(
            self.failure.iter().map(|error| format!("not optimised, because of {}", plain(error))),
        );
        if self.warnings > 0 {
            lines.push(count(self.warnings, "warning", "warnings"));
        }
        lines.extend(self.total_time.map(|time| format!("{} on the GPU", units::time(time))));
        lines
    }
}

impl fmt::Display for Explanation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        text::write(self, f)
    }
}

impl Item {
    /// Its kind, and what became of it.
    pub(super) fn summary(&self) -> String {
        let mut fates =
            match (self.row.is_group, self.dispatches, self.fused, self.merged, self.culled) {
                (false, 1, 0, 0, 0) => Vec::new(),
                (false, 0 | 1, 0, 1, 0) => vec!["merged".to_owned()],
                (false, 0, _, 0, 0) => vec!["fused".to_owned()],
                (false, 0, 0, 0, _) => vec!["culled".to_owned()],
                (_, dispatches, fused, merged, culled) => {
                    let dropped =
                        [(fused, "fused"), (merged, "merged"), (culled, "culled")].into_iter();
                    let dropped =
                        dropped.filter(|(n, _)| *n > 0).map(|(n, fate)| format!("{n} {fate}"));
                    [dispatch_count(dispatches)].into_iter().chain(dropped).collect()
                }
            };
        fates.extend(self.was_skipped.then(|| "skipped".to_owned()));
        Vec::from_iter((!self.kind.is_empty()).then(|| self.kind.clone()).into_iter().chain(fates))
            .join(", ")
    }

    pub(super) fn timing(&self) -> Option<String> {
        self.time.map(|(time, share)| format!("{} ({:.1}%)", units::time(time), 100.0 * share))
    }
}

impl Reason {
    /// What the later node does, in the words before and after the buffer's name.
    pub(super) fn words(self) -> [&'static str; 2] {
        match self {
            Self::Fused => ["computes that map in its loads", ""],
            Self::Hazard(Hazard::ReadsWritten, _) => ["reads ", ", written there"],
            Self::Hazard(Hazard::OverwritesRead, _) => ["overwrites ", ", read there"],
            Self::Hazard(Hazard::OverwritesWritten, _) => ["overwrites ", ", written there"],
        }
    }

    pub(super) fn buffer(self) -> Option<usize> {
        match self {
            Self::Fused => None,
            Self::Hazard(_, buffer) => Some(buffer),
        }
    }

    /// Whether data flows along the edge. Any other edge only orders its nodes.
    pub(super) fn is_flow(self) -> bool {
        matches!(self, Self::Fused | Self::Hazard(Hazard::ReadsWritten, _))
    }
}

impl BufferRow {
    pub(super) fn size(&self) -> String {
        self.bytes.map_or("texture".to_owned(), units::bytes)
    }

    pub(super) fn summary(&self) -> String {
        let size = self.size();
        let owner = match self.lifetime {
            Lifetime::Persistent => "outlives the run",
            Lifetime::Kept => "in the result",
            Lifetime::Scratch => "transient",
        };
        match self.spans.len() {
            0 => format!("{size}, never stored"),
            1 => format!("{size}, {owner}"),
            times => format!("{size}, {owner}, made {times} times"),
        }
    }
}

fn dispatch_count(dispatches: usize) -> String {
    count(dispatches, "dispatch", "dispatches")
}

pub(super) fn count<N: fmt::Display + PartialEq + From<u8>>(n: N, one: &str, many: &str) -> String {
    format!("{n} {}", if n == 1.into() { one } else { many })
}
