#include "core/base/error.h"

static const struct {
    const char *name;
    size_t size;
} types[] = {
    [YOKE_TYPE_OTHER] = {"other", 0},   [YOKE_TYPE_CHAR] = {"char", 1},
    [YOKE_TYPE_UCHAR] = {"uchar", 1},   [YOKE_TYPE_SHORT] = {"short", 2},
    [YOKE_TYPE_USHORT] = {"ushort", 2}, [YOKE_TYPE_INT] = {"int", 4},
    [YOKE_TYPE_UINT] = {"uint", 4},     [YOKE_TYPE_LONG] = {"long", 8},
    [YOKE_TYPE_ULONG] = {"ulong", 8},   [YOKE_TYPE_FLOAT] = {"float", 4},
    [YOKE_TYPE_DOUBLE] = {"double", 8},
};

const char *yoke_type_name(yoke_type type) {
    return types[(size_t)type < YK_COUNT(types) ? type : YOKE_TYPE_OTHER].name;
}

size_t yoke_type_size(yoke_type type) {
    return (size_t)type < YK_COUNT(types) ? types[type].size : 0;
}
