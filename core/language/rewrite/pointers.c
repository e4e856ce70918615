/* C only warns of a pointer that is converted without a cast, so real kernels have them. This marks
 * where a value may become a pointer. The mark is empty, except in a second, loose try. */
#include "core/language/rewrite/rewrite.h"

static bool is_star(const yk_token *token) {
    return yk_is(token, "*") || yk_has_shape(token, YK_SHAPE_STAR);
}

static bool is_type(const yk_token *word) {
    return yk_has_word(word, YK_WORD_SCALAR | YK_WORD_QUALIFIER | YK_WORD_TAG) ||
           yk_has_shape(word, YK_SHAPE_TYPEDEF) ||
           (yk_has_shape(word, YK_SHAPE_VECTOR) && !yk_has_shape(word, YK_SHAPE_MACRO));
}

/* A 0 is a null pointer only while it stands alone, and a type starts a prototype's parameter. */
static void mark_value(yk_edits *edits, const yk_token *before) {
    const yk_token *value = before->next;
    if ((yk_is_word(value) && !is_type(value)) || yk_is_one_of(value, "(&*"))
        yk_insert_after(edits, before, "YK_CONVERTED");
}

/* Whether there is a star or an array's bracket before the next of the symbols. */
static bool has_pointer(yk_token *token, const char *symbols) {
    for (const yk_token *end = yk_find(token, symbols); token != end; token = yk_after(token)) {
        if (is_star(token) || yk_is(token, "[") || (yk_is(token, "(") && is_star(token->next)))
            return true;
    }
    return false;
}

static void mark_arguments(yk_edits *edits, const yk_token *call) {
    const yk_token *function = call->name->uses;
    while (function && !(function->flags & YK_DEFINES))
        function = function->same;
    if (!function || !yk_is(function->next, "("))
        return;
    const yk_token *parameter = function->next;
    const yk_token *argument = call->next;
    while (yk_is_one_of(parameter, "(,") && yk_is_one_of(argument, "(,")) {
        if (has_pointer(parameter->next, ","))
            mark_value(edits, argument);
        parameter = yk_find(parameter->next, ",");
        argument = yk_find(argument->next, ",");
    }
}

/* A product may pass for a declaration: the mark leaves what is no pointer as it is. */
static bool is_declared_pointer(const yk_token *name) {
    const yk_token *star = name->previous;
    while (yk_has_word(star, YK_WORD_QUALIFIER))
        star = star->previous;
    if (yk_is(name->next, ")") && yk_is(star->previous, "("))
        return is_star(star) && yk_is(name->next->next, "[");
    return is_star(star) && yk_is_one_of(name->next, "=,;)") &&
           !yk_is_one_of(star->previous, ";{}=(");
}

void yk_find_pointers(yk_unit *unit) {
    for (const yk_token *token = unit->tokens + 1; token < yk_tokens_end(unit); token++) {
        if (yk_is_identifier(token) && is_declared_pointer(token))
            token->name->shapes |= YK_SHAPE_POINTER;
    }
}

static bool follows_pointer(const yk_token *equals) {
    const yk_token *name = equals->previous;
    while (yk_is(name, "]"))
        name = name->match->previous;
    if (name != equals->previous)
        return yk_is(name, ")") && is_star(name->match->next);
    return yk_has_shape(name, YK_SHAPE_POINTER);
}

static bool returns_pointer(const yk_unit *unit, const yk_token *statement) {
    const yk_definition *around = &unit->definitions[statement->definition];
    return around->function && has_pointer(around->first, "{");
}

void yk_rewrite_pointer(yk_edits *edits, yk_token *token) {
    if (!token->parent->kind && !yk_in_macro(token))
        return;
    if ((yk_is(token, "=") && follows_pointer(token)) ||
        (yk_is(token, "return") && returns_pointer(edits->unit, token)))
        mark_value(edits, token);
    if (yk_has_shape(token, YK_SHAPE_FUNCTION) && !yk_has_shape(token, YK_SHAPE_MACRO) &&
        yk_is(token->next, "(") && !yk_is_pasted(token))
        mark_arguments(edits, token);
}
