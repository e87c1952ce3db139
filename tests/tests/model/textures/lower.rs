//! Turns a script into an execution.

use std::sync::LazyLock;

use gexec::prelude::*;
use gexec::texel::{Array, R32Uint};
use gexec::{Result, wgpu};
use gexec_tests::drawing::colour_pass;

use super::script::{Body, Control, INPUTS, Op, Painter, Place, Script};

pub(super) type Layers = GTexture<Array<R32Uint>, 2>;
type Row = GTexture<R32Uint, 2>;
type Words = GBuffer<u32>;

#[derive(Clone, Copy, GLayout)]
pub(super) struct Inputs {
    pub textures: [Layers; INPUTS],
    pub total: Words,
    pub switch: GUniform<u32>,
}

#[derive(Clone, Copy, GLayout)]
struct Paint {
    source: Row,
    output: Row,
}

fn painter(body: &str) -> GProgram<(), Paint> {
    let load = "let texel = textureLoad(source, xy % textureDimensions(source), 0);";
    GProgram::<(), Paint>::each("paint", |l| l.output, &format!("{load} {body}")).unwrap()
}

static FULL: LazyLock<GProgram<(), Paint>> =
    LazyLock::new(|| painter("textureStore(output, xy, 3u * texel + i + 1u);"));

static SPARSE: LazyLock<GProgram<(), Paint>> =
    LazyLock::new(|| painter("if i % 2u == 0u { textureStore(output, xy, texel + 7u); }"));

static TOTAL: LazyLock<GProgram<(), [Words; 2]>> = LazyLock::new(|| {
    let body = "for (var j = 0u; j < _0_len(); j++) { _1[0] = 31u * _1[0] + _0[j]; }
        _1[1] = _1[0] % 2u;";
    GProgram::<(), [Words; 2]>::each("total", |_| 1, body).unwrap()
});

const DRAW: &str = "
    @group(0) @binding(0) var source: texture_2d<u32>;

    @vertex fn cover(@builtin(vertex_index) vertex: u32) -> @builtin(position) vec4f {
        return vec4(4.0 * vec2f(vec2(vertex & 1u, vertex >> 1u)) - 1.0, 0.0, 1.0);
    }

    @fragment fn paint(@builtin(position) place: vec4f) -> @location(0) vec4u {
        if u32(place.x) % 3u == 2u { discard; }
        return textureLoad(source, vec2u(place.xy) % textureDimensions(source), 0) + 11u;
    }
";

/// The pipeline of the recorded nodes, with the layout of its bind group.
#[derive(Clone)]
pub(super) struct Drawing(wgpu::RenderPipeline, wgpu::BindGroupLayout);

impl Drawing {
    pub(super) fn new(gpu: &Gpu) -> Self {
        let source = wgpu::ShaderSource::Wgsl(DRAW.into());
        let module = &gpu
            .device()
            .create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
        let pipeline = gpu.device().create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: None,
            layout: None,
            vertex: wgpu::VertexState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                buffers: &[],
            },
            primitive: Default::default(),
            depth_stencil: None,
            multisample: Default::default(),
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                targets: &[Some(wgpu::TextureFormat::R32Uint.into())],
            }),
            multiview_mask: None,
            cache: None,
        });
        let layout = pipeline.get_bind_group_layout(0);
        Self(pipeline, layout)
    }

    fn add(
        &self,
        graph: &mut Graph<'_>,
        Paint { source, output }: Paint,
        is_gated: bool,
    ) -> Result<()> {
        let (Self(pipeline, layout), arguments) = (self.clone(), graph.transient(4)?);
        graph.store_len(3, arguments, 0)?;
        graph.store_len(1, arguments, 1)?;
        let node = graph.node("paint").reads(&source);
        let (node, load) = match is_gated {
            true => (node.gated_indirect(arguments).updates(&output), wgpu::LoadOp::Load),
            false => (
                node.overwrites(&output),
                wgpu::LoadOp::Clear(wgpu::Color { r: 5.0, ..wgpu::Color::BLACK }),
            ),
        };
        node.record(move |encoder, resources| {
            let mut pass = colour_pass(encoder, &resources.attachment(output)?, load);
            pass.set_pipeline(&pipeline);
            pass.set_bind_group(0, &resources.bind_group(&layout, &source)?, &[]);
            match is_gated {
                true => pass.draw_indirect(resources.buffer(arguments)?.buffer(), 0),
                false => pass.draw(0..3, 0..1),
            }
            Ok(())
        })
    }
}

pub(super) fn execution(script: Script, drawing: Drawing) -> GExecution<(), Inputs, Vec<Layers>> {
    GExecution::build(move |graph, _, inputs: Inputs| {
        let mut variables = inputs.textures.to_vec();
        Lowering { inputs, drawing: &drawing }.add_all(graph, &script.ops, &mut variables)?;
        Ok(script.results.iter().map(|&result| variables[result]).collect())
    })
}

struct Lowering<'a> {
    inputs: Inputs,
    drawing: &'a Drawing,
}

impl Lowering<'_> {
    fn add_all(
        &self,
        graph: &mut Graph<'_>,
        ops: &[Op],
        variables: &mut Vec<Layers>,
    ) -> Result<()> {
        for op in ops {
            let at =
                |Place { variable, level, layer }| variables[variable].level(level).layer(layer);
            match *op {
                Op::Make => {
                    let shape = graph.texture_shape(self.inputs.textures[0])?;
                    variables.push(graph.transient_texture(shape)?);
                }
                Op::Paint { node, painter, from, to } => {
                    let paint = Paint { source: at(from), output: at(to) };
                    graph.named(&format!("p{node}"), |graph| match painter {
                        Painter::Full => graph.add(&*FULL, paint).map(drop),
                        Painter::Sparse => graph.add(&*SPARSE, paint).map(drop),
                        Painter::Draw => self.drawing.add(graph, paint, false),
                        Painter::GatedDraw => self.drawing.add(graph, paint, true),
                    })?;
                }
                Op::Copy { variables: ends, first_layers, layers } => {
                    let [from, to] = [0, 1].map(|end| {
                        variables[ends[end]].layers(first_layers[end]..first_layers[end] + layers)
                    });
                    graph.copy_texture(from, to)?;
                }
                Op::Total(place) => {
                    let halves = graph.map_texture(at(place), "x.r / 2u")?;
                    graph.add(&*TOTAL, [halves, self.inputs.total])?;
                }
                Op::Block(control, ref body) => graph
                    .named(&format!("b{}", body.name), |graph| {
                        self.add_block(graph, control, body, variables)
                    })?,
            }
        }
        Ok(())
    }

    fn add_block(
        &self,
        graph: &mut Graph<'_>,
        control: Control,
        body: &Body,
        outer: &[Layers],
    ) -> Result<()> {
        let add_body = |graph: &mut Graph<'_>, state: Vec<Layers>| {
            let mut variables = outer.to_vec();
            body.state
                .iter()
                .zip(state)
                .for_each(|(&variable, texture)| variables[variable] = texture);
            self.add_all(graph, &body.ops, &mut variables)?;
            Ok(body.returned.iter().map(|&variable| variables[variable]).collect())
        };
        let state = body.state.iter().map(|&variable| outer[variable]).collect();
        let flag = Flag::word(self.inputs.total, 1);
        match control {
            Control::WhenSwitch => graph.when(self.inputs.switch, state, add_body),
            Control::WhenFlag => graph.when(flag, state, add_body),
            Control::Repeat(count) => graph.repeat(count, state, add_body),
            Control::Until(max) => graph.repeat_until(max, state, |_| flag, add_body),
        }
        .map(drop)
    }
}
