#pragma OPENCL FP_CONTRACT OFF
#define HASH(x) hash = (hash ^ (ulong)(x) ^ hash >> 29) * 0x100000001b3ul
/* Adding 0 takes the sign from a zero. */
#define TAME(T, x) (rint(clamp(x, (T)(-4000), (T)(4000)) * (T)(16)) * (T)(0.0625f) + (T)(0))
#ifdef GENERIC
#define XOR_EITHER(T, condition, first, second, x)                                                 \
    *(condition ? (generic T *)&first : (generic T *)&second) ^= x
#else
#define XOR_EITHER(T, condition, first, second, x)                                                 \
    if (condition)                                                                                 \
        first ^= x;                                                                                \
    else                                                                                           \
        second ^= x
#endif
