/* Reads the signatures that prelude/kernel.hpp leaves in a compiled image. */
#include "core/base/array.h"
#include "core/base/error.h"
#include "core/language/rewrite/rewrite.h"
#include "core/language/translate.h"

#include <elf.h>
#include <stdlib.h>

/* The prelude has the same two structs. The parameters follow the head. */
typedef struct stored_head {
    uint32_t traits; /* With the header's place in the source above them. */
    uint32_t group[3];
    uint32_t sub_group_size;
    uint32_t count;
} stored_head;

typedef struct stored_parameter {
    uint32_t kind, type, size, alignment, read_only;
} stored_parameter;

typedef struct span {
    const char *bytes;
    size_t size;
} span;

typedef struct object_file {
    span all, sections, symbols, names;
} object_file;

static const char signature_prefix[] = "yk_signature_";

/* Empty unless it lies within the whole. */
static span part_of(span whole, uint64_t offset, uint64_t size) {
    if (offset > whole.size || size > whole.size - offset)
        return (span){"", 0};
    return (span){whole.bytes + offset, size};
}

/* Zero unless it lies within the array. */
static bool read_item(span array, size_t index, void *item, size_t size) {
    const span found = part_of(array, index * size, size);
    memset(item, 0, size);
    memcpy(item, found.bytes, found.size);
    return found.size;
}

static object_file open_object(const yk_image *image) {
    object_file file = {.all = {image->bytes, image->size}};
    Elf64_Ehdr header;
    read_item(file.all, 0, &header, sizeof header);
    file.sections = part_of(file.all, header.e_shoff, header.e_shnum * sizeof(Elf64_Shdr));
    Elf64_Shdr section;
    for (size_t i = 0; !file.symbols.size && read_item(file.sections, i, &section, sizeof section);
         i++) {
        if (section.sh_type != SHT_SYMTAB && section.sh_type != SHT_DYNSYM)
            continue;
        file.symbols = part_of(file.all, section.sh_offset, section.sh_size);
        read_item(file.sections, section.sh_link, &section, sizeof section);
        file.names = part_of(file.all, section.sh_offset, section.sh_size);
    }
    return file;
}

static const char *name_of(const object_file *file, const Elf64_Sym *symbol) {
    const span rest = part_of(file->names, symbol->st_name, file->names.size - symbol->st_name);
    return memchr(rest.bytes, '\0', rest.size) ? rest.bytes : "";
}

static span data_of(const object_file *file, const Elf64_Sym *symbol) {
    Elf64_Shdr section;
    read_item(file->sections, symbol->st_shndx, &section, sizeof section);
    return part_of(part_of(file->all, section.sh_offset, section.sh_size),
                   symbol->st_value - section.sh_addr, symbol->st_size);
}

static char *copy_name(const char *name, size_t size) {
    const size_t prefix = strncmp(name, YK_RENAMED, strlen(YK_RENAMED)) ? 0 : strlen(YK_RENAMED);
    return strndup(name + prefix, size - prefix);
}

/* Takes the next parameter's name from the list's text: its last word outside all brackets but
 * those of a declarator such as (*tile)[16]. */
