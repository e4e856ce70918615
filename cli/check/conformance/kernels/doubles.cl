/* Needs fp64. */

kernel void doubles(global double *values, global double *sum, double a) {
    const size_t i = get_global_id(0);
    values[i] = a * values[i] + sqrt((double)(i * i));
    atomic_add_double(sum, 1.0 + 0x1p-30);
}
