/* The sizes of the kernel language's types, by their names. */
#include "core/base/ascii.h"
#include "core/base/error.h"
#include "core/device/properties.h"
#include "core/device/target.h"

#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { WORD_SIZE = 32, ADDRESS = 255 /* Stands for the size of a pointer. */ };

/* What the words of a name have said so far. */
typedef struct type {
    unsigned signs, shorts, longs, others;
    char other[WORD_SIZE];
    bool pointer;
    size_t items;
} type;

static bool matches(const char *pattern, const char *word) {
    return fnmatch(pattern, word, FNM_EXTMATCH) == 0;
}

static bool add_word(type *named, const char *word) {
    if (matches("@(const|volatile|restrict|?(__)@(global|local|constant|private|generic))", word))
        return true;
    if (matches("?(un)signed", word))
        named->signs++;
    else if (strcmp(word, "short") == 0)
        named->shorts++;
    else if (strcmp(word, "long") == 0)
        named->longs++;
    else if (!named->others++ || matches("@(struct|union|enum)", named->other))
        snprintf(named->other, sizeof named->other, "%s", word);
    return !named->pointer;
}

static bool read_name(const char *text, type *named) {
    *named = (type){.items = 1};
    for (size_t length = 0; *text && *text != '['; text += YK_MAX(length, 1)) {
        for (length = 0; yk_is_letter_or_digit(text[length]) || text[length] == '_';)
            length++;
        char word[WORD_SIZE];
        snprintf(word, sizeof word, "%.*s", (int)YK_MIN(length, sizeof word), text);
        if (length ? !add_word(named, word) : *text != '*' && !yk_is_space(*text))
            return false;
        named->pointer |= *text == '*';
    }
    for (char *end = NULL; *text == '['; text = end + 1) {
        const size_t count = strtoull(text + 1, &end, 10);
        if (*end != ']' || !count || count > UINT32_MAX ||
            __builtin_mul_overflow(named->items, count, &named->items))
            return false;
    }
    return !*text && named->items <= SIZE_MAX >> 8 &&
           named->signs + named->shorts + named->longs + named->others;
}

/* A vector of three is as large as one of four. */
static size_t size_of_word(const char *word) {
    static const struct {
        const char *pattern;
        size_t size;
    } scalars[] =
        {
            {"bool", 1},
            {"@(atomic_@(int|uint|float|flag)|memory_@(order|scope)|cl_mem_fence_flags)", 4},
            {"atomic_@(long|ulong|double)", 8},
            {"@(?(atomic_)@(size_t|ptrdiff_t|?(u)intptr_t)|event_t)", ADDRESS},
        },
      elements[] = {{"?(u)char", 1},
                    {"@(?(u)short|half)", 2},
                    {"@(?(u)int|float)", 4},
                    {"@(?(u)long|double)", 8}};
    for (size_t i = 0; i < YK_COUNT(scalars); i++) {
        if (matches(scalars[i].pattern, word))
            return scalars[i].size;
    }
    const char *width = word + strcspn(word, "0123456789");
    char element[WORD_SIZE];
    snprintf(element, sizeof element, "%.*s", (int)(width - word), word);
    const size_t lanes = *width == '3' ? 4 : *width ? strtoul(width, NULL, 10) : 1;
    for (size_t i = 0; matches("?(2|3|4|8|16)", width) && i < YK_COUNT(elements); i++) {
        if (matches(elements[i].pattern, element))
            return elements[i].size * lanes;
    }
    return 0;
}

/* 0 if the words make no type. OpenCL C reserves `long long` and `long double` for 128 bits. */
static size_t size_of_item(const type *named) {
    if (named->pointer)
        return ADDRESS;
    const unsigned lengths = named->shorts + named->longs;
    if (named->others > 1 || named->signs > 1 || named->longs > 2 || (named->shorts && lengths > 1))
        return 0;
    if (!named->others || strcmp(named->other, "int") == 0)
        return named->shorts ? 2 : (size_t)4 << named->longs;
    if (strcmp(named->other, "double") == 0 && named->longs == 1 && !named->signs)
        return 16;
    return lengths || (named->signs && strcmp(named->other, "char") != 0)
               ? 0
               : size_of_word(named->other);
}

yoke_status yoke_target_sizeof(const yoke_target *target, const char *type_name, size_t *size) {
    if (!target || !type_name || !size)
        return yk_null_argument(!target ? "target" : !type_name ? "type_name" : "size");
    type named;
    uint64_t bytes = read_name(type_name, &named) ? size_of_item(&named) : 0;
    if (!bytes)
        return yoke_fail(YOKE_ERROR_NOT_FOUND,
                         "\"%.80s\" is not a type of the kernel language with a fixed size",
                         type_name);
    if (bytes == ADDRESS) {
        YK_TRY(
            yk_within(yoke_target_get_integer(target, "bits", &bytes), "sizeof(%.80s)", type_name));
        bytes /= 8;
    } else if (strstr(named.other, "double") && json_is_false(target->values[YK_PROPERTY_fp64])) {
        const char *function = yk_target_string(target, "compile_target");
        return yoke_fail(YOKE_ERROR_UNSUPPORTED, "%s%s%s needs fp64, which the target lacks",
                         function ? function : "", function ? ": " : "", type_name);
    }
    *size = bytes * named.items;
    return YOKE_SUCCESS;
}
