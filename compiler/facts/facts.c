/* The walk through a kernel, which notes its accesses and its effects. */
#include "compiler/facts/study.h"

typedef struct walk {
    cc_study study;
    yk_facts *facts;
    CC_LIST(char *) places;
} walk;

static yk_line line_of(walk *all, cc_value instruction) {
    enum { NEARBY = 16 };
    cc_value located = cc_located_near(instruction);
    const char *place =
        located ? cc_place(located) : cc_format("kernel %s", all->study.kernel->signature.name);
    for (size_t i = all->places.count; i-- > 1 && all->places.count - i <= NEARBY;) {
        if (strcmp(all->places.items[i], place) == 0)
            return (yk_line)i;
    }
    CC_PUSH(all->places, (char *)place);
    return (yk_line)all->places.count - 1;
}

static void note_effect(walk *all, yk_effect effect, cc_value instruction) {
    if (!all->facts->effects[effect])
        all->facts->effects[effect] = line_of(all, instruction);
}

static bool is_buffer(const cc_study *study, const cc_origin *origin) {
    return origin->parameter >= 0 &&
           study->kernel->signature.parameters[origin->parameter].kind == YK_PARAMETER_MEMORY;
}

static void note_access(walk *all, const cc_origin *origin, cc_value instruction,
                        cc_found_access access) {
    access.plain.parameter = (uint32_t)origin->parameter;
    access.plain.line = line_of(all, instruction);
    /* A comparison and exchange always reads, but may not write. */
    if (cc_opcode(instruction) == LLVMAtomicCmpXchg) {
        cc_found_access reading = access;
        reading.plain.writes = access.plain.reads = false;
        CC_PUSH(all->study.accesses, reading);
        access.condition = cc_apply(YK_OP_AND, access.condition, cc_unknown(1, 0));
    }
    CC_PUSH(all->study.accesses, access);
}

static void note_global_effects(walk *all, cc_value instruction) {
    const LLVMOpcode opcode = cc_opcode(instruction);
    const bool plain = opcode == LLVMLoad || opcode == LLVMStore;
    if (plain ? LLVMGetOrdering(instruction) != LLVMAtomicOrderingNotAtomic : opcode != LLVMCall)
        note_effect(all, YK_EFFECT_ATOMIC, instruction);
    else if (plain ? LLVMGetVolatile(instruction) : cc_is_volatile_copy(instruction))
        note_effect(all, YK_EFFECT_VOLATILE, instruction);
}

static void study_touch(walk *all, cc_value instruction, const cc_touch *touch,
                        const cc_node *node) {
    cc_study *study = &all->study;
    cc_value pointer = LLVMGetOperand(instruction, touch->operand);
    const cc_space space = cc_space_of(pointer);
    const cc_origin_list *origins = cc_origins_behind(&study->origins, pointer);
    if (touch->writes)
        cc_study_store(study, instruction, touch, node);
    for (size_t i = 0; i < origins->count && space != CC_PRIVATE && space != CC_LOCAL; i++) {
        const cc_origin *origin = origins->items[i];
        if (origin->stray)
            note_effect(all, YK_EFFECT_INDIRECT, instruction);
        if (origin->stray || is_buffer(study, origin))
            note_global_effects(all, instruction);
        if (!is_buffer(study, origin))
            continue;
        /* No item goes through a null pointer. */
        cc_formula *is_this =
            origins->count == 1
                ? cc_constant(1, true)
                : cc_apply_number(YK_OP_EQUAL, cc_formula_at(study, pointer, CC_BASE, node),
                                  origin->number);
        const cc_found_access access = {
            .plain = {.reads = touch->reads, .writes = touch->writes},
            .offset = cc_formula_at(study, pointer, CC_VALUE, node),
            .size = cc_at_width(cc_formula_at(study, touch->size, CC_VALUE, node), 64, false),
            .condition = cc_apply(YK_OP_AND, cc_stage_of(study, node)->reached, is_this)};
        note_access(all, origin, instruction, access);
    }
}

