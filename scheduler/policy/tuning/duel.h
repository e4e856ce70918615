/* Deciding whether a challenger is really faster than the holder, from launches of both. Pure.
 *
 * Two rounds decide if each side repeats its time. If launches differ too much for that, say
 * because their arguments change the work, there are more, and the holder keeps its place unless
 * the challenger is faster by three standard errors. */
#ifndef YK_DUEL_H
#define YK_DUEL_H

#include <stdbool.h>
#include <stddef.h>

enum { YK_DUEL_ROUNDS = 12 };

typedef struct yk_duel {
    size_t length; /* In launches. */
    size_t issued, reported;
    double expected;
    double costs[2][YK_DUEL_ROUNDS]; /* The holder's and the challenger's, by round. */
} yk_duel;

/* `expected` is what the holder has cost lately. */
void yk_duel_start(yk_duel *duel, bool noisy, double expected);

/* Whether the challenger makes the launch with this number. */
bool yk_duel_is_challengers(size_t launch);

typedef enum yk_outcome { YK_UNDECIDED, YK_HOLDER_WINS, YK_CHALLENGER_WINS } yk_outcome;

/* `cost` is the logarithm of the launch's time. Once it is decided, `*difference` is the
 * challenger's cost less the holder's. */
yk_outcome yk_duel_report(yk_duel *duel, size_t launch, double cost, double *difference);

#endif
