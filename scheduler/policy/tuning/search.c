#include "scheduler/policy/tuning/search.h"

#include "core/base/error.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

enum {
    /* Trial 0 warms up. The default's next three launches show work that alternates, and their
     * later period is a prime, so that it does not keep in step with the application's. */
    OPENING_TRIALS = 4,
    REFERENCE_PERIOD = 7,
    REFINEMENT_TRIALS = 20,
    MOST_REFINEMENTS = 3,
    REFINEMENT_PACE = 13, /* One launch in so many is a trial, so that the gain is already felt. */
    FINALISTS = 3,
    FINAL_ROUNDS = 2,
    DUEL_ROUNDS = 12,
    SHORT_NS = 12000, /* Below it, the launch's own latency is most of what is measured. */
    SHORT_LAUNCHES = 2,
};

_Static_assert(YK_SURVEY_TRIALS + FINALISTS * FINAL_ROUNDS + YK_MOST_ENTRANTS * DUEL_ROUNDS <=
                   YK_MOST_TRIALS,
               "every stage has room for its trials");

/* Differences of logarithms, and so about fractions of a launch's time. */
static const double least_gain = 0.005;
static const double final_margin = 0.03;
static const double tolerated_noise = 0.10;
static const double steep_gain = 0.25;
static const double widest_spread = 6;

void yk_search_start(yk_search *search, const yk_group_limits *limits, const yk_shape *shape) {
    memset(search, 0, offsetof(yk_search, candidates));
    yk_candidates_list(limits, shape, &search->candidates);
    search->candidates.items[0].tried = search->candidates.items[0].known = true;
    search->stage_end = YK_SURVEY_TRIALS;
}

void yk_search_resume(yk_search *search, const size_t group[3], double cost) {
    const size_t index = yk_candidates_find(&search->candidates, group);
    if (index == search->candidates.count || search->candidates.items[index].tried)
        return;
    yk_candidate *candidate = &search->candidates.items[index];
    candidate->tried = candidate->known = true;
    candidate->cost = cost;
    search->stage_end = YK_MAX(search->stage_end - 1, OPENING_TRIALS + 1);
}

/* The reference's trials in the survey that have a time. */
typedef struct references {
    size_t count;
    size_t trial[YK_SURVEY_TRIALS];
    double cost[YK_SURVEY_TRIALS];
} references;

static void find_references(const yk_search *search, size_t ignored_trial, references *found) {
    found->count = 0;
    for (size_t i = 1; i < search->issued; i++) {
        const yk_trial *trial = &search->trials[i];
        if (i != ignored_trial && trial->candidate == search->reference && trial->reported &&
            isfinite(trial->cost)) {
            found->trial[found->count] = i;
            found->cost[found->count++] = trial->cost;
        }
    }
}

static double on_line(const references *found, size_t first, size_t second, size_t trial) {
    const double along = ((double)trial - (double)found->trial[first]) /
                         ((double)found->trial[second] - (double)found->trial[first]);
    return found->cost[first] + along * (found->cost[second] - found->cost[first]);
}

/* What the reference would have cost at this trial. */
static double reference_at(const references *found, size_t trial) {
    size_t after = 0;
    while (after < found->count && found->trial[after] < trial)
        after++;
    if (after == 0 || after == found->count)
        return found->cost[after ? after - 1 : 0];
    return on_line(found, after - 1, after, trial);
}

static bool is_noisy(const references *found) {
    for (size_t i = 1; i + 1 < found->count; i++) {
        if (fabs(found->cost[i] - on_line(found, i - 1, i + 1, found->trial[i])) > tolerated_noise)
            return true;
    }
    return false;
}

/* One slow launch was disturbed, and would make the candidates around it look fast. */
static void drop_disturbed_reference(const yk_search *search, references *found) {
    if (found->count <= OPENING_TRIALS || !is_noisy(found))
        return;
    size_t slowest = 0;
    for (size_t i = 1; i < found->count; i++) {
        if (found->cost[i] > found->cost[slowest])
            slowest = i;
    }
    find_references(search, found->trial[slowest], found);
}

static double handicapped(const yk_search *search, size_t candidate) {
    return candidate ? search->candidates.items[candidate].cost : -least_gain;
}

static bool is_entrant(const yk_search *search, size_t candidate) {
    for (size_t i = 0; i < search->entrant_count; i++) {
        if (search->entrants[i] == candidate)
            return true;
    }
    return false;
}

