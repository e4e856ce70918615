/* yoke build: compiles kernel files for targets that need not be present. */
#include "cli/build/build.h"

#include "core/base/array.h"
#include "core/base/environment.h"
#include "core/base/error.h"
#include "core/program/target.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { MOST_TARGETS = 256 };

typedef struct build_target {
    yoke_target *description;
    const yk_compiler *compiler;
    char label[YK_TARGET_LABEL_SIZE];
    bool optional; /* It is one of a node's several devices, which need not all take a file. */
} build_target;

typedef struct build_job {
    const cli_call *call;
    yoke_runtime *runtime;
    build_target *targets;
    size_t target_count;
    size_t target_capacity;
    yoke_program **programs;
    bool cache_failed;
} build_job;

static void hear_warning(const char *code, const char *message, void *data) {
    build_job *job = data;
    cli_note("%s", message);
    job->cache_failed |= strncmp(code, "cache_", strlen("cache_")) == 0;
}

/* A node's equal devices become one target. */
static yoke_status add_target(build_job *job, const yoke_target *description, bool optional) {
    build_target target = {.optional = optional};
    YK_TRY(yk_target_compiler(job->runtime, description, &target.compiler));
    const yk_key key = yk_target_key(target.compiler, description);
    for (build_target *known = job->targets; known < job->targets + job->target_count; known++) {
        if (yk_key_equal(yk_target_key(known->compiler, known->description), key)) {
            known->optional &= optional;
            return YOKE_SUCCESS;
        }
    }
    YK_TRY(YK_RESERVE(job->targets, job->target_capacity, job->target_count + 1));
    YK_TRY(yoke_target_copy(description, &target.description));
    yk_target_label(target.compiler, description, target.label);
    job->targets[job->target_count++] = target;
    return YOKE_SUCCESS;
}

static yoke_status add_named_targets(build_job *job, const char *name) {
    yoke_target *loaded[MOST_TARGETS];
    size_t count = 0;
    YK_TRY(yoke_target_load(job->runtime, name, loaded, MOST_TARGETS, &count));
    yoke_status status = YOKE_SUCCESS;
    if (count > MOST_TARGETS)
        status = yoke_fail(YOKE_ERROR_LIMIT, "%s has %zu devices, above the limit of %d", name,
                           count, MOST_TARGETS);
    for (size_t i = 0; i < YK_MIN(count, MOST_TARGETS); i++) {
        if (!status)
            status = add_target(job, loaded[i], count > 1);
        yoke_target_release(loaded[i]);
    }
    return status;
}

static yoke_status add_devices(build_job *job, const char *selector) {
    yoke_device *devices[MOST_TARGETS];
    size_t count = 0;
    YK_TRY(yoke_select(job->runtime, selector, devices, MOST_TARGETS, &count));
    for (size_t i = 0; i < YK_MIN(count, MOST_TARGETS); i++)
        YK_TRY(add_target(job, yoke_device_target(devices[i]), count > 1));
    return YOKE_SUCCESS;
}

static yoke_status find_targets(build_job *job) {
    for (size_t i = 0; i < job->call->setting_count; i++) {
        const cli_setting *setting = &job->call->settings[i];
        if (strcmp(setting->name, "target") == 0)
            YK_TRY(add_named_targets(job, setting->value));
        else if (strcmp(setting->name, "devices") == 0)
            YK_TRY(add_devices(job, setting->value));
    }
    return job->target_count ? YOKE_SUCCESS : add_devices(job, NULL);
}

static bool skip_target(const build_job *job, const char *path, yoke_language language,
                        const build_target *target) {
    yoke_device *device = NULL;
    if (!target->optional)
        return false;
    if (!target->compiler->accepts(target->description, language))
        cli_note("%s: skipping %s, which does not run this language", path, target->label);
    else if (target->compiler->in_driver &&
             yk_target_device(job->runtime, target->compiler, target->description, &device))
        cli_note("%s: skipping a device: %s", path, yoke_last_error());
    else
        return false;
    return true;
}

static void print_log(const char *log) {
    const size_t length = strlen(log);
    if (length)
        fprintf(stderr, "%s%s", log, log[length - 1] == '\n' ? "" : "\n");
}

static cli_exit print_explanation(yoke_program *program, const build_target *target,
                                  const char *kernel) {
    yoke_explanation *explanation = NULL;
    if (yoke_program_explain(program, target->description, kernel, &explanation))
        return cli_error("%s", yoke_last_error());
    char *lines = strdup(explanation->text), *rest = lines;
    yoke_explanation_release(explanation);
    for (const char *line; (line = strsep(&rest, "\n")) && rest;) {
        fputs("    ", stdout);
        cli_print_text(line, 0);
        putchar('\n');
    }
    const cli_exit result = lines ? CLI_SUCCESS : cli_report(yk_out_of_memory());
    free(lines);
    return result;
}

