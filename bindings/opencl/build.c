/* Building, compiling and linking. Each is done when its call returns, also with a callback. */
#include "bindings/opencl/program.h"
#include "bindings/opencl/vendors.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef void build_function(cl_program program, void *data);

/* One call, for any of its devices. */
typedef struct task {
    cl_program_binary_type type; /* Of its result. */
    cl_int failure, wrong_options;
    const char *options;
    bool hides_arguments;
    const yoke_header *headers;
    size_t header_count;
    yoke_program *const *parts;
    size_t part_count;
} task;

static void add_to_log(icd_build *build, const char *kernel, const char *text) {
    char *longer = NULL;
    if (!*text || (build->log && strstr(build->log, text)) ||
        asprintf(&longer, "%s%s%s%s%s%s", build->log ? build->log : "", kernel ? "kernel " : "",
                 kernel ? kernel : "", kernel ? " is left out: " : "", text,
                 text[strlen(text) - 1] == '\n' ? "" : "\n") < 0)
        return;
    free(build->log);
    build->log = longer;
}

static yoke_status make_program(cl_program program, cl_device_id device, const task *work,
                                yoke_program **made) {
    const bool is_part = work->type != CL_PROGRAM_BINARY_TYPE_EXECUTABLE;
    char *words = NULL;
    if (asprintf(&words, "-D __OPENCL_VERSION__=300 %s %s", icd_vendor_defines(device),
                 work->part_count ? "" : work->options) < 0)
        return yoke_fail(YOKE_ERROR_OUT_OF_MEMORY, "out of memory");
    /* What is linked has no source of its own, and leaves the choice of math to its parts. */
    const yoke_program_options options = {
        .size = sizeof options,
        .math = work->part_count ? YOKE_MATH_FAST : YOKE_MATH_DEFAULT,
        .flags = YOKE_PROGRAM_DEFERRED | (is_part ? YOKE_PROGRAM_PART : 0),
        .build_options = words,
        .headers = work->headers,
        .header_count = work->header_count,
        .parts = work->parts,
        .part_count = work->part_count};
    const yoke_status status = yoke_program_create(
        device->platform->runtime, work->part_count ? "" : program->source, &options, made);
    free(words);
    return status;
}

/* A kernel that the device cannot run, as one with images, does not spoil the others. */
static yoke_status list_kernels(icd_build *build, const yoke_build_info *info) {
    build->entries = calloc(info->kernel_count + 1, sizeof *build->entries);
    if (!build->entries)
        return yoke_fail(YOKE_ERROR_OUT_OF_MEMORY, "out of memory");
    for (size_t i = 0; i < info->kernel_count; i++) {
        if (info->kernel_refusals[i])
            add_to_log(build, info->kernel_names[i], info->kernel_refusals[i]);
        else if (!(build->entries[build->entry_count++].name = strdup(info->kernel_names[i])))
            return yoke_fail(YOKE_ERROR_OUT_OF_MEMORY, "out of memory");
    }
    return build->entry_count || !info->kernel_count
               ? YOKE_SUCCESS
               : yoke_fail(YOKE_ERROR_BUILD, "error: the device can run none of the kernels");
}

static yoke_status build_for_members(icd_build *build, cl_device_id device, bool is_executable) {
    yoke_status status = YOKE_SUCCESS;
    yoke_build_info info = {.size = sizeof info};
    for (size_t i = device->member_count; i-- > 0 && !status;) {
        status = yoke_program_build(build->program, yoke_device_target(device->members[i]), &info);
        add_to_log(build, NULL, info.log);
    }
    return status || !is_executable ? status : list_kernels(build, &info);
}

/* A binary that is not an executable yet is linked by itself. */
static yoke_status obtain_program(cl_program program, icd_build *build, cl_device_id device,
                                  const task *work) {
    if (!build->program)
        return make_program(program, device, work, &build->program);
    if (build->type == work->type)
        return YOKE_SUCCESS;
    yoke_program *part = build->program;
    task link = *work;
    link.parts = &part;
    link.part_count = 1;
    const yoke_status status = make_program(program, device, &link, &build->program);
    yoke_program_release(part);
    free(build->binary);
    build->binary = NULL;
    return status;
}

