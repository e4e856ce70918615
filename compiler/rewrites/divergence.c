#include "compiler/rewrites/divergence.h"

#include "compiler/rewrites/steps.h"

typedef struct analysis {
    cc_divergence found;
    size_t axes;
    bool changed;
} analysis;

cc_value cc_variable_of(const cc_divergence *found, cc_value instruction) {
    const LLVMOpcode opcode = cc_opcode(instruction);
    return opcode == LLVMLoad || opcode == LLVMStore
               ? cc_map_get(&found->variables, LLVMGetOperand(instruction, opcode == LLVMStore))
               : NULL;
}

cc_nodes cc_region_after(const cc_divergence *found, const cc_node *fork) {
    cc_nodes region = {0};
    cc_map seen = {0};
    for (size_t done = 0; done <= region.count; done++) {
        const cc_nodes next = done ? region.items[done - 1]->successors : fork->successors;
        for (size_t i = 0; i < next.count; i++) {
            if (next.items[i] == found->forks[fork->position].meeting ||
                cc_map_get(&seen, next.items[i]))
                continue;
            cc_map_put(&seen, next.items[i], next.items[i]);
            CC_PUSH(region, next.items[i]);
        }
    }
    cc_map_clear(&seen);
    return region;
}

/* Numbers the blocks by a search back from the end, so that a block's meeting has a lower one. */
static size_t *rank_from_the_end(const cc_flow *flow) {
    size_t *ranks = CC_NEW(size_t, flow->order.count);
    cc_nodes queue = {0};
    for (size_t i = 0; i < flow->order.count; i++) {
        if (!flow->order.items[i]->successors.count) {
            CC_PUSH(queue, flow->order.items[i]);
            ranks[i] = queue.count;
        }
    }
    for (size_t done = 0; done < queue.count; done++) {
        const cc_nodes before = queue.items[done]->predecessors;
        for (size_t i = 0; i < before.count; i++) {
            if (!ranks[before.items[i]->position]) {
                CC_PUSH(queue, before.items[i]);
                ranks[before.items[i]->position] = queue.count;
            }
        }
    }
    if (queue.count < flow->order.count)
        cc_fail(YOKE_ERROR_UNSUPPORTED, "it has a loop that never ends");
    return ranks;
}

static const cc_node *common_meeting(const cc_fork *forks, const size_t *ranks, const cc_node *a,
                                     const cc_node *b) {
    while (a && b && a != b) {
        if (ranks[a->position] > ranks[b->position])
            a = forks[a->position].meeting;
        else
            b = forks[b->position].meeting;
    }
    return a == b ? a : NULL;
}

/* Each starts at its successor nearest to the end, and can then only move towards the end. */
static void find_meetings(cc_divergence *found) {
    const cc_nodes order = found->flow.order;
    const size_t *ranks = rank_from_the_end(&found->flow);
    for (size_t i = 0; i < order.count; i++) {
        const cc_nodes next = order.items[i]->successors;
        for (size_t k = 0; k < next.count; k++) {
            if (ranks[next.items[k]->position] < ranks[i])
                found->forks[i].meeting = next.items[k];
        }
    }
    for (bool changed = true; changed;) {
        changed = false;
        for (size_t i = order.count; i-- > 0;) {
            const cc_node *meeting = found->forks[i].meeting;
            for (size_t k = 0; k < order.items[i]->successors.count; k++)
                meeting = common_meeting(found->forks, ranks, meeting,
                                         order.items[i]->successors.items[k]);
            changed |= meeting != found->forks[i].meeting;
            found->forks[i].meeting = meeting;
        }
    }
}

static size_t mask_of(const analysis *work, cc_value value) {
    return cc_map_get_number(&work->found.masks, value);
}

static void add_to_mask(analysis *work, cc_value value, size_t mask) {
    if (mask & ~mask_of(work, value)) {
        cc_map_put_number(&work->found.masks, value, mask | mask_of(work, value));
        work->changed = true;
    }
}

