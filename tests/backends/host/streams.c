/* The host backend through its interface, with C functions as kernels. */
#include "backends/host/thread_pool.h"
#include "core/backend.h"
#include "core/base/process.h"
#include "tests/support/test.h"

#include <dirent.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <time.h>

extern const yk_backend yk_host_backend;
static const yk_backend *const host = &yk_host_backend;

enum { THREADS = 3 };

typedef struct rig {
    yk_context *context;
    yk_stream *streams[2];
    yk_module *module;
    yk_function *function;
} rig;

static int set_up(void **state) {
    static rig made;
    yk_traits traits;
    made = (rig){0};
    setenv("YOKE_HOST_THREADS", "3", 1);
    *state = &made;
    return host->open(NULL, &made.context, &traits) ||
           host->stream_open(made.context, YK_STREAM_COMPUTE, NULL, &made.streams[0]) ||
           host->stream_open(made.context, YK_STREAM_COMPUTE, NULL, &made.streams[1]);
}

static int tear_down(void **state) {
    const rig *used = *state;
    host->stream_close(used->streams[0]);
    host->stream_close(used->streams[1]);
    if (used->module)
        host->unload(used->module);
    host->close(used->context);
    return 0;
}

static void load(rig *into, yoke_function function, void *data) {
    static char name[] = "function";
    static const yk_signature signature = {.name = name, .guarded = true};
    yk_function_image plain = {function, data};
    const yk_image image = {
        .language = YOKE_LANGUAGE_FUNCTION, .bytes = &plain, .size = sizeof plain};
    yk_function_limits limits;
    assert_ok(host->load(into->context, &image, &into->module));
    assert_ok(host->function(into->module, &signature, &into->function, &limits));
}

static void launch(const rig *on, int stream, size_t x, size_t y, size_t z, uint64_t value) {
    const yk_value argument = {.kind = YK_VALUE_BYTES, .size = sizeof value, .bytes = &value};
    const yk_launch what = {on->function, 3,         {x, y, z}, {0}, {x, y, z},
                            {0},          {1, 1, 1}, &argument, 1};
    assert_ok(host->launch(on->streams[stream], &what));
}

static void finish(const rig *on, int stream) {
    yk_mark *mark = NULL;
    assert_ok(host->mark(on->streams[stream], false, &mark));
    assert_ok(host->wait(mark));
    host->mark_release(mark);
}

static void nap_us(long microseconds) {
    nanosleep(&(struct timespec){.tv_nsec = microseconds * 1000}, NULL);
}

/* False if the count stays below `wanted` for 20 s. */
static bool reaches(const _Atomic unsigned *count, unsigned wanted) {
    const uint64_t deadline = yk_now_ns() + 20000000000U;
    while (*count < wanted && yk_now_ns() < deadline)
        nap_us(100);
    return *count >= wanted;
}

static int count_pool_threads(void) {
    DIR *tasks = opendir("/proc/self/task");
    assert_non_null(tasks);
    int count = 0;
    for (const struct dirent *task = NULL; tasks && (task = readdir(tasks));) {
        char text[300];
        snprintf(text, sizeof text, "/proc/self/task/%s/comm", task->d_name);
        FILE *file = fopen(text, "r");
        if (!file)
            continue;
        count += fgets(text, sizeof text, file) && !strcmp(text, "yoke-host\n");
        fclose(file);
    }
    if (tasks)
        closedir(tasks);
    return count;
}

static void note_cpus(const yoke_chunk *chunk, void *const *arguments, void *data) {
    (void)arguments;
    cpu_set_t mask;
    sched_getaffinity(0, sizeof mask, &mask);
    ((int *)data)[chunk->begin[0]] = CPU_COUNT(&mask);
}

static void threads_start_when_needed_and_inside_the_mask(void **state) {
    cpu_set_t before;
    cpu_set_t one;
    assert_int_equal(sched_getaffinity(0, sizeof before, &before), 0);
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    assert_int_equal(sched_setaffinity(0, sizeof one, &one), 0);
    int cpus[THREADS] = {0};
    load(*state, note_cpus, cpus);
    const int at_first = count_pool_threads();
    launch(*state, 0, 1, 1, 1, 0);
    const int after_one_item = count_pool_threads();
    launch(*state, 0, THREADS, 1, 1, 0);
    finish(*state, 0);
    sched_setaffinity(0, sizeof before, &before);
    assert_int_equal(at_first, 0);
    assert_int_equal(after_one_item, 1);
    assert_int_equal(count_pool_threads(), THREADS);
    assert_memory_equal(cpus, ((int[]){1, 1, 1}), sizeof cpus);
}

