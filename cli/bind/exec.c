/* Starting a program that knows nothing of Yoke on a rank's devices. */
#include "cli/bind/bind.h"

#include "core/base/environment.h"
#include "core/base/error.h"
#include "core/device/target.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct word_list {
    const char *words[YOKE_MAX_BOUND_DEVICES];
    size_t count;
} word_list;

static cli_exit export_list(const char *variable, const word_list *list, const char *separator) {
    char *value = NULL;
    size_t size = 0;
    FILE *text = open_memstream(&value, &size);
    for (size_t i = 0; text && i < list->count; i++)
        fprintf(text, "%s%s", i ? separator : "", list->words[i]);
    const bool failed = !text || fclose(text) || !value || setenv(variable, value, 1);
    free(value);
    return failed ? cli_report(yk_out_of_memory()) : CLI_SUCCESS;
}

static const char *property(const bind_job *job, size_t site, const char *name) {
    return yk_target_string(yoke_device_target(yk_candidates_device(&job->candidates, site)), name);
}

/* Adds the driver's names for the sites under this variable that are the rank's, or are not. */
static void add_names(const bind_job *job, const char *variable, bool own, word_list *names) {
    const yk_rank_plan *rank = bind_rank(job, (size_t)job->launcher.rank);
    for (size_t site = 0; site < job->candidates.site_count; site++) {
        const char *its_variable = property(job, site, "visibility_variable");
        const char *name = property(job, site, "visibility_name");
        if (name && its_variable && strcmp(its_variable, variable) == 0 &&
            (hwloc_bitmap_isset(rank->sites, (unsigned)site) != 0) == own)
            names->words[names->count++] = name;
    }
}

/* Whether the site has this property, and no other site has the same value. */
static bool is_unique(const bind_job *job, size_t site, const char *name) {
    const char *own = property(job, site, name);
    size_t namesakes = 0;
    for (size_t other = 0; own && other < job->candidates.site_count; other++) {
        const char *value = property(job, other, name);
        namesakes += value && strcmp(value, own) == 0 &&
                     strcmp(property(job, other, "backend"), property(job, site, "backend")) == 0;
    }
    return namesakes == 1;
}

/* A name for the device that holds when its driver's list changes, as its id does not. */
static const char *lasting_name(const bind_job *job, size_t site) {
    if (is_unique(job, site, "uuid"))
        return property(job, site, "uuid");
    return property(job, site, property(job, site, "pci_address") ? "pci_address" : "id");
}

static bool is_movable(const bind_job *job, size_t site) {
    return property(job, site, "visibility_variable") && is_unique(job, site, "visibility_name");
}

/* The ordinals and addresses in YOKE_DEVICES no longer hold once a driver's list has changed. That
 * list has only devices that were selected, so the backend's name now does. */
static cli_exit restate_selector(const bind_job *job, const yk_rank_plan *rank) {
    word_list terms = {0};
    for (size_t i = 0; i < job->candidates.count; i++) {
        const yoke_device *device = job->candidates.devices[i];
        const int site = job->candidates.sites[i];
        if (site >= 0 && !hwloc_bitmap_isset(rank->sites, (unsigned)site))
            continue;
        const bool moved = site >= 0 && is_movable(job, (size_t)site) &&
                           device == yk_candidates_device(&job->candidates, (size_t)site);
        terms.words[terms.count++] =
            moved ? yoke_backend_name(yoke_device_get_properties(device)->backend)
                  : yoke_device_id(device);
    }
    return export_list("YOKE_DEVICES", &terms, ";");
}

/* One thread for each core. OpenMP's own default is one for each hardware thread. */
static cli_exit set_thread_count(const bind_job *job, const yk_rank_plan *rank) {
    char count[24];
    if (yk_variable_text(&yk_process_environment, "OMP_NUM_THREADS"))
        return CLI_SUCCESS;
    snprintf(count, sizeof count, "%zu", YK_MAX(yk_count_cores(job->machine, rank->cpus), 1));
    return setenv("OMP_NUM_THREADS", count, 1) ? cli_report(yk_out_of_memory()) : CLI_SUCCESS;
}

cli_exit bind_set_variables(const bind_job *job, bool hide) {
    const yk_rank_plan *rank = bind_rank(job, (size_t)job->launcher.rank);
    word_list own = {0};
    YK_EACH_BIT(site, rank->sites) {
        const yoke_device *device = yk_candidates_device(&job->candidates, (size_t)site);
        const char *variable = property(job, (size_t)site, "visibility_variable");
        const bool movable = is_movable(job, (size_t)site);
        own.words[own.count++] = movable ? lasting_name(job, (size_t)site) : yoke_device_id(device);
        if (!movable) {
            if (job->candidates.site_count > 1)
                cli_note("warning: no variable of its driver selects %s, so only a program that "
                         "uses Yoke will keep to it",
                         yoke_device_id(device));
            continue;
        }
        word_list names = {0};
        add_names(job, variable, true, &names);
        if (!hide)
            add_names(job, variable, false, &names);
        if (export_list(variable, &names, ","))
            return CLI_FAILED;
    }
    if (set_thread_count(job, rank) || (yk_env(YK_ENV_DEVICES) && restate_selector(job, rank)))
        return CLI_FAILED;
    return export_list("YOKE_RANK_DEVICES", &own, ",");
}

cli_exit bind_exec(char *const *program) {
    execvp(program[0], program);
    return cli_error("cannot run %s: %s", program[0], strerror(errno));
}
