#include "core/base/options.h"

#include "core/base/error.h"

#include <string.h>

enum { LARGEST_OPTIONS = 4096 };

yoke_status yk_options_read(const void *given, void *options, size_t size, const char *type_name) {
    memset(options, 0, size);
    if (!given)
        return YOKE_SUCCESS;
    const size_t given_size = *(const size_t *)given;
    if (given_size < sizeof(size_t) || given_size > LARGEST_OPTIONS)
        return yoke_fail(YOKE_ERROR_ARGUMENT, "%s.size is %zu; set it to sizeof(%s)", type_name,
                         given_size, type_name);
    for (size_t i = size; i < given_size; i++) {
        if (((const char *)given)[i])
            return yoke_fail(YOKE_ERROR_UNSUPPORTED,
                             "%s sets a field that this version of Yoke does not have", type_name);
    }
    memcpy(options, given, YK_MIN(size, given_size));
    return YOKE_SUCCESS;
}
