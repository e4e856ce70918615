/* Modules and kernels, which PoCL builds and runs. It is opened directly, not through an OpenCL
 * loader, so that the process's own OpenCL platforms do not matter. */
#define CL_TARGET_OPENCL_VERSION 300
#include "stand_in.h"

#include <CL/cl_icd.h>
#include <dlfcn.h>
#include <stdio.h>

enum { MAX_ARGUMENTS = 257, MAX_VALUE_BYTES = 4096, LOG_SIZE = 4096, MAX_SUB_GROUPS = 32 };

typedef struct module {
    object base;
    device *device;
    cl_program program;
    bool wide;
} module;

typedef struct build_log {
    object base;
    char text[LOG_SIZE];
} build_log;

typedef struct argument {
    cl_kernel_arg_address_qualifier space;
    bool set;
    size_t size, offset; /* Of a value, in `values`. */
    void *pointer;
} argument;

/* A launch takes a copy. */
typedef struct kernel_state {
    cl_kernel kernel;
    cl_uint count;
    argument arguments[MAX_ARGUMENTS];
    unsigned char values[MAX_VALUE_BYTES];
    size_t value_bytes;
    size_t group[3], offset[3], global[3];
} kernel_state;

typedef struct kernel {
    object base;
    kernel_state *state;
    uint32_t sub_group_size;
} kernel;

static const cl_icd_dispatch *cl;
static cl_device_id processor;
static cl_context context;
static cl_command_queue queue;
static pthread_mutex_t running = PTHREAD_MUTEX_INITIALIZER; /* A cl_kernel holds its arguments. */

static bool start_pocl(void) {
    const char *path = getenv("STAND_IN_POCL");
    void *library = queue || !path ? NULL : dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!library)
        return queue;
    void *(*look_up)(const char *) =
        (void *(*)(const char *))dlsym(library, "clGetExtensionFunctionAddress");
    const clIcdGetPlatformIDsKHR_fn get_platforms =
        (clIcdGetPlatformIDsKHR_fn)look_up("clIcdGetPlatformIDsKHR");
    cl_platform_id platform = NULL;
    if (get_platforms(1, &platform, NULL))
        return false;
    cl = *(const cl_icd_dispatch **)platform;
    if (cl->clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &processor, NULL))
        return false;
    context = cl->clCreateContext(NULL, 1, &processor, NULL, NULL, NULL);
    queue = cl->clCreateCommandQueue(context, processor, 0, NULL);
    return queue;
}

