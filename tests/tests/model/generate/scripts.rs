//! Makes a script one operation at a time, and keeps those with which it can still run.

use super::{COUNTERS, Generator, Theme};
use crate::digests;
use crate::oracle::Oracle;
use crate::script::*;

const MOST_DEPTH: u32 = 3;

#[derive(Clone, Copy)]
struct Variable {
    name: Name,
    /// Only a guess, which saves proposals that the oracle would refuse.
    is_counted: bool,
}

/// Whether the script can run with these operations at the place that is being filled.
type CanRun<'a> = &'a dyn Fn(&Oracle, Vec<Op>) -> bool;

/// `kind`, or else a like operation that can take its buffers in sections.
fn splittable(kind: OpKind) -> OpKind {
    use Kernel::*;
    use digests::Digest::{GroupByIndex, TopK, WeightedHistogram};
    let replace = |kernel| match kernel {
        Mix | Decide => Assign,
        Mirror => Sparse,
        Push | PushPairs => Compact,
        Bump => Prefix,
        Digest(GroupByIndex | WeightedHistogram) => kernel,
        Sort | Digest(_) => Digest(TopK),
        _ => kernel,
    };
    match kind {
        OpKind::Compute(kernel, sources) => OpKind::Compute(replace(kernel), sources),
        OpKind::Apply(kernel, sources, target) => OpKind::Apply(replace(kernel), sources, target),
        _ => kind,
    }
}

impl Generator {
    pub(super) fn script(&mut self, plan: Name) -> Script {
        let variable = |name| {
            let is_counted = matches!(self.oracle.sizes(name), Some((_, None)));
            Variable { name, is_counted }
        };
        let mut scope: Vec<_> = self.oracle.buffer_names().into_iter().map(variable).collect();
        self.rng.shuffle(&mut scope);
        let (input_count, most_ops) = (scope.len(), self.pick(&[2, 5, 10]));
        let can_run = |oracle: &Oracle, ops| oracle.can_run(plan, Script { ops, results: vec![] });
        let mut script =
            Script { ops: self.ops(most_ops, 0, &mut scope, &can_run), results: vec![] };
        for variable in &scope[input_count..] {
            let mut with_result = script.clone();
            with_result.results.push(variable.name);
            if self.rng.bool() && self.oracle.can_run(plan, with_result.clone()) {
                script = with_result;
            }
        }
        script
    }

    fn ops(
        &mut self,
        most: usize,
        depth: u32,
        scope: &mut Vec<Variable>,
        can_run: CanRun<'_>,
    ) -> Vec<Op> {
        let (count, mut ops) = (self.rng.usize(most.div_ceil(3)..=most), Vec::new());
        for _ in 0..3 * count {
            let Some(name) = self.new_name() else { break };
            let with_op = |kind| [&ops[..], &[Op { name, kind }]].concat();
            let sequel = ops.last().and_then(|last| self.sequel(last, scope));
            let kind = sequel.unwrap_or_else(|| {
                match self.rng.u32(..if depth < MOST_DEPTH { 16 } else { 13 }) {
                    0..8 if depth < 2 && self.theme == Theme::Loops && self.one_in(depth + 2) => {
                        self.block(depth, scope, &|oracle, kind| can_run(oracle, with_op(kind)))
                    }
                    0..6 if self.grows_automatically => {
                        OpKind::Make(Make::Counted(self.rng.usize(..3)))
                    }
                    0..8 if self.favours(Theme::Views) => OpKind::Make(self.view(scope)),
                    0..12 if self.favours(Theme::Transients) => OpKind::Make(self.transient(scope)),
                    0..12 if self.favours(Theme::Maps) => self.compute(scope),
                    0..6 if self.favours(Theme::Overflows) => {
                        OpKind::Make(Make::Counted(self.rng.usize(..5)))
                    }
                    0..2 => OpKind::Make(self.transient(scope)),
                    2 => OpKind::Make(self.view(scope)),
                    3..6 => self.compute(scope),
                    6..13 => self.apply(scope),
                    _ => self.block(depth, scope, &|oracle, kind| can_run(oracle, with_op(kind))),
                }
            });
            let kind = if self.is_long { splittable(kind) } else { kind };
            if !can_run(&self.oracle, with_op(kind.clone())) {
                self.names_used = name.0;
                continue;
            }
            if let OpKind::Make(_) | OpKind::Compute(..) = kind {
                let is_counted = matches!(
                    kind,
                    OpKind::Make(Make::Counted(_) | Make::CountedBy { .. })
                        | OpKind::Compute(Kernel::Compact, _)
                );
                scope.push(Variable { name, is_counted });
            }
            ops.push(Op { name, kind });
            if ops.len() == count {
                break;
            }
        }
        ops
    }

