#include "core/device/properties.h"

#include "core/base/ascii.h"
#include "core/base/error.h"
#include "core/base/nearest.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

const yoke_property yk_properties[YK_PROPERTY_COUNT] = {
#define YK_PROPERTY(name, type, unit, meaning) {#name, YOKE_PROPERTY_##type, unit, meaning},
#define YK_OPENCL(name, type, unit, ...)                                                           \
    {YK_OPENCL_PREFIX #name, YOKE_PROPERTY_##type, unit, "OpenCL's device query of this name."},
#include "core/device/properties.def"
#undef YK_PROPERTY
#undef YK_OPENCL
};

const yoke_property *yoke_property_at(size_t index) {
    return index < YK_PROPERTY_COUNT ? &yk_properties[index] : NULL;
}

int yk_property_find(const char *name) {
    for (int i = 0; i < YK_PROPERTY_COUNT; i++)
        if (yk_properties[i].name[0] == name[0] && strcmp(yk_properties[i].name, name) == 0)
            return i;
    return -1;
}

/* What other libraries call the most used properties. */
static const char *const synonyms[][2] = {
    {"memory", "global_mem_size"},
    {"total_memory", "global_mem_size"},
    {"cores", "max_compute_units"},
    {"shared_memory", "local_mem_size"},
    {"double", "fp64"},
    {"clock", "max_clock_frequency"},
};

yoke_status yk_property_require(const char *name, int *property) {
    *property = yk_property_find(name);
    if (*property >= 0)
        return YOKE_SUCCESS;
    yk_nearest nearest = yk_nearest_to(name, strlen(name));
    for (int i = 0; i < YK_PROPERTY_COUNT; i++)
        yk_nearest_offer(&nearest, yk_properties[i].name);
    for (size_t i = 0; i < YK_COUNT(synonyms); i++)
        if (yk_same_word(name, synonyms[i][0]))
            nearest.name = synonyms[i][1];
    yoke_fail(YOKE_ERROR_NOT_FOUND, "there is no property \"%.80s\"%s", name,
              yk_nearest_advice(&nearest, "; `yoke info --properties` lists them"));
    return YOKE_ERROR_NOT_FOUND;
}

const char *yk_property_type_words(yoke_property_type type) {
    static const char *const words[] = {
        [YOKE_PROPERTY_INTEGER] = "a whole number, not negative",
        [YOKE_PROPERTY_BOOLEAN] = "true or false",
        [YOKE_PROPERTY_STRING] = "a string",
        [YOKE_PROPERTY_CHOICE] = "a word",
        [YOKE_PROPERTY_LIST] = "a list of whole numbers",
        [YOKE_PROPERTY_NAMES] = "a list of strings",
        [YOKE_PROPERTY_PATTERNS] = "an object of whole numbers",
        [YOKE_PROPERTY_LIBRARIES] = "an object of lists of strings",
        [YOKE_PROPERTY_TEXTS] = "an object of strings",
    };
    return words[type];
}

const char *yk_choice_word(int property, uint64_t value) {
    static const char *const backends[] = {"host",       "opencl", "cuda", "hip",
                                           "level_zero", "vulkan", "sim",  "remote"};
    static const char *const types[] = {"other", "cpu", "gpu", "accelerator"};
    static const char *const vendors[] = {"unknown", "nvidia", "amd", "intel",
                                          "arm",     "apple",  "ibm", "qualcomm"};
    if (property == YK_PROPERTY_backend)
        return value < YK_COUNT(backends) ? backends[value] : NULL;
    if (property == YK_PROPERTY_type)
        return value < YK_COUNT(types) ? types[value] : NULL;
    return value < YK_COUNT(vendors) ? vendors[value] : NULL;
}

int yk_choice_find(int property, const char *word) {
    for (int i = 0; yk_choice_word(property, i); i++)
        if (yk_same_word(yk_choice_word(property, i), word))
            return i;
    return -1;
}

yoke_status yk_choice_refuse(yoke_status status, int property, const char *word) {
    yoke_fail(status, "%s cannot be \"%.80s\"; it is one of", yk_properties[property].name, word);
    yk_nearest nearest = yk_nearest_to(word, strlen(word));
    for (int i = 0; yk_choice_word(property, i); i++) {
        yoke_fail(status, "%s%s %s", yoke_last_error(), i ? "," : "", yk_choice_word(property, i));
        yk_nearest_offer(&nearest, yk_choice_word(property, i));
    }
    yoke_fail(status, "%s%s", yoke_last_error(), yk_nearest_advice(&nearest, ""));
    return status;
}

json_t *yk_integer_to_json(uint64_t value) {
    return value <= INT64_MAX ? json_integer((json_int_t)value) : json_sprintf("%" PRIu64, value);
}

bool yk_integer_from_json(const json_t *json, uint64_t *value) {
    if (json_is_integer(json)) {
        *value = (uint64_t)json_integer_value(json);
        return json_integer_value(json) >= 0;
    }
    const char *digits = json_string_value(json);
    if (!digits || digits[0] == '0' || digits[strspn(digits, "0123456789")])
        return false;
    errno = 0;
    *value = strtoull(digits, NULL, 10);
    return errno == 0 && *value > INT64_MAX;
}
