/* Facts as fields of a record (core/program/record.h). */
#include "core/base/error.h"
#include "core/facts/facts.h"
#include "core/program/record.h"

#include <stdlib.h>
#include <string.h>

/* The least bytes of each, which bound what a count can make us allocate. */
enum { EXPRESSION_BYTES = 24, ACCESS_BYTES = 56, PLACE_BYTES = 8 };

void yk_facts_write(yk_writer *writer, const yk_facts *facts) {
    yk_write_integer(writer, facts != NULL);
    if (!facts)
        return;
    yk_write_integer(writer, facts->expression_count);
    for (size_t at = 0; at < facts->expression_count; at++) {
        const yk_expression *expression = &facts->expressions[at];
        const unsigned count = yk_operand_count(expression->op);
        yk_write_integer(writer, expression->op);
        yk_write_integer(writer, expression->bits);
        if (!count)
            yk_write_integer(writer, expression->value);
        for (unsigned i = 0; i < count; i++)
            yk_write_integer(writer, expression->operands[i]);
    }
    yk_write_integer(writer, facts->access_count);
    for (size_t i = 0; i < facts->access_count; i++) {
        const yk_kernel_access *access = &facts->accesses[i];
        const uint64_t fields[] = {access->parameter, access->reads, access->writes,
                                   access->offset,    access->size,  access->condition,
                                   access->line};
        for (size_t field = 0; field < YK_COUNT(fields); field++)
            yk_write_integer(writer, fields[field]);
    }
    yk_write_integer(writer, facts->place_count);
    for (size_t i = 0; i < facts->place_count; i++)
        yk_write_text(writer, facts->places[i]);
    for (size_t i = 0; i < YK_EFFECT_COUNT; i++)
        yk_write_integer(writer, facts->effects[i]);
    yk_write_integer(writer, facts->ignores_range);
}

static uint32_t read_index(yk_reader *reader) {
    return (uint32_t)yk_read_integer(reader, UINT32_MAX);
}

static yoke_status read_expressions(yk_reader *reader, yk_facts *facts) {
    facts->expression_count = yk_read_integer(reader, reader->left / EXPRESSION_BYTES);
    facts->expressions = calloc(facts->expression_count + 1, sizeof(yk_expression));
    if (!facts->expressions)
        return yk_out_of_memory();
    for (size_t at = 0; at < facts->expression_count; at++) {
        yk_expression *expression = &facts->expressions[at];
        expression->op = (yk_operator)yk_read_integer(reader, YK_OPERATOR_COUNT - 1);
        expression->bits = (unsigned)yk_read_integer(reader, 64);
        const unsigned count = yk_operand_count(expression->op);
        if (!count)
            expression->value = yk_read_integer(reader, UINT64_MAX);
        for (unsigned i = 0; i < count; i++)
            expression->operands[i] = read_index(reader);
    }
    return YOKE_SUCCESS;
}

static yoke_status read_accesses(yk_reader *reader, yk_facts *facts) {
    facts->access_count = yk_read_integer(reader, reader->left / ACCESS_BYTES);
    facts->accesses = calloc(facts->access_count + 1, sizeof(yk_kernel_access));
    if (!facts->accesses)
        return yk_out_of_memory();
    for (size_t i = 0; i < facts->access_count; i++) {
        yk_kernel_access *access = &facts->accesses[i];
        access->parameter = read_index(reader);
        access->reads = yk_read_integer(reader, true);
        access->writes = yk_read_integer(reader, true);
        access->offset = read_index(reader);
        access->size = read_index(reader);
        access->condition = read_index(reader);
        access->line = read_index(reader);
    }
    return YOKE_SUCCESS;
}

static yoke_status read_places(yk_reader *reader, yk_facts *facts) {
    facts->place_count = yk_read_integer(reader, reader->left / PLACE_BYTES);
    facts->places = calloc(facts->place_count + 1, sizeof(char *));
    if (!facts->places)
        return yk_out_of_memory();
    for (size_t i = 0; i < facts->place_count; i++) {
        const char *text = yk_read_text(reader);
        facts->places[i] = strdup(text ? text : "");
        if (!facts->places[i])
            return yk_out_of_memory();
    }
    for (size_t i = 0; i < YK_EFFECT_COUNT; i++)
        facts->effects[i] = read_index(reader);
    facts->ignores_range = yk_read_integer(reader, true);
    return YOKE_SUCCESS;
}

static yoke_status read_all(yk_reader *reader, size_t parameter_count, yk_facts *facts) {
    YK_TRY(read_expressions(reader, facts));
    YK_TRY(read_accesses(reader, facts));
    YK_TRY(read_places(reader, facts));
    if (reader->malformed)
        return yoke_fail(YOKE_ERROR_FORMAT, "the facts of a kernel are malformed");
    return yk_facts_complete(facts, parameter_count);
}

yoke_status yk_facts_read(yk_reader *reader, size_t parameter_count, yk_facts **facts) {
    *facts = NULL;
    if (!yk_read_integer(reader, true))
        return YOKE_SUCCESS;
    yk_facts *found = calloc(1, sizeof *found);
    if (!found)
        return yk_out_of_memory();
    const yoke_status status = read_all(reader, parameter_count, found);
    if (status)
        yk_facts_destroy(found);
    else
        *facts = found;
    return status;
}

yoke_status yk_facts_copy(const yk_facts *facts, size_t parameter_count, yk_facts **copy) {
    *copy = NULL;
    yk_writer writer = {0};
    yk_facts_write(&writer, facts);
    yk_reader reader = {writer.bytes, writer.size, false};
    const yoke_status status =
        writer.status ? writer.status : yk_facts_read(&reader, parameter_count, copy);
    free(writer.bytes);
    return status;
}
