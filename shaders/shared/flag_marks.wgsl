// An item is marked where its flag in `marks` is not zero. A mark is 0 or 1.

fn marks_at(at: u32) -> u32 {
    return u32(marks[at] != 0u);
}

fn marks_at_quad(quad: u32) -> array<u32, 4> {
    let four = marks_load4(quad);
    return array(u32(four[0] != 0u), u32(four[1] != 0u), u32(four[2] != 0u), u32(four[3] != 0u));
}
