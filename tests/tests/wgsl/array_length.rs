//! `arrayLength` gives the length and not the capacity, however it is written.

use gexec::Result;
use gexec::prelude::*;
use gexec_tests::*;

use crate::{Words, builder};

/// Checks that `program` writes 2 to each of two items, in buffers that have room for eight.
fn assert_writes_length(program: Result<GProgram<(), Words>>, case: &str) {
    let program = program.unwrap_or_else(|error| panic!("{case}: {error}"));
    on_both_paths(|region| {
        let on_host = region.upload(&[0, 0])?;
        region.reserve(on_host, 8)?;
        for data in [on_host, counted(region, &[0, 0], 6)?] {
            run(region, &program, data)?;
            assert_eq!(read(region, data)?, [2, 2], "{case}");
        }
        Ok(())
    });
}

#[test]
fn through_pointers_brackets_and_local_names() {
    for body in [
        "data[i] = arrayLength(&data);",
        "let p = &data; data[i] = arrayLength(p);",
        "let p = &data; let q = &*p; data[i] = arrayLength(&(*q));",
        "data[i] = arrayLength(&(data));",
        "data[i] = arrayLength(\n&data,\n);",
        "let data_len = 9u; data[i] = arrayLength(&data) + data_len - 9u;",
        "let p = &data; { let data = 0u; (*p)[i] = arrayLength(p) + data; }",
        "data[i] = 2u * arrayLength(&data) - data_len();",
        "@unroll for (var k = 0u; k < 2u; k++) { data[i] += arrayLength(&data) - 1u; }",
    ] {
        assert_writes_length(builder().each(body), body);
    }
}

#[test]
fn in_helpers_and_kernels() {
    let own_len = builder().helpers("fn data_len() -> u32 { return arrayLength(&data); }");
    assert_writes_length(own_len.each("data[i] = data_len();"), "a helper named `data_len`");
    let kernel = "struct Sizes { arrayLength: u32 }
        @compute @workgroup_size(1) fn main() {
            let all = &data;
            data[workgroup_index] = Sizes(arrayLength(all)).arrayLength;
        }";
    assert_writes_length(builder().kernel(kernel), "a kernel");
    let shadowed = builder().helpers("fn arrayLength(n: u32) -> u32 { return n + 1u; }");
    assert_writes_length(shadowed.each("data[i] = arrayLength(1u);"), "the program's own function");
}

#[test]
fn each_call_measures_the_buffer_that_its_pointer_leads_to() -> Result<()> {
    let body = "@unroll for (var k = 0u; k < 2u; k++) {
        @if(k == 0u) let p = &_0; @else let p = &_1;
        _1[k] = arrayLength(p);
    }";
    let program = GProgram::<(), (Words, Words)>::each("both", |_| 1, body)?;
    let region = &mut GBufferRegion::new(baseline());
    let (three, two) = (counted(region, &[0; 3], 5)?, counted(region, &[0; 2], 5)?);
    run(region, program, (three, two))?;
    assert_eq!(read(region, two)?, [3, 2]);
    Ok(())
}
