/* The search for the fastest form and group of one kernel at about one size. Pure.
 *
 * The holder runs all launches but trials, and is timed now and then, so that drift cancels. Each
 * other trial probes the candidate that promises most (belief.h). One that seems faster replaces
 * the holder only after a duel (duel.h). The search never waits for a report to go on, but trials
 * are paid for from a small share of the kernel's time, and from what they have gained. */
#ifndef YK_SEARCH_H
#define YK_SEARCH_H

#include "scheduler/policy/tuning/belief.h"
#include "scheduler/policy/tuning/duel.h"

enum { YK_MOST_TRIALS = 128, YK_LEVELS = 5 };

/* A measured candidate, with its cost against the holder. */
typedef struct yk_note {
    yk_candidate candidate;
    double cost;
} yk_note;

/* How far a form is. The search makes it WANTED, and whoever builds forms does the rest. */
typedef enum yk_stock { YK_UNWANTED, YK_WANTED, YK_IN_STOCK, YK_UNOBTAINABLE } yk_stock;

typedef enum yk_trial_kind { YK_NO_TRIAL, YK_REFERENCE, YK_PROBE, YK_DUEL } yk_trial_kind;

typedef struct yk_trial {
    yk_trial_kind kind;
    size_t candidate;
    size_t number; /* Of its probe, or of its launch in the duel. */
} yk_trial;

typedef struct yk_search {
    yk_candidates candidates;
    yk_belief belief; /* Costs are against the first holder's. */
    yk_stock stock[YK_MOST_LAYOUTS];
    size_t largest_group[YK_MOST_LAYOUTS]; /* Of a form in stock; 0 if there is no limit. */
    bool may_want_forms;
    bool stalled; /* It has nothing to probe until a report or a form comes. */
    bool settled;

    size_t holder;
    double holder_cost;
    /* The latest references: logarithms of the first holder's time for an index. */
    double levels[YK_LEVELS];
    size_t level_count;

    size_t launches, last_reference;
    double credit; /* In launches' times. */
    size_t issued, outstanding;
    yk_trial trials[YK_MOST_TRIALS]; /* Those that are outstanding. */

    bool has_run[YK_MOST_LAYOUTS];
    bool repeated[YK_MOST_PROBES];
    size_t repeats[YK_MOST_PROBES]; /* Probes that are to be made once more. */
    size_t repeat_count;

    yk_probe *challenger; /* NULL while there is no duel. */
    yk_duel duel;
    size_t duels;
    bool duelled[YK_MOST_PROBES];
} yk_search;

/* From malloc; NULL if there is no memory. `notes` are from earlier runs. */
yk_search *yk_search_create(const yk_group_limits *limits, const yk_shape *shape,
                            yk_freedom freedom, const yk_candidate *holder, const yk_note *notes,
                            size_t note_count);
void yk_search_destroy(yk_search *search);

/* For a launch that could run the holder, or any form in stock. Starts a trial if one is due, and
 * returns its number, from 1 to YK_MOST_TRIALS; or returns 0. */
size_t yk_search_next(yk_search *search, const yk_shape *shape, size_t *candidate);

/* A trial that failed took 0 ns. */
void yk_search_report(yk_search *search, size_t number, double items, uint64_t ns);

/* The logarithm of the nanoseconds that the holder takes for an index, once it was timed. */
double yk_search_level(const yk_search *search);

/* Gives at most YK_MOST_PROBES, and returns how many. */
size_t yk_search_notes(const yk_search *search, yk_note *notes);

#endif
