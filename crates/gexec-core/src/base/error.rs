//! The one error type.

use std::fmt;

/// A result with gexec's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Everything that can go wrong in gexec.
///
/// A failed call leaves its region and plan usable. `Debug` prints the same text as `Display`,
/// so an error that leaves `main` is readable.
#[derive(Clone, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// No adapter or device could be had.
    #[error("no usable GPU: {reason}")]
    #[non_exhaustive]
    NoDevice {
        /// What wgpu said.
        reason: String,
    },

    /// WGSL does not compile.
    #[error("WGSL error in program `{program}`: {message}")]
    #[non_exhaustive]
    Wgsl {
        /// The program's name.
        program: String,
        /// The fault, with the offending line.
        message: String,
        /// Line and column, from 1, within the text that was passed in, or the file that `message` names.
        position: Option<(usize, usize)>,
    },

    /// A layout does not fit a program.
    #[error("program `{program}`, binding `{binding}`: {problem}")]
    #[non_exhaustive]
    Layout {
        /// The program's name.
        program: String,
        /// The WGSL variable.
        binding: String,
        /// What was expected, what was found, and the cure.
        problem: String,
    },

    /// One resource is in two bindings of a node, and one of them is writable.
    #[error(
        "node `{node}`: `{first}` and `{second}` are the same resource, and one of them is \
         writable; use one binding for both, or write to another resource"
    )]
    #[non_exhaustive]
    Aliased {
        /// The node's name.
        node: String,
        /// One binding.
        first: String,
        /// The other.
        second: String,
    },

    /// A buffer has fewer items than a node works on.
    #[error(
        "node `{node}`: `{binding}` needs at least {needed} items but has {found}; make it longer"
    )]
    #[non_exhaustive]
    TooShort {
        /// The node's name.
        node: String,
        /// The short buffer.
        binding: String,
        /// The items that the node works on.
        needed: usize,
        /// The items that the buffer has.
        found: usize,
    },

    /// In [checked mode](crate::GPlan::set_checked), an `each` program indexed past a buffer's end.
    #[error(
        "node `{node}`: index {index}{} is out of range for `{binding}`, which has {bound} items; \
         clamp the index, or test it with `if`",
        as_negative(*index)
    )]
    #[non_exhaustive]
    OutOfRange {
        /// The node's name.
        node: String,
        /// The buffer that it indexed.
        binding: String,
        /// The largest bad index. A negative one has wrapped round.
        index: u32,
        /// The items that it could index: in a loop, the fewest in an iteration that failed.
        bound: u32,
    },

    /// Something is past a limit of the device or of gexec.
    #[error("{what} needs {needed}, but `{limit}` is {allowed}; {cure}")]
    #[non_exhaustive]
    Limit {
        /// What is too large.
        what: String,
        /// The limit's name.
        limit: &'static str,
        /// The value asked for.
        needed: u64,
        /// The limit's value.
        allowed: u64,
        /// What to do about it.
        cure: String,
    },

    /// A handle or plan was used with a region that did not make it.
    #[error("{what} belongs to another region; use the region that made it")]
    #[non_exhaustive]
    ForeignHandle {
        /// Where the handle was used.
        what: String,
    },

    /// A handle's resource is gone.
    #[error(
        "{what} was freed, or was made by a graph and is not in the result of a plan that is \
         still alive"
    )]
    #[non_exhaustive]
    FreedHandle {
        /// Where the handle was used.
        what: String,
    },

    /// [`add_program`](crate::GExecution::add_program) would throw away a buffer that the added
    /// execution made.
    #[error(
        "`add_program` would discard the output of `{node}`; use its `_into` form, which takes \
         the output buffer, or keep the output with `then`, `zip` or `flat_map`"
    )]
    #[non_exhaustive]
    DiscardedOutput {
        /// The node that wrote the output.
        node: String,
    },

    /// A buffer with a GPU-side length was given more items than it can hold.
    #[error(
        "`{buffer}` overflowed: {needed} items were needed, but its capacity is {capacity}; grow \
         it with `GPlan::grow` and run again, take what is there with `read_truncated`, or go on \
         with it after `accept_taint`"
    )]
    #[non_exhaustive]
    Overflow {
        /// The buffer that overflowed.
        buffer: String,
        /// The least capacity that would have held the items.
        needed: usize,
        /// The capacity that it had.
        capacity: usize,
    },

    /// A flag given to [`Graph::ensure`](crate::Graph::ensure) was not set in a run.
    #[error("check `{check}` failed: {problem}")]
    #[non_exhaustive]
    Unmet {
        /// The check's groups and `ensure`.
        check: String,
        /// What the execution says is wrong.
        problem: String,
    },

    /// A chunk of a [stream](crate::Pipe) failed.
    #[error("chunk {index} of the stream failed: {cause}")]
    #[non_exhaustive]
    Chunk {
        /// How many results the pipe has given before it.
        index: u64,
        /// What went wrong with it.
        cause: Box<Error>,
    },

    /// An argument makes no sense.
    #[error("{what}: {problem}")]
    #[non_exhaustive]
    Invalid {
        /// The call, node or argument.
        what: String,
        /// What was expected, what was found, and the cure.
        problem: String,
    },

    /// The encoder that a run or a read was recorded into has not been submitted.
    #[error(
        "the work did not run: its encoder was dropped or not submitted; submit it before waiting"
    )]
    #[non_exhaustive]
    NotSubmitted {},

    /// wgpu or the device refused something.
    #[error("{what}: {message}")]
    #[non_exhaustive]
    Device {
        /// What gexec was doing.
        what: String,
        /// What wgpu said.
        message: String,
    },

    /// The device is lost: its driver failed or was reset, or it was destroyed. Unlike other
    /// errors, this one lasts: nothing more can run on this [`Gpu`](crate::Gpu).
    #[error(
        "the device is lost ({reason}); make a new `Gpu`, then upload the data and compile the \
         plans again. If a long run caused it, split that into shorter runs"
    )]
    #[non_exhaustive]
    DeviceLost {
        /// What is known about the cause.
        reason: String,
    },
}

