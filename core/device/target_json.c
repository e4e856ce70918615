#include "core/device/target_json.h"

#include "core/base/error.h"
#include "core/base/file.h"
#include "core/device/properties.h"

#include <errno.h>
#include <string.h>

static const char *key_of(int property) {
    const size_t prefix = property >= YK_OPENCL_FIRST ? strlen(YK_OPENCL_PREFIX) : 0;
    return yk_properties[property].name + prefix;
}

static bool put_values(json_t *object, const yoke_target *target, int first, int end) {
    for (int i = first; i < end; i++)
        if (json_object_set(object, key_of(i), target->values[i] ? target->values[i] : json_null()))
            return false;
    return true;
}

json_t *yk_target_to_object(const yoke_target *target) {
    json_t *object = json_object();
    json_t *opencl = json_object();
    const bool made =
        put_values(object, target, 0, YK_OPENCL_FIRST) &&
        put_values(opencl, target, YK_OPENCL_FIRST, YK_PROPERTY_COUNT) &&
        !json_object_set_new(object, "warnings",
                             target->warnings ? json_incref(target->warnings) : json_array()) &&
        !json_object_set(object, "opencl", opencl);
    json_decref(opencl);
    if (made)
        return object;
    json_decref(object);
    return NULL;
}

/* Jansson can drop a key when it runs out of memory while dumping; two equal sizes show that it
 * did not. */
static char *dump(const json_t *document) {
    const size_t size = json_dumpb(document, NULL, 0, JSON_INDENT(2));
    char *text = size ? malloc(size + 2) : NULL;
    if (text && json_dumpb(document, text, size, JSON_INDENT(2)) == size) {
        memcpy(text + size, "\n", 2);
        return text;
    }
    free(text);
    return NULL;
}

yoke_status yoke_target_to_json(const yoke_target *target, char **text) {
    if (text)
        *text = NULL;
    if (!target || !text)
        return yk_null_argument(target ? "text" : "target");
    json_t *document = json_pack("{si}", "format", YK_TARGET_FORMAT);
    if (!json_object_update_new(document, yk_target_to_object(target)))
        *text = dump(document);
    json_decref(document);
    return *text ? YOKE_SUCCESS : yk_out_of_memory();
}

/* Checked before parsing, because the parser's own limit is too deep for a small stack. */
static yoke_status check_nesting(const char *text) {
    int depth = 0;
    int line = 1;
    bool quoted = false;
    for (; *text; text++) {
        line += *text == '\n';
        if (quoted && *text == '\\' && text[1])
            text++;
        else if (*text == '"')
            quoted = !quoted;
        else if (!quoted)
            depth += (*text == '[' || *text == '{') - (*text == ']' || *text == '}');
        if (depth > YOKE_MAX_JSON_DEPTH)
            return yoke_fail(YOKE_ERROR_LIMIT, "line %d is nested deeper than the limit of %d",
                             line, YOKE_MAX_JSON_DEPTH);
    }
    return YOKE_SUCCESS;
}

static yoke_status check_format(const json_t *document, int newest) {
    if (!json_is_object(document))
        return yoke_fail(YOKE_ERROR_FORMAT, "the JSON must be an object, in { }");
    const json_t *format = json_object_get(document, "format");
    if (format && json_integer_value(format) < 1)
        return yoke_fail(YOKE_ERROR_FORMAT, "\"format\" must be a whole number from 1 up");
    if (json_integer_value(format) > newest)
        return yoke_fail(YOKE_ERROR_FORMAT,
                         "\"format\" is %" JSON_INTEGER_FORMAT
                         ", but Yoke %s reads only up to %d; use a newer Yoke",
                         json_integer_value(format), YK_VERSION, newest);
    return YOKE_SUCCESS;
}

yoke_status yk_json_parse(const char *text, size_t size, int format, json_t **document) {
    *document = NULL;
    if (size > YOKE_MAX_JSON_SIZE)
        return yoke_fail(YOKE_ERROR_LIMIT, "the JSON is larger than the limit of %zu bytes",
                         YOKE_MAX_JSON_SIZE);
    if (strncmp(text, "\xFF\xFE", 2) == 0 || strncmp(text, "\xFE\xFF", 2) == 0)
        return yoke_fail(YOKE_ERROR_FORMAT, "the text is UTF-16; save it as UTF-8");
    const char *start = yk_skip_byte_order_mark(text);
    YK_TRY(check_nesting(start));
    /* Jansson reports most failed allocations as mistakes in the text. */
    json_error_t error;
    errno = 0;
    json_t *parsed = json_loadb(start, size - (start - text), JSON_REJECT_DUPLICATES, &error);
    if (!parsed && (errno == ENOMEM || !*error.text))
        return yk_out_of_memory();
    if (!parsed)
        return yoke_fail(YOKE_ERROR_FORMAT, "line %d, column %d: %s", error.line, error.column,
                         error.text);
    const yoke_status status = check_format(parsed, format);
    if (status)
        json_decref(parsed);
    else
        *document = parsed;
    return status;
}

static bool is_integer(json_t *value) {
    uint64_t number = 0;
    return yk_integer_from_json(value, &number);
}

static bool is_string(json_t *value) {
    return json_is_string(value);
}

