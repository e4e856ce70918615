/* Vulkan has no global offset, no partial group, and may stop at 65,535 groups. So a shader gets a
 * new entry point that does this:
 *
 *     if (all(lessThan(real_global_id, hidden.index_count))) {
 *         gl_GlobalInvocationID = real_global_id + hidden.first_index;  ... and the other inputs
 *         main();
 *     }
 *
 * The shader's input variables become private ones, so that its own code stays as it is.
 */
#include "backends/common/spirv/ieee.h"
#include "backends/common/spirv/shader.h"
#include "core/base/array.h"
#include "core/base/error.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_INPUTS = 32, MAX_INSTRUCTION_WORDS = 0xFFFF, VERSION_1_4 = 0x10400 };

typedef struct input {
    uint32_t variable; /* The shader's; 0 for one that only the guard reads. */
    uint32_t real;
    uint32_t type;
    uint32_t built_in;
} input;

typedef struct writer {
    const yk_shader *shader;
    const yk_spirv *module;
    uint32_t *words;
    size_t count, capacity;
    yoke_status status; /* The first failure; nothing is written after it. */
    uint32_t next_id;
    uint32_t uint_type, bool_type, uint3_type, bool3_type;
    uint32_t entry, group_size, group_part[3];
    uint32_t push_variable, push_type, push_pointer;
    uint32_t own_members, hidden_members;
    uint32_t first_member_index; /* Of consecutive ids: the constants that index hidden members. */
    input inputs[MAX_INPUTS + 1];
    size_t input_count;
} writer;

static void put(writer *out, const uint32_t *words, size_t count) {
    if (!out->status)
        out->status = YK_RESERVE(out->words, out->capacity, out->count + count);
    if (out->status || !count)
        return;
    memcpy(out->words + out->count, words, count * sizeof *words);
    out->count += count;
}

/* Sets the first word of the instruction that was put from `start` on. */
static void finish(writer *out, size_t start, SpvOp opcode) {
    if (!out->status && out->count - start > MAX_INSTRUCTION_WORDS)
        out->status = yoke_fail(YOKE_ERROR_LIMIT, "the shader has too many global variables");
    if (!out->status)
        out->words[start] = (uint32_t)(out->count - start) << SpvWordCountShift | opcode;
}

static void emit(writer *out, const uint32_t *words, size_t count) {
    const size_t start = out->count;
    put(out, words, count);
    finish(out, start, (SpvOp)words[0]);
}

/* An instruction: its opcode and operands. */
#define EMIT(out, ...)                                                                             \
    emit(out, (const uint32_t[]){__VA_ARGS__}, YK_COUNT(((const uint32_t[]){__VA_ARGS__})))

static void copy_with(writer *out, yk_instruction instruction, uint32_t index, uint32_t word) {
    put(out, instruction.words, instruction.length);
    if (!out->status && index < instruction.length)
        out->words[out->count - instruction.length + index] = word;
}

/* A module may define such a type only once, so the shader's is taken if it has one. */
static uint32_t type_id(writer *out, SpvOp opcode, uint32_t first, uint32_t second) {
    for (yk_instruction at = yk_spirv_first(out->module); at.length;
         at = yk_spirv_next(out->module, at))
        if (at.opcode == opcode && yk_word(at, 2) == first && yk_word(at, 3) == second)
            return yk_word(at, 1);
    return out->next_id++;
}

static yoke_status find_inputs(writer *out) {
    const yk_spirv *module = out->module;
    bool has_global_id = false;
    for (yk_instruction at = yk_spirv_first(module); at.length; at = yk_spirv_next(module, at)) {
        if (at.opcode != SpvOpVariable || yk_word(at, 3) != SpvStorageClassInput)
            continue;
        input found = {yk_word(at, 2), out->next_id++,
                       yk_word(yk_spirv_definition(module, yk_word(at, 1)), 3), 0};
        if (out->input_count == MAX_INPUTS ||
            !yk_spirv_decoration(module, found.variable, YK_SPIRV_WHOLE, SpvDecorationBuiltIn,
                                 &found.built_in))
            return yoke_fail(YOKE_ERROR_BUILD,
                             "a compute shader's inputs are at most %d built-in variables",
                             MAX_INPUTS);
        has_global_id |= found.built_in == SpvBuiltInGlobalInvocationId;
        out->inputs[out->input_count++] = found;
    }
    if (!has_global_id)
        out->inputs[out->input_count++] =
            (input){0, out->next_id++, out->uint3_type, SpvBuiltInGlobalInvocationId};
    return YOKE_SUCCESS;
}

