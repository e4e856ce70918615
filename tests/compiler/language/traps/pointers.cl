#include "record.h"

typedef struct {
    int2 ends;
} span;

int length_of(int bias, span *whole) {
    return bias + whole->ends.y - whole->ends.x;
}

uint sum_of(global uint values[], local int *more, int *absent) {
    return values[0] + values[1] + *more + !absent + get_global_id(1);
}

global const short *halves_of(global const uchar *bytes) {
    return bytes;
}

#define POINT(pointer) words = pointer

kernel void uncast(PARAMETERS) {
    START;
    global const int4 *vectors = in, *next = vectors + 1;
    PUT(vectors[item].y ^ next[item].x);
    global const int *words;
    words = item % 2 ? vectors : next;
    PUT(words[item]);
    POINT(&in[8]);
    PUT(*words);
    global const ushort(*rows)[4] = in;
    PUT(rows[item][3]);
    const span fixed = {(int2)(1, item)};
    volatile local int shared[8];
    const int own = get_local_id(1) * 4 + get_local_id(0);
    shared[own] = item;
    PUT(length_of(2, &fixed));
    PUT(sum_of(words, shared + own, 0));
    PUT(halves_of(in)[item]);
    ushort bits[2] = {0x3c00};
    vstore_half((float)item, 1, bits);
    PUT_REAL(vload_half(0, bits) + vload_half(1, bits));
    int factor = 2, product = item * factor;
    factor = product + 1;
    PUT(factor);
}
