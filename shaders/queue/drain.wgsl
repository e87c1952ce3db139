// Pops as many items as `items` is long, which is no more than the queue has.
items[i] = queue_peek(i);
if i == 0u {
    atomicStore(&queue_state[0].pops, item_count());
}
