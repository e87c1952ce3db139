//! Nodes that the application records.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use gexec::prelude::*;
use gexec::texel::{Array, Multisampled, Rgba8Unorm};
use gexec::{CompileOptions, Error, Resources, Result, TextureShape, wgpu};
use gexec_tests::drawing::{Clear, clear, colour_pass};
use gexec_tests::tally::Tally;
use gexec_tests::*;

use crate::common::*;

type Canvas = GTexture<Rgba8Unorm, 2>;

/// Adds a node that counts the items of `columns` in `canvas`. It draws from gated arguments.
fn tally(graph: &mut Graph<'_>, tally: &Tally, columns: Words, canvas: Canvas) -> Result<()> {
    let arguments = graph.transient(4)?;
    graph.store_len(columns, arguments, 0)?;
    graph.store_len(1, arguments, 1)?;
    let width = graph.texture_shape(canvas)?.size()[0];
    let (tally, width) = (tally.clone(), graph.uniform(width)?);
    let node = graph.node("tally").vertices(columns).gated_indirect(arguments);
    node.reads(&width).updates(&canvas).record(move |encoder, resources| {
        let mut pass = colour_pass(encoder, &resources.attachment(canvas)?, wgpu::LoadOp::Load);
        pass.set_pipeline(&tally.pipeline);
        pass.set_bind_group(0, &resources.bind_group(&tally.layout, &width)?, &[]);
        pass.set_vertex_buffer(0, resources.buffer(columns)?);
        let arguments = resources.buffer(arguments)?;
        pass.draw_indirect(arguments.buffer(), arguments.offset());
        Ok(())
    })
}

fn counts(region: &GBufferRegion, canvas: Canvas) -> Result<Vec<u8>> {
    Ok(texels(region, canvas)?.into_iter().map(|texel| texel[0]).collect())
}

fn copy_words(
    encoder: &mut wgpu::CommandEncoder,
    resources: &Resources<'_>,
    step: Step,
) -> Result<()> {
    let (from, to) = (resources.buffer(step.input)?, resources.buffer(step.output)?);
    let bytes = 4 * u64::from(resources.len(step.input)?);
    encoder.copy_buffer_to_buffer(from.buffer(), from.offset(), to.buffer(), to.offset(), bytes);
    Ok(())
}

/// Adds a node that copies `input` to a new transient.
fn copied(graph: &mut Graph<'_>, input: Words) -> Result<Words> {
    let step = Step { input, output: graph.transient(input)? };
    let node = graph.node("copy").reads(&input).overwrites(&step.output);
    node.record(move |encoder, resources| copy_words(encoder, resources, step))?;
    Ok(step.output)
}

#[test]
fn compute_a_render_pass_and_more_compute_are_one_plan() {
    on_both_paths(|region| {
        let (pipeline, input) = (Tally::new(region.gpu()), region.upload(&[1_u32, 9, 3, 1, 7])?);
        let mut plan = plan_of(region, move |graph| {
            let columns = graph.add(compact("x < 4u"), input)?;
            let canvas = graph.transient_texture([4, 1])?;
            tally(graph, &pipeline, columns, canvas)?;
            let counts = graph.map_texture::<u32, 2>(canvas, "u32(round(255.0 * x.r))")?;
            graph.add(scan::inclusive(), counts)
        })?;
        assert_eq!(rerun(&mut plan, region)?, [0, 2, 2, 3]);
        let stats = plan.stats();
        region.write(input, &[0, 8])?;
        assert_eq!(rerun(&mut plan, region)?, [1, 1, 1, 1]);
        assert_eq!((plan.stats(), stats.passes), (stats, 2));
        let text = plan.explain().to_string();
        assert!(text.contains("recorded by the application"), "{text}");
        assert!(text.contains("after tally: reads"), "{text}");
        Ok(())
    });
}

