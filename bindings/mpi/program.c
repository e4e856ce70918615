/* Compiling once for each kind of node. A bundle is only a shortcut: a rank that gets none, or
 * finds no code for its devices in it, compiles for itself. */
#include "context.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

/* Equal on ranks that can use the same binaries. */
static int kind_of(const yoke_queue *queue) {
    static const char *const names[] = {"backend",         "arch", "device_name",
                                        "device_features", "name", "driver_version"};
    XXH32_hash_t hash = 0;
    for (size_t i = 0; i < yoke_queue_device_count(queue); i++) {
        const yoke_target *target = yoke_device_target(yoke_queue_device(queue, i));
        for (size_t j = 0; j < YK_COUNT(names); j++) {
            const char *value = NULL;
            if (yoke_target_has(target, names[j]) &&
                !yoke_target_get_string(target, names[j], &value))
                hash = XXH32(value, strlen(value), hash);
        }
    }
    return (int)(hash & INT_MAX);
}

/* The leader passes its program, and the others NULL. */
static void pass_on(yoke_mpi *mpi, MPI_Comm alike, yoke_program *built) {
    void *bytes = NULL;
    size_t exported = 0;
    if (built && yoke_bundle_export(&built, 1, &bytes, &exported))
        exported = 0;
    int size = exported <= INT_MAX ? (int)exported : 0;
    if (MPI_Bcast(&size, 1, MPI_INT, 0, alike) == MPI_SUCCESS && size) {
        if (!built)
            bytes = malloc((size_t)size);
        if (!yoke_mpi_agree(mpi->runtime, alike, bytes ? YOKE_SUCCESS : yk_out_of_memory()) &&
            MPI_Bcast(bytes, size, MPI_BYTE, 0, alike) == MPI_SUCCESS && !built)
            yoke_bundle_add(mpi->runtime, bytes, (size_t)size);
    }
    free(bytes);
}

static yoke_status create_among(yoke_mpi *mpi, MPI_Comm alike, const void *source,
                                const yoke_program_options *options, yoke_program **program) {
    int rank = 0;
    MPI_Comm_rank(alike, &rank);
    const yoke_status built =
        rank == 0 ? yoke_program_create(mpi->runtime, source, options, program) : YOKE_SUCCESS;
    YK_TRY(yoke_mpi_agree(mpi->runtime, mpi->control, built));
    pass_on(mpi, alike, *program);
    const yoke_status loaded =
        rank == 0 ? YOKE_SUCCESS : yoke_program_create(mpi->runtime, source, options, program);
    return yoke_mpi_agree(mpi->runtime, mpi->control, loaded);
}

yoke_status yoke_mpi_program_create(yoke_mpi *mpi, const void *source,
                                    const yoke_program_options *options, yoke_program **program) {
    if (program)
        *program = NULL;
    YK_TRY(yk_mpi_check_context(mpi));
    yoke_status status = program ? YOKE_SUCCESS : yk_null_argument("program");
    status = yoke_mpi_agree(mpi->runtime, mpi->control, status);
    if (status || !program)
        return status;
    MPI_Comm alike = MPI_COMM_NULL;
    YK_TRY(yk_mpi_check(MPI_Comm_split(mpi->control, kind_of(mpi->queue), 0, &alike),
                        "MPI_Comm_split"));
    status = create_among(mpi, alike, source, options, program);
    MPI_Comm_free(&alike);
    if (status) {
        yoke_program_release(*program);
        *program = NULL;
    }
    return status;
}
