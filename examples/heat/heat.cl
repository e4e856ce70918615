/* One explicit step of the heat equation. A row has `edge` points and a plane `edge` rows; the
 * range leaves out the outermost points, so every neighbour exists. */
kernel void diffuse(uint edge, float rate, global const float *restrict now,
                    global float *restrict next) {
    const size_t row = edge;
    const size_t plane = row * row;
    const size_t i = get_global_id(2) * plane + get_global_id(1) * row + get_global_id(0);
    const float around = now[i - 1] + now[i + 1] + now[i - row] + now[i + row] + now[i - plane] +
                         now[i + plane];
    next[i] = now[i] + rate * (around - 6 * now[i]);
}
