use super::HandleId;

/// A sampler, which programs see as `sampler`.
pub struct GSampler {
    pub(crate) id: HandleId,
}

handle_traits!(GSampler, []);

/// A sampler that compares depths, which programs see as `sampler_comparison`.
pub struct GComparisonSampler {
    pub(crate) id: HandleId,
}

handle_traits!(GComparisonSampler, []);
