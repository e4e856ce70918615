// The baselines of kernels.cl, as a CUDA programmer would write them.
extern "C" __global__ void triad(double *__restrict__ a, const double *__restrict__ b,
                                 const double *__restrict__ c, double scale, size_t count) {
    const size_t i = blockIdx.x * (size_t)blockDim.x + threadIdx.x;
    if (i < count)
        a[i] = b[i] + scale * c[i];
}

extern "C" __global__ void add_scaled(double *a, const double *b, const double *c, float scale) {
    const size_t i = blockIdx.x * (size_t)blockDim.x + threadIdx.x;
    a[i] += b[i] + scale * c[i];
}

extern "C" __global__ void add(double *a, const double *b, const double *c) {
    const size_t i = blockIdx.x * (size_t)blockDim.x + threadIdx.x;
    a[i] += b[i] + c[i];
}

// The baselines of patches.cl: for one patch, and merged by hand for the patch blockIdx.y of a
// list.
__device__ static void advance_cell(float *to, const float *from, int iterations) {
    const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    float x = from[i];
    for (int k = 0; k < iterations; k++)
        x = sqrtf(fmaf(x, x, 1.0f));
    to[i] = x;
}

extern "C" __global__ void advance(float *to, const float *from, int iterations) {
    advance_cell(to, from, iterations);
}

extern "C" __global__ void advance_all(float *const *to, const float *const *from, int iterations) {
    advance_cell(to[blockIdx.y], from[blockIdx.y], iterations);
}

// The baselines of steps.cl.
__device__ static size_t item() {
    return blockIdx.x * (size_t)blockDim.x + threadIdx.x;
}

extern "C" __global__ void kick(double *v, const double *a, double dt) {
    v[item()] += 0.5 * dt * a[item()];
}

extern "C" __global__ void drift(double *x, const double *v, double dt) {
    x[item()] += dt * v[item()];
}

extern "C" __global__ void force(double *a, const double *x, double stiffness) {
    a[item()] = -stiffness * x[item()];
}

extern "C" __global__ void smooth(float *to, const float *from) {
    const size_t i = item() + 1;
    to[i] = 0.25f * (from[i - 1] + from[i + 1]) + 0.5f * from[i];
}
