use crate::base::element::{GStruct, WgslType};
use crate::base::handle::texel::Format;
use crate::base::handle::{GBuffer, GSampler, GTexture, GUniform, Handle, HandleId};
use crate::base::{Field, FieldKind};
use crate::shader::ReadAt;

/// A WGSL expression for [`Graph::map`](crate::Graph::map), or for the predicate or key of a stock
/// program, with what it needs besides its item. A plain `&str` converts to one.
///
/// ```
/// # use gexec_core::*;
/// type Floats = GBuffer<f32>;
/// let shares = GExecution::build(|graph, _, [prices, amounts, total]: [Floats; 3]| {
///     let share = Expression::new("x * n / total").input("n", amounts).value("total", total);
///     graph.map::<f32>(prices, share)
/// });
/// # let mut region = GBufferRegion::new(&Gpu::request().block_on()?);
/// let layout = [region.upload(&[1.0, 2.0])?, region.upload(&[2.0, 3.0])?, region.upload(&[8.0])?];
/// let mut plan = shares.compile(&mut region, &(), layout)?;
/// plan.run(&mut region)?;
/// assert_eq!(region.read(plan.output())?.wait()?, [0.25, 0.75]);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Expression {
    pub(crate) source: String,
    pub(crate) passed_to: Vec<String>,
    pub(crate) helpers: Vec<String>,
    uniforms: Vec<(Field, Handle)>,
    textures_and_samplers: Vec<(Field, Handle)>,
    pub(crate) inputs: Vec<NamedInput>,
}

/// A buffer of which an expression takes one item.
#[derive(Clone, Debug)]
pub(crate) struct NamedInput {
    pub(crate) name: String,
    pub(crate) item: WgslType,
    pub(crate) id: HandleId,
    pub(crate) at: ReadAt,
}

impl Expression {
    /// An expression of the item `x` and its index `i`.
    pub fn new(source: &str) -> Self {
        source.to_owned().into()
    }

    /// Adds functions, constants and structs that the expression can use.
    pub fn helpers(mut self, source: &str) -> Self {
        self.helpers.push(source.to_owned());
        self
    }

    /// Lets the expression read `uniform` as `name`.
    pub fn uniform<T: GStruct>(mut self, name: &str, uniform: GUniform<T>) -> Self {
        let field = Field { name: name.to_owned(), kind: FieldKind::Uniform(WgslType::of::<T>()) };
        self.uniforms.push((field, Handle::Uniform(uniform.id)));
        self
    }

    /// Lets the expression and its helpers load or sample `texture` as `name`.
    pub fn texture<F: Format, const D: usize>(
        mut self,
        name: &str,
        texture: GTexture<F, D>,
    ) -> Self {
        let texture = texture.untyped();
        let field = Field { name: name.to_owned(), kind: FieldKind::Texture(texture.ty) };
        self.textures_and_samplers.push((field, Handle::Texture(texture)));
        self
    }

    /// Lets the expression and its helpers use `sampler` as `name`.
    pub fn sampler(mut self, name: &str, sampler: GSampler) -> Self {
        let field = Field { name: name.to_owned(), kind: FieldKind::Sampler };
        self.textures_and_samplers.push((field, Handle::Sampler(sampler.id)));
        self
    }

    /// Lets the expression read item `i` of `buffer` as `name`. The buffer must be at least as long
    /// as the one that is mapped, or the run is an [`Error::TooShort`](crate::Error::TooShort).
    ///
    /// There can be as many inputs as the device can bind. Like `x`, they are not visible in
    /// helpers, so pass them as arguments.
    pub fn input<T: GStruct>(self, name: &str, buffer: GBuffer<T>) -> Self {
        self.with_input(name, buffer, ReadAt::OwnIndex)
    }

    /// Lets the expression read the first item of `buffer` as `name`, for every `i`. This is how a
    /// map uses a value that the GPU has computed, such as the result of a reduction.
    ///
    /// It is otherwise like an [`input`](Self::input), and must not be empty unless the map is.
    pub fn value<T: GStruct>(self, name: &str, buffer: GBuffer<T>) -> Self {
        self.with_input(name, buffer, ReadAt::FirstItem)
    }

    /// The same expression as the argument of a WGSL `function`, such as `u32` for a predicate.
    pub fn passed_to(mut self, function: &str) -> Self {
        self.passed_to.push(function.to_owned());
        self
    }

    /// All that it reads besides buffers, with the uniforms first.
    pub(crate) fn others(&self) -> impl Iterator<Item = &(Field, Handle)> {
        self.uniforms.iter().chain(&self.textures_and_samplers)
    }

    fn with_input<T: GStruct>(mut self, name: &str, buffer: GBuffer<T>, at: ReadAt) -> Self {
        let (name, item) = (name.to_owned(), WgslType::of::<T>());
        self.inputs.push(NamedInput { name, item, id: buffer.id, at });
        self
    }
}

impl From<&str> for Expression {
    fn from(source: &str) -> Self {
        Self::new(source)
    }
}

impl From<String> for Expression {
    fn from(source: String) -> Self {
        Self {
            source,
            passed_to: Vec::new(),
            helpers: Vec::new(),
            uniforms: Vec::new(),
            textures_and_samplers: Vec::new(),
            inputs: Vec::new(),
        }
    }
}
