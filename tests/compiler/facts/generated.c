/* Soundness on generated kernels, whose indices wrap, narrow and go negative: every byte that is
 * touched is in the footprint, and every byte that it calls certain is touched. Checked code
 * finds a fault in just the launches that leave the buffer.
 *
 * With a number as its argument, it tries that many programs. */
#include "core/base/error.h"
#include "tests/compiler/facts/trial.h"

#include <stdlib.h>

enum { BODIES = 60, CHECKED_BODIES = 10, LAUNCHES = 12 };

static unsigned long program_count = 2;

typedef struct writer {
    FILE *out;
    uint64_t seed;
    unsigned variables; /* v0, v1, ... are in scope. */
    unsigned loops;
} writer;

static unsigned below(writer *text, size_t limit) {
    return (unsigned)(test_random(&text->seed) % limit);
}

#define ONE_OF(text, ...)                                                                          \
    ((const char *[]){__VA_ARGS__})[below(text, YK_COUNT(((const char *[]){__VA_ARGS__})))]

static void expand(writer *text, const char *pattern, unsigned depth);

static const char *any_leaf(writer *text) {
    return ONE_OF(text, "X", "X", "(int)X", "(int)X", "(int)Y", "n", "m", "$v", "$v", "$v", "$k",
                  "$k", "s.count", "s.steps[1]", "get_local_id(0)", "(int)get_group_id(0)",
                  "get_global_size(0)", "data[X & 255]");
}

/* Arithmetic is unsigned, and divisors are positive, so that nothing is undefined. */
static const char *any_expression(writer *text) {
    return ONE_OF(text, "(int)((uint)$e + (uint)$e)", "(int)((uint)$e - (uint)$e)",
                  "(long)((ulong)$e + (ulong)$e)", "((uint)$e - (uint)$e)", "(int)((uint)$e * $k)",
                  "((ulong)$e * $k + $e)", "(int)((uint)$e * (uint)$e)", "($t)$e", "($t)$e",
                  "($e / $p)", "($e % $p)", "((int)$e / -$p)", "($e % (($e & 15) + 1))",
                  "($e >> $s)", "((uint)$e << $s)", "($e >> ($e & 3))", "($e & $k)", "($e | $k)",
                  "($e ^ $k)", "($e & $e)", "($e ^ $e)", "(~$e)", "min((int)$e, (int)$e)",
                  "max((uint)$e, (uint)$e)", "clamp((int)$e, -3, $p)", "($c ? $e : $e)",
                  "($c ? $e : $e)", "shifts[(uint)$e % 5]", "$c");
}

static const char *any_condition(writer *text) {
    return ONE_OF(text, "($e < $e)", "((int)$e < (int)$e)", "((int)$e >= $k)", "($e <= $e)",
                  "($e == $k)", "($e != $e)", "($c && $c)", "($c || $c)", "(!$c)", "($e & 1)");
}

static const char *any_access(writer *text) {
    return ONE_OF(text, "READ(a[$e]);", "WRITE(a[$e]);", "READ(a[300 + (long)($t)$e]);",
                  "WRITE(((global uchar *)a + 1000)[$e]);",
                  "READ(((global particle *)a + 9)[$e].id);",
                  "WRITE((($c ? a + 900 : a + 70) + (short)$e)[$k]);");
}

/* Each ends within some hundred passes. $n is the loop's variable, and $b its body. */
static const char *any_loop(writer *text) {
    return ONE_OF(
        text, "for (int $n = (char)$e; $n < (char)$e; $n += $p) $b",
        "for (int $n = 0, end = $e % 9; $n <= end; $n++) $b",
        "for (int $n = (char)$e; $n > m % 9; $n -= $p) $b",
        "for (uchar $n = $e, end = $e; $n != end; $n++) $b",
        "for (uchar $n = $e; $n < 250; $n += 7) $b",
        "for (uchar $n = $e; $n >= (uint)(m & 7) + 1; $n -= 5) $b",
        "for (char $n = $e; $n < (ulong)(m & 63); $n++) $b",
        "for (uint $n = $e & 15; $n < 20; $n--) $b", "for (uint $n = -3; $n >= 7; $n += 2) $b",
        "for (ushort $n = $e; $n; $n >>= 2) $b", "for (int $n = (char)$e; $n; $n /= 2) $b",
        "for (uint $n = 1; $n < (uchar)$e; $n *= 2) $b",
        "for (size_t $n = X; $n < (uchar)n; $n += get_global_size(0)) $b",
        "for (int $n = 0; $n < 6; $n++) { if ($c) break; $b }",
        "for (int $n = 0; $n < 6; $n++) { if ($c) continue; $b }");
}

static const char *any_statement(writer *text, unsigned depth) {
    const unsigned kind = depth ? below(text, 10) : 0;
    if (kind < 3)
        return any_access(text);
    if (kind < 6 && text->loops < 2)
        return any_loop(text);
    return ONE_OF(text, "if ($c) $b", "if ($c) $b else $b", "if ($c) return;", "v0 = $e;",
                  "if ($c) v1 = $e;", "v0 = (uint)v0 + $k;", "if ($c) v1 = (uint)v1 + 1;",
                  "v1 = (v1 + 1u) % $p;",
                  "switch ($e % 4) { case 0: $b break; case 2: $b default: $b }");
}

