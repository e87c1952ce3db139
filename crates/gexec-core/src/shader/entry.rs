//! The entry point: written for an `each` program, and given a guard in a `kernel`.
//!
//! gexec launches more workgroups than there is work for when it folds a long grid, when only
//! the GPU knows the length, and under a closed gate. The guard makes those return early, in
//! uniform control flow.
//!
//! FXC takes the result of a function with two `return`s as non-uniform, and then refuses any
//! barrier that depends on it. So each function that gives a count has only one.

use super::generate::Generator;
use super::sections::{self, SECTION_ITEMS, SECTION_START};
use super::{Count, Source, Word};
use crate::wgsl::{Declaration, NameRole, Position, Token, declarations, names, scan};

pub(super) const ITEM_FUNCTION: &str = "gexec_item";

/// A grid too long for one dimension is launched in rows of this many workgroups.
pub(crate) const FOLD_WIDTH: u32 = 1024;

impl Generator<'_> {
    /// Writes the user's text, with the entry point and the functions that describe the domain.
    pub(super) fn user_text_and_entry_point(&mut self) {
        self.domain_functions();
        if self.spec.is_per_item() {
            self.module.text.tokens(&self.module_scope);
            self.per_item_entry_point();
        } else {
            self.guard_kernel();
            self.module.text.tokens(&self.module_scope);
        }
    }

    fn domain_functions(&mut self) {
        let size = [0, 1, 2].map(|axis| {
            if axis < self.spec.rank { self.word(Word::Items(axis)) } else { "1u".to_owned() }
        });
        let counter = self.counter(self.key.domain, None);
        let items = match self.spec.rank {
            1 => self.count_by(counter.as_deref(), self.key.domain, Word::Items(0)),
            _ => size.join(" * "),
        };
        self.line(format!("fn gexec_items() -> u32 {{ return {items}; }}"));
        self.line(format!("fn gexec_size() -> vec3<u32> {{ return vec3({}); }}", size.join(", ")));
        self.section_functions(counter.as_deref());
        let workgroups = self.workgroup_count();
        self.line(format!("fn gexec_workgroups() -> u32 {{ {workgroups} }}"));
        self.function_if_needed("item_count", |_| "() -> u32 { return gexec_items(); }".to_owned());
        self.function_if_needed("workgroup_count", |_| {
            "() -> u32 { return gexec_workgroups(); }".to_owned()
        });
        self.function_if_needed("grid_size", |this| match this.spec.rank {
            1 => "() -> vec3<u32> { return vec3(gexec_items(), 1u, 1u); }".to_owned(),
            2 => "() -> vec2<u32> { return gexec_size().xy; }".to_owned(),
            _ => "() -> vec3<u32> { return gexec_size(); }".to_owned(),
        });
        self.function_if_needed("loop_iteration", |this| {
            format!("() -> u32 {{ return {}; }}", this.word(Word::Iteration))
        });
    }

    /// The body of the function that gives the number of workgroups that have work.
    fn workgroup_count(&mut self) -> String {
        let is_split = self.key.windows.is_some();
        let Some(analysis) = self.analysis.filter(|_| is_split || self.key.domain != Count::Host)
        else {
            return format!("return {};", self.word(Word::Workgroups));
        };
        let tile: u32 = analysis.tile(self.spec, self.key.workgroup).into_iter().product();
        let (least, most) = self.spec.workgroups;
        let (items, none_past_the_end) = if is_split {
            let is_past_the_end = sections::is_past_the_end(&format!("{SECTION_START}()"), "n");
            (SECTION_ITEMS, format!("if {is_past_the_end} {{ groups = 0u; }} "))
        } else {
            ("gexec_items", String::new())
        };
        format!(
            "let n = {items}(); let tiles = n / {tile}u + u32(n % {tile}u != 0u); \
             var groups = gexec_min(tiles, {most}u); \
             if tiles < {least}u {{ groups = {least}u; }} {none_past_the_end}return groups;"
        )
    }

    /// The statements that define `workgroup_index` from the builtin `id`, and return early.
    fn guard(&mut self, id: &str) -> String {
        let row_major = format!("{id}.x + {id}.y * {FOLD_WIDTH}u");
        let place = if self.spec.rank == 1 || self.key.windows.is_some() {
            format!("let workgroup_index = {row_major};")
        } else {
            let [x, y] = [0, 1].map(|axis| self.word(Word::WorkgroupsAlong(axis)));
            let folded = self.word(Word::Folded);
            format!(
                "var gexec_at = {id}; if {folded} != 0u {{ let n = {row_major}; \
                 gexec_at = vec3(n % {x}, n / {x} % {y}, n / ({x} * {y})); }} \
                 let workgroup_xyz = gexec_at; \
                 let workgroup_index = gexec_at.x + {x} * (gexec_at.y + {y} * gexec_at.z);"
            )
        };
        let mut idle = "workgroup_index >= gexec_workgroups()".to_owned();
        if self.key.gated {
            self.bind("<uniform>", "gexec_gate", "u32", Source::Gate);
            idle = format!("gexec_gate == 0u || {idle}");
        }
        format!("{place} if {idle} {{ return; }}")
    }

    fn per_item_entry_point(&mut self) {
        let (position, argument) = match self.spec.rank {
            1 => ("", ""),
            2 => (", xy: vec2<u32>", ", at.xy"),
            _ => (", xyz: vec3<u32>", ", at"),
        };
        let [x, y, z] = self.spec.per_item_workgroup(self.key.workgroup);
        self.line(format!("fn {ITEM_FUNCTION}(i: u32{position}) {{ {{"));
        self.module.text.tokens(&self.body);
        // naga reports a missing semicolon at the closing brace, so the brace is given the position
        // of the body's end.
        let end = Position { piece: 0, offset: self.spec.pieces[0].text.trim_end().len() };
        let braces =
            Token { text: "} }".into(), gap: "\n", position: Some(end), role: NameRole::Other };
        self.module.text.tokens(&[braces]);
        let guard = self.guard("group");
        let call = if self.key.windows.is_some() {
            // A section of a grid is launched as a list.
            format!(
                "let n = workgroup_index * {}u + local.x + {x}u * (local.y + {y}u * local.z); \
                 if n < {SECTION_ITEMS}() {{ let i = {SECTION_START}() + n; let size = gexec_size(); \
                 let at = vec3(i % size.x, i / size.x % size.y, i / (size.x * size.y)); \
                 {ITEM_FUNCTION}(i{argument}); }}",
                x * y * z
            )
        } else if self.spec.rank == 1 {
            format!(
                "let i = workgroup_index * {x}u + local.x; if i < gexec_items() {{ {ITEM_FUNCTION}(i); }}"
            )
        } else {
            format!(
                "let size = gexec_size(); let at = workgroup_xyz * vec3({x}u, {y}u, {z}u) + local; \
                 if at.x < size.x && at.y < size.y && at.z < size.z {{ \
                 {ITEM_FUNCTION}(at.x + size.x * (at.y + size.y * at.z){argument}); }}"
            )
        };
        self.line(format!(
            "@compute @workgroup_size({x}, {y}, {z}) fn gexec_main(\
             @builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_id) local: vec3<u32>) {{"
        ));
        self.line(format!("{guard}\n{call}\n}}"));
    }

    /// Guards a kernel's entry point, which may be in any of its texts. Other entry points never
    /// run, but naga checks them too, so they get a guard if they use the names that it defines.
    fn guard_kernel(&mut self) {
        let wanted = self.spec.entry_point.as_deref().map(names::escaped);
        let is_from_guard =
            |token: &Token| token.refers_to("workgroup_index") || token.refers_to("workgroup_xyz");
        // Backwards, because a guard moves the tokens after it.
        for function in declarations(&self.module_scope).iter().rev() {
            let is_chosen = wanted.as_ref().is_none_or(|wanted| **wanted == *function.name);
            if function.is_entry_point(&self.module_scope, "compute")
                && (is_chosen
                    || self.module_scope[function.range.clone()].iter().any(is_from_guard))
            {
                self.insert_guard(function);
            }
        }
    }

    fn insert_guard(&mut self, entry: &Declaration) {
        let tokens = &self.module_scope;
        let Some(brace) = entry.opening_brace(tokens) else { return };
        let is_id = |at| scan::matches(tokens, at, &["@", "builtin", "(", "workgroup_id"]);
        let id_parameter =
            entry.parameters(tokens).into_iter().find(|each| each.clone().any(is_id));
        let own_id = id_parameter
            .and_then(|range| tokens[range].iter().find(|token| token.role == NameRole::Local))
            .map(|name| name.text.clone());

        let guard = self.guard(own_id.as_deref().unwrap_or("gexec_group"));
        let tokens = &mut self.module_scope;
        tokens.insert(brace + 1, Token::generated(guard, &tokens[brace]));
        if own_id.is_none() {
            let parameter = "@builtin(workgroup_id) gexec_group: vec3<u32>,";
            let bracket = entry.name_at + 1;
            tokens.insert(bracket + 1, Token::generated(parameter, &tokens[bracket]));
        }
    }
}
