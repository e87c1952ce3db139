//! Declares the WGSL structs that mirror Rust structs, and keeps apart those of different programs.
//!
//! A program's text may declare a struct with the name of a Rust struct. That *stand-in* then
//! replaces the generated one, in that program only. All other structs are generated once for the
//! module, and a consumer shares them with the maps that are fused into it.

use std::collections::HashMap;

use naga::{ArraySize, Handle, Scalar, Type, TypeInner};

use super::Spec;
use super::text::Names;
use crate::base::element::{Member, Shape, WgslType};
use crate::wgsl::{ModuleText, NameRole, Token, WgslError, names};

/// Checks that the structs of `spec` can be declared. Those named in `declared` have stand-ins.
pub(super) fn check_names(spec: &Spec, declared: &Names) -> Result<(), WgslError> {
    let error = |problem: String| {
        let cure = "change one name with `#[gexec(rename = \"…\")]`";
        Err(WgslError::without_position(format!("{problem}; {cure}")))
    };
    let mut seen: HashMap<&str, &WgslType> = HashMap::new();
    for ty in spec.types().flat_map(WgslType::parts) {
        let Shape::Struct { name, members } = ty.shape() else { continue };
        match seen.insert(name, ty) {
            Some(earlier) if earlier == ty => continue,
            Some(_) => return error(format!("two different structs are named `{name}`")),
            None if declared.contains(&*names::escaped(name)) => continue,
            None => {}
        }
        for part in members.iter().map(|member| &member.name).chain([name]) {
            if let Some(problem) = names::problem_with(part) {
                return error(format!("in the struct `{name}`, `{part}` {problem}"));
            }
        }
    }
    Ok(())
}

/// How the module-scope names of one program are spelled in a module that it may share.
pub(super) struct Namespace<'a> {
    /// Empty for the module's own program.
    prefix: String,
    /// What the program's text declares.
    declared: &'a Names,
    /// The spellings of what gexec declares for the program.
    generated: HashMap<String, String>,
}

impl<'a> Namespace<'a> {
    pub(super) fn new(prefix: String, declared: &'a Names) -> Self {
        Self { prefix, declared, generated: HashMap::new() }
    }

    /// Adds `name`, which gexec declares for the program, and gives its spelling.
    pub(super) fn add(&mut self, name: &str) -> String {
        let spelling = format!("{}{name}", self.prefix);
        self.generated.insert(name.to_owned(), spelling.clone());
        spelling
    }

    /// The spelling of `name`, or `None` for a built-in.
    fn spelling(&self, name: &str) -> Option<String> {
        if self.declared.contains(name) {
            Some(format!("{}{name}", self.prefix))
        } else {
            self.generated.get(name).cloned()
        }
    }

    pub(super) fn renamed_tokens(&self, tokens: &[Token]) -> Vec<Token> {
        let mut tokens = tokens.to_vec();
        for token in &mut tokens {
            if matches!(token.role, NameRole::Declaration | NameRole::Global)
                && let Some(spelling) = self.spelling(&token.text)
            {
                token.text = spelling.into();
            }
        }
        tokens
    }

    /// `ty`, which is a type of the program's own module, with its structs spelled for this one.
    pub(super) fn renamed(&self, ty: &WgslType) -> WgslType {
        rename_structs(ty, &mut |name, _, _| self.spelling(name).unwrap_or_else(|| name.to_owned()))
    }
}

/// The structs that a module has to declare, innermost first.
#[derive(Default)]
pub(super) struct GeneratedStructs(Vec<GeneratedStruct>);

struct GeneratedStruct {
    rust_name: String,
    spelling: String,
    members: Vec<Member>,
    size: usize,
}

impl GeneratedStructs {
    /// Adds the structs within the Rust type `ty` for the program of `namespace`, and gives the
    /// type as the module spells it for that program.
    pub(super) fn add(&mut self, ty: &WgslType, namespace: &mut Namespace<'_>) -> WgslType {
        rename_structs(ty, &mut |rust_name, members, size| {
            let name = names::escaped(rust_name);
            if let Some(known) = namespace.spelling(&name) {
                return known;
            }
            let is_equal = |other: &&GeneratedStruct| {
                other.rust_name == rust_name && other.members == members && other.size == size
            };
            if let Some(shared) = self.0.iter().find(is_equal) {
                namespace.generated.insert(name.into_owned(), shared.spelling.clone());
                return shared.spelling.clone();
            }
            let spelling = namespace.add(&name);
            self.0.push(GeneratedStruct {
                rust_name: rust_name.to_owned(),
                spelling: spelling.clone(),
                members: members
                    .iter()
                    .map(|member| with_type(member, member.ty.clone()))
                    .collect(),
                size,
            });
            spelling
        })
    }

