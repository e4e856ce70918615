#include "scheduler/policy/tuning/class.h"

#include <math.h>
#include <stdlib.h>

enum {
    NUMBER_BITS = 8, /* Of a trial. The generation comes above them. */
    OWN_TRIAL = 0xFF,
    OPENING_LAUNCHES = 3,
    MANY_LAUNCHES = 48,
    SHORT_NS = 12000,   /* Below it, the launch's own latency is most of what is measured. */
    SHORT_LAUNCHES = 2, /* In a row; one more once there has been a long one. */
    STEADY_LAUNCHES = 4,
    FIRST_WATCH = 8,
    WATCH_PERIOD = 251,
    SLOW_LAUNCHES = 4
};

_Static_assert((int)YK_MOST_TRIALS < OWN_TRIAL, "the search's trials have other numbers");

/* A search, and even more a build, takes the launching thread's time too. So each starts once the
 * launches have taken so long; or sooner once there have been many, except that a CPU builds with
 * the cores that run the kernel. */
static const double search_after_ns = 20e6;
static const double forms_after_ns = 100e6;
static const double forms_after_many_ns = 4e6;
/* A whole search takes some 10 ms of it, which a brief run can afford for one kernel but not for
 * many. So one of N equal kernels must first have taken N - 1 times so long, up to a limit. */
static const double deferral_ns = 15e6;
static const double longest_deferral_ns = 250e6;
/* A result that takes longer by this factor is searched again. It grows with each such review. */
static const double staleness = 1.2;

static const char tuned[] = "tuned: the fastest of those measured at this size";

/* A CPU's driver compiles the kernel again for each group size, which costs more than it gains. */
yk_freedom yk_freedom_of(const yk_tuning_setting *setting, const yk_shape *shape) {
    const yk_group_limits *limits = &setting->limits;
    if (setting->mode == YOKE_TUNING_OFF)
        return (yk_freedom){0};
    const bool has_groups = !shape->group[0] && (limits->exact || !setting->chunked);
    const bool forms = setting->has_forms && (setting->chunked || !limits->cpu);
    return (yk_freedom){has_groups && (shape->tune || !(limits->exact || limits->cpu)), forms,
                        forms && !limits->exact && !shape->part};
}

static void enter(yk_size_class *sizes, yk_class_state state) {
    yk_search_destroy(sizes->search);
    sizes->search = NULL;
    sizes->state = state;
    sizes->generation++;
    sizes->launches = sizes->slow_launches = sizes->watching = 0;
}

static void drop_notes(yk_size_class *sizes) {
    free(sizes->notes);
    sizes->notes = NULL;
    sizes->note_count = 0;
}

void yk_class_clear(yk_size_class *sizes) {
    yk_search_destroy(sizes->search);
    drop_notes(sizes);
}

/* One call of yk_class_choose. */
typedef struct turn {
    yk_size_class *sizes;
    const yk_tuning_setting *setting;
    const yk_shape *shape;
    const yk_supply *supply; /* NULL unless the launch can run the class's forms. */
    yk_group_choice *choice;
} turn;

static yk_readiness obtain(const turn *now, const yk_candidate *candidate, const size_t group[3],
                           const yk_variant **variant) {
    const yk_shape *shape = now->shape;
    const bool searched = candidate->group[0];
    const bool steady = !shape->part && yk_footing_has_one_range(&now->sizes->footing);
    const yk_arrangement arrangement = {shape->dimensions, !shape->part, candidate->layout, group,
                                        shape->group[0] ||
                                            (now->setting->limits.exact && !searched && steady)};
    return yk_footing_obtain(&now->sizes->footing, now->supply, &arrangement, variant);
}

