#include "scheduler/policy/placement/offers.h"

#include <math.h>

/* A transfer that a busy device could hide still occupies its link, which other commands need. */
static const double link_share = 0.5;

/* Behind a long backlog, a small lead is no reason to move data: the device that runs dry first
 * takes what is left, and by then it is known how much that is. */
static const double backlog_share = 0.25;

/* Smaller gains per launch are within the cost of handing work between devices. */
static const double least_gain = 20e-6;

double yk_offer_finish(const yk_offer *offer) {
    return fmax(offer->wait, offer->inputs + offer->transfer) + offer->compute;
}

static double score(const yk_offer *offer) {
    return yk_offer_finish(offer) + link_share * offer->transfer +
           (offer->transfer > 0 ? backlog_share * offer->wait : 0);
}

static bool is_faster(const yk_offer *offer, const yk_offer *other) {
    return other->compute - offer->compute > fmax(least_gain, 0.1 * other->compute);
}

/* One launch never pays for moving its data to a faster device, but a long run of them does. */
static bool pays_in_time(const yk_offer *faster, const yk_offer *present, unsigned streak) {
    return faster->idle && is_faster(faster, present) &&
           (present->compute - faster->compute) * streak > score(faster) - score(present);
}

yk_verdict yk_offers_judge(const yk_offer *offers, size_t count, unsigned streak) {
    yk_verdict verdict = {.reason = "the earliest predicted finish"};
    for (size_t i = 1; i < count; i++) {
        if (score(&offers[i]) < score(&offers[verdict.best]))
            verdict.best = i;
    }
    const yk_offer *earliest = &offers[verdict.best];
    for (size_t i = 0; i < count; i++) {
        if (offers[i].compute < offers[verdict.best].compute &&
            pays_in_time(&offers[i], earliest, streak)) {
            verdict.best = i;
            verdict.reason = "faster over the launches that are likely to follow";
        }
    }
    const yk_offer *best = &offers[verdict.best];
    verdict.clear = best->measured;
    for (const yk_offer *other = offers; other < offers + count; other++)
        verdict.clear &=
            other == best || (score(other) > 2 * score(best) && !is_faster(other, best));
    return verdict;
}
