/* Checking accesses. Each pointer gets a shadow of two integers, its origin and the bytes from
 * that, since not every device can turn every pointer into an address. */
#include "compiler/builtins/expand.h"
#include "compiler/ir/flow.h"
#include "compiler/rewrites/checking.h"

typedef struct shadow {
    cc_value origin; /* Its number; 0 for null. */
    cc_value offset;
} shadow;

/* What may be touched of an origin. These values are made at the kernel's start. */
typedef struct bounds {
    cc_value begin;
    cc_value end[2]; /* For reading, and for writing. */
    uint64_t site;
} bounds;

typedef struct work {
    cc_checking *checks;
    cc_origins origins;
    cc_value bounding; /* Bounds are made before this instruction, which precedes every access. */
    cc_map shadows;
    cc_map bounds; /* Of the origins that are watched. */
} work;

static cc_value larger(LLVMBuilderRef builder, cc_value first, cc_value second) {
    return LLVMBuildSelect(builder, LLVMBuildICmp(builder, LLVMIntSGT, first, second, ""), first,
                           second, "");
}

static cc_value smaller(LLVMBuilderRef builder, cc_value first, cc_value second) {
    return LLVMBuildSelect(builder, LLVMBuildICmp(builder, LLVMIntSLT, first, second, ""), first,
                           second, "");
}

/* ---- Bounds ---- */

static cc_value allowance_field(const work *all, size_t position, size_t offset, size_t size) {
    LLVMBuilderRef builder = cc_before(all->bounding);
    cc_value word = cc_read_word(
        builder, cc_bytes_after(builder, all->checks->allowances,
                                cc_integer(64, position * sizeof(yk_allowance) + offset / 8 * 8)));
    word = LLVMBuildLShr(builder, word, cc_integer(64, offset % 8 * 8), "");
    return LLVMBuildAnd(builder, word, cc_integer(64, yk_all_ones(8 * (unsigned)size)), "");
}

#define FIELD(name)                                                                                \
    allowance_field(all, position, offsetof(yk_allowance, name), sizeof(((yk_allowance *)0)->name))

static cc_value id_along(LLVMBuilderRef builder, cc_value dimension) {
    cc_value id = cc_ask_along(builder, CC_GLOBAL_ID, 0);
    for (unsigned d = 1; d < 3; d++) {
        cc_value is_this = LLVMBuildICmp(builder, LLVMIntEQ, dimension, cc_integer(64, d), "");
        id = LLVMBuildSelect(builder, is_this, cc_ask_along(builder, CC_GLOBAL_ID, d), id, "");
    }
    return id;
}

/* Narrows an argument's bytes to the item's slices. It is in a branch, since most have none. */
static void keep_to_slices(work *all, size_t position, cc_value *begin, cc_value *end) {
    cc_value stride = FIELD(stride), next = all->bounding;
    LLVMBuilderRef builder = cc_before(next);
    cc_value sliced = LLVMBuildIsNotNull(builder, stride, "");
    cc_value jump = LLVMGetBasicBlockTerminator(cc_split_before(next));
    cc_block blocks[] = {LLVMGetInstructionParent(jump), cc_split_before(next)};
    LLVMBuildCondBr(cc_before(jump), sliced, blocks[1], LLVMGetInstructionParent(next));
    LLVMInstructionEraseFromParent(jump);
    all->bounding = LLVMGetBasicBlockTerminator(blocks[1]);
    cc_value halo = FIELD(halo), id = id_along(builder, FIELD(dimension));
    cc_value first = larger(builder, LLVMBuildSub(builder, id, halo, ""), cc_integer(64, 0));
    cc_value after =
        LLVMBuildAdd(builder, LLVMBuildAdd(builder, id, halo, ""), cc_integer(64, 1), "");
    cc_value from = LLVMBuildAdd(builder, *begin, LLVMBuildMul(builder, first, stride, ""), "");
    cc_value to = LLVMBuildAdd(builder, *begin, LLVMBuildMul(builder, after, stride, ""), "");
    cc_value begins[] = {*begin, from}, ends[] = {*end, smaller(builder, to, *end)};
    all->bounding = next;
    LLVMAddIncoming(*begin = LLVMBuildPhi(cc_before(next), cc_integer_type(64), ""), begins, blocks,
                    2);
    LLVMAddIncoming(*end = LLVMBuildPhi(builder, cc_integer_type(64), ""), ends, blocks, 2);
}

