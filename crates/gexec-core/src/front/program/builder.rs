use std::fmt;
use std::ops::RangeInclusive;
use std::path::Path;
use std::sync::Arc;

use super::{Code, Domain, GProgram, Over};
use crate::base::Constant;
use crate::base::element::{GStruct, WgslType};
use crate::base::error::{Error, Result};
use crate::files::{Recipe, ShaderFile, ShaderFiles};
use crate::front::execution::Params;
use crate::front::layout::{Declarations, GLayout};
use crate::shader::{Form, Shader, Spec};
use crate::wgsl::Piece;

/// Describes a [`GProgram`]. It ends in one of three forms.
///
/// | Form | You write | gexec adds |
/// | --- | --- | --- |
/// | [`each`](Self::each) | what happens to item `i` | declarations, entry point and tail guard |
/// | [`kernel`](Self::kernel) | an entry point | declarations and `workgroup_index` |
/// | [`wgsl`](Self::wgsl) | a whole shader | nothing |
///
/// Each form has a twin, such as [`each_file`](Self::each_file), that takes its text from [`ShaderFiles`].
///
/// # WGSL in `each` and `kernel` programs
///
/// Every field of the layout is a variable, read-only unless the program writes it, and every
/// `GStruct` is a struct. For a buffer field `data` there are also:
///
/// | Name | Meaning |
/// | --- | --- |
/// | `data_len()`, `arrayLength(&data)` | its length when the node starts |
/// | `data_capacity()` | its capacity |
/// | `data_item` | its item type |
/// | `data_load4(q)`, `data_store4(q, items)` | items `4q` to `4q + 3` as an `array`, in one access where possible; all four must be within the capacity |
/// | `data_push(item) -> bool` | appends to a counted buffer; what does not fit is reported as overflow, counted up to `0xf000_0000` items |
/// | `data_set_len(n)` | sets the length of a counted buffer |
///
/// and for the dispatch `item_count()`, `workgroup_count()`, `grid_size()`, which is a `vec2u` over
/// a 2-D grid and a `vec3u` otherwise, and `loop_iteration()`, which counts the innermost `repeat`
/// or `repeat_until` from 0.
///
/// Two attributes are expanded before compiling. Both take integer and boolean constants: those
/// from [`constant`](Self::constant), each `const` that is in scope, and `SUBGROUPS`, which tells
/// whether the device has subgroup operations. A condition sees no variables, not even one that
/// shadows a constant.
///
/// - `@if(CONDITION)`, with any `@else @if(…)` and an optional `@else`, keeps or drops the
///   declaration, statement, block, parameter or struct member after it.
/// - `@unroll for (var k = 0u; k < N; k++) { … }` repeats the body with `k` as a `u32` constant.
///   Drivers do not unroll wgpu's guarded loops, so this is what keeps an array in registers.
///   `@unroll(CONDITION)` keeps it a loop, with `k` as a `u32`, where the condition is false. It
///   also stays a loop where a variable shadows a constant in its bounds.
///
/// # 64-bit and random numbers
///
/// A `u64`, `i64` or `f64` is a `vec2<u32>` in WGSL, with the low word first. So `a + b` adds each
/// word on its own, which is wrong, and a plan [warns](crate::GPlan::warnings) of it. An `each`
/// program, a kernel, a map or an operator can call these functions, unless it declares the name itself:
///
/// | Functions | Meaning |
/// | --- | --- |
/// | `u64_from(u32)`, `u64_product(u32, u32)` | widen a number, or the whole product of two |
/// | `u64_add`, `u64_sub`, `u64_mul`, `u64_div`, `u64_rem`, `u64_min`, `u64_max` | of two `vec2u`, by WGSL's rules for integers |
/// | `u64_less`, `u64_equal` | compare two, and give a `bool` |
/// | `u64_shl(a, u32)`, `u64_shr(a, u32)`, `u64_to_f32(a)` | shift, or round to a float |
/// | all those with `i64_`, and `i64_neg`, `i64_abs` | the same for signed numbers |
/// | `to_u64`, `to_i64`, `to_f64`; `from_u64`, `from_i64`, `from_f64` | to and from WGSL's own types, which need `SHADER_INT64` or `SHADER_F64` |
/// | `philox4x32(counter: vec4u, key: vec2u) -> vec4u` | four random words, from Philox4x32-10 |
/// | `random_floats(counter: vec4u, key: vec2u) -> vec4f` | four random floats, at least 0 and less than 1 |
///
/// The manual's page `docs/numbers.md` has examples.
#[must_use]
pub struct ProgramBuilder<P, L> {
    name: Arc<str>,
    over: Option<Over<P, L>>,
    pub(crate) spec: Spec,
    /// The pieces that are in files, by their index in the finished spec, where the main text is first.
    files: Vec<(usize, ShaderFile)>,
}

impl<P: Params, L: GLayout> ProgramBuilder<P, L> {
    pub(super) fn new(name: &str) -> Self {
        let spec = Spec::new(Form::Each, Vec::new(), Vec::new());
        Self { name: name.into(), over: None, spec, files: Vec::new() }
    }

