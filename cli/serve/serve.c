/* yoke serve: this node's devices, for a program on another. */
#include "backends/remote/messages.h"
#include "cli/cli.h"
#include "cli/serve/server.h"
#include "core/base/environment.h"
#include "core/base/error.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* Without waiting for kernels: nobody wants their results, and the node may be paid for. */
static void leave(yoke_status status) {
    if (status == YOKE_ERROR_DEVICE_LOST)
        _exit(CLI_SUCCESS);
    _exit((int)cli_error("%s", yoke_last_error()));
}

/* Moves the link out of the way of drivers and kernels, which print, and of their children. */
static cli_exit take_link(serve_setup *setup) {
    setup->input = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    setup->output = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    setup->printed = memfd_create("yoke-printed", MFD_CLOEXEC);
    const int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);
    if (setup->input < 0 || setup->output < 0 || setup->printed < 0 || nothing < 0 ||
        fcntl(setup->printed, F_SETFL, O_APPEND) != 0 || dup2(nothing, STDIN_FILENO) < 0 ||
        dup2(setup->printed, STDOUT_FILENO) < 0)
        return cli_error("cannot take over standard input and output: %s", strerror(errno));
    close(nothing);
    return CLI_SUCCESS;
}

static cli_exit run(const cli_call *call) {
    if (isatty(STDIN_FILENO) || isatty(STDOUT_FILENO))
        return cli_usage_error("it talks to a program, not to a terminal: set "
                               "YOKE_REMOTE='ssh NODE yoke serve', without -t or --pty");
    /* srun and containers pass the client's variables on, and these are meant for the client. */
    static const yk_variable clients[] = {YK_ENV_REMOTE, YK_ENV_DEVICES, YK_ENV_TRACE,
                                          YK_ENV_PROFILE};
    for (size_t i = 0; i < YK_COUNT(clients); i++)
        unsetenv(yk_variables[clients[i]].name);
    signal(SIGPIPE, SIG_IGN);
    yoke_device *devices[YK_MOST_REMOTE_DEVICES];
    serve_setup setup = {.devices = devices, .on_failure = leave};
    yoke_runtime *runtime = NULL;
    cli_exit result = take_link(&setup);
    if (!result)
        result = cli_report(yoke_open(NULL, &runtime));
    if (!result)
        result = cli_report(yoke_select(runtime, call->operand_count ? call->operands[0] : "all",
                                        devices, YK_COUNT(devices), &setup.device_count));
    if (!result)
        result = cli_report(serve(&setup));
    yoke_close(runtime);
    return result;
}

const cli_command cli_serve_command = {
    .name = "serve",
    .summary = "Offer this node's devices to a program on another",
    .usage = "[SELECTOR]",
    .description =
        "Talks to one program on standard input and output, and leaves when that does. It opens "
        "no socket: ssh, srun or a container runtime carries the bytes and decides who may "
        "connect. The program starts it through the command in YOKE_REMOTE, and sees the devices "
        "as remote:0, remote:1, ... Without a selector they are all of the node's, the best first.",
    .examples =
        (const cli_example[]){
            {"YOKE_REMOTE='ssh node yoke serve' yoke info remote", "List another node's devices."},
            {"YOKE_REMOTE='srun --unbuffered --gpus=1 yoke serve gpu' yoke check remote:0",
             "Check a GPU of a new job."},
            {0}},
    .max_operands = 1,
    .run = run,
};
