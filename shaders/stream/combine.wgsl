// Combines a chunk's totals with those of the chunks before it, of which there are none at first.
// If `IS_CARRY`, there is one earlier total, which comes before each of the chunk's.
let at = select(i, 0u, IS_CARRY);
var total = op_identity();
if at < earlier_len() {
    total = earlier[at];
}
if i < later_len() {
    total = op_combine(total, later[i]);
}
output[i] = total;
