#include "scheduler/policy/tuning/rule.h"

#include "core/base/error.h"
#include "core/device/target.h"

#include <string.h>

enum {
    USUAL_SIZE = 256,    /* Enough to hide the cost of starting a group in the lightest kernel. */
    CPU_SIZE = 1024,     /* A group is a loop there, and a long one vectorises best. */
    CPU_SMALLEST = 16,   /* A vector of floats. */
    GROUPS_PER_UNIT = 4, /* With fewer, a unit idles while one of them starts or ends. */
    LARGEST_SIZE = 1024, /* Above it no device gains, and searches would grow long. */
    TILE_ROW = 16,       /* 64 bytes of floats: two whole memory transactions. */
    LONG_TILE_ROW = 64,
    TILE_SIDE = 4,
    ASSUMED_MULTIPLE = 32,
    SMALLEST_LOCAL_ARRAY = 32 * sizeof(float),
    REGISTER_STEP = 8,
    MOST_DIVISORS = 256,
};

yk_group_limits yk_group_limits_of(const yk_variant *variant, const yoke_target *device) {
    const yk_function_limits *kernel = &variant->limits;
    yk_group_limits limits = {
        .compute_units = YK_MAX(yk_target_integer(device, "max_compute_units"), 1),
        .items_per_unit = yk_target_integer(device, "max_work_items_per_compute_unit"),
        .groups_per_unit = yk_target_integer(device, "max_groups_per_compute_unit"),
        .registers_per_unit = yk_target_integer(device, "registers_per_compute_unit"),
        .registers = kernel->registers,
        .local_bytes = kernel->local_bytes,
        .cpu = yk_target_boolean(device, "is_cpu"),
        .exact = !variant->signature->guarded,
    };
    limits.usual_size = yk_target_integer(device, "default_work_group_size");
    if (!limits.usual_size)
        limits.usual_size = USUAL_SIZE;
    const size_t device_size = yk_target_integer(device, "max_work_group_size");
    limits.max_size = YK_MIN(device_size ? device_size : LARGEST_SIZE, LARGEST_SIZE);
    if (kernel->max_group_size)
        limits.max_size = YK_MIN(limits.max_size, kernel->max_group_size);
    uint64_t sides[3] = {0};
    yk_target_list(device, "max_work_item_sizes", sides, 3);
    for (size_t d = 0; d < 3; d++)
        limits.max_sides[d] = sides[d] ? YK_MIN(sides[d], limits.max_size) : limits.max_size;
    limits.multiple = YK_MAX(kernel->group_multiple, kernel->sub_group_size);
    if (!limits.multiple)
        limits.multiple = yk_target_integer(device, "warp_size");
    if (!limits.multiple)
        limits.multiple = ASSUMED_MULTIPLE;
    return limits;
}

bool yk_group_allowed(const yk_group_limits *limits, const yk_shape *shape, const size_t group[3]) {
    for (size_t d = 0; d < 3; d++) {
        if (group[d] == 0 || group[d] > (d < shape->dimensions ? limits->max_sides[d] : 1) ||
            (limits->exact && shape->count[d] % group[d] != 0))
            return false;
    }
    return group[0] * group[1] * group[2] <= limits->max_size;
}

static size_t power_below(size_t value) {
    return value ? (size_t)1 << (63 - __builtin_clzll(value)) : 1;
}

/* The work-items that a compute unit holds at once in groups of this size; 0 if not known. */
static size_t resident_items(const yk_group_limits *limits, size_t size) {
    const size_t steps = (limits->registers + REGISTER_STEP - 1) / REGISTER_STEP;
    size_t items = steps ? limits->registers_per_unit / (steps * REGISTER_STEP) : 0;
    if (limits->items_per_unit)
        items = YK_MIN(items, limits->items_per_unit);
    const size_t groups = items / size;
    return size * (limits->groups_per_unit ? YK_MIN(groups, limits->groups_per_unit) : groups);
}

/* The local memory of a kernel that may keep an element for each of its work-items; else 0. A few
 * bytes are a flag or the driver's own, and a kernel that may be padded has none of its own. */
static size_t local_array_bytes(const yk_group_limits *limits, const yk_shape *shape) {
    const size_t bytes = limits->local_bytes + shape->local_bytes;
    return limits->exact && bytes >= SMALLEST_LOCAL_ARRAY ? bytes : 0;
}

