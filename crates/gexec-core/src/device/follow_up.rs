//! Work that may be submitted only after earlier work has finished on the GPU.

use std::sync::Arc;

use super::signal::Signal;
use crate::base::error::Result;
use crate::device::Gpu;

/// An encoder that a [`Readback`](super::Readback) submits on the way to its value.
pub(crate) struct FollowUp {
    /// The encoder is due when this has settled.
    earlier_work: Arc<Signal>,
    encoder: wgpu::CommandEncoder,
    /// These settle when the encoder has run.
    signals: Vec<Arc<Signal>>,
}

impl FollowUp {
    pub(crate) fn new(
        earlier_work: Arc<Signal>,
        encoder: wgpu::CommandEncoder,
        signals: Vec<Arc<Signal>>,
    ) -> Self {
        Self { earlier_work, encoder, signals }
    }

    pub(super) fn signals(&self) -> &[Arc<Signal>] {
        &self.signals
    }

    pub(super) fn is_due(&self) -> bool {
        self.earlier_work.is_settled()
    }

    /// This never blocks, since `try_take` and `.await` call it.
    pub(super) fn submit(self, gpu: &Gpu) -> Result<Option<wgpu::SubmissionIndex>> {
        let submission = gpu.submit_at_once("reading back", self.encoder)?;
        self.signals.iter().for_each(|signal| signal.mark_submitted());
        Ok(submission)
    }
}
