/* Forms as people write them on yoke-cc's command line. */
#include "compiler/rewrites/forms.h"

#include <stdlib.h>

/* Reads up to three numbers with x between them, and returns how many. */
static unsigned read_sides(const char *text, uint32_t sides[3]) {
    unsigned count = 0;
    for (char *end = NULL; count < 3 && (!count || *end == 'x'); text = end + 1) {
        const unsigned long side = strtoul(text, &end, 10);
        if (side < 1 || side > YK_MOST_FORM_INDEX || (*end && *end != 'x'))
            cc_fail(YOKE_ERROR_ARGUMENT, "yoke-cc: write sides as 400x300; see --help");
        sides[count++] = (uint32_t)side;
    }
    return count;
}

static yk_constant read_constant(const yk_signature *signature, const char *name,
                                 const char *value) {
    for (size_t i = 0; i < signature->parameter_count; i++) {
        const yk_parameter *parameter = &signature->parameters[i];
        if (parameter->name && strcmp(parameter->name, name) == 0 &&
            parameter->type >= YOKE_TYPE_CHAR && parameter->type < YOKE_TYPE_FLOAT)
            return (yk_constant){strtoull(value, NULL, 0), 0, (uint16_t)i,
                                 (uint16_t)parameter->size};
    }
    cc_fail(YOKE_ERROR_ARGUMENT, "yoke-cc: %s has no integer parameter %s", signature->name, name);
}

yk_form cc_form_from_words(const char *words, const yk_signature *signature) {
    yk_form form = {.given = {.apart = UINT64_MAX,
                              .aligned = UINT64_MAX,
                              .dimensions = 3,
                              .fixed_offset = 7,
                              .whole = true}};
    size_t constants = 0;
    char *rest = cc_format("%s", words);
    for (char *value; (value = strsep(&rest, ","));) {
        const char *name = strsep(&value, "=");
        uint32_t sides[3] = {0};
        if (!value && strcmp(name, "early") == 0) {
            form.starts_early = true;
        } else if (!value || constants == YK_MOST_CONSTANTS) {
            cc_fail(YOKE_ERROR_ARGUMENT, "yoke-cc: \"%s\" is not part of a form; see --help", name);
        } else if (strcmp(name, "range") == 0) {
            form.given.dimensions = read_sides(value, form.given.global);
        } else if (strcmp(name, "spread") == 0) {
            read_sides(value, sides);
            form.layout.spread = (uint8_t)YK_MIN(sides[0], UINT8_MAX);
        } else if (strcmp(name, "items") == 0) {
            for (unsigned axis = read_sides(value, sides); axis-- > 0;)
                form.layout.items[axis] = (uint8_t)YK_MIN(sides[axis], UINT8_MAX);
        } else {
            form.given.constants[constants++] = read_constant(signature, name, value);
        }
    }
    return form;
}
