/* Turns each kernel's header into the prelude's YK_KERNEL, which declares its entry and its
 * signature, and each attribute that a launch must honour into a note in front of that. */
#include "core/language/rewrite/rewrite.h"

static bool holds_note(yk_token *word) {
    for (const yk_token *token = word; token->kind && token <= yk_word_end(word);
         token = token->next) {
        if (yk_has_shape(token, YK_SHAPE_NOTE))
            return true;
    }
    return false;
}

/* A word before a kernel's name. YK_KERNEL says all that these do. */
static void rewrite_specifier(yk_edits *edits, yk_token *word) {
    if (yk_has_word(word, YK_WORD_SCALAR) && !yk_is(word, "void"))
        yk_refuse(edits, word, "a kernel must return void");
    else if (yk_has_word(word, YK_WORD_KERNEL) && yk_is_one_of(word->next, ",)"))
        yk_refuse(edits, word, "`kernel` is a macro's argument; write it in the macro's body");
    else if (!holds_note(word) && word->kind != YK_TOKEN_PARAMETER &&
             (!yk_has_shape(word, YK_SHAPE_HEADER) || yk_has_word(word, YK_WORD_RESERVED)))
        yk_remove(edits, word, yk_word_end(word));
}

/* Hands the hidden parameter on to a helper that asks for an id. */
void yk_rewrite_helper(yk_edits *edits, yk_token *name) {
    if (!yk_has_shape(name, YK_SHAPE_PLAIN) || !(name->name->traits & YK_TRAIT_RANGE))
        return;
    const yk_token *first = name->next->next;
    const bool void_list = yk_is(first, "void") && yk_is(first->next, ")");
    if (void_list)
        yk_replace(edits, first, "");
    yk_insert_after(edits, name->next,
                    yk_arena_print(&edits->arena, "%syk_self%s",
                                   name->flags & YK_DEFINES ? "yk::item " : "",
                                   void_list || yk_is(first, ")") ? "" : ","));
}

static void rewrite_token(yk_edits *edits, yk_token *token) {
    const bool noted = yk_has_word(token, YK_WORD_ATTRIBUTE) && holds_note(token);
    if (noted)
        yk_replace(edits, token, "YK_NOTES");
    if (token->flags & YK_SPECIFIER)
        rewrite_specifier(edits, token);
    /* A note is a declaration, so nothing else of the header may stay in front of it. */
    if (!noted && !(token->flags & (YK_SPECIFIER | YK_IN_HEADER)))
        return;
    for (yk_token *word = yk_specifiers_start(token); word->kind && word < token;
         word = yk_word_end(word)->next) {
        if (yk_has_word(word, YK_WORD_RESERVED))
            rewrite_specifier(edits, word);
    }
}

static void rewrite_calls(yk_edits *edits, const yk_name *name) {
    for (const yk_token *use = name->uses; use && !(name->words & YK_WORD_BUILT_IN);
         use = use->same) {
        if (use->kind != YK_TOKEN_WORD || !yk_is(use->next, "(") || yk_is_pasted(use) ||
            (use->flags & (YK_DEFINES | YK_IN_HEADER)))
            continue;
        yk_replace(edits, use,
                   yk_arena_print(&edits->arena, "yk_body_%s%s",
                                  name->words & YK_WORD_FOREIGN ? YK_RENAMED : "", name->text));
        yk_replace(edits, use->next, yk_is(use->next->next, ")") ? "(yk_self" : "(yk_self,");
    }
}

static bool has_notes(const yk_unit *unit, const yk_header *header) {
    const yk_definition *definition = &unit->definitions[header->name->definition];
    for (const yk_token *token = definition->first; token < header->after; token++) {
        if (yk_has_shape(token, YK_SHAPE_NOTE))
            return true;
    }
    return false;
}

static bool loses_notes(const yk_unit *unit, const yk_header *prototype) {
    if (!has_notes(unit, prototype))
        return false;
    for (size_t i = 0; i < unit->header_count; i++) {
        if (unit->headers[i].name->name == prototype->name->name &&
            !has_notes(unit, &unit->headers[i]))
            return true;
    }
    return false;
}

static void rewrite_parameters(yk_edits *edits, const yk_header *header) {
    yk_token *open = header->parameters;
    if (!yk_is(open, "(")) {
        yk_wrap(edits, open, open, ", yk::item yk_self, YK_UNWRAP", ")");
        return;
    }
    const bool void_list = yk_is(open->next, "void") && yk_is(open->next->next, ")");
    if (void_list)
        yk_replace(edits, open->next, "");
    yk_replace(edits, open,
               void_list || yk_is(open->next, ")") ? ", yk::item yk_self" : ", yk::item yk_self,");
}

static void rewrite_header(yk_edits *edits, const yk_header *header) {
    const bool prototype = yk_is(header->after, ";");
    if (!yk_is(header->parameters, "(") && !yk_is_word(header->parameters)) {
        yk_refuse(
            edits, header->name,
            "a kernel's parameters must follow its name; write `kernel void NAME(PARAMETERS)`, "
            "where each of the two may be a macro");
        return;
    }
    if (prototype && header->literal && loses_notes(edits->unit, header)) {
        yk_refuse(edits, header->name, "repeat the prototype's attributes on the kernel itself");
        return;
    }
    rewrite_parameters(edits, header);
    yk_insert_before(edits, header->name,
                     yk_arena_print(&edits->arena, "YK_%s(%u,", prototype ? "PROTOTYPE" : "KERNEL",
                                    yk_header_number(edits->unit, header)));
    for (yk_token *word = yk_after(header->parameters); word->kind && word != header->after;
         word = yk_word_end(word)->next) {
        if (holds_note(word))
            yk_insert_before(edits, header->name, yk_edited_text(edits, word, yk_word_end(word)));
    }
}

void yk_rewrite_kernels(yk_edits *edits) {
    const yk_unit *unit = edits->unit;
    for (yk_token *token = unit->tokens + 1; token < yk_tokens_end(unit); token++) {
        if ((token->flags & YK_LINKED) && yk_is_word(token))
            rewrite_token(edits, token);
    }
    for (size_t i = 0; i < unit->header_count; i++)
        rewrite_header(edits, &unit->headers[i]);
    /* Only now, since several branches may have a header for one list and its attributes. */
    for (size_t i = 0; i < unit->header_count; i++) {
        const yk_header *header = &unit->headers[i];
        for (yk_token *word = yk_after(header->parameters); word->kind && word != header->after;
             word = yk_word_end(word)->next)
            yk_remove(edits, word, yk_word_end(word));
        if (header->literal)
            rewrite_calls(edits, header->name->name);
    }
}
