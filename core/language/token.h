/* A source as tokens, not preprocessed.
 *
 * Tokens are linked into streams: one for the code, and one for each macro's body. In the code,
 * each branch of a condition follows the token before the #if and leads to the token after the
 * #endif, so that a walk from any token sees a text that the compiler could see. Streams end in a
 * token that is empty and leads to itself, so a walk needs no checks for NULL.
 */
#ifndef YK_TOKEN_H
#define YK_TOKEN_H

#include "core/language/names.h"

#include <string.h>

typedef enum yk_token_kind {
    YK_TOKEN_END,
    YK_TOKEN_WORD,
    YK_TOKEN_PARAMETER, /* A word that is a parameter of the macro around it. */
    YK_TOKEN_NUMBER,
    YK_TOKEN_STRING,
    YK_TOKEN_CHARACTER,
    YK_TOKEN_SYMBOL
} yk_token_kind;

typedef enum yk_token_flag {
    YK_SPACED = 1 << 0,
    YK_DIRECTIVE_START = 1 << 1,
    YK_IN_DIRECTIVE = 1 << 2,
    YK_LINKED = 1 << 3,      /* It is in a stream. */
    YK_DEFINES = 1 << 4,     /* It is a name that its definition defines. */
    YK_SPECIFIER = 1 << 5,   /* It is in a kernel's header, before the name. */
    YK_IN_HEADER = 1 << 6,   /* It follows such a token. */
    YK_KERNEL_BODY = 1 << 7, /* It opens one. */
    YK_SHARED_END = 1 << 8   /* A closing bracket that several branches open. */
} yk_token_flag;

typedef struct yk_token {
    yk_name *name;
    struct yk_token *previous, *next;
    struct yk_token *match;  /* A bracket's other end. */
    struct yk_token *parent; /* The opening bracket around it. */
    struct yk_token *same;   /* Another linked token with its name. */
    uint32_t file, line;
    uint32_t definition; /* The one that holds a linked token. */
    uint16_t flags;
    uint16_t conditions; /* How many are open. */
    yk_token_kind kind;
} yk_token;

static inline bool yk_is(const yk_token *token, const char *text) {
    return token->name->text[0] == text[0] && strcmp(token->name->text, text) == 0;
}

static inline bool yk_is_word(const yk_token *token) {
    return token->kind == YK_TOKEN_WORD || token->kind == YK_TOKEN_PARAMETER;
}

static inline bool yk_has_word(const yk_token *token, uint32_t words) {
    return token->kind != YK_TOKEN_PARAMETER && (token->name->words & words);
}

static inline bool yk_has_shape(const yk_token *token, uint32_t shapes) {
    return token->kind == YK_TOKEN_WORD && (token->name->shapes & shapes);
}

/* A word that the language does not reserve. */
static inline bool yk_is_identifier(const yk_token *token) {
    return yk_is_word(token) && !yk_has_word(token, YK_WORD_RESERVED);
}

static inline bool yk_is_attribute(const yk_token *token) {
    return yk_has_word(token, YK_WORD_ATTRIBUTE) || yk_has_shape(token, YK_SHAPE_ATTRIBUTE);
}

static inline bool yk_is_one_of(const yk_token *token, const char *symbols) {
    return token->kind == YK_TOKEN_SYMBOL && token->name->size == 1 &&
           strchr(symbols, token->name->text[0]);
}

static inline bool yk_opens(const yk_token *token) {
    return yk_is_one_of(token, "([{");
}

static inline bool yk_closes(const yk_token *token) {
    return yk_is_one_of(token, ")]}");
}

static inline bool yk_is_pasted(const yk_token *token) {
    return yk_is(token->previous, "##") || yk_is(token->next, "##");
}

/* The next token at the same depth of brackets. */
static inline yk_token *yk_after(const yk_token *token) {
    return yk_opens(token) ? token->match->next : token->next;
}

/* The last token of a word: past pasting, and past the arguments of a macro or an attribute. */
static inline yk_token *yk_word_end(yk_token *word) {
    while (yk_is(word->next, "##"))
        word = word->next->next;
    const bool called =
        yk_has_shape(word, YK_SHAPE_CALLED_MACRO) || yk_has_word(word, YK_WORD_ATTRIBUTE);
    return called && yk_is(word->next, "(") && word->next->match->kind ? word->next->match : word;
}

/* The reverse, from a word's last token. Any other token is its own start. */
static inline yk_token *yk_word_start(yk_token *end) {
    yk_token *word = yk_is(end, ")") ? end->match->previous : end;
    if (word != end && yk_word_end(word) != end)
        return end;
    while (yk_is(word->previous, "##"))
        word = word->previous->previous;
    return word;
}

/* The first token from here on, at this depth, that is one of the symbols, closes or ends. */
static inline yk_token *yk_find(yk_token *token, const char *symbols) {
    while (token->kind && !yk_is_one_of(token, symbols) && !yk_closes(token))
        token = yk_after(token);
    return token;
}

#endif
