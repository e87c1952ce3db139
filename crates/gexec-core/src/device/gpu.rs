//! A device with gexec's caches.

use std::fmt;
use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::task::{Context, Poll, Waker};

use super::GpuRequest;
use super::budget::Budget;
use super::late::LateErrors;
use super::loss::Loss;
use super::pipelines::Pipelines;
#[cfg(not(target_family = "wasm"))]
use super::poller::Poller;
use super::progress::EmptySubmissions;
use super::staging::Staging;
use super::taint::{Ledger, Memories};
use crate::base::error::{Error, Limit, Result};

/// A device and its queue, with the pipelines and staging buffers that gexec caches for them.
///
/// Cloning is cheap, and clones share the caches.
#[derive(Clone)]
pub struct Gpu(Arc<Shared>);

struct Shared {
    device: wgpu::Device,
    queue: wgpu::Queue,
    info: wgpu::AdapterInfo,
    limits: wgpu::Limits,
    features: wgpu::Features,
    pipelines: Pipelines,
    staging: Staging,
    late_errors: LateErrors,
    loss: Loss,
    budget: Budget,
    memories: Memories,
    ledger: Ledger,
    empty_submissions: EmptySubmissions,
    buffers_created: AtomicU64,
    #[cfg(not(target_family = "wasm"))]
    poller: Poller,
}

/// A [`Gpu`] that does not keep its device alive.
#[cfg(not(target_family = "wasm"))]
pub(crate) struct WeakGpu(std::sync::Weak<Shared>);

#[cfg(not(target_family = "wasm"))]
impl WeakGpu {
    pub(crate) fn upgrade(&self) -> Option<Gpu> {
        self.0.upgrade().map(Gpu)
    }
}

impl Gpu {
    /// Opens the fastest adapter with the [best descriptor](Self::device_descriptor) for it.
    ///
    /// `WGPU_BACKEND`, `WGPU_ADAPTER_NAME`, `WGPU_POWER_PREF` and wgpu's other environment
    /// variables are honoured.
    pub fn request() -> GpuRequest<impl Future<Output = Result<Self>>> {
        Self::request_with(|_| {})
    }

