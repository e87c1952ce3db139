//! Cargo features, which users name in their manifests.

use anyhow::{Context, Result};
use serde_json::Value;

use crate::Lines;

/// Only the project's own tests and benches may turn this on.
const UNSTABLE_FEATURE: &str = "tuning";

/// A line for each feature of the package `name`, from the output of `cargo metadata`.
pub(crate) fn of_package(metadata: &Value, name: &str) -> Result<Lines> {
    let packages = metadata["packages"].as_array().context("no packages")?;
    let package = packages.iter().find(|package| package["name"] == name);
    let features = package.and_then(|package| package["features"].as_object());
    let features = features.with_context(|| format!("there is no package {name}"))?.keys();
    let stable = features.filter(|feature| *feature != UNSTABLE_FEATURE);
    Ok(stable.map(|feature| format!("feature {name}/{feature}")).collect())
}