static bounds bounds_of_argument(work *all, size_t position) {
    cc_value begin = FIELD(begin), end = FIELD(end), rights = FIELD(rights);
    keep_to_slices(all, position, &begin, &end);
    LLVMBuilderRef builder = cc_before(all->bounding);
    bounds found = {.begin = begin};
    for (size_t writes = 0; writes < 2; writes++) {
        cc_value right =
            LLVMBuildAnd(builder, rights, cc_integer(64, writes ? YK_MAY_WRITE : YK_MAY_READ), "");
        found.end[writes] =
            LLVMBuildSelect(builder, LLVMBuildIsNull(builder, right, ""), begin, end, "");
    }
    return found;
}

static void find_bounds(work *all) {
    const yk_signature *plain = all->checks->plain;
    const yk_form *form = all->checks->form;
    size_t position = 0;
    for (size_t i = 0; i < all->origins.all.count; i++) {
        const cc_origin *origin = all->origins.all.items[i];
        cc_value size = cc_integer(64, origin->size);
        const bool is_ours = origin->parameter >= (int)plain->parameter_count ||
                             origin->value == all->checks->site ||
                             origin->value == all->checks->offset;
        bounds *found = CC_NEW(bounds, 1);
        if (is_ours || origin->stray)
            continue;
        if (origin->parameter >= 0 && yk_form_watches(form, plain, (size_t)origin->parameter))
            *found = bounds_of_argument(all, position++);
        else if (form->checks)
            *found = (bounds){.begin = cc_integer(64, 0), .end = {size, size}};
        else
            continue;
        if (origin->escape && !form->checks)
            cc_fail(YOKE_ERROR_UNSUPPORTED, "%s cannot be guarded, since its address escapes",
                    plain->parameters[origin->parameter].name);
        found->site = cc_site_object(all->checks, origin);
        cc_map_put(&all->bounds, origin, found);
    }
}

/* ---- Shadows ---- */

static shadow shadow_of(const work *all, cc_value pointer) {
    const shadow *known = cc_map_get(&all->shadows, pointer);
    return known ? *known : (shadow){cc_integer(32, 0), cc_integer(64, 0)};
}

static void set_shadow(work *all, cc_value pointer, shadow made) {
    shadow *kept = CC_NEW(shadow, 1);
    *kept = made;
    cc_map_put(&all->shadows, pointer, kept);
}

static cc_value moved(LLVMBuilderRef builder, cc_value offset, cc_value element_pointer) {
    const cc_address address = cc_address_of(element_pointer);
    for (size_t i = 0; i < address.terms.count; i++) {
        const cc_term *term = &address.terms.items[i];
        cc_value index = LLVMBuildIntCast2(builder, term->index, cc_integer_type(64), true, "");
        cc_value bytes = LLVMBuildMul(builder, index, cc_integer(64, (uint64_t)term->stride), "");
        offset = LLVMBuildAdd(builder, offset, bytes, "");
    }
    return LLVMBuildAdd(builder, offset, cc_integer(64, (uint64_t)address.offset), "");
}

static shadow cast_shadow(const work *all, cc_value instruction) {
    LLVMBuilderRef builder = cc_before(instruction);
    if (cc_opcode(instruction) == LLVMPHI) {
        cc_value origin = LLVMBuildPhi(builder, cc_integer_type(32), "");
        return (shadow){origin, LLVMBuildPhi(builder, cc_integer_type(64), "")};
    }
    cc_value first = LLVMGetOperand(instruction, 0);
    shadow made = shadow_of(all, first);
    if (cc_opcode(instruction) == LLVMGetElementPtr)
        made.offset = moved(builder, made.offset, instruction);
    if (cc_opcode(instruction) == LLVMSelect) {
        const shadow one = shadow_of(all, LLVMGetOperand(instruction, 1));
        const shadow other = shadow_of(all, LLVMGetOperand(instruction, 2));
        made.origin = LLVMBuildSelect(builder, first, one.origin, other.origin, "");
        made.offset = LLVMBuildSelect(builder, first, one.offset, other.offset, "");
    }
    return made;
}

static void connect_shadow(const work *all, cc_value phi) {
    const shadow own = shadow_of(all, phi);
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
        shadow incoming = shadow_of(all, LLVMGetIncomingValue(phi, i));
        cc_block from = LLVMGetIncomingBlock(phi, i);
        LLVMAddIncoming(own.origin, &incoming.origin, &from, 1);
        LLVMAddIncoming(own.offset, &incoming.offset, &from, 1);
    }
}

