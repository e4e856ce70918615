#include "compiler/ir/primitive.h"

static const char *const names[CC_PRIMITIVE_COUNT] = {
#define NAME(enumerator, name) [CC_##enumerator] = "yk_" #name,
    CC_PRIMITIVES(NAME)};

static cc_primitive find(const char *name) {
    for (cc_primitive primitive = CC_GLOBAL_ID; primitive < CC_PRIMITIVE_COUNT; primitive++) {
        if (strcmp(name, names[primitive]) == 0)
            return primitive;
    }
    return CC_NO_PRIMITIVE;
}

cc_primitive cc_primitive_of(cc_value instruction) {
    const char *name = cc_callee(instruction);
    return cc_starts(name, "yk_") ? find(name) : CC_NO_PRIMITIVE;
}

const char *cc_primitive_name(cc_primitive primitive) {
    return names[primitive];
}

static bool is_collective(const char *name) {
    return cc_starts(name, "yk_sub_group_") || cc_starts(name, "yk_work_group_");
}

bool cc_primitive_is_pure(const char *name) {
    const cc_primitive primitive = find(name);
    return primitive ? primitive < CC_FENCE : !is_collective(name);
}

bool cc_primitive_needs_sub_groups(const char *name) {
    return cc_starts(name, "yk_sub_group_") || find(name) >= CC_SHUFFLE;
}

bool cc_primitive_observes_group(const char *name) {
    const cc_primitive primitive = find(name);
    return is_collective(name) || primitive >= CC_BARRIER ||
           (primitive >= CC_LOCAL_ID && primitive <= CC_GROUP_COUNT);
}
