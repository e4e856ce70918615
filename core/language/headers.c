/* Finds the headers of kernels, in the code and in macros. */
#include "core/base/array.h"
#include "core/base/error.h"
#include "core/language/outline.h"

static bool starts_header(const yk_token *token) {
    return yk_has_word(token, YK_WORD_KERNEL) ||
           (yk_has_shape(token, YK_SHAPE_HEADER) && !yk_has_word(token, YK_WORD_RESERVED));
}

/* Of a word in a header: whether the name is still to come. */
static bool is_specifier(yk_token *word) {
    if (yk_is_pasted(word) || yk_has_shape(word, YK_SHAPE_NAMED_HEADER))
        return false;
    if (yk_has_word(word, YK_WORD_RESERVED) || yk_has_shape(word, YK_SHAPE_NOTE))
        return true;
    const yk_token *next = yk_word_end(word)->next;
    return yk_is_word(next) && (yk_has_shape(word, YK_SHAPE_MACRO) || !yk_is_identifier(next));
}

uint32_t yk_mark_headers(yk_token *first, yk_token *last) {
    uint32_t shapes = 0;
    const bool in_macro = yk_in_macro(first);
    for (yk_token *token = first; token <= last; token++) {
        if (yk_in_macro(token) == in_macro)
            token->flags &= (uint16_t) ~(YK_SPECIFIER | YK_IN_HEADER);
    }
    for (yk_token *token = first; token <= last; token++) {
        if (yk_in_macro(token) != in_macro || !(token->flags & YK_LINKED) || !yk_is_word(token))
            continue;
        /* Both directions, since either neighbour may be in one of several branches. */
        if ((yk_word_start(token->previous)->flags & YK_SPECIFIER) ||
            yk_has_shape(token, YK_SHAPE_NAMED_HEADER))
            token->flags |= YK_IN_HEADER;
        if (!starts_header(token) && !(token->flags & YK_IN_HEADER))
            continue;
        yk_token *next = yk_word_end(token)->next;
        if (starts_header(token) || is_specifier(token)) {
            token->flags |= YK_SPECIFIER;
            next->flags |= yk_is_word(next) ? YK_IN_HEADER : 0;
        }
        if (!next->kind)
            shapes |= token->flags & YK_SPECIFIER ? YK_SHAPE_HEADER : YK_SHAPE_NAMED_HEADER;
    }
    return shapes;
}

static yoke_status add_header(yk_unit *unit, yk_token *name) {
    yk_header header = {.name = name, .name_end = yk_word_end(name)};
    header.parameters = header.name_end->next;
    if (!header.parameters->kind && yk_in_macro(name))
        return YOKE_SUCCESS; /* The macro's user has the rest. */
    header.after = yk_after(header.parameters);
    while (yk_has_word(header.after, YK_WORD_ATTRIBUTE) ||
           yk_has_shape(header.after, YK_SHAPE_NOTE))
        header.after = yk_word_end(header.after)->next;
    header.literal = !yk_in_macro(name) && !name->parent->kind && header.name_end == name &&
                     !yk_has_shape(name, YK_SHAPE_MACRO);
    if (yk_is(header.after, "{"))
        header.after->flags |= YK_KERNEL_BODY;
    YK_TRY(YK_RESERVE(unit->headers, unit->header_capacity, unit->header_count + 1));
    unit->headers[unit->header_count++] = header;
    return YOKE_SUCCESS;
}

yoke_status yk_find_headers(yk_unit *unit) {
    yk_mark_headers(unit->tokens, yk_tokens_end(unit) - 1);
    for (yk_token *token = unit->tokens + 1; token < yk_tokens_end(unit); token++) {
        if ((token->flags & (YK_IN_HEADER | YK_SPECIFIER)) == YK_IN_HEADER)
            YK_TRY(add_header(unit, token));
    }
    return YOKE_SUCCESS;
}