    /// What the program runs over: a buffer, a number, a grid or any other [`Domain`]. Required.
    pub fn over<D: Domain>(mut self, over: impl Fn(&P, &L) -> D + Send + Sync + 'static) -> Self {
        self.spec.rank = D::RANK;
        self.over = Some(Arc::new(move |params, layout| over(params, layout).extent()));
        self
    }

    /// Adds module-scope WGSL: functions, constants and structs. A struct named like a `GStruct`
    /// of the layout stands in for the generated one, and is checked against it.
    pub fn helpers(self, source: &str) -> Self {
        self.with_piece(source, false)
    }

    /// Like [`helpers`](Self::helpers), with the text of the file `name`.
    pub fn helpers_file(self, files: &ShaderFiles, name: impl AsRef<Path>) -> Self {
        let index = self.spec.pieces.len() + 1;
        self.with_file(index, files, name.as_ref()).helpers("")
    }

    fn with_file(mut self, piece: usize, files: &ShaderFiles, name: &Path) -> Self {
        self.files.push((piece, ShaderFile::new(files, name)));
        self
    }

    /// Like [`helpers`](Self::helpers), for WGSL from someone who does not know this program's
    /// names. Its functions, constants, variables and aliases are seen only by the program's scoped
    /// helpers, except for `exports`, so they clash with nothing else.
    pub fn scoped_helpers(mut self, source: &str, exports: &[&str]) -> Self {
        self.spec.exports.extend(exports.iter().map(|&name| name.to_owned()));
        self.with_piece(source, true)
    }

    fn with_piece(mut self, source: &str, is_scoped: bool) -> Self {
        let role = match self.spec.pieces.len() {
            0 => "helpers".to_owned(),
            earlier => format!("helpers {}", earlier + 1),
        };
        self.spec.pieces.push(Piece { is_scoped, ..Piece::new(role, source) });
        self
    }

    /// Declares `const name = value`, or sets the `override` of that name in a whole shader.
    pub fn constant(mut self, name: &str, value: impl Into<Constant>) -> Self {
        self.spec.constants.retain(|(earlier, _)| earlier != name);
        self.spec.constants.push((name.to_owned(), value.into()));
        self
    }

    /// Declares `alias name` for the WGSL twin of `T`, so that one source serves many types.
    /// `name_to_words` and `name_from_words` convert it to and from an `array` of `u32`.
    pub fn alias<T: GStruct>(mut self, name: &str) -> Self {
        self.spec.aliases.retain(|(earlier, _)| earlier != name);
        self.spec.aliases.push((name.to_owned(), WgslType::of::<T>()));
        self
    }

    /// Chooses among several entry points.
    pub fn entry_point(mut self, name: &str) -> Self {
        self.spec.entry_point = Some(name.to_owned());
        self
    }

    /// The workgroup size of an `each` program. The default has 256 invocations. On a device that
    /// allows only 128, a size of up to 256 is halved.
    pub fn workgroup_size(mut self, size: [u32; 3]) -> Self {
        self.spec.workgroup_size = Some(size);
        self
    }

    /// How many items of a 1-D domain each workgroup of a kernel or whole shader takes. The
    /// default is one for each invocation.
    pub fn tile(mut self, items: u32) -> Self {
        self.spec.tile = Some(items);
        self
    }

    /// Clamps the number of workgroups of a kernel or whole shader over a 1-D domain: `1..=1024`
    /// runs even with no items, and leaves the kernel to stride by `workgroup_count()`.
    pub fn workgroups(mut self, range: RangeInclusive<u32>) -> Self {
        self.spec.workgroups = range.into_inner();
        self
    }

    /// Promises that the program writes every item within the length of the buffer `field`
    /// before it reads any, and that if it calls `field_set_len`, it does so whenever it runs. A
    /// transient then needs no clearing first, and its items past that length hold anything. An
    /// `each` program that plainly assigns `field[i]` need not say so. For a texture, it promises
    /// that the program stores every texel.
    pub fn overwrites(mut self, field: &str) -> Self {
        self.spec.overwrites.push(field.to_owned());
        self
    }

    /// Promises that no length that the program writes passes its buffer's capacity, which saves
    /// the check after it. Lengths are clamped all the same.
    pub fn never_overflows(mut self) -> Self {
        self.spec.never_overflows = true;
        self
    }

    /// Leaves workgroup memory unzeroed where the back end allows, for kernels that write it
    /// before they read it.
    pub fn uninit_workgroup_memory(mut self) -> Self {
        self.spec.zero_workgroup_memory = false;
        self
    }

    /// Ends with statements that run once for each item, with its index as `i: u32`. Over a
    /// grid, its position is `xy: vec2u` or `xyz: vec3u`, and `i` counts with x fastest.
    pub fn each(self, body: &str) -> Result<GProgram<P, L>> {
        self.finish(Form::Each, Piece::new("body", body))
    }

