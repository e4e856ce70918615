#include "bindings/opencl/kernel.h"

#include "bindings/opencl/entry.h"
#include "bindings/opencl/memory.h"

#include <stdlib.h>
#include <string.h>

static void destroy(void *object) {
    cl_kernel kernel = object;
    free(kernel->arguments);
    free((void *)kernel->memories);
    free(kernel->values);
    kernel->program->kernel_count--;
    icd_release(kernel->program);
}

static cl_kernel create_empty(cl_program program) {
    const size_t size = program->context->device_count * sizeof(icd_entry *);
    cl_kernel kernel = icd_create(ICD_KERNEL, sizeof *kernel + size, destroy);
    if (kernel) {
        kernel->program = icd_retain(program);
        program->kernel_count++;
    }
    return kernel;
}

/* An argument that is not set has no kind, but a value has its place already. */
static cl_int make_room(cl_kernel kernel) {
    const yoke_parameter_info *parameters = kernel->first->parameters;
    kernel->unset = kernel->count = kernel->first->info.parameter_count;
    size_t bytes = 0;
    for (size_t i = 0; i < kernel->count; i++)
        bytes += parameters[i].value_size;
    kernel->arguments = calloc(kernel->count + 1, sizeof *kernel->arguments);
    kernel->memories = (cl_mem *)calloc(kernel->count + 1, sizeof(cl_mem));
    kernel->values = malloc(bytes + 1);
    if (!kernel->arguments || !kernel->memories || !kernel->values)
        return CL_OUT_OF_HOST_MEMORY;
    bytes = 0;
    for (size_t i = 0; i < kernel->count; bytes += parameters[i++].value_size)
        kernel->arguments[i].value.address = kernel->values + bytes;
    return CL_SUCCESS;
}

static bool have_same_parameters(const icd_entry *first, const icd_entry *second) {
    bool same = first->info.parameter_count == second->info.parameter_count;
    for (size_t i = 0; same && i < first->info.parameter_count; i++)
        same = first->parameters[i].kind == second->parameters[i].kind &&
               first->parameters[i].value_size == second->parameters[i].value_size;
    return same;
}

static icd_entry *find_entry(const icd_build *build, const char *name) {
    for (size_t i = 0; i < build->entry_count; i++) {
        if (strcmp(build->entries[i].name, name) == 0)
            return &build->entries[i];
    }
    return NULL;
}

/* The caller holds the program's lock. */
static cl_int create(cl_program program, const char *name, cl_kernel *made) {
    cl_context context = program->context;
    cl_kernel kernel = *made = create_empty(program);
    if (!kernel)
        return CL_OUT_OF_HOST_MEMORY;
    bool lacking = false;
    for (cl_uint i = 0; i < context->device_count; i++) {
        icd_entry *entry = find_entry(&program->builds[i], name);
        lacking |= !entry && program->builds[i].entries;
        if (!entry)
            continue;
        if (!entry->kernel)
            ICD_TRY(icd_entry_open(context, &program->builds[i], context->devices[i], entry));
        kernel->entries[i] = entry;
        kernel->first = kernel->first ? kernel->first : entry;
        lacking |= !have_same_parameters(kernel->first, entry);
    }
    if (!kernel->first)
        return CL_INVALID_KERNEL_NAME;
    return lacking ? CL_INVALID_KERNEL_DEFINITION : make_room(kernel);
}

cl_kernel clCreateKernel(cl_program program, const char *name, cl_int *stored) {
    if (!icd_is(program, ICD_PROGRAM))
        return icd_deliver(NULL, CL_INVALID_PROGRAM, stored);
    cl_kernel kernel = NULL;
    pthread_mutex_lock(&program->lock);
    const cl_int error = !icd_program_executable(program) ? CL_INVALID_PROGRAM_EXECUTABLE
                         : name                           ? create(program, name, &kernel)
                                                          : CL_INVALID_VALUE;
    pthread_mutex_unlock(&program->lock);
    return icd_deliver(kernel, error, stored);
}

static cl_int create_all(cl_program program, cl_uint capacity, cl_kernel *kernels, cl_uint *count) {
    const icd_build *build = icd_program_executable(program);
    if (!build)
        return CL_INVALID_PROGRAM_EXECUTABLE;
    if (kernels && capacity < build->entry_count)
        return CL_INVALID_VALUE;
    for (size_t i = 0; kernels && i < build->entry_count; i++) {
        const cl_int error = create(program, build->entries[i].name, &kernels[i]);
        for (size_t made = 0; error && made <= i; made++)
            icd_release(kernels[made]);
        ICD_TRY(error);
    }
    if (count)
        *count = (cl_uint)build->entry_count;
    return CL_SUCCESS;
}

