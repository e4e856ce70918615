#include "compiler/base/spawn.h"

#include "core/base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>
#include <yoke/program.h>

const char *cc_memory_file(const void *bytes, size_t size) {
    const int file = memfd_create("yoke-cc", 0);
    if (file < 0 || (size && write(file, bytes, size) != (ssize_t)size))
        cc_fail(YOKE_ERROR_FILE, "yoke-cc cannot make a file in memory: %s", strerror(errno));
    return cc_format("/proc/self/fd/%d", file);
}

char *cc_read_file(const char *path, size_t *size) {
    char *bytes = NULL;
    size_t ignored = 0;
    cc_check(yk_file_read(path, YOKE_MAX_BINARY_SIZE, &bytes, size ? size : &ignored));
    return bytes;
}

bool cc_run(const char *const *arguments, const char *input, const char *output, char **log) {
    const char *errors = cc_memory_file(NULL, 0);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, 0, input ? input : "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&actions, 1, output ? output : "/dev/null", O_WRONLY | O_TRUNC,
                                     0);
    posix_spawn_file_actions_addopen(&actions, 2, errors, O_WRONLY, 0);
    pid_t child = 0;
    const int error =
        posix_spawnp(&child, arguments[0], &actions, NULL, (char *const *)arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (error)
        cc_fail(YOKE_ERROR_UNAVAILABLE, "cannot start %s: %s", arguments[0], strerror(error));
    int status = 0;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    *log = cc_read_file(errors, NULL);
    if (WIFSIGNALED(status))
        cc_fail(YOKE_ERROR_BUILD, "%s crashed (%s)\n%s", arguments[0], strsignal(WTERMSIG(status)),
                *log);
    return WEXITSTATUS(status) == 0;
}
