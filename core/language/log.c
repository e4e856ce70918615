/* Puts a C++ compiler's log in the terms of the user's source. */
#include "core/base/error.h"
#include "core/language/rewrite/rewrite.h"
#include "core/language/translate.h"

#include <stdlib.h>

/* Advice for a log that has both texts on one line. */
static const struct {
    const char *first, *second, *advice;
} advice[] = {
    {"bool", "vec<", "a vector is not a condition here; write select(b, a, c), any(c) or all(c)"},
    {"must have bool type", "",
     "a vector is not a condition here; write select(b, a, c), any(c) or all(c)"},
    {"member", "vec<", "write a swizzle out, as v.xy: it cannot be a macro or a macro's argument"},
    {"address of", "rvalue", "a compound literal has no address; declare a named variable"},
    {"must be an lvalue", "", "a compound literal has no address; declare a named variable"},
    {"designator", "", "give every value a designator, in the order of the members"},
    {"jump to", "", "put the declaration in braces, or before the jump"},
    {"cannot jump", "", "put the declaration in braces, or before the jump"},
    {"invalid conversion from", "*", "cast the pointer"},
    {"cannot initialize", "*", "cast the pointer"},
    {"a value of type", "*", "cast the pointer"},
    {"of type \"", "is incompatible with parameter", "cast the pointer"},
    {"cannot convert", "*'", "cast the pointer"},
    {"loses precision", "*", "cast the pointer to size_t first"},
    {"pack", "non-POD", "make the member's own struct packed too"},
    {"cannot bind packed field", "", "write the assignment out, as a = a + b"},
    {"non-void function", "", "end the function with a return statement"},
};

/* What the translation put in, and what to show instead. */
static const char *const translated[][2] = {
    {YK_RENAMED, ""},
    {"yk_twin_", ""},
    {"yk_body_", ""},
    {"yk::user::", ""},
    {"yk::vectors::", ""},
    {"yk::item, ", ""},
    {"yk::item yk_self,", ""},
    {"YK_DIVIDEND ", ""},
    {"YK_DIVISOR ", ""},
    {"<< yk_shift ", ""},
    {"YK_LITERAL ", ""},
    {"YK_CONVERTED ", ""},
    {"YK_FOLDED ", ""},
    {"YK_POINTEE_CONST", "const"},
    {"YK_LOCAL_STORAGE", "local"},
    {"yk::", ""},
};

/* NVRTC writes FILE(LINE): where the others write FILE:LINE:. Returns what follows that. */
static const char *write_place(const char *line, size_t size, FILE *out) {
    const char *close = memmem(line, size, "): ", 3);
    const char *open = close ? memrchr(line, '(', (size_t)(close - line)) : NULL;
    if (!open || *line == ' ' || open + 1 == close ||
        open + 1 + strspn(open + 1, "0123456789") != close)
        return line;
    fprintf(out, "%.*s:%.*s", (int)(open - line), line, (int)(close - open - 1), open + 1);
    return close + 1;
}

/* NVRTC ends a line about a template with "at line LINE of FILE", which may be the only place in
 * the user's text that it gives. */
static void write_use(const char *line, size_t size, FILE *out) {
    static const char before[] = " at line ";
    static const char between[] = " of ";
    const char *found = memmem(line, size, before, strlen(before));
    const char *number = found ? found + strlen(before) : line;
    const size_t digits = strspn(number, "0123456789");
    if (!found || !digits || strncmp(number + digits, between, strlen(between)) != 0)
        return;
    const char *file = number + digits + strlen(between);
    if (*file != '<')
        fprintf(out, "%.*s:%.*s: note: used here\n", (int)(line + size - file), file, (int)digits,
                number);
}

static void write_line(const char *line, size_t size, FILE *out) {
    for (const char *at = write_place(line, size, out); at < line + size;) {
        size_t i = 0;
        while (i < YK_COUNT(translated) &&
               strncmp(at, translated[i][0], strlen(translated[i][0])) != 0)
            i++;
        if (i == YK_COUNT(translated)) {
            fputc(*at++, out);
        } else {
            fputs(translated[i][1], out);
            at += strlen(translated[i][0]);
        }
    }
    fputc('\n', out);
    write_use(line, size, out);
}

static bool has(const char *line, size_t size, const char *text) {
    return memmem(line, size, text, strlen(text));
}

static void write_log(const char *log, FILE *out) {
    bool advised[YK_COUNT(advice)] = {false};
    for (const char *line = log; *line;) {
        const size_t size = strcspn(line, "\n");
        /* Notes on the prelude's own overloads and macros would bury the error. */
        if (size && !(has(line, size, "<prelude>") && has(line, size, "note:")))
            write_line(line, size, out);
        const bool fatal = has(line, size, "error") || has(line, size, "ignoring packed");
        for (size_t i = 0; i < YK_COUNT(advice) && fatal; i++) {
            if (!advised[i] && has(line, size, advice[i].first) &&
                has(line, size, advice[i].second)) {
                fprintf(out, "  advice: %s\n", advice[i].advice);
                advised[i] = true;
            }
        }
        line += size + (line[size] == '\n');
    }
}

bool yk_log_blames_pointer(const char *log) {
    static const char *const phrases[] = {"invalid conversion from 'const",
                                          "of type \"const",
                                          "discards qualifiers",
                                          "lose const",
                                          "of type 'const",
                                          "*'",
                                          "*\"",
                                          "(*)["};
    for (size_t i = 0; log && i < YK_COUNT(phrases); i++) {
        if (strstr(log, phrases[i]))
            return true;
    }
    return false;
}

yoke_status yk_unit_fail(const yk_unit *unit, const char *log) {
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    if (!out)
        return yk_out_of_memory();
    /* What follows from a refusal says nothing more. */
    const yk_refusal *first = NULL;
    for (const yk_refusal *refusal = unit->edits.refusals; refusal; refusal = refusal->next)
        first = strstr(log, refusal->marker) ? refusal : first;
    if (first)
        fprintf(out, "%s\n", first->message);
    else
        write_log(log, out);
    YK_TRY(yk_text_close(out, &text));
    yoke_fail(YOKE_ERROR_BUILD, "%.*s", (int)(size ? size - 1 : 0), text);
    free(text);
    return YOKE_ERROR_BUILD;
}
