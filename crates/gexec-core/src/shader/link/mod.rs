//! Links the modules of several programs into one, which does their work in a single dispatch.
//!
//! Each program keeps its own functions under a prefix of its own, so `return` works and no names
//! clash. Only its entry point and its resource variables are replaced.
//!
//! | Module | Job |
//! | --- | --- |
//! | `linkage` | what is to be linked, as plain data |
//! | `part` | copies one program's declarations under new names |
//! | `reads` | keeps a driver from rounding a program differently than when it runs alone |
//! | `resources` | the shared bindings, and what stands in for each program's variables |
//! | `stage` | the functions that run a stage's programs for one item, or for four |
//! | `entry` | the entry point, which divides the items among the invocations |
//! | `hooks` | the loads and stores of a stock kernel that keeps its own entry point |

mod entry;
mod hooks;
mod linkage;
mod part;
mod reads;
mod resources;
mod stage;

use std::sync::{Arc, LazyLock};

pub(crate) use linkage::{
    Division, Hook, Linkage, LinkedDriver, LinkedPart, LinkedRegister, LinkedStage, Place, Spread,
    Turns,
};
use part::{Part, SharedStructs};
use reads::HiddenReads;
use resources::Resources;

use super::cache::WeakCache;
use super::doubles::ENABLE_F64;
use super::generate::GeneratedModule;
use super::reflect::Reflection;
use super::{Form, Spec, Variant, Word};
use crate::base::error::Result;

impl Linkage {
    /// The linked module. Equal linkages give the same one for as long as something holds it.
    /// Errors call it `name`.
    pub(crate) fn variant(self, name: &str) -> Result<Arc<Variant>> {
        static LINKED: LazyLock<WeakCache<Linkage, Variant>> = LazyLock::new(WeakCache::new);
        if let Some(variant) = LINKED.get(&self) {
            return Ok(variant);
        }
        let zero_workgroup_memory =
            matches!(&self.driver, LinkedDriver::Host(host) if host.variant.zero_workgroup_memory);
        let spec =
            Spec { zero_workgroup_memory, ..Spec::new(Form::Kernel, Vec::new(), Vec::new()) };
        let has_iteration = self.parts().any(|part| part.variant.words.contains(&Word::Iteration));
        let module = self.generate(name)?;
        let reflection = Reflection::of_generated(name, &spec, &module)?;
        let (linkage, source) = (Arc::new(self), module.text.source);
        let entry = Box::new(LINKED.entry(linkage.clone()));
        let mut variant = Variant::of_module(&spec, reflection, source, Vec::new(), entry);
        let parts = linkage.parts().chain(linkage.host());
        variant.shaders.extend(parts.map(|part| part.shader.serial));
        variant.let_parameters_vary(has_iteration);
        let uses_subgroups = variant.features.contains(wgpu::Features::SUBGROUP);
        variant.adapt(linkage.is_browser && uses_subgroups, linkage.is_lavapipe);
        Ok(LINKED.insert(linkage, variant))
    }

    fn generate(&self, name: &str) -> Result<GeneratedModule> {
        let host = self.host().map(|host| (host, true));
        let (mut structs, mut parts) = (SharedStructs::default(), Vec::new());
        for (index, (part, is_host)) in
            self.parts().map(|part| (part, false)).chain(host).enumerate()
        {
            let part = Part::read(part, index, is_host, &mut structs);
            parts.push(part.map_err(|error| error.without_place().into_error(name, &[]))?);
        }
        let mut hidden = HiddenReads::new(self.keeps_reads_apart);
        parts.iter_mut().for_each(|part| hidden.hide(part));
        let (mut resources, mut text) = (Resources::new(self, &parts), hidden.declarations());
        text.extend(parts.iter_mut().map(|part| resources.replace_variables(part)));
        text.extend(parts.iter_mut().map(entry::count_iterations));
        let mut host = parts.pop_if(|part| part.is_host);

        let (mut rest, mut stages) = (&parts[..], Vec::new());
        for (index, linked) in self.stages.iter().enumerate() {
            let own;
            (own, rest) = rest.split_at(linked.parts.len());
            stages.push(stage::Stage { index, linked, parts: own });
            text += &stages[index].functions(&mut resources);
        }
        if let Some(host) = &mut host {
            for variable in std::mem::take(&mut host.variables) {
                if let Place::Hook(hook) = variable.place {
                    let stage = &stages[hook.stage];
                    text += &hooks::replace_accesses(host, &variable, hook, stage, &mut resources);
                }
            }
        }
        if let LinkedDriver::Own(division) = self.driver {
            text += &entry::entry_point(self, division, &stages, &mut resources);
        }
        // Every piece is declared, because its type decides where the next one starts.
        for part in parts.iter().chain(&host) {
            resources.piece(part.linked.zero, "u32");
        }
        let mut module = resources.declare();
        // A map that is fused into the host may compute with `f64`.
        let uses_f64 =
            |part: &LinkedPart| part.variant.features.contains(wgpu::Features::SHADER_F64);
        if let Some(directive) = ENABLE_F64.filter(|_| self.host().is_some_and(uses_f64)) {
            module.text.start_with(directive);
        }
        module.text.line(structs.text());
        parts.iter().chain(&host).for_each(|part| module.text.line(part.text()));
        module.text.line(text);
        Ok(module)
    }
}
