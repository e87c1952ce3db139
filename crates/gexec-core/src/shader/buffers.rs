//! Declares a buffer field, with the functions that programs call on it: `_len`, `_push` and so on.

use super::array_length::length_function;
use super::fused_loads::LoadedType;
use super::generate::Generator;
use super::{Source, VariantKey, Word};
use crate::base::element::{Shape, WgslType};
use crate::wgsl::{names, scan};

/// The value at which `_push` stops counting, so that a counter never wraps to a length that fits.
/// It is above any capacity, and leaves room for 2^28 pushes that have added to the counter and
/// not yet set it back.
const SATURATED_COUNT: u32 = 0xf000_0000;

/// Whether `_load4` and `_store4` go through a second binding of the buffer, as an array of `vec4`.
/// 16-byte accesses are the only way to reach a GPU's full bandwidth.
pub(super) fn has_wide_binding(key: &VariantKey, item: &WgslType, is_writable: bool) -> bool {
    // Browsers forbid two writable bindings of one buffer.
    key.wide && matches!(item.shape(), Shape::Scalar(_)) && !(key.browser && is_writable)
}

pub(super) fn each_of_four(item: impl Fn(usize) -> String, separator: &str) -> String {
    [0, 1, 2, 3].map(item).join(separator)
}

impl Generator<'_> {
    pub(super) fn buffer(&mut self, field: usize, item: &WgslType) {
        let (name, item) = (&self.spec.fields[field].name, self.spelled(item));
        let [item_alias, load4] = ["item", "load4"].map(|suffix| format!("{name}_{suffix}"));
        if self.program.needs(&item_alias) {
            self.alias(&item_alias, &item);
        }
        self.length_readers(field);
        let loads_quads = self.program.needs(&load4);
        let stem = if let Some(fused) = &self.key.fields[field].fused {
            let declared = self.analysis.and_then(|each| each.fields[field].declared_item.clone());
            let loaded = LoadedType { ty: item.clone(), declared };
            let stem = self.fused_loads(fused, &loaded, loads_quads);
            self.replace_indexing(field, &format!("{stem}_load("), ")");
            stem
        } else {
            self.stored_buffer(field, &item, loads_quads)
        };
        self.function_if_needed(&load4, |this| {
            let check = this.quad_check(field, "quad");
            format!("(quad: u32) -> array<{item}, 4> {{ {check}return {stem}_load4(quad); }}")
        });
    }

    /// Declares a field's own buffer, and gives the stem of the functions that load from it.
    fn stored_buffer(&mut self, field: usize, item: &WgslType, loads_quads: bool) -> String {
        let name = &self.spec.fields[field].name;
        let (variable, store4) = (names::escaped(name), format!("{name}_store4"));
        let is_writable = self.analysis.is_none_or(|analysis| analysis.fields[field].is_writable);
        let (stem, quads) = (self.fresh_name("buffer"), loads_quads || self.program.needs(&store4));
        let source = Source::Field(field);
        self.declare_buffer(&stem, &variable, item, is_writable, source, quads);
        let less = self.less_window_start(source);
        self.function_if_needed(&store4, |this| {
            let check = this.quad_check(field, "gexec_q");
            let stores = if has_wide_binding(this.key, item, is_writable) {
                let items = each_of_four(|k| format!("gexec_v[{k}]"), ", ");
                format!("{stem}_wide[gexec_q{}] = vec4({items});", this.less_window_quads(source))
            } else {
                let store = |k| format!("{variable}[4u * gexec_q + {k}u{less}] = gexec_v[{k}];");
                each_of_four(store, " ")
            };
            format!("(gexec_q: u32, gexec_v: array<{item}, 4>) {{ {check}{stores} }}")
        });
        self.length_writers(field, item, &stem);
        if self.key.checked || !less.is_empty() {
            self.replace_indexing(field, &format!("{variable}["), &format!("{less}]"));
        }
        stem
    }

    /// Binds a buffer as `variable`. If `quads`, it also declares `{stem}_load4`, and the binding
    /// `{stem}_wide` where that is possible.
    pub(super) fn declare_buffer(
        &mut self,
        stem: &str,
        variable: &str,
        item: &WgslType,
        is_writable: bool,
        source: Source,
        quads: bool,
    ) {
        let space = if is_writable { "<storage, read_write>" } else { "<storage, read>" };
        self.bind(space, variable, format!("array<{item}>"), source);
        if !quads {
            return;
        }
        let body = if has_wide_binding(self.key, item, is_writable) {
            self.bind(space, &format!("{stem}_wide"), format!("array<vec4<{item}>>"), source);
            let items = each_of_four(|k| format!("gexec_v[{k}]"), ", ");
            let less = self.less_window_quads(source);
            format!("let gexec_v = {stem}_wide[gexec_q{less}]; return array({items});")
        } else {
            let less = self.less_window_start(source);
            let items = each_of_four(|k| format!("{variable}[4u * gexec_q + {k}u{less}]"), ", ");
            format!("return array({items});")
        };
        self.line(format!("fn {stem}_load4(gexec_q: u32) -> array<{item}, 4> {{ {body} }}"));
    }

    /// Declares `_len`, its twin for `arrayLength`, and `_capacity`.
    fn length_readers(&mut self, field: usize) {
        let name = &self.spec.fields[field].name;
        let functions = [format!("{name}_len"), length_function(field)];
        if functions.iter().any(|function| self.program.needs(function)) {
            let length =
                self.count(self.key.fields[field].length, Word::Length(field), Some(field));
            for function in functions {
                self.function_if_needed(&function, |_| format!("() -> u32 {{ return {length}; }}"));
            }
        }
        self.function_if_needed(&format!("{name}_capacity"), |this| {
            format!("() -> u32 {{ return {}; }}", this.word(Word::Capacity(field)))
        });
    }

    /// Declares `_set_len` and `_push`.
    fn length_writers(&mut self, field: usize, item: &WgslType, stem: &str) {
        let name = &self.spec.fields[field].name;
        let [set_len, push] = ["set_len", "push"].map(|suffix| format!("{name}_{suffix}"));
        if !self.program.needs(&set_len) && !self.program.needs(&push) {
            return;
        }
        let counters = format!("{stem}_counter");
        self.bind("<storage, read_write>", &counters, "array<atomic<u32>>", Source::Counter(field));
        let counter = format!("&{counters}[{}]", self.word(Word::CounterIndex(field)));
        self.function_if_needed(&set_len, |_| {
            format!("(gexec_n: u32) {{ atomicStore({counter}, gexec_n); }}")
        });
        self.function_if_needed(&push, |this| {
            let (variable, capacity) = (names::escaped(name), this.word(Word::Capacity(field)));
            format!(
                "(gexec_v: {item}) -> bool {{ let gexec_at = atomicAdd({counter}, 1u); \
                 if gexec_at < {capacity} {{ {variable}[gexec_at] = gexec_v; return true; }} \
                 if gexec_at >= {SATURATED_COUNT}u {{ \
                 atomicStore({counter}, {SATURATED_COUNT}u); }} \
                 return false; }}"
            )
        });
    }

    /// Replaces each `name[index]` of `field` by `before`, the index as a `u32`, and `after`. In a
    /// checked variant the index also goes through its check.
    fn replace_indexing(&mut self, field: usize, before: &str, after: &str) {
        let (before, after) = match self.index_check(field) {
            Some(check) => (format!("{before}{check}(u32("), format!(")){after}")),
            None => (format!("{before}u32("), format!("){after}")),
        };
        let variable = names::escaped(&self.spec.fields[field].name);
        for tokens in [&mut self.module_scope, &mut self.body] {
            let is_indexed = |&at: &usize| {
                tokens[at].refers_to(&variable) && scan::matches(tokens, at + 1, &["["])
            };
            let uses = (0..tokens.len()).filter(is_indexed);
            let uses: Vec<_> = uses.map(|at| (at, scan::closing(tokens, at + 1))).collect();
            for (at, closing) in uses {
                tokens[at].text = before.as_str().into();
                tokens[at + 1].text = " ".into();
                tokens[closing].text = after.as_str().into();
            }
        }
    }
}
