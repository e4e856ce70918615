/* A job's queue: making it, carrying its messages, and leaving it. */
#include "job.h"

#include "core/base/array.h"
#include "core/base/options.h"

#include <sched.h>
#include <stdlib.h>
#include <xxhash.h>

/* A merge has room for a sum and its index from every rank. */
enum { SMALLEST_MERGE = 512, MERGED_BYTES_PER_RANK = 16 };

/* Messages of different commands have different tags, so they never pass for each other. */
static yoke_status exchange(void *data, uint64_t label, const yoke_piece *sends, size_t send_count,
                            const yoke_piece *receives, size_t receive_count) {
    yk_mpi_job *job = data;
    const int tag = (int)(label % ((uint64_t)job->mpi->largest_tag + 1));
    YK_TRY(yk_mpi_recall(&job->ended));
    YK_TRY(YK_RESERVE(job->messages, job->message_capacity, send_count + receive_count));
    for (size_t i = 0; i < send_count + receive_count; i++) {
        const yoke_piece *piece = i < send_count ? &sends[i] : &receives[i - send_count];
        job->messages[i] =
            (yoke_mpi_message){piece->buffer, piece->offset, piece->size, piece->rank, tag};
    }
    return yoke_mpi_exchange(job->mpi, job->messages, send_count, job->messages + send_count,
                             receive_count, NULL);
}

static yoke_status list(void *data, const uint64_t own[2], uint64_t *all) {
    const yk_mpi_job *job = data;
    return yk_mpi_check(
        MPI_Allgather(own, 2, MPI_UINT64_T, all, 2, MPI_UINT64_T, job->mpi->control),
        "MPI_Allgather");
}

static void begin_leave(yk_mpi_job *job) {
    if (job->leaving)
        return;
    job->leaving = true;
    job->mpi->thread = pthread_self();
    if (job->joined)
        yoke_queue_begin_leave(job->mpi->queue);
}

/* Another rank may be waiting in one of this process's other jobs. */
static void poll_jobs(yk_mpi_registry *registry) {
    yoke_mpi *each = NULL;
    pthread_mutex_lock(&registry->lock);
    LIST_FOREACH (each, &registry->contexts, link) {
        if (each->job && each->job->leaving) {
            yk_mpi_poll(&each->traffic);
            yk_mpi_poll_votes(each->job);
        }
    }
    pthread_mutex_unlock(&registry->lock);
}

void yk_mpi_job_end(yoke_mpi *mpi) {
    yk_mpi_job *job = mpi->job;
    if (!job->leaving) { /* The runtime or MPI ends, and so do the other jobs. */
        yoke_mpi *each = NULL;
        pthread_mutex_lock(&mpi->registry->lock);
        LIST_FOREACH (each, &mpi->registry->contexts, link) {
            if (each->job)
                begin_leave(each->job);
        }
        pthread_mutex_unlock(&mpi->registry->lock);
    }
    for (; !STAILQ_EMPTY(&job->votes); sched_yield())
        poll_jobs(mpi->registry);
    yk_mpi_drain(mpi);
    yk_mpi_roll_call_drain(job);
    yoke_poller_remove(mpi->runtime, yk_mpi_poll_votes, job);
    if (job->joined)
        yoke_queue_leave(mpi->queue);
    mpi->job = NULL;
    free(job->messages);
    free(job->spare_merge);
    free(job);
}

yoke_status yk_mpi_find_job(yoke_queue *queue, yoke_mpi **mpi) {
    yk_mpi_registry *registry = NULL;
    if (!queue)
        return yk_null_argument("queue");
    YK_TRY(yk_mpi_find_registry(yoke_queue_runtime(queue), &registry));
    pthread_mutex_lock(&registry->lock);
    LIST_FOREACH (*mpi, &registry->contexts, link) {
        if ((*mpi)->job && (*mpi)->queue == queue)
            break;
    }
    pthread_mutex_unlock(&registry->lock);
    if (!*mpi)
        return yoke_fail(YOKE_ERROR_ARGUMENT,
                         "the queue is not from yoke_mpi_queue_create, or MPI is finalized");
    return yk_mpi_check_context(*mpi);
}

/* The next job of these members that this thread has, from the newest on. */
static yoke_mpi *next_job(const yoke_mpi *after, int64_t members) {
    pthread_mutex_lock(&after->registry->lock);
    yoke_mpi *next = LIST_NEXT(after, link);
    while (next && !(next->job && next->job->members == members &&
                     pthread_equal(next->thread, pthread_self())))
        next = LIST_NEXT(next, link);
    pthread_mutex_unlock(&after->registry->lock);
    return next;
}

/* To release a queue waits for nobody, so its communicators go when the ranks next make one. */
static void end_abandoned_jobs(const yoke_mpi *made, int64_t members) {
    for (yoke_mpi *old = next_job(made, members), *next = NULL; old; old = next) {
        next = next_job(old, members);
        int abandoned = yoke_queue_is_abandoned(old->queue);
        if (MPI_Allreduce(MPI_IN_PLACE, &abandoned, 1, MPI_INT, MPI_MIN, made->control) ==
                MPI_SUCCESS &&
            abandoned) {
            begin_leave(old->job);
            yoke_mpi_release(old);
        }
    }
}

static int64_t kind_of(const yoke_device *device) {
    const yoke_device_properties *properties = yoke_device_get_properties(device);
    const uint64_t words[] = {properties->backend, properties->vendor, properties->type,
                              properties->max_compute_units, properties->local_mem_size};
    return (int64_t)(XXH3_64bits(words, sizeof words) >> 1);
}

