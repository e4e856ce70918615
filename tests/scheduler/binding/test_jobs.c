/* Whole jobs through the public calls, seeded: nested launchers, parts of a node and private GPUs,
 * against exhaustive search. Each rank is a runtime that sees its own variables, mask and GPUs. */
#include "core/base/error.h"
#include "core/base/file.h"
#include "tests/scheduler/binding/nodes.h"

#include <sched.h>
#include <stdlib.h>

enum { MOST = TEST_SMALL, TEXT_SIZE = 256 };

typedef enum pinning { UNPINNED, IN_BLOCKS, ANYWHERE } pinning;

typedef struct launcher {
    const char *rank, *size;
} launcher;

static const launcher launchers[] = {
    {"SLURM_LOCALID", "SLURM_STEP_TASKS_PER_NODE"},
    {"FLUX_TASK_LOCAL_ID", NULL},
    {"LOCAL_RANK", "LOCAL_WORLD_SIZE"},
    {"OMPI_COMM_WORLD_LOCAL_RANK", "OMPI_COMM_WORLD_LOCAL_SIZE"},
    {"MV2_COMM_WORLD_LOCAL_RANK", "MV2_COMM_WORLD_LOCAL_SIZE"},
    {"MPI_LOCALRANKID", "MPI_LOCALNRANKS"},
    {"JSM_NAMESPACE_LOCAL_RANK", "JSM_NAMESPACE_LOCAL_SIZE"},
    {"PALS_LOCAL_RANKID", "PALS_LOCAL_SIZE"},
};
static const launcher *const slurm = &launchers[0];

typedef struct job {
    yk_machine *machine; /* Its sites are the job's GPUs. */
    const launcher *inner, *outer[2];
    const char *hook; /* A container's LOCAL_RANK, or NULL. */
    size_t ranks;
    size_t private_gpus; /* For each rank; 0 if all see all. */
    pinning pins;
    unsigned long masks[MOST];
} job;

typedef struct outcome {
    unsigned long gpus, cpus;
    int sharers;
} outcome;

static char folder[] = "/tmp/yoke-jobs-XXXXXX";
static unsigned long current_mask;

/* Takes the place of the C library's, so that a rank may be on any CPUs. */
int sched_getaffinity(pid_t pid, size_t cpusetsize, cpu_set_t *cpuset) {
    (void)pid;
    memset(cpuset, 0, cpusetsize);
    memcpy(cpuset, &current_mask, sizeof current_mask);
    return 0;
}

static void publish(const char *variable, const char *text) {
    char path[TEXT_SIZE];
    snprintf(path, sizeof path, "%s/%s", folder, variable);
    FILE *file = fopen(path, "w");
    assert_true(file && fputs(text, file) >= 0 && fclose(file) == 0);
    setenv(variable, path, 1);
}

static void set_number(const char *variable, size_t number) {
    char text[24];
    snprintf(text, sizeof text, "%zu", number);
    if (variable)
        setenv(variable, text, 1);
}

static unsigned long bits(size_t first, size_t end) {
    return (1UL << end) - (1UL << first);
}

