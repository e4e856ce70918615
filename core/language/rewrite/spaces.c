/* Address spaces. The prelude defines `local` as a mark that only a kernel's signature reads, which
 * is right for what a pointer points to. This finds the variables, which need storage instead. */
#include "core/language/rewrite/rewrite.h"

enum { MAX_MACRO_DEPTH = 8 };

static const char in_macro_advice[] =
    "it is not plain whether this `local` declares a variable; write `local` in the declaration "
    "itself, and not as a macro's argument";

static bool is_local(const yk_token *token) {
    return yk_has_word(token, YK_WORD_LOCAL) || yk_has_shape(token, YK_SHAPE_LOCAL);
}

/* The parameter that the argument with this token is for. */
static const yk_name *parameter_for(const yk_definition *macro, const yk_token *argument) {
    const yk_token *parameter = macro->macro + 2;
    for (const yk_token *token = argument->parent->next; token->kind && token < argument;
         token = yk_after(token)) {
        if (yk_is(token, ",") && parameter < macro->last && yk_is(parameter + 1, ","))
            parameter += 2;
    }
    return parameter <= macro->last ? parameter->name : NULL;
}

/* The uses that the called macro makes of the argument, one bit each. */
static unsigned argument_uses(const yk_unit *unit, const yk_token *argument, unsigned depth) {
    unsigned uses = 0;
    for (size_t i = 0; i < unit->definition_count && unit->definitions[i].macro; i++) {
        const yk_definition *macro = &unit->definitions[i];
        if (macro->macro->name != argument->parent->previous->name)
            continue;
        const yk_name *parameter = parameter_for(macro, argument);
        for (yk_token *token = macro->body; token->kind; token = token->next) {
            const bool variadic = yk_is(token, "__VA_ARGS__");
            if (!variadic && (token->name != parameter || yk_is_pasted(token)))
                continue;
            const yk_local_use use = yk_local_use_of(token);
            const bool passed_on = use == YK_LOCAL_ARGUMENT && depth < MAX_MACRO_DEPTH && uses <= 1;
            uses |= passed_on ? argument_uses(unit, token, depth + 1) : 1U << use;
        }
    }
    return uses;
}

/* A macro's parameter may bring a `*` that would make the variable a private pointer. */
static void check_not_pointer(yk_edits *edits, yk_token *word) {
    yk_token *end = yk_find(word->next, ";[");
    bool parameter = false;
    for (yk_token *token = word; token->kind && token != end; token = yk_after(token))
        parameter |= token->kind == YK_TOKEN_PARAMETER;
    if (!parameter || !yk_is_word(end->previous) || !yk_is(yk_find(end, ";"), ";"))
        return;
    const char *name = yk_edited_text(edits, yk_word_start(end->previous), end->previous);
    yk_insert_before(edits, yk_find(end, ";"),
                     yk_arena_print(&edits->arena, "; YK_NO_POINTER(%s)", name));
}

static bool has_star_argument(yk_token *word) {
    for (const yk_token *token = word; token < yk_word_end(word); token = token->next) {
        if (yk_is(token, "*") &&
            (yk_is_one_of(token->previous, "(,") || yk_is_one_of(token->next, ",)")))
            return true;
    }
    return false;
}

static void give_storage(yk_edits *edits, yk_token *word) {
    if (!yk_has_word(word, YK_WORD_LOCAL)) {
        if (has_star_argument(word))
            yk_refuse(edits, word, in_macro_advice);
        else
            yk_call_twin(edits, word);
        return;
    }
    /* In `float *local p` the storage belongs in front. */
    yk_token *first = yk_specifiers_start(word);
    if (!yk_is(first->previous, "*")) {
        yk_replace(edits, word, "YK_LOCAL_STORAGE");
        if (!edits->twin)
            check_not_pointer(edits, word);
        return;
    }
    while (yk_is(first->previous, "*"))
        first = yk_specifiers_start(first->previous);
    yk_insert_before(edits, first, "YK_LOCAL_STORAGE");
}

