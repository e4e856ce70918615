/* The sections of a cubin or a code object, which may come from the user. */
#ifndef YK_GPU_SECTIONS_H
#define YK_GPU_SECTIONS_H

#include <elf.h>
#include <yoke/types.h>

typedef struct yk_sections {
    const char *bytes;
    size_t size;
    Elf64_Ehdr header;
} yk_sections;

typedef struct yk_section {
    Elf64_Shdr header;
    const char *name;  /* Never NULL. */
    const char *bytes; /* NULL, with size 0, if the file does not hold them. */
    size_t size;
} yk_section;

/* Refuses all but a whole ELF file for this machine, since the drivers are not told its size.
 * `what` names the expected kind of file. */
yoke_status yk_sections_open(const void *bytes, size_t size, unsigned machine, const char *what,
                             yk_sections *file);

/* An index past the last gives an empty section. */
yk_section yk_section_at(const yk_sections *file, size_t index);

/* The string at this offset of a string table, or "". */
const char *yk_section_string(const yk_section *table, size_t offset);

#endif
