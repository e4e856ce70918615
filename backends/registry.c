#include "backends/registry.h"

#include "backends/built.h"

/* built.h defines YK_BACKENDS(X) as X(host) X(cuda) ... from the list in meson.build. */
#define DECLARE(name) extern const yk_backend yk_##name##_backend;
YK_BACKENDS(DECLARE)

#define LIST(name) &yk_##name##_backend,
const yk_backend *const yk_registry[] = {YK_BACKENDS(LIST) NULL};
