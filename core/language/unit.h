/* An OpenCL C source with the files that it includes, read and analysed once. A unit is constant
 * after it is made, so any number of threads may translate it. */
#ifndef YK_UNIT_H
#define YK_UNIT_H

#include "core/compiler.h"

/* The limits of a source with all that it includes. */
enum { YK_UNIT_MAX_BYTES = 16 << 20, YK_UNIT_MAX_FILES = 1024, YK_UNIT_MAX_NESTING = 256 };

/* Copies what it needs of `source`. An included file that is missing is not yet an error, since it
 * may be under a false condition: the compiler reports it. */
yoke_status yk_unit_create(const yk_source *source, yk_unit **unit);

void yk_unit_destroy(yk_unit *unit);

/* XXH3-128 of the source, the included text, the defines, the math option, the sub-group size and
 * the translator's own text. No path is in it, so a tree may be moved. */
void yk_unit_hash(const yk_unit *unit, uint64_t hash[2]);

/* Of the included files' bytes alone. */
uint64_t yk_unit_included_hash(const yk_unit *unit);

/* What to hand to an OpenCL compiler: a driver, or ocloc. */
typedef struct yk_opencl_text {
    char *text; /* Needs no file: the defines and the includes are in it. */
    size_t size;
    char *options; /* The math options. Add -cl-kernel-arg-info, or whatever else is needed. */
} yk_opencl_text;

/* Reads the target's fp64, sub_groups and sub_group_sizes. `exact_division` says that the compiler
 * takes -cl-fp32-correctly-rounded-divide-sqrt (CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT). The caller
 * clears the text, also after a failure. */
yoke_status yk_unit_to_opencl(const yk_unit *unit, const yoke_target *target, bool exact_division,
                              yk_opencl_text *text);

void yk_opencl_text_clear(yk_opencl_text *text);

/* Completes the signature of a kernel of that text. The caller has set `name`, `required_group`
 * and all parameters as its compiler reports them. This sets `nd_range`, `guarded` and `refusal`,
 * and `required_sub_group_size` if the program states one and it is still 0. From a guarded kernel
 * it removes the last parameter, which is the hidden one (core/block.h). */
yoke_status yk_unit_complete_signature(const yk_unit *unit, const yoke_target *target,
                                       yk_signature *signature);

#endif
