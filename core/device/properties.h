/* The table of properties, and how a target holds their values. Private to core/device and cli. */
#ifndef YK_PROPERTIES_H
#define YK_PROPERTIES_H

#include <jansson.h>
#include <yoke/yoke.h>

enum {
#define YK_PROPERTY(name, type, unit, meaning) YK_PROPERTY_##name,
#define YK_OPENCL(name, type, unit, ...) YK_OPENCL_##name,
#include "core/device/properties.def"
#undef YK_PROPERTY
#undef YK_OPENCL
    YK_PROPERTY_COUNT,
    YK_OPENCL_FIRST = YK_OPENCL_device_type
};

#define YK_OPENCL_PREFIX "opencl."

/* Values are held as they are written in JSON. None is ever changed in place, so targets share
 * them. */
struct yoke_target {
    json_t *values[YK_PROPERTY_COUNT]; /* NULL if absent. */
    json_t *warnings;                  /* NULL, or an array of {code, message}. */
    yoke_status status;                /* The first failure of a yk_target_set_... */
    char failure[160];
};

extern const yoke_property yk_properties[YK_PROPERTY_COUNT];

/* The position in the table, or -1. */
int yk_property_find(const char *name);

/* The same, but an unknown name is YOKE_ERROR_NOT_FOUND with the nearest name in the message. */
yoke_status yk_property_require(const char *name, int *property);

/* What a type is in a sentence, such as "a list of whole numbers". */
const char *yk_property_type_words(yoke_property_type type);

/* The word for a CHOICE's enum, or NULL past the last; and the enum for a word, or -1. */
const char *yk_choice_word(int property, uint64_t value);
int yk_choice_find(int property, const char *word);

/* Fails with the words that the property allows. */
yoke_status yk_choice_refuse(yoke_status status, int property, const char *word);

/* JSON's numbers end at 2^63 - 1 for most readers, so a larger one is a string of digits. */
json_t *yk_integer_to_json(uint64_t value);
bool yk_integer_from_json(const json_t *json, uint64_t *value);

/* Text that is not UTF-8 is YOKE_ERROR_ARGUMENT. */
yoke_status yk_text_to_json(const char *text, json_t **json);

/* Takes over `value`; NULL is the failure to make it. */
yoke_status yk_target_store(yoke_target *target, int property, json_t *value);

#endif
