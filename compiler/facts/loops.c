/* Loops. While a loop is studied, its variables are unknowns. At its end they get their meanings as
 * formulas of the pass, and the tests that end the loop tell which pass is the last. */
#include "compiler/facts/study.h"

/* Limits of effort: the parts of a formula that are searched, and the passes that are tried in a
 * loop that doubles or halves. */
enum { MOST_PARTS = 128, MOST_TRIED_PASSES = 33 };

typedef struct loop {
    cc_study *study;
    cc_node *header;
    unsigned level;
    cc_formula *pass;
    bool geometric; /* A variable doubles or halves. */
    unsigned effort;
} loop;

static bool is_fixed(const loop *in, const cc_formula *formula) {
    return formula->level < in->level;
}

/* A pointer that only moves by steps keeps its base. */
static bool keeps_base(cc_value phi, const cc_study *study, const cc_node *header) {
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
        const cc_node *from = cc_node_of(&study->flow, LLVMGetIncomingBlock(phi, i));
        cc_value value = LLVMGetIncomingValue(phi, i);
        while (cc_opcode(value) == LLVMGetElementPtr)
            value = LLVMGetOperand(value, 0);
        if (from && cc_loop_holds(header, from) && value != phi)
            return false;
    }
    return true;
}

void cc_open_loop(cc_study *study, cc_node *header) {
    cc_stage *stage = cc_stage_of(study, header);
    stage->pass = cc_spare(64, stage->level);
    stage->pass_is_made = cc_spare(1, stage->level);
    stage->reached = cc_apply(YK_OP_AND, stage->arrival, stage->pass_is_made);
    for (cc_value phi = LLVMGetFirstInstruction(header->block); cc_opcode(phi) == LLVMPHI;
         phi = LLVMGetNextInstruction(phi)) {
        for (cc_aspect aspect = 0; aspect < CC_ASPECT_COUNT; aspect++) {
            const unsigned bits = cc_aspect_bits(study, phi, aspect);
            if (bits && !(aspect == CC_BASE && keeps_base(phi, study, header)))
                cc_map_put(&study->formulas[aspect], phi, cc_unknown(bits, stage->level));
        }
    }
}

/* ---- Formulas that are linear in an unknown ---- */

/* base + factor * unknown, where neither changes in the loop. */
typedef struct line {
    cc_formula *base, *factor;
} line;

/* Whether the formula's lowest bits are a line. */
static bool as_line(loop *in, cc_formula *formula, const cc_formula *unknown, unsigned bits,
                    line *found) {
    if (formula == unknown || is_fixed(in, formula)) {
        *found =
            (line){formula == unknown ? cc_constant(bits, 0) : cc_at_width(formula, bits, false),
                   cc_constant(bits, formula == unknown)};
        return true;
    }
    const yk_operator op = formula->op;
    if (++in->effort > MOST_PARTS)
        return false;
    if (op == YK_OP_TRUNCATE || op == YK_OP_ZERO_EXTEND || op == YK_OP_SIGN_EXTEND)
        return formula->operands[0]->bits >= bits &&
               as_line(in, formula->operands[0], unknown, bits, found);
    line first, second;
    if ((op != YK_OP_ADD && op != YK_OP_SUBTRACT && op != YK_OP_MULTIPLY) ||
        !as_line(in, formula->operands[0], unknown, bits, &first) ||
        !as_line(in, formula->operands[1], unknown, bits, &second))
        return false;
    found->base = cc_apply(op, first.base, second.base);
    if (op != YK_OP_MULTIPLY)
        found->factor = cc_apply(op, first.factor, second.factor);
    else if (cc_is_number(first.factor, 0))
        found->factor = cc_apply(op, first.base, second.factor);
    else
        found->factor = cc_apply(op, first.factor, second.base);
    return op != YK_OP_MULTIPLY || cc_is_number(first.factor, 0) || cc_is_number(second.factor, 0);
}

static bool is_line(loop *in, cc_formula *formula, const cc_formula *unknown, line *found) {
    in->effort = 0;
    return as_line(in, formula, unknown, formula->bits, found);
}

/* ---- Variables ---- */

/* Whether each way through a pass leaves the variable as it is, or adds `*step` to it. */
static bool counts_some(loop *in, cc_formula *next, const cc_formula *variable, cc_formula **step) {
    line found;
    if (next->op == YK_OP_SELECT && ++in->effort <= MOST_PARTS)
        return counts_some(in, next->operands[1], variable, step) &&
               counts_some(in, next->operands[2], variable, step);
    if (!as_line(in, next, variable, next->bits, &found) || !cc_is_number(found.factor, 1))
        return false;
    if (!*step && !cc_is_number(found.base, 0))
        *step = found.base;
    return found.base == *step || cc_is_number(found.base, 0);
}

