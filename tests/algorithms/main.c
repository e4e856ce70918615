/* algorithms SELECTOR [--brief] [--tiled TEAM] [--look-back] [--only PATTERN]
 * Runs every test on each selected device. --tiled makes any device run the kernels of a GPU. */
#include "algorithms/library.h"
#include "subject.h"

#include <getopt.h>

static const char *device_id;
static yk_plan imposed;

static int open_subject(void **state) {
    (void)state;
    subject.seed = 1;
    assert_ok(yoke_open(NULL, &subject.runtime));
    assert_ok(yoke_queue_create(subject.runtime, device_id, NULL, &subject.queue));
    subject.device = yoke_queue_device(subject.queue, 0);
    const bool gpu = yoke_device_get_properties(subject.device)->type == YOKE_DEVICE_GPU;
    subject.large_count = gpu && !imposed.tiled ? 30000001 : 2000003;
    if (imposed.tiled)
        assert_ok(yk_library_impose_plan(subject.runtime, &imposed));
    return 0;
}

static int close_subject(void **state) {
    (void)state;
    assert_ok(yoke_close(subject.runtime));
    return 0;
}

static void parse(int count, char **words) {
    static const struct option options[] = {{"brief", no_argument, NULL, 'b'},
                                            {"tiled", required_argument, NULL, 't'},
                                            {"look-back", no_argument, NULL, 'l'},
                                            {"only", required_argument, NULL, 'o'},
                                            {0}};
    /* With few runs, short arrays already have runs of several tiles. */
    imposed = (yk_plan){.most_runs = 3, .sort_group = YK_TILED_GROUP, .sort_tile_size = 6 * 1024};
    for (int option; (option = getopt_long(count, words, "", options, NULL)) != -1;) {
        if (option == 'b') {
            subject.brief = true;
        } else if (option == 't') {
            imposed.tiled = true;
            imposed.team = (uint32_t)strtoul(optarg, NULL, 10);
        } else if (option == 'l') {
            imposed.look_back = true;
        } else if (option == 'o') {
            cmocka_set_test_filter(optarg);
        } else {
            exit(2);
        }
    }
}

/* The sort uses ballots if the device has sub-groups of the team's size. */
static uint32_t sub_group_size_for(const yoke_device_properties *properties) {
    for (size_t i = 0; properties->sub_groups && i < properties->sub_group_size_count; i++) {
        if (properties->sub_group_sizes[i] == imposed.team)
            return imposed.team;
    }
    return 0;
}

int main(int count, char **words) {
#define LIST_TEST(name) cmocka_unit_test(name),
    const struct CMUnitTest tests[] = {ALGORITHM_TESTS(LIST_TEST)};
    parse(count, words);
    yoke_runtime *runtime = NULL;
    yoke_device *devices[YOKE_MAX_DEVICES];
    size_t found = 0;
    if (yoke_open(NULL, &runtime))
        return 1;
    const yoke_status status =
        yoke_select(runtime, words[optind], devices, LENGTH(devices), &found);
    int failures = status && status != YOKE_ERROR_NOT_FOUND;
    if (failures)
        fprintf(stderr, "%s\n", yoke_last_error());
    size_t tested = 0;
    for (size_t i = 0; i < found && i < LENGTH(devices); i++) {
        const yoke_device_properties *properties = yoke_device_get_properties(devices[i]);
        if (!properties->portable_kernels)
            continue;
        device_id = yoke_device_id(devices[i]);
        imposed.sub_group_size = sub_group_size_for(properties);
        failures += cmocka_run_group_tests_name(device_id, tests, open_subject, close_subject);
        tested++;
    }
    yoke_close(runtime);
    if (failures || tested)
        return failures != 0;
    printf("# skipped: no device matches %s\n", words[optind]);
    return 77;
}
