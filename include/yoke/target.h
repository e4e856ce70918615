/* Targets: the description of a device that need not be present.
 *
 * A target is a set of named, typed properties, any of which may be absent. One that the caller
 * made belongs to no runtime and lasts until it is released. Any number of threads may read a
 * target; a call that changes it must not overlap another call on it.
 */
#ifndef YOKE_TARGET_H
#define YOKE_TARGET_H

#include <yoke/device.h>

YOKE_BEGIN_DECLARATIONS

typedef enum yoke_property_type {
    YOKE_PROPERTY_INTEGER = 1,
    YOKE_PROPERTY_BOOLEAN = 2,
    YOKE_PROPERTY_STRING = 3,
    YOKE_PROPERTY_CHOICE = 4,    /* A word of a fixed list: a string, or its enum as an integer. */
    YOKE_PROPERTY_LIST = 5,      /* Of integers. */
    YOKE_PROPERTY_NAMES = 6,     /* See yoke_target_add_external. */
    YOKE_PROPERTY_PATTERNS = 7,  /* See yoke_target_set_null_value. */
    YOKE_PROPERTY_LIBRARIES = 8, /* See yoke_target_add_library. */
    YOKE_PROPERTY_TEXTS = 9      /* See yoke_target_add_library_source. */
} yoke_property_type;

/* Static, and only ever extended at its end. */
typedef struct yoke_property {
    const char *name;
    yoke_property_type type;
    const char *unit; /* "bytes", "MHz", ...; empty for none. */
    const char *meaning;
} yoke_property;

/* The table of all properties; NULL past its end. Positions may change between versions. */
YOKE_API const yoke_property *yoke_property_at(size_t index);

/* The most bytes of a target's JSON, and its deepest nesting. */
#define YOKE_MAX_JSON_SIZE ((size_t)16 * 1024 * 1024)
#define YOKE_MAX_JSON_DEPTH 32

/* A target with no property set. */
YOKE_API yoke_status yoke_target_create(yoke_target **target);

/* A copy that can be changed, for example of yoke_device_target(device). */
YOKE_API yoke_status yoke_target_copy(const yoke_target *source, yoke_target **target);

/* A copy of the host device's description. */
YOKE_API yoke_status yoke_target_create_host(yoke_runtime *runtime, yoke_target **target);

/* Reads what yoke_target_to_json wrote, or the first device of `yoke info --json`. Unknown keys
 * are ignored. A mistake is YOKE_ERROR_FORMAT, with the key or line. */
YOKE_API yoke_status yoke_target_from_json(const char *text, yoke_target **target);

/* The targets that a user names: "host", an architecture ("cuda:sm_90", "hip:gfx90a",
 * "level_zero:pvc"), or the path of a JSON file with one target or all devices of `yoke info
 * --json`. What a compiler knows of the architecture fills in absent properties. Stores up to
 * `capacity` targets, which the caller releases, and sets `*count` to how many there are. */
YOKE_API yoke_status yoke_target_load(yoke_runtime *runtime, const char *name,
                                      yoke_target **targets, size_t capacity, size_t *count);

/* Text that reads back equal. The caller frees it with free(). */
YOKE_API yoke_status yoke_target_to_json(const yoke_target *target, char **text);

/* A few readable lines. The caller frees them with free(). */
YOKE_API yoke_status yoke_target_summary(const yoke_target *target, char **text);

/* Not for a device's own target, nor for one that is pushed. */
YOKE_API void yoke_target_release(yoke_target *target);

/* Whether both have the same properties and warnings. */
YOKE_API bool yoke_target_equal(const yoke_target *a, const yoke_target *b);

/* Takes every property that `source` has, and keeps the others. Externals, libraries and null
 * values are merged. */
YOKE_API yoke_status yoke_target_update(yoke_target *target, const yoke_target *source);

/* Sets the "opencl." properties to what is true of the device under Yoke's language, as Yoke's own
 * OpenCL driver reports them. Devices have these answers already, except OpenCL's: those have their
 * driver's. */
