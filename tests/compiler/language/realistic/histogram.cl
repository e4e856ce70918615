#pragma OPENCL EXTENSION cl_khr_local_int32_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_global_int32_base_atomics : enable

#define BINS 256
#define FOR_SHARE(i, n) for (uint i = get_local_id(0); i < (n); i += get_local_size(0))

void count(volatile __local uint *bins, uchar4 bytes) {
    atom_inc(bins + bytes.s0);
    atom_inc(bins + bytes.s1);
    atom_inc(bins + bytes.s2);
    atom_inc(bins + bytes.s3);
}

__kernel void histogram(__global const uint *words, uint n, __global uint *totals) {
    __local uint bins[BINS];
    FOR_SHARE(i, BINS) bins[i] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint i = get_global_id(0); i < n; i += get_global_size(0))
        count(bins, as_uchar4(words[i]));
    barrier(CLK_LOCAL_MEM_FENCE);
    FOR_SHARE(i, BINS) atom_add(&totals[i], bins[i]);
}
