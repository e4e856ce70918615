#include "core/device/selector.h"

#include "core/base/array.h"
#include "core/base/ascii.h"
#include "core/base/error.h"
#include "core/base/nearest.h"
#include "core/device/properties.h"

#include <ctype.h>
#include <string.h>

enum { WORD_SIZE = 64, SHOWN_AROUND = 60 };

/* After a failure, `at` is the mistake. Between tokens it is never on a space. */
typedef struct parser {
    const char *at;
    yk_selector *selector;
} parser;

static void advance(parser *in, size_t length) {
    in->at += length;
    while (yk_is_space(*in->at))
        in->at++;
}

static bool take(parser *in, const char *token) {
    if (strncmp(in->at, token, strlen(token)) != 0)
        return false;
    advance(in, strlen(token));
    return true;
}

/* Copies the name that comes next, in lower case, and returns its length without taking it. */
static size_t peek_word(const parser *in, char word[WORD_SIZE]) {
    size_t length = 0;
    for (; yk_is_letter_or_digit(in->at[length]) || in->at[length] == '_' || in->at[length] == '.';
         length++)
        if (length < WORD_SIZE - 1)
            word[length] = yk_lower(in->at[length]);
    word[YK_MIN(length, WORD_SIZE - 1)] = '\0';
    return length;
}

static bool take_word(parser *in, const char *wanted) {
    char word[WORD_SIZE];
    const size_t length = peek_word(in, word);
    if (strcmp(word, wanted) != 0)
        return false;
    advance(in, length);
    return true;
}

static yoke_status expected(const char *what) {
    return yoke_fail(YOKE_ERROR_ARGUMENT, "expected %s", what);
}

static void offer_choices(yk_nearest *nearest, int property) {
    for (int i = 0; yk_choice_word(property, i); i++)
        yk_nearest_offer(nearest, yk_choice_word(property, i));
}

/* Adds to the present message what the next word may have meant. */
static yoke_status advise(const parser *in, bool starts_term) {
    char word[WORD_SIZE];
    peek_word(in, word);
    const char *message = yoke_last_error();
    if (starts_term && isdigit((unsigned char)*word))
        return yoke_fail(YOKE_ERROR_ARGUMENT, "%s; an ordinal follows its backend, as in cuda:0",
                         message);
    if (starts_term && yk_choice_find(YK_PROPERTY_vendor, word) > 0)
        return yoke_fail(YOKE_ERROR_ARGUMENT, "%s; did you mean \"all[vendor=%s]\"?", message,
                         word);
    if (!starts_term && yk_kind_find(word))
        return yoke_fail(YOKE_ERROR_ARGUMENT, "%s; join terms with a semicolon", message);
    yk_nearest nearest = yk_nearest_to(word, strlen(word));
    offer_choices(&nearest, YK_PROPERTY_type);
    yk_nearest_offer(&nearest, "all");
    if (starts_term) {
        offer_choices(&nearest, YK_PROPERTY_backend);
        yk_nearest_offer(&nearest, "best");
    }
    return yoke_fail(YOKE_ERROR_ARGUMENT, "%s%s", message, yk_nearest_advice(&nearest, ""));
}

static yk_span span_to(const char *start, const char *end) {
    while (end > start && yk_is_space(end[-1]))
        end--;
    return (yk_span){start, (int)(end - start)};
}

static yoke_status add_term(yk_selector *selector, const yk_term *term) {
    YK_TRY(YK_RESERVE(selector->terms, selector->term_capacity, selector->term_count + 1));
    selector->terms[selector->term_count++] = *term;
    return YOKE_SUCCESS;
}

static yoke_status parse_ordinal(parser *in, uint64_t *ordinal) {
    const size_t digits = strspn(in->at, "0123456789");
    if (digits == 0 || digits > 9)
        return expected("a device's ordinal, such as 0");
    *ordinal = strtoull(in->at, NULL, 10);
    advance(in, digits);
    return YOKE_SUCCESS;
}

static bool take_type(parser *in, yk_term *term) {
    for (int type = YOKE_DEVICE_CPU; type <= YOKE_DEVICE_ACCELERATOR; type++) {
        if (take_word(in, yk_choice_word(YK_PROPERTY_type, type))) {
            term->form = YK_TERM_TYPE;
            term->type = type;
            return true;
        }
    }
    return false;
}

