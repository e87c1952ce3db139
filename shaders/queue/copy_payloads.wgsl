// Copies one word of one payload, or pads it. The job of an empty pop has no words.
let job = jobs[i / stride];
let at = i % stride;
var word = 0u;
if at < job.words && is_in_arena(job) {
    word = arena[job.offset + at];
}
payloads[i] = word;
