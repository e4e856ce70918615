/* The kernels of a cubin. Each has a section .nv.info.SYMBOL of attributes, which nvdisasm prints
 * as EIATTR_...: a format byte, a code byte, then a 16-bit value, or a size and that many bytes. */
#include "backends/common/gpu/native.h"
#include "backends/common/gpu/sections.h"
#include "backends/cuda/native.h"
#include "core/base/error.h"

#include <string.h>

enum {
    SYMBOL_IS_ENTRY = 0x10,
    FORMAT_SIZED = 4,
    ATTRIBUTE_REQUIRED_GROUP = 0x10,
    ATTRIBUTE_PARAMETER = 0x17,
    ATTRIBUTE_PARAMETER_V2 = 0x45,
};

typedef struct attribute_head {
    uint8_t format;
    uint8_t code;
    uint16_t size;
} attribute_head;

static yoke_status read_attribute(uint8_t code, const uint32_t words[3], yk_signature *signature) {
    if (code == ATTRIBUTE_REQUIRED_GROUP && words[0] && words[1] && words[2]) {
        for (size_t d = 0; d < 3; d++)
            signature->required_group[d] = words[d];
    }
    if (code != ATTRIBUTE_PARAMETER && code != ATTRIBUTE_PARAMETER_V2)
        return YOKE_SUCCESS;
    const uint32_t size = code == ATTRIBUTE_PARAMETER ? words[2] >> 18 : words[2] & 0xffff;
    return yk_gpu_set_parameter(signature, words[1] & 0xffff,
                                (yk_parameter){.kind = YK_PARAMETER_OPAQUE, .size = size});
}

static yoke_status read_attributes(const yk_section *section, yk_signature *signature) {
    attribute_head head;
    uint32_t words[3];
    for (size_t at = 0; at + sizeof head <= section->size;) {
        memcpy(&head, section->bytes + at, sizeof head);
        at += sizeof head;
        if (head.format != FORMAT_SIZED)
            continue;
        if (head.size > section->size - at)
            return yoke_fail(YOKE_ERROR_BUILD, "the cubin's section %s is damaged", section->name);
        if (head.size == sizeof words) {
            memcpy(words, section->bytes + at, sizeof words);
            YK_TRY(read_attribute(head.code, words, signature));
        }
        at += head.size;
    }
    return YOKE_SUCCESS;
}

static yoke_status read_kernel(const yk_sections *file, const char *symbol, yk_image *image) {
    static const char prefix[] = ".nv.info.";
    yk_signature *signature;
    YK_TRY(yk_gpu_add_kernel(image, &signature));
    signature->symbol = strdup(symbol);
    if (!signature->symbol)
        return yk_out_of_memory();
    for (size_t i = 0; i < file->header.e_shnum; i++) {
        const yk_section section = yk_section_at(file, i);
        if (strncmp(section.name, prefix, strlen(prefix)) == 0 &&
            strcmp(section.name + strlen(prefix), symbol) == 0)
            return read_attributes(&section, signature);
    }
    return yoke_fail(YOKE_ERROR_BUILD, "the cubin does not describe its kernel %s", symbol);
}

static yoke_status read_symbols(const yk_sections *file, const yk_section *table, yk_image *image) {
    const yk_section names = yk_section_at(file, table->header.sh_link);
    Elf64_Sym symbol;
    for (size_t at = 0; at + sizeof symbol <= table->size; at += sizeof symbol) {
        memcpy(&symbol, table->bytes + at, sizeof symbol);
        if (ELF64_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_other & SYMBOL_IS_ENTRY)
            YK_TRY(read_kernel(file, yk_section_string(&names, symbol.st_name), image));
    }
    return YOKE_SUCCESS;
}

/* A cubin runs on its own major version, from its minor one on. */
static yoke_status check_architecture(const Elf64_Ehdr *header, unsigned device) {
    const unsigned built = (header->e_flags >> (header->e_ident[EI_ABIVERSION] < 8 ? 0 : 8)) & 0xff;
    if (built / 10 == device / 10 && built <= device)
        return YOKE_SUCCESS;
    return yoke_fail(YOKE_ERROR_BUILD, "the cubin is for sm_%u, which does not run on sm_%u", built,
                     device);
}

yoke_status yk_cubin_read(yk_image *image, unsigned architecture) {
    yk_sections file;
    YK_TRY(yk_sections_open(image->bytes, image->size, EM_CUDA, "a cubin (nvcc -cubin)", &file));
    YK_TRY(check_architecture(&file.header, architecture));
    for (size_t i = 0; i < file.header.e_shnum; i++) {
        const yk_section section = yk_section_at(&file, i);
        if (section.header.sh_type == SHT_SYMTAB)
            return read_symbols(&file, &section, image);
    }
    return YOKE_SUCCESS;
}
