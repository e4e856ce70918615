// Both CUDA C++ and HIP.
struct mixed {
    char first;
    double rest[3];
};

// Unlike the portable kernel it adds BIAS, which shows which of the two ran.
extern "C" __global__ void scale_and_add(int *values, int factor, int addend) {
    const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    values[i] = values[i] * factor + addend + BIAS;
}

__global__ void sum(double *total, char a, short b, float c, mixed d, long long e) {
    *total = a + b + c + d.first + d.rest[2] + e;
}

namespace tiles {
__global__ void rotate(int *values, unsigned first_offset, unsigned second_offset) {
    extern __shared__ char local[];
    int *first = reinterpret_cast<int *>(local + first_offset);
    int *second = reinterpret_cast<int *>(local + second_offset);
    first[threadIdx.x] = values[threadIdx.x];
    second[threadIdx.x] = 1000;
    __syncthreads();
    values[threadIdx.x] = first[(threadIdx.x + 1) % blockDim.x] + second[threadIdx.x];
}
} // namespace tiles

__global__ void clear(int *value) {
    *value = 0;
}

__global__ void clear(float *value) {
    *value = 0;
}
