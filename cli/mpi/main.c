/* The `yoke-mpi` command. Every rank runs the subcommand, between MPI_Init_thread and MPI_Finalize,
 * and all ranks exit with the highest of their statuses. Rank 0 alone should print results. */
#include "cli/cli.h"

#include <mpi.h>

extern const cli_command cli_audit_command;
extern const cli_command cli_mpi_bench_command;

static const cli_command *const commands[] = {
    &cli_audit_command,
    &cli_mpi_bench_command,
    NULL,
};

static cli_exit run_in_mpi(const cli_command *command, const cli_call *call) {
    int provided = 0;
    if (cli_flag(call, "from")) /* Saved results need no job, and a login node may have no MPI. */
        return command->run(call);
    if (MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided) != MPI_SUCCESS)
        return cli_error("MPI does not start");
    int result = (int)command->run(call);
    /* A launcher ends the job at the first rank that fails, so the output must be out by then. */
    fflush(stdout);
    MPI_Allreduce(MPI_IN_PLACE, &result, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
    MPI_Finalize();
    return (cli_exit)result;
}

int main(int count, char **words) {
    static const cli_program program = {
        .name = "yoke-mpi",
        .description = "Checks and measures a whole job. Start it as the job's program is started.",
        .first_step = "mpirun yoke-mpi audit",
        .commands = commands,
        .run = run_in_mpi,
    };
    return cli_main(&program, count, words);
}
