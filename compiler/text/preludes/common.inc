/* The end of every prelude. */

#define yk_smin(bits, a, b) ((yk_i##bits)(a) < (yk_i##bits)(b) ? (a) : (b))
#define yk_smax(bits, a, b) ((yk_i##bits)(a) > (yk_i##bits)(b) ? (a) : (b))
#define yk_umin(bits, a, b) ((a) < (b) ? (a) : (b))
#define yk_umax(bits, a, b) ((a) > (b) ? (a) : (b))
#define yk_cttz(bits, x) yk_ctpop(bits, (yk_u##bits)(~(x) & ((x) - 1)))
