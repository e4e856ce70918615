/* Several items in each thread. They run in step, instruction by instruction, as the lanes of a GPU
 * would; so this is right whatever aliases what, and like accesses end up side by side. What does
 * not differ along an axis is done once for it. A thread at the range's edge, or one whose items
 * disagree at a guard, runs them one by one in a loop instead. */
#include "compiler/rewrites/divergence.h"
#include "compiler/rewrites/linear.h"
#include "compiler/rewrites/steps.h"

enum { MOST_INSTRUCTIONS = 30000, MOST_PRIVATE_BYTES = 1024 };

typedef struct item {
    cc_value ids[3];
    cc_map storage; /* Its allocas. */
    cc_map values;
} item;

typedef struct weaver {
    cc_kernel *kernel;
    cc_divergence found;
    unsigned sides[3], count;
    item items[YK_MOST_ITEMS];
    cc_value first[3], end[3]; /* Of ids, in 32 bits. `end` is NULL where no item is outside. */
    cc_map blocks;             /* Those in which the items are in step. */
    cc_block one_by_one, last;
    size_t copied;
} weaver;

static cc_block new_block(const weaver *work) {
    return LLVMAppendBasicBlockInContext(cc_context(), work->kernel->function, "");
}

static unsigned stride_of(const weaver *work, unsigned axis) {
    return axis == 0 ? 1 : work->sides[axis - 1] * stride_of(work, axis - 1);
}

/* The first item that has the same value as this one. */
static unsigned leader_of(const weaver *work, unsigned index, cc_value value) {
    const size_t mask = cc_map_get_number(&work->found.masks, value);
    unsigned leader = 0;
    for (unsigned axis = 0; axis < 3; axis++) {
        if (mask >> axis & 1)
            leader += index & (work->sides[axis] - 1) * stride_of(work, axis);
    }
    return leader;
}

static cc_value translate(const item *own, const cc_map *values, cc_value value) {
    cc_value copy = cc_map_get(&own->storage, value);
    copy = copy ? copy : cc_map_get(values, value);
    return copy ? copy : value;
}

static cc_value copy_instruction(weaver *work, const item *own, const cc_map *values,
                                 cc_value instruction, cc_block to) {
    if (cc_primitive_of(instruction) == CC_GLOBAL_ID && own->ids[cc_axis_of(instruction)])
        return own->ids[cc_axis_of(instruction)];
    if (++work->copied > MOST_INSTRUCTIONS)
        cc_fail(YOKE_ERROR_UNSUPPORTED, "it is too long for %u items in a thread", work->count);
    cc_value copy = LLVMInstructionClone(instruction);
    for (int i = 0; i < LLVMGetNumOperands(copy); i++)
        LLVMSetOperand(copy, i, translate(own, values, LLVMGetOperand(copy, i)));
    LLVMInsertIntoBuilder(cc_at_end(to), copy);
    return copy;
}

/* Successors that have no copy, and the kernel's end, lead to `then`. */
static void copy_terminator(weaver *work, const item *own, const cc_map *values,
                            const cc_node *node, cc_block to, const cc_map *blocks, cc_block then) {
    if (!node->successors.count) {
        LLVMBuildBr(cc_at_end(to), then);
        return;
    }
    cc_value copy =
        copy_instruction(work, own, values, LLVMGetBasicBlockTerminator(node->block), to);
    for (unsigned i = 0; i < node->successors.count; i++) {
        cc_block next = cc_map_get(blocks, node->successors.items[i]);
        LLVMSetSuccessor(copy, i, next ? next : then);
    }
}

/* Copies blocks for one item alone. */
static cc_map copy_region(weaver *work, const item *own, cc_nodes region, cc_block then) {
    cc_map blocks = {0};
    cc_map values = {0};
    for (size_t i = 0; i < region.count; i++)
        cc_map_put(&blocks, region.items[i], new_block(work));
    for (size_t i = 0; i < region.count; i++) {
        cc_block to = cc_map_get(&blocks, region.items[i]);
        CC_EACH_INSTRUCTION (instruction, region.items[i]->block) {
            if (LLVMIsATerminatorInst(instruction))
                copy_terminator(work, own, &values, region.items[i], to, &blocks, then);
            else if (cc_opcode(instruction) != LLVMAlloca)
                cc_map_put(&values, instruction,
                           copy_instruction(work, own, &values, instruction, to));
        }
    }
    return blocks;
}

