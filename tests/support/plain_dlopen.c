/* Preloaded into sanitized tests. A sanitizer ends a process that asks for RTLD_DEEPBIND, which
 * Intel's drivers and ocloc do. And it cannot name, or find pointers in, a library that was closed.
 */
#include <dlfcn.h>

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
void *dlopen(const char *file, int mode) {
    void *(*next)(const char *, int) = (void *(*)(const char *, int))dlsym(RTLD_NEXT, "dlopen");
    return next(file, (mode & ~RTLD_DEEPBIND) | RTLD_NODELETE);
}
