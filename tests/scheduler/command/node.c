#include "node.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static void add(const yoke_chunk *chunk, void *const *arguments, void *data) {
    (void)data;
    for (size_t i = chunk->begin[0]; i < chunk->end[0]; i++)
        ((uint32_t *)arguments[1])[i] += *(const uint32_t *)arguments[0];
}

static void blur(const yoke_chunk *chunk, void *const *arguments, void *data) {
    (void)data;
    const uint32_t *from = arguments[0];
    for (size_t i = chunk->begin[0]; i < chunk->end[0]; i++)
        ((uint32_t *)arguments[1])[i] = from[i - 1] + from[i] + from[i + 1];
}

static void hear(const char *code, const char *message, void *data) {
    node *opened = data;
    opened->warnings++;
    snprintf(opened->warning, sizeof opened->warning, "%s: %s", code, message);
}

void node_open(node *opened, const char *devices, const yoke_options *given) {
    *opened = (node){.description = memfd_create("node", MFD_CLOEXEC)};
    assert_true(dprintf(opened->description, "{\"format\": 1, \"devices\": [%s]}", devices) > 0);
    char path[64];
    snprintf(path, sizeof path, "/proc/self/fd/%d", opened->description);
    yoke_options options = given ? *given : (yoke_options){0};
    options.size = sizeof options;
    options.sim_file = path;
    options.on_warning = hear;
    options.warning_data = opened;
    assert_ok(yoke_open(&options, &opened->runtime));
    assert_ok(yoke_select(opened->runtime, "sim:*", NULL, 0, &opened->count));
    for (size_t i = 0, found = 0; i < opened->count; i++) {
        char id[32];
        snprintf(id, sizeof id, "sim:%zu", i);
        assert_ok(yoke_select(opened->runtime, id, &opened->devices[i], 1, &found));
    }
    assert_ok(yoke_queue_create(opened->runtime, "sim:*", NULL, &opened->queue));
    assert_ok(yoke_kernel_create_function(opened->runtime, "add", add, NULL, &opened->add));
    assert_ok(yoke_kernel_create_function(opened->runtime, "blur", blur, NULL, &opened->blur));
}

yoke_status node_close(node *opened) {
    close(opened->description);
    return yoke_close(opened->runtime);
}

yoke_queue *node_queue(const node *opened, size_t device) {
    yoke_queue *queue = NULL;
    assert_ok(
        yoke_queue_create(opened->runtime, yoke_device_id(opened->devices[device]), NULL, &queue));
    return queue;
}

yoke_buffer *node_words(yoke_queue *queue, size_t count, uint32_t value) {
    uint32_t *words = test_malloc(count * sizeof *words);
    for (size_t i = 0; i < count; i++)
        words[i] = value;
    yoke_buffer *buffer = NULL;
    assert_ok(yoke_buffer_create(yoke_queue_runtime(queue), count * sizeof *words, &buffer));
    assert_ok(yoke_write(queue, buffer, 0, words, count * sizeof *words));
    test_free(words);
    return buffer;
}

void assert_words(yoke_queue *queue, yoke_buffer *buffer, uint32_t value) {
    const size_t size = yoke_buffer_size(buffer);
    uint32_t *words = test_malloc(size);
    assert_ok(yoke_read(queue, buffer, 0, words, size));
    for (size_t i = 0; i < size / sizeof *words; i++)
        assert_int_equal(words[i], value);
    test_free(words);
}

yoke_status node_add(const node *opened, yoke_queue *queue, yoke_buffer *buffer, uint32_t value,
                     const yoke_command_options *options) {
    return YOKE_LAUNCH_WITH(queue, opened->add, options, yoke_range1(yoke_buffer_size(buffer) / 4),
                            yoke_uint(value), yoke_updates(buffer));
}

uint64_t node_counter(const node *opened, int device, yoke_counter counter) {
    uint64_t value = 0;
    assert_ok(yoke_counter_read(opened->runtime, device < 0 ? NULL : opened->devices[device],
                                counter, &value));
    return value;
}
