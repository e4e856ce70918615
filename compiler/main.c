/* yoke-cc: with --serve, it answers one request of the library. */
#include "compiler/base/spawn.h"
#include "compiler/jobs.h"
#include "compiler/rewrites/forms.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

static void answer(const yk_answer *given) {
    yk_writer writer;
    if (yk_answer_write(given, &writer) || fwrite(writer.bytes, writer.size, 1, stdout) != 1 ||
        fflush(stdout) != 0)
        _exit(EXIT_FAILURE);
}

static void answer_failure(yoke_status status, const char *message) {
    answer(&(yk_answer){.status = status, .message = message});
}

static void serve(void) {
    cc_on_failure(answer_failure);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    signal(SIGCHLD, SIG_DFL); /* If the application ignores it, Clang's status would be lost. */
    size_t size = 0;
    const char *bytes = cc_read_file("/proc/self/fd/0", &size);
    yk_request request;
    cc_check(yk_request_read(bytes, size, &request));
    if (request.job == YK_JOB_CODE) {
        cc_kernel kernel = cc_kernel_of(&request);
        answer(&(yk_answer){.image = cc_code_of(&kernel)});
        return;
    }
    const cc_program program = request.job == YK_JOB_JOIN
                                   ? cc_joined_program(&request)
                                   : cc_analyse(&request.source, &request.machine);
    answer(&(yk_answer){.self_contained = program.parsed.self_contained,
                        .image = cc_outline_of(&program)});
    if (program.kernels.count == 1 && program.kernels.items->function) {
        cc_apply_form(program.kernels.items);
        answer(&(yk_answer){.image = cc_code_of(program.kernels.items)});
    }
}

/* Nothing is freed, so nothing that looks for leaks at exit is to run. */
int main(int count, char **arguments) {
    int status = EXIT_SUCCESS;
    if (count == 2 && strcmp(arguments[1], "--serve") == 0)
        serve();
    else
        status = cc_command(count, arguments);
    _exit(fflush(stdout) == 0 ? status : EXIT_FAILURE);
}
