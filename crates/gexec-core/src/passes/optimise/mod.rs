//! The optimiser, which lets ops share dispatches. It changes no bit of a result, apart from how
//! the floats of a reduction are grouped, and from what a driver does within one program.
//!
//! | Module | Job |
//! | --- | --- |
//! | `fuse_items` | a pass: joins the ops that run over the same items |
//! | `filters`, `hosts` | its further steps, for compactions and for scans |
//! | `merge` | a pass: puts runs of tiny ops into one workgroup |
//! | `member` | what one op binds, and how it indexes that |
//! | `sequence` | where ops can meet without passing one that they depend on |
//! | `group` | whether ops can share a stage, and which items become registers |
//! | `bindings` | whether stages can share a module |
//! | `division` | whether fusing pays, and how the items are divided among invocations |
//! | `launches` | how the linked ops are launched |

mod bindings;
mod division;
mod filters;
mod fuse_items;
mod group;
mod hosts;
mod launches;
mod member;
mod merge;
mod sequence;
#[cfg(test)]
mod tests;

pub(crate) use division::ThresholdChanges;
pub(super) use fuse_items::fuse_items;
pub(super) use merge::merge_tiny_ops;
