/* Compiling a build's kernels, which is put off until the program asks for them. */
#ifndef ICD_ENTRY_H
#define ICD_ENTRY_H

#include "bindings/opencl/program.h"

/* Gives the entry its kernel. Other entries may get theirs meanwhile, on the other CPUs. The caller
 * holds the program's lock. */
cl_int icd_entry_open(cl_context context, const icd_build *build, cl_device_id device,
                      icd_entry *entry);

#endif
