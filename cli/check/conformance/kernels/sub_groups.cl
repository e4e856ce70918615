/* Needs sub-groups. */

/* Six numbers for each work-item. */
kernel void sub_groups(global uint *out) {
    const uint value = (uint)get_global_id(0) * 3 + 1;
    global uint *own = out + 6 * get_global_id(0);
    own[0] = (uint)get_group_id(0) * 1000 + get_sub_group_id();
    own[1] = get_sub_group_local_id();
    own[2] = get_sub_group_size();
    own[3] = sub_group_reduce_add(value);
    own[4] = sub_group_scan_inclusive_add(value);
    own[5] = sub_group_broadcast(value, 0);
}
