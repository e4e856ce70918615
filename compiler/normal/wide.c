/* OpenCL C's `long long` has 128 bits, so a literal such as 5ULL makes its expression that wide.
 * Each such integer becomes two words. The high one is nearly always unused, and goes. */
#include "compiler/normal/normal.h"
#include "compiler/normal/order.h"

typedef struct words {
    cc_value low, high;
} words;

typedef struct splitter {
    cc_map known; /* The words of each instruction. */
    LLVMBuilderRef builder;
    bool high; /* Which of them word_of gives. */
} splitter;

#define DO(operation, ...) LLVMBuild##operation(all->builder, __VA_ARGS__, "")
#define WORD(number) cc_integer(64, number)

static bool is_wide(cc_type type) {
    return LLVMGetTypeKind(type) == LLVMIntegerTypeKind && cc_bits(type) > 64;
}

static words words_of(const splitter *all, cc_value value) {
    if (LLVMIsAInstruction(value))
        return *(words *)cc_map_get(&all->known, value);
    if (!LLVMIsAConstantInt(value))
        return (words){WORD(0), WORD(0)};
    return (words){WORD(cc_word_of(value, 0)), WORD(cc_word_of(value, 1))};
}

static cc_value word_of(void *data, cc_value value) {
    const splitter *all = data;
    return all->high ? words_of(all, value).high : words_of(all, value).low;
}

/* ---- Arithmetic ---- */

static words choose(const splitter *all, cc_value condition, words first, words second) {
    return (words){DO(Select, condition, first.low, second.low),
                   DO(Select, condition, first.high, second.high)};
}

static cc_value is_below(const splitter *all, cc_value first, cc_value second) {
    return DO(ZExt, DO(ICmp, LLVMIntULT, first, second), cc_integer_type(64));
}

static words add(const splitter *all, words first, words second) {
    cc_value low = DO(Add, first.low, second.low);
    cc_value carry = is_below(all, low, first.low);
    return (words){low, DO(Add, DO(Add, first.high, second.high), carry)};
}

static words subtract(const splitter *all, words first, words second) {
    cc_value borrow = is_below(all, first.low, second.low);
    return (words){DO(Sub, first.low, second.low),
                   DO(Sub, DO(Sub, first.high, second.high), borrow)};
}

static words negate_if(const splitter *all, cc_value condition, words number) {
    if (LLVMIsNull(condition))
        return number;
    return choose(all, condition, subtract(all, (words){WORD(0), WORD(0)}, number), number);
}

static cc_value is_negative(const splitter *all, words number, bool has_sign) {
    return has_sign ? DO(ICmp, LLVMIntSLT, number.high, WORD(0)) : cc_integer(1, false);
}

static words multiply(const splitter *all, words first, words second) {
    const cc_value lows[] = {first.low, second.low};
    cc_value high = cc_call(all->builder, "yk_mul_hi_u64", cc_integer_type(64), lows, 2);
    high = DO(Add, high, DO(Mul, first.low, second.high));
    high = DO(Add, high, DO(Mul, first.high, second.low));
    return (words){DO(Mul, first.low, second.low), high};
}

static words divide_magnitudes(const splitter *all, words first, words second, bool remainder) {
    if (LLVMIsNull(first.high) && LLVMIsNull(second.high))
        return (words){DO(BinOp, remainder ? LLVMURem : LLVMUDiv, first.low, second.low), WORD(0)};
    const cc_value four[] = {first.low, first.high, second.low, second.high};
    words quotient = {cc_call(all->builder, "yk_quotient_u128", cc_integer_type(64), four, 4), 0};
    cc_value narrow = DO(IsNull, second.high);
    cc_value divisor = DO(Select, narrow, second.low, WORD(1));
    quotient.high = DO(Select, narrow, DO(UDiv, first.high, divisor), WORD(0));
    return remainder ? subtract(all, first, multiply(all, quotient, second)) : quotient;
}

static words divide(const splitter *all, LLVMOpcode opcode, words first, words second) {
    const bool has_sign = opcode == LLVMSDiv || opcode == LLVMSRem;
    const bool remainder = opcode == LLVMURem || opcode == LLVMSRem;
    cc_value first_sign = is_negative(all, first, has_sign);
    cc_value second_sign = is_negative(all, second, has_sign);
    first = negate_if(all, first_sign, first);
    second = negate_if(all, second_sign, second);
    const words result = divide_magnitudes(all, first, second, remainder);
    return negate_if(all, remainder ? first_sign : DO(Xor, first_sign, second_sign), result);
}

