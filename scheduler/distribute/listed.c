#include "scheduler/distribute/listed.h"

#include <stdlib.h>

typedef struct listed_pattern {
    yk_pattern pattern;
    yk_listed *pieces; /* By rank. */
    size_t count;
    bool writes;
} listed_pattern;

static size_t first_of(const listed_pattern *list, int rank) {
    size_t low = 0;
    for (size_t high = list->count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (list->pieces[middle].rank < rank)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void evaluate(const yk_pattern *pattern, int first, int end, yk_touch_list *touches) {
    const listed_pattern *list = (const listed_pattern *)pattern;
    yk_touch hull = {SIZE_MAX, 0, 0, !list->writes, list->writes};
    for (size_t i = first_of(list, first); i < list->count && list->pieces[i].rank < end; i++) {
        const yk_listed *piece = &list->pieces[i];
        if (end - first == 1) {
            yk_touch_add(pattern->scheduler, touches,
                         (yk_touch){piece->begin, piece->end, 0, hull.reads, hull.writes});
        } else if (piece->begin < piece->end) {
            hull.begin = YK_MIN(hull.begin, piece->begin);
            hull.end = YK_MAX(hull.end, piece->end);
        }
    }
    yk_touch_add(pattern->scheduler, touches, hull);
}

static void clear(yk_pattern *pattern) {
    free(((listed_pattern *)pattern)->pieces);
}

static int by_rank(const void *first, const void *second) {
    const yk_listed *a = first;
    const yk_listed *b = second;
    if (a->rank != b->rank)
        return a->rank - b->rank;
    return (a->begin > b->begin) - (a->begin < b->begin);
}

static void add_certain(yk_pattern *pattern, const yk_listed *piece) {
    yk_touch_list *certain = &pattern->certain;
    if (certain->count && certain->items[certain->count - 1].end == piece->begin)
        certain->items[certain->count - 1].end = piece->end;
    else
        yk_touch_add(pattern->scheduler, certain,
                     (yk_touch){piece->begin, piece->end, .writes = true});
}

yoke_status yk_pattern_from_list(yk_scheduler *scheduler, int ranks, yk_listed *pieces,
                                 size_t count, bool writes, yk_pattern **created) {
    const yoke_status status = yk_pattern_create(scheduler, ranks, sizeof(listed_pattern), created);
    if (status) {
        free(pieces);
        return status;
    }
    listed_pattern *list = (listed_pattern *)*created;
    if (count)
        qsort(pieces, count, sizeof *pieces, by_rank);
    list->pattern.evaluate = evaluate;
    list->pattern.clear = clear;
    list->pieces = pieces;
    list->count = count;
    list->writes = writes;
    for (size_t i = 0; writes && i < count; i++)
        add_certain(&list->pattern, &pieces[i]);
    return YOKE_SUCCESS;
}
