/* How long a kernel takes on a device, as a function of the number of indices. Pure. */
#ifndef YK_MODEL_H
#define YK_MODEL_H

#include <yoke/types.h>

enum { YK_MODEL_POINTS = 24, YK_MODEL_SAMPLES = 5 };

typedef struct yk_sample {
    double items;
    double seconds;
    uint64_t time; /* The number of launches before it. */
} yk_sample;

/* The launches of about one size. */
typedef struct yk_model_point {
    yk_sample typical; /* The recent one with the median time per index. */
    int size_class;
    unsigned count;
    yk_sample recent[YK_MODEL_SAMPLES]; /* The latest first. */
} yk_model_point;

/* Zero is a model that knows nothing. */
typedef struct yk_model {
    size_t count;
    double latency;
    uint64_t launches;                      /* In this run. */
    bool restored;                          /* It has points of an earlier run. */
    yk_model_point points[YK_MODEL_POINTS]; /* By size. */
} yk_model;

/* Adds a launch. Both numbers are positive. */
void yk_model_add(yk_model *model, double items, double seconds);

/* Adds a point of an earlier run, before any launch. */
void yk_model_restore(yk_model *model, double items, double seconds);

bool yk_model_predict(const yk_model *model, double items, double *seconds);

#endif
