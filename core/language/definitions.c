/* Cuts the code into its declarations at file scope, and finds the names that each defines. */
#include "core/base/array.h"
#include "core/base/error.h"
#include "core/language/outline.h"

static bool is_code(const yk_token *token) {
    return (token->flags & YK_LINKED) && !yk_in_macro(token);
}

static bool ends_declaration(yk_token *token) {
    if (token->parent->kind)
        return false;
    if (yk_is(token, "}"))
        return yk_opens_body(token->match) || (token->match->flags & YK_KERNEL_BODY) ||
               yk_has_shape(token->match->previous, YK_SHAPE_MACRO);
    yk_token *word = yk_word_start(token);
    return !token->kind || yk_is(token, ";") ||
           (yk_has_shape(word, YK_SHAPE_BRACES) && yk_word_end(word) == token &&
            !yk_has_shape(word, YK_SHAPE_HEADER | YK_SHAPE_NAMED_HEADER));
}

/* A macro may define a helper if it has a body of its own that is not a kernel's. */
static bool may_define_helper(const yk_definition *macro) {
    for (const yk_token *token = macro->body; token->kind; token = yk_after(token)) {
        if (yk_has_shape(token, YK_SHAPE_HELPER) ||
            (yk_is(token, "{") && !(token->flags & YK_KERNEL_BODY)))
            return true;
    }
    return false;
}

static void find_helper_macros(yk_unit *unit) {
    for (bool changed = true; changed;) {
        changed = false;
        for (size_t i = 0; i < unit->definition_count; i++) {
            const yk_definition *macro = &unit->definitions[i];
            if (!yk_has_shape(macro->macro, YK_SHAPE_HELPER) && may_define_helper(macro)) {
                macro->macro->name->shapes |= YK_SHAPE_HELPER;
                changed = true;
            }
        }
    }
}

static void define(yk_token *token, uint32_t shapes) {
    token->flags |= YK_DEFINES;
    token->name->shapes |= shapes;
}

/* Looks at a token outside all brackets. Returns whether it names a function. */
static bool find_name(yk_token *token, bool function) {
    if (token->kind != YK_TOKEN_WORD || !yk_is_identifier(token) ||
        yk_has_shape(token, YK_SHAPE_MACRO))
        return false;
    if (yk_is(token->next, "(") && !yk_is(token->next->next, "*")) {
        define(token, function ? YK_SHAPE_FUNCTION : 0);
        token->name->definitions += function;
        return function;
    }
    const bool tag = yk_has_word(token->previous, YK_WORD_TAG) && yk_is(token->next, "{");
    if (!function && (tag || yk_is_one_of(token->next, ",;=[")) && !yk_is(token->previous, "=")) {
        define(token, 0);
        token->name->definitions++;
    }
    return false;
}

static void find_names(yk_definition *definition) {
    bool named = false;
    bool helper_body = false;
    for (yk_token *token = definition->first; token <= definition->last; token++) {
        if (is_code(token) && !token->parent->kind && yk_is(token, "}") && ends_declaration(token))
            definition->function = true;
    }
    for (yk_token *token = definition->first; token <= definition->last; token++) {
        if (!is_code(token))
            continue;
        definition->kernel |= (token->flags & YK_IN_HEADER) != 0;
        /* A body can be in a macro's arguments, too. */
        helper_body |= yk_is(token, "{") && !yk_is(token->parent, "{") && !definition->kernel &&
                       (definition->function || yk_is(token->parent, "("));
        if (token->parent->kind)
            continue;
        named |= find_name(token, definition->function);
        definition->anonymous |= yk_has_shape(token, YK_SHAPE_HELPER);
    }
    definition->anonymous |= helper_body && !named;
}

yoke_status yk_find_definitions(yk_unit *unit) {
    find_helper_macros(unit);
    const size_t macros = unit->definition_count;
    yk_token *last = unit->tokens;
    for (yk_token *token = last + 1; token < yk_tokens_end(unit); token++) {
        if (!is_code(token))
            continue;
        if (ends_declaration(last) && ends_declaration(token->previous)) {
            YK_TRY(YK_RESERVE(unit->definitions, unit->definition_capacity,
                              unit->definition_count + 1));
            unit->definitions[unit->definition_count++] =
                (yk_definition){.first = token, .body = token};
        }
        token->definition = (uint32_t)unit->definition_count - 1;
        unit->definitions[token->definition].last = last = token;
    }
    for (size_t i = macros; i < unit->definition_count; i++)
        find_names(&unit->definitions[i]);
    return YOKE_SUCCESS;
}
