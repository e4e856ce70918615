#include "record.h"

#pragma OPENCL EXTENSION cl_khr_fp64 : enable

#define PUT2(v) (PUT((v).x), PUT((v).y))
#define PUT4(v) PUT((v).x + 100L * (v).y + 10000L * (v).z + 1000000L * (v).w)

#define JOIN(a, b) a##b
#define VECTOR(type, n) JOIN(type, n)
#define REALS VECTOR(REAL, WIDTH)
#define CORNER 4, 3, 2, 1
#define LISTED (5, 6, 7, 8)
#define make_float4 (float4)
#define BUILD(type, values) (type) values
#define PAIR(type, ...) (type)(__VA_ARGS__)
#define LARGER(a, b) ((a) > (b) ? (a) : (b))

typedef float4 quad;
typedef float real;

struct mixed {
    float a;
    double4 b;
    char3 c;
};

constant float2 roots[] = {(float2)(1, 0), (float2)(0, 1), {2, 3}, (float2)(4)};
constant int most = LARGER(2, 3);

float4 twice(float4 v) {
    return (float4)(v.lo + v.lo, v.hi * 2);
}

/* The prelude has a helper of this name, which would be the better match. */
float2 quotient(float2 a, float2 b) {
    return a - b;
}

#define UNIT (float2)(0, 1)

kernel void literals(PARAMETERS) {
    START;
    float4 v = (float4)(1, 2, 3, item);
    PUT4(v);
    v = (quad)(item, 3, 2, 1);
    PUT4(v);
    v = (REALS)(1, item, 1, 2);
    PUT4(v);
    v = (VECTOR(float, 4))(CORNER);
    PUT4(v);
    v = (float4)LISTED;
    PUT4(v);
    v = make_float4(9, 8, item, 6);
    PUT4(v);
    v = BUILD(float4, (2, 4, 6, 8));
    PUT4(v);
    v = (float4)(PAIR(float2, 1, 2), (float2)(item));
    PUT4(v);
    v = (float4)((float3)(1, (float2)(2, 3)), 4) + (float4){1, 1, 2, 2} + (quad)item;
    PUT4(twice(v));
    PUT((int4)(1, 2, 3, 4).z);
    PUT2(quotient(v.xy, UNIT.y));
    int steps = 0;
    PUT((real)(steps++, steps + item));
    PUT2(roots[item % 4] + (float)most);
    PUT(sizeof(float3) + 100 * sizeof(struct mixed) + 100000 * sizeof(char3));
    PUT(__alignof__(double16) + 1000 * vec_step(int3) + 10000 * vec_step(v) + vec_step(int));
    const int4 less = v < 4.5f;
    PUT4(less);
    PUT4(!less);
    PUT4(less && (int4)(0, 1, 2, 3));
    PUT4((less || item % 2) + (item < 5));
    PUT(sizeof(convert_double2(v.xy) == 1) + 100 * sizeof((char2)(1) > (char2)(2)));
    bool flag = item & 1;
    PUT4((int4)(flag));
    PUT4((int4)flag);
    PUT4((int4) true);
    PUT4((int4)(true));
    PUT4((int4)(item > 3));
    const float4 chosen = v > 3 ? v : -v;
    PUT4(chosen);
    PUT4(LARGER(v, (float4)(4)));
    PUT4((less & (int4)(1, -2, 3, -4) ? 1 : 2));
    PUT4((v.x > 1 ? v : v.wzyx));
    uchar4 bytes = (uchar4)(200, 100, 3, item);
    bytes += bytes;
    PUT4(bytes << 9);
    bytes >>= (uchar4)(8, 9, 10, 11);
    PUT4(bytes);
    int4 counted = -less;
    PUT4(counted);
    counted++;
    counted *= 7;
    counted %= 5;
    PUT4(~counted / 2);
    volatile float4 kept = v;
    kept = v + 1;
    v = kept;
    PUT4(v);
    PUT4(((global const uchar4 *)in)[item]);
    PUT4(as_uchar4(((global const int *)in)[item]));
}

/* Members with the names of swizzles. */
typedef struct {
    float xx, xy;
    int2 lo, hi;
    float4 v;
} tensor;

#define BUMP(place) place += 1
#define FIRST_TWO(v) v.s01

kernel void swizzles(PARAMETERS) {
    START;
    int16 all = (int16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, item);
    PUT4(all.sfA3b);
    PUT4(all.hi.odd);
    PUT(all.even.hi.lo.y + 100 * all.sF + 10000 * all.Sa + sizeof(all.s012));
    int4 v = all.s0123;
    v.xy = v.yx;
    PUT4(v);
    v.wzyx = v;
    PUT4(v);
    v.odd += (int2)(10, 20);
    v.even = 5;
    v.zw <<= 33;
    (v.xw) *= 2;
    PUT4(v);
    v.s23.y = 7;
    v.xyz.yz.s0++;
    BUMP(v.yz);
    FIRST_TWO(v) -= FIRST_TWO(all);
    PUT4(v);
    all.lo.hi.even = v.xx;
    PUT4(all.s4567);
    PUT4((item & 1 ? v.xxyy : v.wwzz));
    PUT2(max(v.xy, v.zw).yx);
    int3 three = v.xyz;
    three.lo = three.zy;
    PUT(three.x + 100 * three.y + 10000 * three.hi.x);
    tensor t = {1, 2, (int2)(3, 4), (int2)(5, 6), (float4)(7, 8, 9, item)}, *p = &t;
    t.xy += t.v.xy.y + p->xx;
    p->lo.x = t.hi.hi + p->hi.lo;
    t.v.hi = t.v.xy + t.xy;
    p[0].v.xy.x = 1;
    PUT4(t.v);
    PUT2(t.lo);
    PUT2(convert_int4(t.v).lo);
    PUT4(shuffle(all, (uint4)(item, 17, 2, 31)));
    PUT4(shuffle2(v, all.lo.lo, (uint4)(item, 7, 0, 12)));
}

#define GIVE return
#define TIMES *
#define make_pair (int2)
#define ON_BOTH(function, a, b) (function(a, b))

int2 pair_from(int first) {
    GIVE (int2)(first, 2);
}

kernel void hidden_literals(PARAMETERS) {
    START;
    const int2 pair = pair_from(item);
    PUT(pair.x);
    PUT((3 TIMES (int2)(item, 2)).x);
    PUT(ON_BOTH(make_pair, item, 2).x + 100 * ON_BOTH((int2), item, 2).x);
    PUT(ON_BOTH(min, (int2)(item, 2), (pair)).x);
    PUT(((__typeof__(pair))(item, 2)).x);
}
