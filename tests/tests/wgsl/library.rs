//! How the library's functions get into a program, whatever names it has.

use gexec::Result;
use gexec::prelude::*;
use gexec_tests::*;

use crate::{Words, builder, result_of};

#[test]
fn a_program_keeps_the_names_that_it_declares_itself() -> Result<()> {
    let own = "fn u64_add(a: u32) -> u32 { return a + 7u; }";
    assert_eq!(result_of(builder().helpers(own).each("data[i] = u64_add(1u);"))?, 8);
    assert_eq!(result_of(builder().constant("to_f64", 3_u32).each("data[i] = to_f64;"))?, 3);
    assert_eq!(result_of(builder().each("let u64_mul = 4u; data[i] = u64_mul;"))?, 4);

    let scoped = format!("{own} fn eight() -> u32 {{ return u64_add(1u); }}");
    let both = "data[i] = u64_add(u64_from(eight()), u64_from(2u)).x;";
    assert_eq!(result_of(builder().scoped_helpers(&scoped, &["eight"]).each(both))?, 10);

    let by_uniform = GExecution::build(|graph, _, (data, factor): (Words, GUniform<u32>)| {
        graph.map::<u32>(data, Expression::new("x * u64_from").uniform("u64_from", factor))
    });
    let region = &mut GBufferRegion::new(baseline());
    let layout = (region.upload(&[2])?, region.uniform(5)?);
    assert_eq!(output(region, by_uniform, layout)?, [10]);
    Ok(())
}

#[test]
fn the_library_calls_nothing_that_a_program_declares() -> Result<()> {
    let own = "fn u64_product() {} fn u64_sub() {} fn internal_divide_digit() {} fn select() {}
        const max = 6u; const countLeadingZeros = 0u; alias vec2u = f32; const zeros = 1u;";
    let body = "data[i] = u64_rem(vec2(3u, 1u), u64_from(max)).x;";
    assert_eq!(result_of(builder().helpers(own).each(body))?, (((1_u64 << 32) + 3) % 6) as u32);
    Ok(())
}

#[test]
fn kernels_and_operators_call_it_and_errors_use_its_plain_names() -> Result<()> {
    let main = "@compute @workgroup_size(1) fn main() { data[0] = u64_product(1u << 31u, 6u).y; }";
    assert_eq!(result_of(builder().kernel(main))?, 3);
    let product = scan::by(Operator::new("i64_mul(a, b)", 1_i64)).inclusive();
    assert_eq!(product.apply(fast(), &[1 << 31, -6])?, [1 << 31, -6 << 31]);

    let wrong = builder().each("data[i] = u64_add(1u, 2u).x;");
    let message = assert_error(wrong, &["u64_add(1u, 2u)"]).to_string();
    assert!(!message.contains("gexec_"), "{message}");
    assert_error(builder().each("_ = internal_is_negative(vec2u());"), &["no definition"]);
    Ok(())
}

#[test]
fn maps_that_call_it_fuse_and_programs_are_linked() -> Result<()> {
    let step = |name, body| GProgram::<(), GBuffer<u64>>::each(name, |data| *data, body);
    let triple = step("triple", "data[i] = u64_mul(data[i], u64_from(3u));")?;
    let divide = step("divide", "data[i] = u64_div(data[i], u64_from(7u));")?;
    let programs = GExecution::build(move |graph, _, data| {
        graph.add(&triple, data)?;
        graph.add(&divide, data)
    });
    let maps = GExecution::build(|graph, _, words: Words| {
        let squares = graph.map::<u64>(words, "u64_product(x, x)")?;
        let rests = graph.map::<u64>(squares, "u64_rem(x, u64_product(1000003u, 999983u))")?;
        graph.add(reduce::sum(), rests)
    });
    let words = random_words(1, 5000);
    let squares = Vec::from_iter(words.iter().map(|&word| u64::from(word).pow(2)));
    on_both_paths(|region| {
        let data = region.upload(&squares)?;
        let (plan, _) = run_with(region, &programs, data, &as_if_large())?;
        assert_eq!(plan.stats().dispatches, 1, "{}", plan.explain());
        let expected = Vec::from_iter(squares.iter().map(|it| it.wrapping_mul(3) / 7));
        assert_same(&read(region, data)?, &expected, "programs");

        let input = region.upload(&words)?;
        let (plan, _) = run(region, &maps, input)?;
        assert_eq!(plan.stats().fused, 2, "{}", plan.explain());
        let total: u64 = squares.iter().map(|it| it % (1_000_003 * 999_983)).sum();
        assert_eq!(read(region, plan.output())?, [total]);
        Ok(())
    });
    Ok(())
}
