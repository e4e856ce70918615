/* The kernels of a code object, from its metadata note: a MessagePack map that LLVM's AMDGPU usage
 * guide describes, for code object versions 3 and up. */
#include "backends/common/gpu/native.h"
#include "backends/common/gpu/sections.h"
#include "backends/hip/compiler.h"
#include "core/base/error.h"

#include <string.h>

enum { NOTE_METADATA = 32 };

typedef struct reader {
    const unsigned char *at;
    const unsigned char *end;
    bool damaged; /* From then on, every item is empty. */
} reader;

typedef enum item_kind { ITEM_NUMBER, ITEM_TEXT, ITEM_LIST, ITEM_MAP } item_kind;

typedef struct item {
    item_kind kind;
    uint64_t value; /* The number, or how many bytes, items or pairs it has. */
    const char *text;
} item;

static bool has(reader *input, uint64_t size) {
    input->damaged = input->damaged || size > (size_t)(input->end - input->at);
    return !input->damaged;
}

static uint64_t read_number(reader *input, unsigned size) {
    uint64_t value = 0;
    for (unsigned i = 0; i < size && has(input, 1); i++)
        value = value << 8 | *input->at++;
    return value;
}

static item read_head(reader *input) {
    const unsigned tag = (unsigned)read_number(input, 1);
    if (tag < 0x80 || tag >= 0xe0 || (tag >= 0xc0 && tag <= 0xc3))
        return (item){.kind = ITEM_NUMBER, .value = tag};
    if (tag < 0xa0)
        return (item){.kind = tag < 0x90 ? ITEM_MAP : ITEM_LIST, .value = tag & 0xf};
    if (tag < 0xc0)
        return (item){.kind = ITEM_TEXT, .value = tag & 0x1f};
    if (tag >= 0xca && tag <= 0xd3)
        return (item){.kind = ITEM_NUMBER, .value = read_number(input, 1U << (tag & 3))};
    if (tag >= 0xd9 && tag <= 0xdb)
        return (item){.kind = ITEM_TEXT, .value = read_number(input, 1U << (tag - 0xd9))};
    if (tag >= 0xdc)
        return (item){.kind = tag < 0xde ? ITEM_LIST : ITEM_MAP,
                      .value = read_number(input, 2U << (tag & 1))};
    input->damaged = true;
    return (item){0};
}

/* The items of a list or map follow it. */
static item read_item(reader *input) {
    item found = read_head(input);
    if (!has(input, found.kind == ITEM_NUMBER ? 0 : found.value))
        return (item){0};
    if (found.kind == ITEM_TEXT) {
        found.text = (const char *)input->at;
        input->at += found.value;
    }
    return found;
}

static item expect(reader *input, item_kind kind) {
    const item found = read_item(input);
    input->damaged = input->damaged || found.kind != kind;
    return input->damaged ? (item){.text = ""} : found;
}

static void skip(reader *input) {
    for (uint64_t pending = 1; pending && !input->damaged; pending--) {
        const item found = read_item(input);
        if (found.kind == ITEM_LIST || found.kind == ITEM_MAP)
            pending += found.value * (found.kind == ITEM_MAP ? 2 : 1);
    }
}

static bool is(item text, const char *word) {
    return text.value == strlen(word) && memcmp(text.text, word, text.value) == 0;
}

static yoke_status read_argument(reader *input, yk_signature *signature) {
    yk_parameter parameter = {.kind = YK_PARAMETER_OPAQUE};
    item kind = {.text = ""};
    for (uint64_t pairs = expect(input, ITEM_MAP).value; pairs; pairs--) {
        const item key = expect(input, ITEM_TEXT);
        if (is(key, ".size"))
            parameter.size = (uint32_t)expect(input, ITEM_NUMBER).value;
        else if (is(key, ".value_kind"))
            kind = expect(input, ITEM_TEXT);
        else
            skip(input);
    }
    if (input->damaged || (kind.value > 7 && memcmp(kind.text, "hidden_", 7) == 0))
        return YOKE_SUCCESS;
    /* A value of 4 bytes stays opaque, since it may be the offset of a local argument. */
    if (is(kind, "global_buffer"))
        parameter.kind = YK_PARAMETER_MEMORY;
    else if (is(kind, "by_value") && parameter.size != 4)
        parameter.kind = YK_PARAMETER_VALUE;
    return yk_gpu_set_parameter(signature, signature->parameter_count, parameter);
}

static void read_required_group(reader *input, yk_signature *signature) {
    input->damaged = expect(input, ITEM_LIST).value != 3;
    for (size_t d = 0; d < 3; d++) {
        const size_t size = expect(input, ITEM_NUMBER).value;
        signature->required_group[d] = YK_MAX(size, 1);
    }
}

