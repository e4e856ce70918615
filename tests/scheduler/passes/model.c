/* model SELECTOR FIRST_SEED END_SEED: random steps give the same bits with each rewrite forced as
 * with none. A step applies a motif of launches to several patches, and then strays from it. Its
 * arrays are buffers, views and pointers, which may be the same and may overlap. */
#include "rig.h"

#include <stdlib.h>

enum {
    BUFFERS = 10,
    ALLOCATIONS = 6,
    STORES = BUFFERS + ALLOCATIONS,
    WORDS = 4096, /* Of a store. */
    REACH = 1024, /* Of a launch, at most. */
    STARTS = 4,   /* The places in a store at which an array may start. */
    MOST_LAUNCHES = 32,
    ROUNDS = 16
};

static const size_t starts[STARTS] = {0, 1, 64, 2 * (size_t)REACH};

static const char *selector;
static uint64_t first_seed, end_seed;

typedef struct array {
    unsigned store, start;
} array;

typedef struct launch {
    kernel_name kernel;
    array to, from;
    uint32_t value;
    uint32_t drift; /* Is added to the value in each of the later rounds. */
    yoke_range range;
} launch;

typedef struct program {
    launch launches[MOST_LAUNCHES];
    size_t count;
    bool recorded;
    bool swaps; /* Its first two buffers, in each of the last rounds. */
} program;

static unsigned below(uint64_t *state, unsigned bound) {
    return (unsigned)(test_random(state) % bound);
}

static yoke_range random_range(uint64_t *state, kernel_name kernel, size_t items) {
    yoke_range range = yoke_range1(items);
    if (kernel == MIRROR) {
        range.group[0] = 16;
    } else if (kernel == BOX) {
        range = (yoke_range){2 + below(state, 2), {items / 8, 2 + below(state, 2), 2}, {0}, {0}};
        range.offset[1] = below(state, 2);
    }
    return range;
}

/* A launch must not race with itself. */
static bool is_sound(const launch *own) {
    const bool apart = own->to.store != own->from.store ||
                       (own->to.start == STARTS - 1) != (own->from.start == STARTS - 1);
    return apart || (own->kernel <= BOX && own->to.start == own->from.start);
}

/* Roles 0 to 2 are a patch's own arrays, and role 3 is one that all patches share. */
static launch random_launch(uint64_t *state, size_t items) {
    launch made = {below(state, 3) ? below(state, SHIFT + 1) : below(state, KERNELS),
                   {below(state, 3), 0},
                   .from = {below(state, 4), 0}};
    made.value = below(state, made.kernel == SHIFT ? 2 : made.kernel == BOUNDED ? 400 : 1000);
    made.drift = below(state, 3) == 0;
    made.range = random_range(state, made.kernel, items);
    return made;
}

static void add_launch(program *made, launch own, const array *roles) {
    own.to = roles[own.to.store];
    own.from = roles[own.from.store];
    if (is_sound(&own) && made->count < MOST_LAUNCHES)
        made->launches[made->count++] = own;
}

/* Mostly a patch has stores of its own, but now and then it overlaps another or itself. */
static void random_roles(uint64_t *state, unsigned patch, unsigned first_store, array *roles) {
    for (unsigned role = 0; role < 3; role++) {
        roles[role] =
            (array){(first_store + patch / 2 * 3 + role) % STORES, patch % 2 * (STARTS - 1)};
        if (below(state, 8) == 0)
            roles[role] =
                (array){role ? roles[0].store : below(state, STORES), below(state, STARTS)};
    }
    roles[3] = (array){BUFFERS - 1, 0};
}

