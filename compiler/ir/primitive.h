/* Primitives: the functions that a kernel in normal form (kernel.h) still calls. Their names start
 * with yk_, and they take and give scalars.
 *
 * Every dialect provides the core primitives, which are listed here, and these:
 * - llvm.fma, fmuladd (fused or not, as the machine likes), fabs, sqrt, floor, ceil, trunc, rint,
 *   copysign, minnum and maxnum, of float and double;
 * - llvm.ctlz, cttz, ctpop, smin, smax, umin and umax;
 * - llvm.memcpy, memmove, memset and assume;
 * - printf, with scalar arguments and a constant format that means the same to C.
 *
 * Any other primitive is named yk_NAME_TYPE, where NAME is OpenCL's and TYPE is that of the first
 * argument: i8, u8, ... u64, f16, f32 or f64. Examples are yk_sin_f32, yk_mul_hi_u64 and
 * yk_sub_group_reduce_add_i32. The built-in library has a portable definition of each, and a
 * dialect provides only those for which it has something better (cc_define_primitives). */
#ifndef CC_PRIMITIVE_H
#define CC_PRIMITIVE_H

#include "compiler/ir/ir.h"

#define CC_PRIMITIVES(X)                                                                           \
    /* ulong (uint dimension), where the dimension is the constant 0, 1 or 2. */                   \
    X(GLOBAL_ID, global_id)                                                                        \
    X(GLOBAL_SIZE, global_size)                                                                    \
    X(GLOBAL_OFFSET, global_offset)                                                                \
    X(LOCAL_ID, local_id)                                                                          \
    X(LOCAL_SIZE, local_size)                                                                      \
    X(GROUP_ID, group_id)                                                                          \
    X(GROUP_COUNT, group_count)                                                                    \
    /* uint (void). The last sub-group's size may be below the width. */                           \
    X(DIMENSIONS, dimensions)                                                                      \
    X(SUB_GROUP_LANE, sub_group_lane)                                                              \
    X(SUB_GROUP_ID, sub_group_id)                                                                  \
    X(SUB_GROUP_WIDTH, sub_group_width)                                                            \
    X(SUB_GROUP_SIZE, sub_group_size)                                                              \
    X(SUB_GROUP_COUNT, sub_group_count)                                                            \
    /* uint (generic pointer): its cc_space, where constant memory may count as global. */         \
    X(SPACE_OF, space_of)                                                                          \
    /* void (uint flags), where the flags are OpenCL's: 1 for local memory, 2 for global. A fence  \
     * on global memory orders it for the whole device. */                                         \
    X(FENCE, fence)                                                                                \
    X(BARRIER, barrier)                                                                            \
    X(SUB_GROUP_BARRIER, sub_group_barrier)                                                        \
    /* All items of the sub-group call these together. */                                          \
    X(SHUFFLE, shuffle) /* uint (uint value, uint lane) */                                         \
    X(BALLOT, ballot)   /* ulong (uint vote) */

typedef enum cc_primitive {
    CC_NO_PRIMITIVE,
#define CC_ENUMERATOR(enumerator, name) CC_##enumerator,
    CC_PRIMITIVES(CC_ENUMERATOR)
#undef CC_ENUMERATOR
        CC_PRIMITIVE_COUNT
} cc_primitive;

/* The core primitive that an instruction calls, if any. */
cc_primitive cc_primitive_of(cc_value instruction);
const char *cc_primitive_name(cc_primitive primitive);

/* These are of any primitive, by its name. A pure one depends on its arguments and its work-item
 * alone; the others act together with other work-items, or order memory. */
bool cc_primitive_is_pure(const char *name);
bool cc_primitive_needs_sub_groups(const char *name);
bool cc_primitive_observes_group(const char *name);

#endif
