//! Finds the optional features of a device that a shader needs.
//!
//! naga does not list the capabilities that a module uses. It only accepts or refuses the module
//! for a given set, so the needed ones are found by taking features away until it refuses.

use naga::front::wgsl::{Frontend, Options};
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use wgpu::Features;

/// What each feature lets a shader do. A capability that is not here counts as always present, and
/// wgpu reports it if it is not.
///
/// Where either of two features will do, the one that comes later is chosen.
const CAPABILITIES: &[(Features, Capabilities)] = &[
    (Features::SHADER_F16, Capabilities::SHADER_FLOAT16),
    (Features::SHADER_F64, Capabilities::FLOAT64),
    (Features::SHADER_I16, Capabilities::SHADER_INT16),
    (Features::SHADER_INT64, Capabilities::SHADER_INT64),
    (Features::SHADER_FLOAT32_ATOMIC, Capabilities::SHADER_FLOAT32_ATOMIC),
    (
        Features::SHADER_INT64_ATOMIC_ALL_OPS,
        Capabilities::SHADER_INT64_ATOMIC_ALL_OPS.union(Capabilities::SHADER_INT64_ATOMIC_MIN_MAX),
    ),
    (Features::SHADER_INT64_ATOMIC_MIN_MAX, Capabilities::SHADER_INT64_ATOMIC_MIN_MAX),
    (Features::TEXTURE_ATOMIC, Capabilities::TEXTURE_ATOMIC),
    (Features::TEXTURE_INT64_ATOMIC, Capabilities::TEXTURE_INT64_ATOMIC),
    (Features::TEXTURE_FORMAT_16BIT_NORM, Capabilities::STORAGE_TEXTURE_16BIT_NORM_FORMATS),
    (Features::SUBGROUP, Capabilities::SUBGROUP),
    (Features::SUBGROUP_BARRIER, Capabilities::SUBGROUP_BARRIER),
    (Features::MEMORY_DECORATION_COHERENT, Capabilities::MEMORY_DECORATION_COHERENT),
    (Features::MEMORY_DECORATION_VOLATILE, Capabilities::MEMORY_DECORATION_VOLATILE),
    (Features::EXPERIMENTAL_COOPERATIVE_MATRIX, Capabilities::COOPERATIVE_MATRIX),
    (Features::IMMEDIATES, Capabilities::IMMEDIATES),
    // gexec binds none of the rest, but a whole shader may have them for other entry points.
    (Features::EXTERNAL_TEXTURE, Capabilities::TEXTURE_EXTERNAL),
    (Features::EXPERIMENTAL_RAY_QUERY, Capabilities::RAY_QUERY),
    (Features::CLIP_DISTANCES, Capabilities::CLIP_DISTANCES),
    (Features::DUAL_SOURCE_BLENDING, Capabilities::DUAL_SOURCE_BLENDING),
    (Features::PRIMITIVE_INDEX, Capabilities::PRIMITIVE_INDEX),
    (Features::MULTIVIEW, Capabilities::MULTIVIEW),
];

/// Parses and validates a shader that needs no feature, or only subgroups, and gives which of the
/// two it is. Nearly all shaders are such, and they are spared the search of [`needed_by`].
pub(super) fn check_ordinary(source: &str) -> Option<(naga::Module, ModuleInfo, Features)> {
    let module = parse(source, Features::empty())?;
    let (info, features) = [Features::empty(), Features::SUBGROUP]
        .into_iter()
        .find_map(|features| Some((validate(&module, features)?, features)))?;
    Some((module, info, features))
}

/// The fewest features with which naga accepts `source`, which is valid with all of them.
pub(super) fn needed_by(source: &str) -> Features {
    // Parsing is repeated too, because an `enable` directive alone needs its feature.
    let is_enough = |features| {
        parse(source, features).is_some_and(|module| validate(&module, features).is_some())
    };
    let mut needed = union_of(CAPABILITIES);
    // Most features are not needed, so they are taken away in groups, which are halved on failure.
    let mut groups = vec![CAPABILITIES];
    while let Some(group) = groups.pop() {
        if is_enough(needed.difference(union_of(group))) {
            needed.remove(union_of(group));
        } else if group.len() > 1 {
            let (earlier, later) = group.split_at(group.len() / 2);
            groups.extend([later, earlier]);
        }
    }
    needed
}

/// Those of the `needed` features that a device with the `present` ones has no equivalent of.
pub(crate) fn missing_features(needed: Features, present: Features) -> Features {
    let present = capabilities(present);
    let missing = needed.iter().filter(|&feature| !present.contains(capabilities(feature)));
    missing.fold(Features::empty(), Features::union)
}

fn union_of(rows: &[(Features, Capabilities)]) -> Features {
    rows.iter().map(|&(feature, _)| feature).fold(Features::empty(), Features::union)
}

fn capabilities(features: Features) -> Capabilities {
    let optional: Capabilities = CAPABILITIES.iter().map(|&(_, allowed)| allowed).collect();
    let present = CAPABILITIES.iter().filter(|&&(feature, _)| features.contains(feature));
    (Capabilities::all() - optional) | present.map(|&(_, allowed)| allowed).collect()
}

fn parse(source: &str, features: Features) -> Option<naga::Module> {
    let options = Options { capabilities: capabilities(features), ..Options::new() };
    Frontend::new_with_options(options).parse(source).ok()
}

fn validate(module: &naga::Module, features: Features) -> Option<ModuleInfo> {
    Validator::new(ValidationFlags::all(), capabilities(features)).validate(module).ok()
}
