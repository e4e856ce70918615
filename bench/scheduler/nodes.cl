kernel void diffuse(uint nx, global const float *from, global float *to) {
    const size_t i = get_global_id(0) + nx * get_global_id(1);
    to[i] = 0.2f * (from[i] + from[i - 1] + from[i + 1] + from[i - nx] + from[i + nx]);
}

/* A short launch between the long ones, as boundary conditions are. */
kernel void mirror_sides(uint nx, global float *field) {
    const size_t row = nx * get_global_id(0);
    field[row] = field[row + 1];
    field[row + nx - 1] = field[row + nx - 2];
}

kernel void smooth(uint nx, global const double *from, global double *to) {
    const size_t i = get_global_id(0) + nx * get_global_id(1);
    to[i] = 0.25 * (from[i - 1] + from[i + 1] + from[i - nx] + from[i + nx]);
}

kernel void ghosts(uint to_first, uint to_stride, uint from_first, uint from_stride,
                   global double *to, global const double *from) {
    const size_t i = get_global_id(0);
    to[to_first + i * to_stride] = from[from_first + i * from_stride];
}

kernel void add_scaled(global const float *x, global float *y) {
    y[get_global_id(0)] += 0.5f * x[get_global_id(0)];
}
