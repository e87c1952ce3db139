//! Asks naga what a module binds, and checks that against the layout.

use std::borrow::Cow;
use std::collections::HashMap;

use naga::back::pipeline_constants::{PipelineConstantError, process_overrides};
use naga::valid::{FunctionInfo, GlobalUse, ModuleInfo};
use naga::{AddressSpace, ArraySize, GlobalVariable, ImageClass, StorageAccess, TypeInner};

use super::generate::GeneratedModule;
use super::layout_check::LayoutCheck;
use super::variant::NO_GROUP;
use super::{Binding, BindingKind, Form, Source, Spec, advice, features, structs, textures};
use crate::base::element::WgslType;
use crate::base::error::{Error, Result};
use crate::base::texture::TextureType;
use crate::base::{Field, FieldKind};
use crate::wgsl::{ModuleText, WgslError, names};

/// What naga says about a valid module.
pub(super) struct Reflection {
    pub(super) module: naga::Module,
    pub(super) entry_point: String,
    pub(super) overrides: Vec<(String, f64)>,
    pub(super) bindings: Vec<Binding>,
    pub(super) workgroup_size: [u32; 3],
    pub(super) workgroup_bytes: u64,
    /// What the device must have to compile the module.
    pub(super) features: wgpu::Features,
}

impl Reflection {
    pub(super) fn of_generated(name: &str, spec: &Spec, module: &GeneratedModule) -> Result<Self> {
        let source_of = |variable: &str| module.sources.get(variable).copied();
        let fused_textures = &module.fused_textures;
        Reflector { name, spec, source_of: &source_of, fused_textures }.reflect(&module.text, &[])
    }

    pub(super) fn of_whole(name: &str, spec: &Spec, text: &ModuleText) -> Result<Self> {
        let source_of =
            |variable: &str| spec.fields.iter().position(|f| f.name == variable).map(Source::Field);
        let overrides: Vec<_> =
            spec.constants.iter().map(|(name, value)| (name.clone(), value.as_f64())).collect();
        let fused_textures = &HashMap::new();
        Reflector { name, spec, source_of: &source_of, fused_textures }.reflect(text, &overrides)
    }
}

struct Reflector<'a> {
    name: &'a str,
    spec: &'a Spec,
    source_of: &'a dyn Fn(&str) -> Option<Source>,
    fused_textures: &'a HashMap<String, TextureType>,
}

