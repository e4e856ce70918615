/* Queues of requests, one for each channel: a role, a peer and a tag. MPI matches the messages of a
 * channel in the order in which they start, so only the first of a queue may start. */
#ifndef YK_MPI_CHANNELS_H
#define YK_MPI_CHANNELS_H

#include "request.h"

/* A hash table of the queues' first requests. Zeros are an empty one. */
typedef struct yk_mpi_channels {
    yk_mpi_request **buckets; /* NULL while `only_bucket` serves. */
    yk_mpi_request *only_bucket;
    size_t bucket_count, count;
} yk_mpi_channels;

/* Adds the request to its channel's queue, and returns whether it is the first. It cannot fail:
 * without memory the table only gets slower. */
bool yk_mpi_channels_push(yk_mpi_channels *channels, yk_mpi_request *request);

/* The first in the channel of `like`, or NULL. */
yk_mpi_request *yk_mpi_channels_first(yk_mpi_channels *channels, const yk_mpi_request *like);

/* Removes the first of a queue, and returns the next or NULL. */
yk_mpi_request *yk_mpi_channels_pop(yk_mpi_channels *channels, yk_mpi_request *first);

/* Empties the table, and gives each request that it still has to `end`. */
void yk_mpi_channels_clear(yk_mpi_channels *channels, void (*end)(yk_mpi_request *request));

#endif
