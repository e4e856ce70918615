/* Running Clang on a source. */
#include "compiler/base/spawn.h"
#include "compiler/builtins/builtins.h"
#include "compiler/front/front.h"
#include "core/base/environment.h"

#include <dlfcn.h>
#include <libgen.h>
#include <llvm-c/BitReader.h>
#include <llvm/Config/llvm-config.h>
#include <stdlib.h>
#include <unistd.h>

static const char prelude[] = {
#include "prelude.cl.inc"
};

enum { LONGEST_CHAIN = 4 };

typedef CC_LIST(const char *) command;

/* How much is accepted that the machine lacks, so that only the kernels that use it fail. Clang
 * declares an extension's functions only with its macro, which also misleads an #ifdef. */
typedef enum leniency { ACCEPT_NOTHING, ACCEPT_DOUBLE_TYPE, ACCEPT_EXTENSIONS } leniency;

/* One way of reading the source. */
typedef struct reading {
    const char *standard; /* NULL if the user's flags name one. */
    leniency lenient;
    bool own_float_addition; /* The source has its own atomic_add_float. */
    bool own_double_addition;
    bool whole_header; /* Declares every built-in function beforehand, which is slow. */
} reading;

typedef struct files {
    const char *source, *prelude, *overlay, *headers, *bitcode;
} files;

/* It must be of the same LLVM as this program, whose library therefore shows where to look. */
static const char *find_clang(void) {
    if (yk_env(YK_ENV_CLANG))
        return yk_env(YK_ENV_CLANG);
    Dl_info library;
    if (dladdr(dlsym(RTLD_DEFAULT, "LLVMContextCreate"), &library)) {
        const char *beside = cc_format(
            "%s/../bin/clang-%d", dirname(cc_format("%s", library.dli_fname)), LLVM_VERSION_MAJOR);
        if (access(beside, X_OK) == 0)
            return beside;
    }
    const char *configured = CC_LLVM_PROGRAMS "/clang";
    return access(configured, X_OK) == 0 ? configured : cc_format("clang-%d", LLVM_VERSION_MAJOR);
}

static void add_words(command *line, const char *words) {
    char *rest = cc_format("%s", words);
    for (const char *word; (word = strsep(&rest, " "));)
        CC_PUSH(*line, word);
}

static bool mentions(const yk_source *source, const char *word) {
    bool found = strstr(source->bytes, word);
    for (size_t i = 0; i < source->included_count; i++) {
        const yk_included *file = &source->included[i];
        found |= file->size && memmem(file->bytes, file->size, word, strlen(word));
    }
    for (size_t i = 0; i < source->define_count; i++)
        found |= strstr(source->defines[i], word) != NULL;
    return found;
}

static bool has_flag(const yk_source *source, const char *start) {
    bool found = false;
    for (size_t i = 0; i < source->flag_count; i++)
        found |= cc_starts(source->flags[i], start);
    return found;
}

static void add_target(command *line, const yk_source *source, const yk_hardware *machine,
                       reading way) {
    /* Only NVIDIA's target knows the constraints of inline PTX. */
    const bool ptx = machine->dialect == YK_DIALECT_CUDA && mentions(source, "asm");
    add_words(line, ptx ? "-triple nvptx64 -ffake-address-space-map" : "-triple " CC_TRIPLE);
    add_words(line, "-cl-ext=-all,+cl_khr_fp16,+cl_khr_byte_addressable_store,"
                    "+cl_khr_global_int32_base_atomics,+cl_khr_global_int32_extended_atomics,"
                    "+cl_khr_local_int32_base_atomics,+cl_khr_local_int32_extended_atomics,"
                    "+__opencl_c_generic_address_space,+__opencl_c_images,"
                    "+__opencl_c_atomic_order_acq_rel,+__opencl_c_atomic_order_seq_cst,"
                    "+__cl_clang_variadic_functions,+cl_clang_storage_class_specifiers");
    if (machine->fp64 || way.lenient)
        add_words(line, "-cl-ext=+cl_khr_fp64,+__opencl_c_fp64");
    if (!machine->fp64 && way.lenient)
        add_words(line, "-cl-single-precision-constant");
    if (way.lenient == ACCEPT_DOUBLE_TYPE)
        add_words(line, "-DYK_HIDE_FP64");
    if (machine->int64_atomics || way.lenient == ACCEPT_EXTENSIONS)
        add_words(line, "-cl-ext=+cl_khr_int64_base_atomics,+cl_khr_int64_extended_atomics");
    const bool sub_groups = machine->sub_groups || way.lenient == ACCEPT_EXTENSIONS;
    if (sub_groups)
        add_words(line, "-cl-ext=+cl_khr_subgroups,+__opencl_c_subgroups");
    add_words(line, cc_format("-DYK_SUB_GROUPS=%d -DYK_ADD_FLOAT=%d -DYK_ADD_DOUBLE=%d", sub_groups,
                              !way.own_float_addition, !way.own_double_addition));
}

