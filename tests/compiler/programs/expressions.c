/* Random places and values. Signed arithmetic goes through unsigned types, and reals stay small
 * multiples of 1/16, so that nothing overflows and nothing is subnormal. Each random draw has a
 * statement of its own, since C may evaluate arguments in any order. */
#include "generator.h"

#include <inttypes.h>

static const char *scalar_value(generator *g, scalar lane, unsigned depth) {
    return any_value(g, number_type(g, lane, 1), depth);
}

static const char *any_index(generator *g, unsigned count, unsigned depth) {
    if (!depth || below(g, 2))
        return text_of(g, "%u", below(g, count));
    return text_of(g, "%s %% %u", scalar_value(g, UINT, depth - 1), count);
}

static place any_lanes(generator *g, place whole) {
    const type *of = whole.type;
    const bool half = of->count != 3 && !below(g, 3);
    const char *name =
        half ? ONE_OF(g, "lo", "hi", "even", "odd") : text_of(g, "s%x", below(g, of->count));
    return (place){text_of(g, "%s.%s", whole.text, name),
                   number_type(g, of->lane, half ? of->count / 2 : 1), whole.space, false};
}

place any_part(generator *g, place whole, const type *wanted, unsigned depth) {
    const type *of = whole.type;
    if (wanted && same_type(of, wanted))
        return whole;
    if (of->kind == NUMBER)
        return of->count > 1 && below(g, 2) ? any_lanes(g, whole) : whole;
    const unsigned member = of->kind == ARRAY ? 0 : below(g, of->count);
    whole.text = of->kind == ARRAY
                     ? text_of(g, "%s[%s]", whole.text, any_index(g, of->count, depth))
                     : text_of(g, "%s.m%u", whole.text, member);
    whole.type = of->members[member];
    whole.addressable &= of->kind != UNION;
    return any_part(g, whole, wanted, depth);
}

place any_place(generator *g, bool writable, const type *wanted, unsigned depth) {
    place whole = g->places[below(g, g->place_count)];
    while (writable && whole.space == CONSTANT)
        whole = g->places[below(g, g->place_count)];
    return any_part(g, whole, wanted, depth);
}

bool find_target(generator *g, const type *wanted, space in, place *found) {
    for (int tries = 0; tries < 40; tries++) {
        *found = any_place(g, false, wanted, 1);
        if (found->addressable && found->space == in && same_type(found->type, wanted))
            return true;
    }
    return false;
}

const char *literal(generator *g, scalar lane) {
    static const uint64_t edges[] = {0,          1,          2,         UINT64_MAX,
                                     0x7F,       0x80,       0x7FFF,    0x8000,
                                     0x7FFFFFFF, 0x80000000, INT64_MAX, UINT64_C(1) << 63};
    const char *name = number_type(g, lane, 1)->name;
    if (lane >= FLOAT)
        return text_of(g, "(%s)(%d * 0.0625f)", name, (int)below(g, 4001) - 2000);
    const uint64_t bits =
        below(g, 3) ? test_random(&g->state) : edges[below(g, sizeof edges / sizeof *edges)];
    return text_of(g, "(%s)%#" PRIx64 "ul", name, below(g, 4) ? bits : bits % 40);
}

static const char *tamed(generator *g, const type *of, const char *value) {
    return of->lane >= FLOAT ? text_of(g, "TAME(%s, %s)", of->name, value) : value;
}

/* Any number as one of this type. */
static const char *converted(generator *g, const char *value, const type *from, const type *to) {
    if (from->count != to->count && from->count > 1) {
        value = text_of(g, "(%s).s%x", value, below(g, from->count));
        from = number_type(g, from->lane, 1);
    }
    const type *lanes = number_type(g, to->lane, from->count);
    if (from->lane >= FLOAT && to->lane < FLOAT)
        value = text_of(g, "convert_%s(%s)", number_type(g, INT, from->count)->name, value);
    if (from->lane < FLOAT && to->lane >= FLOAT)
        value = text_of(g, "convert_%s(%s)", number_type(g, SHORT, from->count)->name, value);
    const char *saturated = to->lane < FLOAT && !below(g, 8) ? "_sat" : "";
    value = text_of(g, "(%s)(convert_%s%s(%s))", to->name, lanes->name, saturated, value);
    return from->lane < FLOAT ? tamed(g, to, value) : value;
}

