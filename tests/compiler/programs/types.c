/* Random types, their first values, and the code that hashes them. */
#include "generator.h"

const char *const space_names[CONSTANT + 1] = {"private", "local", "global", "constant"};

static const char *const scalar_names[] = {"char", "uchar", "short", "ushort", "int",
                                           "uint", "long",  "ulong", "float",  "double"};
static const unsigned scalar_bytes[] = {1, 1, 2, 2, 4, 4, 8, 8, 4, 8};

const type *number_type(generator *g, scalar lane, unsigned count) {
    type *made = allocate(g, sizeof *made);
    *made = (type){NUMBER, scalar_names[lane], lane, count,
                   .bytes = scalar_bytes[lane] * (count == 3 ? 4 : count)};
    if (count > 1)
        made->name = text_of(g, "%s%u", made->name, count);
    return made;
}

const type *any_number_type(generator *g) {
    static const unsigned counts[] = {1, 1, 1, 1, 1, 1, 1, 1, 1, 2, 2, 3, 4, 4, 8, 16};
    const scalar lane = (scalar)below(g, DOUBLE + 1);
    const unsigned count = counts[below(g, sizeof counts / sizeof *counts)];
    return number_type(g, lane, count * scalar_bytes[lane] > 32 ? 2 : count);
}

static const type *new_array(generator *g, const type *element, unsigned count) {
    type *made = allocate(g, sizeof *made);
    *made = (type){ARRAY, text_of(g, "T%u", g->type_count++), .count = count, .members = {element},
                   .bytes = count * element->bytes};
    put_line(g, "typedef %s %s[%u];", element->name, made->name, count);
    return made;
}

const type *any_type(generator *g, unsigned record_count) {
    const type *element =
        record_count && !below(g, 3) ? g->records[below(g, record_count)] : any_number_type(g);
    const unsigned count = 2 + below(g, 6);
    return !below(g, 3) && count * element->bytes <= 128 ? new_array(g, element, count) : element;
}

/* Sixteen bytes of integers, without padding, so that whatever another member wrote is a value. */
static const type *union_member(generator *g) {
    const scalar lane = (scalar)below(g, ULONG + 1);
    const unsigned count = 16 / scalar_bytes[lane];
    return below(g, 3) ? new_array(g, number_type(g, lane, 1), count) : number_type(g, lane, count);
}

const type *new_record(generator *g, unsigned record_count) {
    enum { MOST_ALIGNMENT = 32 };
    type *made = allocate(g, sizeof *made);
    made->kind = below(g, 3) ? STRUCT : UNION;
    for (unsigned wanted = 2 + below(g, MOST_MEMBERS - 1); made->count < wanted;) {
        const type *member = made->kind == UNION ? union_member(g) : any_type(g, record_count);
        const unsigned room =
            (member->bytes + MOST_ALIGNMENT - 1) / MOST_ALIGNMENT * MOST_ALIGNMENT;
        if (made->bytes + room > MOST_TYPE_BYTES && made->count)
            break;
        made->members[made->count++] = member;
        made->bytes = made->kind == UNION ? 16 : made->bytes + room;
    }
    made->name = text_of(g, "T%u", g->type_count++);
    fprintf(g->out, "typedef %s {", made->kind == UNION ? "union" : "struct");
    for (unsigned i = 0; i < made->count; i++)
        fprintf(g->out, " %s m%u;", made->members[i]->name, i);
    put_line(g, " } %s;", made->name);
    return made;
}

const char *initial_value(generator *g, const type *of) {
    if (of->kind == NUMBER && of->count == 1)
        return literal(g, of->lane);
    const char *list = "";
    /* What a list leaves out is 0. */
    const unsigned count = of->kind == UNION    ? 1
                           : of->kind == NUMBER ? of->count
                                                : of->count - (of->count > 1 && !below(g, 4));
    for (unsigned i = 0; i < count; i++) {
        const char *item = of->kind == NUMBER
                               ? literal(g, of->lane)
                               : initial_value(g, of->members[of->kind == STRUCT ? i : 0]);
        list = text_of(g, "%s%s%s", list, i ? ", " : "", item);
    }
    return of->kind == NUMBER ? text_of(g, "(%s)(%s)", of->name, list) : text_of(g, "{%s}", list);
}

void put_hashing(generator *g, const char *text, const type *of) {
    if (of->kind == NUMBER) {
        for (unsigned i = 0; i < of->count; i++) {
            const char *lane = of->count == 1 ? text : text_of(g, "%s.s%x", text, i);
            put_line(g, "HASH(%s(%s));",
                     of->lane == FLOAT    ? "as_uint"
                     : of->lane == DOUBLE ? "as_ulong"
                                          : "",
                     lane);
        }
    } else if (of->kind == ARRAY) {
        const char *index = text_of(g, "at%zu", strlen(text));
        put_line(g, "for (int %s = 0; %s < %u; %s++) {", index, index, of->count, index);
        put_hashing(g, text_of(g, "%s[%s]", text, index), of->members[0]);
        put_line(g, "}");
    } else {
        for (unsigned i = 0; i < (of->kind == UNION ? 1 : of->count); i++)
            put_hashing(g, text_of(g, "%s.m%u", text, i), of->members[i]);
    }
}
