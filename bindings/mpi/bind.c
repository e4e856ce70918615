/* Collective binding: MPI carries the descriptions of <yoke/binding.h> within each node. */
#include "gather.h"

#include <string.h>

static yoke_status bind_node(yoke_runtime *runtime, MPI_Comm node, const char *description,
                             const yoke_bind_options *options, const yoke_binding **binding) {
    yk_mpi_texts all;
    yoke_status status =
        yk_mpi_gather(runtime, node, YOKE_SUCCESS, description, strlen(description) + 1, &all);
    if (!status)
        status = yoke_bind_among(runtime, options, all.texts, (size_t)all.count, (size_t)all.rank,
                                 binding);
    yk_mpi_texts_free(&all);
    return status;
}

yoke_status yoke_mpi_bind(yoke_runtime *runtime, MPI_Comm communicator,
                          const yoke_bind_options *options, const yoke_binding **binding) {
    const char *description = "";
    if (binding)
        *binding = NULL;
    yoke_status status =
        runtime ? yoke_bind_describe(runtime, options, &description)
                : yoke_fail(YOKE_ERROR_ARGUMENT, "runtime is NULL; the last error was: %s",
                            yoke_last_error());
    YK_TRY(yoke_mpi_agree(runtime, communicator, status));
    MPI_Comm node = MPI_COMM_NULL;
    status = yk_mpi_check(
        MPI_Comm_split_type(communicator, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node),
        "MPI_Comm_split_type");
    if (!status) {
        status = bind_node(runtime, node, description, options, binding);
        MPI_Comm_free(&node);
    }
    yk_mpi_registry *registry = NULL;
    if (!status)
        status = yk_mpi_find_registry(runtime, &registry);
    status = yoke_mpi_agree(runtime, communicator, status);
    if (!status && registry)
        registry->bound = true;
    if (status && binding)
        *binding = NULL;
    return status;
}

yoke_status yoke_mpi_bind_f(yoke_runtime *runtime, int communicator,
                            const yoke_bind_options *options, const yoke_binding **binding) {
    if (binding)
        *binding = NULL;
    YK_TRY(yk_mpi_check_communicator(MPI_COMM_SELF));
    return yoke_mpi_bind(runtime, MPI_Comm_f2c(communicator), options, binding);
}
