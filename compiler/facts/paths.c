/* The conditions under which an item comes to a block. */
#include "compiler/facts/study.h"

/* Longer ways and larger switches are not followed, which keeps the time linear. */
enum { MOST_STEPS = 64, MOST_CASES = 64 };

static bool is_header(const cc_node *node) {
    return node->loop == node;
}

/* The loop among whose blocks this one stands. */
static cc_node *around(const cc_node *node) {
    return is_header(node) ? node->outer : node->loop;
}

/* The target of an edge, or NULL if the edge ends a pass of the loop. */
static cc_node *within(const cc_node *loop, cc_node *target) {
    return !loop || (target != loop && cc_loop_holds(loop, target)) ? target : NULL;
}

static cc_node *meeting(const cc_study *study, cc_node *first, cc_node *second) {
    while (first && second && first != second) {
        if (first->position < second->position)
            first = cc_stage_of(study, first)->follower;
        else
            second = cc_stage_of(study, second)->follower;
    }
    return first == second ? first : NULL;
}

/* Where all edges meet that leave the blocks from `node` up to the position `end`. */
static cc_node *follower_of(const cc_study *study, const cc_node *loop, const cc_node *node,
                            size_t end, bool whole_loop) {
    cc_node *found = NULL;
    bool any = false;
    for (size_t at = node->position; at < end; at++) {
        const cc_nodes *next = &study->flow.order.items[at]->successors;
        for (size_t i = 0; i < next->count; i++) {
            if (whole_loop && cc_loop_holds(node, next->items[i]))
                continue;
            cc_node *target = within(loop, next->items[i]);
            found = any ? meeting(study, found, target) : target;
            any = true;
        }
    }
    return found;
}

void cc_study_flow(cc_study *study) {
    const cc_nodes *order = &study->flow.order;
    study->stages = CC_NEW(cc_stage, order->count);
    if (study->flow.irreducible)
        return;
    for (size_t at = order->count; at-- > 0;) {
        const cc_node *node = order->items[at];
        cc_stage *stage = &study->stages[at];
        stage->follower = stage->inner_follower =
            follower_of(study, node->loop, node, at + 1, false);
        if (is_header(node))
            stage->follower = follower_of(study, node->outer, node, node->loop_end, true);
    }
    for (size_t at = 1; at < order->count; at++) {
        const cc_node *node = order->items[at], *loop = around(node);
        cc_stage *stage = &study->stages[at];
        stage->level = (loop ? cc_stage_of(study, loop)->level : 0) + is_header(node);
        stage->parent = node->dominator;
        while (stage->parent != loop && around(stage->parent) != loop)
            stage->parent = around(stage->parent);
    }
}

static cc_formula *switch_leads(cc_study *study, const cc_node *from, const cc_node *to) {
    cc_value branch = LLVMGetBasicBlockTerminator(from->block);
    if (from->successors.count > MOST_CASES)
        return cc_unknown(1, cc_stage_of(study, from)->level);
    cc_formula *value = cc_formula_at(study, LLVMGetOperand(branch, 0), CC_VALUE, from);
    const bool by_default = from->successors.items[0] == to;
    cc_formula *matches = cc_constant(1, false);
    for (unsigned i = 1; i < from->successors.count; i++) {
        if ((from->successors.items[i] == to) != by_default)
            matches =
                cc_apply(YK_OP_OR, matches,
                         cc_apply(YK_OP_EQUAL, value,
                                  cc_formula_at(study, cc_case_value(branch, i), CC_VALUE, from)));
    }
    return by_default ? cc_not(matches) : matches;
}

static cc_formula *branch_leads(cc_study *study, const cc_node *from, const cc_node *to) {
    cc_value branch = LLVMGetBasicBlockTerminator(from->block);
    if (cc_opcode(branch) == LLVMSwitch)
        return switch_leads(study, from, to);
    if (from->successors.count == 1 || from->successors.items[0] == from->successors.items[1])
        return cc_constant(1, true);
    cc_formula *condition = cc_formula_at(study, LLVMGetCondition(branch), CC_VALUE, from);
    return from->successors.items[0] == to ? condition : cc_not(condition);
}

/* Whether an item goes from a block to one that it dominates, among the blocks of one loop. */
static cc_formula *way(cc_study *study, const cc_node *start, const cc_node *end, unsigned level) {
    cc_formula *steps[MOST_STEPS];
    size_t count = 0;
    for (; end != start; end = cc_stage_of(study, end)->parent) {
        if (count == MOST_STEPS)
            return cc_unknown(1, level);
        steps[count++] = cc_stage_of(study, end)->step;
    }
    cc_formula *all = cc_constant(1, true);
    while (count)
        all = cc_apply(YK_OP_AND, all, steps[--count]);
    return all;
}

cc_formula *cc_route(cc_study *study, const cc_node *from, const cc_node *to) {
    const bool returns = is_header(to) && cc_loop_holds(to, from);
    const cc_node *view = returns ? to : around(to);
    cc_formula *taken = branch_leads(study, from, to);
    for (const cc_node *loop = from->loop; loop != view; from = loop, loop = loop->outer) {
        cc_stage *stage = cc_stage_of(study, loop);
        taken = cc_apply(YK_OP_AND, way(study, loop, from, stage->level), taken);
        taken = cc_rewrite(&stage->leaving, taken);
    }
    const cc_node *start = returns ? to : cc_stage_of(study, to)->parent;
    return cc_apply(YK_OP_AND, way(study, start, from, view ? cc_stage_of(study, view)->level : 0),
                    taken);
}

void cc_study_arrival(cc_study *study, cc_node *node) {
    cc_stage *stage = cc_stage_of(study, node);
    if (!stage->parent) {
        stage->arrival = stage->reached = node->position ? cc_unknown(1, 0) : cc_constant(1, true);
        return;
    }
    const cc_stage *parent = cc_stage_of(study, stage->parent);
    const bool first_of_pass = stage->parent == around(node);
    const bool follows = (first_of_pass ? parent->inner_follower : parent->follower) == node;
    stage->step = cc_constant(1, follows);
    for (size_t i = 0; i < node->predecessors.count && !follows; i++) {
        const cc_node *before = node->predecessors.items[i];
        if (before->position < node->position)
            stage->step = cc_apply(YK_OP_OR, stage->step, cc_route(study, before, node));
    }
    stage->arrival = stage->reached =
        cc_apply(YK_OP_AND, first_of_pass ? parent->reached : parent->arrival, stage->step);
}
