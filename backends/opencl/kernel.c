#include "backends/opencl/kernel.h"

#include "backends/opencl/compiler.h"
#include "backends/opencl/memory.h"
#include "backends/opencl/stream.h"
#include "core/base/array.h"
#include "core/opencl_entry.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* NVIDIA's driver cannot take a buffer for a parameter that once had a pointer. So there is one
 * cl_kernel for each set of parameters that are given pointers. */
typedef struct instance {
    cl_kernel kernel;
    uint64_t pointers[YOKE_MAX_ARGUMENTS / 64 + 1];
} instance;

typedef struct opencl_function {
    pthread_mutex_t lock; /* Held from setting a kernel's arguments until it is enqueued. */
    instance first;
    instance *others;
    size_t other_count;
    size_t other_capacity;
    cl_program program;
    const char *symbol;
    cl_uint parameter_count;
    bool takes_range;
    struct opencl_function *next;
} opencl_function;

typedef struct opencl_module {
    const yk_opencl_context *context;
    cl_program program;
    opencl_function *_Atomic functions;
} opencl_module;

void yk_opencl_unload(yk_module *module) {
    opencl_module *opencl = (opencl_module *)module;
    for (opencl_function *function = opencl->functions, *next = NULL; function; function = next) {
        next = function->next;
        yk_cl.clReleaseKernel(function->first.kernel);
        for (size_t i = 0; i < function->other_count; i++)
            yk_cl.clReleaseKernel(function->others[i].kernel);
        free(function->others);
        free(function);
    }
    if (opencl->program)
        yk_cl.clReleaseProgram(opencl->program);
    free(opencl);
}

static yoke_status load_program(opencl_module *module, const yk_image *image) {
    const char *bytes = image->bytes;
    const size_t start = strnlen(bytes, image->size) + 1;
    if (start < 2 || start >= image->size)
        return yoke_fail(YOKE_ERROR_BUILD, "the stored program has no code");
    const yk_opencl_context *context = module->context;
    const char *text = bytes + start;
    const unsigned char *binary = (const unsigned char *)text;
    size_t size = image->size - start;
    cl_int error = CL_SUCCESS;
    if (bytes[0] == YK_OPENCL_TEXT) {
        size = strnlen(text, size);
        module->program =
            yk_cl.clCreateProgramWithSource(context->context, 1, &text, &size, &error);
    } else {
        module->program = yk_cl.clCreateProgramWithBinary(context->context, 1, &context->device.id,
                                                          &size, &binary, NULL, &error);
    }
    YK_TRY(yk_opencl_check(error, "loading the stored program"));
    return yk_opencl_build_program(context, module->program, NULL, bytes + 1);
}

yoke_status yk_opencl_load(yk_context *context, const yk_image *image, yk_module **module) {
    opencl_module *made = calloc(1, sizeof *made);
    if (!made)
        return yk_out_of_memory();
    made->context = (yk_opencl_context *)context;
    const yoke_status status = load_program(made, image);
    if (status)
        yk_opencl_unload((yk_module *)made);
    else
        *module = (yk_module *)made;
    return status;
}

/* The size depends on the group's, so this asks for the largest group. */
static size_t sub_group_size(const yk_opencl_device *device, cl_kernel kernel, size_t group) {
    size_t size = 0;
    if (device->sub_groups && device->version >= 210 && yk_cl.clGetKernelSubGroupInfo &&
        !yk_cl.clGetKernelSubGroupInfo(kernel, device->id, CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE,
                                       sizeof group, &group, sizeof size, &size, NULL))
        return size;
    return 0;
}

