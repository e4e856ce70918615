#include "tests/compiler/language/batch.h"

#include "core/base/array.h"
#include "core/base/error.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum {
    ITEMS = 512,
    TYPES = 10,
    INPUTS = 6,
    INPUT_BYTES = 128, /* Of the largest vector. */
    ITEM_BYTES = TYPES * INPUTS * INPUT_BYTES,
    PER_FUNCTION = 8
};

const char *const batch_integers[8] = {"char", "uchar", "short", "ushort",
                                       "int",  "uint",  "long",  "ulong"};
const char *const batch_reals[2] = {"float", "double"};

typedef struct expression {
    char *text;
    int lanes;
    bool real;
    double ulps, scale;
    size_t place; /* In a work-item's output: the size, then the lanes. */
} expression;

struct batch {
    expression *list;
    size_t count, capacity, words;
};

const char *batch_width(int lanes) {
    static const char *const names[17] = {[1] = "", "2", "3", "4", [8] = "8", [16] = "16"};
    return names[lanes];
}

batch *batch_create(void) {
    batch *all = calloc(1, sizeof *all);
    assert_non_null(all);
    return all;
}

__attribute__((format(printf, 3, 0))) static void add(batch *all, expression one,
                                                      const char *format, va_list arguments) {
    assert_true(vasprintf(&one.text, format, arguments) > 0);
    assert_ok(YK_RESERVE(all->list, all->capacity, all->count + 1));
    one.place = all->words;
    all->words += 1 + (size_t)one.lanes;
    all->list[all->count++] = one;
}

void batch_exact(batch *all, int lanes, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    add(all, (expression){.lanes = lanes}, format, arguments);
    va_end(arguments);
}

void batch_real(batch *all, int lanes, double ulps, double scale, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    add(all, (expression){.lanes = lanes, .real = true, .ulps = ulps, .scale = scale}, format,
        arguments);
    va_end(arguments);
}

static uint64_t any_integer(uint64_t *seed, size_t size) {
    const uint64_t bits = test_random(seed);
    const uint64_t top = UINT64_C(1) << (8 * size - 1);
    const uint64_t extremes[] = {0, 1, UINT64_MAX, top, top - 1, top + 1, 2, UINT64_MAX - 1};
    const uint64_t kind = test_random(seed) % 4;
    return kind == 0 ? extremes[bits % 8] : kind == 1 ? bits % 141 - 70 : bits >> bits % 4;
}

static double any_real(uint64_t *seed, bool single, bool moderate) {
    const double unit = (double)(test_random(seed) >> 11) * 0x1p-52 - 1;
    const uint64_t kind = test_random(seed) % 8;
    const uint64_t pick = test_random(seed);
    const double extremes[] = {0,
                               1,
                               0.5,
                               2,
                               INFINITY,
                               NAN,
                               single ? FLT_MAX : DBL_MAX,
                               single ? FLT_MIN : DBL_MIN,
                               0x1p31,
                               0x1p32,
                               0x1p63,
                               0x1p64};
    if (moderate || kind < 3)
        return unit * (pick % 2 ? 1 : 20);
    if (kind == 3)
        return round(unit * 600) / 2;
    if (kind == 4)
        return copysign(extremes[pick % YK_COUNT(extremes)], unit);
    const int span = kind < 7 ? 66 : single ? 120 : 1000;
    return ldexp(unit, (int)(pick % (2 * (uint64_t)span)) - span);
}

static size_t size_of_type(size_t type) {
    return type < 8 ? 1U << type / 2 : 4U << (type - 8);
}

static char *make_inputs(void) {
    char *inputs = malloc(ITEMS * ITEM_BYTES);
    assert_non_null(inputs);
    uint64_t seed = 11;
    for (size_t slot = 0; slot < ITEMS * TYPES * INPUTS; slot++) {
        const size_t type = slot / INPUTS % TYPES;
        const size_t size = size_of_type(type);
        for (size_t at = 0; at < INPUT_BYTES; at += size) {
            const uint64_t integer = any_integer(&seed, size);
            const double twice = type < 8 ? 0 : any_real(&seed, type == 8, slot % INPUTS >= 3);
            const float single = type == 8 ? (float)twice : 0;
            const void *value = type < 8    ? (const void *)&integer
                                : type == 8 ? (const void *)&single
                                            : (const void *)&twice;
            memcpy(inputs + slot * INPUT_BYTES + at, value, size);
        }
    }
    return inputs;
}

static void write_inputs(const batch *all, size_t first, size_t end, FILE *out) {
    static const int widths[] = {1, 2, 3, 4, 8, 16};
    for (size_t slot = 0; slot < TYPES * (INPUTS + 1) * YK_COUNT(widths); slot++) {
        const size_t type = slot % TYPES;
        const size_t input = slot / TYPES % (INPUTS + 1);
        char name[32];
        const int size =
            snprintf(name, sizeof name, "%s_%s%s",
                     (const char *const[]){"a", "b", "c", "x", "y", "z", "spare"}[input],
                     type < 8 ? batch_integers[type] : batch_reals[type - 8],
                     batch_width(widths[slot / TYPES / (INPUTS + 1)]));
        bool used = false;
        for (size_t i = first; i < end; i++) {
            for (const char *at = all->list[i].text; (at = strstr(at, name)); at++)
                used |= !at[size] || !strchr("123468", at[size]);
        }
        const char *type_name = strchr(name, '_') + 1;
        if (used)
            fprintf(out, "    %s %s = *(global const %s *)(in + %zu);\n", type_name, name,
                    type_name, (type * INPUTS + input % INPUTS) * INPUT_BYTES);
    }
}

