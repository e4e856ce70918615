/* The ways in which real kernels index their buffers, and how well each is understood. */
#include "core/base/error.h"
#include "tests/compiler/facts/trial.h"

typedef struct shape {
    yk_precision precision;
    size_t most_blocks;
    const char *body;
} shape;

/* On 600 items in groups of 8, with n = 500 and m = 20. */
static const shape of_lines[] = {
    {YK_EXACT, 2, "READ(a[X]); WRITE(a[X + 1]);"},
    {YK_EXACT, 1, "int i = X; if (i >= n) return; if (i > 0) READ(a[i - 1]);"},
    {YK_EXACT, 1, "READ(a[(X + 1) % get_global_size(0)]);"},
    {YK_EXACT, 2, "int j = X + 2; if (X < n) READ(a[j < n ? j : j - n]);"},
    {YK_EXACT, 2, "int i = X; READ(a[(i + n - 1) % n]);"},
    {YK_EXACT, 1, "READ(a[clamp((int)X - 3, 0, n - 1)]); READ(a[min((int)X + 1, n - 1)]);"},
    {YK_EXACT, 2, "int i = X; READ(a[abs(i - 100)]);"},
    {YK_EXACT, 1, "WRITE(((global particle *)a)[X].id);"},
    {YK_EXACT, 1, "global particle *p = (global particle *)a + X; WRITE(p->x); WRITE(p->y);"},
    {YK_EXACT, 2, "READ(((global particle *)a)[X]); WRITE(((global float4 *)a)[X]);"},
    {YK_EXACT, 1, "for (int c = 0; c < 19; c++) WRITE(a[c * 700 + X]);"},
    {YK_EXACT, 1, "for (int c = 0; c < m; c++) READ(a[X * m + c]);"},
    {YK_EXACT, 1, "for (int c = m - 1; c >= 0; c -= 3) READ(a[X + c * 700]);"},
    {YK_EXACT, 1, "for (size_t c = 1; c <= m; c++) READ(a[X + c * 700]);"},
    {YK_EXACT, 1, "for (short c = 0; c < (long)m; c++) READ(a[X + c * 700]);"},
    {YK_EXACT, 1, "int left = m; while (left--) READ(a[X + left * 700]);"},
    {YK_EXACT, 1, "int c = 0; do READ(a[X + c * 700]); while (++c != m);"},
    {YK_EXACT, 4, "for (int i = X; i < n * 9; i += get_global_size(0)) WRITE(a[i]);"},
    {YK_EXACT, 1, "for (global int *p = a + X * m, *end = p + m - 1; p < end; p++) READ(*p);"},
    {YK_EXACT, 1,
     "int k = X * 24; for (int i = 0; i < 4; i++) for (int j = 0; j < 5; j++) "
     "READ(a[k++]);"},
    {YK_EXACT, 1, "int i = 0; while (i < m) i += 3; WRITE(a[X + i]);"},
    {YK_EXACT, 2, "for (int step = 64; step > 0; step /= 2) READ(a[X + step]);"},
    {YK_EXACT, 2, "for (uint step = 1; step < m; step <<= 1) READ(a[X + step]);"},
    {YK_EXACT, 8, "int x = X % m, y = X / m; if (x > 0 && x < m - 1) READ(a[flat(x, y, m + 2)]);"},
    {YK_EXACT, 8,
     "uint t = X % (m * 5), x = t % m, y = t / m, z = X / (m * 5);"
     "READ(a[(x + 1) % m + ((y + 4) % 5 + z * 5) * m]);"},
    {YK_EXACT, 1, "WRITE(a[get_group_id(0) * get_local_size(0) + get_local_id(0)]);"},
    {YK_EXACT, 1, "if (get_local_id(0) == 0) WRITE(a[get_group_id(0)]);"},
    {YK_EXACT, 3, "READ(a[get_group_id(0) * 16 + get_local_id(0)]);"},
    {YK_EXACT, 4, "READ(a[(uchar)X]); WRITE(a[200 + (char)X]);"},
    {YK_EXACT, 4, "READ(a[X ^ 1]); WRITE(a[(X & ~3) | 2]);"},
    {YK_EXACT, 4, "if (X % 2 == 1) WRITE(a[X]);"},
    {YK_EXACT, 3, "READ(a[X * s.steps[0] + s.count]);"},
    {YK_EXACT, 3, "for (int q = 0; q < 3; q++) READ(a[X + 1 + s.steps[q]]);"},
    {YK_EXACT, 5, "for (int q = 0; q < 5; q++) READ(a[700 * q + 40 + X + shifts[q]]);"},
    {YK_EXACT, 3,
     "int to[3] = {X, X + n * 2, X + n * 4}; for (int q = 0; q < 3; q++) READ(a[to[q]]);"},
    {YK_EXACT, 3, "global int *p = m > 3 ? a + 700 : a; if (X & 256) p += 2000; READ(p[X]);"},
    {YK_EXACT, 5,
     "switch (X / 100) { case 0: case 4: READ(a[X]); break; case 2: break;"
     "default: WRITE(a[X / 100]); }"},
    {YK_EXACT, 1, "if (data[X & 255] > 0) WRITE(a[X]); else { mem_fence(2); WRITE(a[X]); }"},
    {YK_EXACT, 1,
     "uint2 to[2] = {(uint2)(X, 1), (uint2)(7, X + n)}; READ(a[to[m & 1].x + to[~m & 1].y - X]);"},
    {YK_EXACT, 1, "for (int c = 0, before = 0; c < m; before = c++) READ(a[before]);"},
    {YK_BOUNDED, 1,
     "int best = 0; for (int c = 1; c < m; c++) if (data[c] > data[best]) best = c; "
     "READ(a[best]);"},
    {YK_BOUNDED, 1, "for (uint c = 0, at = 3; c < m; c++, at = (at + 5) % 16) READ(a[at]);"},
    {YK_BOUNDED, 1, "if (data[X & 255] > 0) WRITE(a[X]);"},
    {YK_BOUNDED, 1, "READ(a[data[X & 255] > 9 ? X + 2 : X]);"},
    {YK_BOUNDED, 1, "int j = data[X & 255]; if (j >= 0 && j < n) READ(a[j]);"},
    {YK_BOUNDED, 1, "int j = X + data[X & 255]; if (j < 0 || j >= n) return; READ(a[j]);"},
    {YK_BOUNDED, 1, "READ(a[clamp(data[X & 255], 0, n)]); READ(a[data[0] & 63]);"},
    {YK_BOUNDED, 1, "for (int c = 0; c < m && data[c] > 0; c++) READ(a[X * m + c]);"},
    {YK_BOUNDED, 1, "for (int c = 0; c < min(data[X & 255], 9); c++) READ(a[X * m + c]);"},
    {YK_BOUNDED, 1,
     "int kept = 0; for (int c = 0; c < 9; c++) if (data[c] > 50) "
     "WRITE(a[X * m + kept++]);"},
    {YK_BOUNDED, 1, "for (int j = 0; j < X; j++) READ(a[j]);"},
    {YK_UNKNOWN, 1, "READ(a[data[X & 255]]);"},
    {YK_UNKNOWN, 1, "for (int j = data[0]; j < data[1]; j++) READ(a[j]);"},
    {YK_UNKNOWN, 1,
     "int i = X; if (m & 4) goto in; top: i += 2; in: READ(a[i]); if (i < n) goto top;"},
};

