// Pushes a buffer in order, and reports what does not fit as overflow.
queue_place(i, items[i]);
if i == 0u {
    atomicStore(&queue_state[0].pushes, item_count());
    queue_report_overflow(min(item_count(), queue_MOST_TICKETS));
}
