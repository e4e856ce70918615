/* The time to plan 256 ranks on 64 devices, in the cases that cost the planner most. */
#include "scheduler/binding/plan.h"
#include "bench/ratio.h"

enum { RANKS = 256, DEVICES = 64, SAMPLES = 9 };

static void measure(const char *what, const yk_machine *machine, const yk_rank_state *ranks) {
    double samples[SAMPLES];
    for (size_t i = 0; i < SAMPLES; i++) {
        yk_plan *plan = NULL;
        const double start = bench_seconds();
        BENCH_OK(yk_plan_create(machine, ranks, RANKS, 0, &plan));
        samples[i] = (bench_seconds() - start) * 1e3;
        yk_plan_destroy(plan);
    }
    bench_report(what, "the limit", "ms", bench_median(samples, SAMPLES), 50, BENCH_AT_MOST, 1);
}

int main(void) {
    hwloc_topology_t topology = NULL;
    yk_machine *machine = NULL;
    if (hwloc_topology_init(&topology) ||
        hwloc_topology_set_synthetic(topology, "package:4 numa:4 l3:4 core:8 pu:2") ||
        hwloc_topology_load(topology))
        return 1;
    BENCH_OK(yk_machine_adopt(topology, &machine));
    for (unsigned i = 0; i < DEVICES; i++) {
        char address[YK_ADDRESS_SIZE];
        char cpus[32];
        snprintf(address, sizeof address, "0000:%02x:00.0", i * 37 % DEVICES);
        snprintf(cpus, sizeof cpus, "%u-%u", 16 * i, 16 * i + 15);
        BENCH_OK(yk_machine_add_site(machine, address, -1, cpus));
    }
    yk_rank_state ranks[RANKS];
    measure("plan 256 unpinned ranks on 64 devices", machine, NULL);
    for (size_t i = 0; i < RANKS; i++)
        ranks[i] = (yk_rank_state){machine->cores[i * 202 % 512]->cpuset, NULL, true};
    measure("plan 256 ranks, pinned in no order, on 64 devices", machine, ranks);
    for (size_t i = 0; i < RANKS; i++)
        ranks[i].cpus = machine->cores[i % 128]->cpuset;
    measure("plan 256 ranks, pinned to one package, on 64 devices", machine, ranks);
    yk_machine_destroy(machine);
    return 0;
}
