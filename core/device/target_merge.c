/* The properties that grow by merging, and updating one target from another. */
#include "core/base/error.h"
#include "core/base/file.h"
#include "core/device/properties.h"

#include <stdlib.h>
#include <string.h>

/* These return a new value, or NULL without memory. Either argument may be NULL. */

static int compare_names(const void *a, const void *b) {
    return strcmp(json_string_value(*(json_t *const *)a), json_string_value(*(json_t *const *)b));
}

/* Sorted, so that the order in which names were added does not make two targets differ. */
static json_t *merge_names(const json_t *older, const json_t *newer) {
    const size_t first = json_array_size(older);
    const size_t count = first + json_array_size(newer);
    json_t **names = calloc(count + 1, sizeof(json_t *));
    if (!names)
        return NULL;
    for (size_t i = 0; i < count; i++)
        names[i] = i < first ? json_array_get(older, i) : json_array_get(newer, i - first);
    qsort(names, count, sizeof(json_t *), compare_names);
    json_t *merged = json_array();
    for (size_t i = 0; merged && i < count; i++) {
        if ((i == 0 || !json_equal(names[i - 1], names[i])) &&
            json_array_append(merged, names[i])) {
            json_decref(merged);
            merged = NULL;
        }
    }
    free(names);
    return merged;
}

static json_t *merge_objects(json_t *older, json_t *newer) {
    json_t *merged = json_object();
    bool failed = older && json_object_update(merged, older);
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach (newer, key, value) {
        failed |= json_object_set_new(merged, key,
                                      json_is_array(value)
                                          ? merge_names(json_object_get(older, key), value)
                                          : json_incref(value)) != 0;
    }
    if (!failed)
        return merged;
    json_decref(merged);
    return NULL;
}

static json_t *merge(int property, json_t *older, json_t *newer) {
    switch (yk_properties[property].type) {
    case YOKE_PROPERTY_NAMES:
        return merge_names(older, newer);
    case YOKE_PROPERTY_PATTERNS:
    case YOKE_PROPERTY_LIBRARIES:
    case YOKE_PROPERTY_TEXTS:
        return merge_objects(older, newer);
    default:
        return json_incref(newer);
    }
}

yoke_status yoke_target_update(yoke_target *target, const yoke_target *source) {
    if (!target || !source)
        return yk_null_argument(target ? "source" : "target");
    json_t *values[YK_PROPERTY_COUNT] = {0};
    bool failed = false;
    for (int i = 0; i < YK_PROPERTY_COUNT; i++) {
        if (source->values[i]) {
            values[i] = merge(i, target->values[i], source->values[i]);
            failed |= !values[i];
        }
    }
    for (int i = 0; i < YK_PROPERTY_COUNT; i++) {
        if (failed)
            json_decref(values[i]);
        else if (values[i])
            yk_target_store(target, i, values[i]);
    }
    if (failed)
        return yk_out_of_memory();
    if (source->warnings && target != source) {
        json_decref(target->warnings);
        target->warnings = json_incref(source->warnings);
    }
    return YOKE_SUCCESS;
}

/* Takes over `addition`. */
static yoke_status add(yoke_target *target, int property, json_t *addition) {
    json_t *merged = addition ? merge(property, target->values[property], addition) : NULL;
    json_decref(addition);
    return yk_target_store(target, property, merged);
}

/* Takes over `value`. */
static yoke_status add_under_key(yoke_target *target, int property, const char *key,
                                 json_t *value) {
    json_t *checked = NULL;
    const yoke_status status = yk_text_to_json(key, &checked);
    json_decref(checked);
    if (!status)
        return add(target, property, json_pack("{so}", key, value));
    json_decref(value);
    return status;
}

static yoke_status names_to_json(const char *const *symbols, size_t count, json_t **names) {
    if (count && !symbols)
        return yk_null_argument("symbols");
    yoke_status status = YOKE_SUCCESS;
    *names = json_array();
    for (size_t i = 0; !status && i < count; i++) {
        json_t *name = NULL;
        status = symbols[i] ? yk_text_to_json(symbols[i], &name) : yk_null_argument("a symbol");
        if (!status && json_array_append_new(*names, name))
            status = yk_out_of_memory();
    }
    if (status)
        json_decref(*names);
    return status;
}

