#include "scheduler/policy/tuning/search.h"

#include "core/base/error.h"

#include <math.h>
#include <stdlib.h>

enum {
    OPENING_REFERENCES = 3,
    REFERENCE_PERIOD = 5, /* A prime, so that it does not keep in step with the application's. */
    IDLE_REFERENCE_PERIOD = 31, /* While forms are awaited. */
    MOST_UNANSWERED = 24,
    MOST_DUELS = 12,
    MOST_WANTED = 6, /* Forms that are being built at once. */
    MOST_FORMS = 12,
    SPARE_PROBES = 12,
    SPARE_PROBES_A_FORM = 4,
    FEW_LAUNCHES = 48,
    TIMING_NS = 3000 /* What it costs to time a launch. */
};

/* Differences of logarithms, and so about fractions of a launch's time. */
static const float least_promise = 0.01F;
static const float least_lead = 0.008F;
static const float largest_surprise = 0.5F;
static const double tolerated_noise = 0.06;
/* A candidate promises its expected gain plus so many standard deviations. */
static const float optimism = 2.5F;

/* In launches' times: what may be lost at the start and with each launch, which is more once the
 * kernel has proved to be one that runs often; and what a trial is charged until it is reported. */
static const double first_credit = 0.1;
static const double early_allowance = 0.012;
static const double later_allowance = 0.06;
static const double deposit = 0.15;
static const double largest_charge = 2;

static size_t layout_of(const yk_search *search, size_t candidate) {
    return candidate / search->candidates.group_count;
}

static void restore(yk_search *search, const yk_note *note) {
    const size_t index = yk_candidates_find(&search->candidates, &note->candidate);
    yk_probe *probe = index < search->belief.count && index != search->holder
                          ? yk_belief_probe(&search->belief, &search->candidates, index)
                          : NULL;
    if (probe)
        yk_belief_answer(&search->belief, probe, (float)note->cost);
}

yk_search *yk_search_create(const yk_group_limits *limits, const yk_shape *shape,
                            yk_freedom freedom, const yk_candidate *holder, const yk_note *notes,
                            size_t note_count) {
    yk_search *search = calloc(1, sizeof *search);
    if (!search)
        return NULL;
    yk_candidates_list(limits, shape, freedom, holder, &search->candidates);
    search->holder = yk_candidates_find(&search->candidates, holder);
    search->stock[0] = YK_IN_STOCK;
    search->stock[layout_of(search, search->holder)] = holder->rewritten ? YK_WANTED : YK_IN_STOCK;
    search->credit = first_credit;
    search->has_run[0] = true;
    yk_belief *belief = &search->belief;
    if (!yk_belief_start(belief, &search->candidates) ||
        !yk_belief_probe(belief, &search->candidates, search->holder)) {
        yk_search_destroy(search);
        return NULL;
    }
    const float guessed = belief->means[search->holder];
    for (size_t i = 0; i < belief->count; i++)
        belief->means[i] -= guessed;
    yk_belief_answer(belief, belief->probes, 0);
    search->duelled[0] = true;
    for (size_t i = 0; i < note_count; i++)
        restore(search, &notes[i]);
    return search;
}

void yk_search_destroy(yk_search *search) {
    if (search)
        yk_belief_clear(&search->belief);
    free(search);
}

/* ---- The holder's time ---- */

static double recent_level(const yk_search *search, size_t age) {
    return search
        ->levels[(search->level_count - 1 - YK_MIN(age, search->level_count - 1)) % YK_LEVELS];
}

/* The median of the last three. */
static double level(const yk_search *search) {
    const double a = recent_level(search, 0);
    const double b = recent_level(search, 1);
    return fmax(fmin(a, b), fmin(fmax(a, b), recent_level(search, 2)));
}

double yk_search_level(const yk_search *search) {
    return level(search) + search->holder_cost;
}

/* One slow launch was disturbed. More than that, or a fast one, means that the work varies. */
static bool is_noisy(const yk_search *search) {
    size_t slow = 0;
    for (size_t age = 0; age < YK_MIN(search->level_count, (size_t)YK_LEVELS); age++) {
        const double above = recent_level(search, age) - level(search);
        slow += above < -tolerated_noise ? 2 : above > tolerated_noise;
    }
    return slow > 1;
}

/* ---- Choosing a trial ---- */

static size_t forms_that_are(const yk_search *search, yk_stock stock) {
    size_t count = 0;
    for (size_t i = 1; i < search->candidates.layout_count; i++)
        count += search->stock[i] == stock;
    return count;
}

/* Returns whether the form is in stock. */
static bool want(yk_search *search, size_t layout) {
    if (search->stock[layout] == YK_UNWANTED && search->may_want_forms)
        search->stock[layout] = YK_WANTED;
    return search->stock[layout] == YK_IN_STOCK;
}

static bool can_run(const yk_search *search, const yk_shape *shape, size_t candidate) {
    const uint16_t *sides = search->candidates.groups[candidate % search->candidates.group_count];
    const size_t group[3] = {sides[0], sides[1], sides[2]};
    const size_t largest = search->largest_group[layout_of(search, candidate)];
    return !group[0] || ((!largest || group[0] * group[1] * group[2] <= largest) &&
                         yk_group_allowed(&search->candidates.limits, shape, group));
}

