/* How the bytes that an item touches move with its ids. */
#include "core/base/array.h"
#include "core/base/error.h"
#include "core/facts/explore.h"

#include <stdlib.h>

/* Past these limits of effort, items are taken to meet. */
enum { MOST_PATTERNS = 512, MOST_TRIES = 256 };

/* An access whose offset is `rest` plus each id times its stride. */
typedef struct pattern {
    const yk_kernel_access *access;
    yk_wide strides[3];
    yk_span bytes; /* Of all items. */
    yk_wide rest, size;
    unsigned count;
    struct {
        yk_wide factor;
        yk_span span;
    } others[YK_MOST_SUMMANDS / 2]; /* Add to `rest`. */
} pattern;

typedef struct patterns {
    const yk_situation *situation;
    size_t parameter;
    pattern *items;
    size_t count, capacity;
} patterns;

static bool wants_parameter(void *data, const yk_kernel_access *access) {
    const patterns *list = data;
    return access->parameter == list->parameter && list->count <= MOST_PATTERNS;
}

static yoke_status keep_pattern(void *data, const yk_sighting *sighting) {
    patterns *list = data;
    YK_TRY(YK_RESERVE(list->items, list->capacity, list->count + 1));
    pattern *kept = &list->items[list->count++];
    *kept = (pattern){.access = sighting->access,
                      .bytes = yk_sum_span(sighting->piece, &sighting->offset),
                      .rest = sighting->offset.constant,
                      .size = sighting->size};
    kept->bytes.high += sighting->size - 1;
    for (unsigned i = 0; i < sighting->offset.count; i++) {
        const yk_summand *summand = &sighting->offset.summands[i];
        if (summand->variable < 3) {
            kept->strides[summand->variable] = summand->factor;
            kept->rest -= summand->factor * (yk_wide)list->situation->offset[summand->variable];
        } else {
            kept->others[kept->count].factor = summand->factor;
            kept->others[kept->count++].span = sighting->piece->variables[summand->variable].span;
        }
    }
    return YOKE_SUCCESS;
}

/* ---- Whether a sum of multiples can fall into a span ---- */

typedef struct unknown {
    yk_wide factor; /* Positive. */
    yk_span span;
    yk_span later; /* What the unknowns after this one can add. */
    bool is_id;    /* The difference between the ids of two items. */
} unknown;

typedef struct equation {
    unknown unknowns[3 + YK_MOST_SUMMANDS];
    unsigned count;
    unsigned tries;
} equation;

static void add_unknown(equation *asked, yk_wide factor, yk_span span, bool is_id) {
    if (factor < 0)
        span = (yk_span){-span.high, -span.low};
    factor = yk_magnitude(factor);
    unsigned at = asked->count++;
    for (; at > 0 && asked->unknowns[at - 1].factor < factor; at--)
        asked->unknowns[at] = asked->unknowns[at - 1];
    asked->unknowns[at] = (unknown){.factor = factor, .span = span, .is_id = is_id};
}

/* Whether there may be a solution in which the items differ. */
static bool solvable(equation *asked, unsigned from, yk_span target, bool differ) {
    if (from == asked->count)
        return differ && target.low <= 0 && target.high >= 0;
    const unknown *next = &asked->unknowns[from];
    const yk_wide least = -yk_floor_divide(next->later.high - target.low, next->factor);
    const yk_wide most = yk_floor_divide(target.high - next->later.low, next->factor);
    bool ids_left = false;
    for (unsigned i = from; i < asked->count; i++)
        ids_left |= asked->unknowns[i].is_id;
    if (!differ && !ids_left)
        return false;
    for (yk_wide value = YK_MAX(least, next->span.low); value <= YK_MIN(most, next->span.high);
         value++) {
        const yk_span left = {target.low - value * next->factor,
                              target.high - value * next->factor};
        if (++asked->tries > MOST_TRIES ||
            solvable(asked, from + 1, left, differ || (next->is_id && value)))
            return true;
    }
    return false;
}

/* The same loop in both patterns gives one unknown, the difference of the passes. */
static void add_others(equation *asked, const pattern *one, const pattern *other) {
    bool paired[YK_COUNT(other->others)] = {0};
    for (unsigned i = 0; i < one->count; i++) {
        yk_span span = one->others[i].span;
        for (unsigned j = 0; j < other->count; j++) {
            if (paired[j] || other->others[j].factor != one->others[i].factor)
                continue;
            span = (yk_span){span.low - other->others[j].span.high,
                             span.high - other->others[j].span.low};
            paired[j] = true;
            break;
        }
        add_unknown(asked, one->others[i].factor, span, false);
    }
    for (unsigned j = 0; j < other->count; j++)
        if (!paired[j])
            add_unknown(asked, -other->others[j].factor, other->others[j].span, false);
}

static bool may_meet(const size_t counts[3], const pattern *one, const pattern *other) {
    if ((!one->access->writes && !other->access->writes) || one->bytes.high < other->bytes.low ||
        other->bytes.high < one->bytes.low)
        return false;
    equation asked = {.count = 0};
    bool differ = false;
    for (size_t d = 0; d < 3; d++) {
        const yk_wide farthest = (yk_wide)counts[d] - 1;
        if (one->strides[d] != other->strides[d])
            return true;
        if (one->strides[d])
            add_unknown(&asked, one->strides[d], (yk_span){-farthest, farthest}, true);
        else
            differ |= farthest > 0;
    }
    add_others(&asked, one, other);
    for (unsigned i = asked.count; i-- > 1;) {
        const unknown *next = &asked.unknowns[i];
        asked.unknowns[i - 1].later = (yk_span){next->later.low + next->factor * next->span.low,
                                                next->later.high + next->factor * next->span.high};
    }
    const yk_wide distance = other->rest - one->rest;
    return solvable(&asked, 0, (yk_span){distance - one->size + 1, distance + other->size - 1},
                    differ);
}

static bool find_patterns(patterns *list) {
    return !yk_explore(list->situation, &(yk_visitor){true, wants_parameter, keep_pattern, list}) &&
           list->count <= MOST_PATTERNS;
}

bool yk_items_keep_apart(const yk_situation *first, size_t first_parameter,
                         const yk_situation *second, size_t second_parameter, yk_line *line) {
    if (!yk_facts_write_through(first->facts, first_parameter) &&
        !yk_facts_write_through(second->facts, second_parameter))
        return true;
    patterns ones = {.situation = first, .parameter = first_parameter};
    patterns others = {.situation = second, .parameter = second_parameter};
    bool apart = find_patterns(&ones) && find_patterns(&others);
    yk_line obstacle = 0;
    for (size_t j = 0; j < others.count && apart; j++) {
        obstacle = others.items[j].access->line;
        for (size_t i = 0; i < ones.count && apart; i++)
            apart = !may_meet(first->count, &ones.items[i], &others.items[j]);
    }
    if (line)
        *line = apart ? 0 : obstacle;
    free(ones.items);
    free(others.items);
    return apart;
}
