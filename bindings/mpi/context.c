/* A context's life, which the application, yoke_close or MPI_Finalize may end first. */
#include "job.h"

#include "core/base/options.h"

#include <stdlib.h>

static yoke_status create_registry(yoke_runtime *runtime, void **state) {
    (void)runtime;
    yk_mpi_registry *registry = calloc(1, sizeof *registry);
    if (!registry)
        return yk_out_of_memory();
    pthread_mutex_init(&registry->lock, NULL);
    *state = registry;
    return YOKE_SUCCESS;
}

static void destroy_registry(void *state) {
    yk_mpi_registry *registry = state;
    for (yoke_mpi *mpi = LIST_FIRST(&registry->contexts), *next = NULL; mpi; mpi = next) {
        next = LIST_NEXT(mpi, link);
        yoke_mpi_release(mpi);
    }
    pthread_mutex_destroy(&registry->lock);
    free(registry);
}

yoke_status yk_mpi_find_registry(yoke_runtime *runtime, yk_mpi_registry **registry) {
    static const char key = 0;
    void *state = NULL;
    YK_TRY(yoke_attachment(runtime, &key, create_registry, destroy_registry, &state));
    *registry = state;
    return YOKE_SUCCESS;
}

void yk_mpi_progress_all(yoke_runtime *runtime, uint64_t since_ns) {
    yk_mpi_registry *registry = NULL;
    if (!runtime || yk_mpi_find_registry(runtime, &registry))
        return;
    yoke_mpi *mpi = NULL;
    pthread_mutex_lock(&registry->lock);
    LIST_FOREACH (mpi, &registry->contexts, link) {
        if (pthread_equal(mpi->thread, pthread_self()) && mpi->connected &&
            !yk_mpi_poll(&mpi->traffic))
            yk_mpi_serve(&mpi->traffic, since_ns);
        if (pthread_equal(mpi->thread, pthread_self()) && mpi->job)
            yk_mpi_poll_votes(mpi->job);
    }
    pthread_mutex_unlock(&registry->lock);
}

yoke_status yk_mpi_check_context(const yoke_mpi *mpi) {
    if (!mpi)
        return yk_null_argument("mpi");
    if (!pthread_equal(mpi->thread, pthread_self()))
        return yoke_fail(YOKE_ERROR_STATE, "a yoke_mpi belongs to the thread that created it");
    return mpi->connected ? YOKE_SUCCESS : yoke_fail(YOKE_ERROR_STATE, "MPI is finalized");
}

static void free_communicators(yoke_mpi *mpi) {
    MPI_Comm *all[] = {&mpi->traffic.data, &mpi->traffic.loopback, &mpi->control};
    for (size_t i = 0; i < YK_COUNT(all); i++) {
        if (*all[i] != MPI_COMM_NULL)
            MPI_Comm_free(all[i]);
    }
}

/* MPI_Finalize deletes the attributes of MPI_COMM_SELF first, while MPI still works. */
static int disconnect(MPI_Comm self, int key, void *value, void *extra) {
    (void)self, (void)key, (void)extra;
    yoke_mpi *mpi = value;
    if (mpi->job)
        yk_mpi_job_end(mpi);
    yk_mpi_background_stop(&mpi->background);
    yk_mpi_drain(mpi);
    while (yk_mpi_poll(&mpi->traffic)) /* Early messages that no receive has asked for. */
        continue;
    mpi->connected = false;
    free_communicators(mpi);
    return MPI_SUCCESS;
}

void yoke_mpi_release(yoke_mpi *mpi) {
    if (!mpi)
        return;
    if (mpi->connected)
        MPI_Comm_delete_attr(MPI_COMM_SELF, mpi->finalize_key);
    if (mpi->registry) {
        pthread_mutex_lock(&mpi->registry->lock);
        LIST_REMOVE(mpi, link);
        pthread_mutex_unlock(&mpi->registry->lock);
    }
    yk_mpi_background_stop(&mpi->background);
    yoke_poller_remove(mpi->runtime, yk_mpi_poll, &mpi->traffic);
    yk_mpi_traffic_destroy(&mpi->traffic);
    yk_mpi_free_spares(mpi);
    yk_mpi_forget_targets(mpi);
    free(mpi->scratch);
    free(mpi);
}

