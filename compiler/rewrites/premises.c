/* Writing into a kernel what holds of all launches of its form. */
#include "compiler/rewrites/steps.h"
#include "core/facts/facts.h"

bool cc_is_apart(cc_value function, cc_value pointer) {
    const unsigned kind = LLVMGetEnumAttributeKindForName("noalias", strlen("noalias"));
    for (unsigned i = 0; i < LLVMCountParams(function); i++) {
        if (pointer == LLVMGetParam(function, i))
            return LLVMGetEnumAttributeAtIndex(function, i + 1, kind);
    }
    return false;
}

static bool items_communicate(cc_value function) {
    const cc_values all = cc_instructions(function);
    for (size_t i = 0; i < all.count; i++) {
        cc_value instruction = all.items[i];
        const bool plain =
            cc_opcode(instruction) == LLVMStore
                ? !LLVMGetVolatile(instruction) && !LLVMGetOrdering(instruction)
                : cc_starts(cc_callee(instruction), "llvm.") && !cc_is_volatile_copy(instruction);
        if (cc_has_effect(instruction) && !plain)
            return true;
    }
    return false;
}

/* LLVM takes noalias to mean that other items do not change the memory either, not even across a
 * barrier. So where items communicate, only what nobody writes may have it. */
void cc_mark_apart(cc_kernel *kernel, uint64_t apart) {
    const yk_signature *signature = &kernel->signature;
    const bool communicate = items_communicate(kernel->function);
    for (unsigned i = 0; i < signature->parameter_count; i++) {
        const bool memory = signature->parameters[i].kind == YK_PARAMETER_MEMORY;
        if (communicate &&
            (!memory || !signature->facts || yk_facts_write_through(signature->facts, i)))
            cc_remove_attribute(kernel->function, i + 1, "noalias");
        else if (memory && i < YK_FORM_PARAMETERS && apart >> i & 1)
            cc_add_attribute(kernel->function, i + 1, "noalias", 0);
    }
}

bool cc_is_only_read(cc_value pointer) {
    for (LLVMUseRef use = LLVMGetFirstUse(pointer); use; use = LLVMGetNextUse(use)) {
        cc_value user = LLVMGetUser(use);
        const bool copied =
            cc_starts(cc_callee(user), "llvm.mem") && LLVMGetOperand(user, 0) != pointer;
        if (!copied && cc_opcode(user) != LLVMLoad &&
            (cc_opcode(user) != LLVMGetElementPtr || !cc_is_only_read(user)))
            return false;
    }
    return true;
}

static void fold_value(cc_value value, uint64_t offset, const yk_constant *constant) {
    if (offset == constant->offset && cc_kind(value) == LLVMIntegerTypeKind &&
        cc_bits(LLVMTypeOf(value)) == 8U * constant->size)
        LLVMReplaceAllUsesWith(value, cc_integer(8U * constant->size, constant->bits));
}

/* `whole` is a vector, or points into a struct. */
static void fold_members(cc_value whole, uint64_t offset, const yk_constant *constant) {
    for (LLVMUseRef use = LLVMGetFirstUse(whole); use; use = LLVMGetNextUse(use)) {
        cc_value user = LLVMGetUser(use);
        if (cc_opcode(user) == LLVMLoad && cc_kind(user) == LLVMVectorTypeKind) {
            fold_members(user, offset, constant);
        } else if (cc_opcode(user) == LLVMLoad) {
            fold_value(user, offset, constant);
        } else if (cc_opcode(user) == LLVMExtractElement) {
            const uint64_t lane = LLVMConstIntGetZExtValue(LLVMGetOperand(user, 1));
            fold_value(user, offset + lane * cc_size(LLVMTypeOf(user)), constant);
        } else if (cc_opcode(user) == LLVMGetElementPtr && !cc_address_of(user).terms.count) {
            fold_members(user, offset + (uint64_t)cc_address_of(user).offset, constant);
        }
    }
}

static void fold_constant(cc_value function, const yk_constant *constant) {
    if (constant->parameter >= LLVMCountParams(function))
        cc_fail(YOKE_ERROR_ARGUMENT, "the kernel has no parameter %u", constant->parameter);
    cc_value parameter = LLVMGetParam(function, constant->parameter);
    if (cc_kind(parameter) == LLVMVectorTypeKind ||
        (cc_by_value_type(function, constant->parameter) && cc_is_only_read(parameter)))
        fold_members(parameter, 0, constant);
    else
        fold_value(parameter, 0, constant);
}

/* NULL if the premises do not say. */
static cc_value answer(const yk_premises *given, cc_value call) {
    const cc_primitive primitive = cc_primitive_of(call);
    if (primitive == CC_DIMENSIONS)
        return cc_integer(32, given->dimensions);
    if (primitive < CC_GLOBAL_ID || primitive > CC_GROUP_COUNT)
        return NULL;
    const unsigned axis = cc_axis_of(call);
    if (primitive == CC_GLOBAL_SIZE && given->global[axis])
        return cc_integer(64, given->global[axis]);
    if (primitive == CC_GLOBAL_OFFSET && given->fixed_offset >> axis & 1)
        return cc_integer(64, given->offset[axis]);
    if (primitive == CC_LOCAL_SIZE && given->group[axis])
        return cc_integer(64, given->group[axis]);
    if (primitive == CC_GROUP_COUNT && given->group[axis] && given->global[axis])
        return cc_integer(64, given->global[axis] / given->group[axis]);
    return NULL;
}

void cc_fold_premises(cc_kernel *kernel) {
    const yk_premises *given = &kernel->form.given;
    for (size_t i = 0; i < YK_MOST_CONSTANTS && given->constants[i].size; i++)
        fold_constant(kernel->function, &given->constants[i]);
    const cc_values all = cc_instructions(kernel->function);
    for (size_t i = 0; i < all.count; i++) {
        cc_value known = answer(given, all.items[i]);
        if (known)
            cc_replace(all.items[i], known);
    }
    for (size_t axis = 0; axis < 3 && given->group[0] && kernel->signature.nd_range; axis++)
        kernel->signature.required_group[axis] = given->group[axis];
}
