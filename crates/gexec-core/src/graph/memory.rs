//! Clears, fills and copies. They are kernels, so they split no pass and a gate can skip them.

use std::sync::{Arc, OnceLock};

use gexec_shaders::core as wgsl;

use super::builtin::Fields;
use super::control::Gate;
use super::counts::Amount;
use super::launch::Work;
use super::node::{Block, Call, Operand};
use super::resources::View;
use super::{Graph, Label, Node};
use crate::element::{GStruct, Shape, WgslType};
use crate::error::Result;
use crate::handle::GBuffer;
use crate::layout::FieldKind;
use crate::plan::Role;
use crate::region::check_uniform_size;
use crate::shader::{DefaultWorkgroup, Form, Shader, Spec};
use crate::wgsl::Piece;

/// The kernels that almost every graph needs, for one size of workgroup.
struct WordKernels {
    copy: Arc<Shader>,
    fill_word: Arc<Shader>,
}

impl WordKernels {
    fn of(workgroup: DefaultWorkgroup) -> &'static Self {
        static KERNELS: [OnceLock<WordKernels>; 2] = [const { OnceLock::new() }; 2];
        KERNELS[workgroup as usize].get_or_init(|| {
            let fields = Fields::new().store("source").store("destination");
            let copy = Shader::new("copy", word_kernel(fields, wgsl::COPY, workgroup));
            let copy = copy.expect("gexec's own WGSL is valid");
            Self { copy, fill_word: fill_shader(1, workgroup) }
        })
    }
}

/// A kernel in which each invocation takes four words.
fn word_kernel(Fields(fields): Fields, source: &str, workgroup: DefaultWorkgroup) -> Spec {
    Spec {
        constants: vec![("THREADS".to_owned(), workgroup.invocations().into())],
        tile: Some(4 * workgroup.invocations()),
        never_overflows: true,
        ..Spec::new(Form::Kernel, fields, vec![Piece::new("kernel", source)])
    }
}

fn fill_shader(period: usize, workgroup: DefaultWorkgroup) -> Arc<Shader> {
    let quads = period.div_ceil(4);
    let pattern = WgslType::new(Shape::Array(WgslType::of::<[u32; 4]>(), quads), 16 * quads);
    let mut spec = word_kernel(
        Fields::new().store("words").with("pattern", FieldKind::Uniform(pattern)),
        wgsl::FILL,
        workgroup,
    );
    spec.constants.push(("PERIOD".to_owned(), (period as u32).into()));
    Shader::new("fill", spec).expect("gexec's own WGSL is valid")
}

impl Node {
    /// Whether it is a copy or a fill, which knows no item type.
    pub(crate) fn moves_words(&self) -> bool {
        let source = &*self.shader.spec.pieces[0].text;
        source == wgsl::COPY || source == wgsl::FILL
    }
}

impl Graph<'_> {
    /// Zeroes the items within the length of `buffer`. To empty it, see [`set_len`](Self::set_len).
    pub fn clear<T: GStruct>(&mut self, buffer: GBuffer<T>) -> Result<()> {
        let view = self.view_for(buffer, "clear")?;
        self.fill_view("clear", view, &[0; 4]).map(drop)
    }

    /// Sets the items within the length of `buffer` to `value`.
    pub fn fill<T: GStruct>(&mut self, buffer: GBuffer<T>, value: T) -> Result<()> {
        check_uniform_size::<T>(self.gpu())?;
        let view = self.view_for(buffer, "fill")?;
        let node = self.fill_view("fill", view, bytemuck::bytes_of(&value))?;
        self.check_counters(self.buffer(view).store, None, node)
    }

    /// Copies the items of `source` to the start of `destination`, which is
    /// [fitted](Self::fit) to them.
    pub fn copy<T: GStruct>(&mut self, source: GBuffer<T>, destination: GBuffer<T>) -> Result<()> {
        let (source, destination) =
            (self.view_for(source, "copy")?, self.view_for(destination, "copy")?);
        let label = self.label(&"copy".into());
        self.copy_view(label, source, destination)
    }

    pub(super) fn copy_view(
        &mut self,
        label: Label,
        source: View,
        destination: View,
    ) -> Result<()> {
        let amount = self.amount(source);
        let destination = self.fit_view(destination, amount, label)?;
        let (source, store) = (self.buffer(source).store, self.buffer(destination).store);
        // After an overflow the destination is the shorter of the two.
        let words = self.words_of(destination)?;
        let operands = vec![Operand::Store(source), Operand::Filled(store)];
        let call = Call {
            label,
            shader: &WordKernels::of(self.default_workgroup()).copy,
            work: Work::of(words),
            operands,
            gate: self.gate(),
            is_helper: false,
        };
        let node = self.emit(&call)?;
        self.check_counters(store, None, node)
    }

    /// Adds a helper that copies `words` from one store to the start of another.
    pub(super) fn copy_aside(&mut self, source: usize, target: usize, words: Amount) -> Result<()> {
        let (label, work, gate) = (self.label(&"copy".into()), Work::of(words), self.gate());
        let operands = vec![Operand::Store(source), Operand::Store(target)];
        let shader = &WordKernels::of(self.default_workgroup()).copy;
        self.emit(&Call { label, shader, work, operands, gate, is_helper: true }).map(drop)
    }

    /// The clear before the first use of a transient.
    pub(super) fn clear_first(&mut self, store: usize, gate: Gate) -> Result<()> {
        let words = self.visible_words(store);
        self.prepare("zero", store, words, 0, gate)
    }

    /// Adds a helper that sets the first `words` of `store` to `word`, as late as it can.
    pub(super) fn prepare(
        &mut self,
        name: &str,
        store: usize,
        words: Amount,
        word: u32,
        gate: Gate,
    ) -> Result<()> {
        let (label, pattern) = (self.label(&name.into()), Block::Bytes(word.to_ne_bytes().into()));
        let operands = vec![Operand::Filled(store), Operand::Block(pattern)];
        let call = Call {
            label,
            shader: &WordKernels::of(self.default_workgroup()).fill_word,
            work: Work::of(words),
            operands,
            gate,
            is_helper: true,
        };
        let step = self.emit(&call)?;
        self.out.steps[step].role = Role::Prepare;
        Ok(())
    }

    fn fill_view(&mut self, name: &str, view: View, pattern: &[u8]) -> Result<usize> {
        let (label, words) = (self.label(&name.into()), self.words_of(view)?);
        let shader = match pattern.len() / 4 {
            1 => WordKernels::of(self.default_workgroup()).fill_word.clone(),
            period => fill_shader(period, self.default_workgroup()),
        };
        let operands = vec![
            Operand::Filled(self.buffer(view).store),
            Operand::Block(Block::Bytes(pattern.into())),
        ];
        self.emit(&Call {
            label,
            shader: &shader,
            work: Work::of(words),
            operands,
            gate: self.gate(),
            is_helper: false,
        })
    }

    /// The words of the whole items of `view`.
    pub(super) fn words_of(&mut self, view: View) -> Result<Amount> {
        let items = self.amount(view);
        self.scaled(items, view.stride, 4)
    }
}
