/* Every rank's devices as targets. A rank sends their JSON texts, each ended by a NUL. */
#include "gather.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void yk_mpi_forget_targets(yoke_mpi *mpi) {
    for (size_t i = 0; i < mpi->target_count; i++)
        yoke_target_release((yoke_target *)mpi->targets[i].target);
    free(mpi->targets);
    mpi->targets = NULL;
    mpi->target_count = 0;
}

static yoke_status write_own(const yoke_queue *queue, char **bytes, size_t *size) {
    FILE *stream = open_memstream(bytes, size);
    if (!stream)
        return yk_out_of_memory();
    yoke_status status = YOKE_SUCCESS;
    for (size_t i = 0; i < yoke_queue_device_count(queue) && !status; i++) {
        char *text = NULL;
        status = yoke_target_to_json(yoke_device_target(yoke_queue_device(queue, i)), &text);
        if (!status && fwrite(text, strlen(text) + 1, 1, stream) != 1)
            status = yk_out_of_memory();
        free(text);
    }
    return (fclose(stream) || !*bytes) && !status ? yk_out_of_memory() : status;
}

static yoke_status read_all(yoke_mpi *mpi, const yk_mpi_texts *all) {
    size_t count = 0;
    for (int rank = 0; rank < all->count; rank++) {
        for (int i = 0; i < all->sizes[rank]; i++)
            count += all->texts[rank][i] == '\0';
    }
    mpi->targets = calloc(count + 1, sizeof *mpi->targets);
    if (!mpi->targets)
        return yk_out_of_memory();
    for (int rank = 0; rank < all->count; rank++) {
        for (const char *text = all->texts[rank]; text < all->texts[rank] + all->sizes[rank];
             text += strlen(text) + 1) {
            yoke_target *target = NULL;
            YK_TRY(yoke_target_from_json(text, &target));
            mpi->targets[mpi->target_count++] = (yoke_mpi_target){rank, target};
        }
    }
    return YOKE_SUCCESS;
}

yoke_status yoke_mpi_gather_targets(yoke_mpi *mpi, const yoke_mpi_target **targets, size_t *count) {
    YK_TRY(yk_mpi_check_context(mpi));
    yk_mpi_forget_targets(mpi);
    char *bytes = NULL;
    size_t size = 0;
    yk_mpi_texts all;
    yoke_status status = targets && count
                             ? write_own(mpi->queue, &bytes, &size)
                             : yoke_fail(YOKE_ERROR_ARGUMENT, "targets or count is NULL");
    status = yk_mpi_gather(mpi->runtime, mpi->control, status, bytes, size, &all);
    if (!status)
        status = yoke_mpi_agree(mpi->runtime, mpi->control, read_all(mpi, &all));
    yk_mpi_texts_free(&all);
    free(bytes);
    if (status)
        yk_mpi_forget_targets(mpi);
    if (targets && count) {
        *targets = mpi->targets;
        *count = mpi->target_count;
    }
    return status;
}
