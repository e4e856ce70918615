#include "core/device/selection.h"

#include "core/base/environment.h"
#include "core/base/error.h"
#include "core/device/identity.h"
#include "core/device/ranking.h"
#include "core/device/target.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

static bool has_address(const yoke_target *target, yk_pci_address wanted) {
    const char *text = yk_target_string(target, "pci_address");
    if (!text && wanted.domain < 0)
        text = yk_target_string(target, "pci_bus_address");
    yk_pci_address address;
    return text && yk_pci_parse(text, &address) && yk_pci_matches(address, wanted);
}

static bool uuid_starts_with(const char *uuid, const char *digits) {
    for (; uuid && *digits; digits++) {
        uuid += *uuid == '-';
        if (*uuid++ != *digits)
            return false;
    }
    return uuid != NULL;
}

bool yk_term_names(const yk_term *term, const yoke_device *device) {
    const yoke_device_properties *properties = yoke_device_get_properties(device);
    const bool real = YK_REAL_BACKENDS & YK_BACKEND_BIT(properties->backend);
    if (term->any_backend ? !real && !term->excludes
                          : term->kind->backend != (int)properties->backend)
        return false;
    const uint64_t index = yk_target_integer(device->description, "index");
    switch (term->form) {
    case YK_TERM_TYPE:
        return properties->type == term->type;
    case YK_TERM_ORDINALS:
        return index >= term->first && index <= term->last;
    case YK_TERM_PCI:
        return has_address(device->description, term->address);
    case YK_TERM_UUID:
        return uuid_starts_with(properties->uuid, term->uuid);
    default:
        return true;
    }
}

static const yk_filter *failing_filter(const yk_selector *selector, const yk_term *term,
                                       const yoke_device *device) {
    for (size_t i = term->first_filter; i < term->first_filter + term->filter_count; i++)
        if (!yk_filter_passes(&selector->filters[i], device->description))
            return &selector->filters[i];
    return NULL;
}

/* A backend that is excluded as a whole is not even loaded. The host is the exception: it has no
 * driver, and without it the CPU would come back as another backend's device. */
static yk_backend_set backends_needed(const yk_selector *selector) {
    yk_backend_set wanted = 0;
    yk_backend_set excluded = 0;
    for (size_t i = 0; i < selector->term_count; i++) {
        const yk_term *term = &selector->terms[i];
        if (!term->any_backend && term->kind->backend == YK_NO_BACKEND)
            continue;
        const yk_backend_set set =
            term->any_backend ? YK_REAL_BACKENDS : YK_BACKEND_BIT(term->kind->backend);
        if (!term->excludes)
            wanted |= set;
        else if (term->form == YK_TERM_ALL && !term->filter_count)
            excluded |= set;
    }
    return wanted & ~(excluded & ~YK_BACKEND_BIT(YOKE_BACKEND_HOST));
}

static void decide(yk_verdict *verdict, yk_verdict proposed) {
    if (proposed.fate > verdict->fate)
        *verdict = proposed;
}

static yk_span span_of(const char *text) {
    return (yk_span){text, (int)strlen(text)};
}

/* The devices among which a term looks for aliases: all, or its own backend's. */
static yk_device_list scope_of(const yk_selection *selection, const yk_term *term) {
    yk_device_list scope = selection->list;
    if (term->any_backend)
        return scope;
    while (scope.count && (int)scope.devices[0]->backend->id != term->kind->backend) {
        scope.devices++;
        scope.count--;
    }
    while (scope.count && (int)scope.devices[scope.count - 1]->backend->id != term->kind->backend)
        scope.count--;
    return scope;
}