/* A node of 2 to 8 caches, of which the job has a run, and some of the GPUs. Returns its XML. */
static char *make_node(uint64_t *seed, job *made, size_t *first_core, size_t *end_core) {
    const size_t packages = test_between(seed, 1, 2);
    const size_t nodes = test_between(seed, 1, 2);
    const size_t caches = 2 * packages * nodes;
    const size_t cores = test_between(seed, 6, 7);
    const size_t first = test_between(seed, 0, caches - 1);
    const size_t end = test_between(seed, first + 1, YK_MIN(caches, first + MOST));
    const bool cpuset = end - first < caches && test_random(seed) % 2;
    char addresses[8][YK_ADDRESS_SIZE];
    char cpus[TEXT_SIZE];
    char allowed[TEXT_SIZE];
    test_card cards[9] = {{0}};
    for (unsigned i = 0; i < caches; i++) {
        snprintf(addresses[i], sizeof addresses[i], "0000:%02zx:00.0",
                 test_between(seed, 1, 15) * 16 + i);
        cards[i] = (test_card){.holder = i, .address = addresses[i], .kind = TEST_AMD};
    }
    *first_core = first * cores;
    *end_core = end * cores;
    snprintf(cpus, sizeof cpus, "package:%zu numa:%zu l3:2 core:%zu pu:1", packages, nodes, cores);
    snprintf(allowed, sizeof allowed, "%zu-%zu", *first_core, *end_core - 1);
    char *xml = test_node_xml(&(test_node){cpus, "L3Cache", cards, cpuset ? allowed : NULL});
    assert_ok(test_load_xml(xml, &made->machine));
    yk_machine_clear_sites(made->machine);
    /* A scheduler that gives the job a cpuset may give it GPUs from anywhere. */
    const size_t shift = cpuset ? test_between(seed, 0, 1) * test_between(seed, 0, caches) : 0;
    for (size_t i = first; i < end; i++)
        assert_ok(yk_machine_add_site(made->machine, addresses[(i + shift) % YK_MAX(caches, 1)], -1,
                                      NULL));
    return xml;
}

static void pin(uint64_t *seed, job *made, size_t first, size_t end) {
    made->pins = (pinning)test_between(seed, UNPINNED, ANYWHERE);
    for (size_t i = 0; i < made->ranks; i++) {
        const size_t core = test_between(seed, first, end - 1);
        if (made->pins == UNPINNED)
            made->masks[i] =
                hwloc_bitmap_to_ulong(hwloc_topology_get_allowed_cpuset(made->machine->topology));
        else if (made->pins == IN_BLOCKS)
            made->masks[i] = bits(first + i * (end - first) / made->ranks,
                                  first + (i + 1) * (end - first) / made->ranks);
        else
            made->masks[i] = bits(core, core + 1);
    }
}

static char *make_job(uint64_t *seed, job *made) {
    static const char *const hooks[] = {NULL, "0", "-1"};
    size_t first = 0;
    size_t end = 0;
    char *xml = make_node(seed, made, &first, &end);
    const size_t gpus = made->machine->site_count;
    made->inner =
        test_random(seed) % 3 ? &launchers[test_random(seed) % YK_COUNT(launchers)] : slurm;
    for (size_t i = 0; i < YK_COUNT(made->outer); i++)
        made->outer[i] =
            test_random(seed) % 3 ? &launchers[test_random(seed) % YK_COUNT(launchers)] : NULL;
    made->hook = hooks[test_random(seed) % YK_COUNT(hooks)];
    made->ranks = test_between(seed, 2, MOST);
    for (size_t ranks = made->ranks; made->inner == slurm && ranks > 1 && !made->private_gpus;
         ranks--) {
        if (gpus % ranks == 0 && test_random(seed) % 3) {
            made->ranks = ranks;
            made->private_gpus = gpus / ranks;
        }
    }
    pin(seed, made, first, end);
    return xml;
}

static unsigned long visible_to(const job *all, size_t rank) {
    return all->private_gpus ? bits(rank * all->private_gpus, (rank + 1) * all->private_gpus)
                             : bits(0, all->machine->site_count);
}

static void describe_gpus(const job *all, size_t rank) {
    char text[2 * TEXT_SIZE] = "{\"format\": 1, \"devices\": [";
    for (size_t site = 0; site < all->machine->site_count; site++) {
        if (visible_to(all, rank) >> site & 1)
            snprintf(text + strlen(text), sizeof text - strlen(text), "{\"pci_address\": \"%s\"},",
                     all->machine->sites[site].pci_address);
    }
    memcpy(text + strlen(text) - 1, "]}", sizeof "]}");
    publish("YOKE_SIM", text);
}

static void tell_as_slurm_does(const job *all) {
    char list[TEXT_SIZE] = "";
    for (size_t i = 0; i < all->ranks; i++)
        snprintf(list + strlen(list), sizeof list - strlen(list), "%s0x%lX", i ? "," : "",
                 all->masks[i]);
    setenv("SLURM_CPU_BIND_TYPE", "mask_cpu:", 1);
    setenv("SLURM_CPU_BIND_LIST", list, 1);
    set_number("SLURM_GPUS_ON_NODE", all->machine->site_count);
    set_number(all->private_gpus ? "SLURM_GPUS_PER_TASK" : NULL, all->private_gpus);
}

