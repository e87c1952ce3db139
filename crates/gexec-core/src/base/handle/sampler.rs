use super::HandleId;

/// A sampler, which programs see as `sampler`.
pub struct GSampler {
    pub(crate) id: HandleId,
}

handle_traits!(GSampler, []);
