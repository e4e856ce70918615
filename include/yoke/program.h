/* Programs, their kernels, and bundles of built code. */
#ifndef YOKE_PROGRAM_H
#define YOKE_PROGRAM_H

#include <yoke/types.h>

YOKE_BEGIN_DECLARATIONS

typedef enum yoke_language {
    YOKE_LANGUAGE_OPENCL_C = 0, /* The portable language; the others are native. */
    YOKE_LANGUAGE_CUDA = 1,
    YOKE_LANGUAGE_PTX = 2,
    YOKE_LANGUAGE_CUBIN = 3,
    YOKE_LANGUAGE_HIP = 4,
    YOKE_LANGUAGE_HIP_CODE_OBJECT = 5,
    YOKE_LANGUAGE_SPIRV = 6,        /* Kernel flavour: Level Zero and OpenCL. */
    YOKE_LANGUAGE_VULKAN_SPIRV = 7, /* Shader flavour. */
    YOKE_LANGUAGE_GLSL = 8,
    YOKE_LANGUAGE_FUNCTION = 9 /* Made only by yoke_kernel_create_function. */
} yoke_language;

typedef enum yoke_math {
    YOKE_MATH_DEFAULT = 0, /* IEEE, with contraction allowed. */
    YOKE_MATH_STRICT = 1,  /* IEEE, without contraction. */
    YOKE_MATH_FAST = 2
} yoke_math;

typedef enum yoke_program_flag {
    /* Builds nothing until a launch or a query needs it, and that reports any mistake. */
    YOKE_PROGRAM_DEFERRED = 1,
    /* OpenCL C that is only checked, and may call what it does not define. It has no kernels until
     * another program names it among its `parts`. */
    YOKE_PROGRAM_PART = 2,
    /* It gets none of the current target's libraries: for the kernels of a library built on Yoke.
     */
    YOKE_PROGRAM_NO_LIBRARIES = 4
} yoke_program_flag;

/* A file that OpenCL C may include by this relative name, and that need not exist on disk. */
typedef struct yoke_header {
    const char *name;
    const char *text;
} yoke_header;

typedef struct yoke_program_options {
    size_t size;
    yoke_language language;
    yoke_math math;
    uint32_t flags;             /* yoke_program_flag bits. */
    uint32_t sub_group_size;    /* Required of every kernel that does not state its own. */
    const char *name;           /* The file name in messages. */
    size_t source_size;         /* Needed for binaries; text may end at its NUL. */
    const char *const *defines; /* "NAME" or "NAME=VALUE". */
    size_t define_count;
    const char *const *include_directories;
    size_t include_directory_count;
    const char *devices; /* A selector: build for these devices now. */
    /* As clBuildProgram takes them, such as "-D N=4 -I kernels -cl-std=CL2.0". They come after
     * the fields above. */
    const char *build_options;
    const yoke_header *headers; /* Found before any file. Of two with one name, the first counts. */
    size_t header_count;
    /* Programs in OpenCL C to link with this one, whose own source may then be empty. Each keeps
     * its defines and headers, and may be released afterwards. The strictest `math` of them all
     * holds for the whole. */
    yoke_program *const *parts;
    size_t part_count;
} yoke_program_options;

/* The most bytes of a native source or binary, and of a bundle. */
#define YOKE_MAX_BINARY_SIZE ((size_t)1 << 30)

/* Makes a program and builds it for the devices that queues use so far (with no queue yet, for
 * the default device); other devices build on first launch. It fails if the source builds on none
 * of those that take its language. The source, and files that OpenCL C includes, are read once,
 * now. Devices that need the same code share one build, which is looked for in the bundles and the
 * cache first. */
YOKE_API yoke_status yoke_program_create(yoke_runtime *runtime, const void *source,
                                         const yoke_program_options *options,
                                         yoke_program **program);

/* The same, from a file. Its path is the default `name`, and its folder is searched for the files
 * that it includes before the options' folders. `source_size` is ignored. */
