/* The timings of a runtime: each kernel's tuner and cost model, and their life in the cache. */
#include "core/base/file.h"
#include "core/base/message.h"
#include "core/base/process.h"
#include "core/device/device.h"
#include "core/device/target.h"
#include "core/program/store.h"
#include "scheduler/binding/ranks.h"
#include "scheduler/policy/tuning/stored.h"

#include <math.h>
#include <stdlib.h>
#include <sys/queue.h>

enum { LARGEST_DESCRIPTION = 1 << 20 };

/* A model that moved by less is not worth a write to a shared file system. */
static const double notable_change = 0.1;

struct yk_timing {
    yk_tuner tuner;
    yk_model model;
    LIST_ENTRY(yk_timing) link;
    yk_timings *timings;
    yoke_device *device;
    yk_foldable foldable;
    bool studied; /* The limits have the walk of a real launch. */
    uint64_t identity;
    yk_key key;
    size_t stored_count; /* The model's points when it was read. */
    yk_sample stored[YK_MODEL_POINTS];
};

typedef struct device_time {
    const yoke_device *device;
    double ns;
} device_time;

struct yk_timings {
    yoke_runtime *runtime;
    yk_store store;
    pthread_mutex_t lock; /* Guards the list. */
    LIST_HEAD(, yk_timing) entries;
    device_time device_times[YOKE_MAX_DEVICES];
    bool forcing;
    yk_layout forced;
    size_t forced_launches;
};

yoke_status yk_timings_create(yoke_runtime *runtime, yk_timings **timings) {
    *timings = calloc(1, sizeof **timings);
    if (!*timings)
        return yk_out_of_memory();
    (*timings)->runtime = runtime;
    pthread_mutex_init(&(*timings)->lock, NULL);
    const yoke_status status = yk_store_open(runtime->options.cache_directory, &(*timings)->store);
    if (status) {
        yk_timings_destroy(*timings);
        *timings = NULL;
    }
    return status;
}

static bool is_reproducible(const yk_timings *timings) {
    return timings->runtime->options.flags & YOKE_RUNTIME_REPRODUCIBLE;
}

/* A file that is missing, damaged or not trusted leaves everything to be learned again. */
static void read_stored(const yk_timings *timings, yk_timing *timing, yk_model *model) {
    yoke_status status = YOKE_ERROR_FORMAT;
    for (size_t i = 0; i < YK_TIMING_FORMATS && status == YOKE_ERROR_FORMAT; i++) {
        char *bytes = NULL;
        yk_record record;
        status = yk_store_read(&timings->store, YK_SECTION_TIMINGS, &yk_timing_kinds[i],
                               timing->key, &bytes, &record);
        if (!status)
            yk_timing_read(&yk_timing_kinds[i], record.payload, model, &timing->tuner);
        free(bytes);
    }
}

static bool has_news(const yk_timing *timing) {
    if (yk_tuner_has_learned(&timing->tuner))
        return true;
    if (timing->model.launches < 2)
        return false;
    if (timing->model.count != timing->stored_count)
        return true;
    for (size_t i = 0; i < timing->stored_count; i++) {
        double seconds = 0;
        yk_model_predict(&timing->model, timing->stored[i].items, &seconds);
        if (fabs(seconds / timing->stored[i].seconds - 1) > notable_change)
            return true;
    }
    return false;
}

static void write_stored(const yk_timings *timings, yk_timing *timing) {
    /* Another run, or an equal device of this one, may have tuned other sizes meanwhile. */
    read_stored(timings, timing, NULL);
    yk_writer writer;
    if (!yk_timing_write(timing->key, &timing->model, &timing->tuner, &writer))
        yk_store_write(&timings->store, YK_SECTION_TIMINGS, timing->key, writer.bytes, writer.size);
    free(writer.bytes);
}

static bool may_write(const yk_timings *timings) {
    const yoke_runtime *runtime = timings->runtime;
    return !is_reproducible(timings) && runtime->options.tuning != YOKE_TUNING_FROZEN &&
           runtime->fork_count == yk_fork_count() && yk_job_rank(runtime) == 0;
}

static void timing_free(yk_timing *timing) {
    yk_tuner_clear(&timing->tuner);
    free(timing);
}

