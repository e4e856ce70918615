/* Which launches are fused. Each step joins the chain that it depends on, or else the latest. */
#include "scheduler/operation/evaluation.h"
#include "scheduler/passes/joining.h"

#include <string.h>

static bool is_fusible(const yk_operation *operation) {
    if (!yk_may_rewrite(operation))
        return false;
    const yk_kernel_entry *entry = yk_entry_of(operation);
    const yk_signature *signature = entry->variant->signature;
    return signature->guarded && !signature->nd_range && !signature->required_group[0] &&
           signature->parameter_count <= YK_FORM_PARAMETERS &&
           yk_facts_against_fusion(entry->facts) == YK_EFFECT_COUNT;
}

static bool have_one_range(const yk_launch *a, const yk_launch *b) {
    return a->dimensions == b->dimensions && memcmp(a->global, b->global, sizeof a->global) == 0 &&
           memcmp(a->offset, b->offset, sizeof a->offset) == 0;
}

/* A program that repeats a launch over the same memory is most likely measuring it. */
static bool repeats(const yk_operation *earlier, const yk_operation *later) {
    if (earlier->kernel != later->kernel || earlier->use_count != later->use_count ||
        earlier->pointer_count != later->pointer_count)
        return false;
    for (uint32_t i = 0; i < yk_reach_count(later); i++) {
        const yk_reach reaches[] = {yk_reach_of(earlier, i), yk_reach_of(later, i)};
        if (!yk_reaches_coincide(&reaches[0], &reaches[1]))
            return false;
    }
    return true;
}

/* A device may cache or move loads of constant memory, as if no kernel that reads it wrote it. */
static bool is_constant(const yk_operation *launch, const yk_reach *reach) {
    return yk_entry_of(launch)->variant->signature->parameters[reach->parameter].qualifiers &
           YOKE_QUALIFIER_CONSTANT;
}

/* Whether each item of `later` may run as soon as the same item of `earlier` has. */
static bool may_follow(const yk_operation *earlier, const yk_operation *later, bool *shares) {
    for (uint32_t i = 0; i < yk_reach_count(later); i++) {
        const yk_reach own = yk_reach_of(later, i);
        for (uint32_t k = 0; k < yk_reach_count(earlier); k++) {
            if (k < earlier->use_count && own.buffer && earlier->uses[k].buffer != own.buffer)
                continue;
            const yk_reach other = yk_reach_of(earlier, k);
            const bool coincide = yk_reaches_coincide(&own, &other);
            *shares |= coincide;
            if (!yk_reaches_meet(&own, &other) || !(own.writes || other.writes))
                continue;
            if (!coincide || is_constant(earlier, &other) || is_constant(later, &own) ||
                !yk_launches_keep_apart(earlier, other.parameter, later, own.parameter))
                return false;
        }
    }
    return true;
}

/* Launches that share no memory gain nothing from being fused. */
static bool may_join(const yk_dag *chain, const yk_operation *later) {
    const yk_operation *last = chain->steps[chain->count - 1].operation;
    if (chain->count == YK_MOST_PARTS || !is_fusible(later) || !is_fusible(last) ||
        !have_one_range(&last->launch, &later->launch) || repeats(last, later))
        return false;
    size_t parameters = later->launch.value_count;
    bool shares = false;
    for (size_t i = 0; i < chain->count; i++) {
        parameters += chain->steps[i].operation->launch.value_count;
        if (!may_follow(chain->steps[i].operation, later, &shares))
            return false;
    }
    return shares && parameters <= YK_MOST_SLOTS;
}

typedef struct chaining {
    yk_dag *chains; /* In an order in which they may run. */
    size_t count;
    size_t *chain_of; /* Each step's. */
} chaining;

/* A step may move up to the latest chain that it depends on, past those that it does not. */
static size_t choose_chain(const chaining *found, const yk_step *step) {
    if (!found->count)
        return 0;
    size_t needed = 0;
    for (size_t i = 0; i < step->after_count; i++)
        needed = YK_MAX(needed, found->chain_of[step->after[i]]);
    if (step->after_count && may_join(&found->chains[needed], step->operation))
        return needed;
    const size_t latest = found->count - 1;
    const bool tried = step->after_count && needed == latest;
    return !tried && may_join(&found->chains[latest], step->operation) ? latest : found->count;
}

static yoke_status fuse_chains(yk_rewriting *state, const yk_dag *given, chaining *found,
                               yk_dag *made) {
    for (size_t i = 0; i < given->count; i++) {
        const size_t chain = found->chain_of[i] = choose_chain(found, &given->steps[i]);
        found->count += chain == found->count;
        YK_TRY(yk_dag_add(&found->chains[chain], &given->steps[i]));
    }
    for (yk_dag *chain = found->chains; chain < found->chains + found->count; chain++) {
        yk_operation *fused = NULL;
        if (chain->count > 1)
            YK_TRY(yk_fused_create(state, chain, &fused));
        YK_TRY(yk_rewriting_add(state, chain, fused, made));
    }
    return YOKE_SUCCESS;
}

yoke_status yk_pass_fuse(yk_rewriting *state, const yk_dag *given, yk_dag *made) {
    chaining found = {calloc(given->count, sizeof *found.chains), 0,
                      calloc(given->count, sizeof *found.chain_of)};
    const yoke_status status = found.chains && found.chain_of
                                   ? fuse_chains(state, given, &found, made)
                                   : yk_out_of_memory();
    for (size_t i = 0; i < found.count; i++)
        yk_dag_clear(&found.chains[i]);
    free(found.chains);
    free(found.chain_of);
    return status;
}
