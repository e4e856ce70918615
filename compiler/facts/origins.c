#include "compiler/facts/origins.h"

#include "compiler/ir/primitive.h"

static cc_value size_of(cc_value value) {
    return cc_integer(64, cc_stored_size(LLVMTypeOf(value)));
}

unsigned cc_touches_of(cc_value instruction, cc_touch touches[2]) {
    const char *callee = cc_callee(instruction);
    switch (cc_opcode(instruction)) {
    case LLVMLoad:
        touches[0] = (cc_touch){0, size_of(instruction), true, false};
        return 1;
    case LLVMStore:
        touches[0] = (cc_touch){1, size_of(LLVMGetOperand(instruction, 0)), false, true};
        return 1;
    case LLVMAtomicRMW:
    case LLVMAtomicCmpXchg:
        touches[0] = (cc_touch){0, size_of(LLVMGetOperand(instruction, 1)), true, true};
        return 1;
    default:
        break;
    }
    unsigned count = 0;
    if (cc_starts(callee, "llvm.memcpy") || cc_starts(callee, "llvm.memmove"))
        touches[count++] = (cc_touch){1, LLVMGetOperand(instruction, 2), true, false};
    if (count || cc_starts(callee, "llvm.memset"))
        touches[count++] = (cc_touch){0, LLVMGetOperand(instruction, 2), false, true};
    return count;
}

cc_value cc_located_near(cc_value instruction) {
    enum { NEARBY = 16 };
    cc_value before = instruction, after = instruction;
    for (int i = 0; i < NEARBY; i++) {
        if (after && cc_place(after))
            return after;
        if (before && cc_place(before))
            return before;
        after = after ? LLVMGetNextInstruction(after) : NULL;
        before = before ? LLVMGetPreviousInstruction(before) : NULL;
    }
    return NULL;
}

const cc_origin_list *cc_origins_behind(const cc_origins *origins, cc_value pointer) {
    static const cc_origin_list none;
    const cc_origin_list *list = cc_map_get(&origins->lists, pointer);
    return list ? list : &none;
}

cc_origin *cc_only_origin(const cc_origins *origins, cc_value pointer) {
    const cc_origin_list *list = cc_origins_behind(origins, pointer);
    return list->count == 1 ? list->items[0] : NULL;
}

/* Whether the result is one of the instruction's pointers, perhaps moved. */
static bool passes_on(cc_value instruction) {
    const LLVMOpcode opcode = cc_opcode(instruction);
    return cc_kind(instruction) == LLVMPointerTypeKind &&
           (opcode == LLVMGetElementPtr || opcode == LLVMPHI || opcode == LLVMSelect ||
            opcode == LLVMAddrSpaceCast || opcode == LLVMBitCast || opcode == LLVMFreeze);
}

/* Returns whether it is new to the pointer. Origins are spread one at a time. */
static bool note_origin(cc_origins *origins, cc_value pointer, cc_origin *origin) {
    cc_origin_list *list = cc_map_get(&origins->lists, pointer);
    if (!list) {
        list = CC_NEW(cc_origin_list, 1);
        cc_map_put(&origins->lists, pointer, list);
    }
    if (list->count && list->items[list->count - 1] == origin)
        return false;
    CC_PUSH(*list, origin);
    return true;
}

static void spread(cc_origins *origins, cc_value function, cc_origin made) {
    cc_origin *origin = CC_NEW(cc_origin, 1);
    *origin = made;
    CC_PUSH(origins->all, origin);
    origin->number = (uint32_t)origins->all.count;
    cc_values pending = {0};
    CC_PUSH(pending, origin->value);
    while (pending.count) {
        cc_value pointer = pending.items[--pending.count];
        if (!note_origin(origins, pointer, origin))
            continue;
        for (LLVMUseRef use = LLVMGetFirstUse(pointer); use; use = LLVMGetNextUse(use)) {
            cc_value user = LLVMGetUser(use);
            if (passes_on(user) &&
                LLVMGetBasicBlockParent(LLVMGetInstructionParent(user)) == function)
                CC_PUSH(pending, user);
        }
    }
}

static cc_origin *origin_of_integer(const cc_origins *origins, cc_value integer) {
    return cc_opcode(integer) == LLVMPtrToInt ? cc_only_origin(origins, LLVMGetOperand(integer, 0))
                                              : NULL;
}

