/* model_test [SELECTOR [MEMORY_LIMIT]]: with no selector, on simulated nodes. MODEL_SEEDS
 * multiplies the number of programs. */
#include "model.h"
#include "node.h"

#include <pthread.h>
#include <stdlib.h>

enum { THREADS = 4, STEPS = 250 };

static const char portable_source[] = {
#include "mix.cl.inc"
};

static const char glsl_source[] = {
#include "mix.comp.inc"
};

static const char *selector;
static size_t memory_limit;

/* Slow enough that splitting a few thousand indices pays. */
#define SLOW "\"item_ns\": 400"
#define OVERLAPPING "\"streams\": 4, \"graphs\": true"
static const char unequal_node[] =
    "{\"count\": 2, " SLOW ", " OVERLAPPING ", \"peer\": {}}, {\"item_ns\": 900},"
    "{\"item_ns\": 1500, \"streams\": 2, \"host_memory\": true}";

static uint64_t seed_count(uint64_t usual) {
    const char *factor = getenv("MODEL_SEEDS");
    return usual * (factor ? strtoull(factor, NULL, 10) : 1);
}

typedef struct runner {
    const model_world *world;
    uint64_t seed;
    model_outcome outcome;
} runner;

static void *run_program(void *data) {
    runner *own = data;
    model_run(own->world, own->seed, STEPS, &own->outcome);
    return NULL;
}

/* Returns how many calls failed. */
static size_t run_programs(const model_world *world, uint64_t seed, size_t threads) {
    runner runners[THREADS];
    pthread_t started[THREADS];
    for (size_t i = 0; i < threads; i++) {
        runners[i] = (runner){.world = world, .seed = seed * THREADS + i};
        assert_int_equal(pthread_create(&started[i], NULL, run_program, &runners[i]), 0);
    }
    for (size_t i = 0; i < threads; i++)
        pthread_join(started[i], NULL);
    size_t failed = 0;
    for (size_t i = 0; i < threads; i++) {
        assert_string_equal(runners[i].outcome.mismatch, "");
        assert_true(runners[i].outcome.compared > 0 || world->faulty);
        failed += runners[i].outcome.failed;
    }
    return failed;
}

static yoke_kernel *build_mix(yoke_runtime *runtime, const char *source, yoke_language language,
                              const char *name) {
    const yoke_program_options options = {sizeof options, language, .flags = YOKE_PROGRAM_DEFERRED};
    yoke_program *program = NULL;
    yoke_kernel *kernel = NULL;
    assert_ok(yoke_program_create(runtime, source, &options, &program));
    assert_ok(yoke_kernel_create(program, name, &kernel));
    return kernel;
}

static void build_portable(model_world *world) {
    world->mix = build_mix(world->runtime, portable_source, YOKE_LANGUAGE_OPENCL_C, "mix_words");
    world->mix_loosely =
        build_mix(world->runtime, portable_source, YOKE_LANGUAGE_OPENCL_C, "mix_loosely");
}

typedef struct scenario {
    const char *devices;
    yoke_options options;
    size_t threads;
    bool faulty;
    bool portable;          /* The kernels are built from OpenCL C, and so have facts. */
    yoke_counter exercised; /* It must have counted something. */
    bool in_pieces;         /* No device has room for a whole buffer. */
    size_t most_words;      /* Of a buffer, if not 4096. */
} scenario;

static void run_scenario(scenario given) {
    uint64_t counted = 0;
    size_t failed = 0;
    for (uint64_t seed = 1; seed <= seed_count(given.most_words    ? 1
                                               : given.threads > 1 ? 3
                                               : given.portable    ? 4
                                                                   : 8);
         seed++) {
        char devices[512];
        snprintf(devices, sizeof devices, "%s", given.devices);
        if (given.faulty)
            snprintf(devices, sizeof devices,
                     "%s, {" SLOW ", " OVERLAPPING
                     ", \"faults\": {\"lost_at_launch\": %u, \"at_once\": %s}},"
                     "{" SLOW ", \"peer\": {}, \"faults\": {\"lost_at_copy\": %u}}",
                     given.devices, (unsigned)(3 + seed * 7 % 40), seed % 2 ? "true" : "false",
                     (unsigned)(5 + seed * 13 % 90));
        node sim;
        node_open(&sim, devices, &given.options);
        model_world world = {.runtime = sim.runtime, .most_words = 4096, .faulty = given.faulty};
        world.most_words = given.most_words ? given.most_words : world.most_words;
        world.holds_on_devices = given.threads == 1 && !given.in_pieces;
        world.sums = given.portable && given.most_words;
        world.mends = given.portable && !(given.options.flags & YOKE_RUNTIME_CHECK);
        if (given.portable)
            build_portable(&world);
        else
            assert_ok(yoke_kernel_create_function(sim.runtime, "mix", model_mix, NULL, &world.mix));
        world.mix_loosely = given.in_pieces ? NULL : world.mix_loosely;
        assert_ok(model_add_queues(&world, sim.queue));
        failed += run_programs(&world, seed, given.threads);
        counted += node_counter(&sim, -1, given.exercised);
        const yoke_status closed = node_close(&sim);
        assert_true(!closed || given.faulty);
    }
    assert_true(counted > 0);
    assert_int_equal(failed > 0, given.faulty);
}

