/* Nd-range kernels: groups, barriers, local memory and sub-groups. */
#include "cli/check/conformance/trial.h"

static yoke_kernel_info query(trial *t, yoke_kernel *kernel) {
    yoke_kernel_info info = {.size = sizeof info};
    OK(yoke_kernel_query(kernel, t->device, &info));
    return info;
}

static void kernels_know_their_kind(trial *t) {
    EQUAL(query(t, trial_kernel(t, SOURCE_RANGES, "visit")).kind, YOKE_KERNEL_RANGE);
    const yoke_kernel_info info = query(t, trial_kernel(t, SOURCE_GROUPS, "reverse"));
    EQUAL(info.kind, YOKE_KERNEL_ND_RANGE);
    EQUAL(info.required_group[0], 32);
    EQUAL(info.parameter_count, 1);
}

static void describe(trial *t, yoke_range range, const size_t group[3]) {
    const size_t items = range.global[0] * range.global[1] * range.global[2];
    uint32_t *expected = trial_memory(t, 4 * items * sizeof *expected);
    for (size_t item = 0; item < items; item++) {
        size_t rest = item;
        for (size_t d = 0; d < 3; rest /= range.global[d++]) {
            const size_t at = rest % range.global[d];
            const size_t fields[] = {at % group[d], at / group[d], group[d],
                                     range.global[d] / group[d]};
            for (size_t field = 0; field < 4; field++)
                expected[4 * item + field] |= (uint32_t)(fields[field] << 8 * d);
        }
    }
    yoke_buffer *out = trial_buffer(t, 4 * items * sizeof *expected, NULL);
    OK(YOKE_LAUNCH(t->queue, trial_kernel(t, SOURCE_GROUPS, "describe_groups"), range,
                   yoke_overwrites(out)));
    CONTAINS(out, expected);
}

static void groups_have_the_callers_shape(trial *t) {
    const yoke_range range = yoke_with_offset(yoke_range3(12, 6, 10), 100, 7, 1);
    describe(t, yoke_with_group(range, 4, 3, 2), (const size_t[]){4, 3, 2});
}

static void an_nd_range_without_a_group_gets_a_divisor(trial *t) {
    const yoke_range range = yoke_range2(210, 33);
    size_t group[3];
    OK(yoke_group_size(trial_kernel(t, SOURCE_GROUPS, "describe_groups"), t->device, range, group,
                       NULL));
    for (size_t d = 0; d < 3; d++)
        EXPECT(group[d] && range.global[d] % group[d] == 0);
    describe(t, range, group);
}

static void a_barrier_orders_local_memory_in_the_required_group(trial *t) {
    enum { ITEMS = 32 * 41 };
    const uint32_t *in = trial_noise(t, ITEMS * sizeof *in, 1);
    uint32_t *expected = trial_memory(t, ITEMS * sizeof *in);
    for (size_t i = 0; i < ITEMS; i++)
        expected[i] = in[i ^ 31];
    yoke_buffer *values = trial_buffer(t, ITEMS * sizeof *in, in);
    OK(YOKE_LAUNCH(t->queue, trial_kernel(t, SOURCE_GROUPS, "reverse"), yoke_range1(ITEMS),
                   yoke_updates(values)));
    CONTAINS(values, expected);
}

static void local_arguments_get_memory_of_their_own(trial *t) {
    enum { GROUP = 50, GROUPS = 23, ITEMS = GROUP * GROUPS };
    const uint32_t *in = trial_noise(t, ITEMS * sizeof *in, 1);
    uint32_t expected[GROUPS][2] = {0};
    for (size_t i = 0; i < ITEMS; i++) {
        uint32_t *own = expected[i / GROUP];
        own[0] += in[i];
        own[1] = in[i] > own[1] ? in[i] : own[1];
    }
    yoke_buffer *out = trial_buffer(t, sizeof expected, NULL);
    OK(YOKE_LAUNCH(t->queue, trial_kernel(t, SOURCE_GROUPS, "reduce"),
                   yoke_with_group(yoke_range1(ITEMS), GROUP, 1, 1), yoke_overwrites(out),
                   yoke_reads(trial_buffer(t, ITEMS * sizeof *in, in)),
                   yoke_local(GROUP * sizeof *in), yoke_local(GROUP * sizeof *in)));
    CONTAINS(out, expected);
}

