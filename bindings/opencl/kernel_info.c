/* The queries about a kernel. */
#include "bindings/opencl/kernel.h"

cl_int clGetKernelInfo(cl_kernel kernel, cl_kernel_info name, size_t capacity, void *answer,
                       size_t *size) {
    const icd_query query = {capacity, answer, size};
    if (!icd_is(kernel, ICD_KERNEL))
        return CL_INVALID_KERNEL;
    switch (name) {
    case CL_KERNEL_FUNCTION_NAME:
        return icd_answer_text(query, kernel->first->name);
    case CL_KERNEL_NUM_ARGS:
        return ICD_ANSWER(query, cl_uint, (cl_uint)kernel->count);
    case CL_KERNEL_REFERENCE_COUNT:
        return ICD_ANSWER(query, cl_uint, kernel->object.references);
    case CL_KERNEL_CONTEXT:
        return ICD_ANSWER(query, cl_context, kernel->program->context);
    case CL_KERNEL_PROGRAM:
        return ICD_ANSWER(query, cl_program, kernel->program);
    case CL_KERNEL_ATTRIBUTES: /* OpenCL tells them only of a program that is made of source. */
        return icd_answer_text(query, kernel->program->source || kernel->program->is_linked
                                          ? kernel->first->info.attributes
                                          : "");
    default:
        return CL_INVALID_VALUE;
    }
}

static cl_kernel_arg_address_qualifier space_of(const yoke_parameter_info *parameter) {
    if (parameter->kind == YOKE_PARAMETER_LOCAL)
        return CL_KERNEL_ARG_ADDRESS_LOCAL;
    if (parameter->kind != YOKE_PARAMETER_MEMORY)
        return CL_KERNEL_ARG_ADDRESS_PRIVATE;
    return parameter->qualifiers & YOKE_QUALIFIER_CONSTANT ? CL_KERNEL_ARG_ADDRESS_CONSTANT
                                                           : CL_KERNEL_ARG_ADDRESS_GLOBAL;
}

static cl_kernel_arg_type_qualifier qualifiers_of(uint32_t bits) {
    return (bits & (YOKE_QUALIFIER_CONST | YOKE_QUALIFIER_CONSTANT) ? CL_KERNEL_ARG_TYPE_CONST
                                                                    : 0) |
           (bits & YOKE_QUALIFIER_RESTRICT ? CL_KERNEL_ARG_TYPE_RESTRICT : 0) |
           (bits & YOKE_QUALIFIER_VOLATILE ? CL_KERNEL_ARG_TYPE_VOLATILE : 0);
}

cl_int clGetKernelArgInfo(cl_kernel kernel, cl_uint index, cl_kernel_arg_info name, size_t capacity,
                          void *answer, size_t *size) {
    const icd_query query = {capacity, answer, size};
    if (!icd_is(kernel, ICD_KERNEL))
        return CL_INVALID_KERNEL;
    if (index >= kernel->count)
        return CL_INVALID_ARG_INDEX;
    const yoke_parameter_info *parameter = &kernel->first->parameters[index];
    if (!parameter->type_name || kernel->program->hides_arguments)
        return CL_KERNEL_ARG_INFO_NOT_AVAILABLE;
    switch (name) {
    case CL_KERNEL_ARG_ADDRESS_QUALIFIER:
        return ICD_ANSWER(query, cl_kernel_arg_address_qualifier, space_of(parameter));
    case CL_KERNEL_ARG_ACCESS_QUALIFIER:
        return ICD_ANSWER(query, cl_kernel_arg_access_qualifier, CL_KERNEL_ARG_ACCESS_NONE);
    case CL_KERNEL_ARG_TYPE_NAME:
        return icd_answer_text(query, parameter->type_name);
    case CL_KERNEL_ARG_TYPE_QUALIFIER:
        return ICD_ANSWER(query, cl_kernel_arg_type_qualifier,
                          qualifiers_of(parameter->qualifiers));
    case CL_KERNEL_ARG_NAME:
        return icd_answer_text(query, parameter->name);
    default:
        return CL_INVALID_VALUE;
    }
}

