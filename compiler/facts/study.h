/* The study of one kernel: a single walk through its blocks, which gives each integer and pointer a
 * formula, and each block the condition under which an item comes to it. */
#ifndef CC_STUDY_H
#define CC_STUDY_H

#include "compiler/facts/facts.h"
#include "compiler/facts/formula.h"
#include "compiler/facts/origins.h"
#include "compiler/ir/flow.h"

/* A pointer has two formulas; an integer has only the first. */
typedef enum cc_aspect {
    CC_VALUE, /* For a pointer, the bytes from its origin. */
    CC_BASE,  /* The number of its origin, or 0 for null. 32 bits. */
    CC_ASPECT_COUNT
} cc_aspect;

/* A block. To the blocks around a loop, its header stands for all of it. */
typedef struct cc_stage {
    unsigned level;      /* The loops that hold it. */
    cc_node *parent;     /* Its dominator, among the blocks of the loop around it. */
    cc_node *follower;   /* The first of those blocks to which every way from it leads, or NULL. */
    cc_formula *step;    /* Whether an item comes here from the parent. */
    cc_formula *arrival; /* Whether it comes here at all. */
    cc_formula *reached; /* The same; but for a header, whether it makes the present pass. */
    /* The rest is for headers. */
    cc_node *inner_follower;
    cc_formula *pass, *pass_is_made;
    cc_rewriting leaving; /* Gives values as the last pass leaves them. */
} cc_stage;

typedef struct cc_found_access {
    yk_kernel_access plain;
    cc_formula *offset, *size, *condition;
} cc_found_access;

typedef struct cc_study {
    const cc_kernel *kernel;
    cc_flow flow;
    cc_origins origins;
    cc_stage *stages; /* In the flow's order. */
    cc_map formulas[CC_ASPECT_COUNT];
    cc_map lanes;  /* An array of formulas for each load of an integer vector. */
    cc_map stores; /* See tables.c. */
    CC_LIST(cc_found_access) accesses;
} cc_study;

static inline cc_stage *cc_stage_of(const cc_study *study, const cc_node *node) {
    return &study->stages[node->position];
}

/* values.c */

/* The formula of an integer or a pointer, for a use in this block. */
cc_formula *cc_formula_at(cc_study *study, cc_value value, cc_aspect aspect, const cc_node *use);

/* A formula of one block, for a use in another, which may be after the loops around the first. */
cc_formula *cc_carry(cc_study *study, cc_formula *formula, const cc_node *from, const cc_node *use);

/* Gives an instruction its formulas. Phis of headers have theirs already. */
void cc_study_value(cc_study *study, cc_value instruction, const cc_node *node);

/* What a phi takes by the edges that return to its block, or by the others. */
cc_formula *cc_incoming(cc_study *study, cc_value phi, cc_aspect aspect, bool returning);

/* Whether a value has a formula of its own for this aspect, and of how many bits; else 0. */
unsigned cc_aspect_bits(const cc_study *study, cc_value value, cc_aspect aspect);

/* paths.c */

/* Sets all of the stages but their formulas. */
void cc_study_flow(cc_study *study);

/* Sets the conditions of a block, once those before it are studied. */
void cc_study_arrival(cc_study *study, cc_node *node);

/* Whether an item takes an edge, if it came to the target's parent; or for an edge that returns to
 * a header, if it began the pass. */
cc_formula *cc_route(cc_study *study, const cc_node *from, const cc_node *to);

/* loops.c */

void cc_open_loop(cc_study *study, cc_node *header);
void cc_close_loop(cc_study *study, cc_node *header);

/* tables.c */

/* Keeps what an instruction writes into a private array. */
void cc_study_store(cc_study *study, cc_value instruction, const cc_touch *touch,
                    const cc_node *node);

/* An integer that a load gets, this many bytes after its pointer. */
cc_formula *cc_loaded(cc_study *study, cc_value load, uint64_t skipped, unsigned bits,
                      const cc_node *node);

/* gather.c */

/* Makes the expressions and accesses of the facts from what was found. */
void cc_gather(const cc_study *study, yk_facts *facts);

#endif