/* The members are known by where each of them is in MPI_COMM_WORLD. */
static yoke_status describe_ranks(const yoke_mpi *mpi, int64_t *members, bool *uniform) {
    int places[2] = {mpi->rank, 0};
    MPI_Comm_rank(MPI_COMM_WORLD, &places[1]);
    const int64_t kind = kind_of(yoke_queue_device(mpi->queue, 0));
    int64_t kinds[2] = {kind, -kind};
    *members = (int64_t)XXH3_64bits(places, sizeof places);
    YK_TRY(
        yk_mpi_check(MPI_Allreduce(MPI_IN_PLACE, members, 1, MPI_INT64_T, MPI_BXOR, mpi->control),
                     "MPI_Allreduce"));
    YK_TRY(yk_mpi_check(MPI_Allreduce(MPI_IN_PLACE, kinds, 2, MPI_INT64_T, MPI_MAX, mpi->control),
                        "MPI_Allreduce"));
    *uniform = kinds[0] == -kinds[1];
    return YOKE_SUCCESS;
}

static yoke_status join(yoke_mpi *mpi) {
    int64_t members = 0;
    bool uniform = false;
    YK_TRY(describe_ranks(mpi, &members, &uniform));
    end_abandoned_jobs(mpi, members);
    /* A buffer's memory on a GPU may be mapped page by page, which MPI need not accept. */
    if (mpi->device)
        mpi->transfer = YOKE_MPI_TRANSFER_STAGED;
    yk_mpi_job *job = mpi->job = calloc(1, sizeof *job);
    if (!job)
        return yk_out_of_memory();
    job->mpi = mpi;
    job->members = members;
    job->merge_size = YK_MAX(MERGED_BYTES_PER_RANK * (size_t)mpi->size, SMALLEST_MERGE);
    STAILQ_INIT(&job->votes);
    job->spare_merge = calloc(1, job->merge_size + sizeof(uint64_t));
    if (!job->spare_merge)
        return yk_out_of_memory();
    YK_TRY(yoke_poller_add(mpi->runtime, yk_mpi_poll_votes, job));
    const yoke_transport transport = {.size = sizeof transport,
                                      .rank = mpi->rank,
                                      .rank_count = mpi->size,
                                      .members = (uint64_t)members,
                                      .uniform = uniform,
                                      .merge_size = job->merge_size,
                                      .data = job,
                                      .exchange = exchange,
                                      .merge = yk_mpi_merge,
                                      .compare = yk_mpi_compare,
                                      .agree = yk_mpi_agree_later,
                                      .list = list};
    return yoke_queue_join(mpi->queue, &transport);
}

/* Collective. Leaves this rank's failure to make its queue for yoke_mpi_create to find. */
static yoke_status create_local(yoke_runtime *runtime, MPI_Comm communicator, const char *selector,
                                const yoke_queue_options *given, yoke_queue **queue) {
    yoke_queue_options options = {0};
    yk_mpi_registry *registry = NULL;
    yoke_status status =
        runtime ? yk_options_read(given, &options, sizeof options, "yoke_queue_options")
                : yoke_fail(YOKE_ERROR_ARGUMENT, "runtime is NULL; the last error was: %s",
                            yoke_last_error());
    if (!status)
        status = yk_mpi_find_registry(runtime, &registry);
    YK_TRY(yoke_mpi_agree(runtime, communicator, status));
    int chosen = options.device_count || (!selector && registry && registry->bound);
    YK_TRY(yk_mpi_check(MPI_Allreduce(MPI_IN_PLACE, &chosen, 1, MPI_INT, MPI_MAX, communicator),
                        "MPI_Allreduce"));
    options.size = sizeof options;
    if (!chosen) {
        const yoke_bind_options wishes = {.size = sizeof wishes, .selector = selector};
        const yoke_binding *binding = NULL;
        YK_TRY(yoke_mpi_bind(runtime, communicator, &wishes, &binding));
        options.devices = binding->devices;
        options.device_count = binding->device_count;
        selector = NULL;
    }
    return yoke_mpi_agree(runtime, communicator,
                          yoke_queue_create(runtime, selector, &options, queue));
}

yoke_status yoke_mpi_queue_create(yoke_runtime *runtime, MPI_Comm communicator,
                                  const char *selector, const yoke_queue_options *options,
                                  yoke_queue **queue) {
    yoke_queue *made = NULL;
    yoke_mpi *mpi = NULL;
    if (queue)
        *queue = NULL;
    yoke_status status =
        yoke_mpi_agree(runtime, communicator, queue ? YOKE_SUCCESS : yk_null_argument("queue"));
    if (!status)
        status = create_local(runtime, communicator, selector, options, &made);
    if (!status)
        status = yoke_mpi_create(made, communicator, NULL, &mpi);
    if (mpi) {
        const yoke_status joined = join(mpi);
        status = yoke_mpi_agree(runtime, communicator, joined);
        if (mpi->job) {
            mpi->job->joined = !joined;
            mpi->job->leaving = status; /* Not every rank would come to a last comparison. */
        }
    }
    if (status) {
        yoke_mpi_release(mpi);
        yoke_queue_release(made);
    } else if (queue) {
        *queue = made;
    }
    return status;
}

yoke_status yoke_mpi_queue_create_f(yoke_runtime *runtime, int communicator, const char *selector,
                                    const yoke_queue_options *options, yoke_queue **queue) {
    if (queue)
        *queue = NULL;
    YK_TRY(yk_mpi_check_communicator(MPI_COMM_SELF));
    return yoke_mpi_queue_create(runtime, MPI_Comm_f2c(communicator), selector, options, queue);
}
