// Carrying the prediction back shows twice its error (Selle et al., An Unconditionally Stable
// MacCormack Method, 2008). The result stays within the values that it came from.
let path = path_through(vec3i(xyz));
let origin = source_at(path.behind);
// Where the step is too long to follow the flow, the estimate would only add energy.
let trust = saturate(2.0 - path.bend);
let value = origin.value + 0.5 * trust * (source[i] - predicted_at(path.ahead));
// `clamp` would hide a NaN.
corrected[i] = select(select(value, origin.most, value > origin.most), origin.least, value < origin.least);
