/* Printing a kernel as C. Each value is a variable and each block a label; integers are unsigned,
 * and every pointer is to char. What the dialects spell differently is a macro of their preludes,
 * and a primitive is a macro of its own name. */
#ifndef CC_PRINTER_H
#define CC_PRINTER_H

#include "compiler/kernel.h"

typedef struct cc_printer {
    cc_kernel *kernel;
    FILE *out;
    char *text;
    size_t size;
    cc_map numbers; /* Of values and blocks. */
    size_t count;
    bool opencl; /* Its generic pointers are global ones, with the real space in the top bits. */
    cc_values joined_barriers;
    cc_map dispatched; /* Blocks to which a jump back goes by the switch of the joined barriers. */
} cc_printer;

/* printer.c */

/* Gives primitives that the prelude lacks their portable definitions, and prints the prelude. */
void cc_printer_start(cc_printer *printer, cc_kernel *kernel, const char *settings,
                      const char *const *preludes,
                      bool (*provides)(const cc_kernel *, const char *));
/* Prints the constants, and the kernel with these words around its parameters. */
cc_code cc_printer_finish(cc_printer *printer, const char *attributes, const char *first_parameter,
                          const char *last_parameter);
bool cc_prelude_defines(const char *prelude, const char *name);
void cc_print(cc_printer *printer, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* values.c */

size_t cc_number(cc_printer *printer, const void *value_or_block);
/* "u32", "f64" and so on. A half is held as a u16, and a pointer in memory as a u64. */
const char *cc_type_word(cc_type type);
const char *cc_type_text(cc_type type);
const char *cc_space_text(cc_space space);
const char *cc_text_of(cc_printer *printer, cc_value value);
const char *cc_operand_text(cc_printer *printer, cc_value instruction, unsigned operand);
/* The variable that holds one lane of a vector, or one member of a struct. */
const char *cc_lane_text(cc_printer *printer, cc_value value, unsigned lane);
/* A C string literal of any bytes. */
char *cc_quoted(const char *bytes, size_t size);

/* constants.c */

void cc_print_constant(cc_printer *printer, cc_value variable);

/* arithmetic.c: the expression of an instruction that neither calls nor touches memory. */

const char *cc_expression_of(cc_printer *printer, cc_value instruction);

/* memory.c: returns false, and prints nothing, for an instruction that is no access. */

bool cc_print_access(cc_printer *printer, cc_value instruction);

/* calls.c */

void cc_print_call(cc_printer *printer, cc_value call);

/* barriers.c */

/* Unless the barriers are few and every path passes them, makes each a jump to a single one, and
 * back from there. */
void cc_join_barriers(cc_printer *printer);

/* blocks.c */

void cc_print_body(cc_printer *printer);

#endif
