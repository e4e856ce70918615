/* All take (to, from, value). The first five touch only their own item of either array. */
#define KERNEL(name) kernel void name(global uint *to, global const uint *from, uint value)

static size_t item(void) {
    return ((get_global_id(2) - get_global_offset(2)) * get_global_size(1) + get_global_id(1) -
            get_global_offset(1)) * get_global_size(0) + get_global_id(0) - get_global_offset(0);
}

KERNEL(scale) {
    to[get_global_id(0)] = from[get_global_id(0)] * 3 + value;
}

KERNEL(add) {
    to[get_global_id(0)] += from[get_global_id(0)] + value;
}

KERNEL(real) {
    const size_t i = get_global_id(0);
    to[i] ^= as_uint((float)(from[i] >> 9) * 0.37f + (float)value);
}

KERNEL(bounded) {
    const uint i = get_global_id(0);
    if (i < value)
        to[i] = to[i] * 5 + from[i];
}

KERNEL(box) {
    to[item()] = to[item()] * 7 + from[item()] + value + get_work_dim() + get_global_id(1) * 11 +
                 get_global_id(2) * 13;
}

/* With a value of 0 it is like those above. */
KERNEL(shift) {
    to[get_global_id(0)] += from[get_global_id(0) + value];
}

KERNEL(spread) {
    to[2 * get_global_id(0)] -= from[get_global_id(0)] ^ value;
}

KERNEL(narrow) {
    ((global uchar *)to)[get_global_id(0)] += (uchar)(from[get_global_id(0)] + value);
}

KERNEL(gather) {
    to[get_global_id(0)] += from[to[get_global_id(0)] % 64] + value;
}

KERNEL(tally) {
    atomic_add(&to[get_global_id(0) % 7], from[get_global_id(0)] + value);
}

KERNEL(mirror) {
    local uint tile[16];
    tile[get_local_id(0)] = from[get_global_id(0)] + get_group_id(0) * value + get_num_groups(0);
    barrier(CLK_LOCAL_MEM_FENCE);
    to[get_global_id(0)] += tile[get_local_size(0) - 1 - get_local_id(0)];
}