YOKE_API yoke_status yoke_target_describe_as_opencl(yoke_target *target);

/* Whether the property exists and has a value. */
YOKE_API bool yoke_target_has(const yoke_target *target, const char *name);

/* An unknown name is YOKE_ERROR_NOT_FOUND, another type YOKE_ERROR_ARGUMENT, and a property with
 * no value YOKE_ERROR_ABSENT. A string is valid until the property is changed. A list stores up to
 * `capacity` values and sets `*count` to its length. */
YOKE_API yoke_status yoke_target_get_integer(const yoke_target *target, const char *name,
                                             uint64_t *value);
YOKE_API yoke_status yoke_target_get_boolean(const yoke_target *target, const char *name,
                                             bool *value);
YOKE_API yoke_status yoke_target_get_string(const yoke_target *target, const char *name,
                                            const char **value);
YOKE_API yoke_status yoke_target_get_list(const yoke_target *target, const char *name,
                                          uint64_t *values, size_t capacity, size_t *count);

/* A property of any type as readable text, with its unit. The caller frees it with free(). */
YOKE_API yoke_status yoke_target_get_text(const yoke_target *target, const char *name, char **text);

/* Values are copied; strings are UTF-8. Setting `type` also sets is_cpu and is_gpu. */
YOKE_API yoke_status yoke_target_set_integer(yoke_target *target, const char *name, uint64_t value);
YOKE_API yoke_status yoke_target_set_boolean(yoke_target *target, const char *name, bool value);
YOKE_API yoke_status yoke_target_set_string(yoke_target *target, const char *name,
                                            const char *value);
YOKE_API yoke_status yoke_target_set_list(yoke_target *target, const char *name,
                                          const uint64_t *values, size_t count);
YOKE_API yoke_status yoke_target_unset(yoke_target *target, const char *name);

/* The bit pattern that stands for "no value" in the user's type of this name. */
YOKE_API yoke_status yoke_target_set_null_value(yoke_target *target, const char *type_name,
                                                uint64_t bits);
YOKE_API yoke_status yoke_target_get_null_value(const yoke_target *target, const char *type_name,
                                                uint64_t *bits);

/* Declares symbols that the user provides, singly or as a named set. A library whose name ends in
 * ".cl" is that file, which is read now and added as below. */
YOKE_API yoke_status yoke_target_add_external(yoke_target *target, const char *const *symbols,
                                              size_t count);
YOKE_API yoke_status yoke_target_add_library(yoke_target *target, const char *library,
                                             const char *const *symbols, size_t count);

/* Adds a library of OpenCL C, or replaces the one of that name; `symbols` are the functions that it
 * offers. Kernels call them, undeclared, in a program that is created while the target is current
 * (yoke_target_push), and in one that yoke_program_build builds for it. A library may use those
 * that were added before it, and includes no files. */
YOKE_API yoke_status yoke_target_add_library_source(yoke_target *target, const char *library,
                                                    const char *source, const char *const *symbols,
                                                    size_t count);

/* Whether the symbol is a built-in function of the kernel language there, or was added above. */
YOKE_API bool yoke_target_supports(const yoke_target *target, const char *symbol);

/* The size in bytes of a kernel-language type, such as "unsigned int", "float3" or "size_t". */
YOKE_API yoke_status yoke_target_sizeof(const yoke_target *target, const char *type_name,
                                        size_t *size);

/* Whether the target is any of the kinds: "cpu", "gpu" or a backend's name, such as "cuda". */
YOKE_API yoke_status yoke_target_check_enabled(const yoke_target *target, const char *const *kinds,
                                               size_t count, bool *enabled);

/* Each thread has a stack of current targets. Pushing does not copy. Popping, or asking, with
 * none active is YOKE_ERROR_STATE. */
#define YOKE_MAX_CURRENT_TARGETS 64
YOKE_API yoke_status yoke_target_push(const yoke_target *target);
YOKE_API yoke_status yoke_target_pop(void);
YOKE_API yoke_status yoke_target_current(const yoke_target **target);

YOKE_END_DECLARATIONS

#endif
