/* What the files of `yoke build` share. */
#ifndef CLI_BUILD_H
#define CLI_BUILD_H

#include "cli/cli.h"

/* The options of every file but its language. The lists point into the call. The caller clears the
 * options, also after a failure. */
cli_exit build_read_options(const cli_call *call, yoke_program_options *options);
void build_clear_options(yoke_program_options *options);

/* From --language, else from the end of the file's name. */
cli_exit build_read_language(const cli_call *call, const char *path, yoke_language *language);

/* Writes the bundle that --output names, as C source with --embed. */
cli_exit build_write_output(const cli_call *call, yoke_program *const *programs, size_t count);

#endif
