/* The same two loops as openmp.c has. */

kernel void triad(global double *a, global const double *b, global const double *c, double scale) {
    const size_t i = get_global_id(0);
    a[i] = b[i] + scale * c[i];
}

/* Over the interior of a cube with sides of n. */
kernel void stencil(global double *next, global const double *now, ulong n) {
    const size_t i = (get_global_id(2) * n + get_global_id(1)) * n + get_global_id(0);
    next[i] = 0.4 * now[i] + 0.1 * (now[i - 1] + now[i + 1] + now[i - n] + now[i + n] +
                                    now[i - n * n] + now[i + n * n]);
}
