#include "backends/remote/command.h"

#include "backends/remote/channel.h"
#include "core/base/ascii.h"
#include "core/base/error.h"
#include "core/base/process.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { TERMINATION_MS = 500, MOST_READS = 64 };

/* Copies the word at `*text`, and returns where the next may be stored; NULL if a quote is open. */
static char *copy_word(const char **text, char *word) {
    const char *at = *text;
    char quote = 0;
    for (; *at && (quote || !yk_is_space(*at)); at++) {
        if (*at == quote)
            quote = 0;
        else if (!quote && (*at == '\'' || *at == '"'))
            quote = *at;
        else if (*at == '\\' && at[1] && (!quote || (quote == '"' && strchr("\"\\", at[1]))))
            *word++ = *++at;
        else
            *word++ = *at;
    }
    *text = at;
    *word = '\0';
    return quote ? NULL : word + 1;
}

yoke_status yk_remote_command_split(const char *text, char ***words) {
    *words = NULL;
    const size_t length = strnlen(text, YK_LONGEST_COMMAND + 1);
    if (length > YK_LONGEST_COMMAND) {
        yoke_fail(YOKE_ERROR_LIMIT, "the command is longer than the limit of %d bytes",
                  YK_LONGEST_COMMAND);
        return YOKE_ERROR_LIMIT;
    }
    const size_t most_words = length / 2 + 2;
    char **list = (char **)calloc(most_words * sizeof(char *) + length + 1, 1);
    if (!list)
        return yk_out_of_memory();
    char *storage = (char *)(list + most_words);
    for (size_t count = 0; storage && *text;) {
        if (yk_is_space(*text))
            text++;
        else
            storage = copy_word(&text, list[count++] = storage);
    }
    if (storage && list[0]) {
        *words = list;
        return YOKE_SUCCESS;
    }
    free((void *)list);
    yoke_fail(YOKE_ERROR_ARGUMENT,
              storage ? "the command is empty" : "the command has a quote that is not closed");
    return YOKE_ERROR_ARGUMENT;
}

static void close_file(int *file) {
    if (*file >= 0)
        close(*file);
    *file = -1;
}

static void close_files(yk_remote_command *command) {
    close_file(&command->input);
    close_file(&command->output);
    close_file(&command->errors);
}

/* It stays in our process group, where ssh may ask for a password. Returns an errno. */
static int spawn(char *const *words, const int theirs[3], pid_t *process) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int file = 0; file < 3; file++)
        posix_spawn_file_actions_adddup2(&actions, theirs[file], file);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    const int error = posix_spawnp(process, words[0], &actions, &attributes, words, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

/* If the application has closed a standard file, a pipe must not take its number. */
static int above_standard_files(int file) {
    if (file > STDERR_FILENO)
        return file;
    const int moved = fcntl(file, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    close(file);
    return moved;
}

static int start_with_pipes(char *const *words, yk_remote_command *command) {
    int *const ours[] = {&command->input, &command->output, &command->errors};
    int theirs[] = {-1, -1, -1};
    int error = 0;
    for (int file = 0; file < 3 && !error; file++) {
        int ends[2];
        if (pipe2(ends, O_CLOEXEC) == 0) {
            theirs[file] = above_standard_files(ends[file != STDIN_FILENO]);
            *ours[file] = above_standard_files(ends[file == STDIN_FILENO]);
        }
        if (theirs[file] < 0 || *ours[file] < 0 || fcntl(*ours[file], F_SETFL, O_NONBLOCK) != 0)
            error = errno;
    }
    if (!error)
        error = spawn(words, theirs, &command->process);
    for (int file = 0; file < 3; file++)
        close_file(&theirs[file]);
    return error;
}

yoke_status yk_remote_command_start(const char *text, yk_remote_command *command) {
    *command = (yk_remote_command){.input = -1, .output = -1, .errors = -1};
    snprintf(command->name, sizeof command->name, "%s", text);
    char **words = NULL;
    YK_TRY(yk_remote_command_split(text, &words));
    const int error = start_with_pipes(words, command);
    yoke_status status = YOKE_SUCCESS;
    if (error) {
        close_files(command);
        status = yoke_fail(error == ENOMEM ? YOKE_ERROR_OUT_OF_MEMORY : YOKE_ERROR_FILE,
                           "cannot start %s: %s", words[0], strerror(error));
    }
    free((void *)words);
    return status;
}

void yk_remote_command_hear(yk_remote_command *command) {
    char text[YK_KEPT_ERRORS + 4096];
    for (int turn = 0; turn < MOST_READS && command->errors >= 0; turn++) {
        const size_t kept = strlen(command->last_errors);
        const ssize_t count = read(command->errors, text + kept, sizeof text - kept);
        if (count == 0 || (count < 0 && errno != EAGAIN && errno != EINTR))
            close_file(&command->errors);
        if (count <= 0)
            return;
        memcpy(text, command->last_errors, kept);
        const size_t size = kept + (size_t)count;
        const size_t tail = YK_MIN(size, (size_t)YK_KEPT_ERRORS);
        yk_make_printable(text, size);
        *(char *)mempcpy(command->last_errors, text + size - tail, tail) = '\0';
    }
}

/* The application may have taken the status, which then reads as 0. */
static bool await_exit(yk_remote_command *command, int milliseconds, int *ending) {
    const uint64_t deadline = yk_now_ns() + (uint64_t)milliseconds * 1000000;
    while (waitpid(command->process, ending, WNOHANG) == 0) {
        if (yk_now_ns() >= deadline)
            return false;
        poll(&(struct pollfd){command->errors, POLLIN, 0}, 1, 1);
        yk_remote_command_hear(command);
    }
    command->process = 0;
    return true;
}

static void add_last_words(yk_remote_command *command) {
    char *text = command->last_errors;
    size_t length = strlen(text);
    while (length && yk_is_space(text[length - 1]))
        length--;
    if (length)
        yoke_fail(YOKE_ERROR_DEVICE_LOST, "%s; it said: %.*s", yoke_last_error(), (int)length,
                  text);
}

void yk_remote_command_end(yk_remote_command *command, int patience_ms) {
    close_file(&command->input);
    int ending = 0;
    const bool left = command->process && await_exit(command, patience_ms, &ending);
    yk_remote_command_hear(command);
    if (left && WIFSIGNALED(ending))
        yoke_fail(YOKE_ERROR_DEVICE_LOST, "%s, and the command was ended by a signal (%s)",
                  yoke_last_error(), strsignal(WTERMSIG(ending)));
    else if (left && WEXITSTATUS(ending))
        yoke_fail(YOKE_ERROR_DEVICE_LOST, "%s, and the command ended with status %d",
                  yoke_last_error(), WEXITSTATUS(ending));
    add_last_words(command);
    close_files(command);
    /* srun cancels its job on the first of these. A process that outlasts both is stuck in the
     * kernel, and is not waited for. */
    static const int signals[] = {SIGTERM, SIGKILL};
    for (size_t i = 0; i < YK_COUNT(signals) && command->process; i++) {
        kill(command->process, signals[i]);
        await_exit(command, TERMINATION_MS, &ending);
    }
    command->process = 0;
}
