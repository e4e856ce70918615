#include "scheduler/route/patterns.h"

#include <math.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum {
    SIGHTINGS_NEEDED = 4,
    MOST_SETBACKS = 7,
    FIRST_CREDIT = 2,
    MOST_CREDIT = 8,
    /* A short period of small launches is taken several times over, to fill a driver's graph. */
    UNROLLED_LENGTH = 32,
    LARGEST_UNROLLED_ITEMS = 1 << 17
};

static void drop_launches(yk_instance *instance, size_t count) {
    if (instance->nest)
        yk_operation_release(instance->nest);
    instance->nest = NULL;
    for (size_t i = 0; instance->launches && i < count; i++) {
        if (instance->launches[i])
            yk_operation_release(instance->launches[i]);
    }
    free(instance->launches);
    instance->launches = NULL;
}

static void clear_instances(yk_pattern *pattern) {
    for (size_t i = 0; i < YK_MOST_INSTANCES; i++) {
        drop_launches(&pattern->instances[i], pattern->count);
        yk_lineage_release(pattern->instances[i].lineage);
        pattern->instances[i] = (yk_instance){0};
    }
}

static void set_credit(yk_patterns *known, yk_pattern *pattern, unsigned credit) {
    const unsigned bit = 1U << (pattern - known->patterns);
    pattern->credit = credit;
    known->believed = credit ? known->believed | bit : known->believed & ~bit;
}

static void clear_pattern(yk_patterns *known, yk_pattern *pattern) {
    set_credit(known, pattern, 0);
    clear_instances(pattern);
    free(pattern->kernels);
    *pattern = (yk_pattern){0};
}

void yk_patterns_clear(yk_patterns *known) {
    for (size_t i = 0; i < YK_MOST_PATTERNS; i++)
        clear_pattern(known, &known->patterns[i]);
}

static uint64_t name_row(const uint64_t *kernels, size_t count) {
    return XXH3_64bits(kernels, count * sizeof *kernels);
}

static yk_pattern *find_or_add(yk_patterns *known, const uint64_t *kernels, size_t count,
                               double mean_items, const yk_pattern *open) {
    const uint64_t key =
        XXH3_64bits_withSeed(kernels, count * sizeof *kernels, (uint64_t)ilogb(mean_items + 1) / 2);
    yk_pattern *oldest = NULL;
    for (yk_pattern *own = known->patterns; own < known->patterns + YK_MOST_PATTERNS; own++) {
        if (own->count == count && own->key == key)
            return own;
        if (own != open && (!oldest || own->seen < oldest->seen))
            oldest = own;
    }
    clear_pattern(known, oldest);
    oldest->kernels = malloc(count * sizeof *kernels);
    if (!oldest->kernels)
        return NULL;
    memcpy(oldest->kernels, kernels, count * sizeof *kernels);
    oldest->key = key;
    oldest->row = name_row(kernels, count);
    oldest->count = count;
    return oldest;
}

void yk_patterns_learn(yk_patterns *known, size_t length, bool ended, const yk_pattern *open) {
    if (known->covered >= length - length / 4)
        return;
    const bool full = length == YK_LONGEST_ROW;
    yk_period_found found = yk_period_find(known->launches, length);
    const bool loose = !found.length && full;
    if (loose)
        found = yk_period_find(known->kernels, length);
    if (!found.length && !full && !ended)
        return;
    const size_t period = found.length ? found.length : length;
    const size_t repeats = (length - found.start) / period;
    const double mean_items = (double)known->items / (double)length;
    const bool unrolls = (known->has_graphs || loose) && mean_items <= LARGEST_UNROLLED_ITEMS;
    const size_t count =
        period * (unrolls ? YK_MIN(repeats, (UNROLLED_LENGTH - 1) / period + 1) : 1);
    yk_pattern *pattern =
        count > 1 ? find_or_add(known, known->kernels + found.start, count, mean_items, open)
                  : NULL;
    if (!pattern)
        return;
    pattern->head = known->launches[found.start];
    pattern->loose = loose && found.length;
    pattern->seen = ++known->clock;
    pattern->sightings += ended ? (length - found.start) / count : repeats;
    if (pattern->sightings >= (size_t)SIGHTINGS_NEEDED << pattern->setbacks && !pattern->spent &&
        !pattern->credit)
        set_credit(known, pattern, FIRST_CREDIT);
}

