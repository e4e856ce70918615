/* Random statements. Loops count to small bounds and every goto burns fuel, so all of them end. */
#include "generator.h"

enum { DEEPEST = 4 };

static const char *any_uint(generator *g) {
    return any_value(g, number_type(g, UINT, 1), 1);
}

/* The same for all of a group, since only uniform loops have set the counters named u. */
static const char *uniform_number(generator *g, unsigned limit) {
    return text_of(g, "(in[(%u + group + u0 + 3u * u1) %% %du] %% %uu)", below(g, IN_BYTES),
                   IN_BYTES, limit);
}

static const char *condition_for(generator *g, context where) {
    return where.uniform ? uniform_number(g, 3) : any_condition(g);
}

static void put_block(generator *g, context where) {
    where.depth++;
    put_statements(g, where, 1 + below(g, 3));
}

static void put_assignment(generator *g) {
    const place to = any_place(g, true, NULL, 1);
    const char *value = any_value(g, to.type, 2);
    if (to.type->lane < FLOAT && !below(g, 4))
        put_line(g, "%s %s= %s;", to.text, ONE_OF(g, "^", "|"), value);
    else
        put_line(g, "%s = %s;", to.text, value);
}

/* Through a variable, since the two might overlap. */
static void put_copy(generator *g) {
    const type *of = g->records[below(g, MOST_RECORDS)];
    const place to = any_place(g, true, of, 1);
    const place from = any_place(g, false, of, 1);
    if (same_type(to.type, from.type))
        put_line(g, "{ %s copy = %s; %s = copy; }", to.type->name, from.text, to.text);
}

static void put_byte_access(generator *g) {
    const place in = any_place(g, true, NULL, 1);
    if (!in.addressable || in.type->lane >= FLOAT || in.type->count == 3)
        return;
    const char *index = any_uint(g);
    put_line(g, "((%s uchar *)&%s)[%s %% %uu] ^= (uchar)%s;", space_names[in.space], in.text, index,
             in.type->bytes, any_uint(g));
}

static void put_pointing(generator *g) {
    const place through = g->places[below(g, g->place_count)];
    place first;
    place second;
    if (through.text[1] == '*' && find_target(g, through.type, through.space, &first) &&
        find_target(g, through.type, through.space, &second))
        put_line(g, "(%s = %s ? &%s : &%s;", through.text + 2, any_condition(g), first.text,
                 second.text);
}

static void put_generic_access(generator *g) {
    const place first = any_place(g, true, NULL, 1);
    place second;
    const space other = (space)((first.space + 1 + below(g, 2)) % CONSTANT);
    if (!g->generic || !first.addressable || first.type->lane >= FLOAT ||
        !find_target(g, first.type, other, &second))
        return;
    const char *condition = any_condition(g);
    put_line(g, "XOR_EITHER(%s, %s, %s, %s, %s);", first.type->name, condition, first.text,
             second.text, any_value(g, first.type, 1));
}

static void put_call(generator *g) {
    if (!g->helper_count || !g->calls_left)
        return;
    const unsigned index = below(g, g->helper_count);
    const helper *callee = &g->helpers[index];
    const place value = any_place(g, false, callee->value, 1);
    const place to = any_place(g, true, callee->result, 1);
    place target;
    if (!find_target(g, callee->target, callee->space, &target))
        return;
    g->calls_left--;
    const char *given =
        same_type(value.type, callee->value) ? value.text : text_of(g, "table%u", index);
    put_line(g, "{ %s got = helper%u(in, id, &hash, %s, &%s); %s }", callee->result->name, index,
             given, target.text,
             same_type(to.type, callee->result) ? text_of(g, "%s = got;", to.text) : "");
}

static void put_if(generator *g, context where) {
    put_line(g, "if (%s) {", condition_for(g, where));
    put_block(g, where);
    if (below(g, 2)) {
        put_line(g, "} else {");
        put_block(g, where);
    }
    put_line(g, "}");
}

static void put_loop(generator *g, context where) {
    const char *counter = text_of(g, "%c%u", where.uniform ? 'u' : 'i', where.loops++);
    const char *bound = !below(g, 3)    ? text_of(g, "%uu", 1 + below(g, 4))
                        : where.uniform ? uniform_number(g, 4)
                                        : text_of(g, "%s %% 5u", any_uint(g));
    const bool tests_first = below(g, 3);
    where.may_break = where.may_continue = true;
    if (tests_first)
        put_line(g, "for (%s = 0; %s < %s; %s++) {", counter, counter, bound, counter);
    else
        put_line(g, "%s = 0; do {", counter);
    put_block(g, where);
    if (tests_first)
        put_line(g, "}");
    else
        put_line(g, "} while (%s++, %s < %s);", counter, counter, bound);
}