/* Bits cross between the words in two steps, so that no shift is by 64. */
static words shift(const splitter *all, LLVMOpcode opcode, words number, cc_value count) {
    cc_value by = DO(And, count, WORD(63));
    cc_value rest = DO(Xor, by, WORD(63));
    cc_value far = DO(IsNotNull, DO(And, count, WORD(64)));
    if (opcode == LLVMShl) {
        cc_value crossing = DO(LShr, DO(LShr, number.low, WORD(1)), rest);
        cc_value low = DO(Shl, number.low, by);
        cc_value high = DO(Or, DO(Shl, number.high, by), crossing);
        return choose(all, far, (words){WORD(0), low}, (words){low, high});
    }
    cc_value crossing = DO(Shl, DO(Shl, number.high, WORD(1)), rest);
    cc_value high = DO(BinOp, opcode, number.high, by);
    cc_value low = DO(Or, DO(LShr, number.low, by), crossing);
    cc_value filling = opcode == LLVMAShr ? DO(AShr, number.high, WORD(63)) : WORD(0);
    return choose(all, far, (words){high, filling}, (words){low, high});
}

static cc_value compare(const splitter *all, LLVMIntPredicate predicate, words first,
                        words second) {
    const LLVMIntPredicate without_sign =
        predicate >= LLVMIntSGT ? predicate - LLVMIntSGT + LLVMIntUGT : predicate;
    cc_value lows = DO(ICmp, without_sign, first.low, second.low);
    cc_value highs = DO(ICmp, predicate, first.high, second.high);
    return DO(Select, DO(ICmp, LLVMIntEQ, first.high, second.high), lows, highs);
}

static words calculate(const splitter *all, cc_value instruction) {
    const LLVMOpcode opcode = cc_opcode(instruction);
    const words first = words_of(all, LLVMGetOperand(instruction, 0));
    const words second = words_of(all, LLVMGetOperand(instruction, 1));
    if (opcode == LLVMAdd)
        return add(all, first, second);
    if (opcode == LLVMSub)
        return subtract(all, first, second);
    if (opcode == LLVMMul)
        return multiply(all, first, second);
    if (opcode == LLVMShl || opcode == LLVMLShr || opcode == LLVMAShr)
        return shift(all, opcode, first, second.low);
    if (opcode != LLVMAnd && opcode != LLVMOr && opcode != LLVMXor)
        return divide(all, opcode, first, second);
    return (words){DO(BinOp, opcode, first.low, second.low),
                   DO(BinOp, opcode, first.high, second.high)};
}

/* ---- Reals. A half goes by a float, which holds every integer in a half's range. ---- */

static cc_value to_real(const splitter *all, words number, bool has_sign, cc_type type) {
    const bool twice = cc_bits(type) == 64;
    cc_value sign = is_negative(all, number, has_sign);
    number = negate_if(all, sign, number);
    cc_value real =
        cc_call(all->builder, twice ? "yk_convert_double_u128" : "yk_convert_float_u128",
                cc_real_type(twice ? 64 : 32), (cc_value[]){number.low, number.high}, 2);
    return DO(FPCast, DO(Select, sign, DO(FNeg, real), real), type);
}

static words from_real(const splitter *all, cc_value real) {
    cc_type type = cc_real_type(YK_MAX(cc_bits(LLVMTypeOf(real)), 32U));
    real = DO(FPCast, real, type);
    cc_value size = cc_call_intrinsic(all->builder, "llvm.fabs", &real, 1);
    cc_value high = DO(FPToUI, DO(FMul, size, LLVMConstReal(type, 0x1p-64)), cc_integer_type(64));
    cc_value taken = DO(FMul, DO(UIToFP, high, type), LLVMConstReal(type, 0x1p64));
    cc_value low = DO(FPToUI, DO(FSub, size, taken), cc_integer_type(64));
    return negate_if(all, DO(FCmp, LLVMRealOLT, real, LLVMConstNull(type)), (words){low, high});
}

/* ---- Instructions ---- */

/* Loads a word, or stores `value` to it. */
static cc_value access_word(const splitter *all, cc_value access, uint64_t offset, cc_value value) {
    cc_value pointer = DO(InBoundsGEP2, cc_integer_type(8), LLVMGetOperand(access, value != NULL),
                          (cc_value[]){WORD(offset)}, 1);
    cc_value made = value ? LLVMBuildStore(all->builder, value, pointer)
                          : DO(Load2, cc_integer_type(64), pointer);
    LLVMSetAlignment(made, YK_MIN(LLVMGetAlignment(access), 8U));
    LLVMSetVolatile(made, LLVMGetVolatile(access));
    return made;
}

