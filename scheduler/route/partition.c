#include "scheduler/route/partition.h"

#include "scheduler/operation/division.h"
#include "scheduler/operation/room.h"
#include "scheduler/policy/placement/shares.h"
#include "scheduler/route/estimate.h"

#include <math.h>
#include <string.h>

enum {
    HALO_SHARE = 8,      /* A halo is at most this share of what a part reads. */
    FINEST_SHARE = 4096, /* Data is followed to this share of the range. */
    MOST_PROBES = 2048
};

/* Launches this short do not hide a halo's journey, and two more of them cost as much. */
static const double shortest_interior = 30e-6;

void yk_partition_by_shares(const yk_division *division, const double *shares, yk_partition *made) {
    size_t bounds[YOKE_MAX_DEVICES + 1];
    yk_shares_bounds(shares, division->count, yk_grains(division->launch), bounds);
    made->count = 0;
    for (size_t i = 0; i < division->count; i++) {
        if (bounds[i] < bounds[i + 1])
            made->parts[made->count++] = (yk_part){bounds[i], bounds[i + 1], division->workers[i]};
    }
}

static size_t bytes_of(const yk_access *accesses, size_t count, bool written) {
    size_t bytes = 0;
    for (const yk_access *access = accesses; access < accesses + count; access++)
        bytes += (written ? access->writes : access->reads) ? access->end - access->begin : 0;
    return bytes;
}

/* Of the bytes that the accesses read. */
static size_t bytes_held(const yk_access *accesses, size_t count, const yk_space *space) {
    size_t bytes = 0;
    for (const yk_access *access = accesses; access < accesses + count; access++) {
        const yk_replica *replica = access->reads ? yk_replica_find(access->buffer, space) : NULL;
        for (size_t begin = access->begin, end = access->end; replica && begin < access->end;
             begin = end, end = access->end)
            bytes += yk_intervals_have(&replica->valid, begin, &end) ? end - begin : 0;
    }
    return bytes;
}

/* Leaves the accesses to this buffer. */
static void keep_only(const yoke_buffer *buffer, yk_access_list *list) {
    const size_t count = list->count;
    list->count = 0;
    for (size_t i = 0; i < count; i++) {
        if (list->items[i].buffer == buffer)
            list->items[list->count++] = list->items[i];
    }
}

static size_t bytes_read(const yk_operation *launch, const yoke_buffer *buffer, size_t grains) {
    yk_access_list list;
    yk_accesses_init(&list);
    const bool known = !yk_footprint_of_grains(launch, 0, grains, &list);
    keep_only(buffer, &list);
    const size_t bytes = known ? bytes_of(list.items, list.count, false) : 0;
    yk_accesses_free(&list);
    return bytes;
}

/* The spread buffer of which the launch reads most, or NULL. A table that each part reads whole
 * says nothing of where a part belongs. */
static const yoke_buffer *find_followed(const yk_operation *launch) {
    const yoke_buffer *followed = NULL;
    size_t most = 0;
    for (const yk_use *use = launch->uses; use < launch->uses + launch->use_count; use++) {
        const size_t bytes =
            use->buffer->divided ? bytes_read(launch, use->buffer, yk_grains(launch)) : 0;
        if (bytes > most &&
            bytes_read(launch, use->buffer, yk_grains(launch) / 2) <= bytes / 4 * 3) {
            followed = use->buffer;
            most = bytes;
        }
    }
    return followed;
}

/* The worker that has most of what the grains read of the buffer, or NULL; `*all` says whether no
 * other has any more of it. The grains' own worker wins a tie. */
