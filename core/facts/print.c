/* Expressions as text. Conversions between 32 and 64 bits are left out, as sources leave them out.
 */
#include "core/base/error.h"
#include "core/facts/explain.h"

#include <inttypes.h>
#include <stdarg.h>
#include <string.h>

/* Expressions share their parts, so their text could be exponentially long. */
enum { MOST_LETTERS = 100, MOST_TERMS = 24, MOST_VISITS = 400 };

typedef enum binding { ANY, OF_OR, OF_AND, OF_TEST, OF_SUM, OF_PRODUCT, OF_ATOM } binding;

typedef struct printer {
    FILE *out;
    const yk_signature *signature;
    size_t letters, visits;
    uint32_t counters[8]; /* In the order in which they were first printed. */
    size_t counter_count;
} printer;

typedef struct sum {
    struct {
        uint32_t expression;
        uint64_t factor;
    } terms[MOST_TERMS];
    size_t count;
    uint64_t constant;
    bool cut;
} sum;

const char *yk_parameter_name(const yk_signature *signature, size_t parameter, char room[32]) {
    if (signature->parameters[parameter].name)
        return signature->parameters[parameter].name;
    snprintf(room, 32, "argument %zu", parameter);
    return room;
}

static __attribute__((format(printf, 2, 3))) void put(printer *to, const char *format, ...) {
    if (to->letters > MOST_LETTERS)
        return;
    va_list arguments;
    va_start(arguments, format);
    const int length = vfprintf(to->out, format, arguments);
    va_end(arguments);
    to->letters += (size_t)YK_MAX(length, 0);
    if (to->letters > MOST_LETTERS)
        fputs("...", to->out);
}

static const yk_expression *at(const printer *to, uint32_t index) {
    return &to->signature->facts->expressions[index];
}

static uint32_t bare(const printer *to, uint32_t index) {
    for (;; index = at(to, index)->operands[0]) {
        const yk_expression *of = at(to, index);
        if (of->op != YK_OP_ZERO_EXTEND && of->op != YK_OP_SIGN_EXTEND &&
            (of->op != YK_OP_TRUNCATE || of->bits < 32))
            return index;
    }
}

static uint64_t extended(const yk_expression *constant) {
    const uint64_t sign = constant->bits < 32 ? 0 : (uint64_t)1 << (constant->bits - 1);
    return (constant->value ^ sign) - sign;
}

static void gather(printer *to, uint32_t index, uint64_t factor, sum *all) {
    const yk_expression *of = at(to, index = bare(to, index));
    if (++to->visits > MOST_VISITS || all->count == MOST_TERMS) {
        all->cut = true;
    } else if (of->op == YK_OP_CONSTANT) {
        all->constant += factor * extended(of);
    } else if (of->op == YK_OP_ADD || of->op == YK_OP_SUBTRACT) {
        gather(to, of->operands[0], factor, all);
        gather(to, of->operands[1], of->op == YK_OP_ADD ? factor : 0 - factor, all);
    } else if (of->op == YK_OP_MULTIPLY && at(to, of->operands[1])->op == YK_OP_CONSTANT) {
        gather(to, of->operands[0], factor * extended(at(to, of->operands[1])), all);
    } else {
        all->terms[all->count].expression = index;
        all->terms[all->count++].factor = factor;
    }
}

static void print(printer *to, uint32_t index, binding least);

/* Prints the sign, and returns the magnitude. */
static uint64_t print_sign(printer *to, uint64_t number, bool first) {
    const bool negative = (int64_t)number < 0;
    put(to, "%s", first ? (negative ? "-" : "") : (negative ? " - " : " + "));
    return negative ? 0 - number : number;
}

static void print_sum(printer *to, const sum *all, uint64_t unit) {
    for (size_t i = 0; i < all->count; i++) {
        const uint64_t factor = print_sign(to, all->terms[i].factor, i == 0) / unit;
        if (factor != 1)
            put(to, "%" PRIu64 " * ", factor);
        const bool alone = all->count == 1 && !all->constant && all->terms[i].factor == unit;
        const bool product = at(to, all->terms[i].expression)->op == YK_OP_MULTIPLY;
        print(to, all->terms[i].expression,
              alone                    ? ANY
              : factor == 1 || product ? OF_PRODUCT
                                       : OF_ATOM);
    }
    if (all->constant || !all->count)
        put(to, "%" PRIu64, print_sign(to, all->constant, all->count == 0) / unit);
    if (all->cut)
        put(to, " + ...");
}

