// The number that `count` describes, given the counter word `raw` that it points at. `per` is
// zero where the host knows the number, and then `bound` holds it.
fn resolve(raw: u32, count: Count) -> u32 {
    if count.per == 0u {
        return count.bound;
    }
    return min(raw, count.bound) * count.times / count.per;
}
