#include "scheduler/distribute/spread.h"

#include "core/base/array.h"
#include "scheduler/distribute/listed.h"

#include <stdlib.h>
#include <string.h>

/* The bytes that one other rank has been sent. */
typedef struct copies {
    yk_tree_node node;
    int rank;
    yk_intervals bytes;
} copies;

/* A search that reports to a caller. */
typedef struct report {
    yk_spread *spread;
    yk_piece_function *hear;
    void *data;
    yk_intervals *unresolved;
    const yk_layer *layer;
} report;

static copies *copies_at(const yk_tree_node *node) {
    return YK_OWNER(node, copies, node);
}

/* Nobody holds a copy of these bytes any more. */
static void forget_copies(yk_spread *spread, size_t begin, size_t end) {
    yk_set_remove(spread->scheduler, &spread->received, begin, end);
    for (copies *peer = copies_at(spread->sent.first), *next = NULL; peer; peer = next) {
        next = copies_at(yk_tree_next(&peer->node));
        yk_set_remove(spread->scheduler, &peer->bytes, begin, end);
        if (yk_intervals_empty(&peer->bytes)) {
            yk_tree_remove(&spread->sent, &peer->node);
            free(peer);
        }
    }
}

static void drop_layer(yk_spread *spread, size_t index) {
    yk_layer *layer = &spread->layers[index];
    yk_intervals_clear(&layer->visible);
    yk_pattern_release(layer->pattern);
    memmove(layer, layer + 1, (--spread->layer_count - index) * sizeof *layer);
}

static void hide(yk_spread *spread, size_t begin, size_t end) {
    for (size_t i = spread->layer_count; i-- > 0;) {
        yk_set_remove(spread->scheduler, &spread->layers[i].visible, begin, end);
        if (yk_intervals_empty(&spread->layers[i].visible))
            drop_layer(spread, i);
    }
}

void yk_spread_make_common(yk_spread *spread, size_t begin, size_t end) {
    if (begin >= end || !yk_intervals_meet(&spread->scattered, begin, end))
        return;
    yk_set_remove(spread->scheduler, &spread->scattered, begin, end);
    yk_set_remove(spread->scheduler, &spread->owned, begin, end);
    forget_copies(spread, begin, end);
    hide(spread, begin, end);
}

void yk_spread_destroy(yk_spread *spread) {
    yk_spread_make_common(spread, 0, SIZE_MAX);
    free(spread);
}

static void found_owner(const yk_rank_search *search, int rank, yk_interval bytes) {
    const report *to = search->data;
    YK_EACH_INSIDE (piece, &to->layer->visible, bytes.begin, bytes.end) {
        yk_set_remove(to->spread->scheduler, to->unresolved, piece.begin, piece.end);
        to->hear(to->data, rank, piece);
    }
}

static bool meet(const yk_intervals *few, const yk_intervals *other) {
    for (const yk_tree_node *run = few->runs.first; run; run = yk_tree_next(run)) {
        if (yk_intervals_meet(other, yk_run_at(run)->begin, yk_run_at(run)->end))
            return true;
    }
    return false;
}

/* Tells of the owners of bytes that are not this rank's, and leaves the common ones in the set. */
static void find_owners(yk_spread *spread, yk_intervals *bytes, yk_piece_function *hear,
                        void *data) {
    for (size_t i = spread->layer_count; i-- > 0 && !yk_intervals_empty(bytes);) {
        const yk_layer *layer = &spread->layers[i];
        if (meet(bytes, &layer->visible))
            yk_search_ranks(&(yk_rank_search){layer->pattern, layer->slot, true, bytes,
                                              spread->rank, found_owner,
                                              &(report){spread, hear, data, bytes, layer}});
    }
}

static void add_foreign(const yk_spread *spread, size_t begin, size_t end, yk_intervals *set) {
    YK_EACH_INSIDE (scattered, &spread->scattered, begin, end) {
        YK_EACH_OUTSIDE (piece, &spread->owned, scattered.begin, scattered.end)
            yk_set_add(spread->scheduler, set, piece.begin, piece.end);
    }
}

