//! The derives and `#[gexec::element]`, and the checks of Rust types against their WGSL twins.

use gexec::prelude::*;
use gexec::{Declarations, Result, Visitor, WgslType};
use gexec_tests::*;

use crate::common::*;

macro_rules! elements {
    ($($item:item)*) => {$(
        #[repr(C)]
        #[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable, GStruct)]
        $item
    )*};
}

elements! {
    struct Short { position: [u32; 3], mass: f32, id: u32 }
    struct Padded { position: [u32; 3], mass: f32, id: u32, _pad: [u32; 3] }
    struct Misplaced { mass: f32, position: [f32; 3] }
    struct Nested { count: u32, _gap: [u32; 3], inner: Padded, list: [u32; 8] }
    struct Tuple(u32, f32);
    #[gexec(rename = "Renamed")]
    struct Original { #[gexec(rename = "kind")] r#type: u32, r#in: u32 }
    struct Reserved { r#type: u32 }
    struct Point { x: f32, y: f32 }
    struct Holder { points: [Misplaced; 2] }
}

#[repr(transparent)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable, GStruct)]
struct Wrapper<T> {
    value: T,
}

fn program_for<T: GStruct>(body: &str) -> Result<GProgram<(), GBuffer<T>>> {
    GProgram::<(), GBuffer<T>>::each("program", |&data| data, body)
}

/// The second of two zeroed items, after `body`.
fn second_after<T: GStruct>(body: &str) -> Result<T> {
    Ok(program_for::<T>(body)?.apply(baseline(), &[T::zeroed(); 2])?[1])
}

fn twin_of<T: GStruct>(members: &str) -> Result<GProgram<(), GBuffer<T>>> {
    let source = format!(
        "struct Twin {{ {members} }} @group(0) @binding(0) var<storage> data: array<Twin>;
        @compute @workgroup_size(1) fn main() {{ _ = data[0]; }}"
    );
    GProgram::builder("program").over(|_, &data: &GBuffer<T>| data).wgsl(&source)
}

#[test]
fn structs_nest_and_skip_their_padding() -> Result<()> {
    let body = "data[i] = Nested(i, Padded(vec3(1, 2, 3), 0.5, 4), array(0, 1, 2, 3, 4, 5, 6, 7));";
    let Nested { count, inner, list, .. } = second_after(body)?;
    assert_eq!((count, inner.position, inner.mass, inner.id), (1, [1, 2, 3], 0.5, 4));
    assert_eq!(list, [0, 1, 2, 3, 4, 5, 6, 7]);
    Ok(())
}

#[test]
fn tuple_structs_renames_and_generics_have_wgsl_names() -> Result<()> {
    assert_eq!(second_after::<Tuple>("data[i]._0 = 1u; data[i]._1 = 2.0;")?, Tuple(1, 2.0));
    let renamed = second_after::<Original>(
        "var item: Renamed; item.kind = 1u; item.in = 2u; data[i] = item;",
    );
    assert_eq!(renamed?, Original { r#type: 1, r#in: 2 });
    let wrapped =
        second_after::<Wrapper<Wrapper<i32>>>("data[i] = Wrapper_Wrapper_i32(Wrapper_i32(-3));");
    assert_eq!(wrapped?.value.value, -3);
    assert_error(program_for::<Reserved>(""), &["`Reserved`", "`type`", "rename"]);
    Ok(())
}

#[test]
fn the_attribute_mixes_with_derives_and_helper_attributes() -> Result<()> {
    /// Doc comments and derives can stand on either side of it.
    #[derive(Debug)]
    #[gexec::element]
    #[derive(Default, PartialEq)]
    #[gexec(rename = "Kind")]
    struct Mixed {
        /// WGSL reserves this name.
        #[gexec(rename = "kind")]
        r#type: u32,
        #[cfg(false)]
        absent: u64,
        weight: f32,
    }
    #[gexec::element]
    #[derive(Clone, Copy, Pod, Zeroable, GStruct)]
    #[repr(C)]
    struct Repeated(u32, Mixed);

    let Repeated(count, mixed) = second_after("data[i]._0 = 3u; data[i]._1 = Kind(1u, 0.5);")?;
    assert_eq!((count, mixed), (3, Mixed { r#type: 1, weight: 0.5 }));
    assert_eq!(Mixed::default(), Mixed::zeroed());
    Ok(())
}

#[test]
fn the_attribute_keeps_the_order_of_fields_and_takes_any_repr_of_plain_data() -> Result<()> {
    // Without `repr(C)`, Rust would move the wide field to the front.
    #[gexec::element]
    #[repr(align(16))]
    struct Aligned {
        count: u32,
        _gap: u32,
        wide: u64,
    }
    #[gexec::element]
    #[repr(transparent)]
    struct Newtype<T>(T);
    #[gexec::element]
    #[repr(packed)]
    struct Pair<T, const N: usize> {
        head: T,
        tail: [T; N],
    }

    assert_eq!((align_of::<Aligned>(), std::mem::offset_of!(Aligned, wide)), (16, 8));
    let Newtype(Aligned { count, wide, .. }) =
        second_after("data[i] = Newtype_Aligned(Aligned(1u, vec2(2u, 0u)));")?;
    assert_eq!((count, wide), (1, 2));
    let Pair::<i32, 1> { head, tail } = second_after("data[i] = Pair_i32_1(-1, array(2));")?;
    assert_eq!((head, tail), (-1, [2]));
    Ok(())
}

#[cfg(feature = "glam")]
#[test]
fn the_attribute_takes_glam_fields() -> Result<()> {
    use glam::{Vec3, Vec4};

    #[gexec::element]
    struct Light {
        position: Vec3,
        range: f32,
        colour: Vec4,
    }
    let light: Light = second_after("data[i] = Light(vec3(1.0), 2.0, vec4(3.0));")?;
    assert_eq!((light.position, light.range, light.colour), (Vec3::ONE, 2.0, Vec4::splat(3.0)));
    Ok(())
}

#[test]
fn arrays_and_wide_numbers_have_twins() -> Result<()> {
    assert_eq!(second_after::<u64>("data[i] = vec2(1u, 2u);")?, 1 + (2 << 32));
    assert_eq!(
        second_after::<[[f32; 2]; 2]>("data[i] = mat2x2(1, 2, 3, 4);")?,
        [[1.0, 2.0], [3.0, 4.0]]
    );
    assert_eq!(WgslType::of::<[[i32; 4]; 2]>().to_string(), "array<vec4<i32>, 2>");
    assert_error(
        program_for::<[f32; 3]>(""),
        &["12 bytes in Rust", "16 in WGSL", "vector of four"],
    );
    Ok(())
}

#[test]
fn strides_that_differ_are_an_error_with_the_padding_to_add() -> Result<()> {
    let members = "position: vec3u, mass: f32, id: u32";
    let parts = ["`data`", "20 bytes in Rust", "32 in WGSL", "add 12 bytes of padding"];
    assert_error(twin_of::<Short>(members), &parts);
    assert_error(program_for::<Short>(""), &parts);
    twin_of::<Padded>(members).map(drop)
}

#[test]
fn a_twin_that_disagrees_is_an_error_that_names_the_field() {
    assert_error(
        program_for::<Misplaced>(""),
        &["`Misplaced.position`", "byte 4", "byte 16", "12 bytes"],
    );
    assert_error(program_for::<Holder>(""), &["`Holder.points.position`"]);
    assert_error(twin_of::<Point>("x: f32, y: u32"), &["`Point.y`", "`f32`", "`u32`"]);
    assert_error(twin_of::<Point>("y: f32, x: f32"), &["`Point.x`", "byte 0", "byte 4"]);
    assert_error(twin_of::<Point>("x: f32"), &["`Point.y`", "no field"]);
    assert_error(twin_of::<Point>("x: f32, y: f32, z: f32"), &["`Point.z`", "Rust lacks"]);
    let uniform = GProgram::<(), GUniform<Misplaced>>::each("program", |_| 1, "");
    assert_error(uniform, &["`data`", "`Misplaced.position`"]);
    let builder = GProgram::<(), GBuffer<Point>>::builder("program").over(|_, &data| data);
    assert_error(
        builder.helpers("struct Point { x: f32, y: i32 }").each(""),
        &["`Point.y`", "`i32`"],
    );
}

#[test]
fn layouts_nest_rename_and_take_type_parameters() -> Result<()> {
    #[derive(Clone, GLayout)]
    struct Numbered(Words, #[gexec(rename = "second")] Words);

    #[derive(Clone, GLayout)]
    struct Outer<T: GStruct, L> {
        #[gexec(rename = "goal")]
        target: GBuffer<T>,
        inner: L,
        list: [GUniform<T>; 2],
        nothing: (),
    }
    let body = "goal[i] = goal_item(inner_0[i] + inner_second[i]) * list_0 + list_1;";
    let program = GProgram::<(), Outer<f32, Numbered>>::each("outer", |l| l.target, body)?;
    let region = &mut new_region();
    let layout = Outer {
        target: region.buffer(1)?,
        inner: Numbered(region.upload(&[1])?, region.upload(&[2])?),
        list: [region.uniform(10.0)?, region.uniform(0.5)?],
        nothing: (),
    };
    assert_eq!(output(region, program.map(|l| l.target), layout)?, [30.5]);
    Ok(())
}

#[test]
fn field_names_that_wgsl_cannot_have_are_errors() {
    fn check<L: GLayout>(parts: &[&str]) {
        assert_error(GProgram::<(), L>::each("program", |_| 1, ""), parts);
    }
    #[derive(Clone, GLayout)]
    struct Reserved {
        target: Words,
    }
    #[derive(Clone, GLayout)]
    struct Twice {
        step: Step,
        step_input: Words,
    }
    #[derive(Clone, GLayout)]
    struct Index {
        i: Words,
    }
    check::<Reserved>(&["`target`", "reserved", "rename"]);
    check::<Twice>(&["`step_input`", "two fields"]);
    check::<Index>(&["`i`", "position"]);
    check::<(Words, Vec<Words>)>(&["`_1`", "`Vec`"]);
}

#[test]
fn a_field_can_contribute_wgsl_and_a_step_after_writes() -> Result<()> {
    #[derive(Clone)]
    struct Tally(Words);

    impl GLayout for Tally {
        fn declare(declarations: &mut Declarations) {
            declarations.field::<Words>("words");
            declarations.wgsl("fn SELF_scale(by: u32) { SELF_words[0] *= by; }");
        }

        fn visit(&self, visitor: &mut Visitor) {
            let words = self.0;
            visitor.field("words", &words);
            visitor.after_write(move |graph| graph.add(increment(), words).map(drop));
        }
    }
    let program = |body| GProgram::<(), (Tally, Words)>::each("program", |_| 1, body);
    let (writing, reading) = (program("_0_scale(10u);")?, program("_1[0] = _0_words[0];")?);
    let region = &mut new_region();
    let (words, seen) = (region.upload(&[2])?, region.buffer(1)?);
    run(region, writing.then(reading), (Tally(words), seen))?;
    assert_eq!([read(region, words)?, read(region, seen)?], [[21], [21]]);
    Ok(())
}
