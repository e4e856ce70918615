/* For steps that give each of some instructions a successor of another type. */
#ifndef CC_ORDER_H
#define CC_ORDER_H

#include "compiler/ir/ir.h"

/* A function's instructions, each after its operands unless it is a phi. */
cc_values cc_in_order(cc_value function);

/* Erases instructions that at most use each other. */
void cc_erase_all(cc_values instructions);

/* Gives a new phi the edges of an old one, with the values that `translate` makes of the old's. */
void cc_copy_edges(cc_value from, cc_value to, cc_value (*translate)(void *data, cc_value value),
                   void *data);

#endif
