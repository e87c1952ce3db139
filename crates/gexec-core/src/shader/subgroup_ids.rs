//! Passes a kernel's subgroup built-ins in a form that every back end takes.
//!
//! - naga writes HLSL that DXC refuses when they are members of a struct. So each member of such a
//!   struct becomes a parameter of its own, and the entry point starts by building the struct.
//! - Browsers have `subgroup_id` only as a later extension. The collectives therefore ask for
//!   `@builtin(gexec_subgroup_id)`, which is `subgroup_id` on a native device. In a browser, the
//!   subgroups number themselves from a counter.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use crate::wgsl::{Token, scan};

pub(super) const PORTABLE_ID: &str = "gexec_subgroup_id";
const SUBGROUP_BUILTINS: [&str; 5] =
    [PORTABLE_ID, "subgroup_id", "subgroup_invocation_id", "subgroup_size", "num_subgroups"];

/// A member of a struct of built-ins.
#[derive(Clone)]
struct Member {
    builtin: Token,
    ty: Vec<Token>,
}

/// The structs that had subgroup built-ins, by their names and their aliases.
type Structs = BTreeMap<Arc<str>, Vec<Member>>;

/// Rewrites the structs and the entry points of `tokens`. Gives the further declarations that the
/// module then needs.
pub(super) fn pass_as_parameters(tokens: &mut Vec<Token>, is_browser: bool) -> String {
    let mut structs = Structs::new();
    take_builtins_from_structs(tokens, &mut structs);
    while add_one_alias(tokens, &mut structs) {}
    for parameters in entry_point_parameters(tokens).into_iter().rev() {
        unpack_parameters(tokens, parameters, &structs, is_browser);
    }
    // An entry point builds its struct through an alias, because a parameter may hide the name.
    let aliases = structs.keys().map(|name| format!("alias gexec_struct_{name} = {name};"));
    let mut declarations = String::from_iter(aliases);
    if structs.values().flatten().any(|member| is_counted(member, is_browser)) {
        declarations += gexec_shaders::core::COUNT_SUBGROUPS;
    }
    declarations
}

fn is_counted(member: &Member, is_browser: bool) -> bool {
    is_browser && member.builtin.is(PORTABLE_ID)
}

/// Makes plain structs of those that have a subgroup built-in, and adds them to `structs`.
fn take_builtins_from_structs(tokens: &mut Vec<Token>, structs: &mut Structs) {
    let starts = Vec::from_iter(scan::level(tokens, 0).filter(|&at| tokens[at].is("struct")));
    for start in starts.into_iter().rev() {
        let Some(members) = builtin_members(tokens, start + 2) else { continue };
        if members.iter().any(|(_, member)| SUBGROUP_BUILTINS.contains(&&*member.builtin.text)) {
            let (attributes, members): (Vec<_>, Vec<_>) = members.into_iter().unzip();
            structs.insert(tokens[start + 1].text.clone(), members);
            for attribute in attributes.into_iter().rev() {
                tokens.drain(attribute);
            }
        }
    }
}

/// The members in the braces at `open`, each with the place of its `@builtin(…)`. It is `None`
/// unless all have one.
fn builtin_members(tokens: &[Token], open: usize) -> Option<Vec<(Range<usize>, Member)>> {
    let member = |item: Range<usize>| {
        let start = item.clone().find(|&at| scan::matches(tokens, at, &["@", "builtin", "("]))?;
        let attribute = start..scan::closing(tokens, start + 2) + 1;
        let builtin = tokens[start + 3].clone();
        let ty = tokens.get(scan::find(tokens, attribute.end, ":")? + 1..item.end)?.to_vec();
        Some((attribute, Member { builtin, ty }))
    };
    tokens.get(open).filter(|token| token.is("{"))?;
    scan::list_items(tokens, open).into_iter().map(member).collect()
}

