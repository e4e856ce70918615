/* A target's lifetime, and typed access to its properties. */
#include "core/base/error.h"
#include "core/device/properties.h"

#include <stdlib.h>

yoke_status yoke_target_create(yoke_target **target) {
    if (!target)
        return yk_null_argument("target");
    *target = calloc(1, sizeof **target);
    return *target ? YOKE_SUCCESS : yk_out_of_memory();
}

yoke_status yoke_target_copy(const yoke_target *source, yoke_target **target) {
    if (target)
        *target = NULL;
    if (!source)
        return yk_null_argument("source");
    YK_TRY(yoke_target_create(target));
    for (int i = 0; i < YK_PROPERTY_COUNT; i++)
        (*target)->values[i] = json_incref(source->values[i]);
    (*target)->warnings = json_incref(source->warnings);
    return YOKE_SUCCESS;
}

void yoke_target_release(yoke_target *target) {
    if (!target)
        return;
    for (int i = 0; i < YK_PROPERTY_COUNT; i++)
        json_decref(target->values[i]);
    json_decref(target->warnings);
    free(target);
}

static bool same_value(const json_t *a, const json_t *b) {
    return a == b || json_equal(a, b);
}

bool yoke_target_equal(const yoke_target *a, const yoke_target *b) {
    if (!a || !b)
        return a == b;
    for (int i = 0; i < YK_PROPERTY_COUNT; i++)
        if (!same_value(a->values[i], b->values[i]))
            return false;
    return same_value(a->warnings, b->warnings);
}

yoke_status yk_target_store(yoke_target *target, int property, json_t *value) {
    if (!value)
        return yk_out_of_memory();
    json_decref(target->values[property]);
    target->values[property] = value;
    return YOKE_SUCCESS;
}

static yoke_status find_typed(const yoke_target *target, const char *name, yoke_property_type type,
                              int *property) {
    if (!target || !name)
        return yk_null_argument(target ? "name" : "target");
    YK_TRY(yk_property_require(name, property));
    const yoke_property_type actual = yk_properties[*property].type;
    const bool names_choice = type == YOKE_PROPERTY_INTEGER || type == YOKE_PROPERTY_STRING;
    if (actual == type || (actual == YOKE_PROPERTY_CHOICE && names_choice))
        return YOKE_SUCCESS;
    return yoke_fail(YOKE_ERROR_ARGUMENT, "the property %s is %s, and was used as %s", name,
                     yk_property_type_words(actual), yk_property_type_words(type));
}

static yoke_status find_present(const yoke_target *target, const char *name,
                                yoke_property_type type, int *property) {
    YK_TRY(find_typed(target, name, type, property));
    if (target->values[*property])
        return YOKE_SUCCESS;
    return yoke_fail(YOKE_ERROR_ABSENT, "the value of %s is not known for this target", name);
}

bool yoke_target_has(const yoke_target *target, const char *name) {
    const int property = target && name ? yk_property_find(name) : -1;
    return property >= 0 && target->values[property];
}

yoke_status yoke_target_get_integer(const yoke_target *target, const char *name, uint64_t *value) {
    if (!value)
        return yk_null_argument("value");
    int property = 0;
    YK_TRY(find_present(target, name, YOKE_PROPERTY_INTEGER, &property));
    if (yk_properties[property].type == YOKE_PROPERTY_CHOICE)
        *value = yk_choice_find(property, json_string_value(target->values[property]));
    else
        yk_integer_from_json(target->values[property], value);
    return YOKE_SUCCESS;
}

yoke_status yoke_target_get_boolean(const yoke_target *target, const char *name, bool *value) {
    if (!value)
        return yk_null_argument("value");
    int property = 0;
    YK_TRY(find_present(target, name, YOKE_PROPERTY_BOOLEAN, &property));
    *value = json_is_true(target->values[property]);
    return YOKE_SUCCESS;
}

yoke_status yoke_target_get_string(const yoke_target *target, const char *name,
                                   const char **value) {
    if (!value)
        return yk_null_argument("value");
    int property = 0;
    YK_TRY(find_present(target, name, YOKE_PROPERTY_STRING, &property));
    *value = json_string_value(target->values[property]);
    return YOKE_SUCCESS;
}