static cli_exit print_build(const build_job *job, const char *path, yoke_program *program,
                            const build_target *target, const yoke_build_info *info) {
    cli_print_text(path, 0);
    fputs(" for ", stdout);
    cli_print_text(target->label, 0);
    printf(": %s, %zu kernel%s\n",
           info->origin == YOKE_BUILD_COMPILED ? "compiled" : "already built", info->kernel_count,
           info->kernel_count == 1 ? "" : "s");
    cli_exit result = CLI_SUCCESS;
    for (size_t i = 0; i < info->kernel_count; i++) {
        const char *kind = info->kernel_kinds[i] == YOKE_KERNEL_RANGE ? "range" : "nd-range";
        printf("  %-9s", info->kernel_refusals[i] ? "refused" : kind);
        cli_print_text(info->kernel_names[i], 0);
        putchar('\n');
        if (cli_flag(job->call, "explain") && !info->kernel_refusals[i] &&
            print_explanation(program, target, info->kernel_names[i]))
            result = CLI_FAILED;
    }
    fflush(stdout);
    if (!info->kernel_count)
        cli_note("%s has no kernels. In OpenCL C, declare one as `kernel void`", path);
    for (size_t i = 0; i < info->kernel_count; i++) {
        if (!info->kernel_refusals[i])
            continue;
        cli_note("%s: kernel %s cannot run on %s: %s", path, info->kernel_names[i], target->label,
                 info->kernel_refusals[i]);
        if (!cli_flag(job->call, "allow-refused"))
            result = CLI_FAILED;
    }
    return result;
}

static cli_exit build_for_target(const build_job *job, const char *path, yoke_program *program,
                                 const build_target *target) {
    yoke_build_info info = {.size = sizeof info};
    const yoke_status status = yoke_program_build(program, target->description, &info);
    print_log(info.log);
    if (status && *info.log)
        return cli_error("%s does not build for %s", path, target->label);
    if (status)
        return cli_error("%s for %s: %s", path, target->label, yoke_last_error());
    return print_build(job, path, program, target, &info);
}

/* Goes on after a target that fails, so that one run shows all that is not portable. */
static cli_exit build_file(const build_job *job, const char *path, yoke_program_options options,
                           yoke_program **program) {
    cli_exit result = build_read_language(job->call, path, &options.language);
    if (!result)
        result = cli_report(yoke_program_create_from_file(job->runtime, path, &options, program));
    if (result)
        return result;
    bool tried = false;
    for (size_t i = 0; i < job->target_count; i++) {
        if (skip_target(job, path, options.language, &job->targets[i]))
            continue;
        tried = true;
        if (build_for_target(job, path, *program, &job->targets[i]))
            result = CLI_FAILED;
    }
    return tried ? result : cli_error("%s can be built for none of the targets", path);
}

static cli_exit build_files(build_job *job, const yoke_program_options *options) {
    const cli_call *call = job->call;
    cli_exit result = CLI_SUCCESS;
    for (size_t i = 0; i < call->operand_count && result != CLI_USAGE; i++) {
        const cli_exit outcome = build_file(job, call->operands[i], *options, &job->programs[i]);
        result = YK_MAX(result, outcome);
    }
    if (result)
        return result;
    if (cli_flag(call, "output"))
        return build_write_output(call, job->programs, call->operand_count);
    return job->cache_failed ? cli_error("the code was built, but could not be put in the cache")
                             : CLI_SUCCESS;
}