static void rewrite_local(yk_edits *edits, yk_token *word) {
    yk_local_use use = yk_local_use_of(word);
    if (use == YK_LOCAL_ARGUMENT) {
        const unsigned uses = argument_uses(edits->unit, word, 0);
        if (uses <= 1U << YK_LOCAL_POINTEE || uses == 1U << YK_LOCAL_VARIABLE)
            use = uses == 1U << YK_LOCAL_VARIABLE ? YK_LOCAL_VARIABLE : YK_LOCAL_POINTEE;
    }
    if (use == YK_LOCAL_ARGUMENT)
        yk_refuse(edits, word, in_macro_advice);
    if (use == YK_LOCAL_MIXED)
        yk_refuse(edits, word,
                  "one declaration has both a local variable and a pointer to local memory; "
                  "declare them in separate statements");
    edits->twin = use == YK_LOCAL_OPEN;
    if (use == YK_LOCAL_VARIABLE || use == YK_LOCAL_OPEN)
        give_storage(edits, word);
    if (edits->twin)
        edits->unit->definitions[word->definition].macro->name->shapes |= YK_SHAPE_TWIN;
    edits->twin = false;
}

/* C++ forgets the space in a typedef, so its name becomes a macro that brings it back. */
static void rewrite_typedef(yk_edits *edits, yk_token *keyword) {
    yk_token *end = yk_find(keyword, ";");
    bool local = false;
    bool pointer = false;
    for (yk_token *token = yk_specifiers_start(keyword); token->kind && token != end;
         token = yk_after(token)) {
        const bool declared = yk_is_identifier(token) && yk_is_one_of(token->next, ",;[");
        pointer |= yk_is(token, "*") || yk_has_shape(token, YK_SHAPE_STAR | YK_SHAPE_LOCAL_POINTER);
        local |= !declared && (is_local(token) || yk_has_shape(token, YK_SHAPE_LOCAL_POINTER));
        if (!declared || !(local || yk_has_shape(token, YK_SHAPE_LOCAL)))
            continue;
        if (yk_in_macro(token)) {
            yk_refuse(edits, token,
                      "a macro has a typedef with `local`; write it outside the macro");
            return;
        }
        const char *name = token->name->text;
        token->name->shapes |= local && pointer ? YK_SHAPE_LOCAL_POINTER : 0;
        yk_insert_after(edits, end,
                        yk_arena_print(&edits->arena,
                                       "\n#define yk_twin_%s %s %s\n#define %s %s %s\n", name,
                                       local && !pointer ? "YK_LOCAL_STORAGE" : "", name, name,
                                       local ? "__local" : "", name));
    }
}

/* `constant` is const, and C++ takes that only once. */
static bool is_beside_constant(yk_token *word) {
    for (word = yk_specifiers_start(word); yk_is_word(word); word = yk_word_end(word)->next) {
        if (yk_has_word(word, YK_WORD_CONSTANT) || yk_has_shape(word, YK_SHAPE_CONSTANT))
            return true;
    }
    return false;
}

static bool is_at_file_scope(const yk_unit *unit, const yk_token *token) {
    const yk_definition *around = &unit->definitions[token->definition];
    return !around->macro && !around->function && !around->kernel;
}

/* CUDA initialises one constant from another only if that one is constexpr. */
static void fold_constant(yk_edits *edits, yk_token *word) {
    if (!(yk_has_word(word, YK_WORD_CONSTANT) || yk_has_shape(word, YK_SHAPE_CONSTANT)) ||
        word->parent->kind || !is_at_file_scope(edits->unit, word))
        return;
    for (yk_token *end = yk_find(word, "=;*"); yk_is(end, "="); end = yk_find(end->next, "=;")) {
        for (const yk_token *use = end->previous->name->uses; use && yk_is_word(use);
             use = use->same) {
            if (use > end && is_at_file_scope(edits->unit, use)) {
                yk_insert_before(edits, word, "YK_FOLDED");
                return;
            }
        }
    }
}

void yk_rewrite_space(yk_edits *edits, yk_token *token) {
    if (token->kind != YK_TOKEN_WORD || yk_is_pasted(token))
        return;
    if (yk_is(token, "typedef"))
        rewrite_typedef(edits, token);
    if (is_local(token))
        rewrite_local(edits, token);
    if ((yk_is(token, "const") || yk_is(token, "__const")) && is_beside_constant(token))
        yk_replace(edits, token, "");
    fold_constant(edits, token);
}