static void print_argument(printer *to, const yk_expression *of) {
    char room[32];
    const size_t parameter = YK_ARGUMENT_PARAMETER(of->value);
    put(to, "%s", yk_parameter_name(to->signature, parameter, room));
    if (of->bits / 8 != to->signature->parameters[parameter].size)
        put(to, "@%" PRIu64, YK_ARGUMENT_OFFSET(of->value));
}

static void print_counter(printer *to, uint32_t index) {
    size_t number = 0;
    while (number < to->counter_count && to->counters[number] != index)
        number++;
    if (number == to->counter_count && number < YK_COUNT(to->counters))
        to->counters[to->counter_count++] = index;
    put(to, number ? "pass%zu" : "pass", number + 1);
}

static void print_leaf(printer *to, uint32_t index) {
    static const char *const names[YK_OPERATOR_COUNT] = {
        [YK_OP_GLOBAL_ID] = "id",          [YK_OP_GLOBAL_SIZE] = "size",
        [YK_OP_GLOBAL_OFFSET] = "offset",  [YK_OP_LOCAL_ID] = "local_id",
        [YK_OP_LOCAL_SIZE] = "local_size", [YK_OP_GROUP_ID] = "group_id",
        [YK_OP_GROUP_COUNT] = "groups"};
    const yk_expression *of = at(to, index);
    if (names[of->op])
        put(to, "%s%" PRIu64, names[of->op], of->value);
    else if (of->op == YK_OP_CONSTANT)
        put(to, "%" PRId64, (int64_t)extended(of));
    else if (of->op == YK_OP_ARGUMENT)
        print_argument(to, of);
    else if (of->op == YK_OP_COUNTER)
        print_counter(to, index);
    else
        put(to, "%s", of->op == YK_OP_DIMENSIONS ? "dimensions" : "?");
}

typedef struct spelling {
    const char *sign, *opposite;
    binding binds;
} spelling;

static spelling spelling_of(const yk_expression *of) {
    static const spelling spellings[YK_OPERATOR_COUNT] = {
        [YK_OP_MULTIPLY] = {"*", NULL, OF_PRODUCT},
        [YK_OP_DIVIDE] = {"/", NULL, OF_PRODUCT},
        [YK_OP_DIVIDE_SIGNED] = {"/", NULL, OF_PRODUCT},
        [YK_OP_REMAINDER] = {"%", NULL, OF_PRODUCT},
        [YK_OP_REMAINDER_SIGNED] = {"%", NULL, OF_PRODUCT},
        [YK_OP_SHIFT_LEFT] = {"<<", NULL, ANY},
        [YK_OP_SHIFT_RIGHT] = {">>", NULL, ANY},
        [YK_OP_SHIFT_RIGHT_SIGNED] = {">>", NULL, ANY},
        [YK_OP_AND] = {"&", NULL, ANY},
        [YK_OP_OR] = {"|", NULL, ANY},
        [YK_OP_XOR] = {"^", NULL, ANY},
        [YK_OP_EQUAL] = {"==", "!=", OF_TEST},
        [YK_OP_LESS] = {"<", ">=", OF_TEST},
        [YK_OP_LESS_SIGNED] = {"<", ">=", OF_TEST}};
    if (of->bits == 1 && (of->op == YK_OP_AND || of->op == YK_OP_OR))
        return of->op == YK_OP_AND ? (spelling){"&&", NULL, OF_AND} : (spelling){"||", NULL, OF_OR};
    return spellings[of->op];
}

static void print_infix(printer *to, const yk_expression *of, const char *sign, binding least) {
    const binding binds = spelling_of(of).binds;
    const binding sides = binds == ANY ? OF_ATOM : binds == OF_TEST ? OF_SUM : binds;
    put(to, "%s", binds < least ? "(" : "");
    print(to, of->operands[0], sides);
    put(to, " %s ", sign);
    print(to, of->operands[1], binds == OF_PRODUCT ? OF_ATOM : sides);
    put(to, "%s", binds < least ? ")" : "");
}

