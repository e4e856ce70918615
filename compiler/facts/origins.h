/* Where a kernel's pointers come from, and what is done through them. */
#ifndef CC_ORIGINS_H
#define CC_ORIGINS_H

#include "compiler/ir/ir.h"

/* What a pointer can be followed back to: a parameter, a private or global variable, or an
 * instruction that makes a pointer out of memory or an integer. */
typedef struct cc_origin {
    cc_value value;
    uint32_t number; /* From 1, in the order of the list. */
    int parameter;   /* Its position, or -1. */
    bool stray;      /* It is such an instruction, and may point anywhere. */
    uint64_t size;   /* Of a variable, or of a struct by value. */
    cc_value escape; /* An instruction past which it cannot be followed, or NULL. */
    size_t writers;  /* The instructions that may write through it. */
} cc_origin;

typedef CC_LIST(cc_origin *) cc_origin_list;

typedef struct cc_origins {
    cc_origin_list all;
    cc_map lists;
} cc_origins;

cc_origins cc_origins_of(cc_value function);

/* Those that a pointer may have. Null and undefined pointers have none. */
const cc_origin_list *cc_origins_behind(const cc_origins *origins, cc_value pointer);

/* The only one that it may have, or NULL. */
cc_origin *cc_only_origin(const cc_origins *origins, cc_value pointer);

/* An instruction's access to memory. */
typedef struct cc_touch {
    unsigned operand; /* The pointer. */
    cc_value size;    /* An integer. */
    bool reads, writes;
} cc_touch;

/* Returns how many the instruction has: at most two, of which the one that reads is first. */
unsigned cc_touches_of(cc_value instruction, cc_touch touches[2]);

/* The instruction, or if it was made of several and has no line, a near one that has; or NULL. */
cc_value cc_located_near(cc_value instruction);

#endif
