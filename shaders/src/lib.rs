//! The WGSL sources of gexec, one module for each folder. Applications depend on `gexec`.
//!
//! This crate is part of gexec's inside: its contents change with any version.

#![no_std]

/// Declares a constant for each file of a folder.
macro_rules! sources {
    ($folder:literal: $($name:ident = $file:literal),* $(,)?) => {$(
        #[doc = concat!("`", $folder, "/", $file, ".wgsl`")]
        pub const $name: &str = include_str!(concat!("../", $folder, "/", $file, ".wgsl"));
    )*};
}

/// The job scheduler.
pub mod jobs {
    sources!("jobs":
        COMPLETE = "complete",
        PICK = "pick",
        READY = "ready",
        START = "start",
        WAVE = "wave",
    );
}

/// The work queue.
pub mod queue {
    sources!("queue":
        COMMIT = "commit",
        COPY_PAYLOADS = "copy_payloads",
        DRAIN = "drain",
        EXTEND = "extend",
        GRADE_PAYLOADS = "grade_payloads",
        PAYLOAD = "payload",
        POP = "pop",
        PUSH = "push",
        PUSH_JOBS = "push_jobs",
        RING = "ring",
    );
}

/// The nodes that a graph adds by itself.
pub mod core {
    sources!("core":
        CHECK_INDEX = "check_index",
        CLAMP = "clamp",
        CLAMP_AFTER_FAULT = "clamp_after_fault",
        CONDITION = "condition",
        COPY = "copy",
        COPY_ITEM = "copy_item",
        COUNT = "count",
        COUNT_SUBGROUPS = "count_subgroups",
        FILL = "fill",
        FILL_ITEM = "fill_item",
        GATE = "gate",
        GUARD_LAUNCH = "guard_launch",
        LAUNCH = "launch",
        LOG = "log",
        LOOP_TEST = "loop_test",
        REQUIRE = "require",
        STORE_COUNT = "store_count",
        UNIFORMLY = "uniformly",
    );
}

/// The functions that core appends to any program that calls them.
pub mod library {
    sources!("library":
        DIVISION = "division",
        F64_BY_ARITHMETIC = "f64_by_arithmetic",
        F64_BY_BITCAST = "f64_by_bitcast",
        INTEGERS = "integers",
        NATIVE = "native",
        RANDOM = "random",
    );
}

/// The layers that the stock kernels share.
pub mod shared {
    sources!("shared":
        BIND_OUTPUTS = "bind_outputs",
        CHAIN = "chain",
        CHUNKS = "chunks",
        FLAG_MARKS = "flag_marks",
        KEY_MARKS = "key_marks",
        MARKED_TILES = "marked_tiles",
        MODES = "modes",
        ORDINALS = "ordinals",
        PLAIN_LOADS = "plain_loads",
        RANKS = "ranks",
        ROWS = "rows",
        RUN_HEADS = "run_heads",
        SEARCH = "search",
        SUBGROUP = "subgroup",
        SWEEP = "sweep",
        THREADS_CHECK = "threads_check",
        TICKET = "ticket",
        TILES = "tiles",
        VOTE = "vote",
        WORKGROUP = "workgroup",
    );
}

/// Scans.
pub mod scan {
    sources!("scan": SCAN = "scan", STORE = "store");
}

/// Reductions.
pub mod reduce {
    sources!("reduce": COMMUTATIVE = "commutative", DOUBLES = "doubles", EXTREME = "extreme", FLOATS = "floats", ORDERED = "ordered");
}

/// Compaction and partition.
pub mod compact {
    sources!("compact": COMPACT = "compact", COUNT = "count", MOVES = "moves", RANKED = "ranked");
}

/// Scans and reductions within segments.
pub mod segmented {
    sources!("segmented":
        CARRIES = "carries",
        LOADS = "loads",
        OPERATOR = "operator",
        SCAN = "scan",
        SERIAL = "serial",
        SPANS = "spans",
        STAGED = "staged",
    );
}

/// Totals of groups.
pub mod group {
    sources!("group":
        ACCUMULATE = "accumulate",
        FINISH = "finish",
        LOOK_UP = "look_up",
        SAMPLE = "sample",
    );
}

/// Runs of equal keys.
pub mod runs {
    sources!("runs": RANGES = "ranges");
}

/// Gather, scatter and iota.
pub mod indexing {
    sources!("indexing": CLAIM = "claim", GATHER = "gather", IOTA = "iota", SCATTER = "scatter");
}

/// Expansion by counts.
pub mod expand {
    sources!("expand": EMIT = "emit", ORIGINS = "origins", TOTAL = "total");
}

/// Slices and concatenation.
pub mod slicing {
    sources!("slicing": CONCAT = "concat", FIRST = "first", SLICE = "slice");
}

/// The state of streams.
pub mod stream {
    sources!("stream": COMBINE = "combine");
}

/// Lower and upper bounds.
pub mod search {
    sources!("search": BOUND = "bound");
}

/// The merge of sorted buffers.
pub mod merge {
    sources!("merge": GATHER = "gather", PATH = "path", SPLITS = "splits", TILE = "tile");
}

/// The radix select.
pub mod top_k {
    sources!("top_k": PICK = "pick", STATE = "state", SWEEP = "sweep", VALUES = "values");
}

/// Joins on equal keys.
pub mod join {
    sources!("join":
        BUCKETS = "buckets",
        DIRECTORY = "directory",
        EMIT = "emit",
        HASH = "hash",
        LOOK_UP = "look_up",
        PROBE = "probe",
    );
}

/// Histograms.
pub mod histogram {
    sources!("histogram":
        EVEN_FLOATS = "even_floats",
        EVEN_INTEGERS = "even_integers",
        HISTOGRAM = "histogram",
    );
}

/// Mip pyramids.
pub mod pyramid {
    sources!("pyramid": HALVE = "halve");
}

/// The radix sort, and the sort of segments.
pub mod sort {
    sources!("sort":
        CHAIN_LAYOUT = "chain_layout",
        COUNT = "count",
        COUNT_SEGMENTS = "count_segments",
        DIGITS = "digits",
        FIND_SEGMENTS = "find_segments",
        GATHER = "gather",
        LEADING_KEYS = "leading_keys",
        LOOK_BACK = "look_back",
        PASSES = "passes",
        RANK = "rank",
        REPAIR = "repair",
        SCATTER = "scatter",
        WINDOW_BOUNDS = "window_bounds",
        WINDOWS = "windows",
    );
}