static void write_block(writer *text, unsigned depth) {
    fputs("{ ", text->out);
    for (unsigned left = 1 + below(text, 2); left > 0; left--)
        expand(text, any_statement(text, depth), depth);
    fputs(" }", text->out);
}

static void write_part(writer *text, char letter, unsigned depth, unsigned own) {
    const unsigned inner = depth ? below(text, depth) : 0;
    if (letter == 'e')
        expand(text, depth && below(text, 3) ? any_expression(text) : any_leaf(text), inner);
    else if (letter == 'c')
        expand(text, depth ? any_condition(text) : "((int)X < $k)", inner);
    else if (letter == 'k')
        fputs(ONE_OF(text, "1", "2", "3", "7", "12", "40", "255", "(-1)", "(-8)", "0x7fffffff"),
              text->out);
    else if (letter == 'p')
        fputs(ONE_OF(text, "2", "3", "4", "5", "16", "37"), text->out);
    else if (letter == 's')
        fputs(ONE_OF(text, "1", "2", "5", "30"), text->out);
    else if (letter == 't')
        fputs(ONE_OF(text, "char", "uchar", "short", "ushort", "int", "uint"), text->out);
    else
        fprintf(text->out, "v%u", letter == 'n' ? own : below(text, text->variables));
}

static void expand(writer *text, const char *pattern, unsigned depth) {
    const unsigned own = text->variables;
    const bool is_loop = strstr(pattern, "$n");
    for (const char *at = pattern; *at; at++) {
        if (*at != '$') {
            fputc(*at, text->out);
        } else if (*++at != 'b') {
            write_part(text, *at, is_loop ? 1 : depth + (strchr(pattern, ';') != NULL), own);
        } else {
            text->variables += is_loop;
            text->loops += is_loop;
            write_block(text, depth - 1);
            text->variables -= is_loop;
            text->loops -= is_loop;
        }
    }
}

static char *any_body(writer *text) {
    char *body = NULL;
    size_t size = 0;
    text->out = open_memstream(&body, &size);
    text->variables = 2;
    expand(text, "int v0 = X, v1 = $k; $b", 3);
    expand(text, any_access(text), 1);
    fclose(text->out);
    return body;
}

static trial_launch any_launch(writer *text) {
    static const int values[] = {0, 1, 2, 5, 13, 64, 100, 300, -1, -7, 70000, INT32_MAX, INT32_MIN};
    static const size_t offsets[] = {0, 0, 0, 3, 120, 65500};
    const size_t group = 1 + below(text, 6), rows = 1 + below(text, 4);
    const size_t columns = group * (1 + below(text, below(text, 2) ? 10 : 70));
    yoke_range range = yoke_with_group(yoke_range2(columns, rows), group, 1, 1);
    range.offset[0] = offsets[below(text, YK_COUNT(offsets))];
    const int n = values[below(text, YK_COUNT(values))];
    trial_launch launch = whole_launch(range, n, values[below(text, YK_COUNT(values))]);
    if (below(text, 2)) {
        const size_t skipped = below(text, columns);
        launch.first[0] += skipped;
        launch.count[0] = 1 + below(text, columns - skipped);
    }
    return launch;
}

static void footprints_are_true(void **state) {
    (void)state;
    size_t counts[YK_UNKNOWN + 1] = {0}, checked[2] = {0};
    for (uint64_t seed = 1; seed <= program_count; seed++) {
        writer text = {.seed = seed};
        char *bodies[BODIES];
        for (size_t i = 0; i < BODIES; i++)
            bodies[i] = any_body(&text);
        trial *open = trial_begin((const char *const *)bodies, BODIES);
        for (size_t i = 0; i < BODIES * LAUNCHES; i++) {
            const trial_launch launch = any_launch(&text);
            const trial_result result = trial_run(open, i % BODIES, &launch);
            counts[result.precision] += result.touched;
        }
        for (size_t i = 0; i < CHECKED_BODIES * LAUNCHES; i++) {
            const trial_launch launch = any_launch(&text);
            checked[trial_run_checked(open, i % CHECKED_BODIES, &launch)]++;
        }
        trial_end(open);
        for (size_t i = 0; i < BODIES; i++)
            free(bodies[i]);
    }
    printf("# %zu exact, %zu bounded, %zu unknown\n", counts[YK_EXACT], counts[YK_BOUNDED],
           counts[YK_UNKNOWN]);
    printf("# %zu checked launches without a fault, %zu with\n", checked[0], checked[1]);
    assert_true(checked[0] && checked[1]);
    /* To know nothing would be sound too. */
    assert_true(counts[YK_EXACT] > counts[YK_BOUNDED] + counts[YK_UNKNOWN]);
}

int main(int count, char **arguments) {
    if (count > 1)
        program_count = strtoul(arguments[1], NULL, 10);
    const struct CMUnitTest tests[] = {cmocka_unit_test(footprints_are_true)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