static program random_program(uint64_t seed) {
    uint64_t *state = &(uint64_t){seed};
    program made = {.recorded = seed % 2, .swaps = below(state, 2)};
    launch motif[4];
    const size_t length = 2 + below(state, 3);
    for (size_t i = 0; i < length; i++)
        motif[i] = random_launch(state, below(state, 8) ? 256 : 128);
    const unsigned patches = 2 + below(state, 5);
    const unsigned first_store = below(state, 3) ? 0 : BUFFERS - below(state, 2);
    const bool sizes_vary = below(state, 2);
    const bool values_vary = below(state, 2);
    array roles[4];
    for (unsigned patch = 0; patch < patches; patch++) {
        random_roles(state, patch, first_store, roles);
        const size_t extra = sizes_vary ? 16 * below(state, 8) : 0;
        const size_t offset = sizes_vary ? 16 * below(state, 2) : 0;
        for (size_t i = 0; i < length; i++) {
            launch own = motif[i];
            own.range.global[0] += own.kernel == BOX ? extra / 8 : extra;
            own.range.offset[0] = offset;
            own.value += values_vary ? below(state, 2) : 0;
            own.drift *= values_vary || patch != 1;
            add_launch(&made, own, roles);
        }
    }
    for (unsigned i = below(state, 4); i > 0; i--) {
        random_roles(state, below(state, patches), first_store, roles);
        add_launch(&made, random_launch(state, 256), roles);
    }
    return made;
}

typedef struct machine {
    rig on;
    yoke_buffer *views[BUFFERS][STARTS];
    uint32_t *pointers[ALLOCATIONS];
} machine;

static yoke_location store_at(const machine *own, size_t store) {
    return store < BUFFERS ? yoke_in_buffer(own->views[store][0], 0)
                           : (yoke_location){.pointer = own->pointers[store - BUFFERS]};
}

static void copy_stores(const machine *own, uint32_t (*words)[WORDS], bool in) {
    for (size_t store = 0; store < STORES; store++) {
        const yoke_location ends[] = {store_at(own, store), {.pointer = words[store]}};
        assert_ok(yoke_copy(own->on.queue, ends[!in], ends[in], sizeof words[store], NULL));
    }
    assert_ok(yoke_queue_wait(own->on.queue));
}

static void make_stores(machine *own) {
    for (size_t i = 0; i < BUFFERS; i++) {
        assert_ok(yoke_buffer_create(own->on.runtime, WORDS * sizeof(uint32_t), &own->views[i][0]));
        for (size_t start = 1; start < STARTS; start++)
            assert_ok(yoke_buffer_view(own->views[i][0], starts[start] * sizeof(uint32_t),
                                       REACH * sizeof(uint32_t), &own->views[i][start]));
    }
    for (size_t i = 0; i < ALLOCATIONS; i++)
        assert_ok(yoke_malloc(own->on.device, YOKE_POINTER_DEVICE, WORDS * sizeof(uint32_t),
                              (void **)&own->pointers[i]));
}

static yoke_argument argument_for(const machine *own, array named) {
    return named.store < BUFFERS
               ? yoke_uses(own->views[named.store][named.start])
               : yoke_pointer(own->pointers[named.store - BUFFERS] + starts[named.start]);
}

static uint32_t value_in(const launch *own, unsigned round) {
    return own->value + own->drift * (round > ROUNDS / 2 ? round - ROUNDS / 2 : 0);
}

static void submit(const machine *own, const program *given, unsigned round) {
    for (const launch *each = given->launches; each < given->launches + given->count; each++)
        assert_ok(YOKE_LAUNCH(own->on.queue, own->on.kernels[each->kernel], each->range,
                              argument_for(own, each->to), argument_for(own, each->from),
                              yoke_uint(value_in(each, round))));
}

static void swap_buffers(machine *own, yoke_recording *recording) {
    for (size_t start = 0; start < STARTS; start++) {
        yoke_buffer *first = own->views[0][start];
        own->views[0][start] = own->views[1][start];
        own->views[1][start] = first;
        if (recording)
            assert_ok(yoke_recording_swap_buffers(recording, first, own->views[0][start]));
    }
}

