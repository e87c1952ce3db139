//! Changes to the tables, for tests and sweeps.

use std::cell::{Cell, RefCell};

use gexec::wgpu::{AdapterInfo, Backend, DeviceType};
use gexec::{Error, Result};

use super::{Tuning, tables};

thread_local! {
    static OVERRIDES: RefCell<Vec<(String, u32)>> = const { RefCell::new(Vec::new()) };
    static DISGUISE: Cell<Option<(u32, DeviceType)>> = const { Cell::new(None) };
    static BACKEND: Cell<Option<Backend>> = const { Cell::new(None) };
}

/// Calls `work` with the named knobs changed for the plans that this thread compiles meanwhile.
pub fn with_overrides<R>(knobs: &[(&str, u32)], work: impl FnOnce() -> Result<R>) -> Result<R> {
    let mut any = tables::PORTABLE;
    if let Some((name, _)) = knobs.iter().find(|(name, _)| any.knob(name).is_none()) {
        return Err(Error::invalid(
            format!("the knob `{name}`"),
            format!("there is none such in {any:?}"),
        ));
    }
    let outer = OVERRIDES.with_borrow(Vec::len);
    OVERRIDES.with_borrow_mut(|all| {
        all.extend(knobs.iter().map(|&(name, value)| (name.to_owned(), value)))
    });
    let result = work();
    OVERRIDES.with_borrow_mut(|all| all.truncate(outer));
    result
}

/// Calls `work` with the row of another kind of Vulkan device.
pub fn as_device<R>(vendor: u32, device_type: DeviceType, work: impl FnOnce() -> R) -> R {
    let outer = DISGUISE.replace(Some((vendor, device_type)));
    let result = work();
    DISGUISE.set(outer);
    result
}

/// Calls `work` with the row that the device would have on another back end.
pub fn as_backend<R>(backend: Backend, work: impl FnOnce() -> R) -> R {
    let outer = BACKEND.replace(Some(backend));
    let result = work();
    BACKEND.set(outer);
    result
}

pub(super) fn disguised(info: &AdapterInfo) -> AdapterInfo {
    let mut info = info.clone();
    if let Some((vendor, device_type)) = DISGUISE.get() {
        info = AdapterInfo { vendor, device_type, backend: Backend::Vulkan, ..info };
    }
    AdapterInfo { backend: BACKEND.get().unwrap_or(info.backend), ..info }
}

pub(super) fn applied(mut tuning: Tuning) -> Tuning {
    OVERRIDES.with_borrow(|all| {
        for (name, value) in all {
            tuning.knob(name).into_iter().for_each(|knob| *knob = *value);
        }
    });
    tuning
}