static yoke_status read_limits(const yk_opencl_device *device, cl_kernel kernel,
                               yk_function_limits *limits) {
    cl_ulong local_bytes = 0;
    cl_ulong private_bytes = 0;
    *limits = (yk_function_limits){0};
    YK_TRY(YK_CL(clGetKernelWorkGroupInfo, kernel, device->id, CL_KERNEL_WORK_GROUP_SIZE,
                 sizeof(size_t), &limits->max_group_size, NULL));
    YK_TRY(YK_CL(clGetKernelWorkGroupInfo, kernel, device->id,
                 CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE, sizeof(size_t),
                 &limits->group_multiple, NULL));
    YK_TRY(YK_CL(clGetKernelWorkGroupInfo, kernel, device->id, CL_KERNEL_LOCAL_MEM_SIZE,
                 sizeof local_bytes, &local_bytes, NULL));
    YK_TRY(YK_CL(clGetKernelWorkGroupInfo, kernel, device->id, CL_KERNEL_PRIVATE_MEM_SIZE,
                 sizeof private_bytes, &private_bytes, NULL));
    /* NVIDIA's driver says 1 for none. */
    limits->local_bytes = device->nvidia && local_bytes == 1 ? 0 : local_bytes;
    limits->private_bytes = private_bytes;
    limits->sub_group_size = sub_group_size(device, kernel, limits->max_group_size);
    return YOKE_SUCCESS;
}

yoke_status yk_opencl_function(yk_module *module, const yk_signature *signature,
                               yk_function **function, yk_function_limits *limits) {
    opencl_module *opencl = (opencl_module *)module;
    opencl_function *made = malloc(sizeof *made);
    if (!made)
        return yk_out_of_memory();
    cl_int error = CL_SUCCESS;
    const char *symbol = signature->symbol ? signature->symbol : signature->name;
    *made = (opencl_function){.first.kernel = yk_cl.clCreateKernel(opencl->program, symbol, &error),
                              .program = opencl->program,
                              .symbol = symbol,
                              .lock = PTHREAD_MUTEX_INITIALIZER,
                              .takes_range = signature->convention & YK_OPENCL_TAKES_RANGE,
                              .next = opencl->functions};
    if (error) {
        free(made);
        return yk_opencl_check(error, "clCreateKernel");
    }
    while (!atomic_compare_exchange_weak(&opencl->functions, &made->next, made))
        continue;
    YK_TRY(YK_CL(clGetKernelInfo, made->first.kernel, CL_KERNEL_NUM_ARGS,
                 sizeof made->parameter_count, &made->parameter_count, NULL));
    made->parameter_count -= made->takes_range;
    YK_TRY(read_limits(&opencl->context->device, made->first.kernel, limits));
    /* NVIDIA's driver says 256 of every kernel, but has compiled this one for the size it requires.
     */
    const size_t *required = signature->required_group;
    if (opencl->context->device.nvidia)
        limits->max_group_size =
            YK_MAX(limits->max_group_size, required[0] * required[1] * required[2]);
    *function = (yk_function *)made;
    return YOKE_SUCCESS;
}

static yoke_status choose_kernel(opencl_function *function, const yk_launch *launch,
                                 cl_kernel *kernel) {
    instance wanted = {0};
    bool any = false;
    for (size_t i = 0; i < launch->value_count; i++) {
        if (launch->values[i].kind == YK_VALUE_MEMORY && launch->values[i].memory.address) {
            wanted.pointers[i / 64] |= (uint64_t)1 << i % 64;
            any = true;
        }
    }
    *kernel = function->first.kernel;
    if (!any)
        return YOKE_SUCCESS;
    for (size_t i = 0; i < function->other_count; i++) {
        *kernel = function->others[i].kernel;
        if (!memcmp(function->others[i].pointers, wanted.pointers, sizeof wanted.pointers))
            return YOKE_SUCCESS;
    }
    YK_TRY(YK_RESERVE(function->others, function->other_capacity, function->other_count + 1));
    cl_int error = CL_SUCCESS;
    *kernel = wanted.kernel = yk_cl.clCreateKernel(function->program, function->symbol, &error);
    YK_TRY(yk_opencl_check(error, "clCreateKernel"));
    function->others[function->other_count++] = wanted;
    return YOKE_SUCCESS;
}

