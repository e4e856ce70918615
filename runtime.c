/* Composes a runtime from core, the backends and the scheduler. */
#include "backends/registry.h"
#include "core/base/ascii.h"
#include "core/base/attachments.h"
#include "core/base/environment.h"
#include "core/base/message.h"
#include "core/base/nearest.h"
#include "core/base/options.h"
#include "core/base/process.h"
#include "core/profile.h"
#include "core/program/kernel.h"
#include "core/warnings.h"
#include "scheduler/api/lifetime.h"
#include "scheduler/binding/ranks.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { LEAST_DEPTH = 8 };

const char *yoke_version(void) {
    return YK_VERSION;
}

static yoke_status read_flags(uint32_t *flags) {
    static const struct {
        yoke_runtime_flag flag;
        yk_variable variable;
        bool value; /* That sets the flag. */
    } switches[] = {{YOKE_RUNTIME_REPRODUCIBLE, YK_ENV_REPRODUCIBLE, true},
                    {YOKE_RUNTIME_NO_EVICTION, YK_ENV_EVICTION, false},
                    {YOKE_RUNTIME_REQUIRE_CACHED, YK_ENV_REQUIRE_CACHED, true},
                    {YOKE_RUNTIME_CHECK, YK_ENV_CHECK, true},
                    {YOKE_RUNTIME_EXCLUSIVE, YK_ENV_EXCLUSIVE, true}};
    uint32_t unknown = *flags;
    for (size_t i = 0; i < YK_COUNT(switches); i++) {
        bool value = !switches[i].value;
        YK_TRY(yk_env_flag(switches[i].variable, &value));
        *flags |= value == switches[i].value ? switches[i].flag : 0;
        unknown &= ~(uint32_t)switches[i].flag;
    }
    return unknown ? yoke_fail(YOKE_ERROR_ARGUMENT, "unknown runtime flags %#x", unknown)
                   : YOKE_SUCCESS;
}

static yoke_status read_tuning(yoke_tuning *tuning) {
    if ((unsigned)*tuning > YOKE_TUNING_FROZEN)
        return yoke_fail(YOKE_ERROR_ARGUMENT, "there is no tuning mode %d", (int)*tuning);
    if (*tuning != YOKE_TUNING_DEFAULT)
        return YOKE_SUCCESS;
    const char *text = yk_env(YK_ENV_TUNING);
    const bool frozen = text && yk_same_word(text, "frozen");
    bool on = true;
    if (!frozen && yk_env_flag(YK_ENV_TUNING, &on))
        return yoke_fail(YOKE_ERROR_ARGUMENT, "YOKE_TUNING is \"%s\"; it must be on, off or frozen",
                         text);
    *tuning = frozen ? YOKE_TUNING_FROZEN : on ? YOKE_TUNING_ON : YOKE_TUNING_OFF;
    return YOKE_SUCCESS;
}

static yoke_status keep_string(const char *given, yk_variable variable, const char **kept) {
    const char *text = given ? given : yk_env(variable);
    *kept = text ? strdup(text) : NULL;
    return text && !*kept ? yk_out_of_memory() : YOKE_SUCCESS;
}

static yoke_status read_options(const yoke_options *given, yoke_options *kept) {
    yoke_options options;
    YK_TRY(yk_options_read(given, &options, sizeof options, "yoke_options"));
    YK_TRY(read_flags(&options.flags));
    YK_TRY(read_tuning(&options.tuning));
    YK_TRY(yk_warnings_set_default(&options));
    options.depth = options.depth ? YK_MAX(options.depth, LEAST_DEPTH) : YOKE_DEFAULT_DEPTH;
    *kept = options;
    kept->cache_directory = kept->sim_file = kept->trace_file = kept->remote = NULL;
    YK_TRY(keep_string(options.cache_directory, YK_ENV_CACHE_DIR, &kept->cache_directory));
    YK_TRY(keep_string(options.sim_file, YK_ENV_SIM, &kept->sim_file));
    YK_TRY(keep_string(options.remote, YK_ENV_REMOTE, &kept->remote));
    return keep_string(options.trace_file, YK_ENV_TRACE, &kept->trace_file);
}