static yoke_status read_kernel(reader *input, yk_image *image) {
    yk_signature *signature;
    YK_TRY(yk_gpu_add_kernel(image, &signature));
    item name = {.text = ""};
    for (uint64_t pairs = expect(input, ITEM_MAP).value; pairs; pairs--) {
        const item key = expect(input, ITEM_TEXT);
        if (is(key, ".name")) {
            name = expect(input, ITEM_TEXT);
        } else if (is(key, ".reqd_workgroup_size")) {
            read_required_group(input, signature);
        } else if (is(key, ".args")) {
            for (uint64_t count = expect(input, ITEM_LIST).value; count; count--)
                YK_TRY(read_argument(input, signature));
        } else {
            skip(input);
        }
    }
    signature->symbol = strndup(name.text, name.value);
    return signature->symbol ? YOKE_SUCCESS : yk_out_of_memory();
}

/* The generic processor whose code runs on the architecture, or "". */
static const char *family_of(const char *architecture) {
    static const char *const families[][2] = {
        {"gfx908", ""},
        {"gfx90a", ""},
        {"gfx90", "gfx9-generic"},
        {"gfx94", "gfx9-4-generic"},
        {"gfx95", "gfx9-4-generic"},
        {"gfx101", "gfx10-1-generic"},
        {"gfx103", "gfx10-3-generic"},
        {"gfx110", "gfx11-generic"},
        {"gfx115", "gfx11-generic"},
        {"gfx117", "gfx11-7-generic"},
        {"gfx120", "gfx12-generic"},
        {"gfx125", "gfx12-5-generic"},
    };
    for (size_t i = 0; i < YK_COUNT(families); i++) {
        if (strncmp(architecture, families[i][0], strlen(families[i][0])) == 0)
            return families[i][1];
    }
    return "";
}

bool yk_code_object_runs_on(const char *target, size_t size, const char *architecture) {
    const char *processor = memmem(target, size, "gfx", 3);
    if (!processor)
        return false;
    size -= (size_t)(processor - target);
    const char *features = memchr(processor, ':', size);
    if (features)
        size = (size_t)(features - processor);
    const item name = {.value = size, .text = processor};
    return is(name, architecture) || is(name, family_of(architecture));
}

static yoke_status read_metadata(reader *input, const char *architecture, yk_image *image) {
    for (uint64_t pairs = expect(input, ITEM_MAP).value; pairs; pairs--) {
        const item key = expect(input, ITEM_TEXT);
        if (is(key, "amdhsa.kernels")) {
            for (uint64_t count = expect(input, ITEM_LIST).value; count && !input->damaged; count--)
                YK_TRY(read_kernel(input, image));
        } else if (is(key, "amdhsa.target")) {
            const item target = expect(input, ITEM_TEXT);
            if (!input->damaged && !yk_code_object_runs_on(target.text, target.value, architecture))
                return yoke_fail(YOKE_ERROR_BUILD, "the code object is for %.*s, not for %s",
                                 (int)YK_MIN(target.value, 100), target.text, architecture);
        } else {
            skip(input);
        }
    }
    return input->damaged ? yoke_fail(YOKE_ERROR_BUILD, "the code object's metadata is damaged")
                          : YOKE_SUCCESS;
}

static size_t padded(size_t size) {
    return (size + 3) / 4 * 4;
}

static bool find_metadata(const yk_section *section, reader *input) {
    Elf64_Nhdr note;
    for (size_t at = 0; at + sizeof note <= section->size; at += padded(note.n_descsz)) {
        memcpy(&note, section->bytes + at, sizeof note);
        at += sizeof note + padded(note.n_namesz);
        if (note.n_type == NOTE_METADATA && at + note.n_descsz <= section->size) {
            const unsigned char *start = (const unsigned char *)section->bytes + at;
            *input = (reader){.at = start, .end = start + note.n_descsz};
            return true;
        }
    }
    return false;
}

yoke_status yk_code_object_read(const char *bytes, size_t size, const char *architecture,
                                yk_image *image) {
    yk_sections file;
    YK_TRY(yk_sections_open(bytes, size, EM_AMDGPU, "a code object (hipcc --genco)", &file));
    for (size_t i = 0; i < file.header.e_shnum; i++) {
        const yk_section section = yk_section_at(&file, i);
        reader input;
        if (section.header.sh_type == SHT_NOTE && find_metadata(&section, &input))
            return read_metadata(&input, architecture, image);
    }
    return yoke_fail(YOKE_ERROR_BUILD, "the code object has no metadata of version 3 or later");
}
