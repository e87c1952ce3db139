#[gexec::element]
// error: only a struct can be an element
enum Either {
    Left,
}

// error: `#[gexec::element]` takes no arguments
#[gexec::element(rename = "Other")]
struct Renamed(u32);

#[gexec::element]
// error: a generic element cannot be checked for padding
struct Pair<T>(T, T);

#[gexec::element]
// error: a WGSL struct needs at least one field
struct Empty;

fn main() {}
