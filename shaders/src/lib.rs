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

/// The nodes that a graph adds by itself.
pub mod core {
    sources!("core":
        CLAMP = "clamp",
        COPY = "copy",
        COUNT = "count",
        FILL = "fill",
        GATE = "gate",
        GUARD_LAUNCH = "guard_launch",
        LAUNCH = "launch",
        LOOP_TEST = "loop_test",
        REQUIRE = "require",
        STORE_COUNT = "store_count",
    );
}