static yoke_status parse_device_item(parser *in, yk_term *term) {
    term->form = YK_TERM_ALL;
    if (take(in, "*") || take_word(in, "all") || take_type(in, term))
        return YOKE_SUCCESS;
    if (!isdigit((unsigned char)*in->at)) {
        expected("an ordinal, a range such as 0-3, gpu, cpu, accelerator or *");
        return advise(in, false);
    }
    term->form = YK_TERM_ORDINALS;
    YK_TRY(parse_ordinal(in, &term->first));
    term->last = term->first;
    if (*in->at == '.')
        return yoke_fail(YOKE_ERROR_ARGUMENT, "tiles and partitions are devices with ordinals of "
                                              "their own; choose one by that, or by [partition=N]");
    if (!take(in, "-"))
        return YOKE_SUCCESS;
    const char *last = in->at;
    YK_TRY(parse_ordinal(in, &term->last));
    if (term->last >= term->first)
        return YOKE_SUCCESS;
    in->at = last;
    return yoke_fail(YOKE_ERROR_ARGUMENT, "the range ends before it starts");
}

static yoke_status parse_pci_item(parser *in, yk_term *term) {
    const char *rest = yk_pci_parse(in->at, &term->address);
    if (!rest)
        return expected("a PCI address, such as 0000:c1:00.0 or c1:00.0");
    term->form = YK_TERM_PCI;
    advance(in, rest - in->at);
    return YOKE_SUCCESS;
}

static yoke_status parse_uuid_item(parser *in, yk_term *term) {
    if (yk_same_start(in->at, "gpu-", 4) || yk_same_start(in->at, "mig-", 4))
        in->at += 4;
    size_t count = 0;
    for (; *in->at == '-' || (isxdigit((unsigned char)*in->at) && count < 32); in->at++)
        if (*in->at != '-')
            term->uuid[count++] = yk_lower(*in->at);
    if (count == 0 || yk_is_letter_or_digit(*in->at))
        return expected("the start of a UUID: 1 to 32 hexadecimal digits");
    term->uuid[count] = '\0';
    term->form = YK_TERM_UUID;
    advance(in, 0);
    return YOKE_SUCCESS;
}

static yoke_status parse_items(parser *in, yk_term *term,
                               yoke_status (*parse_item)(parser *in, yk_term *term)) {
    if (!take(in, ":"))
        return expected("a colon");
    do {
        YK_TRY(parse_item(in, term));
        YK_TRY(add_term(in->selector, term));
    } while (take(in, ","));
    return YOKE_SUCCESS;
}

/* What follows a backend's or kind's name. */
static yoke_status parse_of_kind(parser *in, yk_term *term) {
    term->any_backend = false;
    if (*in->at == ':')
        return parse_items(in, term, parse_device_item);
    term->bare = !take(in, "(");
    if (!term->bare) {
        term->form = YK_TERM_ORDINALS;
        YK_TRY(parse_ordinal(in, &term->first));
        term->last = term->first;
        if (!take(in, ")"))
            return expected(")");
    }
    return add_term(in->selector, term);
}

static yoke_status parse_devices(parser *in, yk_term *term) {
    if (take_word(in, "pci"))
        return parse_items(in, term, parse_pci_item);
    if (take_word(in, "uuid"))
        return parse_items(in, term, parse_uuid_item);
    if (take(in, "*"))
        return *in->at == ':' ? parse_items(in, term, parse_device_item)
                              : add_term(in->selector, term);
    char word[WORD_SIZE];
    const size_t length = peek_word(in, word);
    term->kind = yk_kind_find(word);
    if (take_type(in, term)) {
        /* cpu is a type, but cpu(0) is DLPack's kind. */
        term->bare = !term->kind || (*in->at != '(' && *in->at != ':');
        return term->bare ? add_term(in->selector, term) : parse_of_kind(in, term);
    }
    if (term->kind) {
        advance(in, length);
        return parse_of_kind(in, term);
    }
    if (!term->excludes && take_word(in, "best"))
        term->form = YK_TERM_BEST;
    else if (strcmp(word, "rank") == 0)
        return yoke_fail(YOKE_ERROR_ARGUMENT, "rank: comes once, at the start, before a selector");
    else if (!take_word(in, "all")) {
        expected("gpu, cpu, accelerator, all, best, pci:, uuid:, * or a backend (host, "
                 "opencl, cuda, hip, level_zero, vulkan, sim, remote)");
        return advise(in, true);
    }
    return add_term(in->selector, term);
}

static void parse_relation(parser *in, yk_filter *filter) {
    static const struct {
        const char *token;
        yk_relation relation;
    } relations[] = {
        {"==", YK_EQUAL},   {"=", YK_EQUAL},    {"!=", YK_EQUAL},
        {"<=", YK_AT_MOST}, {"<", YK_LESS},     {">=", YK_AT_LEAST},
        {">", YK_GREATER},  {"~", YK_CONTAINS}, {"!~", YK_CONTAINS},
    };
    for (size_t i = 0; i < YK_COUNT(relations); i++) {
        if (take(in, relations[i].token)) {
            filter->relation = relations[i].relation;
            filter->negated ^= relations[i].token[0] == '!';
            return;
        }
    }
}

