//! glam's types as elements and fields.

use gexec::prelude::*;
use gexec::{Result, WgslType};
use gexec_tests::*;
use glam::{IVec2, Mat2, Mat3A, Mat4, Quat, UVec3, Vec2, Vec3, Vec3A, Vec4};

#[test]
fn each_type_has_its_twin_in_both_versions() {
    macro_rules! twins {
        ($($rust:ident $wgsl:literal)*) => {$(
            assert_eq!(WgslType::of::<glam::$rust>().to_string(), $wgsl);
            assert_eq!(WgslType::of::<glam033::$rust>(), WgslType::of::<glam::$rust>());
        )*};
    }
    twins! {
        Vec2 "vec2<f32>" Vec3 "vec3<f32>" Vec3A "vec3<f32>" Vec4 "vec4<f32>" Quat "vec4<f32>"
        IVec2 "vec2<i32>" IVec3 "vec3<i32>" IVec4 "vec4<i32>"
        UVec2 "vec2<u32>" UVec3 "vec3<u32>" UVec4 "vec4<u32>"
        Mat2 "mat2x2<f32>" Mat3A "mat3x3<f32>" Mat4 "mat4x4<f32>"
    }
}

#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable, GStruct)]
struct Body {
    turn: Quat,
    squeeze: Mat2,
    position: Vec3,
    mass: f32,
    normal: Vec3A,
    // WGSL would put it in the fourth word of `normal`.
    age: u32,
    _padding: u32,
    uv: Vec2,
    cell: UVec3,
    _cell: u32,
    tile: IVec2,
    _tile: [u32; 2],
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable, GStruct)]
struct Camera {
    placement: Mat4,
    normals: Mat3A,
}

#[test]
fn fields_are_where_wgsl_looks_for_them() {
    let step = "
        var body = bodies[i];
        body.position = (camera.placement * vec4(body.position, 1.0)).xyz * body.mass;
        body.normal = camera.normals * body.normal;
        body.uv = body.squeeze * body.uv;
        body.turn = vec4(-body.turn.xyz, body.turn.w);
        body.cell += body.age;
        body.tile = -body.tile;
        bodies[i] = body;";
    #[derive(Clone, Copy, GLayout)]
    struct World {
        bodies: GBuffer<Body>,
        camera: GUniform<Camera>,
    }
    let camera = Camera {
        placement: Mat4::from_translation(Vec3::new(1.0, 2.0, 3.0)),
        normals: Mat3A::from_cols_array(&std::array::from_fn(|at| at as f32)),
    };
    let bodies = [1, 2, 3].map(|n| Body {
        turn: Quat::from_rotation_y(n as f32),
        squeeze: Mat2::from_cols_array(&[1.0, 2.0, 3.0, n as f32]),
        position: Vec3::new(4.0, 5.0, n as f32),
        mass: 2.0,
        normal: Vec3A::new(1.0, n as f32, -2.0),
        age: n,
        uv: Vec2::new(0.5, 7.0),
        cell: UVec3::new(10, 20, 30),
        tile: IVec2::new(-1, n as i32),
        ..Body::zeroed()
    });
    let expected = bodies.map(|body| Body {
        position: camera.placement.transform_point3(body.position) * body.mass,
        normal: camera.normals * body.normal,
        uv: body.squeeze * body.uv,
        turn: body.turn.conjugate(),
        cell: body.cell + body.age,
        tile: -body.tile,
        ..body
    });
    on_both_paths(|region| {
        let world = World { bodies: region.upload(&bodies)?, camera: region.uniform(camera)? };
        run(region, GProgram::<(), World>::each("step", |l| l.bodies, step)?, world)?;
        assert_eq!(read(region, world.bodies)?, expected);
        Ok(())
    });
}

#[test]
fn stock_programs_take_them() {
    let shears = Vec::from_iter((0..8).map(|at| {
        let mut shear = Mat3A::IDENTITY;
        shear.col_mut(at % 3)[(at + 1) % 3] = at as f32;
        shear
    }));
    let products = stock::running(&shears, Mat3A::IDENTITY, |a, b| a * b);
    let points = [Vec3A::X, Vec3A::NEG_Y, Vec3A::new(1.0, 2.0, 3.0)];
    on_both_paths(|region| {
        let gpu = region.gpu();
        let multiply = scan::by(Operator::new("a * b", Mat3A::IDENTITY)).inclusive();
        assert_eq!(multiply.apply(gpu, &shears)?, products);
        assert_eq!(compact("x.y >= 0.0").apply(gpu, &points[..])?, [points[0], points[2]]);
        let sum = reduce::by(Operator::new("a + b", Vec4::ZERO));
        assert_eq!(sum.apply(gpu, &[Vec4::X, Vec4::ONE])?, [Vec4::new(2.0, 1.0, 1.0, 1.0)]);
        Ok(())
    });
}

#[test]
fn a_buffer_of_packed_vectors_of_three_is_refused() -> Result<()> {
    let program = GProgram::<(), GBuffer<Vec3>>::each("move", |l| *l, "data[i] += 1.0;");
    assert_error(program, &["stride of 12 bytes in Rust and 16 in WGSL"]);
    Ok(())
}
