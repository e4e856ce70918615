/* What yoke-cc's GLSL dialect and the Vulkan backend agree on. */
#ifndef YK_GLSL_H
#define YK_GLSL_H

#include <stdint.h>

/* The bits of yk_hardware's abilities, and their names in a target's device_features. */
#define YK_GLSL_ABILITIES(X)                                                                       \
    X(STORAGE_8, "storage8")                                                                       \
    X(STORAGE_16, "storage16")                                                                     \
    X(LOCAL_ATOMICS_64, "local-atomics64")                                                         \
    X(FLOAT_ADD, "atomic-float-add")                                                               \
    X(DOUBLE_ADD, "atomic-double-add")                                                             \
    X(PUSH_256, "push256")                 /* There are 256 bytes of push constants, not 128. */   \
    X(FUSED, "fused-fma")                  /* fma rounds once. */                                  \
    X(FLOAT_DIVISION, "exact-float-div")   /* Division and sqrt are correctly rounded. */          \
    X(DOUBLE_DIVISION, "exact-double-div") /* The same in double. */                               \
    X(HALF_CONVERSION, "exact-half")       /* It rounds to nearest and keeps subnormals. */        \
    X(LONG_LOOPS, "long-loops")            /* No loop is ended early, as llvmpipe does. */         \
    X(HALTING_FENCES, "halting-fences")    /* A fence waits for the group, as llvmpipe's do. */

typedef enum yk_glsl_ability {
#define YK_GLSL_ENUMERATOR(enumerator, name) YK_GLSL_##enumerator,
    YK_GLSL_ABILITIES(YK_GLSL_ENUMERATOR)
#undef YK_GLSL_ENUMERATOR
        YK_GLSL_ABILITY_COUNT
} yk_glsl_ability;

/* Specialization constants. A flat shader runs in groups of one dimension, so that only its last
 * sub-group can be partial, and works out its local ids from the three sides. */
typedef enum yk_glsl_constant {
    YK_GLSL_SIDE,
    YK_GLSL_GROUP_ITEMS = YK_GLSL_SIDE + 3,
    YK_GLSL_SUB_GROUP_WIDTH,
    YK_GLSL_SIZED_LOCAL_BYTES, /* A multiple of YK_GLSL_LOCAL_ALIGNMENT, and not 0. */
    YK_GLSL_CONSTANT_COUNT
} yk_glsl_constant;

/* What a shader may be told beside its arguments. Some are three, one for each dimension. Those
 * before YK_GLSL_GLOBAL_SIZE are always among the push constants. */
typedef enum yk_glsl_hidden {
    YK_GLSL_SPILL,  /* The address of the words that are beyond the push constants. */
    YK_GLSL_REPORT, /* The address of a yk_glsl_report. */
    YK_GLSL_FIRST_ITEM,
    YK_GLSL_FIRST_GROUP = YK_GLSL_FIRST_ITEM + 3,
    YK_GLSL_ITEM_COUNT = YK_GLSL_FIRST_GROUP + 3, /* Of this dispatch. */
    YK_GLSL_GLOBAL_SIZE = YK_GLSL_ITEM_COUNT + 3,
    YK_GLSL_GLOBAL_OFFSET = YK_GLSL_GLOBAL_SIZE + 3,
    YK_GLSL_GROUP_COUNT = YK_GLSL_GLOBAL_OFFSET + 3,
    YK_GLSL_DIMENSIONS = YK_GLSL_GROUP_COUNT + 3,
    YK_GLSL_CONSTANTS, /* The address of the constant variables. */
    YK_GLSL_HIDDEN_COUNT
} yk_glsl_hidden;

static inline uint32_t yk_glsl_hidden_words(yk_glsl_hidden hidden) {
    return hidden >= YK_GLSL_ITEM_COUNT && hidden < YK_GLSL_GLOBAL_SIZE ? 1 : 2;
}

enum { YK_GLSL_LOCAL_ALIGNMENT = 16, YK_GLSL_MOST_WORDS = 4096 };

/* The place of a value that the shader does not read. */
#define YK_GLSL_UNUSED UINT32_MAX

/* The text's last line is this comment, followed by the entry's words in hexadecimal. */
#define YK_GLSL_ENTRY_MARK "\n// entry"

/* How to call a shader. Its values are one row of words, and a place counts them. Memory is passed
 * as its address, and a sized local argument as one word: its offset among those arguments. */
typedef struct yk_glsl_entry {
    uint32_t word_count;
    uint32_t push_word_count;
    uint32_t local_bytes; /* Without the sized arguments. */
    uint32_t flat;
    uint32_t prints;
    uint32_t hidden_places[YK_GLSL_HIDDEN_COUNT];
    /* The rest: each parameter's place, the words of the constant variables, and the positions
     * among those of pointers, to which the variables' address is to be added. */
    uint32_t parameter_count, constant_word_count, pointer_count;
    uint32_t rest[];
} yk_glsl_entry;

/* A call of printf is a row of items: its format, its values, and YK_GLSL_END. An item is a word of
 * its kind, then either text, which ends with a NUL and fills whole words, or two words. */
typedef enum yk_glsl_item {
    YK_GLSL_END,
    YK_GLSL_TEXT,
    YK_GLSL_INTEGER,
    YK_GLSL_FLOAT,
    YK_GLSL_DOUBLE
} yk_glsl_item;

enum { YK_GLSL_PRINT_WORDS = 1 << 20 };

/* What shaders tell the host. It starts as zeros. */
typedef struct yk_glsl_report {
    uint32_t loop_was_cut;
    uint32_t printed_word_count; /* Calls that do not fit are counted too. */
    uint32_t printed[];          /* YK_GLSL_PRINT_WORDS of them, if the shader prints. */
} yk_glsl_report;

#endif
