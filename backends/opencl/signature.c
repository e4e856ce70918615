/* Kernels' parameters, as the driver's compiler knows them. */
#include "backends/opencl/compiler.h"
#include "backends/opencl/memory.h"
#include "core/base/array.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A value whose type has a name of the user's: a struct, or a typedef. OpenCL has no query for its
 * size, and drivers take any, so a kernel that is added to the source has to tell. */
typedef struct named_value {
    yk_parameter *parameter;
    char *type_name;
} named_value;

typedef struct reading {
    const yk_opencl_context *context;
    bool from_source;
    named_value *values;
    size_t value_count;
    size_t value_capacity;
} reading;

typedef struct measurement {
    cl_uint size;
    cl_uint alignment;
    cl_uint type;
} measurement;

static bool is_built_in_type(const char *name, yk_parameter *parameter) {
    static const struct {
        const char *suffix;
        uint32_t lanes;
    } widths[] = {{"", 1}, {"2", 2}, {"3", 4}, {"4", 4}, {"8", 8}, {"16", 16}};
    for (yoke_type type = YOKE_TYPE_CHAR; type <= YOKE_TYPE_DOUBLE; type++) {
        const size_t length = strlen(yoke_type_name(type));
        if (strncmp(name, yoke_type_name(type), length) != 0)
            continue;
        for (size_t i = 0; i < YK_COUNT(widths); i++) {
            if (strcmp(name + length, widths[i].suffix) != 0)
                continue;
            parameter->type = widths[i].lanes == 1 ? type : YOKE_TYPE_OTHER;
            parameter->size = (uint32_t)yoke_type_size(type) * widths[i].lanes;
            parameter->alignment = parameter->size;
            return true;
        }
    }
    return false;
}

static yoke_status read_value_type(reading *read, yk_opencl_query query, yk_parameter *parameter) {
    char *name = NULL;
    query.name = CL_KERNEL_ARG_TYPE_NAME;
    YK_TRY(YK_RESERVE(read->values, read->value_capacity, read->value_count + 1));
    YK_TRY(yk_opencl_ask(query, &name, NULL));
    if (is_built_in_type(name, parameter) || !read->from_source)
        free(name);
    else
        read->values[read->value_count++] = (named_value){parameter, name};
    return YOKE_SUCCESS;
}

static yoke_status read_parameter(reading *read, cl_kernel kernel, cl_uint index,
                                  yk_parameter *parameter) {
    cl_kernel_arg_address_qualifier space = 0;
    cl_kernel_arg_type_qualifier qualifiers = 0;
    YK_TRY(YK_CL(clGetKernelArgInfo, kernel, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER, sizeof space,
                 &space, NULL));
    YK_TRY(YK_CL(clGetKernelArgInfo, kernel, index, CL_KERNEL_ARG_TYPE_QUALIFIER, sizeof qualifiers,
                 &qualifiers, NULL));
    const yk_opencl_query query = {YK_OF_PARAMETER, kernel, CL_KERNEL_ARG_NAME, NULL, index};
    YK_TRY(yk_opencl_ask(query, &parameter->name, NULL));
    if (space == CL_KERNEL_ARG_ADDRESS_PRIVATE) {
        parameter->kind = YK_PARAMETER_VALUE;
        return read_value_type(read, query, parameter);
    }
    parameter->kind =
        space == CL_KERNEL_ARG_ADDRESS_LOCAL ? YK_PARAMETER_LOCAL : YK_PARAMETER_MEMORY;
    parameter->read_only =
        space == CL_KERNEL_ARG_ADDRESS_CONSTANT || (qualifiers & CL_KERNEL_ARG_TYPE_CONST);
    return YOKE_SUCCESS;
}

/* A module of SPIR-V need not describe its parameters. */
static bool describes_parameters(cl_kernel kernel) {
    size_t size = 0;
    return !yk_cl.clGetKernelArgInfo(kernel, 0, CL_KERNEL_ARG_TYPE_NAME, 0, NULL, &size) &&
           !yk_cl.clGetKernelArgInfo(kernel, 0, CL_KERNEL_ARG_NAME, 0, NULL, &size);
}

static yoke_status read_kernel(reading *read, cl_kernel kernel, yk_signature *signature) {
    cl_uint count = 0;
    YK_TRY(YK_CL(clGetKernelInfo, kernel, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL));
    YK_TRY(YK_CL(clGetKernelWorkGroupInfo, kernel, read->context->device.id,
                 CL_KERNEL_COMPILE_WORK_GROUP_SIZE, sizeof signature->required_group,
                 signature->required_group, NULL));
    signature->nd_range = true;
    signature->parameters_known = read->from_source || !count || describes_parameters(kernel);
    if (!signature->parameters_known || !count)
        return YOKE_SUCCESS;
    signature->parameters = calloc(count, sizeof *signature->parameters);
    if (!signature->parameters)
        return yk_out_of_memory();
    signature->parameter_count = count;
    for (cl_uint i = 0; i < count; i++)
        YK_TRY(read_parameter(read, kernel, i, &signature->parameters[i]));
    return YOKE_SUCCESS;
}

