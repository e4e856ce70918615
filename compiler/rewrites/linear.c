#include "compiler/rewrites/linear.h"

/* With these, no step of a counter wraps. */
enum { LONGEST_CHAIN = 32, LARGEST_STEP = 1 << 20, LARGEST_COUNT = 1 << 30 };

__extension__ typedef __int128 wide;

typedef struct interval {
    wide least, most;
} interval;

static interval everything(unsigned bits) {
    return (interval){-((wide)1 << (bits - 1)), ((wide)1 << (bits - 1)) - 1};
}

static bool lies_in(interval inner, unsigned bits) {
    return inner.least >= everything(bits).least && inner.most <= everything(bits).most;
}

static interval interval_of(const cc_linear *linear) {
    return (interval){linear->least, linear->most};
}

static cc_linear within(cc_linear linear, interval bounds, unsigned bits) {
    if (!lies_in(bounds, bits))
        bounds = everything(bits);
    linear.least = (int64_t)bounds.least;
    linear.most = (int64_t)bounds.most;
    return linear;
}

static cc_linear number(int64_t value) {
    return (cc_linear){.least = value, .most = value, .constant = (uint64_t)value};
}

static cc_linear unknown(const void *identity, interval bounds, unsigned bits) {
    if (bounds.least == bounds.most && lies_in(bounds, bits))
        return number((int64_t)bounds.least);
    return within((cc_linear){.count = 1, .multiples = {{identity, 1}}}, bounds, bits);
}

/* False if there are too many unknowns. */
static bool add_scaled(cc_linear *sum, const cc_linear *other, uint64_t scale) {
    sum->constant += scale * other->constant;
    sum->assumed |= other->assumed;
    for (const cc_multiple *added = other->multiples; added < other->multiples + other->count;
         added++) {
        cc_multiple *at = sum->multiples;
        const cc_multiple *end = at + sum->count;
        while (at < end && (uintptr_t)at->unknown < (uintptr_t)added->unknown)
            at++;
        if (at == end || at->unknown != added->unknown) {
            if (sum->count++ == CC_MOST_MULTIPLES)
                return false;
            memmove(at + 1, at, (size_t)(end++ - at) * sizeof *at);
            *at = (cc_multiple){added->unknown, 0};
        }
        at->factor += scale * added->factor;
        if (!at->factor) {
            memmove(at, at + 1, (size_t)(end - at - 1) * sizeof *at);
            sum->count--;
        }
    }
    return true;
}

bool cc_are_parallel(const cc_linear *first, const cc_linear *second) {
    return first->base == second->base && first->count == second->count &&
           memcmp(first->multiples, second->multiples, first->count * sizeof(cc_multiple)) == 0;
}

static const cc_linear *operand(cc_study *study, cc_value instruction, unsigned index) {
    return cc_linear_of(study, LLVMGetOperand(instruction, index));
}

static bool is_number(const cc_linear *linear) {
    return linear->least == linear->most;
}

static interval product(interval a, interval b) {
    const wide corners[] = {a.least * b.least, a.least * b.most, a.most * b.least, a.most * b.most};
    return (interval){YK_MIN(YK_MIN(corners[0], corners[1]), YK_MIN(corners[2], corners[3])),
                      YK_MAX(YK_MAX(corners[0], corners[1]), YK_MAX(corners[2], corners[3]))};
}

static interval unwrapped(LLVMOpcode opcode, interval a, interval b) {
    if (opcode == LLVMAdd)
        return (interval){a.least + b.least, a.most + b.most};
    return opcode == LLVMSub ? (interval){a.least - b.most, a.most - b.least} : product(a, b);
}

bool cc_cannot_wrap(cc_study *study, cc_value instruction) {
    return lies_in(unwrapped(cc_opcode(instruction), interval_of(operand(study, instruction, 0)),
                             interval_of(operand(study, instruction, 1))),
                   cc_bits(LLVMTypeOf(instruction)));
}