/// Adds one alias of a known struct to `structs`, and tells whether there was a new one.
fn add_one_alias(tokens: &[Token], structs: &mut Structs) -> bool {
    let alias = scan::level(tokens, 0).find_map(|at| match tokens.get(at..at + 4)? {
        [keyword, name, _, target] if keyword.is("alias") && !structs.contains_key(&name.text) => {
            Some((name.text.clone(), structs.get(&target.text)?.clone()))
        }
        _ => None,
    });
    alias.map(|(name, members)| structs.insert(name, members)).is_some()
}

/// The opening bracket of the parameters of each entry point that can have subgroups.
fn entry_point_parameters(tokens: &[Token]) -> Vec<usize> {
    let is_stage = |at: &usize| {
        ["compute", "fragment"].iter().any(|stage| scan::matches(tokens, *at, &["@", stage]))
    };
    let parameters = |at: usize| scan::find(tokens, scan::find(tokens, at, "fn")?, "(");
    scan::level(tokens, 0).filter(is_stage).filter_map(parameters).collect()
}

/// Replaces each parameter in the brackets at `open` whose type is one of `structs` by its members.
fn unpack_parameters(tokens: &mut Vec<Token>, open: usize, structs: &Structs, is_browser: bool) {
    for item in scan::list_items(tokens, open).into_iter().rev() {
        let [name, _, ty] = &tokens[item.clone()] else { continue };
        let (Some(members), Some(body)) = (structs.get(&ty.text), scan::find(tokens, open, "{"))
        else {
            continue;
        };
        let (mut parameters, mut values) = (Vec::new(), Vec::new());
        for (index, member) in members.iter().enumerate() {
            if is_counted(member, is_browser) {
                values.push("gexec_count_subgroups()".to_owned());
                continue;
            }
            let parameter = format!("gexec_{}_{index}", name.text);
            let builtin = member.builtin.text.replace(PORTABLE_ID, "subgroup_id");
            let head = ["@", "builtin", "(", &builtin, ")", &parameter, ":"];
            parameters.extend(head.map(|text| Token::generated(text, &member.builtin)));
            parameters.extend_from_slice(&member.ty);
            parameters.push(Token::generated(",", name));
            values.push(parameter);
        }
        parameters.pop();
        let statement =
            format!("let {} = gexec_struct_{}({});", name.text, ty.text, values.join(", "));
        tokens.insert(body + 1, Token::generated(statement, name));
        tokens.splice(item, parameters);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::wgsl::{ModuleText, tokenize};

    const HELPERS: &str = "
        struct Ids { @builtin(gexec_subgroup_id) subgroup: u32, 
            @align(8) @builtin(subgroup_size) @size(8) lanes: u32 }
        struct Place { @builtin(local_invocation_id) xyz: vec3<u32> }
        alias Mine = Theirs;
        alias Theirs = Ids;";
    const MAIN: &str = "
        @compute @workgroup_size(8) fn first(ids: Ids) { _ = ids.subgroup; }
        @compute @workgroup_size(8) fn second(Mine: Place, own: Mine,) { _ = own.lanes; }";

    /// The built-ins that each entry point takes as parameters of their own.
    fn bare_builtins(is_browser: bool) -> Vec<Vec<naga::BuiltIn>> {
        let mut tokens = tokenize(&[HELPERS, MAIN].concat(), 0).unwrap();
        let declarations = pass_as_parameters(&mut tokens, is_browser);
        let mut text = ModuleText::default();
        text.tokens(&tokens);
        text.line(declarations);
        let module = text.parse().unwrap();
        text.validate(&module).unwrap();
        let bare = |argument: &naga::FunctionArgument| match argument.binding {
            Some(naga::Binding::BuiltIn(builtin)) => Some(builtin),
            _ => None,
        };
        let entries = module.entry_points.iter();
        entries.map(|entry| entry.function.arguments.iter().filter_map(bare).collect()).collect()
    }

    #[test]
    fn subgroup_builtins_leave_their_structs() {
        let both = [naga::BuiltIn::SubgroupId, naga::BuiltIn::SubgroupSize];
        assert_eq!(bare_builtins(false), [both; 2]);
    }

    #[test]
    fn a_browser_is_not_asked_for_the_subgroup_id() {
        assert_eq!(bare_builtins(true), [[naga::BuiltIn::SubgroupSize]; 2]);
    }
}