static void study_instruction(walk *all, cc_value instruction, const cc_node *node) {
    cc_study_value(&all->study, instruction, node);
    cc_touch touches[2];
    const unsigned count = cc_touches_of(instruction, touches);
    for (unsigned i = 0; i < count; i++) {
        study_touch(all, instruction, &touches[i], node);
        if (cc_space_of(LLVMGetOperand(instruction, touches[i].operand)) == CC_LOCAL)
            note_effect(all, YK_EFFECT_GROUP, instruction);
    }
    if (cc_opcode(instruction) != LLVMCall)
        return;
    const char *callee = cc_callee(instruction);
    const cc_primitive asked = cc_primitive_of(instruction);
    if (asked == CC_GLOBAL_SIZE || asked == CC_GLOBAL_OFFSET)
        all->facts->ignores_range = false;
    if (LLVMIsAInlineAsm(LLVMGetCalledValue(instruction)))
        note_effect(all, YK_EFFECT_ASSEMBLY, instruction);
    else if (strcmp(callee, "printf") == 0)
        note_effect(all, YK_EFFECT_PRINTF, instruction);
    else if (cc_starts(callee, "yk_") && cc_primitive_observes_group(callee))
        note_effect(all, YK_EFFECT_GROUP, instruction);
}

static void study_parameter(cc_study *study, unsigned index) {
    cc_value value = LLVMGetParam(study->kernel->function, index);
    cc_type type = LLVMTypeOf(value);
    const bool is_vector = cc_kind(value) == LLVMVectorTypeKind;
    cc_type element = is_vector ? LLVMGetElementType(type) : type;
    if (LLVMGetTypeKind(element) != LLVMIntegerTypeKind || cc_bits(element) % 8)
        return;
    const unsigned count = is_vector ? LLVMGetVectorSize(type) : 1;
    cc_formula **lanes = CC_NEW(cc_formula *, count);
    for (unsigned i = 0; i < count; i++)
        lanes[i] =
            cc_leaf(YK_OP_ARGUMENT, cc_bits(element), YK_ARGUMENT_AT(index, i * cc_size(element)));
    if (is_vector)
        cc_map_put(&study->lanes, value, lanes);
    else
        cc_map_put(&study->formulas[CC_VALUE], value, lanes[0]);
}

/* A buffer whose address escapes may be read and written anywhere. */
static void study_origin(walk *all, const cc_origin *origin) {
    cc_study *study = &all->study;
    cc_map_put(&study->formulas[CC_VALUE], origin->value, cc_constant(64, 0));
    cc_map_put(&study->formulas[CC_BASE], origin->value, cc_constant(32, origin->number));
    if (!origin->escape || !is_buffer(study, origin))
        return;
    const cc_found_access anywhere = {.plain = {.parameter = (uint32_t)origin->parameter,
                                                .reads = true,
                                                .writes = cc_space_of(origin->value) != CC_CONSTANT,
                                                .line = line_of(all, origin->escape)},
                                      .offset = cc_unknown(64, 0),
                                      .size = cc_constant(64, 1),
                                      .condition = cc_constant(1, true)};
    CC_PUSH(study->accesses, anywhere);
}

static void study_block(walk *all, cc_node *node) {
    cc_study *study = &all->study;
    const bool has_loops = !study->flow.irreducible;
    cc_study_arrival(study, node);
    if (has_loops && node->loop == node)
        cc_open_loop(study, node);
    CC_EACH_INSTRUCTION (instruction, node->block) {
        study_instruction(all, instruction, node);
    }
    for (cc_node *loop = node->loop; has_loops && loop && loop->loop_end == node->position + 1;
         loop = loop->outer)
        cc_close_loop(study, loop);
}

yk_facts *cc_facts_of(const cc_kernel *kernel) {
    walk all = {.study = {.kernel = kernel,
                          .flow = cc_flow_of(kernel->function),
                          .origins = cc_origins_of(kernel->function)},
                .facts = CC_NEW(yk_facts, 1)};
    cc_study *study = &all.study;
    CC_PUSH(all.places, cc_format("%s", ""));
    all.facts->ignores_range = true;
    cc_study_flow(study);
    for (unsigned i = 0; i < LLVMCountParams(kernel->function); i++)
        study_parameter(study, i);
    for (size_t i = 0; i < study->origins.all.count; i++)
        study_origin(&all, study->origins.all.items[i]);
    for (size_t i = 0; i < study->flow.order.count; i++)
        study_block(&all, study->flow.order.items[i]);
    if (kernel->signature.nd_range)
        note_effect(&all, YK_EFFECT_GROUP, NULL);
    cc_gather(study, all.facts);
    all.facts->places = all.places.items;
    all.facts->place_count = all.places.count;
    cc_check(yk_facts_complete(all.facts, kernel->signature.parameter_count));
    return all.facts;
}
