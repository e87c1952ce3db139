//! Turns a script into an execution, from few shaders so that few pipelines are made.

use std::sync::LazyLock;

use gexec::Result;
use gexec::prelude::*;

use super::script::*;

type Words = GBuffer<u32>;

#[derive(Clone, GLayout)]
pub(super) struct Inputs {
    pub buffers: Vec<Words>,
    pub addend: GUniform<u32>,
    pub prefix: GUniform<u32>,
    pub switches: [GUniform<u32>; 2],
}

#[derive(Clone, Copy, GLayout)]
struct Pair {
    src: Words,
    dst: Words,
    k: GUniform<u32>,
}

type Program<L> = LazyLock<GProgram<(), L>>;

static ASSIGN: Program<Pair> = LazyLock::new(|| {
    GProgram::<(), Pair>::each("assign", |l| l.src, "dst[i] = src[i] * 3u + k;").unwrap()
});

static MIX: Program<Pair> = LazyLock::new(|| {
    let body = "if src_len() > 0u { dst[i] = dst[i] * 5u + src[i % src_len()]; }";
    GProgram::<(), Pair>::builder("mix")
        .over(|_, l| l.dst)
        .workgroup_size([1; 3])
        .each(body)
        .unwrap()
});

// A pointer to `src` keeps maps from being fused into the rest.

static SPARSE: Program<Pair> = LazyLock::new(|| {
    let body = "let x = *(&src[i]); if x % 3u == 0u && i < dst_len() { dst[i] = x + 1u; }";
    GProgram::<(), Pair>::each("sparse", |l| l.src, body).unwrap()
});

static PUSH: Program<Pair> = LazyLock::new(|| {
    let body = "for (var j = 0u; j < min(src_len(), 9u) && dst_len() < 20u; j++) {
        if *(&src[j]) % 2u == 0u { dst_push(src[j] + 2u); }
    }";
    GProgram::<(), Pair>::each("push", |_| 1, body).unwrap()
});

static DECIDE: Program<Pair> = LazyLock::new(|| {
    let body = "var sum = loop_iteration();
        for (var j = 0u; j < src_len(); j++) { sum += *(&src[j]); }
        dst[0] = sum % 2u;";
    GProgram::<(), Pair>::each("decide", |_| 1, body).unwrap()
});

static PREFIX: Program<(Words, GUniform<u32>)> = LazyLock::new(|| {
    GProgram::<(), (Words, GUniform<u32>)>::each("prefix", |l| l.1, "_0[i] = i + 9u;").unwrap()
});

static BUMP: Program<(Words, GLength)> = LazyLock::new(|| {
    let shader = "@group(0) @binding(0) var<storage, read_write> _0: array<u32>;
        @group(1) @binding(5) var<uniform> _1: u32;
        @compute @workgroup_size(8) fn main(@builtin(global_invocation_id) id: vec3u) {
            if id.x < _1 { _0[id.x] += 7u; }
        }";
    GProgram::<(), (Words, GLength)>::builder("bump").over(|_, l| l.0).wgsl(shader).unwrap()
});

pub(super) fn execution(script: &Script) -> GExecution<(), Inputs, Vec<Words>> {
    let script = script.clone();
    GExecution::<(), Inputs>::build(move |graph, _, inputs| {
        let mut variables = inputs.buffers.clone();
        inputs.add_all(graph, &script.ops, &mut variables)?;
        Ok(pick(&variables, &script.results))
    })
}

/// The `id` of the `Op::Until` that a report calls `name`.
pub(super) fn loop_id(name: &str) -> u32 {
    name.rsplit('/').nth(1).unwrap().parse().unwrap()
}

