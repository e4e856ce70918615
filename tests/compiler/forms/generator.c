#include "generator.h"

#include <stdlib.h>

typedef struct generator {
    uint64_t state;
    FILE *out;
    const random_program *program;
    unsigned loops;
} generator;

static unsigned below(generator *g, size_t count) {
    return (unsigned)(test_random(&g->state) % count);
}

#define ONE_OF(g, ...)                                                                             \
    ((const char *const[]){                                                                        \
        __VA_ARGS__})[below(g, sizeof((const char *const[]){__VA_ARGS__}) / sizeof(const char *))]

static void put(generator *g, const char *pattern, unsigned depth);

/* Signed values stay so small that nothing overflows; unsigned ones wrap. */
static const char *integer(generator *g, unsigned depth) {
    if (depth == 0)
        return ONE_OF(g, "i", "i", "i", "j", "k", "at", "nx", "ny", "m", "s", "t", "p.shift", "3",
                      "(i - 7)", "get_global_id(0)", "get_global_size(0)", "(uint)i", "(long)at",
                      "get_global_offset(1)", "get_work_dim()");
    return ONE_OF(g, "(@I + @I)", "(@I - @I)", "(@I * 4)", "(@I * (int)m)", "(@I / 3)", "(@I / nx)",
                  "(@I % nx)", "(@I % 8)", "(@I / m)", "(@I % m)", "(@I >> 2)", "(@I & 15)",
                  "(uchar)@I", "(char)@I", "(short)(@I * 900)", "((uint)@I << 27)", "(uint)@I",
                  "(size_t)@I", "min((short)@I + 0, nx - 1)", "max((uint)@I, m)", "(@I ^ @I)",
                  "(zero ? @I / zero : 1)", "(@C ? @I : @I)", "((uint)@I * 2654435761u)", "@0");
}

static const char *condition(generator *g) {
    return ONE_OF(g, "(i < nx - 1)", "(i > 0 && j > 0)", "(i < nx)", "(i & 1)", "(j != 2)",
                  "(@L > 1)", "(h & 4)", "(@I < @I)", "(@I >= @I)", "(@I == @I)", "(m > 2)",
                  "(at < nx * ny - 3)", "(i >= 2 && i <= nx - 3)");
}

static const char *load(generator *g) {
    return ONE_OF(g, "in[MIDDLE + at + @D]", "in[MIDDLE + at + @D]", "in[MIDDLE + at + t]",
                  "in[MIDDLE + at + @D * nx + @D]", "in[MIDDLE + at + @D * nx * ny]",
                  "in[MIDDLE + 2 * at + @D]", "in[MIDDLE + 4 * (size_t)at + @D]", "in[j + t]",
                  "in[(uint)@I % 4099]", "in[(uchar)(i + 250)]", "in[h & 1023]",
                  "in[j * nx + clamp(i + @D, 0, nx - 1)]", "in[MIDDLE + at + p.shift]",
                  "in[(i + nx + @D) % nx]", "in[i * ny + j]", "vload4(at, in).y");
}

static const char *simple_statement(generator *g) {
    return ONE_OF(g, "r = r * 0.5f + @L * f;\n", "r = (r + @L + @L + @L) * p.weight;\n",
                  "h = h * 31 + (uint)@I;\n", "h = h * 31 + (uint)@I;\n", "@W = RESULT;\n",
                  "@W = RESULT;\n", "@W = @L;\n@W = @L;\n", "r = r / 2 + @W / 4;\n", "@W += @L;\n",
                  "h += (uint)(@W != @W);\n", "r += sin((R)s) * exp((R)t * 0.37f);\n",
                  "r = r / (R)nx + pow((R)m, (R)1.3f + t) / 512;\n", "r += (R)(short)@I / 4096;\n",
                  "own[(uint)@I % 3] += r / 8;\n", "r += own[t % 3] / 8;\n",
                  "atomic_add(total, (int)(h & 7));\n");
}