static void put_switch(generator *g, context where) {
    const unsigned count = 2 + below(g, 3);
    const unsigned otherwise = below(g, count + 1);
    where.may_break = true;
    put_line(g, "switch (%s) {",
             where.uniform ? uniform_number(g, count + 1)
                           : text_of(g, "%s %% %uu", any_uint(g), count + 1));
    for (unsigned i = 0; i < count; i++) {
        put_line(g, "%s:;", i == otherwise ? "default" : text_of(g, "case %u", i));
        put_block(g, where);
        if (below(g, 3))
            put_line(g, "break;");
    }
    put_line(g, "}");
}

/* Statements with labels anywhere among them, and gotos to those, into loops too. */
static void put_tangle(generator *g, context where) {
    if (g->first_label < g->label_end)
        return;
    g->label_end += 2 + below(g, 3);
    where.depth++;
    put_statements(g, where, 5);
    while (g->next_label < g->label_end)
        put_line(g, "label%u:;", g->next_label++);
    g->first_label = g->label_end;
}

static void put_jump(generator *g, context where) {
    const char *condition = condition_for(g, where);
    const unsigned choice = below(g, 5);
    if (g->first_label < g->label_end)
        put_line(g, "if (%s && fuel-- > 0) goto label%u;", condition,
                 g->first_label + below(g, g->label_end - g->first_label));
    else if (choice < 2 && where.may_break)
        put_line(g, "if (%s) break;", condition);
    else if (choice < 4 && where.may_continue)
        put_line(g, "if (%s) continue;", condition);
    else if (choice == 4 && !g->groups && where.depth > 1)
        put_line(g, "if (%s) goto end;", condition);
    else if (choice == 4 && g->result)
        put_line(g, "if (%s) { *total += hash; return result; }", condition);
}

/* Between two barriers, nobody writes what another reads. */
static void put_exchange(generator *g) {
    const bool global = !below(g, 3);
    const char *fence = global ? "CLK_GLOBAL_MEM_FENCE" : "CLK_LOCAL_MEM_FENCE";
    const char *peer = text_of(g, "(lid + %uu) %% %du", 1 + below(g, GROUP_ITEMS - 1), GROUP_ITEMS);
    place from = {text_of(g, "shared[%s]", peer), g->records[MOST_RECORDS - 1], LOCAL, false};
    if (global)
        from.text = text_of(g, "slots[group * %du + %s]", GROUP_ITEMS, peer);
    else if (!below(g, 3))
        from = (place){text_of(g, "sized[%s]", peer), number_type(g, USHORT, 1), LOCAL, false};
    from = any_part(g, from, NULL, 0);
    put_line(g, "barrier(%s);", fence);
    put_hashing(g, from.text, from.type);
    put_line(g, "barrier(%s);", fence);
}

static void put_atomic(generator *g) {
    static const char *const operations[] = {"add", "xor", "max", "min", "or", "sub"};
    const unsigned which = below(g, sizeof operations / sizeof *operations);
    if (!g->result)
        put_line(g, "atomic_%s(%s + %u, as_int(%s));", operations[which],
                 g->groups && which % 3 ? "tallies" : "counters", which, any_uint(g));
}

static void put_statement(generator *g, context where) {
    static void (*const simple[])(generator *) = {
        put_assignment,     put_assignment,  put_assignment, put_assignment,
        put_copy,           put_byte_access, put_pointing,   put_pointing,
        put_generic_access, put_call,        put_call,       put_atomic};
    const unsigned choice = below(g, 16);
    if (where.uniform && choice < 4) {
        put_exchange(g);
        return;
    }
    if (where.uniform && below(g, 3) == 0) /* The work-items part, and meet again after this. */
        where = (context){where.depth, where.loops, .uniform = false};
    const bool nests = where.depth < DEEPEST;
    if (choice == 3 || choice == 4 || (choice == 5 && g->first_label < g->label_end))
        put_jump(g, where);
    else if (nests && (choice == 6 || choice == 7))
        put_if(g, where);
    else if (nests && (choice == 8 || choice == 9) && where.loops < MOST_LOOPS)
        put_loop(g, where);
    else if (nests && choice == 10)
        put_switch(g, where);
    else if (nests && choice == 11 && !where.uniform)
        put_tangle(g, where);
    else if (choice == 12)
        put_line(g, "HASH(%s);", any_uint(g));
    else
        simple[below(g, sizeof simple / sizeof *simple)](g);
}

void put_statements(generator *g, context where, unsigned count) {
    for (; count && g->statements_left; count--) {
        g->statements_left--;
        if (g->next_label < g->label_end && !below(g, 3))
            put_line(g, "label%u:;", g->next_label++);
        put_statement(g, where);
    }
    put_line(g, "HASH(%uu);", below(g, 1000));
}
