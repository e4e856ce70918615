#include "compiler/base/spawn.h"
#include "compiler/jobs.h"
#include "compiler/rewrites/forms.h"
#include "core/base/file.h"

#include <getopt.h>
#include <libgen.h>
#include <llvm/Config/llvm-config.h>
#include <stdlib.h>

static const char usage[] =
    "Usage: yoke-cc [OPTION...] FILE.cl\n"
    "Yoke's compiler. The library runs it; by hand, it prints what becomes of a kernel.\n"
    "To build for real devices, use `yoke build`.\n\n"
    "  --dialect NAME     host, cuda (the default), hip, opencl or glsl\n"
    "  --processor NAME   such as sm_90, gfx942 or x86-64-v3\n"
    "  --features LIST    such as +avx2,+fma\n"
    "  --abilities BITS   what the dialect may use; the default is everything\n"
    "  --kernel NAME      only this kernel\n"
    "  --math MODE        default, strict or fast\n"
    "  --form WORDS       a form for distinct, aligned buffers, such as range=400x300,items=4x2,\n"
    "                     spread=32,early,nx=400, where nx is an integer parameter\n"
    "  --ir               print LLVM IR in normal form instead\n"
    "  --check            with the checks of YOKE_CHECK\n"
    "  -D NAME[=VALUE]    define a macro\n"
    "  -I FOLDER          look for included files there\n"
    "  --version          print the versions of Yoke and LLVM\n";

typedef struct command {
    yk_request request;
    CC_LIST(const char *) defines, folders;
    const char *kernel;
    const char *form;
    bool ir;
} command;

static void print_failure(yoke_status status, const char *message) {
    (void)status;
    fprintf(stderr, "%s\n", message);
}

static unsigned choice_of(const char *word, const char *const *choices) {
    for (unsigned i = 0; choices[i]; i++) {
        if (strcmp(word, choices[i]) == 0)
            return i;
    }
    cc_fail(YOKE_ERROR_ARGUMENT, "yoke-cc: \"%s\" is none of the choices; see --help", word);
}

static void read_option(command *given, int letter) {
    static const char *const dialects[] = {"host", "cuda", "hip", "opencl", "glsl", NULL};
    static const char *const modes[] = {"default", "strict", "fast", NULL};
    yk_hardware *machine = &given->request.machine;
    if (letter == 'd')
        machine->dialect = (yk_dialect)choice_of(optarg, dialects);
    else if (letter == 'p')
        machine->processor = optarg;
    else if (letter == 'f')
        machine->features = optarg;
    else if (letter == 'a')
        machine->abilities = strtoull(optarg, NULL, 0);
    else if (letter == 'k')
        given->kernel = optarg;
    else if (letter == 'm')
        given->request.source.math = (yoke_math)choice_of(optarg, modes);
    else if (letter == 'F')
        given->form = optarg;
    else if (letter == 'i')
        given->ir = true;
    else if (letter == 'c')
        given->request.form.checks = true;
    else if (letter == 'D')
        CC_PUSH(given->defines, optarg);
    else if (letter == 'I')
        CC_PUSH(given->folders, optarg);
    else
        cc_fail(YOKE_ERROR_ARGUMENT, "%s", usage);
}

static void read_source(command *given, const char *path) {
    yk_source *source = &given->request.source;
    source->name = path;
    source->bytes = yk_skip_byte_order_mark(cc_read_file(path, &source->size));
    CC_PUSH(given->folders, dirname(cc_format("%s", path)));
    source->defines = given->defines.items;
    source->define_count = given->defines.count;
    source->include_directories = given->folders.items;
    source->include_directory_count = given->folders.count;
    source->folder = ".";
}

static int print_kernels(command *given) {
    const cc_program program = cc_analyse(&given->request.source, &given->request.machine);
    const yk_image outline = cc_outline_of(&program);
    fputs(program.parsed.log, stderr);
    size_t printed = 0;
    for (size_t i = 0; i < outline.signature_count; i++) {
        const yk_part part = {&outline, &outline.signatures[i]};
        if (given->kernel && strcmp(given->kernel, part.signature->name) != 0)
            continue;
        if (part.signature->refusal)
            cc_fail(YOKE_ERROR_UNSUPPORTED, "%s: %s", part.signature->name,
                    part.signature->refusal);
        yk_request request = given->request;
        request.parts = &part;
        request.part_count = 1;
        if (given->form)
            request.form = cc_form_from_words(given->form, part.signature);
        cc_kernel kernel = cc_kernel_of(&request);
        if (given->ir) {
            fputs(LLVMPrintModuleToString(kernel.module), stdout);
        } else {
            const yk_image code = cc_code_of(&kernel);
            fwrite(code.bytes, 1, code.size, stdout);
        }
        printed++;
    }
    if (!printed)
        cc_fail(YOKE_ERROR_NOT_FOUND, "%s has no such kernel", given->request.source.name);
    return EXIT_SUCCESS;
}

int cc_command(int count, char **arguments) {
    static const struct option options[] = {
        {"dialect", 1, NULL, 'd'},   {"processor", 1, NULL, 'p'}, {"features", 1, NULL, 'f'},
        {"abilities", 1, NULL, 'a'}, {"kernel", 1, NULL, 'k'},    {"math", 1, NULL, 'm'},
        {"ir", 0, NULL, 'i'},        {"form", 1, NULL, 'F'},      {"version", 0, NULL, 'v'},
        {"help", 0, NULL, 'h'},      {"check", 0, NULL, 'c'},     {0}};
    cc_on_failure(print_failure);
    command given = {.request.machine = {.dialect = YK_DIALECT_CUDA,
                                         .fp64 = true,
                                         .int64_atomics = true,
                                         .sub_groups = true,
                                         .sub_group_sizes = 127,
                                         .abilities = UINT64_MAX}};
    for (int letter; (letter = getopt_long(count, arguments, "D:I:h", options, NULL)) != -1;) {
        if (letter == 'h' || letter == 'v') {
            fputs(letter == 'h' ? usage : "yoke-cc " YK_VERSION ", LLVM " LLVM_VERSION_STRING "\n",
                  stdout);
            return EXIT_SUCCESS;
        }
        read_option(&given, letter);
    }
    if (optind + 1 != count)
        cc_fail(YOKE_ERROR_ARGUMENT, "%s", usage);
    yk_hardware *machine = &given.request.machine;
    machine->sub_group_size = machine->dialect == YK_DIALECT_HOST ? 8 : 32;
    read_source(&given, arguments[optind]);
    return print_kernels(&given);
}