static bool is_same_file(const char *first, const char *second) {
    struct stat a;
    struct stat b;
    return stat(first, &a) == 0 && stat(second, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

static cli_exit check_usage(const cli_call *call) {
    static const char letters[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_0123456789";
    const char *output = cli_value(call, "output");
    const char *name = cli_value(call, "embed");
    if (call->operand_count == 0)
        return cli_usage_error("name at least one kernel file");
    if (name && !output)
        return cli_usage_error("--embed needs --output, the C file to write");
    if (name && (!*name || name[strspn(name, letters)] || strspn(name, "0123456789")))
        return cli_usage_error("--embed is \"%s\"; it must be a C identifier", name);
    for (size_t i = 0; output && i < call->operand_count; i++) {
        if (is_same_file(output, call->operands[i]))
            return cli_usage_error("--output would overwrite the source %s", call->operands[i]);
    }
    for (size_t i = 0; output && i < call->setting_count; i++) {
        const cli_setting *setting = &call->settings[i];
        if (strcmp(setting->name, "target") == 0 && is_same_file(output, setting->value))
            return cli_usage_error("--output would overwrite the target %s", setting->value);
    }
    return CLI_SUCCESS;
}

static cli_exit run_job(const cli_call *call, const yoke_program_options *program_options) {
    /* These are for the jobs that use what is built here, and are often set in the same shell. */
    unsetenv(yk_variables[YK_ENV_REQUIRE_CACHED].name);
    unsetenv(yk_variables[YK_ENV_BUNDLE].name);
    build_job job = {.call = call};
    const yoke_options options = {.size = sizeof options,
                                  .cache_directory = cli_value(call, "cache-dir"),
                                  .on_warning = hear_warning,
                                  .warning_data = &job};
    job.programs = (yoke_program **)calloc(call->operand_count, sizeof(yoke_program *));
    yoke_status status = job.programs ? yoke_open(&options, &job.runtime) : yk_out_of_memory();
    if (!status)
        status = find_targets(&job);
    const cli_exit result = status ? cli_report(status) : build_files(&job, program_options);
    for (size_t i = 0; i < job.target_count; i++)
        yoke_target_release(job.targets[i].description);
    free(job.targets);
    free((void *)job.programs);
    yoke_close(job.runtime);
    return result;
}

static cli_exit run(const cli_call *call) {
    yoke_program_options options;
    cli_exit result = build_read_options(call, &options);
    if (!result)
        result = check_usage(call);
    if (!result)
        result = run_job(call, &options);
    build_clear_options(&options);
    return result;
}

static const cli_option command_options[] = {
    {"target", 't', "TARGET",
     "host, an architecture such as cuda:sm_90, hip:gfx90a or level_zero:pvc, or a file from `yoke "
     "info --json`. May be repeated."},
    {"devices", 0, "SELECTOR", "Build for these devices of this machine. May be repeated."},
    {"define", 'D', "NAME[=VALUE]", "Define a macro. May be repeated."},
    {"include", 'I', "FOLDER", "Look for included files here too. May be repeated."},
    {"options", 0, "TEXT", "Build options, as clBuildProgram takes them."},
    {"math", 0, "MODE", "default, strict (no contraction) or fast."},
    {"sub-group-size", 0, "N", "Require this sub-group size of kernels that state none."},
    {"language", 'x', "NAME",
     "opencl, cuda, ptx, cubin, hip, hsaco, spirv, vulkan-spirv or glsl. The default follows the "
     "file's name (.cu, .ptx, .cubin, .hip, .hsaco, .spv, .comp), and is otherwise opencl."},
    {"output", 'o', "FILE", "Write all that was built as one bundle, for YOKE_BUNDLE."},
    {"embed", 0, "NAME", "Write the bundle as C source that defines NAME and NAME_size."},
    {"cache-dir", 0, "FOLDER", "Use this cache instead of YOKE_CACHE_DIR."},
    {"explain", 0, NULL,
     "Show what each kernel reads and writes, and whether it can be split and fused."},
    {"allow-refused", 0, NULL, "Succeed although a kernel needs what a target lacks."},
    {0},
};

static const cli_example examples[] = {
    {"yoke build heat.cl -t host -t cuda:sm_90 -t hip:gfx90a", "Check that a file is portable."},
    {"yoke build heat.cl --explain", "Find the line that keeps a kernel on one device."},
    {"yoke build heat.cl -DORDER=4 --target node.json",
     "Fill the cache for the node on which `yoke info --json > node.json` ran."},
    {"yoke build heat.cl flow.cl --target node.json -o app.bundle",
     "Make a bundle for jobs that set YOKE_BUNDLE=app.bundle and YOKE_REQUIRE_CACHED=1."},
    {0},
};

const cli_command cli_build_command = {
    .name = "build",
    .summary = "Compile kernel files, also for devices that are elsewhere.",
    .usage = "FILE... [--target TARGET]... [-D NAME[=VALUE]]... [-I FOLDER]... [-o BUNDLE]",
    .description =
        "Builds each file for each target, or else for the default device, lists its kernels, and "
        "puts the code in the cache. A program finds it there if it has the same source, included "
        "files, defines in the same order, build options, math mode and sub-group size.\n"
        "OpenCL devices compile in their driver, so such a device must be present.",
    .options = command_options,
    .examples = examples,
    .max_operands = SIZE_MAX,
    .run = run,
};