/* Adds the cheapest known candidates until there are `count`, or the next is above `most`. */
static void enter_cheapest(yk_search *search, size_t count, double most) {
    while (search->entrant_count < count) {
        size_t cheapest = SIZE_MAX;
        for (size_t i = 0; i < search->candidates.count; i++) {
            if (search->candidates.items[i].known && handicapped(search, i) < most &&
                !is_entrant(search, i) &&
                (cheapest == SIZE_MAX || handicapped(search, i) < handicapped(search, cheapest)))
                cheapest = i;
        }
        if (cheapest == SIZE_MAX)
            return;
        search->entrants[search->entrant_count++] = cheapest;
    }
}

static void begin_stage(yk_search *search, yk_stage stage, size_t rounds) {
    search->stage = stage;
    search->stage_start = search->issued;
    search->stage_end = search->issued + rounds * search->entrant_count;
}

static void begin_duel(yk_search *search) {
    search->best = search->entrants[0] = 0;
    search->entrant_count = 1;
    enter_cheapest(search, YK_MOST_ENTRANTS, HUGE_VAL);
    begin_stage(search, YK_STAGE_DUEL, DUEL_ROUNDS);
}

static void end_survey(yk_search *search, double reference_cost) {
    const yk_candidate *items = search->candidates.items;
    const double gain = items[search->reference].cost - items[search->best].cost;
    search->expected = reference_cost - gain;
    if (gain > (search->refinements ? final_margin : steep_gain) &&
        search->refinements < MOST_REFINEMENTS && search->blind &&
        yk_candidates_next_beside(&search->candidates, search->best)) {
        search->refinements++;
        search->reference = search->best;
        search->issued = search->reported = 0;
        search->stage_end = REFINEMENT_TRIALS;
        return;
    }
    enter_cheapest(search, FINALISTS, handicapped(search, search->best) + final_margin);
    begin_stage(search, YK_STAGE_FINAL, FINAL_ROUNDS);
}

static void review_survey(yk_search *search) {
    yk_candidate *items = search->candidates.items;
    references found;
    find_references(search, 0, &found);
    drop_disturbed_reference(search, &found);
    for (size_t i = 0; found.count && i < search->issued; i++) {
        const yk_trial *trial = &search->trials[i];
        if (trial->candidate == search->reference || !trial->reported)
            continue;
        items[trial->candidate].cost =
            items[search->reference].cost + trial->cost - reference_at(&found, i);
        items[trial->candidate].known = true;
    }
    search->entrant_count = 0;
    enter_cheapest(search, 1, HUGE_VAL);
    /* A winner that does not repeat its time met a launch with little to do. */
    const bool doubtful =
        found.count == 0 || is_noisy(&found) ||
        (search->refinements && found.cost[0] > search->expected + tolerated_noise);
    search->best = doubtful ? search->reference : search->entrants[0];
    if (search->reported < search->stage_end)
        return;
    if (doubtful)
        begin_duel(search);
    else
        end_survey(search, found.cost[found.count - 1]);
}

static double cheapest_trial(const yk_search *search, size_t candidate) {
    double least = HUGE_VAL;
    for (size_t i = search->stage_start; i < search->stage_end; i++) {
        if (search->trials[i].candidate == candidate)
            least = fmin(least, search->trials[i].cost);
    }
    return least;
}

static void review_final(yk_search *search) {
    double least = HUGE_VAL;
    for (size_t i = 0; i < search->entrant_count; i++) {
        const size_t entrant = search->entrants[i];
        const double cost = cheapest_trial(search, entrant) - (entrant ? 0 : least_gain);
        if (cost < least) {
            least = cost;
            search->best = entrant;
        }
    }
    /* The winner may have met launches with little to do, so each of its times must bear it out. */
    bool borne_out = true;
    for (size_t i = search->stage_start; i < search->stage_end; i++)
        borne_out &= search->trials[i].candidate != search->best ||
                     search->trials[i].cost < search->expected + tolerated_noise;
    if (!borne_out && search->best != 0)
        begin_duel(search);
    else
        search->stage = YK_STAGE_SETTLED;
}

typedef struct statistics {
    double mean;
    double variance; /* Of the mean. */
} statistics;

