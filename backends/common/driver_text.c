#include "backends/common/driver_text.h"

#include "core/base/error.h"
#include "core/device/target.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

static const char additions[] = {
#include "additions.cl.inc"
};

const char *yk_driver_math_option(yoke_math math, bool exact_division) {
    if (math == YOKE_MATH_FAST)
        return "-cl-fast-relaxed-math";
    return exact_division ? "-cl-fp32-correctly-rounded-divide-sqrt" : "";
}

static bool mentions(const yk_source *source, const char *words) {
    bool found = strstr(source->bytes, words);
    for (size_t i = 0; i < source->included_count; i++)
        found |= strstr(source->included[i].bytes, words) != NULL;
    return found;
}

/* Whether the source calls one of Yoke's additions, and does not seem to have its own. */
static bool needs(const yk_source *source, const char *type) {
    static const char *const before[] = {"void ", "float ", "double ", "define "};
    char words[64];
    bool own = false;
    for (size_t i = 0; i < YK_COUNT(before); i++) {
        snprintf(words, sizeof words, "%satomic_add_%s", before[i], type);
        own |= mentions(source, words);
    }
    return !own && mentions(source, strstr(words, "atomic"));
}

static void write_text(const yk_source *source, FILE *out) {
    /* A driver's own cache may not notice that an included file changed. */
    for (size_t i = 0; i < source->included_count; i++)
        fprintf(
            out, "/* %llx */\n",
            (unsigned long long)XXH3_64bits(source->included[i].bytes, source->included[i].size));
    fprintf(out, "#define YK_STRICT_MATH %d\n#define YK_ADD_FLOAT %d\n#define YK_ADD_DOUBLE %d\n%s",
            source->math == YOKE_MATH_STRICT, needs(source, "float"), needs(source, "double"),
            additions);
    for (size_t i = 0; i < source->define_count; i++) {
        const char *define = source->defines[i];
        const char *sign = strchrnul(define, '=');
        fprintf(out, "#define %.*s %s\n", (int)(sign - define), define, *sign ? sign + 1 : "1");
    }
    fputs("#line 1 \"", out);
    for (const char *at = source->name; *at; at++)
        fputc((unsigned char)*at < ' ' || *at == '"' || *at == '\\' ? '_' : *at, out);
    fprintf(out, "\"\n%s\n", source->bytes);
}

static void write_options(const yk_build *build, bool exact_division, FILE *out) {
    const yk_source *source = build->source;
    fprintf(out, "-cl-kernel-arg-info %s", yk_driver_math_option(source->math, exact_division));
    bool has_standard = false;
    for (size_t i = 0; i < source->flag_count; i++) {
        fprintf(out, " %s", source->flags[i]);
        has_standard |= strstr(source->flags[i], "-cl-std") != NULL;
    }
    /* Compilers declare the sub-group functions only for later versions of the language. */
    if (!has_standard && yk_target_boolean(build->target, "sub_groups") &&
        mentions(source, "sub_group"))
        fputs(" -cl-std=CL2.0", out);
    for (size_t i = 0; source->included_count && i <= source->include_directory_count; i++) {
        const char *folder =
            i < source->include_directory_count ? source->include_directories[i] : source->folder;
        const char *quote = strchr(folder, ' ') ? "\"" : "";
        if (!strpbrk(folder, "\"\\\n\t"))
            fprintf(out, " -I %s%s%s", quote, folder, quote);
    }
}

static bool close_text(FILE *out) {
    const bool failed = ferror(out);
    return fclose(out) == 0 && !failed;
}

yoke_status yk_driver_text(const yk_build *build, bool exact_division, char **text,
                           char **options) {
    *text = *options = NULL;
    size_t size = 0;
    FILE *out = open_memstream(text, &size);
    if (out)
        write_text(build->source, out);
    if (!out || !close_text(out) || !*text)
        return yk_out_of_memory();
    out = open_memstream(options, &size);
    if (out)
        write_options(build, exact_division, out);
    return out && close_text(out) && *options ? YOKE_SUCCESS : yk_out_of_memory();
}
