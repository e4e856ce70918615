/* yoke run: starts an OpenCL program with Yoke as its only platform. */
#include "backends/common/icd_list.h"
#include "cli/cli.h"
#include "cli/run/places.h"
#include "core/base/error.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* As the shells have them. */
enum { CANNOT_RUN = 126, NOT_FOUND = 127 };

static bool is_driver(const char *folder, const char *relative, char found[PATH_MAX]) {
    char path[PATH_MAX];
    return snprintf(path, sizeof path, "%s/%s/" DRIVER_FILE, folder, relative) < PATH_MAX &&
           realpath(path, found);
}

/* Beside the command, as in the Python package; in the build folder; in an installation that may
 * have been moved; or where it was installed. */
static cli_exit find_driver(char found[PATH_MAX]) {
    char own[PATH_MAX];
    const char *folder = realpath("/proc/self/exe", own) ? dirname(own) : "";
    if (is_driver(folder, ".", found) || is_driver(folder, "../bindings/opencl", found) ||
        is_driver(folder, LIBRARIES_FROM_PROGRAMS, found) ||
        is_driver(INSTALLED_LIBRARIES, ".", found))
        return CLI_SUCCESS;
    return cli_error("cannot find " DRIVER_FILE "; it belongs in " INSTALLED_LIBRARIES);
}

/* Otherwise the program would only say that it found no device. The runtime ends with the exec,
 * since closing it would print a profile before the program's own. */
static cli_exit check_selector(void) {
    static yoke_runtime *runtime;
    size_t count = 0;
    yoke_status status = yoke_open(NULL, &runtime);
    if (!status)
        status = yoke_select(runtime, NULL, NULL, 0, &count);
    return cli_report(status);
}

static cli_exit choose_devices(const cli_call *call) {
    const char *selector = cli_value(call, "devices");
    if (selector && !*selector)
        return cli_usage_error("--devices needs a selector, such as gpu");
    if ((selector && setenv("YOKE_DEVICES", selector, 1)) ||
        (cli_flag(call, "as-one") && setenv("YOKE_OPENCL_AS_ONE", "1", 1)))
        return cli_report(yk_out_of_memory());
    return selector ? check_selector() : CLI_SUCCESS;
}

/* To ocl-icd the first variable names the only driver. To Khronos's loader, of which NVIDIA's is
 * one, it names a folder that does not exist, and the second adds the driver. */
static cli_exit redirect_loader(const char *driver) {
    char *others = NULL;
    bool through_loader = false;
    yoke_status status = yk_list_opencl_drivers(&others, &through_loader);
    if (!status && (setenv("YOKE_OPENCL_DRIVERS", *others ? others : ":", 1) ||
                    setenv("OCL_ICD_VENDORS", driver, 1) ||
                    setenv("OCL_ICD_FILENAMES", driver, 1) || unsetenv("OCL_ICD_DEFAULT_PLATFORM")))
        status = yk_out_of_memory();
    free(others);
    return cli_report(status);
}

static cli_exit run(const cli_call *call) {
    if (!call->program || !call->program[0])
        return cli_usage_error("name the program after --");
    char driver[PATH_MAX];
    cli_exit failure = find_driver(driver);
    if (!failure)
        failure = choose_devices(call);
    if (!failure)
        failure = redirect_loader(driver);
    if (failure)
        return failure;
    execvp(call->program[0], call->program);
    const int cause = errno;
    cli_error("cannot run %s: %s", call->program[0], strerror(cause));
    exit(cause == ENOENT ? NOT_FOUND : CANNOT_RUN);
}

const cli_command cli_run_command = {
    .name = "run",
    .summary = "Run an OpenCL program on Yoke, unchanged",
    .usage = "[--devices SELECTOR] [--as-one] -- COMMAND...",
    .description = "Starts the command with Yoke as its only OpenCL platform. Under a launcher, "
                   "this rank's GPU is the first device. The exit status is the command's.",
    .options =
        (const cli_option[]){
            {"devices", 'd', "SELECTOR",
             "The devices to show. The default is the best one, the others of its backend, and "
             "the host."},
            {"as-one", 0, NULL, "Show this rank's devices as one, and share its work among them."},
            {0}},
    .examples =
        (const cli_example[]){
            {"yoke run -- clinfo -l", "See what a program will find."},
            {"mpirun -n 4 yoke run -- ./simulation", "Give each rank a GPU of its own."},
            {"yoke run --devices gpu --as-one -- ./simulation", "Use all GPUs in one process."},
            {0}},
    .runs_program = true,
    .run = run,
};
