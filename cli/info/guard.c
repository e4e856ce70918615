#include "cli/info/guard.h"

#include "core/base/process.h"
#include "core/device/listing.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { NO_BACKEND = -1, NO_RESULT = -1, NS_PER_SECOND = 1000000000, LOOK_EVERY_NS = 100000000 };

/* In memory that parent and child share. */
struct cli_guard {
    _Atomic int backend; /* The one whose driver is being called. */
    _Atomic int result;
    _Atomic uint64_t since_ns; /* When either of those changed. */
    int output;                /* The child's real standard output. */
    char reasons[YK_BACKEND_COUNT][256];
};

/* What a driver prints goes to standard error, so that it cannot spoil the JSON. */
void cli_guard_watch(cli_guard *guard, const yk_backend *backend) {
    fflush(stdout);
    dup2(backend ? STDERR_FILENO : guard->output, STDOUT_FILENO);
    guard->since_ns = yk_now_ns();
    guard->backend = backend ? (int)backend->id : NO_BACKEND;
}

static void on_loading(const yk_backend *backend, void *guard) {
    cli_guard_watch(guard, backend);
}

void cli_guard_attach(cli_guard *guard, yoke_runtime *runtime) {
    for (int id = 0; id < YK_BACKEND_COUNT; id++)
        if (*guard->reasons[id])
            yk_devices_disable(runtime->devices, id, guard->reasons[id]);
    runtime->devices->on_loading = on_loading;
    runtime->devices->loading_data = guard;
}

cli_exit cli_guard_finish(cli_guard *guard, cli_exit result) {
    if (fflush(stdout) != 0 || ferror(stdout))
        result = cli_error("cannot write the output: %s", strerror(errno));
    guard->since_ns = yk_now_ns();
    guard->result = (int)result;
    dup2(STDERR_FILENO, STDOUT_FILENO);
    return result;
}

static _Noreturn void run_child(cli_exit (*job)(cli_guard *, const cli_call *), cli_guard *guard,
                                const cli_call *call) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    guard->output = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    exit((int)job(guard, call));
}

/* False if a driver took too long. That child is not waited for: it may be stuck in the kernel. */
static bool await_child(const cli_guard *guard, pid_t child, const sigset_t *child_signal,
                        uint64_t timeout_seconds, int *status) {
    while (waitpid(child, status, WNOHANG) == 0) {
        const bool in_driver = guard->backend != NO_BACKEND || guard->result != NO_RESULT;
        const uint64_t since_ns = guard->since_ns;
        if (in_driver && yk_now_ns() - since_ns > timeout_seconds * NS_PER_SECOND) {
            kill(child, SIGKILL);
            return false;
        }
        sigtimedwait(child_signal, NULL, &(struct timespec){.tv_nsec = LOOK_EVERY_NS});
    }
    return true;
}

static void blame(cli_guard *guard, bool ended, int status, uint64_t timeout_seconds) {
    const char *name = yoke_backend_name(guard->backend);
    char *reason = guard->reasons[guard->backend];
    const size_t size = sizeof guard->reasons[0];
    if (!ended)
        snprintf(reason, size, "its driver did not answer within %d s", (int)timeout_seconds);
    else if (WIFSIGNALED(status))
        snprintf(reason, size, "its driver crashed (%s)", strsignal(WTERMSIG(status)));
    else
        snprintf(reason, size, "its driver ended the process with status %d", WEXITSTATUS(status));
    cli_note("%s: %s; YOKE_BACKENDS='!%s' keeps programs from loading it", name, reason, name);
}

static cli_exit supervise(cli_exit (*job)(cli_guard *, const cli_call *), cli_guard *guard,
                          const cli_call *call, uint64_t timeout_seconds) {
    sigset_t child_signal;
    sigset_t usual;
    sigemptyset(&child_signal);
    sigaddset(&child_signal, SIGCHLD);
    signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &child_signal, &usual);
    for (;;) {
        guard->backend = NO_BACKEND;
        guard->result = NO_RESULT;
        const pid_t child = fork();
        if (child < 0)
            return cli_error("cannot start a process: %s", strerror(errno));
        if (child == 0) {
            sigprocmask(SIG_SETMASK, &usual, NULL);
            run_child(job, guard, call);
        }
        int status = 0;
        const bool ended = await_child(guard, child, &child_signal, timeout_seconds, &status);
        if (guard->result != NO_RESULT)
            return (cli_exit)guard->result;
        if (guard->backend != NO_BACKEND)
            blame(guard, ended, status, timeout_seconds);
        else if (WIFSIGNALED(status) && WTERMSIG(status) == SIGPIPE)
            return CLI_FAILED;
        else
            return cli_error("the listing ended early: %s",
                             WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "a driver exited");
    }
}

cli_exit cli_run_guarded(cli_exit (*job)(cli_guard *guard, const cli_call *call),
                         const cli_call *call, uint64_t timeout_seconds) {
    cli_guard *guard =
        mmap(NULL, sizeof *guard, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (guard == MAP_FAILED)
        return cli_error("the host is out of memory");
    fflush(stdout);
    const cli_exit result = supervise(job, guard, call, timeout_seconds);
    munmap(guard, sizeof *guard);
    return result;
}