void yk_timings_destroy(yk_timings *timings) {
    if (!timings)
        return;
    yk_message saved;
    yk_message_save(&saved);
    const bool writes = !LIST_EMPTY(&timings->entries) && may_write(timings);
    bool grew = false;
    for (yk_timing *timing = LIST_FIRST(&timings->entries); timing;) {
        yk_timing *next = LIST_NEXT(timing, link);
        if (writes && timing->identity && has_news(timing)) {
            write_stored(timings, timing);
            grew |= !timing->model.restored;
        }
        timing_free(timing);
        timing = next;
    }
    if (grew && timings->store.limit > 0)
        yk_store_trim(&timings->store);
    yk_store_close(&timings->store);
    pthread_mutex_destroy(&timings->lock);
    free(timings);
    yk_message_restore(&saved, YOKE_SUCCESS);
}

/* Equal devices share a key, also across nodes. One on the virtual clock is as fast as its file
 * says. */
static yoke_status make_key(const yk_variant *variant, const yoke_device *device, yk_key *key) {
    static const char *const texts[] = {"backend", "name", "platform", "driver_version"};
    static const char *const numbers[] = {"max_compute_units", "max_clock_frequency"};
    yk_key_add_integer(key, variant->identity);
    for (size_t i = 0; i < YK_COUNT(texts); i++)
        yk_key_add_text(key, yk_target_string(device->description, texts[i]));
    for (size_t i = 0; i < YK_COUNT(numbers); i++)
        yk_key_add_integer(key, yk_target_integer(device->description, numbers[i]));
    const char *file = device->runtime->setting.sim_file;
    if (!device->backend->due || !file)
        return YOKE_SUCCESS;
    char *description = NULL;
    size_t size = 0;
    YK_TRY(yk_file_read(file, LARGEST_DESCRIPTION, &description, &size));
    yk_key_add(key, description, size);
    yk_key_add_text(key, device->id);
    free(description);
    /* A pipe gives its contents only once. */
    return size ? YOKE_SUCCESS : YOKE_ERROR_NOT_FOUND;
}

static double *time_of(yk_timings *timings, const yoke_device *device) {
    for (size_t i = 0; i < YK_COUNT(timings->device_times); i++) {
        device_time *own = &timings->device_times[i];
        if (!own->device)
            own->device = device;
        if (own->device == device)
            return &own->ns;
    }
    return NULL;
}

static yk_timing *timing_make(yk_timings *timings, const yk_variant *variant, yoke_device *device) {
    yk_timing *timing = calloc(1, sizeof *timing);
    if (!timing)
        return NULL;
    timing->timings = timings;
    timing->device = device;
    if (variant->language == YOKE_LANGUAGE_OPENCL_C)
        timing->foldable = yk_foldable_of(variant->signature);
    timing->tuner.setting = (yk_tuning_setting){
        .limits = yk_group_limits_of(variant, device->description),
        .mode = is_reproducible(timings) ? YOKE_TUNING_OFF : timings->runtime->options.tuning,
        .chunked = device->traits.host_memory,
        .group_is_required = variant->signature->required_group[0],
        /* On the virtual clock, no form takes another time. */
        .has_forms = timing->foldable.has_forms && !device->backend->due,
        .device_ns = time_of(timings, device)};
    yk_message saved;
    yk_message_save(&saved);
    if (variant->identity && !is_reproducible(timings) &&
        !make_key(variant, device, &timing->key)) {
        timing->identity = variant->identity;
        read_stored(timings, timing, &timing->model);
    }
    yk_message_restore(&saved, YOKE_SUCCESS);
    timing->stored_count = timing->model.count;
    for (size_t i = 0; i < timing->stored_count; i++)
        timing->stored[i] = timing->model.points[i].typical;
    return timing;
}

yoke_status yk_timing_open(yk_timings *timings, const yk_variant *variant, yoke_device *device,
                           yk_timing **timing) {
    pthread_mutex_lock(&timings->lock);
    yk_timing *found = variant->identity ? LIST_FIRST(&timings->entries) : NULL;
    while (found && (found->identity != variant->identity || found->device != device))
        found = LIST_NEXT(found, link);
    if (!found) {
        found = timing_make(timings, variant, device);
        if (found)
            LIST_INSERT_HEAD(&timings->entries, found, link);
    }
    pthread_mutex_unlock(&timings->lock);
    *timing = found;
    return found ? YOKE_SUCCESS : yk_out_of_memory();
}

