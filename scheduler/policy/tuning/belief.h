/* What is believed of every candidate's cost, given those that were measured: a Gaussian process,
 * so that one measurement also tells of similar groups and layouts. Pure. */
#ifndef YK_BELIEF_H
#define YK_BELIEF_H

#include "scheduler/policy/tuning/candidates.h"

enum { YK_MOST_PROBES = 96 };

/* A candidate that is being measured, or has been. */
typedef struct yk_probe {
    size_t candidate;
    bool answered;
    float cost; /* Infinite if the launch failed. */
    float spread;
    float *shares; /* How far each candidate's mean moves with its surprise. From malloc. */
} yk_probe;

typedef struct yk_belief {
    size_t count;
    float *means, *variances; /* For each candidate. */
    size_t probe_count;
    size_t learned;  /* The first so many probes are in the means. */
    float surprises; /* Their squares, in standard deviations. */
    yk_probe probes[YK_MOST_PROBES];
} yk_belief;

/* False if there is no memory. Clear it in either case. */
bool yk_belief_start(yk_belief *belief, const yk_candidates *candidates);
void yk_belief_clear(yk_belief *belief);

/* Variances shrink at once, so that the probes which are made before any answer differ. NULL if
 * there is no room. */
yk_probe *yk_belief_probe(yk_belief *belief, const yk_candidates *candidates, size_t candidate);

void yk_belief_answer(yk_belief *belief, yk_probe *probe, float cost);

/* What all standard deviations are to be multiplied by, since some kernels care more than others.
 */
float yk_belief_scale(const yk_belief *belief);

#endif
