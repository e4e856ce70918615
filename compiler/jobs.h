/* The things that yoke-cc does (core/program/protocol.h). */
#ifndef CC_JOBS_H
#define CC_JOBS_H

#include "compiler/front/front.h"
#include "core/program/protocol.h"

/* The kernels of a source, with all that is known of them. */
cc_program cc_analyse(const yk_source *source, const yk_hardware *machine);
/* A program of the one kernel that joins the request's parts. */
cc_program cc_joined_program(const yk_request *request);
yk_image cc_outline_of(const cc_program *program);

/* The one kernel that a request for code asks for, in its form. */
cc_kernel cc_kernel_of(const yk_request *request);
yk_image cc_code_of(cc_kernel *kernel);

/* command.c: yoke-cc as people run it, to see what becomes of a kernel. */
int cc_command(int count, char **arguments);

#endif
