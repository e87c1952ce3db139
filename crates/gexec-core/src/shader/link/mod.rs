//! Links the modules of several programs into one, which does their work in a single dispatch.
//!
//! Each program keeps its own functions under a prefix of its own, so `return` works and no names
//! clash. Only its entry point and its resource variables are replaced.
//!
//! | Module | Job |
//! | --- | --- |
//! | `linkage` | what is to be linked, as plain data |
//! | `part` | copies one program's declarations under new names |
//! | `resources` | the shared bindings, and what stands in for each program's variables |
//! | `stage` | the functions that run a stage's programs for one item, or for four |
//! | `entry` | the entry point, which divides the items among the invocations |

mod entry;
mod linkage;
mod part;
mod resources;
mod stage;

use std::sync::{Arc, LazyLock};

pub(crate) use linkage::{
    Division, LinkedPart, LinkedRegister, LinkedStage, Linkage, Place, Spread,
};
use part::{Part, SharedStructs};
use resources::Resources;

use super::cache::WeakCache;
use super::generate::GeneratedModule;
use super::reflect::Reflection;
use super::{Form, Spec, Variant};
use crate::base::error::Result;

impl Linkage {
    /// The linked module. Equal linkages give the same one for as long as something holds it.
    /// Errors call it `name`.
    pub(crate) fn variant(self, name: &str) -> Result<Arc<Variant>> {
        static LINKED: LazyLock<WeakCache<Linkage, Variant>> = LazyLock::new(WeakCache::new);
        if let Some(variant) = LINKED.get(&self) {
            return Ok(variant);
        }
        let spec = Spec {
            zero_workgroup_memory: false,
            ..Spec::new(Form::Kernel, Vec::new(), Vec::new())
        };
        let module = self.generate(name)?;
        let reflection = Reflection::of_generated(name, &spec, &module)?;
        let (linkage, source) = (Arc::new(self), module.text.source);
        let entry = Box::new(LINKED.entry(linkage.clone()));
        let mut variant = Variant::of_module(&spec, reflection, source, Vec::new(), entry);
        let uses_subgroups = variant.features.contains(wgpu::Features::SUBGROUP);
        variant.adapt(linkage.is_browser && uses_subgroups, linkage.is_lavapipe);
        Ok(LINKED.insert(linkage, variant))
    }

    fn generate(&self, name: &str) -> Result<GeneratedModule> {
        let (mut structs, mut parts) = (SharedStructs::default(), Vec::new());
        for (index, part) in self.parts().enumerate() {
            let part = Part::read(part, index, &mut structs);
            parts.push(part.map_err(|error| error.without_place().into_error(name, &[]))?);
        }
        let mut resources = Resources::new(self, &parts);
        let mut text = String::new();
        for part in &mut parts {
            text += &resources.replace_variables(part);
            text += &part.text();
        }
        let mut rest = &parts[..];
        let mut stages = Vec::new();
        for (index, linked) in self.stages.iter().enumerate() {
            let own;
            (own, rest) = rest.split_at(linked.parts.len());
            stages.push(stage::Stage { index, linked, parts: own });
        }
        for stage in &stages {
            text += &stage.functions(&mut resources);
        }
        text += &entry::entry_point(self, &stages, &mut resources);
        let mut module = resources.declare();
        module.text.line(structs.text() + &text);
        Ok(module)
    }
}
