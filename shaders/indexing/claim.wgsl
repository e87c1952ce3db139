// Of the items that name one place, the last gets it. An unclaimed place holds 0.
let index = indices[i];
if index < claims_len() {
    atomicMax(&claims[index], i + 1u);
}
