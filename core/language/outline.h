/* What a unit is made of, and the steps that make it. */
#ifndef YK_OUTLINE_H
#define YK_OUTLINE_H

#include "core/language/edits.h"
#include "core/language/unit.h"

/* A macro, or a declaration at file scope with all the branches that it is written in. */
typedef struct yk_definition {
    yk_token *first, *last; /* In the array; a macro's first is its `#`. */
    yk_token *macro;        /* The name; NULL in code. */
    yk_token *body;         /* The first token of its stream. */
    bool function;
    bool anonymous; /* It may define functions whose names only the preprocessor knows. */
    bool kernel;
    uint32_t traits;
} yk_definition;

/* A kernel's header. */
typedef struct yk_header {
    yk_token *name, *name_end;
    yk_token *parameters; /* The `(`, or a word that stands for the list with its parentheses. */
    yk_token *after;      /* What follows the list and any attributes. */
    bool literal;         /* The name is as it is written, and in code. */
    uint32_t traits;
} yk_header;

struct yk_unit {
    yk_arena arena;
    yk_names names;
    yoke_math math;
    uint32_t sub_group_size;
    bool contraction_off; /* By a pragma. */

    yk_token *tokens; /* The first is the end of every stream. */
    size_t token_count, token_capacity;
    const char **files; /* One for each stretch of text, as a string literal's contents. */
    size_t file_count, file_capacity;
    yk_definition *definitions;
    size_t definition_count, definition_capacity;
    yk_header *headers;
    size_t header_count, header_capacity;
    yk_name *paste;  /* `##`, if the source has it. */
    bool unbalanced; /* The braces cannot be followed, so any kernel may reach anything. */

    uint32_t parts; /* Of the prelude, one bit each. */
    yk_edits edits; /* That make it C++. */
    uint64_t hash[2];
    uint64_t included_hash;
};

/* The steps, in their order. */
yoke_status yk_read_source(yk_unit *unit, const yk_source *source);
yoke_status yk_link_tokens(yk_unit *unit);
yoke_status yk_find_shapes(yk_unit *unit);
yoke_status yk_find_headers(yk_unit *unit);
yoke_status yk_find_definitions(yk_unit *unit);
void yk_find_traits(yk_unit *unit);

static inline yk_token *yk_tokens_end(const yk_unit *unit) {
    return unit->tokens + unit->token_count;
}

/* What YK_KERNEL is given first: the traits, and above them the kernel's place in the source. */
static inline unsigned yk_header_number(const yk_unit *unit, const yk_header *header) {
    return header->traits | (unsigned)(header - unit->headers + 1) << YK_TRAIT_BITS;
}

static inline bool yk_in_macro(const yk_token *token) {
    return token->flags & YK_IN_DIRECTIVE;
}

/* Whether pasting could make this name of several of the source's words. */
bool yk_is_spellable(const yk_unit *unit, const char *text, size_t size);

/* Whether it is a `{` that starts the body of a function or of a statement with a condition. */
bool yk_opens_body(const yk_token *brace);

/* Whether the `)` may end a cast to a type that is not plainly a scalar or a pointer. */
bool yk_ends_cast(const yk_token *close);

/* The first token of the run of words that `word` is in: a declaration's specifiers. */
yk_token *yk_specifiers_start(yk_token *word);

/* What a `local`, or a name that holds one, qualifies. */
typedef enum yk_local_use {
    YK_LOCAL_POINTEE,
    YK_LOCAL_VARIABLE,
    YK_LOCAL_TYPE,    /* In a typedef. */
    YK_LOCAL_OPEN,    /* Its macro ends first. */
    YK_LOCAL_MIXED,   /* A variable and a pointee at once. */
    YK_LOCAL_ARGUMENT /* It is a macro's argument. */
} yk_local_use;

yk_local_use yk_local_use_of(yk_token *word);

/* Marks the specifiers of kernel headers among the tokens, and gives the shapes that a macro gets
 * from a header that it leaves open. */
uint32_t yk_mark_headers(yk_token *first, yk_token *last);

#endif
