/* The times of real kernels in every form and group, read from gpu_sweep.txt. */
#ifndef TEST_POLICY_SWEEP_H
#define TEST_POLICY_SWEEP_H

#include "tests/scheduler/policy/fixture.h"

#include <stdlib.h>

enum { MOST_KERNELS = 40, MOST_GROUPS = 256, MOST_FORMS = 24 };

typedef struct swept_form {
    size_t items[3], spread; /* No items at all for the plain kernel, which is the first. */
    size_t registers, largest_group;
    size_t microseconds[MOST_GROUPS];
} swept_form;

typedef struct swept_kernel {
    char name[32];
    yk_shape shape;
    yk_group_limits limits;
    size_t group_count, form_count;
    size_t groups[MOST_GROUPS][3];
    swept_form forms[MOST_FORMS];
} swept_kernel;

static inline size_t sweep_numbers(char **text, size_t *numbers, size_t most) {
    size_t count = 0;
    for (; count < most && **text == ' '; count++)
        numbers[count] = strtoul(*text, text, 10);
    return count;
}

static inline void sweep_read_kernel(char *rest, swept_kernel *kernel) {
    size_t numbers[9] = {0};
    const size_t length = strcspn(rest, " ");
    snprintf(kernel->name, sizeof kernel->name, "%.*s", (int)length, rest);
    rest += length;
    assert_int_equal(sweep_numbers(&rest, numbers, 9), 9);
    kernel->shape = shape_of((unsigned)numbers[0], numbers[1], numbers[2], numbers[3]);
    kernel->limits = gpu_limits();
    kernel->limits.walk =
        (yk_walk){numbers[4], numbers[5], numbers[6], (unsigned)numbers[7], (unsigned)numbers[8]};
    kernel->group_count = kernel->form_count = 0;
}

static inline void sweep_read_form(char *rest, swept_kernel *kernel) {
    swept_form *form = &kernel->forms[kernel->form_count++];
    sweep_numbers(&rest, form->items, 3);
    sweep_numbers(&rest, &form->spread, 1);
    sweep_numbers(&rest, &form->registers, 1);
    sweep_numbers(&rest, &form->largest_group, 1);
    assert_int_equal(sweep_numbers(&rest, form->microseconds, MOST_GROUPS), kernel->group_count);
    kernel->limits.registers = kernel->forms->registers;
    kernel->limits.max_size = kernel->forms->largest_group;
}

static inline size_t sweep_read(swept_kernel *kernels) {
    char line[4096];
    const char *root = getenv("YOKE_SOURCE_DIR");
    snprintf(line, sizeof line, "%s/tests/scheduler/policy/gpu_sweep.txt", root ? root : ".");
    FILE *file = fopen(line, "r");
    assert_non_null(file);
    size_t count = 0;
    for (swept_kernel *kernel = kernels; fgets(line, sizeof line, file);) {
        char *rest = line + strcspn(line, " ");
        if (line[0] == 'k')
            sweep_read_kernel(rest + 1, kernel = &kernels[count++]);
        else if (line[0] == 'f')
            sweep_read_form(rest, kernel);
        while (line[0] == 'g' && sweep_numbers(&rest, kernel->groups[kernel->group_count], 3))
            kernel->group_count++;
    }
    fclose(file);
    return count;
}

/* NULL if there is none. */
static inline const swept_form *sweep_form(const swept_kernel *kernel, yk_layout layout) {
    for (const swept_form *form = kernel->forms; form < kernel->forms + kernel->form_count;
         form++) {
        bool same = (form->spread != 0) == (layout.spread != 0);
        for (unsigned d = 0; d < 3; d++)
            same &= form->items[d] == yk_layout_items(layout, d);
        if (same)
            return form;
    }
    return NULL;
}

/* The least time of the first so many forms. */
static inline double sweep_best(const swept_kernel *kernel, size_t forms) {
    double best = HUGE_VAL;
    for (const swept_form *form = kernel->forms; form < kernel->forms + forms; form++) {
        for (size_t i = 0; i < kernel->group_count; i++)
            best = form->microseconds[i] ? fmin(best, (double)form->microseconds[i]) : best;
    }
    return best;
}

/* A group that was not swept counts as slow. */
static inline double sweep_time(const swept_kernel *kernel, const swept_form *form,
                                const size_t group[3]) {
    for (size_t i = 0; i < kernel->group_count; i++) {
        if (memcmp(kernel->groups[i], group, sizeof(size_t[3])) == 0 && form->microseconds[i])
            return (double)form->microseconds[i];
    }
    return 2 * sweep_best(kernel, 1);
}

#endif
