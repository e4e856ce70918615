/* Ways to cut a launch into parts for several devices, and what they would cost. */
#ifndef YK_PARTITION_H
#define YK_PARTITION_H

#include "scheduler/passes/passes.h"

/* Enough for every component of a large lattice on each device of a large node. */
enum { YK_PARTITION_SIZE = 512 };

typedef struct yk_partition {
    size_t count;
    yk_part parts[YK_PARTITION_SIZE];
} yk_partition;

/* The launch, and the devices among which it could be divided, in their queue's order. */
typedef struct yk_division {
    const yk_operation *launch;
    size_t count;
    yk_worker *workers[YOKE_MAX_DEVICES];
} yk_division;

/* The times are those of the device which takes longest. */
typedef struct yk_price {
    double running;
    double moving;        /* For the bytes that it lacks. */
    size_t read, lacking; /* Bytes, summed over the devices. */
} yk_price;

/* Whether no more than halos have to move. */
bool yk_is_in_place(yk_price price);

/* One part for each share that is not 0. */
void yk_partition_by_shares(const yk_division *division, const double *shares, yk_partition *made);

/* Parts that each run where their bytes of the largest spread buffer are. None if no device has
 * any. */
void yk_partition_by_data(const yk_division *division, yk_partition *made);

/* Of the whole launch on one device, and of a partition. Infinite without memory to find out. */
yk_price yk_price_whole(const yk_operation *launch, yk_worker *worker);
yk_price yk_price_parts(const yk_operation *launch, const yk_partition *partition);

/* The time that all of the launch's bytes would take over the worker's link. */
double yk_streamed_seconds(const yk_operation *launch, const yk_worker *worker);

/* Makes the ends of each part that wait for halos parts of their own, ahead of all the others. The
 * interiors then compute while halos travel. `*width` is a guess in grains, which is corrected. */
void yk_partition_cut_edges(const yk_operation *launch, yk_partition *partition, size_t *width);

/* For a launch with a seam: makes the grains around each cut, and at the range's ends, parts of
 * their own that follow the others. Leaves no part if one is too short for that. */
void yk_partition_cut_seams(const yk_operation *launch, yk_partition *partition);

#endif
