/* Every form of a random kernel, and every way to join it, gives the bits of the plain kernel. It
 * runs on each device that YOKE_DEVICES names.
 *
 *     random FIRST LAST      tries those seeds
 *     random --print SEED    writes its program */
#include "generator.h"
#include "scheduler/scheduler.h"
#include "tests/compiler/language/trial.h"

#include <inttypes.h>
#include <stdlib.h>

enum { LAYOUTS_TRIED = 4, SLACK = 1024, MERGED = 3 };

/* A launch. All its pointers are views of one buffer, and may overlap. */
typedef struct scene {
    random_program program;
    yoke_range range;
    size_t starts[POINTERS], sizes[POINTERS], bytes;
    uint32_t m;
    int16_t s;
    settings p;
    char *contents;
} scene;

static size_t one_of(uint64_t *state, const size_t *choices, size_t count) {
    return choices[test_random(state) % count];
}

#define ANY(state, ...)                                                                            \
    one_of(state, (const size_t[]){__VA_ARGS__},                                                   \
           sizeof((const size_t[]){__VA_ARGS__}) / sizeof(size_t))

static yoke_range random_range(uint64_t *state, bool grouped) {
    yoke_range range = {.dimensions = ANY(state, 1, 2, 2, 3), .global = {1, 1, 1}};
    range.global[0] = grouped ? ANY(state, 32, 40, 64) : ANY(state, 5, 37, 64, 64, 68);
    if (range.dimensions == 1)
        range.global[0] *= ANY(state, 1, 9, 32);
    if (range.dimensions > 1)
        range.global[1] = grouped ? 8 : ANY(state, 3, 8, 11);
    if (range.dimensions > 2)
        range.global[2] = ANY(state, 2, 4, 5);
    range.offset[0] = ANY(state, 0, 0, 0, 3, 4);
    range.offset[1] = range.dimensions > 1 ? ANY(state, 0, 0, 1) : 0;
    return grouped ? yoke_with_group(range, GROUP_SIDE, range.dimensions > 1 ? 2 : 1, 1) : range;
}

static void fill_contents(scene *what, uint64_t *state) {
    const size_t size = what->program.element_size;
    what->contents = calloc(1, what->bytes);
    assert_non_null(what->contents);
    for (size_t at = 0; at < what->starts[POINTERS - 1]; at += size) {
        const uint64_t integer = test_random(state) % 4;
        const double wide = 0.5 + (double)(test_random(state) >> 11) * 0x1p-53;
        const float narrow = (float)wide;
        const void *real = size == sizeof wide ? (const void *)&wide : &narrow;
        memcpy(what->contents + at, what->program.real ? real : &integer, size);
    }
}

/* b and c are each apart from a, the same, or a cell further on. Where a view may start anywhere,
 * they may be misaligned too. */
static scene random_scene(uint64_t seed, bool anywhere, uint64_t *state) {
    scene what = {.program = generate_kernels(seed)};
    const size_t size = what.program.element_size;
    const size_t step = what.program.side_by_side ? anywhere : MOST_ITEMS;
    const size_t odd = anywhere;
    const size_t room = WRITTEN_ELEMENTS + SLACK;
    what.range = random_range(state, what.program.observes_group);
    what.starts[0] = ANY(state, 0, 0, 0, odd);
    for (size_t i = 1; i < 3; i++)
        what.starts[i] = ANY(state, i * room, i * room, i * room, i * room + 2 * odd,
                             what.starts[0], what.starts[0] + step);
    what.starts[3] = 3 * room + ANY(state, 0, 0, 0, odd);
    what.starts[4] = 3 * room + READ_ELEMENTS + SLACK;
    for (size_t i = 0; i < POINTERS; i++) {
        what.starts[i] *= size;
        what.sizes[i] = i == 4 ? sizeof(int) : (i == 3 ? READ_ELEMENTS : CELLS * MOST_ITEMS) * size;
    }
    what.bytes = what.starts[4] + sizeof(int);
    what.m = (uint32_t)ANY(state, 1, 2, 3, 4);
    what.s = (int16_t)((int)ANY(state, 0, 7, 30) - 9);
    what.p = (settings){0.25F, (int32_t)ANY(state, 0, 2, 3), (int32_t)ANY(state, 0, 1, 4) - 1};
    fill_contents(&what, state);
    return what;
}

