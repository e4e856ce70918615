/* Which values and branches differ between the items of one thread. */
#ifndef CC_DIVERGENCE_H
#define CC_DIVERGENCE_H

#include "compiler/ir/flow.h"

enum {
    CC_EVERY_AXIS = 7,
    CC_FROM_MEMORY = 8 /* It depends on what a buffer holds, and not only on ids and arguments. */
};

typedef enum cc_parting {
    CC_TOGETHER,
    /* The items nearly always agree, and have changed nothing yet. If they disagree, they can start
     * again one by one. */
    CC_RESTART,
    CC_APART /* They go on one by one as far as the block's `meeting`. */
} cc_parting;

typedef struct cc_fork {
    cc_parting parting;
    const cc_node *meeting; /* The first block on every path to the end; NULL for the end itself. */
    bool dirty;             /* Memory that outlives the item may have changed by the block's end. */
} cc_fork;

typedef struct cc_divergence {
    cc_flow flow;
    cc_fork *forks;   /* By position. */
    cc_map variables; /* The allocas that hold values between blocks. */
    cc_map masks;     /* For a value or a variable: the axes along which it differs. */
} cc_divergence;

/* Takes the module's only kernel out of SSA form, so that its blocks can be copied freely.
 * `axes` has a bit for each along which a thread has several items. */
cc_divergence cc_divergence_of(cc_value function, unsigned axes);

/* The variable that an instruction loads or stores, if any. */
cc_value cc_variable_of(const cc_divergence *found, cc_value instruction);

/* The blocks that follow a fork before its meeting. They may include the fork. */
cc_nodes cc_region_after(const cc_divergence *found, const cc_node *fork);

#endif
