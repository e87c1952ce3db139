//! Turns a script into an execution. Each operation is a group with the operation's name.

use std::collections::BTreeMap;

use gexec::prelude::*;
use gexec::{Result, ShaderFiles};

use super::programs::*;
use super::relay::Relay;
use crate::script::{Body, Condition, Control, Kernel, Make, Name, Op, OpKind, Script, Test};

type Scope = BTreeMap<Name, Words>;

#[derive(Clone, Copy, GLayout)]
pub(super) struct UniformHandles {
    pub addend: GUniform<u32>,
    pub prefix: GUniform<u32>,
    pub switches: [GUniform<u32>; 2],
}

/// The buffers of its layout are those of [`Script::inputs`], in that order.
pub(super) fn execution(
    script: Script,
    files: &ShaderFiles,
    relay: Option<Relay>,
) -> GExecution<(), (Vec<Words>, UniformHandles), Vec<Words>> {
    let (inputs, assign) = (script.inputs(), assign(files));
    GExecution::<(), (Vec<Words>, UniformHandles)>::build(move |graph, _, (buffers, uniforms)| {
        let mut scope = inputs.iter().copied().zip(buffers).collect();
        let lowering = Lowering { uniforms, assign: &assign, relay: relay.as_ref() };
        lowering.add_all(graph, &script.ops, &mut scope)?;
        Ok(look_up(&scope, &script.results))
    })
}

/// The groups round the nodes of the operation `name`, with its own.
pub(super) fn path_of(ops: &[Op], name: Name) -> Option<String> {
    ops.iter().find_map(|op| {
        let own = format!("{:?}", op.name);
        if op.name == name {
            return Some(own);
        }
        let OpKind::Block(control, body) = &op.kind else { return None };
        let group = match control {
            Control::When(_) => "",
            Control::Repeat(_) => "repeat/",
            Control::Until { .. } => "loop/",
        };
        Some(format!("{own}/{group}{}", path_of(&body.ops, name)?))
    })
}

fn look_up(scope: &Scope, names: &[Name]) -> Vec<Words> {
    names.iter().map(|name| scope[name]).collect()
}

/// What the operations of a script need, besides their buffers.
#[derive(Clone, Copy)]
struct Lowering<'a> {
    uniforms: UniformHandles,
    assign: &'a GProgram<(), Transfer>,
    relay: Option<&'a Relay>,
}

