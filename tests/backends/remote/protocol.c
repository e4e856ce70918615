/* Messages with wrong sizes and handles, to each end. */
#include "backends/remote/messages.h"
#include "core/base/error.h"
#include "core/device/device.h"
#include "tests/backends/remote/fixture.h"
#include "tests/backends/remote/mock.h"

#include <stdlib.h>
#include <unistd.h>

enum { MEMORY = 1, OTHERS_MEMORY, STREAM, COPY_STREAM, MODULE, MARK, SIZE = 64 };

/* A message is its kind, and then its fields as words. */
typedef struct message {
    size_t count;
    uint64_t words[40];
} message;

#define MESSAGE(...)                                                                               \
    {                                                                                              \
        YK_COUNT(((uint64_t[]){__VA_ARGS__})), {                                                   \
            __VA_ARGS__                                                                            \
        }                                                                                          \
    }
#define TEXT(letter) 8, letter
/* One guarded kernel, of which nothing else is known, and no code. */
#define IMAGE 0, 0, 0, 0, 0, 1, TEXT('k'), 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0
#define RANGE(count, group) 1, count, 0, count, 0, group

static void append(yk_writer *writer, const message *given) {
    const size_t start = yk_message_begin(writer, (yk_message_kind)given->words[0]);
    for (size_t i = 1; i < given->count; i++)
        yk_write_integer(writer, given->words[i]);
    yk_message_end(writer, start);
}

static yoke_status serve_after_setup(const message *last) {
    static const message setup[] = {
        MESSAGE(YK_ASK_OPEN, 1, 0),
        MESSAGE(YK_ASK_OPEN, 1, 1),
        MESSAGE(YK_ASK_ALLOC, 1, 0, MEMORY, YK_MEMORY_BUFFER, SIZE),
        MESSAGE(YK_ASK_ALLOC, 1, 1, OTHERS_MEMORY, YK_MEMORY_BUFFER, SIZE),
        MESSAGE(YK_DO_STREAM_OPEN, 0, STREAM, YK_STREAM_COMPUTE),
        MESSAGE(YK_DO_STREAM_OPEN, 0, COPY_STREAM, YK_STREAM_COPY),
        MESSAGE(YK_ASK_LOAD, 1, 0, MODULE, IMAGE),
        MESSAGE(YK_DO_MARK, STREAM, MARK, true)};
    yk_writer writer = {0};
    for (size_t i = 0; i < YK_COUNT(setup); i++)
        append(&writer, &setup[i]);
    append(&writer, last);
    append(&writer, &(message)MESSAGE(YK_DO_END, 0));
    const yoke_status status = mock_serve(writer.bytes, writer.size);
    free(writer.bytes);
    return status;
}

static void the_server_takes_what_is_just_within_bounds(void **state) {
    (void)state;
    static const message sound[] = {
        MESSAGE(YK_DO_FILL, STREAM, MEMORY, 8, SIZE - 8, 8, 0),
        MESSAGE(YK_DO_COPY, STREAM, 8, 2, 2, MEMORY, 8, 16, 32, MEMORY, 0, 16, 32),
        MESSAGE(YK_DO_DOWNLOAD, COPY_STREAM, SIZE, 1, 1, MEMORY, 0, SIZE, SIZE, 9),
        MESSAGE(YK_DO_LAUNCH, STREAM, MODULE, 0, RANGE(9, 4), 1, YK_VALUE_MEMORY, MEMORY, 4, 60),
        MESSAGE(YK_DO_AWAIT, COPY_STREAM, MARK),
        MESSAGE(YK_DO_STREAM_CLOSE, COPY_STREAM)};
    for (size_t i = 0; i < YK_COUNT(sound); i++)
        assert_ok(serve_after_setup(&sound[i]));
}

static void the_server_refuses_wrong_sizes_and_handles(void **state) {
    (void)state;
    static const message wrong[] = {
        MESSAGE(YK_ASK_OPEN, 1, 2),
        MESSAGE(YK_ASK_OPEN, 1),
        MESSAGE(YK_ASK_OPEN, 1, 0, 0),
        MESSAGE(YK_ASK_ALLOC, 1, 0, MEMORY, YK_MEMORY_BUFFER, SIZE),
        MESSAGE(YK_ASK_ALLOC, 1, 0, 9, YK_MEMORY_HOST, SIZE),
        MESSAGE(YK_ASK_LOAD, 1, 0, MODULE, IMAGE),
        MESSAGE(YK_ASK_FUNCTION, 1, MODULE, 1),
        MESSAGE(YK_DO_FREE, STREAM),
        MESSAGE(YK_DO_STREAM_CLOSE, STREAM),
        MESSAGE(YK_DO_FILL, STREAM, MEMORY, 8, SIZE, 8, 0),
        MESSAGE(YK_DO_FILL, STREAM, MEMORY, 4, 8, 8, 0),
        MESSAGE(YK_DO_FILL, STREAM, OTHERS_MEMORY, 0, 8, 8, 0),
        MESSAGE(YK_DO_FILL, COPY_STREAM, MEMORY, 0, 8, 8, 0),
        MESSAGE(YK_DO_COPY, STREAM, 8, 2, 2, MEMORY, 9, 16, 32, MEMORY, 0, 16, 32),
        MESSAGE(YK_DO_COPY, STREAM, 8, 5, 1, MEMORY, 0, 1ULL << 62, 1, MEMORY, 0, 8, 1),
        MESSAGE(YK_DO_COPY, STREAM, 8, 1, 1, MEMORY, 0, 8, 8, OTHERS_MEMORY, 0, 8, 8),
        MESSAGE(YK_DO_UPLOAD, STREAM, SIZE + 1, 1, 1, MEMORY, 0, 99, 99),
        MESSAGE(YK_DO_DOWNLOAD, STREAM, 0, 1, 1, MEMORY, 0, 8, 8, 9),
        MESSAGE(YK_DO_LAUNCH, STREAM, MODULE, 0, RANGE(9, 4), 1, YK_VALUE_MEMORY, MEMORY, 4, 61),
        MESSAGE(YK_DO_LAUNCH, STREAM, MODULE, 0, RANGE(9, 0), 0),
        MESSAGE(YK_DO_LAUNCH, STREAM, MODULE, 0, RANGE(9, 4), 1000),
        MESSAGE(YK_DO_MARK, STREAM, MARK, false),
        MESSAGE(YK_DO_AWAIT, STREAM, 9),
        MESSAGE(YK_SAY_ALIVE)};
    for (size_t i = 0; i < YK_COUNT(wrong); i++) {
        if (serve_after_setup(&wrong[i]) != YOKE_ERROR_FORMAT)
            fail_msg("message %zu was not refused: %s", i, yoke_last_error());
    }
}

