/* Shifts and divisions, which need no parser: a tag is put between the operands, and the prelude
 * overloads on it. In an #if the tag is 0, and changes nothing. */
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

void yk_rewrite_operator(yk_edits *edits, yk_token *token) {
    if (token->kind != YK_TOKEN_SYMBOL)
        return;
    if ((yk_is(token, "<<") || yk_is(token, ">>")) && !has_small_count(token))
        yk_insert_before(edits, token, "<< yk_shift");
    if ((yk_is(token, "<<=") || yk_is(token, ">>=")) && !has_small_count(token))
        yk_insert_after(edits, token, "yk::count_maker() =");
    if (has_safe_divisor(token) || yk_may_be_pasted(token))
        return;
    if (yk_is_one_of(token, "/%"))
        yk_insert_before(edits, token, "YK_DIVIDEND");
    if (yk_is(token, "/=") || yk_is(token, "%="))
        yk_insert_after(edits, token, "YK_DIVISOR");
}