static void part(weaver *work, const cc_node *node, cc_block to) {
    const cc_node *meeting = work->found.forks[node->position].meeting;
    const cc_nodes region = cc_region_after(&work->found, node);
    for (const item *own = work->items; own < work->items + work->count; own++) {
        cc_block then = new_block(work);
        const cc_map blocks = copy_region(work, own, region, then);
        copy_terminator(work, own, &own->values, node, to, &blocks, then);
        to = then;
    }
    LLVMBuildBr(cc_at_end(to), meeting ? cc_map_get(&work->blocks, meeting) : work->last);
}

/* Returns the block in which they agree. */
static cc_block check_agreement(weaver *work, const cc_node *node, cc_block to) {
    cc_value choice = LLVMGetOperand(LLVMGetBasicBlockTerminator(node->block), 0);
    cc_value first = translate(work->items, &work->items->values, choice);
    cc_block agreed = new_block(work);
    LLVMBuilderRef builder = cc_at_end(to);
    cc_value all = cc_integer(1, 1);
    for (const item *own = work->items + 1; own < work->items + work->count; own++) {
        cc_value same =
            LLVMBuildICmp(builder, LLVMIntEQ, first, translate(own, &own->values, choice), "");
        all = LLVMBuildAnd(builder, all, same, "");
    }
    LLVMBuildCondBr(builder, all, agreed, work->one_by_one);
    return agreed;
}

static void copy_in_step(weaver *work, const cc_node *node) {
    cc_block to = cc_map_get(&work->blocks, node);
    CC_EACH_INSTRUCTION (instruction, node->block) {
        if (cc_opcode(instruction) == LLVMAlloca || LLVMIsATerminatorInst(instruction))
            continue;
        for (unsigned i = 0; i < work->count; i++) {
            item *own = &work->items[i];
            const item *leader = &work->items[leader_of(work, i, instruction)];
            cc_map_put(&own->values, instruction,
                       leader == own ? copy_instruction(work, own, &own->values, instruction, to)
                                     : cc_map_get(&leader->values, instruction));
        }
    }
    const cc_parting parting = work->found.forks[node->position].parting;
    if (parting == CC_APART)
        part(work, node, to);
    else
        copy_terminator(work, work->items, &work->items->values, node,
                        parting == CC_RESTART ? check_agreement(work, node, to) : to, &work->blocks,
                        work->last);
}

static void copy_all_in_step(weaver *work) {
    const cc_nodes order = work->found.flow.order;
    bool *reached = CC_NEW(bool, order.count);
    cc_nodes pending = {0};
    CC_PUSH(pending, order.items[0]);
    reached[0] = true;
    for (size_t done = 0; done < pending.count; done++) {
        const cc_node *node = pending.items[done];
        const cc_fork *fork = &work->found.forks[node->position];
        cc_nodes next = node->successors;
        if (fork->parting == CC_APART)
            next = (cc_nodes){(cc_node **)&fork->meeting, fork->meeting != NULL, 0};
        for (size_t i = 0; i < next.count; i++) {
            if (reached[next.items[i]->position])
                continue;
            reached[next.items[i]->position] = true;
            cc_map_put(&work->blocks, next.items[i], new_block(work));
            CC_PUSH(pending, next.items[i]);
        }
        copy_in_step(work, node);
    }
}

static void copy_storage(weaver *work, item *alone, cc_block entry) {
    uint64_t bytes = 0;
    CC_EACH_INSTRUCTION (old, LLVMGetNextBasicBlock(entry)) {
        if (cc_opcode(old) != LLVMAlloca)
            continue;
        if (!cc_map_get(&work->found.variables, old))
            bytes += cc_size(LLVMGetAllocatedType(old));
        cc_map_put(&alone->storage, old, copy_instruction(work, alone, &alone->values, old, entry));
        for (unsigned i = 0; i < work->count; i++) {
            item *own = &work->items[i];
            const item *leader = &work->items[leader_of(work, i, old)];
            cc_map_put(&own->storage, old,
                       leader == own ? copy_instruction(work, own, &own->values, old, entry)
                                     : cc_map_get(&leader->storage, old));
        }
    }
    if (bytes > MOST_PRIVATE_BYTES)
        cc_fail(YOKE_ERROR_UNSUPPORTED, "its arrays are too large for several items in a thread");
}