#[test]
fn transients_and_results_are_vertices_and_indices_and_bind_groups_are_kept() -> Result<()> {
    let region = &mut new_region();
    let (tally, input, width) =
        (Tally::new(region.gpu()), region.upload(&[2_u32, 0, 1])?, region.uniform(3_u32)?);
    let groups = Arc::new(Mutex::new(Vec::new()));
    let seen = groups.clone();
    let mut plan = plan_of(region, move |graph| {
        let (columns, indices) =
            (graph.map::<u32>(input, "x")?, graph.map::<u32>(input, "i / 2u")?);
        let (canvas, tally, seen): (Canvas, _, _) =
            (graph.transient_texture([3, 1])?, tally.clone(), seen.clone());
        let node = graph.node("draw").vertices(columns).indices(indices).reads(&width);
        node.overwrites(&canvas).record(move |encoder, resources| {
            let black = wgpu::LoadOp::Clear(wgpu::Color::TRANSPARENT);
            let mut pass = colour_pass(encoder, &resources.attachment(canvas)?, black);
            let group = resources.bind_group(&tally.layout, &width)?;
            pass.set_pipeline(&tally.pipeline);
            pass.set_bind_group(0, &group, &[]);
            pass.set_vertex_buffer(0, resources.buffer(columns)?);
            pass.set_index_buffer(resources.buffer(indices)?, wgpu::IndexFormat::Uint32);
            pass.draw_indexed(0..resources.len(indices)?, 0, 0..1);
            seen.lock().unwrap().push(group);
            Ok(())
        })?;
        Ok((canvas, columns))
    })?;
    plan.run(region)?;
    assert_eq!(counts(region, plan.output().0)?, [1, 0, 2]);
    assert!(!plan.explain().to_string().contains("zero"), "{}", plan.explain());

    region.write(input, &[4, 0])?;
    region.set(width, 9)?;
    plan.run(region)?;
    assert_eq!(counts(region, plan.output().0)?, [0, 2, 0]);
    let groups = groups.lock().unwrap();
    assert!(groups.len() == 2 && groups[0] == groups[1]);
    Ok(())
}

#[test]
fn samples_are_resolved_and_a_length_on_either_side_is_a_uniform() -> Result<()> {
    let region = &mut new_region();
    let (tally, column) = (Tally::new(region.gpu()), region.upload(&[1_u32])?);
    region.add_usages(column, wgpu::BufferUsages::VERTEX)?;
    for width in [region.buffer::<u32>(4)?, counted(region, &[0; 4], 9)?] {
        let tally = tally.clone();
        let mut plan = plan_of(region, move |graph| {
            let samples = graph.transient_texture::<Multisampled<Rgba8Unorm>, 2>([4, 1])?;
            let (canvas, tally, width): (Canvas, _, _) =
                (graph.transient_texture([4, 1])?, tally.clone(), width.length());
            let node = graph.node("draw").vertices(column).reads(&width);
            node.overwrites(&(samples, canvas)).record(move |encoder, resources| {
                assert_eq!(resources.texture(samples)?.sample_count(), 4);
                let grey = wgpu::Color { r: 0.2, ..wgpu::Color::BLACK };
                let resolved = resources.attachment(canvas)?;
                encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
                    color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                        view: &resources.attachment(samples)?,
                        depth_slice: None,
                        resolve_target: Some(&resolved),
                        ops: wgpu::Operations {
                            load: wgpu::LoadOp::Clear(grey),
                            ..Default::default()
                        },
                    })],
                    ..Default::default()
                });
                let mut pass = colour_pass(encoder, &resolved, wgpu::LoadOp::Load);
                pass.set_pipeline(&tally.pipeline);
                pass.set_bind_group(0, &resources.bind_group(&tally.layout, &width)?, &[]);
                pass.set_vertex_buffer(0, resources.buffer(column)?);
                pass.draw(0..1, 0..1);
                Ok(())
            })?;
            Ok(canvas)
        })?;
        plan.run(region)?;
        assert_eq!(counts(region, plan.output())?, [51, 52, 51, 51]);
    }
    Ok(())
}

