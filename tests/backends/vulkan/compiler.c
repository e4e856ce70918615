/* Reflection, and what bad shaders get. It needs no device. */
#include "backends/common/spirv/tools.h"
#include "backends/vulkan/vulkan.h"
#include "fixture.h"
#include "tests/fuzz/fuzz.h"

#include <unistd.h>

#define HEADER "#version 450\n"

static yk_image image;

static yoke_status build(yoke_language language, const void *bytes, size_t size) {
    const char *const defines[] = {"WORDS_PER_ITEM=2"};
    const yk_source source = {language,     YOKE_MATH_STRICT,   .name = "test.comp", .bytes = bytes,
                              .size = size, .defines = defines, .define_count = 1};
    yk_image_clear(&image);
    return yk_vulkan_compiler.build(&(yk_build){.source = &source}, &image);
}

static yoke_status build_text(const char *text) {
    return build(YOKE_LANGUAGE_GLSL, text, strlen(text));
}

static void build_file(const char *name) {
    size_t size = 0;
    char *bytes = read_shader(name, &size);
    assert_ok(
        build(strstr(name, ".spv") ? YOKE_LANGUAGE_VULKAN_SPIRV : YOKE_LANGUAGE_GLSL, bytes, size));
    free(bytes);
}

static void parameters_have_their_types_and_names(void **state) {
    (void)state;
    static const yk_parameter expected[] = {
        {YK_PARAMETER_MEMORY, .read_only = false},
        {YK_PARAMETER_MEMORY, .read_only = true},
        {YK_PARAMETER_VALUE, YOKE_TYPE_OTHER, .size = 16},
        {YK_PARAMETER_VALUE, YOKE_TYPE_FLOAT, .size = 4},
        {YK_PARAMETER_VALUE, YOKE_TYPE_ULONG, .size = 8},
        {YK_PARAMETER_VALUE, YOKE_TYPE_OTHER, .size = 16},
    };
    build_file("values.comp");
    assert_int_equal(image.signatures->parameter_count, YK_COUNT(expected));
    for (size_t i = 0; i < YK_COUNT(expected); i++) {
        const yk_parameter *found = &image.signatures->parameters[i];
        assert_int_equal(found->kind, expected[i].kind);
        assert_int_equal(found->type, expected[i].type);
        assert_int_equal(found->size, expected[i].size);
        assert_int_equal(found->read_only, expected[i].read_only);
    }
    build_file("axpy.comp");
    const char *const names[] = {"x", "factor", "y", "addend"};
    for (size_t i = 0; i < YK_COUNT(names); i++) {
        assert_string_equal(image.signatures->parameters[i].name, names[i]);
        assert_int_equal(image.signatures->parameters[i].read_only, i == 0);
    }
}

static void whatever_shows_the_group_makes_an_nd_range_kernel(void **state) {
    (void)state;
    static const struct {
        const char *globals, *body;
        bool nd_range;
    } cases[] = {
        {"", "x = gl_GlobalInvocationID.x;", false},
        {"", "atomicAdd(x, 1);", false},
        {"layout(local_size_x_id = 0, local_size_y_id = 1) in;", "x = gl_GlobalInvocationID.y;",
         false},
        {"layout(local_size_x = 8) in;", "x = gl_WorkGroupSize.x;", false},
        {"layout(local_size_x_id = 0) in;", "x = gl_WorkGroupSize.x;", true},
        {"layout(local_size_x_id = 3) in; layout(constant_id = 3) const uint N = 1;", "x = N;",
         true},
        {"layout(local_size_x_id = 0) in; uvec3 size() { return gl_WorkGroupSize; }",
         "x = size().x;", true},
        {"", "x = gl_LocalInvocationIndex;", true},
        {"", "x = gl_WorkGroupID.x;", true},
        {"", "x = gl_NumWorkGroups.x;", true},
        {"shared uint s;", "x = s;", true},
        {"", "barrier();", true},
        {"\n#extension GL_KHR_shader_subgroup_basic : require\n", "x = uint(subgroupElect());",
         true},
    };
    for (size_t i = 0; i < YK_COUNT(cases); i++) {
        char text[512];
        snprintf(text, sizeof text,
                 HEADER "%s layout(binding = 0) buffer B { uint x; }; void main() { %s }",
                 cases[i].globals, cases[i].body);
        assert_ok(build_text(text));
        if (image.signatures->nd_range != cases[i].nd_range)
            fail_msg("the kind is wrong for %s", text);
        assert_int_equal(image.signatures->guarded, !cases[i].nd_range);
    }
}

