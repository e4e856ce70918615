extern "C" __global__ void triad(double *a, const double *b, const double *c, double scale) {
    const size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    a[i] = b[i] + scale * c[i];
}
