/* Steps are sorted by their depth in the graph. Those of one depth are independent. */
#include "scheduler/passes/joining.h"
#include "scheduler/policy/tuning/rule.h"

#include <string.h>

/* A larger launch fills any device by itself, and is better off with a form of its own. */
enum { LARGEST_MERGED = 1 << 21 };

/* Each launch takes as many threads as the largest. A GPU ends this many idle ones in the time of
 * one more launch. */
enum { IDLE_ON_GPU = 1 << 19, IDLE_ON_HOST = 1 << 12 };

typedef struct candidate {
    const yk_step *step;
    uint32_t depth;
    uint32_t kind; /* The first step that it could be merged with, wherever that is. */
} candidate;

/* All 0 if any will do. */
static const size_t *fixed_group(const yk_operation *launch) {
    static const size_t any[3];
    const yk_signature *signature = yk_entry_of(launch)->variant->signature;
    if (signature->required_group[0])
        return signature->required_group;
    return signature->nd_range ? launch->group : any;
}

static bool is_mergeable(const yk_operation *operation) {
    if (!yk_may_rewrite(operation) || operation->items > LARGEST_MERGED)
        return false;
    const yk_kernel_entry *entry = yk_entry_of(operation);
    const yk_line *effects = entry->facts->effects;
    return !effects[YK_EFFECT_PRINTF] && !effects[YK_EFFECT_ASSEMBLY] &&
           !effects[YK_EFFECT_INDIRECT] && !effects[YK_EFFECT_VOLATILE] &&
           operation->launch.value_count <= YK_FORM_PARAMETERS &&
           (!entry->variant->signature->nd_range || fixed_group(operation)[0]);
}

static bool are_alike(const yk_operation *a, const yk_operation *b) {
    if (a->kernel != b->kernel || a->launch.dimensions != b->launch.dimensions ||
        memcmp(fixed_group(a), fixed_group(b), sizeof a->group) != 0)
        return false;
    for (size_t i = 0; a->shape.local_bytes && i < a->launch.value_count; i++) {
        const yk_value *value = &a->launch.values[i];
        if (value->kind == YK_VALUE_LOCAL && value->size != b->launch.values[i].size)
            return false;
    }
    return true;
}

/* Only this many of the latest kinds are searched. */
enum { MOST_KINDS = 64 };

static void list_candidates(const yk_dag *given, candidate *candidates) {
    uint32_t kinds[MOST_KINDS];
    size_t kind_count = 0;
    for (uint32_t i = 0; i < given->count; i++) {
        const yk_step *step = &given->steps[i];
        candidate *own = &candidates[i];
        *own = (candidate){step, 0, i};
        for (size_t edge = 0; edge < step->after_count; edge++)
            own->depth = YK_MAX(own->depth, candidates[step->after[edge]].depth + 1);
        if (!is_mergeable(step->operation))
            continue;
        for (size_t k = 0; k < YK_MIN(kind_count, (size_t)MOST_KINDS) && own->kind == i; k++) {
            if (are_alike(given->steps[kinds[k]].operation, step->operation))
                own->kind = kinds[k];
        }
        if (own->kind == i)
            kinds[kind_count++ % MOST_KINDS] = i;
    }
}

static int by_depth_kind_and_size(const void *first, const void *second) {
    const candidate *a = first;
    const candidate *b = second;
    if (a->depth != b->depth)
        return a->depth < b->depth ? -1 : 1;
    if (a->kind != b->kind)
        return a->kind < b->kind ? -1 : 1;
    if (a->step->operation->items != b->step->operation->items)
        return a->step->operation->items > b->step->operation->items ? -1 : 1;
    return (a->step > b->step) - (a->step < b->step);
}

static uint64_t differing_values(const yk_operation *a, const yk_operation *b) {
    uint64_t differing = 0;
    for (size_t i = 0; i < a->launch.value_count; i++) {
        const yk_value *value = &a->launch.values[i];
        if (value->kind == YK_VALUE_BYTES)
            differing |=
                (uint64_t)(memcmp(value->bytes, b->launch.values[i].bytes, value->size) != 0) << i;
    }
    return differing;
}

static uint64_t differing_memory(const yk_operation *a, const yk_operation *b) {
    uint64_t differing = 0;
    for (uint32_t i = 0, use_a = 0, use_b = 0; i < a->launch.value_count; i++) {
        const yoke_argument *own = &a->request.arguments[i];
        const yoke_argument *other = &b->request.arguments[i];
        const yk_use *uses[] = {yk_is_access(own) ? &a->uses[use_a++] : NULL,
                                yk_is_access(other) ? &b->uses[use_b++] : NULL};
        bool differs = a->launch.values[i].kind == YK_VALUE_MEMORY;
        if (uses[0] && uses[1])
            differs = uses[0]->buffer != uses[1]->buffer || uses[0]->origin != uses[1]->origin;
        else if (differs && !uses[0] && !uses[1])
            differs = own->value.address != other->value.address;
        differing |= (uint64_t)differs << i;
    }
    return differing;
}

