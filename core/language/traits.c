/* Spreads the traits of built-in names to every definition that may reach them, and so decides the
 * kind of each kernel. In doubt a kernel gets a trait, except for what it needs of the device. */
#include "core/language/outline.h"

typedef struct spread {
    yk_unit *unit;
    yk_name *queue;     /* Names with traits that their users lack. Its last one leads to itself. */
    uint32_t anonymous; /* The traits of the functions whose names are not known. */
} spread;

static uint32_t in_helper(uint32_t traits) {
    return traits | (traits & YK_TRAIT_RANGE ? YK_TRAIT_HELPER_RANGE : 0) |
           (traits & YK_TRAIT_SIZE ? YK_TRAIT_HELPER_SIZE : 0);
}

static uint32_t possible(uint32_t traits) {
    return traits & ~(uint32_t)YK_TRAIT_NEEDS;
}

static void give(spread *all, yk_name *name, uint32_t traits) {
    name->traits |= traits;
    if (name->traits == name->told || name->queued)
        return;
    name->queued = all->queue ? all->queue : name;
    all->queue = name;
}

/* What a definition gets from a word in it. */
static uint32_t traits_of_use(const yk_unit *unit, const yk_token *use) {
    if (use->kind == YK_TOKEN_PARAMETER || (use->flags & YK_DEFINES))
        return 0;
    const bool member = yk_is(use->previous, ".") || yk_is(use->previous, "->");
    const bool called = yk_is(use->next, "(");
    const yk_name *name = use->name;
    /* A need is certain only if the word surely means the one definition that has it. */
    const bool certain =
        use->conditions <= unit->definitions[use->definition].first->conditions && !member &&
        (name->words ? !(name->shapes & YK_SHAPE_MACRO) : name->definitions == 1) &&
        (called || !(name->shapes & YK_SHAPE_FUNCTION)) && !yk_is_pasted(use) &&
        !yk_has_shape(use->parent->previous, YK_SHAPE_CALLED_MACRO);
    return certain ? name->traits : possible(name->traits);
}

static void give_definition(spread *all, yk_definition *definition, uint32_t traits) {
    if (definition->anonymous) {
        traits = in_helper(traits);
        all->anonymous |= possible(traits);
    }
    if ((definition->traits | traits) == definition->traits)
        return;
    definition->traits |= traits;
    for (yk_token *token = definition->first; token <= definition->last; token++) {
        if (!(token->flags & YK_DEFINES) || yk_in_macro(token) != (definition->macro != NULL))
            continue;
        uint32_t given = definition->function ? in_helper(traits) : traits;
        if (token->name->shapes & YK_SHAPE_PLAIN)
            given &= traits | ~(uint32_t)YK_TRAIT_HELPER_RANGE;
        /* A word of the language is defined only for other compilers. */
        give(all, token->name, token->name->words ? possible(given) : given);
    }
}

static void drain(spread *all) {
    while (all->queue) {
        yk_name *name = all->queue;
        all->queue = name->queued == name ? NULL : name->queued;
        name->queued = NULL;
        name->told = name->traits;
        for (const yk_token *use = name->uses; use; use = use->same)
            give_definition(all, &all->unit->definitions[use->definition],
                            traits_of_use(all->unit, use));
        if (name->shapes & YK_SHAPE_SPELLABLE)
            give(all, all->unit->paste, possible(name->traits));
    }
}

static void mark_calls(yk_unit *unit) {
    for (yk_token *token = unit->tokens + 1; token < yk_tokens_end(unit); token++) {
        if (!(token->flags & YK_LINKED) || token->kind != YK_TOKEN_WORD ||
            (token->flags & (YK_DEFINES | YK_IN_HEADER)))
            continue;
        const bool whole_macro = yk_in_macro(token) && !token->previous->kind && !token->next->kind;
        /* A function's name in a macro's arguments is as good as a call. */
        const bool passed = yk_has_shape(token->parent->previous, YK_SHAPE_CALLED_MACRO) &&
                            yk_is_one_of(token->next, ",)") &&
                            (yk_has_shape(token, YK_SHAPE_FUNCTION) ||
                             unit->definitions[token->definition].anonymous);
        if (yk_is(token->next, "(") || passed || whole_macro)
            token->name->shapes |= YK_SHAPE_CALLED;
    }
}