/* Each outer launcher has started one process on the node: the next one's daemon. */
static yoke_runtime *become(const job *all, size_t rank, const char *xml) {
    yoke_runtime *runtime = NULL;
    clearenv();
    setenv("YOKE_BACKENDS", "host,sim", 1);
    setenv("YOKE_DEVICES", "sim:*", 1);
    setenv("YOKE_WARNINGS", "0", 1);
    setenv("HWLOC_THISSYSTEM", "1", 1);
    setenv("SLURM_NODEID", "0", 1);
    publish("HWLOC_XMLFILE", xml);
    describe_gpus(all, rank);
    if (all->hook)
        setenv("LOCAL_RANK", all->hook, 1);
    for (size_t i = 0; i < YK_COUNT(all->outer); i++) {
        set_number(all->outer[i] ? all->outer[i]->rank : NULL, 0);
        set_number(all->outer[i] ? all->outer[i]->size : NULL, 1);
    }
    set_number(all->inner->rank, rank);
    set_number(all->inner->size, all->ranks);
    if (all->inner == slurm)
        tell_as_slurm_does(all);
    current_mask = all->masks[rank];
    assert_ok(yoke_open(NULL, &runtime));
    return runtime;
}

static outcome outcome_of(const job *all, const yoke_binding *binding) {
    hwloc_cpuset_t cpus = hwloc_bitmap_alloc();
    assert_ok(yk_cpus_parse(binding->cpus, cpus));
    outcome result = {.cpus = hwloc_bitmap_to_ulong(cpus), .sharers = binding->ranks_per_device};
    for (size_t i = 0; i < binding->device_count; i++) {
        const char *address = yoke_device_get_properties(binding->devices[i])->pci_address;
        for (size_t site = 0; site < all->machine->site_count; site++)
            result.gpus |=
                (unsigned long)(strcmp(all->machine->sites[site].pci_address, address) == 0)
                << site;
    }
    hwloc_bitmap_free(cpus);
    return result;
}

static int64_t cost_of(const job *all, size_t site, unsigned long mask) {
    hwloc_cpuset_t cpus = hwloc_bitmap_alloc();
    hwloc_bitmap_from_ulong(cpus, mask);
    const int64_t cost = yk_locality_cost(&all->machine->sites[site], cpus);
    hwloc_bitmap_free(cpus);
    return cost;
}

/* With GPUs to spare, each GPU chooses a rank; otherwise each rank a GPU. */
static void assert_best(const job *all, const outcome *ranks, bool locality) {
    const size_t gpus = all->machine->site_count;
    const bool spare = all->ranks < gpus;
    int64_t cost[MOST][MOST] = {{0}};
    int64_t loads[MOST] = {0};
    test_score got = {0, 0};
    for (size_t cell = 0; cell < all->ranks * gpus; cell++) {
        const size_t rank = cell / gpus;
        const size_t site = cell % gpus;
        const int64_t own = cost_of(all, site, all->masks[rank]);
        *(spare ? &cost[site][rank] : &cost[rank][site]) =
            visible_to(all, rank) >> site & 1 ? own : -1;
        if (ranks[rank].gpus >> site & 1) {
            got.squares += 2 * loads[spare ? rank : site]++ + 1;
            got.distance += own;
        }
    }
    const test_score best =
        spare ? test_search(cost, gpus, all->ranks) : test_search(cost, all->ranks, gpus);
    assert_int_equal(got.squares, best.squares);
    if (locality && all->pins != UNPINNED)
        assert_int_equal(got.distance, best.distance);
}