/* The verdict of one term that does not exclude. */
static yk_verdict judge(const yk_selection *selection, const yk_term *term, yoke_device *device) {
    if (!yk_term_names(term, device))
        return (yk_verdict){.fate = YK_NOT_NAMED};
    const bool by_id = term->form == YK_TERM_ORDINALS && !term->any_backend;
    if (!by_id && !(selection->flags & YK_SELECT_ALIASES)) {
        const yk_device_list scope = scope_of(selection, term);
        const yoke_device *primary = yk_device_primary(device, &scope);
        /* Drivers disagree on UUIDs, so an alias's own may be the only one that matches. */
        if (primary != device && (term->form != YK_TERM_UUID || yk_term_names(term, primary)))
            return (yk_verdict){.fate = YK_ALIAS, .cause = span_of(primary->id)};
        const char *variable =
            term->any_backend && primary == device ? yk_device_hidden_by(device, &scope) : NULL;
        if (variable)
            return (yk_verdict){.fate = YK_HIDDEN, .cause = span_of(variable)};
    }
    const yk_filter *filter = failing_filter(&selection->selector, term, device);
    if (filter)
        return (yk_verdict){YK_FILTERED, filter->text, filter->property};
    return (yk_verdict){.fate = YK_KEPT, .cause = term->text};
}

static const yk_term *excluding_term(const yk_selector *selector, const yoke_device *device) {
    for (size_t i = 0; i < selector->term_count; i++) {
        const yk_term *term = &selector->terms[i];
        if (term->excludes && yk_term_names(term, device) &&
            !failing_filter(selector, term, device))
            return term;
    }
    return NULL;
}

static yk_verdict *verdict_of(const yk_selection *selection, const yoke_device *device) {
    size_t index = 0;
    while (selection->list.devices[index] != device)
        index++;
    return &selection->verdicts[index];
}

static int compare_devices(const void *a, const void *b) {
    return yk_device_compare(*(yoke_device *const *)a, *(yoke_device *const *)b);
}

static size_t keep_best(yk_selection *selection, yoke_device **matches, size_t count) {
    size_t kept = YK_MIN(count, 1);
    for (size_t i = 1; i < count; i++) {
        if (selection->by_kind && yk_device_same_kind(matches[0], matches[i]))
            matches[kept++] = matches[i];
        else
            decide(verdict_of(selection, matches[i]),
                   (yk_verdict){.fate = YK_NOT_BEST, .cause = span_of(matches[0]->id)});
    }
    return kept;
}

/* `matches` has room for the whole list. */
static void apply_term(yk_selection *selection, const yk_term *term, yoke_device **matches) {
    size_t count = 0;
    for (size_t i = 0; i < selection->list.count; i++) {
        yoke_device *device = selection->list.devices[i];
        yk_verdict verdict = judge(selection, term, device);
        const yk_term *excluder =
            verdict.fate == YK_KEPT ? excluding_term(&selection->selector, device) : NULL;
        if (excluder)
            verdict = (yk_verdict){.fate = YK_EXCLUDED, .cause = excluder->text};
        if (verdict.fate == YK_KEPT)
            matches[count++] = device;
        else
            decide(&selection->verdicts[i], verdict);
    }
    if (term->form != YK_TERM_ORDINALS || term->any_backend)
        qsort(matches, count, sizeof(yoke_device *), compare_devices);
    if (term->form == YK_TERM_BEST)
        count = keep_best(selection, matches, count);
    for (size_t i = 0; i < count; i++) {
        yk_verdict *verdict = verdict_of(selection, matches[i]);
        if (verdict->fate != YK_KEPT)
            selection->kept[selection->kept_count++] = matches[i];
        decide(verdict, (yk_verdict){.fate = YK_KEPT, .cause = term->text});
    }
}

static void clear_results(yk_selection *selection) {
    free(selection->list.devices);
    free(selection->verdicts);
    free(selection->kept);
    selection->list = (yk_device_list){0};
    selection->verdicts = NULL;
    selection->kept = NULL;
    selection->kept_count = 0;
}

static yoke_status apply(yk_selection *selection, yk_backend_set backends) {
    clear_results(selection);
    selection->backends = backends;
    YK_TRY(yk_devices_list(selection->runtime->devices, backends, &selection->list));
    const size_t room = selection->list.count + 1;
    selection->verdicts = calloc(room, sizeof *selection->verdicts);
    selection->kept = calloc(2 * room, sizeof(yoke_device *));
    if (!selection->verdicts || !selection->kept)
        return yk_out_of_memory();
    for (size_t i = 0; i < selection->selector.term_count; i++)
        if (!selection->selector.terms[i].excludes)
            apply_term(selection, &selection->selector.terms[i], selection->kept + room);
    return YOKE_SUCCESS;
}

/* Most programs want the best device, and where that is a vendor's own GPU they need not wait for
 * the other drivers to start. */
