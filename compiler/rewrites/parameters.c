#include "compiler/rewrites/parameters.h"

#include <llvm-c/DebugInfo.h>

static void copy_attributes(cc_value from, cc_value to, LLVMAttributeIndex index) {
    const unsigned count = LLVMGetAttributeCountAtIndex(from, index);
    LLVMAttributeRef *attributes = CC_NEW(LLVMAttributeRef, count);
    LLVMGetAttributesAtIndex(from, index, attributes);
    for (unsigned i = 0; i < count; i++)
        LLVMAddAttributeAtIndex(to, index, attributes[i]);
}

static void move_function(cc_value from, cc_value to) {
    copy_attributes(from, to, LLVMAttributeFunctionIndex);
    for (unsigned i = 0; i < LLVMCountParams(from); i++) {
        copy_attributes(from, to, i + 1);
        LLVMReplaceAllUsesWith(LLVMGetParam(from, i), LLVMGetParam(to, i));
    }
    CC_EACH_BLOCK (block, from) {
        LLVMRemoveBasicBlockFromParent(block);
        LLVMAppendExistingBasicBlock(to, block);
    }
    LLVMSetSubprogram(to, LLVMGetSubprogram(from));
    const char *name = cc_format("%s", cc_name(from));
    LLVMDeleteFunction(from);
    LLVMSetValueName2(to, name, strlen(name));
}

static void describe(yk_signature *signature, const char *name, cc_type type) {
    const size_t count = signature->parameter_count++;
    yk_parameter *all = CC_NEW(yk_parameter, count + 1);
    memcpy(all, signature->parameters, count * sizeof *all);
    all[count] =
        LLVMGetTypeKind(type) == LLVMPointerTypeKind
            ? (yk_parameter){.kind = YK_PARAMETER_MEMORY}
            : (yk_parameter){.size = (uint32_t)cc_size(type), .alignment = cc_alignment(type)};
    all[count].name = cc_format("%s", name);
    signature->parameters = all;
}

cc_value cc_append_parameter(cc_kernel *kernel, const char *name, cc_type type) {
    const unsigned count = LLVMCountParams(kernel->function);
    const bool by_value = LLVMGetTypeKind(type) == LLVMStructTypeKind;
    cc_type *types = CC_NEW(cc_type, count + 1);
    LLVMGetParamTypes(LLVMGlobalGetValueType(kernel->function), types);
    types[count] = by_value ? cc_pointer_type(CC_PRIVATE) : type;
    cc_value function = LLVMAddFunction(kernel->module, "",
                                        LLVMFunctionType(cc_void_type(), types, count + 1, false));
    move_function(kernel->function, function);
    if (by_value) {
        const unsigned kind = LLVMGetEnumAttributeKindForName("byval", strlen("byval"));
        LLVMAddAttributeAtIndex(function, count + 1,
                                LLVMCreateTypeAttribute(cc_context(), kind, type));
        cc_add_attribute(function, count + 1, "align", cc_alignment(type));
    }
    kernel->function = function;
    describe(&kernel->signature, name, type);
    return LLVMGetParam(function, count);
}