yoke_status yoke_target_add_external(yoke_target *target, const char *const *symbols,
                                     size_t count) {
    if (!target)
        return yk_null_argument("target");
    json_t *names = NULL;
    YK_TRY(names_to_json(symbols, count, &names));
    return add(target, YK_PROPERTY_externals, names);
}

static yoke_status check_symbols(const char *library, const char *source,
                                 const char *const *symbols, size_t count) {
    for (size_t i = 0; symbols && i < count; i++) {
        if (symbols[i] && !strstr(source, symbols[i]))
            return yoke_fail(YOKE_ERROR_ARGUMENT, "the library %.200s does not mention %.80s",
                             library, symbols[i]);
    }
    return YOKE_SUCCESS;
}

/* Both properties change, or neither. The symbols of an earlier source go with it. */
static yoke_status add_source(yoke_target *copy, const char *library, const char *source,
                              const char *const *symbols, size_t count) {
    json_t *value = NULL;
    YK_TRY(yk_within(yk_text_to_json(source, &value), "the library %.200s", library));
    YK_TRY(add_under_key(copy, YK_PROPERTY_library_sources, library, value));
    YK_TRY(add(copy, YK_PROPERTY_libraries, json_object()));
    json_object_del(copy->values[YK_PROPERTY_libraries], library);
    YK_TRY(names_to_json(symbols, count, &value));
    return add_under_key(copy, YK_PROPERTY_libraries, library, value);
}

yoke_status yoke_target_add_library_source(yoke_target *target, const char *library,
                                           const char *source, const char *const *symbols,
                                           size_t count) {
    if (!target || !library || !source)
        return yk_null_argument(!target ? "target" : !library ? "library" : "source");
    YK_TRY(check_symbols(library, source, symbols, count));
    yoke_target *copy = NULL;
    YK_TRY(yoke_target_copy(target, &copy));
    const yoke_status status =
        add_source(copy, library, yk_skip_byte_order_mark(source), symbols, count);
    static const int changed[] = {YK_PROPERTY_libraries, YK_PROPERTY_library_sources};
    for (size_t i = 0; !status && i < YK_COUNT(changed); i++)
        yk_target_store(target, changed[i], json_incref(copy->values[changed[i]]));
    yoke_target_release(copy);
    return status;
}

static yoke_status add_file(yoke_target *target, const char *path, const char *const *symbols,
                            size_t count) {
    char *source = NULL;
    size_t size = 0;
    YK_TRY(yk_file_read(path, YOKE_MAX_JSON_SIZE, &source, &size));
    const yoke_status status =
        strlen(source) < size
            ? yoke_fail(YOKE_ERROR_FORMAT, "%s has a NUL: save it as UTF-8, not UTF-16", path)
            : yoke_target_add_library_source(target, path, source, symbols, count);
    free(source);
    return status;
}

yoke_status yoke_target_add_library(yoke_target *target, const char *library,
                                    const char *const *symbols, size_t count) {
    if (!target || !library)
        return yk_null_argument(target ? "library" : "target");
    const char *ending = strrchr(library, '.');
    if (ending && strcmp(ending, ".cl") == 0)
        return add_file(target, library, symbols, count);
    json_t *names = NULL;
    YK_TRY(names_to_json(symbols, count, &names));
    return add_under_key(target, YK_PROPERTY_libraries, library, names);
}

yoke_status yoke_target_set_null_value(yoke_target *target, const char *type_name, uint64_t bits) {
    if (!target || !type_name)
        return yk_null_argument(target ? "type_name" : "target");
    return add_under_key(target, YK_PROPERTY_null_values, type_name, yk_integer_to_json(bits));
}

yoke_status yoke_target_get_null_value(const yoke_target *target, const char *type_name,
                                       uint64_t *bits) {
    if (!target || !type_name || !bits)
        return yk_null_argument(!target ? "target" : !type_name ? "type_name" : "bits");
    const json_t *value = json_object_get(target->values[YK_PROPERTY_null_values], type_name);
    if (value && yk_integer_from_json(value, bits))
        return YOKE_SUCCESS;
    return yoke_fail(YOKE_ERROR_ABSENT, "the target has no null value for %.80s", type_name);
}
