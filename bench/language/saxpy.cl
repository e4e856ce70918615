/* Little work for each index, so the entry's own cost shows. */

kernel void saxpy(global float *y, global const float *x, float a) {
    const size_t i = get_global_id(0);
    y[i] = a * x[i] + y[i] / 2;
}

size_t own_index(void) {
    return get_global_id(0);
}

kernel void saxpy_by_helper(global float *y, global const float *x, float a) {
    const size_t i = own_index();
    y[i] = a * x[i] + y[i] / 2;
}
