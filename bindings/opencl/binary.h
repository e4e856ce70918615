/* A binary is eight letters that tell its type, and then a saved program (yoke_program_save). So it
 * serves every device, and every later release. */
#ifndef ICD_BINARY_H
#define ICD_BINARY_H

#include "bindings/opencl/program.h"

/* The caller holds the program's lock. */
cl_int icd_answer_binaries(cl_program program, bool only_sizes, icd_query query);

#endif
