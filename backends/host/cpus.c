#include "backends/host/cpus.h"

#include <sched.h>
#include <unistd.h>

/* Linux numbers at most 8192 CPUs; a cpu_set_t holds 1024. */
enum { SETS = 8 };

unsigned yk_cpus_count(void) {
    cpu_set_t mask[SETS];
    if (sched_getaffinity(getpid(), sizeof mask, mask))
        return 1;
    return (unsigned)CPU_COUNT_S(sizeof mask, mask);
}

void yk_cpus_enter_process_mask(void) {
    cpu_set_t mask[SETS];
    if (!sched_getaffinity(getpid(), sizeof mask, mask))
        sched_setaffinity(0, sizeof mask, mask);
}
