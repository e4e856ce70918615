#include "core/base/environment.h"

#include "core/base/ascii.h"
#include "core/base/error.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

const yk_variable_description yk_variables[YK_ENV_COUNT] = {
#define YK_VARIABLE(name, form, meaning) {"YOKE_" #name, form, meaning},
#include "core/base/environment.def"
#undef YK_VARIABLE
};

const char *yk_env(yk_variable variable) {
    const char *text = secure_getenv(yk_variables[variable].name);
    return text && *text ? text : NULL;
}

yoke_status yk_env_flag(yk_variable variable, bool *value) {
    static const char *const words[] = {"0", "1", "off", "on", "no", "yes", "false", "true"};
    const char *text = yk_env(variable);
    if (!text)
        return YOKE_SUCCESS;
    for (size_t i = 0; i < YK_COUNT(words); i++) {
        if (yk_same_word(text, words[i])) {
            *value = i % 2;
            return YOKE_SUCCESS;
        }
    }
    return yoke_fail(YOKE_ERROR_ARGUMENT, "%s is \"%s\"; it must be 0 or 1",
                     yk_variables[variable].name, text);
}

yoke_status yk_env_size(yk_variable variable, uint64_t *value) {
    const char *text = yk_env(variable);
    if (!text)
        return YOKE_SUCCESS;
    uint64_t size = 0;
    const char *rest = yk_parse_size(text, &size);
    if (!rest || *rest)
        return yoke_fail(YOKE_ERROR_ARGUMENT, "%s is \"%s\"; it must be a number such as 8 or 4GiB",
                         yk_variables[variable].name, text);
    *value = size;
    return YOKE_SUCCESS;
}

/* The digits are read here because strtod follows the application's locale. */
static const char *parse_decimal(const char *text, long double *number) {
    *number = 0;
    for (; isdigit((unsigned char)*text); text++)
        *number = *number * 10 + (*text - '0');
    if (text[0] != '.' || !isdigit((unsigned char)text[1]))
        return text;
    long double place = 1;
    for (text++; isdigit((unsigned char)*text); text++) {
        place *= 10;
        *number += (*text - '0') / place;
    }
    return text;
}

const char *yk_parse_size(const char *text, uint64_t *value) {
    static const char prefixes[] = "kmgt";
    if (!isdigit((unsigned char)*text))
        return NULL;
    long double number = 0;
    text = parse_decimal(text, &number);
    const char *unit = text + strspn(text, " ");
    const char *prefix = *unit ? strchr(prefixes, yk_lower(*unit)) : NULL;
    if (prefix) {
        const bool decimal = yk_lower(unit[1]) == 'b';
        for (const char *power = prefixes; power <= prefix; power++)
            number *= decimal ? 1000 : 1024;
        text = unit + (yk_same_start(unit + 1, "ib", 2) ? 3 : 1 + decimal);
    } else if (yk_lower(*unit) == 'b') {
        text = unit + 1;
    }
    if (number > 0x1p63L)
        return NULL;
    *value = (uint64_t)(number + 0.5L);
    return text;
}
