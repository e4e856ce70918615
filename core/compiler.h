/* The interface of a compiler: from a source and a target to an image. */
#ifndef YK_COMPILER_H
#define YK_COMPILER_H

#include "core/facts/facts.h"

#include <yoke/yoke.h>

struct yk_context;

/* A file that an OpenCL C source may include, as it was when the program was made. */
typedef struct yk_included {
    char *path; /* Absolute. */
    char *bytes;
    size_t size;
} yk_included;

/* What the user gave. Text ends in a NUL that `size` does not count. */
typedef struct yk_source {
    yoke_language language;
    yoke_math math;
    uint32_t sub_group_size;
    const char *name; /* Never NULL. */
    const char *bytes;
    size_t size;
    const char *const *defines;
    size_t define_count;
    const char *const *include_directories;
    size_t include_directory_count;
    /* The rest is for OpenCL C only. */
    const char *const *flags; /* The other build options, such as -cl-std=CL2.0; all known ones. */
    size_t flag_count;
    const char *folder; /* The working directory when the program was made. */
    const yk_included *included;
    size_t included_count;
    bool is_part;      /* It is only to be checked. */
    const char *parts; /* The sources to link with it, as records (core/program/saved.h). */
    size_t parts_size;
} yk_source;

typedef enum yk_parameter_kind {
    YK_PARAMETER_VALUE,
    YK_PARAMETER_MEMORY, /* A global or constant pointer. */
    YK_PARAMETER_LOCAL,
    YK_PARAMETER_OPAQUE /* Only the size is known, as in a cubin: a value; memory if 8, local if 4.
                         */
} yk_parameter_kind;

typedef struct yk_parameter {
    yk_parameter_kind kind;
    yoke_type type;      /* Of a scalar value. */
    uint32_t size;       /* Of a value; 0 if not known. */
    uint32_t alignment;  /* Of a value; 0 if not known. */
    bool read_only;      /* A pointer to const or constant. */
    char *name;          /* NULL if not known. */
    char *type_name;     /* Likewise. */
    uint32_t qualifiers; /* yoke_qualifier bits. */
    char *plain_type;    /* type_name without typedefs; NULL if not known. */
} yk_parameter;

typedef struct yk_signature {
    char *name;
    char *symbol;     /* The entry's name in the image; NULL if it is `name`. */
    char *refusal;    /* Why this kernel cannot run on the target, though others can; or NULL. */
    char *attributes; /* As yoke_kernel_info has them, or NULL. */
    bool parameters_known;
    size_t parameter_count;
    yk_parameter *parameters;
    bool nd_range;            /* It may observe its group. */
    bool guarded;             /* A range kernel that may be padded, and launched in parts. */
    size_t required_group[3]; /* All 0, or all set. */
    uint32_t required_sub_group_size;
    uint32_t convention; /* Passed from a compiler to its backend; nobody else reads it. */
    /* NULL for native code, and for text that only a driver has read. */
    yk_facts *facts;
} yk_signature;

/* Everything in it is from malloc, and yk_image_clear frees it. */
typedef struct yk_image {
    yoke_language language; /* Of the source. */
    void *bytes;
    size_t size;
    yk_signature *signatures;
    size_t signature_count;
    char *compiler_version;
    char *log; /* Warnings; may be NULL. */
    /* An outline is no code yet, but yoke-cc's IR of a whole program. It names the target, in
     * JSON, so that code can be made of it without the source. NULL in any other image. */
    char *outline_target;
    yoke_math outline_math;
} yk_image;

/* The bytes of an image of YOKE_LANGUAGE_FUNCTION, which is never built or stored. */
typedef struct yk_function_image {
    yoke_function function;
    void *data;
} yk_function_image;

/* What yoke-cc makes of a kernel. */
typedef enum yk_dialect {
    YK_DIALECT_HOST, /* Machine code. The others are text, for a vendor's compiler. */
    YK_DIALECT_CUDA,
    YK_DIALECT_HIP,
    YK_DIALECT_OPENCL,
    YK_DIALECT_GLSL
} yk_dialect;

/* All that yoke-cc knows of a target. Any text may be NULL. */
typedef struct yk_hardware {
    yk_dialect dialect;
    const char *arch;
    const char *processor; /* The target's device_name. */
    const char *features;
    bool fp64;
    bool int64_atomics;
    bool sub_groups;
    uint32_t sub_group_size;  /* Of a kernel that requires none; 0 if the driver chooses. */
    uint64_t sub_group_sizes; /* The sum of those that a kernel may require. */
    uint64_t abilities;       /* Bits that a backend and its dialect agree on. */
} yk_hardware;

typedef struct yk_build {
    const yk_source *source;
    const yoke_target *target;
    struct yk_context *context; /* Set if the compiler is `in_driver`. */
} yk_build;

/* A compiler reads only these of a target, and so they are its part of the cache key: backend,
 * arch, device_name, fp64, int64_atomics, sub_groups and sub_group_sizes; device_features
 * unless it `ignores_features`; and if it is `in_driver`, name, platform and driver_version. */
typedef struct yk_compiler {
    bool in_driver;        /* It needs the device itself. */
    bool ignores_features; /* Its code runs whatever the target's device_features are. */
    bool takes_text; /* `build` takes the OpenCL C that yoke-cc refuses, or if that is missing. */
    /* Whether the target's devices run this language. Loads nothing. */
    bool (*accepts)(const yoke_target *target, yoke_language language);
    /* Thread-safe. YOKE_ERROR_BUILD carries the log; YOKE_ERROR_UNAVAILABLE says what to install.
     * The caller clears the image, also after a failure. */
    yoke_status (*build)(const yk_build *build, yk_image *image);
    /* OpenCL C goes through yoke-cc, one kernel at a time. `machine` is given what the target's
     * common properties say, and sets the dialect and whatever else it knows. It fails if the
     * vendor's compiler is missing. */
    yoke_status (*machine)(const yk_build *build, yk_hardware *machine);
    /* Optional: replaces the bytes of an image, which holds one kernel in the dialect, with code
     * that the backend loads. It may change the signature. Thread-safe. */
    yoke_status (*finish)(const yk_build *build, yk_image *image);
    /* Optional: a small text for `finish`, if that loads a compiler which sets exit handlers. */
    const char *rehearsal;
    /* Optional: completes a target of which only device_name is set, such as sm_90. */
    yoke_status (*describe)(yoke_target *target);
} yk_compiler;

/* For `finish`: takes the text, which the caller frees, and leaves only the signature. */
char *yk_image_take_text(yk_image *image);

void yk_signature_clear(yk_signature *signature);
void yk_image_clear(yk_image *image);

#endif
