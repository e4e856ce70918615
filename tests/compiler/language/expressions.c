/* Random integer and vector expressions give what they give on PoCL. None has a value that OpenCL
 * leaves undefined: signed arithmetic is done unsigned, and divisors are positive.
 * Usage: expressions [SEED [COUNT]] */
#include "core/base/error.h"
#include "tests/compiler/language/batch.h"

#include <stdlib.h>

typedef struct type {
    size_t element; /* Of batch_integers: odd ones are unsigned. */
    int lanes;
} type;

static uint64_t seed = 1;
static size_t expression_count = 48;

static size_t pick(size_t count) {
    return test_random(&seed) % count;
}

static int any_width(void) {
    static const int widths[] = {1, 1, 1, 2, 2, 3, 4, 4, 8};
    return widths[pick(YK_COUNT(widths))];
}

static void write_expression(FILE *out, type of, int depth);

/* In a pattern: T the type, U its unsigned and I its signed kin, S its scalar, and in lower case
 * with a % before it, an expression of that type. %w is of any other element, and %k of any scalar.
 */
static void write_pattern(FILE *out, const char *pattern, type of, int depth) {
    for (; *pattern; pattern++) {
        const bool operand = *pattern == '%' && pattern[1] != ' ';
        const int letter = operand ? *++pattern : *pattern;
        if (!operand && !strchr("TUIS", letter)) {
            fputc(letter, out);
            continue;
        }
        type wanted = of;
        wanted.element = strchr("uU", letter)   ? of.element | 1
                         : strchr("iI", letter) ? of.element & ~(size_t)1
                         : strchr("wk", letter) ? pick(8)
                                                : of.element;
        wanted.lanes = strchr("sSk", letter) ? 1 : of.lanes;
        if (operand)
            write_expression(out, wanted, depth - 1);
        else
            fprintf(out, "%s%s", batch_integers[wanted.element], batch_width(wanted.lanes));
    }
}

static void write_literal(FILE *out, type of, int depth) {
    write_pattern(out, "((T)(", of, depth);
    for (int left = of.lanes; left;) {
        int lanes = any_width();
        lanes = lanes > left || lanes == of.lanes ? 1 : lanes;
        write_expression(out, (type){of.element, lanes}, of.lanes > 4 ? 0 : depth - 1);
        left -= lanes;
        fputs(left ? ", " : "))", out);
    }
}

static void write_swizzle(FILE *out, type of, int depth) {
    static const char *const halves[] = {"lo", "hi", "even", "odd"};
    const bool halved = of.lanes != 3 && pick(2);
    const int lanes = halved ? 2 * of.lanes : (int[]){2, 3, 4, 8}[pick(4)];
    write_expression(out, (type){of.element, lanes}, depth - 1);
    const bool numbered = lanes > 4 || of.lanes > 4 || pick(2);
    fprintf(out, ".%s", halved ? halves[pick(4)] : numbered ? "s" : "");
    for (int i = 0; i < of.lanes && !halved; i++)
        fputc((numbered ? "01234567" : "xyzw")[pick((size_t)lanes)], out);
}

static void write_expression(FILE *out, type of, int depth) {
    /* Scalars are promoted, and mix freely. */
    static const char *const scalars[] = {"(T)(%k + 1ul + %k)",
                                          "(T)((uint)%k * (ushort)%k)",
                                          "(T)((ulong)%k << %k)",
                                          "(T)(%k >> %k)",
                                          "(T)((uint)%k << %k >> %k)",
                                          "(T)(%k / (%k & 63 | 1))",
                                          "(T)(%k % (%k & 63 | 2))",
                                          "(T)(%k < %k)",
                                          "(T)(%k ^ ~%k)",
                                          "(T)(%k ? %k : %k)",
                                          "(T)(!%k || %k && %k)",
                                          "(T)(%k, %k)"};
    static const char *const vectors[] = {"as_T(%u + %u)",
                                          "as_T(%u - %u * %u)",
                                          "as_T(-%u)",
                                          "as_T(%u << %u)",
                                          "(%t >> %t)",
                                          "(%t >> %s)",
                                          "(%t / (%t & (S)63 | (S)1))",
                                          "(%t % (%t & (S)63 | (S)2))",
                                          "(%s ^ ~%t)",
                                          "as_T(%t < %t)",
                                          "as_T(%u >= %u)",
                                          "as_T(%t == %s)",
                                          "as_T(!%t)",
                                          "as_T(%t && %t)",
                                          "(%i ? %t : %t)",
                                          "(%t > %t ? %t : %t)",
                                          "((T)(%s))"};
    /* PoCL takes the top bit of abs to be clear, so the least value is kept from it. */
    static const char *const functions[] = {
        "convert_T(%w)",  "convert_T_sat(%w)",  "as_T(abs((I)(%i | (I)1)))",
        "max(%t, %t)",    "add_sat(%t, %t)",    "mul_hi(%t, %t)",
        "rotate(%t, %t)", "select(%t, %t, %i)", "clz(%t)",
        "hadd(%t, %t)"};
    const size_t kind = depth > 0 ? pick(10) : 10;
    if (kind < 5 && of.lanes == 1)
        write_pattern(out, scalars[pick(YK_COUNT(scalars))], of, depth);
    else if (kind < 5)
        write_pattern(out, vectors[pick(YK_COUNT(vectors))], of, depth);
    else if (kind == 5 && of.lanes > 1)
        write_literal(out, of, depth);
    else if (kind == 6 && of.lanes < 16)
        write_swizzle(out, of, depth);
    else if (kind < 10)
        write_pattern(out, functions[pick(YK_COUNT(functions))], of, depth);
    else
        write_pattern(out, (const char *const[]){"a_T", "b_T", "c_T"}[pick(3)], of, depth);
}

static void random_expressions_agree_with_pocl(void **state) {
    (void)state;
    printf("# seed %llu\n", (unsigned long long)seed);
    batch *all = batch_create();
    for (size_t i = 0; i < expression_count; i++) {
        char *text = NULL;
        size_t size = 0;
        FILE *out = open_memstream(&text, &size);
        assert_non_null(out);
        const size_t element = pick(8);
        const type of = {element, any_width()};
        write_expression(out, of, 3);
        assert_int_equal(fclose(out), 0);
        batch_exact(all, of.lanes, "%s", text);
        free(text);
    }
    batch_judge(all);
}

int main(int count, char **arguments) {
    if (count > 1)
        seed = strtoull(arguments[1], NULL, 10);
    if (count > 2)
        expression_count = strtoul(arguments[2], NULL, 10);
    const struct CMUnitTest tests[] = {cmocka_unit_test(random_expressions_agree_with_pocl)};
    return cmocka_run_group_tests(tests, trial_start, trial_finish);
}