    /// Favours the latest variables, which makes chains.
    fn any(&mut self, scope: &[Variable]) -> Name {
        let first = if self.rng.bool() { scope.len().saturating_sub(3) } else { 0 };
        self.pick(&scope[first..]).name
    }

    fn preferring(&mut self, is_counted: bool, scope: &[Variable]) -> Name {
        let alike: Vec<_> = scope.iter().copied().filter(|v| v.is_counted == is_counted).collect();
        self.any(if alike.is_empty() { scope } else { &alike })
    }

    /// Often, an operation that uses what `last` has made or written.
    fn sequel(&mut self, last: &Op, scope: &[Variable]) -> Option<OpKind> {
        use Kernel::*;
        let (other, made) = (self.any(scope), last.name);
        let reader = self.pick(&[Assign, Mix, Mix, Copy, Decide, StoreLen, Push]);
        let computation = self.pick(&[Map, Map, Assign, Sum]);
        let sequel = match last.kind {
            OpKind::Make(Make::CountedBy { counts_pairs: true, .. }) => {
                OpKind::Apply(PushPairs, vec![other], made)
            }
            OpKind::Make(Make::CountedBy { .. }) if self.rng.bool() => match self.rng.bool() {
                true => OpKind::Compute(computation, vec![made]),
                false => OpKind::Apply(Bump, vec![], made),
            },
            OpKind::Make(Make::Counted(_)) if self.one_in(4) => {
                OpKind::Make(self.counted_view(made, scope))
            }
            OpKind::Make(Make::Fixed(_)) if self.rng.bool() => {
                OpKind::Make(Make::Fit { buffer: made, like: other, in_pairs: self.rng.bool() })
            }
            OpKind::Make(Make::Counted(_) | Make::CountedBy { .. }) => {
                OpKind::Apply(self.pick(&[Push, Push, Copy, Compact, SetLen]), vec![other], made)
            }
            OpKind::Make(_) => {
                OpKind::Apply(self.pick(&[Assign, Mix, Mirror, Sparse]), vec![other], made)
            }
            OpKind::Apply(_, _, target) if self.favours(Theme::Transients) => {
                OpKind::Make(self.counted_view(target, scope))
            }
            OpKind::Compute(..) if self.rng.bool() => OpKind::Compute(computation, vec![made]),
            OpKind::Compute(..) => OpKind::Apply(reader, vec![made], other),
            OpKind::Apply(_, _, target) if self.rng.bool() => {
                OpKind::Apply(reader, vec![target], other)
            }
            _ => return None,
        };
        (self.rng.bool() || self.favours(Theme::Transients)).then_some(sequel)
    }

    fn transient(&mut self, scope: &[Variable]) -> Make {
        match self.rng.u32(..8) {
            0 => Make::Fixed(self.pick(&[2, self.usual_len, 41, 41])),
            1..4 => Make::Counted(self.capacity()),
            4..7 => Make::Like(self.any(scope)),
            _ => Make::PairsLike(self.any(scope)),
        }
    }

    fn view(&mut self, scope: &[Variable]) -> Make {
        let (other, in_pairs) = (self.any(scope), self.one_in(3));
        match self.rng.u32(..5) {
            0..3 => Make::Fit { buffer: self.preferring(false, scope), like: other, in_pairs },
            _ => self.counted_view(other, scope),
        }
    }

    fn counted_view(&mut self, buffer: Name, scope: &[Variable]) -> Make {
        let counter = if self.rng.bool() { COUNTERS } else { self.preferring(false, scope) };
        Make::CountedBy {
            buffer,
            counter,
            word: self.pick(&[0, 1, 2, 2]),
            counts_pairs: self.one_in(3),
        }
    }

    fn sources(&mut self, kernel: Kernel, scope: &[Variable]) -> Vec<Name> {
        if self.is_long && self.rng.bool() {
            // One node then needs several windows of one buffer.
            return vec![self.any(scope); kernel.source_count()];
        }
        (0..kernel.source_count()).map(|_| self.any(scope)).collect()
    }

    fn compute(&mut self, scope: &[Variable]) -> OpKind {
        use Kernel::*;
        let kernel = match self.one_in(3) {
            _ if self.has_digests && self.rng.bool() => Digest(self.pick(&digests::Digest::ALL)),
            true => self.pick(&[Scan, Scan, Compact, Compact, Sum, Sum, FloatSum, Sort]),
            false => {
                self.pick(&[Map, Map, Map, Map2, MapNamed, MapNamed, MapPairs, Assign, Assign])
            }
        };
        OpKind::Compute(kernel, self.sources(kernel, scope))
    }

