/* What a kernel needs of its launch and of its device. */
#include "compiler/front/front.h"
#include "compiler/normal/normal.h"

#include <stdlib.h>

static void refuse(cc_kernel *kernel, cc_value instruction, const char *reason) {
    const char *place = instruction ? cc_place(instruction) : NULL;
    if (!kernel->signature.refusal)
        kernel->signature.refusal =
            place ? cc_format("%s (%s)", reason, place) : cc_format("%s", reason);
}

/* The name within a mangled one, such as sin in _Z3sinf. */
static const char *plain_name(const char *name) {
    if (!cc_starts(name, "_Z"))
        return name;
    char *rest = NULL;
    const long length = strtol(name + 2, &rest, 10);
    return cc_format("%.*s", (int)length, rest);
}

/* An OpenCL driver may know it, and is given the source if the whole program fails. */
static void refuse_vendor_feature(cc_kernel *kernel, cc_value call, const char *reason) {
    refuse(kernel, call, reason);
    if (kernel->machine->dialect == YK_DIALECT_OPENCL)
        cc_fail(YOKE_ERROR_BUILD, "kernel %s: %s", kernel->signature.name,
                kernel->signature.refusal);
}

static void judge_call(cc_kernel *kernel, cc_value call) {
    const char *name = cc_callee(call);
    if (LLVMIsAInlineAsm(LLVMGetCalledValue(call))) {
        if (kernel->machine->dialect != YK_DIALECT_CUDA)
            refuse_vendor_feature(kernel, call,
                                  "it has inline assembly, which only CUDA devices take");
        /* It may read any of the registers that describe its group. */
        const char *text = LLVMPrintValueToString(LLVMGetCalledValue(call));
        static const char *const words[] = {"%tid", "%ntid", "ctaid", "%lane", "%warp",
                                            "bar",  ".sync", "shfl",  "vote",  "activemask"};
        for (size_t i = 0; i < YK_COUNT(words); i++)
            kernel->signature.nd_range |= strstr(text, words[i]) != NULL;
    } else if (cc_starts(name, "yk_")) {
        kernel->signature.nd_range |= cc_primitive_observes_group(name);
        if (cc_primitive_needs_sub_groups(name) && !kernel->machine->sub_groups)
            refuse(kernel, call, "it uses sub-groups, and the device lacks sub_groups");
    } else if (strstr(name, "ocl_image") || strstr(name, "sampler")) {
        refuse(kernel, call, "it uses images, which are not supported; pass a global pointer");
    } else if (cc_starts(name, "llvm.")) {
        if (!cc_is_core_intrinsic(name))
            refuse_vendor_feature(kernel, call,
                                  cc_format("it uses %s, which is not OpenCL C", name));
    } else if (strcmp(name, "printf") != 0) {
        const char *place = cc_place(call);
        cc_fail(YOKE_ERROR_BUILD, "%s: error: %s is called, but is not defined",
                place ? place : kernel->signature.name, plain_name(name));
    }
}

static void judge_type(cc_kernel *kernel, cc_value instruction, cc_type type) {
    if (LLVMGetTypeKind(type) == LLVMVectorTypeKind)
        type = LLVMGetElementType(type);
    if (LLVMGetTypeKind(type) == LLVMDoubleTypeKind && !kernel->machine->fp64)
        refuse(kernel, instruction, "it uses double, and the device lacks fp64");
    if (LLVMGetTypeKind(type) == LLVMIntegerTypeKind && cc_bits(type) > 64)
        refuse(kernel, instruction, "it uses an integer of more than 64 bits");
}

static void judge_instruction(cc_kernel *kernel, cc_value instruction) {
    const LLVMOpcode opcode = cc_opcode(instruction);
    if (opcode == LLVMCall)
        judge_call(kernel, instruction);
    if ((opcode == LLVMAtomicRMW || opcode == LLVMAtomicCmpXchg) &&
        cc_bits(LLVMTypeOf(LLVMGetOperand(instruction, 1))) == 64 &&
        !kernel->machine->int64_atomics)
        refuse(kernel, instruction, "it uses 64-bit atomics, and the device lacks int64_atomics");
    if (opcode == LLVMAlloca && !LLVMIsAConstantInt(LLVMGetOperand(instruction, 0)))
        refuse(kernel, instruction, "it has an array whose size is not constant");
    judge_type(kernel, instruction, LLVMTypeOf(instruction));
    /* A constant has no instruction of its own. */
    for (int i = 0; opcode != LLVMCall && i < LLVMGetNumOperands(instruction); i++)
        judge_type(kernel, instruction, LLVMTypeOf(LLVMGetOperand(instruction, i)));
}

static void judge_globals(cc_kernel *kernel) {
    const cc_values globals = cc_globals_of(kernel->function);
    for (size_t i = 0; i < globals.count; i++) {
        cc_value variable = globals.items[i];
        if (cc_space_of(variable) == CC_LOCAL)
            kernel->signature.nd_range = true;
        else if (LLVMIsDeclaration(variable))
            cc_fail(YOKE_ERROR_BUILD, "error: %s is used by %s, but is not defined",
                    cc_name(variable), kernel->signature.name);
        else if (!LLVMIsGlobalConstant(variable) && cc_space_of(variable) != CC_CONSTANT)
            refuse(kernel, NULL,
                   cc_format("it uses %s, a variable that outlives the launch; pass a buffer",
                             cc_name(variable)));
    }
}

void cc_judge_needs(cc_kernel *kernel) {
    yk_signature *signature = &kernel->signature;
    signature->nd_range = signature->required_group[0];
    for (size_t i = 0; i < signature->parameter_count; i++)
        signature->nd_range |= signature->parameters[i].kind == YK_PARAMETER_LOCAL;
    const cc_values all = cc_instructions(kernel->function);
    for (size_t i = 0; i < all.count; i++)
        judge_instruction(kernel, all.items[i]);
    for (unsigned i = 0; i < LLVMCountParams(kernel->function); i++)
        judge_type(kernel, NULL, LLVMTypeOf(LLVMGetParam(kernel->function, i)));
    judge_globals(kernel);
    signature->guarded = !signature->nd_range;
    const uint32_t size = signature->required_sub_group_size;
    if (size && (size & (size - 1) || !(size & kernel->machine->sub_group_sizes)))
        refuse(kernel, NULL,
               cc_format("it requires a sub-group size of %u, which is not among the device's "
                         "sub_group_sizes",
                         size));
}
