// Each place fetches the item that claimed it, so no two items are ever mixed.
let claim = claims[i];
if claim != 0u {
    output[i] = items[claim - 1u];
}