/* Other names that start with YOKE_ may be the user's own, so only a slip of one letter counts. */
static void warn_of_misspelt_variables(yoke_runtime *runtime) {
    for (char **entry = environ; entry && *entry; entry++) {
        if (strncmp(*entry, "YOKE_", strlen("YOKE_")) != 0)
            continue;
        yk_nearest nearest = yk_nearest_to(*entry, strcspn(*entry, "="));
        for (int i = 0; i < YK_ENV_COUNT; i++)
            yk_nearest_offer(&nearest, yk_variables[i].name);
        if (!nearest.name || nearest.distance > 1 || getenv(nearest.name))
            continue;
        char message[256];
        snprintf(message, sizeof message, "%.*s is set, but Yoke has no such variable%s",
                 (int)nearest.length, *entry, yk_nearest_advice(&nearest, ""));
        yk_runtime_warn(runtime, "variable", message);
    }
}

static yoke_status compose(yoke_runtime *runtime, const yoke_options *options) {
    yk_watch_forks();
    runtime->fork_count = yk_fork_count();
    runtime->backends = yk_registry;
    runtime->ranks = yk_launcher_hooks;
    YK_TRY(read_options(options, &runtime->options));
    warn_of_misspelt_variables(runtime);
    runtime->setting =
        (yk_setting){runtime->options.sim_file, &runtime->virtual_ns, runtime->options.remote};
    YK_TRY(yk_profile_create(&runtime->profile));
    YK_TRY(yk_attachments_create(&runtime->attachments));
    YK_TRY(yk_devices_create(runtime, &runtime->devices));
    YK_TRY(yk_programs_create(runtime, &runtime->programs));
    return yk_scheduler_create(runtime, &runtime->scheduler);
}

/* Kernels refer to the scheduler's timings, and both to the devices' contexts. */
static void destroy(yoke_runtime *runtime) {
    if (runtime->programs)
        yk_programs_destroy(runtime->programs);
    yk_scheduler_destroy(runtime->scheduler);
    if (runtime->devices)
        yk_devices_destroy(runtime->devices);
    yk_attachments_destroy(runtime->attachments);
    yk_profile_destroy(runtime->profile);
    free((void *)runtime->options.cache_directory);
    free((void *)runtime->options.sim_file);
    free((void *)runtime->options.trace_file);
    free((void *)runtime->options.remote);
    free(runtime);
}

yoke_status yoke_open(const yoke_options *options, yoke_runtime **opened) {
    if (!opened)
        return yk_null_argument("runtime");
    *opened = NULL;
    yoke_runtime *runtime = calloc(1, sizeof *runtime);
    if (!runtime)
        return yk_out_of_memory();
    const yoke_status status = compose(runtime, options);
    if (status)
        destroy(runtime);
    else
        *opened = runtime;
    return status;
}

yoke_status yoke_close(yoke_runtime *runtime) {
    if (!runtime)
        return YOKE_SUCCESS;
    YK_TRY(yk_runtime_check(runtime));
    YK_TRY(yk_may_wait());
    /* Cleaning up after a failure is the usual reason to close, so that failure's message stays. */
    yk_message message;
    yk_message_save(&message);
    yk_attachments_end(runtime->attachments);
    const yoke_status status = yk_scheduler_drain(runtime->scheduler);
    if (status)
        yk_message_save(&message);
    if (runtime->profile)
        yk_profile_print(runtime->profile, stderr);
    destroy(runtime);
    return yoke_fail(status, "%s", message.text);
}

void yoke_warn(yoke_runtime *runtime, const char *code, const char *message) {
    if (runtime && code && message)
        yk_runtime_warn(runtime, code, message);
}
