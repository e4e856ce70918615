/* The process's CPU mask, which is that of its main thread. */
#ifndef YK_HOST_CPUS_H
#define YK_HOST_CPUS_H

/* At least 1. */
unsigned yk_cpus_count(void);

/* Gives this thread the whole mask: it may have been started by one that was pinned to one CPU. */
void yk_cpus_enter_process_mask(void);

#endif
