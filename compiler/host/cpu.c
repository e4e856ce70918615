#include "compiler/host/cpu.h"

void cc_cpu_adopt(const cc_cpu *cpu, LLVMModuleRef module) {
    LLVMSetTarget(module, LLVMGetTargetMachineTriple(cpu->machine));
    LLVMSetModuleDataLayout(module, LLVMCreateTargetDataLayout(cpu->machine));
}

cc_code cc_cpu_compile(const cc_cpu *cpu, LLVMModuleRef module, LLVMCodeGenFileType form) {
    char *message = NULL;
    LLVMMemoryBufferRef buffer = NULL;
    if (LLVMTargetMachineEmitToMemoryBuffer(cpu->machine, module, form, &message, &buffer))
        cc_fail(YOKE_ERROR_BUILD, "LLVM: %s", message);
    const size_t size = LLVMGetBufferSize(buffer);
    return (cc_code){memcpy(cc_allocate(size + 1, 1), LLVMGetBufferStart(buffer), size), size};
}

/* The C API does not tell what a CPU's name implies, so this asks the code generator. */
static void find_x86_abilities(cc_cpu *cpu) {
    LLVMModuleRef module = LLVMModuleCreateWithNameInContext("", cc_context());
    cc_cpu_adopt(cpu, module);
    cc_type floats = LLVMVectorType(cc_real_type(32), 16);
    cc_type parameters[] = {floats, cc_real_type(16)};
    cc_value function =
        LLVMAddFunction(module, "f", LLVMFunctionType(floats, parameters, 2, false));
    LLVMBuilderRef builder = cc_at_end(LLVMAppendBasicBlockInContext(cc_context(), function, ""));
    cc_value x = LLVMGetParam(function, 0);
    cc_value half = LLVMBuildFPExt(builder, LLVMGetParam(function, 1), cc_real_type(32), "");
    cc_value y = LLVMBuildInsertElement(builder, x, half, cc_integer(32, 0), "");
    LLVMBuildRet(builder, cc_call_intrinsic(builder, "llvm.fmuladd", (cc_value[]){x, y, y}, 3));
    const char *text = cc_cpu_compile(cpu, module, LLVMAssemblyFile).bytes;
    cpu->has_fma = strstr(text, "vfmadd");
    cpu->converts_halves = strstr(text, "vcvtph2ps");
    cpu->has_mask_registers = strstr(text, "%zmm");
    cpu->masks_words = cpu->has_mask_registers || strstr(text, "%ymm");
}

static LLVMTargetMachineRef create_machine(const char *arch, const char *processor,
                                           const char *features) {
    const char *triple = cc_format("%s-unknown-linux-gnu", arch);
    LLVMTargetRef target = NULL;
    char *message = NULL;
    if (LLVMGetTargetFromTriple(triple, &target, &message))
        cc_fail(YOKE_ERROR_UNSUPPORTED, "this LLVM cannot make code for %s: %s", arch, message);
    return LLVMCreateTargetMachine(target, triple, processor, features, LLVMCodeGenLevelDefault,
                                   LLVMRelocPIC, LLVMCodeModelSmall);
}

/* LLVM takes an architecture such as armv8.2-a as the feature v8.2a. */
static LLVMTargetMachineRef create_arm_machine(const char *processor, const char *features) {
    const char *all = cc_format("+neon%s%s", *features ? "," : "", features);
    if (!cc_starts(processor, "armv"))
        return create_machine("aarch64", processor, all);
    const char *version = processor + strlen("arm");
    return create_machine("aarch64", "generic",
                          cc_format("+%.*sa,%s", (int)strcspn(version, "-"), version, all));
}

cc_cpu cc_cpu_of(const yk_hardware *machine) {
    LLVMInitializeAllTargetInfos();
    LLVMInitializeAllTargets();
    LLVMInitializeAllTargetMCs();
    LLVMInitializeAllAsmPrinters();
    const char *arch = machine->arch ? machine->arch : "x86_64";
    const char *processor = machine->processor ? machine->processor : "generic";
    const char *features = machine->features ? machine->features : "";
    cc_cpu cpu = {.has_fma = true, .converts_halves = true};
    if (strcmp(arch, "aarch64") == 0) {
        cpu.machine = create_arm_machine(processor, features);
    } else if (strcmp(arch, "x86_64") == 0) {
        cpu.machine = create_machine(arch, processor, features);
        find_x86_abilities(&cpu);
    } else {
        cc_fail(YOKE_ERROR_UNSUPPORTED, "kernels run on x86_64 and aarch64 hosts, not on %s", arch);
    }
    return cpu;
}
