/* Types that convert freely in C and not in C++, and types that C puts at file scope. */
#include "core/language/rewrite/rewrite.h"

static bool is_pointee_qualifier(const yk_token *token) {
    return yk_is(token, "const") || yk_is(token, "volatile") ||
           yk_has_word(token, YK_WORD_CONSTANT) || yk_has_shape(token, YK_SHAPE_CONSTANT);
}

/* `void *` becomes a class that converts to and from every pointer. */
static void rewrite_void(yk_edits *edits, yk_token *type) {
    yk_token *star = type->next;
    while (yk_has_word(star, YK_WORD_QUALIFIER))
        star = star->next;
    if (!yk_is(star, "*"))
        return;
    yk_token *first = yk_specifiers_start(type);
    if (yk_is(first->previous, "(") && yk_is(star->next, ")") && yk_is(star->next->next, "0")) {
        yk_remove(edits, first->previous, star->next);
        yk_replace(edits, star->next->next, "nullptr");
        return;
    }
    for (const yk_token *word = first; word->kind && word != star; word = word->next) {
        if (is_pointee_qualifier(word))
            yk_replace(edits, word, "");
    }
    yk_replace(edits, type, "yk::any_pointer");
    while (yk_is(star, "*")) {
        yk_replace(edits, star, "");
        for (const yk_token *word = star->next; yk_has_word(word, YK_WORD_QUALIFIER);
             word = word->next) {
            if (strstr(word->name->text, "restrict"))
                yk_replace(edits, word, "");
        }
        yk_token *end = yk_find(star, ",;{");
        if (!yk_is(end, ","))
            break;
        star = end->next;
    }
}

/* Moves a type that is defined among a struct's members to before that struct. */
static bool hoist(yk_edits *edits, yk_token *keyword, const yk_token *close) {
    const yk_token *outermost = keyword->parent;
    if (!yk_opens_members(outermost) || !yk_is_plain_span(keyword, close))
        return false;
    while (yk_opens_members(outermost->parent))
        outermost = outermost->parent;
    const char *text = yk_edited_text(edits, keyword, close);
    /* After those that have moved there already. */
    yk_token *first = yk_specifiers_start(yk_word_start(outermost->previous));
    const char *before = yk_edited_text(edits, first, first);
    yk_remove(edits, first, first);
    yk_remove(edits, keyword, close);
    const size_t kept = strrchr(before, ';') ? (size_t)(strrchr(before, ';') - before) + 1 : 0;
    yk_replace(edits, first,
               yk_arena_print(&edits->arena, "%.*s%s;%s", (int)kept, before, text, before + kept));
    return true;
}

/* A variable of an enumerated type is an int. */
static void rewrite_enum_definition(yk_edits *edits, yk_token *keyword, const yk_token *close) {
    if (hoist(edits, keyword, close)) {
        yk_replace(edits, close, yk_is(close->next, ";") ? "" : "int");
        return;
    }
    if (yk_is(close->next, ";") || !close->next->kind || yk_is(keyword->parent, "("))
        return;
    const yk_token *first = yk_specifiers_start(keyword);
    const char *specifiers = yk_edited_text(edits, first, keyword - 1);
    yk_remove(edits, first, keyword - 1);
    yk_insert_after(edits, close, yk_arena_print(&edits->arena, "; %s int", specifiers));
}

static bool can_move_attribute(const yk_token *close, yk_token *word) {
    return !(close->flags & YK_SHARED_END) && yk_is_plain_span(close, yk_word_end(word));
}

/* NVRTC ignores `packed` and `aligned` after the members, so they go before the tag. */
static void move_attributes(yk_edits *edits, const yk_token *close) {
    yk_token *keyword = close->match;
    while (!yk_has_word(keyword, YK_WORD_TAG))
        keyword = yk_word_start(keyword->previous);
    for (yk_token *word = close->next; yk_is_attribute(word) && can_move_attribute(close, word);
         word = yk_word_end(word)->next) {
        yk_insert_after(edits, keyword, yk_edited_text(edits, word, yk_word_end(word)));
        yk_remove(edits, word, yk_word_end(word));
    }
}

static void refuse_if_left_behind(yk_edits *edits, yk_token *attribute) {
    yk_token *close = yk_word_start(attribute->previous);
    while (yk_is_attribute(close))
        close = yk_word_start(close->previous);
    if (yk_is(close, "}") &&
        (yk_is(close->match->previous, "enum") || yk_is(close->match->previous->previous, "enum")))
        yk_refuse(edits, attribute, "an enum is always an int; write a type such as uchar");
    if (yk_is(close, "}") && yk_opens_members(close->match) &&
        !can_move_attribute(close, attribute))
        yk_refuse(edits, attribute, "write this attribute right after `struct` or `union`");
}

/* At its closing brace, so that a type within it has moved already. */
static void rewrite_definition(yk_edits *edits, const yk_token *close) {
    yk_token *tag = yk_word_start(close->match->previous);
    yk_token *keyword = yk_is_identifier(tag) ? tag->previous : tag;
    const bool tagged = keyword != tag && yk_has_word(keyword, YK_WORD_TAG);
    const char *name = tagged ? yk_edited_text(edits, keyword, close->match->previous) : "";
    if (yk_opens_members(close->match))
        move_attributes(edits, close);
    if (yk_is(keyword, "enum"))
        rewrite_enum_definition(edits, keyword, close);
    else if (tagged && hoist(edits, keyword, close))
        yk_replace(edits, close, yk_is(close->next, ";") ? "" : name);
}

void yk_rewrite_type(yk_edits *edits, yk_token *token) {
    if (yk_is(token, "void"))
        rewrite_void(edits, token);
    if (yk_is(token, "}"))
        rewrite_definition(edits, token);
    if (yk_is_attribute(token))
        refuse_if_left_behind(edits, token);
    if (yk_is(token, "enum") && yk_is_identifier(token->next) &&
        !yk_is(yk_word_end(token->next)->next, "{")) {
        yk_remove(edits, token, yk_word_end(token->next));
        yk_replace(edits, token, "int");
    }
}
