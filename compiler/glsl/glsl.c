/* Puts a shader's text together. */
#include "compiler/glsl/glsl.h"

#include "compiler/glsl/shader.h"

static const char prelude[] = {
#include "prelude.glsl.inc"
};
static const char exact[] = {
#include "exact.glsl.inc"
};

typedef struct text {
    char *bytes;
    size_t size;
} text;

static FILE *open_text(text *into) {
    FILE *file = open_memstream(&into->bytes, &into->size);
    if (!file)
        cc_check(yk_out_of_memory());
    return file;
}

static void close_text(FILE *file) {
    if (ferror(file) || fclose(file) != 0)
        cc_check(yk_out_of_memory());
}

static bool orders_global_memory(cc_value instruction) {
    const cc_primitive primitive = cc_primitive_of(instruction);
    if (primitive == CC_FENCE || primitive == CC_BARRIER || primitive == CC_SUB_GROUP_BARRIER) {
        cc_value flags = LLVMGetOperand(instruction, 0);
        return !LLVMIsAConstantInt(flags) || LLVMConstIntGetZExtValue(flags) & 2;
    }
    return glsl_accessed_pointer(instruction) &&
           glsl_ordering(instruction) > LLVMAtomicOrderingMonotonic;
}

static void survey(glsl_shader *shader) {
    const cc_values all = cc_instructions(shader->kernel->function);
    for (size_t i = 0; i < all.count; i++) {
        shader->coherent |= orders_global_memory(all.items[i]);
        shader->flat |=
            cc_primitive_of(all.items[i]) && cc_primitive_needs_sub_groups(cc_callee(all.items[i]));
    }
    glsl_find_regions(shader);
    glsl_gather_constants(shader);
}

static void write_body(glsl_shader *shader) {
    const bool guarded = shader->kernel->signature.guarded;
    if (guarded)
        glsl_open(shader, cc_format("if (all(lessThan(item_id, uvec3(%s, %s, %s))))",
                                    glsl_hidden(shader, YK_GLSL_ITEM_COUNT),
                                    glsl_hidden(shader, YK_GLSL_ITEM_COUNT + 1),
                                    glsl_hidden(shader, YK_GLSL_ITEM_COUNT + 2)));
    glsl_structure(shader);
    if (shader->loops && !glsl_can(shader, YK_GLSL_LONG_LOOPS)) {
        glsl_need(shader, "LOOP_CHECK");
        glsl_line(shader, "check_loops(%s);", glsl_hidden(shader, YK_GLSL_REPORT));
    }
    if (guarded)
        glsl_close(shader);
}

static void write_prelude(glsl_shader *shader, FILE *out) {
    if (shader->flat)
        glsl_need(shader, "FLAT");
    if (glsl_can(shader, YK_GLSL_FUSED))
        glsl_need(shader, "FUSED");
    fprintf(out, "#version 460\n#define PRINT_WORDS %du\n", YK_GLSL_PRINT_WORDS);
    for (size_t i = 0; i < shader->sections.count; i++)
        fprintf(out, "#define %s\n", shader->sections.items[i]);
    fputs(prelude, out);
    for (size_t i = 0; i < shader->sections.count; i++) {
        if (cc_starts(shader->sections.items[i], "EXACT_"))
            fprintf(out, "#define IN_DOUBLE %d\n%s",
                    strcmp(shader->sections.items[i], "EXACT_DOUBLE") == 0, exact);
    }
}

cc_code cc_emit_glsl(cc_kernel *kernel) {
    glsl_lower(kernel);
    kernel->signature.guarded = !kernel->signature.nd_range;
    text types, variables, body, whole;
    glsl_shader shader = {kernel, .types = open_text(&types), .variables = open_text(&variables),
                          .body = open_text(&body)};
    survey(&shader);
    write_body(&shader);
    size_t word_count = 0;
    yk_glsl_entry *entry = glsl_declare_entry(&shader, shader.variables, &word_count);
    const uint64_t local_bytes = glsl_declare_regions(&shader);
    entry->local_bytes = (uint32_t)YK_MIN(local_bytes, UINT32_MAX);
    close_text(shader.types);
    close_text(shader.variables);
    close_text(shader.body);
    FILE *out = open_text(&whole);
    write_prelude(&shader, out);
    fprintf(out, "\n%svoid main() {\n%sfind_ids();\n%s}" YK_GLSL_ENTRY_MARK, types.bytes,
            variables.bytes, body.bytes);
    for (size_t i = 0; i < word_count; i++)
        fprintf(out, " %x", ((const uint32_t *)entry)[i]);
    fputc('\n', out);
    close_text(out);
    return (cc_code){whole.bytes, whole.size};
}
