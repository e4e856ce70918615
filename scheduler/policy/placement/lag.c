#include "scheduler/policy/placement/lag.h"

#include <math.h>

enum { FEWEST_BELIEVED = 4 };

/* What is left of a launch's weight after each further one, and of the lag after a whole launch. */
static const double kept_weight = 0.9;
static const double kept_lag = 0.995;
/* One long pause, as when the process was stopped, must not speak for many launches. */
static const double largest_factor = 3;

void yk_lag_add(yk_lag *lag, double predicted_seconds, double taken_seconds) {
    lag->predicted = lag->predicted * kept_weight + predicted_seconds;
    lag->taken = lag->taken * kept_weight + fmin(taken_seconds, largest_factor * predicted_seconds);
    lag->count += lag->count < FEWEST_BELIEVED;
}

void yk_lag_fade(yk_lag *lag) {
    lag->taken = lag->predicted + (lag->taken - lag->predicted) * kept_lag;
}

double yk_lag_factor(const yk_lag *lag) {
    return lag->count < FEWEST_BELIEVED ? 1 : fmax(lag->taken / lag->predicted, 1);
}
