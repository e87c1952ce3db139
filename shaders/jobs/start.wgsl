// Makes the roots ready.
if jobs[i].dependency_count == 0u {
    add_ready(i, 1);
}
