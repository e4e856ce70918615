/* A function's control flow: the order of its blocks, their dominators and their loops. */
#ifndef CC_FLOW_H
#define CC_FLOW_H

#include "compiler/ir/ir.h"

typedef struct cc_node cc_node;
typedef CC_LIST(cc_node *) cc_nodes;

/* A block that the entry reaches. A loop is named by its header, which dominates all of it. */
struct cc_node {
    cc_block block;
    size_t position;       /* In the flow's order. */
    cc_nodes predecessors; /* One for each edge, so a block may be there twice. */
    cc_nodes successors;
    cc_node *dominator; /* The nearest other block on every path to this one; NULL for the entry. */
    cc_node *loop;      /* The innermost loop that holds it, perhaps its own; or NULL. */
    cc_node *outer;     /* Of a header: the loop around its own, or NULL. */
    size_t loop_end;    /* Of a header: the position after its loop's last block. */
};

typedef struct cc_flow {
    /* Each block comes after its dominator, and the blocks of a loop stand together. Unless the
     * flow is irreducible, only edges to a loop's header go backwards. */
    cc_nodes order;
    bool irreducible; /* Some cycle has two entries, and so is no loop. */
    cc_map nodes;
} cc_flow;

/* It is out of date once a block or an edge changes. */
cc_flow cc_flow_of(cc_value function);

/* NULL for a block that is never reached. */
cc_node *cc_node_of(const cc_flow *flow, cc_block block);

/* Every block dominates itself. */
bool cc_dominates(const cc_node *first, const cc_node *second);

static inline bool cc_loop_holds(const cc_node *header, const cc_node *node) {
    return node->position >= header->position && node->position < header->loop_end;
}

#endif
