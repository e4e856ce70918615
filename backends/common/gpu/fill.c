/* Fills with patterns longer than the four bytes that the drivers take. A seed is written word by
 * word and then doubled by copies, so no kernel has to be compiled or loaded. */
#include "backends/common/gpu/context.h"

#include <string.h>

/* Strided stores are slow, but up to this size they take less time than more calls would. */
enum { SEED_SIZE = 256 << 10 };

static size_t shortest_period(const char *pattern, size_t size) {
    while (size > 1 && memcmp(pattern, pattern + size / 2, size / 2) == 0)
        size /= 2;
    return size;
}

static uint32_t word_at(const char *bytes, size_t size) {
    uint32_t word;
    uint16_t half;
    if (size == sizeof word) {
        memcpy(&word, bytes, sizeof word);
        return word;
    }
    if (size == sizeof half) {
        memcpy(&half, bytes, sizeof half);
        return half;
    }
    return (unsigned char)bytes[0];
}

int yk_gpu_emit_fill(const yk_gpu_sink *sink, const yk_fill *fill) {
    const yk_gpu_transfers *calls = sink->calls;
    char *to = fill->to.address + fill->to.offset;
    const char *pattern = fill->pattern;
    const size_t size = fill->size;
    const size_t period = shortest_period(pattern, fill->pattern_size);
    /* Memory that the application wrapped may start anywhere. */
    const size_t word_size = (size_t)1 << __builtin_ctzl((uintptr_t)to | period | sizeof(uint32_t));
    if (word_size >= period)
        return calls->set(sink->place, to, word_at(pattern, word_size), word_size,
                          size / word_size);

    const bool columns = calls->set_column && word_size == sizeof(uint32_t);
    size_t filled = columns ? YK_MIN(size, SEED_SIZE) : period;
    int code = 0;
    for (size_t at = 0; !code && at < period; at += word_size) {
        const uint32_t word = word_at(pattern + at, word_size);
        code = columns ? calls->set_column(sink->place, to + at, word, period, filled / period)
                       : calls->set(sink->place, to + at, word, word_size, 1);
    }
    for (; !code && filled < size; filled *= 2)
        code = calls->copy(sink->place, to + filled, to, YK_MIN(filled, size - filled));
    return code;
}

/* A device that works in the host's memory has no call to fill that. */
static int fill_on_host(const yk_gpu_stream *stream, const yk_fill *fill) {
    const int code = stream->context->driver->stream_wait(stream->handle);
    if (code)
        return code;
    char *to = fill->to.address + fill->to.offset;
    memcpy(to, fill->pattern, fill->pattern_size);
    for (size_t filled = fill->pattern_size; filled < fill->size; filled *= 2)
        memcpy(to + filled, to, YK_MIN(filled, fill->size - filled));
    return 0;
}

yoke_status yk_gpu_fill(yk_stream *stream, const yk_fill *fill) {
    const yk_gpu_stream *own = (yk_gpu_stream *)stream;
    const yk_gpu_sink sink = yk_gpu_stream_sink(own);
    yk_gpu_binding before;
    int code = yk_gpu_enter(own->context, &before);
    if (!code && fill->size)
        code = fill->to.kind == YK_MEMORY_HOST ? fill_on_host(own, fill)
                                               : yk_gpu_emit_fill(&sink, fill);
    return yk_gpu_finish_series(own, before, code, "a fill");
}
