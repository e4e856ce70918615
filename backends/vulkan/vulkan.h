/* What the files of the Vulkan backend share. */
#ifndef YK_VULKAN_H
#define YK_VULKAN_H

#include "backends/common/spirv/ieee.h"
#include "backends/common/spirv/shader.h"
#include "backends/vulkan/driver.h"
#include "core/backend.h"
#include "core/base/error.h"
#include "core/glsl.h"

#include <stdatomic.h>
#include <stdio.h>
#include <sys/queue.h>

/* ---- device.c: what a physical device says of itself ---- */

typedef enum yk_vulkan_extension {
    YK_VULKAN_PCI_BUS,
    YK_VULKAN_MEMORY_BUDGET,
    YK_VULKAN_SUB_GROUP_SIZE,
    YK_VULKAN_ATOMIC_FLOAT,
    YK_VULKAN_NON_SEMANTIC,
    YK_VULKAN_NVIDIA_UNITS,
    YK_VULKAN_AMD_UNITS,
    YK_VULKAN_EXTENSION_COUNT
} yk_vulkan_extension;

extern const char *const yk_vulkan_extension_names[YK_VULKAN_EXTENSION_COUNT];

typedef struct yk_vulkan_features {
    VkPhysicalDeviceFeatures2 core;
    VkPhysicalDeviceVulkan11Features v11;
    VkPhysicalDeviceVulkan12Features v12;
    VkPhysicalDeviceSubgroupSizeControlFeaturesEXT sub_group_size;
    VkPhysicalDeviceShaderAtomicFloatFeaturesEXT atomic_float;
} yk_vulkan_features;

/* The queues of one family that streams of one role use. */
typedef struct yk_vulkan_family {
    uint32_t index;
    uint32_t queue_count;
    uint32_t timestamp_bits;
} yk_vulkan_family;

typedef struct yk_vulkan_device {
    VkPhysicalDevice handle;
    bool has[YK_VULKAN_EXTENSION_COUNT];
    VkPhysicalDeviceProperties core;
    VkPhysicalDeviceVulkan11Properties v11;
    VkPhysicalDeviceVulkan12Properties v12;
    VkPhysicalDeviceSubgroupSizeControlPropertiesEXT sub_group_size;
    VkPhysicalDeviceMemoryProperties memory;
    yk_vulkan_features features;
    yk_vulkan_family families[2]; /* By yk_stream_role; both may be the same. */
    uint32_t heap;                /* The largest that is the device's own. */
} yk_vulkan_device;

yoke_status yk_vulkan_enumerate(const yk_setting *setting, yk_enumeration *found);

/* ---- features.c: what shaders may ask of a device ---- */

/* Zeroes the structs and links those that the device knows. */
void yk_vulkan_features_link(const yk_vulkan_device *device, yk_vulkan_features *features);

/* The features to enable: those that the backend or a compute shader can use. */
void yk_vulkan_features_choose(const yk_vulkan_device *device, yk_vulkan_features *chosen);

/* Names the first thing that the module needs and the device lacks. */
yoke_status yk_vulkan_features_check(const yk_vulkan_device *device, const yk_spirv *module);

/* The modes that bring the device's arithmetic closest to IEEE's. */
yk_spirv_modes yk_vulkan_float_modes(const yk_vulkan_device *device);

/* Sets the properties that say what portable kernels can do on the device. */
void yk_vulkan_describe_kernels(const yk_vulkan_device *device, yoke_target *target);

/* The bits of yk_glsl_ability that a target's device_features name. */
uint64_t yk_vulkan_abilities(const char *features);

/* ---- context.c ---- */

enum { YK_VULKAN_MAX_QUEUES = 8 };

typedef struct yk_vulkan_queue {
    VkQueue handle;
    pthread_mutex_t lock; /* Streams may share a queue, and submissions must not overlap. */
} yk_vulkan_queue;

typedef struct yk_vulkan_context {
    const yk_vulkan_device *device;
    VkDevice handle;
    yk_vulkan_queue queues[2][YK_VULKAN_MAX_QUEUES]; /* By role, if the families differ. */
    atomic_uint next_queue[2];
    atomic_uint allocation_count;
    atomic_bool lost;     /* Commands that were accepted will never run. */
    pthread_mutex_t lock; /* Guards the list. */
    /* Closed streams too, since another stream may still await their semaphores. */
    SLIST_HEAD(, yk_vulkan_stream) streams;
} yk_vulkan_context;