static yoke_status read_kernels(reading *read, cl_program program, char *names, yk_image *image) {
    size_t most = 1;
    for (const char *at = names; *at; at++)
        most += *at == ';';
    image->signatures = calloc(most, sizeof *image->signatures);
    if (!image->signatures)
        return yk_out_of_memory();
    char *rest = NULL;
    for (char *name = strtok_r(names, ";", &rest); name; name = strtok_r(NULL, ";", &rest)) {
        yk_signature *signature = &image->signatures[image->signature_count++];
        /* PoCL's macros rename a kernel that is named like a built-in function. */
        const bool renamed = read->context->device.pocl && strncmp(name, "_cl_", 4) == 0;
        signature->name = strdup(renamed ? name + strlen("_cl_") : name);
        signature->symbol = renamed ? strdup(name) : NULL;
        if (!signature->name || (renamed && !signature->symbol))
            return yk_out_of_memory();
        cl_int error = CL_SUCCESS;
        cl_kernel kernel = yk_cl.clCreateKernel(program, name, &error);
        YK_TRY(yk_opencl_check(error, "clCreateKernel"));
        const yoke_status status = read_kernel(read, kernel, signature);
        yk_cl.clReleaseKernel(kernel);
        YK_TRY(yk_within(status, "kernel %s", name));
    }
    return YOKE_SUCCESS;
}

static yoke_status write_probe(const reading *read, char **text) {
    static const char start[] = {
#include "measure.cl.inc"
    };
    size_t size = 0;
    FILE *file = open_memstream(text, &size);
    if (!file)
        return yk_out_of_memory();
    fprintf(file, "\n\n%s__kernel void yk_measure(__global unsigned *yk_out) {\n", start);
    for (size_t i = 0; i < read->value_count; i++)
        fprintf(file, "    YK_MEASURE(%s);\n", read->values[i].type_name);
    fputs("}\n", file);
    const bool failed = ferror(file);
    return fclose(file) || failed || !*text ? yk_out_of_memory() : YOKE_SUCCESS;
}

static yoke_status run_probe(const reading *read, cl_kernel kernel, cl_mem results) {
    cl_command_queue queue = read->context->service_queue;
    const size_t one = 1;
    YK_TRY(YK_CL(clSetKernelArg, kernel, 0, sizeof(cl_mem), (const void *)&results));
    YK_TRY(YK_CL(clEnqueueNDRangeKernel, queue, kernel, 1, NULL, &one, &one, 0, NULL, NULL));
    for (size_t i = 0; i < read->value_count; i++) {
        measurement found;
        YK_TRY(YK_CL(clEnqueueReadBuffer, queue, results, CL_TRUE, i * sizeof found, sizeof found,
                     &found, 0, NULL, NULL));
        yk_parameter *parameter = read->values[i].parameter;
        parameter->size = found.size;
        parameter->alignment = found.alignment;
        parameter->type = (yoke_type)found.type;
    }
    return YOKE_SUCCESS;
}

static yoke_status measure_with(const reading *read, cl_program program, const char *options) {
    const yoke_status built = yk_opencl_build_program(read->context, program, NULL, options);
    /* A type that cannot be named outside its kernel keeps an unknown size. */
    if (built)
        return built == YOKE_ERROR_BUILD ? YOKE_SUCCESS : built;
    cl_int error = CL_SUCCESS;
    cl_kernel kernel = yk_cl.clCreateKernel(program, "yk_measure", &error);
    YK_TRY(yk_opencl_check(error, "clCreateKernel"));
    cl_mem results = NULL;
    yoke_status status = yk_opencl_create_buffer(
        read->context, 0, read->value_count * sizeof(measurement), NULL, &results);
    if (!status) {
        status = run_probe(read, kernel, results);
        yk_cl.clReleaseMemObject(results);
    }
    yk_cl.clReleaseKernel(kernel);
    return status;
}

static yoke_status measure_values(const reading *read, const char *text, const char *options) {
    char *probe = NULL;
    yoke_status status = write_probe(read, &probe);
    cl_program program = NULL;
    if (!status) {
        cl_int error = CL_SUCCESS;
        program = yk_cl.clCreateProgramWithSource(read->context->context, 2,
                                                  (const char *[]){text, probe}, NULL, &error);
        status = yk_opencl_check(error, "clCreateProgramWithSource");
    }
    if (!status) {
        status = measure_with(read, program, options);
        yk_cl.clReleaseProgram(program);
    }
    free(probe);
    return yk_within(status, "measuring the kernels' parameters");
}

yoke_status yk_opencl_read_signatures(const yk_opencl_context *context, cl_program program,
                                      const char *text, const char *options, yk_image *image) {
    char *names = NULL;
    const yk_opencl_query query = {YK_OF_PROGRAM, program, CL_PROGRAM_KERNEL_NAMES, NULL, 0};
    YK_TRY(yk_opencl_ask(query, &names, NULL));
    reading read = {.context = context, .from_source = text != NULL};
    yoke_status status = read_kernels(&read, program, names, image);
    if (!status && read.value_count)
        status = measure_values(&read, text, options);
    for (size_t i = 0; i < read.value_count; i++)
        free(read.values[i].type_name);
    free(read.values);
    free(names);
    return status;
}
