//! A program ends the taint on exactly what it is proved or promised to replace, whoever left it.

use gexec::Result;
use gexec::prelude::*;
use gexec_tests::*;

use crate::common::*;

/// Runs `body` once, with an overflowed list as `_0` and `target` as `_1`.
fn spoil<L: GLayout + Copy>(region: &mut GBufferRegion, target: L, body: &str) -> Result<()> {
    let found = region.counted(2)?;
    run(region, push_ones(3), found)?;
    run(region, once::<(Words, L)>("spoil", body), (found, target)).map(drop)
}

fn tainted_words(region: &mut GBufferRegion) -> Result<Words> {
    let words = region.buffer(2)?;
    spoil(region, words, "_1[1] = _0_len();").map(|()| words)
}

fn tainted_image(region: &mut GBufferRegion) -> Result<Image> {
    let image = region.texture([2, 2])?;
    spoil(region, image, "textureStore(_1, vec2(0, 1), vec4(_0_len()));").map(|()| image)
}

/// Checks that a read gave `expected`, or else an overflow.
#[track_caller]
fn assert_read(found: Result<Vec<u32>>, expected: Option<&[u32]>, case: &str) {
    match (found, expected) {
        (Ok(items), _) => assert_eq!(Some(&items[..]), expected, "{case}"),
        (Err(error), Some(_)) => panic!("{case}: {error}"),
        (found, None) => assert_tainted(found),
    }
}

#[test]
fn items_that_every_path_assigns_are_clean() -> Result<()> {
    let region = &mut new_region();
    let cases: [(u32, &str, Option<&[u32]>); 9] = [
        (2, "if i == 0u { data[i] = 9u; } else { data[i] = 8u; }", Some(&[9, 8])),
        (2, "if i == 0u { data[i] = 9u; return; } data[i] = 8u;", Some(&[9, 8])),
        (2, "if i == 1u { return; } data[i] = 9u;", None),
        (2, "if i == 0u { data[i] = 9u; }", None),
        (1, "if i == 0u { data[i] = 9u; } else { data[i] = 8u; }", None),
        (1, "data[1] = 8u; data[0] = 9u;", Some(&[9, 8])),
        (1, "data[0] = 9u;", None),
        (1, "data[0] = 9u; if i == 1u { data[1] = 8u; }", None),
        (0, "data[0] = 9u; data[1] = 8u;", None),
    ];
    for (items, body, expected) in cases {
        let words = tainted_words(region)?;
        run(region, GProgram::<(), Words>::each("reset", move |_| items, body)?, words)?;
        assert_read(read(region, words), expected, body);
    }
    Ok(())
}

#[test]
fn a_texture_is_clean_once_every_texel_is_stored() -> Result<()> {
    let region = &mut new_region();
    let wipe = "textureStore(_1, xy, vec4(9u));";
    let cases: [([u32; 2], &str, Option<&[u32]>); 4] = [
        ([2, 2], wipe, Some(&[9; 4])),
        ([4, 1], wipe, None),
        ([2, 2], "if xy.y == 0u { textureStore(_1, xy, vec4(9u)); }", None),
        ([2, 2], "textureStore(_1, xy / 2u, vec4(9u));", None),
    ];
    for (size, body, expected) in cases {
        let (grid, image) = (region.texture(size)?, tainted_image(region)?);
        run(region, GProgram::<(), (Image, Image)>::each("wipe", |l| l.0, body)?, (grid, image))?;
        assert_read(region.read_texture(image)?.wait(), expected, body);
    }

    let image = tainted_image(region)?;
    let promise = GProgram::<(), Image>::builder("wipe").over(|_, image| *image).overwrites("data");
    run(region, promise.each("textureStore(data, xy.yx, vec4(7u));")?, image)?;
    assert_eq!(region.read_texture(image)?.wait()?, [7; 4]);
    Ok(())
}

#[test]
fn a_list_that_a_program_empties_is_clean() -> Result<()> {
    let region = &mut new_region();
    let cases: [(&str, Option<&[u32]>); 3] = [
        ("data_set_len(0u);", Some(&[1])),
        ("data_set_len(1u);", None),
        ("data_set_len(0u); if i == 0u { data_set_len(1u); }", None),
    ];
    for (body, expected) in cases {
        let list = region.counted(4)?;
        spoil(region, list, "_1_push(_0_len());")?;
        run(region, once::<Words>("reset", body), list)?;
        run(region, push_ones(1), list)?;
        assert_read(read(region, list), expected, body);
    }
    Ok(())
}

#[test]
fn a_frame_that_is_compiled_again_with_more_room_is_clean() -> Result<()> {
    let region = &mut new_region();
    let image: Image = region.texture([3, 1])?;
    for capacity in [2, 3] {
        let mut frame = plan_of(region, move |graph| {
            let ones = graph.transient(Size::counted(capacity))?;
            graph.add(push_ones(3), ones)?;
            let wipe = "textureStore(data, xy, vec4(0u));";
            graph.add(GProgram::<(), Image>::each("wipe", |image| *image, wipe)?, image)?;
            let splat = "textureStore(_1, vec2(i, 0u), vec4(_0[i]));";
            graph.add(GProgram::<(), (Words, Image)>::each("splat", |l| l.0, splat)?, (ones, image))
        })?;
        frame.run(region)?;
    }
    assert_eq!(region.read_texture(image)?.wait()?, [1; 3]);
    Ok(())
}