/* A power of two. */
static size_t choose_size(const yk_group_limits *limits, const yk_shape *shape,
                          const char **reason) {
    const size_t smallest = limits->cpu ? CPU_SMALLEST : power_below(limits->multiple);
    size_t size = limits->cpu ? CPU_SIZE : YK_MAX(power_below(limits->usual_size), smallest);
    *reason = limits->cpu ? "long contiguous rows, which a CPU vectorises"
                          : "the usual size for a GPU, in whole sub-groups";
    if (!limits->cpu && !limits->exact && shape->dimensions == 1 &&
        (limits->walk.gathers || !limits->walk.known) &&
        resident_items(limits, 2 * size) >= GROUPS_PER_UNIT * 2 * size) {
        size *= 2;
        *reason = "large groups, whose items share a cache, since a compute unit holds several";
    }
    if (size > limits->max_size) {
        size = power_below(limits->max_size);
        *reason = "the largest size that the kernel and the device allow";
    }
    const size_t local_bytes = local_array_bytes(limits, shape);
    while (local_bytes && size > smallest && size * sizeof(double) > local_bytes) {
        size /= 2;
        *reason = "no more work-items than its local memory has elements";
    }
    while (size > smallest &&
           resident_items(limits, size / 2) * 8 > resident_items(limits, size) * 9) {
        size /= 2;
        *reason = "smaller groups, so that more of them fit in the registers";
    }
    const double share = yk_shape_items(shape) / (double)(GROUPS_PER_UNIT * limits->compute_units);
    while (size > smallest && (double)size > share) {
        size /= 2;
        *reason = "smaller groups, so that every compute unit has several";
    }
    return size;
}

/* Whether a side that is a power of two pads the count by at most an eighth. */
static bool pads_little(size_t count, size_t side) {
    return ((0 - count) & (side - 1)) <= count / 8;
}

/* Doubles one side until it is `most` long, the group has `size` items, or it pads too much. */
static void grow(const yk_group_limits *limits, const yk_shape *shape, size_t size, size_t d,
                 size_t most, size_t group[3]) {
    while (d < shape->dimensions && group[d] * 2 <= YK_MIN(most, limits->max_sides[d]) &&
           group[0] * group[1] * group[2] * 2 <= size && pads_little(shape->count[d], group[d] * 2))
        group[d] *= 2;
}

/* The threads of a sub-group are neighbours along the first side that is longer than 1. So a kernel
 * that walks along a later axis gets no length before that, and one that reads along one axis and
 * writes along another gets sub-groups that are tiles, longer where it writes. */
static bool follow_walk(const yk_group_limits *limits, const yk_shape *shape, size_t size,
                        size_t group[3]) {
    const unsigned reads = yk_axis_within(limits->walk.read_axis, shape);
    const unsigned writes = yk_axis_within(limits->walk.write_axis, shape);
    const unsigned first = YK_MIN(reads, writes);
    const unsigned last = YK_MAX(reads, writes);
    if (last == 0 || shape->count[last] < limits->multiple)
        return false;
    group[0] = group[1] = group[2] = 1;
    if (first != last)
        grow(limits, shape, size, first, first == writes ? 2 * TILE_SIDE : TILE_SIDE, group);
    grow(limits, shape, size, last, size, group);
    for (size_t d = shape->dimensions; d-- > 0;)
        grow(limits, shape, size, d, size, group);
    return 4 * group[0] * group[1] * group[2] > size;
}