static yoke_status parse_value(parser *in, yk_filter *filter) {
    const char *end = NULL;
    if (*in->at == '"' || *in->at == '\'') {
        end = strchr(in->at + 1, *in->at);
        if (!end)
            return yoke_fail(YOKE_ERROR_ARGUMENT, "this quote is not closed");
        filter->word = span_to(in->at + 1, end++);
    } else {
        end = in->at + strcspn(in->at, ",;[]");
        filter->word = span_to(in->at, end);
        if (!filter->word.length || strchr("=<>~!", *in->at))
            return expected("a value");
    }
    YK_TRY(yk_filter_complete(filter));
    advance(in, end - in->at);
    return YOKE_SUCCESS;
}

static yoke_status parse_filter(parser *in) {
    const char *start = in->at;
    yk_filter filter = {.negated = take(in, "!")};
    char name[WORD_SIZE];
    const size_t length = peek_word(in, name);
    if (!length)
        return expected("a property's name, such as fp64");
    if (yk_property_require(name, &filter.property))
        return YOKE_ERROR_ARGUMENT;
    advance(in, length);
    parse_relation(in, &filter);
    if (filter.relation != YK_HOLDS)
        YK_TRY(parse_value(in, &filter));
    filter.text = span_to(start, in->at);
    yk_selector *selector = in->selector;
    YK_TRY(YK_RESERVE(selector->filters, selector->filter_capacity, selector->filter_count + 1));
    selector->filters[selector->filter_count++] = filter;
    return YOKE_SUCCESS;
}

static yoke_status parse_term(parser *in) {
    yk_selector *selector = in->selector;
    const char *start = in->at;
    const size_t first_term = selector->term_count;
    yk_term term = {
        .excludes = take(in, "!"), .any_backend = true, .first_filter = selector->filter_count};
    YK_TRY(parse_devices(in, &term));
    if (take(in, "[")) {
        do
            YK_TRY(parse_filter(in));
        while (take(in, ","));
        if (!take(in, "]"))
            return expected("a comma or ]");
    }
    for (size_t i = first_term; i < selector->term_count; i++) {
        selector->terms[i].filter_count = selector->filter_count - term.first_filter;
        selector->terms[i].text = span_to(start, in->at);
    }
    return YOKE_SUCCESS;
}

static yoke_status parse_selector(parser *in) {
    yk_selector *selector = in->selector;
    advance(in, 0);
    selector->per_rank = take_word(in, "rank");
    if (selector->per_rank && !take(in, ":"))
        return expected("a colon");
    do
        YK_TRY(parse_term(in));
    while (take(in, ";") && *in->at);
    if (*in->at)
        return expected(*in->at == ',' ? "a semicolon; that is what joins terms, as in cuda:0;host"
                                       : "a semicolon, a [filter] or the end");
    for (size_t i = 0; i < selector->term_count; i++)
        if (!selector->terms[i].excludes)
            return YOKE_SUCCESS;
    return add_term(selector, &(yk_term){.any_backend = true, .text = {"all", 3}});
}

static yoke_status point_at_mistake(const char *text, const char *mistake) {
    const int column = (int)(mistake - text);
    const int skipped = YK_MAX(column - SHOWN_AROUND, 0);
    char shown[2 * SHOWN_AROUND + 1];
    snprintf(shown, sizeof shown, "%.*s", 2 * SHOWN_AROUND, text + skipped);
    for (char *letter = shown; *letter; letter++)
        if (*letter < ' ' || *letter > '~')
            *letter = yk_is_space(*letter) ? ' ' : '?';
    return yoke_fail(YOKE_ERROR_ARGUMENT,
                     "the selector has a mistake at column %d: %s\n  %s\n  %*s", column + 1,
                     yoke_last_error(), shown, column - skipped + 1, "^");
}

yoke_status yk_selector_parse(const char *text, yk_selector *selector) {
    *selector = (yk_selector){0};
    if (strnlen(text, YOKE_MAX_SELECTOR_SIZE + 1) > YOKE_MAX_SELECTOR_SIZE)
        return yoke_fail(YOKE_ERROR_LIMIT, "the selector is longer than the limit of %d bytes",
                         YOKE_MAX_SELECTOR_SIZE);
    parser in = {text, selector};
    const yoke_status status = parse_selector(&in);
    if (status)
        yk_selector_clear(selector);
    return status == YOKE_ERROR_ARGUMENT ? point_at_mistake(text, in.at) : status;
}

void yk_selector_clear(yk_selector *selector) {
    free(selector->terms);
    free(selector->filters);
    *selector = (yk_selector){0};
}
