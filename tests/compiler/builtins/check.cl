/* What precedes the kernels that check themselves. `in` holds a random int for each item. out[0]
 * gets the line of a check that fails, and out[1] counts the items that finish. The rest of `out`
 * is theirs to use. */
#define CHECK(condition)                                                                           \
    do {                                                                                           \
        if (!(condition))                                                                          \
            out[0] = __LINE__;                                                                     \
    } while (0)
#define FINISH() atomic_inc(out + 1)
#define KERNEL(name) kernel void name(global const int *in, global int *out)
#line 1
