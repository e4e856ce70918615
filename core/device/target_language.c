/* What a code generator asks of a target: its symbols, its types, and which target is current. */
#include "core/base/ascii.h"
#include "core/base/error.h"
#include "core/device/properties.h"
#include "core/device/target.h"

#include <fnmatch.h>
#include <string.h>

enum { LONGEST_BUILTIN = 64 };

static bool driver_lacks(const yoke_target *target, const char *extension) {
    const char *list = json_string_value(target->values[YK_OPENCL_extensions]);
    if (!extension || !list)
        return false;
    for (; *list; list += strspn(list, " ")) {
        const size_t length = strcspn(list, " ");
        if (length == strlen(extension) && strncmp(list, extension, length) == 0)
            return false;
        list += length;
    }
    return true;
}

static bool is_builtin(const yoke_target *target, const char *symbol) {
    static const struct {
        int needs;
        const char *pattern;
        const char *extension;
    } builtins[] = {
#define YK_EXTENSION_BUILTIN(needs, pattern, extension)                                            \
    {YK_PROPERTY_##needs, "@(" pattern ")", extension},
#define YK_BUILTIN(needs, pattern) YK_EXTENSION_BUILTIN(needs, pattern, NULL)
#include "core/device/builtins.def"
#undef YK_BUILTIN
#undef YK_EXTENSION_BUILTIN
    };
    if (!json_is_true(target->values[YK_PROPERTY_portable_kernels]) ||
        strnlen(symbol, LONGEST_BUILTIN) == LONGEST_BUILTIN)
        return false;
    for (size_t i = 0; i < YK_COUNT(builtins); i++)
        if (fnmatch(builtins[i].pattern, symbol, FNM_EXTMATCH) == 0)
            return json_is_true(target->values[builtins[i].needs]) &&
                   !driver_lacks(target, builtins[i].extension);
    return false;
}

static bool is_listed(const json_t *names, const char *symbol) {
    for (size_t i = 0; i < json_array_size(names); i++)
        if (strcmp(json_string_value(json_array_get(names, i)), symbol) == 0)
            return true;
    return false;
}

bool yoke_target_supports(const yoke_target *target, const char *symbol) {
    if (!target || !symbol)
        return false;
    const char *library = NULL;
    json_t *symbols = NULL;
    json_object_foreach (target->values[YK_PROPERTY_libraries], library, symbols) {
        if (is_listed(symbols, symbol))
            return true;
    }
    return is_listed(target->values[YK_PROPERTY_externals], symbol) || is_builtin(target, symbol);
}

/* A vector of three is as large as one of four. 0 if the text is no width. */
static size_t stored_components(const char *width) {
    static const char *const widths[] = {"", "2", "3", "4", "8", "16"};
    static const size_t components[] = {1, 2, 4, 4, 8, 16};
    for (size_t i = 0; i < YK_COUNT(widths); i++)
        if (strcmp(width, widths[i]) == 0)
            return components[i];
    return 0;
}

/* 0 if the name is none of the fixed-size types. */
static size_t fixed_size(const char *name) {
    static const struct {
        const char *name;
        size_t size;
    } spellings[] = {
        {"signed char", 1},  {"unsigned char", 1}, {"unsigned short", 2}, {"unsigned", 4},
        {"unsigned int", 4}, {"unsigned long", 8}, {"short int", 2},      {"long int", 8},
    };
    for (size_t i = 0; i < YK_COUNT(spellings); i++)
        if (strcmp(name, spellings[i].name) == 0)
            return spellings[i].size;
    if (strncmp(name, "half", 4) == 0)
        return 2 * stored_components(name + 4);
    for (yoke_type type = YOKE_TYPE_CHAR; type <= YOKE_TYPE_DOUBLE; type++) {
        const size_t length = strlen(yoke_type_name(type));
        if (strncmp(name, yoke_type_name(type), length) == 0)
            return yoke_type_size(type) * stored_components(name + length);
    }
    return 0;
}

yoke_status yoke_target_sizeof(const yoke_target *target, const char *type_name, size_t *size) {
    if (!target || !type_name || !size)
        return yk_null_argument(!target ? "target" : !type_name ? "type_name" : "size");
    if (fnmatch("@(size_t|ptrdiff_t|?(u)intptr_t|?*\\*)", type_name, FNM_EXTMATCH) == 0) {
        uint64_t bits = 0;
        YK_TRY(
            yk_within(yoke_target_get_integer(target, "bits", &bits), "sizeof(%.80s)", type_name));
        *size = bits / 8;
        return YOKE_SUCCESS;
    }
    if (!fixed_size(type_name))
        return yoke_fail(YOKE_ERROR_NOT_FOUND,
                         "\"%.80s\" is not a type of the kernel language with a fixed size",
                         type_name);
    if (strncmp(type_name, "double", 6) == 0 && json_is_false(target->values[YK_PROPERTY_fp64])) {
        const char *function = yk_target_string(target, "compile_target");
        return yoke_fail(YOKE_ERROR_UNSUPPORTED, "%s%s%s needs fp64, which the target lacks",
                         function ? function : "", function ? ": " : "", type_name);
    }
    *size = fixed_size(type_name);
    return YOKE_SUCCESS;
}

static yoke_status is_of_kind(const yoke_target *target, const char *kind, bool *matches) {
    if (!kind)
        return yk_null_argument("a kind");
    const bool of_type = yk_choice_find(YK_PROPERTY_type, kind) > YOKE_DEVICE_OTHER;
    if (!of_type && yk_choice_find(YK_PROPERTY_backend, kind) < 0)
        return yoke_fail(YOKE_ERROR_ARGUMENT,
                         "the kind \"%.80s\" is not cpu, gpu, accelerator or a backend's name",
                         kind);
    const char *actual = yk_target_string(target, of_type ? "type" : "backend");
    *matches = (actual && yk_same_word(actual, kind)) ||
               (yk_same_word(kind, "cpu") && yk_target_boolean(target, "is_cpu")) ||
               (yk_same_word(kind, "gpu") && yk_target_boolean(target, "is_gpu"));
    return YOKE_SUCCESS;
}

yoke_status yoke_target_check_enabled(const yoke_target *target, const char *const *kinds,
                                      size_t count, bool *enabled) {
    if (!target || !enabled || (count && !kinds))
        return yk_null_argument(!target ? "target" : !enabled ? "enabled" : "kinds");
    bool any = false;
    for (size_t i = 0; i < count; i++) {
        bool matches = false;
        YK_TRY(is_of_kind(target, kinds[i], &matches));
        any |= matches;
    }
    *enabled = any;
    return YOKE_SUCCESS;
}

static _Thread_local const yoke_target *stack[YOKE_MAX_CURRENT_TARGETS];
static _Thread_local size_t depth;

yoke_status yoke_target_push(const yoke_target *target) {
    if (!target)
        return yk_null_argument("target");
    if (depth == YOKE_MAX_CURRENT_TARGETS)
        return yoke_fail(YOKE_ERROR_LIMIT, "this thread has pushed %d targets, which is the limit",
                         YOKE_MAX_CURRENT_TARGETS);
    stack[depth++] = target;
    return YOKE_SUCCESS;
}

yoke_status yoke_target_current(const yoke_target **target) {
    if (!target)
        return yk_null_argument("target");
    *target = depth ? stack[depth - 1] : NULL;
    if (depth)
        return YOKE_SUCCESS;
    return yoke_fail(YOKE_ERROR_STATE, "this thread has no current target; push one first");
}

yoke_status yoke_target_pop(void) {
    const yoke_target *current = NULL;
    YK_TRY(yoke_target_current(&current));
    depth--;
    return YOKE_SUCCESS;
}
