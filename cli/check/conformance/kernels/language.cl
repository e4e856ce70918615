/* The language: what is not C's, and what a translation to C++ could get wrong without a word. */

typedef struct {
    char tag;
    long wide;
    float weights[3];
    short last;
} particle;

typedef float real;

constant int primes[4] = {2, 3, 5, 7};

float weigh(const particle *p) {
    return p->weights[0] + 2 * p->weights[1] + 4 * p->weights[2];
}

kernel void structs(global particle *out, particle given, real scale, constant int *table) {
    const size_t i = get_global_id(0);
    particle own = given;
    own.wide += table[i] * primes[i];
    own.weights[0] = weigh(&own) * scale;
    own.last = (short)sizeof(particle);
    out[i] = own;
}

kernel void mathematics(global float *out, global const float *in) {
    const float x = in[get_global_id(0)];
    global float *own = out + 8 * get_global_id(0);
    own[0] = sqrt(x);
    own[1] = sin(x);
    own[2] = exp(x);
    own[3] = log(x);
    own[4] = pow(x, 1.5f);
    own[5] = 1 / x;
    own[6] = fmin(floor(x), 2.0f);
    own[7] = clamp(x, 0.5f, 1.5f);
}

/* `in` is {33, -5, 200}: values that the compiler cannot fold. */
kernel void traps(global int *out, global const int *in, int4 given) {
    const float4 v = (float4)(1, 2, 3, 4);
    const int4 greater = v.wzyx > (float4)(2.5f);
    out[0] = (int)dot(v, (float4)(1000, 100, 10, 1));
    out[1] = (int)(1u << in[0]);
    out[2] = (int)sizeof(float3);
    out[3] = (char)in[2];
    out[4] = abs(in[1]) - 6 > 0;
    out[5] = greater.x * 10 + greater.w;
    out[6] = convert_uchar_sat(in[2] + 100);
    out[7] = as_int(v.x);
    out[8] = (given.lo + given.hi).y;
    out[9] = mul_hi(in[1], 1 << 30) + (int)popcount((uint)in[0]) * 10;
}

kernel void atomics(global int *integers, global float *sum) {
    const int i = (int)get_global_id(0);
    atomic_add(&integers[0], i);
    atomic_max(&integers[1], i);
    atomic_xor(&integers[2], 1 << i % 31);
    if (atomic_cmpxchg(&integers[3], 0, 1) == 0)
        atomic_inc(&integers[4]);
    atomic_add_float(sum, 0.5f);
}
