fn emit(at: u32, item: u32, rank: u32) {
    output[at] = Origin(item, rank);
}
