// Carrying the prediction back shows twice its error (Selle et al., An Unconditionally Stable
// MacCormack Method, 2008). The result stays within the values that it came from.
let path = path_through(vec3i(xyz));
let origin = source_at(path.behind);
// Where the step is too long to follow the flow, the estimate would only add energy.
let trust = saturate(2.0 - path.bend);
let value = origin.value + 0.5 * trust * (source[i] - predicted_at(path.ahead));
// The limiter would hide a NaN from `watch.wgsl`, and compilers keep only tests of its bits.
let exponent = Bits(0x7f800000u);
let is_finite = (bitcast<Bits>(source[i]) & exponent) != exponent;
corrected[i] = select(source[i], clamp(value, origin.least, origin.most), is_finite);
