/* yoke cache: shows, trims and clears the stored kernels and timings. */
#include "cli/cache/list.h"
#include "core/base/error.h"
#include "core/program/bundle.h"
#include "core/program/entry.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct tally {
    size_t files;
    uint64_t bytes;
} tally;

static tally count_files(const yk_survey *survey, yk_section section) {
    tally sum = {0};
    for (size_t i = 0; i < survey->count; i++) {
        if (section == YK_SECTION_COUNT || survey->files[i].section == section) {
            sum.files += !survey->files[i].partial;
            sum.bytes += survey->files[i].size;
        }
    }
    return sum;
}

static void print_size(uint64_t bytes) {
    static const char *const units[] = {"bytes", "KiB", "MiB", "GiB", "TiB"};
    size_t unit = 0;
    while (unit + 1 < YK_COUNT(units) && bytes >> (10 * (unit + 1)))
        unit++;
    printf("%.4g %s\n", (double)bytes / (double)((uint64_t)1 << (10 * unit)), units[unit]);
}

static void print_tally(const char *title, tally sum) {
    printf("%-8s %zu file%s, ", title, sum.files, sum.files == 1 ? "" : "s");
    print_size(sum.bytes);
}

static json_t *describe_tally(tally sum) {
    return json_pack("{sI sI}", "files", (json_int_t)sum.files, "bytes", (json_int_t)sum.bytes);
}

static cli_exit show(const yk_store *store, const yk_survey *survey, bool json) {
    const tally kernels = count_files(survey, YK_SECTION_KERNELS);
    const tally timings = count_files(survey, YK_SECTION_TIMINGS);
    const bool usable =
        !yk_store_check(store, YK_SECTION_KERNELS) && !yk_store_check(store, YK_SECTION_TIMINGS);
    if (json)
        return cli_print_json(json_pack(
            "{si so sI so so so}", "format", 1, "directory", cache_json_text(store->directory),
            "limit", (json_int_t)YK_MIN(store->limit, INT64_MAX), "kernels",
            describe_tally(kernels), "timings", describe_tally(timings), "problem",
            cache_json_text(usable ? NULL : yoke_last_error())));
    fputs("Folder   ", stdout);
    cli_print_text(store->directory, 0);
    fputs("\nLimit    ", stdout);
    print_size(store->limit);
    print_tally("Kernels", kernels);
    print_tally("Timings", timings);
    if (!usable)
        cli_note("%s", yoke_last_error());
    return CLI_SUCCESS;
}

static cli_exit print_done(const char *verb, tally sum, bool json) {
    if (json)
        return cli_print_json(json_pack("{si so}", "format", 1, verb, describe_tally(sum)));
    print_tally(verb, sum);
    return CLI_SUCCESS;
}

static cli_exit clear(const yk_survey *survey, const char *which, bool json) {
    yk_section section = 0;
    while (section < YK_SECTION_COUNT && !(which && strcmp(which, yk_section_names[section]) == 0))
        section++;
    if (which && section == YK_SECTION_COUNT)
        return cli_usage_error("cannot clear \"%s\"; say kernels, timings, or nothing for both",
                               which);
    for (size_t i = 0; i < survey->count; i++) {
        const yk_stored_file *file = &survey->files[i];
        if ((!which || file->section == section) && unlink(file->path) != 0 && errno != ENOENT)
            return cli_error("cannot remove %s: %s", file->path, strerror(errno));
    }
    return print_done("removed", count_files(survey, section), json);
}

static cli_exit trim(const yk_store *store, const yk_survey *survey, bool json) {
    const yoke_status status = yk_store_trim(store);
    if (status)
        return cli_report(status);
    tally removed = {0};
    for (size_t i = 0; i < survey->count; i++) {
        if (access(survey->files[i].path, F_OK) != 0) {
            removed.files += !survey->files[i].partial;
            removed.bytes += survey->files[i].size;
        }
    }
    return print_done("removed", removed, json);
}

static yoke_status gather_entries(const yk_store *store, const yk_survey *survey, yk_writer *bundle,
                                  tally *gathered) {
    for (const yk_stored_file *file = survey->files; file < survey->files + survey->count; file++) {
        if (file->partial || file->section != YK_SECTION_KERNELS)
            continue;
        char *bytes = NULL;
        yk_record record;
        const yoke_status status =
            yk_store_read(store, file->section, &yk_entry_kind, file->key, &bytes, &record);
        const bool outdated = status && bytes && yk_entry_is_outdated(bytes, file->size);
        if (!status)
            yk_write_bytes(bundle, bytes, record.size);
        free(bytes);
        if (!outdated)
            YK_TRY(yk_within(status, "%s", file->path));
        gathered->files += !outdated;
    }
    gathered->bytes = bundle->size;
    if (gathered->files == 0)
        return yoke_fail(YOKE_ERROR_NOT_FOUND, "%s holds no kernels", store->directory);
    return yk_bundle_end(bundle);
}

