/* contract SELECTOR [WORD...]: what core/backend.h promises of streams, graphs and virtual memory,
 * on the first device that matches, and on the second as its peer. Each word names something that
 * the device must have, so that a test cannot pass by being skipped: streams, graphs, pages. */
#include "core/base/error.h"
#include "core/device/device.h"
#include "core/program/kernel.h"
#include "tests/support/test.h"

#include <stdlib.h>

enum { COUNT = 1024, SIZE = COUNT * sizeof(uint32_t), MOST_STREAMS = 16 };

static char **words;
static yoke_runtime *runtime;
static yoke_device *devices[2];
static const yk_backend *backend;
static yk_context *context;
static const yk_traits *traits;
static yk_stream *stream;

static const char source[] =
    "kernel void scale(global uint *x, uint factor, uint addend, uint at) {"
    "    x[at + get_global_id(0)] = x[at + get_global_id(0)] * factor + addend;"
    "}";

static int open_device(void **state) {
    (void)state;
    size_t count = 0;
    devices[1] = NULL;
    assert_ok(yoke_open(NULL, &runtime));
    assert_ok(yoke_select(runtime, words[0], devices, 2, &count));
    assert_ok(yk_device_open(devices[0]));
    backend = devices[0]->backend;
    context = devices[0]->context;
    traits = &devices[0]->traits;
    assert_ok(backend->stream_open(context, YK_STREAM_COMPUTE, NULL, &stream));
    return 0;
}

static int close_device(void **state) {
    (void)state;
    backend->stream_close(stream);
    return (int)yoke_close(runtime);
}

static void need(bool present, const char *word) {
    for (char **required = words + 1; !present && *required; required++)
        assert_string_not_equal(*required, word);
    if (!present)
        skip_because("%s has no %s", devices[0]->id, word);
}

static yk_mark *add_mark(yk_stream *on, bool timed) {
    yk_mark *mark = NULL;
    assert_ok(backend->mark(on, timed, &mark));
    return mark;
}

static void finish(yk_stream *on) {
    yk_mark *mark = add_mark(on, false);
    assert_ok(backend->wait(mark));
    backend->mark_release(mark);
}

static yk_memory allocate(size_t size) {
    yk_memory memory;
    assert_ok(backend->alloc(context, YK_MEMORY_BUFFER, size, &memory));
    return memory;
}

static yk_memory at(yk_memory memory, size_t offset) {
    memory.offset += offset;
    return memory;
}

static yk_copy copy_of(yk_memory to, yk_memory from, size_t size) {
    return (yk_copy){{to, context, size, size}, {from, context, size, size}, {size, 1, 1}};
}

static void fill(yk_stream *on, yk_memory to, size_t size, uint32_t word) {
    assert_ok(backend->fill(on, &(yk_fill){to, size, &word, sizeof word}));
}

static void read_words(yk_memory from, size_t size, uint32_t *found) {
    yk_memory landing = {.address = (char *)found, .kind = YK_MEMORY_HOST};
    if (!traits->direct_copies)
        assert_ok(backend->alloc(context, YK_MEMORY_PINNED, size, &landing));
    yk_copy copy = copy_of(landing, from, size);
    copy.to.owner = traits->direct_copies ? NULL : context;
    assert_ok(backend->copy(stream, &copy));
    finish(stream);
    if (!traits->direct_copies) {
        memcpy(found, landing.address, size);
        backend->free(context, landing);
    }
}

static void assert_all(yk_memory memory, uint32_t expected) {
    uint32_t found[COUNT];
    read_words(memory, SIZE, found);
    for (size_t i = 0; i < COUNT; i++)
        assert_int_equal(found[i], expected);
}

typedef struct scaling {
    _Alignas(16) uint32_t numbers[3][4];
    yk_value values[4];
} scaling;