static yoke_status choose_ids(writer *out) {
    const yk_shader *shader = out->shader;
    out->uint_type = type_id(out, SpvOpTypeInt, 32, 0);
    out->bool_type = type_id(out, SpvOpTypeBool, 0, 0);
    out->uint3_type = type_id(out, SpvOpTypeVector, out->uint_type, 3);
    out->bool3_type = type_id(out, SpvOpTypeVector, out->bool_type, 3);
    out->entry = out->next_id++;
    out->group_size = out->next_id++;
    for (size_t d = 0; d < 3; d++)
        out->group_part[d] = out->next_id++;
    out->push_variable = shader->push_variable ? shader->push_variable : out->next_id++;
    out->push_type = shader->push_variable ? yk_word(shader->push_type, 1) : out->next_id++;
    out->push_pointer = out->next_id++;
    out->own_members = shader->push_type.length > 2 ? shader->push_type.length - 2 : 0;
    out->hidden_members = (shader->push_size - shader->hidden_offset) / sizeof(uint32_t);
    out->first_member_index = out->next_id;
    out->next_id += out->hidden_members;
    return find_inputs(out);
}

static void write_entry_point(writer *out, yk_instruction entry) {
    const size_t start = out->count;
    put(out, (const uint32_t[]){0, SpvExecutionModelGLCompute, out->entry}, 3);
    put(out, entry.words + 3, strlen(out->shader->name) / sizeof(uint32_t) + 1);
    for (size_t i = 0; i < out->input_count; i++)
        put(out, &out->inputs[i].real, 1);
    if (out->module->version >= VERSION_1_4) { /* From then on it lists every global variable. */
        for (yk_instruction at = entry; at.length && at.opcode != SpvOpFunction;
             at = yk_spirv_next(out->module, at))
            if (at.opcode == SpvOpVariable && at.length > 2)
                put(out, at.words + 2, 1);
        put(out, &out->push_variable, !out->shader->push_variable);
    }
    finish(out, start, SpvOpEntryPoint);
    EMIT(out, SpvOpExecutionMode, out->entry, SpvExecutionModeLocalSize, 1, 1, 1);
}

static void write_decorations(writer *out, bool strict_math) {
    const yk_spirv *module = out->module;
    EMIT(out, SpvOpDecorate, out->group_size, SpvDecorationBuiltIn, SpvBuiltInWorkgroupSize);
    for (uint32_t d = 0; d < 3; d++)
        EMIT(out, SpvOpDecorate, out->group_part[d], SpvDecorationSpecId,
             YK_SHADER_GROUP_CONSTANT + d);
    for (size_t i = 0; i < out->input_count; i++)
        EMIT(out, SpvOpDecorate, out->inputs[i].real, SpvDecorationBuiltIn,
             out->inputs[i].built_in);
    if (!out->shader->push_variable)
        EMIT(out, SpvOpDecorate, out->push_type, SpvDecorationBlock);
    for (uint32_t i = 0; i < out->hidden_members; i++)
        EMIT(out, SpvOpMemberDecorate, out->push_type, out->own_members + i, SpvDecorationOffset,
             out->shader->hidden_offset + i * (uint32_t)sizeof(uint32_t));
    for (yk_instruction at = yk_spirv_first(module); strict_math && at.length;
         at = yk_spirv_next(module, at))
        if (yk_spirv_may_be_contracted(at.opcode) &&
            !yk_spirv_decoration(module, yk_word(at, 2), YK_SPIRV_WHOLE, SpvDecorationNoContraction,
                                 NULL))
            EMIT(out, SpvOpDecorate, yk_word(at, 2), SpvDecorationNoContraction);
}

/* They come first, because the block of push constants needs one of them. */
static void write_basic_types(writer *out) {
    EMIT(out, SpvOpTypeInt, out->uint_type, 32, 0);
    EMIT(out, SpvOpTypeBool, out->bool_type);
    EMIT(out, SpvOpTypeVector, out->uint3_type, out->uint_type, 3);
    EMIT(out, SpvOpTypeVector, out->bool3_type, out->bool_type, 3);
}