/* A trial run builds only the kernels that it launches, and the real run may launch others. */
static yoke_status complete_programs(const yk_store *store, yk_survey *survey) {
    yoke_runtime *runtime = NULL;
    YK_TRY(yoke_open(
        &(yoke_options){.size = sizeof(yoke_options), .cache_directory = store->directory},
        &runtime));
    for (const yk_stored_file *file = survey->files; file < survey->files + survey->count; file++) {
        char *bytes = NULL;
        yk_record record;
        if (!file->partial && file->section == YK_SECTION_KERNELS &&
            !yk_store_read(store, file->section, &yk_entry_kind, file->key, &bytes, &record) &&
            yk_entry_complete(runtime, &record))
            cli_note("the bundle lacks a kernel that the trial never launched: %s",
                     yoke_last_error());
        free(bytes);
    }
    YK_TRY(yoke_close(runtime));
    yk_survey_clear(survey);
    *survey = (yk_survey){0};
    return yk_store_survey(store, survey);
}

static cli_exit export_kernels(const yk_store *store, yk_survey *survey, const char *path,
                               bool json) {
    if (!path)
        return cli_usage_error("name the bundle to write");
    yk_writer bundle;
    tally gathered = {0};
    yk_record_begin(&bundle, &yk_bundle_kind, (yk_key){0});
    yoke_status status = complete_programs(store, survey);
    if (!status)
        status = gather_entries(store, survey, &bundle, &gathered);
    if (!status)
        status = yk_bundle_publish(path, bundle.bytes, bundle.size);
    free(bundle.bytes);
    return status ? cli_report(status) : print_done("exported", gathered, json);
}

static cli_exit act(const cli_call *call, yk_store *store, yk_survey *survey) {
    const char *verb = call->operand_count > 0 ? call->operands[0] : "show";
    const char *object = call->operand_count > 1 ? call->operands[1] : NULL;
    const bool json = cli_flag(call, "json");
    if (cli_flag(call, "limit") && strcmp(verb, "trim") != 0)
        return cli_usage_error("--limit goes with trim; YOKE_CACHE_LIMIT sets the lasting limit");
    if (strcmp(verb, "list") == 0 && object)
        return cache_list_bundle(object, json);
    if (!store->directory)
        return cli_error("there is no cache folder, since HOME is not set; set YOKE_CACHE_DIR");
    cli_exit result = cli_number(call, "limit", 0, INT64_MAX, &store->limit);
    if (!result)
        result = cli_report(yk_store_survey(store, survey));
    if (result)
        return result;
    if (strcmp(verb, "clear") == 0)
        return clear(survey, object, json);
    if (strcmp(verb, "list") == 0)
        return cache_list_files(survey, json);
    if (strcmp(verb, "export") == 0)
        return export_kernels(store, survey, object, json);
    const bool shows = strcmp(verb, "show") == 0;
    if (!shows && strcmp(verb, "trim") != 0)
        return cli_usage_error("\"%s\" is not one of show, list, export, trim and clear", verb);
    if (object)
        return cli_usage_error("%s takes no operand, but \"%s\" follows it", verb, object);
    return shows ? show(store, survey, json) : trim(store, survey, json);
}

static cli_exit run(const cli_call *call) {
    yk_store store;
    yk_survey survey = {0};
    cli_exit result = cli_report(yk_store_open(cli_value(call, "cache-dir"), &store));
    if (!result)
        result = act(call, &store, &survey);
    yk_survey_clear(&survey);
    yk_store_close(&store);
    return result;
}

static const cli_option options[] = {
    {"json", 0, NULL, "Print JSON."},
    {"limit", 0, "SIZE", "Trim to this size instead of YOKE_CACHE_LIMIT."},
    {"cache-dir", 0, "FOLDER", "Use this cache instead of YOKE_CACHE_DIR."},
    {0},
};

static const cli_example examples[] = {
    {"yoke cache", "Show where the cache is, and how full."},
    {"yoke cache list app.bundle", "List what a bundle holds."},
    {"yoke cache export app.bundle", "Bundle all that a trial run of an application built."},
    {"yoke cache trim --limit 100MiB", "Keep only the most recently used 100 MiB."},
    {"yoke cache clear timings", "Forget tuned group sizes and measured speeds."},
    {0},
};

const cli_command cli_cache_command = {
    .name = "cache",
    .summary = "Show, trim or clear the stored kernels and timings.",
    .usage = "[show] [--json]\nlist [BUNDLE] [--json]\nexport BUNDLE\ntrim [--limit SIZE]\nclear "
             "[kernels|timings]",
    .description = "The cache holds built kernels, tuned group sizes and measured speeds. It trims "
                   "itself to YOKE_CACHE_LIMIT, least recently used first, whenever it grows. "
                   "Clearing it is safe while jobs run, unless they set YOKE_REQUIRE_CACHED, and "
                   "removes only files that Yoke named.",
    .options = options,
    .examples = examples,
    .max_operands = 2,
    .run = run,
};
