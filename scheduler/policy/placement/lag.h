/* How much longer a queue's split launches really take than was predicted. Pure.
 *
 * A prediction uses each device's typical time, but a split launch waits for its slowest part. So a
 * device that is often disturbed, such as CPUs that do other work, costs more than it shows. */
#ifndef YK_LAG_H
#define YK_LAG_H

/* Sums of seconds, in which older launches count for less. Zero has none. */
typedef struct yk_lag {
    double predicted, taken;
    unsigned count;
} yk_lag;

void yk_lag_add(yk_lag *lag, double predicted_seconds, double taken_seconds);

/* Counts a launch that stayed whole. The lag fades, so that splitting is tried again. */
void yk_lag_fade(yk_lag *lag);

/* What to multiply a prediction by: 1 or more. */
double yk_lag_factor(const yk_lag *lag);

#endif
