#define SPV_ENABLE_UTILITY_CODE
#include "backends/common/spirv/module.h"

#include "core/base/array.h"
#include "core/base/error.h"

#include <byteswap.h>
#include <stdlib.h>
#include <string.h>

/* The header defines it inline; this gives it the one external definition that C asks for. */
/* NOLINTNEXTLINE(readability-redundant-declaration) */
extern inline void SpvHasResultAndType(SpvOp opcode, bool *hasResult, bool *hasResultType);

/* Positions count words from the module's start; links count notes from 1. 0 is none. */
struct yk_spirv_id {
    uint32_t definition;
    uint32_t last_note;
    uint32_t note_count;
};

struct yk_spirv_note {
    uint32_t position;
    uint32_t previous;
};

static yk_instruction instruction_at(const yk_spirv *module, size_t position) {
    if (position == 0 || position >= module->count)
        return (yk_instruction){SpvOpNop, 0, NULL};
    const uint32_t *words = module->words + position;
    return (yk_instruction){(SpvOp)(words[0] & SpvOpCodeMask), words[0] >> SpvWordCountShift,
                            words};
}

yk_instruction yk_spirv_first(const yk_spirv *module) {
    return instruction_at(module, YK_SPIRV_HEADER_WORDS);
}

yk_instruction yk_spirv_next(const yk_spirv *module, yk_instruction instruction) {
    if (!instruction.length)
        return instruction;
    return instruction_at(module, (size_t)(instruction.words - module->words) + instruction.length);
}

yk_instruction yk_spirv_definition(const yk_spirv *module, uint32_t id) {
    return instruction_at(module, id < module->bound ? module->ids[id].definition : 0);
}

uint32_t yk_spirv_result(yk_instruction instruction) {
    bool has_result = false;
    bool has_type = false;
    SpvHasResultAndType(instruction.opcode, &has_result, &has_type);
    return has_result ? yk_word(instruction, has_type ? 2 : 1) : 0;
}

const char *yk_spirv_string(yk_instruction instruction, uint32_t index) {
    if (index >= instruction.length)
        return "";
    const char *text = (const char *)(instruction.words + index);
    return memchr(text, 0, (instruction.length - index) * sizeof(uint32_t)) ? text : "";
}

static yoke_status check_id(const yk_spirv *module, uint32_t id, uint32_t position) {
    if (id && id < module->bound)
        return YOKE_SUCCESS;
    return yoke_fail(YOKE_ERROR_BUILD, "invalid SPIR-V: id %u at word %u is not from 1 to %u", id,
                     position, module->bound - 1);
}

static yoke_status add_note(yk_spirv *module, uint32_t id, uint32_t position) {
    YK_TRY(check_id(module, id, position));
    struct yk_spirv_id *entry = &module->ids[id];
    if (++entry->note_count > YK_SPIRV_MAX_NOTES)
        return yoke_fail(YOKE_ERROR_LIMIT, "SPIR-V id %u has more than %d names and decorations",
                         id, YK_SPIRV_MAX_NOTES);
    YK_TRY(YK_RESERVE(module->notes, module->note_capacity, module->note_count + 1));
    module->notes[module->note_count++] = (struct yk_spirv_note){position, entry->last_note};
    entry->last_note = (uint32_t)module->note_count;
    return YOKE_SUCCESS;
}

static yoke_status index_instruction(yk_spirv *module, yk_instruction instruction,
                                     uint32_t position) {
    switch (instruction.opcode) {
    case SpvOpName:
    case SpvOpMemberName:
    case SpvOpDecorate:
    case SpvOpMemberDecorate:
    case SpvOpExecutionMode:
    case SpvOpExecutionModeId:
        return add_note(module, yk_word(instruction, 1), position);
    case SpvOpGroupDecorate:
        for (uint32_t i = 2; i < instruction.length; i++)
            YK_TRY(add_note(module, instruction.words[i], position));
        return YOKE_SUCCESS;
    default:
        break;
    }
    const uint32_t id = yk_spirv_result(instruction);
    if (!id)
        return YOKE_SUCCESS;
    YK_TRY(check_id(module, id, position));
    if (module->ids[id].definition)
        return yoke_fail(YOKE_ERROR_BUILD, "invalid SPIR-V: id %u is defined twice", id);
    module->ids[id].definition = position;
    return YOKE_SUCCESS;
}