typedef struct prospect {
    size_t candidate;
    float promise; /* 0 if the layout has no candidate that is worth a trial. */
} prospect;

static void find_prospects(const yk_search *search, const yk_shape *shape, prospect *prospects) {
    const yk_belief *belief = &search->belief;
    bool probed[YK_MOST_LAYOUTS * YK_MOST_GROUPS] = {0};
    const float reach = optimism * yk_belief_scale(belief);
    float least = (float)search->holder_cost;
    for (size_t i = 0; i < belief->probe_count; i++) {
        probed[belief->probes[i].candidate] = true;
        least = belief->probes[i].answered ? fminf(least, belief->probes[i].cost) : least;
    }
    for (size_t layout = 0, i = 0; layout < search->candidates.layout_count; layout++) {
        prospect *best = &prospects[layout];
        for (size_t group = 0; group < search->candidates.group_count; group++, i++) {
            const float promise = least - belief->means[i] + reach * sqrtf(belief->variances[i]);
            if (promise > least_promise && promise > best->promise && !probed[i] &&
                search->stock[layout] != YK_UNOBTAINABLE && can_run(search, shape, i))
                *best = (prospect){i, promise};
        }
    }
}

/* Wants the forms that promise most. Returns the best candidate that can run now, or SIZE_MAX; and
 * says whether there may be one later. */
static size_t next_candidate(yk_search *search, const yk_shape *shape, bool *more) {
    prospect prospects[YK_MOST_LAYOUTS] = {0};
    find_prospects(search, shape, prospects);
    for (;;) {
        prospect *best = prospects;
        for (size_t i = 1; i < search->candidates.layout_count; i++)
            best = prospects[i].promise > best->promise ? &prospects[i] : best;
        const size_t layout = (size_t)(best - prospects);
        if (best->promise <= 0)
            return SIZE_MAX;
        /* Most probes are saved for the forms that promise more, and are yet to come. */
        const size_t spare =
            SPARE_PROBES + SPARE_PROBES_A_FORM * forms_that_are(search, YK_IN_STOCK);
        if (search->stock[layout] == YK_IN_STOCK)
            return *more && search->belief.probe_count >= spare ? SIZE_MAX : best->candidate;
        const size_t wanted = forms_that_are(search, YK_WANTED);
        const bool has_room = wanted + forms_that_are(search, YK_IN_STOCK) < MOST_FORMS;
        if (has_room && wanted < MOST_WANTED)
            want(search, layout);
        *more |= has_room || search->stock[layout] == YK_WANTED;
        best->promise = 0;
    }
}

static void find_challenger(yk_search *search, const yk_shape *shape) {
    float least = (float)search->holder_cost - least_lead;
    for (size_t i = 0; i < search->belief.probe_count && search->duels < MOST_DUELS; i++) {
        yk_probe *probe = &search->belief.probes[i];
        if (probe->answered && !search->duelled[i] && probe->cost < least &&
            search->stock[layout_of(search, probe->candidate)] != YK_UNOBTAINABLE &&
            can_run(search, shape, probe->candidate)) {
            least = probe->cost;
            search->challenger = probe;
        }
    }
    if (!search->challenger)
        return;
    search->duels++;
    search->duelled[search->challenger - search->belief.probes] = true;
    yk_duel_start(&search->duel, is_noisy(search), yk_search_level(search));
}

static yk_trial next_in_duel(yk_search *search) {
    const size_t challenger = search->challenger->candidate;
    const size_t layout = layout_of(search, challenger);
    if (search->stock[layout] == YK_UNOBTAINABLE && search->duel.issued == search->duel.reported)
        search->challenger = NULL;
    if (search->duel.issued == search->duel.length || !want(search, layout))
        return (yk_trial){0};
    const size_t launch = search->duel.issued++;
    return (yk_trial){YK_DUEL, yk_duel_is_challengers(launch) ? challenger : search->holder,
                      launch};
}

static yk_trial next_probe(yk_search *search, const yk_shape *shape) {
    if (search->repeat_count) {
        const size_t number = search->repeats[--search->repeat_count];
        return (yk_trial){YK_PROBE, search->belief.probes[number].candidate, number};
    }
    bool more = search->stalled;
    const bool looks = !search->stalled && search->belief.probe_count < YK_MOST_PROBES;
    const size_t candidate = looks ? next_candidate(search, shape, &more) : SIZE_MAX;
    if (candidate == SIZE_MAX) {
        search->stalled = more;
        search->settled = !more && !search->challenger && !search->outstanding;
        if (!more || search->launches - search->last_reference < IDLE_REFERENCE_PERIOD)
            return (yk_trial){0};
    }
    if (search->launches - search->last_reference >= REFERENCE_PERIOD)
        return (yk_trial){YK_REFERENCE, search->holder, 0};
    if (!yk_belief_probe(&search->belief, &search->candidates, candidate))
        return (yk_trial){0};
    return (yk_trial){YK_PROBE, candidate, search->belief.probe_count - 1};
}

