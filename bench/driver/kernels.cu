// The baselines of kernels.cl, as a CUDA programmer would write them.
extern "C" __global__ void triad(double *__restrict__ a, const double *__restrict__ b,
                                 const double *__restrict__ c, double scale, size_t count) {
    const size_t i = blockIdx.x * (size_t)blockDim.x + threadIdx.x;
    if (i < count)
        a[i] = b[i] + scale * c[i];
}

extern "C" __global__ void add(double *a, const double *b, const double *c) {
    const size_t i = blockIdx.x * (size_t)blockDim.x + threadIdx.x;
    a[i] += b[i] + c[i];
}
