// Notes how many jobs each job waits for, and makes the roots ready.
let dependencies = jobs[i].dependency_count;
atomicStore(&unfinished_dependencies[i], dependencies);
if dependencies == 0u {
    add_ready(i, 1);
}
