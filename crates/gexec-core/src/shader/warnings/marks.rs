//! Where the 64-bit numbers are within a value.

use std::collections::BTreeSet;

use naga::{GlobalVariable, Handle, Module, Scalar, Type, TypeInner, VectorSize};

use crate::base::element::{Shape, WgslType, WideNumber};
use crate::base::{FastMap, FieldKind};
use crate::shader::text::ProgramText;
use crate::shader::{Form, Spec};
use crate::wgsl::{declarations, names};

/// One step into a struct or an array.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Index {
    Constant(u32),
    Any,
}

/// The path to each 64-bit number in a value, outermost step first. A pointer has the marks of what
/// it points to.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Marks(BTreeSet<(Vec<Index>, WideNumber)>);

impl Marks {
    fn of_number(number: WideNumber) -> Self {
        Self(BTreeSet::from([(Vec::new(), number)]))
    }

    /// The marks of a value that Rust knows as `rust` and `module` declares as `ty`.
    fn of_type(module: &Module, ty: Handle<Type>, rust: &WgslType) -> Self {
        match (&module.types[ty].inner, rust.shape()) {
            (&TypeInner::Array { base, .. }, Shape::Array(item, _)) => {
                Self::of_type(module, base, item).placed_at(Index::Any)
            }
            (TypeInner::Struct { members: declared, .. }, Shape::Struct { members, .. }) => {
                let mut marks = Self::default();
                for (index, declared) in (0..).zip(declared) {
                    if let Some(member) =
                        members.iter().find(|it| it.offset == declared.offset as usize)
                    {
                        let inner = Self::of_type(module, declared.ty, &member.ty);
                        marks.add(&inner.placed_at(Index::Constant(index)));
                    }
                }
                marks
            }
            (inner, _) if is_pair_of_words(inner) => {
                rust.wide_number().map(Self::of_number).unwrap_or_default()
            }
            _ => Self::default(),
        }
    }

    /// The marks of what `function` gives, if it is one of the library's.
    pub(super) fn of_library_result(module: &Module, function: &naga::Function) -> Option<Self> {
        let name = function.name.as_ref()?.strip_prefix(names::LIBRARY)?;
        let gives_pair = is_pair_of_words(&module.types[function.result.as_ref()?.ty].inner);
        let number = WideNumber::ALL.into_iter().find(|number| name.contains(number.name()));
        Some(number.filter(|_| gives_pair).map(Self::of_number).unwrap_or_default())
    }

    /// The type of the value, if all of it is one 64-bit number.
    pub(super) fn whole(&self) -> Option<WideNumber> {
        self.0.iter().find(|(path, _)| path.is_empty()).map(|&(_, number)| number)
    }

    /// The marks of the value's part at `index`. A word of a number has none.
    pub(super) fn part(&self, index: Index) -> Self {
        let inner = self.0.iter().filter_map(|(path, number)| {
            let (&first, rest) = path.split_first()?;
            let may_match = first == index || first == Index::Any || index == Index::Any;
            may_match.then(|| (rest.to_vec(), *number))
        });
        Self(inner.collect())
    }

    /// The marks of a value that has this one at `index`.
    pub(super) fn placed_at(&self, index: Index) -> Self {
        Self(
            self.0.iter().map(|(path, number)| ([&[index], &path[..]].concat(), *number)).collect(),
        )
    }

    /// Adds the marks of `other`, and tells whether any was new.
    pub(super) fn add(&mut self, other: &Self) -> bool {
        let before = self.0.len();
        self.0.extend(other.0.iter().cloned());
        self.0.len() > before
    }
}

fn is_pair_of_words(ty: &TypeInner) -> bool {
    *ty == TypeInner::Vector { size: VectorSize::Bi, scalar: Scalar::U32 }
}

/// The values whose Rust type is known.
pub(super) struct Sources {
    /// The marks of each module-scope variable, by its index.
    pub(super) globals: Vec<Marks>,
    /// The parameters that are declared with an alias of the spec, as an operator's are. The key is
    /// the index of the function and that of the parameter.
    pub(super) parameters: FastMap<(usize, usize), Marks>,
}

impl Sources {
    pub(super) fn new(spec: &Spec, text: &ProgramText, module: &Module) -> Self {
        let of_global = |(_, variable)| of_field(spec, module, variable).unwrap_or_default();
        let globals = module.global_variables.iter().map(of_global).collect();
        let (tokens, mut parameters) = (&text.module_scope, FastMap::default());
        for declaration in declarations(tokens).iter().filter(|each| each.is("fn")) {
            for (position, range) in declaration.parameters(tokens).into_iter().enumerate() {
                let Some(ty) = tokens[range].last() else { continue };
                let mut aliases = spec.aliases.iter();
                let mut functions = module.functions.iter();
                if let Some((_, rust)) =
                    aliases.find(|(name, _)| ty.refers_to(&names::escaped(name)))
                    && let Some((handle, function)) =
                        functions.find(|(_, each)| each.name.as_deref() == Some(&declaration.name))
                    && let Some(argument) = function.arguments.get(position)
                {
                    let marks = Marks::of_type(module, argument.ty, rust);
                    parameters.insert((handle.index(), position), marks);
                }
            }
        }
        Self { globals, parameters }
    }
}

/// The marks of `variable`, if it is a buffer or a uniform of the layout.
fn of_field(spec: &Spec, module: &Module, variable: &GlobalVariable) -> Option<Marks> {
    let name = variable.name.as_deref()?;
    let field = spec.fields.iter().find(|field| match spec.form {
        Form::Whole => field.name == name,
        _ => names::escaped(&field.name) == name,
    })?;
    match (&field.kind, &module.types[variable.ty].inner) {
        (FieldKind::Buffer(item), &TypeInner::Array { base, stride, .. })
            if stride as usize == item.size() =>
        {
            Some(Marks::of_type(module, base, item).placed_at(Index::Any))
        }
        (FieldKind::Buffer(ty) | FieldKind::Uniform(ty), _) => {
            Some(Marks::of_type(module, variable.ty, ty))
        }
        _ => None,
    }
}
