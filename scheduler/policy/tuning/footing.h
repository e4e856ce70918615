/* The conditions that the forms of one class of sizes rest on. Pure.
 *
 * Until a form is asked for, they are whatever has held of every launch. After that a launch that
 * breaks them runs the plain kernel, and a few such launches weaken them. That needs new forms, so
 * each time more is given up, and soon there is nothing left to break. */
#ifndef YK_FOOTING_H
#define YK_FOOTING_H

#include "scheduler/policy/timings.h"

/* The forms that one launch could run. */
typedef struct yk_supply {
    const yk_conditions *conditions; /* The launch's. NULL if only its range is known. */
    /* As yk_kernel_try_form. */
    yk_readiness (*obtain)(const struct yk_supply *supply, const yk_conditions *given,
                           const yk_arrangement *arrangement, const yk_variant **variant);
    void *data;
} yk_supply;

/* Zero knows nothing. */
typedef struct yk_footing {
    size_t launches;
    yk_conditions given; /* What forms rest on. */
    yk_conditions seen;  /* What has held of every launch. */
    uint32_t varying;    /* Values that changed in earlier runs. */
    bool in_use;
    unsigned breaches, weakenings;
} yk_footing;

typedef enum yk_standing {
    YK_ON_FOOTING,
    YK_OFF_FOOTING,
    YK_NEW_FOOTING /* The launch is on it, but the forms so far are not. */
} yk_standing;

/* With `peek` it learns nothing, unless this is the first launch that it hears of. */
yk_standing yk_footing_check(yk_footing *footing, const yk_conditions *launch, bool peek);

yk_readiness yk_footing_obtain(yk_footing *footing, const yk_supply *supply,
                               const yk_arrangement *arrangement, const yk_variant **variant);

static inline bool yk_footing_has_one_range(const yk_footing *footing) {
    return (footing->given.steady & 7) == 7;
}

/* For the next run. */
static inline uint32_t yk_footing_varying(const yk_footing *footing) {
    return footing->launches ? ~footing->given.steady & YK_ALL_VALUES : footing->varying;
}

#endif
