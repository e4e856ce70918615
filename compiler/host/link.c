/* The shared object keeps the object's sections under their numbers, and adds the loader's after
 * them. Code and constants are one segment and all that the loader writes another. */
#include "compiler/host/link.h"

#include "compiler/host/build.h"
#include "compiler/host/relocate.h"

#include <elf.h>

enum { LARGEST_PAGE = 65536, SEGMENT_COUNT = 4, DYNAMIC_COUNT = 11 };

typedef enum added {
    HASH,
    SYMBOLS,
    NAMES,
    FIXES,
    STUBS,
    DYNAMIC,
    SLOTS,
    TITLES,
    ADDED_COUNT
} added;

typedef struct section {
    Elf64_Shdr header;
    unsigned char *bytes;
} section;

typedef struct linker {
    Elf64_Ehdr header;
    const cc_relocations *kinds;
    section *sections;
    section *own; /* The added ones, which come last. */
    size_t count;
    section *symbols;
    size_t *slots; /* For each symbol: 1 + the number of its slot and its stub, or 0. */
    size_t slot_count;
    size_t fix_count;
    uint64_t file_size;
} linker;

/* Returns where the bytes went; NULL gives zeros. */
static uint32_t append(section *to, const void *bytes, size_t size) {
    const size_t at = to->header.sh_size;
    unsigned char *all = cc_allocate(at + size + 1, 1);
    if (at)
        memcpy(all, to->bytes, at);
    if (bytes)
        memcpy(all + at, bytes, size);
    to->bytes = all;
    to->header.sh_size += size;
    return (uint32_t)at;
}

static uint32_t append_name(section *to, const char *name) {
    return append(to, name, strlen(name) + 1);
}

static void add_sections(linker *link) {
    static const struct {
        const char *name;
        Elf64_Word type;
        Elf64_Xword flags, entry_size;
    } own[ADDED_COUNT] = {{".hash", SHT_HASH, SHF_ALLOC, sizeof(Elf64_Word)},
                          {".dynsym", SHT_DYNSYM, SHF_ALLOC, sizeof(Elf64_Sym)},
                          {".dynstr", SHT_STRTAB, SHF_ALLOC, 0},
                          {".rela.dyn", SHT_RELA, SHF_ALLOC, sizeof(Elf64_Rela)},
                          {".stubs", SHT_PROGBITS, SHF_ALLOC | SHF_EXECINSTR, 0},
                          {".dynamic", SHT_DYNAMIC, SHF_ALLOC | SHF_WRITE, sizeof(Elf64_Dyn)},
                          {".got", SHT_PROGBITS, SHF_ALLOC | SHF_WRITE, 0},
                          {".shstrtab", SHT_STRTAB, 0, 0}};
    const section *titles = &link->sections[link->header.e_shstrndx];
    append(&link->own[TITLES], titles->bytes, titles->header.sh_size);
    for (size_t i = 0; i < ADDED_COUNT; i++) {
        Elf64_Shdr *header = &link->own[i].header;
        header->sh_name = append_name(&link->own[TITLES], own[i].name);
        header->sh_type = own[i].type;
        header->sh_flags = own[i].flags;
        header->sh_entsize = own[i].entry_size;
        header->sh_addralign = CC_STUB_BYTES;
    }
    const Elf64_Word first = link->header.e_shnum;
    link->own[HASH].header.sh_link = link->own[FIXES].header.sh_link = first + SYMBOLS;
    link->own[SYMBOLS].header.sh_link = link->own[DYNAMIC].header.sh_link = first + NAMES;
    link->own[SYMBOLS].header.sh_info = 1;
}

static linker read_object(cc_code object) {
    linker link = {0};
    const unsigned char *bytes = object.bytes;
    memcpy(&link.header, bytes, sizeof link.header);
    link.kinds = cc_relocations_of(link.header.e_machine);
    link.count = link.header.e_shnum + ADDED_COUNT;
    link.sections = CC_NEW(section, link.count);
    link.own = link.sections + link.header.e_shnum;
    for (size_t i = 1; i < link.header.e_shnum; i++) {
        section *part = &link.sections[i];
        memcpy(&part->header, bytes + link.header.e_shoff + i * sizeof part->header,
               sizeof part->header);
        part->bytes = cc_allocate(part->header.sh_size + 1, 1);
        if (part->header.sh_type == SHT_NOBITS)
            part->header.sh_type = SHT_PROGBITS;
        else
            memcpy(part->bytes, bytes + part->header.sh_offset, part->header.sh_size);
        if (part->header.sh_type == SHT_SYMTAB)
            link.symbols = part;
    }
    if (!link.symbols)
        cc_fail(YOKE_ERROR_BUILD, "LLVM made an object without symbols");
    link.slots = CC_NEW(size_t, link.symbols->header.sh_size / sizeof(Elf64_Sym));
    add_sections(&link);
    return link;
}

static Elf64_Sym *symbol_at(const linker *link, size_t index) {
    return (Elf64_Sym *)link->symbols->bytes + index;
}

static const char *name_of(const linker *link, const Elf64_Sym *symbol) {
    return (const char *)link->sections[link->symbols->header.sh_link].bytes + symbol->st_name;
}

