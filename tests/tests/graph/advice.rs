//! The usual mistakes get errors that name the cure.

use gexec::prelude::*;
use gexec_tests::*;

use crate::common::*;

type Image = GTexture<texel::Rgba8Unorm, 2>;

#[derive(Clone, Copy, GLayout)]
struct Scene {
    words: Words,
    count: GUniform<u32>,
    image: Image,
    linear: GSampler,
}

#[test]
fn in_an_each_program() {
    let cases = [
        ("word[i] = 1u;", "`i`, `xy`, `words`, `count`, `image`, `linear`"),
        ("fn twice() {}", "`helpers`"),
        ("atomicAdd(&words[0], 1u);", "`buffer.atomic()`"),
        ("count = 1u;", "read-only"),
        ("_ = textureSample(image, linear, vec2f());", "`textureSampleLevel`"),
        ("textureStore(image, xy, textureLoad(image, xy, 0));", "read from another"),
        ("workgroupBarrier();", "`kernel`"),
    ];
    for (body, cure) in cases {
        assert_error(GProgram::<(), Scene>::each("slip", |l| l.image, body), &["`slip`", cure]);
    }
    let weights = GProgram::<(), GUniform<[f32; 9]>>::each("blur", |_| 1, "");
    assert_error(weights, &["`[f32; 4]`"]);
}

#[test]
fn a_barrier_in_a_helper_counts_only_if_it_is_called() {
    let builder = || GProgram::<(), Words>::builder("meet").over(|_, data| *data);
    let each = |body| builder().helpers("fn meet() { storageBarrier(); }").each(body);
    assert_error(each("meet();"), &["helpers, line 1, column 13", "`kernel`"]);
    each("data[i] = 1u;").unwrap();
}

#[test]
fn a_whole_shader_in_the_wrong_form() {
    let shader = "override scale = 1u;
        @group(0) @binding(0) var<storage, read_write> data: array<u32>;
        @compute @workgroup_size(1) fn main() { data[0] = scale; }";
    let builder = || GProgram::<(), Words>::builder("old").over(|_, data| *data);
    assert_error(builder().kernel(shader), &["`wgsl`"]);
    assert_error(builder().each(shader), &["`wgsl`"]);
    assert_error(builder().constant("scael", 2).wgsl(shader), &["only [\"scale\"]"]);
}

#[test]
fn an_expression_is_quoted_as_it_was_written() {
    let region = &mut new_region();
    let (input, limit) = (region.upload(&[1_u32]).unwrap(), region.uniform(1_u32).unwrap());
    let test = Expression::new("item > limit").uniform("limit", limit).passed_to("u32");
    let plan = plan_of(region, move |graph| graph.map::<u32>(input, test.clone()));
    assert_error(plan, &["`x`, `i`, `limit`", "column 1:\n  | item > limit\n"]);
}

#[test]
fn textures_that_are_updated_in_place_and_uniforms_that_are_left_swapped() {
    let region = &mut new_region();
    let image: Image = region.texture([2, 2]).unwrap();
    let body = "textureStore(data, xy, 0.5 * textureLoad(data, xy));";
    let dim = GProgram::<(), Image>::each("dim", |data| *data, body).unwrap();
    assert_error(dim.compile(region, &(), image), &["`dim`", "`data`", "write another"]);

    let uniforms = [1_u32, 2].map(|value| region.uniform(value).unwrap());
    let swap = GExecution::<(), [GUniform<u32>; 2]>::new().map(|[a, b]| [b, a]);
    swap.repeat(|_| 2).compile(region, &(), uniforms).unwrap();
    assert_error(swap.repeat(|_| 3).compile(region, &(), uniforms), &["even number"]);
}
