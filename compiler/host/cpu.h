/* The CPU that code is made for. */
#ifndef CC_HOST_CPU_H
#define CC_HOST_CPU_H

#include "compiler/kernel.h"

typedef struct cc_cpu {
    LLVMTargetMachineRef machine;
    bool has_fma;
    bool converts_halves;
    bool masks_words;        /* It loads and stores lanes of 32 and 64 bits under a mask. */
    bool has_mask_registers; /* Masks cost nothing, for lanes of any size, and it can gather. */
} cc_cpu;

cc_cpu cc_cpu_of(const yk_hardware *machine);

/* Gives the module the CPU's triple and layout of data, which for a kernel's types is OpenCL's. */
void cc_cpu_adopt(const cc_cpu *cpu, LLVMModuleRef module);

cc_code cc_cpu_compile(const cc_cpu *cpu, LLVMModuleRef module, LLVMCodeGenFileType form);

#endif
