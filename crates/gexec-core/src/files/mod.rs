//! Shaders whose text is in files, and can change while plans use it.
//!
//! A [`ShaderFiles`] has the newest text of each file, good or bad. A program from files is only a
//! [`Recipe`], which names them. Each plan has [`FileVersions`], the texts that it was compiled from,
//! and makes its shaders from those whenever it is traced. So an edit reaches a plan only when the plan
//! takes new versions, and a bad edit cannot keep it from growing.
//!
//! | File | Job |
//! | --- | --- |
//! | `store` | The public type, which keeps the newest texts |
//! | `text` | Reads a file, and turns its bytes into text |
//! | `watch` | Tells when a folder has changed |
//! | `versions` | The texts of one plan, and the shaders made from them |
//! | `module`, `imports` | A file with the declarations that it imports, which `wesl` finds |

#[cfg(feature = "wesl")]
mod imports;
mod module;
mod store;
mod text;
mod versions;
#[cfg(all(feature = "watch", not(target_family = "wasm")))]
mod watch;

pub(crate) use store::ShaderFile;
pub use store::ShaderFiles;
pub(crate) use versions::{FileVersions, Recipe};
