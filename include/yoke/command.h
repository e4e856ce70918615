/* Commands: launches, copies, fills and tasks. */
#ifndef YOKE_COMMAND_H
#define YOKE_COMMAND_H

#include <yoke/argument.h>
#include <yoke/queue.h>

YOKE_BEGIN_DECLARATIONS

/* Runs the kernel once for each index of the range. An empty range runs nothing. */
YOKE_API yoke_status yoke_launch(yoke_queue *queue, yoke_kernel *kernel, yoke_range range,
                                 const yoke_argument *arguments, size_t count,
                                 const yoke_command_options *options);

/* The group size that a launch on `device` would get now, with the reason in words. The reason is
 * static text, and may be NULL if it is not wanted. Launches nothing. */
YOKE_API yoke_status yoke_group_size(yoke_kernel *kernel, yoke_device *device, yoke_range range,
                                     size_t group[3], const char **reason);

/* Returns once `source` may be reused. */
YOKE_API yoke_status yoke_write(yoke_queue *queue, yoke_buffer *buffer, size_t offset,
                                const void *source, size_t size);

/* Returns with the data there. */
YOKE_API yoke_status yoke_read(yoke_queue *queue, yoke_buffer *buffer, size_t offset,
                               void *destination, size_t size);

/* The caller's memory is in use until the command completes. */
YOKE_API yoke_status yoke_write_async(yoke_queue *queue, yoke_buffer *buffer, size_t offset,
                                      const void *source, size_t size,
                                      const yoke_command_options *options);
YOKE_API yoke_status yoke_read_async(yoke_queue *queue, yoke_buffer *buffer, size_t offset,
                                     void *destination, size_t size,
                                     const yoke_command_options *options);

/* One end of a copy: a place in a buffer, or any pointer. A pitch of 0 means tightly packed. */
typedef struct yoke_location {
    yoke_buffer *buffer;
    const void *pointer;
    size_t offset;
    size_t row_pitch;
    size_t slice_pitch;
} yoke_location;

static inline yoke_location yoke_in_buffer(yoke_buffer *buffer, size_t offset) {
    const yoke_location location = {buffer, NULL, offset, 0, 0};
    return location;
}

static inline yoke_location yoke_at_pointer(const void *pointer) {
    const yoke_location location = {NULL, pointer, 0, 0, 0};
    return location;
}

static inline yoke_location yoke_pitched(yoke_location location, size_t row_pitch,
                                         size_t slice_pitch) {
    location.row_pitch = row_pitch;
    location.slice_pitch = slice_pitch;
    return location;
}

/* Asynchronous. The two ends must not overlap. */
YOKE_API yoke_status yoke_copy(yoke_queue *queue, yoke_location to, yoke_location from, size_t size,
                               const yoke_command_options *options);

/* Copies `slices` slices of `rows` rows of `row_size` bytes. */
YOKE_API yoke_status yoke_copy_region(yoke_queue *queue, yoke_location to, yoke_location from,
                                      size_t row_size, size_t rows, size_t slices,
                                      const yoke_command_options *options);

#define YOKE_MAX_PATTERN_SIZE 128

/* Asynchronous. The pattern's size is a power of two that divides both the offset and `size`. */
YOKE_API yoke_status yoke_fill(yoke_queue *queue, yoke_location to, const void *pattern,
                               size_t pattern_size, size_t size,
                               const yoke_command_options *options);

/* arguments[i] is the host address of a buffer's start, a pointer itself, or the address of a
 * value. To fail the command, return yoke_fail(...). It can neither submit nor wait. */
typedef yoke_status (*yoke_task_function)(void *const *arguments, void *data);

/* Runs a function once, on one of Yoke's threads, with its buffers on the host. */
YOKE_API yoke_status yoke_host_task(yoke_queue *queue, yoke_task_function function, void *data,
                                    const yoke_argument *arguments, size_t count,
                                    const yoke_command_options *options);

/* The driver's own handles. A CUdevice or HIP ordinal is an integer cast to a pointer.
 *                 device              context               stream
 *   cuda          CUdevice            CUcontext (current)   CUstream
 *   hip           ordinal (current)   NULL                  hipStream_t
 *   opencl        cl_device_id        cl_context            cl_command_queue
 *   level_zero    ze_device_handle_t  ze_context_handle_t   immediate command list
 *   vulkan        VkPhysicalDevice    VkDevice              VkCommandBuffer being recorded
 *   host, sim     NULL                NULL                  NULL: earlier work has finished */
typedef struct yoke_native {
    size_t size;
    yoke_backend backend;
    void *device;
    void *context;
    void *stream;
} yoke_native;

/* Enqueues the application's own work on native->stream, without waiting for it. Arguments are as
 * for a host task, but a buffer is its device address, or its cl_mem or VkBuffer. */
typedef yoke_status (*yoke_native_function)(const yoke_native *native, void *const *arguments,
                                            void *data);

/* An ordered command that calls a vendor's library. It runs on the options' device, else on the
 * queue's first. */
YOKE_API yoke_status yoke_native_task(yoke_queue *queue, yoke_native_function function, void *data,
                                      const yoke_argument *arguments, size_t count,
                                      const yoke_command_options *options);

/* The device's handles, without a stream. Creates the context. Set native->size first. */
YOKE_API yoke_status yoke_device_native(yoke_device *device, yoke_native *native);

/* Waits for all that the process has given a CUDA or HIP device's driver, on any stream: call it
 * before Yoke uses memory that another library may still be writing. Other drivers cannot tell of
 * such work, and there it returns at once. */
YOKE_API yoke_status yoke_device_wait_native(yoke_device *device);

/* YOKE_LAUNCH(queue, kernel, range, arguments...)
 * YOKE_LAUNCH_WITH(queue, kernel, options, range, arguments...) */
#define YOKE_LAUNCH(queue, kernel, ...) YOKE_LAUNCH_WITH(queue, kernel, NULL, __VA_ARGS__)
#define YOKE_LAUNCH_WITH(queue, kernel, options, ...)                                              \
    YOKE_LAUNCH_LIST(queue, kernel, options, __VA_ARGS__,                                          \
                     yoke_argument_of(YOKE_ARGUMENT_NONE, YOKE_TYPE_OTHER, 0))

YOKE_END_DECLARATIONS

/* The list ends in a spare entry, so that a kernel may have no arguments. */
#ifdef __cplusplus
extern "C++" template <size_t N>
inline yoke_status yoke_launch_list(yoke_queue *queue, yoke_kernel *kernel, yoke_range range,
                                    const yoke_argument (&list)[N],
                                    const yoke_command_options *options) {
    return yoke_launch(queue, kernel, range, list, N - 1, options);
}
#define YOKE_LAUNCH_LIST(queue, kernel, options, range, ...)                                       \
    yoke_launch_list(queue, kernel, range, {__VA_ARGS__}, options)
#else
#define YOKE_LAUNCH_LIST(queue, kernel, options, range, ...)                                       \
    yoke_launch(queue, kernel, range, (const yoke_argument[]){__VA_ARGS__},                        \
                sizeof((const yoke_argument[]){__VA_ARGS__}) / sizeof(yoke_argument) - 1, options)
#endif

#endif
