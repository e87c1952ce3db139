// Combines a chunk's totals with those of the chunks before it, of which there are none at first.
// If `IS_CARRY`, there is one earlier total, which comes before each of the chunk's.
var total = op_identity();
@if(IS_CARRY) if earlier_len() > 0u {
    total = earlier[0];
}
@if(!IS_CARRY) if i < earlier_len() {
    total = earlier[i];
}
if i < later_len() {
    total = op_combine(total, later[i]);
}
output[i] = total;
