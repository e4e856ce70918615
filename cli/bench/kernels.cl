/* The kernels of `yoke bench`. REAL is the widest floating type that the device has, and
 * CHAIN_BYTES the size of the independent sums that keep its arithmetic units busy. */
#ifdef HAS_FP64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

/* The same as bench_pattern on the host. */
uint pattern(uint index) {
    const uint bits = index * 2654435761u;
    return bits ^ (bits >> 15);
}

/* Small whole numbers, so that every result below is exact. */
kernel void seed(global REAL *x, global REAL *y) {
    const size_t i = get_global_id(0);
    x[i] = (REAL)(pattern((uint)i) & 1023u);
    y[i] = (REAL)(pattern((uint)i) >> 22);
}

#define STREAM(name, expression)                                                                   \
    kernel void name(global REAL *restrict out, global const REAL *restrict x,                     \
                     global const REAL *restrict y, float scale) {                                 \
        const size_t i = get_global_id(0);                                                         \
        out[i] = expression;                                                                       \
    }

STREAM(copy, x[i])
STREAM(mul, scale * x[i])
STREAM(add, x[i] + y[i])
STREAM(triad, x[i] + scale * y[i])

/* The factor and the term are 1, which the compiler cannot know. */
#define PEAK(name, type, chains)                                                                   \
    kernel void name(global float *out, type factor, type term, int steps) {                       \
        const size_t i = get_global_id(0);                                                         \
        type sums[chains];                                                                         \
        _Pragma("unroll") for (int j = 0; j < chains; j++) sums[j] = (type)((int)(i & 255) + j);   \
        for (int round = 0; round < steps / ROUND_STEPS; round++) {                                \
            _Pragma("unroll") for (int k = 0; k < ROUND_STEPS; k++) {                              \
                _Pragma("unroll") for (int j = 0; j < chains; j++) {                               \
                    sums[j] = sums[j] * factor + term;                                             \
                }                                                                                  \
            }                                                                                      \
        }                                                                                          \
        type total = 0;                                                                            \
        _Pragma("unroll") for (int j = 0; j < chains; j++) total += sums[j];                       \
        out[i] = (float)total;                                                                     \
    }

PEAK(fp32, float, CHAIN_BYTES / 4)
#ifdef HAS_FP64
PEAK(fp64, double, CHAIN_BYTES / 8)
#endif

kernel void count(global uint *counter) {
    counter[0] += 1;
}

/* The second word is pattern(1), so this is 0. But Yoke cannot tell which words are used. */
size_t hidden_zero(global const uint *words) {
    return words[1] - pattern(1);
}

kernel void count_somewhere(global uint *words) {
    words[hidden_zero(words)] += 1;
}

kernel void copy_words(global uint *out, global const uint *words) {
    const size_t i = get_global_id(0);
    out[i] = words[i + hidden_zero(words)];
}

/* Each line of 32 words names the next. With a power of two of lines, they form one cycle. */
kernel void link_lines(global uint *lines, uint mask) {
    const size_t i = get_global_id(0);
    lines[32 * i] = ((uint)i * 1664525u + 1013904223u) & mask;
}

kernel void chase(global uint *place, global const uint *lines, int hops) {
    uint line = place[0];
    for (int hop = 0; hop < hops; hop++)
        line = lines[32 * (size_t)line];
    place[0] = line;
}

/* The burn-in's arithmetic is chaotic, so one wrong bit changes the end, and all bits keep
 * switching. Items with the same seed run on different units, and must all repeat what the first
 * launch recorded. */
#define BURN(name, type, chains)                                                                   \
    kernel void name(global uint *first_results, global uint *errors, uint offset, int steps,      \
                     int records) {                                                                \
        const uint seed = (uint)(get_global_id(0) % 251);                                          \
        type x[chains];                                                                            \
        _Pragma("unroll") for (int j = 0; j < chains; j++) x[j] = (type)(seed + 3 * j) / 1024;     \
        for (int round = 0; round < steps / ROUND_STEPS; round++) {                                \
            _Pragma("unroll") for (int k = 0; k < ROUND_STEPS; k++) {                              \
                _Pragma("unroll") for (int j = 0; j < chains; j++) {                               \
                    x[j] = x[j] * x[j] - (type)1.9f;                                               \
                }                                                                                  \
            }                                                                                      \
        }                                                                                          \
        uint digest = 0;                                                                           \
        _Pragma("unroll") for (int j = 0; j < chains; j++) digest += as_uint((float)x[j]);         \
        if (records)                                                                               \
            first_results[offset + seed] = digest;                                                 \
        else if (first_results[offset + seed] != digest)                                           \
            atomic_inc(&errors[0]);                                                                \
    }

BURN(burn_fp32, float, CHAIN_BYTES / 4)
#ifdef HAS_FP64
BURN(burn_fp64, double, CHAIN_BYTES / 8)
#endif

uint4 words_after(ulong place, uint passes) {
    const uint word = passes * (pattern((uint)place) | 1u);
    return (uint4)(word, 0u - word, word, 0u - word);
}

/* Checks what the pass before left, and writes other bits. */
kernel void burn_memory(global uint4 *words, global uint *errors, ulong first, uint passes) {
    const ulong place = first + get_global_id(0);
    if (any(words[place] != words_after(place, passes)))
        atomic_inc(&errors[1]);
    words[place] = words_after(place, passes + 1);
}

/* One explicit step of the heat equation on a square whose edge is held at 0. */
kernel void heat(global REAL *restrict next, global const REAL *restrict now, uint side) {
    const size_t x = get_global_id(0);
    const size_t y = get_global_id(1);
    const size_t i = y * side + x;
    REAL value = 0;
    if (x > 0 && y > 0 && x + 1 < side && y + 1 < side)
        value = now[i] + (now[i - 1] + now[i + 1] + now[i - side] + now[i + side] - 4 * now[i]) *
                             (REAL)0.125f;
    next[i] = value;
}

/* The softened pull of all bodies on each. A body is its place and its mass. */
kernel void nbody(global float4 *restrict pulls, global const float4 *restrict bodies, int count,
                  float softening) {
    const size_t i = get_global_id(0);
    const float4 self = bodies[i];
    float x = 0, y = 0, z = 0;
    for (int j = 0; j < count; j++) {
        const float4 other = bodies[j];
        const float dx = other.x - self.x, dy = other.y - self.y, dz = other.z - self.z;
        const float nearness = native_rsqrt(softening + dx * dx + dy * dy + dz * dz);
        const float strength = other.w * nearness * nearness * nearness;
        x += strength * dx;
        y += strength * dy;
        z += strength * dz;
    }
    pulls[i] = (float4)(x, y, z, 0.0f);
}