/* Every cache has a core for each rank, so a GPU that the job has cores near can have its rank. */
static void assert_own_local_cores(const job *all, const outcome *ranks) {
    unsigned long taken = 0;
    for (size_t rank = 0; rank < all->ranks; rank++) {
        unsigned long near = 0;
        for (size_t site = 0; site < all->machine->site_count; site++) {
            if (ranks[rank].gpus >> site & 1)
                near |= hwloc_bitmap_to_ulong(all->machine->sites[site].within[YK_LOCAL]);
        }
        assert_int_equal(ranks[rank].cpus & (taken | ~all->masks[rank]), 0);
        assert_true(!(near & all->masks[rank]) || near & ranks[rank].cpus);
        taken |= ranks[rank].cpus;
    }
}

static void assert_sound(const job *all, const outcome *ranks, bool locality) {
    unsigned long used = 0;
    assert_best(all, ranks, locality);
    if (all->pins == UNPINNED)
        assert_own_local_cores(all, ranks);
    for (size_t rank = 0; rank < all->ranks; rank++) {
        used |= ranks[rank].gpus;
        if (all->pins != UNPINNED)
            assert_int_equal(ranks[rank].cpus, all->masks[rank]);
        if (all->private_gpus) {
            assert_int_equal(ranks[rank].gpus, visible_to(all, rank));
            assert_int_equal(ranks[rank].sharers, 1);
        }
    }
    assert_int_equal(used, bits(0, all->machine->site_count));
}

/* Without the size, each rank takes one GPU, and none is shared before all are taken. */
static void assert_dealt_in_turn(const job *all, const outcome *ranks) {
    for (size_t rank = 0; rank < all->ranks; rank++) {
        assert_int_equal(__builtin_popcountl(ranks[rank].gpus), 1);
        for (size_t other = 0; other < rank; other++)
            assert_int_equal(ranks[rank].gpus == ranks[other].gpus,
                             (rank - other) % all->machine->site_count == 0);
    }
}

static void run_job(const job *all, const char *xml) {
    yoke_runtime *runtimes[MOST];
    const char *descriptions[MOST];
    outcome alone[MOST] = {{0}};
    outcome together[MOST] = {{0}};
    const yoke_binding *binding = NULL;
    for (size_t rank = 0; rank < all->ranks; rank++) {
        runtimes[rank] = become(all, rank, xml);
        assert_ok(yoke_bind(runtimes[rank], NULL, &binding));
        assert_int_equal(binding->local_rank, rank);
        assert_int_equal(binding->local_size, all->inner->size ? all->ranks : 0);
        alone[rank] = outcome_of(all, binding);
        assert_ok(yoke_bind_describe(runtimes[rank], NULL, &descriptions[rank]));
    }
    for (size_t rank = 0; rank < all->ranks; rank++) {
        current_mask = all->masks[rank];
        assert_ok(yoke_bind_among(runtimes[rank], NULL, descriptions, all->ranks, rank, &binding));
        together[rank] = outcome_of(all, binding);
    }
    assert_sound(all, together, true);
    if (all->inner->size)
        assert_sound(all, alone, all->inner == slurm || all->pins == IN_BLOCKS);
    else
        assert_dealt_in_turn(all, alone);
    for (size_t rank = 0; rank < all->ranks; rank++)
        assert_ok(yoke_close(runtimes[rank]));
}

static void every_job_is_balanced_and_as_local_as_its_launcher_allows(void **state) {
    const uint64_t trials = *(const uint64_t *)*state;
    size_t private_jobs = 0;
    for (uint64_t trial = 0, seed = 1; trial < trials; trial++) {
        job all = {0};
        char *xml = make_job(&seed, &all);
        run_job(&all, xml);
        private_jobs += all.private_gpus > 1;
        yk_machine_destroy(all.machine);
        free(xml);
    }
    assert_true(private_jobs > 0);
}

int main(int count, char **words) {
    uint64_t trials = count > 1 ? strtoull(words[1], NULL, 10) : 400;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_prestate(every_job_is_balanced_and_as_local_as_its_launcher_allows,
                                  &trials),
    };
    if (getenv("CMOCKA_MESSAGE_OUTPUT")) /* The case clears the environment. */
        cmocka_set_message_output(CM_OUTPUT_TAP);
    if (!mkdtemp(folder))
        return 1;
    const int failed = cmocka_run_group_tests(tests, NULL, NULL);
    return test_remove_folder(folder) || failed;
}