static void programs_equal_the_model_on_separate_memories(void **state) {
    (void)state;
    run_scenario((scenario){"{\"count\": 3}", .threads = 1, .exercised = YOKE_COUNTER_BYTES_OUT});
}

static void programs_equal_the_model_on_streams_and_in_graphs(void **state) {
    (void)state;
    run_scenario(
        (scenario){"{" OVERLAPPING "}", .threads = 1, .exercised = YOKE_COUNTER_GRAPH_LAUNCHES});
    run_scenario((scenario){"{" SLOW ", " OVERLAPPING ", \"memory\": 45056}",
                            {.depth = 16},
                            .threads = 1,
                            .exercised = YOKE_COUNTER_EVICTIONS});
    run_scenario((scenario){"{" OVERLAPPING "}",
                            {.depth = 64},
                            .threads = THREADS,
                            .exercised = YOKE_COUNTER_GRAPH_LAUNCHES});
}

static void programs_equal_the_model_by_their_facts(void **state) {
    (void)state;
    run_scenario((scenario){unequal_node, .threads = 1, .portable = true,
                            .exercised = YOKE_COUNTER_SPLIT_PARTS});
    run_scenario((scenario){"{" OVERLAPPING ", \"memory\": 45056}", .threads = 1, .portable = true,
                            .exercised = YOKE_COUNTER_EVICTIONS});
    run_scenario((scenario){unequal_node, .threads = THREADS, .portable = true});
}

static void programs_equal_the_model_when_split(void **state) {
    (void)state;
    run_scenario((scenario){unequal_node, .threads = 1, .exercised = YOKE_COUNTER_SPLIT_PARTS});
}

static void programs_equal_the_model_under_eviction(void **state) {
    (void)state;
    run_scenario((scenario){"{\"count\": 3, \"memory\": 45056, " SLOW ", \"peer\": {}}",
                            .threads = 1, .exercised = YOKE_COUNTER_EVICTIONS});
}

#define PAGED "\"page_size\": 4096, \"item_ns\": 40"

static void programs_equal_the_model_in_sparse_memory(void **state) {
    (void)state;
    enum { WORDS = 40000 };
    const char *roomy = "{\"count\": 2, " PAGED ", " OVERLAPPING ", \"peer\": {}}, {" PAGED "}";
    run_scenario((scenario){roomy, .threads = 1, .portable = true,
                            .exercised = YOKE_COUNTER_SPLIT_PARTS, .most_words = WORDS});
    /* Two whole buffers just fit, as launches without facts may need. */
    const char *tight = "{\"count\": 2, \"memory\": 330000, " PAGED ", " OVERLAPPING "}";
    run_scenario((scenario){tight, .threads = THREADS, .exercised = YOKE_COUNTER_EVICTIONS,
                            .most_words = WORDS});
    run_scenario((scenario){tight, .threads = THREADS, .faulty = true, .most_words = WORDS});
}

static void programs_equal_the_model_in_pieces(void **state) {
    (void)state;
    const char *small = "{\"count\": 2, \"memory\": \"88KiB\", " PAGED ", " OVERLAPPING "}";
    for (size_t threads = 1; threads <= THREADS; threads *= THREADS)
        run_scenario((scenario){small, .threads = threads, .portable = true, .in_pieces = true,
                                .exercised = YOKE_COUNTER_EVICTIONS, .most_words = 30000});
}