static yk_worker *find_holder(const yk_division *division, const yoke_buffer *buffer,
                              yk_part grains, bool *all) {
    yk_access_list list;
    yk_accesses_init(&list);
    yk_worker *holder = NULL;
    size_t most = 0;
    size_t total = 0;
    const bool known = !yk_footprint_of_grains(division->launch, grains.begin, grains.end, &list);
    keep_only(buffer, &list);
    for (size_t i = 0; known && i < division->count; i++) {
        yk_worker *worker = division->workers[i];
        const size_t held = bytes_held(list.items, list.count, worker->space);
        total += held;
        if (held > most || (held && held == most && worker == grains.worker)) {
            holder = worker;
            most = held;
        }
    }
    *all = most == total || most == bytes_of(list.items, list.count, false);
    yk_accesses_free(&list);
    return holder;
}

static void append(yk_partition *made, size_t begin, size_t end, yk_worker *worker) {
    yk_part *last = made->count ? &made->parts[made->count - 1] : NULL;
    if (last && (!worker || last->worker == worker || made->count == YK_PARTITION_SIZE))
        last->end = end;
    else if (worker)
        made->parts[made->count++] = (yk_part){last ? begin : 0, end, worker};
}

/* Goes through the range in steps whose sizes are powers of two, halving a step until one device
 * has all its bytes. So the same ranges are asked for at every launch, and are evaluated once. */
void yk_partition_by_data(const yk_division *division, yk_partition *made) {
    const size_t grains = yk_grains(division->launch);
    const size_t longest = (size_t)1 << (63 - __builtin_clzll(grains));
    const size_t finest = YK_MAX(longest / FINEST_SHARE, 1);
    const yoke_buffer *followed = find_followed(division->launch);
    made->count = 0;
    for (size_t begin = 0, size = longest, probes = 0; followed && begin < grains; probes++) {
        const size_t end = YK_MIN(begin + size, grains);
        yk_worker *last = made->count ? made->parts[made->count - 1].worker : NULL;
        bool all = false;
        yk_worker *holder = find_holder(division, followed, (yk_part){begin, end, last}, &all);
        if (!all && size > finest && probes < MOST_PROBES) {
            size /= 2;
            continue;
        }
        append(made, begin, end, holder);
        begin = end;
        size = begin & -begin;
    }
}

static double streamed_seconds(const yk_access *accesses, size_t count, const yk_worker *worker) {
    return (double)YK_MAX(bytes_of(accesses, count, false), bytes_of(accesses, count, true)) /
           worker->traits.link_bytes_per_second;
}

double yk_streamed_seconds(const yk_operation *launch, const yk_worker *worker) {
    return streamed_seconds(launch->accesses, launch->access_count, worker);
}

static yk_price price_of(yk_touches touches, double items, yk_worker *worker) {
    const yk_operation *launch = touches.operation;
    const yk_space *space = worker->space;
    bool measured = false;
    const size_t read = bytes_of(touches.accesses, touches.count, false);
    yk_price price = {yk_estimate_compute(launch->kernel, worker, items, &measured),
                      yk_estimate_transfers(touches.accesses, touches.count, worker), read,
                      read - bytes_held(touches.accesses, touches.count, space)};
    if (!launch->oversized || yk_room_needed(touches, space) <= space->pool.limit)
        return price;
    if (yk_has_flag(launch->scheduler, YOKE_RUNTIME_NO_EVICTION))
        return (yk_price){.running = INFINITY};
    return (yk_price){
        fmax(price.running, streamed_seconds(touches.accesses, touches.count, worker)),
        .read = read};
}

bool yk_is_in_place(yk_price price) {
    return price.running < INFINITY && price.lacking <= price.read / HALO_SHARE;
}

yk_price yk_price_whole(const yk_operation *launch, yk_worker *worker) {
    return price_of(yk_touches_of(launch), (double)launch->items, worker);
}

static yk_price price_part(const yk_operation *launch, yk_part part) {
    const double items =
        (double)launch->items * (double)(part.end - part.begin) / (double)yk_grains(launch);
    yk_access_list list;
    yk_accesses_init(&list);
    const yk_price price =
        yk_footprint_of_grains(launch, part.begin, part.end, &list)
            ? (yk_price){.running = INFINITY}
            : price_of((yk_touches){launch, list.items, list.count}, items, part.worker);
    yk_accesses_free(&list);
    return price;
}

