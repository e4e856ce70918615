/* Facts: what yoke-cc found out about a kernel, as plain data that is stored with its code.
 *
 * An access says that the kernel reads or writes some bytes behind a pointer parameter. Its offset,
 * its size and the condition under which it happens are expressions over ids, arguments and loop
 * counters. footprint.h evaluates them for a launch. */
#ifndef YK_FACTS_H
#define YK_FACTS_H

#include <yoke/types.h>

struct yk_reader;
struct yk_writer;

/* X(enumerator, operands). Values are integers of 1 to 64 bits, and arithmetic wraps. Operands have
 * the result's width, except in conversions and comparisons and where a comment says otherwise. */
#define YK_OPERATORS(X)                                                                            \
    X(CONSTANT, 0) /* `value` */                                                                   \
    X(ARGUMENT, 0) /* The bytes at YK_ARGUMENT_OFFSET of the value of YK_ARGUMENT_PARAMETER. */    \
    X(UNKNOWN, 0)  /* Anything, such as a value from memory. */                                    \
    X(COUNTER, 1)  /* A loop's pass, counted from 0. The operand is the last pass. 64 bits. */     \
    X(DIMENSIONS, 0)                                                                               \
    X(GLOBAL_ID, 0) /* Here and in the next six, `value` is the dimension. 64 bits. */             \
    X(GLOBAL_SIZE, 0)                                                                              \
    X(GLOBAL_OFFSET, 0)                                                                            \
    X(LOCAL_ID, 0)                                                                                 \
    X(LOCAL_SIZE, 0)                                                                               \
    X(GROUP_ID, 0)                                                                                 \
    X(GROUP_COUNT, 0)                                                                              \
    X(TRUNCATE, 1)                                                                                 \
    X(ZERO_EXTEND, 1)                                                                              \
    X(SIGN_EXTEND, 1)                                                                              \
    X(ADD, 2)                                                                                      \
    X(SUBTRACT, 2)                                                                                 \
    X(MULTIPLY, 2)                                                                                 \
    X(DIVIDE, 2) /* Here and in the next three, a divisor of 0 may give anything. */               \
    X(DIVIDE_SIGNED, 2)                                                                            \
    X(REMAINDER, 2)                                                                                \
    X(REMAINDER_SIGNED, 2)                                                                         \
    X(SHIFT_LEFT, 2) /* A shift by the width or more moves every bit out. */                       \
    X(SHIFT_RIGHT, 2)                                                                              \
    X(SHIFT_RIGHT_SIGNED, 2)                                                                       \
    X(AND, 2)                                                                                      \
    X(OR, 2)                                                                                       \
    X(XOR, 2)                                                                                      \
    X(MIN, 2)                                                                                      \
    X(MIN_SIGNED, 2)                                                                               \
    X(MAX, 2)                                                                                      \
    X(MAX_SIGNED, 2)                                                                               \
    X(EQUAL, 2)                                                                                    \
    X(LESS, 2)                                                                                     \
    X(LESS_SIGNED, 2)                                                                              \
    X(SELECT, 3) /* The first operand has one bit. */

typedef enum yk_operator {
#define YK_ENUMERATOR(enumerator, operands) YK_OP_##enumerator,
    YK_OPERATORS(YK_ENUMERATOR)
#undef YK_ENUMERATOR
        YK_OPERATOR_COUNT
} yk_operator;

unsigned yk_operand_count(yk_operator op);

static inline uint64_t yk_all_ones(unsigned bits) {
    return bits < 64 ? ((uint64_t)1 << bits) - 1 : UINT64_MAX;
}

#define YK_ARGUMENT_AT(parameter, offset) ((uint64_t)(parameter) << 32 | (offset))
#define YK_ARGUMENT_PARAMETER(value) ((value) >> 32)
#define YK_ARGUMENT_OFFSET(value) ((value)&UINT32_MAX)

/* The `value` of an unknown that comes from memory or from real numbers. Others have 0: they stand
 * in the branches of a choice for cases that are rare, such as a loop whose counter wraps. */
enum { YK_UNKNOWN_DATA = 1 };