    pub(super) fn declare(&self, text: &mut ModuleText) {
        for GeneratedStruct { spelling, members, size, .. } in &self.0 {
            text.line(format!("struct {spelling} {{"));
            let ends = members.iter().skip(1).map(|member| member.offset).chain([*size]);
            for (Member { name, offset, ty }, end) in members.iter().zip(ends) {
                let room = end.saturating_sub(*offset);
                // A vector of three can have a fourth word in Rust.
                let size = match *ty.shape() {
                    Shape::Vector(scalar, count) => count * WgslType::scalar(scalar).size(),
                    _ => ty.size(),
                };
                let padding = if room > size { format!("@size({room}) ") } else { String::new() };
                text.line(format!("    {padding}{name}: {ty},"));
            }
            text.line("}");
        }
    }
}

/// `ty` with a new name for each struct, innermost first. `new_name` is given the struct's name,
/// its renamed members and its size.
fn rename_structs(
    ty: &WgslType,
    new_name: &mut impl FnMut(&str, &[Member], usize) -> String,
) -> WgslType {
    let shape = match ty.shape() {
        Shape::Array(item, count) => Shape::Array(rename_structs(item, new_name), *count),
        Shape::Struct { name, members } => {
            let renamed = |member: &Member| with_type(member, rename_structs(&member.ty, new_name));
            let members: Vec<_> = members.iter().map(renamed).collect();
            Shape::Struct { name: new_name(name, &members, ty.size()), members }
        }
        _ => return ty.clone(),
    };
    WgslType::new(shape, ty.size())
}

fn with_type(member: &Member, ty: WgslType) -> Member {
    Member { name: member.name.clone(), offset: member.offset, ty }
}

/// The item type of the buffer `variable`, as `module` declares it and lays it out. It is `None` if
/// the type has atomics, or scalars that are not 32 bits wide.
pub(super) fn declared_item(module: &naga::Module, variable: &str) -> Option<WgslType> {
    let mut variables = module.global_variables.iter().map(|(_, each)| each);
    let variable = variables.find(|each| each.name.as_deref() == Some(variable))?;
    match module.types[variable.ty].inner {
        TypeInner::Array { base, stride, .. } => declared_type(module, base, stride),
        _ => None,
    }
}

/// The same for the type of `variable`, if that is a uniform.
pub(super) fn declared_uniform(
    module: &naga::Module,
    variable: &naga::GlobalVariable,
) -> Option<WgslType> {
    let is_uniform = variable.space == naga::AddressSpace::Uniform;
    let size = module.types[variable.ty].inner.try_size(module.to_ctx()).filter(|_| is_uniform)?;
    declared_type(module, variable.ty, size)
}

/// The description of `ty`, which takes up `size` bytes.
fn declared_type(module: &naga::Module, ty: Handle<Type>, size: u32) -> Option<WgslType> {
    let name_of = |scalar: Scalar| match scalar {
        Scalar::U32 => Some("u32"),
        Scalar::I32 => Some("i32"),
        Scalar::F32 => Some("f32"),
        _ => None,
    };
    let member = |member: &naga::StructMember| {
        let size = module.types[member.ty].inner.try_size(module.to_ctx())?;
        let ty = declared_type(module, member.ty, size)?;
        Some(Member { name: member.name.clone()?, offset: member.offset as usize, ty })
    };
    let shape = match module.types[ty].inner {
        TypeInner::Scalar(scalar) => Shape::Scalar(name_of(scalar)?),
        TypeInner::Vector { size, scalar } => Shape::Vector(name_of(scalar)?, size as usize),
        TypeInner::Matrix { columns, rows, scalar: Scalar::F32 } => {
            Shape::Matrix { columns: columns as usize, rows: rows as usize }
        }
        TypeInner::Array { base, size: ArraySize::Constant(count), stride } => {
            Shape::Array(declared_type(module, base, stride)?, count.get() as usize)
        }
        TypeInner::Struct { ref members, .. } => Shape::Struct {
            name: module.types[ty].name.clone()?,
            members: members.iter().map(member).collect::<Option<_>>()?,
        },
        _ => return None,
    };
    Some(WgslType::new(shape, size as usize))
}
