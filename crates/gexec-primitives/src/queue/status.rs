use std::fmt;

use bytemuck::{Pod, Zeroable};
use gexec::{GLayout, GProgram, GStruct, ProgramBuilder, WgslType};

/// How the push or pop of one item went. In WGSL it is a `u32`.
#[repr(transparent)]
#[derive(Clone, Copy, PartialEq, Eq, Hash, Pod, Zeroable)]
pub struct Status(u32);

impl Status {
    /// 0: it was pushed or popped.
    pub const DONE: Self = Self(0);
    /// 1: it was not pushed, because the queue was full.
    pub const FULL: Self = Self(1);
    /// 2: there was nothing to pop, and the item is all zeros.
    pub const EMPTY: Self = Self(2);
    /// 3: the job's payload is not within the arena. It was not pushed, or it was popped with a
    /// payload of zeros.
    pub const BAD_PAYLOAD: Self = Self(3);
    /// 4: the job was popped, and its payload was cut to the stride.
    pub const TRUNCATED: Self = Self(4);

    const NAMES: [(&str, Self); 5] = [
        ("DONE", Self::DONE),
        ("FULL", Self::FULL),
        ("EMPTY", Self::EMPTY),
        ("BAD_PAYLOAD", Self::BAD_PAYLOAD),
        ("TRUNCATED", Self::TRUNCATED),
    ];

    /// Starts a program in which the statuses are constants.
    pub(super) fn program<L: GLayout>(name: &str) -> ProgramBuilder<(), L> {
        let builder = GProgram::builder(name).never_overflows();
        Self::NAMES.iter().fold(builder, |builder, (name, status)| builder.constant(name, status.0))
    }
}

impl GStruct for Status {
    fn wgsl_type() -> WgslType {
        u32::wgsl_type()
    }
}

impl From<Status> for u32 {
    fn from(status: Status) -> Self {
        status.0
    }
}

impl fmt::Debug for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match Self::NAMES.iter().find(|(_, status)| status == self) {
            Some((name, _)) => f.write_str(name),
            None => write!(f, "Status({})", self.0),
        }
    }
}