static cc_value word(uint64_t value) {
    return cc_integer(32, value);
}

static cc_value ask_word(LLVMBuilderRef builder, cc_primitive primitive, unsigned axis) {
    return LLVMBuildTrunc(builder, cc_ask_along(builder, primitive, axis), cc_integer_type(32), "");
}

static unsigned step_of(const weaver *work, unsigned axis) {
    return axis == 0 ? YK_MAX(work->kernel->form.layout.spread, 1U) : 1;
}

static void locate_thread(weaver *work, LLVMBuilderRef builder, unsigned axis) {
    const yk_premises *given = &work->kernel->form.given;
    const unsigned step = step_of(work, axis);
    cc_value thread = cc_call(builder, CC_THREAD, cc_integer_type(32), (cc_value[]){word(axis)}, 1);
    cc_value tile = LLVMBuildUDiv(builder, thread, word(step), "");
    cc_value place =
        LLVMBuildNSWAdd(builder, LLVMBuildNSWMul(builder, tile, word(step * work->sides[axis]), ""),
                        LLVMBuildURem(builder, thread, word(step), ""), "");
    cc_value offset = given->fixed_offset >> axis & 1 ? word(given->offset[axis])
                                                      : ask_word(builder, CC_GLOBAL_OFFSET, axis);
    work->first[axis] = LLVMBuildNSWAdd(builder, place, offset, "");
    const uint32_t size = given->global[axis];
    if (!size || size % (step * work->sides[axis]))
        work->end[axis] = LLVMBuildNSWAdd(
            builder, offset, size ? word(size) : ask_word(builder, CC_GLOBAL_SIZE, axis), "");
}

/* Gives an item its ids, and returns whether it is in the range. */
static cc_value place_item(const weaver *work, LLVMBuilderRef builder, cc_value index, item *own) {
    cc_value inside = cc_integer(1, 1);
    for (unsigned axis = 0; axis < 3; axis++) {
        if (work->sides[axis] == 1)
            continue;
        cc_value place =
            LLVMBuildURem(builder, LLVMBuildUDiv(builder, index, word(stride_of(work, axis)), ""),
                          word(work->sides[axis]), "");
        cc_value id =
            LLVMBuildNSWAdd(builder, work->first[axis],
                            LLVMBuildNSWMul(builder, place, word(step_of(work, axis)), ""), "");
        own->ids[axis] = LLVMBuildSExt(builder, id, cc_integer_type(64), "");
        if (work->end[axis])
            inside = LLVMBuildAnd(builder, inside,
                                  LLVMBuildICmp(builder, LLVMIntSLT, id, work->end[axis], ""), "");
    }
    return inside;
}

static void loop_over_items(weaver *work, item *alone) {
    cc_block header = new_block(work);
    cc_block latch = new_block(work);
    LLVMBuildBr(cc_at_end(work->one_by_one), header);
    cc_value index = LLVMBuildPhi(cc_at_end(header), cc_integer_type(32), "");
    cc_value inside = place_item(work, cc_at_end(header), index, alone);
    const cc_map blocks = copy_region(work, alone, work->found.flow.order, latch);
    LLVMBuildCondBr(cc_at_end(header), inside, cc_map_get(&blocks, work->found.flow.order.items[0]),
                    latch);
    LLVMBuilderRef builder = cc_at_end(latch);
    cc_value next = LLVMBuildNSWAdd(builder, index, word(1), "");
    cc_value more = LLVMBuildICmp(builder, LLVMIntSLT, next, word(work->count), "");
    cc_set_unrolling(LLVMBuildCondBr(builder, more, header, work->last), 1);
    LLVMAddIncoming(index, (cc_value[]){word(0), next}, (cc_block[]){work->one_by_one, latch}, 2);
}