/* Makes the candidate the choice, if it is READY. */
static yk_readiness take(const turn *now, const yk_candidate *candidate, const char *reason) {
    yk_group_choice *choice = now->choice;
    size_t group[3];
    for (size_t d = 0; d < 3; d++)
        group[d] = candidate->group[0] ? candidate->group[d] : choice->group[d];
    if (candidate->group[0] && !yk_group_allowed(&now->setting->limits, now->shape, group))
        return YK_FORM_PENDING;
    const yk_variant *variant = NULL;
    if (candidate->rewritten) {
        const yk_readiness state =
            now->supply ? obtain(now, candidate, group, &variant) : YK_FORM_PENDING;
        if (state != YK_FORM_READY)
            return state;
        const size_t most = variant->limits.max_group_size;
        if (most && group[0] * group[1] * group[2] > most)
            return YK_FORM_NEVER;
    }
    memcpy(choice->group, group, sizeof group);
    choice->reason = candidate->group[0] ? reason : choice->reason;
    choice->layout = candidate->layout;
    choice->variant = variant;
    return YK_FORM_READY;
}

static void measure(const turn *now, size_t number) {
    now->choice->measure = true;
    now->choice->trial = (uint32_t)number | (uint32_t)now->sizes->generation << NUMBER_BITS;
}

/* ---- Searching ---- */

static double spent_ns(const yk_size_class *sizes) {
    return sizes->launch_ns * (double)sizes->launches;
}

static void count_launches(yk_size_class *sizes, const yk_tuning_setting *setting, size_t count) {
    const double ns = fmax(sizes->launch_ns, SHORT_NS) * (double)count;
    sizes->launches += count;
    sizes->own_ns += ns;
    if (setting->device_ns)
        *setting->device_ns += ns;
}

static bool has_earned_search(const yk_size_class *sizes, const yk_tuning_setting *setting) {
    if (!setting->device_ns)
        return true;
    const double kernels = (*setting->device_ns - sizes->device_ns_at_opening) / sizes->own_ns;
    return sizes->own_ns >= fmin(deferral_ns * (kernels - 1), longest_deferral_ns);
}

void yk_class_pass(yk_size_class *sizes, const yk_tuning_setting *setting, size_t launches) {
    if (sizes->state == YK_CLASS_DEFERRED)
        count_launches(sizes, setting, launches);
}

static void begin_search(const turn *now) {
    yk_size_class *sizes = now->sizes;
    const yk_freedom freedom = yk_freedom_of(now->setting, &sizes->anchor);
    yk_candidate holder = sizes->best;
    size_t group[3];
    if (freedom.groups && !holder.group[0]) {
        yk_default_group(&now->setting->limits, &sizes->anchor, group);
        holder =
            (yk_candidate){.group = {(uint16_t)group[0], (uint16_t)group[1], (uint16_t)group[2]}};
    }
    sizes->search = yk_search_create(&now->setting->limits, &sizes->anchor, freedom, &holder,
                                     sizes->notes, sizes->note_count);
    sizes->state = sizes->search ? YK_CLASS_SEARCHING : YK_CLASS_SHORT;
    drop_notes(sizes);
}

/* Asks for the forms that the search wants, and tells it of those that have come. */
static void restock(const turn *now) {
    yk_size_class *sizes = now->sizes;
    yk_search *search = sizes->search;
    const bool sooner = sizes->launches > MANY_LAUNCHES && !now->setting->limits.cpu;
    const double due = sooner ? forms_after_many_ns : forms_after_ns;
    const bool may_want = sizes->footing.launches >= STEADY_LAUNCHES &&
                          (sizes->best.rewritten || spent_ns(sizes) >= due);
    search->stalled &= may_want == search->may_want_forms;
    search->may_want_forms = may_want;
    for (size_t i = 1; i < search->candidates.layout_count; i++) {
        if (search->stock[i] != YK_WANTED)
            continue;
        const yk_candidate form =
            yk_candidate_at(&search->candidates, i * search->candidates.group_count);
        const yk_variant *variant = NULL;
        const size_t *group = now->choice->group;
        const yk_readiness state =
            now->supply ? obtain(now, &form, group, &variant) : YK_FORM_NEVER;
        const size_t most = variant ? variant->limits.max_group_size : 0;
        search->stalled &= state == YK_FORM_PENDING;
        if (state == YK_FORM_NEVER ||
            (!form.group[0] && most && group[0] * group[1] * group[2] > most)) {
            search->stock[i] = YK_UNOBTAINABLE;
        } else if (state == YK_FORM_READY) {
            search->stock[i] = YK_IN_STOCK;
            search->largest_group[i] = most;
            sizes->had_forms = true;
        }
    }
}

