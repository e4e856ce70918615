// The kernels of tests/compiler/language/realistic and of this folder, as they are written in CUDA
// C.
#include <cuda_fp16.h>

extern "C" __global__ void __launch_bounds__(256)
    product(const float *__restrict__ A, const float *__restrict__ B, float *__restrict__ C,
            int n) {
    constexpr int TILE = 16;
    __shared__ float As[TILE][TILE], Bs[TILE][TILE];
    const int tx = threadIdx.x, ty = threadIdx.y;
    const int column = blockIdx.x * TILE + tx, row = blockIdx.y * TILE + ty;
    float sum = 0;
    for (int t = 0; t < n; t += TILE) {
        As[ty][tx] = A[row * n + t + tx];
        Bs[ty][tx] = B[(t + ty) * n + column];
        __syncthreads();
#pragma unroll
        for (int k = 0; k < TILE; ++k)
            sum += As[ty][k] * Bs[k][tx];
        __syncthreads();
    }
    C[row * n + column] = sum;
}

struct Potential {
    float cutoff_squared, repulsion, attraction;
    int neighbours;
};

extern "C" __global__ void forces(float4 *force, const float4 *position, const int *list,
                                  Potential p, unsigned atoms) {
    const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= atoms)
        return;
    const float4 here = position[i];
    float4 total = make_float4(0, 0, 0, 0);
    for (int j = 0; j < p.neighbours; j++) {
        const float4 there = position[list[j * (size_t)atoms + i]];
        const float x = here.x - there.x, y = here.y - there.y, z = here.z - there.z;
        const float r2 = x * x + y * y + z * z;
        if (r2 >= p.cutoff_squared)
            continue;
        const float inverse2 = 1 / r2, inverse6 = inverse2 * inverse2 * inverse2;
        const float f = inverse2 * inverse6 * (p.repulsion * inverse6 - p.attraction);
        total.x += x * f;
        total.y += y * f;
        total.z += z * f;
        total.w += inverse6 * (inverse6 - 1);
    }
    force[i] = total;
}

extern "C" __global__ void sparse(const float *__restrict__ values, const int *__restrict__ columns,
                                  const int *__restrict__ starts, const float *__restrict__ x,
                                  float *__restrict__ y) {
    constexpr int LANES = 8;
    extern __shared__ float partial[];
    const int t = threadIdx.x, lane = t & (LANES - 1);
    const int row = (blockIdx.x * blockDim.x + t) / LANES;
    float sum = 0;
    for (int j = starts[row] + lane; j < starts[row + 1]; j += LANES)
        sum += values[j] * x[columns[j]];
    partial[t] = sum;
    for (int width = LANES >> 1; width > 0; width >>= 1) {
        __syncthreads();
        if (lane < width)
            partial[t] += partial[t + width];
    }
    if (lane == 0)
        y[row] = partial[t];
}

extern "C" __global__ void butterfly(const float2 *from, float2 *to, int shift, int half) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= half)
        return;
    const int span = 1 << shift, k = i & (span - 1);
    float s, c;
    sincosf(-3.14159265f * k / span, &s, &c);
    const float2 u = from[i], a = from[i + half];
    const float2 v = make_float2(a.x * c - a.y * s, a.x * s + a.y * c);
    to += ((i - k) << 1) + k;
    to[0] = make_float2(u.x + v.x, u.y + v.y);
    to[span] = make_float2(u.x - v.x, u.y - v.y);
}

extern "C" __global__ void histogram(const unsigned *words, unsigned n, unsigned *totals) {
    __shared__ unsigned bins[256];
    for (unsigned i = threadIdx.x; i < 256; i += blockDim.x)
        bins[i] = 0;
    __syncthreads();
    for (unsigned i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
        const unsigned word = words[i];
        for (int byte = 0; byte < 4; byte++)
            atomicAdd(bins + (word >> 8 * byte & 255), 1);
    }
    __syncthreads();
    for (unsigned i = threadIdx.x; i < 256; i += blockDim.x)
        atomicAdd(totals + i, bins[i]);
}

extern "C" __global__ void scan_uint(const uint4 *in, uint4 *out) {
    extern __shared__ unsigned scratch[];
    const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    uint4 sums = in[i];
    sums.y += sums.x;
    sums.w += sums.z + sums.y;
    sums.z += sums.y;
    const int size = blockDim.x, at = threadIdx.x + size;
    scratch[at - size] = 0;
    scratch[at] = sums.w;
    for (int step = 1; step < size; step <<= 1) {
        __syncthreads();
        const unsigned other = scratch[at - step];
        __syncthreads();
        scratch[at] += other;
    }
    const unsigned earlier = scratch[at] - sums.w;
    out[i] = make_uint4(earlier, earlier + sums.x, earlier + sums.y, earlier + sums.z);
}

extern "C" __global__ void saxpy(float *y, const float *x, float a, int n) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        y[i] = a * x[i] + y[i] / 2;
}

extern "C" __global__ void lattice(const __half *from, __half *to, float *density, float rate,
                                   unsigned cells) {
    constexpr unsigned SIDE = 256, CELLS = SIDE * SIDE * SIDE;
    constexpr int cx[19] = {0, 1, -1, 0, 0, 0, 0, 1, -1, 1, -1, 0, 0, 1, -1, 1, -1, 0, 0};
    constexpr int cy[19] = {0, 0, 0, 1, -1, 0, 0, 1, -1, 0, 0, 1, -1, -1, 1, 0, 0, 1, -1};
    constexpr int cz[19] = {0, 0, 0, 0, 0, 1, -1, 0, 0, 1, -1, 1, -1, 0, 0, -1, 1, -1, 1};
    const unsigned n = blockIdx.x * blockDim.x + threadIdx.x;
    if (n >= cells)
        return;
    const unsigned x = n % SIDE, y = n / SIDE % SIDE, z = n / (SIDE * SIDE);
    float f[19], rho = 0, ux = 0, uy = 0, uz = 0;
#pragma unroll
    for (int q = 0; q < 19; q++) {
        const unsigned at =
            (x - cx[q]) % SIDE + SIDE * ((y - cy[q]) % SIDE + SIDE * ((z - cz[q]) % SIDE));
        f[q] = __half2float(from[q * CELLS + at]);
        rho += f[q];
        ux += cx[q] * f[q];
        uy += cy[q] * f[q];
        uz += cz[q] * f[q];
    }
    const float inverse = 1 / rho;
    ux *= inverse, uy *= inverse, uz *= inverse;
    const float rest = 1 - 1.5f * (ux * ux + uy * uy + uz * uz);
#pragma unroll
    for (int q = 0; q < 19; q++) {
        const float weight = q == 0 ? 1.f / 3 : q < 7 ? 1.f / 18 : 1.f / 36;
        const float along = 3 * (cx[q] * ux + cy[q] * uy + cz[q] * uz);
        const float settled = weight * rho * (rest + along + 0.5f * along * along);
        to[q * CELLS + n] = __float2half_rn(f[q] + rate * (settled - f[q]));
    }
    density[n] = rho;
}