/* Items that wait for each other would never end in one thread. */
static bool may_wait(cc_value instruction) {
    const LLVMOpcode opcode = cc_opcode(instruction);
    if (opcode == LLVMAtomicRMW)
        return LLVMGetFirstUse(instruction);
    if (cc_starts(cc_callee(instruction), "llvm.mem"))
        return cc_is_volatile_copy(instruction);
    return opcode != LLVMStore && cc_has_effect(instruction);
}

static void check_kernel(const cc_kernel *kernel, unsigned count) {
    if (count > YK_MOST_ITEMS || count & (count - 1) || !kernel->form.given.whole ||
        kernel->form.layout.spread > YK_MOST_SPREAD)
        cc_fail(YOKE_ERROR_ARGUMENT, "the form's layout is not valid");
    bool suits = !kernel->signature.nd_range;
    const cc_values all = cc_instructions(kernel->function);
    for (size_t i = 0; i < all.count; i++)
        suits &= !may_wait(all.items[i]);
    for (unsigned i = 0; i < LLVMCountParams(kernel->function); i++)
        suits &= !cc_by_value_type(kernel->function, i) ||
                 cc_is_only_read(LLVMGetParam(kernel->function, i));
    if (!suits)
        cc_fail(YOKE_ERROR_UNSUPPORTED, "its items cannot share a thread");
}

void cc_interleave(cc_kernel *kernel) {
    weaver *work = CC_NEW(weaver, 1);
    *work = (weaver){.kernel = kernel, .count = 1};
    unsigned axes = 0;
    for (unsigned axis = 0; axis < 3; axis++) {
        work->count *= work->sides[axis] = yk_layout_items(kernel->form.layout, axis);
        axes |= (unsigned)(work->sides[axis] > 1) << axis;
    }
    check_kernel(kernel, work->count);
    work->found = cc_divergence_of(kernel->function, axes);
    const cc_node *start = cc_node_of(&work->found.flow, LLVMGetEntryBasicBlock(kernel->function));
    cc_block entry = LLVMInsertBasicBlockInContext(cc_context(), start->block, "");
    item alone = {0};
    copy_storage(work, &alone, entry);
    for (unsigned axis = 0; axis < 3; axis++) {
        if (axes >> axis & 1)
            locate_thread(work, cc_at_end(entry), axis);
    }
    cc_value last_inside = NULL;
    for (unsigned i = 0; i < work->count; i++)
        last_inside = place_item(work, cc_at_end(entry), word(i), &work->items[i]);
    cc_block together = new_block(work);
    cc_map_put(&work->blocks, start, together);
    work->one_by_one = new_block(work);
    work->last = new_block(work);
    LLVMBuildCondBr(cc_at_end(entry), last_inside, together, work->one_by_one);
    LLVMBuildRetVoid(cc_at_end(work->last));
    copy_all_in_step(work);
    loop_over_items(work, &alone);
    cc_run_passes(kernel->module, "function(simplifycfg,mem2reg)", NULL);
    cc_tidy(kernel);
}

void cc_lower_threads(cc_kernel *kernel) {
    const yk_premises *given = &kernel->form.given;
    const cc_values all = cc_instructions(kernel->function);
    for (size_t i = 0; i < all.count; i++) {
        cc_value call = all.items[i];
        const bool thread = strcmp(cc_callee(call), CC_THREAD) == 0;
        if (!thread && (cc_primitive_of(call) != CC_GLOBAL_ID || cc_is_for_host(kernel)))
            continue;
        const unsigned axis = cc_axis_of(call);
        LLVMBuilderRef builder = cc_before(call);
        cc_value id = ask_word(builder, CC_GLOBAL_ID, axis);
        if (!thread)
            id = LLVMBuildSExt(builder, id, cc_integer_type(64), "");
        else if (given->fixed_offset >> axis & 1)
            id = LLVMBuildNSWSub(builder, id, word(given->offset[axis]), "");
        else
            id = LLVMBuildNSWSub(builder, id, ask_word(builder, CC_GLOBAL_OFFSET, axis), "");
        cc_replace(call, id);
    }
}
