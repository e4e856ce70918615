#include "compiler/host/regions.h"

#include "compiler/host/shape.h"

/* A value that takes no more instructions than this to compute from ids and arguments is computed
 * again in each region. */
enum { MOST_RECOMPUTED = 24 };

typedef struct cutter {
    cc_gang *gang;
    cc_shapes shapes;  /* Here a lane stands for a gang of the group. */
    cc_block entry;    /* Chooses the region. */
    cc_blocks before;  /* For each barrier: the block that ends there, */
    cc_blocks resumed; /* and the block from which its region starts. */
    cc_flow flow;
    cc_map region_at; /* Of the block after a barrier. */
    cc_map costs;
    cc_value *visitor; /* For each block: the last value that was found to be live there. */
} cutter;

static bool reads_box(cc_value instruction) {
    const unsigned kind =
        LLVMGetMDKindIDInContext(cc_context(), "invariant.load", strlen("invariant.load"));
    return cc_opcode(instruction) == LLVMLoad && LLVMGetMetadata(instruction, kind);
}

/* Gangs run one after another, so they may read different values at one address. */
static cc_shape between_gangs(const cc_shapes *shapes, cc_value value) {
    (void)shapes;
    if (LLVMIsAArgument(value)) {
        for (unsigned i = 0; i <= CC_GANG_FRAME; i++) {
            if (value == LLVMGetParam(LLVMGetParamParent(value), i))
                return CC_VARYING;
        }
        return CC_UNIFORM;
    }
    const char *callee = cc_callee(value);
    const bool reads = (cc_accessed_pointer(value) && !reads_box(value)) ||
                       cc_starts(callee, "llvm.masked.") ||
                       (*callee && !cc_starts(callee, "llvm."));
    return reads ? CC_VARYING : (cc_shape){0};
}

static bool all_in_step(const cc_shapes *shapes, const cc_values *barriers) {
    for (size_t i = 0; i < barriers->count; i++) {
        const cc_stop *stop =
            cc_map_get(&shapes->route.by_block, LLVMGetInstructionParent(barriers->items[i]));
        if (!stop || stop->waiting.count || stop->may_be_empty)
            return false;
    }
    return true;
}

static bool is_cheap(cc_value instruction) {
    const LLVMOpcode opcode = cc_opcode(instruction);
    if (cc_is_division(instruction))
        return LLVMIsAConstant(LLVMGetOperand(instruction, 1));
    return (LLVMIsABinaryOperator(instruction) && opcode != LLVMFDiv) ||
           LLVMIsACastInst(instruction) || reads_box(instruction) || opcode == LLVMICmp ||
           opcode == LLVMSelect || opcode == LLVMGetElementPtr || opcode == LLVMFreeze ||
           opcode == LLVMInsertElement || opcode == LLVMExtractElement ||
           opcode == LLVMShuffleVector;
}

/* Moves what is cheap to the entry block, which every region runs. LLVM drops what one does not
 * need. What all gangs share costs nothing, since it leaves the loop over them. */
static void recompute_if_cheap(cutter *cut, cc_value instruction) {
    if (!is_cheap(instruction))
        return;
    size_t cost = 1;
    for (unsigned i = 0; i < cc_input_count(instruction); i++) {
        cc_value input = LLVMGetOperand(instruction, i);
        if (LLVMIsAInstruction(input) && LLVMGetInstructionParent(input) != cut->entry)
            return;
        cost += cc_map_get_number(&cut->costs, input);
    }
    if (cc_is_uniform(&cut->shapes, instruction))
        cost = 0;
    if (cost > MOST_RECOMPUTED)
        return;
    cc_map_put_number(&cut->costs, instruction, cost);
    LLVMBuilderRef builder = cc_before(instruction);
    LLVMInstructionRemoveFromParent(instruction);
    LLVMPositionBuilderBefore(builder, LLVMGetBasicBlockTerminator(cut->entry));
    LLVMInsertIntoBuilder(builder, instruction);
}

typedef CC_LIST(size_t) region_list;

/* The regions at whose start the value is live. */
static region_list live_regions(const cutter *cut, cc_value value, const cc_values *users) {
    const cc_node *home = cc_node_of(&cut->flow, LLVMGetInstructionParent(value));
    cc_nodes pending = {0};
    for (size_t i = 0; i < users->count; i++) {
        cc_value user = users->items[i];
        if (cc_opcode(user) != LLVMPHI)
            CC_PUSH(pending, cc_node_of(&cut->flow, LLVMGetInstructionParent(user)));
        for (unsigned k = 0; cc_opcode(user) == LLVMPHI && k < LLVMCountIncoming(user); k++) {
            if (LLVMGetIncomingValue(user, k) == value)
                CC_PUSH(pending, cc_node_of(&cut->flow, LLVMGetIncomingBlock(user, k)));
        }
    }
    region_list regions = {0};
    while (pending.count) {
        const cc_node *node = pending.items[--pending.count];
        if (!node || node == home || cut->visitor[node->position] == value)
            continue;
        cut->visitor[node->position] = value;
        if (cc_map_get_number(&cut->region_at, node->block))
            CC_PUSH(regions, cc_map_get_number(&cut->region_at, node->block));
        for (size_t i = 0; i < node->predecessors.count; i++)
            CC_PUSH(pending, node->predecessors.items[i]);
    }
    return regions;
}

static void read_from_variable(cc_value user, cc_value value, cc_value variable) {
    for (unsigned i = 0; i < cc_input_count(user); i++) {
        if (LLVMGetOperand(user, i) != value)
            continue;
        cc_value place = cc_opcode(user) == LLVMPHI
                             ? LLVMGetBasicBlockTerminator(LLVMGetIncomingBlock(user, i))
                             : user;
        LLVMSetOperand(user, i, cc_read_variable(cc_before(place), variable));
    }
}