    fn apply(&mut self, scope: &[Variable]) -> OpKind {
        use Kernel::*;
        let kernel = match self.rng.u32(..8) {
            0..2 => self.pick(&[Push, Push, Push, PushPairs]),
            2..5 => self.pick(&[Assign, Assign, Mix, Mix, Copy, Copy, Sparse, Mirror, Decide]),
            5 => self.pick(&[Empty, Empty, SetLen, StoreLen, StoreLen, Scan, Compact]),
            _ => self.pick(&[Clear, Fill, FillPairs, Prefix, Bump, Mix, Copy]),
        };
        let target = match kernel {
            Decide | StoreLen => self.preferring(false, scope),
            _ if kernel.needs_counter() => self.preferring(true, scope),
            _ => self.any(scope),
        };
        OpKind::Apply(kernel, self.sources(kernel, scope), target)
    }

    fn control(&mut self, depth: u32, scope: &[Variable]) -> Control {
        let test = match self.rng.u32(..8) {
            0..3 => Test::FirstWord(self.preferring(false, scope)),
            3 => Test::HasItems(self.any(scope)),
            4 => Test::HasItems(self.preferring(true, scope)),
            5 => Test::NoOverflow,
            _ => Test::Switch(self.rng.usize(..2)),
        };
        let condition = self.pick(&[Condition::If(test), Condition::Unless(test)]);
        if depth < 2 && self.favours(Theme::Loops) {
            let most = if depth == 0 && self.one_in(4) { 130 } else { 20 };
            let count = self.rng.u32(6..if self.is_long { 9 } else { most });
            return self
                .pick(&[Control::Repeat(count), Control::Until { max: count, done: condition }]);
        }
        let count = if self.one_in(12) { 0 } else { self.rng.u32(1..=MOST_DEPTH + 1 - depth) };
        match self.rng.u32(..5) {
            0 => Control::Repeat(count),
            1..3 => Control::When(condition),
            _ => Control::Until { max: count, done: condition },
        }
    }

    fn block(
        &mut self,
        depth: u32,
        outer: &[Variable],
        can_run: &dyn Fn(&Oracle, OpKind) -> bool,
    ) -> OpKind {
        let control = self.control(depth, outer);
        let can_run = |oracle: &Oracle, body| can_run(oracle, OpKind::Block(control, body));
        let mut scope = outer.to_vec();
        let mut body = Body::default();
        if !can_run(&self.oracle, body.clone()) {
            return OpKind::Block(control, body);
        }
        let stateless = |oracle: &Oracle, ops| can_run(oracle, Body { ops, ..Body::default() });
        body.ops = self.ops(3, depth + 1, &mut scope, &stateless);

        let mut candidates =
            vec![self.carrying(&body, outer, &scope), self.carrying(&body, outer, &scope)];
        // A loop on a word then ends at a time that only the GPU knows.
        if let Control::Until { done, .. } = control
            && let Test::FirstWord(flag) = done.test()
            && !self.is_long
            && let Some(name) = self.new_name()
        {
            let kind = OpKind::Apply(Kernel::Decide, vec![self.any(&scope)], flag);
            candidates[0].ops.push(Op { name, kind });
        }
        let chosen = candidates.into_iter().find(|body| can_run(&self.oracle, body.clone()));
        OpKind::Block(control, chosen.unwrap_or(body))
    }

    /// `body` with a state that it swaps, or partly replaces.
    fn carrying(&mut self, body: &Body, outer: &[Variable], inner: &[Variable]) -> Body {
        if let [a, b, c, d] = self.columns[..]
            && self.rng.bool()
        {
            return Body {
                state: vec![a, b, c, d],
                ops: body.ops.clone(),
                returned: vec![c, d, a, b],
            };
        }
        let computed = body.ops.iter().filter_map(|op| match &op.kind {
            OpKind::Compute(_, sources) => Some((op.name, sources[0])),
            _ => None,
        });
        if let Some((result, source)) = self.rng.choice(Vec::from_iter(computed))
            && outer.iter().any(|variable| variable.name == source)
            && self.favours(Theme::Loops)
        {
            // The next iteration computes from this one's result, or from that of the one before.
            let (other, ops) = (self.any(outer), body.ops.clone());
            return match other == source || self.rng.bool() {
                true => Body { state: vec![source], ops, returned: vec![result] },
                false => Body { state: vec![source, other], ops, returned: vec![other, result] },
            };
        }
        let is_counted = self.rng.bool();
        let mut state: Vec<_> =
            (0..self.rng.usize(1..=4)).map(|_| self.preferring(is_counted, outer)).collect();
        state.sort_unstable();
        state.dedup();
        let mut returned = state.clone();
        self.rng.shuffle(&mut returned);
        if self.rng.bool() {
            returned[0] = self.any(inner);
        }
        Body { state, ops: body.ops.clone(), returned }
    }
}
