/* The input is a topology file. */
#include "scheduler/binding/node.h"
#include "tests/fuzz/fuzz.h"

#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

static void describe(const yk_machine *machine, const yk_rank_plan *rank) {
    char *cpus = NULL;
    char *nodes = NULL;
    char *reason = NULL;
    fuzz_require(!yk_node_lists(machine, rank->cpus, &cpus, &nodes) &&
                 !yk_plan_reason(machine, rank, &reason));
    fuzz_require(!machine->site_count || !hwloc_bitmap_iszero(rank->sites));
    free(cpus);
    free(nodes);
    free(reason);
}

static void plan_for(const yk_machine *machine, hwloc_const_cpuset_t cpus) {
    const yk_share_request request = {.launcher = {"a launcher", 1, 3}, .cpus = cpus};
    yk_plan *plan = NULL;
    size_t own = 0;
    if (!yk_share_plan(machine, &request, &plan, &own))
        describe(machine, &plan->ranks[own]);
    yk_plan_destroy(plan);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    static hwloc_topology_t keeper; /* Without one, hwloc loads its plug-ins for each input. */
    fuzz_require(keeper || !hwloc_topology_init(&keeper));
    const int file = memfd_create("topology", 0);
    char path[64];
    yk_machine *machine = NULL;
    fuzz_require(write(file, bytes, size) == (ssize_t)size);
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    if (!yk_machine_load(path, &machine) && !yk_machine_add_gpus(machine)) {
        plan_for(machine, hwloc_topology_get_allowed_cpuset(machine->topology));
        plan_for(machine, machine->cores[0]->cpuset);
    }
    yk_machine_destroy(machine);
    close(file);
    return 0;
}

size_t LLVMFuzzerMutate(uint8_t *bytes, size_t size, size_t capacity);
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t capacity, unsigned seed);

/* What lies between a random `opening` and the next `closing`. Returns its length. */
static size_t pick(const char *text, const char *opening, char closing, unsigned *seed,
                   size_t *start) {
    const char *found = strstr(text + (size_t)rand_r(seed) % (strlen(text) + 1), opening);
    *start = found ? (size_t)(found - text) + strlen(opening) : 0;
    return found ? (size_t)(strchrnul(text + *start, closing) - (text + *start)) : 0;
}

/* Random bytes seldom leave XML whole, so most changes put one value or line in another's place. */
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t capacity, unsigned seed) {
    static const char *const openings[] = {"=\"", "cpuset=\"", "nodeset=\"", " type=\"", "\n"};
    const size_t choice = (size_t)rand_r(&seed) % 6;
    if (choice == 5)
        return LLVMFuzzerMutate(bytes, size, capacity);
    const char closing = *openings[choice] == '\n' ? '\n' : '"';
    char *text = fuzz_text(bytes, size);
    size_t from = 0;
    size_t to = 0;
    const size_t added = pick(text, openings[choice], closing, &seed, &from);
    const size_t removed = pick(text, openings[choice], closing, &seed, &to);
    if (size - removed + added <= capacity) {
        memcpy(bytes + to, text + from, added);
        memcpy(bytes + to + added, text + to + removed, size - to - removed);
        size += added - removed;
    }
    free(text);
    return size;
}
