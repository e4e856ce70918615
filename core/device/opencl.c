#include "core/device/opencl.h"

#include "core/base/error.h"
#include "core/device/properties.h"
#include "core/device/target.h"

#include <stdio.h>
#include <string.h>

/* OpenCL's own numbers. */
enum {
    FP_DENORM = 1,
    FP_INF_NAN = 2,
    FP_ROUND_TO_NEAREST = 4,
    FP_DIRECTED_ROUNDING = 0x18, /* To zero and to infinity, which conversions offer. */
    FP_FMA = 0x20,
    FP_EXACT_DIVIDE_AND_SQRT = 0x80,
    FP_IEEE = FP_DENORM | FP_INF_NAN | FP_ROUND_TO_NEAREST | FP_DIRECTED_ROUNDING | FP_FMA,
    READ_WRITE_CACHE = 2,
    DEDICATED_LOCAL_MEMORY = 1,
    LOCAL_MEMORY_IN_GLOBAL = 2
};

/* A rule sets the query of this name, which may hold a driver's answer, or leaves it. */
typedef void rule(yoke_target *target, const char *name);

static void offer(yoke_target *target, const char *name, uint64_t value) {
    if (value && !yoke_target_has(target, name))
        yk_target_set_integer(target, name, value);
}

static void nothing(yoke_target *target, const char *name) {
    yoke_target_unset(target, name);
}

static void device_type(yoke_target *target, const char *name) {
    static const uint64_t bits[] = {
        [YOKE_DEVICE_CPU] = 2, [YOKE_DEVICE_GPU] = 4, [YOKE_DEVICE_ACCELERATOR] = 8};
    nothing(target, name);
    offer(target, name, bits[yk_target_integer(target, "type")]);
}

/* Vulkan and Level Zero tell only the number. */
static void vendor(yoke_target *target, const char *name) {
    static const struct {
        uint64_t id;
        const char *name;
    } vendors[] = {{0x10DE, "NVIDIA Corporation"},
                   {0x1002, "Advanced Micro Devices, Inc."},
                   {0x8086, "Intel(R) Corporation"},
                   {0x13B5, "ARM"},
                   {0x106B, "Apple"},
                   {0x5143, "QUALCOMM"},
                   {0x10005, "Mesa"}};
    const char *words = yk_target_string(target, "vendor_name");
    for (size_t i = 0; !words && i < YK_COUNT(vendors); i++)
        if (vendors[i].id == yk_target_integer(target, "vendor_id"))
            words = vendors[i].name;
    if (words)
        yk_target_set_string(target, name, words);
}

static void alignment_bits(yoke_target *target, const char *name) {
    offer(target, name, 8 * yk_target_integer(target, "mem_base_addr_align"));
}

static void cache_type(yoke_target *target, const char *name) {
    offer(target, name, yk_target_integer(target, "global_mem_cache_size") ? READ_WRITE_CACHE : 0);
}

static void local_memory_type(yoke_target *target, const char *name) {
    if (yk_target_boolean(target, "is_cpu"))
        offer(target, name, LOCAL_MEMORY_IN_GLOBAL);
    else if (yk_target_boolean(target, "is_gpu") && yk_target_integer(target, "local_mem_size"))
        offer(target, name, DEDICATED_LOCAL_MEMORY);
}

/* A CPU's commands are timed by the system's clock. Other devices' backends answer this. */
static void timer_resolution(yoke_target *target, const char *name) {
    offer(target, name, yk_target_boolean(target, "is_cpu"));
}

/* Any list of pointers and 64-bit values of this size can be passed. */
static uint64_t safe_parameter_bytes(const yoke_target *target) {
    const uint64_t own = yk_target_integer(target, "max_parameter_size");
    const uint64_t most = YOKE_MAX_ARGUMENTS * sizeof(uint64_t);
    return own ? YK_MIN(own, most) : most;
}

static void parameter_bytes(yoke_target *target, const char *name) {
    yk_target_set_integer(target, name, safe_parameter_bytes(target));
}

/* Only an OpenCL driver treats constant pointers apart from global ones. */
static void most_pointers(yoke_target *target, const char *name) {
    offer(target, name, safe_parameter_bytes(target) / sizeof(uint64_t));
}

/* No more than the driver promises, if it has an answer. */
static void set_config(yoke_target *target, const char *name, uint64_t config) {
    const uint64_t driver = yk_target_integer(target, name);
    yk_target_set_integer(target, name, driver ? config & driver : config);
}

static void single_config(yoke_target *target, const char *name) {
    const uint64_t lost = yk_target_boolean(target, "flushes_subnormals") ? FP_DENORM : 0;
    set_config(target, name, (FP_IEEE | FP_EXACT_DIVIDE_AND_SQRT) & ~lost);
}

