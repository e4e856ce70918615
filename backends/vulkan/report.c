/* Each batch whose kernels may have something to tell gets a report in pinned memory. It is read
 * when a mark after the batch is seen to be complete, and then used again. */
#include "backends/vulkan/vulkan.h"

#include <stdlib.h>
#include <string.h>

/* With this many batches that print under way, the next waits for the oldest. */
enum { MOST_PRINTING_BATCHES = 8 };

typedef struct yk_vulkan_report {
    struct yk_vulkan_report *next; /* Those in use stand in the order of their batches. */
    yk_memory memory;
    bool prints;
    uint64_t value; /* Of its batch; 0 while it is free. */
} vulkan_report;

static void print(const vulkan_report *report) {
    yk_glsl_report *told = (yk_glsl_report *)report->memory.address;
    if (!report->prints || !told->printed_word_count)
        return;
    const size_t count = YK_MIN(told->printed_word_count, (uint32_t)YK_GLSL_PRINT_WORDS);
    yk_vulkan_print(told->printed, count, stdout);
    if (count < told->printed_word_count)
        fputs("yoke: a kernel printed more than Vulkan's 4 MiB, and the rest is lost\n", stderr);
    memset(told->printed, 0, count * sizeof *told->printed);
    told->printed_word_count = 0;
}

yoke_status yk_vulkan_reports_read(yk_vulkan_stream *stream, uint64_t value) {
    pthread_mutex_lock(&stream->mark_lock);
    for (vulkan_report *report = stream->reports; report; report = report->next) {
        if (!report->value || report->value > value)
            continue;
        print(report);
        stream->loop_was_cut |= ((const yk_glsl_report *)report->memory.address)->loop_was_cut != 0;
        report->value = 0;
    }
    const bool failed = stream->loop_was_cut;
    pthread_mutex_unlock(&stream->mark_lock);
    if (!failed)
        return YOKE_SUCCESS;
    return yoke_fail(YOKE_ERROR_DEVICE_LOST,
                     "llvmpipe ends a kernel's loops after 65,535 turns in all, and "
                     "one had more; give each work-item less to do, or use the host");
}

static yoke_status new_report(yk_vulkan_stream *stream, bool prints, vulkan_report **made) {
    const size_t size =
        sizeof(yk_glsl_report) + (prints ? YK_GLSL_PRINT_WORDS : 0) * sizeof(uint32_t);
    yk_memory memory;
    YK_TRY(yk_vulkan_alloc((yk_context *)stream->context, YK_MEMORY_PINNED, size, &memory));
    *made = malloc(sizeof **made);
    if (!*made) {
        yk_vulkan_free((yk_context *)stream->context, memory);
        return yk_out_of_memory();
    }
    memset(memory.address, 0, size);
    **made = (vulkan_report){.memory = memory, .prints = prints};
    return YOKE_SUCCESS;
}

/* Moves the batch's report, or else a free or a new one, to the end of the list. */
static yoke_status take(yk_vulkan_stream *stream, bool prints, VkDeviceAddress *address) {
    vulkan_report **found = NULL;
    for (vulkan_report **link = &stream->reports; *link; link = &(*link)->next) {
        if ((*link)->prints == prints &&
            ((*link)->value > stream->submitted || (!found && !(*link)->value)))
            found = link;
    }
    vulkan_report *report = found ? *found : NULL;
    if (found)
        *found = report->next;
    else
        YK_TRY(new_report(stream, prints, &report));
    vulkan_report **end = &stream->reports;
    while (*end)
        end = &(*end)->next;
    *end = report;
    report->next = NULL;
    report->value = stream->submitted + 1;
    *address = yk_vulkan_address(report->memory);
    return YOKE_SUCCESS;
}

/* The value to wait for before another batch may print; 0 if there is room. */
static uint64_t value_in_the_way(yk_vulkan_stream *stream) {
    uint64_t oldest = 0;
    size_t count = 0;
    pthread_mutex_lock(&stream->mark_lock);
    for (const vulkan_report *report = stream->reports; report; report = report->next) {
        if (report->prints && report->value && report->value <= stream->submitted && !count++)
            oldest = report->value;
    }
    pthread_mutex_unlock(&stream->mark_lock);
    return count >= MOST_PRINTING_BATCHES ? oldest : 0;
}

yoke_status yk_vulkan_report_open(yk_vulkan_stream *stream, bool prints, VkDeviceAddress *address) {
    const uint64_t awaited = prints ? value_in_the_way(stream) : 0;
    if (awaited) {
        YK_TRY(yk_vulkan_wait_for(stream, awaited));
        YK_TRY(yk_vulkan_reports_read(stream, awaited));
    }
    pthread_mutex_lock(&stream->mark_lock);
    const yoke_status status = take(stream, prints, address);
    pthread_mutex_unlock(&stream->mark_lock);
    return status;
}

void yk_vulkan_reports_destroy(yk_vulkan_stream *stream) {
    for (vulkan_report *report = stream->reports, *next = NULL; report; report = next) {
        next = report->next;
        print(report);
        yk_vulkan_free((yk_context *)stream->context, report->memory);
        free(report);
    }
}
