//! The methods of a region that take a whole layout.

use super::{GLayout, Visitor};
use crate::base::error::Result;
use crate::region::GBufferRegion;

impl GBufferRegion {
    /// Names a handle for errors and reports. Without this, it goes by its field in the layout
    /// that was compiled. The fields of a struct become `name.field`.
    pub fn rename(&mut self, layout: &impl GLayout, name: &str) -> Result<()> {
        let Visitor { handles, names, .. } = Visitor::with_names(layout);
        for (handle, field) in handles.iter().zip(names) {
            let name = if handles.len() == 1 { name.to_owned() } else { format!("{name}.{field}") };
            self.slot_mut(handle.id())?.name = Some(name.into());
        }
        Ok(())
    }

    /// Frees every handle in `layout`, or none if one of them is bad. Work that was already
    /// encoded still runs. An import is let go, not destroyed.
    pub fn free(&mut self, layout: &impl GLayout) -> Result<()> {
        self.free_handles(&Visitor::of(layout).handles)
    }
}