static void list_values(const scene *what, yoke_argument *arguments) {
    const yoke_argument values[] = {yoke_int((int)what->range.global[0]),
                                    yoke_int((int)what->range.global[1]),
                                    yoke_uint(what->m),
                                    yoke_long(0),
                                    yoke_short(what->s),
                                    yoke_value(&what->p, sizeof what->p),
                                    yoke_float(0.3F)};
    memcpy(arguments + POINTERS, values, sizeof values);
}

/* The buffer's contents after the kernels have run in turn, from malloc. */
static char *run(yoke_queue *queue, const scene *what, yoke_kernel *const *kernels, size_t count) {
    yoke_buffer *whole = trial_buffer(queue, what->contents, what->bytes);
    yoke_buffer *views[POINTERS];
    yoke_argument arguments[PARAMETERS];
    for (size_t i = 0; i < POINTERS; i++) {
        assert_ok(yoke_buffer_view(whole, what->starts[i], what->sizes[i], &views[i]));
        arguments[i] = yoke_uses(views[i]);
    }
    list_values(what, arguments);
    for (size_t i = 0; i < count; i++)
        assert_ok(yoke_launch(queue, kernels[i], what->range, arguments, PARAMETERS, NULL));
    char *result = malloc(what->bytes);
    assert_non_null(result);
    assert_ok(yoke_read(queue, whole, 0, result, what->bytes));
    for (size_t i = 0; i < POINTERS; i++)
        yoke_buffer_release(views[i]);
    yoke_buffer_release(whole);
    return result;
}

static void compare(const scene *what, char *result, const char *expected, const char *label) {
    for (size_t i = 0; i < what->bytes; i++) {
        if (result[i] != expected[i])
            fail_msg("%s: element %zu differs; the range is %zux%zux%zu", label,
                     i / what->program.element_size, what->range.global[0], what->range.global[1],
                     what->range.global[2]);
    }
    free(result);
}

static yk_layout random_layout(uint64_t *state, size_t dimensions) {
    yk_layout layout = {0};
    size_t items = 1;
    while (items == 1 || items > YK_MOST_ITEMS) {
        items = 1;
        for (size_t d = 0; d < dimensions; d++)
            items *= layout.items[d] = (uint8_t)ANY(state, 1, 1, 2, 4, 4, 8);
    }
    layout.spread = layout.items[0] > 1 ? (uint8_t)ANY(state, 0, 0, 0, 0, 0, 0, 8, 32) : 0;
    return layout;
}

static size_t force(const yk_layout *layout) {
    return yk_timings_force(trial_runtime->scheduler->timings, layout);
}

/* The first pass asks for the forms, so that they are built together. */
static void try_forms(yoke_queue *queue, const scene *what, yoke_kernel *kernel, size_t count,
                      const char *expected, uint64_t state) {
    yk_layout layouts[1 + LAYOUTS_TRIED] = {0};
    for (size_t i = 0; i < count; i++) {
        layouts[i] = i ? random_layout(&state, what->range.dimensions) : layouts[i];
        force(&layouts[i]);
        free(run(queue, what, &kernel, 1));
    }
    yk_programs_await_forms(trial_runtime->programs);
    force(NULL);
    for (const yk_layout *layout = layouts; layout < layouts + count; layout++) {
        char label[128];
        snprintf(label, sizeof label, "%s on %s, %ux%ux%u items%s", yoke_kernel_name(kernel),
                 trial_id(queue), yk_layout_items(*layout, 0), yk_layout_items(*layout, 1),
                 yk_layout_items(*layout, 2), layout->spread ? ", spread" : "");
        force(layout);
        compare(what, run(queue, what, &kernel, 1), expected, label);
        if (force(NULL) != 1)
            fail_msg("%s: there is no such form", label);
    }
}

