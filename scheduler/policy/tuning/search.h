/* The search for the fastest group of one kernel at about one size. Pure.
 *
 * It surveys candidates, one launch each, between launches of the default group, against which they
 * are measured so that drift cancels. It never waits for a report to go on. The best then run
 * again in a final. If launches differ too much for single times to be believed, the best meet the
 * default in a longer duel instead. A survey whose reports came too late to guide it may end on a
 * slope, and is then followed by a shorter one around its winner. */
#ifndef YK_SEARCH_H
#define YK_SEARCH_H

#include "scheduler/policy/tuning/candidates.h"

enum { YK_SURVEY_TRIALS = 34, YK_MOST_ENTRANTS = 4, YK_MOST_TRIALS = 96 };

typedef enum yk_stage {
    YK_STAGE_SURVEY,
    YK_STAGE_FINAL,
    YK_STAGE_DUEL,
    YK_STAGE_SETTLED,
    YK_STAGE_SHORT /* The launches are too short to gain. */
} yk_stage;

typedef struct yk_trial {
    size_t candidate;
    bool reported;
    double cost; /* The logarithm of its time per index; infinite if it failed. */
} yk_trial;

typedef struct yk_search {
    yk_stage stage;
    size_t best;        /* The candidate to use outside trials. */
    size_t reference;   /* The candidate against which this survey measures. */
    size_t refinements; /* Surveys after the first. */
    size_t issued;      /* Trials. */
    size_t reported;    /* Trials. */
    size_t stage_start, stage_end;
    size_t short_launches;
    size_t passed;   /* Launches during refinements. */
    bool blind;      /* Many trials were started before the earlier ones were reported. */
    double expected; /* What the best should cost in the final. */
    size_t entrants[YK_MOST_ENTRANTS];
    size_t entrant_count;
    yk_trial trials[YK_MOST_TRIALS];
    yk_candidates candidates;
} yk_search;

void yk_search_start(yk_search *search, const yk_group_limits *limits, const yk_shape *shape);

/* Takes a candidate's cost from an earlier run, before any trial. */
void yk_search_resume(yk_search *search, const size_t group[3], double cost);

/* Starts a trial if one is due, and its group is allowed for this shape. Returns its number, from
 * 1, and sets its candidate; or returns 0. */
size_t yk_search_next(yk_search *search, const yk_group_limits *limits, const yk_shape *shape,
                      size_t *candidate);

/* A trial that failed took 0 ns. */
void yk_search_report(yk_search *search, size_t trial, double items, uint64_t ns);

/* Whether `best` is good enough to keep, although the search has not ended. */
bool yk_search_is_conclusive(const yk_search *search);

#endif
