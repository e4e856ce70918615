/* YOKE_PROFILE: totals of what each device did, printed when the runtime closes.
 *
 * The scheduler reports each piece of work once it has finished, in any order and on any thread.
 * Names are copied. The memory used grows with the number of kernels, not of launches; a report
 * that finds none is counted as left out.
 */
#ifndef YK_PROFILE_H
#define YK_PROFILE_H

#include <yoke/types.h>

#include <stdio.h>

typedef struct yk_profile yk_profile;

/* When work ran. All periods of one device are on one clock, whose origin does not matter. */
typedef struct yk_period {
    uint64_t start_ns, end_ns;
} yk_period;

/* Gives NULL unless YOKE_PROFILE asks for a profile. */
yoke_status yk_profile_create(yk_profile **profile);
void yk_profile_destroy(yk_profile *profile); /* Takes NULL. */

/* `device` is an id such as "cuda:0". `group` is NULL for work that has none: "fill", a task. */
void yk_profile_work(yk_profile *profile, const char *device, const char *name,
                     const size_t group[3], yk_period period);

/* A copy that `device` made. `from` and `to` are devices' ids, or "host". */
void yk_profile_transfer(yk_profile *profile, const char *device, const char *from, const char *to,
                         uint64_t bytes, yk_period period);

void yk_profile_print(yk_profile *profile, FILE *file);

#endif