static void add_language(command *line, const yk_source *source, reading way) {
    add_words(line, "-x cl -finclude-default-header -fdeclare-opencl-builtins -nostdsysteminc "
                    "-cl-kernel-arg-info -cl-uniform-work-group-size -fgnu-keywords "
                    "-O2 -disable-llvm-passes -relaxed-aliasing -discard-value-names "
                    "-debug-info-kind=line-tables-only -dwarf-version=4 -fdebug-compilation-dir=. "
                    "-gno-column-info -disable-free -disable-llvm-verifier "
                    "-emit-llvm-bc -fbracket-depth 256 -ferror-limit 8");
    /* A real constant beyond an integer's range, as in `int best = INFINITY`, would be poison. */
    add_words(line, "-fno-strict-float-cast-overflow");
    /* LLVM would remove each path on which a variable that is not yet set is passed to a call. */
    add_words(line, "-no-enable-noundef-analysis");
    /* Newer releases of Clang make errors of what drivers accept. */
    add_words(line, "-Wno-unknown-warning-option -Wno-error=incompatible-pointer-types "
                    "-Wno-error=int-conversion -Wno-error=implicit-int");
    /* Sources enable other vendors' extensions, just in case. */
    if (!has_flag(source, "-Werror"))
        add_words(line, "-Wno-pragmas");
    if (way.whole_header)
        add_words(line, "-DYK_WHOLE_HEADER");
    if (way.standard)
        CC_PUSH(*line, way.standard);
    if (source->math == YOKE_MATH_FAST)
        add_words(line, "-cl-fast-relaxed-math");
    else
        add_words(line, "-cl-fp32-correctly-rounded-divide-sqrt");
    add_words(line, source->math == YOKE_MATH_STRICT ? "-ffp-contract=off" : "-ffp-contract=on");
}

static void add_source(command *line, const yk_source *source, const files *paths) {
    for (size_t i = 0; i < source->define_count; i++)
        CC_PUSH(*line, cc_format("-D%s", source->defines[i]));
    for (size_t i = 0; i < source->flag_count; i++)
        CC_PUSH(*line, source->flags[i]);
    for (size_t i = 0; i < source->include_directory_count; i++)
        CC_PUSH(*line, cc_format("-I%s", source->include_directories[i]));
    CC_PUSH(*line, cc_format("-I%s", source->folder));
    if (paths->overlay)
        add_words(line, cc_format("-ivfsoverlay %s", paths->overlay));
    add_words(line, cc_format("-header-include-file %s -include %s -o - %s", paths->headers,
                              paths->prelude, paths->source));
}

/* The text, after a line that gives it its name. */
static const char *file_of(const yk_source *source) {
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    if (!out)
        cc_check(yk_out_of_memory());
    fputs("#line 1 \"", out);
    for (const char *at = source->name; *at; at++)
        fprintf(out, "\\%03o", (unsigned char)*at < ' ' ? '?' : (unsigned char)*at);
    fprintf(out, "\"\n%s\n", source->bytes);
    fclose(out);
    return cc_memory_file(text, size);
}

static size_t count_errors(const char *log) {
    size_t count = 0;
    for (; (log = strstr(log, "error: ")); log++)
        count++;
    return count;
}

/* Clang names every include on the way to an error before the error, which the size of a message
 * may then cut off. The first few and the last are kept. */
static void shorten_include_chains(char *log) {
    static const char start[] = "In file included from ";
    char *to = log;
    size_t length = 0;
    for (const char *line = log; *line;) {
        const char *next = line + strcspn(line, "\n");
        next += *next == '\n';
        length = cc_starts(line, start) ? length + 1 : 0;
        if (length < LONGEST_CHAIN || !cc_starts(next, start))
            to = (char *)memmove(to, line, (size_t)(next - line)) + (next - line);
        line = next;
    }
    *to = '\0';
}

