/* Intrinsics and instructions that Clang's own built-ins or LLVM's passes bring in. */
#include "compiler/normal/normal.h"

#include <llvm/Config/llvm-config.h>

/* Whether an intrinsic's name has one of the words, which end with spaces, after "llvm.". */
static bool is_one_of(const char *name, const char *words) {
    name += strlen("llvm.");
    const size_t length = strcspn(name, ".");
    for (; *words; words = strchr(words, ' ') + 1) {
        if (strncmp(words, name, length) == 0 && words[length] == ' ')
            return true;
    }
    return false;
}

bool cc_is_core_intrinsic(const char *name) {
    return is_one_of(name, "fma fmuladd fabs sqrt floor ceil trunc rint copysign minnum maxnum "
                           "ctlz cttz ctpop smin smax umin umax memcpy memmove memset assume ");
}

static cc_value funnel_shift(LLVMBuilderRef builder, const cc_value *arguments, bool left) {
    const unsigned bits = cc_bits(LLVMTypeOf(arguments[0]));
    cc_value last = cc_integer(bits, bits - 1);
    cc_value one = cc_integer(bits, 1);
    cc_value by = LLVMBuildAnd(builder, arguments[2], last, "");
    cc_value rest = LLVMBuildXor(builder, by, last, "");
    cc_value high = left ? arguments[0] : LLVMBuildShl(builder, arguments[0], one, "");
    cc_value low = left ? LLVMBuildLShr(builder, arguments[1], one, "") : arguments[1];
    return LLVMBuildOr(builder, LLVMBuildShl(builder, high, left ? by : rest, ""),
                       LLVMBuildLShr(builder, low, left ? rest : by, ""), "");
}

/* Reverses the order of the value's pieces of `width` bits, by swapping ever smaller halves. */
static cc_value reverse(LLVMBuilderRef builder, cc_value value, unsigned width) {
    const unsigned bits = cc_bits(LLVMTypeOf(value));
    for (unsigned half = bits / 2; half >= width; half /= 2) {
        cc_value mask = cc_integer(bits, UINT64_MAX / ((UINT64_C(1) << half) + 1));
        cc_value by = cc_integer(bits, half);
        cc_value up = LLVMBuildShl(builder, LLVMBuildAnd(builder, value, mask, ""), by, "");
        cc_value down = LLVMBuildAnd(builder, LLVMBuildLShr(builder, value, by, ""), mask, "");
        value = LLVMBuildOr(builder, up, down, "");
    }
    return value;
}

static cc_value call_math(LLVMBuilderRef builder, const char *name, const cc_value *arguments,
                          unsigned count) {
    cc_type type = LLVMTypeOf(arguments[0]);
    return cc_call(builder, cc_format("yk_%.*s_f%u", (int)strcspn(name, "."), name, cc_bits(type)),
                   type, arguments, count);
}

/* NULL if there is nothing to put in its place. */
static cc_value lower(cc_value call, const char *name) {
    LLVMBuilderRef builder = cc_before(call);
    cc_value arguments[3] = {0};
    const unsigned count = YK_MIN(LLVMGetNumArgOperands(call), 3U);
    for (unsigned i = 0; i < count; i++)
        arguments[i] = LLVMGetOperand(call, i);
    if (is_one_of(name, "canonicalize expect "))
        return arguments[0];
    if (is_one_of(name, "nearbyint roundeven "))
        return cc_call_intrinsic(builder, "llvm.rint", arguments, 1);
    if (is_one_of(name, "fshl fshr "))
        return funnel_shift(builder, arguments, is_one_of(name, "fshl "));
    if (is_one_of(name, "bswap bitreverse "))
        return reverse(builder, arguments[0], is_one_of(name, "bswap ") ? 8 : 1);
    if (is_one_of(name, "sin cos tan exp exp2 exp10 log log2 log10 pow round "))
        return call_math(builder, name + strlen("llvm."), arguments, count);
    /* These saturate only so that constants fold to numbers, which they have done by now. */
    if (is_one_of(name, "fptosi fptoui "))
        return LLVMBuildCast(builder, is_one_of(name, "fptosi ") ? LLVMFPToSI : LLVMFPToUI,
                             arguments[0], LLVMTypeOf(call), "");
    if (cc_starts(name, "llvm.is.constant"))
        return cc_integer(1, 0);
    if (!is_one_of(name, "abs "))
        return NULL;
    arguments[1] = LLVMBuildNeg(builder, arguments[0], "");
    return cc_call_intrinsic(builder, "llvm.smax", arguments, 2);
}

