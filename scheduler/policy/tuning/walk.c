#include "scheduler/policy/tuning/walk.h"

#include "core/base/error.h"
#include "core/facts/explore.h"

/* A stride beyond a cache line is contiguous along no axis. */
enum { LONGEST_STRIDE = 128, LARGE_INTEGER = 509 };

typedef struct tally {
    size_t reads[3], writes[3];
    size_t scattered;
} tally;

static bool wants_all(void *data, const yk_kernel_access *access) {
    (void)data, (void)access;
    return true;
}

static yoke_status vote(void *data, const yk_sighting *sighting) {
    tally *votes = data;
    const yk_summand *least = NULL;
    for (unsigned i = 0; i < sighting->offset.count; i++) {
        const yk_summand *summand = &sighting->offset.summands[i];
        if (summand->variable < 3 &&
            (!least || yk_magnitude(summand->factor) < yk_magnitude(least->factor)))
            least = summand;
    }
    if (!least)
        votes->scattered += yk_sum_is_loose(sighting->piece, &sighting->offset);
    else if (yk_magnitude(least->factor) <= LONGEST_STRIDE)
        (sighting->access->writes ? votes->writes : votes->reads)[least->variable]++;
    return YOKE_SUCCESS;
}

static unsigned favourite(const size_t votes[3]) {
    const unsigned first = votes[1] > votes[0];
    return votes[2] > votes[first] ? 2 : first;
}

yk_walk yk_walk_of(const yk_signature *signature, const yk_launch *launch, const yk_shape *shape) {
    uint32_t words[YOKE_MAX_VALUE_BYTES / sizeof(uint32_t)];
    static const uint64_t wide = LARGE_INTEGER;
    for (size_t i = 0; i < YK_COUNT(words); i++)
        words[i] = LARGE_INTEGER;
    yk_actual actuals[YOKE_MAX_ARGUMENTS] = {0};
    for (size_t i = 0; i < signature->parameter_count; i++) {
        const yk_parameter *parameter = &signature->parameters[i];
        const void *guess = parameter->type ? (const void *)&wide : words;
        if (parameter->kind == YK_PARAMETER_VALUE)
            actuals[i] = (yk_actual){launch ? launch->values[i].bytes : guess, parameter->size};
    }
    yk_situation situation = {signature->facts, actuals, signature->parameter_count,
                              .dimensions = shape->dimensions};
    for (size_t d = 0; d < 3; d++) {
        situation.count[d] = situation.global[d] = launch ? launch->global[d] : shape->count[d];
        situation.first[d] = situation.offset[d] = launch ? launch->offset[d] : 0;
    }
    tally votes = {0};
    if (yk_explore(&situation, &(yk_visitor){true, wants_all, vote, &votes}))
        return (yk_walk){0};
    const unsigned reads = favourite(votes.reads);
    const unsigned writes = favourite(votes.writes);
    return (yk_walk){votes.reads[reads] || votes.writes[writes], votes.scattered > 0,
                     votes.scattered > votes.reads[reads], votes.reads[reads] ? reads : writes,
                     votes.writes[writes] ? writes : reads};
}