static const char *leaf(generator *g, const type *of, unsigned depth) {
    const unsigned choice = below(g, 10);
    if (choice == 0)
        return text_of(g, "(%s)(%s)", of->name, literal(g, of->lane));
    if (choice == 1)
        return converted(g, ONE_OF(g, "id", "i0", "i1", "(id / 8u)", "(uint)in[id]"),
                         number_type(g, UINT, 1), of);
    if (choice == 2 && of->count > 1) {
        const char *load = text_of(g, "vload%u(id %% 7u, in + %u)", of->count, below(g, 200));
        return converted(g, load, number_type(g, UCHAR, of->count), of);
    }
    const place from = any_place(g, false, of, depth);
    return converted(g, from.text, from.type, of);
}

static const char *integer_operation(generator *g, const type *of, const char *x, const char *y) {
    const scalar wrapping = of->count == 1 && of->lane < INT ? UINT : of->lane | 1;
    const char *wide = number_type(g, wrapping, of->count)->name;
    const char *name = of->name;
    switch (below(g, 8)) {
    case 0:
        return text_of(g, "(%s)(%s %s %s)", name, x, ONE_OF(g, "&", "|", "^", "& ~", ">>"), y);
    case 1: /* The divisor is odd, and not -1. */
        return text_of(g, "(%s)(%s %s (%s)(%s & (%s)~2 | (%s)1))", name, x, ONE_OF(g, "/", "%"),
                       name, y, name, name);
    case 2:
        return text_of(g, "convert_%s(%s(%s, %s))", name,
                       ONE_OF(g, "min", "max", "rotate", "add_sat", "sub_sat", "hadd", "mul_hi"), x,
                       y);
    case 3:
        return text_of(g, "convert_%s(%s((%s)(%s ^ %s)))", name, ONE_OF(g, "popcount", "clz", "~"),
                       name, x, y);
    default:
        return text_of(g, "convert_%s(convert_%s(%s) %s convert_%s(%s))", name, wide, x,
                       ONE_OF(g, "+", "+", "-", "*", "<<"), wide, y);
    }
}

static const char *real_operation(generator *g, const type *of, const char *x, const char *y) {
    switch (below(g, 4)) {
    case 0:
        return text_of(g, "%s(%s, %s)", ONE_OF(g, "fmin", "fmax"), x, y);
    case 1:
        return tamed(
            g, of,
            text_of(g, "%s(%s - %s)", ONE_OF(g, "floor", "ceil", "trunc", "fabs", "-"), x, y));
    default:
        return tamed(g, of, text_of(g, "%s %s %s", x, ONE_OF(g, "+", "-", "*"), y));
    }
}

static const char *comparison(generator *g, const type *of, unsigned depth) {
    const char *x = any_value(g, of, depth);
    const char *y = any_value(g, of, depth);
    return text_of(g, "(%s %s %s)", x, ONE_OF(g, "<", "<=", ">", ">=", "==", "!="), y);
}

const char *any_value(generator *g, const type *of, unsigned depth) {
    const unsigned choice = depth ? below(g, 10) : 0;
    if (choice < 3)
        return leaf(g, of, depth);
    if (choice == 3) {
        const type *other = any_number_type(g);
        return converted(g, any_value(g, other, depth - 1), other, of);
    }
    const char *x = any_value(g, of, depth - 1);
    const char *y = any_value(g, of, depth - 1);
    if (choice == 4)
        return text_of(g, "(%s)(%s ? %s : %s)", of->name, comparison(g, of, 0), x, y);
    return of->lane >= FLOAT ? real_operation(g, of, x, y) : integer_operation(g, of, x, y);
}

const char *any_condition(generator *g) {
    const unsigned choice = below(g, 6);
    if (choice < 2)
        return text_of(g, "((%s + id) %% 3u == 0u)", scalar_value(g, UINT, 1));
    const type *of = any_number_type(g);
    const char *first = comparison(g, of, 1);
    if (of->count > 1)
        first = text_of(g, "%s%s", ONE_OF(g, "any", "all"), first);
    if (choice < 5)
        return text_of(g, "(%s)", first);
    const char *second = any_condition(g);
    return text_of(g, "(%s %s %s)", first, ONE_OF(g, "&&", "||"), second);
}
