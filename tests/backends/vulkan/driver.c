/* Transfers at their edges, native tasks, and driver calls that fail. */
#include "backends/vulkan/driver.h"
#include "fixture.h"

static void fills_touch_exactly_their_bytes(void **state) {
    (void)state;
    enum { SIZE = 20000 };
    static unsigned char expected[SIZE];
    static unsigned char found[SIZE];
    yoke_buffer *buffer = new_buffer(SIZE);
    uint64_t seed = 1;
    for (int round = 0; round < 300; round++) {
        unsigned char pattern[YOKE_MAX_PATTERN_SIZE];
        const size_t unit = (size_t)1 << test_random(&seed) % 8;
        const size_t period = round % 3 ? unit : 2; /* Some long patterns repeat a short one. */
        const size_t offset = test_random(&seed) % 9 * unit;
        const size_t most = round % 2 ? 9 : (SIZE - offset) / unit;
        const size_t size = (1 + test_random(&seed) % most) * unit;
        for (size_t i = 0; i < unit; i++)
            pattern[i] = i < period ? (unsigned char)test_random(&seed) : pattern[i - period];
        for (size_t i = 0; i < size; i++)
            expected[offset + i] = pattern[i % unit];
        assert_ok(yoke_fill(queue, yoke_in_buffer(buffer, offset), pattern, unit, size, NULL));
        assert_ok(yoke_read(queue, buffer, 0, found, SIZE));
        assert_memory_equal(found, expected, SIZE);
    }
}

static void a_region_may_have_more_rows_than_one_command(void **state) {
    (void)state;
    enum { WIDTH = 3, ROWS = 100, SLICES = 3, PITCH = 5, SLICE_PITCH = 503 };
    unsigned char packed[WIDTH * ROWS * SLICES];
    for (size_t i = 0; i < sizeof packed; i++)
        packed[i] = (unsigned char)(1 + i % 251);
    yoke_buffer *from = new_buffer(sizeof packed);
    yoke_buffer *to = new_buffer((size_t)SLICE_PITCH * SLICES);
    assert_ok(yoke_write(queue, from, 0, packed, sizeof packed));
    assert_ok(yoke_copy_region(queue, yoke_pitched(yoke_in_buffer(to, 0), PITCH, SLICE_PITCH),
                               yoke_in_buffer(from, 0), WIDTH, ROWS, SLICES, NULL));
    unsigned char *found = take_contents(to);
    for (size_t i = 0; i < (size_t)SLICE_PITCH * SLICES; i++) {
        const size_t row = i % SLICE_PITCH / PITCH;
        const size_t column = i % SLICE_PITCH % PITCH;
        const bool inside = row < ROWS && column < WIDTH;
        assert_int_equal(found[i],
                         inside ? packed[(i / SLICE_PITCH * ROWS + row) * WIDTH + column] : 0);
    }
    free(found);
}

static yoke_status fill_natively(const yoke_native *native, void *const *arguments, void *data) {
    (void)data;
    yk_vk.vkCmdFillBuffer(native->stream, arguments[0], 0, sizeof(uint32_t[2]), 2);
    return YOKE_SUCCESS;
}

static void a_native_task_records_in_order(void **state) {
    (void)state;
    yoke_buffer *buffer = new_buffer(sizeof(uint32_t[3]));
    assert_ok(yoke_fill(queue, yoke_in_buffer(buffer, 0), &(uint32_t){3}, 4, 12, NULL));
    assert_ok(yoke_native_task(queue, fill_natively, NULL, (yoke_argument[]){yoke_updates(buffer)},
                               1, NULL));
    assert_ok(yoke_fill(queue, yoke_in_buffer(buffer, 0), &(uint32_t){1}, 4, 4, NULL));
    uint32_t *found = take_contents(buffer);
    assert_memory_equal(found, ((uint32_t[]){1, 2, 3}), sizeof(uint32_t[3]));
    free(found);
}

static yk_vulkan_driver real;
static _Atomic long calls_until_failure;

/* Each stands in for one call, which fails if its turn has come. */
#define FAILING(name, parameters, ...)                                                             \
    static VkResult failing_##name parameters {                                                    \
        return calls_until_failure-- == 0 ? VK_ERROR_OUT_OF_HOST_MEMORY : real.name(__VA_ARGS__);  \
    }
#define MAKER(name, Owner, Info, Handle) /* NOLINTNEXTLINE(bugprone-macro-parentheses) */          \
    FAILING(name, (Owner a, const Info *b, const VkAllocationCallbacks *c, Handle *d), a, b, c, d)
#define CREATOR(Kind) MAKER(vkCreate##Kind, VkDevice, Vk##Kind##CreateInfo, Vk##Kind)