/* On 20 by 12 by 10 items, with n = 22 and m = 14. */
static const shape of_grids[] = {
    {YK_EXACT, 1, "WRITE(a[X + 1 + n * (Y + 1 + m * (Z + 1))]);"},
    {YK_EXACT, 5,
     "int i = X + 1 + n * (Y + 1 + m * (Z + 1)); READ(a[i - 1]); READ(a[i + 1]);"
     "READ(a[i - n]); READ(a[i + n]); READ(a[i - n * m]); READ(a[i + n * m]);"},
    {YK_EXACT, 1, "if (X > 0 && X < 19 && Y > 0 && Y < 11) WRITE(a[X + 20 * (Y + 12 * Z)]);"},
    {YK_EXACT, 6, "if (X == 0 || Y == 0 || X == 19) WRITE(a[X + 20 * (Y + 12 * Z)]);"},
    {YK_EXACT, 8, "READ(a[(X + 1) % 20 + 20 * ((Y + 11) % 12 + 12 * ((Z + 1) % 10))]);"},
    {YK_EXACT, 4,
     "for (int dy = -1; dy <= 1; dy++) for (int dx = -1; dx <= 1; dx++) {"
     "int x = X + dx, y = Y + dy; if (x < 0 || y < 0 || x >= 20 || y >= 12) continue;"
     "READ(a[flat(x, y, n)]); }"},
    {YK_EXACT, 1, "for (int k = 0; k < m; k++) READ(a[Y * n + k]);"},
    {YK_EXACT, 1, "WRITE(a[X * m + Y]);"},
    {YK_EXACT, 12, "if (X <= Y) WRITE(a[X + n * Y]);"},
};

enum { MOST_SHAPES = 96 };

static void try_shapes(const shape *shapes, size_t count, trial_launch whole) {
    const char *bodies[MOST_SHAPES] = {0};
    for (size_t i = 0; i < count; i++)
        bodies[i] = shapes[i].body;
    trial *open = trial_begin(bodies, count);
    trial_launch part = whole;
    const size_t slowest = whole.range.dimensions - 1;
    part.first[slowest] = whole.count[slowest] * 2 / 5;
    part.count[slowest] = whole.count[slowest] * 2 / 5;
    size_t missed = 0;
    for (size_t i = 0; i < count; i++) {
        const trial_result result = trial_run(open, i, &whole);
        const trial_result of_part = trial_run(open, i, &part);
        if (result.touched && result.precision == shapes[i].precision &&
            of_part.precision <= shapes[i].precision && result.blocks <= shapes[i].most_blocks)
            continue;
        printf("# precision %d (%d for a part), %zu blocks: %s\n", result.precision,
               of_part.precision, result.blocks, bodies[i]);
        missed++;
    }
    trial_end(open);
    assert_int_equal(missed, 0);
}

static void lines_are_understood(void **state) {
    (void)state;
    try_shapes(of_lines, YK_COUNT(of_lines),
               whole_launch(yoke_with_group(yoke_range1(600), 8, 1, 1), 500, 20));
}

static void grids_are_understood(void **state) {
    (void)state;
    try_shapes(of_grids, YK_COUNT(of_grids), whole_launch(yoke_range3(20, 12, 10), 22, 14));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lines_are_understood),
        cmocka_unit_test(grids_are_understood),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
