/* Single words and literals that C++ reads otherwise than OpenCL C does. */
#include "core/language/rewrite/rewrite.h"

#include <stdlib.h>

/* Plain char is made signed, and it is the only signed byte type: overloads then agree. */
static void rewrite_char(yk_edits *edits, const yk_token *token) {
    const yk_token *sign = token->previous;
    if (!yk_is(sign, "signed") && !yk_is(sign, "unsigned"))
        sign = token->next;
    if (yk_is(sign, "signed"))
        yk_replace(edits, sign, "");
}

static void rewrite_sizeof(yk_edits *edits, const yk_token *open) {
    for (const yk_token *token = open->next; token->kind && token != open->match;
         token = token->next) {
        if (yk_has_word(token, YK_WORD_TEST) && (token->parent == open || yk_is(open->next, "("))) {
            yk_wrap(edits, open, open->match, "(yk::as_in_c(", "))");
            return;
        }
    }
}

static const char byte_length[] = "\" YK_HH \"";

/* Writes a conversion for vectors, such as %5.2v4hlf, as one for each element, since the prelude
 * passes the elements one by one. Returns what follows it. */
static const char *write_conversion(const char *percent, FILE *out) {
    const size_t head = 1 + strspn(percent + 1, "-+ #0123456789.");
    char *length = NULL;
    const long width = percent[head] == 'v' ? strtol(percent + head + 1, &length, 10) : 0;
    if (width < 2 || width > 16) {
        const bool bytes = strncmp(percent + head, "hh", 2) == 0;
        const int size = percent[1] == '%' ? 2 : (int)head;
        fprintf(out, "%.*s%s", size, percent, bytes ? byte_length : "");
        return percent + size + (bytes ? 2 : 0);
    }
    const char *type = length + strspn(length, "hl");
    const bool dropped =
        type == length || strncmp(length, "hl", 2) == 0 || !strchr("diouxX", *type);
    const char *kept = dropped ? "" : *length == 'l' ? "l" : length[1] == 'h' ? byte_length : "h";
    for (long i = 0; i < width; i++)
        fprintf(out, "%s%.*s%s%.1s", i ? "," : "", (int)head, percent, kept, type);
    return type + (*type != '\0');
}

static void rewrite_format(yk_edits *edits, const yk_token *token) {
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    for (const char *at = token->name->text; out && *at;) {
        if (*at == '%')
            at = write_conversion(at, out);
        else
            fputc(*at++, out);
    }
    const bool written = out && !ferror(out);
    edits->arena.failed |= !out || fclose(out) != 0 || !written || !text;
    if (text && strcmp(text, token->name->text) != 0)
        yk_replace(edits, token, yk_arena_print(&edits->arena, "%s", text));
    free(text);
}

static bool is_dropped_attribute(const yk_token *token) {
    const yk_token *name = token->next->next->next;
    return yk_has_word(token, YK_WORD_ATTRIBUTE) && yk_is(token->next->next, "(") &&
           (yk_is(name, "opencl_unroll_hint") || yk_is(name, "vec_type_hint") ||
            yk_is(name, "work_group_size_hint") || yk_is(name, "overloadable") ||
            yk_is(name, "always_inline")) &&
           yk_is(yk_find(name->next, ","), ")");
}

/* Some compilers would skip it, and leave a scalar or a private variable. */
static void refuse_attribute(yk_edits *edits, const yk_token *name) {
    const yk_token *attribute = name->parent->parent->previous;
    if (yk_has_word(attribute, YK_WORD_ATTRIBUTE))
        yk_refuse(edits, attribute,
                  "this attribute is Clang's own; write a type such as float4, or a space such as "
                  "local");
}

static bool may_be_pointed_to(yk_token *word) {
    while (yk_is_word(word))
        word = yk_word_end(word)->next;
    return yk_is_one_of(word, "*[") || !word->kind;
}

void yk_rewrite_word(yk_edits *edits, yk_token *token) {
    if (token->kind == YK_TOKEN_CHARACTER && !yk_is_pasted(token) && !yk_is(token->previous, "L"))
        yk_wrap(edits, token, token, "(+", ")"); /* Its type is int. */
    if (token->kind == YK_TOKEN_STRING && strchr(token->name->text, '%'))
        rewrite_format(edits, token);
    if (token->kind != YK_TOKEN_WORD || yk_is_pasted(token))
        return;
    if ((yk_is(token, "const") || yk_is(token, "__const") ||
         yk_has_word(token, YK_WORD_CONSTANT)) &&
        may_be_pointed_to(token))
        yk_replace(edits, token, "YK_POINTEE_CONST");
    if (yk_is(token, "char"))
        rewrite_char(edits, token);
    if (yk_is(token, "sizeof") && yk_is(token->next, "("))
        rewrite_sizeof(edits, token->next);
    if (yk_has_word(token, YK_WORD_QUALIFIER) && yk_is(token->previous, "["))
        yk_replace(edits, token, ""); /* float x[restrict] */
    if (is_dropped_attribute(token)) {
        for (const yk_token *part = token; part->kind && part <= token->next->match;
             part = part->next)
            yk_replace(edits, part, "");
    }
    if (yk_is(token, "ext_vector_type") || yk_is(token, "address_space"))
        refuse_attribute(edits, token);
    if ((token->name->traits & YK_TRAIT_IMAGES) && !token->name->definitions)
        yk_refuse(edits, token, "images and samplers are not supported; pass a global pointer");
}
