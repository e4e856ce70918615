#include "backends/host/cpus.h"

#include "core/base/affinity.h"

unsigned yk_cpus_count(void) {
    yk_affinity cpus;
    yk_affinity_of_main(&cpus);
    const int count = CPU_COUNT_S(sizeof cpus, cpus.sets);
    return count > 0 ? (unsigned)count : 1;
}