static void settle(yk_size_class *sizes) {
    sizes->learned = true;
    sizes->index_ns = sizes->search->level_count ? exp(yk_search_level(sizes->search)) : 0;
    /* A later run may be able to build the forms that this one could not. */
    if (!sizes->had_forms && sizes->search->candidates.layout_count > 1 &&
        (sizes->notes = malloc(YK_MOST_PROBES * sizeof(yk_note))))
        sizes->note_count = yk_search_notes(sizes->search, sizes->notes);
    enter(sizes, YK_CLASS_TUNED);
}

static void continue_search(const turn *now) {
    yk_search *search = now->sizes->search;
    size_t index = 0;
    restock(now);
    const size_t number = yk_search_next(search, now->shape, &index);
    if (search->settled)
        settle(now->sizes);
    if (!number)
        return;
    const yk_candidate candidate = yk_candidate_at(&search->candidates, index);
    const char *reason = index == search->holder ? "the fastest known, which the tuner is timing"
                                                 : "a trial of the tuner";
    if (take(now, &candidate, reason) == YK_FORM_READY)
        measure(now, number);
    else
        yk_search_report(search, number, 1, 0);
}

static void lose_forms(yk_search *search) {
    if (!search)
        return;
    search->stalled = false;
    for (size_t i = 1; i < search->candidates.layout_count; i++)
        search->stock[i] = search->stock[i] == YK_IN_STOCK ? YK_UNWANTED : search->stock[i];
}

/* ---- Choosing ---- */

static void begin_opening(yk_size_class *sizes, const yk_tuning_setting *setting) {
    enter(sizes, YK_CLASS_OPENING);
    sizes->short_launches = 0;
    sizes->launch_ns = sizes->own_ns = 0;
    sizes->device_ns_at_opening = setting->device_ns ? *setting->device_ns : 0;
}

/* The launch runs the best known. */
static void advance(const turn *now) {
    yk_size_class *sizes = now->sizes;
    if (sizes->state == YK_CLASS_NEW)
        begin_opening(sizes, now->setting);
    count_launches(sizes, now->setting, 1);
    if (sizes->state == YK_CLASS_OPENING && sizes->launches > OPENING_LAUNCHES &&
        (sizes->launches > MANY_LAUNCHES || spent_ns(sizes) >= search_after_ns))
        sizes->state = YK_CLASS_DEFERRED;
    if (sizes->state == YK_CLASS_DEFERRED && has_earned_search(sizes, now->setting))
        begin_search(now);
    if (sizes->state == YK_CLASS_OPENING) {
        if (sizes->launches <= OPENING_LAUNCHES || sizes->short_launches)
            measure(now, OWN_TRIAL);
    } else if (sizes->state == YK_CLASS_DEFERRED) {
        if (sizes->launches % WATCH_PERIOD == MANY_LAUNCHES + 1 || sizes->short_launches)
            measure(now, OWN_TRIAL);
    } else if (sizes->state == YK_CLASS_SEARCHING) {
        continue_search(now);
    } else if (sizes->state == YK_CLASS_TUNED && !sizes->watching &&
               (sizes->slow_launches || sizes->short_launches ||
                sizes->launches % WATCH_PERIOD == FIRST_WATCH)) {
        sizes->watching++;
        measure(now, OWN_TRIAL);
    }
}

/* Without a launch there is no form to give, but there is its group. */
static yk_readiness take_best(const turn *now, bool has_launch) {
    const yk_size_class *sizes = now->sizes;
    const char *reason =
        sizes->state == YK_CLASS_TUNED ? tuned : "the fastest of those tried so far";
    yk_candidate best = sizes->best;
    best.rewritten &= has_launch;
    const yk_readiness state = take(now, &best, reason);
    if (state != YK_FORM_READY)
        take(now, &sizes->plain, reason);
    return state;
}

