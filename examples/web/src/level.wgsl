var node: u32;
work_pop(&node);
depths[node] = loop_iteration();
for (var child = 2u * node + 1u; child < min(2u * node + 3u, depths_len()); child++) {
    work_push(child);
}
