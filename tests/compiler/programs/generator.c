/* A program's outline: its types, its tables, its helpers and its kernel. */
#include "generator.h"

#include <stdlib.h>

static const char prelude[] = {
#include "prelude.cl.inc"
};

enum { VARIABLES = 5, POINTERS = 3, HELPER_STATEMENTS = 10, KERNEL_STATEMENTS = 45 };

void *allocate(generator *g, size_t size) {
    g->allocations = realloc(g->allocations, (g->allocation_count + 1) * sizeof(void *));
    assert_non_null(g->allocations);
    void *made = g->allocations[g->allocation_count++] = calloc(1, size);
    assert_non_null(made);
    return made;
}

const char *text_of(generator *g, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    char *text = allocate(g, size);
    va_start(arguments, format);
    vsnprintf(text, size, format, arguments);
    va_end(arguments);
    return text;
}

void put_line(generator *g, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vfprintf(g->out, format, arguments);
    va_end(arguments);
    fputc('\n', g->out);
}

static void add_place(generator *g, const char *text, const type *of, space in) {
    g->places[g->place_count++] = (place){text, of, in, true};
}

/* Every second one is in an array, so that it is kept in memory. */
static void put_pointers(generator *g) {
    for (unsigned i = 0; i < POINTERS; i++) {
        const type *record = g->records[below(g, MOST_RECORDS)];
        const place target = any_place(g, false, below(g, 2) ? record : NULL, 0);
        if (!target.addressable)
            continue;
        const char *kind = text_of(g, "%s %s", space_names[target.space], target.type->name);
        if (i % 2)
            put_line(g, "%s *p%u[2] = {&%s, &%s};", kind, i, target.text, target.text);
        else
            put_line(g, "%s *p%u = &%s;", kind, i, target.text);
        add_place(g, text_of(g, i % 2 ? "(*p%u[i0 %% 2u])" : "(*p%u)", i), target.type,
                  target.space);
    }
}

/* All variables come first, so that a goto skips none and a pointer outlives none. */
static void put_body(generator *g, unsigned statement_count) {
    put_line(
        g,
        "ulong hash = id;\nint fuel = 12;\nuint i0 = 0, i1 = 0, i2 = 0, u0 = 0, u1 = 0, u2 = 0;");
    for (unsigned i = 0; i < VARIABLES; i++) {
        const type *of = any_type(g, MOST_RECORDS);
        put_line(g, "%s v%u = %s;", of->name, i, initial_value(g, of));
        add_place(g, text_of(g, "v%u", i), of, PRIVATE);
    }
    const unsigned own_count = g->place_count;
    for (unsigned i = 0; i < MOST_HELPERS; i++)
        add_place(g, text_of(g, "table%u", i), g->records[i], CONSTANT);
    put_pointers(g);
    g->statements_left = statement_count;
    g->calls_left = g->result ? 1 : 3;
    put_statements(g, (context){.uniform = g->groups && !g->result}, statement_count);
    put_line(g, "end:;");
    for (unsigned i = 0; i < own_count; i++)
        put_hashing(g, g->places[i].text, g->places[i].type);
}

static void put_helper(generator *g) {
    helper *made = &g->helpers[g->helper_count];
    made->value = g->records[g->helper_count];
    made->result = below(g, 2) ? g->records[below(g, MOST_RECORDS)] : any_number_type(g);
    made->space = (space)below(g, CONSTANT);
    made->target = made->space == PRIVATE ? g->records[0] : g->records[MOST_RECORDS - 1];
    put_line(
        g,
        "\n%s helper%u(global const uchar *in, uint id, ulong *total, %s value, %s %s *target) {",
        made->result->name, g->helper_count, made->value->name, space_names[made->space],
        made->target->name);
    put_line(g, "%s result = %s;", made->result->name, initial_value(g, made->result));
    g->place_count = 0;
    g->result = made->result;
    add_place(g, "result", made->result, PRIVATE);
    add_place(g, "value", made->value, PRIVATE);
    add_place(g, "target[0]", made->target, made->space);
    put_body(g, HELPER_STATEMENTS);
    put_line(g, "*total += hash;\nreturn result;\n}");
    g->helper_count++;
}

static void put_group_variables(generator *g, const type *slot) {
    put_line(g, "local %s shared[%d];\nlocal int tallies[6];", slot->name, GROUP_ITEMS);
    put_line(g, "const uint lid = get_local_id(1) * get_local_size(0) + get_local_id(0);");
    put_line(g, "const uint group = get_group_id(0), id = group * %d + lid;", GROUP_ITEMS);
    put_line(g, "{ %s first = %s; shared[lid] = first; }", slot->name, initial_value(g, slot));
    put_line(
        g, "sized[lid] = x * 77u;\nif (lid < 6)\ntallies[lid] = 0;\nbarrier(CLK_LOCAL_MEM_FENCE);");
    add_place(g, "shared[lid]", slot, LOCAL);
    add_place(g, "sized[lid]", number_type(g, USHORT, 1), LOCAL);
}

static void put_kernel(generator *g) {
    const type *slot = g->records[MOST_RECORDS - 1];
    g->place_count = 0;
    g->result = NULL;
    put_line(g, "\nkernel void run(global const uchar *in, global long *out%s) {",
             g->groups ? ", local ushort *sized" : "");
    put_line(g, "const uint x = get_global_id(0) - get_global_offset(0);");
    if (g->groups)
        put_group_variables(g, slot);
    else
        put_line(g, "const uint id = get_global_id(1) * get_global_size(0) + x;");
    put_line(g, "global int *counters = (global int *)(out + %d);", ITEMS);
    put_line(g, "global %s *slots = (global %s *)(out + 128);", slot->name, slot->name);
    put_line(g, "%s own = table0;", g->records[0]->name);
    add_place(g, "slots[id]", slot, GLOBAL);
    add_place(g, "own", g->records[0], PRIVATE);
    put_body(g, KERNEL_STATEMENTS);
    if (g->groups)
        put_line(g, "barrier(CLK_LOCAL_MEM_FENCE);\nHASH(tallies[lid %% 6]);");
    put_line(g, "out[id] = hash;\n}");
}

char *generate_program(uint64_t seed) {
    char *text = NULL;
    size_t size = 0;
    generator *g = &(generator){seed, open_memstream(&text, &size), .groups = seed % 2,
                                .generic = seed % 3 == 0};
    assert_non_null(g->out);
    fputs(prelude, g->out);
    for (unsigned i = 0; i < MOST_RECORDS; i++)
        g->records[i] = new_record(g, i);
    for (unsigned i = 0; i < MOST_HELPERS; i++)
        put_line(g, "constant %s table%u = %s;", g->records[i]->name, i,
                 initial_value(g, g->records[i]));
    while (g->helper_count < MOST_HELPERS)
        put_helper(g);
    put_kernel(g);
    assert_int_equal(fclose(g->out), 0);
    for (size_t i = 0; i < g->allocation_count; i++)
        free(g->allocations[i]);
    free(g->allocations);
    return text;
}
