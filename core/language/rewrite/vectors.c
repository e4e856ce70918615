/* Vector literals and swizzles. */
#include "core/base/error.h"
#include "core/language/rewrite/rewrite.h"

#include <inttypes.h>

/* Whether a parenthesised list after this token would be the operand of a cast. */
static bool is_cast(yk_token *last) {
    return yk_ends_cast(last) || (yk_has_shape(yk_word_start(last), YK_SHAPE_CAST) &&
                                  yk_word_end(yk_word_start(last)) == last);
}

static bool may_be_vector_cast(yk_token *last) {
    bool vector = !yk_ends_cast(last);
    for (const yk_token *word = last->match; !vector && word->kind && word != last;
         word = word->next)
        vector = word->kind == YK_TOKEN_PARAMETER || yk_has_shape(word, YK_SHAPE_VECTOR) ||
                 (yk_is_identifier(word) && !yk_has_shape(word, YK_SHAPE_TYPEDEF | YK_SHAPE_MACRO));
    return vector;
}

static bool is_lone_word(const yk_token *word) {
    const yk_token *next = word->next;
    return yk_is_identifier(word) && !yk_is_pasted(word) && !yk_is_one_of(next, "([.") &&
           !yk_is(next, "->") && !yk_has_word(next, YK_WORD_ASSIGNMENT);
}

/* Whether a macro may put its own list after this cast to a vector, which is its argument. */
static bool may_be_applied(yk_token *last) {
    const yk_token *type = yk_word_start(yk_ends_cast(last) ? last->previous : last);
    const yk_token *first = yk_ends_cast(last) ? last->match : type;
    return yk_is_one_of(first->previous, "(,") && yk_is_one_of(last->next, ",)") &&
           yk_has_shape(type, YK_SHAPE_VECTOR) &&
           yk_has_shape(last->parent->previous, YK_SHAPE_APPLIES);
}

/* `(float4)(1, 2, 3, 4)` is a comma expression in C++. The prelude's macros count the operands once
 * they are expanded, and leave a single one alone. */
static void rewrite_cast(yk_edits *edits, yk_token *last) {
    yk_token *operand = last->next;
    if (yk_is(operand, "(") && operand->match->kind) {
        const yk_token *after = operand->match->next;
        const bool list = yk_is(yk_find(operand->next, ","), ",");
        /* `(real)(int)x` and `(real)(T){1}` have no such operand. */
        if (!list &&
            (yk_is_word(after) || yk_is_one_of(after, "({~!") || after->kind == YK_TOKEN_NUMBER))
            return;
        yk_wrap(edits, operand, operand->match, "YK_LITERAL", "");
        /* A swizzle may follow, also after the macro that this is in. */
        if (list && last->match->previous->kind != YK_TOKEN_PARAMETER)
            yk_wrap(edits, yk_ends_cast(last) ? last->match : yk_word_start(last), operand->match,
                    "(", ")");
    } else if ((operand->kind == YK_TOKEN_PARAMETER || yk_has_shape(operand, YK_SHAPE_MACRO)) &&
               yk_ends_cast(last) && may_be_vector_cast(last) &&
               !yk_has_shape(operand, YK_SHAPE_CAST)) {
        yk_wrap(edits, operand, yk_word_end(operand), "YK_OPERAND(", ")");
    } else if (is_lone_word(operand) && yk_ends_cast(last) &&
               yk_has_shape(yk_word_start(last->previous), YK_SHAPE_VECTOR)) {
        yk_wrap(edits, operand, operand, "yk::cast_word(", ")");
    } else if (may_be_applied(last)) {
        yk_insert_after(edits, last, "YK_LITERAL");
    }
}

const char *yk_swizzle_selector(yk_arena *arena, const yk_name *name) {
    static const char *const halves[] = {"lo", "hi", "even", "odd"};
    for (size_t i = 0; i < YK_COUNT(halves); i++) {
        if (strcmp(name->text, halves[i]) == 0)
            return yk_arena_print(arena, "yk::halves<%zu, %zu>()", i / 2, i % 2);
    }
    const bool numbered = (name->text[0] | 0x20) == 's';
    const char *digits = numbered ? "0123456789abcdef0123456789ABCDEF" : "xyzw";
    const char *lanes = name->text + numbered;
    const size_t count = strlen(lanes);
    if (!count || strspn(lanes, digits) != count || (count > 4 && count != 8 && count != 16))
        return NULL;
    uint64_t code = 0;
    for (size_t i = 0; i < count; i++)
        code |= (uint64_t)((strchr(digits, lanes[i]) - digits) % 16) << (4 * i);
    return yk_arena_print(arena, "yk::lanes<%zu, 0x%" PRIx64 "ul>()", count, code);
}

/* The vector types have these as plain members. */
static bool is_plain_member(const yk_name *name) {
    return name->size == 1 || (name->size == 2 && name->text[0] == 's');
}

