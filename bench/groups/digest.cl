/* Sums a hash of each result's bits and place. */
__kernel void digest(__global const uint *y, __global const ulong *v, __global uint *sum) {
    uint own = 0;
    for (uint i = get_global_id(0); i < ELEMENTS; i += get_global_size(0)) {
        const ulong bits = (v[i] + y[i] * 0x9E3779B97F4A7C15UL) * (2 * i + 1);
        own += (uint)bits ^ (uint)(bits >> 32);
    }
    atomic_add(sum, own);
}
