fn store_velocity(component: u32, at: u32, value: f32) {
    if component == 0u {
        velocity_x[at] = value;
    } else if component == 1u {
        velocity_y[at] = value;
    } else {
        velocity_z[at] = value;
    }
}
