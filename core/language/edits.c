#include "core/language/edits.h"

#include "core/base/error.h"
#include "core/language/outline.h"

#include <stdlib.h>

typedef enum side { BEFORE, INSTEAD, AFTER } side;

/* A token's edits are listed from the outermost to the innermost. */
typedef struct yk_edit {
    struct yk_edit *inner, *outer;
    const char *text;
    size_t extent;
    side side;
    bool twin;
} yk_edit;

yoke_status yk_edits_start(yk_edits *edits, const yk_unit *unit) {
    *edits = (yk_edits){.unit = unit};
    edits->of_token = yk_arena_take(&edits->arena, unit->token_count * sizeof(yk_edit *));
    edits->order = yk_arena_take(&edits->arena, unit->token_count * sizeof *edits->order);
    if (!edits->of_token || !edits->order)
        return yk_out_of_memory();
    for (uint32_t i = 0; i < unit->token_count; i++)
        edits->order[i] = i;
    return YOKE_SUCCESS;
}

void yk_edits_clear(yk_edits *edits) {
    yk_arena_clear(&edits->arena);
}

static void add(yk_edits *edits, const yk_token *token, side where, size_t extent,
                const char *text) {
    yk_edit *edit = token->kind ? yk_arena_take(&edits->arena, sizeof *edit) : NULL;
    if (!edit)
        return;
    *edit = (yk_edit){.text = text, .extent = extent, .side = where, .twin = edits->twin};
    yk_edit **link = &edits->of_token[token - edits->unit->tokens];
    for (; *link && (*link)->extent > extent; link = &(*link)->inner)
        edit->outer = *link;
    edit->inner = *link;
    if (*link)
        (*link)->outer = edit;
    *link = edit;
}

void yk_replace(yk_edits *edits, const yk_token *token, const char *text) {
    add(edits, token, INSTEAD, 0, text);
}

void yk_remove(yk_edits *edits, const yk_token *first, const yk_token *last) {
    for (const yk_token *token = first; token <= last; token++) {
        if (yk_in_macro(token) != yk_in_macro(first) || !token->kind)
            continue;
        edits->of_token[token - edits->unit->tokens] = NULL;
        yk_replace(edits, token, "");
    }
}

void yk_insert_before(yk_edits *edits, const yk_token *token, const char *text) {
    add(edits, token, BEFORE, SIZE_MAX, text);
}

void yk_insert_after(yk_edits *edits, const yk_token *token, const char *text) {
    add(edits, token, AFTER, SIZE_MAX, text);
}

void yk_wrap(yk_edits *edits, const yk_token *first, const yk_token *last, const char *open,
             const char *close) {
    if (!first->kind || last < first)
        return;
    add(edits, first, BEFORE, (size_t)(last - first) + 1, open);
    add(edits, last, AFTER, (size_t)(last - first) + 1, close);
}

void yk_refuse(yk_edits *edits, const yk_token *token, const char *message) {
    yk_refusal *refusal = yk_arena_take(&edits->arena, sizeof *refusal);
    if (!refusal)
        return;
    refusal->marker = yk_arena_print(&edits->arena, "yk_refused_%u_", ++edits->refusal_count);
    refusal->message = yk_arena_print(&edits->arena, "%s:%u: error: %s",
                                      edits->unit->files[token->file], token->line, message);
    refusal->next = edits->refusals;
    edits->refusals = refusal;
    /* No directive can stand in a macro, but nothing declares the marker. */
    yk_replace(edits, token,
               yk_in_macro(token)
                   ? refusal->marker
                   : yk_arena_print(&edits->arena, "\n#line %u\n#error %s \"%s\"\n",
                                    YK_MAX(token->line, 1U), refusal->marker, message));
}