static cl_int run(cl_program program, cl_device_id device, const task *work) {
    icd_build *build = icd_program_build(program, device);
    if (!icd_enter(device->platform))
        return ICD_CLOSED;
    icd_build_clear(program, build, !program->source);
    yoke_status status = obtain_program(program, build, device, work);
    if (!status)
        status = build_for_members(build, device, work->type == CL_PROGRAM_BINARY_TYPE_EXECUTABLE);
    if (status) {
        if (status != YOKE_ERROR_BUILD || !build->log || build->entries)
            add_to_log(build, NULL, yoke_last_error());
        char *log = build->log;
        build->log = NULL;
        icd_build_clear(program, build, false);
        build->log = log;
    }
    icd_leave(device->platform);
    build->options = strdup(work->options);
    build->status = status ? CL_BUILD_ERROR : CL_BUILD_SUCCESS;
    build->type = status ? CL_PROGRAM_BINARY_TYPE_NONE : work->type;
    if (status == YOKE_ERROR_OUT_OF_MEMORY || !build->options)
        return CL_OUT_OF_HOST_MEMORY;
    return status == YOKE_ERROR_ARGUMENT ? work->wrong_options : status ? work->failure : 0;
}

/* The devices that a call names; none stands for all. */
typedef struct device_list {
    cl_uint count;
    const cl_device_id *devices;
} device_list;

static bool names(device_list list, cl_device_id device) {
    bool found = !list.count;
    for (cl_uint i = 0; i < list.count; i++)
        found |= list.devices[i] == device;
    return found;
}

static cl_int check_call(cl_context context, device_list list, build_function *notify,
                         const void *data) {
    if (!list.count != !list.devices || (data && !notify))
        return CL_INVALID_VALUE;
    for (cl_uint i = 0; i < list.count; i++) {
        if (icd_context_find(context, list.devices[i]) < 0)
            return CL_INVALID_DEVICE;
    }
    return CL_SUCCESS;
}

static cl_int run_for_each(cl_program program, device_list list, const task *work) {
    cl_context context = program->context;
    for (cl_uint i = 0; i < list.count; i++) {
        if (!icd_program_build(program, list.devices[i]))
            return program->source ? CL_INVALID_DEVICE : CL_INVALID_BINARY;
    }
    if (program->kernel_count || program->is_linked)
        return CL_INVALID_OPERATION;
    program->hides_arguments = work->hides_arguments;
    cl_int error = CL_SUCCESS;
    for (cl_uint i = 0; i < context->device_count; i++) {
        const icd_build *build = &program->builds[i];
        if (!build->listed || !names(list, context->devices[i]))
            continue;
        const cl_int outcome = program->source || build->program
                                   ? run(program, context->devices[i], work)
                                   : CL_INVALID_BINARY;
        error = error ? error : outcome;
    }
    return error;
}

static cl_int run_and_tell(cl_program program, device_list list, const task *work,
                           build_function *notify, void *data) {
    pthread_mutex_lock(&program->lock);
    const cl_int error = run_for_each(program, list, work);
    pthread_mutex_unlock(&program->lock);
    if (notify && (!error || error == work->failure))
        notify(program, data);
    return error;
}

cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id *devices,
                      const char *options, build_function *notify, void *data) {
    if (!icd_is(program, ICD_PROGRAM))
        return CL_INVALID_PROGRAM;
    const device_list list = {count, devices};
    ICD_TRY(check_call(program->context, list, notify, data));
    const task work = {CL_PROGRAM_BINARY_TYPE_EXECUTABLE, CL_BUILD_PROGRAM_FAILURE,
                       CL_INVALID_BUILD_OPTIONS, .options = options ? options : "",
                       .hides_arguments = options && !strstr(options, "-cl-kernel-arg-info")};
    return run_and_tell(program, list, &work, notify, data);
}

cl_int clCompileProgram(cl_program program, cl_uint count, const cl_device_id *devices,
                        const char *options, cl_uint header_count, const cl_program *texts,
                        const char **header_names, build_function *notify, void *data) {
    if (!icd_is(program, ICD_PROGRAM))
        return CL_INVALID_PROGRAM;
    const device_list list = {count, devices};
    ICD_TRY(check_call(program->context, list, notify, data));
    if (!header_count != !texts || !header_count != !header_names)
        return CL_INVALID_VALUE;
    if (!program->source)
        return CL_INVALID_OPERATION;
    for (cl_uint i = 0; i < header_count; i++) {
        if (!icd_is(texts[i], ICD_PROGRAM) || !texts[i]->source)
            return CL_INVALID_PROGRAM;
    }
    yoke_header *headers = calloc(header_count + 1, sizeof *headers);
    if (!headers)
        return CL_OUT_OF_HOST_MEMORY;
    for (cl_uint i = 0; i < header_count; i++)
        headers[i] = (yoke_header){header_names[i], texts[i]->source};
    const task work = {CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT,
                       CL_COMPILE_PROGRAM_FAILURE,
                       CL_INVALID_COMPILER_OPTIONS,
                       options ? options : "",
                       .headers = headers,
                       .header_count = header_count};
    const cl_int error = run_and_tell(program, list, &work, notify, data);
    free(headers);
    return error;
}