/* Whether an address is only compared, tested for alignment, or subtracted from one like it. */
static bool stays_a_number(const cc_origins *origins, cc_value address) {
    for (LLVMUseRef use = LLVMGetFirstUse(address); use; use = LLVMGetNextUse(use)) {
        cc_value user = LLVMGetUser(use);
        const LLVMOpcode opcode = cc_opcode(user);
        if (opcode == LLVMSub) {
            const cc_origin *origin = origin_of_integer(origins, LLVMGetOperand(user, 0));
            if (!origin || origin != origin_of_integer(origins, LLVMGetOperand(user, 1)))
                return false;
        } else if (opcode == LLVMAnd || opcode == LLVMURem) {
            cc_value low = LLVMGetOperand(user, 1);
            if (!LLVMIsAConstantInt(low) || LLVMConstIntGetZExtValue(low) > 4096)
                return false;
        } else if (opcode != LLVMICmp) {
            return false;
        }
    }
    return true;
}

/* For a pointer that the instruction does not go through. */
static bool lets_escape(const cc_origins *origins, cc_value instruction) {
    const char *callee = cc_callee(instruction);
    if (cc_opcode(instruction) == LLVMPtrToInt)
        return !stays_a_number(origins, instruction);
    return !passes_on(instruction) && cc_opcode(instruction) != LLVMICmp &&
           cc_primitive_of(instruction) != CC_SPACE_OF && strcmp(callee, "printf") != 0 &&
           !cc_starts(callee, "llvm.lifetime") && !cc_starts(callee, "llvm.assume");
}

static void note_uses(cc_origins *origins, cc_value instruction) {
    cc_touch touches[2];
    const unsigned count = cc_touches_of(instruction, touches);
    for (int i = 0; i < LLVMGetNumOperands(instruction); i++) {
        cc_value operand = LLVMGetOperand(instruction, i);
        if (cc_kind(operand) != LLVMPointerTypeKind)
            continue;
        const cc_touch *touch = NULL;
        for (unsigned k = 0; k < count; k++)
            touch = touches[k].operand == (unsigned)i ? &touches[k] : touch;
        const bool escapes = !touch && lets_escape(origins, instruction);
        const cc_origin_list *list = cc_origins_behind(origins, operand);
        for (size_t k = 0; k < list->count && (touch || escapes); k++) {
            list->items[k]->writers += touch && touch->writes;
            if (escapes && !list->items[k]->escape)
                list->items[k]->escape = instruction;
        }
    }
}

static cc_origin origin_made_by(cc_value instruction) {
    cc_origin origin = {.value = instruction, .parameter = -1, .stray = true};
    if (cc_opcode(instruction) == LLVMAlloca) {
        origin.stray = false;
        origin.size = cc_size(LLVMGetAllocatedType(instruction)) *
                      LLVMConstIntGetZExtValue(LLVMGetOperand(instruction, 0));
    }
    return origin;
}

cc_origins cc_origins_of(cc_value function) {
    cc_origins origins = {0};
    for (unsigned i = 0; i < LLVMCountParams(function); i++) {
        cc_type structure = cc_by_value_type(function, i);
        if (cc_kind(LLVMGetParam(function, i)) == LLVMPointerTypeKind)
            spread(&origins, function,
                   (cc_origin){.value = LLVMGetParam(function, i),
                               .parameter = (int)i,
                               .size = structure ? cc_size(structure) : 0});
    }
    const cc_values globals = cc_globals_of(function);
    for (size_t i = 0; i < globals.count; i++)
        spread(&origins, function,
               (cc_origin){.value = globals.items[i],
                           .parameter = -1,
                           .size = cc_size(LLVMGlobalGetValueType(globals.items[i]))});
    const cc_values all = cc_instructions(function);
    for (size_t i = 0; i < all.count; i++) {
        if (cc_kind(all.items[i]) == LLVMPointerTypeKind && !passes_on(all.items[i]))
            spread(&origins, function, origin_made_by(all.items[i]));
    }
    for (size_t i = 0; i < all.count; i++)
        note_uses(&origins, all.items[i]);
    return origins;
}