/* NULL stands for the kernel's only device. */
static cl_int find_entry(cl_kernel kernel, cl_device_id *device, const icd_entry **entry) {
    if (!icd_is(kernel, ICD_KERNEL))
        return CL_INVALID_KERNEL;
    cl_context context = kernel->program->context;
    cl_device_id wanted = *device;
    size_t matches = 0;
    for (cl_uint i = 0; i < context->device_count; i++) {
        if (kernel->entries[i] && (!wanted || wanted == context->devices[i])) {
            *device = context->devices[i];
            *entry = kernel->entries[i];
            matches++;
        }
    }
    return matches == 1 ? CL_SUCCESS : CL_INVALID_DEVICE;
}

static cl_ulong local_bytes(cl_kernel kernel, const icd_entry *entry) {
    cl_ulong bytes = entry->info.local_bytes;
    for (size_t i = 0; i < kernel->count; i++)
        bytes += kernel->arguments[i].kind == YOKE_ARGUMENT_LOCAL ? kernel->arguments[i].size : 0;
    return bytes;
}

cl_int clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device,
                                cl_kernel_work_group_info name, size_t capacity, void *answer,
                                size_t *size) {
    const icd_query query = {capacity, answer, size};
    const icd_entry *entry = NULL;
    ICD_TRY(find_entry(kernel, &device, &entry));
    const yoke_kernel_info *info = &entry->info;
    switch (name) {
    case CL_KERNEL_WORK_GROUP_SIZE:
        return ICD_ANSWER(query, size_t, info->max_group_size);
    case CL_KERNEL_COMPILE_WORK_GROUP_SIZE:
        return icd_answer(query, info->required_group, sizeof info->required_group);
    case CL_KERNEL_LOCAL_MEM_SIZE:
        return ICD_ANSWER(query, cl_ulong, local_bytes(kernel, entry));
    case CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE:
        return ICD_ANSWER(query, size_t, info->group_multiple ? info->group_multiple : 1);
    case CL_KERNEL_PRIVATE_MEM_SIZE:
        return ICD_ANSWER(query, cl_ulong, info->private_bytes);
    default:
        return CL_INVALID_VALUE;
    }
}

static size_t divide_up(size_t items, size_t width) {
    return (items + width - 1) / width;
}

/* The size of a group with this many sub-groups, in as many dimensions as the caller has room for.
 */
static cl_int answer_group(const yoke_kernel_info *info, size_t count, icd_query query) {
    const bool fits = count && count <= info->max_group_size / info->sub_group_size;
    const size_t sides[3] = {fits ? count * info->sub_group_size : 0, fits, fits};
    const size_t room = query.answer ? query.capacity / sizeof *sides : 3;
    return room ? icd_answer(query, sides, (room < 3 ? room : 3) * sizeof *sides)
                : CL_INVALID_VALUE;
}

cl_int clGetKernelSubGroupInfo(cl_kernel kernel, cl_device_id device, cl_kernel_sub_group_info name,
                               size_t input_size, const void *input, size_t capacity, void *answer,
                               size_t *size) {
    const icd_query query = {capacity, answer, size};
    const icd_entry *entry = NULL;
    ICD_TRY(find_entry(kernel, &device, &entry));
    if (!icd_device_number(device, "sub_groups"))
        return CL_INVALID_OPERATION;
    yoke_kernel_info info = entry->info;
    if (!info.sub_group_size)
        info.sub_group_size = info.group_multiple ? info.group_multiple : 1;
    const size_t dimensions =
        input && input_size % sizeof(size_t) == 0 ? input_size / sizeof(size_t) : 0;
    size_t items = 1;
    for (size_t i = 0; i < dimensions && i < 3; i++)
        items *= ((const size_t *)input)[i];
    const bool has_group = dimensions >= 1 && dimensions <= 3;
    switch (name) {
    case CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE:
        return has_group ? ICD_ANSWER(query, size_t, info.sub_group_size) : CL_INVALID_VALUE;
    case CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE:
        return has_group ? ICD_ANSWER(query, size_t, divide_up(items, info.sub_group_size))
                         : CL_INVALID_VALUE;
    case CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT:
        return dimensions == 1 ? answer_group(&info, items, query) : CL_INVALID_VALUE;
    case CL_KERNEL_MAX_NUM_SUB_GROUPS:
        return ICD_ANSWER(query, size_t, divide_up(info.max_group_size, info.sub_group_size));
    case CL_KERNEL_COMPILE_NUM_SUB_GROUPS:
        return ICD_ANSWER(query, size_t, 0);
    default:
        return CL_INVALID_VALUE;
    }
}