#[test]
fn each_run_in_an_encoder_has_its_own_uniforms() -> Result<()> {
    let region = &mut new_region();
    let (value, output) = (region.uniform(0_u32)?, region.buffer::<u32>(1)?);
    let mut plan = plan_of(region, move |graph| {
        graph.node("copy").reads(&value).overwrites(&output).record(move |encoder, resources| {
            let (from, to) = (resources.uniform(value)?, resources.buffer(output)?);
            encoder.copy_buffer_to_buffer(from.buffer(), from.offset(), to.buffer(), 0, 4);
            Ok(())
        })
    })?;
    let (mut encoder, mut reads) = (encoder(region), Vec::new());
    for number in [3, 4] {
        region.set(value, number)?;
        plan.encode(region, &mut encoder)?;
        reads.push(region.encode_read(&mut encoder, output)?);
    }
    submit(region, encoder);
    assert_eq!(Vec::from_iter(reads.into_iter().map(|read| read.wait().unwrap())), [[3], [4]]);
    Ok(())
}

#[test]
fn a_plan_may_have_more_passes_than_one_submission_is_meant_to() -> Result<()> {
    let region = &mut new_region();
    let input = region.upload(&[0_u32])?;
    let mut plan = plan_of(region, move |graph| {
        graph.repeat(520, input, |graph, items| {
            let copy = copied(graph, items)?;
            graph.add(increment(), copy)
        })
    });
    if region.gpu().info().backend == wgpu::Backend::Metal {
        assert_error(plan, &["Metal", "fewer recorded nodes"]);
    } else {
        assert_eq!(rerun(plan.as_mut().unwrap(), region)?, [520]);
    }
    Ok(())
}

#[test]
fn the_optimiser_moves_nothing_across_one_and_loops_keep_each_closure() -> Result<()> {
    let region = &mut new_region();
    for options in [CompileOptions::default(), as_if_large(), unoptimised()] {
        let (input, log) = (region.upload(&[1_u32, 2])?, region.buffer::<u32>(40)?);
        let mut plan = plan_with(region, &options, move |graph| {
            graph.repeat(40, input, |graph, items| {
                graph.repeat(20, items, |graph, items| graph.add(increment(), items))?;
                let (copy, at) = (copied(graph, items)?, 4 * u64::from(graph.iteration()));
                graph.add(increment(), items)?;
                graph.node("log").reads(&copy).updates(&log).record(
                    move |encoder, resources| {
                        let (from, to) = (resources.buffer(copy)?, resources.buffer(log)?);
                        encoder.copy_buffer_to_buffer(from.buffer(), 0, to.buffer(), at, 4);
                        Ok(())
                    },
                )?;
                graph.add(increment(), copy)
            })
        })?;
        assert_eq!(rerun(&mut plan, region)?, [841, 842]);
        assert_eq!(read(region, log)?, Vec::from_iter((1..=40).map(|turn| 21 * turn)));
    }
    Ok(())
}

#[test]
fn one_whose_writes_nothing_reads_or_that_the_host_skips_is_not_called() -> Result<()> {
    let region = &mut new_region();
    let (output, flag) = (region.buffer::<u32>(1)?, region.uniform(0_u32)?);
    let mut plan = plan_of(region, move |graph| {
        let unread = graph.transient::<u32>(1)?;
        graph
            .node("unread")
            .updates(&unread)
            .record(|_, _| Err(Error::invalid("unread", "ran")))?;
        graph.when(flag, (), |graph, ()| {
            graph.node("skipped").updates(&output).record(|_, _| Err(Error::invalid("it", "ran")))
        })
    })?;
    plan.run(region)?.wait()?;
    assert_eq!(plan.stats().culled, 1);
    region.set(flag, 1)?;
    assert_error(plan.run(region), &["it: ran"]);
    Ok(())
}

#[test]
fn gated_arguments_draw_only_while_the_gpu_keeps_the_gate_open() {
    on_both_paths(|region| {
        let (pipeline, left) = (Tally::new(region.gpu()), region.buffer::<u32>(1)?);
        let mut plan = plan_of(region, move |graph| {
            let canvas = graph.transient_texture([2, 1])?;
            graph.repeat_until(
                100,
                (),
                |()| !Flag::from(left),
                |graph, ()| {
                    let columns = graph.map(left, "x % 2u")?;
                    let is_small = graph.map::<u32>(left, "u32(x < 50u)")?;
                    graph
                        .when(is_small, (), |graph, ()| tally(graph, &pipeline, columns, canvas))?;
                    graph.add(in_place("count", "data[i] -= 1u;"), left).map(drop)
                },
            )?;
            Ok(canvas)
        })?;
        for (count, is_batched, expected) in
            [(3, false, [1, 2]), (0, false, [0, 0]), (5, true, [2, 3]), (60, true, [24, 25])]
        {
            region.write(left, &[count])?;
            if is_batched {
                plan.run_to_end(region)?
            } else {
                plan.run(region)?.wait()?
            };
            assert_eq!(counts(region, plan.output())?, expected);
        }
        Ok(())
    });
}

