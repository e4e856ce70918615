/* `a < b ? c : d` with a vector as its condition, which C++ cannot overload. Where the condition
 * may be one, this calls a function that takes scalars too. Where that is missed, the build fails,
 * because a vector does not convert to bool. */
#include "core/language/rewrite/rewrite.h"

/* Remembers whether each name's latest declaration is of a vector. */
static void note_declaration(yk_token *name) {
    yk_token *before = name->previous;
    /* In `float4 a = x, b;` the type is at the start of the statement. */
    if (yk_is(before, ",") && yk_is(name->parent, "{") && yk_is_one_of(name->next, ",;=[")) {
        while (before->previous->kind && !yk_is_one_of(before->previous, ";{}"))
            before = yk_closes(before->previous) ? before->previous->match : before->previous;
        while (yk_has_word(before, YK_WORD_QUALIFIER))
            before = before->next;
    } else {
        while (yk_is(before, "*") || yk_has_word(before, YK_WORD_QUALIFIER))
            before = before->previous;
        before = yk_word_start(before);
    }
    const bool named_type = yk_has_shape(before, YK_SHAPE_TYPEDEF) ||
                            (yk_has_shape(before, YK_SHAPE_MACRO) && !yk_is(name->previous, "*"));
    if (yk_has_shape(before, YK_SHAPE_VECTOR) &&
        (named_type || !yk_has_shape(before, YK_SHAPE_MACRO)))
        name->name->shapes |= YK_SHAPE_VECTOR_VALUE;
    else if (named_type || yk_has_word(before, YK_WORD_SCALAR))
        name->name->shapes &= ~(uint32_t)YK_SHAPE_VECTOR_VALUE;
}

static bool gives_scalar(const yk_token *word) {
    return yk_is(word, "any") || yk_is(word, "all") || yk_is(word, "dot") ||
           yk_is(word, "length") || yk_is(word, "distance") || yk_is(word, "sizeof") ||
           (yk_has_shape(word, YK_SHAPE_FUNCTION) && !yk_has_shape(word, YK_SHAPE_VECTOR_VALUE));
}

static bool is_vector_value(const yk_token *word) {
    const bool built_in = yk_has_word(word, YK_WORD_BUILT_IN) && yk_is(word->next, "(") &&
                          strpbrk(word->name->text, "23468") && strpbrk(word->name->text, "_v");
    if (!built_in && !yk_has_shape(word, YK_SHAPE_VECTOR_VALUE | YK_SHAPE_VECTOR))
        return false;
    const yk_token *next = word->next;
    while (yk_is_one_of(next, "[(") && next->match->kind)
        next = next->match->next;
    const yk_name *member = next->next->name;
    return !yk_is(next, ".") || member->size > 2 || (member->size == 2 && member->text[0] != 's');
}

static bool may_be_vector(const yk_token *first, const yk_token *end) {
    for (const yk_token *token = first; token->kind && token < end; token = token->next) {
        if (yk_is(token, "["))
            token = token->match;
        else if (gives_scalar(token) && yk_is(token->next, "("))
            token = token->next->match;
        else if (is_vector_value(token))
            return true;
    }
    return false;
}

static yk_token *condition_start(yk_token *first) {
    for (;;) {
        yk_token *before = first->previous;
        const bool assigns =
            yk_has_word(before, YK_WORD_ASSIGNMENT) && strchr(before->name->text, '=');
        if (!before->kind || assigns || yk_is_one_of(before, "([{},;?:") ||
            (yk_has_word(before, YK_WORD_STATEMENT) && !yk_is(before, "sizeof")))
            return first;
        if (yk_closes(before)) {
            const yk_token *word = before->match->previous;
            if (!before->match->kind || (yk_has_word(word, YK_WORD_STATEMENT) &&
                                         !yk_is(word, "sizeof") && !yk_is(word, "return")))
                return first;
            before = before->match;
        }
        first = before;
    }
}

/* The `:` of this `?`, or what ends the operand after a `:`. */
static yk_token *operand_end(yk_token *start, const char *symbols) {
    yk_token *token = yk_find(start->next, symbols);
    for (unsigned open = 0; yk_is(token, "?") || (open && yk_is(token, ":"));
         token = yk_find(token->next, symbols))
        open += yk_is(token, "?") ? 1 : -1U;
    return token;
}

static void rewrite_question(yk_edits *edits, yk_token *question) {
    yk_token *first = condition_start(question);
    const bool vector = may_be_vector(first, question);
    if (first == question || !(yk_in_macro(question) || (vector && question->parent->kind)))
        return;
    yk_token *colon = operand_end(question, "?:;");
    if (!yk_is(colon, ":") || colon == question->next)
        return;
    yk_token *end = operand_end(colon, "?:;,");
    yk_token *last = colon;
    while (last->kind && yk_after(last) != end)
        last = yk_after(last);
    last = yk_opens(last) ? last->match : last;
    if (!yk_is_plain_span(first, last))
        return;
    /* A macro may also be used where only constants may, so its users decide. */
    edits->twin = !vector;
    yk_wrap(edits, first, last, "yk::choose(", "); })");
    yk_replace(edits, question, ", [&] { return (");
    yk_replace(edits, colon, "); }, [&] { return (");
    edits->twin = false;
}

void yk_rewrite_choice(yk_edits *edits, yk_token *token) {
    if (yk_is(token, "?"))
        rewrite_question(edits, token);
    if (token->kind != YK_TOKEN_WORD || !yk_is_identifier(token) || yk_is_pasted(token))
        return;
    if (!yk_has_shape(token, YK_SHAPE_MACRO))
        note_declaration(token);
    else if (yk_has_shape(token, YK_SHAPE_CHOOSES) && !yk_has_shape(token, YK_SHAPE_LOCAL) &&
             token->parent->kind && may_be_vector(token->next, yk_word_end(token)))
        yk_call_twin(edits, token);
}
