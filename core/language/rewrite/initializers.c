/* Compound literals and designated initialisers. C++ takes members' designators only in the order
 * of their declaration, one level at a time, and takes no designators of array elements. */
#include "core/language/rewrite/rewrite.h"

#include <stdlib.h>

enum { MAX_INDEX = 65536 };

typedef struct item {
    yk_token *first, *last;
    yk_token *designator; /* What is left of its path; the `=` when nothing is. */
    size_t key;
} item;

static bool is_designator(const yk_token *token) {
    return yk_is_one_of(token, ".[");
}

static yk_token *after_designator(const yk_token *designator) {
    return yk_is(designator, ".") ? designator->next->next : yk_after(designator);
}

static const yk_token *member_of(const yk_token *members, const yk_name *name) {
    for (const yk_token *use = name->uses; use; use = use->same) {
        const yk_token *around = use->parent;
        /* The members of an anonymous struct or union are those of the one around it. */
        while (around != members && yk_is(around, "{") && yk_is(around->match->next, ";"))
            around = around->parent;
        if (around == members && yk_is_one_of(use->next, ",;["))
            return use;
    }
    return NULL;
}

/* Takes the order from a struct that has all the members. If that is another struct than the
 * compiler finds, and its order differs, the build fails. */
static bool order_members(const yk_unit *unit, item *items, size_t count) {
    for (const yk_token *use = items[0].designator->next->name->uses; use; use = use->same) {
        size_t found = 0;
        for (; found < count && yk_opens_members(use->parent); found++) {
            const yk_token *designator = items[found].designator;
            const yk_token *member = member_of(use->parent, designator->next->name);
            if (!yk_is(designator, ".") || !member)
                break;
            items[found].key = (size_t)(member - unit->tokens);
        }
        if (found == count)
            return true;
    }
    return false;
}

/* The value of a number, or of an enumerator that only numbers lead up to; else -1. */
static long index_of(const yk_token *token) {
    if (token->kind == YK_TOKEN_NUMBER)
        return strtol(token->name->text, NULL, 0);
    const yk_token *list = NULL;
    for (const yk_token *use = token->name->uses; use; use = use->same) {
        const yk_token *before = use->parent->previous;
        if (!yk_is(use->parent, "{") || !(yk_is(before, "enum") || yk_is(before->previous, "enum")))
            continue;
        if (list || !yk_is_plain_span(use->parent, use))
            return -1;
        list = use->parent;
    }
    long value = 0;
    for (yk_token *word = list ? list->next : NULL; word && value < MAX_INDEX; value++) {
        const bool stated = yk_is(word->next, "=");
        const yk_token *number = word->next->next;
        if (yk_has_shape(word, YK_SHAPE_MACRO) || word->kind != YK_TOKEN_WORD ||
            (stated && (number->kind != YK_TOKEN_NUMBER || !yk_is_one_of(number->next, ",}"))))
            return -1;
        value = stated ? strtol(number->name->text, NULL, 0) : value;
        if (word->name == token->name)
            return value;
        word = yk_find(word, ",")->next;
    }
    return -1;
}

static bool order_elements(yk_edits *edits, item *items, size_t count) {
    long index = -1;
    for (size_t i = 0; i < count; i++) {
        const yk_token *open = items[i].designator;
        const bool stated = yk_is(open, "[");
        index = !stated ? index + 1 : open->next->next == open->match ? index_of(open->next) : -1;
        if (index < 0 || index >= MAX_INDEX || (!stated && yk_has_shape(open, YK_SHAPE_MACRO))) {
            yk_refuse(edits, open,
                      "an array's designator must be a number or an enumerator, below 65536; "
                      "or list the elements in order");
            return false;
        }
        items[i].key = (size_t)index;
    }
    return true;
}

static int compare_items(const void *first, const void *second) {
    const item *a = first;
    const item *b = second;
    return a->key != b->key ? (a->key > b->key) - (a->key < b->key) : (a->first > b->first) * 2 - 1;
}

static const char *padding(yk_edits *edits, size_t count) {
    char *text = yk_arena_take(&edits->arena, 3 * count + 1);
    for (size_t i = 0; text && i < 3 * count; i++)
        text[i] = "{},"[i % 3];
    return text ? text : "";
}

static void arrange(yk_edits *edits, item *items, size_t count, unsigned depth);

/* Items that name one member or element: a single value, or paths that go on into it. `head` goes
 * in front of them. */
