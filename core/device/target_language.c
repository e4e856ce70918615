/* What a code generator asks of a target: its symbols, its kind, and which target is current. */
#include "core/base/ascii.h"
#include "core/base/error.h"
#include "core/device/properties.h"
#include "core/device/target.h"

#include <fnmatch.h>
#include <string.h>

enum { LONGEST_BUILTIN = 64 };

static bool is_builtin(const yoke_target *target, const char *symbol) {
    static const struct {
        int needs;
        const char *pattern;
    } builtins[] = {
#define YK_BUILTIN(needs, pattern) {YK_PROPERTY_##needs, "@(" pattern ")"},
#include "core/device/builtins.def"
#undef YK_BUILTIN
    };
    if (!json_is_true(target->values[YK_PROPERTY_portable_kernels]) ||
        strnlen(symbol, LONGEST_BUILTIN) == LONGEST_BUILTIN)
        return false;
    for (size_t i = 0; i < YK_COUNT(builtins); i++)
        if (fnmatch(builtins[i].pattern, symbol, FNM_EXTMATCH) == 0)
            return json_is_true(target->values[builtins[i].needs]);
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
