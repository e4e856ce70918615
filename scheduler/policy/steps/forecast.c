#include "scheduler/policy/steps/forecast.h"

enum { MOST_TRUST = 3 };

/* A context may take either of two places, so that two which collide do not evict each other. */
static size_t place_of(const yk_forecast *forecast) {
    const size_t first = forecast->context % YK_FORECAST_PLACES;
    const size_t second = (forecast->context >> 32) % YK_FORECAST_PLACES;
    const yk_sequel *sequels = forecast->sequels;
    if (sequels[first].context == forecast->context)
        return first;
    return sequels[second].context == forecast->context || sequels[first].row ? second : first;
}

void yk_forecast_add(yk_forecast *forecast, uint64_t row) {
    yk_sequel *sequel = &forecast->sequels[place_of(forecast)];
    if (sequel->context != forecast->context || (sequel->row != row && !sequel->trust))
        *sequel = (yk_sequel){forecast->context, row, 0};
    else if (sequel->row != row)
        sequel->trust--;
    else if (sequel->trust < MOST_TRUST)
        sequel->trust++;
    forecast->context = row + 3 * forecast->last_row;
    forecast->last_row = row;
}

uint64_t yk_forecast_next(const yk_forecast *forecast) {
    const yk_sequel *sequel = &forecast->sequels[place_of(forecast)];
    return sequel->context == forecast->context && sequel->trust ? sequel->row : 0;
}
