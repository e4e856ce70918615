/* Dividing launches among devices. Pure. */
#ifndef YK_SHARES_H
#define YK_SHARES_H

#include <yoke/queue.h>

/* Sets shares that sum to 1, in proportion to the rates. A device whose share would be less than
 * one slice gets none. */
void yk_shares_balance(const double *rates, size_t count, size_t slices, double *shares);

/* Moves what exceeds a device's cap to the others. False if the caps sum to less than 1. */
bool yk_shares_cap(const double *caps, size_t count, double *shares);

/* Device i gets the slices [bounds[i], bounds[i + 1]). Equal shares give equal bounds. */
void yk_shares_bounds(const double *shares, size_t count, size_t slices, size_t *bounds);

/* What all of one launch would cost on one device, at the rate that it has for its share. */
typedef struct yk_launch_cost {
    double seconds;
    double cap;              /* The largest share that fits its memory... */
    double streamed_seconds; /* ...and the time of its link, if a larger one passes in pieces. */
} yk_launch_cost;

enum { YK_MIXED_LAUNCHES = 8 };

/* The launches that a queue has split lately. They share one partition, since their data would
 * otherwise move between them, so it has to suit them together. Zero has none. */
typedef struct yk_mix {
    struct yk_mixed {
        uint64_t key;
        double weight; /* Its runs, of which the older ones count for less. */
        yk_launch_cost costs[YOKE_MAX_DEVICES];
    } launches[YK_MIXED_LAUNCHES];
} yk_mix;

/* Counts a run of the launch with this key. */
void yk_mix_add(yk_mix *mix, uint64_t key, const yk_launch_cost *costs, size_t count);

/* The mean time of its launches under these shares. */
double yk_mix_seconds(const yk_mix *mix, const double *shares, size_t count);

/* The shares under which that is least. */
void yk_mix_balance(const yk_mix *mix, size_t count, size_t slices, double *shares);

#endif
