// C = A * B for square matrices whose side is a multiple of TILE.
#ifndef TILE
#define TILE 16
#endif
#define AT(matrix, row, column) matrix[(row) * n + (column)]

__kernel __attribute__((reqd_work_group_size(TILE, TILE, 1)))
void product(__global const float *restrict A, __global const float *restrict B,
             __global float *restrict C, const int n)
{
    __local float As[TILE][TILE], Bs[TILE][TILE];
    const int tx = get_local_id(0), ty = get_local_id(1);
    const int column = get_group_id(0) * TILE + tx;
    const int row = get_group_id(1) * TILE + ty;

    float sum = 0.0f;
    for (int t = 0; t < n; t += TILE) {
        As[ty][tx] = AT(A, row, t + tx);
        Bs[ty][tx] = AT(B, t + ty, column);
        barrier(CLK_LOCAL_MEM_FENCE);
        #pragma unroll
        for (int k = 0; k < TILE; ++k)
            sum = mad(As[ty][k], Bs[k][tx], sum);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    AT(C, row, column) = sum;
}
