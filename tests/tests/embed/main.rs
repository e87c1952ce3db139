//! gexec in other people's applications, and on other back ends.

#[cfg(all(feature = "translation", not(feature = "wgpu-30")))]
mod catalogue;
mod device;
mod drawing;
#[cfg(all(feature = "translation", not(feature = "wgpu-30")))]
mod fakes;
mod frame_loop;
#[cfg(feature = "glam")]
mod glam_types;
#[cfg(all(feature = "translation", not(feature = "wgpu-30")))]
mod golden;
mod traits;
// The faked devices and naga's writers are those of wgpu 31.
#[cfg(all(feature = "translation", not(feature = "wgpu-30")))]
mod translation;
#[cfg(all(windows, feature = "wine"))]
mod windows;
