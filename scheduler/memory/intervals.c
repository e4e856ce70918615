#include "scheduler/memory/intervals.h"

#include "core/base/error.h"

#include <stdlib.h>

static bool ends_after(const yk_tree_node *node, const void *offset) {
    return yk_run_at(node)->end > *(const size_t *)offset;
}

static yk_run *first_ending_after(const yk_intervals *set, size_t offset) {
    return yk_run_at(yk_tree_find(&set->runs, ends_after, &offset));
}

bool yk_intervals_have(const yk_intervals *set, size_t begin, size_t *end) {
    const yk_run *run = first_ending_after(set, begin);
    const bool inside = run && run->begin <= begin;
    if (run)
        *end = YK_MIN(*end, inside ? run->end : run->begin);
    return inside;
}

static yoke_status insert(yk_intervals *set, size_t begin, size_t end, yk_tree_node *following) {
    yk_run *run = malloc(sizeof *run);
    if (!run)
        return yk_out_of_memory();
    run->begin = begin;
    run->end = end;
    yk_tree_insert(&set->runs, &run->node, following);
    return YOKE_SUCCESS;
}

/* Returns the run after it. */
static yk_run *erase(yk_intervals *set, yk_run *run) {
    yk_run *next = yk_run_at(yk_tree_next(&run->node));
    yk_tree_remove(&set->runs, &run->node);
    free(run);
    return next;
}

yoke_status yk_intervals_add(yk_intervals *set, size_t begin, size_t end) {
    yk_run *run = first_ending_after(set, begin ? begin - 1 : 0);
    if (!run || run->begin > end)
        return insert(set, begin, end, run ? &run->node : NULL);
    run->begin = YK_MIN(run->begin, begin);
    for (yk_run *next = yk_run_at(yk_tree_next(&run->node)); next && next->begin <= end;) {
        end = YK_MAX(end, next->end);
        next = erase(set, next);
    }
    run->end = YK_MAX(run->end, end);
    return YOKE_SUCCESS;
}

yoke_status yk_intervals_remove(yk_intervals *set, size_t begin, size_t end) {
    yk_run *run = first_ending_after(set, begin);
    if (run && run->begin < begin) {
        if (run->end > end)
            YK_TRY(insert(set, end, run->end, yk_tree_next(&run->node)));
        run->end = begin;
        run = yk_run_at(yk_tree_next(&run->node));
    }
    while (run && run->end <= end)
        run = erase(set, run);
    if (run && run->begin < end)
        run->begin = end;
    return YOKE_SUCCESS;
}

void yk_intervals_clear(yk_intervals *set) {
    for (yk_run *run = yk_run_at(set->runs.first); run;)
        run = erase(set, run);
}
