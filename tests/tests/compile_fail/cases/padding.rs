#[gexec::element]
struct Event {
    // error: `Event` has padding after its field `kind`
    kind: u32,
    time: u64,
}

#[gexec::element]
#[repr(align(16))]
struct Point {
    x: f32,
    // error: `Point` has padding after its field `y`
    y: f32,
}

fn main() {}
