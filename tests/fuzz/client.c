/* What a client reads from its server. A thread stands in for the command: it sends the input's
 * first message unasked, and one more for each of the client's. Before that comes the right
 * greeting, or the input itself if that starts with 'y'. */
#include "backends/remote/link.h"
#include "core/base/error.h"
#include "core/device/device.h"
#include "tests/fuzz/messages.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

/* A client that says nothing for so long waits for more than the input has given it. */
enum { PATIENCE_MS = 3 };

static const uint8_t *next, *end;
static yk_channel requests, answers;
static pthread_t feeder;

static yoke_status await_request(void *data) {
    (void)data;
    return poll(&(struct pollfd){requests.file, POLLIN, 0}, 1, PATIENCE_MS) > 0
               ? YOKE_SUCCESS
               : YOKE_ERROR_TIMEOUT;
}

static void *feed(void *data) {
    char greeting[YK_GREETING_SIZE];
    yk_greeting(greeting);
    yoke_status status = next < end && *next == 'y'
                             ? yk_channel_write(&answers, next, (size_t)(end - next))
                             : yk_channel_write(&answers, greeting, strlen(greeting));
    for (yk_writer writer = {0}; !status && fuzz_message(&next, end, &writer);) {
        status = yk_channel_write(&answers, writer.bytes, writer.size);
        free(writer.bytes);
        writer = (yk_writer){0};
        yk_message_kind kind = YK_DO_END;
        if (!status && (next == end || *next))
            status = yk_channel_receive(&requests, YK_ASK_OPEN, YK_DO_END, &kind, &(yk_reader){0});
    }
    close(answers.file);
    close(requests.file);
    yk_channel_clear(&requests);
    return data;
}

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's name.
yoke_status __wrap_yk_remote_command_start(const char *text, yk_remote_command *command);
yoke_status __wrap_yk_remote_command_start(const char *text, yk_remote_command *command) {
    (void)text;
    int up[2];
    int down[2];
    fuzz_require(pipe2(up, O_NONBLOCK) == 0 && pipe2(down, O_NONBLOCK) == 0);
    *command = (yk_remote_command){.input = up[1], .output = down[0], .errors = -1};
    yk_channel_init(&requests, up[0]);
    yk_channel_init(&answers, down[1]);
    requests.pause = await_request;
    fuzz_require(pthread_create(&feeder, NULL, feed, NULL) == 0);
    return YOKE_SUCCESS;
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

static yoke_status use_code(const yoke_device *device) {
    const yk_backend *backend = device->backend;
    const yk_build build = {&(yk_source){.name = "k"}, device->description, device->context};
    YK_TRY(backend->compiler->machine(&build, &(yk_hardware){0}));
    yk_image image = {0};
    yk_module *module = NULL;
    yoke_status status = backend->compiler->finish(&build, &image);
    if (!status)
        status = backend->load(device->context, &image, &module);
    if (!status)
        backend->unload(module);
    yk_image_clear(&image);
    return status;
}

static void use_stream(const yoke_device *device, yk_stream *stream, yk_memory memory) {
    const yk_backend *backend = device->backend;
    char *landing = malloc(28);
    const yk_copy copy = {{{NULL, landing, 0, YK_MEMORY_HOST}, NULL, 8, 16},
                          {memory, device->context, 4, 8},
                          {4, 2, 2}};
    yk_mark *mark = NULL;
    if (!backend->copy(stream, &copy) && !backend->mark(stream, true, &mark)) {
        if (!backend->wait(mark))
            backend->elapsed(mark, mark, &(uint64_t){0});
        backend->mark_release(mark);
    }
    backend->stream_close(stream);
    free(landing);
}

static void use(yoke_device *device) {
    const yk_backend *backend = device->backend;
    yk_memory memory;
    yk_stream *stream = NULL;
    if (yoke_device_free_memory(device, &(uint64_t){0}) ||
        backend->alloc(device->context, YK_MEMORY_DEVICE, 16, &memory))
        return;
    if (!use_code(device) && !backend->stream_open(device->context, YK_STREAM_COPY, NULL, &stream))
        use_stream(device, stream, memory);
    backend->free(device->context, memory);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    static bool prepared;
    if (!prepared)
        prepared = freopen("/dev/null", "w", stdout) && signal(SIGPIPE, SIG_IGN) != SIG_ERR;
    next = bytes;
    end = bytes + size;
    yoke_runtime *runtime = NULL;
    yoke_device *device = NULL;
    fuzz_require(!yoke_open(&(yoke_options){sizeof(yoke_options), .remote = "feed"}, &runtime));
    if (!yoke_select(runtime, "remote:0", &device, 1, &(size_t){0}))
        use(device);
    yoke_close(runtime);
    pthread_join(feeder, NULL);
    return 0;
}