    /// Like [`request`](Self::request), but lets `adjust` change the features and limits first.
    pub fn request_with(
        adjust: impl FnOnce(&mut wgpu::DeviceDescriptor<'_>),
    ) -> GpuRequest<impl Future<Output = Result<Self>>> {
        GpuRequest::new(Self::open(adjust))
    }

    async fn open(adjust: impl FnOnce(&mut wgpu::DeviceDescriptor<'_>)) -> Result<Self> {
        let instance =
            wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
        let adapter = choose_adapter(&instance).await?;
        let mut descriptor = Self::device_descriptor(&adapter);
        adjust(&mut descriptor);
        let (device, queue) = adapter.request_device(&descriptor).await.map_err(no_device)?;
        Ok(Self::new(&device, &queue, Loss::with_callback(&device)))
    }

    /// Works on an application's own device, and leaves its device-lost callback as it is.
    ///
    /// wgpu panics if the device is lost during a blocking wait. gexec catches that and returns
    /// [`Error::DeviceLost`], but on a device from here the panic hook runs first. To keep
    /// clear of that panic, `try_take` and `.await` poll this device with empty submissions, and
    /// `.await` makes those from another thread.
    pub fn from_device(device: &wgpu::Device, queue: &wgpu::Queue) -> Self {
        Self::new(device, queue, Loss::default())
    }

    fn new(device: &wgpu::Device, queue: &wgpu::Queue, loss: Loss) -> Self {
        #[cfg_attr(target_family = "wasm", expect(clippy::arc_with_non_send_sync))]
        Self(Arc::new(Shared {
            device: device.clone(),
            queue: queue.clone(),
            info: device.adapter_info(),
            limits: device.limits(),
            features: device.features(),
            pipelines: Pipelines::default(),
            staging: Staging::default(),
            late_errors: LateErrors::default(),
            loss,
            budget: Budget::default(),
            memories: Memories::default(),
            ledger: Ledger::default(),
            empty_submissions: EmptySubmissions::default(),
            buffers_created: AtomicU64::new(0),
            #[cfg(not(target_family = "wasm"))]
            poller: Poller::default(),
        }))
    }

    /// The features and limits with which gexec is fastest on `adapter`, for applications that
    /// make their own device. None of them is required.
    ///
    /// It also has those of the adapter's features that only let shaders do more: 16- and 64-bit
    /// numbers, further atomics, immediates and subgroup barriers. And it allows a
    /// [pipeline cache](Self::set_pipeline_cache).
    pub fn device_descriptor(adapter: &wgpu::Adapter) -> wgpu::DeviceDescriptor<'static> {
        let useful = wgpu::Features::SUBGROUP
            | wgpu::Features::TIMESTAMP_QUERY
            | wgpu::Features::TIMESTAMP_QUERY_INSIDE_PASSES
            | wgpu::Features::FLOAT32_FILTERABLE
            | wgpu::Features::PIPELINE_CACHE;
        let for_shaders = wgpu::Features::SHADER_F16
            | wgpu::Features::SHADER_F64
            | wgpu::Features::SHADER_I16
            | wgpu::Features::SHADER_INT64
            | wgpu::Features::SHADER_FLOAT32_ATOMIC
            | wgpu::Features::SHADER_INT64_ATOMIC_MIN_MAX
            | wgpu::Features::SHADER_INT64_ATOMIC_ALL_OPS
            | wgpu::Features::TEXTURE_ATOMIC
            | wgpu::Features::TEXTURE_INT64_ATOMIC
            | wgpu::Features::IMMEDIATES
            | wgpu::Features::SUBGROUP_BARRIER;
        wgpu::DeviceDescriptor {
            label: Some("gexec"),
            required_features: adapter.features() & (useful | for_shaders),
            required_limits: adapter.limits(),
            ..Default::default()
        }
    }

    /// The device.
    pub fn device(&self) -> &wgpu::Device {
        &self.0.device
    }

    /// The queue.
    pub fn queue(&self) -> &wgpu::Queue {
        &self.0.queue
    }

    /// The adapter's name, back end and subgroup sizes.
    pub fn info(&self) -> &wgpu::AdapterInfo {
        &self.0.info
    }

    /// The device's limits.
    pub fn limits(&self) -> &wgpu::Limits {
        &self.0.limits
    }

    /// The device's features.
    pub fn features(&self) -> wgpu::Features {
        self.0.features
    }

    /// How many compute pipelines are cached.
    pub fn pipeline_count(&self) -> usize {
        self.0.pipelines.len()
    }

    /// Makes all pipelines from now on through the application's `cache`, so that a later process can
    /// skip the driver's work. It must be a cache of this device, or compiling is an error.
    ///
    /// wgpu has such caches on Vulkan, where [`request`](Self::request) asks for their feature. Making
    /// one is `unsafe`, so that is left to the application, as is saving its data.
    pub fn set_pipeline_cache(&self, cache: &wgpu::PipelineCache) {
        self.0.pipelines.set_driver_cache(cache);
    }

    /// Frees idle staging buffers and forgets cached pipelines. Plans keep the ones they use.
    pub fn trim(&self) {
        self.0.staging.clear();
        self.0.pipelines.clear();
    }

    pub(crate) fn pipelines(&self) -> &Pipelines {
        &self.0.pipelines
    }

    /// A browser has no threads. OpenGL has one context, and wgpu panics if a thread waits long for it.
    pub(crate) fn can_compile_on_other_threads(&self) -> bool {
        !cfg!(target_family = "wasm") && self.info().backend != wgpu::Backend::Gl
    }

    pub(crate) fn staging(&self) -> &Staging {
        &self.0.staging
    }

    pub(crate) fn late_errors(&self) -> &LateErrors {
        &self.0.late_errors
    }

    pub(crate) fn loss(&self) -> &Loss {
        &self.0.loss
    }

    pub(crate) fn budget(&self) -> &Budget {
        &self.0.budget
    }

    pub(crate) fn memories(&self) -> &Memories {
        &self.0.memories
    }

    pub(crate) fn ledger(&self) -> &Ledger {
        &self.0.ledger
    }

    pub(crate) fn empty_submissions(&self) -> &EmptySubmissions {
        &self.0.empty_submissions
    }

    #[cfg(not(target_family = "wasm"))]
    pub(crate) fn poller(&self) -> &Poller {
        &self.0.poller
    }

    #[cfg(not(target_family = "wasm"))]
    pub(crate) fn downgrade(&self) -> WeakGpu {
        WeakGpu(Arc::downgrade(&self.0))
    }

    /// Fails if the device is lost.
    pub(crate) fn check_alive(&self) -> Result<()> {
        self.loss().check(self.device())
    }

    pub(crate) fn encoder(&self, label: &str) -> wgpu::CommandEncoder {
        self.device().create_command_encoder(&wgpu::CommandEncoderDescriptor { label: Some(label) })
    }

    /// Submits `encoder`, which holds copies and no passes, and gives the submission's index where
    /// the back end has one.
    pub(crate) fn submit(
        &self,
        what: &str,
        encoder: wgpu::CommandEncoder,
    ) -> Result<Option<wgpu::SubmissionIndex>> {
        self.budget().submit(self, what, encoder, 0)
    }

    /// Submits `encoder` without waiting for room in the [`Budget`].
    pub(crate) fn submit_at_once(
        &self,
        what: &str,
        encoder: wgpu::CommandEncoder,
    ) -> Result<Option<wgpu::SubmissionIndex>> {
        #[allow(clippy::useless_conversion, reason = "wgpu 30 returns a bare index")]
        self.scoped(|| what.to_owned(), || self.queue().submit([encoder.finish()]).into())
    }

    pub(crate) fn create_buffer(
        &self,
        descriptor: &wgpu::BufferDescriptor<'_>,
        what: impl Fn() -> String,
    ) -> Result<wgpu::Buffer> {
        Limit::device("max_buffer_size", self.limits().max_buffer_size)
            .check(descriptor.size, || format!("{}, in bytes,", what()))?;
        self.0.buffers_created.fetch_add(1, Ordering::Relaxed);
        self.scoped(what, || self.device().create_buffer(descriptor))
    }

    pub(crate) fn buffers_created(&self) -> u64 {
        self.0.buffers_created.load(Ordering::Relaxed)
    }

    /// The bytes of the largest buffer that a node can bind as a whole.
    pub(crate) fn largest_binding(&self) -> u64 {
        self.limits().max_storage_buffer_binding_size.min(self.limits().max_buffer_size)
    }

    /// Runs `work` and turns what wgpu reports meanwhile into an error. A browser reports too
    /// late for this, so gexec's own checks come first everywhere, and a readback tells the rest.
    pub(crate) fn scoped<T>(
        &self,
        what: impl Fn() -> String,
        work: impl FnOnce() -> T,
    ) -> Result<T> {
        use wgpu::ErrorFilter::{Internal, OutOfMemory, Validation};
        let scopes = [Validation, Internal, OutOfMemory].map(|f| self.device().push_error_scope(f));
        let value = work();
        let mut first = None;
        for scope in scopes.into_iter().rev() {
            let mut verdict = Box::pin(scope.pop());
            match if_ready(&mut verdict) {
                Some(error) => first = first.or(error),
                None => self.late_errors().watch(what(), verdict),
            }
        }
        // A lost device reports no errors, so it would seem to have done the work.
        self.check_alive()?;
        match first {
            Some(error) => Err(Error::device(what(), error)),
            None => Ok(value),
        }
    }
}

impl fmt::Debug for Gpu {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Gpu").field("adapter", &self.info().name).finish_non_exhaustive()
    }
}