/* The value is saved where it is made, and so once however many barriers it outlives. */
static void keep_if_live(const cutter *cut, cc_value value) {
    const cc_values users = cc_users(value);
    const region_list regions = live_regions(cut, value, &users);
    if (!regions.count)
        return;
    cc_gang *gang = cut->gang;
    cc_type type = LLVMTypeOf(value);
    const bool once = gang->in_step && cc_is_uniform(&cut->shapes, value);
    const unsigned alignment = once ? 1 : YK_MIN(cc_alignment(type), 64U);
    cc_value offset =
        cc_integer(64, once ? gang->kept_bytes : cc_gang_reserve(gang, cc_size(type), alignment));
    gang->kept_bytes += once ? cc_size(type) : 0;
    cc_value variable = cc_new_variable(gang->function, type);
    for (size_t i = 0; i < users.count; i++)
        read_from_variable(users.items[i], value, variable);
    cc_value after = LLVMGetNextInstruction(value);
    while (cc_opcode(after) == LLVMPHI)
        after = LLVMGetNextInstruction(after);
    LLVMBuilderRef builder = cc_before(after);
    LLVMBuildStore(builder, value, variable);
    cc_value to = cc_gang_value(gang, once ? CC_GANG_KEPT_AFTER : CC_GANG_FRAME);
    cc_value from = cc_gang_value(gang, once ? CC_GANG_KEPT_BEFORE : CC_GANG_FRAME);
    cc_store(builder, value, cc_byte_offset(builder, to, offset), alignment);
    for (size_t i = 0; i < regions.count; i++) {
        builder = cc_at_end(cut->resumed.items[regions.items[i] - 1]);
        LLVMBuildStore(builder,
                       cc_load(builder, type, cc_byte_offset(builder, from, offset), alignment),
                       variable);
    }
}

static void split_blocks(cutter *cut, const cc_values *barriers) {
    cc_block start = LLVMGetEntryBasicBlock(cut->gang->function);
    cut->entry = LLVMInsertBasicBlockInContext(cc_context(), start, "");
    LLVMBuildBr(cc_at_end(cut->entry), start);
    for (size_t i = 0; i < barriers->count; i++) {
        cc_split_before(barriers->items[i]);
        CC_PUSH(cut->resumed, cc_new_block(cut->gang->function));
    }
    cut->flow = cc_flow_of(cut->gang->function);
    cut->visitor = CC_NEW(cc_value, cut->flow.order.count);
    for (size_t i = 0; i < barriers->count; i++) {
        cc_block after = LLVMGetInstructionParent(barriers->items[i]);
        cc_map_put_number(&cut->region_at, after, i + 1);
        CC_PUSH(cut->before, cc_node_of(&cut->flow, after)->predecessors.items[0]->block);
        LLVMInstructionEraseFromParent(barriers->items[i]);
    }
}

static void connect_regions(const cutter *cut) {
    cc_value branch = LLVMGetBasicBlockTerminator(cut->entry);
    cc_value choice = LLVMBuildSwitch(cc_before(branch), cc_gang_value(cut->gang, CC_GANG_REGION),
                                      LLVMGetSuccessor(branch, 0), (unsigned)cut->before.count);
    LLVMInstructionEraseFromParent(branch);
    for (size_t i = 0; i < cut->before.count; i++) {
        branch = LLVMGetBasicBlockTerminator(cut->before.items[i]);
        LLVMAddCase(choice, cc_integer(32, i + 1), cut->resumed.items[i]);
        LLVMBuildBr(cc_at_end(cut->resumed.items[i]), LLVMGetSuccessor(branch, 0));
        LLVMBuildRet(cc_before(branch), cc_integer(32, i + 1));
        LLVMInstructionEraseFromParent(branch);
    }
}

static cc_values barriers_of(cc_value function) {
    const cc_values all = cc_instructions(function);
    cc_values barriers = {0};
    for (int turns = 0; turns < 2; turns++) {
        for (size_t i = 0; i < all.count; i++) {
            if (cc_primitive_of(all.items[i]) == CC_BARRIER &&
                (LLVMGetOperand(all.items[i], 0) == cc_integer(32, CC_TURN)) == turns)
                CC_PUSH(barriers, all.items[i]);
        }
    }
    return barriers;
}

void cc_cut_at_barriers(cc_gang *gang) {
    const cc_values barriers = barriers_of(gang->function);
    gang->region_count = (unsigned)barriers.count + 1;
    gang->in_step = true;
    if (!barriers.count)
        return;
    cutter cut = {.gang = gang, .shapes = cc_shapes_of(gang->function, between_gangs)};
    gang->in_step = all_in_step(&cut.shapes, &barriers);
    if (!gang->in_step)
        gang->state_offset = cc_gang_reserve(gang, sizeof(uint32_t), sizeof(uint32_t));
    split_blocks(&cut, &barriers);
    cc_values staying = {0};
    for (size_t i = 1; i < cut.flow.order.count; i++) {
        CC_EACH_INSTRUCTION (instruction, cut.flow.order.items[i]->block) {
            recompute_if_cheap(&cut, instruction);
            if (LLVMGetInstructionParent(instruction) != cut.entry)
                CC_PUSH(staying, instruction);
        }
    }
    for (size_t i = 0; i < staying.count; i++)
        keep_if_live(&cut, staying.items[i]);
    connect_regions(&cut);
}
