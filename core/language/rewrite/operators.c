/* Shifts, divisions and strides, which need no parser: a tag is put between the operands, and the
 * prelude overloads on it. In an #if the tag is 0, and changes nothing. */
#include "core/language/rewrite/rewrite.h"

#include <stdlib.h>

static bool has_small_count(const yk_token *shift) {
    const yk_token *count = shift->next;
    return count->kind == YK_TOKEN_NUMBER && strtoul(count->name->text, NULL, 0) < 32 &&
           count->next->kind && !yk_is_one_of(count->next, "+-*/%") && !yk_is_pasted(count) &&
           !yk_is_word(count->next);
}

static bool has_safe_divisor(const yk_token *division) {
    const yk_token *divisor = division->next;
    return divisor->kind == YK_TOKEN_NUMBER && strpbrk(divisor->name->text, "123456789.");
}

/* The step of a loop over a group's or a range's share: `; i += get_global_size(0))`. */
static bool is_stride(const yk_token *plus) {
    const yk_token *counter = plus->previous;
    const yk_token *size = plus->next;
    if (!yk_is(plus, "+=") || !yk_is_identifier(counter) ||
        !yk_is_one_of(counter->previous, ";,{}") || size->kind != YK_TOKEN_WORD ||
        !(yk_is(size, "get_global_size") || yk_is(size, "get_local_size")) ||
        !yk_is(size->next, "("))
        return false;
    const yk_token *after = yk_after(size->next);
    return yk_is_one_of(after, ";,)") && yk_is_plain_span(counter->previous, after);
}

void yk_rewrite_operator(yk_edits *edits, yk_token *token) {
    if (token->kind != YK_TOKEN_SYMBOL)
        return;
    if ((yk_is(token, "<<") || yk_is(token, ">>")) && !has_small_count(token))
        yk_insert_before(edits, token, "<< yk_shift");
    if ((yk_is(token, "<<=") || yk_is(token, ">>=")) && !has_small_count(token))
        yk_insert_after(edits, token, "yk::count_maker() =");
    if (is_stride(token))
        yk_insert_after(edits, token,
                        yk_arena_print(&edits->arena, "(yk::stride_for<decltype(%s)>)",
                                       yk_edited_text(edits, token->previous, token->previous)));
    if (has_safe_divisor(token) || yk_may_be_pasted(token))
        return;
    if (yk_is_one_of(token, "/%"))
        yk_insert_before(edits, token, "YK_DIVIDEND");
    if (yk_is(token, "/=") || yk_is(token, "%="))
        yk_insert_after(edits, token, "YK_DIVISOR");
}
