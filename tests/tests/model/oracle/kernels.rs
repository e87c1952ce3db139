//! What each kernel computes, with no regard to taint or capacity.

use super::steps::Node;
use crate::script::Kernel::{self, *};

/// What a kernel sees when it starts.
pub(super) struct Operands {
    /// The items of each source. Those of `SetLen` and `StoreLen` are zeros.
    pub sources: Vec<Vec<u32>>,
    /// The items of the target, which are zeros unless the kernel reads them.
    pub target: Vec<u32>,
    /// The target's counter in words, which may be past its capacity.
    pub count: usize,
}

pub(super) struct Effect {
    /// Each index with its new value.
    pub writes: Vec<(usize, u32)>,
    /// The new length in words, for a kernel that sets one.
    pub count: usize,
}

impl Kernel {
    pub(super) fn reads_source_items(self) -> bool {
        !matches!(self, SetLen | StoreLen)
    }

    pub(super) fn reads_target_items(self) -> bool {
        matches!(self, Mix | Bump)
    }

    pub(super) fn reads_target_length(self) -> bool {
        matches!(self, Mix | Bump | Sparse | Mirror | Clear | Fill | FillPairs | Push | PushPairs)
    }

    /// Whether it first fits its target to the length of its source.
    pub(super) fn fits_target(self) -> bool {
        matches!(self, Copy | Scan)
    }

    /// Whether it writes at most one item for each item of its first source.
    pub(super) fn runs_over_source(self) -> bool {
        matches!(self, Assign | Sparse | Copy | Scan | Sort | Map | Map2 | MapNamed)
    }

    /// Whether gexec can tell that it overwrites all that it runs over.
    pub(super) fn provably_overwrites(self) -> bool {
        matches!(self, Assign | Decide | Prefix | Mirror | Clear | Fill | FillPairs | Copy | Scan)
    }

    /// Whether it promises `overwrites`, after which a transient holds anything past its length.
    pub(super) fn declares_overwrite(self) -> bool {
        matches!(self, Mirror | Scan | Compact)
    }

    /// Whether nothing is left of what a counted target held.
    pub(super) fn writes_anew(self) -> bool {
        matches!(self, Empty | Copy | Scan | Compact)
    }
}

pub(super) fn effect(node: &Node, Operands { sources, target, count }: &Operands) -> Effect {
    let source = sources.first().map_or(&[][..], Vec::as_slice);
    let (addend, len) = (node.uniforms.addend, target.len());
    let sum = |items: &[u32]| items.iter().fold(0_u32, |sum, &x| sum.wrapping_add(x));
    let items: Vec<u32> = match node.kernel {
        Assign => source.iter().map(|x| x.wrapping_mul(node.factor).wrapping_add(addend)).collect(),
        Mix => {
            let pairs = target.iter().zip(source.iter().cycle());
            pairs.map(|(y, &x)| y.wrapping_mul(5).wrapping_add(x)).collect()
        }
        Sparse => {
            let chosen = source.iter().enumerate().take(len).filter(|(_, x)| *x % 3 == 0);
            let writes = chosen.map(|(index, x)| (index, x.wrapping_add(1))).collect();
            return Effect { writes, count: len };
        }
        Decide => vec![sum(source).wrapping_add(node.iteration) % 2],
        Prefix => (9..).take(node.uniforms.prefix).collect(),
        Push | PushPairs => return push(source, len, *count, node.target.item_words()),
        Mirror if source.is_empty() => vec![1; len],
        Mirror => source.iter().rev().cycle().take(len).copied().collect(),
        Bump => target.iter().map(|y| y.wrapping_add(7)).collect(),
        Clear => vec![0; len],
        Fill => vec![6; len],
        FillPairs => [4, 5].repeat(len / 2),
        Copy => source.to_vec(),
        Empty => Vec::new(),
        SetLen => return Effect { writes: Vec::new(), count: source.len() },
        StoreLen => return Effect { writes: vec![(1, source.len() as u32)], count: len },
        Map => source.iter().zip(0..).map(|(x, i)| x.wrapping_add(i + addend)).collect(),
        Map2 => source.iter().zip(&sources[1]).map(|(x, &y)| x.wrapping_sub(y)).collect(),
        MapNamed => {
            let pairs = source.iter().zip(&sources[1]);
            pairs.map(|(x, other)| (x ^ other).wrapping_add(sources[2][0])).collect()
        }
        MapPairs => source.chunks_exact(2).map(|x| sum(&[x[0], x[1], x[1]])).collect(),
        Scan => gexec_tests::stock::running(source, 0, u32::wrapping_add),
        Sort => {
            let mut sorted = source.to_vec();
            sorted.sort_unstable();
            sorted
        }
        Compact => source.iter().copied().filter(|x| x % 3 != 0).collect(),
        Sum => vec![sum(source)],
        Digest(digest) => vec![digest.of(source)],
        FloatSum => {
            vec![source.iter().fold(0.0, |sum, x| sum + (x % 64) as f32 * 0.5).to_bits()]
        }
    };
    Effect { count: items.len(), writes: items.into_iter().enumerate().collect() }
}

/// One invocation pushes in order, and stops adding to a long buffer so that loops stay small.
fn push(source: &[u32], len: usize, count: usize, item_words: usize) -> Effect {
    let considered = if len / item_words < 20 { 9 } else { 0 };
    let pushed = source.iter().take(considered).filter(|x| *x % 4 != 1);
    let words = pushed.flat_map(|x| vec![x.wrapping_add(2); item_words]);
    let writes: Vec<_> = (count..).zip(words).collect();
    Effect { count: count + writes.len(), writes }
}
