// Hashes that are bijections, so that keys are equal exactly if their hashes are.

// The shifts and factors are those of the finaliser of Appleby's MurmurHash3.
fn hash_of_word(key: u32) -> u32 {
    let once = (key ^ (key >> 16u)) * 0x85ebca6bu;
    let twice = (once ^ (once >> 13u)) * 0xc2b2ae35u;
    return twice ^ (twice >> 16u);
}

// The high word chooses the bucket, so it depends on the whole key.
fn hash_of_pair(key: vec2u) -> vec2u {
    return vec2(key.x, hash_of_word(key.y ^ hash_of_word(key.x)));
}
