/* A five-point stencil on a periodic field. Its integers make every device's bits the same. */
kernel void blend(uint nx, uint ny, global const uint *from, global uint *to) {
    const size_t x = get_global_id(0), y = get_global_id(1);
    const size_t west = x ? x - 1 : nx - 1, east = x + 1 < nx ? x + 1 : 0;
    const size_t south = y ? y - 1 : ny - 1, north = y + 1 < ny ? y + 1 : 0;
    to[y * nx + x] = 3 * from[y * nx + x] + 5 * from[y * nx + west] + 7 * from[y * nx + east] +
                     11 * from[south * nx + x] + 13 * from[north * nx + x];
}

kernel void scatter(uint nx, global uint *to) {
    const size_t i = get_global_id(1) * nx + get_global_id(0);
    to[i] = (uint)i * 2654435761u;
}
