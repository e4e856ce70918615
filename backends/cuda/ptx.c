/* The kernels of a PTX text. Only the heads of its entries are read; the driver compiles it. */
#include "backends/common/gpu/native.h"
#include "backends/cuda/native.h"
#include "core/base/ascii.h"
#include "core/base/error.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_PARAMETER_SIZE = 1 << 16 };

/* A token is a word, a directive with its dot, a string, or one other character. */
typedef struct scanner {
    const char *text;
    const char *token;
    size_t length; /* 0 at the end. */
} scanner;

static const char *skip_blanks_and_comments(const char *at) {
    for (;;) {
        at += strspn(at, " \t\r\n\f\v");
        if (at[0] == '/' && at[1] == '/') {
            at += strcspn(at, "\n");
        } else if (at[0] == '/' && at[1] == '*') {
            for (at += 2; *at && (at[0] != '*' || at[1] != '/');)
                at++;
            at += *at ? 2 : 0;
        } else {
            return at;
        }
    }
}

static bool in_word(char character) {
    return yk_is_letter_or_digit(character) || character == '_' || character == '$';
}

static void advance(scanner *scan) {
    const char *at = scan->token = skip_blanks_and_comments(scan->token + scan->length);
    if (*at == '"') {
        at += 1 + strcspn(at + 1, "\"\n");
        at += *at == '"';
    } else if (*at == '.' || *at == '%' || in_word(*at)) {
        while (in_word(*++at))
            continue;
    } else {
        at += *at != '\0';
    }
    scan->length = (size_t)(at - scan->token);
}

static bool is(const scanner *scan, const char *word) {
    return scan->length == strlen(word) && memcmp(scan->token, word, scan->length) == 0;
}

static bool take(scanner *scan, const char *word) {
    const bool found = is(scan, word);
    if (found)
        advance(scan);
    return found;
}

/* 0 if the token is no number. */
static size_t take_number(scanner *scan) {
    const size_t number = isdigit((unsigned char)*scan->token) ? strtoul(scan->token, NULL, 0) : 0;
    advance(scan);
    return YK_MIN(number, MAX_PARAMETER_SIZE);
}

static yoke_status refuse(const scanner *scan, const char *expected) {
    size_t line = 1;
    for (const char *at = scan->text; at < scan->token; at++)
        line += *at == '\n';
    return yoke_fail(YOKE_ERROR_BUILD, "line %zu: expected %s", line, expected);
}

/* The bytes of a type such as .u32; 0 for any other token. */
static uint32_t type_size(const scanner *scan) {
    if (scan->length < 3 || scan->length > 5 || scan->token[0] != '.' ||
        !strchr("bsuf", scan->token[1]) || !isdigit((unsigned char)scan->token[2]))
        return 0;
    return (uint32_t)strtoul(scan->token + 2, NULL, 10) / 8;
}

/* .param [.align N] TYPE [.ptr ...] NAME [[COUNT]] */
static yoke_status read_parameter(scanner *scan, yk_signature *signature) {
    yk_parameter parameter = {.kind = YK_PARAMETER_OPAQUE};
    if (!take(scan, ".param"))
        return refuse(scan, ".param");
    while (*scan->token == '.') {
        if (is(scan, ".f32") || is(scan, ".f64")) {
            parameter.kind = YK_PARAMETER_VALUE;
            parameter.type = is(scan, ".f32") ? YOKE_TYPE_FLOAT : YOKE_TYPE_DOUBLE;
        }
        parameter.size = YK_MAX(parameter.size, type_size(scan));
        take(scan, ".align");
        advance(scan);
    }
    advance(scan);
    if (take(scan, "[")) {
        parameter.size *= (uint32_t)take_number(scan);
        parameter.type = YOKE_TYPE_OTHER;
        if (!take(scan, "]"))
            return refuse(scan, "]");
    }
    if (!parameter.size)
        return refuse(scan, "a parameter that is a number, an address or an array of bytes");
    return yk_gpu_set_parameter(signature, signature->parameter_count, parameter);
}

static void read_required_group(scanner *scan, yk_signature *signature) {
    for (size_t d = 0; d < 3; d++) {
        const size_t size = d == 0 || take(scan, ",") ? take_number(scan) : 1;
        signature->required_group[d] = YK_MAX(size, 1);
    }
}

static yoke_status read_entry(scanner *scan, yk_image *image) {
    yk_signature *signature;
    YK_TRY(yk_gpu_add_kernel(image, &signature));
    if (!in_word(*scan->token) && *scan->token != '%')
        return refuse(scan, "the entry's name");
    signature->symbol = strndup(scan->token, scan->length);
    if (!signature->symbol)
        return yk_out_of_memory();
    advance(scan);
    if (take(scan, "(") && !take(scan, ")")) {
        do
            YK_TRY(read_parameter(scan, signature));
        while (take(scan, ","));
        if (!take(scan, ")"))
            return refuse(scan, ", or )");
    }
    while (scan->length && !is(scan, "{") && !is(scan, ";")) {
        if (take(scan, ".reqntid"))
            read_required_group(scan, signature);
        else
            advance(scan);
    }
    if (!is(scan, "{")) { /* Only a declaration. */
        image->signature_count--;
        free(signature->symbol);
        free(signature->parameters);
    }
    return scan->length ? YOKE_SUCCESS : refuse(scan, "the entry's body");
}

yoke_status yk_ptx_read(yk_image *image) {
    scanner scan = {.text = image->bytes, .token = image->bytes};
    advance(&scan);
    if (!is(&scan, ".version"))
        return refuse(&scan, ".version, with which PTX starts");
    while (scan.length) {
        if (take(&scan, ".entry"))
            YK_TRY(read_entry(&scan, image));
        else
            advance(&scan);
    }
    return YOKE_SUCCESS;
}
