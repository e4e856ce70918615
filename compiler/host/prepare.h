/* What is done to a kernel while it still describes one work-item. */
#ifndef CC_HOST_PREPARE_H
#define CC_HOST_PREPARE_H

#include "compiler/host/cpu.h"

/* Fixes the meaning of its arithmetic on this CPU, and optimises it without hiding how addresses
 * follow from ids. Afterwards it has no vectors but parameters, no switch, and only natural loops,
 * and writes no struct that it takes by value. */
void cc_prepare_for_host(cc_kernel *kernel, const cc_cpu *cpu);

/* Adds barriers (CC_TURN) where they improve the order of accesses. */
void cc_add_turns(cc_value function);

/* Of one instruction: no division traps, no flag lets vector and scalar code differ, and nothing
 * needs a compiler's run-time library. */
void cc_settle_arithmetic(cc_value instruction, const cc_cpu *cpu);

#endif