static bool overlap(const scene *what, size_t i, size_t k) {
    return i != k && what->starts[i] < what->starts[k] + what->sizes[k] &&
           what->starts[k] < what->starts[i] + what->sizes[i];
}

static void try_fusing(yoke_queue *queue, const scene *what, yoke_kernel *const *kernels,
                       uint64_t state) {
    yk_joint joint = {0};
    for (size_t i = 0; i < (size_t)2 * PARAMETERS; i++)
        joint.slots[i] = (uint8_t)(i % PARAMETERS);
    for (size_t i = 0; i < POINTERS; i++)
        joint.apart |=
            (uint64_t) !(overlap(what, i, 0) || overlap(what, i, 1) || overlap(what, i, 2)) << i;
    yoke_kernel *fused = yk_kernel_join(kernels, 2, &joint);
    assert_non_null(fused);
    char *expected = run(queue, what, kernels, 2);
    compare(what, run(queue, what, &fused, 1), expected, "fused");
    try_forms(queue, what, fused, 2, expected, state + 1);
    free(expected);
}

/* One of the launches that are merged, with its own memory, range and values. */
typedef struct patch {
    scene what;
    char *memory;
    yoke_argument arguments[PARAMETERS];
    yk_value values[PARAMETERS];
    yk_launch launch;
} patch;

static void prepare_patch(yoke_queue *queue, const scene *what, size_t number, patch *made) {
    *made = (patch){.what = *what};
    yoke_range *range = &made->what.range;
    made->what.m += (uint32_t)number % 2;
    made->what.p.shift += (int32_t)number;
    range->global[0] += number * GROUP_SIDE;
    range->offset[0] += number;
    range->global[2] -= range->dimensions == 3 && number == 1;
    assert_ok(
        yoke_malloc(trial_device(queue), YOKE_POINTER_DEVICE, what->bytes, (void **)&made->memory));
    assert_ok(yoke_copy(queue, yoke_at_pointer(made->memory), yoke_at_pointer(what->contents),
                        what->bytes, NULL));
    list_values(&made->what, made->arguments);
    for (size_t i = 0; i < PARAMETERS; i++) {
        const yoke_argument *given = &made->arguments[i];
        if (i < POINTERS)
            made->values[i] =
                (yk_value){YK_VALUE_MEMORY, .memory = {NULL, made->memory, what->starts[i]}};
        else
            made->values[i] = (yk_value){
                YK_VALUE_BYTES, given->size,
                .bytes = given->kind == YOKE_ARGUMENT_BYTES ? given->value.address : &given->value};
    }
    made->launch = (yk_launch){.dimensions = (unsigned)range->dimensions, .values = made->values};
    for (size_t d = 0; d < 3; d++) {
        made->launch.count[d] = made->launch.global[d] = range->global[d];
        made->launch.first[d] = made->launch.offset[d] = range->offset[d];
        made->launch.group[d] = range->group[d];
    }
}

static void launch_merged(yoke_queue *queue, yoke_kernel *kernel, const patch *patches) {
    const yk_launch *launches[MERGED];
    for (size_t i = 0; i < MERGED; i++)
        launches[i] = &patches[i].launch;
    yk_joint joint = {.varying = (1U << (PARAMETERS - 1)) - 1};
    yk_merge_describe(launches, MERGED, &joint);
    yoke_kernel *merged = yk_kernel_join(&kernel, 1, &joint);
    assert_non_null(merged);
    const yk_variant *part = NULL;
    assert_ok(yk_kernel_variant(kernel, trial_device(queue), &part));
    char table[YOKE_MAX_VALUE_BYTES];
    yk_merge_fill(part->signature, &joint, launches, MERGED, table);
    yk_launch all = {0};
    yk_merge_range(&joint, launches, MERGED, &all);
    yoke_range range = {.dimensions = all.dimensions};
    memcpy(range.global, all.global, sizeof all.global);
    for (size_t d = 0; d < 3 && all.group[0]; d++)
        range.group[d] = all.group[d] ? all.group[d] : 1;
    assert_ok(YOKE_LAUNCH(queue, merged, range, patches->arguments[PARAMETERS - 1],
                          yoke_value(table, yk_merge_table_of(part->signature, &joint).size)));
}