static uint32_t hungry_result(size_t group) {
    uint32_t state[96];
    for (uint32_t i = 0; i < 96; i++)
        state[i] = i;
    uint32_t result = (uint32_t)group;
    for (uint32_t i = 0; i < 96; i++) {
        state[i] = state[i] * 3 + state[(i + 1) % 96];
        result += state[i];
    }
    return result;
}

static void groups_stay_within_the_kernels_own_limit(trial *t) {
    yoke_kernel *hungry = trial_kernel(t, SOURCE_GROUPS, "hungry");
    const size_t limit = query(t, hungry).max_group_size;
    EXPECT(limit > 0 && limit <= t->properties->max_work_group_size);
    size_t group[3];
    OK(yoke_group_size(hungry, t->device, yoke_range1(1 << 20), group, NULL));
    EXPECT(group[0] <= limit);

    yoke_buffer *values = trial_buffer(t, (limit + 1) * sizeof(uint32_t), NULL);
    FAILS(YOKE_LAUNCH(t->queue, hungry, yoke_with_group(yoke_range1(limit + 1), limit + 1, 1, 1),
                      yoke_updates(values), yoke_uint(1)),
          YOKE_ERROR_LIMIT);
    MENTIONS("%zu", limit);
    OK(YOKE_LAUNCH(t->queue, hungry, yoke_with_group(yoke_range1(limit), limit, 1, 1),
                   yoke_updates(values), yoke_uint(1)));
    const uint32_t *found = trial_read(t, values);
    EQUAL(found[limit - 1], hungry_result(limit));
    EQUAL(found[limit], 0);
}

typedef struct lane {
    uint32_t sub_group, index, size, sum, scan, first;
} lane;

/* OpenCL leaves open which work-items form a sub-group, so this takes their word for it. */
static void sub_groups_reduce_scan_and_broadcast(trial *t) {
    enum { ITEMS = 256 };
    yoke_buffer *out = trial_buffer(t, ITEMS * sizeof(lane), NULL);
    OK(YOKE_LAUNCH(t->queue, trial_kernel(t, SOURCE_SUB_GROUPS, "sub_groups"),
                   yoke_with_group(yoke_range1(ITEMS), 128, 1, 1), yoke_overwrites(out)));
    const lane *lanes = trial_read(t, out);
    for (size_t i = 0; i < ITEMS; i++) {
        lane expected = {lanes[i].sub_group, lanes[i].index, 0, 0, 0, 0};
        for (uint32_t other = 0; other < ITEMS; other++) {
            if (lanes[other].sub_group != expected.sub_group)
                continue;
            const uint32_t value = other * 3 + 1;
            expected.size++;
            expected.sum += value;
            expected.scan += lanes[other].index <= expected.index ? value : 0;
            expected.first += lanes[other].index == 0 ? value : 0;
        }
        SAME(&lanes[i], &expected, sizeof expected);
    }
    bool listed = !t->properties->sub_group_size_count;
    for (size_t i = 0; i < t->properties->sub_group_size_count; i++)
        listed |= t->properties->sub_group_sizes[i] == lanes[0].size;
    EXPECT(listed || lanes[0].size == 128);
}

const conformance_case group_cases[] = {
    CASE(kernels_know_their_kind, NEEDS_KERNELS),
    CASE(groups_have_the_callers_shape, NEEDS_KERNELS),
    CASE(an_nd_range_without_a_group_gets_a_divisor, NEEDS_KERNELS),
    CASE(a_barrier_orders_local_memory_in_the_required_group, NEEDS_KERNELS),
    CASE(local_arguments_get_memory_of_their_own, NEEDS_KERNELS),
    CASE(groups_stay_within_the_kernels_own_limit, NEEDS_KERNELS),
    CASE(sub_groups_reduce_scan_and_broadcast, NEEDS_KERNELS | NEEDS_SUB_GROUPS),
    {0}};