void yk_class_choose(yk_size_class *sizes, const yk_tuning_setting *setting, const yk_shape *shape,
                     const yk_supply *supply, bool peek, yk_group_choice *choice) {
    if (sizes->state == YK_CLASS_SHORT) {
        take(&(turn){sizes, setting, shape, NULL, choice}, &sizes->plain, tuned);
        return;
    }
    const bool has_launch = !supply || supply->conditions;
    const bool learns = setting->mode != YOKE_TUNING_FROZEN;
    const yk_standing standing = supply && has_launch
                                     ? yk_footing_check(&sizes->footing, supply->conditions, peek)
                                     : YK_OFF_FOOTING;
    if (standing == YK_NEW_FOOTING)
        lose_forms(sizes->search);
    const turn now = {sizes, setting, shape, standing == YK_OFF_FOOTING ? NULL : supply, choice};
    const yk_readiness state = take_best(&now, has_launch);
    if (state == YK_FORM_NEVER && !peek) {
        sizes->best = sizes->plain;
        drop_notes(sizes);
        enter(sizes, YK_CLASS_NEW);
    } else if (state == YK_FORM_READY && learns && !peek && (now.supply || !supply)) {
        advance(&now);
    }
    const bool awaited = state == YK_FORM_PENDING && now.supply && sizes->best.rewritten;
    choice->lasting = !awaited && (!learns || sizes->state == YK_CLASS_TUNED);
    choice->deferred = sizes->state == YK_CLASS_DEFERRED && !has_earned_search(sizes, setting);
    choice->watched = learns || sizes->best.rewritten;
}

/* ---- Reports ---- */

/* The first launches may have been slow only because all was cold, so later ones count too. */
static void notice_shortness(yk_size_class *sizes, uint64_t ns) {
    const bool is_short = ns && ns < SHORT_NS && !sizes->best.rewritten;
    sizes->short_launches = is_short ? sizes->short_launches + 1 : 0;
    if (sizes->short_launches >= (size_t)SHORT_LAUNCHES + (sizes->launch_ns > 0))
        enter(sizes, YK_CLASS_SHORT);
    else if (!is_short)
        sizes->launch_ns = (double)ns;
}

static void report_watched(yk_size_class *sizes, double index_ns) {
    sizes->watching = 0;
    if (sizes->index_ns <= 0)
        sizes->index_ns = index_ns;
    const bool slow = index_ns > sizes->index_ns * pow(staleness, 1 << sizes->reviews);
    sizes->slow_launches = slow ? sizes->slow_launches + 1 : 0;
    if (sizes->slow_launches < SLOW_LAUNCHES)
        return;
    sizes->reviews++;
    sizes->learned = true;
    drop_notes(sizes);
    enter(sizes, YK_CLASS_NEW);
}

static bool report_trial(yk_size_class *sizes, size_t number, double items, uint64_t ns) {
    yk_search *search = sizes->search;
    const yk_trial trial = search->trials[number - 1];
    const size_t holder = search->holder;
    sizes->learned |= trial.kind == YK_PROBE;
    yk_search_report(search, number, items, ns);
    if (search->holder != holder) {
        sizes->best = yk_candidate_at(&search->candidates, search->holder);
        sizes->plain = sizes->best.rewritten ? sizes->plain : sizes->best;
    }
    return trial.candidate == holder;
}

bool yk_class_report(yk_size_class *sizes, uint32_t trial, double items, uint64_t ns) {
    const size_t number = trial & OWN_TRIAL;
    if (trial >> NUMBER_BITS != sizes->generation)
        return number == OWN_TRIAL;
    bool typical = true;
    if (number != OWN_TRIAL)
        typical = report_trial(sizes, number, items, ns);
    else if (sizes->state == YK_CLASS_TUNED)
        report_watched(sizes, (double)ns / items);
    if (typical && trial >> NUMBER_BITS == sizes->generation)
        notice_shortness(sizes, ns);
    return typical;
}
