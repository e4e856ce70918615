#include "core/forms/joint.h"

#include "core/base/error.h"

enum { POINTER_SIZE = 8, MOST_ROWS = 1024 };

static uint32_t align_up(uint32_t size, uint32_t alignment) {
    return (size + alignment - 1) / alignment * alignment;
}

static uint32_t size_of(const yk_parameter *parameter) {
    return parameter->kind == YK_PARAMETER_VALUE ? parameter->size : POINTER_SIZE;
}

static uint32_t alignment_of(const yk_parameter *parameter) {
    return parameter->kind == YK_PARAMETER_VALUE ? YK_MAX(parameter->alignment, 1U) : POINTER_SIZE;
}

static uint32_t place(yk_merge_table *table, uint32_t size, uint32_t alignment) {
    const uint32_t at = align_up(table->row_size, alignment);
    table->row_size = at + size;
    table->alignment = YK_MAX(table->alignment, alignment);
    return at;
}

yk_merge_table yk_merge_table_of(const yk_signature *part, const yk_joint *joint) {
    yk_merge_table table = {.alignment = sizeof(uint32_t)};
    if (joint->has_offsets)
        table.offsets = place(&table, joint->dimensions * sizeof(uint64_t), sizeof(uint64_t));
    uint32_t others = 0;
    for (size_t i = 0; i < part->parameter_count; i++) {
        const yk_parameter *parameter = &part->parameters[i];
        if (yk_joint_varies(joint, i))
            table.values[i] = place(&table, size_of(parameter), alignment_of(parameter));
        else
            others = align_up(others, alignment_of(parameter)) + size_of(parameter);
    }
    if (joint->counts_vary)
        table.counts = place(&table, joint->dimensions * sizeof(uint32_t), sizeof(uint32_t));
    table.row_size = align_up(table.row_size, table.alignment);
    table.first_row = table.alignment;
    const uint32_t taken = align_up(others, table.alignment) + table.first_row;
    const uint32_t room = taken < YOKE_MAX_VALUE_BYTES ? YOKE_MAX_VALUE_BYTES - taken : 0;
    const uint32_t rows = YK_MIN(room / YK_MAX(table.row_size, 1U), (uint32_t)MOST_ROWS);
    table.capacity = rows < 2 || part->parameter_count >= YOKE_MAX_ARGUMENTS ? 0 : rows;
    table.size = table.first_row + table.capacity * table.row_size;
    return table;
}

void yk_merge_describe(const yk_launch *const *launches, size_t count, yk_joint *joint) {
    joint->dimensions = launches[0]->dimensions;
    joint->counts_vary = joint->has_offsets = false;
    for (size_t i = 0; i < count; i++) {
        for (unsigned d = 0; d < 3; d++) {
            joint->counts_vary |= launches[i]->count[d] != launches[0]->count[d];
            joint->has_offsets |= launches[i]->offset[d] != 0;
        }
    }
}

static size_t largest_count(const yk_launch *const *launches, size_t count, unsigned axis) {
    size_t largest = 1;
    for (size_t i = 0; i < count; i++)
        largest = YK_MAX(largest, launches[i]->count[axis]);
    return largest;
}

void yk_merge_range(const yk_joint *joint, const yk_launch *const *launches, size_t count,
                    yk_launch *merged) {
    const unsigned axis = yk_merge_axis(joint);
    merged->dimensions = axis + 1;
    for (unsigned d = 0; d < 3; d++) {
        merged->count[d] = largest_count(launches, count, d) * (d == axis ? count : 1);
        merged->global[d] = merged->count[d];
        merged->first[d] = merged->offset[d] = 0;
        merged->group[d] = launches[0]->group[d];
    }
}

static void fill_row(const yk_merge_table *table, const yk_joint *joint, const yk_launch *launch,
                     char *row) {
    for (size_t d = 0; d < joint->dimensions; d++) {
        const uint32_t count = (uint32_t)launch->count[d];
        const uint64_t offset = launch->offset[d];
        if (joint->counts_vary)
            memcpy(row + table->counts + d * sizeof count, &count, sizeof count);
        if (joint->has_offsets)
            memcpy(row + table->offsets + d * sizeof offset, &offset, sizeof offset);
    }
    for (uint64_t left = joint->varying; left; left &= left - 1) {
        const int i = __builtin_ctzll(left);
        const yk_value *value = &launch->values[i];
        if (value->kind == YK_VALUE_BYTES) {
            memcpy(row + table->values[i], value->bytes, value->size);
        } else {
            const uint64_t address = (uintptr_t)value->memory.address + value->memory.offset;
            memcpy(row + table->values[i], &address, sizeof address);
        }
    }
}

void yk_merge_fill(const yk_signature *part, const yk_joint *joint,
                   const yk_launch *const *launches, size_t count, void *table) {
    const yk_merge_table shape = yk_merge_table_of(part, joint);
    const uint32_t side = (uint32_t)largest_count(launches, count, yk_merge_axis(joint));
    memset(table, 0, shape.size);
    memcpy(table, &side, sizeof side);
    for (size_t i = 0; i < count; i++)
        fill_row(&shape, joint, launches[i], (char *)table + shape.first_row + i * shape.row_size);
}
