/* Giving every rank a few bytes that are scattered over all: a sum of words in which each byte is
 * zero on every rank but one. All merges have one size, so that ranks whose commands differ still
 * make matching calls. */
#include "job.h"
#include "submit.h"

#include <stdlib.h>
#include <string.h>

typedef struct merging {
    yoke_mpi *mpi;
    char *bytes;
    size_t *places; /* Of the wanted pieces among the bytes. */
    yoke_event **events;
    size_t count;
} merging;

/* Takes the events so far, and gives one that stands for them; NULL if there are none. */
static yoke_status join_events(merging *all, yoke_status status, yoke_event **joined) {
    if (all->count == 1) {
        *joined = all->events[--all->count];
    } else if (all->count) {
        const yoke_command_options after = {sizeof after, YOKE_COMMAND_UNORDERED,
                                            .wait = all->events, .wait_count = all->count,
                                            .event = joined};
        const yoke_status submitted = yk_mpi_submit_nothing(all->mpi, &after);
        status = status ? status : submitted;
    }
    while (all->count)
        yoke_event_release(all->events[--all->count]);
    return status;
}

static yoke_status fetch_known(merging *all, const yoke_piece *wanted, const yoke_piece *known,
                               size_t count, yk_mpi_request *request) {
    yoke_status status = YOKE_SUCCESS;
    for (const yoke_piece *piece = known; piece < known + count && !status; piece++) {
        const yoke_command_options own = {sizeof own, YOKE_COMMAND_UNORDERED,
                                          .event = &all->events[all->count]};
        char *to =
            all->bytes + all->places[piece->rank] + piece->offset - wanted[piece->rank].offset;
        status =
            yoke_read_async(all->mpi->queue, piece->buffer, piece->offset, to, piece->size, &own);
        all->count += !status;
    }
    return join_events(all, status, &request->fetched);
}

static yoke_status store_wanted(merging *all, const yoke_piece *wanted, size_t count,
                                yk_mpi_request *request) {
    yoke_status status = yoke_event_create(all->mpi->runtime, &request->arrived);
    for (size_t i = 0; i < count && !status; i++) {
        const yoke_command_options own = {sizeof own, YOKE_COMMAND_UNORDERED,
                                          .wait = &request->arrived, .wait_count = 1,
                                          .event = &all->events[all->count]};
        status = yoke_write_async(all->mpi->queue, wanted[i].buffer, wanted[i].offset,
                                  all->bytes + all->places[i], wanted[i].size, &own);
        all->count += !status;
    }
    return join_events(all, status, &request->stored);
}

static yoke_status submit_copies(yk_mpi_request *request, merging all, const yoke_piece *wanted,
                                 size_t wanted_count, const yoke_piece *known, size_t known_count) {
    all.places = calloc(wanted_count, sizeof *all.places);
    all.events = (yoke_event **)calloc(YK_MAX(wanted_count, known_count), sizeof(yoke_event *));
    yoke_status status = all.places && all.events ? YOKE_SUCCESS : yk_out_of_memory();
    for (size_t i = 1; all.places && i < wanted_count; i++)
        all.places[i] = all.places[i - 1] + wanted[i - 1].size;
    if (all.places && all.events)
        status = fetch_known(&all, wanted, known, known_count, request);
    if (all.places && all.events && !status)
        status = store_wanted(&all, wanted, wanted_count, request);
    free(all.places);
    free((void *)all.events);
    return status;
}

yoke_status yk_mpi_merge(void *data, const yoke_piece *wanted, size_t wanted_count,
                         const yoke_piece *known, size_t known_count) {
    const yk_mpi_job *job = data;
    yk_mpi_operation *made = NULL;
    YK_TRY(yk_mpi_recall(&job->ended));
    YK_TRY(yk_mpi_operation_begin(job->mpi, 1, job->merge_size + sizeof(uint64_t), 0, &made));
    made->type = YOKE_TYPE_ULONG;
    made->reduction = YOKE_SUM;
    yk_mpi_request *request = &made->requests[0];
    request->role = YK_MPI_REDUCE;
    request->message = (yoke_mpi_message){.size = job->merge_size, .peer = MPI_PROC_NULL};
    if (!made->doomed) {
        request->bytes = memset(made->staging, 0, job->merge_size);
        yk_mpi_doom(made, submit_copies(request, (merging){job->mpi, .bytes = request->bytes},
                                        wanted, wanted_count, known, known_count));
    }
    return yk_mpi_operation_commit(job->mpi, made, &(yoke_command_options){0});
}
