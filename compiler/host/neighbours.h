/* Accesses of one work-item that lie side by side in memory. */
#ifndef CC_HOST_NEIGHBOURS_H
#define CC_HOST_NEIGHBOURS_H

#include "compiler/host/cpu.h"

/* Joins them into accesses of vectors, and leaves loops as cc_route_of wants them. */
void cc_join_neighbours(LLVMModuleRef module, const cc_cpu *cpu);

#endif