static void cast_shadows(work *all) {
    for (size_t i = 0; i < all->origins.all.count; i++) {
        const cc_origin *origin = all->origins.all.items[i];
        set_shadow(all, origin->value, (shadow){cc_integer(32, origin->number), cc_integer(64, 0)});
    }
    const cc_flow flow = cc_flow_of(all->checks->kernel->function);
    cc_values phis = {0};
    for (size_t i = 0; i < flow.order.count; i++) {
        CC_EACH_INSTRUCTION (instruction, flow.order.items[i]->block) {
            if (!cc_origins_behind(&all->origins, instruction)->count ||
                cc_map_get(&all->shadows, instruction))
                continue;
            set_shadow(all, instruction, cast_shadow(all, instruction));
            if (cc_opcode(instruction) == LLVMPHI)
                CC_PUSH(phis, instruction);
        }
    }
    for (size_t i = 0; i < phis.count; i++)
        connect_shadow(all, phis.items[i]);
}

/* ---- Accesses ---- */

/* Whether an access is allowed, and what to tell if it is not. */
typedef struct verdict {
    cc_value allowed, site, offset;
} verdict;

static cc_value is_within(LLVMBuilderRef builder, const bounds *limits, cc_value offset,
                          cc_value size, bool writes) {
    cc_value last = LLVMBuildSub(builder, limits->end[writes], size, "");
    cc_value from_begin = LLVMBuildICmp(builder, LLVMIntSGE, offset, limits->begin, "");
    return LLVMBuildAnd(builder, from_begin, LLVMBuildICmp(builder, LLVMIntSLE, offset, last, ""),
                        "");
}

/* No buffer is larger than the limit, which keeps the bounds from overflowing. */
static cc_value size_of(LLVMBuilderRef builder, const cc_touch *touch) {
    cc_value size = LLVMBuildIntCast2(builder, touch->size, cc_integer_type(64), false, "");
    cc_value most = cc_integer(64, (uint64_t)1 << 62);
    return LLVMBuildSelect(builder, LLVMBuildICmp(builder, LLVMIntULT, size, most, ""), size, most,
                           "");
}

/* A pointer without an origin is null, which only a full check objects to. */
static verdict judge(work *all, cc_value instruction, const cc_touch *touch, bool writes) {
    cc_value pointer = LLVMGetOperand(instruction, touch->operand);
    const cc_origin_list *origins = cc_origins_behind(&all->origins, pointer);
    const shadow own = shadow_of(all, pointer);
    LLVMBuilderRef builder = cc_before(instruction);
    cc_value size = size_of(builder, touch);
    cc_value allowed = cc_integer(1, !all->checks->form->checks), object = cc_integer(64, 0);
    for (size_t i = 0; i < origins->count; i++) {
        bounds *limits = cc_map_get(&all->bounds, origins->items[i]);
        cc_value within =
            limits ? is_within(builder, limits, own.offset, size, writes) : cc_integer(1, 1);
        cc_value is_this = LLVMBuildICmp(builder, LLVMIntEQ, own.origin,
                                         cc_integer(32, origins->items[i]->number), "");
        const bool surely = is_this == cc_integer(1, true) || within == allowed;
        allowed = surely ? within : LLVMBuildSelect(builder, is_this, within, allowed, "");
        object = LLVMBuildSelect(builder, is_this, cc_integer(64, limits ? limits->site : 0),
                                 object, "");
    }
    if (!LLVMIsAConstantInt(size))
        allowed = LLVMBuildOr(builder, allowed, LLVMBuildIsNull(builder, size, ""), "");
    cc_value told = smaller(builder, size, cc_integer(64, yk_all_ones(64 - CC_SITE_SIZE)));
    const uint64_t site =
        cc_site_of(all->checks, instruction, writes ? YK_FAULT_WRITE : YK_FAULT_READ);
    told = LLVMBuildOr(builder, LLVMBuildShl(builder, told, cc_integer(64, CC_SITE_SIZE), ""),
                       object, "");
    return (verdict){allowed, LLVMBuildOr(builder, told, cc_integer(64, site), ""), own.offset};
}

/* Allowed if both are; the first is told if neither is. */
static verdict both(cc_value instruction, verdict first, verdict second) {
    if (!first.allowed)
        return second;
    LLVMBuilderRef builder = cc_before(instruction);
    verdict joined = {.allowed = LLVMBuildAnd(builder, first.allowed, second.allowed, "")};
    joined.site = LLVMBuildSelect(builder, first.allowed, second.site, first.site, "");
    joined.offset = LLVMBuildSelect(builder, first.allowed, second.offset, first.offset, "");
    return joined;
}

static cc_block note_fault(const cc_checking *checks, verdict found, cc_block next) {
    cc_block block = LLVMInsertBasicBlockInContext(cc_context(), next, "");
    LLVMBuilderRef builder = cc_at_end(block);
    cc_value site = cc_read_word(builder, checks->site);
    cc_value offset = cc_read_word(builder, checks->offset);
    cc_value is_first = checks->together ? LLVMBuildIsNull(builder, site, "") : cc_integer(1, true);
    LLVMBuildStore(builder, LLVMBuildSelect(builder, is_first, found.site, site, ""), checks->site);
    LLVMBuildStore(builder, LLVMBuildSelect(builder, is_first, found.offset, offset, ""),
                   checks->offset);
    LLVMBuildBr(builder, next);
    return block;
}

