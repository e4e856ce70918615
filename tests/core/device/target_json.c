/* Targets to and from JSON, files and names. */
#include "core/base/error.h"
#include "core/device/target.h"
#include "tests/core/device/mock_node.h"

#include <jansson.h>
#include <limits.h>
#include <stdlib.h>

static uint64_t random_integer(uint64_t *seed) {
    static const uint64_t edges[] = {0, INT64_MAX, (uint64_t)INT64_MAX + 1, UINT64_MAX};
    const uint64_t bits = test_random(seed);
    return bits % 4 ? bits >> test_random(seed) % 64 : edges[test_random(seed) % YK_COUNT(edges)];
}

static const char *random_text(uint64_t *seed, char text[64]) {
    static const char *const parts[] = {"a",    "7", " ", "\"", "\\", "\n",
                                        "\x01", "é", "𝛑", "[{", "}"};
    *text = '\0';
    for (uint64_t left = test_random(seed) % 12; left > 0; left--)
        snprintf(text + strlen(text), 64 - strlen(text), "%s",
                 parts[test_random(seed) % YK_COUNT(parts)]);
    return text;
}

static yoke_status set_at_random(yoke_target *target, const yoke_property *property,
                                 uint64_t *seed) {
    char texts[2][64];
    const char *words[] = {random_text(seed, texts[0]), random_text(seed, texts[1])};
    const uint64_t numbers[] = {random_integer(seed), random_integer(seed)};
    const size_t count = test_random(seed) % 3;
    switch (property->type) {
    case YOKE_PROPERTY_INTEGER:
        return yoke_target_set_integer(target, property->name, numbers[0]);
    case YOKE_PROPERTY_BOOLEAN:
        return yoke_target_set_boolean(target, property->name, numbers[0] % 2);
    case YOKE_PROPERTY_STRING:
        return yoke_target_set_string(target, property->name, words[0]);
    case YOKE_PROPERTY_CHOICE:
        return yoke_target_set_integer(target, property->name, numbers[0] % 4);
    case YOKE_PROPERTY_LIST:
        return yoke_target_set_list(target, property->name, numbers, count);
    case YOKE_PROPERTY_NAMES:
        return yoke_target_add_external(target, words, count);
    case YOKE_PROPERTY_PATTERNS:
        return yoke_target_set_null_value(target, words[0], numbers[0]);
    case YOKE_PROPERTY_TEXTS:
        return yoke_target_add_library_source(target, words[1], words[0], NULL, 0);
    default:
        return yoke_target_add_library(target, words[1], words, count);
    }
}

static void assert_reads_as(const char *text, const yoke_target *expected) {
    yoke_target *read = NULL;
    assert_ok(yoke_target_from_json(text, &read));
    if (!yoke_target_equal(read, expected))
        fail_msg("another target was read from %s", text);
    yoke_target_release(read);
}

static void any_target_reads_back_equal(void **state) {
    (void)state;
    uint64_t seed = 1;
    for (int round = 0; round < 300; round++) {
        yoke_target *target = NULL;
        assert_ok(yoke_target_create(&target));
        for (size_t i = 0; yoke_property_at(i); i++) {
            if ((int)(test_random(&seed) % 10) < round % 11)
                assert_ok(set_at_random(target, yoke_property_at(i), &seed));
            else
                assert_ok(yoke_target_unset(target, yoke_property_at(i)->name));
        }
        if (round % 2)
            yk_target_warn(target, "code", "round %d", round);
        char *text = NULL;
        assert_ok(yoke_target_to_json(target, &text));
        assert_reads_as(text, target);
        free(text);
        yoke_target_release(target);
    }
}

static void files_as_people_save_them_read_the_same(void **state) {
    (void)state;
    yoke_target *clean = NULL;
    assert_ok(yoke_target_from_json(
        "{\"format\":1,\"name\":\"G\",\"type\":\"gpu\",\"opencl\":{\"max_samplers\":3}}\n",
        &clean));
    assert_int_equal(yk_target_integer(clean, "opencl.max_samplers"), 3);
    assert_reads_as("\xEF\xBB\xBF{\r\n\"opencl\": {\"later\": 1, \"max_samplers\": 3},\r\n"
                    "\"type\": \"GPU\", \"note\": [{}], \"uuid\": null,\r\n\"name\": \"G\"}",
                    clean);
    yoke_target_release(clean);
}

static void a_mistake_names_its_key_or_line(void **state) {
    static const char *const cases[][2] = {
        {"{\"bits\": \"64\"}", "\"bits\" must be a whole number"},
        {"{\"bits\": -1}", "\"bits\" must be a whole number"},
        {"{\"bits\": 6.4}", "\"bits\" must be a whole number"},
        {"{\"bits\": \"99999999999999999999\"}", "\"bits\" must be a whole number"},
        {"{\"opencl\": {\"available\": 1}}", "\"opencl.available\" must be true or false"},
        {"{\"opencl\": []}", "\"opencl\" must be an object"},
        {"{\"gpu_cc\": [9, \"0\"]}", "\"gpu_cc\" must be a list of whole numbers"},
        {"{\"libraries\": {\"m\": [1]}}", "\"libraries\" must be"},
        {"{\"warnings\": [\"x\"]}", "\"warnings\" must be"},
        {"{\"backend\": \"metal\"}", "backend cannot be \"metal\""},
        {"{\"devices\": [{\"fp64\": \"yes\"}]}", "devices[0]: \"fp64\""},
        {"{\"devices\": []}", "at least one device"},
        {"{\"format\": 2}", "\"format\" is 2"},
        {"{\"format\": \"1\"}", "\"format\" must be"},
        {"{\"bits\": 32,\n\"bits\": 64}", "line 2"},
        {"{\n\"name\": \"G\",\n\"bi", "line 3"},
        {"[]", "must be an object"},
        {"", "line 1"},
        {"\xFF\xFE{", "UTF-16"},
    };
    (void)state;
    for (size_t i = 0; i < YK_COUNT(cases); i++) {
        yoke_target *target = NULL;
        assert_fails(yoke_target_from_json(cases[i][0], &target), YOKE_ERROR_FORMAT, cases[i][1]);
        assert_null(target);
    }
}