/* Everything that can fail on one rank alone. */
static yoke_status prepare(yoke_queue *queue, const yoke_mpi_options *given, yoke_mpi **made) {
    yoke_mpi_options options;
    yk_mpi_registry *registry = NULL;
    if (!queue)
        return yoke_fail(YOKE_ERROR_ARGUMENT, "queue is NULL; the last error was: %s",
                         yoke_last_error());
    if (yoke_queue_rank_count(queue) > 1)
        return yoke_fail(
            YOKE_ERROR_ARGUMENT,
            "a job's queue sends its own messages; give yoke_mpi_create an ordinary one");
    YK_TRY(yk_options_read(given, &options, sizeof options, "yoke_mpi_options"));
    YK_TRY(yk_mpi_find_registry(yoke_queue_runtime(queue), &registry));
    yoke_mpi *mpi = calloc(1, sizeof *mpi);
    if (!mpi)
        return yk_out_of_memory();
    *made = mpi;
    mpi->runtime = yoke_queue_runtime(queue);
    mpi->queue = queue;
    mpi->thread = pthread_self();
    mpi->depth = options.depth ? options.depth : YOKE_MPI_DEFAULT_DEPTH;
    yk_mpi_traffic_init(&mpi->traffic, mpi->runtime);
    TAILQ_INIT(&mpi->active);
    TAILQ_INIT(&mpi->spare);
    mpi->registry = registry;
    pthread_mutex_lock(&registry->lock);
    LIST_INSERT_HEAD(&registry->contexts, mpi, link);
    pthread_mutex_unlock(&registry->lock);
    YK_TRY(yk_mpi_choose_transfer(mpi, options.transfer));
    YK_TRY(yk_mpi_check_communicator(MPI_COMM_SELF));
    YK_TRY(yk_mpi_background_start(&mpi->background, &mpi->traffic));
    return yoke_poller_add(mpi->runtime, yk_mpi_poll, &mpi->traffic);
}

static yoke_status duplicate(MPI_Comm communicator, MPI_Comm *copy) {
    MPI_Comm made = MPI_COMM_NULL;
    YK_TRY(yk_mpi_check(MPI_Comm_dup(communicator, &made), "MPI_Comm_dup"));
    MPI_Comm_set_errhandler(made, MPI_ERRORS_RETURN);
    *copy = made;
    return YOKE_SUCCESS;
}

static yoke_status watch_finalize(yoke_mpi *mpi) {
    YK_TRY(yk_mpi_check(
        MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, disconnect, &mpi->finalize_key, NULL),
        "MPI_Comm_create_keyval"));
    const int code = MPI_Comm_set_attr(MPI_COMM_SELF, mpi->finalize_key, mpi);
    int key = mpi->finalize_key;
    MPI_Comm_free_keyval(&key); /* It lasts as long as its attribute. */
    return yk_mpi_check(code, "MPI_Comm_set_attr");
}

static yoke_status make_communicators(yoke_mpi *mpi, MPI_Comm communicator) {
    mpi->traffic.data = mpi->traffic.loopback = mpi->control = MPI_COMM_NULL;
    YK_TRY(duplicate(communicator, &mpi->traffic.data));
    YK_TRY(duplicate(communicator, &mpi->control));
    YK_TRY(duplicate(MPI_COMM_SELF, &mpi->traffic.loopback));
    return watch_finalize(mpi);
}

static yoke_status connect_to(yoke_mpi *mpi, MPI_Comm communicator) {
    enum { LEAST_LARGEST_TAG = 32767 };
    int *largest_tag = NULL;
    int found = 0;
    MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, (void *)&largest_tag, &found);
    mpi->largest_tag = found ? *largest_tag : LEAST_LARGEST_TAG;
    MPI_Comm_rank(communicator, &mpi->rank);
    MPI_Comm_size(communicator, &mpi->size);
    const yoke_status status = make_communicators(mpi, communicator);
    if (status)
        free_communicators(mpi);
    else
        yk_mpi_background_wake(&mpi->background);
    mpi->connected = !status;
    return status;
}

yoke_status yoke_mpi_create(yoke_queue *queue, MPI_Comm communicator,
                            const yoke_mpi_options *options, yoke_mpi **mpi) {
    yoke_mpi *made = NULL;
    if (mpi)
        *mpi = NULL;
    yoke_status status = mpi ? prepare(queue, options, &made) : yk_null_argument("mpi");
    status = yoke_mpi_agree(made ? made->runtime : NULL, communicator, status);
    if (!status && made)
        status = connect_to(made, communicator);
    if (status)
        yoke_mpi_release(made);
    else if (mpi)
        *mpi = made;
    return status;
}

yoke_status yoke_mpi_create_f(yoke_queue *queue, int communicator, const yoke_mpi_options *options,
                              yoke_mpi **mpi) {
    if (mpi)
        *mpi = NULL;
    YK_TRY(yk_mpi_check_communicator(MPI_COMM_SELF));
    return yoke_mpi_create(queue, MPI_Comm_f2c(communicator), options, mpi);
}