void yk_patterns_end_row(yk_patterns *known, size_t length) {
    if (length > 1 && !known->wrapped)
        yk_patterns_learn(known, length, true, NULL);
    yk_forecast_add(&known->forecast, name_row(known->kernels, length));
}

/* A bit for each pattern that a row which starts with the launch may be. */
static unsigned foreseen(const yk_patterns *known, const yk_operation *launch) {
    const uint64_t row = yk_forecast_next(&known->forecast);
    unsigned found = 0;
    for (size_t i = 0; row && i < YK_MOST_PATTERNS; i++) {
        const yk_pattern *own = &known->patterns[i];
        found |= (unsigned)(own->row == row && own->kernels[0] == (uintptr_t)launch->kernel) << i;
    }
    return found ? found : ~0U;
}

/* The one that starts with this launch, or else the one that was used longest ago. */
static yk_instance *instance_for(yk_pattern *pattern, uint64_t head) {
    yk_instance *oldest = pattern->instances;
    for (yk_instance *own = oldest; own < pattern->instances + YK_MOST_INSTANCES; own++) {
        if (own->head == head)
            return own;
        oldest = own->used < oldest->used ? own : oldest;
    }
    return oldest;
}

yk_pattern *yk_patterns_match(yk_patterns *known, const yk_operation *launch, bool starts_row,
                              yk_instance **instance) {
    const uint64_t head = launch->hash ^ (uintptr_t)launch->kernel;
    yk_pattern *best = NULL;
    bool best_is_exact = false;
    const unsigned possible = starts_row ? foreseen(known, launch) : ~0U;
    for (unsigned rest = known->believed & possible; rest; rest &= rest - 1) {
        yk_pattern *own = &known->patterns[__builtin_ctz(rest)];
        if (own->kernels[0] != (uintptr_t)launch->kernel)
            continue;
        const bool exact = own->head == head || instance_for(own, head)->head == head;
        if ((exact || own->loose || starts_row) &&
            (!best || (exact != best_is_exact ? exact : own->seen > best->seen))) {
            best = own;
            best_is_exact = exact;
        }
    }
    if (!best)
        return NULL;
    yk_instance *found = *instance = instance_for(best, head);
    if (!found->launches && !(found->launches = calloc(best->count, sizeof *found->launches)))
        return NULL;
    found->head = head;
    found->used = best->seen = ++known->clock;
    return best;
}

void yk_pattern_judge(yk_patterns *known, yk_pattern *pattern, bool right) {
    set_credit(known, pattern,
               right ? YK_MIN(pattern->credit + 1, (unsigned)MOST_CREDIT) : pattern->credit - 1);
    if (pattern->credit == MOST_CREDIT) {
        pattern->setbacks = 0;
    } else if (!pattern->credit) {
        pattern->setbacks = YK_MIN(pattern->setbacks + 1, (unsigned)MOST_SETBACKS);
        pattern->sightings = 0;
    }
}

void yk_pattern_spend(yk_patterns *known, yk_pattern *pattern) {
    pattern->spent = true;
    set_credit(known, pattern, 0);
    clear_instances(pattern);
}

static bool uses(const yk_operation *operation, const yoke_buffer *buffer) {
    for (uint32_t i = 0; operation && i < operation->use_count; i++) {
        if (operation->uses[i].buffer == buffer)
            return true;
    }
    return false;
}

void yk_patterns_forget(yk_patterns *known, const yoke_buffer *buffer, const yk_instance *open) {
    for (yk_pattern *own = known->patterns; own < known->patterns + YK_MOST_PATTERNS; own++) {
        for (yk_instance *each = own->instances; each < own->instances + YK_MOST_INSTANCES;
             each++) {
            bool found = uses(each->nest, buffer);
            for (size_t i = 0; each->launches && i < own->count && !found; i++)
                found = uses(each->launches[i], buffer);
            if (found && each != open)
                drop_launches(each, own->count);
        }
    }
}
