/* What cures each fault, in each launcher's options. */
#include "cli/mpi/audit/audit.h"

#include "core/base/error.h"

#include <string.h>

typedef enum need {
    NO_OPTION,
    RANK_PER_GPU,
    NEAR_GPU,
    OWN_CORES,
    NEAR_MEMORY,
    LEAVE_OUT,
    SAME_MPI,
    NEED_COUNT
} need;

/* The last has no variable, and serves any other launcher. */
static const struct {
    const char *variable;
    const char *options[NEED_COUNT];
} launchers[] = {
    {"SLURM_LOCALID",
     {[RANK_PER_GPU] = "srun --ntasks-per-node=GPUS --gpus-per-task=1",
      [NEAR_GPU] = "srun --cpus-per-task=CORES --distribution=block:block --gpu-bind=closest",
      [OWN_CORES] = "srun --cpus-per-task=CORES --cpu-bind=cores",
      [NEAR_MEMORY] = "srun --mem-bind=local",
      [LEAVE_OUT] = "srun --exclude=NODES",
      [SAME_MPI] = "srun --mpi=pmix, or srun --mpi=pmi2"}},
    {"OMPI_COMM_WORLD_LOCAL_RANK",
     {[RANK_PER_GPU] = "mpirun --map-by ppr:GPUS:node",
      [NEAR_GPU] = "mpirun --bind-to none yoke bind -- PROGRAM",
      [OWN_CORES] = "mpirun --map-by slot:PE=CORES --bind-to core",
      [LEAVE_OUT] = "mpirun --hostfile FILE, without it"}},
    {"MPI_LOCALRANKID",
     {[RANK_PER_GPU] = "mpiexec -ppn GPUS",
      [NEAR_GPU] = "mpiexec -bind-to none yoke bind -- PROGRAM (Intel MPI: I_MPI_PIN=0)",
      [OWN_CORES] = "mpiexec -bind-to core:CORES (Intel MPI: I_MPI_PIN_DOMAIN=auto)",
      [NEAR_MEMORY] = "mpiexec -membind firsttouch",
      [LEAVE_OUT] = "mpiexec -f FILE, without it"}},
    {"PALS_LOCAL_RANKID",
     {[RANK_PER_GPU] = "mpiexec --ppn GPUS",
      [NEAR_GPU] = "mpiexec --cpu-bind none yoke bind -- PROGRAM",
      [OWN_CORES] = "mpiexec --cpu-bind depth --depth CORES",
      [NEAR_MEMORY] = "mpiexec --mem-bind local",
      [LEAVE_OUT] = "mpiexec --hostfile FILE, without it"}},
    {"FLUX_TASK_LOCAL_ID",
     {[RANK_PER_GPU] = "flux run --gpus-per-task=1 -o gpu-affinity=per-task",
      [NEAR_GPU] = "flux run -o cpu-affinity=off yoke bind -- PROGRAM",
      [OWN_CORES] = "flux run --cores-per-task=CORES -o cpu-affinity=per-task",
      [LEAVE_OUT] = "flux run --requires=-host:NODES"}},
    {"JSM_NAMESPACE_LOCAL_RANK",
     {[RANK_PER_GPU] = "jsrun --rs_per_host GPUS --tasks_per_rs 1 --gpu_per_rs 1",
      [NEAR_GPU] = "jsrun --latency_priority gpu-cpu",
      [OWN_CORES] = "jsrun --cpu_per_rs CORES --bind packed:CORES",
      [LEAVE_OUT] = "jsrun --exclude_hosts NODES"}},
    {"LOCAL_RANK", {[RANK_PER_GPU] = "torchrun --nproc-per-node=gpu"}},
    {NULL,
     {[RANK_PER_GPU] = "yoke bind --exclusive -- PROGRAM, after the launcher, checks it",
      [NEAR_GPU] = "yoke bind -- PROGRAM, after a launcher that pins nothing",
      [OWN_CORES] = "yoke bind -- PROGRAM, after a launcher that pins nothing",
      [NEAR_MEMORY] = "numactl --localalloc PROGRAM"}},
};

static const struct {
    const char *advice;
    need option;
} cures[AUDIT_KIND_COUNT] = {
    [AUDIT_UNBOUND] = {"mend what the message names; the program would fail in the same way",
                       NO_OPTION},
    [AUDIT_WRONG_LAUNCHER] = {"start the job with the launcher of the MPI that it was built with",
                              SAME_MPI},
    [AUDIT_NO_GPU] =
        {"`yoke info` on the node says why a driver shows none; ask for a GPU for each rank",
         RANK_PER_GPU},
    [AUDIT_SHARED_GPU] = {"start one rank for each GPU, and set no CUDA_VISIBLE_DEVICES or the "
                          "like for the whole job",
                          RANK_PER_GPU},
    [AUDIT_IDLE_GPU] = {"start one rank for each GPU, and hide none from the whole job",
                        RANK_PER_GPU},
    [AUDIT_FAR_GPU] = {"call yoke_mpi_bind, or put each rank near its GPU", NEAR_GPU},
    [AUDIT_OVERLAPPING_CORES] = {"give each rank cores of its own", OWN_CORES},
    [AUDIT_FAR_MEMORY] = {"let each rank take the memory of its own CPUs", NEAR_MEMORY},
    [AUDIT_ODD_NODE] = {"report the node, and leave it out", LEAVE_OUT},
    [AUDIT_ODD_DRIVER] = {"have the same driver installed on all nodes, or leave the node out",
                          LEAVE_OUT},
};

json_t *audit_cure(audit_kind kind, const char *launcher) {
    const size_t any = YK_COUNT(launchers) - 1;
    size_t row = 0;
    while (row < any && !(launcher && strcmp(launchers[row].variable, launcher) == 0))
        row++;
    const char *option = launchers[row].options[cures[kind].option];
    if (!option)
        option = launchers[any].options[cures[kind].option];
    return option ? json_sprintf("%s: %s", cures[kind].advice, option)
                  : json_string(cures[kind].advice);
}
