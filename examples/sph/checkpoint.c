/* A checkpoint is a header, then the particles, in the machine's byte order. */
#include "example.h"
#include "sod.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

enum { FORMAT = 1 };

static const char magic[12] = "yoke-sph";

typedef struct header {
    char magic[sizeof magic];
    uint32_t format;
    sod_state state;
    uint64_t checksum;
} header;

static uint64_t checksum_of(const sod_state *state, const particle *particles) {
    return XXH3_64bits_withSeed(particles, sod_particles(state, NULL) * sizeof *particles,
                                XXH3_64bits(state, sizeof *state));
}

bool checkpoint_save(const char *path, const sod_state *state, const particle *particles) {
    const size_t count = sod_particles(state, NULL);
    header head = {.format = FORMAT, .state = *state, .checksum = checksum_of(state, particles)};
    memcpy(head.magic, magic, sizeof magic);
    example_file file;
    if (example_file_open(&file, path)) {
        fwrite(&head, sizeof head, 1, file.stream);
        fwrite(particles, sizeof *particles, count, file.stream);
    }
    return example_file_close(&file);
}

/* Returns what is wrong with the file, or NULL. */
static const char *load(FILE *file, sod_state *state, particle **particles) {
    header head;
    if (fread(&head, sizeof head, 1, file) != 1 || memcmp(head.magic, magic, sizeof magic) != 0)
        return "it is not a checkpoint";
    if (head.format != FORMAT)
        return "it is of another format or byte order";
    *state = head.state;
    if (state->resolution < SOD_LEAST_RESOLUTION || state->resolution > SOD_MOST_RESOLUTION ||
        state->strips < 1 || state->strips > SOD_MOST_STRIPS)
        return "it is damaged";
    const size_t count = sod_particles(state, NULL);
    *particles = malloc(count * sizeof **particles);
    if (!*particles)
        return "there is no memory for its particles";
    if (fread(*particles, sizeof **particles, count, file) != count)
        return "it is cut short";
    return checksum_of(state, *particles) == head.checksum ? NULL : "it is damaged";
}

bool checkpoint_load(const char *path, sod_state *state, particle **particles) {
    FILE *file = fopen(path, "rb");
    const char *problem = file ? load(file, state, particles) : strerror(errno);
    if (problem)
        fprintf(stderr, "sph: cannot restart from %s: %s\n", path, problem);
    if (file)
        fclose(file);
    return !problem;
}
