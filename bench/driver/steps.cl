/* A leapfrog step of independent oscillators is kick, drift, force, kick. */
kernel void kick(global double *v, global const double *a, double dt) {
    const size_t i = get_global_id(0);
    v[i] += 0.5 * dt * a[i];
}

kernel void drift(global double *x, global const double *v, double dt) {
    const size_t i = get_global_id(0);
    x[i] += dt * v[i];
}

kernel void force(global double *a, global const double *x, double stiffness) {
    const size_t i = get_global_id(0);
    a[i] = -stiffness * x[i];
}

/* The same step, fused by hand. */
kernel void leapfrog(global double *restrict x, global double *restrict v,
                     global double *restrict a, double dt, double stiffness) {
    const size_t i = get_global_id(0);
    const double half_way = v[i] + 0.5 * dt * a[i];
    x[i] += dt * half_way;
    a[i] = -stiffness * x[i];
    v[i] = half_way + 0.5 * dt * a[i];
}

/* Over arrays with one more cell at each end. */
kernel void smooth(global float *to, global const float *from) {
    const size_t i = get_global_id(0) + 1;
    to[i] = 0.25f * (from[i - 1] + from[i + 1]) + 0.5f * from[i];
}
