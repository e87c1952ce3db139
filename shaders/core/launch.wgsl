// Turns a count of items into the arguments of an indirect dispatch.
let items = resolve(source[count.word], count);
let tiles = items / settings.tile + u32(items % settings.tile != 0u);
var groups = vec3(clamp(tiles, settings.least, settings.most), settings.y, settings.z);
if groups.x > settings.fold_past {
    groups = vec3(settings.fold_width, (groups.x - 1u) / settings.fold_width + 1u, 1u);
}
groups *= u32(gate != 0u);
arguments[0] = groups.x;
arguments[1] = groups.y;
arguments[2] = groups.z;
