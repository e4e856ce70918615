/* Which private and local variables share an array. Small arrays of their own let a driver keep
 * variables in registers, so two are joined only if one pointer may reach both. */
#include "compiler/glsl/shader.h"

#include <inttypes.h>

enum { MOST_PRIVATE_BYTES = 1 << 19 };

static glsl_region *new_region(glsl_shader *shader, cc_space space) {
    glsl_region *region = CC_NEW(glsl_region, 1);
    region->space = space;
    region->name =
        cc_format("%s%zu", space == CC_LOCAL ? "local" : "private", shader->regions.count);
    CC_PUSH(shader->regions, region);
    return region;
}

static glsl_region *whole_of(glsl_region *region) {
    for (; region->joined; region = region->joined) {
        if (region->joined->joined)
            region->joined = region->joined->joined;
    }
    return region;
}

glsl_region *glsl_region_of(glsl_shader *shader, cc_value pointer) {
    glsl_region *region = cc_map_get(&shader->region_of, pointer);
    if (!region) {
        region = new_region(shader, cc_space_of(pointer));
        cc_map_put(&shader->region_of, pointer, region);
    }
    return whole_of(region);
}

static bool points_nowhere(cc_value pointer) {
    return LLVMIsUndef(pointer) || LLVMIsAConstantPointerNull(pointer);
}

static void join(glsl_shader *shader, glsl_region *region, cc_value pointer) {
    if (points_nowhere(pointer))
        return;
    glsl_region *other = glsl_region_of(shader, pointer);
    if (whole_of(region) != other)
        other->joined = whole_of(region);
}

static void escape(glsl_shader *shader, cc_value pointer) {
    const cc_space space = cc_space_of(pointer);
    if (!shader->escaped[space])
        shader->escaped[space] = new_region(shader, space);
    join(shader, shader->escaped[space], pointer);
}

static void follow_pointers(glsl_shader *shader, cc_value instruction) {
    const LLVMOpcode opcode = cc_opcode(instruction);
    const bool derives = opcode == LLVMGetElementPtr || opcode == LLVMPHI || opcode == LLVMSelect ||
                         opcode == LLVMFreeze || opcode == LLVMBitCast;
    if (glsl_is_in_region(LLVMTypeOf(instruction)) && !derives && opcode != LLVMAlloca)
        escape(shader, instruction);
    const int address = !glsl_accessed_pointer(instruction) ? -1 : opcode == LLVMStore;
    const int count = opcode == LLVMCall ? (int)LLVMGetNumArgOperands(instruction)
                                         : LLVMGetNumOperands(instruction);
    for (int i = 0; i < count; i++) {
        cc_value operand = LLVMGetOperand(instruction, i);
        if (i == address || !glsl_is_in_region(LLVMTypeOf(operand)) || points_nowhere(operand))
            continue;
        if (derives)
            join(shader, glsl_region_of(shader, instruction), operand);
        else if (opcode == LLVMICmp)
            join(shader, glsl_region_of(shader, operand), LLVMGetOperand(instruction, 1 - i));
        else
            escape(shader, operand);
    }
}

static void note_access(glsl_region *region, cc_value instruction) {
    const uint64_t bytes = cc_stored_size(glsl_accessed_type(instruction));
    if (!region)
        return;
    region->narrow |= bytes % 8 || LLVMGetAlignment(instruction) < 8 ||
                      LLVMGetTypeKind(glsl_accessed_type(instruction)) == LLVMVectorTypeKind;
    region->wide_atomics |= bytes == 8 && glsl_is_atomic(instruction);
}

static void place(glsl_shader *shader, cc_value variable, cc_type type, uint64_t count) {
    glsl_region *region = glsl_region_of(shader, variable);
    region->bytes += -region->bytes % YK_MAX(LLVMGetAlignment(variable), cc_alignment(type));
    cc_map_put_number(&shader->offsets, variable, region->bytes);
    region->bytes += YK_MAX(cc_size(type) * count, 1U);
    if (region->bytes > (region->space == CC_LOCAL ? INT32_MAX : MOST_PRIVATE_BYTES))
        glsl_refuse(variable,
                    cc_format("%" PRIu64 " bytes of %s variables are too many for Vulkan",
                              region->bytes, region->space == CC_LOCAL ? "local" : "private"));
}

static void place_variables(glsl_shader *shader, cc_values instructions) {
    const cc_values globals = cc_globals_of(shader->kernel->function);
    for (size_t i = 0; i < globals.count; i++) {
        if (cc_space_of(globals.items[i]) == CC_LOCAL)
            place(shader, globals.items[i], LLVMGlobalGetValueType(globals.items[i]), 1);
    }
    for (size_t i = 0; i < instructions.count; i++) {
        cc_value instruction = instructions.items[i];
        if (cc_opcode(instruction) == LLVMAlloca)
            place(shader, instruction, LLVMGetAllocatedType(instruction),
                  glsl_bits_of_number(LLVMGetOperand(instruction, 0)));
    }
}

void glsl_find_regions(glsl_shader *shader) {
    const cc_values all = cc_instructions(shader->kernel->function);
    for (size_t i = 0; i < all.count; i++)
        follow_pointers(shader, all.items[i]);
    glsl_region *sized = NULL;
    CC_EACH(cc_value, parameter, LLVMGetFirstParam(shader->kernel->function), LLVMGetNextParam) {
        if (!glsl_is_in_region(LLVMTypeOf(parameter)) || !LLVMGetFirstUse(parameter))
            continue;
        sized = sized ? sized : glsl_region_of(shader, parameter);
        join(shader, sized, parameter);
        sized->sized = true;
    }
    for (cc_space space = CC_PRIVATE; space < CC_GENERIC; space++)
        shader->escaped[space] = shader->escaped[space] ? whole_of(shader->escaped[space]) : NULL;
    for (size_t i = 0; i < all.count; i++) {
        cc_value pointer = glsl_accessed_pointer(all.items[i]);
        if (pointer && cc_space_of(pointer) == CC_GENERIC) {
            note_access(shader->escaped[CC_LOCAL], all.items[i]);
            note_access(shader->escaped[CC_PRIVATE], all.items[i]);
        } else if (pointer && glsl_is_in_region(LLVMTypeOf(pointer))) {
            note_access(glsl_region_of(shader, pointer), all.items[i]);
        }
    }
    place_variables(shader, all);
    if (sized)
        sized->bytes += -sized->bytes % YK_GLSL_LOCAL_ALIGNMENT;
}

unsigned glsl_word_bytes(const glsl_region *region) {
    return region->narrow && !region->wide_atomics ? 4 : 8;
}

uint64_t glsl_declare_regions(const glsl_shader *shader) {
    uint64_t local_bytes = 0;
    for (size_t i = 0; i < shader->regions.count; i++) {
        const glsl_region *region = shader->regions.items[i];
        if (region->joined)
            continue;
        const unsigned bytes = glsl_word_bytes(region);
        const uint64_t words = YK_MAX((region->bytes + bytes - 1) / bytes, !region->sized);
        const bool local = region->space == CC_LOCAL;
        fprintf(local ? shader->types : shader->variables, "%s%s %s[%" PRIu64 "u%s];\n",
                local ? "shared " : "", glsl_bits_type(bytes), region->name, words,
                region->sized ? cc_format(" + sized_local_bytes / %uu", bytes) : "");
        local_bytes += local ? words * bytes : 0;
    }
    return local_bytes;
}
