#include "core/language/rewrite/rewrite.h"

#include "core/base/error.h"
#include "core/language/prelude.h"

bool yk_may_be_pasted(const yk_token *token) {
    return yk_is_pasted(token) ||
           (yk_is_one_of(token->previous, "(,") && yk_is_one_of(token->next, ",)") &&
            yk_has_shape(token->parent->previous, YK_SHAPE_PASTES));
}

bool yk_is_plain_span(const yk_token *first, const yk_token *last) {
    if (!first->kind || !last->kind)
        return false;
    for (const yk_token *token = first; token <= last; token++) {
        if (token->flags & YK_DIRECTIVE_START)
            return false;
    }
    return true;
}

void yk_call_twin(yk_edits *edits, const yk_token *use) {
    use->name->shapes |= YK_SHAPE_TWIN;
    yk_replace(edits, use, yk_arena_print(&edits->arena, "yk_twin_%s", use->name->text));
}

static void rewrite_pragma(yk_unit *unit, const yk_token *start) {
    const yk_token *last = start;
    while (last + 1 < yk_tokens_end(unit) && yk_in_macro(last + 1) &&
           !(last[1].flags & YK_DIRECTIVE_START))
        last++;
    if (last - start < 3 || !yk_is(start + 1, "pragma") ||
        !(yk_is(start + 2, "OPENCL") || yk_is(start + 2, "STDC")))
        return;
    /* Contraction is only ever allowed, so forbidding it in the whole program is right. */
    unit->contraction_off |= yk_is(start + 3, "FP_CONTRACT") && yk_is(last, "OFF");
    yk_remove(&unit->edits, start, last);
}

/* The translation writes these names amid the user's text, where a macro would replace them. */
static void protect_own_names(yk_unit *unit) {
    static const char *const own[] = {"block",  "choose", "convert", "enter",       "facts",
                                      "halves", "item",   "lanes",   "load",        "merged",
                                      "note",   "noted",  "number",  "reinterpret", "runner",
                                      "same",   "store",  "worker"};
    for (size_t i = 0; i < YK_COUNT(own); i++) {
        yk_name *name = yk_name_find(&unit->names, own[i], strlen(own[i]));
        if (name && (name->shapes & (YK_SHAPE_MACRO | YK_SHAPE_CALLED_MACRO)) == YK_SHAPE_MACRO)
            name->words |= YK_WORD_FOREIGN;
    }
}

static void rewrite_anywhere(yk_unit *unit, const yk_token *token) {
    if (token->flags & YK_DIRECTIVE_START)
        rewrite_pragma(unit, token);
    if (token->kind == YK_TOKEN_STRING && strstr(token->name->text, "FP_CONTRACT OFF"))
        unit->contraction_off = true;
    if (yk_is_word(token) && (token->name->words & YK_WORD_FOREIGN) &&
        (token->kind == YK_TOKEN_PARAMETER || !yk_may_be_pasted(token)))
        yk_replace(&unit->edits, token,
                   yk_arena_print(&unit->edits.arena, YK_RENAMED "%s", token->name->text));
}

yoke_status yk_rewrite(yk_unit *unit) {
    yk_edits *edits = &unit->edits;
    YK_TRY(yk_edits_start(edits, unit));
    const yk_token *end = yk_tokens_end(unit);
    const bool vectors = yk_prelude_has_vectors(unit);
    yk_find_members(unit);
    yk_find_pointers(unit);
    protect_own_names(unit);
    for (yk_token *token = unit->tokens + 1; token < end; token++) {
        rewrite_anywhere(unit, token);
        if (!(token->flags & YK_LINKED))
            continue;
        yk_rewrite_word(edits, token);
        yk_rewrite_space(edits, token);
        yk_rewrite_operator(edits, token);
        if (vectors) {
            if (yk_rewrite_vector(edits, token))
                yk_prelude_add_swizzles(unit);
            yk_rewrite_choice(edits, token);
        }
        yk_rewrite_initializer(edits, token);
        yk_rewrite_helper(edits, token);
        yk_rewrite_pointer(edits, token);
    }
    for (yk_token *token = unit->tokens + 1; token < end; token++) {
        if (token->flags & YK_LINKED) {
            yk_rewrite_type(edits, token);
            yk_rewrite_block(edits, token);
        }
    }
    yk_rewrite_kernels(edits);
    yk_drop_lacking(edits, YK_TRAIT_IMAGES, false);
    return yk_arena_status(&edits->arena);
}