impl Inputs {
    fn add_all(&self, graph: &mut Graph<'_>, ops: &[Op], variables: &mut Vec<Words>) -> Result<()> {
        for op in ops {
            let outer = &*variables;
            let enter = |graph: &mut Graph<'_>, body: &Body, state: Vec<Words>| {
                let mut scope = body.scope(outer, &state);
                self.add_all(graph, &body.ops, &mut scope)?;
                Ok(pick(&scope, &body.returned))
            };
            match op {
                &Op::Make(make) => variables.push(self.make(graph, make, outer)?),
                &Op::Transfer(kind, from, to) => {
                    self.transfer(graph, kind, outer[from], outer[to])?
                }
                &Op::Update(update, at) => self.update(graph, update, outer[at])?,
                Op::When(condition, body) => {
                    let (flag, state) = (self.flag(*condition, outer), pick(outer, &body.state));
                    graph.when(flag, state, |graph, state| enter(graph, body, state))?;
                }
                Op::Repeat(count, body) => {
                    let state = pick(outer, &body.state);
                    graph.repeat(*count, state, |graph, state| enter(graph, body, state))?;
                }
                Op::Until { id, max, done, body } => {
                    let done = |state: &Vec<Words>| self.flag(*done, &body.scope(outer, state));
                    let state = pick(outer, &body.state);
                    graph.named(&id.to_string(), |graph| {
                        graph.repeat_until(*max, state, done, |graph, state| {
                            enter(graph, body, state)
                        })
                    })?;
                }
            }
        }
        Ok(())
    }

    fn make(&self, graph: &mut Graph<'_>, make: Make, variables: &[Words]) -> Result<Words> {
        let pairs = |at: usize| variables[at].cast::<[u32; 2]>();
        match make {
            Make::Like(at) => graph.transient(variables[at]),
            Make::Assigned(at) => {
                let made = graph.uninit(variables[at])?;
                self.transfer(graph, Transfer::Assign, variables[at], made).map(|()| made)
            }
            Make::PairsLike(at) => Ok(graph.transient::<[u32; 2]>(pairs(at))?.cast()),
            Make::Wide => graph.transient(WIDE),
            Make::Counted(capacity) => graph.transient(Size::counted(capacity)),
            Make::Map(at) => {
                graph.map(variables[at], Expression::new("x + i + k").uniform("k", self.addend))
            }
            Make::Map2(first, second) => graph.map2(variables[first], variables[second], "x - y"),
            Make::MapPairs(at) => graph.map(pairs(at), "x.x + 2u * x.y"),
            Make::Fit(wide, like) => graph.fit(variables[wide], variables[like]),
        }
    }

    fn transfer(
        &self,
        graph: &mut Graph<'_>,
        kind: Transfer,
        src: Words,
        dst: Words,
    ) -> Result<()> {
        let program = match kind {
            Transfer::Assign => &ASSIGN,
            Transfer::Mix => &MIX,
            Transfer::Sparse => &SPARSE,
            Transfer::Push => &PUSH,
            Transfer::Decide => &DECIDE,
            Transfer::Copy => return graph.copy(src, dst),
            Transfer::SetLen => return graph.set_len(dst, src),
            Transfer::StoreLen => return graph.store_len(src, dst, 1),
        };
        graph.add(&**program, Pair { src, dst, k: self.addend }).map(drop)
    }

    fn update(&self, graph: &mut Graph<'_>, update: Update, buffer: Words) -> Result<()> {
        match update {
            Update::Clear => graph.clear(buffer),
            Update::Fill => graph.fill(buffer, 6),
            Update::FillPairs => graph.fill(buffer.cast(), [4_u32, 5]),
            Update::Prefix => graph.add(&*PREFIX, (buffer, self.prefix)).map(drop),
            Update::Bump => graph.add(&*BUMP, (buffer, buffer.length())).map(drop),
        }
    }

    fn flag(&self, Condition { test, is_negated }: Condition, variables: &[Words]) -> Flag {
        let flag = match test {
            Test::FirstWord(at) => Flag::from(variables[at]),
            Test::HasItems(at) => variables[at].length().into(),
            Test::Switch(index) => self.switches[index].into(),
        };
        if is_negated { !flag } else { flag }
    }
}
