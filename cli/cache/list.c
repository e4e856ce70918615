#include "cli/cache/list.h"

#include "core/base/error.h"
#include "core/base/file.h"
#include "core/program/bundle.h"
#include "core/program/entry.h"

#include <stdlib.h>
#include <string.h>

json_t *cache_json_text(const char *text) {
    if (!text)
        return json_null();
    json_t *value = json_string(text);
    char *copy = value ? NULL : strdup(text);
    for (char *letter = copy; letter && *letter; letter++) {
        if (*letter & 0x80)
            *letter = '?';
    }
    if (copy)
        value = json_string(copy);
    free(copy);
    return value;
}

static json_t *describe_time(const time_t *time) {
    char text[32];
    struct tm parts;
    if (!time || !gmtime_r(time, &parts) || !strftime(text, sizeof text, "%FT%TZ", &parts))
        return json_null();
    return json_string(text);
}

/* Without a record, the present message says what is wrong with the file. */
static json_t *describe_entry(const yk_record *record, uint64_t size, const time_t *used) {
    yk_entry_label label = {0};
    yk_image image = {0};
    const bool sound = record && !yk_entry_read(record->payload, &label, &image);
    json_t *kernels = json_array();
    for (size_t i = 0; sound && i < image.signature_count; i++)
        json_array_append_new(kernels, cache_json_text(image.signatures[i].name));
    json_t *entry = json_pack("{so so so so sI so so}", "program", cache_json_text(label.program),
                              "target", cache_json_text(label.target), "compiler",
                              cache_json_text(image.compiler_version), "kernels", kernels, "bytes",
                              (json_int_t)size, "used", describe_time(used), "problem",
                              cache_json_text(sound ? NULL : yoke_last_error()));
    yk_image_clear(&image);
    return entry;
}

static void print_field(const json_t *entry, const char *key, int width) {
    const char *text = json_string_value(json_object_get(entry, key));
    cli_print_text(text ? text : "-", width);
}

static void print_entry(const json_t *entry) {
    print_field(entry, "used", 20);
    printf(" %9" JSON_INTEGER_FORMAT "  ", json_integer_value(json_object_get(entry, "bytes")));
    print_field(entry, "target", 24);
    putchar(' ');
    print_field(entry, json_is_null(json_object_get(entry, "problem")) ? "program" : "problem", 0);
    const json_t *kernels = json_object_get(entry, "kernels");
    for (size_t i = 0; i < json_array_size(kernels); i++) {
        fputs(i ? ", " : ": ", stdout);
        cli_print_text(json_string_value(json_array_get(kernels, i)), 0);
    }
    putchar('\n');
}

/* Releases the entries, of which there should be `count`. */
static cli_exit print_entries(json_t *entries, size_t count, bool json) {
    if (json_array_size(entries) != count) {
        json_decref(entries);
        return cli_report(yk_out_of_memory());
    }
    if (json)
        return cli_print_json(json_pack("{si so}", "format", 1, "entries", entries));
    printf("%-20s %9s  %-24s %s\n", "Last used", "Bytes", "Target", "Program: kernels");
    for (size_t i = 0; i < count; i++)
        print_entry(json_array_get(entries, i));
    json_decref(entries);
    return CLI_SUCCESS;
}

cli_exit cache_list_files(const yk_survey *survey, bool json) {
    json_t *entries = json_array();
    size_t count = 0;
    for (size_t i = survey->count; i-- > 0;) {
        const yk_stored_file *file = &survey->files[i];
        if (file->partial || file->section != YK_SECTION_KERNELS)
            continue;
        char *bytes = NULL;
        size_t size = 0;
        yk_record record;
        const bool sound = !yk_file_read(file->path, 2 * YOKE_MAX_BINARY_SIZE, &bytes, &size) &&
                           !yk_record_open(&yk_entry_kind, bytes, size, &record);
        json_array_append_new(
            entries, describe_entry(sound ? &record : NULL, file->size, &file->used.tv_sec));
        count++;
        free(bytes);
    }
    return print_entries(entries, count, json);
}

cli_exit cache_list_bundle(const char *path, bool json) {
    yk_bundle *bundle = NULL;
    const yoke_status status = yk_bundle_open_file(path, &bundle);
    if (status)
        return cli_report(status);
    json_t *entries = json_array();
    const size_t count = bundle->entry_count;
    for (size_t i = 0; i < count; i++)
        json_array_append_new(entries,
                              describe_entry(&bundle->entries[i], bundle->entries[i].size, NULL));
    yk_bundle_destroy(bundle);
    return print_entries(entries, count, json);
}
