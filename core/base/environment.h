/* Yoke's own environment variables, all declared in environment.def. */
#ifndef YK_ENVIRONMENT_H
#define YK_ENVIRONMENT_H

#include <yoke/types.h>

typedef enum yk_variable {
#define YK_VARIABLE(name, form, meaning) YK_ENV_##name,
#include "core/base/environment.def"
#undef YK_VARIABLE
    YK_ENV_COUNT
} yk_variable;

typedef struct yk_variable_description {
    const char *name;
    const char *form;
    const char *meaning;
} yk_variable_description;

extern const yk_variable_description yk_variables[YK_ENV_COUNT];

/* NULL if it is unset or empty. */
const char *yk_env(yk_variable variable);

/* These leave `*value` alone if the variable is unset, and name it if it is malformed. */
yoke_status yk_env_flag(yk_variable variable, bool *value);
yoke_status yk_env_size(yk_variable variable, uint64_t *value);

/* Reads a number with an optional unit (kB, KiB, K, ... TiB; a bare letter is binary) in any case,
 * and returns what follows it; NULL if there is no such number or it exceeds 2^63. */
const char *yk_parse_size(const char *text, uint64_t *value);

#endif