static void a_wrong_number_of_threads_is_named(void **state) {
    static const char *const values[] = {"0", "many", "-2", "5000"};
    (void)state;
    for (size_t i = 0; i < sizeof values / sizeof *values; i++) {
        unsigned size = 0;
        setenv("YOKE_HOST_THREADS", values[i], 1);
        assert_fails(yk_thread_pool_default_size(&size), YOKE_ERROR_ARGUMENT, "YOKE_HOST_THREADS");
    }
}

static void count_visits(const yoke_chunk *chunk, void *const *arguments, void *data) {
    (void)arguments;
    for (size_t z = chunk->begin[2]; z < chunk->end[2]; z++)
        for (size_t y = chunk->begin[1]; y < chunk->end[1]; y++)
            for (size_t x = chunk->begin[0]; x < chunk->end[0]; x++)
                ((char *)data)[(z * chunk->global_size[1] + y) * chunk->global_size[0] + x]++;
}

static void each_index_of_any_box_runs_once(void **state) {
    static char visits[60 * 60 * 60 + 1];
    load(*state, count_visits, visits);
    uint64_t seed = 1;
    for (int round = 0; round < 200; round++) {
        size_t size[3];
        for (int d = 0; d < 3; d++)
            size[d] = 1 + test_random(&seed) % (test_random(&seed) % 2 ? 60 : 3);
        const size_t items = size[0] * size[1] * size[2];
        memset(visits, 0, sizeof visits);
        launch(*state, round % 2, size[0], size[1], size[2], 0);
        finish(*state, round % 2);
        assert_int_equal(strspn(visits, "\1"), items);
        assert_int_equal(visits[items], 0);
    }
}

typedef struct ledger {
    _Atomic unsigned open;
    uint64_t hash;
} ledger;

static void fold_behind_gate(const yoke_chunk *chunk, void *const *arguments, void *data) {
    (void)chunk;
    ledger *book = data;
    const uint64_t value = *(const uint64_t *)arguments[0];
    if (!value)
        reaches(&book->open, 1);
    book->hash = book->hash * 31 + value;
}

static void a_long_backlog_blocks_nobody_and_keeps_its_order(void **state) {
    const rig *on = *state;
    ledger book = {0};
    uint64_t expected = 0;
    load(*state, fold_behind_gate, &book);
    for (uint64_t value = 0; value < 20000; value++) {
        launch(on, 0, 1, 1, 1, value);
        expected = expected * 31 + value;
    }
    yk_mark *mark = NULL;
    bool complete = true;
    assert_ok(host->mark(on->streams[0], false, &mark));
    assert_ok(host->poll(mark, &complete));
    assert_false(complete);
    host->mark_release(mark);
    book.open = 1;
    finish(on, 0);
    assert_int_equal(book.hash, expected);
}

/* Each mark is released, and so reused, while the other stream may still await it. */
static void streams_take_turns_through_marks(void **state) {
    const rig *on = *state;
    ledger book = {0};
    uint64_t expected = 0;
    load(*state, fold_behind_gate, &book);
    for (uint64_t value = 0; value < 1000; value++) {
        const int stream = (int)(value % 2);
        yk_mark *mark = NULL;
        launch(on, stream, 1, 1, 1, value);
        assert_ok(host->mark(on->streams[stream], value % 3 == 0, &mark));
        assert_ok(host->await(on->streams[1 - stream], mark));
        host->mark_release(mark);
        expected = expected * 31 + value;
        book.open = value >= 500;
    }
    finish(on, 0);
    assert_int_equal(book.hash, expected);
}

/* With the argument 1, the first index is slow and the others must run at the same time. */
static void meet(const yoke_chunk *chunk, void *const *arguments, void *data) {
    _Atomic unsigned *counts = data;
    if (!*(const uint64_t *)arguments[0])
        return;
    if (chunk->begin[0] == 0) {
        nap_us(1000);
        return;
    }
    counts[0]++;
    counts[1] += reaches(&counts[0], THREADS - 1);
}

static void a_few_heavy_items_are_shared_even_after_many_light_ones(void **state) {
    _Atomic unsigned counts[2] = {0, 0};
    load(*state, meet, counts);
    for (int i = 0; i < 500; i++)
        launch(*state, 0, THREADS, 1, 1, 0);
    launch(*state, 0, THREADS, 1, 1, 1);
    finish(*state, 0);
    assert_int_equal(counts[1], THREADS - 1);
}

typedef struct meeting {
    _Atomic unsigned arrived;
    pthread_t threads[THREADS];
} meeting;

/* No thread finishes, and so none relieves another, before all have begun. */
static void note_thread(const yoke_chunk *chunk, void *const *arguments, void *data) {
    meeting *place = data;
    place->threads[chunk->begin[0]] = pthread_self();
    place->arrived++;
    reaches(&place->arrived, THREADS * (unsigned)*(const uint64_t *)arguments[0]);
}

