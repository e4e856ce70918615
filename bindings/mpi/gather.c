#include "gather.h"

#include <limits.h>
#include <stdlib.h>

static yoke_status too_much(void) {
    return yoke_fail(YOKE_ERROR_LIMIT, "the ranks' descriptions come to more than 2 GiB");
}

static yoke_status make_room(yk_mpi_texts *all) {
    size_t total = 0;
    for (int i = 0; i < all->count; i++) {
        all->offsets[i] = (int)total;
        total += (size_t)all->sizes[i];
        if (total > INT_MAX)
            return too_much();
    }
    all->bytes = malloc(total + 1);
    if (!all->bytes)
        return yk_out_of_memory();
    for (int i = 0; i < all->count; i++)
        all->texts[i] = all->bytes + all->offsets[i];
    return YOKE_SUCCESS;
}

yoke_status yk_mpi_gather(yoke_runtime *runtime, MPI_Comm communicator, yoke_status status,
                          const char *bytes, size_t size, yk_mpi_texts *all) {
    *all = (yk_mpi_texts){0};
    MPI_Comm_rank(communicator, &all->rank);
    MPI_Comm_size(communicator, &all->count);
    all->texts = (const char **)calloc((size_t)all->count, sizeof *all->texts);
    all->sizes = calloc((size_t)all->count, sizeof *all->sizes);
    all->offsets = calloc((size_t)all->count, sizeof *all->offsets);
    const bool allocated = all->texts && all->sizes && all->offsets;
    if (!status && !allocated)
        status = yk_out_of_memory();
    if (!status && size > INT_MAX)
        status = too_much();
    status = yoke_mpi_agree(runtime, communicator, status);
    if (status || !allocated)
        return status;
    const int own = (int)size;
    YK_TRY(yk_mpi_check(MPI_Allgather(&own, 1, MPI_INT, all->sizes, 1, MPI_INT, communicator),
                        "MPI_Allgather"));
    YK_TRY(yoke_mpi_agree(runtime, communicator, make_room(all)));
    return yk_mpi_check(MPI_Allgatherv(bytes, own, MPI_CHAR, all->bytes, all->sizes, all->offsets,
                                       MPI_CHAR, communicator),
                        "MPI_Allgatherv");
}

void yk_mpi_texts_free(yk_mpi_texts *all) {
    free((void *)all->texts);
    free(all->sizes);
    free(all->offsets);
    free(all->bytes);
}
