/* Reading a SPIR-V module that may be malformed. Every access is checked: a word that is not there
 * reads as 0, and an id that is not defined as an empty OpNop. */
#ifndef YK_SPIRV_MODULE_H
#define YK_SPIRV_MODULE_H

#include <spirv/unified1/spirv.h>
#include <yoke/types.h>

enum {
    YK_SPIRV_MAX_BYTES = 256 << 20,
    YK_SPIRV_MAX_IDS = 1 << 22,   /* The specification's universal limit. */
    YK_SPIRV_MAX_NOTES = 1 << 12, /* Names, decorations and modes of one id. */
    YK_SPIRV_HEADER_WORDS = 5
};

/* As a member's index: the id itself. */
#define YK_SPIRV_WHOLE UINT32_MAX

typedef struct yk_instruction {
    SpvOp opcode;
    uint32_t length; /* In words, with the opcode's; 0 past the module's end. */
    const uint32_t *words;
} yk_instruction;

typedef struct yk_spirv {
    uint32_t *words;
    uint32_t count;
    uint32_t version; /* 0x00MMmm00. */
    uint32_t bound;   /* Ids are below it. */
    struct yk_spirv_id *ids;
    struct yk_spirv_note *notes;
    size_t note_count, note_capacity;
} yk_spirv;

/* Copies and indexes the bytes. A malformed module is YOKE_ERROR_BUILD. The caller clears the
 * module, also after a failure. */
yoke_status yk_spirv_read(const void *bytes, size_t size, yk_spirv *module);
void yk_spirv_clear(yk_spirv *module);

yk_instruction yk_spirv_first(const yk_spirv *module);
yk_instruction yk_spirv_next(const yk_spirv *module, yk_instruction instruction);
yk_instruction yk_spirv_definition(const yk_spirv *module, uint32_t id);

static inline uint32_t yk_word(yk_instruction instruction, uint32_t index) {
    return index < instruction.length ? instruction.words[index] : 0;
}

/* The id that the instruction defines, or 0. */
uint32_t yk_spirv_result(yk_instruction instruction);

/* The string that starts at this word; empty if it does not end inside the instruction. */
const char *yk_spirv_string(yk_instruction instruction, uint32_t index);

/* NULL if there is none. */
const char *yk_spirv_name(const yk_spirv *module, uint32_t id, uint32_t member);

/* Whether the decoration is there. Stores its first operand in `value`, which may be NULL. */
bool yk_spirv_decoration(const yk_spirv *module, uint32_t id, uint32_t member,
                         SpvDecoration decoration, uint32_t *value);

/* Whether a function's parameter has this attribute. */
bool yk_spirv_attribute(const yk_spirv *module, uint32_t id, SpvFunctionParameterAttribute wanted);

/* The entry point's execution mode, whose operands start at word 3; empty if it has none. */
yk_instruction yk_spirv_mode(const yk_spirv *module, uint32_t entry, SpvExecutionMode mode);

#endif