static void tell_missing(yk_spread *spread, yk_intervals *foreign, yk_piece_function *missing,
                         void *data) {
    for (const yk_tree_node *run = spread->received.runs.first; run; run = yk_tree_next(run))
        yk_set_remove(spread->scheduler, foreign, yk_run_at(run)->begin, yk_run_at(run)->end);
    find_owners(spread, foreign, missing, data);
    yk_intervals_clear(foreign);
}

void yk_spread_find_missing(yk_spread *spread, size_t begin, size_t end, yk_piece_function *missing,
                            void *data) {
    yk_intervals foreign = {0};
    add_foreign(spread, begin, end, &foreign);
    tell_missing(spread, &foreign, missing, data);
}

static bool is_not_below(const yk_tree_node *node, const void *rank) {
    return copies_at(node)->rank >= *(const int *)rank;
}

static void found_reader(const yk_rank_search *search, int rank, yk_interval bytes) {
    const report *to = search->data;
    yk_spread *spread = to->spread;
    yk_tree_node *next = yk_tree_find(&spread->sent, is_not_below, &rank);
    copies *peer = copies_at(next);
    if (!peer || peer->rank != rank) {
        peer = calloc(1, sizeof *peer);
        if (!peer) {
            yk_must(spread->scheduler, yk_out_of_memory());
            return;
        }
        peer->rank = rank;
        yk_tree_insert(&spread->sent, &peer->node, next);
    }
    YK_EACH_OUTSIDE (piece, &peer->bytes, bytes.begin, bytes.end)
        to->hear(to->data, rank, piece);
    yk_set_add(spread->scheduler, &peer->bytes, bytes.begin, bytes.end);
}

static void receive_piece(void *data, int rank, yk_interval bytes) {
    const report *to = data;
    yk_set_add(to->spread->scheduler, &to->spread->received, bytes.begin, bytes.end);
    to->hear(to->data, rank, bytes);
}

void yk_spread_read(yk_spread *spread, yk_pattern *pattern, uint32_t slot, yk_piece_function *send,
                    yk_piece_function *receive, void *data) {
    if (yk_intervals_empty(&spread->scattered))
        return;
    yk_search_ranks(&(yk_rank_search){pattern, slot, false, &spread->owned, spread->rank,
                                      found_reader, &(report){spread, send, .data = data}});
    yk_intervals foreign = {0};
    const yk_touch_list *own = yk_pattern_touches(pattern, spread->rank, spread->rank + 1);
    YK_EACH_TOUCH (touch, own) {
        if (touch->slot == slot && touch->reads)
            add_foreign(spread, touch->begin, touch->end, &foreign);
    }
    tell_missing(spread, &foreign, receive_piece, &(report){spread, receive, .data = data});
}

typedef struct owner_list {
    yk_scheduler *scheduler;
    yk_listed *pieces;
    size_t count, capacity;
} owner_list;

static void list_owner(void *data, int rank, yk_interval bytes) {
    owner_list *list = data;
    if (yk_must(list->scheduler, YK_RESERVE(list->pieces, list->capacity, list->count + 1)))
        list->pieces[list->count++] = (yk_listed){bytes.begin, bytes.end, rank};
}

/* The one step whose cost grows with the ranks. A time loop does not come to it: its layers are
 * hidden by their own repeats. */
static void flatten(yk_spread *spread) {
    yk_scheduler *scheduler = spread->scheduler;
    owner_list list = {.scheduler = scheduler};
    yk_intervals foreign = {0};
    add_foreign(spread, 0, SIZE_MAX, &foreign);
    find_owners(spread, &foreign, list_owner, &list);
    yk_intervals_clear(&foreign);
    hide(spread, 0, SIZE_MAX);
    yk_layer *layer = &spread->layers[0];
    *layer = (yk_layer){0};
    if (!list.count ||
        !yk_must(scheduler, yk_pattern_from_list(scheduler, spread->ranks, list.pieces, list.count,
                                                 true, &layer->pattern)))
        return;
    spread->layer_count = 1;
    YK_EACH_INSIDE (piece, &spread->scattered, 0, SIZE_MAX)
        yk_set_add(scheduler, &layer->visible, piece.begin, piece.end);
}

