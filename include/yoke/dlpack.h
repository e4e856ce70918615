/* Buffers to and from DLPack tensors, without a copy. <yoke/yoke.h> does not include this header,
 * because it needs DLPack's; a Yoke that was built without DLPack's header lacks these functions.
 */
#ifndef YOKE_DLPACK_H
#define YOKE_DLPACK_H

#include <dlpack/dlpack.h>
#include <yoke/memory.h>

YOKE_BEGIN_DECLARATIONS

#define YOKE_MAX_TENSOR_DIMENSIONS 64

/* A buffer over a tensor's items, as by yoke_buffer_wrap. Both DLManagedTensor and
 * DLManagedTensorVersioned contain such a tensor; call their deleter after yoke_buffer_release.
 * The items must have no gaps between them, in any order of dimensions; the buffer has them in
 * memory order. The producer's work on them must have finished. */
YOKE_API yoke_status yoke_dlpack_import(yoke_runtime *runtime, const DLTensor *tensor,
                                        yoke_buffer **buffer);

/* Holds the access's bytes on `device` (NULL for the host), as yoke_acquire does, and describes
 * them as a row-major tensor, which must be exactly as large. Its deleter ends the hold: call it
 * once the consumer's work has finished, on any thread. After yoke_close the memory is gone, but
 * the deleter may still be called. */
YOKE_API yoke_status yoke_dlpack_export(yoke_queue *queue, yoke_argument access,
                                        yoke_device *device, DLDataType type, const int64_t *shape,
                                        size_t dimensions, DLManagedTensor **tensor);

YOKE_END_DECLARATIONS

#endif