/* A launch over COUNT words from word `first`, which points into `storage`. */
static yk_launch scale(scaling *storage, yk_memory memory, uint32_t factor, uint32_t addend,
                       uint32_t first) {
    yoke_program *program = NULL;
    yoke_kernel *kernel = NULL;
    const yk_variant *variant = NULL;
    assert_ok(yoke_program_create(runtime, source, NULL, &program));
    assert_ok(yoke_kernel_create(program, "scale", &kernel));
    assert_ok(yk_kernel_variant(kernel, devices[0], &variant));
    *storage = (scaling){{{factor}, {addend}, {first}},
                         {{YK_VALUE_MEMORY, first * sizeof first + SIZE, .memory = memory}}};
    for (size_t i = 0; i < YK_COUNT(storage->numbers); i++)
        storage->values[i + 1] = (yk_value){.size = sizeof first, .bytes = storage->numbers[i]};
    return (yk_launch){.function = variant->function,
                       .dimensions = 1,
                       .count = {COUNT, 1, 1},
                       .global = {COUNT, 1, 1},
                       .group = {64, 1, 1},
                       .values = storage->values,
                       .value_count = YK_COUNT(storage->values)};
}

static void a_value_is_handed_through_every_stream(void **state) {
    (void)state;
    need(traits->streams > 1, "streams");
    const size_t count = YK_MIN(traits->streams, MOST_STREAMS);
    const yk_memory slots = allocate((count + 1) * SIZE);
    yk_stream *others[MOST_STREAMS];
    yk_mark *marks[MOST_STREAMS + 1];
    fill(stream, slots, (count + 1) * SIZE, 1);
    fill(stream, slots, SIZE, 7);
    marks[0] = add_mark(stream, true);
    for (size_t i = 0; i < count; i++) {
        const yk_copy copy = copy_of(at(slots, (i + 1) * SIZE), at(slots, i * SIZE), SIZE);
        assert_ok(backend->stream_open(context, YK_STREAM_COMPUTE, NULL, &others[i]));
        assert_ok(backend->await(others[i], marks[i]));
        assert_ok(backend->copy(others[i], &copy));
        marks[i + 1] = add_mark(others[i], true);
    }
    assert_ok(backend->await(stream, marks[count]));
    assert_all(at(slots, count * SIZE), 7);

    uint64_t forward_ns = 0;
    uint64_t backward_ns = 1;
    assert_ok(backend->elapsed(marks[0], marks[count], &forward_ns));
    assert_ok(backend->elapsed(marks[count], marks[0], &backward_ns));
    assert_in_range(forward_ns, 1, 60000000000U);
    assert_int_equal(backward_ns, 0);
    for (size_t i = 0; i <= count; i++)
        backend->mark_release(marks[i]);
    for (size_t i = 0; i < count; i++)
        backend->stream_close(others[i]);
    backend->free(context, slots);
}

/* NULL if the driver refuses it. */
static yk_graph *create_graph(const yk_graph_node *nodes, size_t count) {
    yk_graph *graph = NULL;
    const yoke_status status = backend->graph_create
                                   ? backend->graph_create(context, nodes, count, &graph)
                                   : YOKE_ERROR_UNSUPPORTED;
    assert_ok(status == YOKE_ERROR_UNSUPPORTED ? YOKE_SUCCESS : status);
    return graph;
}

static void need_graphs(void) {
    const yk_memory memory = allocate(SIZE);
    yk_graph *graph =
        create_graph(&(yk_graph_node){YK_WORK_FILL, .fill = {memory, SIZE, "x", 1}}, 1);
    if (graph)
        backend->graph_destroy(graph);
    backend->free(context, memory);
    need(graph, "graphs");
}

static void a_graph_runs_branches_of_launches_copies_and_fills(void **state) {
    (void)state;
    need_graphs();
    const yk_memory left = allocate(SIZE);
    const yk_memory right = allocate(SIZE);
    const uint32_t pattern[] = {1, 2, 3, 4};
    scaling storage[3];
    yk_graph_node nodes[] = {
        {YK_WORK_FILL, .fill = {left, SIZE, pattern, sizeof pattern}},
        {YK_WORK_COPY, .copy = copy_of(right, left, SIZE), (uint32_t[]){0}, 1},
        {YK_WORK_LAUNCH, .launch = scale(&storage[0], left, 10, 1, 0), (uint32_t[]){1}, 1},
        {YK_WORK_LAUNCH, .launch = scale(&storage[1], right, 100, 2, 0), (uint32_t[]){1}, 1},
        /* The even words of `right` replace those of `left`. */
        {YK_WORK_COPY,
         .copy = {{left, context, 8, SIZE}, {right, context, 8, SIZE}, {4, COUNT / 2, 1}},
         (uint32_t[]){3, 2}, 2}};
    yk_graph *graph = create_graph(nodes, YK_COUNT(nodes));
    assert_non_null(graph);
    memset(storage, 0, sizeof storage);
    for (uint32_t factor = 10; factor <= (backend->graph_update ? 20 : 10); factor += 10) {
        uint32_t found[COUNT];
        fill(stream, left, SIZE, 0);
        assert_ok(backend->graph_launch(stream, graph));
        const yk_launch next = scale(&storage[2], left, factor + 10, 1, 0);
        if (backend->graph_update)
            assert_ok(backend->graph_update(graph, 2, &next));
        read_words(left, SIZE, found);
        for (size_t i = 0; i < COUNT; i++)
            assert_int_equal(found[i],
                             i % 2 ? pattern[i % 4] * factor + 1 : pattern[i % 4] * 100 + 2);
    }
    backend->graph_destroy(graph);
    backend->free(context, left);
    backend->free(context, right);
}

