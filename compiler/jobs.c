#include "compiler/jobs.h"
#include "compiler/text/text.h"

#include "compiler/facts/facts.h"
#include "compiler/glsl/glsl.h"
#include "compiler/host/host.h"
#include "compiler/rewrites/check.h"
#include "compiler/rewrites/forms.h"

#include <llvm-c/BitWriter.h>
#include <llvm/Config/llvm-config.h>

static cc_code (*const dialects[YK_DIALECT_GLSL + 1])(cc_kernel *kernel) = {
    [YK_DIALECT_HOST] = cc_emit_host,

    [YK_DIALECT_CUDA] = cc_emit_gpu,      [YK_DIALECT_HIP] = cc_emit_gpu,
    [YK_DIALECT_OPENCL] = cc_emit_opencl,

    [YK_DIALECT_GLSL] = cc_emit_glsl,
};

static char version[] = "Clang " LLVM_VERSION_STRING;

cc_program cc_analyse(const yk_source *source, const yk_hardware *machine) {
    const cc_program program = cc_program_of(source, machine);
    for (size_t i = 0; i < program.kernels.count; i++) {
        cc_kernel *kernel = &program.kernels.items[i];
        if (kernel->function)
            kernel->signature.facts = cc_facts_of(kernel);
    }
    return program;
}

yk_image cc_outline_of(const cc_program *program) {
    LLVMMemoryBufferRef bitcode = LLVMWriteBitcodeToMemoryBuffer(program->parsed.module);
    yk_image image = {.bytes = (void *)LLVMGetBufferStart(bitcode),
                      .size = LLVMGetBufferSize(bitcode),
                      .signatures = CC_NEW(yk_signature, program->kernels.count),
                      .signature_count = program->kernels.count,
                      .compiler_version = version,
                      .log = *program->parsed.log ? program->parsed.log : NULL};
    for (size_t i = 0; i < program->kernels.count; i++)
        image.signatures[i] = program->kernels.items[i].signature;
    return image;
}

/* Adds a kernel of an outline to the module, and nothing else of that outline. */
static cc_kernel load(LLVMModuleRef module, const yk_request *request, const yk_part *part) {
    const char *maker = part->outline->compiler_version;
    if (!maker || strcmp(maker, version) != 0)
        cc_fail(YOKE_ERROR_FORMAT, "the stored program is of %s, but yoke-cc has %s",
                maker ? maker : "another compiler", version);
    LLVMModuleRef outline = cc_open_bitcode(part->outline->bytes, part->outline->size);
    const char *name = cc_format("kernel.%s", part->signature->name);
    cc_value stored = LLVMGetNamedFunction(outline, name);
    if (!stored)
        cc_fail(YOKE_ERROR_FORMAT, "the stored program has no kernel %s", part->signature->name);
    LLVMAddFunction(module, name, LLVMGlobalGetValueType(stored));
    cc_link_needed(module, outline);
    cc_value function = LLVMGetNamedFunction(module, name);
    LLVMSetLinkage(function, LLVMExternalLinkage);
    return (cc_kernel){
        module, function, *part->signature, &request->machine, request->source.math, request->form};
}

static LLVMModuleRef new_module(const yk_request *request) {
    LLVMModuleRef module = LLVMModuleCreateWithNameInContext(request->source.name, cc_context());
    LLVMSetTarget(module, CC_TRIPLE);
    LLVMSetDataLayout(module, CC_LAYOUT);
    return module;
}

cc_program cc_joined_program(const yk_request *request) {
    cc_program program = {.parsed = {.module = new_module(request),
                                     .log = cc_format("%s", ""),
                                     .self_contained = true}};
    cc_kernel *parts = CC_NEW(cc_kernel, request->part_count);
    for (size_t i = 0; i < request->part_count; i++) {
        parts[i] = load(program.parsed.module, request, &request->parts[i]);
        cc_prepare_part(&parts[i], &request->joint);
    }
    CC_PUSH(program.kernels,
            cc_join(parts, request->part_count, &request->joint, request->source.name));
    return program;
}

cc_kernel cc_kernel_of(const yk_request *request) {
    cc_kernel kernel = load(new_module(request), request, &request->parts[0]);
    cc_add_checks(&kernel, &request->form);
    cc_apply_form(&kernel);
    return kernel;
}

yk_image cc_code_of(cc_kernel *kernel) {
    if (!dialects[kernel->machine->dialect])
        cc_fail(YOKE_ERROR_UNSUPPORTED, "yoke-cc has no such dialect");
    const cc_code code = dialects[kernel->machine->dialect](kernel);
    kernel->signature.facts = NULL; /* They are stored with the outline. */
    return (yk_image){.bytes = code.bytes,
                      .size = code.size,
                      .signatures = &kernel->signature,
                      .signature_count = 1,
                      .compiler_version = version};
}
