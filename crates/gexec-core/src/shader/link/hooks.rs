//! The functions that stand in for the loads and stores of a host.

use super::Hook;
use super::part::{Part, Variable};
use super::resources::Resources;
use super::stage::Stage;
use crate::shader::words::for_each_scalar;

/// Sends the accesses of `host` to a hooked `variable` through `stage`, and gives the functions
/// that they then call.
pub(super) fn replace_accesses(
    host: &mut Part<'_>,
    variable: &Variable<'_>,
    Hook { register, .. }: Hook,
    stage: &Stage<'_>,
    resources: &mut Resources<'_>,
) -> String {
    let (Some(item), Some(binding)) = (&variable.item, variable.binding) else {
        unreachable!("only a buffer that is used is hooked")
    };
    let function = format!("gexec_hook_{}", variable.name);
    host.replace_items_by_calls(&variable.name, &function, &function);
    let zero = resources.piece(host.linked.zero, "u32");
    let word = |word: usize| stage.word(register, word);
    let scalar = item.strip_prefix("vec4<").and_then(|rest| rest.strip_suffix('>'));
    let quad_scalar = scalar.filter(|_| variable.name.ends_with("_wide"));
    let declared = binding.item.as_ref().expect("a register's item consists of words");

    // A store hides its item by OR. A second XOR would cancel that of the load, in a host that only
    // moves items, and the driver could then contract the producer's floats with the consumer's.
    let mut moves = String::new();
    let body = match (binding.writes, quad_scalar) {
        (false, Some(scalar)) => {
            let take = |k| format!("item[{k}] = bitcast<{scalar}>({} ^ {zero});", word(0));
            stage.load_quad(0, "at", true, resources)
                + &stage.quad_with(0, "at", true, resources, |_| String::new(), take)
        }
        (true, Some(_)) => {
            let give = |k| format!("{} = bitcast<u32>(item[{k}]) | {zero};", word(0));
            stage.load_quad(0, "at", true, resources)
                + &stage.quad_with(0, "at", true, resources, give, |_| String::new())
        }
        (false, None) => {
            for_each_scalar(declared, "item", 0, &mut |path, scalar, at| {
                moves += &format!(" {path} = bitcast<{scalar}>({} ^ {zero});", word(at));
            });
            stage.item("at") + &moves
        }
        (true, None) => {
            for_each_scalar(declared, "item", 0, &mut |path, _, at| {
                moves += &format!("{} = bitcast<u32>({path}) | {zero}; ", word(at));
            });
            moves + &stage.item("at")
        }
    };
    match binding.writes {
        true => format!("\nfn {function}(at: u32, item: {item}) {{\n{body}\n}}"),
        false => {
            format!(
                "\nfn {function}(at: u32) -> {item} {{\nvar item: {item};\n{body}\nreturn item;\n}}"
            )
        }
    }
}
