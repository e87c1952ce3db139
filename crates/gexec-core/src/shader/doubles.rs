//! What a module needs for the library's `to_f64` and `from_f64`: a directive, and the conversions
//! that suit its device.

use gexec_shaders::library as wgsl;

use super::generate::Generator;

/// What must start a module that uses `f64`. naga 30 needs no directive, and refuses this one.
pub(super) const ENABLE_F64: Option<&str> =
    if cfg!(feature = "wgpu-30") { None } else { Some("enable wgpu_f64;") };

/// The functions that a module declares once, for its own program and for all fused maps.
pub(super) const CONVERSIONS: [&str; 2] = ["gexec_f64_of_words", "gexec_words_of_f64"];

impl Generator<'_> {
    /// Writes both if the program or a fused map converts. It must follow the program's directives.
    pub(super) fn f64_conversions(&mut self) {
        let fused = self.key.fields.iter().flat_map(|field| &field.fused);
        let mut maps = fused.flat_map(|fused| fused.maps());
        if !self.program.converts_f64 && !maps.any(|map| map.analysis(false).text.converts_f64) {
            return;
        }
        let is_enabled = self.program.directives.iter().any(|token| token.is("wgpu_f64"));
        if let Some(directive) = ENABLE_F64.filter(|_| !is_enabled) {
            self.line(directive);
        }
        self.line(if self.key.int64 { wgsl::F64_BY_BITCAST } else { wgsl::F64_BY_ARITHMETIC });
    }
}
