#include "scheduler/operation/remember.h"

#include <string.h>

enum { FEWEST_BUCKETS = 8, MOST_BUCKETS = 4096 };

static uint64_t mix(uint64_t hash, uint64_t word) {
    hash = (hash ^ word) * 0x9E3779B97F4A7C15U;
    return hash ^ hash >> 32;
}

static const void *bytes_of(const yoke_argument *argument) {
    return argument->kind == YOKE_ARGUMENT_SCALAR ? &argument->value : argument->value.address;
}

/* The arguments have not been checked yet. */
static uint64_t bits_of(const yk_dependency *needed, const yoke_argument *arguments, size_t count) {
    const yoke_argument *argument =
        needed->parameter < count ? &arguments[needed->parameter] : NULL;
    uint64_t bits = 0;
    if (argument && yk_is_value(argument) && bytes_of(argument) &&
        needed->offset + needed->size <=
            (argument->kind == YOKE_ARGUMENT_SCALAR ? sizeof argument->value : argument->size))
        memcpy(&bits, (const char *)bytes_of(argument) + needed->offset, needed->size);
    return bits & needed->mask;
}

/* Of what most often tells two launches of a kernel apart. */
static uint64_t hash_of(const yk_kernel_state *kernel, const yoke_range *range,
                        const yoke_argument *arguments, size_t count) {
    uint64_t hash = mix(range->global[0] + (range->global[1] << 21) + (range->global[2] << 42),
                        range->offset[0] + (range->offset[1] << 21) + (range->offset[2] << 42));
    for (size_t i = 0; i < count; i++) {
        if (!yk_is_value(&arguments[i]))
            hash = mix(hash, arguments[i].value.as_ulong + (arguments[i].offset << 20));
    }
    for (size_t i = 0; kernel->hashed && i < kernel->hashed->dependency_count; i++)
        hash = mix(hash, bits_of(&kernel->hashed->dependencies[i], arguments, count));
    return hash;
}

typedef enum likeness { DIFFERENT, SAME, SAME_BUT_FOR_VALUES } likeness;

/* Two words, compared with one instruction. */
typedef uint64_t pair __attribute__((vector_size(16), aligned(8), may_alias));
_Static_assert(sizeof(yoke_range) == 5 * sizeof(pair) &&
                   sizeof(yoke_argument) == 3 * sizeof(pair) &&
                   offsetof(yoke_argument, value) == sizeof(uint64_t),
               "they are compared as pairs of words");

static inline likeness compare(const yk_request *known, const yoke_range *range,
                               const yoke_argument *arguments, size_t count) {
    if (known->count != count)
        return DIFFERENT;
    const pair *old = (const pair *)&known->range;
    const pair *given = (const pair *)range;
    pair difference = (old[0] ^ given[0]) | (old[1] ^ given[1]) | (old[2] ^ given[2]) |
                      (old[3] ^ given[3]) | (old[4] ^ given[4]);
    bool new_values = false;
    for (size_t i = 0; i < count; i++) {
        old = (const pair *)&known->arguments[i];
        given = (const pair *)&arguments[i];
        pair head = old[0] ^ given[0]; /* The kind and type, and the value. */
        if (yk_is_value(&known->arguments[i])) {
            new_values |= head[1] || known->arguments[i].kind == YOKE_ARGUMENT_BYTES;
            head &= (pair){UINT64_MAX, 0};
        }
        difference |= head | (old[1] ^ given[1]) | (old[2] ^ given[2]);
    }
    return difference[0] | difference[1] ? DIFFERENT : new_values ? SAME_BUT_FOR_VALUES : SAME;
}

static bool keeps_footprints(const yk_operation *operation, size_t index,
                             const yoke_argument *given) {
    for (uint64_t rest = operation->fact_workers; rest; rest &= rest - 1) {
        const yk_facts *facts = operation->kernel->entries[__builtin_ctzll(rest)]->facts;
        if (facts && !yk_facts_agree(facts, index, bytes_of(&operation->request.arguments[index]),
                                     bytes_of(given), given->size))
            return false;
    }
    return true;
}

/* The values may change in place only while no run has yet to read them. */
static bool take_values(yk_operation *operation, const yoke_argument *arguments) {
    yoke_argument *own = (yoke_argument *)operation->request.arguments;
    for (size_t i = 0; i < operation->request.count; i++) {
        const yoke_argument *given = &arguments[i];
        const bool scalar = given->kind == YOKE_ARGUMENT_SCALAR;
        if (scalar ? own[i].value.as_ulong == given->value.as_ulong
                   : given->kind != YOKE_ARGUMENT_BYTES)
            continue;
        if (!scalar && !given->value.address)
            return false;
        if (!scalar && memcmp(own[i].value.address, given->value.address, given->size) == 0)
            continue;
        if (operation->waiting ||
            (operation->shaping >> YK_MIN(i, 63) & 1 && !keeps_footprints(operation, i, given)))
            return false;
        if (scalar)
            own[i].value = given->value;
        else
            memcpy((void *)own[i].value.address, given->value.address, given->size);
    }
    return true;
}

