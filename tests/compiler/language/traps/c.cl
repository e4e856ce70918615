#include "place.h"
#include "record.h"

#pragma OPENCL EXTENSION cl_khr_fp64 : enable

#if defined(__cplusplus) || defined(__CUDACC__) || defined(__CUDA_ARCH__) || __OPENCL_VERSION__ < 120
#error "this isn't OpenCL C"
#endif
#if 0
Prose that isn't code, with a stray { in it.
#endif

#define COUNT 3
#define BIG (1 << COUNT << 2)
#define HALF(x) ((x) / COUNT % BIG)
#if BIG != 32 || HALF(300) != 4
#error "shifts and divisions in conditions"
#endif
#define APPLY(a, operation, b) ((a)operation(b))

#define STEP(counter) {counter += get_local_size(0);}

kernel void strides(PARAMETERS) {
    START;
    int negative = -100 - item;
    uint new = 0xfffffffe;
    long wide = 0xffffffff;
    uchar byte = 254;
    float real = 0.5f;
    global const ulong *place = (global const ulong *)in;
    for (int turn = 0; turn < 3; turn++, negative += get_global_size(0), real += get_local_size(1))
        PUT(negative);
    new += get_global_size(0);
    wide += get_global_size(2);
    place += get_local_size(0);
    STEP(byte) STEP(new) STEP(*&wide)
    negative += get_global_size(0) - 9 >> 33;
    PUT(negative);
    PUT(new);
    PUT(wide);
    PUT(byte);
    PUT(*place);
    PUT_REAL(real);
}

kernel void scalars(PARAMETERS) {
    START;
    const int many = 33 + item;
    PUT(1u << many);
    PUT(1u << 33);
    PUT(-256 >> many);
    PUT(1L << (many + 31));
    PUT(3 + item << many - 1 >> 1);
    PUT((uchar)in[item] << many);
    PUT(APPLY(5, <<, many));
    uint word = 0x12345678;
    PUT(word <<= many);
    PUT(word >>= item & 1 ? many : 64);
    uchar byte = 3;
    PUT(byte <<= 34);
    volatile long wide = -5;
    wide >>= many + 32;
    PUT(wide);
    int table[BIG / 2] = {0};
    PUT(sizeof table);
    table[word % 16] = 100;
    table[word % 16] /= item + 1;
    table[word % 16] %= many;
    PUT(table[word % 16]);
    float mean = 3;
    double2 means = (double2)(0, -1);
    mean /= item % 2;
    means /= (uint)item % 2;
    PUT(isinf(mean) + 10 * isnan(means.x) + 100 * isinf(means.y));
    PUT(sizeof(pown(mean, 2.0)) + sizeof(ldexp(mean, 2.0)));
    PUT(mul24(-item, get_local_size(0)));
    PUT(mad24(get_local_id(0), 2, -99));
    PUT(mul24(0x10000u, 0x8000 + get_local_id(0)));
    PUT(-7 / (item + 2) * 100 + -7 % (item + 2));
    PUT(-7 / (uint)(item + 2));
    PUT_REAL(item / 4.0f / 2 + item / 4);
    PUT(signbit(trunc(-0.001 * in[item])) + 2 * signbit(rint(-0.001 * in[item])));
    PUT(rint(item - 20.5) + 100 * convert_long_rte(item * 0.5));
    PUT_REAL(trunc(item * 3e7 + 0.25));
    const double2 rounded = convert_double2(convert_float2((double2)(0.1, 0.3) * (item + 1)));
    ((global double2 *)record)[100] = rounded;
    char plain = in[item] | 128;
    signed char spelled = plain;
    PUT(plain + max(plain, (char)spelled));
    PUT(CHAR_MIN);
    PUT(abs(-item) - 1 > 0);
    PUT(abs(INT_MIN + 1 + item));
    PUT(sizeof('a') + 10 * sizeof(item < 3) + 100 * sizeof(!item));
    PUT('\377');
    PUT(sizeof(long) + 10 * sizeof(size_t) + 100 * sizeof(bool));
    PUT(__OPENCL_C_VERSION__ >= CL_VERSION_1_2 && __ENDIAN_LITTLE__);
    PUT(WIDTH + SWITCHED_ON + sizeof(REAL));
    PUT(isinf(INFINITY) + isnan(NAN) + isinf(HUGE_VAL) + (MAXFLOAT == FLT_MAX));
    PUT(as_int(M_PI_F) ^ as_int(M_E_F) ^ as_int(FLT_EPSILON) ^ as_int(FLT_MIN) ^ as_int(FLT_MAX));
    PUT(as_long(M_SQRT1_2) ^ as_long(M_LN10) ^ as_long(DBL_MAX) ^ as_long(DBL_EPSILON));
    PUT(LONG_MIN + UINT_MAX + SHRT_MIN + DBL_MANT_DIG + FLT_MIN_EXP);
    PUT(ULONG_MAX >> 1 == LONG_MAX);
}

