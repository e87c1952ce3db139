//! An execution as plain data.

use std::collections::BTreeSet;
use std::fmt;

use crate::digests::Digest;

/// Names a buffer, a plan, a tap or an operation, and is unique in its scenario. An operation that
/// makes a buffer gives it its own name.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Name(pub u8);

impl Name {
    /// The oracle keeps a set of names in one `u128`, and needs three bits for itself.
    pub(crate) const COUNT: u8 = 124;
}

impl fmt::Debug for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "n{}", self.0)
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Script {
    pub ops: Vec<Op>,
    pub results: Vec<Name>,
}

#[derive(Clone, Debug)]
pub(crate) struct Op {
    pub name: Name,
    pub kind: OpKind,
}

#[derive(Clone, Debug)]
pub(crate) enum OpKind {
    Make(Make),
    /// Runs a kernel from these sources into a new buffer.
    Compute(Kernel, Vec<Name>),
    /// Runs a kernel from these sources into the target that is named last.
    Apply(Kernel, Vec<Name>, Name),
    Block(Control, Body),
}

/// Transients and views.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Make {
    Fixed(usize),
    Counted(usize),
    Like(Name),
    /// As many pairs of words as the buffer has.
    PairsLike(Name),
    Fit {
        buffer: Name,
        like: Name,
        in_pairs: bool,
    },
    CountedBy {
        buffer: Name,
        counter: Name,
        word: usize,
        counts_pairs: bool,
    },
}

/// The programs. `driver/programs.rs` has their WGSL, and `oracle/kernels.rs` their twins.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Kernel {
    /// An `each` program that writes item `i` for each item of the source.
    Assign,
    /// An `each` program that reads and writes each item of the target.
    Mix,
    /// An `each` program that writes some items of the target, and reads none.
    Sparse,
    /// An `each` program that sets or unsets the first word.
    Decide,
    /// An `each` program that writes as many items as a uniform says.
    Prefix,
    Push,
    PushPairs,
    /// A `kernel` program that promises to overwrite its target.
    Mirror,
    /// A whole shader that adds to each item.
    Bump,
    Clear,
    Fill,
    /// A fill through a cast, which leaves the last item of an odd length.
    FillPairs,
    Copy,
    /// `set_len` to zero.
    Empty,
    SetLen,
    StoreLen,
    Map,
    Map2,
    /// A map with a named input, and a value.
    MapNamed,
    MapPairs,
    Scan,
    Sort,
    Compact,
    Sum,
    /// A map to floats, and their sum, which is exact.
    FloatSum,
    Digest(Digest),
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Control {
    When(Condition),
    Repeat(u32),
    Until { max: u32, done: Condition },
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Condition {
    If(Test),
    Unless(Test),
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Test {
    FirstWord(Name),
    HasItems(Name),
    /// One of the uniforms.
    Switch(usize),
    NoOverflow,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Body {
    /// Within the body, each of these names stands for the buffer that is carried in its place.
    pub state: Vec<Name>,
    pub ops: Vec<Op>,
    /// What the body returns for each buffer of the state.
    pub returned: Vec<Name>,
}

impl Kernel {
    pub(crate) fn source_count(self) -> usize {
        use Kernel::*;
        match self {
            Prefix | Bump | Clear | Fill | FillPairs | Empty => 0,
            Map2 => 2,
            MapNamed => 3,
            _ => 1,
        }
    }

    /// Whether its target must be counted.
    pub(crate) fn needs_counter(self) -> bool {
        use Kernel::*;
        matches!(self, Push | PushPairs | Empty | SetLen | Compact)
    }

    /// What a tap calls the buffer that it writes, if the model taps it.
    pub(crate) fn tap_name(self) -> Option<&'static str> {
        match self {
            Self::Assign => Some("assign.dst"),
            Self::Mix => Some("mix.dst"),
            Self::Push => Some("push.dst"),
            Self::Map | Self::Map2 | Self::MapNamed => Some("map"),
            _ => None,
        }
    }
}

impl Condition {
    pub(crate) fn test(self) -> Test {
        match self {
            Self::If(test) | Self::Unless(test) => test,
        }
    }
}

impl Op {
    pub(crate) fn kernel(&self) -> Option<Kernel> {
        match self.kind {
            OpKind::Compute(kernel, _) | OpKind::Apply(kernel, ..) => Some(kernel),
            _ => None,
        }
    }

    /// The buffers that it names, apart from those that operations in its body name.
    fn operands(&self) -> Vec<Name> {
        match &self.kind {
            OpKind::Make(Make::Fixed(_) | Make::Counted(_)) => Vec::new(),
            &OpKind::Make(Make::Like(like) | Make::PairsLike(like)) => vec![like],
            &OpKind::Make(Make::Fit { buffer, like, .. }) => vec![buffer, like],
            &OpKind::Make(Make::CountedBy { buffer, counter, .. }) => vec![buffer, counter],
            OpKind::Compute(_, sources) => sources.clone(),
            OpKind::Apply(_, sources, target) => [sources, &[*target][..]].concat(),
            OpKind::Block(control, body) => {
                let mut names = [&body.state[..], &body.returned].concat();
                if let Control::When(condition) | Control::Until { done: condition, .. } = control
                    && let Test::FirstWord(tested) | Test::HasItems(tested) = condition.test()
                {
                    names.push(tested);
                }
                names
            }
        }
    }
}

impl Script {
    /// The buffers that it uses and does not make: the plan's layout.
    pub(crate) fn inputs(&self) -> BTreeSet<Name> {
        let ops = self.all_ops();
        let mut used: BTreeSet<_> = ops.iter().flat_map(|op| op.operands()).collect();
        for op in ops {
            used.remove(&op.name);
        }
        used
    }

    /// Its operations, with those of all bodies.
    pub(crate) fn all_ops(&self) -> Vec<&Op> {
        let mut ops: Vec<_> = self.ops.iter().collect();
        let mut next = 0;
        while let Some(&op) = ops.get(next) {
            if let OpKind::Block(_, body) = &op.kind {
                ops.extend(&body.ops);
            }
            next += 1;
        }
        ops
    }
}

impl fmt::Display for Script {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_ops(f, &self.ops, "    ")?;
        write!(f, "    results {:?}", self.results)
    }
}

fn write_ops(f: &mut fmt::Formatter<'_>, ops: &[Op], indent: &str) -> fmt::Result {
    for Op { name, kind } in ops {
        write!(f, "{indent}{name:?}")?;
        match kind {
            OpKind::Make(make) => writeln!(f, " = {make:?}")?,
            OpKind::Compute(kernel, sources) => writeln!(f, " = {kernel:?} {sources:?}")?,
            OpKind::Apply(kernel, sources, target) => {
                writeln!(f, ": {kernel:?} {sources:?} -> {target:?}")?;
            }
            OpKind::Block(control, Body { state, ops, returned }) => {
                writeln!(f, ": {control:?} carrying {state:?} <- {returned:?}")?;
                write_ops(f, ops, &format!("{indent}    "))?;
            }
        }
    }
    Ok(())
}