static yoke_status apply_lazily(yk_selection *selection) {
    const yk_backend_set backends = backends_needed(&selection->selector);
    if (!(selection->flags & YK_SELECT_THOROUGH) && selection->selector.term_count == 1 &&
        selection->selector.terms[0].form == YK_TERM_BEST) {
        YK_TRY(apply(selection, backends & YK_NATIVE_BACKENDS));
        if (selection->kept_count && yk_device_unrivalled(selection->kept[0]))
            return YOKE_SUCCESS;
    }
    return apply(selection, backends);
}

static yoke_status share(yk_selection *selection) {
    if (yk_selection_check(selection))
        return YOKE_SUCCESS; /* The caller's own check reports it. */
    for (size_t i = 0; i < selection->kept_count; i++)
        verdict_of(selection, selection->kept[i])->fate = YK_OTHER_RANK;
    YK_TRY(selection->runtime->ranks.share(selection->runtime, selection->kept,
                                           &selection->kept_count));
    for (size_t i = 0; i < selection->kept_count; i++)
        verdict_of(selection, selection->kept[i])->fate = YK_KEPT;
    return YOKE_SUCCESS;
}

yoke_status yk_selection_make(yoke_runtime *runtime, const char *selector, unsigned flags,
                              yk_selection *selection) {
    *selection = (yk_selection){.runtime = runtime, .flags = flags, .text = selector};
    YK_TRY(yk_runtime_check(runtime));
    if (!selector) {
        selection->from_variable = yk_env(YK_ENV_DEVICES) != NULL;
        selection->text = selection->from_variable ? yk_env(YK_ENV_DEVICES) : "best";
    }
    const yoke_status status = yk_selector_parse(selection->text, &selection->selector);
    YK_TRY(selection->from_variable ? yk_within(status, "YOKE_DEVICES") : status);
    const bool for_ranks = !selector || selection->selector.per_rank;
    const bool unshared = flags & YK_SELECT_UNSHARED;
    bool launched = false;
    int rank = 0;
    if (for_ranks && !unshared && runtime->ranks.local_rank)
        YK_TRY(runtime->ranks.local_rank(runtime, &launched, &rank));
    selection->by_kind = for_ranks && (launched || unshared);
    YK_TRY(apply_lazily(selection));
    return launched ? share(selection) : YOKE_SUCCESS;
}

void yk_selection_clear(yk_selection *selection) {
    clear_results(selection);
    yk_selector_clear(&selection->selector);
}

/* Only after every backend was asked is it known that none reaches a GPU. */
static void warn_of_unreached(const yk_selection *selection) {
    const yoke_runtime *runtime = selection->runtime;
    if (!runtime->options.on_warning || (~selection->backends & YK_REAL_BACKENDS))
        return;
    if (!atomic_exchange(&runtime->devices->warned_of_unreached, true))
        yk_devices_find_unreached(runtime->devices, &selection->list, runtime->options.on_warning,
                                  runtime->options.warning_data);
}

static yoke_status select_devices(yoke_runtime *runtime, const char *selector, unsigned flags,
                                  yoke_device **devices, size_t capacity, size_t *count) {
    if (!count || (capacity && !devices))
        return yk_null_argument(count ? "devices" : "count");
    *count = 0;
    if (capacity)
        devices[0] = NULL;
    yk_selection selection;
    yoke_status status = yk_selection_make(runtime, selector, flags, &selection);
    if (!status)
        status = yk_selection_check(&selection);
    if (!status) {
        warn_of_unreached(&selection);
        *count = selection.kept_count;
        for (size_t i = 0; i < *count && i < capacity; i++)
            devices[i] = selection.kept[i];
    }
    yk_selection_clear(&selection);
    return status;
}

yoke_status yoke_select(yoke_runtime *runtime, const char *selector, yoke_device **devices,
                        size_t capacity, size_t *count) {
    return select_devices(runtime, selector, 0, devices, capacity, count);
}

yoke_status yk_select_unshared(yoke_runtime *runtime, const char *selector, yoke_device **devices,
                               size_t capacity, size_t *count) {
    return select_devices(runtime, selector, YK_SELECT_UNSHARED, devices, capacity, count);
}
