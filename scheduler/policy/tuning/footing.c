#include "scheduler/policy/tuning/footing.h"

enum { TOLERATED_BREACHES = 3, LAST_WITH_VALUES = 2, LAST_WITH_POINTERS = 3 };

yk_standing yk_footing_check(yk_footing *footing, const yk_conditions *launch, bool peek) {
    if (footing->launches == 0) {
        footing->seen = *launch;
        footing->seen.steady &= ~footing->varying;
        footing->given = footing->seen;
    }
    footing->launches += !peek || footing->launches == 0;
    yk_conditions kept = footing->given;
    if (!yk_conditions_weaken(&kept, launch))
        return YK_ON_FOOTING;
    if (peek)
        return YK_OFF_FOOTING;
    yk_conditions_weaken(&footing->seen, launch);
    if (footing->in_use && ++footing->breaches <= TOLERATED_BREACHES)
        return YK_OFF_FOOTING;
    footing->weakenings += footing->in_use;
    if (footing->weakenings > LAST_WITH_VALUES)
        footing->seen.steady = 0;
    if (footing->weakenings > LAST_WITH_POINTERS)
        footing->seen.apart = footing->seen.aligned = 0;
    footing->given = footing->seen;
    footing->in_use = false;
    footing->breaches = 0;
    return YK_NEW_FOOTING;
}

yk_readiness yk_footing_obtain(yk_footing *footing, const yk_supply *supply,
                               const yk_arrangement *arrangement, const yk_variant **variant) {
    footing->in_use = true;
    return supply->obtain(supply, &footing->given, arrangement, variant);
}