static cc_linear arithmetic(cc_value value, LLVMOpcode opcode, const cc_linear *a,
                            const cc_linear *b) {
    const unsigned bits = cc_bits(LLVMTypeOf(value));
    const interval bounds = unwrapped(opcode, interval_of(a), interval_of(b));
    cc_linear sum = {.assumed = !lies_in(bounds, bits)};
    bool linear = !sum.assumed || bits == 64 || cc_has_flag(value, "nsw");
    if (opcode != LLVMMul)
        linear = linear && add_scaled(&sum, a, 1) &&
                 add_scaled(&sum, b, opcode == LLVMAdd ? 1 : UINT64_MAX);
    else if (is_number(a))
        linear = linear && add_scaled(&sum, b, (uint64_t)a->least);
    else
        linear = linear && is_number(b) && add_scaled(&sum, a, (uint64_t)b->least);
    return linear ? within(sum, bounds, bits) : unknown(value, bounds, bits);
}

static uint64_t common_divisor(uint64_t a, uint64_t b) {
    return b ? common_divisor(b, a % b) : a;
}

/* Of a dividend that is not negative. Neighbouring items get the same unknown, if no multiple of
 * the divisor can lie between them. */
static cc_linear quotient(cc_study *study, const cc_linear *dividend, int64_t divisor) {
    int64_t step = divisor;
    for (size_t i = 0; i < dividend->count; i++) {
        const uint64_t factor = dividend->multiples[i].factor;
        step = (int64_t)common_divisor((uint64_t)step, YK_MIN(factor, 0 - factor));
    }
    cc_linear *key = CC_NEW(cc_linear, 1);
    *key = *dividend;
    key->constant -= (uint64_t)(((int64_t)key->constant % step + step) % step);
    key->least = divisor;
    const interval bounds = {dividend->least / divisor, dividend->most / divisor};
    for (size_t i = 0; i < study->quotients.count; i++) {
        const cc_linear *known = study->quotients.items[i];
        if (known->least == divisor && known->constant == key->constant &&
            cc_are_parallel(known, key))
            return unknown(known, bounds, 64);
    }
    CC_PUSH(study->quotients, key);
    return unknown(key, bounds, 64);
}

static cc_linear division(cc_study *study, cc_value value, const cc_linear *a, int64_t divisor,
                          bool remainder) {
    const unsigned bits = cc_bits(LLVMTypeOf(value));
    const LLVMOpcode opcode = cc_opcode(value);
    const bool unsigned_rest = opcode == LLVMURem || opcode == LLVMAnd;
    if (a->least < 0 && remainder)
        return unknown(value, (interval){unsigned_rest ? 0 : 1 - divisor, divisor - 1}, bits);
    if (a->least < 0 && (opcode == LLVMUDiv || opcode == LLVMLShr))
        return unknown(value, (interval){0, (((wide)1 << bits) - 1) / divisor}, bits);
    if (a->least < 0 || a->assumed)
        return unknown(value, everything(bits), bits);
    const cc_linear whole = quotient(study, a, divisor);
    if (!remainder)
        return whole;
    cc_linear rest = *a;
    const interval bounds = {0, YK_MIN(a->most, divisor - 1)};
    return add_scaled(&rest, &whole, 0 - (uint64_t)divisor) ? within(rest, bounds, bits)
                                                            : unknown(value, bounds, bits);
}

static cc_linear binary(cc_study *study, cc_value value) {
    const LLVMOpcode opcode = cc_opcode(value);
    const unsigned bits = cc_bits(LLVMTypeOf(value));
    const cc_linear *a = operand(study, value, 0);
    const cc_linear *b = operand(study, value, 1);
    if (opcode == LLVMAdd || opcode == LLVMSub || opcode == LLVMMul)
        return arithmetic(value, opcode, a, b);
    const int64_t by = is_number(b) ? b->least : -1;
    if (opcode >= LLVMShl && opcode <= LLVMAShr && by >= 0 && by < bits - 1) {
        const cc_linear power = number(INT64_C(1) << by);
        return opcode == LLVMShl ? arithmetic(value, LLVMMul, a, &power)
                                 : division(study, value, a, power.least, false);
    }
    const bool remainder = opcode == LLVMURem || opcode == LLVMSRem;
    if ((remainder || opcode == LLVMUDiv || opcode == LLVMSDiv) && by > 0)
        return division(study, value, a, by, remainder);
    if (opcode == LLVMAnd && by > 0 && by < INT64_MAX && !(by & (by + 1)))
        return division(study, value, a, by + 1, true);
    if (opcode == LLVMAnd && b->least >= 0)
        return unknown(value, (interval){0, b->most}, bits);
    if ((remainder || opcode == LLVMUDiv || opcode == LLVMSDiv) && a->least >= 0 && b->least > 0)
        return unknown(value, (interval){0, a->most}, bits);
    return unknown(value, everything(bits), bits);
}

