/* A selection in words. */
#include "core/base/error.h"
#include "core/device/identity.h"
#include "core/device/properties.h"
#include "core/device/selection.h"
#include "core/device/target.h"

#include <string.h>

static void explain_filter(const yk_verdict *verdict, const yoke_device *device, char *text,
                           size_t size) {
    const char *name = yk_properties[verdict->property].name;
    char *value = NULL;
    if (yoke_target_has(device->description, name))
        yoke_target_get_text(device->description, name, &value);
    snprintf(text, size, "fails %.*s: its %s is %.100s", verdict->cause.length,
             verdict->cause.start, name, value ? value : "not known");
    free(value);
}

void yk_selection_reason(const yk_selection *selection, size_t index, char *text, size_t size) {
    static const char *const words[][2] = {
        [YK_NOT_NAMED] = {"not among those asked for", ""},
        [YK_NOT_BEST] = {"ranks below ", ""},
        [YK_ALIAS] = {"an alias of ", "; name it by its id to use it"},
        [YK_HIDDEN] = {"", " hides it from its own driver; name it by its id to use it"},
        [YK_EXCLUDED] = {"excluded by ", ""},
        [YK_KEPT] = {"matches ", ""},
        [YK_OTHER_RANK] = {"matches ", ", but is not in this rank's share"},
    };
    const yk_verdict *verdict = &selection->verdicts[index];
    if (verdict->fate == YK_FILTERED)
        explain_filter(verdict, selection->list.devices[index], text, size);
    else
        snprintf(text, size, "%s%.*s%s", words[verdict->fate][0], verdict->cause.length,
                 verdict->cause.start ? verdict->cause.start : "", words[verdict->fate][1]);
}

static void print_warning(const char *code, const char *message, void *out) {
    (void)code;
    fprintf(out, "\n  %s", message);
}

static void print_backends(const yk_selection *selection, FILE *out) {
    for (int id = 0; id < YK_BACKEND_COUNT; id++) {
        const yk_enumeration *found = &selection->runtime->devices->backends[id];
        if (selection->backends & YK_BACKEND_BIT(id) && !found->count)
            fprintf(out, "\n  %s: %s", yoke_backend_name(id),
                    found->status ? found->reason : "its driver has no device");
    }
    for (size_t i = 0; i < selection->selector.term_count; i++) {
        const yk_kind *kind = selection->selector.terms[i].kind;
        if (kind && kind->backend == YK_NO_BACKEND)
            fprintf(out, "\n  %s: Yoke has no backend for this kind of device", kind->name);
    }
}

static void print_situation(const yk_selection *selection, FILE *out) {
    yk_visibility_print(out);
    for (size_t i = 0; i < selection->list.count; i++) {
        const yoke_device *device = selection->list.devices[i];
        const yoke_device_properties *properties = yoke_device_get_properties(device);
        char reason[YK_REASON_SIZE];
        yk_selection_reason(selection, i, reason, sizeof reason);
        fprintf(out, "\n  %s (%s%s%s): %s", device->id,
                properties->name ? properties->name : "no name",
                properties->pci_address ? " at " : "",
                properties->pci_address ? properties->pci_address : "", reason);
    }
    print_backends(selection, out);
    if (!(~selection->backends & YK_REAL_BACKENDS))
        yk_devices_find_unreached(selection->runtime->devices, &selection->list, print_warning,
                                  out);
}

/* Adds to the present message what exists, and why that was not chosen. */
static yoke_status with_situation(const yk_selection *selection, yoke_status status) {
    char message[YK_MESSAGE_SIZE] = {0};
    FILE *out = fmemopen(message, sizeof message - 1, "w");
    if (!out)
        return status;
    fprintf(out, "%s%s", selection->from_variable ? "YOKE_DEVICES: " : "", yoke_last_error());
    print_situation(selection, out);
    fclose(out);
    return yoke_fail(status, "%s", message);
}

/* A mistake in the user's own file or variable is never passed over as a missing driver is. */
static yoke_status check_backend(const yk_selection *selection, const yk_term *term) {
    const yk_enumeration *found = &selection->runtime->devices->backends[term->kind->backend];
    const yoke_status status = found->status;
    if (status == YOKE_ERROR_FORMAT || status == YOKE_ERROR_FILE || status == YOKE_ERROR_LIMIT ||
        status == YOKE_ERROR_ARGUMENT ||
        (status == YOKE_ERROR_DEVICE_LOST && term->kind->backend == YOKE_BACKEND_REMOTE))
        return yoke_fail(status, "%s: %s", found->backend->name, found->reason);
    if (term->form != YK_TERM_ORDINALS || !found->count || term->last < found->count)
        return YOKE_SUCCESS;
    yoke_fail(YOKE_ERROR_NOT_FOUND,
              "no device matches %s:%zu in \"%.200s\"; ordinals start at 0, and the last is %zu",
              found->backend->name, YK_MAX((size_t)term->first, found->count), selection->text,
              found->count - 1);
    return with_situation(selection, YOKE_ERROR_NOT_FOUND);
}

static yoke_status check_hardware(const yk_selection *selection, const yk_term *term) {
    const char *first_address = NULL;
    bool named = false;
    for (size_t i = 0; i < selection->list.count; i++) {
        if (!yk_term_names(term, selection->list.devices[i]))
            continue;
        named = true;
        const char *address = yoke_device_get_properties(selection->list.devices[i])->pci_address;
        if (term->form == YK_TERM_PCI && address && first_address &&
            strcmp(address, first_address) != 0)
            return yoke_fail(YOKE_ERROR_ARGUMENT, "%.*s is both %s and %s; give the PCI domain too",
                             term->text.length, term->text.start, first_address, address);
        if (address)
            first_address = address;
    }
    if (named || term->excludes)
        return YOKE_SUCCESS;
    yoke_fail(YOKE_ERROR_NOT_FOUND, "no device matches %s in \"%.*s\"",
              term->form == YK_TERM_PCI ? "an address" : "a UUID", term->text.length,
              term->text.start);
    return with_situation(selection, YOKE_ERROR_NOT_FOUND);
}

yoke_status yk_selection_check(const yk_selection *selection) {
    for (size_t i = 0; i < selection->selector.term_count; i++) {
        const yk_term *term = &selection->selector.terms[i];
        if (term->form == YK_TERM_PCI || term->form == YK_TERM_UUID)
            YK_TRY(check_hardware(selection, term));
        else if (!term->excludes && !term->any_backend && term->kind->backend != YK_NO_BACKEND &&
                 selection->backends & YK_BACKEND_BIT(term->kind->backend))
            YK_TRY(check_backend(selection, term));
    }
    if (selection->kept_count)
        return YOKE_SUCCESS;
    yoke_fail(YOKE_ERROR_NOT_FOUND, "no device matches \"%.200s\"", selection->text);
    return with_situation(selection, YOKE_ERROR_NOT_FOUND);
}