static void double_config(yoke_target *target, const char *name) {
    const uint64_t lost = yk_target_boolean(target, "flushes_double_subnormals") ? FP_DENORM : 0;
    set_config(target, name, yk_target_boolean(target, "fp64") ? FP_IEEE & ~lost : 0);
}

/* Yoke computes halves in float, on every device. */
static void half_config(yoke_target *target, const char *name) {
    yk_target_set_integer(target, name, FP_IEEE);
}

static void double_width(yoke_target *target, const char *name) {
    yk_target_set_integer(target, name, yk_target_boolean(target, "fp64"));
}

static void only_zero(yoke_target *target, const char *name) {
    yk_target_set_list(target, name, (const uint64_t[]){0}, 1);
}

static void empty_list(yoke_target *target, const char *name) {
    yk_target_set_list(target, name, (const uint64_t[]){0}, 0);
}

/* Those whose macros a kernel sees. */
static void extensions(yoke_target *target, const char *name) {
    char list[1024];
    snprintf(list, sizeof list, "%s%s%s%s",
             "cl_khr_byte_addressable_store cl_khr_fp16 "
             "cl_khr_global_int32_base_atomics cl_khr_global_int32_extended_atomics "
             "cl_khr_local_int32_base_atomics cl_khr_local_int32_extended_atomics",
             yk_target_boolean(target, "fp64") ? " cl_khr_fp64" : "",
             yk_target_boolean(target, "int64_atomics")
                 ? " cl_khr_int64_base_atomics cl_khr_int64_extended_atomics"
                 : "",
             yk_target_boolean(target, "sub_groups")
                 ? " cl_khr_subgroups cl_khr_subgroup_ballot cl_khr_subgroup_extended_types"
                   " cl_khr_subgroup_shuffle cl_khr_subgroup_shuffle_relative"
                 : "");
    yk_target_set_string(target, name, list);
}

/* Of a CPU's registers; 0 where a work-item has scalars only. */
static uint64_t vector_bytes(const yoke_target *target) {
    static const struct {
        const char *feature;
        uint64_t bytes;
    } widths[] = {{"+avx512f", 64}, {"+avx2", 32}, {"+sse2", 16}, {"+neon", 16}, {"+vsx", 16}};
    const char *features = yk_target_string(target, "device_features");
    for (size_t i = 0; features && yk_target_boolean(target, "is_cpu") && i < YK_COUNT(widths); i++)
        if (strstr(features, widths[i].feature))
            return widths[i].bytes;
    return 0;
}

typedef struct answer {
    bool of_language;
    int property; /* Counted from 1. */
    rule *rule;
    uint64_t number, lane_bytes;
    const char *text;
} answer;

#define SAME(name) .property = (1 + YK_PROPERTY_##name)
#define DEVICE(function) .rule = (function)
#define LANGUAGE(function) true, .rule = (function)
#define FIXED(value) true, .number = (value)
#define TEXT(words) true, .text = (words)
#define LANES(bytes) true, .lane_bytes = (bytes)
#define YK_OPENCL(name, type, unit, constant, c_type, how) {how},
static const answer answers[] = {
#include "core/device/opencl.def"
};

static void answer_query(yoke_target *target, int query, const answer *how) {
    const char *name = yk_properties[query].name;
    if (how->rule)
        how->rule(target, name);
    else if (how->text)
        yk_target_set_string(target, name, how->text);
    else if (query == YK_OPENCL_native_vector_width_double && !yk_target_boolean(target, "fp64"))
        yk_target_set_integer(target, name, 0);
    else if (how->lane_bytes && !yk_target_integer(target, name))
        yk_target_set_integer(target, name, YK_MAX(vector_bytes(target) / how->lane_bytes, 1));
    else if (how->property && target->values[how->property - 1])
        yk_target_store(target, query, json_incref(target->values[how->property - 1]));
    else if (how->property || how->lane_bytes)
        return;
    else if (yk_properties[query].type == YOKE_PROPERTY_BOOLEAN)
        yk_target_set_boolean(target, name, how->number);
    else
        yk_target_set_integer(target, name, how->number);
}

void yk_answer_opencl_queries(yoke_target *target) {
    const bool portable = yk_target_boolean(target, "portable_kernels");
    if (portable && !yoke_target_has(target, "extensions"))
        extensions(target, "extensions");
    /* A constant pointer is then an ordinary one. */
    if (portable)
        offer(target, "max_constant_buffer_size",
              yk_target_integer(target, "max_mem_alloc_size_dev"));
    for (size_t i = 0; i < YK_COUNT(answers); i++) {
        if (portable || !answers[i].of_language)
            answer_query(target, YK_OPENCL_FIRST + (int)i, &answers[i]);
    }
}

yoke_status yoke_target_describe_as_opencl(yoke_target *target) {
    if (!target)
        return yk_null_argument("target");
    yk_answer_opencl_queries(target);
    return yk_target_status(target);
}
