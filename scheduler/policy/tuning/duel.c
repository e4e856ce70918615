#include "scheduler/policy/tuning/duel.h"

#include <math.h>
#include <xxhash.h>

enum { SHORT_LENGTH = 2 * 2, FULL_LENGTH = 2 * YK_DUEL_ROUNDS };

/* Differences of logarithms, and so about fractions of a launch's time. */
static const double least_gain = 0.005;
static const double repeatable = 0.03;
static const double drift = 0.1;
static const double widest_spread = 6;

void yk_duel_start(yk_duel *duel, bool noisy, double expected) {
    *duel = (yk_duel){.length = noisy ? FULL_LENGTH : SHORT_LENGTH, .expected = expected};
}

/* Every other round mirrors the one before, so that drift cancels. The order has no period that the
 * application's could match. The challenger's first two are neighbours, since work that is light
 * now and then is seldom so twice in a row. */
bool yk_duel_is_challengers(size_t launch) {
    const size_t pair = launch / SHORT_LENGTH;
    return ((pair ? XXH3_64bits(&pair, sizeof pair) : 0) + launch / 2 + launch) % 2;
}

typedef struct statistics {
    double mean;
    double variance; /* Of the mean. */
} statistics;

/* Without the slowest, and with none counting as far slower than the fastest. */
static statistics statistics_of(const double *costs) {
    double least = HUGE_VAL;
    for (size_t i = 0; i < YK_DUEL_ROUNDS; i++)
        least = fmin(least, costs[i]);
    double sum = 0;
    double squares = 0;
    double slowest = 0;
    for (size_t i = 0; i < YK_DUEL_ROUNDS; i++) {
        const double above = fmin(costs[i] - least, widest_spread);
        sum += above;
        squares += above * above;
        slowest = fmax(slowest, above);
    }
    const double count = YK_DUEL_ROUNDS - 1;
    const double mean = (sum - slowest) / count;
    const double spread = (squares - slowest * slowest - count * mean * mean) / (count - 1);
    return (statistics){least + mean, fmax(spread, 0) / count};
}

yk_outcome yk_duel_report(yk_duel *duel, size_t launch, double cost, double *difference) {
    duel->costs[yk_duel_is_challengers(launch)][launch / 2] = cost;
    if (++duel->reported < duel->length)
        return YK_UNDECIDED;
    const double *held = duel->costs[0];
    const double *own = duel->costs[1];
    double doubt = 0;
    if (duel->length == FULL_LENGTH) {
        const statistics holder = statistics_of(held);
        const statistics challenger = statistics_of(own);
        *difference = challenger.mean - holder.mean;
        doubt = 3 * sqrt(holder.variance + challenger.variance);
    } else if (fabs(held[0] - held[1]) < repeatable && fabs(own[0] - own[1]) < repeatable &&
               held[0] < duel->expected + drift) {
        *difference = (own[0] + own[1] - held[0] - held[1]) / 2;
        doubt = fabs(own[0] - held[0] - *difference);
    } else {
        duel->length = FULL_LENGTH;
        return YK_UNDECIDED;
    }
    return *difference + doubt < -least_gain ? YK_CHALLENGER_WINS : YK_HOLDER_WINS;
}
