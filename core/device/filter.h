/* One condition between a selector's brackets. */
#ifndef YK_FILTER_H
#define YK_FILTER_H

#include <yoke/yoke.h>

typedef struct yk_span {
    const char *start;
    int length;
} yk_span;

typedef enum yk_relation {
    YK_HOLDS, /* It is true or, if not a boolean, known. */
    YK_EQUAL,
    YK_LESS,
    YK_AT_MOST,
    YK_GREATER,
    YK_AT_LEAST,
    YK_CONTAINS
} yk_relation;

typedef struct yk_filter {
    int property;
    yk_relation relation;
    bool negated;
    uint64_t number; /* Also a boolean, or a choice's enum. */
    yk_span word;    /* The value as it was written, without quotes. */
    yk_span text;    /* The whole condition. */
} yk_filter;

/* Checks the relation and `word` against the property's type, and sets `number`. */
yoke_status yk_filter_complete(yk_filter *filter);

/* No comparison holds of a value that is not known, not even "differs". */
bool yk_filter_passes(const yk_filter *filter, const yoke_target *target);

#endif