/* The options but the first only allow what Yoke need not do. */
static cl_int read_link_options(const char *options, cl_program_binary_type *type) {
    static const char *const known[] = {"-create-library",      "-enable-link-options",
                                        "-cl-denorms-are-zero", "-cl-no-signed-zeros",
                                        "-cl-no-signed-zeroes", "-cl-unsafe-math-optimizations",
                                        "-cl-finite-math-only", "-cl-fast-relaxed-math",
                                        "-cl-no-subgroup-ifp",  "-cl-kernel-arg-info"};
    static const char blanks[] = " \t\r\n";
    unsigned found = 0;
    for (const char *word = options; *(word += strspn(word, blanks));) {
        const size_t length = strcspn(word, blanks);
        size_t i = 0;
        while (i < ICD_COUNT(known) && (strncmp(known[i], word, length) != 0 || known[i][length]))
            i++;
        if (i == ICD_COUNT(known))
            return CL_INVALID_LINKER_OPTIONS;
        found |= 1U << i;
        word += length;
    }
    *type = found & 1 ? CL_PROGRAM_BINARY_TYPE_LIBRARY : CL_PROGRAM_BINARY_TYPE_EXECUTABLE;
    return (found & 3) == 2 ? CL_INVALID_LINKER_OPTIONS : CL_SUCCESS;
}

/* Either all inputs have code for a device, or none has and the device is passed over. */
static cl_int link_for(cl_program program, cl_device_id device, const cl_program *inputs,
                       yoke_program **parts, const task *work) {
    size_t found = 0;
    for (size_t i = 0; i < work->part_count; i++) {
        pthread_mutex_lock(&inputs[i]->lock);
        const icd_build *build = icd_program_build(inputs[i], device);
        if (build && build->program && build->type != CL_PROGRAM_BINARY_TYPE_EXECUTABLE)
            parts[found++] = build->program;
        pthread_mutex_unlock(&inputs[i]->lock);
    }
    program->builds[icd_context_find(program->context, device)].listed = true;
    if (found == work->part_count)
        return run(program, device, work);
    return found ? CL_INVALID_OPERATION : CL_SUCCESS;
}

static cl_int link_all(cl_program program, device_list list, const cl_program *inputs, task *work) {
    for (size_t i = 0; i < work->part_count; i++) {
        if (!icd_is(inputs[i], ICD_PROGRAM))
            return CL_INVALID_PROGRAM;
    }
    ICD_TRY(read_link_options(work->options, &work->type));
    yoke_program **parts = (yoke_program **)calloc(work->part_count, sizeof(yoke_program *));
    if (!parts)
        return CL_OUT_OF_HOST_MEMORY;
    work->parts = parts;
    program->is_linked = true;
    cl_int error = CL_SUCCESS;
    bool linked = false;
    for (cl_uint i = 0; i < program->context->device_count && !error; i++) {
        if (names(list, program->context->devices[i]))
            error = link_for(program, program->context->devices[i], inputs, parts, work);
        linked |= program->builds[i].program != NULL;
    }
    free((void *)parts);
    return error || linked ? error : CL_INVALID_OPERATION;
}

/* A link that fails still gives a program, for its log. */
cl_program clLinkProgram(cl_context context, cl_uint count, const cl_device_id *devices,
                         const char *options, cl_uint input_count, const cl_program *inputs,
                         build_function *notify, void *data, cl_int *stored) {
    if (!icd_is(context, ICD_CONTEXT))
        return icd_deliver(NULL, CL_INVALID_CONTEXT, stored);
    const device_list list = {count, devices};
    cl_int error =
        input_count && inputs ? check_call(context, list, notify, data) : CL_INVALID_VALUE;
    cl_program program = error ? NULL : icd_program_create(context);
    if (!program)
        return icd_deliver(NULL, error ? error : CL_OUT_OF_HOST_MEMORY, stored);
    task work = {.failure = CL_LINK_PROGRAM_FAILURE,
                 .wrong_options = CL_INVALID_LINKER_OPTIONS,
                 .options = options ? options : "",
                 .part_count = input_count};
    error = link_all(program, list, inputs, &work);
    if (error && error != work.failure)
        return icd_deliver(program, error, stored);
    if (notify)
        notify(program, data);
    icd_deliver(NULL, error, stored);
    return program;
}
