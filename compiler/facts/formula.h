/* Formulas: the expressions of facts while they are being found. They are simplified as they are
 * made, and equal ones are the same object. */
#ifndef CC_FORMULA_H
#define CC_FORMULA_H

#include "compiler/base/base.h"
#include "core/facts/facts.h"

typedef struct cc_formula cc_formula;

struct cc_formula {
    yk_operator op;
    unsigned bits;
    uint64_t value;
    cc_formula *operands[3];
    unsigned depth;
    unsigned level; /* How many of the loops around it make it change. */
    bool of_data;   /* It depends on what memory holds, or on real numbers. */
    /* Of an unknown: what it turned out to be. A loop's variables are unknown until its end. */
    cc_formula *meaning;
};

cc_formula *cc_constant(unsigned bits, uint64_t value);
cc_formula *cc_leaf(yk_operator op, unsigned bits, uint64_t value);

/* These differ from all other formulas. A spare stands where a formula does not apply. */
cc_formula *cc_unknown(unsigned bits, unsigned level);
cc_formula *cc_spare(unsigned bits, unsigned level);
cc_formula *cc_counter(cc_formula *last, unsigned level);

/* An operator of two operands. */
cc_formula *cc_apply(yk_operator op, cc_formula *first, cc_formula *second);
cc_formula *cc_at_width(cc_formula *formula, unsigned bits, bool is_signed);
cc_formula *cc_choose(cc_formula *condition, cc_formula *if_true, cc_formula *if_false);

static inline cc_formula *cc_apply_number(yk_operator op, cc_formula *first, uint64_t second) {
    return cc_apply(op, first, cc_constant(first->bits, second));
}

/* Flips all bits. */
static inline cc_formula *cc_not(cc_formula *formula) {
    return cc_apply_number(YK_OP_XOR, formula, UINT64_MAX);
}

static inline bool cc_is_number(const cc_formula *formula, uint64_t value) {
    return formula->op == YK_OP_CONSTANT && formula->value == (value & yk_all_ones(formula->bits));
}

/* What a formula is the cc_not of, or NULL. */
static inline cc_formula *cc_negated(const cc_formula *formula) {
    return formula->op == YK_OP_XOR && cc_is_number(formula->operands[1], UINT64_MAX)
               ? formula->operands[0]
               : NULL;
}

/* Replaces unknowns by their meanings, in the parts of formulas that have at least this level. */
typedef struct cc_rewriting {
    unsigned level;
    bool renews; /* Other unknowns are replaced too, by new ones of `new_level`. */
    unsigned new_level;
    cc_map done; /* What was replaced by what. It may be given a start. */
} cc_rewriting;

cc_formula *cc_rewrite(cc_rewriting *rewriting, cc_formula *formula);

#endif
