/* What a rank learns from its launcher of who sees which GPU. */
#include "scheduler/binding/share.h"
#include "tests/scheduler/binding/nodes.h"

#include <stdlib.h>

/* Two GPUs on each of two packages of four cores. */
static const test_card cards[] = {{.holder = 0, .address = "0000:10:00.0", .kind = TEST_NVIDIA},
                                  {.holder = 0, .address = "0000:11:00.0", .kind = TEST_NVIDIA},
                                  {.holder = 1, .address = "0000:12:00.0", .kind = TEST_NVIDIA},
                                  {.holder = 1, .address = "0000:13:00.0", .kind = TEST_NVIDIA},
                                  {0}};
static const test_node node = {"package:2 numa:1 core:4 pu:1", "Package", cards, NULL};

typedef struct task {
    yk_launcher launcher;
    const char *gpus; /* The indices of those that it sees, such as "23". */
    const char *cpus;
    const char *visibility;
} task;

/* `data` is a text of words NAME=value. */
static const char *look_up(const char *name, void *data) {
    static char values[8][64];
    static size_t turn;
    for (const char *word = data; *word; word += strcspn(word, " "), word += strspn(word, " ")) {
        if (strncmp(word, name, strlen(name)) != 0 || word[strlen(name)] != '=')
            continue;
        const char *value = word + strlen(name) + 1;
        snprintf(values[++turn % 8], sizeof values[0], "%.*s", (int)strcspn(value, " "), value);
        return values[turn % 8];
    }
    return NULL;
}

/* The rank's buses, its CPUs, and how many ranks it says share a GPU. */
static const char *outcome(task own, const char *variables) {
    static char text[128];
    const yk_environment from = {.lookup = look_up, .data = (void *)variables};
    yk_machine *machine = test_node_machine(&node);
    hwloc_cpuset_t cpus = hwloc_bitmap_alloc();
    yk_plan *plan = NULL;
    size_t index = 0;
    size_t length = 0;
    yk_machine_clear_sites(machine);
    for (const char *gpu = own.gpus; *gpu; gpu++)
        assert_ok(yk_machine_add_site(machine, cards[*gpu - '0'].address, -1, NULL));
    assert_ok(yk_cpus_parse(own.cpus, cpus));
    const yk_share_request request = {
        .environment = &from, .launcher = own.launcher, .cpus = cpus, .visibility = own.visibility};
    assert_ok(yk_share_plan(machine, &request, &plan, &index));
    YK_EACH_BIT(site, plan->ranks[index].sites) {
        length += (size_t)snprintf(text + length, sizeof text - length, "%.2s ",
                                   machine->sites[site].pci_address + 5);
    }
    snprintf(text + length, sizeof text - length, "on %s, by %zu", test_cpus(&plan->ranks[index]),
             plan->ranks[index].sharers);
    yk_plan_destroy(plan);
    hwloc_bitmap_free(cpus);
    yk_machine_destroy(machine);
    return text;
}

static task slurm(int rank, int size, const char *gpus, const char *cpus) {
    return (task){{"SLURM_LOCALID", rank, size}, gpus, cpus, "CUDA_VISIBLE_DEVICES"};
}

static void slurm_s_private_gpus_are_all_used_with_all_their_cores(void **state) {
    (void)state;
    static const char *const ways[] = {"SLURM_GPUS_PER_TASK=2",
                                       "SLURM_GPUS_PER_TASK=h100:2",
                                       "SLURM_TRES_PER_TASK=cpu=4,gres/gpu=2",
                                       "SLURM_TRES_PER_TASK=gres:gpu:2,cpu:4",
                                       "SLURMD_TRES_BIND=gpu:per_task:2 SLURM_GPUS_ON_NODE=4",
                                       "SLURM_TRES_BIND=gres/gpu:verbose,per_task:2",
                                       "SLURM_GPU_BIND=mask_gpu:0x3,0xC"};
    for (size_t i = 0; i < sizeof ways / sizeof *ways; i++)
        assert_string_equal(outcome(slurm(1, 2, "23", "0-7"), ways[i]), "12 13 on 4-7, by 1");
    assert_string_equal(outcome(slurm(1, 0, "23", "0-7"), ways[0]), "12 13 on 4-7, by 1");
    assert_string_equal(outcome(slurm(1, 4, "1", "0-7"), "SLURM_GPUS_PER_TASK=1"),
                        "11 on 2-3, by 1");
}

