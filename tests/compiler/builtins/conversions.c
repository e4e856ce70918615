/* Every conversion, with every rounding and with saturation, gives the exact result. A long double
 * holds any value of any type. */
#include "core/base/error.h"
#include "tests/compiler/builtins/reals.h"
#include "tests/compiler/builtins/run.h"

#include <stdlib.h>

enum { ITEMS = 1024 };

typedef struct type {
    const char *name;
    int bits;
    bool is_signed;
    const format *real;
} type;

static const type types[] = {
    {"char", 8, true, NULL},
    {"uchar", 8, false, NULL},
    {"short", 16, true, NULL},
    {"ushort", 16, false, NULL},
    {"int", 32, true, NULL},
    {"uint", 32, false, NULL},
    {"long", 64, true, NULL},
    {"ulong", 64, false, NULL},
    {"half", 16, true, &half_format},
    {"float", 32, true, &float_format},
    {"double", 64, true, &double_format},
};

static const struct {
    const char *suffix;
    long double (*to_integer)(long double);
} roundings[] = {{"", NULL}, {"_rte", rintl}, {"_rtz", truncl}, {"_rtp", ceill}, {"_rtn", floorl}};

typedef struct conversion {
    const type *to;
    bool saturated;
    size_t rounding;
} conversion;

enum { MOST = 2 * YK_COUNT(types) * YK_COUNT(roundings) };

/* Integers travel as longs, and reals as doubles. */
typedef union slot {
    uint64_t integer;
    double real;
} slot;

static long double value_of(const type *t, slot s) {
    return t->real ? s.real : t->is_signed ? (long double)(int64_t)s.integer : s.integer;
}

static uint64_t wrapped(const type *t, uint64_t bits) {
    const int unused = 64 - t->bits;
    return t->is_signed ? (uint64_t)((int64_t)(bits << unused) >> unused)
                        : bits << unused >> unused;
}

/* Runs of equal bits make ties, values next to ties, and values next to the types' limits. */
static slot input_of(const type *t, size_t item, uint64_t *seed) {
    static const long double specials[] = {0, -0.0L, NAN, INFINITY, -INFINITY, 65520, 0x1p-25L};
    uint64_t bits = 0;
    for (size_t run = 0; run < 1 + item % 5; run++)
        bits ^= UINT64_MAX >> test_random(seed) % 64;
    if (item % 7 == 0)
        bits ^= test_random(seed) >> test_random(seed) % 64;
    if (!t->real)
        return (slot){.integer = wrapped(t, item % 2 ? ~bits : bits)};
    const int spread = item % 11 ? 70 : 160;
    const int exponent = (int)(test_random(seed) % (uint64_t)(2 * spread)) - spread;
    const long double size = ldexpl(1 + ldexpl(bits, -64), item % 3 ? exponent : exponent / 4);
    const long double value = item < YK_COUNT(specials) ? specials[item] : item % 2 ? -size : size;
    return (slot){.real = (double)rounded(t->real, value, rintl)};
}

static bool is_right(const type *from, const conversion *c, slot given, slot got) {
    long double (*to_integer)(long double) = roundings[c->rounding].to_integer;
    const long double x = value_of(from, given), result = value_of(c->to, got);
    if (!keeps_subnormals() && fabsl(x) < least_normal(&float_format) && x != 0)
        return true;
    if (c->to->real)
        return same_real(result, rounded(c->to->real, x, to_integer ? to_integer : rintl));
    const long double whole = to_integer ? to_integer(x) : truncl(x);
    const long double most = ldexpl(1, c->to->bits - c->to->is_signed) - 1;
    const long double least = c->to->is_signed ? -most - 1 : 0;
    if (c->saturated)
        return result == (isnan(x) ? 0 : fminl(fmaxl(whole, least), most));
    if (!from->real)
        return got.integer == wrapped(c->to, given.integer);
    return result == whole || !(whole >= least && whole <= most);
}

static size_t list_conversions(conversion *all) {
    size_t count = 0;
    for (size_t i = 0; i < MOST; i++) {
        const conversion c = {&types[i / 2 / YK_COUNT(roundings)], i % 2,
                              i / 2 % YK_COUNT(roundings)};
        if (!c.saturated || !c.to->real)
            all[count++] = c;
    }
    return count;
}

static char *source_of(const type *from, const conversion *all, size_t count) {
    char *source = NULL;
    append(&source,
           "kernel void run(global const %s *in, global long *out) {\n"
           "    const size_t i = get_global_id(0);\n"
           "    const %s x = in[i];\n",
           from->real ? "double" : "long", from->name);
    for (size_t k = 0; k < count; k++)
        append(&source, "    out[%zu + i] = %s(convert_%s%s%s(x)));\n", k * ITEMS,
               all[k].to->real ? "as_long((double)" : "((long)", all[k].to->name,
               all[k].saturated ? "_sat" : "", roundings[all[k].rounding].suffix);
    append(&source, "}\n");
    return source;
}

static void conversions_are_exact(void **state) {
    (void)state;
    conversion all[MOST];
    const size_t count = list_conversions(all);
    uint64_t seed = 1;
    for (const type *from = types; from < types + YK_COUNT(types); from++) {
        slot in[ITEMS];
        for (size_t i = 0; i < ITEMS; i++)
            in[i] = input_of(from, i, &seed);
        char *source = source_of(from, all, count);
        slot *out = run_source(source, yoke_range1(ITEMS), in, sizeof in, count * sizeof in);
        for (size_t i = 0; i < count * ITEMS; i++) {
            const conversion *c = &all[i / ITEMS];
            if (!is_right(from, c, in[i % ITEMS], out[i]))
                fail_msg("convert_%s%s%s((%s)%La) gives %La", c->to->name,
                         c->saturated ? "_sat" : "", roundings[c->rounding].suffix, from->name,
                         value_of(from, in[i % ITEMS]), value_of(c->to, out[i]));
        }
        free(out);
        free(source);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(conversions_are_exact)};
    return cmocka_run_group_tests(tests, trial_start, trial_finish);
}
