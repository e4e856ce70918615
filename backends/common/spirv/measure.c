/* A type is defined after its parts, so one pass measures them all, without recursion. */
#include "backends/common/spirv/measure.h"

#include "core/base/error.h"

#include <stdlib.h>

static uint32_t saturate(uint64_t number) {
    return (uint32_t)YK_MIN(number, UINT32_MAX);
}

static uint32_t round_up(uint32_t number, uint32_t alignment) {
    return alignment ? saturate(((uint64_t)number + alignment - 1) / alignment * alignment)
                     : number;
}

static yk_measure padded(uint64_t extent, uint32_t alignment) {
    return (yk_measure){round_up(saturate(extent), alignment), saturate(extent), alignment};
}

yk_measure yk_measure_member(const yk_spirv *module, const yk_measure *table,
                             yk_instruction structure, uint32_t member) {
    const uint32_t id = yk_word(structure, 1);
    const uint32_t type_id = yk_word(structure, 2 + member);
    const yk_instruction type = yk_spirv_definition(module, type_id);
    const yk_measure measure = yk_measure_of(module, table, type_id);
    uint32_t stride = 0;
    if (type.opcode == SpvOpTypePointer) /* It alone may be defined later. */
        return padded(sizeof(uint64_t), sizeof(uint64_t));
    if (type.opcode != SpvOpTypeMatrix ||
        !yk_spirv_decoration(module, id, member, SpvDecorationMatrixStride, &stride))
        return measure;
    const bool by_rows = yk_spirv_decoration(module, id, member, SpvDecorationRowMajor, NULL);
    const yk_instruction counted = by_rows ? yk_spirv_definition(module, yk_word(type, 2)) : type;
    const uint32_t size = saturate((uint64_t)stride * yk_word(counted, 3));
    return (yk_measure){size, size, measure.alignment};
}

static yk_measure measure_structure(const yk_spirv *module, const yk_measure *table,
                                    yk_instruction type) {
    const uint32_t id = yk_word(type, 1);
    const bool packed = yk_spirv_decoration(module, id, YK_SPIRV_WHOLE, SpvDecorationCPacked, NULL);
    uint32_t end = 0;
    uint32_t alignment = 1;
    for (uint32_t i = 0; i + 2 < type.length; i++) {
        const yk_measure member = yk_measure_member(module, table, type, i);
        uint32_t offset = packed ? end : round_up(end, member.alignment);
        const bool placed = yk_spirv_decoration(module, id, i, SpvDecorationOffset, &offset);
        end = YK_MAX(end, saturate((uint64_t)offset + (placed ? member.extent : member.size)));
        alignment = packed ? 1 : YK_MAX(alignment, member.alignment);
    }
    return padded(end, alignment);
}

static yk_measure measure_array(const yk_spirv *module, const yk_measure *table,
                                yk_instruction type) {
    const yk_measure element = yk_measure_of(module, table, yk_word(type, 2));
    uint32_t stride = element.size;
    yk_spirv_decoration(module, yk_word(type, 1), YK_SPIRV_WHOLE, SpvDecorationArrayStride,
                        &stride);
    const uint32_t length = yk_measure_of(module, table, yk_word(type, 3)).size;
    const uint32_t size = saturate((uint64_t)stride * length);
    return (yk_measure){size, size, element.alignment};
}

/* The operations by which the length of an array follows from a group's size. */
static uint32_t evaluate(const yk_spirv *module, const yk_measure *table, yk_instruction constant) {
    const uint64_t left = yk_measure_of(module, table, yk_word(constant, 4)).size;
    const uint64_t right = yk_measure_of(module, table, yk_word(constant, 5)).size;
    switch (yk_word(constant, 3)) {
    case SpvOpCompositeExtract: {
        const yk_instruction whole = yk_spirv_definition(module, yk_word(constant, 4));
        return yk_measure_of(module, table, yk_word(whole, 3 + yk_word(constant, 5))).size;
    }
    case SpvOpIAdd:
        return saturate(left + right);
    case SpvOpISub:
        return left > right ? saturate(left - right) : 0;
    case SpvOpIMul:
        return saturate(left * right);
    case SpvOpSDiv:
    case SpvOpUDiv:
        return right ? saturate(left / right) : 0;
    default:
        return 0;
    }
}

