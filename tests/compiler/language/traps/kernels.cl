#include <record.h>

#define STEP(d) get_global_size(d)
#define HELPER(name, query)                                                                        \
    size_t name(uint d) {                                                                          \
        return query(d);                                                                           \
    }

HELPER(offset_along, get_global_offset)

size_t id_along(uint d) {
    return get_global_id(d) + 100 * STEP(d);
}

__attribute__((vec_type_hint(float))) void __kernel ids(PARAMETERS) {
    START;
    for (uint d = 0; d < 3; d++) {
        PUT(get_global_id(d) + 100 * get_global_size(d) + 10000 * get_global_offset(d));
        PUT(get_local_id(d) + 100 * get_local_size(d));
        PUT(get_group_id(d) + 100 * get_num_groups(d));
        PUT(id_along(d) + 10000 * offset_along(d));
    }
    PUT(get_work_dim());
}

#define MAKE(type)                                                                                 \
    kernel void made_##type(PARAMETERS) {                                                          \
        START;                                                                                     \
        PUT(sizeof(type) + STEP(0) + offset_along(1));                                             \
    }
MAKE(char)
MAKE(int)

#define KERNEL __kernel
#define NAMED(name) KERNEL void named_##name
#define GROUP(x) __attribute__((reqd_work_group_size(x, WIDTH / 2, 1)))

NAMED(outside)(PARAMETERS) {
    START;
    PUT(id_along(2));
}

#ifdef SWITCHED_OFF
KERNEL void branched(int unused,
#else
KERNEL void GROUP(WIDTH) branched_sized(global const uchar *restrict in,
#endif
                     global long *out
#if WIDTH > 2
                     ,
                     local int given[]
#endif
) {
    START;
    given[get_local_id(0) + 4 * get_local_id(1)] = item;
#if WIDTH > 8
    if (item < 100) {
#else
    if (item < 200) {
#endif
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    PUT(given[7]);
}

kernel void called(global long *record, int more);

kernel void calls_a_kernel(PARAMETERS) {
    START;
    PUT(STEP(1));
    called(record, item);
}

kernel void called(global long *record, int more) {
    PUT(get_global_id(1) + 10 * get_global_size(2) + 100 * more);
}