/* The variable after it was shifted by `amount` bits in each pass. */
static cc_formula *shifted(loop *in, yk_operator op, cc_formula *start, uint64_t amount) {
    if (start->bits < 8 || amount >= start->bits)
        return NULL;
    in->geometric = true;
    cc_formula *passes = cc_apply_number(YK_OP_MIN, in->pass, start->bits / YK_MAX(amount, 1) + 1);
    return cc_apply(
        op, start,
        cc_at_width(cc_apply_number(YK_OP_MULTIPLY, passes, amount), start->bits, false));
}

static cc_formula *doubled_or_halved(loop *in, const cc_formula *variable, cc_formula *start,
                                     const cc_formula *next) {
    if (yk_operand_count(next->op) != 2 || next->operands[0] != variable ||
        next->operands[1]->op != YK_OP_CONSTANT)
        return NULL;
    const uint64_t by = next->operands[1]->value;
    if (next->op == YK_OP_SHIFT_RIGHT || next->op == YK_OP_SHIFT_RIGHT_SIGNED)
        return shifted(in, next->op, start, by);
    if (__builtin_popcountll(by) != 1 || by >> (next->bits - 1))
        return NULL;
    const uint64_t amount = (uint64_t)__builtin_ctzll(by);
    if (next->op == YK_OP_MULTIPLY || next->op == YK_OP_DIVIDE)
        return shifted(in, next->op == YK_OP_DIVIDE ? YK_OP_SHIFT_RIGHT : YK_OP_SHIFT_LEFT, start,
                       amount);
    cc_formula *halved =
        next->op == YK_OP_DIVIDE_SIGNED ? shifted(in, YK_OP_SHIFT_RIGHT, start, amount) : NULL;
    return halved ? cc_choose(cc_apply_number(YK_OP_LESS_SIGNED, start, 0),
                              cc_spare(start->bits, in->level), halved)
                  : NULL;
}

/* A variable as a formula of the pass, or NULL. No variable of the loop has a meaning yet. */
static cc_formula *closed_form(loop *in, const cc_formula *variable, cc_formula *start,
                               cc_formula *next) {
    line found;
    cc_formula *step = NULL, *times = in->pass;
    if (is_line(in, next, variable, &found) && cc_is_number(found.factor, 1)) {
        step = found.base;
    } else if (counts_some(in, next, variable, &step) && step) {
        times = cc_apply(YK_OP_MIN, cc_unknown(64, in->level), in->pass);
    } else {
        return doubled_or_halved(in, variable, start, next);
    }
    return cc_apply(YK_OP_ADD, start,
                    cc_apply(YK_OP_MULTIPLY, cc_at_width(times, start->bits, false), step));
}

/* What the ways through a pass may assign to the variable, or NULL if all leave it as it is. */
static cc_formula *assigned(loop *in, cc_formula *next, const cc_formula *variable, bool *keeps) {
    *keeps |= next == variable;
    if (next->op != YK_OP_SELECT || ++in->effort > MOST_PARTS)
        return next == variable ? NULL : next;
    cc_formula *one = assigned(in, next->operands[1], variable, keeps);
    cc_formula *other = assigned(in, next->operands[2], variable, keeps);
    return one && other ? cc_choose(next->operands[0], one, other) : one ? one : other;
}

/* What the formula was in another pass, whose data is unknown. */
static cc_formula *in_pass(const loop *in, cc_formula *formula, cc_formula *pass) {
    cc_rewriting earlier = {.level = in->level, .renews = true, .new_level = in->level};
    cc_map_put(&earlier.done, in->pass, pass);
    formula = cc_rewrite(&earlier, formula);
    cc_map_clear(&earlier.done);
    return formula;
}

/* A variable without a closed form is still its start, or what an earlier pass assigned. That
 * bounds the position of a greatest element, or a counter that is taken modulo some number. */
static cc_formula *earlier_value(loop *in, const cc_formula *variable, cc_formula *start,
                                 cc_formula *next) {
    bool keeps = false;
    in->effort = 0;
    cc_formula *value = assigned(in, next, variable, &keeps);
    if (!value)
        return start;
    cc_formula *is_start = cc_apply_number(YK_OP_EQUAL, in->pass, 0);
    cc_formula *before = cc_apply_number(YK_OP_SUBTRACT, in->pass, 1);
    cc_formula *last = in_pass(in, value, before);
    /* A sum that contains an unknown has no bound either. */
    if (last->op == YK_OP_UNKNOWN ||
        (last->of_data && last->op >= YK_OP_ADD && last->op <= YK_OP_MULTIPLY))
        return NULL;
    if (!keeps)
        return cc_choose(is_start, start, last);
    return cc_choose(cc_apply(YK_OP_OR, is_start, cc_unknown(1, in->level)), start,
                     in_pass(in, value, cc_apply(YK_OP_MIN, cc_unknown(64, in->level), before)));
}