yoke_status yoke_target_get_list(const yoke_target *target, const char *name, uint64_t *values,
                                 size_t capacity, size_t *count) {
    if (!count || (capacity && !values))
        return yk_null_argument(count ? "values" : "count");
    int property = 0;
    YK_TRY(find_present(target, name, YOKE_PROPERTY_LIST, &property));
    *count = json_array_size(target->values[property]);
    for (size_t i = 0; i < *count && i < capacity; i++)
        yk_integer_from_json(json_array_get(target->values[property], i), &values[i]);
    return YOKE_SUCCESS;
}

static yoke_status store_choice(yoke_target *target, int property, uint64_t value) {
    const char *word = yk_choice_word(property, value);
    if (!word)
        return yoke_fail(YOKE_ERROR_ARGUMENT, "%llu is not a value of %s",
                         (unsigned long long)value, yk_properties[property].name);
    YK_TRY(yk_target_store(target, property, json_string(word)));
    if (property != YK_PROPERTY_type)
        return YOKE_SUCCESS;
    YK_TRY(yk_target_store(target, YK_PROPERTY_is_cpu, json_boolean(value == YOKE_DEVICE_CPU)));
    return yk_target_store(target, YK_PROPERTY_is_gpu, json_boolean(value == YOKE_DEVICE_GPU));
}

yoke_status yoke_target_set_integer(yoke_target *target, const char *name, uint64_t value) {
    int property = 0;
    YK_TRY(find_typed(target, name, YOKE_PROPERTY_INTEGER, &property));
    if (yk_properties[property].type == YOKE_PROPERTY_CHOICE)
        return store_choice(target, property, value);
    return yk_target_store(target, property, yk_integer_to_json(value));
}

yoke_status yoke_target_set_boolean(yoke_target *target, const char *name, bool value) {
    int property = 0;
    YK_TRY(find_typed(target, name, YOKE_PROPERTY_BOOLEAN, &property));
    return yk_target_store(target, property, json_boolean(value));
}

yoke_status yk_text_to_json(const char *text, json_t **json) {
    json_error_t error;
    *json = json_pack_ex(&error, 0, "s", text);
    if (*json)
        return YOKE_SUCCESS;
    if (json_error_code(&error) == json_error_invalid_utf8)
        return yoke_fail(YOKE_ERROR_ARGUMENT, "the text is not UTF-8");
    return yk_out_of_memory();
}

yoke_status yoke_target_set_string(yoke_target *target, const char *name, const char *value) {
    int property = 0;
    YK_TRY(find_typed(target, name, YOKE_PROPERTY_STRING, &property));
    if (!value)
        return yk_null_argument("value");
    if (yk_properties[property].type == YOKE_PROPERTY_CHOICE) {
        const int choice = yk_choice_find(property, value);
        return choice < 0 ? yk_choice_refuse(YOKE_ERROR_ARGUMENT, property, value)
                          : store_choice(target, property, choice);
    }
    json_t *text = NULL;
    YK_TRY(yk_within(yk_text_to_json(value, &text), "%s", name));
    return yk_target_store(target, property, text);
}

yoke_status yoke_target_set_list(yoke_target *target, const char *name, const uint64_t *values,
                                 size_t count) {
    int property = 0;
    YK_TRY(find_typed(target, name, YOKE_PROPERTY_LIST, &property));
    if (count && !values)
        return yk_null_argument("values");
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++) {
        if (json_array_append_new(list, yk_integer_to_json(values[i]))) {
            json_decref(list);
            return yk_out_of_memory();
        }
    }
    return yk_target_store(target, property, list);
}

yoke_status yoke_target_unset(yoke_target *target, const char *name) {
    if (!target || !name)
        return yk_null_argument(target ? "name" : "target");
    int property = 0;
    YK_TRY(yk_property_require(name, &property));
    json_decref(target->values[property]);
    target->values[property] = NULL;
    return YOKE_SUCCESS;
}
