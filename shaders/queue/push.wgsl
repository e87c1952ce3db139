// Pushes a buffer. An item's index is its ticket, which keeps the order and needs no atomic.
statuses[i] = select(FULL, DONE, queue_place(i, items[i]));
if i == 0u {
    atomicStore(&queue_state[0].pushes, item_count());
}
