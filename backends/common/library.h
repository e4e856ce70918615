/* Opening a vendor's library on first use. A driver lists its entry points once, as
 *
 *     #define CUDA_CALLS(REQUIRED, OPTIONAL) REQUIRED(cuInit) OPTIONAL(cuFuncGetParamInfo) ...
 *     struct { CUDA_CALLS(YK_CALL_FIELD, YK_CALL_FIELD) } cuda;
 *
 * and makes its table of yk_symbol from the same list.
 */
#ifndef YK_LIBRARY_H
#define YK_LIBRARY_H

#include <pthread.h>
#include <yoke/types.h>

/* A pointer with the type that the vendor's header gives the function. */
#define YK_CALL_FIELD(name) __typeof__(&(name)) name; /* NOLINT(bugprone-macro-parentheses) */

/* The name as a string, after the header's own macros (cuMemAlloc is cuMemAlloc_v2). */
#define YK_SYMBOL_NAME(name) YK_SYMBOL_TEXT(name)
#define YK_SYMBOL_TEXT(name) #name

typedef struct yk_symbol {
    const char *name;
    void *pointer; /* The address of the function pointer to set. */
    bool optional;
} yk_symbol;

/* One static instance per library. A library is never closed: drivers do not survive that. */
typedef struct yk_library {
    const char *const *files; /* Tried in order; ends with NULL. */
    const yk_symbol *symbols;
    size_t symbol_count;
    const char *advice;         /* What to install, for the message. */
    yoke_status (*start)(void); /* Optional; run once, after the symbols are set. */
    bool survives_fork;         /* True for a compiler. */

    pthread_mutex_t lock; /* PTHREAD_MUTEX_INITIALIZER; guards the rest. */
    void *handle;
    bool tried;
    unsigned fork_count;
    yoke_status status;
    char reason[512];
} yk_library;

/* Loads and starts the library once, and gives every caller that outcome. A forked child of a
 * process that had started a driver gets YOKE_ERROR_FORKED. */
yoke_status yk_library_load(yk_library *library);

#endif
