/* A Vulkan compute shader as a kernel. docs/vulkan.md states the convention that this reads. */
#ifndef YK_SPIRV_SHADER_H
#define YK_SPIRV_SHADER_H

#include "backends/common/spirv/measure.h"

enum {
    YK_SHADER_MAX_BINDINGS = 64,
    /* The first of three specialization constants that set a wrapped shader's group size. */
    YK_SHADER_GROUP_CONSTANT = 0x594B00
};

/* As a specialization constant's id: the shader fixes this dimension of its group. */
#define YK_SHADER_FIXED UINT32_MAX

typedef enum yk_shader_passing {
    YK_SHADER_UNUSED,    /* A number between bindings that nothing declares. */
    YK_SHADER_BINDING,   /* A storage buffer, whose binding is the argument's index. */
    YK_SHADER_REFERENCE, /* A device address among the push constants. */
    YK_SHADER_VALUE
} yk_shader_passing;

typedef struct yk_shader_argument {
    yk_shader_passing passing;
    uint32_t offset; /* Among the push constants. */
    uint32_t extent;
    const char *name;       /* In the module, or NULL. */
    yk_parameter parameter; /* Without a name. */
} yk_shader_argument;

/* What a wrapped shader is told about one dispatch. Each that it needs is three uints, in this
 * order, after its own push constants. */
typedef enum yk_shader_hidden {
    YK_SHADER_FIRST_INDEX, /* Added to gl_GlobalInvocationID. */
    YK_SHADER_INDEX_COUNT, /* Invocations past it do nothing. */
    YK_SHADER_FIRST_GROUP, /* Added to gl_WorkGroupID. */
    YK_SHADER_GROUP_COUNT, /* Replaces gl_NumWorkGroups. */
    YK_SHADER_HIDDEN_COUNT
} yk_shader_hidden;

typedef struct yk_shader {
    yk_spirv module;
    yk_instruction entry;
    const char *name;
    bool nd_range;
    uint32_t group[3];          /* As declared. */
    uint32_t group_constant[3]; /* The shader's own specialization constants, or YK_SHADER_FIXED. */
    uint32_t push_variable;     /* 0 if there is none. */
    yk_instruction push_type;
    bool needs[YK_SHADER_HIDDEN_COUNT];
    uint32_t hidden_offset;
    uint32_t push_size; /* With the hidden values. */
    uint32_t binding_count;
    uint32_t argument_count;
    yk_shader_argument arguments[YOKE_MAX_ARGUMENTS];
} yk_shader;

/* Safe on any bytes. The caller clears `shader->module`, also after a failure. */
yoke_status yk_shader_read(const void *bytes, size_t size, yk_shader *shader);

/* Fills a zeroed signature, which the caller clears. */
yoke_status yk_shader_signature(const yk_shader *shader, yk_signature *signature);

/* The bytes of `shared` variables in a group of this size. */
yoke_status yk_shader_shared_bytes(const yk_shader *shader, const uint32_t group[3],
                                   uint64_t *bytes);

/* Makes a module, from malloc, whose entry point sets the built-in indices from the hidden values,
 * guards the range and calls the shader. Safe on anything that yk_shader_read accepts. */
yoke_status yk_shader_wrap(const yk_shader *shader, bool strict_math, uint32_t **words,
                           size_t *count);

#endif