static void every_layout_of_push_constants_takes_the_range(void **state) {
    (void)state;
    const char *const blocks[] = {"uniform P { float a; vec3 b; }",
                                  "uniform P { mat3 m; }",
                                  "uniform P { vec3 a[2]; }",
                                  "uniform P { layout(row_major) mat2x3 m; }",
                                  "uniform P { S s; }",
                                  "uniform P { layout(offset = 32) int late; }"};
    const uint32_t sizes[] = {4, 48, 32, 24, 8, 4};
    for (size_t i = 0; i < YK_COUNT(blocks); i++) {
        char text[512];
        snprintf(text, sizeof text,
                 HEADER "struct S { float a; int b; }; layout(push_constant) %s; void main() {}",
                 blocks[i]);
        assert_ok(build_text(text));
        assert_int_equal(image.signatures->parameters[0].size, sizes[i]);
    }
}

static void a_file_as_people_save_it_builds(void **state) {
    (void)state;
    assert_ok(build_text("\xEF\xBB\xBF// caf\xC3\xA9\r\n#version 450\r\nvoid main() {\r\n}"));
}

static void bad_glsl_gets_its_line_or_its_cause(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {HEADER "void main() {\n    missing = 1;\n}\n", "test.comp:3"},
        {"", "test.comp"},
        {HEADER "void other() {}", "entry point"},
        {HEADER "#include \"other.glsl\"\nvoid main() {}", "include"},
        {HEADER "layout(binding = 0) uniform U { int n; }; void main() {}", "push_constant"},
        {HEADER "layout(binding = 0, r32f) uniform image2D picture; void main() {}", "picture"},
        {HEADER "layout(binding = 0) buffer B { int n; } many[2]; void main() {}", "single"},
        {HEADER "layout(set = 1, binding = 0) buffer B { int n; }; void main() {}", "set 1"},
        {HEADER "layout(binding = 64) buffer B { int n; }; void main() {}", "binding 64"},
        {HEADER "layout(push_constant) uniform P { int n[2000]; }; void main() {}",
         "push constants"},
        {HEADER "void f() { f(); } void main() { f(); }", "ecursion"},
    };
    for (size_t i = 0; i < YK_COUNT(cases); i++)
        assert_fails(build_text(cases[i][0]), YOKE_ERROR_BUILD, cases[i][1]);
}

static void an_odd_version_prints_nothing(void **state) {
    (void)state;
    const char *const versions[] = {"",
                                    "#version 110",
                                    "#version 330 core",
                                    "#version 310 es",
                                    "#version 310",
                                    "#version 451",
                                    "#version 460"};
    FILE *captured = tmpfile();
    fflush(stdout);
    const int saved = dup(STDOUT_FILENO);
    dup2(fileno(captured), STDOUT_FILENO);
    size_t built = 0;
    for (size_t i = 0; i < YK_COUNT(versions); i++) {
        char text[64];
        snprintf(text, sizeof text, "%s\nvoid main() {}", versions[i]);
        built += build_text(text) == YOKE_SUCCESS;
    }
    fflush(stdout);
    dup2(saved, STDOUT_FILENO);
    close(saved);
    assert_int_equal(lseek(fileno(captured), 0, SEEK_END), 0);
    assert_int_equal(built, YK_COUNT(versions) - 1); /* 310 is only "es". */
    fclose(captured);
}

static char *repeat(const char *start, const char *part, size_t count, const char *end) {
    char *text = malloc(strlen(start) + strlen(part) * count + strlen(end) + 1);
    char *next = stpcpy(text, start);
    for (size_t i = 0; i < count; i++)
        next = stpcpy(next, part);
    stpcpy(next, end);
    return text;
}

