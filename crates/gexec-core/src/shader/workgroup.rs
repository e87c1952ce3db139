//! The size of the workgroups whose entry points gexec writes.

/// How many invocations a workgroup of an `each` program, a copy or a fill has by default.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum DefaultWorkgroup {
    /// 256, which the default limits allow.
    #[default]
    Full,
    /// 128, which is all that WebGPU's compatibility mode and Vulkan promise.
    Half,
}

impl DefaultWorkgroup {
    pub(crate) fn within(limits: &wgpu::Limits) -> Self {
        let most =
            limits.max_compute_invocations_per_workgroup.min(limits.max_compute_workgroup_size_x);
        if most >= Self::Full.invocations() { Self::Full } else { Self::Half }
    }

    pub(crate) fn invocations(self) -> u32 {
        match self {
            Self::Full => 256,
            Self::Half => 128,
        }
    }

    /// The workgroup of a per-item program over `rank` dimensions, which may have a `size` of its own.
    pub(crate) fn for_items(self, size: Option<[u32; 3]>, rank: usize) -> [u32; 3] {
        self.fitted(size.unwrap_or(match rank {
            1 => [256, 1, 1],
            2 => [32, 8, 1],
            _ => [32, 4, 2],
        }))
    }

    /// `size`, halved along its last axes if it is too large here but fits the default limits.
    fn fitted(self, mut size: [u32; 3]) -> [u32; 3] {
        let volume = |size: [u32; 3]| size.into_iter().fold(1, u32::saturating_mul);
        while (self.invocations() + 1..=Self::Full.invocations()).contains(&volume(size)) {
            let last = size.iter().rposition(|&side| side > 1).unwrap_or(0);
            size[last] = size[last].div_ceil(2);
        }
        size
    }
}

#[cfg(test)]
mod tests {
    use super::DefaultWorkgroup::{Full, Half};

    #[test]
    fn only_sizes_that_the_default_limits_allow_are_halved() {
        let sizes = [[256, 1, 1], [32, 4, 2], [85, 3, 1], [8, 8, 1], [512, 1, 1]];
        assert_eq!(sizes.map(|size| Full.fitted(size)), sizes);
        let halved = [[128, 1, 1], [32, 4, 1], [85, 1, 1], [8, 8, 1], [512, 1, 1]];
        assert_eq!(sizes.map(|size| Half.fitted(size)), halved);
    }
}
