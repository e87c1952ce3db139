// Carrying the prediction back shows twice its error (Selle et al., An Unconditionally Stable
// MacCormack Method, 2008). The result stays within the values that it came from.
let path = path_through(vec3i(xyz));
let origin = source_at(path.behind);
let value = origin.value + 0.5 * (source[i] - predicted_at(path.ahead));
// `clamp` would hide a NaN.
corrected[i] = select(select(value, origin.most, value > origin.most), origin.least, value < origin.least);
