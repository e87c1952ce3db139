// `offset + words` could wrap round, so it is never computed.
fn is_in_arena(job: Job) -> bool {
    return job.offset <= arena_len() && job.words <= arena_len() - job.offset;
}
