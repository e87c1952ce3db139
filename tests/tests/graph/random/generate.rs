//! Makes scripts in which no buffer is ever too short or bound twice.

use fastrand::Rng;

use super::script::*;

/// Variables of one family have equal lengths. Each counted one is a family of its own.
#[derive(Clone, Copy, PartialEq)]
enum Family {
    Host,
    Wide,
    Counted,
    Other(usize),
}

#[derive(Clone, Copy)]
struct Variable {
    family: Family,
    /// The variable that owns its memory.
    owner: usize,
}

struct Generator<'a> {
    rng: &'a mut Rng,
    variables: Vec<Variable>,
    serial: usize,
}

pub(super) fn script(rng: &mut Rng) -> Script {
    let mut generator = Generator { rng, variables: Vec::new(), serial: 0 };
    for kind in INPUTS {
        generator.declare(match kind {
            Kind::Host | Kind::HostTransient => Family::Host,
            Kind::Wide => Family::Wide,
            Kind::Counted | Kind::SharedCounter => Family::Counted,
        });
    }
    let ops = generator.ops(24, 0);
    let is_result = |&variable: &usize| {
        INPUTS.get(variable).is_some_and(|&kind| kind != Kind::HostTransient)
            || generator.rng.u32(..3) == 0
    };
    Script { ops, results: (0..generator.variables.len()).filter(is_result).collect() }
}

impl Generator<'_> {
    fn declare(&mut self, family: Family) {
        self.variables.push(Variable { family, owner: self.variables.len() });
    }

    fn new_family(&mut self) -> Family {
        self.serial += 1;
        Family::Other(self.serial)
    }

    fn family_like(&mut self, variable: usize) -> Family {
        match self.variables[variable].family {
            Family::Counted => self.new_family(),
            family => family,
        }
    }

    /// Favours the latest variables, which makes chains.
    fn find(&mut self, fits: impl Fn(usize, Variable) -> bool) -> Option<usize> {
        let found: Vec<_> =
            (0..self.variables.len()).filter(|&at| fits(at, self.variables[at])).collect();
        let recent = if self.rng.bool() { found.len().saturating_sub(3) } else { 0 };
        self.rng.choice(&found[recent..]).copied()
    }

    fn of(&mut self, family: Family) -> Option<usize> {
        self.find(|_, variable| variable.family == family)
    }

    fn ops(&mut self, most: usize, depth: u32) -> Vec<Op> {
        let count = self.rng.usize(1..=most);
        let op = || match self.rng.u32(..if depth < 3 { 12 } else { 10 }) {
            0..3 => self.make().map(Op::Make),
            3..8 => self.transfer(),
            8..10 => self.update(),
            _ => self.control(depth),
        };
        std::iter::repeat_with(op).flatten().take(count).collect()
    }

    fn make(&mut self) -> Option<Make> {
        let from = self.find(|_, _| true)?;
        let (family, like) = (self.variables[from].family, self.family_like(from));
        let (make, family) = match self.rng.u32(..16) {
            0..4 => (Make::Like(from), like),
            4 => (Make::Assigned(from), like),
            5 => (Make::PairsLike(from), self.new_family()),
            6 => (Make::Wide, Family::Wide),
            7 => (Make::Counted([0, 4, 32, 32, 9000][self.rng.usize(..5)]), Family::Counted),
            8..12 => (Make::Map(from), like),
            12 | 13 => {
                let is_long = |_, other: Variable| [like, Family::Wide].contains(&other.family);
                (Make::Map2(from, self.find(is_long)?), like)
            }
            14 => (Make::MapPairs(from), self.new_family()),
            _ => {
                let owner = self.of(Family::Wide).filter(|_| family != Family::Wide)?;
                self.variables.push(Variable { family: like, owner });
                return Some(Make::Fit(owner, from));
            }
        };
        self.declare(family);
        Some(make)
    }

    fn transfer(&mut self) -> Option<Op> {
        use Transfer::*;
        let transfer = self.rng.choice([
            Assign, Assign, Assign, Mix, Mix, Mix, Sparse, Push, Push, Decide, Copy, SetLen,
            StoreLen,
        ])?;
        let from = if self.rng.bool() { self.find(|_, _| true)? } else { self.variables.len() - 1 };
        let (source, like) = (self.variables[from], self.family_like(from));
        let to = self.find(|_, Variable { family, owner }| {
            let is_long = [like, Family::Wide].contains(&family);
            owner != source.owner
                && match transfer {
                    Assign => is_long,
                    Copy => is_long || family == Family::Counted,
                    Mix | Sparse => true,
                    Push | SetLen => family == Family::Counted,
                    Decide | StoreLen => family == Family::Wide,
                }
        })?;
        Some(Op::Transfer(transfer, from, to))
    }

    fn update(&mut self) -> Option<Op> {
        use Update::*;
        Some(match self.rng.choice([Clear, Fill, FillPairs, Prefix, Bump, Bump])? {
            Prefix => Op::Update(Prefix, self.of(Family::Host)?),
            update => Op::Update(update, self.find(|_, _| true)?),
        })
    }

    fn control(&mut self, depth: u32) -> Option<Op> {
        let test = match self.rng.u32(..4) {
            0 => Test::HasItems(self.find(|_, _| true)?),
            1 => Test::Switch(self.rng.usize(..2)),
            _ => Test::FirstWord(self.of(Family::Wide)?),
        };
        let condition = Condition { test, is_negated: self.rng.bool() };
        let (kind, count) = (self.rng.u32(..5), self.rng.u32(..5 - depth));
        let mut body = self.body(depth + 1, kind == 0);
        Some(match kind {
            0 => Op::Repeat(count, body),
            1 | 2 => Op::When(condition, body),
            _ => {
                if let Test::FirstWord(flag) = test {
                    let from = self.find(|_, variable| variable.owner != flag)?;
                    body.ops.push(Op::Transfer(Transfer::Decide, from, flag));
                }
                self.serial += 1;
                Op::Until { id: self.serial as u32, max: count, done: condition, body }
            }
        })
    }

    /// `repeat` hands on what is returned without a copy, so there `only_fresh` keeps a variable
    /// from gaining a second name.
    fn body(&mut self, depth: u32, only_fresh: bool) -> Body {
        let can_move =
            |at, variable: Variable| variable.owner == at && variable.family != Family::Wide;
        let outer = self.variables.len();
        let mut state = Vec::from_iter(self.find(can_move));
        let family = self.variables[state[0]].family;
        for _ in 0..self.rng.u32(..3) {
            let more =
                self.find(|at, v| can_move(at, v) && v.family == family && !state.contains(&at));
            state.extend(more);
        }
        let ops = self.ops(6, depth);
        let mut returned = state.clone();
        self.rng.shuffle(&mut returned);
        if self.rng.bool() {
            let other = self.find(|at, variable| match only_fresh {
                true => at >= outer && can_move(at, variable) && variable.family == family,
                false => variable.family == family || family == Family::Counted,
            });
            returned[0] = other.unwrap_or(returned[0]);
        }
        self.variables.truncate(outer);
        Body { state, ops, returned }
    }
}