static words make_words(const splitter *all, cc_value instruction) {
    cc_type word = cc_integer_type(64);
    cc_value first = LLVMGetOperand(instruction, 0);
    switch (cc_opcode(instruction)) {
    case LLVMPHI:
        return (words){DO(Phi, word), DO(Phi, word)};
    case LLVMLoad:
        return (words){access_word(all, instruction, 0, NULL),
                       access_word(all, instruction, 8, NULL)};
    case LLVMZExt:
        return (words){DO(ZExtOrBitCast, first, word), WORD(0)};
    case LLVMSExt:
        first = DO(SExtOrBitCast, first, word);
        return (words){first, DO(AShr, first, WORD(63))};
    case LLVMPtrToInt:
        return (words){DO(PtrToInt, first, word), WORD(0)};
    case LLVMFPToSI:
    case LLVMFPToUI:
        return from_real(all, first);
    case LLVMFreeze:
        return (words){DO(Freeze, words_of(all, first).low), DO(Freeze, words_of(all, first).high)};
    case LLVMSelect:
        return choose(all, first, words_of(all, LLVMGetOperand(instruction, 1)),
                      words_of(all, LLVMGetOperand(instruction, 2)));
    default:
        return calculate(all, instruction);
    }
}

/* The new switch is on the number of the case. */
static void renumber_switch(const splitter *all, cc_value old, words number) {
    const unsigned count = LLVMGetNumSuccessors(old);
    cc_value chosen = cc_integer(32, 0);
    for (unsigned i = 1; i < count; i++) {
        cc_value equal = compare(all, LLVMIntEQ, number, words_of(all, cc_case_value(old, i)));
        chosen = DO(Select, equal, cc_integer(32, i), chosen);
    }
    cc_value made = LLVMBuildSwitch(all->builder, chosen, LLVMGetSuccessor(old, 0), count);
    for (unsigned i = 1; i < count; i++)
        LLVMAddCase(made, cc_integer(32, i), LLVMGetSuccessor(old, i));
}

/* Of an instruction whose first operand is wide, and whose result is not. */
static void use_words(const splitter *all, cc_value instruction) {
    const LLVMOpcode opcode = cc_opcode(instruction);
    const words first = words_of(all, LLVMGetOperand(instruction, 0));
    cc_type type = LLVMTypeOf(instruction);
    if (opcode == LLVMStore) {
        access_word(all, instruction, 0, first.low);
        access_word(all, instruction, 8, first.high);
    } else if (opcode == LLVMSwitch) {
        renumber_switch(all, instruction, first);
    } else if (opcode == LLVMICmp) {
        const words second = words_of(all, LLVMGetOperand(instruction, 1));
        LLVMReplaceAllUsesWith(instruction,
                               compare(all, LLVMGetICmpPredicate(instruction), first, second));
    } else if (opcode == LLVMSIToFP || opcode == LLVMUIToFP) {
        LLVMReplaceAllUsesWith(instruction, to_real(all, first, opcode == LLVMSIToFP, type));
    } else {
        LLVMReplaceAllUsesWith(instruction, DO(Cast, opcode, first.low, type));
    }
}

static bool has_rule(cc_value instruction) {
    const LLVMOpcode opcode = cc_opcode(instruction);
    if (opcode == LLVMLoad || opcode == LLVMStore)
        return LLVMGetOrdering(instruction) == LLVMAtomicOrderingNotAtomic;
    return LLVMIsABinaryOperator(instruction) ||
           (LLVMIsACastInst(instruction) && opcode != LLVMBitCast) || opcode == LLVMPHI ||
           opcode == LLVMSelect || opcode == LLVMFreeze || opcode == LLVMICmp ||
           opcode == LLVMSwitch;
}

/* None if any of them has no rule here. The kernel is then refused for its integers. */
static cc_values wide_instructions(cc_value function) {
    const cc_values all = cc_in_order(function);
    cc_values found = {0};
    for (size_t i = 0; i < all.count; i++) {
        cc_value instruction = all.items[i];
        bool meets = false;
        for (int k = -1; k < LLVMGetNumOperands(instruction); k++) {
            cc_value value = k < 0 ? instruction : LLVMGetOperand(instruction, k);
            if (!is_wide(LLVMTypeOf(value)))
                continue;
            if (cc_bits(LLVMTypeOf(value)) != 128 || LLVMIsAArgument(value) ||
                !has_rule(instruction))
                return (cc_values){0};
            meets = true;
        }
        if (meets)
            CC_PUSH(found, instruction);
    }
    return found;
}

void cc_split_wide_integers(cc_value function) {
    const cc_values found = wide_instructions(function);
    splitter all = {0};
    for (size_t i = 0; i < found.count; i++) {
        all.builder = cc_before(found.items[i]);
        if (is_wide(LLVMTypeOf(found.items[i]))) {
            words *made = CC_NEW(words, 1);
            *made = make_words(&all, found.items[i]);
            cc_map_put(&all.known, found.items[i], made);
        } else {
            use_words(&all, found.items[i]);
        }
    }
    for (size_t i = 0; i < 2 * found.count; i++) {
        cc_value phi = found.items[i / 2];
        all.high = i % 2;
        if (cc_opcode(phi) == LLVMPHI)
            cc_copy_edges(phi, word_of(&all, phi), word_of, &all);
    }
    cc_erase_all(found);
}
