/* Yoke's queues and buffers as OpenCL's, for libraries such as CLBlast and clFFT.
 *
 * The objects belong to Yoke's own OpenCL driver, work on every backend, and need no registration.
 * Release them with OpenCL's calls. After yoke_close they can only be released.
 * Link with `pkg-config --libs yoke-opencl`.
 */
#ifndef YOKE_OPENCL_H
#define YOKE_OPENCL_H

#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 300
#endif
#include <CL/cl.h>
#include <yoke/types.h>

YOKE_BEGIN_DECLARATIONS

/* An in-order OpenCL queue whose commands go to `queue`, which must outlive it. The queue's devices
 * appear as one. Queues over the same devices share one context. */
YOKE_API yoke_status yoke_opencl_queue(yoke_queue *queue, cl_command_queue *made);

/* The buffer's own bytes as a memory object in the context of a queue from yoke_opencl_queue.
 * Commands of both kinds take effect on them in the order of submission, with no wait in between.
 * The buffer cannot be resized while the object lives, and cannot be empty. */
YOKE_API yoke_status yoke_opencl_buffer(cl_command_queue queue, yoke_buffer *buffer, cl_mem *made);

YOKE_END_DECLARATIONS

#endif
