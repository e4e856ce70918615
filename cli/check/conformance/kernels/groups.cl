/* Nd-range kernels. */

/* Four numbers for each work-item, each with 8 bits for each dimension. */
kernel void describe_groups(global uint *out) {
    size_t item = 0;
    for (int d = 2; d >= 0; d--)
        item = item * get_global_size(d) + get_global_id(d) - get_global_offset(d);
    for (int field = 0; field < 4; field++)
        out[4 * item + field] = 0;
    for (uint d = 0; d < 3; d++) {
        out[4 * item] |= (uint)get_local_id(d) << 8 * d;
        out[4 * item + 1] |= (uint)get_group_id(d) << 8 * d;
        out[4 * item + 2] |= (uint)get_local_size(d) << 8 * d;
        out[4 * item + 3] |= (uint)get_num_groups(d) << 8 * d;
    }
}

kernel __attribute__((reqd_work_group_size(32, 1, 1))) void reverse(global uint *values) {
    local uint tile[32];
    local uint *own = tile + get_local_id(0);
    *own = values[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    values[get_global_id(0)] = tile[31 - get_local_id(0)];
}

/* Each group's sum and largest value, for a group of any size. */
kernel void reduce(global uint *out, global const uint *in, local uint *sums, local uint *largest) {
    const uint item = (uint)get_local_id(0);
    sums[item] = largest[item] = in[get_global_id(0)];
    for (uint step = 1; step < get_local_size(0); step *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (item % (2 * step) == 0 && item + step < get_local_size(0)) {
            sums[item] += sums[item + step];
            largest[item] = max(largest[item], largest[item + step]);
        }
    }
    if (item == 0) {
        out[2 * get_group_id(0)] = sums[0];
        out[2 * get_group_id(0) + 1] = largest[0];
    }
}

/* As `sample` in ranges.cl, with the index made from the group's. */
kernel void sample_groups(global uint *counts, global ulong *size) {
    const ulong i = get_group_id(0) * get_local_size(0) + get_local_id(0);
    if ((i & 0xFFFFF) == 5 && i == get_global_id(0))
        atomic_inc(&counts[i >> 20]);
    if (i == 0)
        *size = get_global_size(0);
}

/* It keeps so many values alive that a GPU has registers only for a smaller group. */
kernel void hungry(global uint *values, uint rounds) {
    uint state[96];
#pragma unroll
    for (uint i = 0; i < 96; i++)
        state[i] = values[get_global_id(0)] + i;
    for (uint round = 0; round < rounds; round++) {
#pragma unroll
        for (uint i = 0; i < 96; i++)
            state[i] = state[i] * 3 + state[(i + 1) % 96];
    }
    uint result = (uint)get_local_size(0);
#pragma unroll
    for (uint i = 0; i < 96; i++)
        result += state[i];
    values[get_global_id(0)] = result;
}
