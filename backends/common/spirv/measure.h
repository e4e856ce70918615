/* The sizes of a module's types. */
#ifndef YK_SPIRV_MEASURE_H
#define YK_SPIRV_MEASURE_H

#include "backends/common/spirv/module.h"
#include "core/compiler.h"

/* What is known of one id. Unknown is 0, and numbers stop at UINT32_MAX. */
typedef struct yk_measure {
    uint32_t size;      /* Of a type as OpenCL C pads it, or a constant's value. */
    uint32_t extent;    /* Of a type, without the padding at its end. */
    uint32_t alignment; /* Of a type. */
} yk_measure;

/* A specialization constant's id, and the value that it is given. */
typedef struct yk_specialization {
    uint32_t id;
    uint32_t value;
} yk_specialization;

/* Makes a table, from malloc, with an entry for each id. */
yoke_status yk_spirv_measure(const yk_spirv *module, const yk_specialization *given, size_t count,
                             yk_measure **table);

static inline yk_measure yk_measure_of(const yk_spirv *module, const yk_measure *table,
                                       uint32_t id) {
    return id < module->bound ? table[id] : (yk_measure){0};
}

yk_measure yk_measure_member(const yk_spirv *module, const yk_measure *table,
                             yk_instruction structure, uint32_t member);

/* An unnamed parameter that takes a value of this type. */
yk_parameter yk_spirv_value_parameter(yk_instruction type, yk_measure measure, bool is_signed);

#endif
