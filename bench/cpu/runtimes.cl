/* Ten kernels as they are written for GPUs. All take the same arguments: two arrays of floats in
 * [0, 1), an array of random indices below n, the result, and a size. */
#define ARGUMENTS                                                                                  \
    global const float *a, global const float *b, global const int *index, global float *out, int n
#define TILE 16
#define GROUP 256

kernel void tiled_product(ARGUMENTS) {
    local float left[TILE][TILE], right[TILE][TILE];
    const int x = get_local_id(0), y = get_local_id(1);
    const int column = get_global_id(0), row = get_global_id(1);
    float sum = 0;
    for (int start = 0; start < n; start += TILE) {
        left[y][x] = a[row * n + start + x];
        right[y][x] = b[(start + y) * n + column];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < TILE; k++)
            sum += left[y][k] * right[k][x];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    out[row * n + column] = sum;
}

kernel void tree_reduction(ARGUMENTS) {
    local float sums[GROUP];
    const int id = get_local_id(0), i = get_global_id(0);
    sums[id] = i < n ? a[i] : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int step = get_local_size(0) / 2; step > 0; step >>= 1) {
        if (id < step)
            sums[id] += sums[id + step];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (id == 0)
        out[get_group_id(0)] = sums[0];
}

kernel void scan(ARGUMENTS) {
    local float sums[GROUP];
    const uint id = get_local_id(0);
    sums[id] = a[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint step = 1; step < get_local_size(0); step *= 2) {
        const float before = id >= step ? sums[id - step] : 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        sums[id] += before;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    out[get_global_id(0)] = sums[id];
}

kernel void tiled_n_body(ARGUMENTS) {
    local float4 tile[GROUP];
    global const float4 *bodies = (global const float4 *)a;
    const int id = get_local_id(0);
    const float4 self = bodies[get_global_id(0)];
    float3 pull = 0;
    for (int start = 0; start < n; start += get_local_size(0)) {
        tile[id] = bodies[start + id];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < get_local_size(0); k++) {
            const float3 d = tile[k].xyz - self.xyz;
            const float inverse = rsqrt(d.x * d.x + d.y * d.y + d.z * d.z + 0.01f);
            pull += d * (tile[k].w * inverse * inverse * inverse);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    ((global float4 *)out)[get_global_id(0)] = (float4)(pull / n, 0);
}

kernel void histogram(ARGUMENTS) {
    local uint bins[GROUP];
    const int id = get_local_id(0);
    bins[id] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = get_global_id(0); i < n; i += get_global_size(0))
        atomic_inc(&bins[index[i] % GROUP]);
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_add((global uint *)out + id, bins[id]);
}

kernel void local_stencil(ARGUMENTS) {
    local float tile[TILE + 2][TILE + 2];
    const int x = get_local_id(0) + 1, y = get_local_id(1) + 1;
    const int pitch = n + 2, at = (get_global_id(1) + 1) * pitch + get_global_id(0) + 1;
    tile[y][x] = a[at];
    if (x == 1)
        tile[y][0] = a[at - 1];
    if (x == TILE)
        tile[y][TILE + 1] = a[at + 1];
    if (y == 1)
        tile[0][x] = a[at - pitch];
    if (y == TILE)
        tile[TILE + 1][x] = a[at + pitch];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[at] = 0.25f * (tile[y][x - 1] + tile[y][x + 1] + tile[y - 1][x] + tile[y + 1][x]);
}

kernel void exp_sin_pow(ARGUMENTS) {
    const int i = get_global_id(0);
    out[i] = exp(-a[i]) * sin(10 * b[i]) + pow(a[i] + 1, b[i]);
}

kernel void gather(ARGUMENTS) {
    const int i = get_global_id(0);
    if (i < n)
        out[i] = a[index[i]] * b[i];
}

kernel void triad(ARGUMENTS) {
    const size_t i = get_global_id(0);
    out[i] = a[i] + 3 * b[i];
}

kernel void bounded_loop(ARGUMENTS) {
    const int i = get_global_id(0);
    float x = a[i];
    for (int k = 0; k < n; k++)
        x = x * 0.99f + b[i];
    out[i] = x;
}