static void shape_group(const yk_group_limits *limits, const yk_shape *shape, size_t size,
                        size_t group[3]) {
    /* A GPU gets a tile, which shares the most between neighbours. In a plane, short rows lose less
     * unless it is known that the kernel walks along them. */
    size_t tile_row = limits->multiple;
    if (shape->dimensions == 2 && (!limits->walk.known || limits->walk.scattered))
        tile_row = YK_MAX(TILE_ROW, limits->multiple / 2);
    else if (shape->dimensions == 2 && pads_little(shape->count[0], LONG_TILE_ROW))
        tile_row = YK_MAX(LONG_TILE_ROW, limits->multiple);
    const size_t row = limits->cpu || shape->dimensions == 1 ? size : tile_row;
    const size_t longest = YK_MIN(size, limits->max_sides[0]);
    group[0] = power_below(YK_MIN(row, longest));
    group[1] = group[2] = 1;
    const bool whole_rows = shape->dimensions > 1 && shape->count[0] <= YK_MIN(2 * row, longest) &&
                            !pads_little(shape->count[0], group[0]);
    if (whole_rows) {
        group[0] = YK_MAX(shape->count[0], 1);
        /* Such groups cannot have the size exactly, so they get the nearest. */
        size = YK_MIN(size + (limits->exact ? 0 : size / 3), limits->max_size);
    }
    grow(limits, shape, size, 1, shape->dimensions == 3 ? 2 : size, group);
    grow(limits, shape, size, 2, size, group);
    grow(limits, shape, size, 1, size, group);
    if (!whole_rows)
        grow(limits, shape, size, 0, size, group);
    /* Padding costs less than groups that are too small for the device. */
    for (size_t d = 0; d < shape->dimensions; d++) {
        while (group[0] * group[1] * group[2] * 4 <= size && group[d] < shape->count[d] &&
               group[d] * 2 <= limits->max_sides[d])
            group[d] *= 2;
    }
}

/* From the prime factors, since a range that drifts pays for this on every launch. */
static size_t list_divisors(size_t count, size_t most, size_t divisors[MOST_DIVISORS]) {
    size_t found = 0;
    divisors[found++] = 1;
    for (size_t prime = 2; prime <= most && count > 1; prime += 1 + prime % 2) {
        if (prime * prime > count)
            prime = count;
        const size_t known = found;
        for (size_t power = prime; count % prime == 0; count /= prime) {
            for (size_t i = 0; i < known && found < MOST_DIVISORS; i++) {
                if (divisors[i] * power <= most)
                    divisors[found++] = divisors[i] * power;
            }
            power = YK_MIN(power * prime, most + 1);
        }
    }
    return found;
}

/* Full sub-groups matter most, then contiguous rows and being near the size that was wanted. */
static double merit(const yk_group_limits *limits, size_t wanted, const size_t group[3]) {
    const size_t size = group[0] * group[1] * group[2];
    const size_t padded = (size + limits->multiple - 1) / limits->multiple * limits->multiple;
    const double full = (double)size / (double)padded;
    const double near = (double)YK_MIN(size, wanted) / (double)YK_MAX(size, wanted);
    const size_t row = limits->cpu ? wanted : limits->multiple;
    const double contiguous = (double)YK_MIN(group[0], row) / (double)row;
    return full * full * (0.5 + near) * (1 + contiguous);
}

static void divide_range(const yk_group_limits *limits, const yk_shape *shape, size_t wanted,
                         size_t group[3]) {
    const size_t most = local_array_bytes(limits, shape) ? wanted : limits->max_size;
    size_t divisors[3][MOST_DIVISORS];
    size_t counts[3];
    for (size_t d = 0; d < 3; d++)
        counts[d] = list_divisors(shape->count[d], YK_MIN(most, limits->max_sides[d]), divisors[d]);
    double best = -1;
    for (size_t z = 0; z < counts[2]; z++) {
        for (size_t y = 0; y < counts[1]; y++) {
            for (size_t x = 0; x < counts[0]; x++) {
                const size_t sides[3] = {divisors[0][x], divisors[1][y], divisors[2][z]};
                if (sides[0] * sides[1] * sides[2] > most)
                    continue;
                const double value = merit(limits, wanted, sides);
                if (value > best) {
                    best = value;
                    memcpy(group, sides, sizeof sides);
                }
            }
        }
    }
}

const char *yk_default_group(const yk_group_limits *limits, const yk_shape *shape,
                             size_t group[3]) {
    const char *reason = NULL;
    const size_t size = choose_size(limits, shape, &reason);
    if (follow_walk(limits, shape, size, group))
        return "long where the kernel's accesses are contiguous";
    shape_group(limits, shape, size, group);
    if (!limits->exact || yk_group_allowed(limits, shape, group))
        return reason;
    divide_range(limits, shape, size, group);
    return "the best divisor of the range, since this kernel cannot be padded";
}
