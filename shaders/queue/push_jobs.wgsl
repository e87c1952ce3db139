// Pushes the jobs whose payloads lie within the arena.
let job = jobs[i];
var status = BAD_PAYLOAD;
if is_in_arena(job) {
    status = select(FULL, DONE, queue_try_push(job));
}
statuses[i] = status;
