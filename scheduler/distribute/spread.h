/* Where a buffer's bytes are among the ranks of a job, once the commands so far have run.
 *
 * A byte is either common, and every rank has it, or it has one owner: the rank that wrote it last.
 * A rank lists only its own bytes, and the copies that it has received and sent. It finds the owner
 * of any other byte from the patterns of the commands that wrote the buffer. So no list here grows
 * with the number of ranks. */
#ifndef YK_SPREAD_H
#define YK_SPREAD_H

#include "scheduler/distribute/division.h"
#include "scheduler/distribute/pattern.h"

/* A command's writes. A later layer hides an earlier one. */
typedef struct yk_layer {
    yk_pattern *pattern; /* Referenced. */
    uint32_t slot;
    yk_intervals visible; /* At least the bytes that it wrote and that are not hidden. */
} yk_layer;

/* Beyond this many, a buffer's layers are replaced by one list of owners. */
enum { YK_MOST_LAYERS = 32 };

typedef struct yk_spread {
    yk_scheduler *scheduler;
    int rank, ranks;
    uint64_t members;     /* As the transport has them. */
    uint64_t serial;      /* The same on every rank. */
    struct yk_team *team; /* The last that used it, until that is left. */
    yk_tiling tiling;
    yk_intervals scattered; /* At least the bytes that have an owner. The same on every rank. */
    yk_intervals owned, received;
    yk_tree sent; /* Of the owned bytes, those that others have, by rank. */
    size_t layer_count;
    yk_layer layers[YK_MOST_LAYERS]; /* The oldest first. */
} yk_spread;

/* Hears of bytes and of another rank. */
typedef void yk_piece_function(void *data, int rank, yk_interval bytes);

/* For a buffer that has ended. */
void yk_spread_destroy(yk_spread *spread);

/* Tells of the bytes in [begin, end) that this rank lacks, with their owners. */
void yk_spread_find_missing(yk_spread *spread, size_t begin, size_t end, yk_piece_function *missing,
                            void *data);

/* Tells of the messages that the pattern's reads of the buffer need, and takes them as done. */
void yk_spread_read(yk_spread *spread, yk_pattern *pattern, uint32_t slot, yk_piece_function *send,
                    yk_piece_function *receive, void *data);

/* Each rank becomes the owner of what it writes. */
void yk_spread_write(yk_spread *spread, yk_pattern *pattern, uint32_t slot);

/* Every rank has the bytes now. */
void yk_spread_make_common(yk_spread *spread, size_t begin, size_t end);

/* Adds the bytes in [begin, end) that this rank answers for to a set: its own, and the common ones
 * in its even share of that range. */
void yk_spread_add_kept(yk_spread *spread, size_t begin, size_t end, yk_intervals *kept);

#endif
