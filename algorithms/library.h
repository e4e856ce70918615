/* The algorithms' programs: made on first use, and kept until their runtime closes. */
#ifndef YK_ALGORITHM_LIBRARY_H
#define YK_ALGORITHM_LIBRARY_H

#include "algorithms/plan.h"

typedef enum yk_family {
    YK_FAMILY_REDUCE,
    YK_FAMILY_ONE_PASS,
    YK_FAMILY_SORT,
    YK_FAMILY_SELECT
} yk_family;

/* These two repeat the numbers in kernels/operation.cl. */
typedef enum yk_combination {
    YK_INTEGER_SUM,
    YK_FLOATING_SUM,
    YK_EXTREMUM,
    YK_COUNT
} yk_combination;
enum { YK_ORDER_SIGNED = 1, YK_ORDER_FLOATING = 2, YK_ORDER_REVERSED = 4 };

/* The 8-byte cells before the tiles' own on a look-back's board: the ticket's cache line. */
enum { YK_BOARD_HEADER = 16 };

/* One program: a source and its defines, which kernels/ describes. It has no padding. */
typedef struct yk_recipe {
    yk_family family;
    yk_combination combination;
    uint32_t width;
    uint32_t group;
    uint32_t items;
    uint32_t floating_keys;
    uint32_t value_width;
    uint32_t team;
    uint32_t sub_group_size;
} yk_recipe;

/* A new program, which the caller releases. */
yoke_status yk_recipe_program(yoke_runtime *runtime, const yk_recipe *recipe,
                              yoke_program **program);

/* The kernel belongs to the runtime, and `name` is static. Nothing is compiled yet. */
yoke_status yk_library_kernel(yoke_runtime *runtime, const yk_recipe *recipe, const char *name,
                              yoke_kernel **kernel);

yoke_status yk_library_plan(yoke_runtime *runtime, const yoke_device *device, yk_plan *plan);

/* Makes every device of the runtime follow this plan, so that a GPU's kernels can be tested and
 * tuned on any device. Call it while no algorithm is being submitted. */
yoke_status yk_library_impose_plan(yoke_runtime *runtime, const yk_plan *plan);

#endif
