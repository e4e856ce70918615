#include "ranks.h"

#include "tests/support/test.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/queue.h>

enum { MERGE_SIZE = 16 * MOST_RANKS };

typedef struct letter {
    STAILQ_ENTRY(letter) link;
    uint64_t label;
    size_t offset, size;
    char bytes[];
} letter;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t posted[MOST_RANKS];
static pthread_barrier_t barrier;
static STAILQ_HEAD(, letter) boxes[MOST_RANKS][MOST_RANKS]; /* By receiver and sender. */
static uint64_t board[MOST_RANKS][2];
static char merged[MERGE_SIZE];
static uint32_t flags;
static void (*work)(thread_rank *own);

static yoke_status exchange(void *data, uint64_t label, const yoke_piece *sends, size_t send_count,
                            const yoke_piece *receives, size_t receive_count) {
    thread_rank *own = data;
    for (const yoke_piece *piece = sends; piece < sends + send_count; piece++) {
        letter *sent = malloc(sizeof *sent + piece->size);
        *sent = (letter){.label = label, .offset = piece->offset, .size = piece->size};
        assert_ok(yoke_read(own->queue, piece->buffer, piece->offset, sent->bytes, piece->size));
        pthread_mutex_lock(&lock);
        STAILQ_INSERT_TAIL(&boxes[piece->rank][own->rank], sent, link);
        pthread_cond_signal(&posted[piece->rank]);
        pthread_mutex_unlock(&lock);
    }
    for (size_t i = 0; i < receive_count; i++) {
        const yoke_piece *piece = &receives[i];
        letter *got = NULL;
        pthread_mutex_lock(&lock);
        while (!(got = STAILQ_FIRST(&boxes[own->rank][piece->rank])))
            pthread_cond_wait(&posted[own->rank], &lock);
        STAILQ_REMOVE_HEAD(&boxes[own->rank][piece->rank], link);
        pthread_mutex_unlock(&lock);
        assert_true(got->label == label && got->offset == piece->offset &&
                    got->size == piece->size);
        assert_ok(yoke_write(own->queue, piece->buffer, piece->offset, got->bytes, piece->size));
        own->bytes_received += piece->size;
        free(got);
    }
    return YOKE_SUCCESS;
}

static size_t place_of(const yoke_piece *wanted, size_t index) {
    size_t place = 0;
    while (index-- > 0)
        place += wanted[index].size;
    return place;
}

static yoke_status merge(void *data, const yoke_piece *wanted, size_t wanted_count,
                         const yoke_piece *known, size_t known_count) {
    const thread_rank *own = data;
    size_t size = 0;
    for (size_t i = 0; i < known_count; i++) {
        const size_t place = place_of(wanted, (size_t)known[i].rank) + known[i].offset -
                             wanted[known[i].rank].offset;
        assert_ok(
            yoke_read(own->queue, known[i].buffer, known[i].offset, merged + place, known[i].size));
        size += known[i].size;
    }
    assert_int_equal(sum_over_ranks(own, size), place_of(wanted, wanted_count));
    for (size_t i = 0; i < wanted_count; i++)
        assert_ok(yoke_write(own->queue, wanted[i].buffer, wanted[i].offset,
                             merged + place_of(wanted, i), wanted[i].size));
    pthread_barrier_wait(&barrier);
    return YOKE_SUCCESS;
}

static yoke_status list(void *data, const uint64_t numbers[2], uint64_t *all) {
    const thread_rank *own = data;
    memcpy(board[own->rank], numbers, sizeof board[0]);
    pthread_barrier_wait(&barrier);
    memcpy(all, board, (size_t)own->ranks * sizeof board[0]);
    pthread_barrier_wait(&barrier);
    return YOKE_SUCCESS;
}

size_t sum_over_ranks(const thread_rank *own, size_t value) {
    uint64_t all[2 * MOST_RANKS];
    size_t sum = 0;
    list((void *)own, (uint64_t[]){value, 0}, all);
    for (size_t i = 0; i < (size_t)own->ranks; i++)
        sum += all[2 * i];
    return sum;
}

static void agree(void *data, yoke_event *outcome, yoke_event *done) {
    (void)data;
    yoke_event_complete(done, outcome ? yoke_event_wait(outcome) : YOKE_SUCCESS);
    yoke_event_release(outcome);
    yoke_event_release(done);
}

static void compare(void *data, uint64_t digest, bool failed, const char *note, yoke_event *done) {
    const thread_rank *own = data;
    if (failed || sum_over_ranks(own, digest) != digest * (uint64_t)own->ranks)
        fail_msg("rank %d %s", own->rank, note);
    agree(data, NULL, done);
}

static void hear(const char *code, const char *message, void *data) {
    (void)message;
    ((thread_rank *)data)->warnings += strcmp(code, "not_distributed") == 0;
}

static void *run_rank(void *data) {
    thread_rank *own = data;
    const yoke_options options = {sizeof options, flags, YOKE_TUNING_OFF, .on_warning = hear,
                                  .warning_data = own};
    const yoke_transport transport = {
        sizeof transport, own->rank, own->ranks, 1,     true, MERGE_SIZE, own,
        exchange,         merge,     compare,    agree, list};
    assert_ok(yoke_open(&options, &own->runtime));
    assert_ok(yoke_queue_create(own->runtime, "host", NULL, &own->queue));
    assert_ok(yoke_queue_join(own->queue, &transport));
    work(own);
    yoke_queue_begin_leave(own->queue);
    yoke_queue_leave(own->queue);
    assert_ok(yoke_close(own->runtime));
    return NULL;
}

void run_ranks(int ranks, uint32_t runtime_flags, void (*run)(thread_rank *own)) {
    thread_rank all[MOST_RANKS];
    pthread_t threads[MOST_RANKS];
    flags = runtime_flags;
    work = run;
    pthread_barrier_init(&barrier, NULL, (unsigned)ranks);
    for (int i = 0; i < ranks * ranks; i++)
        STAILQ_INIT(&boxes[i / ranks][i % ranks]);
    for (int i = 0; i < ranks; i++) {
        all[i] = (thread_rank){.rank = i, .ranks = ranks};
        pthread_cond_init(&posted[i], NULL);
    }
    for (int i = 0; i < ranks; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, run_rank, &all[i]), 0);
    for (int i = 0; i < ranks; i++)
        pthread_join(threads[i], NULL);
    for (int i = 0; i < ranks * ranks; i++)
        assert_true(STAILQ_EMPTY(&boxes[i / ranks][i % ranks]));
    for (int i = 0; i < ranks; i++)
        pthread_cond_destroy(&posted[i]);
    pthread_barrier_destroy(&barrier);
}