/// wgpu's futures for errors are ready at once, except in a browser.
pub(crate) fn if_ready<T>(future: impl Future<Output = T>) -> Option<T> {
    match pin!(future).poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(value) => Some(value),
        Poll::Pending => None,
    }
}

fn no_device(reason: impl fmt::Display) -> Error {
    Error::NoDevice { reason: reason.to_string() }
}

/// wgpu's own helper for this panics when no adapter has the name asked for.
async fn choose_adapter(instance: &wgpu::Instance) -> Result<wgpu::Adapter> {
    let Ok(wanted) = std::env::var("WGPU_ADAPTER_NAME") else {
        let power_preference =
            wgpu::PowerPreference::from_env().unwrap_or(wgpu::PowerPreference::HighPerformance);
        let options = wgpu::RequestAdapterOptions { power_preference, ..Default::default() };
        return instance.request_adapter(&options).await.map_err(no_device);
    };
    let mut adapters = instance.enumerate_adapters(wgpu::Backends::all()).await;
    let names: Vec<String> = adapters.iter().map(|adapter| adapter.get_info().name).collect();
    match names.iter().position(|name| name.to_lowercase().contains(&wanted.to_lowercase())) {
        Some(index) => Ok(adapters.swap_remove(index)),
        None => Err(no_device(format!("WGPU_ADAPTER_NAME is {wanted:?}, but there are {names:?}"))),
    }
}
