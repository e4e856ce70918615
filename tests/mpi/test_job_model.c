/* The model test's random programs, on queues over all ranks. MODEL_SEEDS multiplies their number.
 */
#include "ranks.h"
#include "tests/scheduler/command/model.h"

static const char source[] = {
#include "mix.cl.inc"
};

enum { STEPS = 100 };

typedef struct scenario {
    const char *selector;
    size_t devices; /* For each rank, if it is not to take what binding gives it. */
    uint32_t flags;
    bool portable;
    size_t most_words;
} scenario;

static yoke_queue *make_queue(yoke_runtime *runtime, const scenario *given) {
    yoke_device *devices[4];
    size_t found = 0;
    yoke_queue *queue = NULL;
    assert_ok(yoke_select(runtime, given->selector, devices, 4, &found));
    const yoke_queue_options options = {sizeof options, devices, given->devices, NULL};
    assert_ok(yoke_mpi_queue_create(runtime, MPI_COMM_WORLD,
                                    given->devices ? NULL : given->selector, &options, &queue));
    return queue;
}

static void build_kernels(model_world *world, bool portable) {
    yoke_program *program = NULL;
    if (!portable) {
        assert_ok(yoke_kernel_create_function(world->runtime, "mix", model_mix, NULL, &world->mix));
        return;
    }
    assert_ok(yoke_program_create(world->runtime, source, NULL, &program));
    assert_ok(yoke_kernel_create(program, "mix_words", &world->mix));
    assert_ok(yoke_kernel_create(program, "mix_loosely", &world->mix_loosely));
}

static void run_scenario(scenario given) {
    static uint64_t seed;
    const char *factor = getenv("MODEL_SEEDS");
    model_world world = {.runtime = open_with_four_gpus(given.flags),
                         .most_words = given.most_words};
    world.mends = given.portable && !(given.flags & YOKE_RUNTIME_CHECK);
    yoke_queue *queues[] = {make_queue(world.runtime, &given), make_queue(world.runtime, &given)};
    for (size_t i = 0; i < MODEL_QUEUES; i++)
        world.queues[i] = queues[i % 2];
    world.recorder = queues[1];
    build_kernels(&world, given.portable);
    for (uint64_t left = factor ? strtoull(factor, NULL, 10) : 1; left > 0; left--) {
        model_outcome outcome = {0};
        model_run(&world, ++seed + 1000 * (uint64_t)ranks, STEPS, &outcome);
        assert_string_equal(outcome.mismatch, "");
        assert_true(outcome.compared > 0);
    }
    assert_ok(yoke_close(world.runtime));
}

static void programs_equal_the_model_by_their_facts(void **state) {
    (void)state;
    run_scenario((scenario){"host", .portable = true, .most_words = 4096});
    run_scenario((scenario){"host", .portable = true, .most_words = 150000});
}

static void programs_equal_the_model_by_their_declarations(void **state) {
    (void)state;
    run_scenario((scenario){"host", .most_words = 600});
    run_scenario((scenario){"sim:*", 1, .most_words = 4096});
}

static void programs_equal_the_model_on_two_devices_a_rank(void **state) {
    (void)state;
    run_scenario((scenario){"sim:*", 2, .portable = true, .most_words = 4096});
}

static void programs_equal_the_model_when_checked_and_reproducible(void **state) {
    (void)state;
    run_scenario(
        (scenario){"sim:*", 1, YOKE_RUNTIME_CHECK | YOKE_RUNTIME_REPRODUCIBLE, true, 2000});
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(programs_equal_the_model_by_their_facts),
        cmocka_unit_test(programs_equal_the_model_by_their_declarations),
        cmocka_unit_test(programs_equal_the_model_on_two_devices_a_rank),
        cmocka_unit_test(programs_equal_the_model_when_checked_and_reproducible)};
    setenv("YOKE_WARNINGS", "0", 1);
    start_ranks_at(getenv("MODEL_THREAD_MULTIPLE") ? MPI_THREAD_MULTIPLE : MPI_THREAD_FUNNELED);
    const int failed = cmocka_run_group_tests(tests, NULL, NULL);
    MPI_Finalize();
    return failed;
}
