#include "core/facts/check.h"

#include "core/base/error.h"

#include <inttypes.h>
#include <stdio.h>

enum { PHRASE = 256 };

size_t yk_allowances_pack(const yk_form *form, const yk_signature *plain,
                          const yk_allowance *allowances, yk_allowance *packed) {
    size_t count = 0;
    packed[0] = (yk_allowance){0};
    for (size_t i = 0; i < plain->parameter_count; i++)
        if (yk_form_watches(form, plain, i))
            packed[count++] = allowances[i];
    return YK_MAX(count, 1) * sizeof *packed;
}

/* "file:line: item (x, y, z)", without the ids at the end that are 0. */
static void name_culprit(const yk_fault *fault, char *text) {
    const uint64_t *id = fault->item;
    int length = 0;
    if (fault->line)
        length =
            snprintf(text, PHRASE, "%.*s:%" PRIu32 ": ", YK_FAULT_FILE, fault->file, fault->line);
    text += length;
    const size_t room = PHRASE - (size_t)length;
    if (id[2])
        snprintf(text, room, "item (%" PRIu64 ", %" PRIu64 ", %" PRIu64 ")", id[0], id[1], id[2]);
    else if (id[1])
        snprintf(text, room, "item (%" PRIu64 ", %" PRIu64 ")", id[0], id[1]);
    else
        snprintf(text, room, "item %" PRIu64, id[0]);
}

static void name_object(const yk_fault_object *object, const yk_signature *plain, char *text) {
    static const char *const spaces[] = {"private", "local", "constant"};
    const char *space = spaces[YK_MIN(object->space, YK_IN_CONSTANT)];
    if (object->parameter < plain->parameter_count) {
        const char *name = plain->parameters[object->parameter].name;
        snprintf(text, PHRASE, "%s%sargument %" PRIu32 "%s", name ? name : "", name ? " (" : "",
                 object->parameter, name ? ")" : "");
    } else if (object->name[0]) {
        snprintf(text, PHRASE, "the %s array %.*s", space, (int)sizeof object->name, object->name);
    } else {
        snprintf(text, PHRASE, "a %s array", space);
    }
}

/* Why an access inside its buffer was not allowed. */
static void name_declaration(const yk_fault *fault, const yk_allowance *allowed, char *text) {
    const int64_t end = fault->offset + (int64_t)fault->size;
    if (!(allowed->rights & (fault->kind == YK_FAULT_WRITE ? YK_MAY_WRITE : YK_MAY_READ)))
        snprintf(text, PHRASE, "which is declared as only %s",
                 fault->kind == YK_FAULT_WRITE ? "read" : "written");
    else if (fault->offset < allowed->begin || end > allowed->end || !allowed->stride)
        snprintf(text, PHRASE, "outside the declared bytes %" PRId64 " to %" PRId64, allowed->begin,
                 allowed->end);
    else
        snprintf(text, PHRASE,
                 "which is in slice %" PRIu64 ", but the item's own is %" PRIu64
                 " and the declared halo is %" PRIu32,
                 (uint64_t)(fault->offset - allowed->begin) / allowed->stride,
                 fault->item[allowed->dimension % 3], allowed->halo);
}

yoke_status yk_fault_report(const yk_fault *fault, const yk_signature *plain,
                            const yk_allowance *allowances, const size_t *sizes) {
    if (fault->kind == YK_FAULT_NONE)
        return YOKE_SUCCESS;
    char culprit[PHRASE], object[PHRASE], reason[PHRASE];
    name_culprit(fault, culprit);
    if (fault->kind == YK_FAULT_BARRIER)
        return yoke_fail(YOKE_ERROR_CHECK, "%s %s this barrier, but the first item of its group %s",
                         culprit, fault->offset ? "reaches" : "does not reach",
                         fault->offset ? "does not" : "does");
    const char *deed = fault->kind == YK_FAULT_WRITE ? "writes" : "reads";
    const size_t parameter = fault->object.parameter;
    const bool is_argument = parameter < plain->parameter_count && !fault->object.size;
    if (!is_argument && !fault->object.size)
        return yoke_fail(YOKE_ERROR_CHECK, "%s %s through a null pointer", culprit, deed);
    const uint64_t bytes = is_argument ? sizes[parameter] : fault->object.size;
    const int64_t size = (int64_t)YK_MAX(fault->size, 1);
    name_object(&fault->object, plain, object);
    if (is_argument && fault->offset >= 0 && (uint64_t)fault->offset + fault->size <= bytes)
        name_declaration(fault, &allowances[parameter], reason);
    else
        snprintf(reason, sizeof reason, "whose size is %" PRIu64 " (%" PRIu64 " bytes)",
                 bytes / (uint64_t)size, bytes);
    return yoke_fail(YOKE_ERROR_CHECK, "%s %s index %" PRId64 " of %s, %s", culprit, deed,
                     fault->offset / size - (fault->offset % size < 0), object, reason);
}
