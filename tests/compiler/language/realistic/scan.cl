/* The exclusive sums of each group's stretch of the input, four values to a work-item. */
#define DEFINE_SCAN(T)                                                                             \
    inline T earlier_##T(T value, __local T *scratch) {                                            \
        const int size = get_local_size(0), at = get_local_id(0) + size;                           \
        scratch[at - size] = 0;                                                                    \
        scratch[at] = value;                                                                       \
        for (int step = 1; step < size; step <<= 1) {                                              \
            barrier(CLK_LOCAL_MEM_FENCE);                                                          \
            const T other = scratch[at - step];                                                    \
            barrier(CLK_LOCAL_MEM_FENCE);                                                          \
            scratch[at] += other;                                                                  \
        }                                                                                          \
        return scratch[at] - value;                                                                \
    }                                                                                              \
                                                                                                   \
    __kernel void scan_##T(__global const T##4 *in, __global T##4 *out, __local T *scratch) {      \
        const T##4 own = in[get_global_id(0)];                                                     \
        T##4 sums = own;                                                                           \
        sums.odd += sums.even;                                                                     \
        sums.zw += sums.y;                                                                         \
        out[get_global_id(0)] = (T##4)(0, sums.xyz) + earlier_##T(sums.w, scratch);                \
    }

DEFINE_SCAN(uint)
