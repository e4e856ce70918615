#include "tests/backends/gpu/standin/cpu_code.h"

#include "tests/backends/gpu/standin/kernel.h"

#include <elf.h>
#include <regex.h>
#include <spawn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CUDA_SYMBOL_IS_ENTRY = 0x10, MAX_OPTIONS = 256 };

static const char dialect[] = {
#include "dialect.hpp.inc"
};
static const char interface[] = {
#include "kernel.h.inc"
};

char *demangle(const char *symbol, char *buffer, size_t *size,
               int *status) __asm__("__cxa_demangle");

/* Every `extern __shared__ T name[]` is the launch's dynamic memory. */
static void write_source(FILE *file, const char *text) {
    regex_t pattern;
    regmatch_t match[2];
    regcomp(&pattern, "extern[[:space:]]+__shared__([^;]*\\[\\])", REG_EXTENDED);
    for (; regexec(&pattern, text, 2, match, 0) == 0; text += match[0].rm_eo)
        fprintf(file, "%.*sextern %.*s __asm__(\"standin_local\")", match[0].rm_so, text,
                match[1].rm_eo - match[1].rm_so, text + match[1].rm_so);
    regfree(&pattern);
    fputs(text, file);
}

static void write_kernel(FILE *file, const char *symbol, size_t length) {
    char *plain = strndup(symbol, length);
    int status;
    char *declaration = strncmp(plain, "_Z", 2) == 0 ? demangle(plain, NULL, NULL, &status) : NULL;
    if (declaration) {
        const char *name = declaration + (strncmp(declaration, "void ", 5) == 0 ? 5 : 0);
        const char *parameters = strchr(name, '(');
        fprintf(file, "standin::entry<static_cast<void (*)%s>(&%.*s)>(\"%s\"),\n", parameters,
                (int)(parameters - name), name, plain);
    } else {
        fprintf(file, "standin::entry<&%s>(\"%s\"),\n", plain, plain);
    }
    free(declaration);
    free(plain);
}

/* A cubin flags its kernels; a code object has a descriptor NAME.kd for each. */
static void write_kernels(FILE *file, const char *image) {
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)image;
    const Elf64_Shdr *sections = (const Elf64_Shdr *)(image + header->e_shoff);
    fputs("\nSTANDIN_EXPORT const standin_kernel standin_kernels[] = {\n", file);
    for (const Elf64_Shdr *table = sections; table < sections + header->e_shnum; table++) {
        const Elf64_Sym *symbols = (const Elf64_Sym *)(image + table->sh_offset);
        for (size_t i = 0; table->sh_type == SHT_SYMTAB && i < table->sh_size / sizeof *symbols;
             i++) {
            const char *name = image + sections[table->sh_link].sh_offset + symbols[i].st_name;
            const char *suffix = strrchr(name, '.');
            if (suffix && strcmp(suffix, ".kd") == 0)
                write_kernel(file, name, (size_t)(suffix - name));
            else if (header->e_machine == EM_CUDA &&
                     ELF64_ST_TYPE(symbols[i].st_info) == STT_FUNC &&
                     symbols[i].st_other & CUDA_SYMBOL_IS_ENTRY)
                write_kernel(file, name, strlen(name));
        }
    }
    fputs("{}};\n", file);
}

static bool run_compiler(const char *source, const char *output, const char *const *options,
                         int option_count) {
    const char *arguments[MAX_OPTIONS] = {"c++",
                                          "-std=c++17",
                                          "-O1",
                                          "-w",
                                          "-fpermissive",
                                          "-shared",
                                          "-fPIC",
                                          "-fvisibility=hidden",
                                          "-fwrapv",
                                          "-fno-exceptions",
                                          "-fno-strict-aliasing",
                                          "-fsigned-char",
                                          "-ffp-contract=off",
                                          "-x",
                                          "c++",
                                          source,
                                          "-o",
                                          output,
                                          STANDIN_DIALECT};
    size_t count = 0;
    while (arguments[count])
        count++;
    for (int i = 0; i < option_count && count < MAX_OPTIONS - 1; i++) {
        if (strncmp(options[i], "-D", 2) == 0 || strncmp(options[i], "-I", 2) == 0)
            arguments[count++] = options[i];
        else if (strstr(options[i], "=gfx9"))
            arguments[count++] = "-DSTANDIN_WARP_SIZE=64";
    }
    pid_t child;
    int status = -1;
    if (posix_spawnp(&child, arguments[0], NULL, NULL, (char *const *)arguments, environ) == 0)
        waitpid(child, &status, 0);
    return status == 0;
}

static bool append_file(const char *path, char **image, size_t *size) {
    FILE *file = fopen(path, "rb");
    if (!file)
        return false;
    fseek(file, 0, SEEK_END);
    const standin_trailer trailer = {(size_t)ftell(file)};
    const uint32_t offset = (uint32_t)*size;
    rewind(file);
    char *grown = realloc(*image, offset + sizeof trailer + trailer.size);
    if (!grown)
        abort();
    memcpy(grown + STANDIN_TRAILER_MARK, &offset, sizeof offset);
    memcpy(grown + offset, &trailer, sizeof trailer);
    *image = grown;
    *size += sizeof trailer + trailer.size;
    const bool whole = fread(grown + offset + sizeof trailer, trailer.size, 1, file) == 1;
    fclose(file);
    return whole;
}

bool append_cpu_code(const char *text, const char *const *options, int option_count, char **image,
                     size_t *size) {
    char source[] = P_tmpdir "/standin-XXXXXX";
    char output[sizeof source + 3];
    FILE *file = fdopen(mkstemp(source), "w");
    if (!file)
        return false;
    snprintf(output, sizeof output, "%s.so", source);
    fputs(interface, file);
    fputs(dialect, file);
    write_source(file, text);
    write_kernels(file, *image);
    const bool built = fclose(file) == 0 && run_compiler(source, output, options, option_count) &&
                       append_file(output, image, size);
    unlink(source);
    unlink(output);
    return built;
}