static yoke_status copy_words(const void *bytes, size_t size, yk_spirv *module) {
    uint32_t magic = 0;
    if (size >= sizeof magic)
        memcpy(&magic, bytes, sizeof magic);
    if (magic != SpvMagicNumber && magic != bswap_32(SpvMagicNumber))
        return yoke_fail(YOKE_ERROR_BUILD, "invalid SPIR-V: it does not start with %#010x",
                         SpvMagicNumber);
    if (size > YK_SPIRV_MAX_BYTES)
        return yoke_fail(YOKE_ERROR_LIMIT, "the SPIR-V has %zu bytes; the limit is %d", size,
                         YK_SPIRV_MAX_BYTES);
    if (size % sizeof magic || size <= YK_SPIRV_HEADER_WORDS * sizeof magic)
        return yoke_fail(YOKE_ERROR_BUILD, "invalid SPIR-V: it is cut short, at %zu bytes", size);
    module->words = malloc(size);
    if (!module->words)
        return yk_out_of_memory();
    memcpy(module->words, bytes, size);
    module->count = (uint32_t)(size / sizeof magic);
    for (uint32_t i = 0; magic != SpvMagicNumber && i < module->count; i++)
        module->words[i] = bswap_32(module->words[i]);
    return YOKE_SUCCESS;
}

yoke_status yk_spirv_read(const void *bytes, size_t size, yk_spirv *module) {
    *module = (yk_spirv){0};
    YK_TRY(copy_words(bytes, size, module));
    module->version = module->words[1];
    const uint32_t bound = module->words[3];
    if (bound == 0 || bound > YK_SPIRV_MAX_IDS)
        return yoke_fail(YOKE_ERROR_BUILD, "invalid SPIR-V: its id bound %u is not from 1 to %d",
                         bound, YK_SPIRV_MAX_IDS);
    module->ids = calloc(bound, sizeof *module->ids);
    if (!module->ids)
        return yk_out_of_memory();
    module->bound = bound;
    for (uint32_t position = YK_SPIRV_HEADER_WORDS; position < module->count;) {
        const yk_instruction instruction = instruction_at(module, position);
        if (instruction.length == 0 || instruction.length > module->count - position)
            return yoke_fail(YOKE_ERROR_BUILD,
                             "invalid SPIR-V: the instruction at word %u is cut short", position);
        YK_TRY(index_instruction(module, instruction, position));
        position += instruction.length;
    }
    return YOKE_SUCCESS;
}

void yk_spirv_clear(yk_spirv *module) {
    free(module->words);
    free(module->ids);
    free(module->notes);
    *module = (yk_spirv){0};
}

/* A note about `id` with this opcode, whose words from 2 on start with `operands`. */
static yk_instruction find_own_note(const yk_spirv *module, uint32_t id, SpvOp opcode,
                                    const uint32_t *operands, uint32_t count) {
    uint32_t link = id < module->bound ? module->ids[id].last_note : 0;
    for (; link; link = module->notes[link - 1].previous) {
        const yk_instruction note = instruction_at(module, module->notes[link - 1].position);
        bool matches = note.opcode == opcode && note.length >= 2 + count;
        for (uint32_t i = 0; matches && i < count; i++)
            matches = yk_word(note, 2 + i) == operands[i];
        if (matches)
            return note;
    }
    return instruction_at(module, 0);
}

/* The id's own decoration, or that of a group that it is in. */
static yk_instruction find_decoration(const yk_spirv *module, uint32_t id, const uint32_t *operands,
                                      uint32_t count) {
    yk_instruction found = find_own_note(module, id, SpvOpDecorate, operands, count);
    uint32_t link = id < module->bound ? module->ids[id].last_note : 0;
    for (; link && !found.length; link = module->notes[link - 1].previous) {
        const yk_instruction note = instruction_at(module, module->notes[link - 1].position);
        if (note.opcode == SpvOpGroupDecorate)
            found = find_own_note(module, yk_word(note, 1), SpvOpDecorate, operands, count);
    }
    return found;
}

const char *yk_spirv_name(const yk_spirv *module, uint32_t id, uint32_t member) {
    const char *name =
        member == YK_SPIRV_WHOLE
            ? yk_spirv_string(find_own_note(module, id, SpvOpName, &member, 0), 2)
            : yk_spirv_string(find_own_note(module, id, SpvOpMemberName, &member, 1), 3);
    return *name ? name : NULL;
}

bool yk_spirv_decoration(const yk_spirv *module, uint32_t id, uint32_t member,
                         SpvDecoration decoration, uint32_t *value) {
    const uint32_t operands[] = {member, decoration};
    const bool whole = member == YK_SPIRV_WHOLE;
    const yk_instruction note = whole ? find_decoration(module, id, operands + 1, 1)
                                      : find_own_note(module, id, SpvOpMemberDecorate, operands, 2);
    if (note.length && value)
        *value = yk_word(note, whole ? 3 : 4);
    return note.length;
}

bool yk_spirv_attribute(const yk_spirv *module, uint32_t id, SpvFunctionParameterAttribute wanted) {
    const uint32_t operands[] = {SpvDecorationFuncParamAttr, wanted};
    return find_decoration(module, id, operands, 2).length;
}

yk_instruction yk_spirv_mode(const yk_spirv *module, uint32_t entry, SpvExecutionMode mode) {
    const uint32_t operand = mode;
    const yk_instruction note = find_own_note(module, entry, SpvOpExecutionMode, &operand, 1);
    return note.length ? note : find_own_note(module, entry, SpvOpExecutionModeId, &operand, 1);
}