static void lower_call(cc_value call) {
    const char *name = cc_callee(call);
    if (!cc_starts(name, "llvm.") || cc_is_core_intrinsic(name))
        return;
    if (is_one_of(name, "lifetime dbg prefetch experimental sideeffect donothing ") &&
        !LLVMGetFirstUse(call)) {
        LLVMInstructionEraseFromParent(call);
        return;
    }
    cc_value lowered = lower(call, name);
    if (lowered)
        cc_replace(call, lowered);
}

/* Inlining makes scopes of a function's restrict parameters. They hold for one call by one
 * work-item, so they are false of a barrier in it, and of the copies that unrolling makes. */
static void remove_alias_scopes(cc_value instruction) {
    static const char *const kinds[] = {"noalias", "alias.scope"};
    for (size_t i = 0; i < YK_COUNT(kinds); i++) {
        const unsigned length = (unsigned)strlen(kinds[i]);
        LLVMSetMetadata(instruction, LLVMGetMDKindIDInContext(cc_context(), kinds[i], length),
                        NULL);
    }
}

void cc_lower_intrinsics(cc_value function) {
    const cc_values all = cc_instructions(function);
    for (size_t i = 0; i < all.count; i++) {
        cc_value instruction = all.items[i];
        const LLVMOpcode opcode = cc_opcode(instruction);
        remove_alias_scopes(instruction);
        if (opcode == LLVMCall) {
            lower_call(instruction);
        } else if (opcode == LLVMFRem) {
            cc_value operands[] = {LLVMGetOperand(instruction, 0), LLVMGetOperand(instruction, 1)};
            cc_replace(instruction, call_math(cc_before(instruction), "fmod", operands, 2));
        } else if (opcode == LLVMFence) {
            cc_value flags = cc_integer(32, 3);
            cc_call(cc_before(instruction), cc_primitive_name(CC_FENCE), cc_void_type(), &flags, 1);
            LLVMInstructionEraseFromParent(instruction);
        } else if ((opcode == LLVMUIToFP || opcode == LLVMSIToFP) &&
                   cc_bits(LLVMTypeOf(LLVMGetOperand(instruction, 0))) == 1) {
            LLVMSetOperand(instruction, 0,
                           LLVMBuildIntCast2(cc_before(instruction), LLVMGetOperand(instruction, 0),
                                             cc_integer_type(32), opcode == LLVMSIToFP, ""));
        }
    }
}

/* Newer releases conclude from a division that its divisor is not 0, and remove later tests of
 * that. They conclude nothing about a value from its frozen copy. */
static cc_value detach(LLVMBuilderRef builder, cc_value divisor) {
    return LLVM_VERSION_MAJOR > 16 ? LLVMBuildFreeze(builder, divisor, "") : divisor;
}

void cc_guard_constant_divisors(cc_value function) {
    const cc_values all = cc_instructions(function);
    for (size_t i = 0; i < all.count; i++) {
        const LLVMOpcode opcode = cc_opcode(all.items[i]);
        if (opcode != LLVMUDiv && opcode != LLVMSDiv && opcode != LLVMURem && opcode != LLVMSRem)
            continue;
        LLVMBuilderRef builder = cc_before(all.items[i]);
        cc_value divisor = LLVMGetOperand(all.items[i], 1);
        /* The fourth lane of a vector of three is undefined, and would spoil the others. */
        cc_value known = cc_kind(divisor) == LLVMVectorTypeKind
                             ? LLVMBuildFreeze(builder, divisor, "")
                             : divisor;
        cc_value is_zero = LLVMBuildIsNull(builder, known, "");
        cc_value safe = LLVMBuildOr(builder, known,
                                    LLVMBuildZExt(builder, is_zero, LLVMTypeOf(divisor), ""), "");
        if (!LLVMIsConstant(divisor))
            safe = LLVMBuildSelect(builder,
                                   cc_call_intrinsic(builder, "llvm.is.constant", &divisor, 1),
                                   safe, detach(builder, divisor), "");
        LLVMSetOperand(all.items[i], 1, safe);
    }
}

static void take_multiply_add_apart(cc_value call) {
    LLVMBuilderRef builder = cc_before(call);
    cc_value product = LLVMBuildFMul(builder, LLVMGetOperand(call, 0), LLVMGetOperand(call, 1), "");
    cc_replace(call, LLVMBuildFAdd(builder, product, LLVMGetOperand(call, 2), ""));
}

void cc_settle_contraction(LLVMModuleRef module, yoke_math math) {
    CC_EACH_FUNCTION (function, module) {
        if (math != YOKE_MATH_STRICT || !cc_starts(cc_name(function), "llvm.fmuladd"))
            continue;
        while (LLVMGetFirstUse(function))
            take_multiply_add_apart(LLVMGetUser(LLVMGetFirstUse(function)));
    }
}