yoke_status yk_vulkan_open(void *device_handle, yk_context **opened, yk_traits *traits);
void yk_vulkan_close(yk_context *opened);
yk_vulkan_queue *yk_vulkan_take_queue(yk_vulkan_context *context, yk_stream_role role);

/* ---- memory.c ---- */

typedef struct yk_vulkan_memory {
    VkBuffer buffer;
    VkDeviceMemory memory;
    VkDeviceAddress address; /* Of the buffer; 0 if the device has no addresses. */
    VkDeviceSize start;      /* Of the allocation in the buffer, which aligns a mapping. */
} yk_vulkan_memory;

yoke_status yk_vulkan_alloc(yk_context *context, yk_memory_kind kind, size_t size,
                            yk_memory *memory);
void yk_vulkan_free(yk_context *opened, yk_memory memory);
yoke_status yk_vulkan_free_memory(yk_context *context, uint64_t *bytes);

static inline VkBuffer yk_vulkan_buffer(yk_memory memory) {
    return ((const yk_vulkan_memory *)memory.handle)->buffer;
}

static inline VkDeviceSize yk_vulkan_offset(yk_memory memory) {
    return ((const yk_vulkan_memory *)memory.handle)->start + memory.offset;
}

/* 0 for a NULL pointer. */
static inline VkDeviceAddress yk_vulkan_address(yk_memory memory) {
    const yk_vulkan_memory *allocation = memory.handle;
    return allocation ? allocation->address + yk_vulkan_offset(memory) : 0;
}

/* ---- stream.c: commands are recorded into a batch, which a mark submits ---- */

enum {
    YK_VULKAN_BATCH_COMMANDS = 64,
    YK_VULKAN_BATCH_DESCRIPTORS = 512,
    YK_VULKAN_MAX_AWAITED = 8,
    YK_VULKAN_SCRATCH_BYTES = YK_GLSL_MOST_WORDS * sizeof(uint32_t)
};

typedef struct yk_vulkan_batch {
    STAILQ_ENTRY(yk_vulkan_batch) link;
    VkCommandPool pool;
    VkCommandBuffer commands;
    VkDescriptorPool descriptors;
    uint32_t command_count, descriptor_count;
    uint64_t value; /* The stream's semaphore reaches it when the batch has run. */
} yk_vulkan_batch;

typedef struct yk_vulkan_stream {
    SLIST_ENTRY(yk_vulkan_stream) link;
    yk_vulkan_context *context;
    const yk_vulkan_family *family;
    yk_vulkan_queue *queue;
    VkSemaphore semaphore; /* A timeline. */
    uint64_t submitted;    /* The value that the last submission signals. */
    bool after_launch;
    yk_vulkan_batch *recording;
    STAILQ_HEAD(, yk_vulkan_batch) batches;     /* The others, oldest first. */
    VkSemaphore awaited[YK_VULKAN_MAX_AWAITED]; /* By the next submission. */
    uint64_t awaited_values[YK_VULKAN_MAX_AWAITED];
    uint32_t awaited_count;
    yk_memory
        scratch; /* For a fill's pattern, spilled arguments, and to stand for a NULL buffer. */
    pthread_mutex_t mark_lock; /* Guards the released marks: those without a query, and with. */
    STAILQ_HEAD(, yk_vulkan_mark) marks[2];
    struct yk_vulkan_report *reports; /* mark_lock guards these two too. */
    bool loop_was_cut;
} yk_vulkan_stream;

yoke_status yk_vulkan_stream_open(yk_context *opened, yk_stream_role role, void *native,
                                  yk_stream **made);
void yk_vulkan_stream_close(yk_stream *opened);

/* These start a command that runs after all earlier ones. */
yoke_status yk_vulkan_record(yk_vulkan_stream *stream, VkCommandBuffer *commands);
yoke_status yk_vulkan_record_launch(yk_vulkan_stream *stream, uint32_t descriptor_count,
                                    VkCommandBuffer *commands);
void yk_vulkan_barrier(VkCommandBuffer commands);

/* Submits what is recorded or awaited, if anything is. */
yoke_status yk_vulkan_flush(yk_vulkan_stream *stream);

/* These two may overlap any other call. */
yoke_status yk_vulkan_reached(const yk_vulkan_stream *stream, uint64_t value, bool *reached);
yoke_status yk_vulkan_wait_for(const yk_vulkan_stream *stream, uint64_t value);

/* ---- mark.c ---- */