static void long_and_deep_glsl_does_not_overflow_the_stack(void **state) {
    (void)state;
    const char *start = HEADER "layout(binding = 0) buffer B { uint x; }; void main() { x = ";
    char *deep = repeat(start, "(", 100000, "");
    char *long_sum = repeat(start, "x+", 20000, "x; }");
    char *huge = repeat(start, " ", YK_GLSL_MAX_BYTES, "x; }");
    assert_fails(build_text(deep), YOKE_ERROR_BUILD, "test.comp");
    assert_ok(build_text(long_sum));
    assert_fails(build_text(huge), YOKE_ERROR_LIMIT, "the limit");
    free(deep);
    free(long_sum);
    free(huge);
}

static void bad_spirv_gets_a_message(void **state) {
    (void)state;
    size_t size = 0;
    uint32_t *words = (uint32_t *)read_shader("old.spv", &size);
    assert_fails(build(YOKE_LANGUAGE_VULKAN_SPIRV, HEADER, strlen(HEADER)), YOKE_ERROR_BUILD,
                 "does not start with 0x07230203");
    for (size_t cut = 0; cut < size; cut++)
        assert_fails(build(YOKE_LANGUAGE_VULKAN_SPIRV, words, cut), YOKE_ERROR_BUILD, "test.comp");
    for (size_t i = 0; i < size / sizeof *words; i++)
        words[i] = __builtin_bswap32(words[i]);
    assert_ok(build(YOKE_LANGUAGE_VULKAN_SPIRV, words, size));
    words[size / sizeof *words - 3] = __builtin_bswap32(1); /* It stores a function. */
    assert_fails(build(YOKE_LANGUAGE_VULKAN_SPIRV, words, size), YOKE_ERROR_BUILD, "OpStore");
    free(words);
}

static void mutate(uint32_t *words, size_t count, uint64_t *seed) {
    for (uint64_t changes = 1 + test_random(seed) % 3; changes--;) {
        uint32_t *word = &words[5 + test_random(seed) % (count - 5)];
        const uint32_t random = (uint32_t)test_random(seed);
        const uint32_t choices[] = {random % 64, *word ^ 1U << random % 32, UINT32_MAX,
                                    (*word & 0xFFFF0000) | random % 80, words[random % count]};
        *word = choices[test_random(seed) % YK_COUNT(choices)];
    }
}

static void damaged_spirv_builds_or_gets_a_message(void **state) {
    (void)state;
    const char *const files[] = {"values.comp", "reverse.comp", "axpy.comp", "new.spv"};
    uint64_t seed = 1;
    size_t refused = 0;
    for (size_t i = 0; i < YK_COUNT(files); i++) {
        build_file(files[i]);
        yk_image sound = image;
        image = (yk_image){0};
        uint32_t *words = malloc(sound.size);
        for (int round = 0; round < 500; round++) {
            memcpy(words, sound.bytes, sound.size);
            mutate(words, sound.size / sizeof *words, &seed);
            LLVMFuzzerTestOneInput((const uint8_t *)words, sound.size);
            const yoke_status status = build(YOKE_LANGUAGE_VULKAN_SPIRV, words, sound.size);
            if (status)
                assert_fails(status, YOKE_ERROR_BUILD, "test.comp: ");
            refused += status != YOKE_SUCCESS;
        }
        free(words);
        yk_image_clear(&sound);
    }
    assert_in_range(refused, 1000, 1999);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(parameters_have_their_types_and_names),
        cmocka_unit_test(whatever_shows_the_group_makes_an_nd_range_kernel),
        cmocka_unit_test(every_layout_of_push_constants_takes_the_range),
        cmocka_unit_test(a_file_as_people_save_it_builds),
        cmocka_unit_test(bad_glsl_gets_its_line_or_its_cause),
        cmocka_unit_test(an_odd_version_prints_nothing),
        cmocka_unit_test(long_and_deep_glsl_does_not_overflow_the_stack),
        cmocka_unit_test(bad_spirv_gets_a_message),
        cmocka_unit_test(damaged_spirv_builds_or_gets_a_message),
    };
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    yk_image_clear(&image);
    return failures;
}
