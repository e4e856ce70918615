/* Vulkan has no printf, so a kernel leaves its format and its values, and the host prints them. */
#include "backends/vulkan/vulkan.h"

#include <string.h>

enum { LONGEST_CONVERSION = 30 };

typedef struct item {
    yk_glsl_item kind;
    const char *text;
    uint64_t bits;
} item;

typedef struct reader {
    const uint32_t *next, *end;
} reader;

/* What is no whole item ends the report. */
static item read_item(reader *from) {
    item found = {.kind = from->next < from->end ? *from->next++ : YK_GLSL_END};
    found.text = (const char *)from->next;
    const size_t left = (size_t)(from->end - from->next);
    if (found.kind == YK_GLSL_END)
        return found;
    const size_t words = found.kind == YK_GLSL_TEXT ? strnlen(found.text, 4 * left) / 4 + 1 : 2;
    if (words > left) {
        from->next = from->end;
        return (item){.kind = YK_GLSL_END};
    }
    if (found.kind != YK_GLSL_TEXT)
        memcpy(&found.bits, from->next, sizeof found.bits);
    from->next += words;
    return found;
}

static double real_of(item value) {
    const union {
        uint64_t bits;
        float narrow;
        double wide;
    } as = {value.bits};
    return value.kind == YK_GLSL_FLOAT ? as.narrow : as.wide;
}

/* The length of the conversion that starts at a percent sign; 0 if it is none of OpenCL's. */
static size_t conversion_length(const char *start) {
    const char *end = start + 1 + strspn(start + 1, "-+ #0123456789.");
    const char *letters = "diouxXcfFeEgGaAsp%";
    const size_t modifiers = strspn(end, *end == 'h' ? "h" : "l");
    if (modifiers)
        letters = *end == 'l' && modifiers == 1 ? "diouxXfFeEgGaA" : "diouxX";
    end += modifiers;
    const bool known = modifiers <= 2 && *end && strchr(letters, *end);
    return known && end - start < LONGEST_CONVERSION ? (size_t)(end - start) + 1 : 0;
}

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wformat-nonliteral"
static void convert(const char *start, size_t length, item value, FILE *out) {
    char conversion[LONGEST_CONVERSION + 1] = "";
    memcpy(conversion, start, length);
    const char letter = conversion[length - 1];
    if (letter == 's')
        fprintf(out, conversion, value.kind == YK_GLSL_TEXT ? value.text : "(null)");
    else if (letter == 'p')
        fprintf(out, conversion, (void *)(uintptr_t)value.bits);
    else if (strchr("fFeEgGaA", letter))
        fprintf(out, conversion, real_of(value));
    else if (strchr(conversion, 'l'))
        fprintf(out, conversion, (long long)value.bits);
    else
        fprintf(out, conversion, (int)value.bits);
}
#pragma GCC diagnostic pop

static void print_call(const char *format, reader *from, FILE *out) {
    item value = read_item(from);
    while (*format) {
        const size_t length = *format == '%' ? conversion_length(format) : 0;
        if (!length || format[length - 1] == '%') {
            fputc(*format, out);
        } else if (value.kind != YK_GLSL_END) {
            convert(format, length, value, out);
            value = read_item(from);
        }
        format += YK_MAX(length, 1U);
    }
    while (value.kind != YK_GLSL_END)
        value = read_item(from);
}

void yk_vulkan_print(const uint32_t *words, size_t count, FILE *out) {
    reader from = {words, words + count};
    flockfile(out);
    for (item format; (format = read_item(&from)).kind == YK_GLSL_TEXT;)
        print_call(format.text, &from, out);
    fflush(out);
    funlockfile(out);
}
