//! A graph as data. Buffers are numbered variables, and an operation that makes one appends it.

/// The length of the buffers that are longer than all others.
pub(super) const WIDE: usize = 40;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Kind {
    Host,
    HostTransient,
    Wide,
    Counted,
    /// Its length is one word of a buffer that holds others too.
    SharedCounter,
}

impl Kind {
    pub(super) fn is_counted(self) -> bool {
        matches!(self, Self::Counted | Self::SharedCounter)
    }
}

/// The first variables, which the region owns.
pub(super) const INPUTS: [Kind; 8] = [
    Kind::Host,
    Kind::Host,
    Kind::HostTransient,
    Kind::Wide,
    Kind::Counted,
    Kind::Counted,
    Kind::SharedCounter,
    Kind::SharedCounter,
];

#[derive(Clone, Debug)]
pub(super) struct Script {
    pub ops: Vec<Op>,
    pub results: Vec<usize>,
}

#[derive(Clone, Debug)]
pub(super) enum Op {
    Make(Make),
    /// From a source to a destination.
    Transfer(Transfer, usize, usize),
    Update(Update, usize),
    When(Condition, Body),
    Repeat(u32, Body),
    Until {
        id: u32,
        max: u32,
        done: Condition,
        body: Body,
    },
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Make {
    Like(usize),
    /// Left uninitialised, and assigned from the variable at once.
    Assigned(usize),
    /// As many pairs as the variable has.
    PairsLike(usize),
    Wide,
    Counted(usize),
    Map(usize),
    Map2(usize, usize),
    MapPairs(usize),
    /// The start of a wide buffer, as long as another variable.
    Fit(usize, usize),
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Transfer {
    /// Writes item `i` for each item of the source.
    Assign,
    /// Reads and writes each item of the destination.
    Mix,
    /// Writes some items, and reads none.
    Sparse,
    Push,
    /// Sets or unsets the first word.
    Decide,
    Copy,
    SetLen,
    StoreLen,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Update {
    Clear,
    Fill,
    /// Leaves the last item of an odd length.
    FillPairs,
    /// Writes as many items as a uniform says.
    Prefix,
    /// A whole shader.
    Bump,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Condition {
    pub test: Test,
    pub is_negated: bool,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Test {
    FirstWord(usize),
    HasItems(usize),
    Switch(usize),
}

#[derive(Clone, Debug)]
pub(super) struct Body {
    pub state: Vec<usize>,
    pub ops: Vec<Op>,
    /// What it returns for each variable of the state.
    pub returned: Vec<usize>,
}

impl Body {
    /// `variables` as the body sees them when it is given `state`.
    pub(super) fn scope<T: Copy>(&self, variables: &[T], state: &[T]) -> Vec<T> {
        let mut scope = variables.to_vec();
        self.state.iter().zip(state).for_each(|(&variable, &value)| scope[variable] = value);
        scope
    }
}

pub(super) fn pick<T: Copy>(variables: &[T], chosen: &[usize]) -> Vec<T> {
    chosen.iter().map(|&variable| variables[variable]).collect()
}
