#include "scheduler/operation/remember.h"

#include <string.h>

enum { FEWEST_BUCKETS = 8, MOST_BUCKETS = 4096 };

static bool is_shaping(const yk_kernel_state *kernel, size_t index) {
    return kernel->shaping >> YK_MIN(index, 63) & 1;
}

static uint64_t mix(uint64_t hash, uint64_t word) {
    hash = (hash ^ word) * 0x9E3779B97F4A7C15U;
    return hash ^ hash >> 32;
}

/* Of what most often tells two launches of a kernel apart. */
static uint64_t hash_of(const yk_kernel_state *kernel, const yoke_range *range,
                        const yoke_argument *arguments, size_t count) {
    uint64_t hash = mix(range->global[0] + (range->global[1] << 21) + (range->global[2] << 42),
                        range->offset[0] + (range->offset[1] << 21) + (range->offset[2] << 42));
    for (size_t i = 0; i < count; i++) {
        const yoke_argument *argument = &arguments[i];
        if (!yk_is_value(argument) ||
            (argument->kind == YOKE_ARGUMENT_SCALAR && is_shaping(kernel, i)))
            hash = mix(hash, argument->value.as_ulong + (argument->offset << 20));
    }
    return hash;
}

typedef enum likeness { DIFFERENT, SAME, SAME_BUT_FOR_VALUES } likeness;

/* Compares all but the values' bytes, without a branch for each field. */
static inline likeness compare(const yk_request *known, const yoke_range *range,
                               const yoke_argument *arguments, size_t count) {
    if (known->count != count)
        return DIFFERENT;
    uint64_t difference = known->range.dimensions ^ range->dimensions;
    for (size_t axis = 0; axis < 3; axis++)
        difference |= (known->range.global[axis] ^ range->global[axis]) |
                      (known->range.offset[axis] ^ range->offset[axis]) |
                      (known->range.group[axis] ^ range->group[axis]);
    uint64_t new_values = 0;
    for (const yoke_argument *old = known->arguments, *given = arguments; given < arguments + count;
         old++, given++) {
        const uint64_t value = old->value.as_ulong ^ given->value.as_ulong;
        difference |= (uint64_t)((old->kind ^ given->kind) | (old->type ^ given->type)) |
                      (old->offset ^ given->offset) | (old->size ^ given->size) |
                      (old->stride ^ given->stride) | (old->halo ^ given->halo);
        if (yk_is_value(old))
            new_values |= value | (old->kind == YOKE_ARGUMENT_BYTES);
        else
            difference |= value;
    }
    return difference ? DIFFERENT : new_values ? SAME_BUT_FOR_VALUES : SAME;
}

/* The values may change in place only while no run has yet to read them. */
static bool take_values(yk_operation *operation, const yoke_argument *arguments) {
    yoke_argument *own = (yoke_argument *)operation->request.arguments;
    for (size_t i = 0; i < operation->request.count; i++) {
        const bool fixed = operation->waiting || is_shaping(operation->kernel, i);
        if (own[i].kind == YOKE_ARGUMENT_SCALAR) {
            if (own[i].value.as_ulong == arguments[i].value.as_ulong)
                continue;
            if (fixed)
                return false;
            own[i].value = arguments[i].value;
        } else if (own[i].kind == YOKE_ARGUMENT_BYTES) {
            const void *bytes = arguments[i].value.address;
            if (!bytes || (fixed && memcmp(own[i].value.address, bytes, own[i].size) != 0))
                return false;
            if (!fixed)
                memcpy((void *)own[i].value.address, bytes, own[i].size);
        }
    }
    return true;
}

static inline bool serves(yk_operation *operation, const yk_kernel_state *kernel,
                          const yoke_range *range, const yoke_argument *arguments, size_t count,
                          uint64_t workers, uint32_t flags) {
    const likeness found = compare(&operation->request, range, arguments, count);
    return found != DIFFERENT && operation->request.workers == workers &&
           operation->request.flags == flags &&
           yk_operation_is_current(operation, kernel->scheduler) &&
           (found == SAME || take_values(operation, arguments));
}

yk_operation *yk_operation_recall(yk_kernel_state *kernel, const yoke_range *range,
                                  const yoke_argument *arguments, size_t count, uint64_t workers,
                                  uint32_t flags) {
    if (!kernel->remembered || count > YOKE_MAX_ARGUMENTS || (count && !arguments))
        return NULL;
    /* A kernel that always has the same launch needs no hash. */
    const bool hashed = !kernel->only;
    const uint64_t hash = hashed ? hash_of(kernel, range, arguments, count) : 0;
    yk_operation *operation =
        hashed ? kernel->buckets[hash & (kernel->bucket_count - 1)] : kernel->only;
    for (; operation; operation = operation->next_remembered) {
        if (hashed && operation->hash != hash)
            continue;
        if (serves(operation, kernel, range, arguments, count, workers, flags))
            return operation;
    }
    return NULL;
}

static void forget(yk_kernel_state *kernel, yk_operation **link) {
    yk_operation *operation = *link;
    *link = operation->next_remembered;
    kernel->remembered--;
    operation->remembered = false;
    if (!operation->references)
        yk_operation_free(operation);
}

static void grow(yk_kernel_state *kernel) {
    const size_t count = YK_MAX(2 * kernel->bucket_count, (size_t)FEWEST_BUCKETS);
    yk_operation **buckets = calloc(count, sizeof *buckets);
    if (!buckets)
        return;
    for (size_t i = 0; i < kernel->bucket_count; i++) {
        for (yk_operation *operation = NULL; (operation = kernel->buckets[i]);) {
            kernel->buckets[i] = operation->next_remembered;
            operation->next_remembered = buckets[operation->hash & (count - 1)];
            buckets[operation->hash & (count - 1)] = operation;
        }
    }
    free(kernel->buckets);
    kernel->buckets = buckets;
    kernel->bucket_count = count;
}

void yk_operation_remember(yk_operation *operation) {
    yk_kernel_state *kernel = operation->kernel;
    const yk_request *request = &operation->request;
    if (kernel->remembered >= kernel->bucket_count && kernel->bucket_count < MOST_BUCKETS)
        grow(kernel);
    if (!kernel->buckets)
        return;
    operation->hash = hash_of(kernel, &request->range, request->arguments, request->count);
    yk_operation **bucket = &kernel->buckets[operation->hash & (kernel->bucket_count - 1)];
    /* It replaces one older launch with its hash, and in a full table the whole bucket. Keeping the
     * other lets two launches alternate that differ only in what the hash leaves out. */
    const bool full = kernel->remembered >= MOST_BUCKETS;
    bool spared = false;
    for (yk_operation **link = bucket; *link;) {
        const bool alike = (*link)->hash == operation->hash;
        if (full || (alike && spared))
            forget(kernel, link);
        else
            link = &(*link)->next_remembered;
        spared |= alike;
    }
    operation->remembered = true;
    operation->next_remembered = *bucket;
    *bucket = operation;
    kernel->only = ++kernel->remembered == 1 ? operation : NULL;
}
