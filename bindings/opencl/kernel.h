/* A kernel object is a kernel of a program with the arguments that have been set. */
#ifndef ICD_KERNEL_H
#define ICD_KERNEL_H

#include "bindings/opencl/program.h"

struct _cl_kernel {
    icd_object object;
    cl_program program;
    const icd_entry *first; /* Any of the entries; they have the same parameters. */
    size_t count;           /* Of the parameters, and of the next two arrays. */
    yoke_argument *arguments;
    cl_mem *memories; /* As in OpenCL, they are not retained. */
    size_t unset;     /* Arguments. */
    char *values;     /* The bytes of vectors and structs, to which the arguments point. */
    const icd_entry *entries[]; /* For each device of the context; NULL where it is not built. */
};

/* A copy for a held launch, which retains its memory objects; NULL if there is no memory. The
 * second function ends it, and takes NULL. */
cl_kernel icd_kernel_freeze(cl_kernel kernel);
void icd_kernel_thaw(cl_kernel frozen);

#endif
