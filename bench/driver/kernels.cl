kernel void triad(global double *restrict a, global const double *restrict b,
                  global const double *restrict c, double scale) {
    const size_t i = get_global_id(0);
    a[i] = b[i] + scale * c[i];
}

kernel void add_scaled(global double *a, global const double *b, global const double *c,
                       float scale) {
    const size_t i = get_global_id(0);
    a[i] += b[i] + scale * c[i];
}

kernel void add(global double *a, global const double *b, global const double *c) {
    const size_t i = get_global_id(0);
    a[i] += b[i] + c[i];
}