static bool is_list_of(json_t *value, bool (*fits)(json_t *)) {
    for (size_t i = 0; i < json_array_size(value); i++)
        if (!fits(json_array_get(value, i)))
            return false;
    return json_is_array(value);
}

static bool is_names(json_t *value) {
    return is_list_of(value, is_string);
}

static bool is_object_of(json_t *value, bool (*fits)(json_t *)) {
    const char *key = NULL;
    json_t *member = NULL;
    json_object_foreach (value, key, member) {
        if (!fits(member))
            return false;
    }
    return json_is_object(value);
}

static bool has_type(json_t *value, yoke_property_type type) {
    switch (type) {
    case YOKE_PROPERTY_INTEGER:
        return is_integer(value);
    case YOKE_PROPERTY_BOOLEAN:
        return json_is_boolean(value);
    case YOKE_PROPERTY_LIST:
        return is_list_of(value, is_integer);
    case YOKE_PROPERTY_NAMES:
        return is_names(value);
    case YOKE_PROPERTY_PATTERNS:
        return is_object_of(value, is_integer);
    case YOKE_PROPERTY_LIBRARIES:
        return is_object_of(value, is_names);
    case YOKE_PROPERTY_TEXTS:
        return is_object_of(value, is_string);
    default:
        return is_string(value);
    }
}

static yoke_status read_value(yoke_target *target, int property, json_t *value) {
    const yoke_property *about = &yk_properties[property];
    if (!value || json_is_null(value))
        return YOKE_SUCCESS;
    if (!has_type(value, about->type))
        return yoke_fail(YOKE_ERROR_FORMAT, "\"%s\" must be %s", about->name,
                         yk_property_type_words(about->type));
    if (about->type != YOKE_PROPERTY_CHOICE)
        return yk_target_store(target, property, json_incref(value));
    int choice = yk_choice_find(property, json_string_value(value));
    /* Later versions may know more vendors, and that must not make their files unreadable. */
    if (choice < 0 && property == YK_PROPERTY_vendor)
        choice = YOKE_VENDOR_UNKNOWN;
    if (choice < 0)
        return yk_choice_refuse(YOKE_ERROR_FORMAT, property, json_string_value(value));
    return yk_target_store(target, property, json_string(yk_choice_word(property, choice)));
}

static bool is_warning(json_t *value) {
    return json_is_string(json_object_get(value, "code")) &&
           json_is_string(json_object_get(value, "message"));
}

static yoke_status read_warnings(yoke_target *target, json_t *warnings) {
    if (warnings && !json_is_null(warnings) && !is_list_of(warnings, is_warning))
        return yoke_fail(YOKE_ERROR_FORMAT, "\"warnings\" must be a list of {code, message}");
    if (json_array_size(warnings))
        target->warnings = json_array();
    for (size_t i = 0; i < json_array_size(warnings); i++) {
        const json_t *warning = json_array_get(warnings, i);
        if (json_array_append_new(target->warnings,
                                  json_pack("{sOsO}", "code", json_object_get(warning, "code"),
                                            "message", json_object_get(warning, "message"))))
            return yk_out_of_memory();
    }
    return YOKE_SUCCESS;
}

static yoke_status read_target(yoke_target *target, const json_t *object) {
    const json_t *opencl = json_object_get(object, "opencl");
    if (!json_is_object(object))
        return yoke_fail(YOKE_ERROR_FORMAT, "a device must be an object, in { }");
    if (opencl && !json_is_null(opencl) && !json_is_object(opencl))
        return yoke_fail(YOKE_ERROR_FORMAT, "\"opencl\" must be an object, in { }");
    for (int i = 0; i < YK_PROPERTY_COUNT; i++)
        YK_TRY(read_value(target, i,
                          json_object_get(i < YK_OPENCL_FIRST ? object : opencl, key_of(i))));
    return read_warnings(target, json_object_get(object, "warnings"));
}

yoke_status yk_document_target_count(const json_t *document, size_t *count) {
    const json_t *devices = json_object_get(document, "devices");
    *count = devices ? json_array_size(devices) : 1;
    if (*count)
        return YOKE_SUCCESS;
    return yoke_fail(YOKE_ERROR_FORMAT, "\"devices\" must be a list of at least one device");
}

yoke_status yk_document_target(const json_t *document, size_t index, yoke_target **target) {
    const json_t *devices = json_object_get(document, "devices");
    YK_TRY(yoke_target_create(target));
    const yoke_status status =
        devices
            ? yk_within(read_target(*target, json_array_get(devices, index)), "devices[%zu]", index)
            : read_target(*target, document);
    if (status) {
        yoke_target_release(*target);
        *target = NULL;
    }
    return status;
}

yoke_status yoke_target_from_json(const char *text, yoke_target **target) {
    if (target)
        *target = NULL;
    if (!text || !target)
        return yk_null_argument(text ? "target" : "text");
    json_t *document = NULL;
    YK_TRY(yk_json_parse(text, strnlen(text, YOKE_MAX_JSON_SIZE + 1), YK_TARGET_FORMAT, &document));
    size_t count = 0;
    yoke_status status = yk_document_target_count(document, &count);
    if (!status)
        status = yk_document_target(document, 0, target);
    json_decref(document);
    return status;
}