static void size_and_nesting_are_limited(void **state) {
    (void)state;
    char *text = calloc(YOKE_MAX_JSON_SIZE + 2, 1);
    assert_non_null(text);
    yoke_target *target = NULL;
    memset(text, '[', 100000);
    assert_fails(yoke_target_from_json(text, &target), YOKE_ERROR_LIMIT, "limit of 32");
    memset(text, ' ', YOKE_MAX_JSON_SIZE + 1);
    assert_fails(yoke_target_from_json(text, &target), YOKE_ERROR_LIMIT, "16777216 bytes");
    free(text);
}

static void an_architectures_name_needs_no_driver(void **state) {
    (void)state;
    yoke_target *target = NULL;
    size_t count = 0;
    assert_ok(yoke_target_load(mock_runtime(), "CUDA:SM_90", &target, 1, &count));
    assert_string_equal(yk_target_string(target, "arch"), "nvptx64");
    assert_true(yoke_target_has(target, "gpu_cc"));
    assert_int_equal(mock_backends[YOKE_BACKEND_CUDA].enumerations, 0);
    yoke_target_release(target);
    assert_fails(yoke_target_load(mock_runtime(), "cuda:sm_9", &target, 1, &count),
                 YOKE_ERROR_ARGUMENT, "cuda:sm_9: the mock compiler");
    assert_fails(yoke_target_load(mock_runtime(), "opencl:x", &target, 1, &count),
                 YOKE_ERROR_UNSUPPORTED, "yoke info --json");
    assert_fails(yoke_target_load(mock_runtime(), "sm_90", &target, 1, &count),
                 YOKE_ERROR_NOT_FOUND, "such as cuda:sm_90");
    assert_ok(yoke_target_load(mock_runtime(), "host", &target, 1, &count));
    assert_true(yoke_target_equal(target, yoke_device_target(mock_device("host"))));
    yoke_target_release(target);
}

static void a_file_gives_each_device_and_completes_only_a_handwritten_one(void **state) {
    (void)state;
    const char *path =
        mock_file("node.json",
                  "{\"format\": 1, \"devices\": ["
                  "{\"backend\": \"cuda\", \"device_name\": \"sm_90\", \"fp64\": false},"
                  "{\"backend\": \"cuda\", \"device_name\": \"sm_90\", \"software\": \"Yoke\"}]}");
    yoke_target *targets[2];
    size_t count = 0;
    assert_ok(yoke_target_load(mock_runtime(), path, NULL, 0, &count));
    assert_int_equal(count, 2);
    assert_ok(yoke_target_load(mock_runtime(), path, targets, 2, &count));
    assert_string_equal(yk_target_string(targets[0], "arch"), "nvptx64");
    assert_false(yk_target_boolean(targets[0], "fp64"));
    assert_false(yoke_target_has(targets[1], "arch"));
    yoke_target_release(targets[0]);
    yoke_target_release(targets[1]);

    path = mock_file("node.json", "{\"devices\": [{}, {\"bits\": []}]}");
    assert_fails(yoke_target_load(mock_runtime(), path, targets, 2, &count), YOKE_ERROR_FORMAT,
                 "node.json: devices[1]: \"bits\"");
    assert_null(targets[0]);
}

static void assert_members_kept(json_t *stored, json_t *now) {
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach (stored, key, value) {
        if (json_is_object(value))
            assert_members_kept(value, json_object_get(now, key));
        else if (!json_is_null(value) && !json_equal(value, json_object_get(now, key)))
            fail_msg("%s is lost or changed", key);
    }
}

static void a_description_of_format_1_opens_whole(void **state) {
    (void)state;
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/tests/stored/format-1/info.json", getenv("YOKE_SOURCE_DIR"));
    yoke_target *target = NULL;
    size_t count = 0;
    char *text = NULL;
    assert_ok(yoke_target_load(mock_runtime(), path, &target, 1, &count));
    assert_ok(yoke_target_to_json(target, &text));
    json_t *file = json_load_file(path, 0, NULL);
    json_t *now = json_loads(text, 0, NULL);
    json_t *stored = json_array_get(json_object_get(file, "devices"), 0);
    assert_true(json_object_size(stored) > 50);
    /* These are about the device's place in its node. */
    json_object_del(stored, "id");
    json_object_del(stored, "aliases");
    json_object_del(stored, "warnings");
    assert_members_kept(stored, now);
    json_decref(file);
    json_decref(now);
    free(text);
    yoke_target_release(target);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_target_reads_back_equal),
        cmocka_unit_test(files_as_people_save_them_read_the_same),
        cmocka_unit_test(a_mistake_names_its_key_or_line),
        cmocka_unit_test(size_and_nesting_are_limited),
        MOCK_TEST(an_architectures_name_needs_no_driver),
        MOCK_TEST(a_description_of_format_1_opens_whole),
        MOCK_TEST(a_file_gives_each_device_and_completes_only_a_handwritten_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