yoke_status yk_vulkan_mark(yk_stream *opened, bool timed, yk_mark **made);
yoke_status yk_vulkan_await(yk_stream *opened, yk_mark *awaited);
yoke_status yk_vulkan_poll(yk_mark *polled, bool *complete);
yoke_status yk_vulkan_wait(yk_mark *awaited);
yoke_status yk_vulkan_elapsed(yk_mark *start, yk_mark *end, uint64_t *ns);
void yk_vulkan_mark_release(yk_mark *released);
void yk_vulkan_marks_destroy(yk_vulkan_stream *stream);

/* ---- report.c and print.c: what portable kernels tell the host ---- */

/* The address of a yk_glsl_report for the batch that is being recorded. */
yoke_status yk_vulkan_report_open(yk_vulkan_stream *stream, bool prints, VkDeviceAddress *address);

/* The stream has reached this value: prints what its kernels printed, and returns their fault. */
yoke_status yk_vulkan_reports_read(yk_vulkan_stream *stream, uint64_t value);
void yk_vulkan_reports_destroy(yk_vulkan_stream *stream);

/* Carries out the calls of printf in a report. Safe on any words. */
void yk_vulkan_print(const uint32_t *words, size_t count, FILE *out);

/* ---- transfer.c ---- */

yoke_status yk_vulkan_copy(yk_stream *stream, const yk_copy *copy);
yoke_status yk_vulkan_fill(yk_stream *opened, const yk_fill *fill);

/* ---- compiler.c, pipeline.c, portable.c and launch.c ---- */

/* A bit of a signature's `convention`. */
enum { YK_VULKAN_STRICT_MATH = 1 };

extern const yk_compiler yk_vulkan_compiler;

/* The image of a portable kernel is a yk_glsl_entry, and then SPIR-V. */
static inline size_t yk_vulkan_entry_bytes(const yk_glsl_entry *entry) {
    return sizeof *entry + sizeof(uint32_t) * ((size_t)entry->parameter_count +
                                               entry->constant_word_count + entry->pointer_count);
}

/* A module has one entry point, so it is also its own function. */
typedef struct yk_vulkan_program {
    yk_vulkan_context *context;
    const yk_glsl_entry *entry; /* In the image of a portable kernel; else NULL. */
    yk_memory constants;        /* Of a portable kernel. */
    yk_shader shader;           /* Of a portable kernel, only the module, name and push_size. */
    uint32_t sub_group_size;    /* To require of each pipeline, or 0. */
    VkShaderModule module;
    VkDescriptorSetLayout set_layout;
    VkPipelineLayout layout;
    pthread_mutex_t lock; /* Held to add a pipeline; the list is read without it. */
    struct yk_vulkan_pipeline *_Atomic pipelines;
} yk_vulkan_program;

yoke_status yk_vulkan_program_load(yk_context *context, const yk_image *image, yk_module **module);
yoke_status yk_vulkan_function(yk_module *module, const yk_signature *signature,
                               yk_function **function, yk_function_limits *limits);
void yk_vulkan_unload(yk_module *module);

/* All that a pipeline is specialized for. */
typedef struct yk_vulkan_shape {
    uint32_t group[3];
    uint32_t sized_local_bytes;
} yk_vulkan_shape;

/* The pipeline for one shape, made on first use. */
yoke_status yk_vulkan_pipeline(yk_vulkan_program *program, const yk_vulkan_shape *shape,
                               VkPipeline *pipeline);

/* Sets the program's entry and shader, and puts its constants on the device. */
yoke_status yk_vulkan_portable_load(yk_vulkan_program *program, const yk_image *image);

/* Fills the `entry->word_count` words, apart from those of yk_vulkan_portable_part and the report.
 */
yoke_status yk_vulkan_portable_pack(const yk_vulkan_stream *stream, const yk_launch *launch,
                                    uint32_t *words, yk_vulkan_shape *shape);

/* One of the dispatches that a launch takes. */
typedef struct yk_vulkan_part {
    size_t first_group[3];
    uint32_t item_count[3];
} yk_vulkan_part;

void yk_vulkan_portable_part(const yk_launch *launch, const yk_vulkan_part *part, uint32_t *words);

static inline void yk_vulkan_set_hidden(const yk_glsl_entry *entry, uint32_t *words,
                                        yk_glsl_hidden hidden, uint64_t value) {
    const uint32_t place = entry->hidden_places[hidden];
    for (uint32_t i = 0; place != YK_GLSL_UNUSED && i < yk_glsl_hidden_words(hidden); i++)
        words[place + i] = (uint32_t)(value >> 32 * i);
}

yoke_status yk_vulkan_launch(yk_stream *opened, const yk_launch *launch);

#endif
