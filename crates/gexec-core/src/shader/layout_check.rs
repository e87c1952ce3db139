//! Compares a Rust type with the WGSL type that naga has laid out.

use naga::common::wgsl::TypeContext;
use naga::{ArraySize, Handle, Type, TypeInner, VectorSize};

use crate::base::element::{Member, Shape, WgslType};

/// What differs, and how to cure it.
type Checked = Result<(), String>;

/// Compares Rust types with the types of this module.
pub(super) struct LayoutCheck<'a>(pub(super) &'a naga::Module);

impl LayoutCheck<'_> {
    /// Checks a buffer of `item` against the type of a storage variable.
    pub(super) fn buffer(&self, item: &WgslType, variable: Handle<Type>) -> Checked {
        let is_word = matches!(item.shape(), Shape::Scalar("u32") | Shape::Atomic("u32"));
        match &self.0.types[variable].inner {
            // A buffer's items are whole words, so several `f16` share one.
            &TypeInner::Array { base, stride: 2, .. }
                if matches!(item.shape(), Shape::Vector("f16", _)) =>
            {
                self.value(&WgslType::scalar("f16"), base, "")
            }
            &TypeInner::Array { base, stride, .. } => self.items(item, base, stride, ""),
            TypeInner::Struct { members, .. } => match members.as_slice() {
                [only] if self.is_open_array(only) => self.buffer(item, only.ty),
                // Words can stand in for any struct.
                _ if is_word => Ok(()),
                [.., last] if self.is_open_array(last) => self.after_header(item, last),
                _ => self.value(item, variable, ""),
            },
            _ => self.value(item, variable, ""),
        }
    }

    fn is_open_array(&self, member: &naga::StructMember) -> bool {
        matches!(self.0.types[member.ty].inner, TypeInner::Array { size: ArraySize::Dynamic, .. })
    }

    /// No Rust struct can mirror a header followed by an open `array`. So the buffer has the array's
    /// items, and the header takes the place of the first ones.
    fn after_header(&self, item: &WgslType, array: &naga::StructMember) -> Checked {
        let (name, header) = (array.name.as_deref().unwrap_or_default(), array.offset as usize);
        let checked = self.buffer(item, array.ty).and_then(|()| match header % item.size() {
            0 => Ok(()),
            _ => Err(format!("that is no whole number of items of {} bytes", item.size())),
        });
        checked.map_err(|problem| {
            format!(
                "it has a header of {header} bytes before the array `{name}`: {problem}; a \
                 `GBuffer<u32>`, which `cast` gives, fits any header and array"
            )
        })
    }

    fn items(&self, item: &WgslType, base: Handle<Type>, stride: u32, path: &str) -> Checked {
        self.value(item, base, path)?;
        let (rust, wgsl) = (item.size(), stride as usize);
        let cure = match wgsl.saturating_sub(rust) {
            _ if rust == wgsl => return Ok(()),
            0 => format!("remove {} bytes from the Rust type", rust - wgsl),
            missing if matches!(item.shape(), Shape::Struct { .. }) => {
                format!("add {missing} bytes of padding at its end: `_pad: [u32; {}]`", missing / 4)
            }
            missing => format!("use a type with {missing} more bytes, such as a vector of four"),
        };
        Err(format!(
            "{}`{item}` has a stride of {rust} bytes in Rust and {wgsl} in WGSL; {cure}",
            at(path)
        ))
    }

    /// Checks one value. `path` is the field that leads to it.
    pub(super) fn value(&self, rust: &WgslType, wgsl: Handle<Type>, path: &str) -> Checked {
        let is = |name: &str, scalar: naga::Scalar| {
            let mut text = String::new();
            self.0.to_ctx().write_scalar(scalar, &mut text).is_ok() && text == name
        };
        let has = |size: &ArraySize, n: usize| matches!(size, ArraySize::Constant(c) if c.get() as usize == n);
        let agree = match (rust.shape(), &self.0.types[wgsl].inner) {
            (
                Shape::Scalar(name) | Shape::Atomic(name),
                &(TypeInner::Scalar(s) | TypeInner::Atomic(s)),
            ) => is(name, s),
            (Shape::Vector("u32", 2), TypeInner::Scalar(s) | TypeInner::Atomic(s)) => s.width == 8,
            (&Shape::Vector(name, n), &TypeInner::Vector { size, scalar }) => {
                size as usize == n && is(name, scalar)
            }
            (shape, &TypeInner::Matrix { columns, rows, scalar }) => {
                // WGSL pads a column of three rows to four, so Rust may have all four.
                let (rows, padded_rows) = (rows as usize, (rows as usize).next_power_of_two());
                let is_column = |column: &WgslType| {
                    matches!(*column.shape(), Shape::Vector(name, n) if is(name, scalar) && n >= rows)
                        && column.size() == padded_rows * usize::from(scalar.width)
                };
                as_array(shape).is_some_and(|(item, n)| n == columns as usize && is_column(&item))
            }
            (shape, TypeInner::Array { base, size, stride }) => match as_array(shape) {
                Some((item, n)) if has(size, n) => return self.items(&item, *base, *stride, path),
                _ => false,
            },
            (Shape::Struct { name, members }, TypeInner::Struct { members: wgsl_members, .. }) => {
                return self.members(
                    if path.is_empty() { name } else { path },
                    rust,
                    members,
                    wgsl_members,
                );
            }
            _ => false,
        };
        if agree {
            return Ok(());
        }
        let found = self.0.to_ctx().type_to_string(wgsl);
        let cure = match self.0.types[wgsl].inner {
            TypeInner::Matrix { columns, rows: VectorSize::Tri, scalar } => {
                let (bits, columns) = (8 * scalar.width, columns as u8);
                format!("WGSL pads each column to four rows, so use `[[f{bits}; 4]; {columns}]`")
            }
            _ => "make them the same type".to_owned(),
        };
        Err(format!("{}Rust has `{rust}` but WGSL has `{found}`; {cure}", at(path)))
    }

    fn members(
        &self,
        owner: &str,
        rust: &WgslType,
        members: &[Member],
        wgsl_members: &[naga::StructMember],
    ) -> Checked {
        let mut matched = vec![false; wgsl_members.len()];
        for Member { name, offset, ty } in members {
            let path = format!("{owner}.{name}");
            let by_name = wgsl_members.iter().position(|member| member.name.as_ref() == Some(name));
            let index =
                by_name.or_else(|| wgsl_members.iter().position(|t| t.offset as usize == *offset));
            let index = index.ok_or_else(|| {
                format!(
                    "{}WGSL has no field of this name, nor one at byte {offset}; add it",
                    at(&path)
                )
            })?;
            matched[index] = true;
            self.value(ty, wgsl_members[index].ty, &path)?;
            let wgsl = wgsl_members[index].offset as usize;
            if wgsl != *offset {
                let cure = match wgsl.checked_sub(*offset) {
                    Some(missing) => {
                        format!("add {missing} bytes of padding before it in Rust, or ")
                    }
                    None => String::new(),
                };
                return Err(format!(
                    "{}it is at byte {offset} in Rust and at byte {wgsl} in WGSL; {cure}reorder the fields",
                    at(&path)
                ));
            }
        }
        // What is left in WGSL must lie in Rust's padding.
        for (member, _) in wgsl_members.iter().zip(matched).filter(|(_, matched)| !matched) {
            let offset = member.offset as usize;
            let taken =
                members.iter().any(|m| (m.offset..m.offset + m.ty.size()).contains(&offset));
            if taken || offset >= rust.size() {
                let path = format!("{owner}.{}", member.name.as_deref().unwrap_or_default());
                return Err(format!(
                    "{}WGSL has it at byte {offset} but Rust lacks it; add it",
                    at(&path)
                ));
            }
        }
        Ok(())
    }
}

/// The item and count of a Rust array, whichever WGSL type it maps to by default.
fn as_array(shape: &Shape) -> Option<(WgslType, usize)> {
    match *shape {
        Shape::Array(ref item, count) => Some((item.clone(), count)),
        Shape::Vector(scalar, count) => Some((WgslType::scalar(scalar), count)),
        Shape::Matrix { columns, rows } => Some((WgslType::column(rows), columns)),
        _ => None,
    }
}

/// The start of a message about the field at `path`.
fn at(path: &str) -> String {
    if path.is_empty() { String::new() } else { format!("field `{path}`: ") }
}
