//! Files that import from each other.

use super::*;

const MAIN: &str = "import package::math::scale::{scaled, Factor};
fn f(x: u32) -> u32 { return scaled(x, Factor(3u)); }";

const SCALE: &str = "import super::offset::f;
struct Factor { by: u32 }

fn scaled(x: u32, factor: Factor) -> u32 {
    // It is not the `f` of the main file.
    return x * factor.by + f();
}";

fn library() -> ShaderFiles {
    let offset = "fn f() -> u32 { return 0x10u; }\nfn unused() { other_buffer[0] = 1u; }";
    files_of(&[("main.wesl", MAIN), ("math/scale.wesl", SCALE), ("math/offset.wgsl", offset)])
}

fn calling_f(files: &ShaderFiles) -> Result<GProgram<(), Words>> {
    builder().helpers_file(files, "main.wesl").each("data[i] = f(data[i]);")
}

#[test]
fn helpers_kernels_and_whole_shaders_import_through_several_files() -> Result<()> {
    let files = &library();
    assert_eq!(result_of(calling_f(files))?, 19);

    let main = "@compute @workgroup_size(1) fn main() { data[0] = package::main::f(2u); }";
    files.set("kernel.wesl", main);
    assert_eq!(result_of(builder().kernel_file(files, "kernel.wesl"))?, 22);
    let binding = "@group(0) @binding(0) var<storage, read_write> data: array<u32>;";
    files.set("whole.wesl", format!("diagnostic(off, derivative_uniformity); {binding} {main}"));
    assert_eq!(result_of(builder().wgsl_file(files, "whole.wesl"))?, 22);
    Ok(())
}

#[test]
fn imported_files_call_the_library_or_declare_its_names() -> Result<()> {
    let main = "import package::own::u64_add;
        fn f(x: u32) -> u32 { return u64_add(u64_from(x).x); }";
    let own = "fn u64_add(x: u32) -> u32 { return u64_product(x + 5u, 1u << 31u).y; }";
    assert_eq!(result_of(calling_f(&files_of(&[("main.wesl", main), ("own.wesl", own)])))?, 3);
    Ok(())
}

#[test]
fn two_files_of_a_program_share_what_both_import() -> Result<()> {
    let files = &library();
    files.set("more.wesl", "fn g() -> u32 { return 100u * package::math::offset::f(); }");
    let both = builder().helpers_file(files, "main.wesl").helpers_file(files, "more.wesl");
    assert_eq!(result_of(both.each("data[i] = f(1u) + g();"))?, 1619);
    Ok(())
}

#[test]
fn imported_code_has_the_layout_and_the_preprocessor_and_may_import_in_a_circle() -> Result<()> {
    let files = &library();
    let sum = "fn f() -> u32 {
        var sum = data_len();
        @unroll for (var k = 0u; k < COUNT; k++) { sum += package::math::scale::Factor(k).by; }
        @if(COUNT > 3) { sum *= 10u; } @else { sum = 0u; }
        return sum;
    }";
    files.set("math/offset.wgsl", sum);
    let program = builder().constant("COUNT", 4_u32).helpers_file(files, "main.wesl");
    assert_eq!(result_of(program.each("data[i] = f(0u);"))?, 70);
    Ok(())
}

#[test]
fn an_error_in_an_imported_file_gives_that_file_and_its_line() {
    let deep = format!("{}x{}", "(".repeat(5000), ")".repeat(5000));
    for (good, bad, parts) in [
        ("factor.by", "factor.bye", ["math/scale.wesl, line 6, column 23", "bye"]),
        ("x * factor.by", "x *\n\n  nope", ["math/scale.wesl, line 8, column 3", "nope"]),
        ("f();", "f(1u);", ["math/scale.wesl, line 6, column 28", "f(1u)"]),
        ("by: u32", "by: u33", ["math/scale.wesl, line 2, column 21", "u33"]),
        ("return x", "return return", ["math/scale.wesl, line 6", "return return"]),
        ("x * factor.by", &deep, ["math/scale.wesl, line 6", "nest"]),
        ("offset::f", "ofset::f", ["math/scale.wesl, line 1, column 15", "ofset.wgsl"]),
        ("super::offset", "other::offset", ["math/scale.wesl, line 1", "`package::`"]),
        ("super::", "super::super::super::super::", ["math/scale.wesl, line 1", "no module"]),
        ("fn scaled", "fn scale", ["main.wesl, line 1, column 31", "no declaration `scaled`"]),
        ("\n\n", "\nconst A = 1;\nconst A = 2;\n", ["math/scale.wesl, line 4", "twice"]),
    ] {
        let files = &library();
        files.set("math/scale.wesl", SCALE.replace(good, bad));
        assert_error(result_of(calling_f(files)), &parts);
    }
    let files = &library();
    files.set("main.wesl", MAIN.replace("3u", "three"));
    assert_error(result_of(calling_f(files)), &["main.wesl, line 2, column 47", "three"]);
    files.set("math/scale.wesl", b"\xff");
    assert_error(result_of(calling_f(files)), &["math/scale.wesl", "not valid UTF-8"]);
    let body = builder().each_file(files, "main.wesl");
    assert_error(result_of(body), &["main.wesl, line 1", "a body cannot import"]);
}

#[test]
fn a_plan_reloads_for_a_change_in_an_import_and_for_a_missing_one_that_appears() -> Result<()> {
    let (files, region) = (&library(), &mut GBufferRegion::new(baseline()));
    let data = region.upload(&[0])?;
    let mut plan = calling_f(files)?.compile(region, &(), data)?;
    files.set("unrelated.wesl", "fn g() {}");
    assert!(!plan.reload(region)?);
    files.set("math/offset.wgsl", "fn f() -> u32 { return package::later::N; }");
    assert_error(plan.reload(region), &["offset.wgsl, line 1", "later.wesl"]);
    plan.run(region)?;
    files.set("later.wesl", "const N = 2u;");
    assert!(plan.reload(region)?);
    plan.run(region)?;
    assert_eq!(read(region, data)?, [16 * 3 + 2]);
    Ok(())
}
