#include "backends/common/gpu/sections.h"

#include <string.h>

static bool holds(const yk_sections *file, uint64_t offset, uint64_t size) {
    return offset <= file->size && size <= file->size - offset;
}

static yk_section unnamed_section(const yk_sections *file, size_t index) {
    yk_section section = {.name = ""};
    if (index >= file->header.e_shnum)
        return section;
    memcpy(&section.header, file->bytes + file->header.e_shoff + index * sizeof section.header,
           sizeof section.header);
    if (section.header.sh_type != SHT_NOBITS &&
        holds(file, section.header.sh_offset, section.header.sh_size)) {
        section.bytes = file->bytes + section.header.sh_offset;
        section.size = section.header.sh_size;
    }
    return section;
}

static bool is_whole(const yk_sections *file) {
    const Elf64_Ehdr *header = &file->header;
    if (header->e_shentsize != sizeof(Elf64_Shdr) ||
        !holds(file, header->e_shoff, header->e_shnum * sizeof(Elf64_Shdr)) ||
        !holds(file, header->e_phoff, header->e_phnum * sizeof(Elf64_Phdr)))
        return false;
    for (size_t i = 0; i < header->e_shnum; i++) {
        const yk_section section = unnamed_section(file, i);
        const Elf64_Word type = section.header.sh_type;
        /* Some of the vendors' own types take no room in the file either. */
        if (!section.bytes && type != SHT_NOBITS && type < SHT_LOPROC)
            return false;
    }
    return true;
}

yoke_status yk_sections_open(const void *bytes, size_t size, unsigned machine, const char *what,
                             yk_sections *file) {
    *file = (yk_sections){.bytes = bytes, .size = size};
    if (size < sizeof file->header || memcmp(bytes, ELFMAG, SELFMAG) != 0)
        return yoke_fail(YOKE_ERROR_BUILD, "these %zu bytes are not %s: they have no ELF header",
                         size, what);
    memcpy(&file->header, bytes, sizeof file->header);
    if (file->header.e_ident[EI_CLASS] != ELFCLASS64 || file->header.e_machine != machine)
        return yoke_fail(YOKE_ERROR_BUILD, "this is not %s, but an ELF file for machine %u", what,
                         file->header.e_machine);
    if (!is_whole(file))
        return yoke_fail(YOKE_ERROR_BUILD, "this is %s that is damaged, or cut short at %zu bytes",
                         what, size);
    return YOKE_SUCCESS;
}

const char *yk_section_string(const yk_section *table, size_t offset) {
    return offset < table->size && memchr(table->bytes + offset, '\0', table->size - offset)
               ? table->bytes + offset
               : "";
}

yk_section yk_section_at(const yk_sections *file, size_t index) {
    const yk_section names = unnamed_section(file, file->header.e_shstrndx);
    yk_section section = unnamed_section(file, index);
    section.name = yk_section_string(&names, section.header.sh_name);
    return section;
}
