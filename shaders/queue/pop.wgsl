// Pops into a buffer. An item's index is its ticket, which keeps the order and needs no atomic.
var item: queue_item;
var status = EMPTY;
if i < queue_len() {
    item = queue_peek(i);
    status = DONE;
}
items[i] = item;
statuses[i] = status;
if i == 0u {
    atomicStore(&queue_state[0].pops, item_count());
}
