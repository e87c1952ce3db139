//! The user's names never get in the way of generated code.

use gexec::Result;
use gexec::prelude::*;
use gexec_tests::*;

use crate::{Words, builder, result_of};

#[test]
fn fields_may_be_named_like_built_ins() -> Result<()> {
    #[derive(Clone, Copy, GLayout)]
    struct Layout {
        array: Words,
        vec4: Words,
        min: GUniform<u32>,
    }
    let body = "vec4_store4(0u, array_load4(0u)); vec4[0] = array[3] + min + array_len();";
    let program = GProgram::<(), Layout>::each("named", |_| 1, body)?;
    on_both_paths(|region| {
        let (array, vec4) = (region.upload(&[1, 2, 3, 4])?, region.buffer(4)?);
        let min = region.uniform(10)?;
        run(region, &program, Layout { array, vec4, min })?;
        assert_eq!(read(region, vec4)?, [18, 2, 3, 4]);
        Ok(())
    });
    Ok(())
}

#[test]
fn helpers_may_be_named_like_generated_code_and_address_spaces() -> Result<()> {
    let helpers = "fn gexec_items() -> u32 { return 1u; }
        fn vec3() -> u32 { return 2u; }
        fn storage(p: ptr<function, u32>) -> u32 { return *p; }
        const private = 8u;
        var<private> kept = private;";
    let body = "var four = 4u; data[i] = gexec_items() + vec3() + storage(&four) + kept;";
    assert_eq!(result_of(builder().helpers(helpers).each(body))?, 15);
    Ok(())
}

#[test]
fn a_member_or_a_local_is_not_a_call_of_a_generated_function() -> Result<()> {
    // A real `data_push` would be refused, because the buffer is not counted.
    let program = builder().helpers("struct Flags { data_push: u32 }");
    let body = "let data_set_len = Flags(3u); data[i] = data_set_len.data_push;";
    assert_eq!(result_of(program.each(body))?, 3);
    Ok(())
}

#[test]
fn errors_use_the_names_as_they_were_written() {
    let program = builder().helpers("fn max(a: u32) -> u32 { return a; } fn max() {}").each("");
    let message = assert_error(program, &["`max`"]).to_string();
    assert!(!message.contains("gexec_"), "{message}");
}

#[test]
fn an_operators_struct_may_be_named_like_a_function_of_the_stock_kernel() -> Result<()> {
    let sum = Operator::<u32>::new("scan_result(a + b).total", 0);
    let sum = sum.helpers("struct scan_result { total: u32 }");
    assert_eq!(scan::by(sum).inclusive().apply(baseline(), &[1, 2, 3])?, [1, 3, 6]);
    Ok(())
}

#[test]
fn a_helper_may_load_from_a_parameter_that_is_named_like_the_storage_texture() -> Result<()> {
    type Image = GTexture<gexec::texel::R32Uint, 2>;
    let peek = "fn peek(data: texture_storage_2d<r32uint, read_write>, at: vec2u) -> vec4u {
        return textureLoad(data, at);
    }";
    let bump = GProgram::<(), Image>::builder("bump").over(|_, image| *image).helpers(peek);
    let bump = bump.each("textureStore(data, xy, peek(data, xy) + 2u);")?;
    let region = &mut GBufferRegion::new(baseline());
    let image = region.texture([2, 1])?;
    run(region, bump, image)?;
    assert_eq!(region.read_texture(image)?.wait()?, [2, 2]);
    Ok(())
}