void yk_timing_close(yk_timings *timings, yk_timing *timing) {
    if (!timing || timing->identity)
        return;
    pthread_mutex_lock(&timings->lock);
    LIST_REMOVE(timing, link);
    pthread_mutex_unlock(&timings->lock);
    timing_free(timing);
}

size_t yk_timings_force(yk_timings *timings, const yk_layout *layout) {
    const size_t launches = timings->forced_launches;
    timings->forced_launches = 0;
    timings->forcing = layout;
    timings->forced = layout ? *layout : (yk_layout){0};
    return launches;
}

/* The forms of one launch's kernel. */
typedef struct source {
    yk_timing *timing;
    yoke_kernel *kernel;
} source;

static yk_readiness obtain(const yk_supply *supply, const yk_conditions *given,
                           const yk_arrangement *arrangement, const yk_variant **variant) {
    const source *from = supply->data;
    const yk_form form = yk_form_under(&from->timing->foldable, given, arrangement);
    return yk_kernel_try_form(from->kernel, from->timing->device, &form, variant);
}

static void force(yk_timing *timing, const yk_shape *shape, const yk_supply *supply,
                  yk_group_choice *choice) {
    const yk_arrangement arrangement = {shape->dimensions, !shape->part, timing->timings->forced,
                                        choice->group, timing->foldable.nd_range};
    const yk_variant *variant = NULL;
    if (obtain(supply, supply->conditions, &arrangement, &variant) != YK_FORM_READY)
        return;
    const size_t most = variant->limits.max_group_size;
    if (most && choice->group[0] * choice->group[1] * choice->group[2] > most)
        return;
    choice->variant = variant;
    choice->layout = arrangement.layout;
    timing->timings->forced_launches++;
}

/* The first launch speaks for all, since a kernel seldom changes the way it walks. */
static void study(yk_timing *timing, const yk_subject *subject) {
    yk_group_limits *limits = &timing->tuner.setting.limits;
    if (timing->studied || limits->exact || limits->cpu ||
        subject->plain->language != YOKE_LANGUAGE_OPENCL_C || !subject->plain->signature->facts)
        return;
    limits->walk = yk_walk_of(subject->plain->signature, subject->launch, &subject->shape);
    timing->studied = subject->launch;
}

__attribute__((noinline)) static void choose_afresh(yk_timing *timing, const yk_subject *subject,
                                                    bool peek, yk_group_choice *choice) {
    const bool forcing = timing->timings->forcing;
    yk_extent extents[YK_FORM_PARAMETERS];
    yk_conditions conditions;
    yk_supply supply = {NULL, obtain, &(source){timing, subject->kernel}};
    if (subject->locate &&
        (forcing || yk_freedom_of(&timing->tuner.setting, &subject->shape).forms)) {
        subject->locate(subject, extents);
        if (yk_conditions_of(&timing->foldable, subject->launch, extents, &conditions))
            supply.conditions = &conditions;
    }
    study(timing, subject);
    const bool plain = forcing || (subject->launch && !supply.conditions);
    yk_tuner_choose(&timing->tuner, &subject->shape, plain ? NULL : &supply, peek || forcing,
                    choice);
    choice->watched |= forcing;
    if (forcing && supply.conditions)
        force(timing, &subject->shape, &supply, choice);
}

void yk_timing_choose(yk_timing *timing, const yk_subject *subject, bool peek,
                      yk_group_choice *choice) {
    if (timing->timings->forcing || !yk_tuner_recall(&timing->tuner, &subject->shape, peek, choice))
        choose_afresh(timing, subject, peek, choice);
    if (!choice->variant)
        choice->variant = subject->plain;
}

void yk_timing_pass(yk_timing *timing, const yk_group_choice *choice, size_t launches) {
    yk_tuner_pass(&timing->tuner, choice, launches);
}

void yk_timing_report(yk_timing *timing, const yk_shape *shape, const yk_group_choice *choice,
                      uint64_t ns) {
    const double items = yk_shape_items(shape);
    if (yk_tuner_report(&timing->tuner, shape, choice, ns) && ns > 0 && items >= 1)
        yk_model_add(&timing->model, items, (double)ns * 1e-9);
}

bool yk_timing_predict(const yk_timing *timing, double items, double *seconds) {
    return yk_model_predict(&timing->model, items, seconds);
}
