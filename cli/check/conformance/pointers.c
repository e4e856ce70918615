/* Device, pinned and shared pointers. */
#include "cli/check/conformance/trial.h"

enum { ITEMS = 1000, BYTES = ITEMS * sizeof(uint32_t) };

static void copy(trial *t, void *to, const void *from, size_t size) {
    OK(yoke_copy(t->queue, yoke_at_pointer(to), yoke_at_pointer(from), size, NULL));
}

/* Host -> pointer -> buffer -> pointer -> pointer -> host, with a fill on the way. */
static void copies_and_fills_reach(trial *t, yoke_pointer_kind kind) {
    const char *data = trial_noise(t, BYTES, 1);
    char *first = trial_pointer(t, kind, BYTES);
    char *second = trial_pointer(t, kind, BYTES + 8);
    char *found = trial_memory(t, BYTES);
    yoke_buffer *buffer = trial_buffer(t, BYTES, NULL);
    EQUAL((uintptr_t)first % 16, 0);
    copy(t, first, data, BYTES);
    OK(yoke_fill(t->queue, yoke_at_pointer(first + 64), "ab", 2, 100, NULL));
    OK(yoke_copy(t->queue, yoke_in_buffer(buffer, 0), yoke_at_pointer(first), BYTES, NULL));
    OK(yoke_copy(t->queue, yoke_at_pointer(second + 3), yoke_in_buffer(buffer, 0), BYTES, NULL));
    OK(yoke_fill(t->queue, yoke_at_pointer(first), "-", 1, BYTES, NULL));
    copy(t, first, second + 3, BYTES);
    copy(t, found, first, BYTES);
    OK(yoke_queue_wait(t->queue));

    char *expected = trial_noise(t, BYTES, 1);
    for (size_t i = 0; i < 100; i++)
        expected[64 + i] = "ab"[i % 2];
    SAME(found, expected, BYTES);
    CONTAINS(buffer, expected);
    if (kind != YOKE_POINTER_DEVICE)
        SAME(first, expected, BYTES);
}

/* Twice, so that a stale copy on either side shows. The kernel gets addresses inside the memory. */
static void kernels_use(trial *t, yoke_pointer_kind kind) {
    yoke_kernel *affine = trial_kernel(t, SOURCE_RANGES, "affine");
    uint32_t *items = trial_pointer(t, kind, BYTES);
    yoke_buffer *buffer = trial_buffer(t, BYTES, NULL);
    for (uint32_t round = 0; round < 2; round++) {
        uint32_t *model = trial_noise(t, BYTES, round);
        uint32_t *between = trial_memory(t, BYTES);
        uint32_t *found = kind == YOKE_POINTER_DEVICE ? trial_memory(t, BYTES) : items;
        if (kind == YOKE_POINTER_DEVICE)
            copy(t, items, trial_noise(t, BYTES, round), BYTES);
        else
            memcpy(items, model, BYTES);
        OK(YOKE_LAUNCH(t->queue, affine, yoke_range1(ITEMS - 7), yoke_updates(buffer),
                       yoke_pointer(items + 7), yoke_uint(3), yoke_uint(1)));
        OK(YOKE_LAUNCH(t->queue, affine, yoke_range1(ITEMS - 7), yoke_pointer(items + 1),
                       yoke_reads(buffer), yoke_uint(5), yoke_uint(2)));
        trial_affine(between, model + 7, 3, 1, 0, ITEMS - 7);
        trial_affine(model + 1, between, 5, 2, 0, ITEMS - 7);
        if (found != items)
            copy(t, found, items, BYTES);
        OK(yoke_queue_wait(t->queue));
        SAME(found, model, BYTES);
    }
}

static void copies_and_fills_reach_device_pointers(trial *t) {
    copies_and_fills_reach(t, YOKE_POINTER_DEVICE);
}

static void copies_and_fills_reach_pinned_pointers(trial *t) {
    void *probe = NULL;
    const yoke_status status = yoke_malloc(t->device, YOKE_POINTER_PINNED, 1, &probe);
    if (status == YOKE_ERROR_UNSUPPORTED && !t->properties->pinned_pointers)
        trial_skip(t, "the device lacks pinned_pointers");
    OK(status);
    OK(yoke_free(t->runtime, probe));
    copies_and_fills_reach(t, YOKE_POINTER_PINNED);
}

static void copies_and_fills_reach_shared_pointers(trial *t) {
    copies_and_fills_reach(t, YOKE_POINTER_SHARED);
}

static void kernels_use_device_pointers(trial *t) {
    kernels_use(t, YOKE_POINTER_DEVICE);
}

static void kernels_use_pinned_pointers(trial *t) {
    kernels_use(t, YOKE_POINTER_PINNED);
}

static void kernels_use_shared_pointers(trial *t) {
    kernels_use(t, YOKE_POINTER_SHARED);
}

static void a_freed_pointer_outlives_its_commands(trial *t) {
    const char *data = trial_noise(t, BYTES, 1);
    yoke_buffer *buffer = trial_buffer(t, BYTES, NULL);
    yoke_event *gate = NULL;
    void *pointer = NULL;
    OK(yoke_malloc(t->device, YOKE_POINTER_DEVICE, BYTES, &pointer));
    OK(yoke_event_create(t->runtime, &gate));
    copy(t, pointer, data, BYTES);
    const yoke_command_options options = trial_after(&gate);
    OK(yoke_copy(t->queue, yoke_in_buffer(buffer, 0), yoke_at_pointer(pointer), BYTES, &options));
    OK(yoke_free(t->runtime, pointer));
    EXPECT(trial_pointer(t, YOKE_POINTER_DEVICE, BYTES) != pointer);
    OK(yoke_event_complete(gate, YOKE_SUCCESS));
    yoke_event_release(gate);
    CONTAINS(buffer, data);
}

static void pointers_are_refused_only_where_they_are_lacking(trial *t) {
    const struct {
        yoke_pointer_kind kind;
        bool offered;
    } kinds[] = {{YOKE_POINTER_DEVICE, t->properties->device_pointers},
                 {YOKE_POINTER_SHARED, t->properties->shared_pointers}};
    for (size_t i = 0; i < COUNT(kinds); i++) {
        void *pointer = NULL;
        FAILS(yoke_malloc(t->device, kinds[i].kind, 64, &pointer),
              kinds[i].offered ? YOKE_SUCCESS : YOKE_ERROR_UNSUPPORTED);
        EQUAL(pointer != NULL, kinds[i].offered);
        OK(yoke_free(t->runtime, pointer));
    }
}

const conformance_case pointer_cases[] = {
    CASE(copies_and_fills_reach_device_pointers, NEEDS_DEVICE_POINTERS),
    CASE(copies_and_fills_reach_pinned_pointers, NEEDS_NOTHING),
    CASE(copies_and_fills_reach_shared_pointers, NEEDS_SHARED_POINTERS),
    CASE(kernels_use_device_pointers, NEEDS_KERNELS | NEEDS_DEVICE_POINTERS),
    CASE(kernels_use_pinned_pointers, NEEDS_KERNELS | NEEDS_PINNED_POINTERS),
    CASE(kernels_use_shared_pointers, NEEDS_KERNELS | NEEDS_SHARED_POINTERS),
    CASE(a_freed_pointer_outlives_its_commands, NEEDS_DEVICE_POINTERS),
    CASE(pointers_are_refused_only_where_they_are_lacking, NEEDS_NOTHING),
    {0}};