typedef struct recurrence {
    cc_formula *variable, *start, *next, *solution;
} recurrence;

static void solve_variables(loop *in) {
    CC_LIST(recurrence) all = {0};
    for (cc_value phi = LLVMGetFirstInstruction(in->header->block); cc_opcode(phi) == LLVMPHI;
         phi = LLVMGetNextInstruction(phi)) {
        for (cc_aspect aspect = 0; aspect < CC_ASPECT_COUNT; aspect++) {
            recurrence found = {.variable = cc_map_get(&in->study->formulas[aspect], phi)};
            if (!found.variable || is_fixed(in, found.variable))
                continue;
            found.start = cc_incoming(in->study, phi, aspect, false);
            found.next = cc_incoming(in->study, phi, aspect, true);
            CC_PUSH(all, found);
        }
    }
    /* No solution is used by another of its own round, so none comes to contain itself. */
    for (int round = 0; round < 2; round++) {
        for (size_t i = 0; i < all.count; i++) {
            recurrence *each = &all.items[i];
            if (!each->solution)
                each->solution = (round ? earlier_value : closed_form)(in, each->variable,
                                                                       each->start, each->next);
        }
        for (size_t i = 0; i < all.count; i++)
            all.items[i].variable->meaning = all.items[i].solution;
    }
}

/* ---- The last pass ---- */

/* A value that goes on while it is below a limit, or at most the limit. One that must stay above
 * its limit is the same with all bits flipped. */
typedef struct climb {
    cc_formula *start, *step, *limit;
    cc_formula *top; /* Past this it would wrap. */
    cc_formula *starts_well;
    yk_operator less;
    bool strict;
} climb;

static bool as_climb(loop *in, cc_formula *value, bool falls, climb *found) {
    const bool extended = value->op == YK_OP_ZERO_EXTEND || value->op == YK_OP_SIGN_EXTEND;
    const bool signed_test = found->less == YK_OP_LESS_SIGNED;
    const bool is_signed = extended ? value->op == YK_OP_SIGN_EXTEND : signed_test;
    cc_formula *narrow = extended ? value->operands[0] : value;
    line course;
    if (is_fixed(in, value) || !is_line(in, narrow, in->pass, &course))
        return false;
    const uint64_t most = yk_all_ones(narrow->bits - is_signed);
    const uint64_t least = is_signed && signed_test ? ~most : 0;
    found->start = cc_at_width(course.base, value->bits, is_signed);
    found->step = cc_at_width(course.factor, value->bits, true);
    found->top = cc_constant(value->bits, falls ? ~least : most);
    found->starts_well = is_signed && !signed_test
                             ? cc_not(cc_apply_number(YK_OP_LESS_SIGNED, found->start, 0))
                             : cc_constant(1, true);
    if (falls) {
        found->start = cc_not(found->start);
        found->step = cc_apply_number(YK_OP_MULTIPLY, found->step, UINT64_MAX);
        found->limit = cc_not(found->limit);
    }
    /* Whatever a limit that changes may be, it is not beyond the end of the type. */
    return is_fixed(in, found->limit) || (!extended && found->strict);
}

static cc_formula *end_of_climb(const loop *in, climb up) {
    cc_formula *limit = is_fixed(in, up.limit) ? up.limit : up.top;
    cc_formula *enters =
        up.strict ? cc_apply(up.less, up.start, limit) : cc_not(cc_apply(up.less, limit, up.start));
    cc_formula *safe_limit =
        cc_apply_number(YK_OP_ADD, cc_apply(YK_OP_SUBTRACT, up.top, up.step), up.strict);
    cc_formula *rises = cc_apply(YK_OP_LESS_SIGNED, cc_constant(up.step->bits, 0), up.step);
    const bool always_safe =
        safe_limit == cc_constant(limit->bits, yk_all_ones(limit->bits) >> (up.less != YK_OP_LESS));
    cc_formula *safe =
        always_safe ? cc_constant(1, true) : cc_not(cc_apply(up.less, safe_limit, limit));
    cc_formula *distance =
        cc_apply_number(YK_OP_SUBTRACT, cc_apply(YK_OP_SUBTRACT, limit, up.start), up.strict);
    cc_formula *passes = cc_apply_number(
        YK_OP_ADD, cc_at_width(cc_apply(YK_OP_DIVIDE, distance, up.step), 64, false), 1);
    cc_formula *last =
        cc_choose(cc_apply(YK_OP_AND, cc_apply(YK_OP_AND, rises, up.starts_well), safe), passes,
                  cc_spare(64, in->level - 1));
    last = cc_choose(enters, last, cc_constant(64, 0));
    return limit == up.limit ? last : cc_apply(YK_OP_MIN, last, cc_unknown(64, in->level - 1));
}