static bool changes_shared_memory(cc_value instruction) {
    const bool stores = cc_opcode(instruction) == LLVMStore;
    if (stores || cc_starts(cc_callee(instruction), "llvm.mem"))
        return cc_space_of(LLVMGetOperand(instruction, stores)) != CC_PRIVATE;
    return cc_has_effect(instruction);
}

static void study_instruction(analysis *work, cc_value instruction) {
    const LLVMOpcode opcode = cc_opcode(instruction);
    cc_value variable = cc_variable_of(&work->found, instruction);
    size_t mask = 0;
    for (int i = 0; i < LLVMGetNumOperands(instruction); i++)
        mask |= mask_of(work, LLVMGetOperand(instruction, i));
    if (cc_primitive_of(instruction) == CC_GLOBAL_ID)
        mask |= work->axes & 1U << cc_axis_of(instruction);
    else if (opcode == LLVMAlloca && !cc_map_get(&work->found.variables, instruction))
        mask |= work->axes | CC_FROM_MEMORY;
    else if (opcode == LLVMLoad && cc_space_of(LLVMGetOperand(instruction, 0)) != CC_PRIVATE)
        mask |= CC_FROM_MEMORY;
    else if (!variable && cc_has_effect(instruction))
        mask |= work->axes;
    add_to_mask(work, instruction, mask);
    if (variable && opcode == LLVMStore)
        add_to_mask(work, variable, mask);
}

static bool only_returns(const cc_node *node) {
    return !node || cc_opcode(LLVMGetFirstInstruction(node->block)) == LLVMRet;
}

static void study_fork(analysis *work, const cc_node *node) {
    cc_fork *fork = &work->found.forks[node->position];
    const size_t mask = mask_of(work, LLVMGetBasicBlockTerminator(node->block));
    if (!(mask & CC_EVERY_AXIS) || fork->parting == CC_APART)
        return;
    const bool is_guard = !(mask & CC_FROM_MEMORY) || (!node->loop && only_returns(fork->meeting));
    fork->parting = is_guard && !fork->dirty ? CC_RESTART : CC_APART;
    const cc_nodes region =
        fork->parting == CC_APART ? cc_region_after(&work->found, node) : (cc_nodes){0};
    for (size_t i = 0; i < region.count; i++) {
        CC_EACH_INSTRUCTION (instruction, region.items[i]->block) {
            cc_value variable = cc_variable_of(&work->found, instruction);
            if (variable && cc_opcode(instruction) == LLVMStore)
                add_to_mask(work, variable, work->axes | (mask & CC_FROM_MEMORY));
        }
    }
}

static void study_block(analysis *work, const cc_node *node) {
    cc_fork *fork = &work->found.forks[node->position];
    bool dirty = false;
    for (size_t i = 0; i < node->predecessors.count; i++)
        dirty |= work->found.forks[node->predecessors.items[i]->position].dirty;
    CC_EACH_INSTRUCTION (instruction, node->block) {
        study_instruction(work, instruction);
        dirty |= changes_shared_memory(instruction);
    }
    work->changed |= dirty != fork->dirty;
    fork->dirty = dirty;
    study_fork(work, node);
}

cc_divergence cc_divergence_of(cc_value function, unsigned axes) {
    cc_map arrays = {0};
    CC_EACH_INSTRUCTION (instruction, LLVMGetEntryBasicBlock(function)) {
        if (cc_opcode(instruction) == LLVMAlloca)
            cc_map_put(&arrays, instruction, instruction);
    }
    cc_run_passes(LLVMGetGlobalParent(function), "function(reg2mem)", NULL);
    analysis work = {.found.flow = cc_flow_of(function), .axes = axes, .changed = true};
    CC_EACH_INSTRUCTION (instruction, LLVMGetEntryBasicBlock(function)) {
        if (cc_opcode(instruction) == LLVMAlloca && !cc_map_get(&arrays, instruction))
            cc_map_put(&work.found.variables, instruction, instruction);
    }
    const cc_nodes order = work.found.flow.order;
    work.found.forks = CC_NEW(cc_fork, order.count);
    find_meetings(&work.found);
    while (work.changed) {
        work.changed = false;
        for (size_t i = 0; i < order.count; i++)
            study_block(&work, order.items[i]);
    }
    return work.found;
}
