/* DLPack's kinds of device. */
#ifndef YK_KINDS_H
#define YK_KINDS_H

#include <yoke/yoke.h>

enum { YK_NO_BACKEND = -1 };

typedef struct yk_kind {
    const char *name;
    yoke_device_kind kind;
    int backend; /* A yoke_backend, or YK_NO_BACKEND. */
} yk_kind;

/* By the kind's name or its backend's, in any case; NULL if there is none. */
const yk_kind *yk_kind_find(const char *name);

#endif