/* Gives a result's uses a phi, which is `otherwise` if the access was skipped. */
static void merge_result(cc_value result, cc_value otherwise, cc_block skipped, cc_block next) {
    cc_value phi = LLVMBuildPhi(cc_before(LLVMGetFirstInstruction(next)), LLVMTypeOf(result), "");
    LLVMReplaceAllUsesWith(result, phi);
    cc_value values[] = {result, otherwise};
    cc_block blocks[] = {LLVMGetInstructionParent(result), skipped};
    LLVMAddIncoming(phi, values, blocks, 2);
}

/* No phi may have a struct, so the result is taken apart first. A skipped exchange succeeds, which
 * ends the loop that usually stands around it. */
static void merge_exchange(cc_value exchange, cc_block skipped, cc_block next) {
    cc_values parts = {0};
    for (LLVMUseRef use = LLVMGetFirstUse(exchange); use; use = LLVMGetNextUse(use))
        CC_PUSH(parts, LLVMGetUser(use));
    for (size_t i = 0; i < parts.count; i++) {
        cc_value part = parts.items[i];
        LLVMInstructionRemoveFromParent(part);
        LLVMInsertIntoBuilder(cc_before(LLVMGetNextInstruction(exchange)), part);
        merge_result(part,
                     *LLVMGetIndices(part) ? cc_integer(1, true) : LLVMGetOperand(exchange, 1),
                     skipped, next);
    }
}

static void leave_unless_allowed(const cc_checking *checks, cc_value instruction, verdict found) {
    cc_value jump = LLVMGetBasicBlockTerminator(cc_split_before(instruction));
    cc_block refused = note_fault(checks, found, checks->leave);
    LLVMBuildCondBr(cc_before(jump), found.allowed, LLVMGetInstructionParent(instruction), refused);
    LLVMInstructionEraseFromParent(jump);
}

static void perform_if_allowed(const cc_checking *checks, cc_value instruction, verdict found) {
    cc_value jump = LLVMGetBasicBlockTerminator(cc_split_before(instruction));
    cc_block next = LLVMGetInstructionParent(instruction);
    cc_block performed = cc_split_before(LLVMGetNextInstruction(instruction));
    cc_block skipped = note_fault(checks, found, next);
    LLVMBuildCondBr(cc_before(jump), found.allowed, performed, skipped);
    LLVMInstructionEraseFromParent(jump);
    if (cc_opcode(instruction) == LLVMAtomicCmpXchg)
        merge_exchange(instruction, skipped, next);
    else if (LLVMGetFirstUse(instruction))
        merge_result(instruction, LLVMConstNull(LLVMTypeOf(instruction)), skipped, next);
}

static verdict judge_all(work *all, cc_value instruction) {
    cc_touch touches[2];
    const unsigned count = cc_touches_of(instruction, touches);
    verdict found = {0};
    for (unsigned i = 0; i < count; i++) {
        if (touches[i].writes)
            found = both(instruction, found, judge(all, instruction, &touches[i], true));
        if (touches[i].reads)
            found = both(instruction, found, judge(all, instruction, &touches[i], false));
    }
    return found;
}

void cc_check_accesses(cc_checking *checks) {
    work all = {.checks = checks, .origins = cc_origins_of(checks->kernel->function)};
    const cc_values instructions = cc_instructions(checks->kernel->function);
    cast_shadows(&all);
    /* The first block holds only variables, and is not split. */
    cc_block body = LLVMGetSuccessor(LLVMGetBasicBlockTerminator(checks->start), 0);
    all.bounding = LLVMGetBasicBlockTerminator(cc_split_before(LLVMGetFirstInstruction(body)));
    find_bounds(&all);
    /* All are judged before any result is replaced, since shadows and origins name results. */
    verdict *verdicts = CC_NEW(verdict, instructions.count);
    for (size_t i = 0; i < instructions.count; i++)
        verdicts[i] = judge_all(&all, instructions.items[i]);
    for (size_t i = 0; i < instructions.count; i++) {
        if (!verdicts[i].allowed || verdicts[i].allowed == cc_integer(1, true))
            continue;
        if (checks->together)
            perform_if_allowed(checks, instructions.items[i], verdicts[i]);
        else
            leave_unless_allowed(checks, instructions.items[i], verdicts[i]);
    }
}