static void a_chunk_stays_on_its_thread(void **state) {
    meeting place = {0};
    pthread_t first[THREADS];
    load(*state, note_thread, &place);
    for (uint64_t round = 1; round <= 20; round++) {
        launch(*state, (int)(round % 2), THREADS, 1, 1, round);
        finish(*state, (int)(round % 2));
        if (round == 1)
            memcpy(first, place.threads, sizeof first);
        assert_memory_equal(place.threads, first, sizeof first);
    }
}

static void take_a_nap(const yoke_chunk *chunk, void *const *arguments, void *data) {
    (void)chunk;
    (void)data;
    nap_us((long)*(const uint64_t *)arguments[0]);
}

static void waiting_and_idle_threads_sleep_and_marks_time_the_work(void **state) {
    const rig *on = *state;
    yk_mark *marks[2];
    load(*state, take_a_nap, NULL);
    launch(on, 0, THREADS, 1, 1, 1);
    const clock_t start = clock();
    assert_ok(host->mark(on->streams[0], true, &marks[0]));
    launch(on, 0, 1, 1, 1, 200000);
    assert_ok(host->mark(on->streams[0], true, &marks[1]));
    assert_ok(host->wait(marks[1]));
    assert_in_range(clock() - start, 0, CLOCKS_PER_SEC / 20);
    uint64_t ns = 0;
    assert_ok(host->elapsed(marks[0], marks[1], &ns));
    assert_in_range(ns, 200000000, 20000000000);
    host->mark_release(marks[0]);
    host->mark_release(marks[1]);
}

static void a_large_strided_copy_is_cut_inside_rows(void **state) {
    enum { ROW = 1001, ROWS = 700, SLICES = 3, PITCH = 1024, SLICE = PITCH * ROWS + 5 };
    static char from[SLICE * SLICES];
    static char to[ROW * ROWS * SLICES + 1];
    const rig *on = *state;
    for (size_t i = 0; i < sizeof from; i++)
        from[i] = (char)(1 + i % 101);
    const yk_copy copy = {{{NULL, to, 0, YK_MEMORY_HOST}, NULL, ROW, (size_t)ROW * ROWS},
                          {{NULL, from, 3, YK_MEMORY_HOST}, NULL, PITCH, SLICE},
                          {ROW, ROWS, SLICES}};
    assert_ok(host->copy(on->streams[0], &copy));
    finish(on, 0);
    for (size_t row = 0; row < (size_t)ROWS * SLICES; row++)
        assert_memory_equal(to + row * ROW, from + 3 + row / ROWS * SLICE + row % ROWS * PITCH,
                            ROW);
    assert_int_equal(to[sizeof to - 1], 0);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

/* Fails unless the launches, one for each thread, are all running at one time. */
static void meet_all(const yoke_chunk *chunk, void *const *arguments, void *data) {
    (void)chunk;
    ++*(_Atomic unsigned *)data;
    *(bool *)arguments[0] = reaches(data, THREADS);
}

static void independent_small_launches_of_one_queue_run_at_once(void **state) {
    (void)state;
    _Atomic unsigned arrived = 0;
    yoke_runtime *runtime = NULL;
    yoke_queue *queue = NULL;
    yoke_kernel *kernel = NULL;
    yoke_buffer *buffers[THREADS];
    setenv("YOKE_HOST_THREADS", "3", 1);
    assert_ok(yoke_open(NULL, &runtime));
    assert_ok(yoke_queue_create(runtime, "host", NULL, &queue));
    assert_ok(
        yoke_kernel_create_function(runtime, "meet_all", meet_all, (void *)&arrived, &kernel));
    for (size_t i = 0; i < THREADS; i++) {
        assert_ok(yoke_buffer_create(runtime, sizeof(bool), &buffers[i]));
        assert_ok(YOKE_LAUNCH(queue, kernel, yoke_range1(1), yoke_overwrites(buffers[i])));
    }
    for (size_t i = 0; i < THREADS; i++) {
        bool met = false;
        assert_ok(yoke_read(queue, buffers[i], 0, &met, sizeof met));
        assert_true(met);
    }
    assert_ok(yoke_close(runtime));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(threads_start_when_needed_and_inside_the_mask),
        TEST(a_wrong_number_of_threads_is_named),
        TEST(each_index_of_any_box_runs_once),
        TEST(a_long_backlog_blocks_nobody_and_keeps_its_order),
        TEST(streams_take_turns_through_marks),
        TEST(a_few_heavy_items_are_shared_even_after_many_light_ones),
        TEST(a_chunk_stays_on_its_thread),
        TEST(waiting_and_idle_threads_sleep_and_marks_time_the_work),
        TEST(a_large_strided_copy_is_cut_inside_rows),
        cmocka_unit_test(independent_small_launches_of_one_queue_run_at_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
