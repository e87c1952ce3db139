//! Blends the particles into a picture, nearest first, a tile of pixels at a time.

use gexec::Result;
use gexec::prelude::*;
use gexec::runs::KeyRange;
use gexec::texel::Rgba8Unorm;

use crate::world::{Scene, World};

const SCREEN: &str = include_str!("screen.wgsl");
/// The width of a tile in pixels.
const TILE: u32 = 8;
/// The copies of sprites that there is room for until the plan grows.
const FIRST_CAPACITY: usize = 100_000;

/// A particle as a disc on the screen.
#[gexec::element]
struct Sprite {
    colour: [f32; 3],
    radius: f32,
    centre: [f32; 2],
    _padding: [f32; 2],
}

#[gexec::element]
struct Screen {
    pixels: [u32; 2],
    tiles: [u32; 2],
}

#[derive(Clone, Copy, GLayout)]
struct Project {
    #[gexec(flatten)]
    scene: Scene,
    screen: GUniform<Screen>,
    sprites: GBuffer<Sprite>,
}

#[derive(Clone, Copy, GLayout)]
struct Paint {
    world: GUniform<World>,
    screen: GUniform<Screen>,
    sprites: GBuffer<Sprite>,
    tiles: GBuffer<KeyRange>,
    picture: Picture,
}

pub(crate) type Picture = GTexture<Rgba8Unorm, 2>;

/// Draws a scene into a picture of this many `pixels`.
pub(crate) fn draw(pixels: [u32; 2]) -> Result<GExecution<(), (Scene, Picture)>> {
    let project = GProgram::<(), Project>::builder("project")
        .over(|_, l| l.sprites)
        .helpers(SCREEN)
        .each(include_str!("project.wgsl"))?;
    let paint = GProgram::<(), Paint>::builder("paint")
        .over(|_, l| l.picture)
        .helpers(SCREEN)
        .each(include_str!("paint.wgsl"))?;
    let tiles = pixels.map(|side| side.div_ceil(TILE));

    Ok(GExecution::build(move |graph, _, (scene, picture): (Scene, Picture)| {
        let screen = graph.uniform(Screen { pixels, tiles })?;
        let on_screen = |source| scene.expression(source, SCREEN).uniform("screen", screen);
        let sprites = graph.uninit(scene.particles)?;
        graph.add(&project, Project { scene, screen, sprites })?;

        // A copy of each sprite for each tile that it touches.
        let counts = graph.map(sprites, on_screen("tile_count(x, screen)"))?;
        let origins = graph.add(expand(FIRST_CAPACITY), counts)?;
        let owners = graph.map(origins, "x.item")?;
        let copies = graph.add(gather(), (sprites, owners))?;

        // The sort is stable, so the sprites of a tile stay in the order of their depths.
        let keys = graph.map2(copies, origins, on_screen("nth_tile(x, y.rank, screen)"))?;
        let (keys, sprites) = graph.add(sort::pairs(), (keys, copies))?;
        let tiles = graph.add(runs::ranges((tiles[0] * tiles[1]) as usize), keys)?;
        graph.add(&paint, Paint { world: scene.world, screen, sprites, tiles, picture })?;
        Ok((scene, picture))
    }))
}