/* Compilers take less time over many small functions than over one large one. */
static char *write_source(const batch *all) {
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    assert_non_null(out);
    fputs("#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n", out);
    for (size_t first = 0; first < all->count; first += PER_FUNCTION) {
        const size_t end = YK_MIN(first + PER_FUNCTION, all->count);
        fprintf(out,
                "__attribute__((noinline)) void part_%zu(global const uchar *in, "
                "global long *out) {\n",
                first);
        write_inputs(all, first, end, out);
        for (const expression *one = all->list + first; one < all->list + end; one++) {
            const char *type = one->real ? "double" : "long";
            const char *width = batch_width(one->lanes);
            fprintf(out, "    out[%zu] = sizeof(%s);\n", one->place, one->text);
            if (one->lanes == 1)
                fprintf(out, "    *(global %s *)(out + %zu) = (%s);\n", type, one->place + 1,
                        one->text);
            else
                fprintf(out, "    vstore%s(convert_%s%s(%s), 0, (global %s *)out + %zu);\n", width,
                        type, width, one->text, type, one->place + 1);
        }
        fputs("}\n", out);
    }
    fputs("kernel void all_parts(global const uchar *in, global long *out) {\n"
          "    const size_t item = get_global_id(0) + get_local_id(0);\n",
          out);
    for (size_t first = 0; first < all->count; first += PER_FUNCTION)
        fprintf(out, "    part_%zu(in + item * %d, out + item * %zu);\n", first, ITEM_BYTES,
                all->words);
    fputs("}\n", out);
    assert_int_equal(fclose(out), 0);
    return text;
}

static double as_real(int64_t bits) {
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static bool is_close(const expression *one, bool single, int64_t expected_bits,
                     int64_t found_bits) {
    const double expected = as_real(expected_bits);
    const double found = as_real(found_bits);
    if (expected_bits == found_bits || (one->real && isnan(expected) && isnan(found)))
        return true;
    if (!one->real || one->ulps == 0 || isnan(expected) || isnan(found))
        return false;
    /* Infinity is one step past the largest number. */
    const double largest = single ? FLT_MAX : DBL_MAX;
    const double a = fmax(fmin(expected, largest), -largest);
    const double b = fmax(fmin(found, largest), -largest);
    const double size = fmax(fmax(fabs(a), one->scale), single ? FLT_MIN : DBL_MIN);
    return fabs(a - b) <= one->ulps * ldexp(single ? FLT_EPSILON : DBL_EPSILON, ilogb(size));
}

static bool agrees(const batch *all, const expression *one, const char *device,
                   const int64_t *expected, const int64_t *found) {
    const int64_t size = expected[one->place];
    assert_true(size > 0);
    if (found[one->place] != size) {
        printf("# on %s, %s has %" PRId64 " bytes, and on PoCL %" PRId64 "\n", device, one->text,
               found[one->place], size);
        return false;
    }
    for (size_t i = 0; i < ITEMS * (size_t)one->lanes; i++) {
        const size_t at =
            i / (size_t)one->lanes * all->words + one->place + 1 + i % (size_t)one->lanes;
        if (is_close(one, size == 4 * (one->lanes == 3 ? 4 : one->lanes), expected[at], found[at]))
            continue;
        printf("# on %s, %s in work-item %zu is ", device, one->text, i / (size_t)one->lanes);
        if (one->real)
            printf("%a, and on PoCL %a\n", as_real(found[at]), as_real(expected[at]));
        else
            printf("%" PRId64 ", and on PoCL %" PRId64 "\n", found[at], expected[at]);
        return false;
    }
    return true;
}

void batch_judge(batch *all) {
    char *source = write_source(all);
    char *inputs = make_inputs();
    const trial what = {"all_parts",        yoke_with_group(yoke_range1(ITEMS), 1, 1, 1), inputs,
                        ITEMS * ITEM_BYTES, ITEMS * all->words * sizeof(int64_t),         0};
    referee *judge = referee_build(source, "-w -cl-opt-disable");
    int64_t *expected = judge ? referee_run(judge, &what) : NULL;
    referee_release(judge);
    yoke_program *program = trial_program(source, NULL);
    size_t wrong = 0;
    for (size_t q = 0; expected && q < trial_queue_count; q++) {
        /* An OpenCL driver's built-ins are its own. */
        if (!trial_bypasses_opencl(trial_queues[q]))
            continue;
        int64_t *found = trial_run(trial_queues[q], program, &what);
        for (size_t i = 0; i < all->count; i++)
            wrong += !agrees(all, &all->list[i], trial_id(trial_queues[q]), expected, found);
        free(found);
    }
    trial_build_elsewhere(program);
    yoke_program_release(program);
    for (size_t i = 0; i < all->count; i++)
        free(all->list[i].text);
    free(all->list);
    free(all);
    free(expected);
    free(inputs);
    free(source);
    assert_int_equal(wrong, 0);
}