static void replay(yoke_recording *recording, const program *given, unsigned round) {
    for (size_t i = 0; round > ROUNDS / 2 && i < given->count; i++) {
        if (given->launches[i].drift)
            assert_ok(yoke_recording_set_argument(recording, i, 2,
                                                  yoke_uint(value_in(&given->launches[i], round))));
    }
    assert_ok(yoke_replay(recording, NULL));
}

/* Adds to the counts of what each rewrite has reached. */
static void run(const program *given, unsigned forced, yoke_tuning tuning, uint32_t (*words)[WORDS],
                uint64_t *reached) {
    machine own;
    rig_open(&own.on, selector, forced, RUNTIME(.tuning = tuning));
    make_stores(&own);
    copy_stores(&own, words, true);
    yoke_recording *recording = NULL;
    if (forced && given->recorded) {
        assert_ok(yoke_record_begin(own.on.queue));
        submit(&own, given, 0);
        assert_ok(yoke_record_end(own.on.queue, &recording));
    }
    for (unsigned round = 0; round < ROUNDS; round++) {
        if (given->swaps && round >= ROUNDS - 4)
            swap_buffers(&own, recording);
        if (recording)
            replay(recording, given, round);
        else
            submit(&own, given, round);
        /* The last rounds follow each other with no wait. */
        if (round < ROUNDS - 3)
            assert_ok(yoke_queue_wait(own.on.queue));
        if (forced && round >= 4 && round < ROUNDS - 4)
            rig_await_kernels(&own.on);
    }
    copy_stores(&own, words, false);
    assert_int_equal(rig_counter(&own.on, YOKE_COUNTER_LAUNCHES), ROUNDS * given->count);
    for (size_t i = 0; i < YK_REWRITE_COUNT; i++)
        reached[i] += rig_counter(&own.on, YOKE_COUNTER_MERGED_LAUNCHES + i);
    reached[YK_REWRITE_COUNT] = own.on.device->traits.early_starts;
    assert_ok(yoke_close(own.on.runtime));
}

static void every_rewrite_keeps_every_bit(void **state) {
    (void)state;
    static const unsigned sets[] = {MERGING, FUSING, MERGING | FUSING | STARTING_EARLY,
                                    STARTING_EARLY | FUSING};
    static uint32_t words[2][STORES][WORDS];
    uint64_t reached[2][YK_REWRITE_COUNT + 1] = {{0}};
    for (uint64_t seed = first_seed; seed < end_seed; seed++) {
        const program given = random_program(seed);
        uint64_t bits = seed;
        for (size_t i = 0; i < (size_t)STORES * WORDS; i++)
            words[0][i / WORDS][i % WORDS] = words[1][i / WORDS][i % WORDS] =
                (uint32_t)test_random(&bits);
        const unsigned forced = sets[seed / 2 % YK_COUNT(sets)];
        /* A step runs launch by launch while the tuner searches, and then nothing starts early. */
        const bool searches = !(forced & STARTING_EARLY) || seed / 2 / YK_COUNT(sets) % 2;
        run(&given, 0, YOKE_TUNING_OFF, words[0], reached[0]);
        run(&given, forced, searches ? YOKE_TUNING_ON : YOKE_TUNING_FROZEN, words[1], reached[1]);
        if (memcmp(words[0], words[1], sizeof words[0]) != 0)
            fail_msg("seed %llu gives other bits", (unsigned long long)seed);
    }
    for (size_t i = 0; i < YK_REWRITE_COUNT; i++) {
        printf("# rewrite %zu reached %llu launches\n", i, (unsigned long long)reached[1][i]);
        assert_int_equal(reached[0][i], 0);
        assert_true(reached[1][i] || (i == YK_REWRITE_EARLY && !reached[1][YK_REWRITE_COUNT]));
    }
}

int main(int count, char **words) {
    if (count != 4)
        return 2;
    selector = words[1];
    first_seed = strtoull(words[2], NULL, 10);
    end_seed = strtoull(words[3], NULL, 10);
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_rewrite_keeps_every_bit)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
