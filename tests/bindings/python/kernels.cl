typedef float real;
typedef struct {
    char tag;
    double mass;
} particle;

kernel void saxpy(real a, global const real *x, global real *y) {
    const size_t i = get_global_id(0);
    y[i] += a * x[i];
}

/* It does not say that it only reads `from`. */
kernel void copy(global int *to, global int *from) {
    to[get_global_id(0)] = from[get_global_id(0)];
}

kernel void running_sum(global int *to, global const int *from, int n) {
    for (int i = 0; i < n; i++)
        to[i] += from[i];
}

kernel void integers(char a, uchar b, short c, ushort d, int e, uint f, long g, ulong h,
                     global long *out) {
    out[0] = a, out[1] = b, out[2] = c, out[3] = d, out[4] = e, out[5] = f, out[6] = g, out[7] = h;
}

kernel void reals(float a, double b, global double *out) {
    out[0] = a, out[1] = b;
}

kernel void vectors(float3 v, float2 z, global float3 *out, global float2 *pairs) {
    out[0] = v;
    pairs[0] += z;
}

kernel void wide(global double8 *x) {
    x[get_global_id(0)] *= 2;
}

kernel void weigh(particle extra, global particle *all) {
    all[get_global_id(0)].mass += extra.mass + extra.tag;
}

kernel void place(global int *out, int width) {
    const size_t x = get_global_id(0), y = get_global_id(1);
    out[y * width + x] = 10 * y + x;
}

kernel void reverse_groups(global int *x, local int *scratch) {
    const size_t i = get_local_id(0);
    scratch[i] = x[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    x[get_global_id(0)] = scratch[get_local_size(0) - 1 - i];
}

kernel void optional(global const int *maybe, global int *out) {
    out[0] = maybe ? maybe[0] : -1;
}

/* On the host it runs until the application sets flag[0], and sets flag[1] meanwhile. */
kernel void spin(volatile global int *flag) {
    while (!flag[0])
        flag[1] = 1;
}
