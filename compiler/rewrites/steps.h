/* The steps that make a form (forms.c), and what they share with joining. */
#ifndef CC_STEPS_H
#define CC_STEPS_H

#include "compiler/builtins/expand.h"
#include "compiler/kernel.h"

/* arithmetic.c
 *
 * A compiler that sees a constant operand works the result out itself, and need not get the last
 * bit that the device would. So an operand that is no constant in the kernel as it was written must
 * be none in any form. */

/* Hides fmuladd, which LLVM would fold as fused on any machine, and marks the operands of the
 * vendor's math functions. With `always` they stay hidden wherever they come from. */
void cc_watch_arithmetic(cc_kernel *kernel, bool always);
/* Brings fmuladd back. The marks stay, for a kernel that is yet to get its form. */
void cc_reveal_multiply_adds(LLVMModuleRef module);
/* Ends the marks. An operand that may be constant now gets there by way of a run-time zero. */
void cc_release_arithmetic(cc_kernel *kernel);
/* Does all of that for the plain form, which is left as it is unless it has such an operand. */
void cc_settle_plain_arithmetic(cc_kernel *kernel);
/* Runs `fold` and simplifies. A divisor that becomes 0 or -1 is hidden, and so is a real that is
 * beyond the integer that it converts to. The device gives some value, but LLVM would drop code. */
void cc_fold_where_defined(cc_kernel *kernel, void (*fold)(cc_kernel *kernel));

/* premises.c */

void cc_mark_apart(cc_kernel *kernel, uint64_t apart);
void cc_fold_premises(cc_kernel *kernel);
/* Of a struct that is passed by value. */
bool cc_is_only_read(cc_value pointer);
bool cc_is_apart(cc_value function, cc_value pointer);

/* indices.c: decides comparisons, shares divisions, and for a GPU computes in 32 bits. */

void cc_simplify_indices(cc_kernel *kernel);

/* interleave.c: gives each thread the items of the form's layout. */

void cc_interleave(cc_kernel *kernel);
/* Defines CC_THREAD, and for a GPU says that ids have 32 bits. */
void cc_lower_threads(cc_kernel *kernel);

/* unroll.c */

void cc_unroll_rows(cc_kernel *kernel);
/* Gives the loop of this branch the hint of `#pragma unroll`. */
void cc_set_unrolling(cc_value latch, unsigned passes);

/* accesses.c: loads each address once, and for a GPU makes one wide access of neighbours. */

void cc_combine_accesses(cc_kernel *kernel);

/* forms.c */

void cc_tidy(cc_kernel *kernel);
void cc_unroll_constant_loops(cc_kernel *kernel);
/* Whether an instruction may write memory or act together with other items. */
bool cc_has_effect(cc_value instruction);

static inline unsigned cc_axis_of(cc_value call) {
    return (unsigned)LLVMConstIntGetZExtValue(LLVMGetOperand(call, 0));
}

static inline bool cc_is_for_host(const cc_kernel *kernel) {
    return kernel->machine->dialect == YK_DIALECT_HOST;
}

#endif
