// What a `Wave` field adds to a program. `SELF_` stands for the field's name.

fn SELF_len() -> u32 {
    return SELF_jobs_len();
}

fn SELF_job(index: u32) -> SELF_jobs_item {
    return SELF_jobs[index];
}

fn SELF_dependency(job: SELF_jobs_item, index: u32) -> SELF_dependencies_item {
    return SELF_dependencies[job.first_dependency + index];
}