/* clang-format off */
CREATOR(Buffer) CREATOR(CommandPool) CREATOR(DescriptorPool) CREATOR(DescriptorSetLayout)
CREATOR(PipelineLayout) CREATOR(QueryPool) CREATOR(Semaphore) CREATOR(ShaderModule)
MAKER(vkCreateDevice, VkPhysicalDevice, VkDeviceCreateInfo, VkDevice)
MAKER(vkAllocateMemory, VkDevice, VkMemoryAllocateInfo, VkDeviceMemory)
FAILING(vkAllocateCommandBuffers, (VkDevice a, const VkCommandBufferAllocateInfo *b, VkCommandBuffer *c), a, b, c)
FAILING(vkAllocateDescriptorSets, (VkDevice a, const VkDescriptorSetAllocateInfo *b, VkDescriptorSet *c), a, b, c)
FAILING(vkBeginCommandBuffer, (VkCommandBuffer a, const VkCommandBufferBeginInfo *b), a, b)
FAILING(vkEndCommandBuffer, (VkCommandBuffer a), a)
FAILING(vkBindBufferMemory, (VkDevice a, VkBuffer b, VkDeviceMemory c, VkDeviceSize d), a, b, c, d)
FAILING(vkMapMemory, (VkDevice a, VkDeviceMemory b, VkDeviceSize c, VkDeviceSize d, VkFlags e, void **f),
        a, b, c, d, e, f)
FAILING(vkQueueSubmit, (VkQueue a, uint32_t b, const VkSubmitInfo *c, VkFence d), a, b, c, d)
FAILING(vkCreateComputePipelines, (VkDevice a, VkPipelineCache b, uint32_t c,
        const VkComputePipelineCreateInfo *d, const VkAllocationCallbacks *e, VkPipeline *f), a, b, c, d, e, f)

#define FAILING_CALLS(X)                                                                           \
    X(vkCreateBuffer) X(vkCreateCommandPool) X(vkCreateDescriptorPool)                             \
    X(vkCreateDescriptorSetLayout) X(vkCreatePipelineLayout) X(vkCreateQueryPool)                  \
    X(vkCreateSemaphore) X(vkCreateShaderModule) X(vkCreateDevice) X(vkAllocateMemory)             \
    X(vkAllocateCommandBuffers) X(vkAllocateDescriptorSets) X(vkBeginCommandBuffer)                \
    X(vkEndCommandBuffer) X(vkBindBufferMemory) X(vkMapMemory) X(vkQueueSubmit)                    \
    X(vkCreateComputePipelines)

static yoke_status count_once(const char *source, uint32_t *visits) {
    /* clang-format on */
    const yoke_command_options timed = {sizeof timed, .flags = YOKE_COMMAND_TIMED};
    yoke_kernel *kernel = NULL;
    yoke_buffer *buffer = NULL;
    YK_TRY(yoke_queue_create(runtime, "vulkan:0", NULL, &queue));
    YK_TRY(make_kernel(source, (yoke_program_options){.language = YOKE_LANGUAGE_GLSL}, "main",
                       &kernel));
    YK_TRY(yoke_buffer_create(runtime, sizeof *visits, &buffer));
    YK_TRY(yoke_write(queue, buffer, 0, visits, sizeof *visits));
    YK_TRY(YOKE_LAUNCH_WITH(queue, kernel, &timed, yoke_range1(1), yoke_updates(buffer),
                            yoke_uint(0), yoke_uint(0)));
    return yoke_read(queue, buffer, 0, visits, sizeof *visits);
}

/* The validation layer reports what a failure leaks. */
static void any_call_may_fail(void **state) {
    size_t size = 0;
    char *source = read_shader("count.comp", &size);
    int failures = 0;
    close_queue(state);
    real = yk_vk;
#define REPLACE(name) yk_vk.name = failing_##name;
    FAILING_CALLS(REPLACE)
    for (long skipped = 0, happened = 1; happened; skipped++) {
        uint32_t visits = 41;
        calls_until_failure = skipped;
        assert_ok(yoke_open(NULL, &runtime));
        const yoke_status status = count_once(source, &visits);
        happened = calls_until_failure < 0;
        if (status ? !happened || !strstr(yoke_last_error(), "VK_ERROR_OUT_OF_HOST_MEMORY")
                   : visits != 42)
            fail_msg("with call %ld failing, %u visits: %s", skipped, visits, yoke_last_error());
        failures += status != YOKE_SUCCESS;
        yoke_close(runtime);
    }
    runtime = NULL;
    yk_vk = real;
    free(source);
    assert_true(failures > 20);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fills_touch_exactly_their_bytes),
        cmocka_unit_test(a_region_may_have_more_rows_than_one_command),
        cmocka_unit_test(a_native_task_records_in_order),
        cmocka_unit_test(any_call_may_fail),
    };
    return cmocka_run_group_tests(tests, open_queue, close_queue);
}