/* Sub-buffers that one launch needs until it is enqueued. */
typedef struct views {
    size_t count;
    cl_mem buffers[YOKE_MAX_ARGUMENTS + 1];
} views;

static yoke_status set_memory(const yk_opencl_context *context, cl_kernel kernel, cl_uint index,
                              const yk_value *value, views *made) {
    const yk_memory memory = value->memory;
    if (memory.address &&
        (memory.kind == YK_MEMORY_HOST || yk_opencl_is_mapped(context, memory.kind)))
        return yoke_fail(YOKE_ERROR_UNSUPPORTED, "this driver's kernels cannot reach host memory");
    if (memory.address)
        return YK_CL(clSetKernelArgSVMPointer, kernel, index, memory.address + memory.offset);
    cl_mem buffer = memory.handle;
    if (memory.offset) {
        const cl_buffer_region region = {memory.offset, value->size};
        cl_int error = CL_SUCCESS;
        buffer = yk_cl.clCreateSubBuffer(buffer, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, &error);
        YK_TRY(yk_opencl_check(error, "clCreateSubBuffer"));
        made->buffers[made->count++] = buffer;
    }
    return YK_CL(clSetKernelArg, kernel, index, sizeof(cl_mem), (const void *)&buffer);
}

static yoke_status set_arguments(const yk_opencl_context *context, const opencl_function *function,
                                 cl_kernel kernel, const yk_launch *launch, views *made) {
    /* Else a missing argument would keep its value from the launch before. */
    if (launch->value_count != function->parameter_count)
        return yoke_fail(YOKE_ERROR_ARGUMENT, "the kernel takes %u arguments, not %zu",
                         function->parameter_count, launch->value_count);
    for (cl_uint i = 0; i < function->parameter_count; i++) {
        const yk_value *value = &launch->values[i];
        const yoke_status status = value->kind == YK_VALUE_MEMORY
                                       ? set_memory(context, kernel, i, value, made)
                                       : YK_CL(clSetKernelArg, kernel, i, value->size,
                                               value->kind == YK_VALUE_LOCAL ? NULL : value->bytes);
        if (status)
            return yk_within(status, "argument %u", i);
    }
    if (!function->takes_range)
        return YOKE_SUCCESS;
    const yk_opencl_range range = yk_opencl_range_of(launch);
    return YK_CL(clSetKernelArg, kernel, function->parameter_count, sizeof range, &range);
}

yoke_status yk_opencl_launch(yk_stream *stream, const yk_launch *launch) {
    yk_opencl_stream *opencl = (yk_opencl_stream *)stream;
    opencl_function *function = (opencl_function *)launch->function;
    size_t padded[3];
    for (int d = 0; d < 3; d++) {
        padded[d] = (launch->count[d] + launch->group[d] - 1) / launch->group[d] * launch->group[d];
        if (launch->first[d] > INT32_MAX && opencl->context->device.nvidia)
            return yoke_fail(YOKE_ERROR_UNSUPPORTED,
                             "the range starts at index %zu, but NVIDIA's OpenCL driver cuts "
                             "offsets to 31 bits; use the cuda backend",
                             launch->first[d]);
    }
    views made;
    made.count = 0;
    pthread_mutex_lock(&function->lock);
    cl_kernel kernel = NULL;
    yoke_status status = choose_kernel(function, launch, &kernel);
    if (!status)
        status = set_arguments(opencl->context, function, kernel, launch, &made);
    if (!status)
        status = yk_opencl_enqueue_kernel(opencl, kernel, launch->dimensions, launch->first, padded,
                                          launch->group);
    pthread_mutex_unlock(&function->lock);
    for (size_t i = 0; i < made.count; i++)
        yk_cl.clReleaseMemObject(made.buffers[i]);
    return status;
}
