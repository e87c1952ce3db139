// Combines a chunk's totals with those of the chunks before it, of which there are none at first.
var total = later[i];
if i < earlier_len() {
    total = op_combine(earlier[i], total);
}
output[i] = total;