static yk_trial next_trial(yk_search *search, const yk_shape *shape) {
    if (search->launches <= OPENING_REFERENCES)
        return (yk_trial){YK_REFERENCE, search->holder, 0};
    if (!search->challenger && search->level_count)
        find_challenger(search, shape);
    const bool in_mid_pair = search->challenger && search->duel.issued % 4;
    if (search->credit < 0 && !in_mid_pair)
        return (yk_trial){0};
    const yk_trial trial = search->challenger ? next_in_duel(search) : (yk_trial){0};
    if (trial.kind || search->outstanding >= MOST_UNANSWERED)
        return trial;
    return next_probe(search, shape);
}

size_t yk_search_next(yk_search *search, const yk_shape *shape, size_t *candidate) {
    search->credit += (++search->launches <= FEW_LAUNCHES ? early_allowance : later_allowance) +
                      (exp(-search->holder_cost) - 1) / 2;
    const size_t slot = search->issued % YK_MOST_TRIALS;
    if (search->settled || search->trials[slot].kind)
        return 0;
    const yk_trial trial = search->trials[slot] = next_trial(search, shape);
    if (!trial.kind)
        return 0;
    search->issued++;
    search->outstanding++;
    search->credit -= trial.kind == YK_PROBE ? deposit : 0;
    search->last_reference = trial.kind == YK_REFERENCE ? search->launches : search->last_reference;
    *candidate = trial.candidate;
    return slot + 1;
}

/* ---- Reports ---- */

/* A reference may be of an earlier holder. */
static double cost_of_holder(const yk_search *search, size_t candidate) {
    const yk_probe *probe = search->belief.probes;
    while (probe->candidate != candidate)
        probe++;
    return probe->cost;
}

static void add_level(yk_search *search, double first_holders) {
    search->levels[search->level_count++ % YK_LEVELS] = first_holders;
}

static void report_duel(yk_search *search, const yk_trial *trial, double time) {
    yk_probe *challenger = search->challenger;
    double difference = 0;
    if (trial->candidate == search->holder && isfinite(time))
        add_level(search, time - search->holder_cost);
    const yk_outcome outcome = yk_duel_report(&search->duel, trial->number, time, &difference);
    if (outcome == YK_UNDECIDED)
        return;
    search->challenger = NULL;
    if (outcome == YK_HOLDER_WINS) {
        challenger->cost = (float)(search->holder_cost + fmax(difference, 0));
        return;
    }
    challenger->cost = (float)(search->holder_cost + difference);
    search->holder = challenger->candidate;
    search->holder_cost = challenger->cost;
}

/* A form's first launch may pay for loading it, and any other may have been disturbed. */
static void report_probe(yk_search *search, const yk_trial *trial, float cost) {
    yk_probe *probe = &search->belief.probes[trial->number];
    const size_t layout = layout_of(search, trial->candidate);
    const float surprise = cost - search->belief.means[trial->candidate];
    const bool doubtful = surprise > (search->has_run[layout] ? largest_surprise : 0);
    search->has_run[layout] = true;
    if (search->repeated[trial->number]) {
        yk_belief_answer(&search->belief, probe, fminf(cost, probe->cost));
    } else if (doubtful && isfinite(cost)) {
        probe->cost = cost;
        search->repeated[trial->number] = true;
        search->repeats[search->repeat_count++] = trial->number;
    } else {
        yk_belief_answer(&search->belief, probe, cost);
    }
}

void yk_search_report(yk_search *search, size_t number, double items, uint64_t ns) {
    if (number == 0 || number > YK_MOST_TRIALS || !search->trials[number - 1].kind)
        return;
    const yk_trial trial = search->trials[number - 1];
    search->trials[number - 1].kind = YK_NO_TRIAL;
    search->outstanding--;
    search->stalled = false;
    const double time = ns ? log((double)ns / items) : HUGE_VAL;
    const double cost = search->level_count ? time - level(search) : HUGE_VAL;
    if (trial.kind == YK_PROBE)
        search->credit += deposit;
    if (trial.candidate != search->holder && trial.kind != YK_REFERENCE)
        search->credit -= fmin(fmax(exp(cost - search->holder_cost) - 1, 0), largest_charge);
    search->credit -= ns ? fmin(TIMING_NS / (double)ns, 1) : 0;
    if (trial.kind == YK_DUEL)
        report_duel(search, &trial, time);
    else if (trial.kind == YK_PROBE)
        report_probe(search, &trial, (float)cost);
    else if (ns)
        add_level(search, time - cost_of_holder(search, trial.candidate));
}

size_t yk_search_notes(const yk_search *search, yk_note *notes) {
    size_t count = 0;
    for (size_t i = 0; i < search->belief.probe_count; i++) {
        const yk_probe *probe = &search->belief.probes[i];
        if (probe->answered && isfinite(probe->cost) && probe->candidate != search->holder)
            notes[count++] = (yk_note){yk_candidate_at(&search->candidates, probe->candidate),
                                       probe->cost - search->holder_cost};
    }
    return count;
}
