/* Giving devices to ranks: balance first, then the least total cost. */
#ifndef YK_MATCHING_H
#define YK_MATCHING_H

#include <yoke/types.h>

#define YK_HIDDEN INT64_MAX /* The cost of a device that the rank cannot see. */
enum { YK_COST_BITS = 40 }; /* Every other cost is below 2 to this power. */

typedef struct yk_matching {
    size_t rank_count, device_count; /* At most YOKE_MAX_BOUND_DEVICES devices. */
    const int64_t *cost;             /* [rank * device_count + device] */
    bool *holds;                     /* The result, laid out the same way. Starts all false. */
} yk_matching;

/* Gives each rank `per_rank` devices, or as many as it sees. With 0, each rank gets one, and the
 * devices left over are then shared out evenly. */
void yk_match(const yk_matching *matching, size_t per_rank);

#endif
