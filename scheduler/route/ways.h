/* The ways to run a nest that has a worker: as it was given, or with some set of rewrites; and each
 * of those whole or step by step. The way is picked anew for each run, as late as can be. */
#ifndef YK_WAYS_H
#define YK_WAYS_H

#include "scheduler/route/lineage.h"

/* While a kernel is being built, the passes run again only this seldom. */
enum { YK_RETRY_NS = 5000000 };

typedef struct yk_way {
    bool known;         /* The passes have run, and no kernel is pending. */
    yk_operation *nest; /* Retained; NULL if the steps stay as they are. */
    /* For each step; NULL until they are needed. They stay while a run has yet to be issued. */
    yk_group_choice *choices;
    unsigned issuing;
    unsigned age;             /* Runs since they were made. */
    unsigned whole_runs;      /* Those of them that the tuner did not see. */
    bool searching;           /* The tuner is not done with some step... */
    bool searching_at_length; /* ...that is long enough to gain nothing from a driver's graph. */
    bool deferred;            /* It has put off the search for some step. */
    double seconds;           /* A guess. */
} yk_way;

typedef struct yk_ways {
    yk_lineage *lineage;
    unsigned generation;
    bool gathered;     /* The application submitted its steps one by one. */
    bool preparing;    /* A thread has dropped the lock in yk_ways_prepare. */
    uint64_t retry_ns; /* When to ask again for kernels that are pending. */
    bool spared;       /* The passes would take longer than they could save in a single run. */
    bool new_values;   /* The steps have taken some, which they may only while none is `waiting`. */
    uint64_t submissions;
    uint64_t binding;
    yk_way ways[YK_REWRITE_SETS]; /* By set of rewrites. */
} yk_ways;

/* `earlier` may be NULL. */
yoke_status yk_ways_attach(yk_operation *nest, yk_lineage *earlier);

/* Runs the passes for the ways that the contest needs, and brings new values to those that there
 * are. May drop the lock. */
void yk_ways_prepare(yk_operation *nest);

typedef struct yk_pick {
    unsigned set;
    yk_side side; /* Of the contest, if the run is to be timed... */
    unsigned round;
    bool whole;
    bool learning; /* It goes step by step so that the tuner sees the launches. */
} yk_pick;

/* The way for the next run. Nothing is counted until yk_ways_take. */
yk_pick yk_ways_pick(yk_operation *nest);
void yk_ways_take(yk_operation *nest, const yk_pick *pick, yk_command *run);

static inline yk_operation *yk_way_nest(yk_operation *nest, unsigned set) {
    yk_operation *rewritten = nest->nest->ways->ways[set].nest;
    return rewritten ? rewritten : nest;
}

/* Whether runs are long and a better way may yet be found. Then a program that submits far ahead
 * must not have its runs placed at once, or none of them would get that way. */
bool yk_ways_are_paced(yk_operation *nest, const yk_pick *pick);

/* Whether nothing is left that would make it worth gathering the steps. */
bool yk_ways_are_spent(yk_operation *nest);

/* The time of a run that was a side of the contest; 0 if it failed. */
void yk_ways_report(yk_operation *nest, const yk_pick *pick, uint64_t ns);

#endif