    /// Ends with a `@compute` entry point and whatever else it needs at module scope, except the
    /// layout's variables.
    ///
    /// In the entry point, `workgroup_index: u32` counts the workgroups from 0, and over a grid
    /// `workgroup_xyz: vec3u` places them. Use these, not `workgroup_id` or
    /// `global_invocation_id`, which change when a large dispatch is folded. The last workgroup
    /// checks its own items against `item_count()`.
    pub fn kernel(self, source: &str) -> Result<GProgram<P, L>> {
        self.finish(Form::Kernel, Piece::new("kernel", source))
    }

    /// Ends with a whole shader, which is never rewritten. Its variables, in any `@group` and
    /// `@binding`, match the layout's fields by name. A `var<immediate>` takes a `GUniform`, and needs
    /// [`wgpu::Features::IMMEDIATES`].
    ///
    /// A struct with a header before a runtime array takes a buffer of `u32`. It also takes a buffer of
    /// the array's items, if the header has the size of a whole number of them.
    ///
    /// `arrayLength` gives a host-known length. For a buffer whose length is on the GPU it gives
    /// the capacity, so bind a [`GLength`](crate::GLength) there.
    pub fn wgsl(self, source: &str) -> Result<GProgram<P, L>> {
        self.finish(Form::Whole, Piece::new("shader", source))
    }

    /// Like [`each`](Self::each), with the text of the file `name`.
    pub fn each_file(self, files: &ShaderFiles, name: impl AsRef<Path>) -> Result<GProgram<P, L>> {
        self.with_file(0, files, name.as_ref()).each("")
    }

    /// Like [`kernel`](Self::kernel), with the text of the file `name`.
    pub fn kernel_file(
        self,
        files: &ShaderFiles,
        name: impl AsRef<Path>,
    ) -> Result<GProgram<P, L>> {
        self.with_file(0, files, name.as_ref()).kernel("")
    }

    /// Like [`wgsl`](Self::wgsl), with the text of the file `name`.
    pub fn wgsl_file(self, files: &ShaderFiles, name: impl AsRef<Path>) -> Result<GProgram<P, L>> {
        self.with_file(0, files, name.as_ref()).wgsl("")
    }

    fn finish(self, form: Form, main: Piece) -> Result<GProgram<P, L>> {
        let Self { name, over, mut spec, files } = self;
        let invalid = |problem: &str| Error::invalid(format!("program `{name}`"), problem);
        let over = over.ok_or_else(|| invalid("say what it runs over with `over`"))?;
        spec.form = form;
        if let Some(problem) = misplaced_option(&spec) {
            return Err(invalid(problem));
        }
        let declarations = Declarations::of::<L>();
        spec.fields = declarations.fields;
        spec.pieces.insert(0, main);
        if form != Form::Whole {
            let contributed = declarations.wgsl.into_iter();
            spec.pieces.extend(
                contributed.map(|(field, text)| Piece::new(format!("WGSL of `{field}`"), text)),
            );
        }
        let code = match files.is_empty() {
            true => Code::Fixed(Shader::new(&name, spec)?),
            false => Code::InFiles(Box::new(Recipe { spec, files })),
        };
        Ok(GProgram::from_parts(name, code, over))
    }
}

fn misplaced_option(spec: &Spec) -> Option<&'static str> {
    let (least, most) = spec.workgroups;
    let is_tiled = spec.tile.is_some() || spec.workgroups != (0, u32::MAX);
    let is_each = spec.form == Form::Each;
    let bad_size =
        |size: [u32; 3]| size.contains(&0) || size.iter().skip(spec.rank).any(|&n| n > 1);
    let problems = [
        (!(1..=3).contains(&spec.rank), "a domain has 1, 2 or 3 dimensions"),
        (spec.tile == Some(0), "`tile` must be at least 1"),
        (least > most, "the range of `workgroups` is empty"),
        (is_tiled && is_each, "`tile` and `workgroups` are for `kernel` and `wgsl` programs"),
        (is_tiled && spec.rank > 1, "`tile` and `workgroups` are for 1-D domains"),
        (
            is_each && spec.entry_point.is_some(),
            "`entry_point` is for `kernel` and `wgsl` programs",
        ),
        (
            !is_each && spec.workgroup_size.is_some(),
            "`workgroup_size` is for `each` programs; write `@workgroup_size` in the source",
        ),
        (
            spec.workgroup_size.is_some_and(bad_size),
            "`workgroup_size` must be at least 1 along the domain's axes, and 1 along the others",
        ),
        (
            spec.form == Form::Whole && !(spec.pieces.is_empty() && spec.aliases.is_empty()),
            "a whole shader is never rewritten, so it takes no `helpers` or `alias`",
        ),
        (
            spec.constants.iter().any(|(_, value)| !value.as_f64().is_finite()),
            "WGSL constants must be finite; pass infinity and NaN in a uniform",
        ),
    ];
    problems.into_iter().find_map(|(applies, problem)| applies.then_some(problem))
}

impl<P, L> fmt::Debug for ProgramBuilder<P, L> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("ProgramBuilder").field(&self.name).finish()
    }
}