static void gpus_per_task_counts_only_where_it_binds(void **state) {
    (void)state;
    task mpirun = slurm(1, 2, "23", "0-7");
    mpirun.launcher.source = "OMPI_COMM_WORLD_LOCAL_RANK";
    assert_string_equal(outcome(mpirun, "SLURM_GPUS_PER_TASK=2 SLURM_LOCALID=0"),
                        "13 on 6-7, by 0");
    assert_string_equal(outcome(slurm(1, 2, "0123", "0-7"), "SLURM_GPUS_PER_TASK=2"),
                        "12 13 on 4-7, by 1");
    assert_string_equal(
        outcome(slurm(1, 2, "23", "0-7"), "SLURM_GPUS_PER_TASK=2 SLURMD_TRES_BIND=gpu:none"),
        "13 on 6-7, by 0");
    assert_string_equal(
        outcome(slurm(1, 8, "1", "1"), "SLURMD_TRES_BIND=gpu:per_task:1 SLURM_GPUS_ON_NODE=4"),
        "11 on 1, by 0");
}

static void sharing_is_assumed_but_unknown_unless_the_launcher_tells(void **state) {
    (void)state;
    assert_string_equal(outcome(slurm(3, 4, "23", "7"), ""), "13 on 7, by 0");
    assert_string_equal(outcome(slurm(3, 4, "23", "7"), "SLURM_GPUS_ON_NODE=2"), "13 on 7, by 2");
    assert_string_equal(outcome(slurm(7, 8, "0123", "7"), "CUDA_VISIBLE_DEVICES=0,1,2,3"),
                        "13 on 7, by 2");
}

static void ranks_that_see_the_same_few_gpus_divide_them(void **state) {
    (void)state;
    static const char closest[] = "SLURMD_TRES_BIND=gpu:closest SLURM_GPUS_ON_NODE=4";
    static const char cyclic[] = "SLURMD_TRES_BIND=gpu:closest SLURM_CPU_BIND_TYPE=mask_cpu: "
                                 "SLURM_CPU_BIND_LIST=0x03,0x30,0x0C,0xC0";
    static const char pairs[] = "SLURMD_TRES_BIND=gpu:mask_gpu:0x3*2,0xc*2";
    assert_string_equal(outcome(slurm(0, 4, "01", "0-1"), closest), "10 on 0-1, by 0");
    assert_string_equal(outcome(slurm(1, 4, "01", "2-3"), closest), "11 on 2-3, by 0");
    assert_string_equal(outcome(slurm(1, 4, "23", "4-5"), cyclic), "12 on 4-5, by 0");
    assert_string_equal(outcome(slurm(3, 4, "23", "6-7"), cyclic), "13 on 6-7, by 0");
    assert_string_equal(outcome(slurm(2, 4, "23", "0-7"), pairs), "12 on 4-5, by 1");
    assert_string_equal(outcome(slurm(3, 4, "23", "0-7"), pairs), "13 on 6-7, by 1");
    assert_string_equal(outcome(slurm(2, 3, "3", "6"), "SLURMD_TRES_BIND=gpu:map_gpu:3,1"),
                        "13 on 6, by 2");
}

static void intel_mpi_s_pinning_makes_gpus_private(void **state) {
    (void)state;
    const task second = {{"MPI_LOCALRANKID", 1, 2}, "23", "4-7", "ZE_AFFINITY_MASK"};
    assert_string_equal(outcome(second, "I_MPI_OFFLOAD=1 ZE_AFFINITY_MASK=2,3"),
                        "12 13 on 4-7, by 1");
    assert_string_equal(outcome(second, "I_MPI_OFFLOAD_PIN=1 ZE_AFFINITY_MASK=2,3"),
                        "12 13 on 4-7, by 1");
    assert_string_equal(outcome(second, "I_MPI_OFFLOAD=1 I_MPI_OFFLOAD_PIN=0 ZE_AFFINITY_MASK=2,3"),
                        "13 on 4-7, by 0");
    assert_string_equal(outcome(second, "I_MPI_OFFLOAD=1"), "13 on 4-7, by 0");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(slurm_s_private_gpus_are_all_used_with_all_their_cores),
        cmocka_unit_test(gpus_per_task_counts_only_where_it_binds),
        cmocka_unit_test(sharing_is_assumed_but_unknown_unless_the_launcher_tells),
        cmocka_unit_test(ranks_that_see_the_same_few_gpus_divide_them),
        cmocka_unit_test(intel_mpi_s_pinning_makes_gpus_private),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
