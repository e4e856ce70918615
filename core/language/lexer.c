#include "core/language/lexer.h"

#include "core/base/array.h"
#include "core/base/error.h"
#include "core/base/file.h"

#include <stdlib.h>

static size_t line_end_size(const char *at) {
    if (*at == '\r')
        return at[1] == '\n' ? 2 : 1;
    return *at == '\n';
}

yoke_status yk_lexer_start(yk_lexer *lexer, const char *text) {
    *lexer = (yk_lexer){.line = 1, .text = malloc(strlen(text) + 1)};
    if (!lexer->text)
        return yk_out_of_memory();
    size_t size = 0;
    for (const char *at = yk_skip_byte_order_mark(text); *at;) {
        /* Compilers forgive blanks after the backslash. */
        const char *end = *at == '\\' ? at + 1 + strspn(at + 1, " \t") : at;
        if (!line_end_size(end)) {
            lexer->text[size++] = *at++;
            continue;
        }
        if (*at == '\\') {
            YK_TRY(YK_RESERVE(lexer->splices, lexer->splice_capacity, lexer->splice_count + 1));
            lexer->splices[lexer->splice_count++] = size;
        } else {
            lexer->text[size++] = '\n';
        }
        at = end + line_end_size(end);
    }
    lexer->text[size] = '\0';
    lexer->at = lexer->text;
    return YOKE_SUCCESS;
}

void yk_lexer_clear(yk_lexer *lexer) {
    free(lexer->text);
    free(lexer->splices);
}

static void skip_comment(yk_lexer *lexer) {
    const char *end = strstr(lexer->at + 2, "*/");
    lexer->open_comment = !end;
    if (!end) {
        lexer->at += strlen(lexer->at);
        return;
    }
    for (; lexer->at < end + 2; lexer->at++)
        lexer->line += *lexer->at == '\n';
}

/* Text that was copied from a web page has them, and OpenCL compilers forgive it. */
static bool is_no_break_space(const char *at) {
    return at[0] == '\xC2' && at[1] == '\xA0';
}

/* Returns whether a line ended. */
static bool skip_space(yk_lexer *lexer) {
    bool ended = false;
    for (;;) {
        lexer->at += strspn(lexer->at, " \t\v\f");
        if (*lexer->at == '\n') {
            ended = true;
            lexer->line++;
            lexer->at++;
        } else if (is_no_break_space(lexer->at)) {
            lexer->at += 2;
        } else if (strncmp(lexer->at, "//", 2) == 0) {
            lexer->at += strcspn(lexer->at, "\n");
        } else if (strncmp(lexer->at, "/*", 2) == 0) {
            skip_comment(lexer);
        } else {
            return ended;
        }
    }
}

static bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static bool is_letter(char c) {
    return ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || c == '_' || c == '$' || (c & 0x80);
}

static bool continues_word(const char *at) {
    return (is_letter(*at) || is_digit(*at)) && !is_no_break_space(at);
}

static size_t number_size(const char *text) {
    size_t size = 1;
    while (continues_word(text + size) || text[size] == '.' ||
           ((text[size] == '+' || text[size] == '-') && strchr("eEpP", text[size - 1])))
        size++;
    return size;
}

/* One that is not closed, as in the prose of an #error, takes the rest of its line. */
static size_t quoted_size(const char *text) {
    size_t size = 1;
    while (text[size] && text[size] != '\n' && text[size] != text[0])
        size += text[size] == '\\' && text[size + 1] && text[size + 1] != '\n' ? 2 : 1;
    return size + (text[size] == text[0]);
}

static size_t symbol_size(const char *text) {
    static const char *const longer[] = {"<<=", ">>=", "...", "->", "++", "--", "<<", ">>",
                                         "<=",  ">=",  "==",  "!=", "&&", "||", "+=", "-=",
                                         "*=",  "/=",  "%=",  "&=", "|=", "^=", "##"};
    for (size_t i = 0; i < YK_COUNT(longer); i++) {
        if (*text == *longer[i] && strncmp(text, longer[i], strlen(longer[i])) == 0)
            return strlen(longer[i]);
    }
    return 1;
}

yk_lexeme yk_lexer_next(yk_lexer *lexer) {
    const char *before = lexer->at;
    const bool starts_line = skip_space(lexer) || before == lexer->text;
    const char *text = lexer->at;
    while (lexer->splices_passed < lexer->splice_count &&
           lexer->text + lexer->splices[lexer->splices_passed] <= text) {
        lexer->splices_passed++;
        lexer->line++;
    }
    yk_lexeme lexeme = {YK_TOKEN_END, text, 0, lexer->line, text != before, starts_line || !*text};
    if (is_letter(*text)) {
        lexeme.kind = YK_TOKEN_WORD;
        while (continues_word(text + lexeme.size))
            lexeme.size++;
    } else if (is_digit(*text) || (*text == '.' && is_digit(text[1]))) {
        lexeme.kind = YK_TOKEN_NUMBER;
        lexeme.size = number_size(text);
    } else if (*text == '"' || *text == '\'') {
        lexeme.kind = *text == '"' ? YK_TOKEN_STRING : YK_TOKEN_CHARACTER;
        lexeme.size = quoted_size(text);
    } else if (*text) {
        lexeme.kind = YK_TOKEN_SYMBOL;
        lexeme.size = symbol_size(text);
    }
    lexer->at += lexeme.size;
    return lexeme;
}