static bool run_once(const yk_source *source, const yk_hardware *machine, reading way, files *paths,
                     char **log) {
    paths->headers = cc_memory_file(NULL, 0);
    command line = {0};
    CC_PUSH(line, find_clang());
    CC_PUSH(line, "-cc1");
    add_target(&line, source, machine, way);
    add_language(&line, source, way);
    add_source(&line, source, paths);
    CC_PUSH(line, NULL);
    const bool accepted = cc_run(line.items, NULL, paths->bitcode, log);
    shorten_include_chains(*log);
    return accepted;
}

/* A function of the user's that clashes with one of Yoke's takes its place. */
static bool run(const yk_source *source, const yk_hardware *machine, reading way, files *paths,
                char **log) {
    if (run_once(source, machine, way, paths, log))
        return true;
    way.own_float_addition = strstr(*log, "YK_ADDITION(float)");
    way.own_double_addition = strstr(*log, "YK_ADDITION(double)");
    char *second = NULL;
    if (!way.own_float_addition && !way.own_double_addition)
        return false;
    const bool accepted = run_once(source, machine, way, paths, &second);
    if (accepted || count_errors(second) < count_errors(*log))
        *log = second;
    return accepted;
}

/* OpenCL C 1.2 comes first, as in a driver. Of several failures, the one with the fewest errors is
 * nearest to what the user meant. */
static bool accept(const yk_source *source, const yk_hardware *machine, bool whole_header,
                   files *paths, char **best) {
    const bool lacking = !machine->fp64 || !machine->sub_groups || !machine->int64_atomics;
    const char *standards[] = {has_flag(source, "-cl-std=") ? NULL : "-cl-std=CL1.2",
                               "-cl-std=CL3.0"};
    for (leniency lenient = 0; lenient <= (lacking ? ACCEPT_EXTENSIONS : 0); lenient++) {
        if (lenient == ACCEPT_DOUBLE_TYPE && machine->fp64)
            continue;
        for (size_t i = 0; i < (standards[0] ? YK_COUNT(standards) : 1); i++) {
            const reading way = {
                .standard = standards[i], .lenient = lenient, .whole_header = whole_header};
            char *log = NULL;
            const bool accepted = run(source, machine, way, paths, &log);
            if (accepted || !*best || count_errors(log) < count_errors(*best))
                *best = log;
            if (accepted)
                return true;
        }
    }
    return false;
}

static cc_parsed result_of(const yk_source *source, const files *paths, char *log) {
    cc_parsed parsed = {.log = log};
    parsed.self_contained = cc_holds_headers(source, cc_read_file(paths->headers, NULL));
    size_t size = 0;
    const char *bitcode = cc_read_file(paths->bitcode, &size);
    if (!cc_starts(bitcode, "BC\xC0\xDE") ||
        LLVMParseBitcodeInContext2(cc_context(),
                                   LLVMCreateMemoryBufferWithMemoryRange(bitcode, size, "", false),
                                   &parsed.module))
        cc_fail(YOKE_ERROR_UNAVAILABLE, "%s did not give IR of LLVM %d", find_clang(),
                LLVM_VERSION_MAJOR);
    return parsed;
}

/* Clang declares a built-in function only for a name that has no declaration yet, so an overload
 * of the user's hides all of OpenCL's. Such a source is read again. */
cc_parsed cc_parse(const yk_source *source, const yk_hardware *machine) {
    files paths = {.source = file_of(source),
                   .prelude = cc_memory_file(prelude, strlen(prelude)),
                   .overlay = source->included_count ? cc_overlay_of(source) : NULL,
                   .bitcode = cc_memory_file(NULL, 0)};
    cc_parsed parsed = {0};
    char *log = NULL;
    if (accept(source, machine, false, &paths, &log))
        parsed = result_of(source, &paths, log);
    const bool hides =
        parsed.module ? cc_overloads_builtin(parsed.module) : mentions(source, "overloadable");
    if (hides && accept(source, machine, true, &paths, &log))
        parsed = result_of(source, &paths, log);
    if (!parsed.module)
        cc_fail(YOKE_ERROR_BUILD, "%s",
                *log ? cc_with_advice(log) : "Clang failed, and gave no reason");
    return parsed;
}
