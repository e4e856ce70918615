/* Control flow that C allows and C++ does not: jumping past a declaration that has an initialiser,
 * and leaving a function without its value. */
#include "core/language/rewrite/rewrite.h"

/* The declared name if a plain declarator starts here: words and stars up to `=`, `,` or `;`. */
static yk_token *declared_name(yk_token *token, bool *pointer) {
    *pointer = false;
    for (; yk_is(token, "*") || (yk_is_word(token) && !yk_has_word(token, YK_WORD_STATEMENT));
         token = yk_word_end(token)->next) {
        *pointer |= yk_is(token, "*");
        if (yk_is(token, "static") || yk_has_word(token, YK_WORD_CONSTANT))
            return NULL;
    }
    return yk_is_one_of(token, "=,;") && yk_is_identifier(token->previous) ? token->previous : NULL;
}

static void remove_const(yk_edits *edits, const yk_token *first, const yk_token *name) {
    for (const yk_token *token = name; token >= first && !yk_is(token, "*"); token--) {
        if (yk_is(token, "const"))
            yk_replace(edits, token, "");
    }
}

/* `int a = 1, b = 2;` becomes `int a; a = 1; int b; b = 2;`. */
static void split_declaration(yk_edits *edits, yk_token *first) {
    bool pointer = false;
    yk_token *name = declared_name(first, &pointer);
    if (!name || !yk_is_word(first) || yk_word_start(name) == first ||
        !yk_is_plain_span(first, yk_find(first, ";")))
        return;
    const yk_token *value = name->next->next;
    if (yk_is(first, "const") && !pointer && value->kind == YK_TOKEN_NUMBER &&
        yk_is(value->next, ";")) {
        yk_insert_before(edits, first, "static"); /* It may be an array's size. */
        return;
    }
    remove_const(edits, first, name);
    const yk_token *declarator = pointer ? yk_find(first, "*") : yk_word_start(name);
    const char *specifiers = yk_edited_text(edits, first, declarator - 1);
    while (name) {
        const char *text = yk_edited_text(edits, yk_word_start(name), name);
        if (yk_is(name->next, "="))
            yk_replace(edits, name->next, yk_arena_print(&edits->arena, "; %s =", text));
        yk_token *comma = yk_find(name, ",;");
        if (!yk_is(comma, ","))
            return;
        yk_replace(edits, comma, yk_arena_print(&edits->arena, "; %s", specifiers));
        name = declared_name(comma->next, &pointer);
    }
}

static bool starts_statement(const yk_token *token) {
    return yk_is_one_of(token->previous, ";{}:");
}

/* Where the earliest jump to this label is; NULL if the token is no label. */
static const yk_token *jump_to(const yk_token *label) {
    if (yk_is(label, "case") || yk_is(label, "default"))
        return label->parent;
    if (!yk_is_identifier(label) || !yk_is(label->next, ":") || !starts_statement(label))
        return NULL;
    const yk_token *earliest = label;
    for (const yk_token *use = label->name->uses; use; use = use->same) {
        if (yk_is(use->previous, "goto") && use < earliest &&
            (use->definition == label->definition || yk_in_macro(use)))
            earliest = use;
    }
    return earliest;
}

static void split_crossed(yk_edits *edits, yk_token *open) {
    const yk_token *from = open->match;
    const yk_token *to = open;
    for (const yk_token *token = open->next; token->kind && token < open->match;
         token = yk_after(token)) {
        const yk_token *jump = jump_to(token);
        to = jump ? token : to;
        from = jump && jump < from ? jump : from;
    }
    for (yk_token *token = open; token < to; token++) {
        if (token > from && token->parent == open && starts_statement(token))
            split_declaration(edits, token);
    }
}

static bool returns_value(const yk_definition *function, const yk_token *open) {
    bool hidden = false; /* A macro may say void. */
    bool pointer = false;
    bool plain_void = false;
    for (const yk_token *token = function->first; token < open; token++) {
        if (yk_in_macro(token) || token->parent->kind)
            continue;
        hidden |= yk_has_shape(token, YK_SHAPE_MACRO);
        pointer |= yk_is(token, "*");
        plain_void |= yk_is(token, "void");
    }
    if (plain_void || !hidden)
        return !plain_void || pointer;
    for (const yk_token *token = open; token < open->match; token++) {
        if (yk_is(token, "return") && !yk_in_macro(token) && !yk_is(token->next, ";") &&
            token->conditions == open->conditions)
            return true;
    }
    return false;
}

/* In C, a loop's body may declare the name of the loop's own variable again. */
static bool hides_counter(const yk_token *open) {
    const yk_token *head = open->previous->match;
    if (!yk_is(head->previous, "for") || (open->match->flags & YK_SHARED_END))
        return false;
    for (const yk_token *name = head->next; name->kind && !yk_is_one_of(name, ";)");
         name = yk_after(name)) {
        for (const yk_token *use = name->name->uses; use && yk_is(name->next, "=");
             use = use->same) {
            if (use->parent == open && yk_is_one_of(use->next, "=;") &&
                (yk_is_word(use->previous) || yk_is(use->previous, ",")))
                return true;
        }
    }
    return false;
}

void yk_rewrite_block(yk_edits *edits, yk_token *token) {
    if (!yk_is(token, "{") || !token->match->kind)
        return;
    split_crossed(edits, token);
    if (hides_counter(token))
        yk_wrap(edits, token, token->match, "{", "}");
    const yk_definition *around = &edits->unit->definitions[token->definition];
    if (around->function && !around->kernel && !token->parent->kind && yk_opens_body(token) &&
        !edits->unit->unbalanced && returns_value(around, token))
        yk_insert_before(edits, token->match, "return {};");
}
