/* Links the tokens into streams, pairs their brackets, and lists the macros. */
#include "core/base/array.h"
#include "core/base/error.h"
#include "core/language/outline.h"

/* Where a stream has got to. */
typedef struct place {
    yk_token *last;
    yk_token *open;
    unsigned depth;
} place;

typedef struct condition {
    place start;
    place end;         /* Of its first branch that counts. */
    yk_token *waiting; /* The ends of finished branches, linked by `same`. */
    bool ended;
    bool dead; /* This branch is under #if 0, or is for C++. */
} condition;

typedef struct linker {
    yk_unit *unit;
    yk_token *nothing;
    place code;
    yk_token *waiting; /* The tokens that lead to the next one of the code. */
    condition conditions[YK_UNIT_MAX_NESTING];
    unsigned depth;
    unsigned dead;
} linker;

static yoke_status too_deep(const yk_unit *unit, const yk_token *token, const char *what) {
    return yoke_fail(YOKE_ERROR_LIMIT, "%s:%u: %s are nested more than %d deep",
                     unit->files[token->file], token->line, what, YK_UNIT_MAX_NESTING);
}

static bool are_a_pair(const yk_token *open, const yk_token *close) {
    return (yk_is(open, "(") && yk_is(close, ")")) || (yk_is(open, "[") && yk_is(close, "]")) ||
           (yk_is(open, "{") && yk_is(close, "}"));
}

static yoke_status append(yk_unit *unit, place *at, yk_token *token) {
    token->flags |= YK_LINKED;
    token->previous = at->last;
    at->last = token;
    if (yk_closes(token) && are_a_pair(at->open, token)) {
        token->match = at->open;
        at->open->match = token;
        at->open = at->open->parent;
        at->depth--;
    } else if (yk_is(token, "}") || (yk_closes(token) && !yk_in_macro(token))) {
        unit->unbalanced = true;
    }
    token->parent = at->open;
    if (yk_opens(token)) {
        at->open = token;
        if (++at->depth > YK_UNIT_MAX_NESTING)
            return too_deep(unit, token, "brackets");
    }
    return YOKE_SUCCESS;
}

static yoke_status append_code(linker *all, yk_token *token) {
    if (yk_has_word(token, YK_WORD_KERNEL) && yk_is(all->code.open, "{")) {
        all->unit->unbalanced = true;
        all->code.open = all->nothing;
        all->code.depth = 0;
    }
    for (; all->waiting; all->waiting = all->waiting->same)
        all->waiting->next = token;
    all->waiting = token;
    return append(all->unit, &all->code, token);
}

static yoke_status link_macro(linker *all, yk_token *start, yk_token *end) {
    yk_unit *unit = all->unit;
    YK_TRY(YK_RESERVE(unit->definitions, unit->definition_capacity, unit->definition_count + 1));
    const uint32_t index = (uint32_t)unit->definition_count++;
    yk_token *name = start + 2;
    yk_token *token = name + 1;
    name->flags |= YK_DEFINES;
    name->name->shapes |= YK_SHAPE_MACRO;
    name->name->definitions++;
    if (token < end && yk_is(token, "(") && !(token->flags & YK_SPACED)) {
        name->name->shapes |= YK_SHAPE_CALLED_MACRO;
        for (bool closed = false; token < end && !closed; token++) {
            closed = yk_is(token, ")");
            token->name->parameter_of = index + 1;
        }
    }
    unit->definitions[index] = (yk_definition){
        .first = start, .last = end - 1, .macro = name, .body = token < end ? token : all->nothing};
    for (place at = {all->nothing, all->nothing, 0}; token < end; token++) {
        if (token->kind == YK_TOKEN_WORD &&
            (token->name->parameter_of == index + 1 || yk_is(token, "__VA_ARGS__")))
            token->kind = YK_TOKEN_PARAMETER;
        token->definition = index;
        token->next = token + 1 < end ? token + 1 : all->nothing;
        YK_TRY(append(unit, &at, token));
    }
    return YOKE_SUCCESS;
}

