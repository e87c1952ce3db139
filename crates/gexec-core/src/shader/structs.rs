//! Declares the WGSL twins of Rust structs.

use std::collections::HashMap;

use crate::element::{Member, Shape, WgslType};
use crate::wgsl::{Fault, Output, name_problem};

/// Declares every struct within `types`, except those that the user's text declares.
pub(super) fn declare(
    output: &mut Output,
    types: &[WgslType],
    is_declared: impl Fn(&str) -> bool,
) -> Result<(), Fault> {
    let fault = |message: String| Err(Fault { message, origin: None });
    let mut seen: HashMap<&str, &WgslType> = HashMap::new();
    for ty in types.iter().flat_map(WgslType::parts) {
        let Shape::Struct { name, members } = ty.shape() else { continue };
        let cure = "change one name with `#[gexec(rename = \"…\")]`";
        match seen.insert(name, ty) {
            Some(earlier) if earlier == ty => continue,
            Some(_) => return fault(format!("two different structs are named `{name}`; {cure}")),
            None if is_declared(name) => continue,
            None => {}
        }
        for part in members.iter().map(|member| &member.name).chain([name]) {
            if let Some(problem) = name_problem(part) {
                return fault(format!("in the struct `{name}`, `{part}` {problem}; {cure}"));
            }
        }
        output.line(format!("struct {name} {{"));
        let ends = members.iter().skip(1).map(|member| member.offset).chain([ty.size()]);
        for (Member { name, offset, ty }, end) in members.iter().zip(ends) {
            let room = end.saturating_sub(*offset);
            // A vector of three can have a fourth word in Rust.
            let size = if let Shape::Vector(_, n) = ty.shape() { 4 * n } else { ty.size() };
            let padding = if room > size { format!("@size({room}) ") } else { String::new() };
            output.line(format!("    {padding}{name}: {ty},"));
        }
        output.line("}");
    }
    Ok(())
}