/* Returns whether the text had line ends of its own. */
static bool write_token(const yk_edits *edits, const yk_token *token, bool twin, FILE *out) {
    const yk_edit *edit = edits->of_token[token - edits->unit->tokens];
    const yk_edit *innermost = NULL;
    const char *text = NULL;
    bool lines = false;
    if (edit || (token->flags & YK_SPACED))
        fputc(' ', out);
    for (; edit; innermost = edit, edit = edit->inner) {
        if (edit->twin && !twin)
            continue;
        lines |= strchr(edit->text, '\n') != NULL;
        if (edit->side == BEFORE)
            fprintf(out, "%s ", edit->text);
        if (edit->side == INSTEAD && !text)
            text = edit->text;
    }
    const bool macro_name = yk_in_macro(token) && (token->flags & YK_DEFINES);
    if (macro_name && twin)
        fprintf(out, "yk_twin_%s", token->name->text);
    else
        fputs(text ? text : token->name->text, out);
    for (edit = innermost; edit; edit = edit->outer) {
        if (edit->side == AFTER && (twin || !edit->twin))
            fprintf(out, " %s", edit->text);
    }
    if (innermost && !macro_name)
        fputc(' ', out);
    return lines;
}

const char *yk_edited_text(yk_edits *edits, const yk_token *first, const yk_token *last) {
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    for (const yk_token *token = first; out && token <= last; token++) {
        if (yk_in_macro(token) == yk_in_macro(first)) {
            fputc(' ', out);
            write_token(edits, token, false, out);
        }
    }
    const bool written = out && !ferror(out);
    edits->arena.failed |= !out || fclose(out) != 0 || !written || !text;
    const char *copy = yk_arena_print(&edits->arena, "%s", text ? text : "");
    free(text);
    return copy;
}

typedef struct writer {
    const yk_edits *edits;
    FILE *out;
    bool name_files;
    uint32_t file, line; /* As the compiler believes, unless it is lost. */
    bool lost;
    bool line_used;
    /* The depth of conditions of the latest #line, which a false condition would skip. */
    unsigned renumbered;
} writer;

static void move_to(writer *to, const yk_token *token, bool new_line) {
    if (to->lost || token->file != to->file ||
        (new_line && to->line_used && token->line <= to->line)) {
        fprintf(to->out, "\n#line %u \"%s\"\n", YK_MAX(token->line, 1U),
                to->name_files ? to->edits->unit->files[token->file] : "");
        to->file = token->file;
        to->line = token->line;
        to->lost = false;
        to->renumbered = token->conditions;
    }
    for (; to->line < token->line; to->line++)
        fputc('\n', to->out);
    to->line_used = true;
}

static void write_directive(writer *to, size_t first, size_t end, bool twin) {
    const yk_token *tokens = to->edits->unit->tokens;
    move_to(to, tokens + first, true);
    for (size_t i = first; i < end; i++) {
        const yk_token *token = tokens + to->edits->order[i];
        for (; to->line < token->line; to->line++)
            fputs("\\\n", to->out);
        write_token(to->edits, token, twin, to->out);
    }
    const yk_token *word = tokens + first + 1;
    if (yk_is(word, "else") || yk_is(word, "elif") || yk_is(word, "endif"))
        to->lost |= to->renumbered >= word->conditions;
    fputc('\n', to->out);
    to->line++;
    to->line_used = false;
}

void yk_edits_write(const yk_edits *edits, bool name_files, FILE *out) {
    const yk_token *tokens = edits->unit->tokens;
    const size_t count = edits->unit->token_count;
    writer to = {.edits = edits, .out = out, .name_files = name_files, .lost = true};
    for (size_t i = 1; i < count;) {
        const yk_token *token = tokens + edits->order[i];
        if (!(token->flags & YK_DIRECTIVE_START)) {
            move_to(&to, token, false);
            to.lost = write_token(edits, token, false, out);
            i++;
            continue;
        }
        const size_t first = i++;
        while (i < count && yk_in_macro(tokens + i) && !(tokens[i].flags & YK_DIRECTIVE_START))
            i++;
        to.lost |= token->line < to.line;
        write_directive(&to, first, i, false);
        if (i - first > 2 && edits == &edits->unit->edits && (token[2].flags & YK_DEFINES) &&
            yk_has_shape(token + 2, YK_SHAPE_TWIN)) {
            fprintf(out, "#undef yk_twin_%s", token[2].name->text);
            to.lost = true;
            write_directive(&to, first, i, true);
        }
    }
    fputc('\n', out);
}