typedef enum { RED, GREEN = 3, BLUE } colour;
enum state { IDLE, BUSY };

typedef struct body {
    float mass;
    struct point {
        int x, y;
    } at;
    enum kind { ROCK, GAS } kind;
    int history[4];
} body;

union both {
    float real;
    uint bits;
};

constant body sun = {.kind = GAS, .at = {.y = 7, .x = 6}, .mass = 2};
const constant int by_colour[] = {[BLUE] = 9, [RED] = 4, 5};
constant float bounds[] = {-INFINITY, 1, 0.5};
constant int size = 3;
constant float pace = 0.5f, squared = pace * pace;
constant float paces[] = {squared, 2 * pace};

static inline int new(int class, int delete);
static inline int new(int class, int delete) {
    int this = class, template = delete, and = 1, not = 2, namespace = 3;
    return this * template + and + not + namespace;
}

int no_value(global long *place) {
    *place += 1;
}

int sometimes(int n) {
    if (n >= 0)
        return n;
    else if (n < 0)
        return -n;
}

void copy_bytes(void *restrict to, const void *from, int count) {
    char *target = to;
    const char *source = from;
    for (int i = 0; i < count; i++)
        target[i] = source[i];
}

int sum_of(const int values[static 2], struct point extra) {
    return values[0] + values[1] + extra.x - extra.y;
}

int jumps(int n) {
    int total = 0;
    switch (n % 3) {
    case 0:
        total++;
        const int length = 2;
        int twice = 2 * n, *place = &total, later;
        *place += twice + length;
    case 1:
        later = 5;
        total += later;
        break;
    default:
        total = -1;
    }
    if (n > 20)
        goto end;
    const float scaled = n * 0.5f;
    total += scaled;
end:
    return total;
}

/* Names that CUDA has, or that are the user's own here. */
#define shared 3
#define device 4
float rsqrtf(float x) {
    return x + shared + device;
}

kernel void plain_c(PARAMETERS) {
    START;
    PUT(new(item, 3));
    colour shade = item % 2 + 3;
    shade++;
    enum state now = IDLE;
    now |= 1;
    enum kind matter = ROCK + 1;
    PUT(shade + 10 * now + 100 * matter + 1000 * sizeof shade);
    body moon = {.history[2] = item, .at.y = 2, .mass = item, .history[0] = 8, .at.x = 1};
    PUT(moon.history[0] + 10 * moon.history[1] + 100 * moon.history[2] + 10000 * moon.kind);
    PUT(moon.at.x + 10 * moon.at.y + 100 * moon.mass);
    PUT(sun.at.x + 10 * sun.at.y + 100 * sun.kind + 1000 * sun.mass + sun.history[item % 4]);
    PUT(by_colour[item % 5] + 100 * sizeof by_colour);
    PUT(bounds[item % size] < 0.75f);
    struct point corner = (struct point){.y = item, .x = 1};
    moon = (body){1.5, {2, 3}};
    const int pair[2] = {get_global_id(0), 2.5f};
    PUT(sum_of(pair, (struct point){corner.y, moon.at.y}));
    const float narrowed[] = {item, 0.1, 1L << 40};
    PUT_REAL(narrowed[item % 3]);
    union both pun = {.bits = 0x3fc00000};
    PUT_REAL(pun.real);
    int copy = 0;
    copy_bytes(&copy, &item, sizeof copy);
    PUT(copy);
    global const void *anything = in + 4 * item, *nothing = NULL;
    global const int *number = anything;
    PUT(*number + (nothing == NULL) + (anything != 0) + !nothing + (number == anything));
    PUT(*(global const short *)anything);
    global long *none = (void *)0;
    PUT(none ? 1 : 2);
    PUT(1);
    no_value(record - 1);
    PUT(sometimes(item - 20));
    PUT(jumps(item));
    PUT(rsqrtf(item));
    const int threadIdx = 1, blockDim = 2, warpSize = 3;
    _Bool flag = item;
    PUT(threadIdx + blockDim + warpSize + flag + sizeof(included_once));
    int total = 0;
#pragma unroll COUNT
    for (int i = 0; i < item; i++)
        total += i;
    PUT(total);
    for (int i = 0; i < 2; i++) {
        __const int i = item;
        PUT_REAL(paces[i % 2]);
    }
}