__attribute__((always_inline)) static inline bool
serves(yk_operation *operation, const yk_kernel_state *kernel, const yoke_range *range,
       const yoke_argument *arguments, size_t count, uint64_t workers, uint32_t flags) {
    const likeness found = compare(&operation->request, range, arguments, count);
    return found != DIFFERENT && operation->request.workers == workers &&
           operation->request.flags == flags &&
           yk_operation_is_current(operation, kernel->scheduler) &&
           (found == SAME || take_values(operation, arguments));
}

static bool has_values(const yk_operation *operation, const yoke_argument *arguments) {
    for (size_t i = 0; i < operation->request.count; i++) {
        const yoke_argument *given = &arguments[i];
        if (yk_is_value(given) &&
            (!bytes_of(given) ||
             memcmp(bytes_of(given), operation->launch.values[i].bytes, given->size) != 0))
            return false;
    }
    return true;
}

yk_service yk_operation_serve(yk_operation *operation, const yoke_range *range,
                              const yoke_argument *arguments, size_t count, bool may_change) {
    const likeness found =
        count && !arguments ? DIFFERENT : compare(&operation->request, range, arguments, count);
    if (found == DIFFERENT || !yk_operation_is_current(operation, operation->scheduler))
        return YK_SERVES_NOT;
    if (found == SAME || has_values(operation, arguments))
        return YK_SERVES;
    return may_change && take_values(operation, arguments) ? YK_SERVES_CHANGED : YK_SERVES_NOT;
}

static void note_latest(yk_kernel_state *kernel, yk_operation *operation) {
    if (kernel->latest) {
        kernel->latest->successor = operation;
        kernel->latest->successor_forgotten = kernel->forgotten;
    }
    kernel->latest = operation;
}

__attribute__((noinline)) static yk_operation *search(yk_kernel_state *kernel,
                                                      const yoke_range *range,
                                                      const yoke_argument *arguments, size_t count,
                                                      uint64_t workers, uint32_t flags) {
    if (!kernel->remembered || count > YOKE_MAX_ARGUMENTS)
        return NULL;
    const uint64_t hash = hash_of(kernel, range, arguments, count);
    yk_operation *operation = kernel->buckets[hash & (kernel->bucket_count - 1)];
    while (operation && !(operation->hash == hash &&
                          serves(operation, kernel, range, arguments, count, workers, flags)))
        operation = operation->next_remembered;
    if (operation)
        note_latest(kernel, operation);
    return operation;
}

yk_operation *yk_operation_recall(yk_kernel_state *kernel, const yoke_range *range,
                                  const yoke_argument *arguments, size_t count, uint64_t workers,
                                  uint32_t flags) {
    if (count && !arguments)
        return NULL;
    /* A time loop repeats its launches in the same order, so the next is mostly known. */
    const yk_operation *latest = kernel->latest;
    yk_operation *guess =
        latest && latest->successor_forgotten == kernel->forgotten ? latest->successor : NULL;
    if (!guess || !serves(guess, kernel, range, arguments, count, workers, flags))
        return search(kernel, range, arguments, count, workers, flags);
    kernel->latest = guess;
    return guess;
}

static void let_go(yk_operation *operation) {
    operation->remembered = false;
    if (!operation->references)
        yk_operation_free(operation);
}

static void forget(yk_kernel_state *kernel, yk_operation **link) {
    yk_operation *operation = *link;
    *link = operation->next_remembered;
    kernel->remembered--;
    kernel->forgotten++;
    kernel->latest = kernel->latest == operation ? NULL : kernel->latest;
    let_go(operation);
}

static void grow(yk_kernel_state *kernel) {
    const size_t count = YK_MAX(2 * kernel->bucket_count, (size_t)FEWEST_BUCKETS);
    yk_operation **buckets = calloc(count, sizeof *buckets);
    if (!buckets)
        return;
    for (size_t i = 0; kernel->buckets && i < kernel->bucket_count; i++) {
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
    if (!kernel->buckets)
        kernel->hashed = kernel->entries[__builtin_ctzll(operation->workers)]->facts;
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
    kernel->remembered++;
    note_latest(kernel, operation);
}

static yk_operation **place_of_hold(yk_scheduler *scheduler, const yoke_argument *access) {
    const uint64_t hash = mix(mix(access->kind, access->value.as_ulong), access->offset);
    return &scheduler->remembered_holds[hash % YK_REMEMBERED_HOLDS];
}

yk_operation *yk_hold_recall(yk_scheduler *scheduler, const yk_request *request) {
    yk_operation *known = *place_of_hold(scheduler, request->arguments);
    return known && known->request.workers == request->workers &&
                   compare(&known->request, &known->request.range, request->arguments, 1) == SAME &&
                   yk_operation_is_current(known, scheduler)
               ? known
               : NULL;
}

void yk_hold_remember(yk_operation *operation) {
    yk_operation **place = place_of_hold(operation->scheduler, operation->request.arguments);
    if (*place)
        let_go(*place);
    operation->remembered = true;
    *place = operation;
}

void yk_holds_forget(yk_scheduler *scheduler) {
    for (size_t i = 0; i < YK_REMEMBERED_HOLDS; i++) {
        if (scheduler->remembered_holds[i])
            let_go(scheduler->remembered_holds[i]);
    }
}
