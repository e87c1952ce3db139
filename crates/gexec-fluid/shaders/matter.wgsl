// The extinction per cell of path, and how solid the cell is.
const OPACITY = 40.0;

let extinction = OPACITY * appearance(vec3i(xyz)).a / longest_side();
textureStore(matter, xyz, vec4(min(extinction, 16.0), saturate(obstacles[i]), 0.0, 0.0));