/* No expression is nested more deeply. */
enum { YK_MOST_DEPTH = 160 };

typedef struct yk_expression {
    yk_operator op;
    unsigned bits;
    uint32_t operands[3]; /* Indices of earlier expressions. */
    uint64_t value;
} yk_expression;

/* An index into the facts' places. 0 is none. */
typedef uint32_t yk_line;

typedef struct yk_kernel_access {
    uint32_t parameter;
    bool reads, writes;
    uint32_t offset;    /* In bytes, signed, 64 bits. */
    uint32_t size;      /* In bytes, 64 bits. */
    uint32_t condition; /* One bit. */
    yk_line line;
} yk_kernel_access;

/* What a kernel may do that limits how it can be run. */
typedef enum yk_effect {
    YK_EFFECT_ATOMIC, /* An atomic operation on global memory. */
    YK_EFFECT_PRINTF,
    YK_EFFECT_ASSEMBLY,
    YK_EFFECT_INDIRECT, /* An access through an address that came from memory or from an integer. */
    YK_EFFECT_VOLATILE, /* A volatile access to global memory, by which groups may talk. */
    YK_EFFECT_GROUP,    /* It observes its group: ids, barriers, local memory or sub-groups. */
    YK_EFFECT_COUNT
} yk_effect;

/* Bits of a value parameter that the footprints depend on. */
typedef struct yk_dependency {
    uint32_t parameter, offset, size; /* The size is at most 8. */
    uint64_t mask;
} yk_dependency;

/* All of it is from malloc. It never changes once it is complete, so any thread may read it. */
typedef struct yk_facts {
    yk_expression *expressions;
    size_t expression_count;
    yk_kernel_access *accesses; /* Those with the same condition stand together. */
    size_t access_count;
    char **places; /* "file:line". The first is empty. */
    size_t place_count;
    yk_line effects[YK_EFFECT_COUNT]; /* Where the kernel first has each, or 0. */
    bool ignores_range; /* It asks for neither the size nor the offset of its range. */
    /* Derived by yk_facts_complete. */
    yk_dependency *dependencies;
    size_t dependency_count;
    bool depends_on_group; /* Footprints change with the size of a group. */
} yk_facts;

/* Checks that the facts are well formed for a kernel with this many parameters, and derives the
 * rest. YOKE_ERROR_FORMAT if they are not. */
yoke_status yk_facts_complete(yk_facts *facts, size_t parameter_count);

void yk_facts_destroy(yk_facts *facts);

/* NULL, for a kernel without facts, is written and read too. The reader may hold anything. */
void yk_facts_write(struct yk_writer *writer, const yk_facts *facts);
yoke_status yk_facts_read(struct yk_reader *reader, size_t parameter_count, yk_facts **facts);

/* The caller destroys the copy, which is NULL for NULL. */
yoke_status yk_facts_copy(const yk_facts *facts, size_t parameter_count, yk_facts **copy);

/* Whether any footprint depends on a value parameter. */
bool yk_facts_depend_on(const yk_facts *facts, size_t parameter);

/* Whether two values of a parameter give the same footprints. They do if only a float member of a
 * struct differs, or if the kernel uses only `step % 2` and that is the same. */
bool yk_facts_agree(const yk_facts *facts, size_t parameter, const void *first, const void *second,
                    size_t size);

/* Whether any access through a pointer parameter reads, or writes, in some launch. */
bool yk_facts_read_through(const yk_facts *facts, size_t parameter);
bool yk_facts_write_through(const yk_facts *facts, size_t parameter);

/* An effect that keeps the parts of a launch from running on different devices, or YK_EFFECT_COUNT.
 * A kernel with YK_EFFECT_GROUP splits only between groups. The footprints decide the rest. */
yk_effect yk_facts_against_split(const yk_facts *facts);

/* An effect that keeps the kernel from being fused with another, or YK_EFFECT_COUNT. */
yk_effect yk_facts_against_fusion(const yk_facts *facts);

/* For messages: "an atomic operation". */
const char *yk_effect_name(yk_effect effect);

#endif
