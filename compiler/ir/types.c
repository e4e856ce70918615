/* Types, and their layout in memory. */
#include "compiler/ir/ir.h"

#include <llvm-c/ErrorHandling.h>
#include <stdlib.h>

static void diagnose(LLVMDiagnosticInfoRef diagnostic, void *data) {
    (void)data;
    if (LLVMGetDiagInfoSeverity(diagnostic) == LLVMDSError)
        cc_fail(YOKE_ERROR_BUILD, "LLVM: %s", LLVMGetDiagInfoDescription(diagnostic));
}

static void give_up(const char *reason) {
    cc_fail(YOKE_ERROR_BUILD, "LLVM: %s", reason);
}

LLVMContextRef cc_context(void) {
    static LLVMContextRef context;
    if (!context) {
        context = LLVMContextCreate();
        LLVMContextSetDiagnosticHandler(context, diagnose, NULL);
        LLVMInstallFatalErrorHandler(give_up);
    }
    return context;
}

static LLVMTargetDataRef layout(void) {
    static LLVMTargetDataRef data;
    if (!data)
        data = LLVMCreateTargetData(CC_LAYOUT);
    return data;
}

cc_type cc_integer_type(unsigned bits) {
    return LLVMIntTypeInContext(cc_context(), bits);
}

cc_type cc_real_type(unsigned bits) {
    if (bits == 16)
        return LLVMHalfTypeInContext(cc_context());
    return bits == 32 ? LLVMFloatTypeInContext(cc_context())
                      : LLVMDoubleTypeInContext(cc_context());
}

cc_type cc_pointer_type(cc_space space) {
    return LLVMPointerTypeInContext(cc_context(), space);
}

cc_type cc_void_type(void) {
    return LLVMVoidTypeInContext(cc_context());
}

cc_value cc_integer(unsigned bits, uint64_t value) {
    const uint64_t kept = bits < 64 ? value & ((UINT64_C(1) << bits) - 1) : value;
    return LLVMConstInt(cc_integer_type(bits), kept, false);
}

uint64_t cc_word_of(cc_value constant, unsigned word) {
    LLVMBuilderRef folder = LLVMCreateBuilderInContext(cc_context());
    constant = LLVMBuildLShr(folder, constant, cc_integer(128, 64 * word), "");
    constant = LLVMBuildTrunc(folder, constant, cc_integer_type(64), "");
    LLVMDisposeBuilder(folder);
    return LLVMConstIntGetZExtValue(constant);
}

LLVMTypeKind cc_kind(cc_value value) {
    return LLVMGetTypeKind(LLVMTypeOf(value));
}

bool cc_is_real(cc_type type) {
    const LLVMTypeKind kind = LLVMGetTypeKind(type);
    return kind == LLVMHalfTypeKind || kind == LLVMFloatTypeKind || kind == LLVMDoubleTypeKind;
}

cc_space cc_space_of(cc_value pointer) {
    return (cc_space)LLVMGetPointerAddressSpace(LLVMTypeOf(pointer));
}

unsigned cc_bits(cc_type type) {
    return (unsigned)LLVMSizeOfTypeInBits(layout(), type);
}

uint64_t cc_size(cc_type type) {
    return LLVMABISizeOfType(layout(), type);
}

uint64_t cc_stored_size(cc_type type) {
    return LLVMStoreSizeOfType(layout(), type);
}

unsigned cc_alignment(cc_type type) {
    return LLVMABIAlignmentOfType(layout(), type);
}

uint64_t cc_member_offset(cc_type structure, unsigned member) {
    return LLVMOffsetOfElement(layout(), structure, member);
}