static bool selects_member(const yk_token *token) {
    return yk_is(token, ".") || yk_is(token, "->");
}

bool yk_opens_members(const yk_token *brace) {
    yk_token *before = yk_word_start(brace->previous);
    while (yk_is_identifier(before) || yk_has_word(before, YK_WORD_ATTRIBUTE))
        before = yk_word_start(before->previous);
    return yk_is(brace, "{") && (yk_is(before, "struct") || yk_is(before, "union"));
}

void yk_find_members(yk_unit *unit) {
    for (yk_token *token = unit->tokens + 1; token < yk_tokens_end(unit); token++) {
        if (token->kind != YK_TOKEN_WORD || !(token->flags & YK_LINKED) ||
            selects_member(token->previous))
            continue;
        /* A macro's text or arguments may end up among members. */
        const bool argument = yk_has_shape(token->parent->previous, YK_SHAPE_CALLED_MACRO);
        const yk_token *around = argument ? token->parent->parent : token->parent;
        if (around->kind ? yk_opens_members(around) : argument || yk_in_macro(token))
            token->name->shapes |= YK_SHAPE_MEMBER;
    }
}

/* The first token of the postfix expression that ends with `last`; the end if there is none. */
static yk_token *postfix_start(yk_token *last) {
    for (;;) {
        if (yk_is_one_of(last, ")]")) {
            yk_token *open = last->match;
            yk_token *before = open->previous;
            const bool call = yk_is_identifier(before) || yk_is(before, "]") ||
                              yk_has_shape(yk_word_start(before), YK_SHAPE_CALLED_MACRO);
            const bool literal = yk_ends_cast(before) && yk_is(yk_find(open->next, ","), ",");
            if (yk_is(last, ")") && !call)
                return literal ? before->match : open;
            last = before;
        } else if (yk_is(last, "++") || yk_is(last, "--")) {
            last = last->previous;
        } else if (yk_is_word(last) &&
                   (selects_member(last->previous) || yk_is(last->previous, "##"))) {
            last = last->previous->previous;
        } else {
            return yk_is_word(last) ? last : last->match;
        }
    }
}

/* Whether the swizzle that ends with `last` may be assigned to. */
static bool may_be_written(yk_token *dot, yk_token *last) {
    const yk_token *before = postfix_start(dot->previous)->previous;
    if (yk_is(before, "++") || yk_is(before, "--"))
        return true;
    yk_token *next = last->next;
    while (selects_member(next) || (yk_is(next, ")") && !yk_is_word(next->match->previous)))
        next = selects_member(next) ? next->next->next : next->next;
    if (yk_is_one_of(next, ",)"))
        return yk_has_shape((yk_is(next, ")") ? next->match : next->parent)->previous,
                            YK_SHAPE_ASSIGNS);
    return !next->kind || yk_has_word(next, YK_WORD_ASSIGNMENT);
}

/* Whether a member is taken of a swizzle's result, through any parentheses. */
static bool follows_swizzle(yk_arena *arena, const yk_token *dot) {
    const yk_token *last = dot->previous;
    while (yk_is(last, ")") && !yk_is_word(last->match->previous))
        last = last->previous;
    return last->kind == YK_TOKEN_WORD && selects_member(last->previous) &&
           !is_plain_member(last->name) && yk_swizzle_selector(arena, last->name);
}

static bool rewrite_swizzle(yk_edits *edits, yk_token *name) {
    yk_token *dot = name->previous;
    if (yk_is_pasted(name) || yk_has_shape(name, YK_SHAPE_MACRO) ||
        yk_is_one_of(dot->previous, "{,") || !dot->previous->kind ||
        (is_plain_member(name->name) && !follows_swizzle(&edits->arena, dot)))
        return false;
    const char *selector = yk_swizzle_selector(&edits->arena, name->name);
    const bool written = may_be_written(dot, name);
    if (!selector || (is_plain_member(name->name) && !written))
        return false;
    if (!yk_has_shape(name, YK_SHAPE_MEMBER)) {
        yk_replace(edits, name,
                   yk_arena_print(&edits->arena, "yk_%s(%s)", written ? "at" : "get", selector));
        return true;
    }
    /* Only the compiler knows whether this is a struct, so a function overloads on that. */
    name->name->shapes |= YK_SHAPE_ACCESSOR;
    yk_wrap(edits, postfix_start(dot->previous), name,
            yk_arena_print(&edits->arena, "yk_%s_%s(%s", written ? "at" : "get", name->name->text,
                           yk_is(dot, "->") ? "*" : ""),
            ")");
    yk_replace(edits, dot, "");
    yk_replace(edits, name, "");
    return true;
}

bool yk_rewrite_vector(yk_edits *edits, yk_token *token) {
    if (token->kind == YK_TOKEN_WORD && selects_member(token->previous))
        return rewrite_swizzle(edits, token);
    if (is_cast(token))
        rewrite_cast(edits, token);
    return false;
}
