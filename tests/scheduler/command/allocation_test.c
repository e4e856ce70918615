/* Fails each allocation of a whole program in turn. The linker routes the library's calls here.
 * Jansson's own allocations are left out: its parser does not survive their failure. */
#include "node.h"

#include <errno.h>

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

enum { WORDS = 4000 };

static atomic_long countdown; /* The allocation that finds it at 1 fails. */

static bool fails_now(void) {
    const bool fails = atomic_fetch_sub(&countdown, 1) == 1;
    errno = fails ? ENOMEM : errno;
    return fails;
}

#define WRAP(type, name, parameters, arguments, failure)                                           \
    type __real_##name parameters;                                                                 \
    type __wrap_##name parameters;                                                                 \
    type __wrap_##name parameters {                                                                \
        return fails_now() ? (failure) : __real_##name arguments;                                  \
    }

/* NOLINTBEGIN(bugprone-macro-parentheses) */
WRAP(void *, malloc, (size_t size), (size), NULL)
WRAP(void *, calloc, (size_t count, size_t size), (count, size), NULL)
WRAP(void *, realloc, (void *old, size_t size), (old, size), NULL)
WRAP(void *, reallocarray, (void *old, size_t count, size_t size), (old, count, size), NULL)
WRAP(void *, aligned_alloc, (size_t alignment, size_t size), (alignment, size), NULL)
WRAP(int, posix_memalign, (void **at, size_t alignment, size_t size), (at, alignment, size), ENOMEM)
WRAP(char *, strdup, (const char *text), (text), NULL)
WRAP(char *, strndup, (const char *text, size_t size), (text, size), NULL)
WRAP(FILE *, open_memstream, (char **text, size_t *size), (text, size), NULL)
WRAP(int, vasprintf, (char **text, const char *format, va_list list), (text, format, list), -1)
WRAP(int, pthread_create,
     (pthread_t * thread, const pthread_attr_t *how, void *(*run)(void *), void *data),
     (thread, how, run, data), EAGAIN)
/* NOLINTEND(bugprone-macro-parentheses) */

int __wrap_asprintf(char **text, const char *format, ...);
int __wrap_asprintf(char **text, const char *format, ...) {
    va_list list;
    va_start(list, format);
    const int length = __wrap_vasprintf(text, format, list);
    va_end(list);
    return length;
}

static void add(const yoke_chunk *chunk, void *const *arguments, void *data) {
    (void)data;
    for (size_t i = chunk->begin[0]; i < chunk->end[0]; i++)
        ((uint32_t *)arguments[1])[i] += *(const uint32_t *)arguments[0];
}

static yoke_status add_on_host(void *const *arguments, void *data) {
    add(&(yoke_chunk){.end = {WORDS}}, arguments, data);
    return YOKE_SUCCESS;
}

static int make_kernel(yoke_runtime *runtime, const char *source, yoke_kernel **kernel) {
    yoke_program *program = NULL;
    if (!source)
        return yoke_kernel_create_function(runtime, "add", add, NULL, kernel);
    return yoke_program_create(runtime, source, NULL, &program) ||
           yoke_kernel_create(program, "add", kernel);
}

