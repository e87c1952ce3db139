let exposed = exposure[0] * mix(textureLoad(light, xy, 0), tent(xy), 0.25).rgb;
// A filmic curve: dark tones are a little compressed, and bright ones approach white.
let toned = exposed * (exposed + 0.035) / (exposed * (exposed + 0.42) + 0.075);
textureStore(picture, xy, vec4(pow(toned, vec3(1.0 / 2.2)), 1.0));
