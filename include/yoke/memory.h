/* Buffers, pointers, holds and the memory pool. */
#ifndef YOKE_MEMORY_H
#define YOKE_MEMORY_H

#include <yoke/argument.h>
#include <yoke/queue.h>

YOKE_BEGIN_DECLARATIONS

/* A buffer takes memory on a device when it is first used there, and is refused then if it is too
 * large for the device. Bytes that were never written read as zero. The size may be 0. */
YOKE_API yoke_status yoke_buffer_create(yoke_runtime *runtime, size_t size, yoke_buffer **buffer);

/* A buffer over the application's own memory, without a copy: device memory of `device`, or host
 * memory if that is NULL. It cannot be resized. Releasing it waits for its commands and leaves the
 * newest contents in that memory, unless a recording still uses it. If the releasing thread has
 * acquired it, releasing the hold waits instead; but a runtime with pollers expects one of them to
 * end an asynchronous hold, so there end your own first. */
YOKE_API yoke_status yoke_buffer_wrap(yoke_runtime *runtime, yoke_device *device, void *memory,
                                      size_t size, yoke_buffer **buffer);

/* A buffer that stands for `size` bytes of another, from `offset` on. A kernel's pointer to it is
 * the first of those bytes, so the offset must suit the kernel's types, and on an OpenCL device
 * also mem_base_addr_align. Commands on views and on the whole are ordered by the bytes that they
 * touch. Either may be released first; neither can be resized while the view lives. */
YOKE_API yoke_status yoke_buffer_view(yoke_buffer *buffer, size_t offset, size_t size,
                                      yoke_buffer **view);

/* Whether two buffers are, or are views of, the same one. If so, `*distance` is the number of bytes
 * by which `second` starts after `first`. */
YOKE_API bool yoke_buffer_distance(const yoke_buffer *first, const yoke_buffer *second,
                                   ptrdiff_t *distance);

/* Keeps the bytes that both sizes share; new ones are zero. Ordered like a command; does not wait.
 */
YOKE_API yoke_status yoke_buffer_resize(yoke_buffer *buffer, size_t size);

/* Gives the buffer, with all its views, a home. On a queue that has that device, the commands that
 * write the buffer run there and are not split, unless they name a device or cannot run there.
 * NULL leaves it to Yoke again. It applies to commands that are not yet placed. */
YOKE_API yoke_status yoke_buffer_set_home(yoke_buffer *buffer, yoke_device *device);

YOKE_API size_t yoke_buffer_size(const yoke_buffer *buffer);
YOKE_API void yoke_buffer_release(yoke_buffer *buffer);

/* Waits until the access's bytes are on `device` (one of the queue's; NULL for the host), and
 * holds them there. Commands that conflict with the access wait for the release; on the acquiring
 * thread, where that would be a deadlock, they are refused. */
YOKE_API yoke_status yoke_acquire(yoke_queue *queue, yoke_argument access, yoke_device *device,
                                  yoke_hold **hold);

/* The same without waiting. Conflicting commands always wait. The options' event completes at the
 * release. */
YOKE_API yoke_status yoke_acquire_async(yoke_queue *queue, yoke_argument access,
                                        yoke_device *device, const yoke_command_options *options,
                                        yoke_hold **hold);

/* Does not wait. Once `*ready` is true, returns whether the bytes arrived. */
YOKE_API yoke_status yoke_hold_test(yoke_hold *hold, bool *ready);

/* The address of the buffer's start, or NULL until the hold is ready. */
YOKE_API void *yoke_hold_pointer(yoke_hold *hold);

/* Ends the hold, after the commands that were given its pointer. */
YOKE_API void yoke_hold_release(yoke_hold *hold);

/* Ends the hold as failed, with this thread's last error: bytes it was to write are poisoned. */
YOKE_API void yoke_hold_fail(yoke_hold *hold, yoke_status status);

typedef enum yoke_pointer_kind {
    YOKE_POINTER_DEVICE = 0,
    YOKE_POINTER_PINNED = 1, /* Host memory that the device reaches at full speed. */
    YOKE_POINTER_SHARED = 2  /* One address on the host and the device. */
} yoke_pointer_kind;

/* Memory at an ordinary address, with undefined contents. Size 0 gives NULL. */
YOKE_API yoke_status yoke_malloc(yoke_device *device, yoke_pointer_kind kind, size_t size,
                                 void **pointer);

/* Lets commands use memory that the application allocated with the vendor's API. yoke_free ends
 * that, after waiting for those commands, and leaves the memory to the application. */
YOKE_API yoke_status yoke_pointer_wrap(yoke_device *device, yoke_pointer_kind kind, void *pointer,
                                       size_t size);

/* Succeeds if kernels on the device can use the address. Otherwise it is YOKE_ERROR_ARGUMENT, and
 * the message says whose memory that is. Creates the device's context. */
YOKE_API yoke_status yoke_pointer_check(yoke_device *device, const void *pointer);

/* The memory is reused only after the commands that were given it have finished. */
YOKE_API yoke_status yoke_free(yoke_runtime *runtime, void *pointer);

/* Returns idle pooled memory to the drivers. */
YOKE_API yoke_status yoke_trim(yoke_runtime *runtime);

/* The most memory that Yoke takes on the device; 0 removes the limit. Also YOKE_MEMORY_LIMIT. */
YOKE_API yoke_status yoke_device_set_memory_limit(yoke_device *device, size_t size);

YOKE_END_DECLARATIONS

#endif