YOKE_API yoke_status yoke_program_create_from_file(yoke_runtime *runtime, const char *path,
                                                   const yoke_program_options *options,
                                                   yoke_program **program);

/* A program in OpenCL C as bytes, which the caller frees with free: its sources, included files
 * and options, and the code that it has built so far. Every later release reads them. */
YOKE_API yoke_status yoke_program_save(yoke_program *program, void **bytes, size_t *size);

/* Makes the saved program again, and builds nothing yet. Where the saved code does not fit the
 * device or this release, it is built from the sources. Restoring trusts the bytes, as adding a
 * bundle does. Damaged ones are YOKE_ERROR_FORMAT. */
YOKE_API yoke_status yoke_program_restore(yoke_runtime *runtime, const void *bytes, size_t size,
                                          yoke_program **program);

/* Its kernels stay usable. */
YOKE_API void yoke_program_release(yoke_program *program);

typedef enum yoke_kernel_kind {
    YOKE_KERNEL_RANGE = 0,   /* It observes nothing of its group. */
    YOKE_KERNEL_ND_RANGE = 1 /* It may use groups, barriers, local memory or sub-groups. */
} yoke_kernel_kind;

typedef enum yoke_build_origin {
    YOKE_BUILD_COMPILED = 0,
    YOKE_BUILD_FROM_CACHE = 1,
    YOKE_BUILD_FROM_BUNDLE = 2
} yoke_build_origin;

/* Set `size` first. What it points to is valid until the program is released. */
typedef struct yoke_build_info {
    size_t size;
    yoke_build_origin origin;
    const char *log;      /* The compiler's warnings or errors; never NULL. */
    const char *compiler; /* Its name and version; never NULL. */
    size_t code_size;
    size_t kernel_count; /* The length of the next three. */
    const char *const *kernel_names;
    const yoke_kernel_kind *kernel_kinds;
    const char *const *kernel_refusals; /* Why each cannot run on the target, or NULL if it can. */
} yoke_build_info;

/* Builds the program for a target, unless that is done, and describes the result in `info`, which
 * may be NULL. If the source is rejected, `info` has the log and no kernels. The target may be a
 * device's (yoke_device_target) or describe one that is elsewhere, but OpenCL compiles in the
 * driver, so its targets need such a device here. */
YOKE_API yoke_status yoke_program_build(yoke_program *program, const yoke_target *target,
                                        yoke_build_info *info);

/* An unknown name is an error that lists the program's kernels. If nothing is built yet, the first
 * launch or query reports that. */
YOKE_API yoke_status yoke_kernel_create(yoke_program *program, const char *name,
                                        yoke_kernel **kernel);

/* The indices [begin, end) of a range that one call of a C function is to run. */
typedef struct yoke_chunk {
    size_t begin[3];
    size_t end[3];
    size_t global_size[3];
} yoke_chunk;

/* arguments[i] is the address of a buffer's start, a pointer itself, or the address of a value.
 * Called on several threads at once. It must not call Yoke. */
typedef void (*yoke_function)(const yoke_chunk *chunk, void *const *arguments, void *data);

/* A range kernel that is a plain C function. It runs on host and sim devices. */
YOKE_API yoke_status yoke_kernel_create_function(yoke_runtime *runtime, const char *name,
                                                 yoke_function function, void *data,
                                                 yoke_kernel **kernel);

/* Makes `kernel` run as `native` on the devices that take its language. Both must have the same
 * parameters. Attach before the first launch or query; `native` may be released afterwards. A
 * device gets the first one attached that it takes. A binary that it cannot load, or a source whose
 * compiler is missing, is passed over with a warning. */
YOKE_API yoke_status yoke_kernel_attach(yoke_kernel *kernel, yoke_kernel *native);

YOKE_API void yoke_kernel_release(yoke_kernel *kernel);

/* Valid while the kernel lives. */
YOKE_API const char *yoke_kernel_name(const yoke_kernel *kernel);