static void a_graph_fills_with_every_pattern_and_copies_a_box(void **state) {
    (void)state;
    need_graphs();
    const yk_memory from = allocate(SIZE);
    const yk_memory to = allocate(SIZE);
    unsigned char pattern[YOKE_MAX_PATTERN_SIZE];
    for (size_t i = 0; i < sizeof pattern; i++)
        pattern[i] = (unsigned char)(i + 1);
    for (size_t period = 1; period <= sizeof pattern; period *= 2) {
        const yk_graph_node nodes[] = {
            {YK_WORK_FILL, .fill = {to, SIZE, "", 1}},
            {YK_WORK_FILL, .fill = {from, SIZE, pattern, period}},
            {YK_WORK_COPY, .copy = {{to, context, 32, 256}, {from, context, 64, 1024}, {24, 5, 3}},
             (uint32_t[]){0, 1}, 2}};
        uint32_t found[COUNT];
        yk_graph *graph = create_graph(nodes, YK_COUNT(nodes));
        assert_non_null(graph);
        assert_ok(backend->graph_launch(stream, graph));
        read_words(to, SIZE, found);
        for (size_t i = 0; i < SIZE; i++) {
            const size_t row = i % 256 / 32;
            const bool copied = i % 32 < 24 && row < 5 && i / 256 < 3;
            assert_int_equal(((unsigned char *)found)[i],
                             copied ? pattern[(row * 64 + i % 32) % period] : 0);
        }
        backend->graph_destroy(graph);
    }
    backend->free(context, from);
    backend->free(context, to);
}

static yk_backing *back(yk_context *owner, yk_memory range, size_t first_page, size_t pages) {
    yk_backing *backing = NULL;
    assert_ok(backend->back(owner, at(range, first_page * traits->page_size),
                            pages * traits->page_size, &backing));
    return backing;
}

static void work_spans_backings_in_a_range_larger_than_the_device(void **state) {
    (void)state;
    need(traits->page_size, "pages");
    const size_t page = traits->page_size;
    const size_t size = (size_t)256 << 30;
    const size_t last = size / page - 1;
    yk_memory range;
    assert_ok(backend->reserve(context, size, &range));
    yk_backing *backings[] = {back(context, range, 3, 1), back(context, range, 4, 2),
                              back(context, range, last, 1), back(context, range, 0, 2)};
    const yk_memory seam = at(range, 4 * page - SIZE / 2);
    const yk_copy copy = copy_of(at(range, size - SIZE), seam, SIZE);
    fill(stream, range, 2 * page, 4);
    fill(stream, at(range, 3 * page), 3 * page, 5);
    assert_ok(backend->copy(stream, &copy));
    assert_all(range, 4);
    assert_all(copy.to.memory, 5);

    fill(stream, seam, SIZE, 6);
    backend->unback(context, backings[3]);
    backend->unback(context, backings[2]);
    backings[2] = back(context, range, last - 1, 2);
    assert_ok(backend->copy(stream, &copy));
    assert_all(copy.to.memory, 6);
    for (size_t i = 0; i < 3; i++)
        backend->unback(context, backings[i]);
    backend->unreserve(context, range, size);
}

