// The light that each cell sends to the eye, times its extinction so that it can be interpolated.
let extinction = textureLoad(matter, xyz, 0).x;
var light = vec3(0.0);
if extinction > 1e-4 {
    let colour = appearance(vec3i(xyz)).rgb;
    let centre = vec3f(xyz) + 0.5;
    let to_sun = depth_along(centre + 0.5 * look.sun, look.sun, 1e9, 1.06);
    let to_sky = depth_along(centre, vec3(0.0, 1.0, 0.0), 0.15 * longest_side(), 1.3);
    // The second term stands for light that has scattered many times, and taken on the colour.
    let sun = 0.7 * exp(-1.5 * to_sun) + 0.11 * colour * exp(-0.3 * to_sun);
    let glow = select(0.6, 0.0, look.field == DYE || look.field == DENSITY);
    light = colour * (SUN * sun + SKY * (0.1 + 0.7 * exp(-0.8 * to_sky)) + glow);
}
textureStore(radiance, xyz, vec4(light * extinction, 0.0));
