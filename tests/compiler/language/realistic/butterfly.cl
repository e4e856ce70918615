// One radix-2 pass of a Stockham transform. Launch half as many work-items as there are points.
typedef float real_t;
typedef float2 complex_t;

#define GID ((int)get_global_id(0))
#define HALF ((int)get_global_size(0))
#define MUL(a, b) (complex_t)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x)
#define DFT2(a, b) { complex_t t = a - b; a += b; b = t; }

static complex_t twiddle(complex_t a, int k, int span) {
  real_t c, s = sincos(-M_PI_F * k / span, &c);
  const complex_t w = (complex_t)(c, s);
  return MUL(a, w);
}

__kernel void butterfly(__global const complex_t *from, __global complex_t *to, int shift) {
  const int span = 1 << shift, k = GID & (span - 1);
  complex_t u = from[GID], v = twiddle(from[GID + HALF], k, span);
  DFT2(u, v)
  to += ((GID - k) << 1) + k;
  to[0] = u;
  to[span] = v;
}
