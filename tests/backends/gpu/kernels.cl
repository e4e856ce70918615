kernel void scale_and_add(global int *values, int factor, int addend) {
    const size_t i = get_global_id(0);
    values[i] = (int)((uint)values[i] * factor + addend);
}

kernel void count_visits(global uint *visits) {
    const size_t row = get_global_id(2) * get_global_size(1) + get_global_id(1);
    atomic_inc(&visits[row * get_global_size(0) + get_global_id(0)]);
}

kernel void note_groups(global uint *groups) {
    groups[get_global_id(1)] = (uint)(get_group_id(1) + get_num_groups(1));
}

kernel void reverse(global int *values, local int *scratch, uint count) {
    for (size_t i = get_local_id(0); i < count; i += get_local_size(0))
        scratch[i] = values[i];
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    for (size_t i = get_local_id(0); i < count; i += get_local_size(0))
        values[i] = scratch[count - 1 - i];
}