static void print_other(printer *to, const yk_expression *of, binding least) {
    if (of->op == YK_OP_TRUNCATE) {
        put(to, "(%u bits)", of->bits);
        print(to, of->operands[0], OF_ATOM);
        return;
    }
    const bool choice = of->op == YK_OP_SELECT;
    put(to, "%s", choice ? (least > ANY ? "(" : "") : of->op <= YK_OP_MIN_SIGNED ? "min(" : "max(");
    for (unsigned i = 0; i < yk_operand_count(of->op); i++) {
        put(to, "%s", i == 0 ? "" : !choice ? ", " : i == 1 ? " ? " : " : ");
        print(to, of->operands[i], choice ? OF_OR : ANY);
    }
    put(to, "%s", !choice || least > ANY ? ")" : "");
}

static __attribute__((noinline)) void print_as_sum(printer *to, uint32_t index, binding least) {
    sum all = {.count = 0};
    gather(to, index, 1, &all);
    put(to, "%s", least > OF_SUM ? "(" : "");
    print_sum(to, &all, 1);
    put(to, "%s", least > OF_SUM ? ")" : "");
}

static void print(printer *to, uint32_t index, binding least) {
    const yk_expression *of = at(to, index = bare(to, index));
    if (to->letters > MOST_LETTERS)
        return;
    const bool negation = of->op == YK_OP_XOR && of->bits == 1 && at(to, of->operands[1])->value;
    const char *opposite = negation ? spelling_of(at(to, of->operands[0])).opposite : NULL;
    if (of->op <= YK_OP_GROUP_COUNT)
        print_leaf(to, index);
    else if (of->op == YK_OP_ADD || of->op == YK_OP_SUBTRACT)
        print_as_sum(to, index, least);
    else if (opposite && at(to, of->operands[1])->op == YK_OP_CONSTANT)
        print_infix(to, at(to, of->operands[0]), opposite, least);
    else if (spelling_of(of).sign)
        print_infix(to, of, spelling_of(of).sign, least);
    else
        print_other(to, of, least);
}

/* That a loop makes the pass goes without saying. */
static bool is_pass_test(const printer *to, const yk_expression *of) {
    if (of->op != YK_OP_XOR)
        return false;
    const yk_expression *test = at(to, of->operands[0]);
    const yk_expression *pass = test->op == YK_OP_LESS ? at(to, test->operands[1]) : NULL;
    return pass && pass->op == YK_OP_COUNTER && pass->operands[0] == test->operands[0];
}

static void print_conditions(printer *to, uint32_t index, const char **before) {
    const yk_expression *of = at(to, index);
    if (++to->visits > MOST_VISITS || of->op == YK_OP_CONSTANT || is_pass_test(to, of))
        return;
    if (of->op == YK_OP_AND) {
        print_conditions(to, of->operands[0], before);
        print_conditions(to, of->operands[1], before);
        return;
    }
    put(to, "%s", *before);
    *before = " && ";
    print(to, index, OF_AND);
}

void yk_print_access(FILE *out, const yk_signature *signature, const yk_kernel_access *access) {
    printer to = {.out = out, .signature = signature};
    const yk_expression *size = at(&to, access->size);
    sum all = {.count = 0};
    gather(&to, access->offset, 1, &all);
    bool whole = size->op == YK_OP_CONSTANT && size->value && size->value <= INT32_MAX &&
                 (int64_t)all.constant % (int64_t)size->value == 0;
    for (size_t i = 0; i < all.count; i++)
        whole = whole && (int64_t)all.terms[i].factor % (int64_t)size->value == 0;
    char room[32];
    const char *name = yk_parameter_name(signature, access->parameter, room);
    if (!whole) {
        print(&to, access->size, OF_ATOM);
        put(&to, " bytes at ");
    }
    put(&to, whole ? "%s[" : "%s + ", name);
    print_sum(&to, &all, whole ? size->value : 1);
    put(&to, "%s", whole ? "]" : "");
    const char *before = " if ";
    print_conditions(&to, access->condition, &before);
}