/* Adds 7 to every word in as many ways as there are. */
static int compute(yoke_runtime *runtime, const char *source, uint32_t *words) {
    const size_t size = WORDS * sizeof *words;
    yoke_queue *queue = NULL;
    yoke_kernel *kernel = NULL;
    yoke_buffer *buffer = NULL;
    yoke_buffer *copy = NULL;
    if (yoke_queue_create(runtime, "sim:*;host", NULL, &queue) ||
        make_kernel(runtime, source, &kernel) || yoke_buffer_create(runtime, size, &buffer) ||
        yoke_buffer_create(runtime, size, &copy))
        return 1;
    const yoke_argument arguments[] = {yoke_uint(1), yoke_sliced(yoke_updates(buffer), 4, 0)};
    const yoke_range range = yoke_range1(WORDS);
    yoke_device *first = yoke_queue_device(queue, 0);
    yoke_event *gate = NULL;
    yoke_recording *recording = NULL;
    yoke_hold *hold = NULL;
    void *pointer = NULL;
    const int failed =
        yoke_write(queue, buffer, 0, words, size) || yoke_event_create(runtime, &gate) ||
        yoke_launch(queue, kernel, range, arguments, 2, OPTIONS(.wait = &gate, .wait_count = 1)) ||
        yoke_launch(queue, kernel, range, arguments, 2, OPTIONS(.device = first)) ||
        yoke_launch(queue, kernel, range, arguments, 2,
                    OPTIONS(.device = yoke_queue_device(queue, 1))) ||
        yoke_event_complete(gate, YOKE_SUCCESS) ||
        yoke_host_task(queue, add_on_host, NULL, arguments, 2, NULL) ||
        yoke_buffer_resize(buffer, 2 * size) || yoke_record_begin(queue) ||
        yoke_launch(queue, kernel, range, arguments, 2, NULL) ||
        yoke_record_end(queue, &recording) || yoke_replay(recording, NULL) ||
        yoke_recording_set_argument(recording, 0, 0, yoke_uint(2)) ||
        yoke_replay(recording, NULL) || yoke_malloc(first, YOKE_POINTER_DEVICE, size, &pointer) ||
        yoke_copy(queue, yoke_at_pointer(pointer), yoke_in_buffer(buffer, 0), size, NULL) ||
        yoke_copy(queue, yoke_in_buffer(copy, 0), yoke_at_pointer(pointer), size, NULL) ||
        yoke_free(runtime, pointer) || yoke_acquire(queue, yoke_reads(copy), NULL, &hold);
    yoke_hold_release(hold);
    return failed || yoke_read(queue, copy, 0, words, size);
}

/* Returns whether the program got to its end without meeting the failure. */
static bool run_failing(long allocation, const yoke_options *options, const char *source,
                        size_t *errors) {
    static uint32_t words[WORDS];
    for (uint32_t i = 0; i < WORDS; i++)
        words[i] = i;
    yoke_fail(YOKE_SUCCESS, "%s", "");
    countdown = allocation;
    yoke_runtime *runtime = NULL;
    const bool failed = yoke_open(options, &runtime) || compute(runtime, source, words);
    yoke_close(runtime);
    const bool unmet = atomic_exchange(&countdown, 0) > 0;
    if (failed && (unmet || !*yoke_last_error()))
        fail_msg("allocation %ld: \"%s\"", allocation, yoke_last_error());
    for (uint32_t i = 0; i < WORDS && !failed; i++) {
        if (words[i] != i + 7)
            fail_msg("allocation %ld failed, and the result is silently wrong", allocation);
    }
    *errors += failed;
    return unmet;
}

static void fail_each(const char *source) {
    node sim;
    node_open(&sim, "{\"count\": 2, \"item_ns\": 1000, \"memory\": 49152}", NULL);
    char path[64];
    snprintf(path, sizeof path, "/proc/self/fd/%d", sim.description);
    const yoke_options options = {sizeof options, .sim_file = path};
    size_t errors = 0;
    assert_true(run_failing(INT32_MAX, &options, source, &errors));
    long allocation = 1;
    while (!run_failing(allocation, &options, source, &errors))
        allocation++;
    printf("# %ld allocations failed in turn, and %zu of them ended in an error\n", allocation - 1,
           errors);
    assert_true(errors > 100);
    assert_ok(node_close(&sim));
}

static void each_allocation_may_fail(void **state) {
    (void)state;
    fail_each(NULL);
}

static void each_allocation_may_fail_with_a_built_kernel(void **state) {
    (void)state;
    fail_each("#define AT(w) w[get_global_id(0)]\n"
              "kernel void add(uint value, global uint *words) { AT(words) += value; }");
}

/* With an argument, the slower of the two. */
int main(int count, char **words) {
    (void)words;
    const struct CMUnitTest quick[] = {cmocka_unit_test(each_allocation_may_fail)};
    const struct CMUnitTest slow[] = {
        cmocka_unit_test(each_allocation_may_fail_with_a_built_kernel)};

    return count > 1 ? cmocka_run_group_tests(slow, NULL, NULL)
                     : cmocka_run_group_tests(quick, NULL, NULL);
}
