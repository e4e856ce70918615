/* y = A x for a matrix in compressed rows, with LANES work-items to a row. */
#define LANES 8

__kernel void
sparse(__global const float * restrict values, __global const int * restrict columns,
       __global const int * restrict starts, __global const float * restrict x,
       __global float * restrict y, __local float *partial)
{
	int t = get_local_id(0);
	int lane = t & (LANES - 1);
	int row = get_global_id(0) / LANES;

	float sum = 0;
	for (int j = starts[row] + lane; j < starts[row + 1]; j += LANES)
		sum += values[j] * x[columns[j]];
	partial[t] = sum;

	for (int width = LANES >> 1; width > 0; width >>= 1) {
		barrier(CLK_LOCAL_MEM_FENCE);
		if (lane < width)
			partial[t] += partial[t + width];
	}
	if (lane == 0)
		y[row] = partial[t];
}
