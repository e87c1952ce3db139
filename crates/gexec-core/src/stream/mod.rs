//! Streams: an execution that runs on one chunk of host data after another.
//!
//! | Module | Job |
//! | --- | --- |
//! | `columns` | the layouts that a stream can write and read, and the host data that fills them |
//! | `ring` | the buffers and plans that chunks take in turn, and the state that passes between them |
//! | `flights` | the chunks that are under way: what to submit, wait for and run again |
//! | `pipe` | the public API, as an iterator and as a `Stream` |

mod columns;
mod flights;
mod pipe;
mod ring;

pub use columns::{Chunk, Columns};
pub use pipe::Pipe;
