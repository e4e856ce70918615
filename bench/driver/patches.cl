/* One stage of a step on one patch. Its result depends on every stage before it. */
kernel void advance(global float *to, global const float *from, int iterations) {
    float x = from[get_global_id(0)];
    for (int k = 0; k < iterations; k++)
        x = sqrt(fma(x, x, 1.0f));
    to[get_global_id(0)] = x;
}
