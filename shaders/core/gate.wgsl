// Opens a gate if the gate round it is open and its condition holds.
let is_equal = resolve(source[count.word], count) == settings.compared;
opened[0] = u32(gate != 0u && is_equal != (settings.negated != 0u));