static interval primitive_bounds(const yk_form *form, cc_value call) {
    const cc_primitive primitive = cc_primitive_of(call);
    const bool thread = strcmp(cc_callee(call), CC_THREAD) == 0;
    const yk_premises *given = &form->given;
    if (!given->dimensions || (!thread && (primitive < CC_GLOBAL_ID || primitive > CC_GROUP_COUNT)))
        return everything(64);
    const unsigned axis = (unsigned)LLVMConstIntGetZExtValue(LLVMGetOperand(call, 0));
    const size_t size = given->global[axis] ? given->global[axis] : YK_MOST_FORM_INDEX;
    if (thread)
        return (interval){0, yk_layout_threads(form->layout, axis, size) - 1};
    if (primitive == CC_GLOBAL_ID && given->fixed_offset >> axis & 1)
        return (interval){given->offset[axis],
                          YK_MIN(given->offset[axis] + size, (size_t)YK_MOST_FORM_INDEX) - 1};
    if (primitive == CC_LOCAL_ID && given->group[axis])
        return (interval){0, given->group[axis] - 1};
    if (primitive == CC_GROUP_ID && given->group[axis])
        return (interval){0, (size - 1) / given->group[axis]};
    return (interval){0, YK_MOST_FORM_INDEX};
}

static interval call_bounds(cc_study *study, cc_value call) {
    const char *name = cc_callee(call);
    const bool least = cc_starts(name, "llvm.smin.") || cc_starts(name, "llvm.umin.");
    if (!least && !cc_starts(name, "llvm.smax.") && !cc_starts(name, "llvm.umax."))
        return primitive_bounds(study->form, call);
    const cc_linear *a = operand(study, call, 0);
    const cc_linear *b = operand(study, call, 1);
    if (cc_starts(name, "llvm.u") && (a->least < 0 || b->least < 0))
        return everything(64);
    return least ? (interval){YK_MIN(a->least, b->least), YK_MIN(a->most, b->most)}
                 : (interval){YK_MAX(a->least, b->least), YK_MAX(a->most, b->most)};
}

static cc_linear conversion(cc_study *study, cc_value value) {
    const unsigned bits = cc_bits(LLVMTypeOf(value));
    const cc_linear *from = operand(study, value, 0);
    const LLVMOpcode opcode = cc_opcode(value);
    if (opcode == LLVMZExt && from->least < 0) {
        const unsigned narrow = cc_bits(LLVMTypeOf(LLVMGetOperand(value, 0)));
        return unknown(value, (interval){0, ((wide)1 << narrow) - 1}, bits);
    }
    return cc_fits(from, bits) ? *from : unknown(value, everything(bits), bits);
}

/* What a chain of additions of small constants adds to the phi; 0 if it is no such chain. */
static int64_t step_from(cc_value phi, cc_value next) {
    int64_t step = 0;
    for (size_t links = 0; next != phi; links++, next = LLVMGetOperand(next, 0)) {
        if (links == LONGEST_CHAIN || cc_opcode(next) != LLVMAdd ||
            !LLVMIsAConstantInt(LLVMGetOperand(next, 1)))
            return 0;
        const int64_t added = LLVMConstIntGetSExtValue(LLVMGetOperand(next, 1));
        if (added < 0 || added > LARGEST_STEP)
            return 0;
        step += added;
    }
    return step;
}

bool cc_is_counter(cc_value phi, cc_counter *counter) {
    if (cc_kind(phi) != LLVMIntegerTypeKind || cc_bits(LLVMTypeOf(phi)) < 32 ||
        LLVMCountIncoming(phi) != 2)
        return false;
    for (unsigned back = 0; back < 2; back++) {
        cc_value next = LLVMGetIncomingValue(phi, back);
        cc_value branch = LLVMGetBasicBlockTerminator(LLVMGetIncomingBlock(phi, back));
        cc_block header = LLVMGetInstructionParent(phi);
        if (cc_opcode(branch) != LLVMBr || !LLVMIsConditional(branch) ||
            LLVMGetSuccessor(branch, 0) != header || LLVMGetSuccessor(branch, 1) == header)
            continue;
        cc_value test = LLVMGetCondition(branch);
        if (cc_opcode(test) != LLVMICmp || LLVMGetOperand(test, 0) != next ||
            !LLVMIsAConstantInt(LLVMGetOperand(test, 1)) ||
            (LLVMGetICmpPredicate(test) != LLVMIntSLT && LLVMGetICmpPredicate(test) != LLVMIntULT))
            continue;
        *counter = (cc_counter){LLVMGetIncomingValue(phi, !back), step_from(phi, next),
                                LLVMConstIntGetSExtValue(LLVMGetOperand(test, 1))};
        return counter->step && counter->limit > 0 && counter->limit < LARGEST_COUNT;
    }
    return false;
}