yk_price yk_price_parts(const yk_operation *launch, const yk_partition *partition) {
    yk_price sums[YOKE_MAX_DEVICES] = {0};
    yk_price longest = {.running = partition->count ? 0 : INFINITY};
    for (const yk_part *part = partition->parts; part < partition->parts + partition->count;
         part++) {
        const yk_price own = price_part(launch, *part);
        yk_price *sum = &sums[part->worker->index];
        longest.running = fmax(longest.running, sum->running += own.running);
        longest.moving = fmax(longest.moving, sum->moving += own.moving);
        longest.read += own.read;
        longest.lacking += own.lacking;
    }
    return longest;
}

static bool must_wait(const yk_operation *launch, size_t begin, size_t end, yk_worker *worker) {
    yk_access_list list;
    yk_accesses_init(&list);
    const bool waits = yk_footprint_of_grains(launch, begin, end, &list) ||
                       yk_estimate_transfers(list.items, list.count, worker) > 0;
    yk_accesses_free(&list);
    return waits;
}

/* The grains at each end without which the part has all its bytes; 0 if that takes too many. */
static size_t find_width(const yk_operation *launch, yk_part part, size_t guess) {
    const size_t widest = (part.end - part.begin) / HALO_SHARE;
    if (guess && guess <= widest &&
        !must_wait(launch, part.begin + guess, part.end - guess, part.worker))
        return guess;
    if (!widest || must_wait(launch, part.begin + widest, part.end - widest, part.worker))
        return 0;
    size_t width = 1;
    while (width < widest && must_wait(launch, part.begin + width, part.end - width, part.worker))
        width *= 2;
    return YK_MIN(width, widest);
}

void yk_partition_cut_edges(const yk_operation *launch, yk_partition *partition, size_t *width) {
    /* A launch that writes little, such as a reduction, makes no halos for the next. */
    if (partition->count > YOKE_MAX_DEVICES ||
        bytes_of(launch->accesses, launch->access_count, true) <
            bytes_of(launch->accesses, launch->access_count, false) / 64)
        return;
    yk_part interiors[YOKE_MAX_DEVICES];
    const size_t count = partition->count;
    memcpy(interiors, partition->parts, count * sizeof *interiors);
    partition->count = 0;
    for (yk_part *part = interiors; part < interiors + count; part++) {
        const yk_price price = price_part(launch, *part);
        const size_t own =
            price.moving > 0 && yk_is_in_place(price) && price.running >= shortest_interior
                ? find_width(launch, *part, *width)
                : 0;
        if (!own)
            continue;
        *width = own;
        const yk_part edges[] = {{part->begin, part->begin + own, part->worker},
                                 {part->end - own, part->end, part->worker}};
        for (size_t side = 0; side < 2; side++) {
            if (!must_wait(launch, edges[side].begin, edges[side].end, part->worker))
                continue;
            partition->parts[partition->count++] = edges[side];
            part->begin += side ? 0 : own;
            part->end -= side ? own : 0;
        }
    }
    memcpy(partition->parts + partition->count, interiors, count * sizeof *interiors);
    partition->count += count;
}

void yk_partition_cut_seams(const yk_operation *launch, yk_partition *partition) {
    const size_t seam = launch->seam;
    const size_t count = partition->count;
    bool fits = 2 * count < YK_PARTITION_SIZE;
    for (size_t i = 0; i < count; i++)
        fits &= partition->parts[i].end - partition->parts[i].begin > 2 * seam;
    partition->count = fits ? 2 * count + 1 : 0;
    if (!fits)
        return;
    partition->parts[2 * count] = (yk_part){0, seam, partition->parts[0].worker};
    for (size_t i = 0; i < count; i++) {
        yk_part *part = &partition->parts[i];
        partition->parts[count + i] =
            (yk_part){part->end - seam, part->end + (i + 1 < count ? seam : 0), part->worker};
        part->begin += seam;
        part->end -= seam;
    }
}
