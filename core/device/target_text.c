#include "core/device/target_text.h"

#include "core/base/error.h"
#include "core/device/properties.h"
#include "core/device/target.h"

#include <inttypes.h>
#include <string.h>

const char *yk_size_text(uint64_t bytes, char text[YK_SIZE_TEXT_SIZE]) {
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    size_t unit = 0;
    while (unit + 1 < YK_COUNT(units) && bytes >> (10 * (unit + 1)))
        unit++;
    const uint64_t scale = (uint64_t)1 << (10 * unit);
    const unsigned tenths = (unsigned)((double)bytes / (double)scale * 10 + 0.5);
    if (bytes % scale == 0)
        snprintf(text, YK_SIZE_TEXT_SIZE, "%u %s", tenths / 10, units[unit]);
    else
        snprintf(text, YK_SIZE_TEXT_SIZE, "%u.%u %s", tenths / 10, tenths % 10, units[unit]);
    return text;
}

/* A boolean, a number or a string. */
static void print_scalar(FILE *out, const json_t *value) {
    if (json_is_integer(value))
        fprintf(out, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
    else if (json_is_boolean(value))
        fputs(json_is_true(value) ? "true" : "false", out);
    else
        fputs(json_string_value(value), out);
}

static void print_scalars(FILE *out, const json_t *value) {
    if (!json_is_array(value))
        print_scalar(out, value);
    for (size_t i = 0; i < json_array_size(value); i++) {
        fputs(i ? ", " : "", out);
        print_scalar(out, json_array_get(value, i));
    }
}

static void print_value(FILE *out, const yoke_property *property, json_t *value) {
    const char *key = NULL;
    const char *separator = "";
    json_t *member = NULL;
    json_object_foreach (value, key, member) {
        fprintf(out, "%s%s: ", separator, key);
        print_scalars(out, member);
        separator = "; ";
    }
    if (json_is_object(value))
        return;
    print_scalars(out, value);
    if (*property->unit)
        fprintf(out, " %s", property->unit);
    uint64_t bytes = 0;
    char size[YK_SIZE_TEXT_SIZE];
    if (strcmp(property->unit, "bytes") == 0 && yk_integer_from_json(value, &bytes) &&
        bytes >= 1024)
        fprintf(out, " (%s)", yk_size_text(bytes, size));
}

static yoke_status finish_text(FILE *out, char **text) {
    const bool failed = ferror(out);
    if (fclose(out) == 0 && !failed && *text)
        return YOKE_SUCCESS;
    free(*text);
    *text = NULL;
    return yk_out_of_memory();
}

yoke_status yoke_target_get_text(const yoke_target *target, const char *name, char **text) {
    if (text)
        *text = NULL;
    if (!target || !name || !text)
        return yk_null_argument(!target ? "target" : !name ? "name" : "text");
    int property = 0;
    YK_TRY(yk_property_require(name, &property));
    if (!target->values[property])
        return yoke_fail(YOKE_ERROR_ABSENT, "the value of %s is not known for this target", name);
    size_t size = 0;
    FILE *out = open_memstream(text, &size);
    if (!out)
        return yk_out_of_memory();
    print_value(out, &yk_properties[property], target->values[property]);
    return finish_text(out, text);
}

yoke_status yoke_target_summary(const yoke_target *target, char **text) {
    static const int shown[] = {
        YK_PROPERTY_id,
        YK_PROPERTY_name,
        YK_PROPERTY_backend,
        YK_PROPERTY_type,
        YK_PROPERTY_vendor_name,
        YK_PROPERTY_device_name,
        YK_PROPERTY_gpu_cc,
        YK_PROPERTY_pci_address,
        YK_PROPERTY_global_mem_size,
        YK_PROPERTY_local_mem_size,
        YK_PROPERTY_max_constant_buffer_size,
        YK_PROPERTY_max_compute_units,
        YK_PROPERTY_max_work_group_size,
        YK_PROPERTY_fp64,
        YK_PROPERTY_driver_version,
        YK_PROPERTY_extensions,
    };
    if (text)
        *text = NULL;
    if (!target || !text)
        return yk_null_argument(target ? "text" : "target");
    size_t size = 0;
    FILE *out = open_memstream(text, &size);
    if (!out)
        return yk_out_of_memory();
    for (size_t i = 0; i < YK_COUNT(shown); i++) {
        if (!target->values[shown[i]])
            continue;
        fprintf(out, "%s: ", yk_properties[shown[i]].name);
        print_value(out, &yk_properties[shown[i]], target->values[shown[i]]);
        fputc('\n', out);
    }
    return finish_text(out, text);
}
