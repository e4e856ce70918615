/* What the files of the GLSL dialect share.
 *
 * Every instruction's result is a variable of main. An i1 is a bool. Other integers of up to 32
 * bits, and the bits of a half, are a uint whose upper bits are 0. A private or local pointer is a
 * uint too: GLSL_FIRST_ADDRESS plus an offset in its region. Every other pointer is a uint64_t. */
#ifndef CC_GLSL_SHADER_H
#define CC_GLSL_SHADER_H

#include "compiler/kernel.h"
#include "core/glsl.h"

enum { GLSL_FIRST_ADDRESS = 1 << 16 };

/* GLSL has no pointers to private or local memory. So variables that one pointer may reach form a
 * region, which is one array of words. */
typedef struct glsl_region {
    struct glsl_region *joined; /* The region that it has become a part of. */
    cc_space space;
    const char *name;
    uint64_t bytes;
    bool sized;        /* The sized local arguments follow its variables. */
    bool narrow;       /* Some access is not of whole, aligned 8-byte words. */
    bool wide_atomics; /* It needs 8-byte words all the same. */
} glsl_region;

typedef CC_LIST(uint32_t) glsl_words;

typedef struct glsl_shader {
    cc_kernel *kernel;
    FILE *types, *variables, *body;
    unsigned depth;
    size_t variable_count;
    cc_map names;
    cc_map offsets; /* Of variables: in their regions, or among the constants. */
    cc_map region_of;
    CC_LIST(glsl_region *) regions;
    /* By cc_space: the region of the variables whose addresses are stored or converted. */
    glsl_region *escaped[CC_GENERIC];
    glsl_words constants, constant_pointers;
    CC_LIST(const char *) references; /* The types of global pointers that are declared. */
    CC_LIST(const char *) sections;   /* The parts of the prelude that are needed. */
    bool needs[YK_GLSL_HIDDEN_COUNT];
    bool coherent; /* Work-items may pass values to each other through global memory. */
    bool flat, prints, loops;
} glsl_shader;

static inline bool glsl_can(const glsl_shader *shader, yk_glsl_ability ability) {
    return shader->kernel->machine->abilities >> ability & 1;
}

/* ---- lower.c ---- */

/* uint (uint parameter, uint word), of a struct that is passed by value. */
#define GLSL_ARGUMENT_WORD "yk_argument_word"

/* Leaves no struct parameter, no copy or fill of memory, and no cycle that is not a loop. */
void glsl_lower(cc_kernel *kernel);

/* ---- regions.c ---- */

void glsl_find_regions(glsl_shader *shader);
glsl_region *glsl_region_of(glsl_shader *shader, cc_value pointer);
unsigned glsl_word_bytes(const glsl_region *region);
/* Returns the bytes of local memory. */
uint64_t glsl_declare_regions(const glsl_shader *shader);

/* ---- constants.c ---- */

void glsl_gather_constants(glsl_shader *shader);
uint64_t glsl_bits_of_number(cc_value constant);

/* ---- values.c: all of these give expressions that need no more brackets ---- */

void glsl_line(glsl_shader *shader, const char *format, ...) __attribute__((format(printf, 2, 3)));
void glsl_open(glsl_shader *shader, const char *head);
void glsl_else(glsl_shader *shader);
void glsl_close(glsl_shader *shader);
void glsl_need(glsl_shader *shader, const char *section);
_Noreturn void glsl_refuse(cc_value instruction, const char *why);

static inline bool glsl_is_in_region(cc_type type) {
    return LLVMGetTypeKind(type) == LLVMPointerTypeKind &&
           (LLVMGetPointerAddressSpace(type) == CC_PRIVATE ||
            LLVMGetPointerAddressSpace(type) == CC_LOCAL);
}

const char *glsl_type(cc_type type);
/* A new variable. `value` may be NULL. */
const char *glsl_variable(glsl_shader *shader, const char *type, const char *value);
const char *glsl_value(glsl_shader *shader, cc_value value);
const char *glsl_operand(glsl_shader *shader, cc_value instruction, unsigned index);
/* An integer, extended with its sign to an int or an int64_t. */
const char *glsl_signed(glsl_shader *shader, cc_value value);
/* A lane of a vector, a member of a struct, or with index 0 a scalar. */
const char *glsl_lane(glsl_shader *shader, cc_value value, unsigned index);
const char *glsl_hidden(glsl_shader *shader, yk_glsl_hidden hidden);

/* The bits that memory holds of a scalar: a uint64_t if they are 8 bytes, else a uint. */
const char *glsl_to_bits(cc_type type, const char *value);
const char *glsl_from_bits(cc_type type, const char *bits);

static inline const char *glsl_bits_type(uint64_t bytes) {
    return bytes == 8 ? "uint64_t" : "uint";
}

/* The bits of some bytes of a larger value. */
typedef struct glsl_piece {
    uint64_t offset, bytes;
    const char *bits;
} glsl_piece;

typedef CC_LIST(glsl_piece) glsl_pieces;

/* The bits of 1, 2, 4 or 8 bytes, from the pieces that hold them. */
const char *glsl_bits_at(const glsl_pieces *pieces, uint64_t offset, uint64_t bytes);

/* ---- access.c and atomics.c ---- */

/* The address of a load, a store or an atomic operation; else NULL. */
cc_value glsl_accessed_pointer(cc_value instruction);
cc_type glsl_accessed_type(cc_value instruction);
LLVMAtomicOrdering glsl_ordering(cc_value instruction);
bool glsl_is_atomic(cc_value instruction);
/* Calls one of GLSL's barriers that not all of a group need reach. */
void glsl_fence(glsl_shader *shader, const char *barrier);
void glsl_access(glsl_shader *shader, cc_value instruction);

/* An address in a region, or without one in global memory. */
typedef struct glsl_place {
    const glsl_region *region;
    const char *address;
} glsl_place;

/* What can be assigned to: a value of this type in global memory, or the word that holds a byte. */
const char *glsl_global(glsl_shader *shader, const char *address, const char *type, unsigned bytes,
                        bool is_volatile);
const char *glsl_word(glsl_place place);
/* The bits of a word's part, and the word with that part replaced. */
const char *glsl_part_of(glsl_place place, const char *word, unsigned bytes);
const char *glsl_with_part(glsl_place place, const char *word, unsigned bytes, const char *bits);

void glsl_atomic(glsl_shader *shader, cc_value instruction, glsl_place place);

/* ---- operations.c, calls.c, structure.c and entry.c ---- */

/* Any instruction but a phi or a block's last. */
void glsl_instruction(glsl_shader *shader, cc_value instruction);

bool glsl_provides(const cc_kernel *kernel, const char *name);
/* Gives the result, or NULL if there is none to assign. */
const char *glsl_call(glsl_shader *shader, cc_value call);
/* The name of the prelude's correctly rounded "divide", "sqrt" or "fma"; NULL if GLSL's own will
 * do. */
const char *glsl_exact(glsl_shader *shader, const char *operation, cc_type type);

void glsl_structure(glsl_shader *shader);

/* Once the body is written: places the values that it reads, declares them, and gives the entry. */
yk_glsl_entry *glsl_declare_entry(glsl_shader *shader, FILE *out, size_t *word_count);

#endif