static void write_push_type(writer *out) {
    const size_t start = out->count;
    put(out, (const uint32_t[]){0, out->push_type}, 2);
    if (out->own_members)
        put(out, out->shader->push_type.words + 2, out->own_members);
    for (uint32_t i = 0; i < out->hidden_members; i++)
        put(out, &out->uint_type, 1);
    finish(out, start, SpvOpTypeStruct);
}

static void write_variable(writer *out, uint32_t id, uint32_t type, SpvStorageClass storage) {
    const uint32_t pointer = out->next_id++;
    EMIT(out, SpvOpTypePointer, pointer, storage, type);
    EMIT(out, SpvOpVariable, pointer, id, storage);
}

static void write_globals(writer *out) {
    for (size_t d = 0; d < 3; d++)
        EMIT(out, SpvOpSpecConstant, out->uint_type, out->group_part[d], 1);
    EMIT(out, SpvOpSpecConstantComposite, out->uint3_type, out->group_size, out->group_part[0],
         out->group_part[1], out->group_part[2]);
    for (uint32_t i = 0; i < out->hidden_members; i++)
        EMIT(out, SpvOpConstant, out->uint_type, out->first_member_index + i, out->own_members + i);
    EMIT(out, SpvOpTypePointer, out->push_pointer, SpvStorageClassPushConstant, out->uint_type);
    if (!out->shader->push_variable) {
        write_push_type(out);
        write_variable(out, out->push_variable, out->push_type, SpvStorageClassPushConstant);
    }
    for (size_t i = 0; i < out->input_count; i++)
        write_variable(out, out->inputs[i].real, out->inputs[i].type, SpvStorageClassInput);
}

static uint32_t load_hidden(writer *out, yk_shader_hidden which) {
    uint32_t index = out->first_member_index;
    for (size_t i = 0; i < which; i++)
        index += out->shader->needs[i] ? 3 : 0;
    uint32_t parts[3];
    for (uint32_t d = 0; d < 3; d++) {
        const uint32_t pointer = out->next_id++;
        parts[d] = out->next_id++;
        EMIT(out, SpvOpAccessChain, out->push_pointer, pointer, out->push_variable, index + d);
        EMIT(out, SpvOpLoad, out->uint_type, parts[d], pointer);
    }
    const uint32_t vector = out->next_id++;
    EMIT(out, SpvOpCompositeConstruct, out->uint3_type, vector, parts[0], parts[1], parts[2]);
    return vector;
}

/* Sets the shader's variable, and returns the real input's value. */
static uint32_t write_input(writer *out, const input *in) {
    const uint32_t real = out->next_id++;
    uint32_t value = real;
    EMIT(out, SpvOpLoad, in->type, real, in->real);
    if (in->built_in == SpvBuiltInGlobalInvocationId || in->built_in == SpvBuiltInWorkgroupId) {
        const uint32_t first =
            load_hidden(out, in->built_in == SpvBuiltInWorkgroupId ? YK_SHADER_FIRST_GROUP
                                                                   : YK_SHADER_FIRST_INDEX);
        value = out->next_id++;
        EMIT(out, SpvOpIAdd, in->type, value, real, first);
    } else if (in->built_in == SpvBuiltInNumWorkgroups) {
        value = load_hidden(out, YK_SHADER_GROUP_COUNT);
        if (in->type != out->uint3_type) {
            EMIT(out, SpvOpBitcast, in->type, out->next_id, value);
            value = out->next_id++;
        }
    }
    if (in->variable)
        EMIT(out, SpvOpStore, in->variable, value);
    return real;
}