#[test]
fn it_is_profiled_and_tapped() -> Result<()> {
    let only_round_passes = Gpu::request_with(|descriptor| {
        descriptor.required_features &= wgpu::Features::TIMESTAMP_QUERY;
    });
    for gpu in [fast().clone(), only_round_passes.block_on()?] {
        let region = &mut GBufferRegion::new(&gpu);
        let (pipeline, input) = (Tally::new(&gpu), region.upload(&[0_u32, 1, 1])?);
        let mut plan = plan_of(region, move |graph| {
            let (columns, canvas) = (copied(graph, input)?, graph.transient_texture([2, 1])?);
            tally(graph, &pipeline, columns, canvas)?;
            tally(graph, &pipeline, columns, canvas).map(|()| canvas)
        })?;
        let (drawn, copy) =
            (plan.tap_texture(region, "tally")?, plan.tap::<u32>(region, "copy.output")?);
        let profile = plan.profile(region)?.wait()?.to_string();
        assert!(
            ["copy", "tally", "tally#2"].iter().all(|name| profile.contains(name)),
            "{profile}"
        );
        assert_eq!(
            (counts(region, drawn)?, counts(region, plan.output())?),
            (vec![1, 2], vec![2, 4])
        );
        assert_eq!(read(region, copy)?, [0, 1, 1]);
    }
    Ok(())
}

#[test]
fn taint_passes_through_it_unless_its_encoder_is_dropped() -> Result<()> {
    let region = &mut new_region();
    let (pipeline, input) = (Tally::new(region.gpu()), region.upload(&[0_u32; 3])?);
    let canvas: Canvas = region.texture([1, 1])?;
    let mut plan = plan_of(region, move |graph| {
        let output = graph.transient(Size::counted(2))?;
        graph.add(push(), Step { input, output })?;
        graph.node("clear").overwrites(&canvas).record(move |encoder, resources| {
            clear(encoder, &resources.attachment(canvas)?, Clear::Colour(0.0));
            Ok(())
        })?;
        tally(graph, &pipeline, output, canvas)
    })?;
    plan.encode(region, &mut encoder(region))?;
    assert_eq!(counts(region, canvas)?, [0]);
    let report = plan.run(region)?.wait()?;
    assert_error(counts(region, canvas), &["overflowed"]);
    plan.grow(region, &report)?;
    plan.run(region)?;
    assert_eq!(counts(region, canvas)?, [3]);
    Ok(())
}

#[test]
fn a_closure_that_fails_leaves_nothing_half_done_unnoticed() -> Result<()> {
    let region = &mut new_region();
    let (items, fails) = (region.buffer::<u32>(1)?, Arc::new(AtomicBool::new(true)));
    let switch = fails.clone();
    let mut plan = plan_of(region, move |graph| {
        graph.fill(items, 7)?;
        let fails = switch.clone();
        graph.node("flaky").updates(&items).record(move |_, _| {
            match fails.load(Ordering::Relaxed) {
                true => Err(Error::invalid("the mesh", "it is not loaded")),
                false => Ok(()),
            }
        })?;
        graph.add(increment(), items)
    })?;
    assert_error(plan.run(region), &["not loaded"]);
    assert_error(plan.run_to_end(region), &["not loaded"]);
    assert_error(plan.encode(region, &mut encoder(region)), &["not loaded"]);
    assert_eq!(read(region, items)?, [0]);

    let mut encoder = encoder(region);
    assert_error(plan.encode(region, &mut encoder), &["not loaded"]);
    submit(region, encoder);
    assert_error(read(region, items), &["incomplete", "not loaded"]);
    fails.store(false, Ordering::Relaxed);
    assert_eq!(rerun(&mut plan, region)?, [8]);
    Ok(())
}

