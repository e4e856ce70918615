/* Kernels that need what a target lacks fail by name, and leave the others of their program. */
#include "core/base/error.h"
#include "core/device/target.h"
#include "core/language/rewrite/rewrite.h"

enum { MAX_SUB_GROUP_SIZES = 16 };

uint32_t yk_lacking_traits(const yoke_target *target) {
    return YK_TRAIT_IMAGES | (yk_target_boolean(target, "fp64") ? 0 : YK_TRAIT_FP64) |
           (yk_target_boolean(target, "sub_groups") ? 0 : YK_TRAIT_SUB_GROUPS);
}

static bool is_droppable(const yk_definition *definition, uint32_t lacking) {
    if (definition->macro || definition->anonymous ||
        definition->first->conditions != definition->last->conditions)
        return false;
    bool needs = definition->traits & lacking;
    for (const yk_token *token = definition->first; token <= definition->last; token++) {
        if (yk_in_macro(token))
            continue;
        if (token->conditions < definition->first->conditions ||
            ((token->flags & YK_IN_HEADER) && yk_has_shape(token, YK_SHAPE_MACRO) &&
             !(token->flags & YK_SPECIFIER)))
            return false;
        needs |= (token->flags & YK_DEFINES) && (token->name->traits & lacking); /* A prototype. */
    }
    return needs;
}

/* The empty kernel has a parameter, since NVIDIA's OpenCL cannot describe one that has none. */
void yk_drop_lacking(yk_edits *edits, uint32_t lacking, bool as_opencl) {
    const yk_unit *unit = edits->unit;
    bool imageless = false;
    for (size_t i = 0; i < unit->header_count; i++)
        imageless |= !(unit->headers[i].traits & YK_TRAIT_IMAGES);
    /* A program of nothing but image kernels had better fail at once, with the line. */
    if (!imageless)
        lacking &= ~(uint32_t)YK_TRAIT_IMAGES;
    for (size_t i = 0; i < unit->definition_count && !unit->unbalanced; i++) {
        const yk_definition *definition = &unit->definitions[i];
        if (is_droppable(definition, lacking))
            yk_remove(edits, definition->first, definition->last);
    }
    for (size_t i = 0; i < unit->header_count && !unit->unbalanced; i++) {
        const yk_header *header = &unit->headers[i];
        const yk_definition *definition = &unit->definitions[header->name->definition];
        const char *name = header->name->name->text;
        if (!definition->function || !is_droppable(definition, lacking))
            continue;
        yk_replace(edits, header->name,
                   as_opencl
                       ? yk_arena_print(&edits->arena, "kernel void %s(int yk_unused) {}", name)
                       : yk_arena_print(&edits->arena, "YK_KERNEL(%u, %s, yk::item yk_self) {}",
                                        yk_header_number(unit, header), name));
    }
}

bool yk_has_sub_group_size(const yoke_target *target, uint32_t size) {
    uint64_t sizes[MAX_SUB_GROUP_SIZES];
    const size_t count = yk_target_list(target, "sub_group_sizes", sizes, MAX_SUB_GROUP_SIZES);
    for (size_t i = 0; i < YK_MIN(count, (size_t)MAX_SUB_GROUP_SIZES); i++) {
        if (sizes[i] == size)
            return true;
    }
    return false;
}

yoke_status yk_refuse_lacking(const yoke_target *target, uint32_t traits, yk_signature *signature) {
    const uint32_t lacking = traits & yk_lacking_traits(target);
    const uint32_t size = signature->required_sub_group_size;
    const char *reason = NULL;
    char about_size[128];
    if (lacking & YK_TRAIT_IMAGES) {
        reason = "it uses images, which are not supported; pass a global pointer";
    } else if (lacking & YK_TRAIT_FP64) {
        reason = "it uses double, and the device lacks fp64";
    } else if (lacking & YK_TRAIT_SUB_GROUPS) {
        reason = "it uses sub-groups, and the device lacks sub_groups";
    } else if (size && !yk_has_sub_group_size(target, size)) {
        snprintf(about_size, sizeof about_size,
                 "it requires a sub-group size of %u, which is not among the device's "
                 "sub_group_sizes",
                 size);
        reason = about_size;
    }
    if (!reason || signature->refusal)
        return YOKE_SUCCESS;
    signature->refusal = strdup(reason);
    return signature->refusal ? YOKE_SUCCESS : yk_out_of_memory();
}
