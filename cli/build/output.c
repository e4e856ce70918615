/* Writing the bundle. */
#include "cli/build/build.h"
#include "core/base/error.h"
#include "core/program/bundle.h"

#include <stdlib.h>

enum { BYTES_PER_LINE = 20 };

static yoke_status write_c_source(const char *path, const char *name, const unsigned char *bytes,
                                  size_t size) {
    char *text = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&text, &length);
    if (!stream)
        return yk_out_of_memory();
    fprintf(stream,
            "/* Made by yoke build. Use it with yoke_bundle_add(runtime, %s, %s_size). */\n"
            "#include <stddef.h>\n\n"
            "extern const size_t %s_size;\nextern const unsigned char %s[];\n\n"
            "const size_t %s_size = %zu;\nconst unsigned char %s[] = {",
            name, name, name, name, name, size, name);
    for (size_t i = 0; i < size; i++)
        fprintf(stream, "%s%u,", i % BYTES_PER_LINE ? "" : "\n", bytes[i]);
    fputs("\n};\n", stream);
    const bool failed = ferror(stream);
    const yoke_status status =
        fclose(stream) != 0 || failed ? yk_out_of_memory() : yk_bundle_publish(path, text, length);
    free(text);
    return status;
}

cli_exit build_write_output(const cli_call *call, yoke_program *const *programs, size_t count) {
    const char *path = cli_value(call, "output");
    const char *name = cli_value(call, "embed");
    void *bytes = NULL;
    size_t size = 0;
    yoke_status status = yoke_bundle_export(programs, count, &bytes, &size);
    if (!status)
        status =
            name ? write_c_source(path, name, bytes, size) : yk_bundle_publish(path, bytes, size);
    free(bytes);
    return cli_report(status);
}