impl Error {
    /// An [`Error::Invalid`], for executions that check their own arguments.
    pub fn invalid(what: impl fmt::Display, problem: impl fmt::Display) -> Self {
        Self::Invalid { what: what.to_string(), problem: problem.to_string() }
    }

    pub(crate) fn device(what: impl fmt::Display, message: impl fmt::Display) -> Self {
        Self::Device { what: what.to_string(), message: message.to_string().trim().to_owned() }
    }

    pub(crate) fn device_lost(reason: impl fmt::Display) -> Self {
        Self::DeviceLost { reason: reason.to_string() }
    }

    pub(crate) fn layout(program: &str, binding: &str, problem: impl fmt::Display) -> Self {
        Self::Layout {
            program: program.to_owned(),
            binding: binding.to_owned(),
            problem: problem.to_string(),
        }
    }
}

/// What an index was before it wrapped round, if it seems to have.
fn as_negative(index: u32) -> String {
    match index.cast_signed() {
        signed @ -0x100_0000..0 => format!(" (or {signed})"),
        _ => String::new(),
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// A named upper bound, with what to do when it is passed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Limit {
    pub(crate) name: &'static str,
    pub(crate) allowed: u64,
    pub(crate) cure: &'static str,
}

impl Limit {
    /// One of [`wgpu::Limits`].
    pub(crate) fn device(name: &'static str, allowed: impl Into<u64>) -> Self {
        let cure = "use less, or make the device with a higher limit";
        Self { name, allowed: allowed.into(), cure }
    }

    pub(crate) fn check(self, needed: u64, what: impl FnOnce() -> String) -> Result<()> {
        if needed <= self.allowed {
            return Ok(());
        }
        Err(self.error(needed, what()))
    }

    pub(crate) fn error(self, needed: u64, what: String) -> Error {
        let Self { name: limit, allowed, cure } = self;
        Error::Limit { what, limit, needed, allowed, cure: cure.to_owned() }
    }
}
