#include "scheduler/policy/tuning/belief.h"

#include <math.h>
#include <stdlib.h>

static const float noise = 0.015F;
/* The scale starts as if so many probes had shown it to be 1. */
static const float usual_probes = 8;
/* A candidate that is slower than the best by more than this tells no more of its neighbours. */
static const float worst_cost = 0.45F;

bool yk_belief_start(yk_belief *belief, const yk_candidates *candidates) {
    const size_t count = yk_candidates_count(candidates);
    *belief = (yk_belief){count, .means = malloc(2 * count * sizeof(float))};
    if (!belief->means)
        return false;
    belief->variances = belief->means + count;
    yk_candidates_likeness(candidates, 0, belief->variances);
    for (size_t i = 0; i < count; i++) {
        belief->means[i] = yk_candidate_guess(candidates, i);
        belief->variances[i] = belief->variances[0];
    }
    return true;
}

void yk_belief_clear(yk_belief *belief) {
    for (size_t i = 0; i < belief->probe_count; i++)
        free(belief->probes[i].shares);
    free(belief->means);
}

/* One more column of a Cholesky factor. */
yk_probe *yk_belief_probe(yk_belief *belief, const yk_candidates *candidates, size_t candidate) {
    float *restrict shares =
        belief->probe_count < YK_MOST_PROBES ? malloc(belief->count * sizeof(float)) : NULL;
    if (!shares)
        return NULL;
    yk_candidates_likeness(candidates, candidate, shares);
    for (size_t k = 0; k < belief->probe_count; k++) {
        const float *restrict earlier = belief->probes[k].shares;
        const float weight = earlier[candidate];
        for (size_t i = 0; i < belief->count; i++)
            shares[i] -= weight * earlier[i];
    }
    const float spread = sqrtf(belief->variances[candidate] + noise * noise);
    for (size_t i = 0; i < belief->count; i++) {
        shares[i] /= spread;
        const float left = belief->variances[i] - shares[i] * shares[i];
        belief->variances[i] = left > 0 ? left : 0;
    }
    yk_probe *probe = &belief->probes[belief->probe_count++];
    *probe = (yk_probe){candidate, .spread = spread, .shares = shares};
    return probe;
}

static void learn(yk_belief *belief, const yk_probe *probe) {
    float least = probe->cost;
    for (const yk_probe *earlier = belief->probes; earlier < probe; earlier++)
        least = fminf(least, earlier->cost);
    const float mean = belief->means[probe->candidate];
    const float believed = fminf(probe->cost, fmaxf(least + worst_cost, mean));
    const float surprise = isfinite(probe->cost) ? (believed - mean) / probe->spread : 0;
    for (size_t i = 0; i < belief->count; i++)
        belief->means[i] += surprise * probe->shares[i];
    belief->surprises += surprise * surprise;
}

float yk_belief_scale(const yk_belief *belief) {
    return sqrtf((belief->surprises + usual_probes) / ((float)belief->learned + usual_probes));
}

void yk_belief_answer(yk_belief *belief, yk_probe *probe, float cost) {
    probe->answered = true;
    probe->cost = cost;
    while (belief->learned < belief->probe_count && belief->probes[belief->learned].answered)
        learn(belief, &belief->probes[belief->learned++]);
}