/* A counter is its start plus a multiple of its step. The start is studied only if that has been
 * done or needs nothing else, since in a cycle with two entries it may depend on the phi. */
static cc_linear merged(cc_study *study, cc_value phi) {
    const unsigned bits = cc_bits(LLVMTypeOf(phi));
    cc_counter counter;
    if (!cc_is_counter(phi, &counter) ||
        (LLVMIsAInstruction(counter.start) && !cc_map_get(&study->known, counter.start)))
        return unknown(phi, everything(bits), bits);
    const cc_linear *start = cc_linear_of(study, counter.start);
    cc_linear sum = {.count = 1, .multiples = {{phi, (uint64_t)counter.step}}};
    if (start->least < 0 || start->most >= LARGEST_COUNT || !add_scaled(&sum, start, 1))
        return unknown(phi, everything(bits), bits);
    return within(sum, (interval){start->least, YK_MAX(start->most, counter.limit - 1)}, bits);
}

static cc_linear integer(cc_study *study, cc_value value) {
    const unsigned bits = cc_bits(LLVMTypeOf(value));
    const LLVMOpcode opcode = cc_opcode(value);
    if (LLVMIsAConstantInt(value))
        return number(LLVMConstIntGetSExtValue(value));
    if (bits > 1 && LLVMIsABinaryOperator(value))
        return binary(study, value);
    if (opcode == LLVMTrunc || opcode == LLVMZExt || opcode == LLVMSExt)
        return conversion(study, value);
    if (opcode == LLVMCall)
        return unknown(value, call_bounds(study, value), bits);
    if (opcode == LLVMPHI)
        return merged(study, value);
    if (opcode != LLVMSelect)
        return unknown(value, everything(bits), bits);
    const cc_linear *a = operand(study, value, 1);
    const cc_linear *b = operand(study, value, 2);
    return unknown(value, (interval){YK_MIN(a->least, b->least), YK_MAX(a->most, b->most)}, bits);
}

static cc_linear pointer(cc_study *study, cc_value value) {
    const cc_linear itself = {.base = value};
    if (cc_opcode(value) != LLVMGetElementPtr)
        return itself;
    const cc_address parts = cc_address_of(value);
    cc_linear sum = *operand(study, value, 0);
    sum.constant += (uint64_t)parts.offset;
    for (size_t i = 0; i < parts.terms.count; i++) {
        const cc_term term = parts.terms.items[i];
        if (!add_scaled(&sum, cc_linear_of(study, term.index), (uint64_t)term.stride))
            return itself;
    }
    return sum;
}

const cc_linear *cc_linear_of(cc_study *study, cc_value value) {
    cc_linear *known = cc_map_get(&study->known, value);
    if (!known) {
        known = CC_NEW(cc_linear, 1);
        *known =
            cc_kind(value) == LLVMPointerTypeKind ? pointer(study, value) : integer(study, value);
        cc_map_put(&study->known, value, known);
    }
    return known;
}

void cc_study_all(cc_study *study, cc_values in_order) {
    for (size_t i = 0; i < in_order.count; i++) {
        if (cc_kind(in_order.items[i]) == LLVMIntegerTypeKind ||
            cc_kind(in_order.items[i]) == LLVMPointerTypeKind)
            cc_linear_of(study, in_order.items[i]);
    }
}

unsigned cc_known_alignment(const cc_kernel *kernel, const cc_linear *address) {
    uint64_t bits = 1;
    for (unsigned i = 0; i < YK_MIN(LLVMCountParams(kernel->function), YK_FORM_PARAMETERS); i++) {
        if (address->base == LLVMGetParam(kernel->function, i) &&
            kernel->form.given.aligned >> i & 1)
            bits = YK_FORM_ALIGNMENT;
    }
    for (size_t i = 0; i < address->count; i++)
        bits |= address->multiples[i].factor;
    return (unsigned)(bits & (0 - bits));
}
