/* What an OpenCL compiler gets before the user's text. */

#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif
#if YK_USES_SUB_GROUPS && defined(cl_khr_subgroups)
#pragma OPENCL EXTENSION cl_khr_subgroups : enable
#endif

#if YK_STRICT_MATH
#pragma OPENCL FP_CONTRACT OFF
#undef mad
#define mad(a, b, c) ((a) * (b) + (c))
#endif

/* A guarded kernel's last parameter: yk_opencl_range in core/language/entry.h. */
typedef struct {
    ulong yk_end[3], yk_size[3], yk_offset[3];
} yk_range_type;

#define YK_GUARD                                                                                   \
    if ((get_global_id(0) >= yk_range.yk_end[0]) | (get_global_id(1) >= yk_range.yk_end[1]) |      \
        (get_global_id(2) >= yk_range.yk_end[2]))                                                  \
        return;

#if YK_ASKS_SIZE
/* What the name means outside a guarded kernel, where the driver's own answers are right. */
__constant yk_range_type yk_range = {{0, 0, 0}, {0, 0, 0}, {0, 0, 0}};

/* NVIDIA's own get_global_size has only 32 bits. */
static inline size_t yk_global_size(yk_range_type range, uint d) {
    return !range.yk_size[0] ? get_num_groups(d) * get_local_size(d)
           : d == 0          ? range.yk_size[0]
           : d == 1          ? range.yk_size[1]
           : d == 2          ? range.yk_size[2]
                             : 1;
}

/* PoCL 7 cannot link a function that asks for the offset and for no id. */
static inline size_t yk_global_offset(yk_range_type range, uint d) {
    return !range.yk_size[0] ? get_global_id(d) - get_group_id(d) * get_local_size(d) - get_local_id(d)
           : d == 0          ? range.yk_offset[0]
           : d == 1          ? range.yk_offset[1]
           : d == 2          ? range.yk_offset[2]
                             : 0;
}

#undef get_global_size
#undef get_global_offset
#define get_global_size(d) yk_global_size(yk_range, d)
#define get_global_offset(d) yk_global_offset(yk_range, d)
#endif
