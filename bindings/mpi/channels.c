#include "channels.h"

#include <stdlib.h>
#include <xxhash.h>

enum { FEWEST_BUCKETS = 64, GROWTH = 4 };

static bool same_channel(const yk_mpi_request *a, const yk_mpi_request *b) {
    return a->role == b->role && a->message.peer == b->message.peer &&
           a->message.tag == b->message.tag;
}

/* The pointer that leads to the channel's first request, or else the end of its bucket. */
static yk_mpi_request **find(yk_mpi_channels *channels, const yk_mpi_request *like) {
    const int key[] = {(int)like->role, like->message.peer, like->message.tag};
    yk_mpi_request **link =
        channels->buckets
            ? &channels->buckets[XXH3_64bits(key, sizeof key) % channels->bucket_count]
            : &channels->only_bucket;
    while (*link && !same_channel(*link, like))
        link = &(*link)->next_in_bucket;
    return link;
}

static void move_bucket(yk_mpi_channels *to, yk_mpi_request *first) {
    for (yk_mpi_request *next = NULL; first; first = next) {
        next = first->next_in_bucket;
        first->next_in_bucket = NULL;
        *find(to, first) = first;
    }
}

static void grow(yk_mpi_channels *channels) {
    yk_mpi_channels grown = {.bucket_count = FEWEST_BUCKETS + GROWTH * channels->count,
                             .count = channels->count};
    grown.buckets = (yk_mpi_request **)calloc(grown.bucket_count, sizeof(yk_mpi_request *));
    if (!grown.buckets)
        return;
    move_bucket(&grown, channels->only_bucket);
    for (size_t i = 0; i < channels->bucket_count; i++)
        move_bucket(&grown, channels->buckets[i]);
    free((void *)channels->buckets);
    *channels = grown;
}

bool yk_mpi_channels_push(yk_mpi_channels *channels, yk_mpi_request *request) {
    if (channels->count >= channels->bucket_count)
        grow(channels);
    yk_mpi_request **link = find(channels, request);
    request->next_in_channel = request->next_in_bucket = NULL;
    if (*link) {
        (*link)->last_in_channel->next_in_channel = request;
    } else {
        *link = request;
        channels->count++;
    }
    (*link)->last_in_channel = request;
    return *link == request;
}

yk_mpi_request *yk_mpi_channels_first(yk_mpi_channels *channels, const yk_mpi_request *like) {
    return channels->count ? *find(channels, like) : NULL;
}

yk_mpi_request *yk_mpi_channels_pop(yk_mpi_channels *channels, yk_mpi_request *first) {
    yk_mpi_request *next = first->next_in_channel;
    *find(channels, first) = next ? next : first->next_in_bucket;
    if (next) {
        next->next_in_bucket = first->next_in_bucket;
        next->last_in_channel = first->last_in_channel;
    } else {
        channels->count--;
    }
    return next;
}

static void clear_bucket(yk_mpi_request *first, void (*end)(yk_mpi_request *request)) {
    for (yk_mpi_request *other = NULL; first; first = other) {
        other = first->next_in_bucket;
        for (yk_mpi_request *next = NULL; first; first = next) {
            next = first->next_in_channel;
            end(first);
        }
    }
}

void yk_mpi_channels_clear(yk_mpi_channels *channels, void (*end)(yk_mpi_request *request)) {
    clear_bucket(channels->only_bucket, end);
    for (size_t i = 0; i < channels->bucket_count; i++)
        clear_bucket(channels->buckets[i], end);
    free((void *)channels->buckets);
    *channels = (yk_mpi_channels){0};
}
