/* The values of a kernel's expressions over a piece (linear.h). Functions that return a bool return
 * false after a wish. */
#ifndef YK_EVALUATE_H
#define YK_EVALUATE_H

#include "core/facts/footprint.h"
#include "core/facts/linear.h"

/* A value that holds for a piece holds for its parts too. So values are kept on a stack, which is
 * cut back when the search leaves a piece. */
typedef struct yk_known {
    yk_wide constant;
    uint32_t expression;
    unsigned count;
    size_t first; /* Of its summands. */
} yk_known;

/* The first three variables of the piece are the global ids, less the offsets. */
typedef struct yk_evaluation {
    const yk_situation *situation;
    yk_piece piece;
    yk_known *known;
    size_t known_count, known_capacity;
    yk_summand *summands;
    size_t summand_count, summand_capacity;
    size_t *positions; /* Where each expression was last put on the stack. */
    size_t steps;      /* Operations so far. */
} yk_evaluation;

/* The caller ends it, also after a failure. */
yoke_status yk_evaluation_begin(yk_evaluation *evaluation, const yk_situation *situation);
void yk_evaluation_end(yk_evaluation *evaluation);

/* The value as a number of its type: the sum never leaves the type's span. */
bool yk_evaluate(yk_evaluation *evaluation, uint32_t expression, bool is_signed, yk_sum *value);

/* Of an expression of one bit. */
yk_verdict yk_evaluate_truth(yk_evaluation *evaluation, uint32_t expression);

#endif
