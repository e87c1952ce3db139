// Flexible conjugate gradients (Notay, 2000): makes the correction conjugate to the last
// direction, and finds how far to go. The sums are its products with the residual, with what it
// drains, and with what the last direction drains.
fn conclude(sum: vec4f) {
    let earlier = progress[0].curvature;
    let memory = select(0.0, -sum.z / earlier, earlier > 0.0);
    let curvature = sum.y + memory * sum.z;
    progress[0].memory = memory;
    progress[0].curvature = curvature;
    progress[0].stride = select(0.0, sum.x / curvature, curvature > 0.0);
}
