/* `long long` has 128 bits, and so has an expression with a literal such as 5ULL. */
#include <record.h>

#define PUT_BOTH(value) (PUT(value), PUT((value) >> 64))

typedef unsigned long long wide;

constant wide table[3] = {7, (wide)5 << 64 | 9, ~0ULL - 1};

kernel void wide_literals(PARAMETERS) {
    START;
    const ulong state = ((global const ulong *)in)[item];
    const int small = (char)in[item];
    PUT(state * 6364136223846793005ULL + 1);
    PUT(state % 1000ULL);
    PUT(small / 7LL + 100 * (small % 7LL));
    PUT((1ULL << (item & 63)) - 1);
    PUT((state + 0xF000000000000000ULL) >> 60);
    PUT((small < 3LL) + 2 * (small < 3ULL));
    PUT((small < -5L) + 2 * min((long)small, 0L));
    PUT(as_uint((state & 0xFFFFFFFFFULL) * 0.5f));
    PUT(in[(item + 1ULL) * 2]);
    switch (state & 3ULL) {
    case 0:
        PUT(in[1]);
        break;
    case 2:
        PUT(in[2]);
        PUT(5);
    }
}

kernel void wide_variables(PARAMETERS) {
    START;
    global const wide *numbers = (global const wide *)in;
    const wide first = numbers[item], second = numbers[item + 48] >> (item * 5 % 120);
    const long long left = first, right = item & 1 ? -second : second;
    PUT_BOTH(first + second);
    PUT_BOTH(second - first);
    PUT_BOTH(first * second);
    PUT_BOTH((first & second) ^ ~(first | 5));
    PUT_BOTH(first / second);
    PUT_BOTH(left % right);
    PUT_BOTH(left / right);
    PUT_BOTH(first << (item * 8 + item / 16));
    PUT_BOTH(left >> (item * 8 + item / 16));
    PUT((first < second) + 2 * (left <= right) + 4 * (left > (left ^ 1)) + 8 * (first != second));
    PUT(as_uint((float)second));
    PUT(as_uint((float)right));
    PUT_BOTH((long long)(float)(right / 4));
    PUT_BOTH(table[item % 3]);
    PUT(in[(uchar)(table[item % 3] >> 64)]);
    wide kept[4] = {0}, sum = 0;
    for (int i = 0; i < item % 7; i++)
        kept[i & 3] = sum += first;
    PUT_BOTH(kept[item & 3]);
}
