/* Range kernels: none observes its group. */

#define AT(dimension) (get_global_id(dimension) - get_global_offset(dimension))

#define LINEAR_INDEX ((AT(2) * get_global_size(1) + AT(1)) * get_global_size(0) + AT(0))

/* A number that tells the index, so that a second visit or a wrong one shows. */
uint index_mark(void) {
    const ulong x = get_global_id(0);
    return (uint)(x + (x >> 32) * 7 + get_global_id(1) * 1009 + get_global_id(2) * 100003 +
                  get_work_dim());
}

size_t linear_index(void) {
    return LINEAR_INDEX;
}

kernel void affine(global uint *y, global const uint *x, uint a, uint b) {
    const size_t i = get_global_id(0);
    y[i] = a * x[i] + b;
}

kernel void visit(global uint *cells) {
    atomic_add(&cells[LINEAR_INDEX], index_mark());
}

/* Its helper must see the size that was asked for, even if that rules out padding. */
kernel void visit_by_helper(global uint *cells) {
    atomic_add(&cells[linear_index()], index_mark());
}

/* For ranges too large to store: counts the indices whose low 20 bits are 5, and keeps the size. */
kernel void sample(global uint *counts, global ulong *size) {
    const ulong i = get_global_id(0);
    if ((i & 0xFFFFF) == 5)
        atomic_inc(&counts[i >> 20]);
    if (i == get_global_size(0) - 1)
        *size = i + 1;
}

kernel void scalars(global long *out, char a, uchar b, short c, ushort d, int e, uint f, long g,
                    ulong h, float i, global const int *absent) {
    out[0] = a;
    out[1] = b;
    out[2] = c;
    out[3] = d;
    out[4] = e;
    out[5] = f;
    out[6] = g;
    out[7] = (long)h;
    out[8] = (long)(i * 4);
    out[9] = absent ? 0 : 1;
}

/* Work that takes time in proportion to `rounds`. */
kernel void churn(global uint *values, uint rounds) {
    uint value = values[get_global_id(0)];
    for (uint round = 0; round < rounds; round++)
        value = (value ^ (value >> 7)) * 2654435761u + round;
    values[get_global_id(0)] = value;
}
