kernel void triad(global double *a, global const double *b, global const double *c, double scale) {
    const size_t i = get_global_id(0);
    a[i] = b[i] + scale * c[i];
}

kernel void stencil(global double *a, global const double *b, int side, double scale) {
    const int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
    if (x < 1 || y < 1 || z < 1 || x >= side - 1 || y >= side - 1 || z >= side - 1)
        return;
    const int i = (z * side + y) * side + x;
    a[i] = b[i] + scale * (b[i - 1] + b[i + 1] + b[i - side] + b[i + side] + b[i - side * side] +
                           b[i + side * side]);
}
