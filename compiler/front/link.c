/* Joining a source with the parts that it is linked with. */
#include "compiler/front/front.h"
#include "core/program/saved.h"

#include <llvm-c/Linker.h>

static bool is_exported(cc_value global) {
    return global && !LLVMIsDeclaration(global) && LLVMGetLinkage(global) == LLVMExternalLinkage;
}

static void refuse_twin(cc_value own, cc_value earlier, const yk_source *part) {
    if (is_exported(own) && is_exported(earlier))
        cc_fail(YOKE_ERROR_BUILD, "%s: error: %s is already defined by another part", part->name,
                cc_name(own));
}

/* Leaves nothing of the target that Clang was given, which may differ between parts. */
static cc_parsed parse(const yk_source *source, const yk_hardware *machine) {
    const cc_parsed parsed = cc_parse(source, machine);
    LLVMSetTarget(parsed.module, CC_TRIPLE);
    LLVMSetDataLayout(parsed.module, CC_LAYOUT);
    return parsed;
}

static void add_part(cc_parsed *whole, const yk_source *part, const yk_hardware *machine) {
    const cc_parsed parsed = parse(part, machine);
    CC_EACH_FUNCTION (function, parsed.module) {
        refuse_twin(function, LLVMGetNamedFunction(whole->module, cc_name(function)), part);
    }
    CC_EACH_GLOBAL (variable, parsed.module) {
        refuse_twin(variable, LLVMGetNamedGlobal(whole->module, cc_name(variable)), part);
    }
    if (LLVMLinkModules2(whole->module, parsed.module))
        cc_fail(YOKE_ERROR_BUILD, "%s cannot be linked", part->name);
    whole->self_contained &= parsed.self_contained;
    if (*parsed.log)
        whole->log = cc_format("%s%s", whole->log, parsed.log);
}

cc_parsed cc_parse_and_link(const yk_source *source, const yk_hardware *machine) {
    cc_parsed whole = parse(source, machine);
    const char *bytes = source->parts;
    for (size_t size = source->parts_size; size;) {
        yk_source part;
        cc_check(yk_saved_read(&bytes, &size, &part));
        add_part(&whole, &part, machine);
    }
    return whole;
}
