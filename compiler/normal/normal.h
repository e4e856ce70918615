/* The steps towards normal form (compiler/kernel.h). */
#ifndef CC_NORMAL_H
#define CC_NORMAL_H

#include "compiler/kernel.h"

/* Makes instructions of the constant expressions among a function's operands. */
void cc_expand_constants(cc_value function);

/* Gives generic pointers their real spaces where those are certain. Returns whether any changed. */
bool cc_infer_spaces(cc_value function);

/* Clang assigns to some lanes of a vector by loading and storing all of it, which would undo what
 * other work-items write to the rest. This stores those lanes alone. It needs Clang's own IR. */
void cc_store_lanes_alone(cc_value function);

/* A division by 0 gives some value, but LLVM drops the code around one that it can see. This has a
 * divisor that turns out to be the constant 0 replaced by 1. Normal form keeps at most a freeze. */
void cc_guard_constant_divisors(cc_value function);

/* Puts 0 in place of undefined operands. What a store is given may stay undefined. */
void cc_define_operands(cc_value function);

/* Runs sroa, and does the same for what it leaves undefined, except in phis: LLVM may still choose
 * the simplest value for those. */
void cc_promote_variables(LLVMModuleRef module);

/* Between these two, a read outside a constant table, a conversion of a real that is out of range
 * and a division by a counter that is 0 fold to some value, and not to poison. */
void cc_freeze_risks(cc_value function);
void cc_thaw_risks(cc_value function);

/* Takes back Clang's promise that a bool in memory is 0 or 1. It may be unset, or any byte. */
void cc_doubt_booleans(cc_value function);

/* Lets signed arithmetic wrap where it is that of a hash. It must come before simplifying. */
void cc_let_hashes_wrap(cc_value function);

/* Takes vectors, structs and arrays apart. */
void cc_scalarise(cc_value function);

/* Holds integers of odd widths in the next regular one. */
void cc_widen_integers(cc_value function);

/* Holds each integer of 128 bits in two words. */
void cc_split_wide_integers(cc_value function);

/* Does the arithmetic of halves in floats. */
void cc_widen_halves(cc_value function);

/* Replaces intrinsics that dialects need not provide, where that is possible. */
void cc_lower_intrinsics(cc_value function);
bool cc_is_core_intrinsic(const char *name);

/* With strict math, takes apart the multiply-adds that a pragma allowed Clang to form. */
void cc_settle_contraction(LLVMModuleRef module, yoke_math math);

#endif
