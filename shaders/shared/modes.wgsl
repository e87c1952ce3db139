// The values of `MODE`, which says where a scan gets the total of all before a tile or a chunk.

// One workgroup takes the whole input, in order.
const SERIAL = 0u;
// From the earlier tiles of this same dispatch.
const CHAINED = 1u;
// There is none: the tile's own total goes into `totals`.
const TOTALS = 2u;
// From `totals`, which have been scanned meanwhile.
const OFFSETS = 3u;