static const char *statement(generator *g, unsigned depth) {
    if (depth == 0 || below(g, 3))
        return simple_statement(g);
    if (g->program->has_rows && !below(g, 3))
        return ONE_OF(
            g, "for (int t = 0; t < 600; t++)\nr += (R)in[4 * i + t + @D + 2] / 512;\n",
            "for (uint t = @D + 2; t < 400 + 8 * m; t += m)\nh += (uint)in[t] * (t / 3);\n",
            "for (int t = i & 7; t < 300; t += 4)\nh += t / 4 + t % 8 + (t < 299);\n",
            "for (size_t t = 0; t < 640; t++)\n@W += in[16 * j + t] / 2;\n");
    if (!g->program->observes_group && !below(g, 6))
        return g->loops ? ONE_OF(g, "if @C\nbreak;\n", "if @C\ncontinue;\n") : "if @C\nreturn;\n";
    return ONE_OF(g, "if @C {\n@S@S}\n", "if @C {\n@S} else {\n@S}\n",
                  "for (int t = 0; t < (int)m; t++) {\n@(@S@S@)}\n",
                  "for (int t = 0; t < p.count; t++) {\n@(@S@)}\n",
                  "for (int t = 0; t < 3; t++) {\n@(@S@)}\n",
                  "for (int t = i % 3; t < 4; t++) {\n@(@S@)}\n",
                  "for (int t = h & 3; t > 0; t--) {\n@(@S@S@)}\n");
}

static void put_part(generator *g, char kind, unsigned depth) {
    const unsigned deeper = depth ? depth - 1 : 0;
    if (kind == '(' || kind == ')')
        g->loops += kind == '(' ? 1 : -1;
    else if (kind == 'D')
        fprintf(g->out, "%d", (int)below(g, 5) - 2);
    else if (kind == 'W')
        fprintf(g->out, "%c[CELL(%u)]", 'a' + below(g, 3), below(g, 2));
    else if (kind == 'S')
        put(g, statement(g, deeper), deeper);
    else if (kind == 'I' || kind == '0')
        put(g, integer(g, kind == 'I' ? deeper : 0), deeper);
    else
        put(g, kind == 'C' ? condition(g) : load(g), deeper);
}

/* Each @ and its letter stand for a random part: an integer, a condition, a load of `in`, a small
 * distance, a cell that may be written, or a statement. */
static void put(generator *g, const char *pattern, unsigned depth) {
    for (const char *at = pattern; *at; at++) {
        if (*at == '@')
            put_part(g, *++at, depth);
        else
            fputc(*at, g->out);
    }
}

static void put_kernel(generator *g, const char *name) {
    fprintf(
        g->out,
        "kernel void %s(global T *a, global T *b, global T *c, global const T *in,\n"
        "global int *total, int nx, int ny, uint m, long zero, short s, settings p, float f) {\n"
        "const int i = get_global_id(0) - get_global_offset(0), t = 1;\n"
        "const int j = get_global_id(1) - get_global_offset(1), k = get_global_id(2);\n"
        "const int at = (k * ny + j) * nx + i;\n"
        "R r = 1, own[3] = {1, 2, 3};\nuint h = at;\n",
        name);
    for (unsigned count = 3 + below(g, 6); count > 0; count--)
        put(g, "@S", 4);
    if (g->program->observes_group)
        put(g,
            "local uint shared[64];\nconst size_t lane = get_local_id(0) + 8 * get_local_id(1);\n"
            "shared[lane] = h;\n@W = RESULT;\nbarrier(CLK_LOCAL_MEM_FENCE | "
            "CLK_GLOBAL_MEM_FENCE);\n"
            "h += shared[lane ^ 1] + get_local_size(0) * get_group_id(0) + get_num_groups(0);\n@S",
            3);
    put(g, "@W = RESULT;\n}\n", 0);
}

random_program generate_kernels(uint64_t seed) {
    static const struct {
        const char *name;
        size_t size;
    } types[] = {{"float", 4}, {"int", 4}, {"double", 8}, {"uchar", 1}, {"float", 4}, {"short", 2}};
    const size_t type = seed % (sizeof types / sizeof *types);
    random_program program = {.element_size = types[type].size,
                              .real = type % 2 == 0,
                              .side_by_side = seed % 5 == 3,
                              .observes_group = seed % 7 == 2,
                              .has_rows = seed % 4 == 1};
    size_t size = 0;
    generator *g = &(generator){seed, open_memstream(&program.source, &size), &program, 0};
    assert_non_null(g->out);
    fprintf(g->out, "typedef %s T;\ntypedef %s R;\n#define MIDDLE %d\n#define RESULT %s\n",
            types[type].name, program.element_size == 8 ? "double" : "float", 3 * MOST_ITEMS,
            program.real ? "(r + (R)(h & 0xFFF) / 4096)" : "(T)((h ^ as_uint((float)r)) & 0xFFF)");
    fprintf(g->out,
            program.side_by_side ? "#define CELL(n) (%d * at + n)\n"
                                 : "#define CELL(n) (%d * n + at)\n",
            program.side_by_side ? CELLS : MOST_ITEMS);
    fputs("typedef struct { float weight; int count, shift; } settings;\n", g->out);
    put_kernel(g, "first");
    put_kernel(g, "second");
    assert_int_equal(fclose(g->out), 0);
    return program;
}