/* Any call that no definition answers may be to a function that a macro made. */
static void give_anonymous(spread *all) {
    for (yk_name *name = all->unit->names.newest; name; name = name->older) {
        if (name == all->unit->paste ||
            ((name->shapes & YK_SHAPE_CALLED) && !(name->words & ~(uint32_t)YK_WORD_FOREIGN) &&
             !(name->shapes & (YK_SHAPE_MACRO | YK_SHAPE_TYPEDEF)) &&
             (!name->definitions || (name->shapes & YK_SHAPE_PIECE))))
            give(all, name, all->anonymous);
    }
}

/* Whether a parameter can be added to the function, and an argument to all its calls. */
static bool is_plain_helper(const yk_name *name) {
    if ((name->shapes & (YK_SHAPE_FUNCTION | YK_SHAPE_MACRO | YK_SHAPE_SPELLABLE)) !=
            YK_SHAPE_FUNCTION ||
        name->words)
        return false;
    for (const yk_token *use = name->uses; use; use = use->same) {
        const yk_token *first = use->next->next;
        const bool declared =
            yk_is_word(use->previous) && !yk_has_word(use->previous, YK_WORD_STATEMENT);
        const bool may_be_empty = yk_is(first, "__VA_ARGS__") ||
                                  yk_has_shape(first, YK_SHAPE_MACRO) || first != use + 2 ||
                                  !first->kind;
        if (use->kind != YK_TOKEN_WORD || !yk_is(use->next, "(") || use->next != use + 1 ||
            (may_be_empty && yk_find(use->next->next, ",") == use->next->match) ||
            yk_is_pasted(use) || (use->flags & YK_IN_HEADER) ||
            (declared && !(use->flags & YK_DEFINES)))
            return false;
    }
    return true;
}

static void spread_traits(yk_unit *unit) {
    spread all = {.unit = unit};
    for (yk_name *name = unit->names.newest; name; name = name->older) {
        if ((name->traits || name->definitions) && yk_is_spellable(unit, name->text, name->size))
            name->shapes |= YK_SHAPE_SPELLABLE;
        if (!unit->unbalanced && is_plain_helper(name))
            name->shapes |= YK_SHAPE_PLAIN;
        give(&all, name, 0);
    }
    drain(&all);
    for (uint32_t given = 0; given != all.anonymous;) {
        given = all.anonymous;
        give_anonymous(&all);
        drain(&all);
    }
}

/* A kernel in a macro may reach whatever a declaration that uses the macro does: the arguments
 * and the body that follows are there. This gives such macros the traits of their users. */
static void give_macros_their_users(yk_unit *unit) {
    for (bool changed = true; changed;) {
        changed = false;
        for (size_t i = unit->definition_count; i-- > 0;) {
            yk_definition *macro = &unit->definitions[i];
            if (!macro->macro)
                continue;
            for (const yk_token *use = macro->macro->name->uses; use; use = use->same) {
                const uint32_t traits = possible(unit->definitions[use->definition].traits);
                changed |= (macro->traits | traits) != macro->traits;
                macro->traits |= traits;
            }
        }
    }
}

static uint32_t header_traits(const yk_unit *unit, const yk_header *header) {
    const yk_definition *own = &unit->definitions[header->name->definition];
    if (!own->macro) {
        const bool apart =
            header->after->kind && header->after->definition != header->name->definition;
        return own->traits |
               (apart ? possible(unit->definitions[header->after->definition].traits) : 0);
    }
    return own->traits;
}

void yk_find_traits(yk_unit *unit) {
    mark_calls(unit);
    spread_traits(unit);
    uint32_t anywhere = 0;
    bool made_by_macros = false;
    for (const yk_name *name = unit->names.newest; name; name = name->older)
        anywhere |= name->uses || (name->shapes & YK_SHAPE_SPELLABLE) ? name->traits : 0;
    for (size_t i = 0; i < unit->header_count; i++)
        made_by_macros |= yk_in_macro(unit->headers[i].name);
    if (made_by_macros)
        give_macros_their_users(unit);
    for (size_t i = 0; i < unit->header_count; i++) {
        yk_header *header = &unit->headers[i];
        header->traits =
            unit->unbalanced ? possible(in_helper(anywhere)) : header_traits(unit, header);
    }
}
