/* The input is an environment, one NAME=VALUE to a line. */
#include "scheduler/binding/share.h"
#include "tests/fuzz/fuzz.h"

typedef struct lines {
    const char *first, *end;
} lines;

static const char *look_up(const char *name, void *data) {
    const lines *all = data;
    const size_t length = strlen(name);
    for (const char *line = all->first; line < all->end; line += strlen(line) + 1) {
        if (strncmp(line, name, length) == 0 && line[length] == '=')
            return line + length + 1;
    }
    return NULL;
}

/* Whatever the launcher says of the others, this rank gets a GPU and a CPU. */
static void plan_share(const yk_environment *from, const yk_launcher *launcher) {
    enum { MOST_RANKS = 32 }; /* More would only be slower. */
    static yk_machine *machine;
    hwloc_topology_t topology = NULL;
    if (!machine)
        fuzz_require(!hwloc_topology_init(&topology) &&
                     !hwloc_topology_set_synthetic(topology, "package:2 core:4 pu:1") &&
                     !hwloc_topology_load(topology) && !yk_machine_adopt(topology, &machine) &&
                     !yk_machine_add_site(machine, NULL, -1, "0-3") &&
                     !yk_machine_add_site(machine, NULL, -1, "4-7"));
    const yk_share_request request = {
        .environment = from,
        .launcher = *launcher,
        .visibility = "ZE_AFFINITY_MASK",
        .cpus = launcher->rank % 2 ? machine->cores[0]->cpuset
                                   : hwloc_topology_get_allowed_cpuset(machine->topology)};
    yk_plan *plan = NULL;
    size_t own = 0;
    if (launcher->size <= MOST_RANKS)
        fuzz_require(!yk_share_plan(machine, &request, &plan, &own) &&
                     !hwloc_bitmap_iszero(plan->ranks[own].sites) &&
                     !hwloc_bitmap_iszero(plan->ranks[own].cpus));
    yk_plan_destroy(plan);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    char *text = fuzz_text(bytes, size);
    for (char *end = text; (end = memchr(end, '\n', (size_t)(text + size - end)));)
        *end = '\0';
    lines all = {text, text + size};
    const yk_environment from = {.lookup = look_up, .data = &all};
    yk_launcher launcher;
    char message[256];
    if (!yk_launcher_read(&from, &launcher) && launcher.source) {
        fuzz_require(launcher.rank >= 0 && (!launcher.size || launcher.rank < launcher.size));
        yk_launcher_disagrees(&from, &launcher, message, sizeof message);
        plan_share(&from, &launcher);
    }
    yk_launcher_job_rank(&from);
    free(text);
    return 0;
}