impl Lowering<'_> {
    fn add_all(self, graph: &mut Graph<'_>, ops: &[Op], scope: &mut Scope) -> Result<()> {
        for Op { name, kind } in ops {
            let made = graph.named(&format!("{name:?}"), |graph| match kind {
                OpKind::Make(make) => make_buffer(graph, *make, scope).map(Some),
                OpKind::Compute(kernel, sources) => {
                    self.compute(graph, *kernel, &look_up(scope, sources)).map(Some)
                }
                OpKind::Apply(kernel, sources, target) => {
                    let source = scope[sources.first().unwrap_or(target)];
                    self.apply(graph, *kernel, source, scope[target]).map(|()| None)
                }
                OpKind::Block(control, body) => {
                    self.add_block(graph, *control, body, scope).map(|()| None)
                }
            })?;
            scope.extend(made.map(|buffer| (*name, buffer)));
        }
        Ok(())
    }

    fn add_block(
        self,
        graph: &mut Graph<'_>,
        control: Control,
        body: &Body,
        outer: &Scope,
    ) -> Result<()> {
        let with_state = |state: &[Words]| {
            let mut scope = outer.clone();
            scope.extend(body.state.iter().copied().zip(state.iter().copied()));
            scope
        };
        let add_body = |graph: &mut Graph<'_>, state: Vec<Words>| {
            let mut scope = with_state(&state);
            self.add_all(graph, &body.ops, &mut scope)?;
            Ok(look_up(&scope, &body.returned))
        };
        let state = look_up(outer, &body.state);
        match control {
            Control::When(condition) => graph.when(self.flag(condition, outer), state, add_body),
            Control::Repeat(count) => graph.repeat(count, state, add_body),
            Control::Until { max, done } => {
                let done = |state: &Vec<Words>| self.flag(done, &with_state(state));
                graph.repeat_until(max, state, done, add_body)
            }
        }
        .map(drop)
    }

    fn compute(self, graph: &mut Graph<'_>, kernel: Kernel, sources: &[Words]) -> Result<Words> {
        let source = match (self.relay, kernel) {
            (Some(relay), Kernel::Assign | Kernel::Sum | Kernel::Scan | Kernel::Compact) => {
                relay.add(graph, sources[0])?
            }
            _ => sources[0],
        };
        // A stock kernel takes too long to compile for each chain of maps.
        if let Kernel::Scan
        | Kernel::Sort
        | Kernel::Compact
        | Kernel::FloatSum
        | Kernel::Digest(_) = kernel
        {
            graph.materialize(source)?;
        }
        match kernel {
            Kernel::Map => graph.map(
                source,
                Expression::new("x + i + addend").uniform("addend", self.uniforms.addend),
            ),
            Kernel::Map2 => graph.map2(source, sources[1], "x - y"),
            Kernel::MapNamed => {
                let map = Expression::new("(x ^ other) + first").input("other", sources[1]);
                graph.map(source, map.value("first", sources[2]))
            }
            Kernel::MapPairs => graph.map(source.cast::<[u32; 2]>(), "x.x + 2u * x.y"),
            Kernel::Scan => graph.add(scan::inclusive(), source),
            Kernel::Sort => graph.add(sort::keys(), source),
            Kernel::Compact => graph.add(compact("x % 3u != 0u"), source),
            Kernel::Sum => graph.add(reduce::sum(), source),
            Kernel::Digest(digest) => digest.add(graph, source),
            Kernel::FloatSum => {
                let halves = graph.map::<f32>(source, "f32(x % 64u) * 0.5")?;
                Ok(graph.add(reduce::sum(), halves)?.cast())
            }
            _ => {
                let output = graph.uninit(source)?;
                self.apply(graph, kernel, source, output).map(|()| output)
            }
        }
    }

    fn apply(self, graph: &mut Graph<'_>, kernel: Kernel, src: Words, dst: Words) -> Result<()> {
        if matches!(kernel, Kernel::Scan | Kernel::Compact) {
            graph.materialize(src)?;
        }
        let addend = self.uniforms.addend;
        let transfer = Transfer { src, dst, addend };
        match kernel {
            Kernel::Assign => graph.add(self.assign, transfer).map(drop),
            Kernel::Mix => graph.add(&*MIX, transfer).map(drop),
            Kernel::Sparse => graph.add(&*SPARSE, transfer).map(drop),
            Kernel::Decide => graph.add(&*DECIDE, transfer).map(drop),
            Kernel::Mirror => graph.add(&*MIRROR, transfer).map(drop),
            Kernel::Push => graph.add(&*PUSH, transfer).map(drop),
            Kernel::PushPairs => {
                graph.add(&*PUSH_PAIRS, Transfer { src, dst: dst.cast(), addend }).map(drop)
            }
            Kernel::Prefix => graph.add(&*PREFIX, (dst, self.uniforms.prefix)).map(drop),
            Kernel::Bump => graph.add(&*BUMP, (dst, dst.length())).map(drop),
            Kernel::Clear => graph.clear(dst),
            Kernel::Fill => graph.fill(dst, 6),
            Kernel::FillPairs => graph.fill(dst.cast(), [4_u32, 5]),
            Kernel::Copy => graph.copy(src, dst),
            Kernel::Empty => graph.set_len(dst, 0),
            Kernel::SetLen => graph.set_len(dst, src),
            Kernel::StoreLen => graph.store_len(src, dst, 1),
            Kernel::Scan => graph.add(scan::inclusive_into(), (src, dst)).map(drop),
            Kernel::Compact => graph.add(compact_into("x % 3u != 0u"), (src, dst)).map(drop),
            _ => unreachable!("{kernel:?} makes its own output"),
        }
    }

    fn flag(self, condition: Condition, scope: &Scope) -> Flag {
        let flag = match condition.test() {
            Test::FirstWord(name) => Flag::from(scope[&name]),
            Test::HasItems(name) => scope[&name].length().into(),
            Test::Switch(index) => self.uniforms.switches[index].into(),
            Test::NoOverflow => Flag::NO_OVERFLOW,
        };
        if matches!(condition, Condition::Unless(_)) { !flag } else { flag }
    }
}

fn make_buffer(graph: &mut Graph<'_>, make: Make, scope: &Scope) -> Result<Words> {
    let pairs = |name| scope[&name].cast::<[u32; 2]>();
    match make {
        Make::Fixed(len) => graph.transient(len),
        Make::Counted(capacity) => graph.transient(Size::counted(capacity)),
        Make::Like(like) => graph.transient(scope[&like]),
        Make::PairsLike(like) => Ok(graph.transient::<[u32; 2]>(pairs(like))?.cast()),
        Make::Fit { buffer, like, in_pairs: false } => graph.fit(scope[&buffer], scope[&like]),
        Make::Fit { buffer, like, in_pairs: true } => {
            Ok(graph.fit(pairs(buffer), pairs(like))?.cast())
        }
        Make::CountedBy { buffer, counter, word, counts_pairs: false } => {
            graph.counted_by(scope[&buffer], scope[&counter], word)
        }
        Make::CountedBy { buffer, counter, word, counts_pairs: true } => {
            Ok(graph.counted_by(pairs(buffer), scope[&counter], word)?.cast())
        }
    }
}
