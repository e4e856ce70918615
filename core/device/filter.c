#include "core/device/filter.h"

#include "core/base/ascii.h"
#include "core/base/environment.h"
#include "core/base/error.h"
#include "core/device/properties.h"

#include <ctype.h>
#include <string.h>

static bool is_ordering(yk_relation relation) {
    return relation != YK_EQUAL && relation != YK_CONTAINS;
}

static yoke_status refuse(const yoke_property *property, const char *advice) {
    return yoke_fail(YOKE_ERROR_ARGUMENT, "%s is %s; %s", property->name,
                     yk_property_type_words(property->type), advice);
}

static yoke_status read_number(yk_filter *filter, const char *word) {
    const yoke_property *property = &yk_properties[filter->property];
    if (filter->relation == YK_CONTAINS && property->type == YOKE_PROPERTY_INTEGER)
        return refuse(property, "compare it with =, !=, <, <=, > or >=");
    const bool hexadecimal = yk_same_start(word, "0x", 2) && isxdigit((unsigned char)word[2]);
    char *end = NULL;
    if (hexadecimal)
        filter->number = strtoull(word, &end, 16);
    const char *rest = hexadecimal ? end : yk_parse_size(word, &filter->number);
    const bool plain = hexadecimal || !word[strspn(word, "0123456789")];
    const bool scaled = strcmp(property->unit, "bytes") == 0;
    if (!rest || *rest || (!plain && !scaled))
        return refuse(property, scaled ? "write a size such as 4096 or 16GiB"
                                       : "write digits, without a point or a unit");
    return YOKE_SUCCESS;
}

static yoke_status read_boolean(yk_filter *filter, const char *word) {
    filter->number = yk_same_word(word, "true") || strcmp(word, "1") == 0;
    const bool is_false = yk_same_word(word, "false") || strcmp(word, "0") == 0;
    if (filter->relation == YK_EQUAL && (filter->number || is_false))
        return YOKE_SUCCESS;
    return refuse(&yk_properties[filter->property], "write its name alone, or after !");
}

static yoke_status read_choice(yk_filter *filter, const char *word) {
    if (filter->relation != YK_EQUAL)
        return refuse(&yk_properties[filter->property], "compare it with = or !=");
    if (yk_choice_find(filter->property, word) < 0)
        return yk_choice_refuse(YOKE_ERROR_ARGUMENT, filter->property, word);
    return YOKE_SUCCESS;
}

yoke_status yk_filter_complete(yk_filter *filter) {
    const yoke_property *property = &yk_properties[filter->property];
    if (filter->relation == YK_HOLDS)
        return YOKE_SUCCESS;
    char word[YOKE_MAX_SELECTOR_SIZE + 1];
    snprintf(word, sizeof word, "%.*s", filter->word.length, filter->word.start);
    switch (property->type) {
    case YOKE_PROPERTY_INTEGER:
    case YOKE_PROPERTY_LIST:
        return read_number(filter, word);
    case YOKE_PROPERTY_BOOLEAN:
        return read_boolean(filter, word);
    case YOKE_PROPERTY_CHOICE:
        return read_choice(filter, word);
    case YOKE_PROPERTY_STRING:
        return is_ordering(filter->relation) ? refuse(property, "compare it with =, !=, ~ or !~")
                                             : YOKE_SUCCESS;
    default:
        return refuse(property, "it cannot be compared");
    }
}

/* What follows `word` at the start of the text, ignoring case and spaces; or NULL. */
static const char *after_word(const char *text, yk_span word) {
    for (int i = 0; i < word.length; i++) {
        if (word.start[i] == ' ')
            continue;
        text += strspn(text, " ");
        if (yk_lower(*text++) != yk_lower(word.start[i]))
            return NULL;
    }
    return text + strspn(text, " ");
}

static bool text_relates(const yk_filter *filter, const char *text) {
    if (filter->relation == YK_EQUAL) {
        const char *rest = after_word(text, filter->word);
        return rest && !*rest;
    }
    while (*text && !after_word(text, filter->word))
        text++;
    return after_word(text, filter->word) != NULL;
}

static bool number_relates(const yk_filter *filter, const json_t *json) {
    uint64_t value = 0;
    yk_integer_from_json(json, &value);
    switch (filter->relation) {
    case YK_LESS:
        return value < filter->number;
    case YK_AT_MOST:
        return value <= filter->number;
    case YK_GREATER:
        return value > filter->number;
    case YK_AT_LEAST:
        return value >= filter->number;
    default:
        return value == filter->number;
    }
}

static bool relates(const yk_filter *filter, const json_t *value) {
    switch (yk_properties[filter->property].type) {
    case YOKE_PROPERTY_INTEGER:
        return number_relates(filter, value);
    case YOKE_PROPERTY_BOOLEAN:
        return json_is_true(value) == (filter->number != 0);
    case YOKE_PROPERTY_LIST:
        for (size_t i = 0; i < json_array_size(value); i++)
            if (number_relates(filter, json_array_get(value, i)))
                return true;
        return false;
    default:
        return text_relates(filter, json_string_value(value));
    }
}

bool yk_filter_passes(const yk_filter *filter, const yoke_target *target) {
    const json_t *value = target->values[filter->property];
    if (filter->relation == YK_HOLDS)
        return (value && !json_is_false(value)) != filter->negated;
    return value && relates(filter, value) != filter->negated;
}
