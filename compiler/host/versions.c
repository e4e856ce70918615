#include "compiler/host/versions.h"

#include "backends/host/entry.h"
#include "compiler/host/neighbours.h"
#include "compiler/host/widen.h"

enum {
    USUAL_WIDTH = 8,
    DEEPEST_COPY = 6,
    LEAST_ARITHMETIC = 24,          /* With less, memory sets the pace. */
    LOOP_ROUNDS = 16,               /* What a loop is assumed to run. */
    MOST_WIDENED = 30000,           /* Instructions; beyond these the build takes too long. */
    MOST_FOR_WIDER = 600,           /* The same, for a second vector version. */
    MOST_WIDENED_PRIVATE = 64 << 10 /* Bytes; a gang's arrays should fit in a cache. */
};

/* Whether the value may be, unchanged, what the loop has read at the address. */
static bool was_read_at(const cc_flow *flow, const cc_node *loop, cc_value value, cc_value address,
                        unsigned depth) {
    if (depth == DEEPEST_COPY || !LLVMIsAInstruction(value) ||
        !cc_loop_holds(loop, cc_node_of(flow, LLVMGetInstructionParent(value))))
        return false;
    const LLVMOpcode opcode = cc_opcode(value);
    const bool copies = opcode == LLVMPHI || opcode == LLVMSelect || opcode == LLVMBitCast ||
                        opcode == LLVMFreeze || opcode == LLVMExtractValue;
    for (unsigned i = 0; copies && i < cc_input_count(value); i++) {
        if (was_read_at(flow, loop, LLVMGetOperand(value, i), address, depth + 1))
            return true;
    }
    return cc_accessed_pointer(value) == address;
}

/* A compare-and-exchange that expects what it last saw always lets one lane through, so it is no
 * wait. One that expects anything else, such as a ticket or a cleared bit, may be. */
static bool may_wait(const cc_flow *flow, const cc_node *loop, cc_value condition) {
    cc_values pending = {0};
    cc_map seen = {0};
    bool polls = false;
    CC_PUSH(pending, condition);
    while (pending.count) {
        cc_value value = pending.items[--pending.count];
        if (!LLVMIsAInstruction(value) || cc_map_get(&seen, value) ||
            !cc_loop_holds(loop, cc_node_of(flow, LLVMGetInstructionParent(value))))
            continue;
        cc_map_put(&seen, value, value);
        if (cc_opcode(value) == LLVMAtomicCmpXchg &&
            was_read_at(flow, loop, LLVMGetOperand(value, 1), cc_accessed_pointer(value), 0))
            return false;
        polls |= cc_is_atomic(value) || (cc_opcode(value) == LLVMLoad && LLVMGetVolatile(value));
        for (unsigned i = 0; i < cc_input_count(value); i++)
            CC_PUSH(pending, LLVMGetOperand(value, i));
    }
    cc_map_clear(&seen);
    return polls;
}

/* A lane that spins on a lock would keep the lane that holds it from going on. */
static bool has_waiting_loop(cc_value function) {
    const cc_flow flow = cc_flow_of(function);
    for (size_t i = 0; i < flow.order.count; i++) {
        const cc_node *node = flow.order.items[i];
        if (node->loop && node->successors.count == 2 &&
            may_wait(&flow, node->loop, LLVMGetCondition(LLVMGetBasicBlockTerminator(node->block))))
            return true;
    }
    return false;
}

/* Rough counts of the machine's instructions for a gang of the usual width. */
typedef struct estimate {
    double alone; /* If its work-items run one by one. */
    double together;
    double real_arithmetic; /* The share of `together` that is that, */
    double by_lane;         /* and that is done for each lane. */
    size_t most_carried;    /* The most vectors of 32-bit lanes that a loop carries round. */
} estimate;

static double registers_for(cc_type type) {
    return LLVMGetTypeKind(type) == LLVMVoidTypeKind || cc_size(type) <= 4
               ? 1
               : (double)cc_size(type) / 4;
}

static void add_instruction(estimate *sum, const cc_shapes *shapes, cc_value instruction,
                            double times, bool masked) {
    const LLVMOpcode opcode = cc_opcode(instruction);
    if (opcode == LLVMGetElementPtr || opcode == LLVMPHI || opcode == LLVMExtractElement ||
        opcode == LLVMInsertElement || opcode == LLVMSExt || opcode == LLVMZExt)
        return;
    const bool is_real = cc_is_real(LLVMTypeOf(instruction)) && opcode != LLVMLoad;
    const bool is_slow = opcode == LLVMFDiv || cc_starts(cc_callee(instruction), "llvm.sqrt.") ||
                         cc_is_long_division(instruction);
    const double weight = times * (is_slow ? 8 : is_real ? 2 : 1);
    double cost = weight * registers_for(LLVMTypeOf(instruction));
    if (cc_shape_of(shapes, instruction).kind == CC_SHAPE_EXACT) {
        cost = weight;
    } else if (cc_accessed_pointer(instruction) &&
               (cc_is_atomic(instruction) || !cc_is_dense(shapes, instruction))) {
        const bool is_indexed =
            cc_shape_of(shapes, cc_accessed_pointer(instruction)).kind != CC_SHAPE_EXACT;
        cost += weight * USUAL_WIDTH * (1.5 + is_indexed + masked);
        sum->by_lane += cost;
    } else if (cc_is_long_division(instruction)) {
        cost = weight * USUAL_WIDTH * (1.25 + masked);
        sum->by_lane += cost;
    } else if (is_real) {
        sum->real_arithmetic += cost;
    }
    sum->alone += weight * USUAL_WIDTH;
    sum->together += cost;
}

