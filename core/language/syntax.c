/* Questions about the syntax around a token that several passes ask. */
#include "core/language/outline.h"

bool yk_opens_body(const yk_token *brace) {
    yk_token *before = brace->previous;
    while (yk_has_word(yk_word_start(before), YK_WORD_ATTRIBUTE))
        before = yk_word_start(before)->previous;
    if (!yk_is(brace, "{") || !yk_is(before, ")"))
        return false;
    const yk_token *word = before->match->previous;
    /* In `struct NAME(x) {` the macro makes a tag. */
    return (yk_is_word(word) && !yk_is(word, "return") &&
            !yk_has_word(word->previous, YK_WORD_TAG)) ||
           (yk_is(word, ")") && yk_has_shape(word->match->previous, YK_SHAPE_CALLED_MACRO));
}

bool yk_ends_cast(const yk_token *close) {
    if (!yk_is(close, ")") || !close->match->kind)
        return false;
    yk_token *before = close->match->previous;
    const bool after_operator =
        yk_has_shape(before, YK_SHAPE_OPERATOR) && !yk_has_shape(before, YK_SHAPE_CALLED_MACRO);
    if (yk_is_word(before) && !after_operator && !yk_is(before, "return") &&
        !yk_is(before, "else") && !yk_is(before, "do") && !yk_has_shape(before, YK_SHAPE_CAST) &&
        !(before->kind == YK_TOKEN_PARAMETER && yk_is(close->next, "(")))
        return false;
    if (yk_is(close->match->next, "__typeof__"))
        return yk_is(close->previous, ")");
    bool named = false;
    for (yk_token *word = close->match->next; word->kind && word != close;
         word = yk_word_end(word)->next) {
        if (!yk_is_word(word))
            return false;
        if (yk_has_shape(word, YK_SHAPE_FUNCTION) ||
            (yk_has_word(word, YK_WORD_BUILT_IN) && !yk_has_shape(word, YK_SHAPE_VECTOR) &&
             !yk_is_pasted(word)))
            return false;
        named |= yk_is_identifier(word) || yk_is_pasted(word);
    }
    return named;
}

yk_token *yk_specifiers_start(yk_token *word) {
    for (;;) {
        yk_token *before = yk_word_start(word->previous);
        if (!yk_is_word(before) || yk_has_word(before, YK_WORD_STATEMENT))
            return word;
        word = before;
    }
}

static bool is_star(const yk_token *token) {
    return yk_is(token, "*") || yk_has_shape(token, YK_SHAPE_STAR);
}

static bool has_typedef(yk_token *word) {
    for (word = yk_specifiers_start(word); yk_is_word(word); word = yk_word_end(word)->next) {
        if (yk_is(word, "typedef"))
            return true;
    }
    return false;
}

/* Whether the declarator, or the specifiers before it, make a pointer. */
static bool declares_pointer(yk_token *token) {
    for (; token->kind && !yk_is_one_of(token, ",;=[)"); token = yk_after(token)) {
        if (is_star(token) || (yk_is(token, "(") && is_star(token->next)))
            return true;
        if (yk_is_word(token))
            token = yk_word_end(token);
    }
    /* A local variable cannot be initialised, so a macro must have made this a pointer. */
    return yk_is(token, "=");
}

yk_local_use yk_local_use_of(yk_token *word) {
    yk_token *first = yk_word_end(word)->next;
    const bool pointer = declares_pointer(first);
    yk_token *end = yk_find(first, ";");
    if (yk_is(word->parent, "(") && !yk_is(end, ";")) {
        const bool argument = yk_has_shape(word->parent->previous, YK_SHAPE_CALLED_MACRO);
        return argument && !pointer ? YK_LOCAL_ARGUMENT : YK_LOCAL_POINTEE;
    }
    if (has_typedef(word))
        return pointer ? YK_LOCAL_POINTEE : YK_LOCAL_TYPE;
    if (!end->kind && yk_in_macro(word))
        return pointer ? YK_LOCAL_POINTEE : YK_LOCAL_OPEN;
    if (!word->parent->kind && !yk_in_macro(word) && pointer)
        return YK_LOCAL_POINTEE; /* A function's result. */
    for (yk_token *comma = yk_find(first, ",;"); yk_is(comma, ",");
         comma = yk_find(comma->next, ",;")) {
        if (declares_pointer(comma->next) != pointer)
            return YK_LOCAL_MIXED;
    }
    return pointer ? YK_LOCAL_POINTEE : YK_LOCAL_VARIABLE;
}