static cc_formula *end_of_order(loop *in, const cc_formula *less, bool strict) {
    cc_formula *lower = less->operands[!strict], *upper = less->operands[strict];
    climb rising = {.limit = upper, .less = less->op, .strict = strict};
    climb falling = {.limit = lower, .less = less->op, .strict = strict};
    if (as_climb(in, lower, false, &rising))
        return end_of_climb(in, rising);
    return as_climb(in, upper, true, &falling) ? end_of_climb(in, falling) : NULL;
}

/* Of a loop that goes on until two values are equal. */
static cc_formula *end_of_approach(loop *in, const cc_formula *equal) {
    line gap;
    if (!is_line(in, cc_apply(YK_OP_SUBTRACT, equal->operands[0], equal->operands[1]), in->pass,
                 &gap))
        return NULL;
    cc_formula *sign =
        cc_choose(cc_apply_number(YK_OP_LESS_SIGNED, gap.factor, 0),
                  cc_constant(gap.base->bits, UINT64_MAX), cc_constant(gap.base->bits, 1));
    cc_formula *step = cc_apply(YK_OP_MULTIPLY, gap.factor, sign);
    cc_formula *distance =
        cc_apply_number(YK_OP_MULTIPLY, cc_apply(YK_OP_MULTIPLY, gap.base, sign), UINT64_MAX);
    cc_formula *lands =
        cc_apply(YK_OP_AND, cc_not(cc_apply_number(YK_OP_EQUAL, step, 0)),
                 cc_apply_number(YK_OP_EQUAL, cc_apply(YK_OP_REMAINDER, distance, step), 0));
    return cc_choose(lands, cc_at_width(cc_apply(YK_OP_DIVIDE, distance, step), 64, false),
                     cc_spare(64, in->level - 1));
}

static cc_formula *end_by_trial(const loop *in, cc_formula *test) {
    cc_formula *last = cc_spare(64, in->level - 1);
    for (unsigned pass = MOST_TRIED_PASSES; pass-- > 0;) {
        cc_rewriting at_pass = {.level = in->level, .renews = true, .new_level = in->level - 1};
        cc_map_put(&at_pass.done, in->pass, cc_constant(64, pass));
        last = cc_choose(cc_rewrite(&at_pass, test), last, cc_constant(64, pass));
        cc_map_clear(&at_pass.done);
    }
    return last;
}

/* The first pass in which a test fails. `holds` is false for the test's opposite. */
static cc_formula *first_failure(loop *in, cc_formula *test, bool holds, unsigned *parts) {
    if (is_fixed(in, test))
        return cc_choose(holds ? test : cc_not(test), cc_constant(64, UINT64_MAX),
                         cc_constant(64, 0));
    cc_formula *last = NULL;
    if (++*parts > MOST_PARTS)
        return cc_unknown(64, in->level - 1);
    if (cc_negated(test))
        return first_failure(in, cc_negated(test), !holds, parts);
    if (test->op == (holds ? YK_OP_AND : YK_OP_OR)) {
        last = first_failure(in, test->operands[0], holds, parts);
        return cc_apply(YK_OP_MIN, last, first_failure(in, test->operands[1], holds, parts));
    }
    if (test->op == YK_OP_LESS || test->op == YK_OP_LESS_SIGNED)
        last = end_of_order(in, test, holds);
    else if (test->op == YK_OP_EQUAL && !holds)
        last = end_of_approach(in, test);
    if (!last && in->geometric && !test->of_data && test->depth < 16)
        last = end_by_trial(in, holds ? test : cc_not(test));
    return last ? last : cc_unknown(64, in->level - 1);
}

void cc_close_loop(cc_study *study, cc_node *header) {
    cc_stage *stage = cc_stage_of(study, header);
    loop in = {.study = study, .header = header, .level = stage->level, .pass = stage->pass};
    cc_formula *goes_on = cc_constant(1, false);
    for (size_t i = 0; i < header->predecessors.count; i++) {
        const cc_node *before = header->predecessors.items[i];
        if (cc_loop_holds(header, before))
            goes_on = cc_apply(YK_OP_OR, goes_on, cc_route(study, before, header));
    }
    solve_variables(&in);
    cc_rewriting solving = {.level = in.level};
    unsigned parts = 0;
    cc_formula *last = first_failure(&in, cc_rewrite(&solving, goes_on), true, &parts);
    cc_map_clear(&solving.done);
    stage->leaving = (cc_rewriting){.level = in.level, .renews = true, .new_level = in.level - 1};
    cc_map_put(&stage->leaving.done, in.pass, last);
    in.pass->meaning = cc_counter(last, in.level);
    stage->pass_is_made->meaning = cc_not(cc_apply(YK_OP_LESS, last, in.pass));
}