static size_t carried_vectors(const cc_shapes *shapes, cc_block header) {
    double count = 0;
    for (cc_value phi = LLVMGetFirstInstruction(header); cc_opcode(phi) == LLVMPHI;
         phi = LLVMGetNextInstruction(phi))
        count +=
            cc_shape_of(shapes, phi).kind == CC_SHAPE_EXACT ? 0 : registers_for(LLVMTypeOf(phi));
    return (size_t)count;
}

static estimate estimate_for(const cc_gang *gang) {
    const cc_shapes shapes = cc_lane_shapes(gang);
    estimate sum = {0};
    double times = 1;
    unsigned uneven_loops = 0;
    for (size_t i = 0; i < shapes.route.stops.count; i++) {
        const cc_stop *stop = shapes.route.stops.items[i];
        if (stop->header) {
            times /= LOOP_ROUNDS;
            uneven_loops -= stop->header->loses_lanes;
        } else if (stop->turn) {
            times *= LOOP_ROUNDS;
            uneven_loops += stop->loses_lanes;
            sum.most_carried = YK_MAX(sum.most_carried, carried_vectors(&shapes, stop->block));
        }
        const double alone_before = sum.alone;
        for (cc_value next = stop->block ? LLVMGetFirstInstruction(stop->block) : NULL; next;
             next = LLVMGetNextInstruction(next))
            add_instruction(&sum, &shapes, next, times, uneven_loops > 0);
        /* Alone, a work-item does not sit through the rounds that others still need. */
        if (uneven_loops)
            sum.alone -= (sum.alone - alone_before) / 4;
    }
    return sum;
}

/* Several registers for each value hide the latency of chains of arithmetic. 0 if that is no gain.
 */
static unsigned wider_width(const estimate *cost, const cc_cpu *cpu, size_t size) {
    if (cost->by_lane > cost->together / 4 ||
        size > MOST_FOR_WIDER * (1U + cpu->has_mask_registers))
        return 0;
    const unsigned in_register = cpu->has_mask_registers ? 16 : cpu->masks_words ? 8 : 4;
    unsigned width = in_register;
    if (cost->real_arithmetic > LEAST_ARITHMETIC && cost->real_arithmetic > cost->together / 4 &&
        cost->most_carried <= 4)
        width *= cost->most_carried == 1 || cost->most_carried == 2 ? 4 : 2;
    return width > USUAL_WIDTH ? width : 0;
}

static bool suits_group(const cc_kernel *kernel, unsigned width) {
    return width &&
           (!kernel->signature.nd_range || kernel->signature.required_group[0] % width == 0);
}

static size_t add_vector_gangs(const cc_kernel *kernel, const cc_cpu *cpu, size_t size,
                               cc_gang *gangs) {
    const cc_gang usual = cc_gang_of(kernel, USUAL_WIDTH, false);
    cc_join_neighbours(kernel->module, cpu);
    const estimate cost = estimate_for(&usual);
    if (usual.private_bytes > MOST_WIDENED_PRIVATE || cost.together > cost.alone) {
        LLVMDeleteFunction(usual.function);
        return 0;
    }
    size_t count = 0;
    unsigned wider = wider_width(&cost, cpu, size);
    /* Two-dimensional groups are often 16 wide. */
    if (wider > 16 && kernel->signature.nd_range &&
        !(kernel->signature.required_group[0] && suits_group(kernel, wider)))
        wider = 16;
    if (suits_group(kernel, wider))
        gangs[count++] = cc_gang_of(kernel, wider, false);
    gangs[count++] = usual;
    return count;
}

size_t cc_choose_gangs(const cc_kernel *kernel, const cc_cpu *cpu, cc_gang *gangs) {
    const cc_values all = cc_instructions(kernel->function);
    size_t count = 0;
    unsigned last_width = 1;
    if (cc_uses_sub_groups(kernel)) {
        last_width = cc_sub_group_size(kernel);
        if (last_width > 1)
            gangs[count++] = cc_gang_of(kernel, last_width, false);
    } else if (all.count <= MOST_WIDENED && suits_group(kernel, USUAL_WIDTH) &&
               !LLVMGetNamedFunction(kernel->module, "printf") &&
               !has_waiting_loop(kernel->function)) {
        count = add_vector_gangs(kernel, cpu, all.count, gangs);
    }
    gangs[count++] = cc_gang_of(kernel, last_width, last_width > 1);
    cc_join_neighbours(kernel->module, cpu);
    return count;
}
