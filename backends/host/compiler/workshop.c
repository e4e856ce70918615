#include "backends/host/compiler/workshop.h"

#include "core/base/error.h"
#include "core/base/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_OUTPUT_BYTES = 64 << 20 };

yoke_status yk_workshop_open(yk_workshop *workshop) {
    const char *const places[] = {getenv("TMPDIR"), "/tmp", "/dev/shm"};
    int error = 0;
    for (size_t i = 0; i < YK_COUNT(places); i++) {
        if (!places[i] || *places[i] != '/' ||
            snprintf(workshop->folder, sizeof workshop->folder, "%s/yoke-XXXXXX", places[i]) >=
                (int)sizeof workshop->folder)
            continue;
        if (mkdtemp(workshop->folder))
            return YOKE_SUCCESS;
        error = error ? error : errno;
    }
    return yoke_fail(YOKE_ERROR_FILE, "cannot make a folder for the compiler; set TMPDIR: %s",
                     strerror(error));
}

void yk_workshop_close(const yk_workshop *workshop) {
    DIR *folder = opendir(workshop->folder);
    for (const struct dirent *entry; folder && (entry = readdir(folder));)
        unlinkat(dirfd(folder), entry->d_name, 0);
    if (folder)
        closedir(folder);
    rmdir(workshop->folder);
}

char *yk_workshop_path(const yk_workshop *workshop, const char *name, char path[PATH_MAX]) {
    snprintf(path, PATH_MAX, "%s/%.*s", workshop->folder, YK_WORKSHOP_NAME_SIZE - 2, name);
    return path;
}

/* The log is read for its words, so it must be in English; and what is preloaded into the
 * application, such as a profiler, is not meant for the compiler. */
static const char **child_environment(const char *temporary) {
    size_t count = 0;
    while (environ && environ[count])
        count++;
    const char **list = calloc(count + 3, sizeof *list);
    if (!list)
        return NULL;
    size_t kept = 0;
    list[kept++] = "LC_ALL=C";
    list[kept++] = temporary;
    for (size_t i = 0; i < count; i++) {
        if (strncmp(environ[i], "LC_ALL=", 7) != 0 && strncmp(environ[i], "TMPDIR=", 7) != 0 &&
            strncmp(environ[i], "LD_PRELOAD=", 11) != 0)
            list[kept++] = environ[i];
    }
    return list;
}

static int spawn(pid_t *child, const char *const *arguments, const char *const *environment,
                 const char *log) {
    posix_spawn_file_actions_t files;
    posix_spawnattr_t attributes;
    sigset_t signals;
    posix_spawn_file_actions_init(&files);
    posix_spawnattr_init(&attributes);
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(&attributes, &signals);
    sigaddset(&signals, SIGCHLD);
    posix_spawnattr_setsigdefault(&attributes, &signals);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
    int error = posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    if (!error)
        error = posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, log,
                                                 O_WRONLY | O_CREAT | O_TRUNC, 0600);
    if (!error)
        error = posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO);
    if (!error)
        error = posix_spawnp(child, arguments[0], &files, &attributes, (char *const *)arguments,
                             (char *const *)environment);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    return error;
}

yoke_status yk_workshop_run(const yk_workshop *workshop, const char *const *arguments,
                            char **output, bool *failed) {
    char log[PATH_MAX];
    char temporary[PATH_MAX];
    snprintf(temporary, sizeof temporary, "TMPDIR=%s", workshop->folder);
    const char **environment = child_environment(temporary);
    if (!environment)
        return yk_out_of_memory();
    pid_t child = 0;
    const int error = spawn(&child, arguments, environment, yk_workshop_path(workshop, "log", log));
    free(environment);
    if (error == ENOMEM)
        return yk_out_of_memory();
    if (error)
        return yoke_fail(YOKE_ERROR_UNAVAILABLE,
                         "cannot start the C++ compiler %s: %s; install g++ or clang++, or name "
                         "one in YOKE_CXX",
                         arguments[0], strerror(error));
    /* If the application reaps children itself, the status is lost, and the output decides. */
    int status = 0;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    if (WIFSIGNALED(status))
        return yoke_fail(YOKE_ERROR_DRIVER, "the C++ compiler %s was ended by signal %d",
                         arguments[0], WTERMSIG(status));
    *failed = WEXITSTATUS(status) != 0;
    size_t size = 0;
    return yk_file_read(log, MAX_OUTPUT_BYTES, output, &size);
}
