/* A selector, parsed. docs/devices.md gives the language. */
#ifndef YK_SELECTOR_H
#define YK_SELECTOR_H

#include "core/device/filter.h"
#include "core/device/kinds.h"
#include "core/device/pci.h"

typedef enum yk_term_form {
    YK_TERM_ALL,
    YK_TERM_BEST,
    YK_TERM_TYPE,
    YK_TERM_ORDINALS,
    YK_TERM_PCI,
    YK_TERM_UUID
} yk_term_form;

/* A list such as cuda:0,2 is one term for each item. */
typedef struct yk_term {
    yk_term_form form;
    bool excludes;
    bool bare;           /* It is one word, such as cuda. */
    bool any_backend;    /* Else only the kind's. */
    const yk_kind *kind; /* The kind that its first word names, if any. */
    yoke_device_type type;
    uint64_t first, last;
    yk_pci_address address;
    char uuid[33]; /* Hexadecimal digits in lower case. */
    size_t first_filter, filter_count;
    yk_span text;
} yk_term;

/* It points into the text, and has at least one term. */
typedef struct yk_selector {
    bool per_rank;
    yk_term *terms;
    size_t term_count, term_capacity;
    yk_filter *filters;
    size_t filter_count, filter_capacity;
} yk_selector;

/* A mistake is YOKE_ERROR_ARGUMENT, with a message that points at it, and leaves nothing to clear.
 * A selector that only excludes gets the term "all". */
yoke_status yk_selector_parse(const char *text, yk_selector *selector);
void yk_selector_clear(yk_selector *selector);

#endif
