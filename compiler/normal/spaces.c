#include "compiler/normal/normal.h"
#include "compiler/normal/order.h"

/* A set of spaces has a bit for each. */
enum { ANY_SPACE = (1 << CC_GENERIC) - 1 };

typedef struct inference {
    cc_map spaces;   /* Of each generic pointer, the set that it may point into. */
    cc_map specific; /* The same address as a pointer of its only space. */
    cc_space wanted;
} inference;

static bool is_generic(cc_value value) {
    return cc_kind(value) == LLVMPointerTypeKind && cc_space_of(value) == CC_GENERIC;
}

static size_t known_spaces(const inference *all, cc_value pointer) {
    if (LLVMIsAInstruction(pointer))
        return cc_map_get_number(&all->spaces, pointer);
    return LLVMIsUndef(pointer) || LLVMIsNull(pointer) ? 0 : ANY_SPACE;
}

static size_t spaces_of(const inference *all, cc_value pointer) {
    const LLVMOpcode opcode = cc_opcode(pointer);
    if (opcode == LLVMAddrSpaceCast)
        return (size_t)1 << cc_space_of(LLVMGetOperand(pointer, 0));
    if (opcode != LLVMGetElementPtr && opcode != LLVMPHI && opcode != LLVMSelect)
        return ANY_SPACE;
    size_t spaces = 0;
    for (int i = 0; i < LLVMGetNumOperands(pointer); i++) {
        if (is_generic(LLVMGetOperand(pointer, i)))
            spaces |= known_spaces(all, LLVMGetOperand(pointer, i));
    }
    return spaces;
}

static cc_value specific_of(void *data, cc_value pointer) {
    const inference *all = data;
    cc_value known = cc_map_get(&all->specific, pointer);
    return known ? known : LLVMConstNull(cc_pointer_type(all->wanted));
}

static cc_value make_specific(inference *all, cc_value pointer) {
    LLVMBuilderRef builder = cc_before(pointer);
    cc_value first = LLVMGetOperand(pointer, 0);
    if (cc_opcode(pointer) == LLVMAddrSpaceCast)
        return first;
    if (cc_opcode(pointer) == LLVMPHI)
        return LLVMBuildPhi(builder, cc_pointer_type(all->wanted), "");
    if (cc_opcode(pointer) == LLVMSelect)
        return LLVMBuildSelect(builder, first, specific_of(all, LLVMGetOperand(pointer, 1)),
                               specific_of(all, LLVMGetOperand(pointer, 2)), "");
    cc_values indices = {0};
    for (int i = 1; i < LLVMGetNumOperands(pointer); i++)
        CC_PUSH(indices, LLVMGetOperand(pointer, i));
    return LLVMBuildInBoundsGEP2(builder, LLVMGetGEPSourceElementType(pointer),
                                 specific_of(all, first), indices.items, (unsigned)indices.count,
                                 "");
}

static cc_value best_of(const inference *all, cc_value value) {
    cc_value known = cc_map_get(&all->specific, value);
    return known ? known : value;
}

static bool retarget_call(const inference *all, cc_value call) {
    const char *name = cc_callee(call);
    const bool sets = cc_starts(name, "llvm.memset");
    const bool moves = cc_starts(name, "llvm.memmove");
    if (!sets && !moves && !cc_starts(name, "llvm.memcpy") && cc_primitive_of(call) != CC_SPACE_OF)
        return false;
    cc_value to = best_of(all, LLVMGetOperand(call, 0));
    cc_value from = best_of(all, LLVMGetOperand(call, 1));
    if (to == LLVMGetOperand(call, 0) && from == LLVMGetOperand(call, 1))
        return false;
    if (cc_primitive_of(call) == CC_SPACE_OF) {
        cc_replace(call, cc_integer(32, cc_space_of(to)));
        return true;
    }
    cc_value size = LLVMGetOperand(call, 2);
    const unsigned alignment = cc_argument_alignment(call, 0);
    cc_value made =
        sets ? LLVMBuildMemSet(cc_before(call), to, from, size, alignment)
             : (moves ? LLVMBuildMemMove : LLVMBuildMemCpy)(cc_before(call), to, alignment, from,
                                                            cc_argument_alignment(call, 1), size);
    LLVMSetOperand(made, 3, cc_integer(1, cc_is_volatile_copy(call)));
    LLVMInstructionEraseFromParent(call);
    return true;
}

static bool retarget(const inference *all, cc_value user) {
    const LLVMOpcode opcode = cc_opcode(user);
    if (opcode == LLVMCall)
        return retarget_call(all, user);
    if (opcode != LLVMLoad && opcode != LLVMStore && opcode != LLVMAtomicRMW &&
        opcode != LLVMAtomicCmpXchg && opcode != LLVMAddrSpaceCast && opcode != LLVMPtrToInt)
        return false;
    const int position = opcode == LLVMStore;
    cc_value specific = cc_map_get(&all->specific, LLVMGetOperand(user, position));
    /* The number of a generic pointer may become one again, so it must be the generic one's. */
    if (!specific || (opcode == LLVMPtrToInt && cc_space_of(specific) != CC_GLOBAL))
        return false;
    if (opcode != LLVMAddrSpaceCast)
        LLVMSetOperand(user, position, specific);
    else if (LLVMTypeOf(specific) == LLVMTypeOf(user))
        LLVMReplaceAllUsesWith(user, specific);
    return opcode != LLVMAddrSpaceCast;
}

static void find_spaces(inference *all, cc_values pointers) {
    for (bool changed = true; changed;) {
        changed = false;
        for (size_t i = 0; i < pointers.count; i++) {
            const size_t spaces = spaces_of(all, pointers.items[i]);
            changed |= spaces != known_spaces(all, pointers.items[i]);
            cc_map_put_number(&all->spaces, pointers.items[i], spaces);
        }
    }
}

bool cc_infer_spaces(cc_value function) {
    const cc_values instructions = cc_in_order(function);
    cc_values pointers = {0};
    for (size_t i = 0; i < instructions.count; i++) {
        if (is_generic(instructions.items[i]))
            CC_PUSH(pointers, instructions.items[i]);
    }
    if (!pointers.count)
        return false;
    inference all = {0};
    find_spaces(&all, pointers);
    for (size_t i = 0; i < pointers.count; i++) {
        const size_t spaces = known_spaces(&all, pointers.items[i]);
        if (!spaces || spaces & (spaces - 1))
            continue;
        all.wanted = (cc_space)__builtin_ctzl(spaces);
        cc_map_put(&all.specific, pointers.items[i], make_specific(&all, pointers.items[i]));
    }
    for (size_t i = 0; i < pointers.count; i++) {
        cc_value phi = cc_map_get(&all.specific, pointers.items[i]);
        if (!phi || cc_opcode(pointers.items[i]) != LLVMPHI)
            continue;
        all.wanted = cc_space_of(phi);
        cc_copy_edges(pointers.items[i], phi, specific_of, &all);
    }
    bool changed = false;
    for (size_t i = 0; i < instructions.count; i++)
        changed |= retarget(&all, instructions.items[i]);
    return changed;
}