static void add_layer(yk_spread *spread, yk_pattern *pattern, uint32_t slot, yk_interval hull) {
    YK_EACH_TOUCH (touch, &pattern->certain) {
        if (touch->slot == slot)
            hide(spread, touch->begin, touch->end);
    }
    for (size_t i = spread->layer_count; pattern->key[0] && i-- > 0;) {
        const yk_layer *layer = &spread->layers[i];
        if (layer->slot == slot && layer->pattern->key[0] == pattern->key[0] &&
            layer->pattern->key[1] == pattern->key[1])
            drop_layer(spread, i);
    }
    yk_layer *layer = &spread->layers[spread->layer_count++];
    *layer = (yk_layer){pattern, .slot = slot};
    pattern->references++;
    yk_set_add(spread->scheduler, &layer->visible, hull.begin, hull.end);
    yk_set_add(spread->scheduler, &spread->scattered, hull.begin, hull.end);
}

static void found_writer(const yk_rank_search *search, int rank, yk_interval bytes) {
    (void)rank;
    yk_spread *spread = search->data;
    yk_set_remove(spread->scheduler, &spread->owned, bytes.begin, bytes.end);
    forget_copies(spread, bytes.begin, bytes.end);
}

void yk_spread_write(yk_spread *spread, yk_pattern *pattern, uint32_t slot) {
    yk_interval hull = {SIZE_MAX, 0};
    const yk_touch_list *all = yk_pattern_touches(pattern, 0, spread->ranks);
    YK_EACH_TOUCH (touch, all) {
        if (touch->slot == slot && touch->writes)
            hull = (yk_interval){YK_MIN(hull.begin, touch->begin), YK_MAX(hull.end, touch->end)};
    }
    if (hull.begin >= hull.end)
        return;
    if (spread->layer_count == YK_MOST_LAYERS)
        flatten(spread);
    yk_rank_search search = {pattern,      slot,         true,  &spread->owned,
                             spread->rank, found_writer, spread};
    yk_search_ranks(&search);
    search.set = &spread->received;
    yk_search_ranks(&search);
    const yk_touch_list *own = yk_pattern_touches(pattern, spread->rank, spread->rank + 1);
    YK_EACH_TOUCH (touch, own) {
        if (touch->slot == slot && touch->writes) {
            yk_set_add(spread->scheduler, &spread->owned, touch->begin, touch->end);
            forget_copies(spread, touch->begin, touch->end);
        }
    }
    add_layer(spread, pattern, slot, hull);
}

static void remove_piece(void *data, int rank, yk_interval bytes) {
    (void)rank;
    const report *from = data;
    yk_set_remove(from->spread->scheduler, from->unresolved, bytes.begin, bytes.end);
}

void yk_spread_add_kept(yk_spread *spread, size_t begin, size_t end, yk_intervals *kept) {
    const size_t rank = (size_t)spread->rank;
    const size_t first = begin + yk_fraction(end - begin, rank, (size_t)spread->ranks);
    const size_t last = begin + yk_fraction(end - begin, rank + 1, (size_t)spread->ranks);
    yk_intervals foreign = {0};
    yk_set_add(spread->scheduler, kept, first, last);
    add_foreign(spread, first, last, &foreign);
    find_owners(spread, &foreign, remove_piece, &(report){spread, .unresolved = kept});
    yk_intervals_clear(&foreign);
    YK_EACH_INSIDE (piece, &spread->owned, begin, end)
        yk_set_add(spread->scheduler, kept, piece.begin, piece.end);
}