static void save(const char *path, yk_writer *writer) {
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    assert_int_equal(fwrite(writer->bytes, writer->size, 1, file), 1);
    assert_int_equal(fclose(file), 0);
    free(writer->bytes);
    *writer = (yk_writer){0};
}

/* The client's numbers count up. */
enum { ITS_STREAM = 1, ITS_DOWNLOAD, ITS_MARK };

/* The script answers once the client has opened a stream, and asked for 8 bytes and a mark. */
static yoke_status download_from_script(const message *answers, size_t count, uint64_t *landing) {
    char greeting[YK_GREETING_SIZE];
    yk_greeting(greeting);
    write_file("greeting", greeting);
    yk_writer writer = {0};
    append(&writer, &(message)MESSAGE(YK_SAY_DEVICES, 1, TEXT('{' | '}' << 8)));
    save("devices", &writer);
    for (size_t i = 0; i < count; i++) {
        append(&writer, &answers[i]);
        if (answers[i].words[0] == YK_SAY_DATA && answers[i].words[2])
            yk_write_integer(&writer, 77);
    }
    save("answers", &writer);
    open_with(
        "sh -c 'cat greeting devices; head -c 168 >/dev/null; cat answers; head -c 1 >/dev/null'");
    yoke_device *device = NULL;
    assert_ok(yoke_select(runtime, "remote:0", &device, 1, &(size_t){0}));
    yk_context *context = device->handle;
    yk_stream *stream = NULL;
    yk_mark *mark = NULL;
    const yk_copy copy = {{{NULL, (char *)landing, 0, YK_MEMORY_HOST}, NULL, 8, 8},
                          {{.kind = YK_MEMORY_BUFFER}, context, 8, 8},
                          {8, 1, 1}};
    assert_ok(device->backend->stream_open(context, YK_STREAM_COPY, NULL, &stream));
    assert_ok(device->backend->copy(stream, &copy));
    assert_ok(device->backend->mark(stream, false, &mark));
    const yoke_status status = device->backend->wait(mark);
    device->backend->mark_release(mark);
    device->backend->stream_close(stream);
    return status;
}

static void the_client_refuses_wrong_sizes_handles_and_orders(void **state) {
    (void)state;
    const message done = MESSAGE(YK_SAY_MARK, ITS_MARK, 0, 0);
    uint64_t landing[2] = {0};
    assert_ok(
        download_from_script((message[]){MESSAGE(YK_SAY_DATA, ITS_DOWNLOAD, 8), done}, 2, landing));
    assert_int_equal(landing[0], 77);
    static const message wrong[] = {MESSAGE(YK_SAY_DATA, ITS_DOWNLOAD, 9),
                                    MESSAGE(YK_SAY_DATA, ITS_DOWNLOAD, 0),
                                    MESSAGE(YK_SAY_DATA, ITS_MARK, 8),
                                    MESSAGE(YK_SAY_REPLY, ITS_STREAM, 0, 0),
                                    MESSAGE(YK_SAY_OUTPUT, 9, 0),
                                    MESSAGE(YK_SAY_ALIVE, 0),
                                    MESSAGE(YK_SAY_ALIVE)};
    for (size_t i = 0; i < YK_COUNT(wrong); i++) {
        assert_fails(download_from_script((message[]){wrong[i], done}, 2, landing),
                     YOKE_ERROR_DEVICE_LOST, "is malformed");
        assert_int_equal(landing[1], 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        REMOTE_TEST(the_server_takes_what_is_just_within_bounds),
        REMOTE_TEST(the_server_refuses_wrong_sizes_and_handles),
        REMOTE_TEST(the_client_refuses_wrong_sizes_handles_and_orders),
    };
    return cmocka_run_group_tests(tests, enter_scratch, leave_scratch);
}
