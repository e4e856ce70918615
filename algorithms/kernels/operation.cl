/* What is being combined. Every program starts with this file and group.cl, and is given:
 *   WIDTH       the bits of an item, 32 or 64
 *   OPERATION   one of those below
 *   GROUP       the group size: 1 on a CPU, where one work-item loops over a long run
 *   ITEMS       how many items of a tile each work-item takes
 *
 * An `item` is what memory holds, and a `value` what is combined. The value 0 is always neutral. */
#define INTEGER_SUM 0
#define FLOATING_SUM 1
#define EXTREMUM 2 /* The largest rank, which serves the minimum and maximum of every type. */
#define COUNT 3

#define TILE (GROUP * ITEMS)

/* The bits of an `order` argument. */
#define SIGNED 1U
#define FLOATING 2U
#define REVERSED 4U

#if WIDTH == 32
typedef uint word;
#define INFINITY_BITS 0x7F800000U
#else
typedef ulong word;
#define INFINITY_BITS 0x7FF0000000000000UL
#endif
#define ALL_BITS (~(word)0)
#define SIGN_BIT ((word)1 << (WIDTH - 1))

#if OPERATION == FLOATING_SUM && WIDTH == 32
typedef float item;
#elif OPERATION == FLOATING_SUM
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef double item;
#else
typedef word item;
#endif

#if OPERATION == COUNT
typedef uint value;
#else
typedef item value;
#endif

static inline bool is_nan_bits(word bits) {
    return (bits & ~SIGN_BIT) > INFINITY_BITS;
}

static inline word flipped_bits(uint order) {
    return (order & SIGNED ? SIGN_BIT : 0) ^ (order & REVERSED ? ALL_BITS : 0);
}

/* An unsigned number that grows with the floating-point number of these bits. */
static inline word floating_rank(word bits) {
    return bits ^ (bits & SIGN_BIT ? ALL_BITS : SIGN_BIT);
}

#if OPERATION == EXTREMUM
static inline value combine(value a, value b) {
    return a > b ? a : b;
}

/* NaN has the highest rank in both directions. */
static inline value value_of(item bits, uint order) {
    const word floating = is_nan_bits(bits) ? ALL_BITS : floating_rank(bits) ^ flipped_bits(order);
    return order & FLOATING ? floating : bits ^ flipped_bits(order);
}

static inline item item_of(value rank, uint order) {
    if (!(order & FLOATING))
        return rank ^ flipped_bits(order);
    /* The neutral value stands for an infinity. */
    const word bits = combine(rank, floating_rank(SIGN_BIT | INFINITY_BITS)) ^ flipped_bits(order);
    return bits ^ (bits & SIGN_BIT ? SIGN_BIT : ALL_BITS);
}
#else
static inline value combine(value a, value b) {
    return a + b;
}

#define value_of(number, order) (number)
#define item_of(sum, order) (sum)
#endif
