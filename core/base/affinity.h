/* The CPUs that this process was given.
 *
 * With OMP_PROC_BIND, OpenMP pins the main thread to one of them, perhaps before main. That is a
 * choice among the process's CPUs, so these functions look past it. */
#ifndef YK_AFFINITY_H
#define YK_AFFINITY_H

#include <sched.h>
#include <yoke/types.h>

/* Linux numbers at most 8192 CPUs; a cpu_set_t holds 1024. */
enum { YK_MAX_CPUS = 8192 };

/* For the CPU_..._S macros. */
typedef struct yk_affinity {
    cpu_set_t sets[YK_MAX_CPUS / CPU_SETSIZE];
} yk_affinity;

/* The main thread's CPUs. Empty if they cannot be read. */
void yk_affinity_of_main(yk_affinity *cpus);

/* Those and every other thread's. */
void yk_affinity_of_threads(yk_affinity *cpus);

/* Moves every thread to these CPUs, which are the process's from then on. */
yoke_status yk_affinity_set(const yk_affinity *cpus);

#endif
