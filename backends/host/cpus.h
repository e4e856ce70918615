/* How many CPUs the process was given. Threads from yk_thread_start run on all of them. */
#ifndef YK_HOST_CPUS_H
#define YK_HOST_CPUS_H

/* At least 1. */
unsigned yk_cpus_count(void);

#endif
