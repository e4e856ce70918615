#include "core/language/unit.h"

#include "core/base/error.h"
#include "core/block.h"
#include "core/device/target.h"
#include "core/language/rewrite/rewrite.h"
#include "core/language/translate.h"

#include <stdlib.h>

yoke_status yk_text_close(FILE *out, char **text) {
    const bool written = !ferror(out);
    if (fclose(out) == 0 && written && *text)
        return YOKE_SUCCESS;
    free(*text);
    *text = NULL;
    return yk_out_of_memory();
}

/* Of the tokens and of what they become, so that a change to the token pass changes the key. */
static yoke_status compute_hash(yk_unit *unit) {
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    if (!out)
        return yk_out_of_memory();
    fprintf(out, "%d %u\n", (int)unit->math, unit->sub_group_size);
    for (const yk_token *token = unit->tokens; token < yk_tokens_end(unit); token++)
        fprintf(out, "%s\n", token->name->text);
    yk_edits_write(&unit->edits, false, out);
    YK_TRY(yk_text_close(out, &text));
    const XXH128_hash_t hash = XXH3_128bits_withSeed(text, size, yk_prelude_hash());
    free(text);
    unit->hash[0] = hash.low64;
    unit->hash[1] = hash.high64;
    return YOKE_SUCCESS;
}

static yoke_status analyse(yk_unit *unit, const yk_source *source) {
    yk_names_start(&unit->names, &unit->arena);
    YK_TRY(yk_read_source(unit, source));
    YK_TRY(yk_link_tokens(unit));
    YK_TRY(yk_find_shapes(unit));
    YK_TRY(yk_find_headers(unit));
    YK_TRY(yk_find_definitions(unit));
    yk_prelude_choose(unit);
    yk_find_traits(unit);
    YK_TRY(yk_rewrite(unit));
    return compute_hash(unit);
}

yoke_status yk_unit_create(const yk_source *source, yk_unit **unit) {
    *unit = calloc(1, sizeof **unit);
    if (!*unit)
        return yk_out_of_memory();
    (*unit)->math = source->math;
    (*unit)->sub_group_size = source->sub_group_size;
    const yoke_status status = analyse(*unit, source);
    if (status) {
        yk_unit_destroy(*unit);
        *unit = NULL;
    }
    return status;
}

void yk_unit_destroy(yk_unit *unit) {
    if (!unit)
        return;
    yk_edits_clear(&unit->edits);
    yk_arena_clear(&unit->arena);
    free(unit->tokens);
    free(unit->files);
    free(unit->definitions);
    free(unit->headers);
    free(unit);
}

void yk_unit_hash(const yk_unit *unit, uint64_t hash[2]) {
    hash[0] = unit->hash[0];
    hash[1] = unit->hash[1];
}

uint64_t yk_unit_included_hash(const yk_unit *unit) {
    return unit->included_hash;
}

bool yk_unit_forbids_contraction(const yk_unit *unit) {
    return unit->math == YOKE_MATH_STRICT || unit->contraction_off;
}

static bool spells(const yk_unit *unit, const char *text) {
    return yk_name_find(&unit->names, text, strlen(text));
}

static void write_settings(const yk_unit *unit, const yoke_target *target, yk_platform platform,
                           FILE *out) {
    uint64_t sub_group_size = 8;
    if (platform != YK_PLATFORM_HOST &&
        !yk_target_list(target, "sub_group_sizes", &sub_group_size, 1))
        sub_group_size = platform == YK_PLATFORM_CUDA ? 32 : 64;
    if (platform == YK_PLATFORM_HOST && unit->sub_group_size)
        sub_group_size = unit->sub_group_size;
    fprintf(out,
            "#define YK_HOST %d\n#define YK_HIP %d\n#define YK_SUB_GROUP_SIZE %u\n"
            "#define YK_FP64 %d\n#define YK_SUB_GROUPS %d\n#define YK_FAST_MATH %d\n",
            platform == YK_PLATFORM_HOST, platform == YK_PLATFORM_HIP, (unsigned)sub_group_size,
            yk_target_boolean(target, "fp64"), yk_target_boolean(target, "sub_groups"),
            unit->math == YOKE_MATH_FAST);
    fprintf(out, "#define YK_PACKS %d\n", spells(unit, "packed") || spells(unit, "__packed__"));
}

yoke_status yk_unit_to_cxx(const yk_unit *unit, const yoke_target *target, yk_platform platform,
                           bool loose, char **text) {
    size_t size = 0;
    *text = NULL;
    FILE *out = open_memstream(text, &size);
    if (!out)
        return yk_out_of_memory();
    write_settings(unit, target, platform, out);
    fprintf(out, "#define YK_POINTEE_CONST %s\n", loose ? "" : "const");
    fprintf(out, "#define YK_CONVERTED %s\n", loose ? "yk::converter() =" : "");
    yk_prelude_write(unit, platform, loose, out);
    yk_arena scratch = {0};
    for (const yk_name *name = unit->names.newest; name; name = name->older) {
        if (name->shapes & YK_SHAPE_ACCESSOR)
            fprintf(out, "YK_ACCESSOR(%s, %s)\n", name->text, yk_swizzle_selector(&scratch, name));
    }
    yk_edits_write(&unit->edits, true, out);
    fputs("}}\n", out);
    yoke_status status = yk_text_close(out, text);
    if (!status && scratch.failed) {
        free(*text);
        *text = NULL;
        status = yk_out_of_memory();
    }
    yk_arena_clear(&scratch);
    return status;
}
