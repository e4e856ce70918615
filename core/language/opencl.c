/* The text for OpenCL compilers: the user's own, with a guard in each range kernel that can have
 * one. */
#include "core/base/error.h"
#include "core/device/target.h"
#include "core/language/rewrite/rewrite.h"
#include "core/language/translate.h"

#include <stdlib.h>

static const char hidden_name[] = "yk_range";

/* The hidden parameter has to reach every use of the global size, and every branch of the text. */
static bool can_guard(const yk_header *header) {
    const yk_token *open = header->parameters;
    return header->literal && !(header->traits & (YK_TRAIT_GROUP | YK_TRAIT_HELPER_SIZE)) &&
           !yk_has_shape(header->name, YK_SHAPE_CALLED) && yk_is(open, "(") &&
           yk_is_one_of(header->after, "{;") && !(open->match->flags & YK_SHARED_END) &&
           open->match->conditions == open->conditions &&
           yk_is_plain_span(open->match, header->after);
}

typedef struct kernel_facts {
    uint32_t traits;
    bool guarded;
} kernel_facts;

/* A name that is written nowhere was made by a macro, and may be that of any such kernel. */
static kernel_facts facts_of(const yk_unit *unit, const yk_name *name) {
    uint32_t named = 0;
    uint32_t needs = YK_TRAIT_NEEDS;
    uint32_t unnamed = 0;
    bool found = false;
    bool guarded = !unit->unbalanced;
    for (size_t i = 0; i < unit->header_count; i++) {
        const yk_header *header = &unit->headers[i];
        if (!header->literal) {
            unnamed |= header->traits;
        } else if (header->name->name == name) {
            found = true;
            named |= header->traits;
            needs &= yk_is(header->after, ";") ? needs : header->traits;
            guarded &= can_guard(header);
        }
    }
    const uint32_t possible = (found ? named : unnamed) & ~(uint32_t)YK_TRAIT_NEEDS;
    return (kernel_facts){possible | (found ? needs : 0), found && guarded};
}

static void add_guard(yk_edits *edits, const yk_header *header) {
    const yk_token *open = header->parameters;
    const bool void_list = yk_is(open->next, "void") && open->next->next == open->match;
    if (void_list)
        yk_replace(edits, open->next, "");
    yk_insert_before(edits, open->match,
                     yk_arena_print(&edits->arena, "%s yk_range_type %s",
                                    void_list || open->next == open->match ? "" : ",",
                                    hidden_name));
    if (yk_is(header->after, "{"))
        yk_insert_after(edits, header->after, "YK_GUARD");
}

static bool states_sub_group_size(const yk_unit *unit, const yk_header *header) {
    const yk_definition *definition = &unit->definitions[header->name->definition];
    const yk_name *attribute = yk_name_find(&unit->names, "intel_reqd_sub_group_size",
                                            strlen("intel_reqd_sub_group_size"));
    for (const yk_token *token = definition->first; token <= definition->last; token++) {
        if (token->name == attribute || (attribute->uses && yk_has_shape(token, YK_SHAPE_MACRO) &&
                                         yk_has_shape(token, YK_SHAPE_NOTE)))
            return true;
    }
    return false;
}

/* Only a device with several sizes needs to be told, and only of one that it has. */
static bool can_require_sub_group_size(const yk_unit *unit, const yoke_target *target) {
    return yk_target_list(target, "sub_group_sizes", NULL, 0) > 1 &&
           yk_has_sub_group_size(target, unit->sub_group_size);
}

static void edit_tokens(yk_edits *edits, const yoke_target *target) {
    const yk_unit *unit = edits->unit;
    for (size_t i = 0; i < unit->header_count; i++) {
        const yk_header *header = &unit->headers[i];
        if (header->literal && facts_of(unit, header->name->name).guarded)
            add_guard(edits, header);
        if (can_require_sub_group_size(unit, target) && !states_sub_group_size(unit, header))
            yk_insert_before(edits, header->name, "YK_SUB_GROUP_ATTRIBUTE");
    }
    for (const yk_token *token = unit->tokens + 1; token < yk_tokens_end(unit); token++) {
        if (unit->math == YOKE_MATH_STRICT && yk_is(token - 1, "FP_CONTRACT"))
            yk_replace(edits, token, "OFF");
        /* A driver may have images, but nothing could be passed for one. */
        if ((token->flags & YK_LINKED) && (token->name->traits & YK_TRAIT_IMAGES) &&
            !token->name->definitions)
            yk_replace(edits, token, "images_are_not_supported__pass_a_global_pointer");
    }
    yk_drop_lacking(edits, yk_lacking_traits(target), true);
}

