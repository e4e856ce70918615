/* From a source to kernels in normal form. */
#ifndef CC_FRONT_H
#define CC_FRONT_H

#include "compiler/kernel.h"

/* clang.c */

typedef struct cc_parsed {
    LLVMModuleRef module;
    char *log;           /* Clang's warnings. */
    bool self_contained; /* It read no file but those of the source. */
} cc_parsed;

cc_parsed cc_parse(const yk_source *source, const yk_hardware *machine);

/* link.c */

/* The source and its parts as one module, for Yoke's own target. */
cc_parsed cc_parse_and_link(const yk_source *source, const yk_hardware *machine);

/* overlay.c */

/* The path of a file that makes Clang see the included files as the source holds them. */
const char *cc_overlay_of(const yk_source *source);

/* Whether the source holds each of the files in this list, which has one path on each line. */
bool cc_holds_headers(const yk_source *source, char *list);

/* signature.c */

/* Whether Clang made this function of a kernel. */
bool cc_has_kernel_metadata(cc_value function);

/* What the declaration says. */
yk_signature cc_signature_of(cc_value function);

/* calls.c */

/* Why the function cannot be inlined into one, or NULL. `memo` serves all kernels of a module. */
char *cc_judge_calls(cc_value function, cc_map *memo);

/* needs.c */

/* Sets the kernel's kind, and its refusal if it needs what the language or the machine lacks. */
void cc_judge_needs(cc_kernel *kernel);

/* program.c */

typedef struct cc_program {
    cc_parsed parsed;
    CC_LIST(cc_kernel) kernels; /* One that is refused has no function. */
} cc_program;

cc_program cc_program_of(const yk_source *source, const yk_hardware *machine);

/* advice.c: the log of a rejected source, with a note if it shows a usual mistake. */
const char *cc_with_advice(const char *log);

#endif
