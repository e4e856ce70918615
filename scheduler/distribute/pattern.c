#include "scheduler/distribute/pattern.h"

#include "core/base/array.h"

#include <stdlib.h>

/* On either side, around the ring. */
enum { NEAREST_RANKS = 2 };

typedef struct evaluation {
    yk_tree_node node;
    int first, end;
    yk_touch_list touches;
} evaluation;

void yk_touch_add(yk_scheduler *scheduler, yk_touch_list *touches, yk_touch touch) {
    if (touch.begin < touch.end && (touch.reads || touch.writes) &&
        yk_must(scheduler, YK_RESERVE(touches->items, touches->capacity, touches->count + 1)))
        touches->items[touches->count++] = touch;
}

yoke_status yk_pattern_create(yk_scheduler *scheduler, int ranks, size_t size,
                              yk_pattern **created) {
    yk_pattern *pattern = calloc(1, size);
    if (!pattern)
        return yk_out_of_memory();
    *pattern = (yk_pattern){.scheduler = scheduler, .ranks = ranks, .references = 1};
    *created = pattern;
    return YOKE_SUCCESS;
}

void yk_pattern_release(yk_pattern *pattern) {
    if (!pattern || --pattern->references)
        return;
    for (evaluation *kept = NULL; (kept = YK_OWNER(pattern->evaluated.first, evaluation, node));) {
        yk_tree_remove(&pattern->evaluated, &kept->node);
        free(kept->touches.items);
        free(kept);
    }
    if (pattern->clear)
        pattern->clear(pattern);
    free(pattern->certain.items);
    free(pattern);
}

static bool is_not_before(const yk_tree_node *node, const void *key) {
    const evaluation *kept = YK_OWNER(node, evaluation, node);
    const evaluation *wanted = key;
    return kept->first != wanted->first ? kept->first > wanted->first : kept->end >= wanted->end;
}

const yk_touch_list *yk_pattern_touches(yk_pattern *pattern, int first, int end) {
    static const yk_touch_list none;
    const evaluation wanted = {.first = first, .end = end};
    yk_tree_node *next = yk_tree_find(&pattern->evaluated, is_not_before, &wanted);
    evaluation *kept = YK_OWNER(next, evaluation, node);
    if (kept && kept->first == first && kept->end == end)
        return &kept->touches;
    kept = malloc(sizeof *kept);
    if (!kept) {
        yk_must(pattern->scheduler, yk_out_of_memory());
        return &none;
    }
    *kept = wanted;
    pattern->evaluate(pattern, first, end, &kept->touches);
    yk_tree_insert(&pattern->evaluated, &kept->node, next);
    return &kept->touches;
}

static void visit(const yk_rank_search *search, int rank) {
    const yk_touch_list *touches = yk_pattern_touches(search->pattern, rank, rank + 1);
    YK_EACH_TOUCH (touch, touches) {
        if (touch->slot != search->slot || !(search->writers ? touch->writes : touch->reads))
            continue;
        YK_EACH_INSIDE (piece, search->set, touch->begin, touch->end)
            search->found(search, rank, piece);
    }
}

/* What many ranks are sure to overwrite together, one alone may be unsure of, and so read. */
static bool may_meet(const yk_rank_search *search, int first, int end) {
    const yk_touch_list *touches = yk_pattern_touches(search->pattern, first, end);
    YK_EACH_TOUCH (touch, touches) {
        if (touch->slot == search->slot && (touch->writes || !search->writers) &&
            yk_intervals_meet(search->set, touch->begin, touch->end))
            return true;
    }
    return false;
}

static void visit_all(const yk_rank_search *search, int first, int end) {
    if (first >= end || yk_intervals_empty(search->set))
        return;
    if (end - first == 1) {
        visit(search, first);
    } else if (may_meet(search, first, end)) {
        visit_all(search, first, first + (end - first) / 2);
        visit_all(search, first + (end - first) / 2, end);
    }
}

void yk_search_ranks(const yk_rank_search *search) {
    const int ranks = search->pattern->ranks;
    const int rank = search->rank;
    for (int i = 1; i < ranks && i <= 2 * NEAREST_RANKS && !yk_intervals_empty(search->set); i++)
        visit(search, (rank + (i % 2 ? (i + 1) / 2 : ranks - i / 2)) % ranks);
    if (ranks <= 2 * NEAREST_RANKS + 1)
        return;
    visit_all(search, YK_MAX(rank + NEAREST_RANKS + 1 - ranks, 0), rank - NEAREST_RANKS);
    visit_all(search, rank + NEAREST_RANKS + 1, YK_MIN(rank - NEAREST_RANKS + ranks, ranks));
}
