/* Applying a selector, with the reason for each device's fate. Private to core/device and cli. */
#ifndef YK_SELECTION_H
#define YK_SELECTION_H

#include "core/device/listing.h"
#include "core/device/selector.h"

typedef enum yk_selection_flag {
    YK_SELECT_UNSHARED = 1, /* See yk_select_unshared. */
    YK_SELECT_THOROUGH = 2, /* "best" loads even the backends that cannot have it. */
    YK_SELECT_ALIASES = 4   /* Wildcards also keep aliases and hidden GPUs. */
} yk_selection_flag;

/* Of two reasons for one device, the later in this list is the one told. */
typedef enum yk_fate {
    YK_NOT_NAMED,
    YK_FILTERED,
    YK_NOT_BEST,
    YK_ALIAS,
    YK_HIDDEN,
    YK_EXCLUDED,
    YK_KEPT,
    YK_OTHER_RANK
} yk_fate;

typedef struct yk_verdict {
    yk_fate fate;
    yk_span cause; /* The term, condition, variable or other device's id that decided it. */
    int property;  /* Of the condition. */
} yk_verdict;

/* It points into the selector's text. */
typedef struct yk_selection {
    yoke_runtime *runtime;
    unsigned flags;
    const char *text;
    bool from_variable;
    yk_selector selector;
    bool by_kind; /* "best" is every device of the best kind. */
    yk_backend_set backends;
    yk_device_list list;  /* All devices of those backends. */
    yk_verdict *verdicts; /* One for each of the list. */
    yoke_device **kept;
    size_t kept_count;
} yk_selection;

/* Succeeds although nothing matches. The caller clears the selection, also after a failure. */
yoke_status yk_selection_make(yoke_runtime *runtime, const char *selector, unsigned flags,
                              yk_selection *selection);
void yk_selection_clear(yk_selection *selection);

/* Whether the term names the device, before its filters are applied. */
bool yk_term_names(const yk_term *term, const yoke_device *device);

/* Fails, saying what exists, if nothing is kept or a device that is named singly is missing. */
yoke_status yk_selection_check(const yk_selection *selection);

/* Why device `index` of the list was kept or dropped. */
void yk_selection_reason(const yk_selection *selection, size_t index, char *text, size_t size);

#endif
