/* Where a shader finds its arguments and its range. */
#include "compiler/glsl/shader.h"

/* The words of a parameter; 0 if nothing reads it. */
static uint32_t words_of(cc_value function, unsigned index) {
    cc_value parameter = LLVMGetParam(function, index);
    cc_type structure = cc_by_value_type(function, index);
    if (structure)
        return (uint32_t)((cc_size(structure) + 3) / 4);
    if (!LLVMGetFirstUse(parameter))
        return 0;
    cc_type type = LLVMTypeOf(parameter);
    return glsl_is_in_region(type) ? 1 : (uint32_t)((cc_size(type) + 3) / 4);
}

/* A driver reads a pair of words at once if it is aligned. */
static uint32_t take_place(yk_glsl_entry *entry, uint32_t words) {
    if (!words)
        return YK_GLSL_UNUSED;
    const uint32_t place = entry->word_count + (words > 1 && entry->word_count % 2);
    entry->word_count = place + words;
    return place;
}

static void place_values(const glsl_shader *shader, yk_glsl_entry *entry) {
    entry->word_count = 0;
    for (yk_glsl_hidden i = 0; i < YK_GLSL_HIDDEN_COUNT; i++)
        entry->hidden_places[i] = take_place(entry, shader->needs[i] ? yk_glsl_hidden_words(i) : 0);
    for (unsigned i = 0; i < entry->parameter_count; i++)
        entry->rest[i] = take_place(entry, words_of(shader->kernel->function, i));
}

static const char *word_at(const yk_glsl_entry *entry, uint32_t place) {
    if (place < entry->push_word_count)
        return cc_format("pushed[%u]", place);
    return cc_format("spill(hidden%d).words[%u]", YK_GLSL_SPILL, place - entry->push_word_count);
}

static void declare_values(const glsl_shader *shader, const yk_glsl_entry *entry, FILE *out) {
    for (yk_glsl_hidden i = 0; i < YK_GLSL_HIDDEN_COUNT; i++) {
        const uint32_t place = entry->hidden_places[i];
        if (place != YK_GLSL_UNUSED && yk_glsl_hidden_words(i) == 1)
            fprintf(out, "uint hidden%d = %s;\n", i, word_at(entry, place));
        else if (place != YK_GLSL_UNUSED)
            fprintf(out, "uint64_t hidden%d = join(%s, %s);\n", i, word_at(entry, place),
                    word_at(entry, place + 1));
    }
    for (unsigned i = 0; i < entry->parameter_count; i++) {
        for (uint32_t k = 0; k < words_of(shader->kernel->function, i); k++)
            fprintf(out, "uint argument%u_%u = %s;\n", i, k, word_at(entry, entry->rest[i] + k));
    }
}

yk_glsl_entry *glsl_declare_entry(glsl_shader *shader, FILE *out, size_t *word_count) {
    const uint32_t room = glsl_can(shader, YK_GLSL_PUSH_256) ? 64 : 32;
    const glsl_words *tables[] = {&shader->constants, &shader->constant_pointers};
    const uint32_t parameter_count = LLVMCountParams(shader->kernel->function);
    *word_count = sizeof(yk_glsl_entry) / sizeof(uint32_t) + parameter_count + tables[0]->count +
                  tables[1]->count;
    yk_glsl_entry *entry = cc_allocate(*word_count, sizeof(uint32_t));
    *entry = (yk_glsl_entry){.flat = shader->flat,
                             .prints = shader->prints,
                             .parameter_count = parameter_count,
                             .constant_word_count = (uint32_t)tables[0]->count,
                             .pointer_count = (uint32_t)tables[1]->count};
    uint32_t *next = entry->rest + parameter_count;
    for (size_t i = 0; i < YK_COUNT(tables); i++) {
        for (size_t k = 0; k < tables[i]->count; k++)
            *next++ = tables[i]->items[k];
    }
    place_values(shader, entry);
    if (entry->word_count > room) {
        shader->needs[YK_GLSL_SPILL] = true;
        place_values(shader, entry);
    }
    if (entry->word_count > YK_GLSL_MOST_WORDS)
        cc_fail(YOKE_ERROR_UNSUPPORTED, "the arguments have more than Vulkan's %zu bytes",
                YK_GLSL_MOST_WORDS * sizeof(uint32_t));
    entry->push_word_count = YK_MIN(entry->word_count, room);
    if (entry->push_word_count)
        fprintf(shader->types, "layout(push_constant) uniform Pushed { uint pushed[%u]; };\n",
                entry->push_word_count);
    declare_values(shader, entry, out);
    return entry;
}
