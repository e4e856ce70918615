/* A target's libraries of OpenCL C. A program includes them before its own text, so that its
 * kernels call their functions as they call built-in ones, without declaring them. */
#ifndef YK_LIBRARIES_H
#define YK_LIBRARIES_H

#include "core/program/source.h"

/* The source with this target's libraries in place of any that it has. `*linked` stays as it is,
 * all zeros, unless it is an OpenCL C program and the target has libraries. The caller clears it.
 */
yoke_status yk_libraries_link(const yoke_target *target, const yk_source *source,
                              yk_program_source *linked);

/* Gives a new program's source the libraries of this thread's current target, if there is one. */
yoke_status yk_libraries_link_current(yk_program_source *source);

#endif