/* Without its slowest trial, and with none counting as far slower than its fastest. */
static statistics duel_statistics(const yk_search *search, size_t candidate) {
    double sum = 0;
    double squares = 0;
    double slowest = 0;
    const double least = cheapest_trial(search, candidate);
    for (size_t i = search->stage_start; i < search->stage_end; i++) {
        if (search->trials[i].candidate != candidate)
            continue;
        const double above = fmin(search->trials[i].cost - least, widest_spread);
        sum += above;
        squares += above * above;
        slowest = fmax(slowest, above);
    }
    const double count = DUEL_ROUNDS - 1;
    const double mean = (sum - slowest) / count;
    const double spread = (squares - slowest * slowest - count * mean * mean) / (count - 1);
    return (statistics){least + mean, fmax(spread, 0) / count};
}

/* The default keeps its place unless another is faster by three standard errors. */
static void review_duel(yk_search *search) {
    const statistics holder = duel_statistics(search, 0);
    double most = least_gain;
    for (size_t i = 1; i < search->entrant_count; i++) {
        const statistics challenger = duel_statistics(search, search->entrants[i]);
        const double gain =
            holder.mean - challenger.mean - 3 * sqrt(holder.variance + challenger.variance);
        if (gain > most) {
            most = gain;
            search->best = search->entrants[i];
        }
    }
    search->stage = YK_STAGE_SETTLED;
}

static size_t next_in_survey(yk_search *search) {
    const size_t trial = search->issued;
    search->blind |= trial - search->reported > REFERENCE_PERIOD;
    if (trial < OPENING_TRIALS || trial + 1 == search->stage_end)
        return search->reference;
    const size_t candidate = search->refinements
                                 ? yk_candidates_next_beside(&search->candidates, search->reference)
                                 : yk_candidates_next(&search->candidates);
    if (candidate == 0)
        search->stage_end = trial + 1;
    const bool reference_due =
        (trial - OPENING_TRIALS + 1) % REFERENCE_PERIOD == 0 && trial + 3 < search->stage_end;
    return candidate == 0 || reference_due ? search->reference : candidate;
}

/* Each round starts at another entrant, with no period that the application's could match. */
static size_t next_entrant(const yk_search *search) {
    const size_t count = search->entrant_count;
    const size_t round = (search->issued - search->stage_start) / count;
    const size_t place = (search->issued - search->stage_start) % count;
    const size_t first = XXH3_64bits(&round, sizeof round) % count;
    return search->entrants[(first + (round % 2 ? count - place : place)) % count];
}

size_t yk_search_next(yk_search *search, const yk_group_limits *limits, const yk_shape *shape,
                      size_t *candidate) {
    if (search->stage >= YK_STAGE_SETTLED || search->issued == search->stage_end)
        return 0;
    if (search->stage == YK_STAGE_SURVEY && search->refinements &&
        search->issued >= OPENING_TRIALS && ++search->passed % REFINEMENT_PACE != 0)
        return 0;
    *candidate = search->stage == YK_STAGE_SURVEY ? next_in_survey(search) : next_entrant(search);
    if (!yk_group_allowed(limits, shape, search->candidates.items[*candidate].group))
        return 0;
    search->candidates.items[*candidate].tried = true;
    search->trials[search->issued++] = (yk_trial){.candidate = *candidate};
    return search->issued;
}

void yk_search_report(yk_search *search, size_t trial, double items, uint64_t ns) {
    if (search->stage >= YK_STAGE_SETTLED || trial == 0 || trial > search->issued ||
        search->trials[trial - 1].reported)
        return;
    search->trials[trial - 1].reported = true;
    search->trials[trial - 1].cost = ns ? log((double)ns / items) : HUGE_VAL;
    search->reported++;
    if (trial <= OPENING_TRIALS && search->refinements == 0 && ns && ns < SHORT_NS &&
        ++search->short_launches == SHORT_LAUNCHES) {
        search->best = 0;
        search->stage = YK_STAGE_SHORT;
    } else if (search->stage == YK_STAGE_SURVEY) {
        review_survey(search);
    } else if (search->reported == search->stage_end) {
        (search->stage == YK_STAGE_FINAL ? review_final : review_duel)(search);
    }
}

bool yk_search_is_conclusive(const yk_search *search) {
    return search->stage == YK_STAGE_FINAL || search->stage == YK_STAGE_SETTLED ||
           (search->stage == YK_STAGE_SURVEY && search->refinements > 0);
}
