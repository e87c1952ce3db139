//! The buildings and the camera. Lengths are in metres, and y is up.

/// The distance from one lot to the next. `scene.wgsl` draws the streets to match.
const LOT: f32 = 22.0;

/// Every so many rows and columns of lots, one is a street.
const LOTS_TO_A_STREET: i32 = 5;

/// A box that stands on the ground.
#[gexec::element]
pub(crate) struct Building {
    pub(crate) low: [f32; 3],
    /// It decides the building's colour, and which windows are lit.
    pub(crate) seed: u32,
    pub(crate) high: [f32; 3],
    /// How brightly the band round its top glows.
    pub(crate) crown: f32,
}

/// `count` buildings on a square grid, with a cluster of towers near the middle.
pub(crate) fn buildings(count: u32) -> Vec<Building> {
    let mut rng = fastrand::Rng::with_seed(7);
    let side = f64::from(count).sqrt().ceil() as i32;
    // The centre of a lot along one axis. The street at zero runs through the middle.
    let centre = |index: i32| {
        let lot = index - side / 2;
        (lot + lot.div_euclid(LOTS_TO_A_STREET - 1) + 1) as f32 * LOT
    };
    let building = |index: i32| {
        let [x, z] = [centre(index % side), centre(index / side)];
        let downtown = (-((x - 120.0).powi(2) + (z - 500.0).powi(2)) / 430.0_f32.powi(2)).exp();
        let usual = 12.0 + (30.0 + 60.0 * downtown) * rng.f32();
        let height = usual + (25.0 + 270.0 * downtown) * rng.f32().powi(10);
        let [half_width, half_depth] = [(); 2].map(|()| LOT * (0.36 + 0.13 * rng.f32()));
        Building {
            low: [x - half_width, 0.0, z - half_depth],
            seed: rng.u32(..),
            high: [x + half_width, height, z + half_depth],
            crown: if height > 110.0 && rng.f32() < 0.4 { 1.0 } else { 0.0 },
        }
    };
    (0..count as i32).map(building).collect()
}

/// A pinhole camera, whose axes are unit vectors.
#[gexec::element]
pub(crate) struct Camera {
    eye: [f32; 3],
    /// The distance of the near plane. There is no far plane.
    near: f32,
    right: [f32; 3],
    /// The focal length in half widths of the picture.
    zoom_x: f32,
    up: [f32; 3],
    /// The focal length in half heights of the picture.
    zoom_y: f32,
    forward: [f32; 3],
    /// A building whose height is this share of its distance is drawn in the depth pass.
    occluder_size: f32,
}

impl Camera {
    /// Looks along the middle street towards the towers, for a picture of this `size`.
    pub(crate) fn over_the_avenue(size: [u32; 2]) -> Self {
        Self::new([2.0, 74.0, -340.0], [20.0, 92.0, 300.0], size)
    }

    /// Looks from `eye` at `target`, for a picture of this `size`.
    pub(crate) fn new(eye: [f32; 3], target: [f32; 3], size: [u32; 2]) -> Self {
        let forward = normalised([0, 1, 2].map(|axis| target[axis] - eye[axis]));
        let right = normalised(cross([0.0, 1.0, 0.0], forward));
        let (zoom_x, up) = (1.35, cross(forward, right));
        let zoom_y = zoom_x * size[0] as f32 / size[1] as f32;
        Self { eye, near: 0.5, right, zoom_x, up, zoom_y, forward, occluder_size: 0.06 }
    }

    /// Whether `point` is within the picture, hidden or not.
    #[cfg(test)]
    pub(crate) fn sees(&self, point: [f32; 3]) -> bool {
        let along =
            |axis: [f32; 3]| (0..3).map(|k| (point[k] - self.eye[k]) * axis[k]).sum::<f32>();
        let [x, y] = [along(self.right) * self.zoom_x, along(self.up) * self.zoom_y];
        x.abs().max(y.abs()) < along(self.forward)
    }
}

fn cross(a: [f32; 3], b: [f32; 3]) -> [f32; 3] {
    [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
}

fn normalised(vector: [f32; 3]) -> [f32; 3] {
    let length = vector.iter().map(|part| part * part).sum::<f32>().sqrt();
    vector.map(|part| part / length)
}