static span next_name(const char **text) {
    static const char letters[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZ_abcdefghijklmnopqrstuvwxyz0123456789";
    span name = {"", 0};
    const char *at = *text;
    int depth = 0;
    for (int named_depth = 0; *at && (depth || *at != ',');) {
        const size_t size = strspn(at, letters);
        if (size && depth == named_depth && strncmp(at, "__attribute", strlen("__attribute")) != 0)
            name = (span){at, size};
        if (*at == '(' && !depth && at[1 + strspn(at + 1, " ")] == '*')
            named_depth = 1;
        if (*at == ')' && named_depth == 1)
            named_depth = -1;
        depth += (*at == '(' || *at == '[') - (*at == ')' || *at == ']');
        at += size ? size : 1;
    }
    *text = at + (*at == ',');
    return name;
}

static yoke_status read_parameters(span data, yk_signature *signature) {
    const size_t table_size = signature->parameter_count * sizeof(stored_parameter);
    const span table = part_of(data, sizeof(stored_head), table_size);
    const size_t start = sizeof(stored_head) + table_size + sizeof(stored_parameter);
    const span list = part_of(data, start, data.size - start);
    if (!memchr(list.bytes, '\0', list.size))
        return yoke_fail(YOKE_ERROR_BUILD, "the signature of %s is malformed", signature->name);
    signature->parameters = calloc(signature->parameter_count + 1, sizeof *signature->parameters);
    if (!signature->parameters)
        return yk_out_of_memory();
    const char *text = list.bytes;
    next_name(&text); /* The hidden one. */
    for (size_t i = 0; i < signature->parameter_count; i++) {
        stored_parameter stored;
        read_item(table, i, &stored, sizeof stored);
        const span name = next_name(&text);
        signature->parameters[i] = (yk_parameter){.kind = (yk_parameter_kind)stored.kind,
                                                  .type = (yoke_type)stored.type,
                                                  .size = stored.size,
                                                  .alignment = stored.alignment,
                                                  .read_only = stored.read_only,
                                                  .name = copy_name(name.bytes, name.size)};
        if (!signature->parameters[i].name)
            return yk_out_of_memory();
    }
    return YOKE_SUCCESS;
}

typedef struct found_kernel {
    stored_head head;
    const char *name;
    span data;
} found_kernel;

static yoke_status read_signature(const yk_unit *unit, const yoke_target *target,
                                  const found_kernel *found, yk_signature *signature) {
    const stored_head *head = &found->head;
    *signature =
        (yk_signature){.name = copy_name(found->name, strlen(found->name)),
                       .parameters_known = true,
                       .parameter_count = head->count,
                       .nd_range = head->traits & YK_TRAIT_GROUP,
                       .guarded = !(head->traits & YK_TRAIT_GROUP),
                       .required_group = {head->group[0], head->group[1], head->group[2]},
                       .required_sub_group_size =
                           head->sub_group_size ? head->sub_group_size : unit->sub_group_size,
                       .convention = (head->traits & YK_TRAIT_WAITS) != 0};
    if (asprintf(&signature->symbol, "yk_entry_%s", found->name) < 0)
        signature->symbol = NULL;
    if (!signature->name || !signature->symbol)
        return yk_out_of_memory();
    YK_TRY(read_parameters(found->data, signature));
    return yk_refuse_lacking(target, head->traits, signature);
}

static int compare_order(const void *first, const void *second) {
    const found_kernel *a = first;
    const found_kernel *b = second;
    const int order =
        (int)(a->head.traits >> YK_TRAIT_BITS) - (int)(b->head.traits >> YK_TRAIT_BITS);
    return order ? order : strcmp(a->name, b->name);
}

static yoke_status find_kernels(const yk_image *image, found_kernel **kernels, size_t *count) {
    const object_file file = open_object(image);
    if (!file.symbols.size)
        return yoke_fail(YOKE_ERROR_BUILD, "the compiler's output has no ELF64 symbol table");
    size_t capacity = 0;
    Elf64_Sym symbol;
    for (size_t i = 0; read_item(file.symbols, i, &symbol, sizeof symbol); i++) {
        const char *name = name_of(&file, &symbol);
        if (strncmp(name, signature_prefix, strlen(signature_prefix)) != 0)
            continue;
        YK_TRY(YK_RESERVE(*kernels, capacity, *count + 1));
        found_kernel *found = &(*kernels)[(*count)++];
        found->name = name + strlen(signature_prefix);
        found->data = data_of(&file, &symbol);
        read_item(found->data, 0, &found->head, sizeof found->head);
    }
    if (*kernels)
        qsort(*kernels, *count, sizeof **kernels, compare_order);
    return YOKE_SUCCESS;
}

yoke_status yk_unit_reflect(const yk_unit *unit, const yoke_target *target, yk_image *image) {
    /* GCC only warns that it lays the struct out otherwise, and has no option to make it fail. */
    if (image->log && strstr(image->log, "ignoring packed attribute"))
        return yk_unit_fail(unit, image->log);
    found_kernel *kernels = NULL;
    size_t count = 0;
    yoke_status status = find_kernels(image, &kernels, &count);
    image->language = YOKE_LANGUAGE_OPENCL_C;
    image->signatures = status ? NULL : calloc(count + 1, sizeof *image->signatures);
    if (!status && !image->signatures)
        status = yk_out_of_memory();
    for (size_t i = 0; !status && i < count; i++)
        status =
            read_signature(unit, target, &kernels[i], &image->signatures[image->signature_count++]);
    free(kernels);
    return status;
}
