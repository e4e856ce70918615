/* Stencils on a cube of side n, or on a square with as many cells. Edges are left alone. */
kernel void five_points(global const float *from, global float *to, int n) {
    const int x = get_global_id(0), y = get_global_id(1), i = x + n * y;
    if (x > 0 && y > 0 && x < n - 1 && y < n - 1)
        to[i] = 0.2f * (from[i] + from[i - 1] + from[i + 1] + from[i - n] + from[i + n]);
}

bool is_inside(int n) {
    const int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
    return x > 0 && y > 0 && z > 0 && x < n - 1 && y < n - 1 && z < n - 1;
}

int cell(int n) {
    return get_global_id(0) + n * (get_global_id(1) + n * get_global_id(2));
}

kernel void seven_points(global const double *from, global double *to, int n) {
    const int i = cell(n);
    if (is_inside(n))
        to[i] = 0.4 * from[i] + 0.1 * (from[i - 1] + from[i + 1] + from[i - n] + from[i + n] +
                                       from[i - n * n] + from[i + n * n]);
}

kernel void all_neighbours(global const double *from, global double *to, int n) {
    if (!is_inside(n))
        return;
    double sum = 0;
    for (int z = -1; z <= 1; z++)
        for (int y = -1; y <= 1; y++)
            for (int x = -1; x <= 1; x++)
                sum += from[cell(n) + x + n * (y + n * z)];
    to[cell(n)] = sum / 27;
}

__attribute__((reqd_work_group_size(32, 8, 1))) kernel void tiled(global const float *from,
                                                                  global float *to, int n) {
    local float tile[10][34];
    const int x = get_local_id(0), y = get_local_id(1);
    const int left = get_group_id(0) * 32 - 1, top = get_group_id(1) * 8 - 1;
    for (int i = x + 32 * y; i < 340; i += 256)
        tile[i / 34][i % 34] =
            from[clamp(left + i % 34, 0, n - 1) + n * clamp(top + i / 34, 0, n - 1)];
    barrier(CLK_LOCAL_MEM_FENCE);
    to[get_global_id(0) + n * get_global_id(1)] =
        0.25f * (tile[y][x + 1] + tile[y + 2][x + 1] + tile[y + 1][x] + tile[y + 1][x + 2]);
}
