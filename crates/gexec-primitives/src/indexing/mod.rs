//! Moving items by their indices.

mod gather;
mod iota;
mod scatter;

pub use gather::{gather, gather_into};
pub use iota::{iota, iota_into};
pub use scatter::{scatter, scatter_into};
