//! Checks of the numbers that an application passes in.

use gexec::{Error, Result};

pub(crate) fn finite(what: &str, values: &[f32]) -> Result<()> {
    match values.iter().find(|value| !value.is_finite()) {
        Some(value) => Err(Error::invalid(what, format!("it must be finite, but has {value}"))),
        None => Ok(()),
    }
}

pub(crate) fn not_negative(what: &str, value: f32) -> Result<()> {
    if value.is_finite() && value >= 0.0 {
        return Ok(());
    }
    Err(Error::invalid(what, format!("it must be finite and not negative, but is {value}")))
}

/// Refuses subnormal numbers too, because GPUs may take them for zero.
pub(crate) fn positive(what: &str, value: f32) -> Result<()> {
    if value.is_normal() && value > 0.0 {
        return Ok(());
    }
    Err(Error::invalid(what, format!("it must be finite and above zero, but is {value:?}")))
}
