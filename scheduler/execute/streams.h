/* Choosing among a device's compute timelines, so that independent commands overlap and a chain of
 * dependent ones needs no marks. */
#ifndef YK_STREAMS_H
#define YK_STREAMS_H

#include "scheduler/scheduler.h"

typedef enum yk_weight {
    YK_WEIGHT_COPY,  /* A copy or a fill, which is not worth a stream of its own. */
    YK_WEIGHT_BRIEF, /* A kernel that takes about as long as crossing between streams does. */
    YK_WEIGHT_LONG
} yk_weight;

/* Sets the timeline of a command that has its worker, and will follow these. */
void yk_choose_stream(yk_command *command, const yk_predecessor *before, size_t count,
                      yk_weight weight);

#endif
