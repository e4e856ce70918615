extern "C" __global__ void triad(double *a, const double *b, const double *c, double scale) {
    const size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    a[i] = b[i] + scale * c[i];
}

extern "C" __global__ void stencil(double *a, const double *b, int side, double scale) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    const int z = blockIdx.z * blockDim.z + threadIdx.z;
    if (x < 1 || y < 1 || z < 1 || x >= side - 1 || y >= side - 1 || z >= side - 1)
        return;
    const int i = (z * side + y) * side + x;
    a[i] = b[i] + scale * (b[i - 1] + b[i + 1] + b[i - side] + b[i + side] + b[i - side * side] +
                           b[i + side * side]);
}
