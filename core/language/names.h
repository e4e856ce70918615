/* Every distinct spelling of a source, with what is known of it. */
#ifndef YK_NAMES_H
#define YK_NAMES_H

#include "core/language/arena.h"

/* What a spelling is in OpenCL C. */
typedef enum yk_word {
    YK_WORD_SCALAR = 1 << 0,     /* Part of a scalar type's name. */
    YK_WORD_QUALIFIER = 1 << 1,  /* Of a type or a declaration. */
    YK_WORD_STATEMENT = 1 << 2,  /* Starts a statement, or is an operator. */
    YK_WORD_TAG = 1 << 3,        /* struct, union, enum. */
    YK_WORD_KERNEL = 1 << 4,     /* kernel, in either spelling. */
    YK_WORD_LOCAL = 1 << 5,      /* local, likewise. */
    YK_WORD_CONSTANT = 1 << 6,   /* constant, likewise. */
    YK_WORD_ATTRIBUTE = 1 << 7,  /* __attribute__. */
    YK_WORD_FOREIGN = 1 << 8,    /* Free in OpenCL C, but taken in C++, CUDA or HIP. */
    YK_WORD_ASSIGNMENT = 1 << 9, /* An operator. */
    YK_WORD_TEST = 1 << 10,      /* An operator that gives int in C and bool in C++. */
    YK_WORD_BUILT_IN = 1 << 11,  /* A function, type or macro of the prelude. */
    YK_WORD_RESERVED = YK_WORD_SCALAR | YK_WORD_QUALIFIER | YK_WORD_STATEMENT | YK_WORD_TAG |
                       YK_WORD_KERNEL | YK_WORD_ATTRIBUTE
} yk_word;

/* What the source makes of a name. Under conditions, what any of its definitions does. */
typedef enum yk_shape {
    YK_SHAPE_MACRO = 1 << 0,
    YK_SHAPE_CALLED_MACRO = 1 << 1, /* It takes arguments. */
    YK_SHAPE_TYPEDEF = 1 << 2,
    YK_SHAPE_FUNCTION = 1 << 3,
    YK_SHAPE_CALLED = 1 << 4,
    YK_SHAPE_VECTOR = 1 << 5,         /* May name a vector type. */
    YK_SHAPE_HEADER = 1 << 6,         /* Starts a kernel's header, and stops before the name. */
    YK_SHAPE_NAMED_HEADER = 1 << 7,   /* Starts one, and stops after the name. */
    YK_SHAPE_NOTE = 1 << 8,           /* Is or holds an attribute that a launch must honour. */
    YK_SHAPE_LOCAL = 1 << 9,          /* Holds `local`, and its user decides what that qualifies. */
    YK_SHAPE_CONSTANT = 1 << 10,      /* Holds `constant`, with nothing but a type after it. */
    YK_SHAPE_CAST = 1 << 11,          /* Ends in a cast. */
    YK_SHAPE_STAR = 1 << 12,          /* A macro that ends in `*`. */
    YK_SHAPE_PASTES = 1 << 13,        /* Holds `##`. */
    YK_SHAPE_ASSIGNS = 1 << 14,       /* Holds an assignment. */
    YK_SHAPE_BRACES = 1 << 15,        /* Holds a `{`. */
    YK_SHAPE_HELPER = 1 << 16,        /* May define a function that is no kernel. */
    YK_SHAPE_CHOOSES = 1 << 17,       /* Its own body holds a `?`. */
    YK_SHAPE_MEMBER = 1 << 18,        /* May be a member of a struct. */
    YK_SHAPE_PIECE = 1 << 19,         /* May be pasted. */
    YK_SHAPE_SPELLABLE = 1 << 20,     /* Pasting could make it. */
    YK_SHAPE_VECTOR_VALUE = 1 << 21,  /* Its latest declaration so far was of a vector. */
    YK_SHAPE_TWIN = 1 << 22,          /* A macro that is written twice (core/language/edits.h). */
    YK_SHAPE_ACCESSOR = 1 << 23,      /* A member's name that is a swizzle too. */
    YK_SHAPE_KNOWN = 1 << 24,         /* It is in the table whether or not the source has it. */
    YK_SHAPE_PLAIN = 1 << 25,         /* A helper that is only ever called, so it can take more. */
    YK_SHAPE_LOCAL_POINTER = 1 << 26, /* Names a pointer to local memory. */
    YK_SHAPE_ATTRIBUTE = 1 << 27,     /* A macro that is nothing but attributes. */
    YK_SHAPE_POINTER = 1 << 28,       /* May be declared as a pointer. */
    YK_SHAPE_OPERATOR = 1 << 29,      /* A macro after which an operand starts. */
    YK_SHAPE_APPLIES = 1 << 30        /* Puts one of its arguments before a list in parentheses. */
} yk_shape;

/* What using a name may bring about. */
typedef enum yk_trait {
    YK_TRAIT_GROUP = 1 << 0,        /* It observes its group. */
    YK_TRAIT_WAITS = 1 << 1,        /* For other work-items. */
    YK_TRAIT_RANGE = 1 << 2,        /* It reads the hidden argument. */
    YK_TRAIT_HELPER_RANGE = 1 << 3, /* A function that has no such argument does. */
    YK_TRAIT_SIZE = 1 << 4,         /* It asks for the global size or offset. */
    YK_TRAIT_HELPER_SIZE = 1 << 5,
    /* These are set only where no condition can remove the use. */
    YK_TRAIT_FP64 = 1 << 6,
    YK_TRAIT_SUB_GROUPS = 1 << 7,
    YK_TRAIT_IMAGES = 1 << 8,
    YK_TRAIT_NEEDS = YK_TRAIT_FP64 | YK_TRAIT_SUB_GROUPS | YK_TRAIT_IMAGES
} yk_trait;

enum { YK_TRAIT_BITS = 9 };

typedef struct yk_name {
    struct yk_name *chain; /* In the table's bucket. */
    struct yk_name *older; /* In the list of all names. */
    struct yk_name *queued;
    struct yk_token *uses; /* Linked by `same`. */
    uint32_t words, shapes, traits;
    uint32_t told;         /* The traits that its users have been given. */
    uint32_t definitions;  /* How many the source has. */
    uint32_t parameter_of; /* The latest macro that has it as a parameter. */
    uint32_t size;
    char text[];
} yk_name;

enum { YK_NAME_BUCKETS = 16384 };

typedef struct yk_names {
    yk_name *buckets[YK_NAME_BUCKETS];
    yk_name *newest;
} yk_names;

/* NULL if the source does not spell it. */
yk_name *yk_name_find(const yk_names *names, const char *text, size_t size);

/* NULL only if the arena has failed. */
yk_name *yk_name_add(yk_names *names, yk_arena *arena, const char *text, size_t size);

/* Adds OpenCL C's own words. */
void yk_names_start(yk_names *names, yk_arena *arena);

#endif
