/* Ways to step a field of `nx` by `ny` cells. Each reads `from` and writes `to`. */
#define FIELD uint nx, uint ny, global const uint *from, global uint *to

static uint blend(uint centre, uint west, uint east, uint south, uint north) {
    return 3 * centre + 5 * west + 7 * east + 11 * south + 13 * north + 1;
}

kernel void interior(FIELD) {
    const size_t i = get_global_id(0) + nx * get_global_id(1);
    to[i] = blend(from[i], from[i - 1], from[i + 1], from[i - nx], from[i + nx]);
}

static uint around(uint nx, uint ny, global const uint *from, uint x, uint y) {
    return blend(from[y * nx + x], from[y * nx + (x + nx - 1) % nx], from[y * nx + (x + 1) % nx],
                 from[(y + ny - 1) % ny * nx + x], from[(y + 1) % ny * nx + x]);
}

kernel void periodic(FIELD) {
    const uint x = get_global_id(0), y = get_global_id(1);
    to[y * nx + x] = around(nx, ny, from, x, y);
}

kernel void periodic_by_choice(FIELD) {
    const int x = get_global_id(0), y = get_global_id(1);
    const int south = y == 0 ? ny - 1 : y - 1, north = y == ny - 1 ? 0 : y + 1;
    to[y * nx + x] = blend(from[y * nx + x], 0, 0, from[south * nx + x], from[north * nx + x]);
}

kernel void flat(FIELD) {
    const uint i = get_global_id(0);
    to[i] = around(nx, ny, from, i % nx, i / nx);
}

/* It puts its index together again from the coordinates. */
kernel void flat_rebuilt(FIELD) {
    const uint x = get_global_id(0) % nx, y = get_global_id(0) / nx;
    to[y * nx + x] = around(nx, ny, from, x, y);
}

/* Nine components one after the other, each of which comes from another neighbour. */
kernel void pull(FIELD) {
    const uint x = get_global_id(0), y = get_global_id(1);
    for (uint q = 0; q < 9; q++) {
        const uint source = (y + ny + 1 - q / 3) % ny * nx + (x + nx + 1 - q % 3) % nx;
        to[q * nx * ny + y * nx + x] = 3 * from[q * nx * ny + source] + q;
    }
}

kernel void push(FIELD) {
    const uint x = get_global_id(0), y = get_global_id(1);
    for (uint q = 0; q < 9; q++) {
        const uint target = (y + ny + 1 - q % 3) % ny * nx + (x + nx + 1 - q / 3) % nx;
        to[q * nx * ny + target] = 3 * from[q * nx * ny + y * nx + x] + q;
    }
}

kernel void interleaved(FIELD) {
    const uint x = get_global_id(0), y = get_global_id(1);
    for (uint q = 0; q < 3; q++)
        to[(y * nx + x) * 3 + q] = 3 * from[((y + ny + 1 - q) % ny * nx + x) * 3 + q] + q;
}

/* Its neighbours' rows are written by two parts. */
kernel void push_interleaved(FIELD) {
    const uint x = get_global_id(0), y = get_global_id(1);
    for (uint q = 0; q < 3; q++)
        to[((y + ny + 1 - q) % ny * nx + x) * 3 + q] = 3 * from[(y * nx + x) * 3 + q] + q;
}

/* The red cells of `to`, from its own black ones. */
kernel void red_black(FIELD) {
    const uint x = get_global_id(0), y = get_global_id(1);
    if ((x + y) % 2)
        to[y * nx + x] = around(nx, ny, to, x, y) + from[y * nx + x];
}

/* Its rows are along the range's first dimension. */
kernel void transposed(FIELD) {
    const uint y = get_global_id(0), x = get_global_id(1);
    to[y * nx + x] = around(nx, ny, from, x, y);
}

/* Groups of 8 by 4, which know their place in the whole range. */
kernel void tiles(FIELD) {
    local uint tile[4][8];
    const uint u = get_local_id(0), v = get_local_id(1);
    const uint x = get_group_id(0) * 8 + u, y = get_group_id(1) * 4 + v;
    tile[v][u] = around(nx, ny, from, x, y);
    barrier(CLK_LOCAL_MEM_FENCE);
    to[y * nx + x] = tile[3 - v][7 - u] + get_num_groups(1) + get_global_id(1);
}

kernel void count_residues(global const uint *words, global uint *counts) {
    atomic_inc(&counts[words[get_global_id(0)] % 16]);
}

kernel void look_up(global const uint *table, global uint *words) {
    words[get_global_id(0)] = table[words[get_global_id(0)]];
}
