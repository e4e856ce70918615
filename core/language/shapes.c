/* Finds what each macro and typedef may stand for, without expanding any. */
#include "core/base/error.h"
#include "core/language/outline.h"

enum {
    MAX_PASTED_NAME = 128,
    /* A macro has these if any word of its body does. */
    INHERITED = YK_SHAPE_VECTOR | YK_SHAPE_NOTE | YK_SHAPE_PASTES | YK_SHAPE_ASSIGNS |
                YK_SHAPE_BRACES | YK_SHAPE_LOCAL_POINTER | YK_SHAPE_APPLIES
};

static bool only_words_follow(yk_token *word) {
    while (yk_is_word(word))
        word = yk_word_end(word)->next;
    return !word->kind;
}

static uint32_t shapes_from(yk_token *token) {
    uint32_t shapes = token->kind == YK_TOKEN_WORD ? token->name->shapes & INHERITED : 0;
    if (yk_is(token, "##"))
        shapes |= YK_SHAPE_PASTES | YK_SHAPE_VECTOR;
    if (yk_is(token, "{"))
        shapes |= YK_SHAPE_BRACES;
    if (token->kind == YK_TOKEN_PARAMETER && yk_is(token->next, "(") &&
        yk_is(yk_find(token->next->next, ","), ","))
        shapes |= YK_SHAPE_APPLIES;
    if (yk_is(token, "?"))
        shapes |= YK_SHAPE_CHOOSES;
    if (yk_has_word(token, YK_WORD_ASSIGNMENT))
        shapes |= YK_SHAPE_ASSIGNS;
    if (yk_has_word(token, YK_WORD_LOCAL) || yk_has_shape(token, YK_SHAPE_LOCAL)) {
        const yk_local_use use = yk_local_use_of(token);
        shapes |= use == YK_LOCAL_OPEN ? YK_SHAPE_LOCAL : 0;
        shapes |= use == YK_LOCAL_POINTEE ? YK_SHAPE_LOCAL_POINTER : 0;
    }
    if ((yk_has_word(token, YK_WORD_CONSTANT) || yk_has_shape(token, YK_SHAPE_CONSTANT)) &&
        only_words_follow(token))
        shapes |= YK_SHAPE_CONSTANT;
    return shapes;
}

static bool only_attributes_follow(yk_token *word) {
    while (yk_is_attribute(word))
        word = yk_word_end(word)->next;
    return !word->kind;
}

static uint32_t macro_shapes(const yk_definition *macro) {
    if (!macro->body->kind)
        return 0;
    uint32_t shapes = yk_mark_headers(macro->body, macro->last);
    for (yk_token *token = macro->body; token->kind; token = token->next)
        shapes |= shapes_from(token);
    if (only_attributes_follow(macro->body))
        shapes |= YK_SHAPE_ATTRIBUTE;
    const yk_token *last = yk_word_start(macro->last);
    if (yk_ends_cast(macro->last) || yk_has_shape(last, YK_SHAPE_CAST))
        shapes |= YK_SHAPE_CAST;
    if (yk_is(last, "*") || yk_has_shape(last, YK_SHAPE_STAR))
        shapes |= YK_SHAPE_STAR;
    if ((last->kind == YK_TOKEN_SYMBOL && !yk_closes(last)) || yk_is(last, "return") ||
        yk_has_shape(last, YK_SHAPE_OPERATOR))
        shapes |= YK_SHAPE_OPERATOR;
    /* One that holds a whole kernel keeps that kernel's attributes to itself. */
    if ((shapes & YK_SHAPE_BRACES) && !(shapes & (YK_SHAPE_HEADER | YK_SHAPE_NAMED_HEADER)))
        shapes &= ~(uint32_t)YK_SHAPE_NOTE;
    return shapes;
}

static bool gain(yk_name *name, uint32_t shapes) {
    const bool changed = (name->shapes | shapes) != name->shapes;
    name->shapes |= shapes;
    return changed;
}

/* Gives shapes to the names that a typedef declares: the last word of each declarator. */
static bool shape_typedef(yk_token *keyword) {
    uint32_t shapes = YK_SHAPE_TYPEDEF;
    yk_token *name = NULL;
    bool changed = false;
    for (yk_token *token = yk_specifiers_start(keyword);; token = yk_after(token)) {
        const bool last = !token->kind || yk_is(token, ";") || yk_closes(token);
        if (name && (last || yk_is(token, ","))) {
            changed |= name->kind == YK_TOKEN_WORD && gain(name->name, shapes);
            name = NULL;
        }
        if (last)
            return changed;
        if (yk_has_shape(token, YK_SHAPE_VECTOR))
            shapes |= YK_SHAPE_VECTOR;
        if ((yk_has_word(token, YK_WORD_LOCAL) || yk_has_shape(token, YK_SHAPE_LOCAL)) &&
            yk_local_use_of(token) == YK_LOCAL_TYPE)
            shapes |= YK_SHAPE_LOCAL;
        if (yk_is_identifier(token) && !yk_is_pasted(token))
            name = token;
    }
}

static bool shape_once(yk_unit *unit, const yk_name *keyword) {
    bool changed = false;
    for (size_t i = 0; i < unit->definition_count; i++) {
        const yk_definition *macro = &unit->definitions[i];
        /* The language's own words are defined only for other compilers, under a condition. */
        if (!yk_has_word(macro->macro, YK_WORD_RESERVED))
            changed |= gain(macro->macro->name, macro_shapes(macro));
    }
    for (yk_token *token = keyword->uses; token; token = token->same)
        changed |= shape_typedef(token);
    return changed;
}

/* What `##` joins comes from beside it, from a macro's arguments or from an end of a macro. */
static void mark_pieces(yk_unit *unit) {
    for (yk_token *token = unit->tokens + 1; token < yk_tokens_end(unit); token++) {
        if (!(token->flags & YK_LINKED) || token->kind == YK_TOKEN_PARAMETER)
            continue;
        if (yk_is(token, "##"))
            unit->paste = token->name;
        if (yk_is_pasted(token) || yk_has_shape(token->parent->previous, YK_SHAPE_MACRO) ||
            token->parent->previous->kind == YK_TOKEN_PARAMETER ||
            (yk_in_macro(token) && (!token->previous->kind || !token->next->kind)))
            token->name->shapes |= YK_SHAPE_PIECE;
    }
}

bool yk_is_spellable(const yk_unit *unit, const char *text, size_t size) {
    if (!unit->paste || size > MAX_PASTED_NAME)
        return unit->paste;
    bool reached[MAX_PASTED_NAME + 1] = {true};
    for (size_t from = 0; from < size; from++) {
        for (size_t to = from + 1; reached[from] && to <= size && to - from < size; to++) {
            const yk_name *piece = yk_name_find(&unit->names, text + from, to - from);
            reached[to] |= piece && (piece->shapes & YK_SHAPE_PIECE);
        }
    }
    return reached[size];
}

yoke_status yk_find_shapes(yk_unit *unit) {
    mark_pieces(unit);
    const yk_name *keyword = yk_name_find(&unit->names, "typedef", strlen("typedef"));
    for (int round = 0; round < YK_UNIT_MAX_NESTING; round++) {
        if (!shape_once(unit, keyword))
            return YOKE_SUCCESS;
    }
    return yoke_fail(YOKE_ERROR_LIMIT, "macros or typedefs are nested more than %d deep",
                     YK_UNIT_MAX_NESTING);
}