static ze_result_t fake_zeModuleCreate(ze_context_handle_t handle, ze_device_handle_t device_handle,
                                       const ze_module_desc_t *description,
                                       ze_module_handle_t *made,
                                       ze_module_build_log_handle_t *log_handle) {
    ENTER();
    GET(object, parent, CONTEXT, handle);
    GET(device, owner, DEVICE, device_handle);
    REQUIRE_TYPE(description, MODULE_DESC);
    REQUIRE(description->format == ZE_MODULE_FORMAT_IL_SPIRV && log_handle, "no SPIR-V, or no log");
    build_log *log = create(LOG, sizeof *log, NULL);
    *log_handle = (ze_module_build_log_handle_t)log;
    if (!start_pocl()) {
        snprintf(log->text, sizeof log->text, "STAND_IN_POCL names no PoCL that starts");
        return ZE_RESULT_ERROR_MODULE_BUILD_FAILURE;
    }
    cl_program program =
        cl->clCreateProgramWithIL(context, description->pInputModule, description->inputSize, NULL);
    if (!program)
        return ZE_RESULT_ERROR_MODULE_BUILD_FAILURE;
    const ze_module_constants_t *constants = description->pConstants;
    for (uint32_t i = 0; constants && i < constants->numConstants; i++)
        REQUIRE(!cl->clSetProgramSpecializationConstant(program, constants->pConstantIds[i],
                                                        sizeof(uint64_t),
                                                        constants->pConstantValues[i]),
                "the module has no such constant of 64 bits");
    if (cl->clBuildProgram(program, 1, &processor, "-cl-kernel-arg-info", NULL, NULL)) {
        cl->clGetProgramBuildInfo(program, processor, CL_PROGRAM_BUILD_LOG, LOG_SIZE, log->text,
                                  NULL);
        cl->clReleaseProgram(program);
        return ZE_RESULT_ERROR_MODULE_BUILD_FAILURE;
    }
    module *added = create(MODULE, sizeof *added, parent);
    added->device = owner;
    added->program = program;
    added->wide = description->pBuildFlags &&
                  strstr(description->pBuildFlags, "-ze-opt-greater-than-4GB-buffer-required");
    *made = (ze_module_handle_t)added;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t fake_zeModuleDestroy(ze_module_handle_t handle) {
    ENTER();
    const ze_result_t result = destroy(__func__, MODULE, handle);
    if (!result)
        cl->clReleaseProgram(((module *)handle)->program);
    return result;
}

static ze_result_t fake_zeModuleBuildLogGetString(ze_module_build_log_handle_t handle, size_t *size,
                                                  char *text) {
    ENTER();
    GET(build_log, log, LOG, handle);
    if (text)
        snprintf(text, *size, "%s", log->text);
    *size = strlen(log->text) + 1;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t fake_zeModuleBuildLogDestroy(ze_module_build_log_handle_t handle) {
    ENTER();
    return destroy(__func__, LOG, handle);
}

static ze_result_t fake_zeKernelCreate(ze_module_handle_t handle,
                                       const ze_kernel_desc_t *description,
                                       ze_kernel_handle_t *made) {
    ENTER();
    GET(module, owner, MODULE, handle);
    REQUIRE_TYPE(description, KERNEL_DESC);
    cl_kernel code = cl->clCreateKernel(owner->program, description->pKernelName, NULL);
    if (!code)
        return ZE_RESULT_ERROR_INVALID_KERNEL_NAME;
    kernel *added = create(KERNEL, sizeof *added, owner);
    kernel_state *state = added->state = calloc(1, sizeof *state);
    if (!state)
        abort();
    state->kernel = code;
    cl->clGetKernelInfo(code, CL_KERNEL_NUM_ARGS, sizeof state->count, &state->count, NULL);
    for (cl_uint i = 0; i < state->count; i++)
        REQUIRE(!cl->clGetKernelArgInfo(code, i, CL_KERNEL_ARG_ADDRESS_QUALIFIER,
                                        sizeof state->arguments[i].space,
                                        &state->arguments[i].space, NULL),
                "PoCL does not describe the arguments");
    /* Unless a size is required, PoCL's sub-group is a row of the group. */
    const size_t group[] = {1024, 1, 1};
    size_t size = 0;
    cl->clGetKernelSubGroupInfo(code, processor, CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE,
                                sizeof group, group, sizeof size, &size, NULL);
    added->sub_group_size = size && size < group[0] ? (uint32_t)size : 16;
    *made = (ze_kernel_handle_t)added;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t fake_zeKernelDestroy(ze_kernel_handle_t handle) {
    ENTER();
    const ze_result_t result = destroy(__func__, KERNEL, handle);
    if (result)
        return result;
    cl->clReleaseKernel(((kernel *)handle)->state->kernel);
    free(((kernel *)handle)->state);
    return ZE_RESULT_SUCCESS;
}

/* A kernel's groups are smaller than the device's largest, as with a large register file. */
static ze_result_t fake_zeKernelGetProperties(ze_kernel_handle_t handle,
                                              ze_kernel_properties_t *properties) {
    ENTER();
    GET(kernel, asked, KERNEL, handle);
    REQUIRE_TYPE(properties, KERNEL_PROPERTIES);
    properties->numKernelArgs = asked->state->count;
    properties->maxSubgroupSize = asked->sub_group_size;
    properties->maxNumSubgroups = MAX_SUB_GROUPS;
    cl_ulong local_bytes = 0;
    cl->clGetKernelWorkGroupInfo(asked->state->kernel, processor, CL_KERNEL_LOCAL_MEM_SIZE,
                                 sizeof local_bytes, &local_bytes, NULL);
    properties->localMemSize = (uint32_t)local_bytes;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t fake_zeKernelSetIndirectAccess(ze_kernel_handle_t handle,
                                                  ze_kernel_indirect_access_flags_t flags) {
    ENTER();
    GET(kernel, changed_kernel, KERNEL, handle);
    REQUIRE(flags < 8, "an unknown flag");
    return ZE_RESULT_SUCCESS;
}

static ze_result_t fake_zeKernelSetGroupSize(ze_kernel_handle_t handle, uint32_t x, uint32_t y,
                                             uint32_t z) {
    ENTER();
    GET(kernel, owner, KERNEL, handle);
    REQUIRE(x && y && z && (uint64_t)x * y * z <= (uint64_t)owner->sub_group_size * MAX_SUB_GROUPS,
            "the group is empty, or above the kernel's limit");
    memcpy(owner->state->group, (size_t[]){x, y, z}, sizeof owner->state->group);
    return ZE_RESULT_SUCCESS;
}

static ze_result_t fake_zeKernelSetGlobalOffsetExp(ze_kernel_handle_t handle, uint32_t x,
                                                   uint32_t y, uint32_t z) {
    ENTER();
    GET(kernel, owner, KERNEL, handle);
    memcpy(owner->state->offset, (size_t[]){x, y, z}, sizeof owner->state->offset);
    return ZE_RESULT_SUCCESS;
}

static ze_result_t fake_zeKernelSetArgumentValue(ze_kernel_handle_t handle, uint32_t index,
                                                 size_t size, const void *value) {
    ENTER();
    GET(kernel, owner, KERNEL, handle);
    kernel_state *state = owner->state;
    REQUIRE(index < state->count, "no such argument");
    argument *given = &state->arguments[index];
    if (given->space == CL_KERNEL_ARG_ADDRESS_LOCAL) {
        REQUIRE(!value, "a value for local memory");
    } else if (given->space != CL_KERNEL_ARG_ADDRESS_PRIVATE) {
        REQUIRE(size == sizeof(void *), "a pointer of a wrong size");
        given->pointer = value ? *(void *const *)value : NULL;
    } else {
        given->offset = given->set ? given->offset : state->value_bytes;
        REQUIRE(value && given->offset + size <= MAX_VALUE_BYTES &&
                    (!given->set || size == given->size),
                "a value of a wrong size");
        state->value_bytes += given->set ? 0 : size;
        memcpy(state->values + given->offset, value, size);
    }
    given->size = size;
    given->set = true;
    return ZE_RESULT_SUCCESS;
}

static cl_int pass_argument(const kernel_state *state, cl_uint index) {
    const argument *given = &state->arguments[index];
    if (given->space == CL_KERNEL_ARG_ADDRESS_LOCAL)
        return cl->clSetKernelArg(state->kernel, index, given->size ? given->size : 1, NULL);
    if (given->space == CL_KERNEL_ARG_ADDRESS_PRIVATE)
        return cl->clSetKernelArg(state->kernel, index, given->size, state->values + given->offset);
    return cl->clSetKernelArgSVMPointer(state->kernel, index, given->pointer);
}

static void run_kernel(command *launch) {
    const kernel_state *state = launch->data;
    cl_int error = CL_SUCCESS;
    pthread_mutex_lock(&running);
    for (cl_uint i = 0; !error && i < state->count; i++)
        error = pass_argument(state, i);
    if (!error)
        error = cl->clEnqueueNDRangeKernel(queue, state->kernel, 3, state->offset, state->global,
                                           state->group, 0, NULL, NULL);
    if (!error)
        error = cl->clFinish(queue);
    pthread_mutex_unlock(&running);
    if (!error)
        return;
    char text[64];
    snprintf(text, sizeof text, "PoCL refused it with %d", error);
    pthread_mutex_lock(&lock);
    breach("zeCommandListAppendLaunchKernel", text);
    pthread_mutex_unlock(&lock);
}

static const char *resolve_arguments(const list *owner, const module *code, command *launch) {
    kernel_state *state = launch->data;
    for (cl_uint i = 0; i < state->count; i++) {
        argument *given = &state->arguments[i];
        if (!given->set)
            return "an argument is not set";
        if (!given->pointer)
            continue;
        const allocation *found = find_allocation(given->pointer);
        given->pointer = reach(owner, given->pointer, 0, false, launch);
        if (!given->pointer)
            return "a foreign pointer";
        if (found->size > LARGEST_ALLOCATION && !code->wide)
            return "the module would address this allocation with 32 bits";
    }
    return NULL;
}

ze_result_t fake_zeCommandListAppendLaunchKernel(ze_command_list_handle_t list_handle,
                                                 ze_kernel_handle_t handle,
                                                 const ze_group_count_t *groups,
                                                 ze_event_handle_t signal, uint32_t wait_count,
                                                 ze_event_handle_t *waits) {
    ENTER();
    GET(list, owner, LIST, list_handle);
    GET(kernel, launched, KERNEL, handle);
    const module *code = (const module *)launched->base.parent;
    REQUIRE(owner->computes, "a copy engine runs no kernel");
    REQUIRE(code->device == owner->device, "the kernel is another device's");
    REQUIRE(launched->state->group[0], "the group size is not set");
    kernel_state *state = malloc(sizeof *state);
    if (!state)
        abort();
    *state = *launched->state;
    state->global[0] = state->group[0] * groups->groupCountX;
    state->global[1] = state->group[1] * groups->groupCountY;
    state->global[2] = state->group[2] * groups->groupCountZ;
    command launch = {.run = run_kernel, .data = state};
    hold(&launch, launched);
    const char *wrong = resolve_arguments(owner, code, &launch);
    if (!wrong)
        return append(__func__, owner, &launch, signal, wait_count, waits);
    free(state);
    return breach(__func__, wrong);
}

TABLE(Module, module) {
    table->pfnCreate = fake_zeModuleCreate;
    table->pfnDestroy = fake_zeModuleDestroy;
}

TABLE(ModuleBuildLog, module_build_log) {
    table->pfnGetString = fake_zeModuleBuildLogGetString;
    table->pfnDestroy = fake_zeModuleBuildLogDestroy;
}

TABLE(Kernel, kernel) {
    table->pfnCreate = fake_zeKernelCreate;
    table->pfnDestroy = fake_zeKernelDestroy;
    table->pfnGetProperties = fake_zeKernelGetProperties;
    table->pfnSetIndirectAccess = fake_zeKernelSetIndirectAccess;
    table->pfnSetGroupSize = fake_zeKernelSetGroupSize;
    table->pfnSetArgumentValue = fake_zeKernelSetArgumentValue;
}

TABLE(KernelExp, kernel_exp) {
    table->pfnSetGlobalOffsetExp = fake_zeKernelSetGlobalOffsetExp;
}
