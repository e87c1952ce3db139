//! Live smoke in an eframe application. eframe owns the device and the frame's encoder, and gexec
//! records the fluid's step and picture into that.
//!
//! ```text
//! cargo run --release --example window --features window
//! ```

mod controls;
mod simulation;

use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow};
use clap::{Parser, value_parser};
use controls::Controls;
use eframe::egui::mutex::Mutex;
use eframe::{egui, egui_wgpu};
use gexec::{Gpu, wgpu};
use simulation::Simulation;

/// Live smoke, with sliders. Drag the picture to turn it.
#[derive(Parser)]
struct Arguments {
    /// Cells along each side of the grid.
    #[arg(long, default_value_t = 64, value_parser = value_parser!(u32).range(2..))]
    size: u32,
    /// The width and height of the picture.
    #[arg(long, default_value_t = 640, value_parser = value_parser!(u32).range(1..=8192))]
    pixels: u32,
}

fn main() -> ExitCode {
    gexec_examples::exit_code(open_window(Arguments::parse()))
}

fn open_window(arguments: Arguments) -> Result<()> {
    let mut setup = egui_wgpu::WgpuSetupCreateNew::without_display_handle();
    setup.device_descriptor = Arc::new(Gpu::device_descriptor);
    let mut options = eframe::NativeOptions::default();
    options.wgpu_options.wgpu_setup = setup.into();
    options.viewport.inner_size = Some(egui::vec2(920.0, 660.0));
    eframe::run_native(
        "gexec smoke",
        options,
        Box::new(|creation| Ok(Box::new(App::new(creation, &arguments)?))),
    )
    .map_err(|error| anyhow!("cannot run the window: {error}"))
}

struct App {
    simulation: Arc<Mutex<Simulation>>,
    picture: egui::TextureId,
    adapter: String,
    controls: Controls,
}

impl App {
    fn new(creation: &eframe::CreationContext<'_>, arguments: &Arguments) -> Result<Self> {
        let state = creation.wgpu_render_state.as_ref().context("eframe is not using wgpu")?;
        let gpu = Gpu::from_device(&state.device, &state.queue);
        let simulation = Simulation::new(&gpu, arguments.size, arguments.pixels)?;
        let picture = state.renderer.write().register_native_texture(
            &state.device,
            &simulation.picture()?.create_view(&Default::default()),
            wgpu::FilterMode::Linear,
        );
        Ok(Self {
            simulation: Arc::new(Mutex::new(simulation)),
            picture,
            adapter: gpu.info().name.clone(),
            controls: Controls::default(),
        })
    }
}

impl eframe::App for App {
    fn ui(&mut self, ui: &mut egui::Ui, _: &mut eframe::Frame) {
        egui::Panel::left("controls").exact_size(260.0).show(ui, |ui| {
            self.controls.show(ui);
            ui.separator();
            ui.label(&self.adapter);
            ui.label(self.simulation.lock().status());
        });
        egui::CentralPanel::default().show(ui, |ui| {
            let size = egui::Vec2::splat(ui.available_size().min_elem());
            let picture = ui.add(egui::Image::new((self.picture, size)).sense(egui::Sense::drag()));
            self.controls.orbit(picture.drag_delta());
            let frame = Frame { simulation: self.simulation.clone(), controls: self.controls };
            ui.painter().add(egui_wgpu::Callback::new_paint_callback(picture.rect, frame));
        });
        if !self.controls.is_paused {
            ui.ctx().request_repaint();
        }
    }
}

/// egui calls this with its own encoder, before the render pass that shows the picture.
struct Frame {
    simulation: Arc<Mutex<Simulation>>,
    controls: Controls,
}

impl egui_wgpu::CallbackTrait for Frame {
    fn prepare(
        &self,
        _: &wgpu::Device,
        _: &wgpu::Queue,
        _: &egui_wgpu::ScreenDescriptor,
        encoder: &mut wgpu::CommandEncoder,
        _: &mut egui_wgpu::CallbackResources,
    ) -> Vec<wgpu::CommandBuffer> {
        self.simulation.lock().encode(&self.controls, encoder);
        Vec::new()
    }

    fn paint(
        &self,
        _: egui::PaintCallbackInfo,
        _: &mut wgpu::RenderPass<'static>,
        _: &egui_wgpu::CallbackResources,
    ) {
    }
}
