/* Machines for the binding tests, and the checks that every plan must pass. */
#ifndef TEST_MACHINES_H
#define TEST_MACHINES_H

#include "scheduler/binding/plan.h"
#include "tests/support/test.h"

/* From hwloc's synthetic description, without devices. */
yk_machine *test_machine(const char *description);

/* Adds a GPU on this bus, local to a list of CPUs. */
void test_add_gpu(yk_machine *machine, unsigned bus, int partition, const char *local_cpus);

/* Four NUMA nodes of two L3 caches of eight cores, with a GPU on each cache and PCI order unlike
 * CPU order: the layout of Frontier's and LUMI's nodes. */
yk_machine *test_frontier(void);

/* Plans for ranks with these masks, separated by semicolons. */
yk_plan *test_plan_pinned(const yk_machine *machine, const char *masks, size_t per_rank);

/* Each rank's buses, as in "d1 d6" or "c1+c6 c9+ce"; with `domains`, the PCI domains instead. */
const char *test_buses(const yk_machine *machine, const yk_plan *plan, bool domains);

const char *test_cpus(const yk_rank_plan *rank);

/* Balance, and that unpinned ranks have whole cores, shared only if there are too few. */
void test_check_plan(const yk_machine *machine, const yk_plan *plan, size_t per_rank);

size_t test_between(uint64_t *seed, size_t least, size_t most);

/* How uneven the loads are, then the total distance. */
typedef struct test_score {
    int64_t squares, distance;
} test_score;

enum { TEST_SMALL = 6 };

/* Tries every way to give each chooser one of the choices. A negative cost forbids one. */
test_score test_search(int64_t cost[TEST_SMALL][TEST_SMALL], size_t choosers, size_t choices);

#endif