static yk_measure measure_instruction(const yk_spirv *module, const yk_measure *table,
                                      yk_instruction instruction) {
    const yk_measure part = yk_measure_of(module, table, yk_word(instruction, 2));
    const uint64_t count = yk_word(instruction, 3);
    switch (instruction.opcode) {
    case SpvOpTypeBool:
        return padded(sizeof(uint32_t), sizeof(uint32_t));
    case SpvOpTypeInt:
    case SpvOpTypeFloat:
        return padded(yk_word(instruction, 2) / 8, yk_word(instruction, 2) / 8);
    case SpvOpTypePointer:
        return padded(sizeof(uint64_t), sizeof(uint64_t));
    case SpvOpTypeVector:
        return padded(part.size * count, saturate(part.size * (count == 3 ? 4 : count)));
    case SpvOpTypeMatrix:
        return padded(part.size * count, part.alignment);
    case SpvOpTypeArray:
        return measure_array(module, table, instruction);
    case SpvOpTypeStruct:
        return measure_structure(module, table, instruction);
    case SpvOpConstant:
    case SpvOpSpecConstant:
        return (yk_measure){.size = yk_word(instruction, 4) ? UINT32_MAX : yk_word(instruction, 3)};
    case SpvOpSpecConstantOp:
        return (yk_measure){.size = evaluate(module, table, instruction)};
    default:
        return (yk_measure){0};
    }
}

yoke_status yk_spirv_measure(const yk_spirv *module, const yk_specialization *given, size_t count,
                             yk_measure **table) {
    yk_measure *measures = calloc(module->bound, sizeof *measures);
    *table = measures;
    if (!measures)
        return yk_out_of_memory();
    for (yk_instruction at = yk_spirv_first(module); at.length && at.opcode != SpvOpFunction;
         at = yk_spirv_next(module, at)) {
        const uint32_t id = yk_spirv_result(at);
        uint32_t special = 0;
        if (!id)
            continue;
        measures[id] = measure_instruction(module, measures, at);
        if (!yk_spirv_decoration(module, id, YK_SPIRV_WHOLE, SpvDecorationSpecId, &special))
            continue;
        for (size_t i = 0; i < count; i++)
            if (given[i].id == special)
                measures[id].size = given[i].value;
    }
    return YOKE_SUCCESS;
}

static yoke_type scalar_type(yk_instruction type, bool is_signed) {
    static const struct {
        SpvOp opcode;
        uint32_t bits;
        yoke_type types[2];
    } scalars[] = {
        {SpvOpTypeInt, 8, {YOKE_TYPE_UCHAR, YOKE_TYPE_CHAR}},
        {SpvOpTypeInt, 16, {YOKE_TYPE_USHORT, YOKE_TYPE_SHORT}},
        {SpvOpTypeInt, 32, {YOKE_TYPE_UINT, YOKE_TYPE_INT}},
        {SpvOpTypeInt, 64, {YOKE_TYPE_ULONG, YOKE_TYPE_LONG}},
        {SpvOpTypeFloat, 32, {YOKE_TYPE_FLOAT, YOKE_TYPE_FLOAT}},
        {SpvOpTypeFloat, 64, {YOKE_TYPE_DOUBLE, YOKE_TYPE_DOUBLE}},
    };
    for (size_t i = 0; i < YK_COUNT(scalars); i++)
        if (scalars[i].opcode == type.opcode && scalars[i].bits == yk_word(type, 2))
            return scalars[i].types[is_signed];
    return YOKE_TYPE_OTHER;
}

yk_parameter yk_spirv_value_parameter(yk_instruction type, yk_measure measure, bool is_signed) {
    return (yk_parameter){.kind = YK_PARAMETER_VALUE,
                          .type = scalar_type(type, is_signed),
                          .size = measure.size,
                          .alignment = measure.alignment};
}
