/* Choosing a device by predicted finish time. Pure; times are seconds from now. */
#ifndef YK_OFFERS_H
#define YK_OFFERS_H

#include <yoke/types.h>

/* What running one command on one device would take. */
typedef struct yk_offer {
    double wait;     /* Until the device is through with the work that goes first. */
    double inputs;   /* Until the commands that write its inputs have finished, as seen from it. */
    double transfer; /* Of the input bytes that it lacks. */
    double compute;
    bool measured; /* Else `compute` is a guess. */
    bool idle;
} yk_offer;

typedef struct yk_verdict {
    size_t best;
    bool clear; /* No correction of a prediction is likely to change it. */
    const char *reason;
} yk_verdict;

double yk_offer_finish(const yk_offer *offer);

/* `streak` is how many launches have used the command's buffers since they last moved, which is the
 * best guess at how many more will. Ties go to the earlier offer. */
yk_verdict yk_offers_judge(const yk_offer *offers, size_t count, unsigned streak);

#endif
