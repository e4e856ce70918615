/* soak_test COMMANDS: that many commands from eight threads must not make memory grow. */
#include "node.h"

#include <malloc.h>
#include <pthread.h>
#include <stdlib.h>

enum { THREADS = 8, ROUNDS = 10, COMMANDS_PER_TURN = 20, WORDS = 16 };

static size_t commands;

typedef struct submitter {
    const node *sim;
    yoke_queue *queue;
    yoke_buffer *counts;
    uint32_t turns;
    bool failed;
} submitter;

static yoke_status look(void *const *arguments, void *data) {
    (void)data;
    return *(const uint32_t *)arguments[0] % 16 ? YOKE_ERROR_TASK : YOKE_SUCCESS;
}

static bool take_turn(submitter *own) {
    yoke_buffer *scratch = NULL;
    yoke_event *event = NULL;
    bool failed = yoke_buffer_create(own->sim->runtime, WORDS * 4, &scratch);
    for (int i = 0; i < 16 && !failed; i++)
        failed =
            node_add(own->sim, own->queue, own->counts, 1, i ? NULL : OPTIONS(.event = &event));
    failed = failed || yoke_write(own->queue, scratch, 0, &own->turns, 4) ||
             node_add(own->sim, own->queue, scratch, 1, OPTIONS(.wait = &event, .wait_count = 1)) ||
             yoke_copy(own->queue, yoke_in_buffer(scratch, 0), yoke_in_buffer(own->counts, 0), 4,
                       NULL) ||
             (own->turns % 64 ? node_add(own->sim, own->queue, scratch, 1, NULL)
                              : yoke_host_task(own->queue, look, NULL,
                                               (yoke_argument[]){yoke_reads(scratch)}, 1, NULL));
    yoke_event_release(event);
    yoke_buffer_release(scratch);
    own->turns++;
    return !failed;
}

static void *submit(void *data) {
    submitter *own = data;
    for (size_t turn = 0; turn < commands / ROUNDS / THREADS / COMMANDS_PER_TURN && !own->failed;
         turn++)
        own->failed = !take_turn(own);
    own->failed = own->failed || yoke_queue_wait(own->queue);
    return NULL;
}

static size_t resident_pages(void) {
    char line[128] = "";
    FILE *file = fopen("/proc/self/statm", "re");
    assert_non_null(fgets(line, sizeof line, file));
    fclose(file);
    return strtoull(strchr(line, ' '), NULL, 10);
}

static void memory_stays_flat(void **state) {
    (void)state;
    node sim;
    node_open(&sim, "{\"count\": 2}", NULL);
    yoke_queue *host = NULL;
    assert_ok(yoke_queue_create(sim.runtime, "host", NULL, &host));
    submitter submitters[THREADS];
    for (size_t i = 0; i < THREADS; i++) {
        yoke_queue *queue = i % 4 == 0 ? sim.queue : i % 4 == 1 ? node_queue(&sim, i / 4) : host;
        submitters[i] = (submitter){&sim, queue, node_words(queue, WORDS, 0), 0, false};
    }
    size_t settled = 0;
    for (size_t round = 0; round < ROUNDS; round++) {
        pthread_t threads[THREADS];
        for (size_t i = 0; i < THREADS; i++)
            assert_int_equal(pthread_create(&threads[i], NULL, submit, &submitters[i]), 0);
        for (size_t i = 0; i < THREADS; i++)
            pthread_join(threads[i], NULL);
        settled = round == 2 ? resident_pages() : settled;
    }
    printf("# resident pages: %zu after 30%% of the commands, %zu after all\n", settled,
           resident_pages());
    for (size_t i = 0; i < THREADS; i++) {
        assert_false(submitters[i].failed);
        assert_words(host, submitters[i].counts, 16 * submitters[i].turns);
    }
    /* Even one byte kept for each of ten million commands would exceed this. */
    assert_true(resident_pages() < settled + 1024);
    assert_ok(node_close(&sim));
}

int main(int count, char **words) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(memory_stays_flat)};
    /* Else what one thread frees stays resident in its arena while another's grows. */
    mallopt(M_ARENA_MAX, 1);
    commands = count > 1 ? strtoull(words[1], NULL, 10) : 10000000;
    return cmocka_run_group_tests(tests, NULL, NULL);
}