static void programs_equal_the_model_when_reproducible(void **state) {
    (void)state;
    const yoke_options fixed = {.flags = YOKE_RUNTIME_REPRODUCIBLE};
    run_scenario((scenario){unequal_node, fixed, .threads = 1});
    run_scenario((scenario){"{\"count\": 2, \"memory\": \"128KiB\"}, {\"host_memory\": true}",
                            fixed, .threads = THREADS});
    run_scenario((scenario){"{}", fixed, .threads = THREADS, .faulty = true});
}

static void programs_equal_the_model_when_checked(void **state) {
    (void)state;
    run_scenario((scenario){"{\"count\": 3}", {.flags = YOKE_RUNTIME_CHECK}, .threads = 1});
    run_scenario((scenario){unequal_node,
                            {.flags = YOKE_RUNTIME_CHECK},
                            .threads = 1,
                            .portable = true,
                            .exercised = YOKE_COUNTER_SPLIT_PARTS});
}

static void threads_equal_their_models(void **state) {
    (void)state;
    run_scenario((scenario){"{\"count\": 2, \"memory\": \"128KiB\", " SLOW ", \"peer\": {}},"
                            "{" SLOW ", " OVERLAPPING "}, {" SLOW ", \"host_memory\": true}",
                            .threads = THREADS, .exercised = YOKE_COUNTER_EVICTIONS});
}

static void lost_devices_never_give_wrong_bytes(void **state) {
    (void)state;
    const char *survivors =
        "{" SLOW ", \"memory\": \"64KiB\", \"peer\": {}}, {" SLOW ", " OVERLAPPING "}";
    run_scenario((scenario){survivors, .threads = 1, .faulty = true,
                            .exercised = YOKE_COUNTER_FAILED_COMMANDS});
    run_scenario((scenario){survivors, .threads = THREADS, .faulty = true,
                            .exercised = YOKE_COUNTER_FAILED_COMMANDS});
}

static void programs_equal_the_model_on_the_selected_devices(void **state) {
    (void)state;
    /* Large enough for copies through pinned staging. */
    model_world world = {.most_words = 100000};
    yoke_queue *all = NULL;
    assert_ok(yoke_open(NULL, &world.runtime));
    if (yoke_queue_create(world.runtime, selector, NULL, &all) == YOKE_ERROR_NOT_FOUND) {
        yoke_close(world.runtime);
        skip_because("%s", yoke_last_error());
    }
    assert_non_null(all);
    for (size_t i = 0; i < yoke_queue_device_count(all); i++) {
        yoke_device *device = yoke_queue_device(all, i);
        printf("# %s\n", yoke_device_id(device));
        if (yoke_device_get_properties(device)->backend != YOKE_BACKEND_HOST)
            assert_ok(yoke_device_set_memory_limit(device, memory_limit));
    }
    build_portable(&world);
    assert_ok(yoke_kernel_attach(
        world.mix, build_mix(world.runtime, glsl_source, YOKE_LANGUAGE_GLSL, "main")));
    assert_ok(model_add_queues(&world, all));
    for (uint64_t seed = 1; seed <= seed_count(1); seed++) {
        run_programs(&world, 2 * seed, 1);
        run_programs(&world, 2 * seed + 1, 2);
    }
    assert_ok(yoke_close(world.runtime));
}

int main(int count, char **words) {
    const struct CMUnitTest simulated[] = {
        cmocka_unit_test(programs_equal_the_model_on_separate_memories),
        cmocka_unit_test(programs_equal_the_model_on_streams_and_in_graphs),
        cmocka_unit_test(programs_equal_the_model_by_their_facts),
        cmocka_unit_test(programs_equal_the_model_when_split),
        cmocka_unit_test(programs_equal_the_model_under_eviction),
        cmocka_unit_test(programs_equal_the_model_in_sparse_memory),
        cmocka_unit_test(programs_equal_the_model_in_pieces),
        cmocka_unit_test(programs_equal_the_model_when_reproducible),
        cmocka_unit_test(programs_equal_the_model_when_checked),
        cmocka_unit_test(threads_equal_their_models),
        cmocka_unit_test(lost_devices_never_give_wrong_bytes)};
    const struct CMUnitTest selected[] = {
        cmocka_unit_test(programs_equal_the_model_on_the_selected_devices)};
    if (count < 2)
        return cmocka_run_group_tests(simulated, NULL, NULL);
    selector = words[1];
    memory_limit = count > 2 ? strtoull(words[2], NULL, 10) : 0;
    return cmocka_run_group_tests(selected, NULL, NULL);
}
