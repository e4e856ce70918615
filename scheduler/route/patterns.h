/* Recognising a program's steps. A row is one queue's launches between two other calls. A pattern
 * is a sequence of kernels that has been seen several times, as a whole row or as the period of
 * one. */
#ifndef YK_PATTERNS_H
#define YK_PATTERNS_H

#include "scheduler/policy/steps/forecast.h"
#include "scheduler/policy/steps/period.h"
#include "scheduler/route/lineage.h"

enum { YK_MOST_PATTERNS = 32, YK_MOST_INSTANCES = 4 };

/* The launches that a pattern last stood for. A program that swaps its buffers has several. */
typedef struct yk_instance {
    uint64_t head;           /* The hash of the first. */
    uint64_t used;           /* When, on the patterns' clock. */
    yk_operation **launches; /* Copies of its own. The array, and any of them, may be NULL. */
    yk_operation *nest;      /* Of them all, or NULL... */
    bool outdated;           /* ...unless some have been replaced. */
    yk_lineage *lineage;
} yk_instance;

/* Kernels are named by the addresses of their states, and not kept. A new kernel at an old address
 * only makes for a wrong guess. */
typedef struct yk_pattern {
    uint64_t key, head, seen;
    uint64_t row; /* The name of a row that is just these kernels. */
    size_t count;
    uint64_t *kernels;
    size_t sightings;
    unsigned setbacks; /* Each doubles the sightings that it needs. */
    unsigned credit;   /* Launches are gathered for it while it has any. */
    bool loose; /* Its launches differ each time, so any launch of its first kernel starts it. */
    bool spent; /* Nothing is to be gained. */
    yk_instance instances[YK_MOST_INSTANCES];
} yk_pattern;

typedef struct yk_patterns {
    unsigned believed; /* A bit for each pattern that has credit. */
    uint64_t clock;
    size_t covered;  /* Launches of the row that ran as they were foreseen. */
    bool wrapped;    /* The row has outgrown the arrays, and started over. */
    bool has_graphs; /* The device of its last launch. */
    uint64_t items;  /* Of the row. */
    uint64_t kernels[YK_LONGEST_ROW], launches[YK_LONGEST_ROW];
    yk_forecast forecast;
    yk_pattern patterns[YK_MOST_PATTERNS];
} yk_patterns;

/* Looks for a pattern in the row of this length, which has `ended` or goes on. It keeps `open`. */
void yk_patterns_learn(yk_patterns *known, size_t length, bool ended, const yk_pattern *open);

/* The row of this length has ended. */
void yk_patterns_end_row(yk_patterns *known, size_t length);

/* The pattern that the launch is expected to start, and its instance; or NULL. */
yk_pattern *yk_patterns_match(yk_patterns *known, const yk_operation *launch, bool starts_row,
                              yk_instance **instance);

/* For a pattern that has credit: whether its launches came as it said, and gained by that. */
void yk_pattern_judge(yk_patterns *known, yk_pattern *pattern, bool right);

/* Gives it up for good. */
void yk_pattern_spend(yk_patterns *known, yk_pattern *pattern);

/* Releases the launches of the instances that use the buffer, except those of `open`. */
void yk_patterns_forget(yk_patterns *known, const yoke_buffer *buffer, const yk_instance *open);

void yk_patterns_clear(yk_patterns *known);

#endif