/* Whether the source calls the function, and has no definition of its own. */
static bool needs_function(const yk_unit *unit, const char *text) {
    const yk_name *name = yk_name_find(&unit->names, text, strlen(text));
    return name ? !name->definitions : yk_is_spellable(unit, text, strlen(text));
}

static bool mentions_sub_groups(const yk_unit *unit) {
    for (const yk_name *name = unit->names.newest; name; name = name->older) {
        if (name->uses && !name->definitions && strstr(name->text, "sub_group_"))
            return true;
    }
    const yk_name *count =
        yk_name_find(&unit->names, "get_num_sub_groups", strlen("get_num_sub_groups"));
    return count->uses;
}

static bool asks_size(const yk_unit *unit) {
    for (size_t i = 0; i < unit->header_count; i++) {
        if (unit->headers[i].traits & YK_TRAIT_SIZE)
            return true;
    }
    return false;
}

static void write_prelude(const yk_unit *unit, FILE *out) {
    fprintf(out, "#define YK_USES_SUB_GROUPS %d\n#define YK_ASKS_SIZE %d\n",
            mentions_sub_groups(unit), asks_size(unit));
    const bool add_float = needs_function(unit, "atomic_add_float");
    const bool add_double = needs_function(unit, "atomic_add_double");
    fprintf(out,
            "#define YK_STRICT_MATH %d\n#define YK_ADD_FLOAT %d\n#define YK_ADD_DOUBLE %d\n"
            "#define YK_SUB_GROUP_ATTRIBUTE __attribute__((intel_reqd_sub_group_size(%u)))\n",
            unit->math == YOKE_MATH_STRICT, add_float, add_double, unit->sub_group_size);
    fputs(yk_opencl_range_text, out);
    if (add_float || add_double)
        fputs(yk_opencl_atomic_text, out);
}

static yoke_status write_text(const yk_edits *edits, yk_opencl_text *text) {
    YK_TRY(yk_arena_status(&edits->arena));
    FILE *out = open_memstream(&text->text, &text->size);
    if (!out)
        return yk_out_of_memory();
    write_prelude(edits->unit, out);
    yk_edits_write(edits, true, out);
    return yk_text_close(out, &text->text);
}

yoke_status yk_unit_to_opencl(const yk_unit *unit, const yoke_target *target, bool exact_division,
                              yk_opencl_text *text) {
    *text = (yk_opencl_text){0};
    const char *math = exact_division ? " -cl-fp32-correctly-rounded-divide-sqrt" : "";
    /* Compilers declare the sub-group functions only for later versions of the language. */
    const bool later = yk_target_boolean(target, "sub_groups") && mentions_sub_groups(unit);
    if (asprintf(&text->options, "-cl-std=%s%s", later ? "CL2.0" : "CL1.2",
                 unit->math == YOKE_MATH_FAST ? " -cl-fast-relaxed-math" : math) < 0) {
        text->options = NULL;
        return yk_out_of_memory();
    }
    yk_edits edits;
    yoke_status status = yk_edits_start(&edits, unit);
    if (!status) {
        edit_tokens(&edits, target);
        status = write_text(&edits, text);
    }
    yk_edits_clear(&edits);
    return status;
}

void yk_opencl_text_clear(yk_opencl_text *text) {
    free(text->text);
    free(text->options);
    *text = (yk_opencl_text){0};
}

yoke_status yk_unit_complete_signature(const yk_unit *unit, const yoke_target *target,
                                       yk_signature *signature) {
    const kernel_facts facts =
        facts_of(unit, yk_name_find(&unit->names, signature->name, strlen(signature->name)));
    const size_t count = signature->parameter_count;
    yk_parameter *last = count && signature->parameters ? &signature->parameters[count - 1] : NULL;
    /* Under another condition, a macro may have made a kernel of this name without a guard. */
    const bool unguarded = last && last->name && strcmp(last->name, hidden_name) != 0;
    signature->guarded = facts.guarded && count && !unguarded;
    signature->nd_range = (facts.traits & YK_TRAIT_GROUP) || (facts.guarded && unguarded);
    if (signature->guarded) {
        signature->parameter_count--;
        if (last) {
            free(last->name);
            last->name = NULL;
        }
    }
    if (!signature->required_sub_group_size)
        signature->required_sub_group_size = unit->sub_group_size;
    return yk_refuse_lacking(target, facts.traits, signature);
}