static void a_kernel_keeps_its_indices_where_only_its_part_is_backed(void **state) {
    (void)state;
    need(traits->page_size, "pages");
    need(backend->id != YOKE_BACKEND_LEVEL_ZERO || getenv("STAND_IN_POCL") ||
             !getenv("ZE_ENABLE_ALT_DRIVERS"),
         "PoCL behind its stand-in");
    const size_t page = traits->page_size;
    yk_memory range;
    scaling storage;
    assert_ok(backend->reserve(context, 8 * page, &range));
    yk_backing *backings[] = {back(context, range, 5, 1), back(context, range, 6, 1)};
    const yk_memory seam = at(range, 6 * page - SIZE / 2);
    const yk_launch launch = scale(&storage, range, 3, 1, (uint32_t)(seam.offset / 4));
    fill(stream, seam, SIZE, 5);
    assert_ok(backend->launch(stream, &launch));
    assert_all(seam, 16);
    backend->unback(context, backings[0]);
    backend->unback(context, backings[1]);
    backend->unreserve(context, range, 8 * page);
}

static void a_backing_that_does_not_fit_is_refused_and_leaves_nothing(void **state) {
    (void)state;
    need(traits->page_size, "pages");
    need(!traits->host_memory, "memory of its own");
    const size_t page = traits->page_size;
    const size_t memory = yoke_device_get_properties(devices[0])->global_mem_size;
    const size_t size = (memory / page + 2) * page;
    yk_memory range;
    yk_backing *backing = NULL;
    assert_ok(backend->reserve(context, size, &range));
    assert_int_equal(backend->back(context, range, size, &backing), YOKE_ERROR_OUT_OF_MEMORY);
    backing = back(context, range, 0, 4);
    fill(stream, at(range, page), SIZE, 9);
    assert_all(at(range, page), 9);
    backend->unback(context, backing);
    backend->unreserve(context, range, size);
}

static void a_peer_reads_backings_made_before_and_after_it_became_one(void **state) {
    (void)state;
    need(traits->page_size, "pages");
    need(devices[1] && backend->peer, "second device");
    assert_ok(yk_device_open(devices[1]));
    const size_t page = traits->page_size;
    yk_context *other = devices[1]->context;
    yk_stream *other_stream = NULL;
    yk_memory range;
    assert_ok(backend->reserve(other, 4 * page, &range));
    yk_backing *backings[2] = {back(other, range, 1, 1)};
    const bool peers = backend->peer(context, other);
    backings[1] = back(other, range, 2, 1);
    const yk_memory landing = allocate(SIZE);
    yk_copy copy = copy_of(landing, at(range, 2 * page - SIZE / 2), SIZE);
    copy.from.owner = other;
    assert_ok(backend->stream_open(other, YK_STREAM_COMPUTE, NULL, &other_stream));
    fill(other_stream, copy.from.memory, SIZE, 8);
    backend->stream_close(other_stream);
    if (peers) {
        assert_ok(backend->copy(stream, &copy));
        assert_all(landing, 8);
    }
    backend->free(context, landing);
    backend->unback(other, backings[0]);
    backend->unback(other, backings[1]);
    backend->unreserve(other, range, 4 * page);
    need(peers, "peers");
}

static bool has_device(void) {
    size_t count = 0;
    const bool found =
        !yoke_open(NULL, &runtime) && !yoke_select(runtime, words[0], NULL, 0, &count);
    if (!found)
        printf("# %s: %s\n", words[1] ? "failed" : "skipped", yoke_last_error());
    yoke_close(runtime);
    return found;
}

#define DEVICE_TEST(name) cmocka_unit_test_setup_teardown(name, open_device, close_device)

int main(int argc, char **argv) {
    words = argv + 1;
    if (argc < 2 || !has_device())
        return argc == 2 ? 77 : 1;
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(a_value_is_handed_through_every_stream),
        DEVICE_TEST(a_graph_runs_branches_of_launches_copies_and_fills),
        DEVICE_TEST(a_graph_fills_with_every_pattern_and_copies_a_box),
        DEVICE_TEST(work_spans_backings_in_a_range_larger_than_the_device),
        DEVICE_TEST(a_kernel_keeps_its_indices_where_only_its_part_is_backed),
        DEVICE_TEST(a_backing_that_does_not_fit_is_refused_and_leaves_nothing),
        DEVICE_TEST(a_peer_reads_backings_made_before_and_after_it_became_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