/* One joint for all launches of a depth and kind, so that they need one kernel between them. */
static void describe_joint(const candidate *members, size_t count, yk_joint *joint) {
    const yk_operation *first = members[0].step->operation;
    memset(joint, 0, sizeof *joint);
    joint->dimensions = first->launch.dimensions;
    for (size_t i = 0; i < count; i++) {
        const yk_operation *member = members[i].step->operation;
        yk_joint pair;
        yk_merge_describe((const yk_launch *[]){&first->launch, &member->launch}, 2, &pair);
        joint->counts_vary |= pair.counts_vary;
        joint->has_offsets |= pair.has_offsets;
        joint->varying |= differing_values(first, member) | differing_memory(first, member);
    }
}

/* How many of the launches, which are sorted by size, go into the next merged one. */
static size_t count_together(const yk_worker *worker, const candidate *members, size_t most) {
    const uint64_t allowed = worker->traits.host_memory ? IDLE_ON_HOST : IDLE_ON_GPU;
    double box[3] = {1, 1, 1};
    uint64_t items = 0;
    for (size_t count = 0; count < most; count++) {
        const yk_operation *member = members[count].step->operation;
        for (size_t axis = 0; axis < 3; axis++)
            box[axis] = YK_MAX(box[axis], (double)member->launch.count[axis]);
        items += member->items;
        if (box[0] * box[1] * box[2] * (double)(count + 1) > 1.25 * (double)items + (double)allowed)
            return count;
    }
    return most;
}

/* Returns false if the kernel cannot have the group that the launches need. */
static bool choose_group(const yk_worker *worker, const yk_variant *variant, const yk_dag *members,
                         size_t group[3]) {
    const yk_operation *first = members->steps[0].operation;
    const yk_group_limits limits = yk_group_limits_of(variant, worker->device->description);
    memcpy(group, fixed_group(first), sizeof first->group);
    if (group[0])
        return group[0] * group[1] * group[2] <= limits.max_size;
    yk_shape shape = first->shape;
    shape.count[shape.dimensions - 1] *= members->count;
    yk_default_group(&limits, &shape, group);
    /* A long row of one launch would idle where the others are shorter. */
    group[0] = YK_MIN(group[0], limits.usual_size);
    return true;
}

static yoke_status create(yk_rewriting *state, yk_kernel_state *kernel, const yk_joint *joint,
                          yk_dag *members, yk_operation **created) {
    size_t group[3];
    if (members->count < 2 ||
        !choose_group(state->worker, kernel->entries[state->worker->index]->variant, members,
                      group))
        return YOKE_SUCCESS;
    yk_operation *merged = NULL;
    YK_TRY(yk_nest_create(members, members->steps[0].operation->name, state->worker, &merged));
    merged->kernel = kernel;
    yk_kernel_state_use(kernel);
    memcpy(merged->nest->group, group, sizeof group);
    const yoke_status status = yk_joined_note(merged, joint);
    if (status)
        yk_operation_release(merged);
    else
        *created = merged;
    return status;
}

static yoke_status add_together(yk_rewriting *state, yk_kernel_state *kernel, const yk_joint *joint,
                                const candidate *members, size_t count, yk_dag *made) {
    yk_dag steps = {0};
    yk_operation *merged = NULL;
    yoke_status status = YOKE_SUCCESS;
    for (size_t i = 0; i < count && !status; i++)
        status = yk_dag_add(&steps, members[i].step);
    if (!status && kernel)
        status = create(state, kernel, joint, &steps, &merged);
    if (!status)
        status = yk_rewriting_add(state, &steps, merged, made);
    yk_dag_clear(&steps);
    return status;
}

static yoke_status merge_alike(yk_rewriting *state, const candidate *members, size_t count,
                               yk_dag *made) {
    if (count == 1)
        return yk_dag_add(made, members[0].step);
    const yk_operation *first = members[0].step->operation;
    yk_joint joint;
    describe_joint(members, count, &joint);
    const size_t capacity =
        yk_merge_table_of(yk_entry_of(first)->variant->signature, &joint).capacity;
    yk_kernel_state *kernel =
        capacity ? yk_rewriting_join(state, &first->kernel->kernel, 1, &joint) : NULL;
    for (size_t done = 0, taken = 0; done < count; done += taken) {
        taken = count - done;
        if (kernel) /* In even shares, since a small rest would not fill the device. */
            taken = count_together(state->worker, members + done,
                                   (taken - 1) / ((taken - 1) / capacity + 1) + 1);
        YK_TRY(add_together(state, kernel, &joint, members + done, taken, made));
    }
    return YOKE_SUCCESS;
}

yoke_status yk_pass_merge(yk_rewriting *state, const yk_dag *given, yk_dag *made) {
    candidate *candidates = calloc(given->count, sizeof *candidates);
    if (!candidates)
        return yk_out_of_memory();
    list_candidates(given, candidates);
    qsort(candidates, given->count, sizeof *candidates, by_depth_kind_and_size);
    yoke_status status = YOKE_SUCCESS;
    for (size_t begin = 0, end = 0; begin < given->count && !status; begin = end) {
        while (end < given->count && candidates[end].depth == candidates[begin].depth &&
               candidates[end].kind == candidates[begin].kind)
            end++;
        status = merge_alike(state, candidates + begin, end - begin, made);
    }
    free(candidates);
    return status;
}

bool yk_merged_refresh(const yk_operation *merged) {
    const yk_dag *members = &merged->nest->graph;
    for (size_t i = 1; i < members->count; i++) {
        if (differing_values(members->steps[0].operation, members->steps[i].operation) &
            ~merged->nest->joint->varying)
            return false;
    }
    return true;
}
