/* The route of several lanes through a function together.
 *
 * The blocks are stops along one line. Lanes that part at a branch wait at their stops, and the
 * gang always goes on to the first stop where some may wait. Branches on which all lanes agree stay
 * branches. This is the partial linearisation of Moll and Hack (2018). */
#ifndef CC_HOST_ROUTE_H
#define CC_HOST_ROUTE_H

#include "compiler/ir/flow.h"

typedef struct cc_stop cc_stop;
typedef CC_LIST(cc_stop *) cc_stops;

struct cc_stop {
    cc_block block; /* NULL for the turn at the end of a loop, and for the function's end. */
    size_t position;
    size_t end;       /* The stops that it dominates come before this position. */
    cc_stop *header;  /* Of a turn. */
    cc_stop *turn;    /* Of a loop's header: where its back edge leads. */
    cc_stop *next[2]; /* The second is NULL unless it ends in a choice. */
    cc_stop *same_as; /* An earlier stop whose lanes all come here, and no others; or NULL. */
    bool splits;      /* Lanes may disagree on its choice. Set by the route's user. */
    /* cc_route_follow sets the rest. */
    cc_stops waiting; /* The later stops where lanes may wait meanwhile, in order. */
    bool joins;       /* Lanes come by different edges or in different rounds of a loop. */
    bool may_be_empty;
    bool loses_lanes; /* Of a header: some lanes may leave the loop before others. */
};

typedef struct cc_route {
    cc_stops stops; /* The last is the function's end. */
    cc_map by_block;
} cc_route;

/* The function has no switch, and has been through loop-simplify and lcssa. */
cc_route cc_route_of(cc_value function);

/* Call it again when more stops split. Returns whether anything changed. */
bool cc_route_follow(const cc_route *route);

bool cc_waits_at(const cc_stop *now, const cc_stop *later);

/* Where the gang goes when lanes leave `from` for `to`, which is NULL if none do. */
cc_stop *cc_route_after(const cc_stop *from, cc_stop *to);

#endif
