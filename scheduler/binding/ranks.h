/* What the rest of the library needs of rank binding. */
#ifndef YK_RANKS_H
#define YK_RANKS_H

#include "core/runtime.h"

extern const yk_rank_hooks yk_launcher_hooks;

/* The rank in the whole job, as the launcher gives it; else the local rank; else 0. */
int yk_job_rank(const yoke_runtime *runtime);

#endif