cl_int clCreateKernelsInProgram(cl_program program, cl_uint capacity, cl_kernel *kernels,
                                cl_uint *count) {
    if (!icd_is(program, ICD_PROGRAM))
        return CL_INVALID_PROGRAM;
    pthread_mutex_lock(&program->lock);
    const cl_int error = create_all(program, capacity, kernels, count);
    pthread_mutex_unlock(&program->lock);
    return error;
}

static cl_int copy(cl_kernel original, cl_kernel *made) {
    cl_kernel kernel = *made = create_empty(original->program);
    if (!kernel)
        return CL_OUT_OF_HOST_MEMORY;
    kernel->first = original->first;
    for (cl_uint i = 0; i < original->program->context->device_count; i++)
        kernel->entries[i] = original->entries[i];
    ICD_TRY(make_room(kernel));
    kernel->unset = original->unset;
    for (size_t i = 0; i < kernel->count; i++) {
        const yoke_argument *argument = &original->arguments[i];
        void *place = (void *)kernel->arguments[i].value.address;
        if (argument->kind == YOKE_ARGUMENT_BYTES)
            kernel->arguments[i] =
                yoke_value(memcpy(place, argument->value.address, argument->size), argument->size);
        else if (argument->kind)
            kernel->arguments[i] = *argument;
        kernel->memories[i] = original->memories[i];
    }
    return CL_SUCCESS;
}

cl_kernel clCloneKernel(cl_kernel original, cl_int *stored) {
    cl_kernel kernel = NULL;
    const cl_int error = icd_is(original, ICD_KERNEL) ? copy(original, &kernel) : CL_INVALID_KERNEL;
    return icd_deliver(kernel, error, stored);
}

cl_kernel icd_kernel_freeze(cl_kernel kernel) {
    cl_kernel frozen = clCloneKernel(kernel, NULL);
    for (size_t i = 0; frozen && i < frozen->count; i++)
        icd_retain(frozen->memories[i]);
    return frozen;
}

void icd_kernel_thaw(cl_kernel frozen) {
    for (size_t i = 0; frozen && i < frozen->count; i++)
        icd_release(frozen->memories[i]);
    icd_release(frozen);
}

cl_int clRetainKernel(cl_kernel kernel) {
    return icd_retain_handle(kernel, ICD_KERNEL, CL_INVALID_KERNEL);
}

cl_int clReleaseKernel(cl_kernel kernel) {
    return icd_release_handle(kernel, ICD_KERNEL, CL_INVALID_KERNEL);
}

static cl_int set_memory(cl_kernel kernel, cl_uint index, size_t size, const void *value) {
    cl_mem memory = NULL;
    if (size != sizeof(cl_mem))
        return CL_INVALID_ARG_SIZE;
    if (value)
        memcpy((void *)&memory, value, size);
    if (memory && (!icd_is(memory, ICD_MEMORY) || memory->context != kernel->program->context))
        return CL_INVALID_MEM_OBJECT;
    kernel->memories[index] = memory;
    kernel->arguments[index] = memory ? yoke_uses(memory->buffer) : yoke_pointer(NULL);
    return CL_SUCCESS;
}

static cl_int set_value(yoke_argument *argument, const yoke_parameter_info *parameter, size_t size,
                        const void *value) {
    if (!value)
        return CL_INVALID_ARG_VALUE;
    if (size != parameter->value_size)
        return CL_INVALID_ARG_SIZE;
    if (parameter->type) {
        *argument = yoke_argument_of(YOKE_ARGUMENT_SCALAR, parameter->type, size);
        memcpy(&argument->value, value, size);
    } else {
        *argument = yoke_value(memcpy((void *)argument->value.address, value, size), size);
    }
    return CL_SUCCESS;
}

cl_int clSetKernelArg(cl_kernel kernel, cl_uint index, size_t size, const void *value) {
    if (!icd_is(kernel, ICD_KERNEL))
        return CL_INVALID_KERNEL;
    if (index >= kernel->count)
        return CL_INVALID_ARG_INDEX;
    const yoke_parameter_info *parameter = &kernel->first->parameters[index];
    yoke_argument *argument = &kernel->arguments[index];
    const bool was_unset = argument->kind == YOKE_ARGUMENT_NONE;
    if (parameter->kind == YOKE_PARAMETER_MEMORY)
        ICD_TRY(set_memory(kernel, index, size, value));
    else if (parameter->kind != YOKE_PARAMETER_LOCAL)
        ICD_TRY(set_value(argument, parameter, size, value));
    else if (value || !size)
        return value ? CL_INVALID_ARG_VALUE : CL_INVALID_ARG_SIZE;
    else
        *argument = yoke_local(size);
    kernel->unset -= was_unset;
    return CL_SUCCESS;
}
