/* Cutting one file's text into tokens. */
#ifndef YK_LEXER_H
#define YK_LEXER_H

#include "core/language/token.h"

typedef struct yk_lexer {
    char *text; /* A copy, without spliced line ends. */
    const char *at;
    size_t *splices; /* Where in it they were. */
    size_t splice_count, splice_capacity, splices_passed;
    uint32_t line;
    bool open_comment; /* The text ended inside one. */
} yk_lexer;

typedef struct yk_lexeme {
    yk_token_kind kind;
    const char *text;
    size_t size;
    uint32_t line;
    bool spaced;
    bool starts_line;
} yk_lexeme;

/* The caller clears the lexer, also after a failure. */
yoke_status yk_lexer_start(yk_lexer *lexer, const char *text);
yk_lexeme yk_lexer_next(yk_lexer *lexer);
void yk_lexer_clear(yk_lexer *lexer);

#endif
