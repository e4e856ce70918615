#include "scheduler/operation/evaluation.h"

#include "scheduler/operation/declared.h"

#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

/* Deciding on a split asks for a few parts for each device. They are kept in pairs, by their hash.
 */
enum { KEPT = 512 };

void yk_known_release(yk_known *known) {
    if (!known || --known->references)
        return;
    yk_footprints_clear(known->footprints, known->argument_count);
    free(known);
}

void yk_evaluations_destroy(yk_kernel_state *kernel) {
    for (size_t i = 0; kernel->evaluations && i < KEPT; i++)
        yk_known_release(kernel->evaluations[i]);
    free(kernel->evaluations);
    free(kernel->proofs);
}

/* Sets every byte, since they are hashed. */
static void describe(const yk_operation *operation, const yk_facts *facts, size_t first,
                     size_t count, yk_situation *situation) {
    const yk_launch *launch = &operation->launch;
    const size_t *group = yk_fixed_group(operation);
    memset(situation, 0, sizeof *situation);
    situation->facts = facts;
    situation->actual_count = launch->value_count;
    situation->dimensions = launch->dimensions;
    for (size_t axis = 0; axis < 3; axis++) {
        const bool cut = axis == yk_slowest_axis(operation);
        situation->global[axis] = launch->global[axis];
        situation->offset[axis] = launch->offset[axis];
        situation->group[axis] = group[axis];
        situation->first[axis] = cut ? first : launch->first[axis];
        situation->count[axis] = cut ? count : launch->count[axis];
    }
}

static void list_actuals(const yk_operation *operation, yk_actual *actuals) {
    for (size_t i = 0; i < operation->launch.value_count; i++) {
        const yk_value *value = &operation->launch.values[i];
        actuals[i] =
            value->kind == YK_VALUE_BYTES ? (yk_actual){value->bytes, value->size} : (yk_actual){0};
    }
    /* A size of 0 would ask for no footprint, so an empty buffer passes for one byte. */
    for (uint32_t i = 0; i < operation->use_count; i++)
        actuals[operation->uses[i].value].size = YK_MAX(operation->uses[i].size, 1);
}

static XXH128_hash_t key_of(const yk_situation *situation, const yk_actual *actuals) {
    XXH3_state_t state;
    XXH3_INITSTATE(&state);
    XXH3_128bits_reset(&state);
    XXH3_128bits_update(&state, situation, sizeof *situation);
    for (size_t i = 0; i < situation->actual_count; i++)
        XXH3_128bits_update(&state, &actuals[i].size, sizeof actuals[i].size);
    for (size_t i = 0; i < situation->facts->dependency_count; i++) {
        const yk_dependency *needed = &situation->facts->dependencies[i];
        const yk_actual *actual = &actuals[needed->parameter];
        uint64_t bits = 0;
        if (actual->bytes && needed->offset + needed->size <= actual->size)
            memcpy(&bits, (const char *)actual->bytes + needed->offset, needed->size);
        bits &= needed->mask;
        XXH3_128bits_update(&state, &bits, sizeof bits);
    }
    return XXH3_128bits_digest(&state);
}

static yoke_status evaluate(const yk_situation *situation, unsigned axis, XXH128_hash_t key,
                            yk_known **made) {
    yk_known *known = calloc(1, sizeof *known + situation->actual_count * sizeof(yk_footprint));
    if (!known)
        return yk_out_of_memory();
    *known = (yk_known){{key.low64, key.high64}, 1,
                        situation->facts,        situation->first[axis],
                        situation->count[axis],  situation->actual_count};
    const yoke_status status = yk_footprints(situation, known->footprints);
    if (status)
        yk_known_release(known);
    else
        *made = known;
    return status;
}

yoke_status yk_known_evaluate(const yk_operation *launch, const yk_facts *facts, size_t first,
                              size_t count, yk_known **known) {
    yk_kernel_state *kernel = launch->kernel;
    *known = NULL;
    if (!kernel->evaluations && !(kernel->evaluations = calloc(KEPT, sizeof *kernel->evaluations)))
        return yk_out_of_memory();
    yk_situation situation;
    yk_actual actuals[YOKE_MAX_ARGUMENTS];
    describe(launch, facts, first, count, &situation);
    list_actuals(launch, actuals);
    const XXH128_hash_t key = key_of(&situation, actuals);
    situation.actuals = actuals;
    yk_known **pair = &kernel->evaluations[key.low64 % (KEPT / 2) * 2];
    for (size_t i = 0; i < 2 && !*known; i++) {
        if (pair[i] && pair[i]->key[0] == key.low64 && pair[i]->key[1] == key.high64 &&
            pair[i]->first == first && pair[i]->count == count)
            *known = pair[i];
    }
    if (!*known) {
        YK_TRY(evaluate(&situation, yk_slowest_axis(launch), key, known));
        yk_known_release(pair[1]);
        pair[1] = pair[0];
        pair[0] = *known;
    }
    (*known)->references++;
    return YOKE_SUCCESS;
}

typedef struct yk_proof {
    XXH128_hash_t key;
    bool apart;
} yk_proof;

bool yk_launches_keep_apart(const yk_operation *first, uint32_t first_parameter,
                            const yk_operation *second, uint32_t second_parameter) {
    const yk_operation *const launches[] = {first, second};
    yk_situation situations[2];
    yk_actual actuals[2][YOKE_MAX_ARGUMENTS];
    /* The first kernel may end before the second, and other facts may then get its facts' address.
     */
    uint64_t words[7] = {yk_entry_of(first)->variant->identity, first_parameter, second_parameter};
    for (size_t i = 0; i < 2; i++) {
        const yk_launch *launch = &launches[i]->launch;
        const unsigned axis = yk_slowest_axis(launches[i]);
        describe(launches[i], yk_entry_of(launches[i])->facts, launch->first[axis],
                 launch->count[axis], &situations[i]);
        list_actuals(launches[i], actuals[i]);
        const XXH128_hash_t own = key_of(&situations[i], actuals[i]);
        memcpy(&words[3 + 2 * i], &own, sizeof own);
        situations[i].actuals = actuals[i];
    }
    const XXH128_hash_t key = XXH3_128bits(words, sizeof words);
    yk_kernel_state *kernel = second->kernel;
    if (!kernel->proofs && !(kernel->proofs = calloc(KEPT, sizeof *kernel->proofs)))
        return false;
    yk_proof *proof = &kernel->proofs[key.low64 % KEPT];
    if (!XXH128_isEqual(proof->key, key))
        *proof = (yk_proof){key, yk_items_keep_apart(&situations[0], first_parameter,
                                                     &situations[1], second_parameter, NULL)};
    return proof->apart;
}
