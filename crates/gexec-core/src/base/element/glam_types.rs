//! glam's types as elements. `Mat3` is left out: WGSL pads its columns, as `Mat3A` does.

use super::{GStruct, Shape, WgslType};

macro_rules! glam_elements {
    ($glam:ident) => {
        elements! {
            $glam::Vec2 => Shape::Vector("f32", 2),
            $glam::Vec3 => Shape::Vector("f32", 3),
            $glam::Vec3A => Shape::Vector("f32", 3),
            $glam::Vec4 => Shape::Vector("f32", 4),
            $glam::IVec2 => Shape::Vector("i32", 2),
            $glam::IVec3 => Shape::Vector("i32", 3),
            $glam::IVec4 => Shape::Vector("i32", 4),
            $glam::UVec2 => Shape::Vector("u32", 2),
            $glam::UVec3 => Shape::Vector("u32", 3),
            $glam::UVec4 => Shape::Vector("u32", 4),
            $glam::Quat => Shape::Vector("f32", 4),
            $glam::Mat2 => Shape::Matrix { columns: 2, rows: 2 },
            $glam::Mat3A => Shape::Matrix { columns: 3, rows: 3 },
            $glam::Mat4 => Shape::Matrix { columns: 4, rows: 4 },
        }
    };
}

#[cfg(feature = "glam")]
glam_elements!(glam);
#[cfg(feature = "glam-033")]
glam_elements!(glam033);
