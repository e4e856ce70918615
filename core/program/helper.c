#include "core/program/helper.h"

#include "core/base/array.h"
#include "core/base/cancel.h"
#include "core/base/environment.h"
#include "core/base/error.h"
#include "core/base/process.h"
#include "core/program/locate.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { DEFAULT_SECONDS = 600, READ_BYTES = 1 << 16, POLL_MS = 1000 };

static const char advice[] =
    "OpenCL C needs yoke-cc, and the Clang and LLVM that it was built with; "
    "docs/install.md says how to get them without root";

typedef struct helper {
    char path[PATH_MAX];
    int request, answers[2], errors;
    pid_t process;
    char *bytes;
    size_t size, capacity;
} helper;

static yoke_status open_files(helper *run, const yk_request *request) {
    yk_writer writer;
    yoke_status status = yk_request_write(request, &writer);
    run->request = memfd_create("yoke-request", MFD_CLOEXEC);
    run->errors = memfd_create("yoke-errors", MFD_CLOEXEC);
    errno = EFBIG; /* What a short write means. */
    if (!status && (run->request < 0 || run->errors < 0 || pipe2(run->answers, O_CLOEXEC) != 0 ||
                    pwrite(run->request, writer.bytes, writer.size, 0) != (ssize_t)writer.size))
        status = yoke_fail(YOKE_ERROR_FILE, "cannot talk to yoke-cc: %s", strerror(errno));
    free(writer.bytes);
    return status;
}

/* In a process group of its own, so that ending it ends its Clang too. */
static yoke_status start(helper *run) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, run->request, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, run->answers[1], STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, run->errors, STDERR_FILENO);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK);
    char serve[] = "--serve";
    const int error = posix_spawnp(&run->process, run->path, &actions, &attributes,
                                   (char *const[]){run->path, serve, NULL}, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    close(run->answers[1]);
    run->answers[1] = -1;
    if (error == ENOMEM)
        return yk_out_of_memory();
    return error ? yoke_fail(YOKE_ERROR_UNAVAILABLE, "cannot start %s: %s; %s", run->path,
                             strerror(error), advice)
                 : YOKE_SUCCESS;
}

static yoke_status collect(helper *run, uint64_t seconds) {
    const uint64_t began = yk_now_ns();
    while ((yk_now_ns() - began) / 1000000000 < seconds) {
        if (yk_is_cancelled())
            return yoke_fail(YOKE_ERROR_STATE, "the build was called off");
        if (poll(&(struct pollfd){run->answers[0], POLLIN, 0}, 1,
                 yk_cancel_flag() ? YK_CANCEL_POLL_MS : POLL_MS) <= 0)
            continue;
        YK_TRY(YK_RESERVE(run->bytes, run->capacity, run->size + READ_BYTES));
        const ssize_t count = read(run->answers[0], run->bytes + run->size, READ_BYTES);
        if (count == 0)
            return YOKE_SUCCESS;
        if (count < 0 && errno != EINTR)
            return yoke_fail(YOKE_ERROR_FILE, "cannot hear yoke-cc: %s", strerror(errno));
        run->size += count > 0 ? (size_t)count : 0;
    }
    return yoke_fail(YOKE_ERROR_BUILD,
                     "%s was stopped after %llu s; if the program is that large, raise "
                     "YOKE_COMPILE_SECONDS",
                     run->path, (unsigned long long)seconds);
}

/* The application may have taken the status, which then reads as 0. */
static int reap(const helper *run) {
    int status = 0;
    while (waitpid(run->process, &status, 0) < 0 && errno == EINTR)
        continue;
    return status;
}

static yoke_status explain_silence(const helper *run, int ending) {
    char errors[YK_MESSAGE_SIZE / 2] = "";
    if (pread(run->errors, errors, sizeof errors - 1, 0) < 0)
        *errors = '\0';
    if (WIFSIGNALED(ending))
        return yoke_fail(YOKE_ERROR_BUILD, "%s crashed (%s)\n%s", run->path,
                         strsignal(WTERMSIG(ending)), errors);
    return yoke_fail(YOKE_ERROR_UNAVAILABLE, "%s ended with status %d and no answer; %s\n%s",
                     run->path, WEXITSTATUS(ending), advice, errors);
}

static yoke_status read_reply(const helper *run, int ending, yk_reply *reply) {
    if (!run->size)
        return explain_silence(run, ending);
    const char *bytes = run->bytes;
    size_t size = run->size;
    yk_answer answer;
    yoke_status status = yk_answer_read(&bytes, &size, &answer);
    reply->image = answer.image;
    reply->self_contained = answer.self_contained;
    YK_TRY(yk_within(status, "%s", run->path));
    if (answer.status == YOKE_ERROR_UNAVAILABLE)
        return yoke_fail(answer.status, "%s; %s", answer.message, advice);
    if (answer.status)
        return yoke_fail(answer.status, "%s", answer.message);
    if (!size)
        return YOKE_SUCCESS;
    /* A failure shows again when the kernel's code is asked for. */
    status = yk_answer_read(&bytes, &size, &answer);
    if (status || answer.status)
        yk_image_clear(&answer.image);
    reply->only_kernel = answer.image;
    return status == YOKE_ERROR_OUT_OF_MEMORY ? status : YOKE_SUCCESS;
}

static yoke_status converse(helper *run, const yk_request *request, yk_reply *reply) {
    uint64_t seconds = DEFAULT_SECONDS;
    YK_TRY(yk_env_size(YK_ENV_COMPILE_SECONDS, &seconds));
    YK_TRY(open_files(run, request));
    YK_TRY(start(run));
    const yoke_status status = collect(run, seconds);
    if (status)
        kill(-run->process, SIGKILL);
    const int ending = reap(run);
    return status ? status : read_reply(run, ending, reply);
}

yoke_status yk_helper_ask(const yk_request *request, yk_reply *reply) {
    *reply = (yk_reply){0};
    helper run = {.request = -1, .answers = {-1, -1}, .errors = -1};
    yk_locate_helper(run.path);
    const yoke_status status = converse(&run, request, reply);
    const int files[] = {run.request, run.answers[0], run.answers[1], run.errors};
    for (size_t i = 0; i < YK_COUNT(files); i++) {
        if (files[i] >= 0)
            close(files[i]);
    }
    free(run.bytes);
    return status;
}