#[test]
fn a_node_that_the_gpu_cannot_skip_is_refused_under_its_gates() -> Result<()> {
    let region = &mut new_region();
    let (flag, arguments) = (region.buffer::<u32>(1)?, region.transient::<u32>(4));
    let canvas: Canvas = region.texture([1, 1])?;
    let mut gated = |body: fn(&mut Graph<'_>, Words, Canvas) -> Result<()>| {
        plan_of(region, move |graph| {
            graph.when(flag, (), |graph, ()| body(graph, arguments, canvas))
        })
    };
    let direct = gated(|graph, arguments, canvas| {
        graph.node("draw").indirect(arguments).updates(&canvas).record(|_, _| Ok(()))
    });
    assert_error(direct, &["node `draw`", "the GPU decides", "`gated_indirect`"]);
    let clearing = gated(|graph, arguments, canvas| {
        graph.node("draw").gated_indirect(arguments).overwrites(&canvas).record(|_, _| Ok(()))
    });
    assert_error(clearing, &["overwrite `output`", "`updates`"]);
    let writing = gated(|graph, arguments, _| {
        graph.node("draw").gated_indirect(arguments).updates(&arguments).record(|_, _| Ok(()))
    });
    assert_error(writing, &["writes its gated arguments"]);
    gated(|graph, arguments, _| {
        let inner: Canvas = graph.transient_texture([1, 1])?;
        graph.node("draw").gated_indirect(arguments).overwrites(&inner).record(|_, _| Ok(()))
    })?;
    Ok(())
}

#[test]
fn mistakes_in_declarations_and_closures_are_errors() -> Result<()> {
    let region = &mut new_region();
    let (items, counted, empty) =
        (region.buffer::<u32>(1)?, region.counted::<u32>(1)?, region.buffer::<u32>(0)?);
    let layers =
        region.texture_with::<Array<Rgba8Unorm>, 2>(TextureShape::new([1, 1]).with_layers(4))?;
    let idle = plan_of(region, move |graph| graph.node("idle").reads(&items).record(|_, _| Ok(())));
    assert_error(idle, &["node `idle`", "no buffer or texture that it writes"]);
    let drawn = plan_of(region, move |graph| {
        graph.node("draw").vertices(items).updates(&layers).record(|_, _| Ok(()))
    });
    assert_error(drawn, &["`vertices` of node `draw`", "VERTEX", "add_usages"]);

    let layout = Tally::new(region.gpu()).layout;
    type Ask = Arc<dyn Fn(&mut wgpu::CommandEncoder, &Resources<'_>) -> Result<()> + Send + Sync>;
    let mut asking = |ask: Ask| {
        let mut plan = plan_of(region, move |graph| {
            let ask = ask.clone();
            let node = graph.node("ask").reads(&(counted, empty, layers.layer(0)));
            node.updates(&layers.layers(1..3)).record(move |encoder, it| ask(encoder, it))
        })?;
        plan.run(region)?.wait()
    };
    asking(Arc::new(move |_, it| it.buffer(empty).and(it.view(layers.layers(..3))).map(drop)))?;
    assert_error(
        asking(Arc::new(move |_, it| it.buffer(items).map(drop))),
        &["`ask`", "not declared"],
    );
    assert_error(
        asking(Arc::new(move |_, it| it.len(counted).map(drop))),
        &["`input`", "store_len"],
    );
    assert_error(asking(Arc::new(move |_, it| it.view(layers).map(drop))), &["not all declared"]);
    let only_read = asking(Arc::new(move |_, it| it.attachment(layers.layer(0)).map(drop)));
    assert_error(only_read, &["declared as written"]);
    let two_layers = asking(Arc::new(move |_, it| it.attachment(layers.layers(1..3)).map(drop)));
    assert_error(two_layers, &["one layer"]);
    let wrong_group =
        asking(Arc::new(move |_, it| it.bind_group(&layout, &layers.layer(0)).map(drop)));
    assert_error(wrong_group, &["a bind group of node `ask`"]);
    let past_the_end = asking(Arc::new(move |encoder, it| {
        encoder.clear_buffer(it.buffer(counted)?.buffer(), 0, Some(1 << 20));
        Ok(())
    }));
    assert!(matches!(past_the_end, Err(Error::Device { .. })));
    Ok(())
}