/* Joins two lists of tokens that wait. The first is short: it is one branch's. */
static yk_token *join(yk_token *first, yk_token *second) {
    yk_token **link = &first;
    while (*link)
        link = &(*link)->same;
    *link = second;
    return first;
}

static void end_branch(linker *all, condition *branch) {
    branch->waiting = join(all->waiting, branch->waiting);
    all->waiting = NULL;
    if (branch->dead) {
        all->dead--;
    } else if (!branch->ended) {
        branch->end = all->code;
        branch->ended = true;
    } else {
        /* A bracket that this branch leaves open will share the end of the first branch's. */
        all->unit->unbalanced |= all->code.depth != branch->end.depth;
        yk_token *other = branch->end.open;
        for (yk_token *open = all->code.open;
             open->kind && open != other && open->name == other->name; open = open->parent) {
            open->match = other;
            other = other->parent;
        }
        if (branch->end.last == branch->start.last)
            branch->end.last = all->code.last;
    }
    branch->dead = false;
}

static yoke_status follow_condition(linker *all, const yk_token *word, const yk_token *end) {
    if (yk_is(word, "if") || yk_is(word, "ifdef") || yk_is(word, "ifndef")) {
        if (all->depth == YK_UNIT_MAX_NESTING)
            return too_deep(all->unit, word, "conditions");
        const bool dead =
            word + 2 == end && ((yk_is(word, "if") && yk_is(word + 1, "0")) ||
                                (yk_is(word, "ifdef") && yk_is(word + 1, "__cplusplus")));
        all->conditions[all->depth++] =
            (condition){.start = all->code, .end = all->code, .dead = dead};
        all->dead += dead;
        return YOKE_SUCCESS;
    }
    const bool last = yk_is(word, "endif");
    if (!all->depth || !(last || yk_is(word, "else") || yk_is(word, "elif")))
        return YOKE_SUCCESS;
    condition *branch = &all->conditions[all->depth - 1];
    /* While no branch has had a token, what waits is what was before the #if. */
    yk_token *before = NULL;
    if (all->code.last == branch->start.last) {
        before = all->waiting;
        all->waiting = NULL;
    }
    end_branch(all, branch);
    all->code = last ? branch->end : branch->start;
    all->waiting = last ? join(before, branch->waiting) : before;
    all->depth -= last;
    return YOKE_SUCCESS;
}

static yoke_status link_all(linker *all) {
    const yk_token *end = yk_tokens_end(all->unit);
    for (yk_token *token = all->nothing + 1; token < end;) {
        yk_token *start = token++;
        start->conditions = (uint16_t)all->depth;
        if (!(start->flags & YK_DIRECTIVE_START)) {
            if (!all->dead)
                YK_TRY(append_code(all, start));
            continue;
        }
        for (; token < end && yk_in_macro(token) && !(token->flags & YK_DIRECTIVE_START); token++)
            token->conditions = start->conditions;
        YK_TRY(follow_condition(all, start + 1, token));
        if (!all->dead && token - start > 2 && yk_is(start + 1, "define") &&
            start[2].kind == YK_TOKEN_WORD)
            YK_TRY(link_macro(all, start, token));
    }
    return YOKE_SUCCESS;
}

yoke_status yk_link_tokens(yk_unit *unit) {
    yk_token *nothing = unit->tokens;
    for (yk_token *token = nothing; token < yk_tokens_end(unit); token++)
        token->previous = token->next = token->match = token->parent = nothing;
    linker all = {.unit = unit, .nothing = nothing, .code = {nothing, nothing, 0}};
    YK_TRY(link_all(&all));
    for (yk_token *token = nothing + 1; token < yk_tokens_end(unit); token++) {
        token->same = NULL;
        if (!(token->flags & YK_LINKED))
            continue;
        token->same = token->name->uses;
        token->name->uses = token;
        if (yk_opens(token) && yk_opens(token->match)) {
            token->match = token->match->match;
            token->match->flags |= YK_SHARED_END;
        }
        if (yk_opens(token) && token->match < token)
            token->match = nothing;
        unit->unbalanced |= yk_is(token, "{") && !token->match->kind;
    }
    return YOKE_SUCCESS;
}