/* Set `size` first. A number that the driver does not give is 0. */
typedef struct yoke_kernel_info {
    size_t size;
    yoke_kernel_kind kind;
    yoke_language language; /* Of the implementation that the device runs. */
    bool splittable;        /* Its range may be padded, and split over devices. */
    bool parameters_known;
    size_t parameter_count;
    size_t max_group_size; /* Can be below the device's. */
    size_t group_multiple;
    size_t required_group[3]; /* All 0 without reqd_work_group_size. */
    size_t sub_group_size;
    size_t local_bytes; /* Declared in the kernel, without its arguments. */
    size_t private_bytes;
    size_t registers;
    /* Those of its declaration in OpenCL C, such as "vec_type_hint(float4)", with spaces between
     * them. Never NULL, and valid while the kernel lives. */
    const char *attributes;
} yoke_kernel_info;

/* Builds and loads the kernel for the device, unless that is done, and describes it. With a NULL
 * `info` it only tells whether the kernel can run there: YOKE_ERROR_UNSUPPORTED says what the
 * device lacks, or that the kernel has no implementation for it. */
YOKE_API yoke_status yoke_kernel_query(yoke_kernel *kernel, yoke_device *device,
                                       yoke_kernel_info *info);

typedef enum yoke_parameter_kind {
    YOKE_PARAMETER_VALUE = 0,
    YOKE_PARAMETER_MEMORY = 1, /* A global or constant pointer. */
    YOKE_PARAMETER_LOCAL = 2,
    YOKE_PARAMETER_OPAQUE = 3 /* Only its size is known, as in a cubin. */
} yoke_parameter_kind;

/* What the declaration of a pointer in OpenCL C says. */
typedef enum yoke_qualifier {
    YOKE_QUALIFIER_CONST = 1,
    YOKE_QUALIFIER_RESTRICT = 2,
    YOKE_QUALIFIER_VOLATILE = 4,
    YOKE_QUALIFIER_CONSTANT = 8 /* The address space. */
} yoke_qualifier;

/* Set `size` first. */
typedef struct yoke_parameter_info {
    size_t size;
    yoke_parameter_kind kind;
    yoke_type type;        /* Of a scalar value. */
    size_t value_size;     /* 0 if not known. */
    bool read_only;        /* A pointer to const or constant. */
    const char *name;      /* NULL if not known. Valid while the kernel lives. */
    const char *type_name; /* As declared, without qualifiers, such as "float4*". As for `name`. */
    uint32_t qualifiers;   /* yoke_qualifier bits. */
    /* type_name with its typedefs resolved, so "float4*" for "position*". As for `name`. */
    const char *plain_type;
} yoke_parameter_info;

/* YOKE_ERROR_ABSENT if the implementation does not tell its parameters. */
YOKE_API yoke_status yoke_kernel_parameter(yoke_kernel *kernel, yoke_device *device, size_t index,
                                           yoke_parameter_info *info);

/* A bundle holds built code. A program with the same source, included files and options finds its
 * code there, whatever its name or folder, and needs no compiler. Bundles that are joined end to
 * end make a bundle. Adding one trusts it: its code will run. */

/* Makes a bundle of everything that the programs have built so far. The caller frees `*bytes` with
 * free. A program that has built nothing is an error. */
YOKE_API yoke_status yoke_bundle_export(yoke_program *const *programs, size_t count, void **bytes,
                                        size_t *size);

/* The same, into a file, which is replaced at once or not at all. */
YOKE_API yoke_status yoke_bundle_export_file(yoke_program *const *programs, size_t count,
                                             const char *path);

/* Adds a bundle to the runtime, as YOKE_BUNDLE does. The bytes are copied. A damaged or newer one
 * is YOKE_ERROR_FORMAT. */
YOKE_API yoke_status yoke_bundle_add(yoke_runtime *runtime, const void *bytes, size_t size);
YOKE_API yoke_status yoke_bundle_add_file(yoke_runtime *runtime, const char *path);

YOKE_END_DECLARATIONS

#endif
