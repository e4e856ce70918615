/* What the files of the Vulkan backend share. */
#ifndef YK_VULKAN_H
#define YK_VULKAN_H

#include "backends/common/spirv/shader.h"
#include "backends/vulkan/driver.h"
#include "core/backend.h"
#include "core/base/error.h"

#include <stdatomic.h>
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

/* ---- stream.c: commands are recorded into a batch, which a mark submits ---- */

enum {
    YK_VULKAN_BATCH_COMMANDS = 64,
    YK_VULKAN_BATCH_DESCRIPTORS = 512,
    YK_VULKAN_MAX_AWAITED = 8,
    YK_VULKAN_SCRATCH_BYTES = 4096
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
    yk_memory scratch;         /* Holds a fill's pattern, and stands for a NULL buffer. */
    pthread_mutex_t mark_lock; /* Guards the released marks: those without a query, and with. */
    STAILQ_HEAD(, yk_vulkan_mark) marks[2];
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

/* ---- transfer.c ---- */

yoke_status yk_vulkan_copy(yk_stream *stream, const yk_copy *copy);
yoke_status yk_vulkan_fill(yk_stream *opened, const yk_fill *fill);

/* ---- compiler.c, pipeline.c and launch.c ---- */

/* A bit of a signature's `convention`. */
enum { YK_VULKAN_STRICT_MATH = 1 };

extern const yk_compiler yk_vulkan_compiler;

/* A module has one entry point, so it is also its own function. */
typedef struct yk_vulkan_program {
    yk_vulkan_context *context;
    yk_shader shader;
    uint32_t sub_group_size; /* To require of each pipeline, or 0. */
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

/* The pipeline for one size of group, made on first use. */
yoke_status yk_vulkan_pipeline(yk_vulkan_program *program, const uint32_t group[3],
                               VkPipeline *pipeline);

yoke_status yk_vulkan_launch(yk_stream *opened, const yk_launch *launch);

#endif