static void write_entry_function(writer *out) {
    const uint32_t own_entry = yk_word(out->shader->entry, 2);
    const yk_instruction function = yk_spirv_definition(out->module, own_entry);
    const uint32_t void_type = yk_word(function, 1);
    const uint32_t end = out->next_id++;
    uint32_t global_id = 0;
    EMIT(out, SpvOpFunction, void_type, out->entry, SpvFunctionControlMaskNone,
         yk_word(function, 4));
    EMIT(out, SpvOpLabel, out->next_id++);
    for (size_t i = 0; i < out->input_count; i++) {
        const uint32_t real = write_input(out, &out->inputs[i]);
        if (out->inputs[i].built_in == SpvBuiltInGlobalInvocationId)
            global_id = real;
    }
    if (out->shader->needs[YK_SHADER_INDEX_COUNT]) {
        const uint32_t count = load_hidden(out, YK_SHADER_INDEX_COUNT);
        const uint32_t below = out->next_id++;
        const uint32_t inside = out->next_id++;
        const uint32_t body = out->next_id++;
        EMIT(out, SpvOpULessThan, out->bool3_type, below, global_id, count);
        EMIT(out, SpvOpAll, out->bool_type, inside, below);
        EMIT(out, SpvOpSelectionMerge, end, SpvSelectionControlMaskNone);
        EMIT(out, SpvOpBranchConditional, inside, body, end);
        EMIT(out, SpvOpLabel, body);
    }
    EMIT(out, SpvOpFunctionCall, void_type, out->next_id++, own_entry);
    EMIT(out, SpvOpBranch, end);
    EMIT(out, SpvOpLabel, end);
    EMIT(out, SpvOpReturn);
    EMIT(out, SpvOpFunctionEnd);
}

static bool is_input(const writer *out, uint32_t id) {
    for (size_t i = 0; i < out->input_count; i++)
        if (out->inputs[i].variable == id)
            return true;
    return false;
}

/* Whether the wrapper has its own instruction in place of this one. */
static bool is_replaced(const writer *out, yk_instruction instruction) {
    const uint32_t id = yk_word(instruction, 1);
    const uint32_t operand = yk_word(instruction, 2);
    switch (instruction.opcode) {
    case SpvOpExecutionMode:
    case SpvOpExecutionModeId:
        return operand == SpvExecutionModeLocalSize || operand == SpvExecutionModeLocalSizeId;
    case SpvOpDecorate:
        return operand == SpvDecorationBuiltIn || is_input(out, id);
    case SpvOpTypeInt:
    case SpvOpTypeBool:
    case SpvOpTypeVector:
        return id == out->uint_type || id == out->bool_type || id == out->uint3_type ||
               id == out->bool3_type;
    default:
        return false;
    }
}

static void write_instruction(writer *out, yk_instruction at) {
    if (at.opcode == SpvOpEntryPoint)
        write_entry_point(out, at);
    else if (at.opcode == SpvOpExecutionMode || at.opcode == SpvOpExecutionModeId)
        copy_with(out, at, 1, out->entry);
    else if (at.opcode == SpvOpTypeStruct && yk_word(at, 1) == out->push_type)
        write_push_type(out);
    else if (at.opcode == SpvOpTypePointer && yk_word(at, 2) == SpvStorageClassInput)
        copy_with(out, at, 2, SpvStorageClassPrivate);
    else if (at.opcode == SpvOpVariable && yk_word(at, 3) == SpvStorageClassInput)
        copy_with(out, at, 3, SpvStorageClassPrivate);
    else
        put(out, at.words, at.length);
}

static bool follows_decorations(SpvOp opcode) {
    return opcode == SpvOpLine || opcode == SpvOpNoLine ||
           (opcode >= SpvOpTypeVoid && opcode <= SpvOpTypeForwardPointer);
}

yoke_status yk_shader_wrap(const yk_shader *shader, bool strict_math, uint32_t **words,
                           size_t *count) {
    const yk_spirv *module = &shader->module;
    writer out = {shader, module, .next_id = module->bound};
    bool in_types = false;
    bool in_functions = false;
    YK_TRY(choose_ids(&out));
    put(&out, module->words, YK_SPIRV_HEADER_WORDS);
    for (yk_instruction at = yk_spirv_first(module); at.length; at = yk_spirv_next(module, at)) {
        if (!in_types && follows_decorations(at.opcode)) {
            write_decorations(&out, strict_math);
            write_basic_types(&out);
            in_types = true;
        }
        if (!in_functions && at.opcode == SpvOpFunction) {
            write_globals(&out);
            in_functions = true;
        }
        if (!is_replaced(&out, at))
            write_instruction(&out, at);
    }
    write_entry_function(&out);
    if (out.status) {
        free(out.words);
        return out.status;
    }
    out.words[3] = out.next_id;
    *words = out.words;
    *count = out.count;
    return YOKE_SUCCESS;
}