static void arrange_run(yk_edits *edits, item *items, size_t count, unsigned depth,
                        const char *head) {
    const yk_token *start = items[0].designator;
    const bool member = yk_is(start, ".");
    if (member)
        head =
            yk_arena_print(&edits->arena, ".%s =", yk_edited_text(edits, start->next, start->next));
    size_t deeper = 0;
    for (size_t i = 0; i < count && is_designator(items[i].designator); i++) {
        yk_token *rest = after_designator(items[i].designator);
        deeper += is_designator(rest);
        yk_remove(edits, items[i].designator, yk_is(rest, "=") ? rest : rest->previous);
        items[i].designator = rest;
    }
    if (deeper == count && depth < YK_UNIT_MAX_NESTING) {
        arrange(edits, items, count, depth + 1);
        yk_insert_before(edits, items[0].first, "{");
        yk_insert_after(edits, items[count - 1].last, "}");
    } else if (count > 1) {
        yk_refuse(edits, items[1].last, "a member or element is initialised twice; keep the last");
    }
    yk_insert_before(edits, items[0].first, head);
}

static void arrange(yk_edits *edits, item *items, size_t count, unsigned depth) {
    bool elements = false;
    for (size_t i = 0; i < count; i++)
        elements |= yk_is(items[i].designator, "[");
    if (elements ? !order_elements(edits, items, count) : !order_members(edits->unit, items, count))
        return;
    qsort(items, count, sizeof *items, compare_items);
    for (size_t i = 0, next_index = 0; i < count;) {
        size_t run = 1;
        while (i + run < count && items[i + run].key == items[i].key)
            run++;
        const char *head = elements ? padding(edits, items[i].key - next_index) : "";
        next_index = items[i].key + 1;
        arrange_run(edits, items + i, run, depth, head);
        i += run;
    }
}

/* Writes the items in their new order, with the commas that stood after them. */
static void reorder(yk_edits *edits, const yk_token *open, const item *items, size_t count) {
    const yk_token *tokens = edits->unit->tokens;
    const size_t size = (size_t)(open->match - open);
    uint32_t *order = yk_arena_take(&edits->arena, size * sizeof *order);
    if (!order)
        return;
    size_t used = 0;
    yk_token *comma = open->next;
    for (size_t i = 0; i < count; i++) {
        for (const yk_token *token = items[i].first; token <= items[i].last; token++)
            order[used++] = edits->order[token - tokens];
        comma = yk_find(comma, ",");
        order[used++] = (uint32_t)(comma - tokens);
        comma = comma->next;
    }
    memcpy(edits->order + (open - tokens) + 1, order, used * sizeof *order);
}

static void rewrite_list(yk_edits *edits, yk_token *open) {
    size_t count = 0;
    bool designated = false;
    for (yk_token *first = open->next; first->kind && first < open->match; count++) {
        designated |= is_designator(first);
        first = yk_find(first, ",")->next;
    }
    if (!designated || !yk_is_plain_span(open, open->match))
        return;
    item *items = yk_arena_take(&edits->arena, count * sizeof *items);
    if (!items)
        return;
    yk_token *first = open->next;
    for (size_t i = 0; i < count; i++) {
        yk_token *end = yk_find(first, ",");
        if (end != open->match && !yk_is(end, ","))
            return;
        items[i] = (item){first, end->previous, first, 0};
        first = end->next;
    }
    arrange(edits, items, count, 0);
    reorder(edits, open, items, count);
}

static void rewrite_compound_literal(yk_edits *edits, const yk_token *close) {
    const yk_token *open = close->match;
    if (!open->kind || yk_opens_body(close->next) || (close->next->flags & YK_KERNEL_BODY) ||
        yk_has_word(yk_word_start(open->previous), YK_WORD_ATTRIBUTE | YK_WORD_TAG) ||
        (yk_is_word(open->previous) && !yk_is(open->previous, "return")))
        return;
    if (yk_is(close->previous, "]")) {
        yk_refuse(edits, open, "a compound literal cannot be an array; declare a named array");
        return;
    }
    yk_replace(edits, open, "yk::same<");
    yk_replace(edits, close, ">");
}

void yk_rewrite_initializer(yk_edits *edits, yk_token *token) {
    if (yk_is(token, ")") && yk_is(token->next, "{"))
        rewrite_compound_literal(edits, token);
    /* At the closing brace, so that inner lists come first. */
    if (yk_is(token, "}") && token->match->match == token)
        rewrite_list(edits, token->match);
}