static void each_relocation(linker *link, void (*visit)(linker *, section *, const Elf64_Rela *)) {
    for (section *list = link->sections; list < link->own; list++) {
        if (list->header.sh_type != SHT_RELA)
            continue;
        for (size_t i = 0; i < list->header.sh_size / sizeof(Elf64_Rela); i++)
            visit(link, &link->sections[list->header.sh_info], (Elf64_Rela *)list->bytes + i);
    }
}

static bool is_loaded_pointer(const linker *link, const section *in, const Elf64_Rela *relocation) {
    return (in->header.sh_flags & SHF_ALLOC) &&
           ELF64_R_TYPE(relocation->r_info) == link->kinds->pointer;
}

static void count_needs(linker *link, section *in, const Elf64_Rela *relocation) {
    const size_t index = ELF64_R_SYM(relocation->r_info);
    if (!link->slots[index] && (symbol_at(link, index)->st_shndx == SHN_UNDEF ||
                                link->kinds->wants_slot(ELF64_R_TYPE(relocation->r_info))))
        link->slots[index] = ++link->slot_count;
    link->fix_count += is_loaded_pointer(link, in, relocation);
}

/* The loader's symbols are the exported one, and then one for each slot. */
static void size_sections(linker *link, const char *exported) {
    const size_t slots = link->slot_count;
    append(&link->own[HASH], (Elf64_Word[]){1, (Elf64_Word)slots + 2, 1}, 3 * sizeof(Elf64_Word));
    append(&link->own[HASH], NULL, (slots + 2) * sizeof(Elf64_Word));
    append(&link->own[SYMBOLS], NULL, (slots + 2) * sizeof(Elf64_Sym));
    append(&link->own[FIXES], NULL, (slots + link->fix_count) * sizeof(Elf64_Rela));
    append(&link->own[STUBS], NULL, slots * CC_STUB_BYTES);
    append(&link->own[DYNAMIC], NULL, DYNAMIC_COUNT * sizeof(Elf64_Dyn));
    append(&link->own[SLOTS], NULL, slots * sizeof(uint64_t));
    static const char libraries[] = "\0libc.so.6\0libm.so.6";
    append(&link->own[NAMES], libraries, sizeof libraries);
    Elf64_Sym *dynamic = (Elf64_Sym *)link->own[SYMBOLS].bytes;
    dynamic[1].st_name = append_name(&link->own[NAMES], exported);
    for (size_t i = 0; i < link->symbols->header.sh_size / sizeof(Elf64_Sym); i++) {
        if (link->slots[i])
            dynamic[1 + link->slots[i]] = (Elf64_Sym){
                .st_name = append_name(&link->own[NAMES], name_of(link, symbol_at(link, i))),
                .st_info = ELF64_ST_INFO(STB_GLOBAL, STT_NOTYPE)};
    }
}

/* Places the sections that have exactly these of the flags SHF_ALLOC and SHF_WRITE. Writable ones
 * lie a page further on in memory than in the file, so that the segments share no page there. */
static Elf64_Phdr place_sections(linker *link, Elf64_Xword flags) {
    const uint64_t start = flags == SHF_ALLOC ? 0 : link->file_size;
    const uint64_t shift = flags & SHF_WRITE ? LARGEST_PAGE : 0;
    for (section *part = link->sections + 1; part < link->sections + link->count; part++) {
        Elf64_Shdr *header = &part->header;
        if ((header->sh_flags & (SHF_ALLOC | SHF_WRITE)) != flags ||
            (header->sh_type == SHT_RELA && part < link->own))
            continue;
        header->sh_offset = cc_round_up(link->file_size, YK_MAX(header->sh_addralign, 1U));
        header->sh_addr = flags ? header->sh_offset + shift : 0;
        link->file_size = header->sh_offset + header->sh_size;
    }
    return (Elf64_Phdr){.p_type = PT_LOAD,
                        .p_flags = PF_R | (shift ? PF_W : PF_X),
                        .p_offset = start,
                        .p_vaddr = start + shift,
                        .p_paddr = start + shift,
                        .p_filesz = link->file_size - start,
                        .p_memsz = link->file_size - start,
                        .p_align = LARGEST_PAGE};
}

static void add_fix(linker *link, uint64_t place, uint64_t info, uint64_t addend) {
    ((Elf64_Rela *)link->own[FIXES].bytes)[link->fix_count++] =
        (Elf64_Rela){place, info, (Elf64_Sxword)addend};
}

static uint64_t slot_address(const linker *link, size_t symbol) {
    return link->own[SLOTS].header.sh_addr + (link->slots[symbol] - 1) * sizeof(uint64_t);
}

static uint64_t stub_address(const linker *link, size_t symbol) {
    return link->own[STUBS].header.sh_addr + (link->slots[symbol] - 1) * CC_STUB_BYTES;
}

