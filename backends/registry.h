/* The backends that this build has. */
#ifndef YK_REGISTRY_H
#define YK_REGISTRY_H

#include "core/backend.h"

/* Ends with NULL. */
extern const yk_backend *const yk_registry[];

#endif