impl Reflector<'_> {
    fn reflect(&self, text: &ModuleText, overrides: &[(String, f64)]) -> Result<Reflection> {
        let (module, info, features) = self.check(text)?;
        let entry = self.entry_point(&module)?;
        let entry_point = module.entry_points[entry].name.clone();
        let bindings = self.bindings(&module, info.get_entry_point(entry))?;
        let overrides = self.override_keys(&module, overrides)?;
        let (workgroup_size, workgroup_bytes) =
            self.workgroup(&module, &info, &entry_point, &overrides)?;
        Ok(Reflection {
            module,
            entry_point,
            overrides,
            bindings,
            workgroup_size,
            workgroup_bytes,
            features,
        })
    }

    /// Parses and validates the module, and finds the features that it needs.
    fn check(&self, text: &ModuleText) -> Result<(naga::Module, ModuleInfo, wgpu::Features)> {
        if let Some((module, info, features)) = features::check_ordinary(&text.source) {
            self.check_fields(&module)?;
            return Ok((module, info, features));
        }
        let module = text.parse().map_err(|error| self.wgsl_error(error))?;
        // Before validation, whose words for a misplaced field do not mention Rust.
        self.check_fields(&module)?;
        let info = text.validate(&module).map_err(|error| self.wgsl_error(error))?;
        Ok((module, info, features::needed_by(&text.source)))
    }

    fn check_fields(&self, module: &naga::Module) -> Result<()> {
        let mut variables = module.global_variables.iter();
        variables.try_for_each(|(_, variable)| self.check_field(module, variable))
    }

    fn wgsl_error(&self, error: WgslError) -> Error {
        advice::with_cure(self.spec, error).into_error(self.name, &self.spec.pieces)
    }

    fn error_without_position(&self, message: String) -> Error {
        self.wgsl_error(WgslError::without_position(message))
    }

    fn entry_point(&self, module: &naga::Module) -> Result<usize> {
        let wanted = self.spec.entry_point.as_deref().map(|name| self.spelling(name));
        let compute = || {
            let entries = module.entry_points.iter().enumerate();
            entries.filter(|(_, entry)| entry.stage == naga::ShaderStage::Compute)
        };
        let mut found =
            compute().filter(|(_, entry)| wanted.as_ref().is_none_or(|name| *name == entry.name));
        if let (Some((index, _)), None) = (found.next(), found.next()) {
            return Ok(index);
        }
        let names: Vec<_> = compute().map(|(_, entry)| &entry.name).collect();
        Err(self.error_without_position(match wanted {
            _ if names.is_empty() => "there is no `@compute` entry point".to_owned(),
            Some(name) => format!("there is no entry point {name:?}, only {names:?}"),
            None => format!("choose one of the entry points {names:?} with `entry_point`"),
        }))
    }

    /// How the module spells a `name` that the user chose.
    fn spelling<'n>(&self, name: &'n str) -> Cow<'n, str> {
        if self.spec.form == Form::Whole { name.into() } else { names::escaped(name) }
    }

    /// The group and the index of `variable`, if gexec can bind it.
    fn place_of(&self, variable: &GlobalVariable) -> Option<(u32, u32)> {
        match &variable.binding {
            Some(place) => Some((place.group, place.binding)),
            None => (variable.space == AddressSpace::Immediate && self.spec.form == Form::Whole)
                .then_some((NO_GROUP, u32::MAX)),
        }
    }

    /// The field that `variable` declares. The `vec4` binding of a buffer does not count.
    fn field_of(&self, variable: &GlobalVariable) -> Option<&Field> {
        let name = variable.name.as_deref().filter(|_| self.place_of(variable).is_some())?;
        let Source::Field(index) = (self.source_of)(name)? else { return None };
        Some(&self.spec.fields[index]).filter(|field| self.spelling(&field.name) == name)
    }

    fn check_field(&self, module: &naga::Module, variable: &GlobalVariable) -> Result<()> {
        let Some(Field { name, kind }) = self.field_of(variable) else { return Ok(()) };
        let layout = LayoutCheck(module);
        let wrong_kind = |handle: &str, declaration: &str| {
            Err(format!("the layout has a `{handle}`, so declare it as {declaration}"))
        };
        let checked = match (kind, variable.space, &module.types[variable.ty].inner) {
            (FieldKind::Buffer(item), AddressSpace::Storage { .. }, _) => {
                layout.buffer(item, variable.ty)
            }
            (FieldKind::Buffer(_), ..) => wrong_kind("GBuffer", "`var<storage>`"),
            (FieldKind::Uniform(ty), AddressSpace::Uniform | AddressSpace::Immediate, _) => {
                layout.value(ty, variable.ty, "")
            }
            (FieldKind::Uniform(_), ..) => wrong_kind("GUniform", "`var<uniform>`"),
            (FieldKind::Length, AddressSpace::Uniform, _) => {
                layout.value(&WgslType::of::<u32>(), variable.ty, "")
            }
            (FieldKind::Length, ..) => wrong_kind("GLength", "`var<uniform>` of `u32`"),
            (&FieldKind::Texture(ty), _, inner) => match textures::as_declared(ty, inner) {
                Some(_) => Ok(()),
                None => wrong_kind("GTexture", &textures::declarations_of(ty)),
            },
            (FieldKind::ComparisonSampler, _, TypeInner::Sampler { comparison: true }) => Ok(()),
            (FieldKind::ComparisonSampler, ..) => {
                wrong_kind("GComparisonSampler", "`sampler_comparison`")
            }
            (FieldKind::Sampler, _, TypeInner::Sampler { comparison: false }) => Ok(()),
            (FieldKind::Sampler | FieldKind::Varying, ..) => wrong_kind("GSampler", "`sampler`"),
        };
        checked.map_err(|problem| Error::layout(self.name, name, names::as_written(&problem)))
    }

    fn bindings(&self, module: &naga::Module, uses: &FunctionInfo) -> Result<Vec<Binding>> {
        let texture_of = |variable: &GlobalVariable| match self.field_of(variable) {
            Some(&Field { kind: FieldKind::Texture(ty), .. }) => {
                textures::as_declared(ty, &module.types[variable.ty].inner)
            }
            _ => self.fused_textures.get(variable.name.as_ref()?).copied(),
        };
        let mut bindings = Vec::new();
        for (handle, variable) in module.global_variables.iter() {
            let used = uses[handle];
            let is_resource =
                variable.binding.is_some() || variable.space == AddressSpace::Immediate;
            if used.is_empty() || !is_resource {
                continue;
            }
            let name = variable.name.as_deref().unwrap_or_default();
            let (Some((group, index)), Some(source)) =
                (self.place_of(variable), (self.source_of)(name))
            else {
                return Err(self.unbindable(variable));
            };
            let inner = &module.types[variable.ty].inner;
            let kind = match (variable.space, inner, texture_of(variable)) {
                (AddressSpace::Storage { access }, ..) => {
                    BindingKind::Storage { writable: access.contains(StorageAccess::STORE) }
                }
                (
                    _,
                    TypeInner::Image { class: ImageClass::Storage { access, .. }, .. },
                    Some(ty),
                ) => BindingKind::StorageTexture(ty, textures::access_of(*access)),
                (.., Some(ty)) => BindingKind::Sampled(ty),
                (_, TypeInner::Sampler { comparison: true }, _) => BindingKind::ComparisonSampler,
                (_, TypeInner::Sampler { .. }, _) => {
                    let pairs = uses.sampling_set.iter().filter(|pair| pair.sampler == handle);
                    let textures =
                        pairs.filter_map(|p| texture_of(&module.global_variables[p.image]));
                    BindingKind::Sampler(textures.collect())
                }
                (AddressSpace::Immediate, ..) => BindingKind::Immediate,
                _ => BindingKind::Uniform,
            };
            bindings.push(Binding {
                has_dynamic_offset: false,
                group,
                index,
                variable: name.into(),
                item: structs::declared_item(module, name),
                uniform: structs::declared_uniform(module, variable),
                source,
                kind,
                reads: used.intersects(GlobalUse::READ | GlobalUse::ATOMIC),
                writes: used.intersects(GlobalUse::WRITE | GlobalUse::ATOMIC),
                measured: used.contains(GlobalUse::QUERY),
                min_bytes: inner.try_size(module.to_ctx()).unwrap_or(u32::MAX).into(),
                is_open_array: matches!(inner, TypeInner::Array { size: ArraySize::Dynamic, .. }),
            });
        }
        bindings.sort_by_key(|binding| (binding.group, binding.index));
        Ok(bindings)
    }

    /// The error for a `variable` that the entry point uses and no field can be bound to.
    fn unbindable(&self, variable: &GlobalVariable) -> Error {
        let problem = if self.place_of(variable).is_none() {
            "only a whole shader can have an immediate; leave this declaration out, and give the \
             layout a `GUniform` of that name"
                .to_owned()
        } else {
            let fields: Vec<_> = self.spec.fields.iter().map(|field| &field.name).collect();
            format!("the shader uses it, but the layout has only {fields:?}; add a field")
        };
        let name = names::as_written(variable.name.as_deref().unwrap_or_default());
        Error::layout(self.name, &name, problem)
    }

    /// wgpu knows an override that has an `@id` by that number alone.
    fn override_keys(
        &self,
        module: &naga::Module,
        given: &[(String, f64)],
    ) -> Result<Vec<(String, f64)>> {
        let key_of = |name: &String| {
            module.overrides.iter().find_map(|(_, declared)| {
                let id = declared.id.map(|id| id.to_string());
                let is_meant = declared.name.as_ref() == Some(name) || id.as_ref() == Some(name);
                is_meant.then(|| id.unwrap_or_else(|| name.clone()))
            })
        };
        let missing = |name: &String| {
            let names: Vec<_> = module.overrides.iter().flat_map(|(_, each)| &each.name).collect();
            self.error_without_position(format!("there is no override {name:?}, only {names:?}"))
        };
        given
            .iter()
            .map(|(name, value)| Ok((key_of(name).ok_or_else(|| missing(name))?, *value)))
            .collect()
    }

    /// The workgroup's size and its bytes of memory, both of which overrides can decide.
    fn workgroup(
        &self,
        module: &naga::Module,
        info: &ModuleInfo,
        entry_point: &str,
        overrides: &[(String, f64)],
    ) -> Result<([u32; 3], u64)> {
        let entry = Some((naga::ShaderStage::Compute, entry_point));
        let constants = overrides.iter().cloned().collect();
        let processed = process_overrides(module, info, entry, &constants);
        let (module, info) = processed.map_err(|error| {
            let PipelineConstantError::MissingValue(key) = &error else {
                return self.error_without_position(error.to_string());
            };
            let mut overrides = module.overrides.iter().map(|(_, declared)| declared);
            let numbered = overrides.find(|each| each.id.is_some_and(|id| id.to_string() == *key));
            let name = numbered.and_then(|each| each.name.as_ref()).unwrap_or(key);
            self.error_without_position(format!(
                "the override `{name}` has no value; give it one with `constant`"
            ))
        })?;
        let index = self.entry_point(&module)?;
        let uses = info.get_entry_point(index);
        let bytes = module
            .global_variables
            .iter()
            .filter(|&(handle, v)| v.space == AddressSpace::WorkGroup && !uses[handle].is_empty())
            .map(|(_, v)| module.types[v.ty].inner.try_size(module.to_ctx()).unwrap_or(u32::MAX))
            .map(|bytes| u64::from(bytes).next_multiple_of(16));
        Ok((module.entry_points[index].workgroup_size.map(|size| size.max(1)), bytes.sum()))
    }
}