static void place_symbols(linker *link, const char *exported) {
    Elf64_Sym *shown = (Elf64_Sym *)link->own[SYMBOLS].bytes + 1;
    link->fix_count = 0;
    for (size_t i = 1; i < link->symbols->header.sh_size / sizeof(Elf64_Sym); i++) {
        Elf64_Sym *symbol = symbol_at(link, i);
        if (symbol->st_shndx < SHN_LORESERVE)
            symbol->st_value += link->sections[symbol->st_shndx].header.sh_addr;
        if (ELF64_ST_BIND(symbol->st_info) == STB_GLOBAL &&
            !strcmp(name_of(link, symbol), exported))
            *shown = (Elf64_Sym){shown->st_name,   symbol->st_info,  STV_DEFAULT,
                                 symbol->st_shndx, symbol->st_value, symbol->st_size};
        if (!link->slots[i])
            continue;
        link->kinds->write_stub(link->own[STUBS].bytes + (link->slots[i] - 1) * CC_STUB_BYTES,
                                stub_address(link, i), slot_address(link, i));
        add_fix(link, slot_address(link, i),
                symbol->st_shndx ? link->kinds->relative
                                 : ELF64_R_INFO(1 + link->slots[i], link->kinds->imported),
                symbol->st_value);
    }
}

static void relocate(linker *link, section *in, const Elf64_Rela *relocation) {
    const size_t index = ELF64_R_SYM(relocation->r_info);
    const uint32_t type = ELF64_R_TYPE(relocation->r_info);
    const Elf64_Sym *symbol = symbol_at(link, index);
    const uint64_t place = in->header.sh_addr + relocation->r_offset;
    uint64_t target = symbol->st_shndx ? symbol->st_value : stub_address(link, index);
    if (link->kinds->wants_slot(type))
        target = slot_address(link, index);
    target += (uint64_t)relocation->r_addend;
    link->kinds->apply(type, in->bytes + relocation->r_offset, place, target);
    if (is_loaded_pointer(link, in, relocation))
        add_fix(link, place, link->kinds->relative, target);
}

static Elf64_Phdr write_dynamic(const linker *link) {
    const section *own = link->own;
    const Elf64_Dyn entries[DYNAMIC_COUNT] = {{DT_NEEDED, {1}},
                                              {DT_NEEDED, {1 + sizeof "libc.so.6"}},
                                              {DT_HASH, {own[HASH].header.sh_addr}},
                                              {DT_SYMTAB, {own[SYMBOLS].header.sh_addr}},
                                              {DT_SYMENT, {sizeof(Elf64_Sym)}},
                                              {DT_STRTAB, {own[NAMES].header.sh_addr}},
                                              {DT_STRSZ, {own[NAMES].header.sh_size}},
                                              {DT_RELA, {own[FIXES].header.sh_addr}},
                                              {DT_RELASZ, {own[FIXES].header.sh_size}},
                                              {DT_RELAENT, {sizeof(Elf64_Rela)}}};
    memcpy(own[DYNAMIC].bytes, entries, sizeof entries);
    const Elf64_Shdr *header = &own[DYNAMIC].header;
    return (Elf64_Phdr){PT_DYNAMIC,      PF_R | PF_W,    header->sh_offset, header->sh_addr,
                        header->sh_addr, sizeof entries, sizeof entries,    sizeof(uint64_t)};
}

static cc_code write_file(const linker *link, const Elf64_Phdr *segments) {
    Elf64_Ehdr header = link->header;
    header.e_type = ET_DYN;
    header.e_phoff = sizeof header;
    header.e_phentsize = sizeof *segments;
    header.e_phnum = SEGMENT_COUNT;
    header.e_shoff = cc_round_up(link->file_size, sizeof(uint64_t));
    header.e_shstrndx = header.e_shnum + TITLES;
    header.e_shnum = (Elf64_Half)link->count;
    const size_t size = header.e_shoff + link->count * sizeof(Elf64_Shdr);
    unsigned char *bytes = cc_allocate(size, 1);
    memcpy(bytes, &header, sizeof header);
    memcpy(bytes + header.e_phoff, segments, SEGMENT_COUNT * sizeof *segments);
    for (size_t i = 1; i < link->count; i++) {
        const section *part = &link->sections[i];
        if (part->header.sh_type == SHT_RELA && part < link->own)
            continue;
        memcpy(bytes + part->header.sh_offset, part->bytes, part->header.sh_size);
        memcpy(bytes + header.e_shoff + i * sizeof part->header, &part->header,
               sizeof part->header);
    }
    return (cc_code){bytes, size};
}

cc_code cc_link(cc_code object, const char *exported) {
    linker link = read_object(object);
    each_relocation(&link, count_needs);
    size_sections(&link, exported);
    link.file_size = sizeof(Elf64_Ehdr) + SEGMENT_COUNT * sizeof(Elf64_Phdr);
    Elf64_Phdr segments[SEGMENT_COUNT];
    segments[0] = place_sections(&link, SHF_ALLOC);
    segments[1] = place_sections(&link, SHF_ALLOC | SHF_WRITE);
    place_sections(&link, 0);
    segments[2] = write_dynamic(&link);
    segments[3] = (Elf64_Phdr){.p_type = PT_GNU_STACK, .p_flags = PF_R | PF_W};
    place_symbols(&link, exported);
    each_relocation(&link, relocate);
    return write_file(&link, segments);
}