static void try_merging(yoke_queue *queue, const scene *what, yoke_kernel *kernel) {
    patch patches[MERGED];
    for (size_t i = 0; i < MERGED; i++)
        prepare_patch(queue, what, i, &patches[i]);
    assert_ok(yoke_queue_wait(queue));
    launch_merged(queue, kernel, patches);
    assert_ok(yoke_queue_wait(queue));
    for (patch *one = patches; one < patches + MERGED; one++) {
        char *result = malloc(what->bytes);
        assert_non_null(result);
        assert_ok(yoke_copy(queue, yoke_at_pointer(result), yoke_at_pointer(one->memory),
                            what->bytes, NULL));
        assert_ok(yoke_queue_wait(queue));
        char *expected = run(queue, &one->what, &kernel, 1);
        compare(&one->what, result, expected, "merged");
        free(expected);
        assert_ok(yoke_free(trial_runtime, one->memory));
    }
}

static bool has_addresses(yoke_queue *queue) {
    const yoke_backend backend = trial_properties(queue)->backend;
    return backend == YOKE_BACKEND_HOST || backend == YOKE_BACKEND_CUDA ||
           backend == YOKE_BACKEND_HIP;
}

static void try_seed(yoke_queue *queue, uint64_t seed) {
    uint64_t state = ~seed;
    const scene what = random_scene(seed, has_addresses(queue), &state);
    yoke_program *program = trial_program(what.program.source, NULL);
    yoke_kernel *kernels[2];
    assert_ok(yoke_kernel_create(program, "first", &kernels[0]));
    assert_ok(yoke_kernel_create(program, "second", &kernels[1]));
    force(NULL);
    char *expected = run(queue, &what, kernels, 1);
    const bool grouped = what.program.observes_group;
    try_forms(queue, &what, kernels[0], grouped ? 1 : 1 + LAYOUTS_TRIED, expected, state);
    free(expected);
    if (!grouped && seed % 2 == 0)
        try_fusing(queue, &what, kernels, state);
    else if (has_addresses(queue))
        try_merging(queue, &what, kernels[0]);
    yoke_kernel_release(kernels[0]);
    yoke_kernel_release(kernels[1]);
    yoke_program_release(program);
    free(what.program.source);
    free(what.contents);
}

static void rewrites_change_no_bit(void **seed) {
    for (size_t i = 0; i < trial_queue_count; i++)
        try_seed(trial_queues[i], *(const uint64_t *)*seed);
}

int main(int count, char **words) {
    if (count != 3) {
        fputs("usage: random FIRST LAST | --print SEED\n", stderr);
        return 2;
    }
    const uint64_t first = strtoull(words[1], NULL, 0);
    const uint64_t last = strtoull(words[2], NULL, 0);
    if (strcmp(words[1], "--print") == 0) {
        char *source = generate_kernels(last).source;
        fputs(source, stdout);
        free(source);
        return 0;
    }
    enum { MOST_SEEDS = 1000 };
    static struct {
        uint64_t seed;
        char name[32];
    } jobs[MOST_SEEDS];
    static struct CMUnitTest tests[MOST_SEEDS];
    size_t total = 0;
    for (; total < MOST_SEEDS && first + total <= last; total++) {
        jobs[total].seed = first + total;
        snprintf(jobs[total].name, sizeof jobs[total].name, "seed_%" PRIu64, first + total);
        tests[total] = (struct CMUnitTest){jobs[total].name, rewrites_change_no_bit,
                                           .initial_state = &jobs[total].seed};
    }
    /* The kernels that the forms are compared with must stay plain. */
    setenv("YOKE_TUNING", "off", 1);
    return _cmocka_run_group_tests("forms", tests, total, trial_start, trial_finish);
}
