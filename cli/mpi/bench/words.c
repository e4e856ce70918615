/* What the messages hold. */
#include "cli/mpi/bench/team.h"

#include "core/base/error.h"

yoke_status team_write_words(const team *all, yoke_buffer *buffer, size_t offset, size_t size,
                             uint32_t seed) {
    uint32_t *words = malloc(size);
    if (!words)
        return yk_out_of_memory();
    for (size_t i = 0; i < size / sizeof *words; i++)
        words[i] = bench_pattern(i + 1) + seed;
    const yoke_status status = yoke_write(all->station.queue, buffer, offset, words, size);
    free(words);
    return status;
}

yoke_status team_check_words(const team *all, yoke_buffer *buffer, size_t offset, size_t size,
                             uint32_t factor, uint32_t seed) {
    uint32_t *words = malloc(size);
    if (!words)
        return yk_out_of_memory();
    yoke_status status = yoke_read(all->station.queue, buffer, offset, words, size);
    for (size_t i = 0; !status && i < size / sizeof *words; i++)
        status = bench_check_value(words[i], factor * bench_pattern(i + 1) + seed, 0, i);
    free(words);
    return status;
}
