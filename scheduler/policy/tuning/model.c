/* The model is a broken line through measured launches, one for each half octave of sizes. Beyond
 * its ends it goes on as a fixed latency plus a rate. */
#include "scheduler/policy/tuning/model.h"

#include "core/base/error.h"

#include <math.h>
#include <string.h>

static const double usual_latency = 3e-6;
/* Small launches tell little of the rate, and a large one must not look free. */
static const double least_rate_share = 0.05;
static const double change_of_speed = 1.15;
static const double suspicious = 2;
/* A shorter launch's time is mostly latency, which says nothing of the device's speed. */
static const double shortest_telling = 20e-6;

static int size_class_of(double items) {
    return ilogb(items * items);
}

static void fit_latency(yk_model *model) {
    const yk_sample *small = &model->points[0].typical;
    const yk_sample *large = &model->points[model->count - 1].typical;
    if (large->items < 1.5 * small->items) {
        model->latency = fmin(usual_latency, small->seconds / 2);
        return;
    }
    const double rate = (large->seconds - small->seconds) / (large->items - small->items);
    model->latency = fmin(fmax(small->seconds - rate * small->items, 0), small->seconds);
}

bool yk_model_predict(const yk_model *model, double items, double *seconds) {
    if (model->count == 0)
        return false;
    size_t next = 0;
    while (next < model->count && model->points[next].typical.items < items)
        next++;
    yk_sample from = {.seconds = model->latency};
    if (next > 0)
        from = model->points[next - 1].typical;
    double rate = 0;
    if (next < model->count) {
        const yk_sample *to = &model->points[next].typical;
        rate = (to->seconds - from.seconds) / (to->items - from.items);
    } else {
        rate = fmax(from.seconds - model->latency, least_rate_share * from.seconds) / from.items;
    }
    *seconds = from.seconds + rate * (items - from.items);
    return true;
}

static void remove_point(yk_model *model, size_t index) {
    model->count--;
    memmove(&model->points[index], &model->points[index + 1],
            (model->count - index) * sizeof *model->points);
}

static void remove_oldest_point(yk_model *model) {
    size_t oldest = 0;
    for (size_t i = 1; i < model->count; i++) {
        if (model->points[i].recent[0].time < model->points[oldest].recent[0].time)
            oldest = i;
    }
    remove_point(model, oldest);
}

/* A new point has no samples. */
static yk_model_point *point_for(yk_model *model, double items) {
    const int size_class = size_class_of(items);
    for (size_t i = 0; i < model->count; i++) {
        if (model->points[i].size_class == size_class)
            return &model->points[i];
    }
    if (model->count == YK_MODEL_POINTS)
        remove_oldest_point(model);
    size_t index = model->count++;
    for (; index > 0 && model->points[index - 1].size_class > size_class; index--)
        model->points[index] = model->points[index - 1];
    model->points[index] = (yk_model_point){.size_class = size_class};
    return &model->points[index];
}

static bool is_faster(const yk_sample *first, const yk_sample *second) {
    return first->seconds * second->items < second->seconds * first->items;
}

/* Of two middle samples the faster is taken, since disturbances only ever add time. */
static void add_sample(yk_model_point *point, yk_sample sample) {
    memmove(&point->recent[1], &point->recent[0], (YK_MODEL_SAMPLES - 1) * sizeof sample);
    point->recent[0] = sample;
    point->count = YK_MIN(point->count + 1, YK_MODEL_SAMPLES);
    yk_sample sorted[YK_MODEL_SAMPLES] = {sample};
    for (size_t i = 1; i < point->count; i++) {
        size_t place = i;
        for (; place > 0 && is_faster(&point->recent[i], &sorted[place - 1]); place--)
            sorted[place] = sorted[place - 1];
        sorted[place] = point->recent[i];
    }
    point->typical = sorted[(point->count - 1) / 2];
}

/* A device that changed speed at one size has done so at the sizes that were not run meanwhile. */
static void spread_change(yk_model *model, const yk_model_point *changed, yk_sample before) {
    const double flat = changed->typical.seconds / before.seconds;
    const double per_item = flat * before.items / changed->typical.items;
    const bool slower = fmin(flat, per_item) > change_of_speed;
    if ((!slower && fmax(flat, per_item) > 1 / change_of_speed) ||
        fmin(changed->typical.seconds, before.seconds) < shortest_telling)
        return;
    const uint64_t since = changed->recent[(changed->count - 1) / 2].time;
    for (yk_model_point *point = model->points; point < model->points + model->count; point++) {
        if (point == changed || point->recent[0].time >= since)
            continue;
        point->typical.seconds *= per_item;
        for (size_t i = 0; i < point->count; i++)
            point->recent[i].seconds *= per_item;
    }
}

/* The first launch pays for loading and for cold caches. It stays only if the second bears it out.
 */
static void review_first_launch(yk_model *model, double items, double seconds) {
    const yk_sample *first = &model->points[0].typical;
    if (first->seconds > change_of_speed * seconds * fmax(1, first->items / items))
        remove_point(model, 0);
}

void yk_model_add(yk_model *model, double items, double seconds) {
    const uint64_t time = ++model->launches;
    if (time == 1 && model->restored)
        return;
    if (time == 2 && !model->restored)
        review_first_launch(model, items, seconds);
    double expected = 0;
    const bool known = yk_model_predict(model, items, &expected);
    yk_model_point *point = point_for(model, items);
    /* A new size that is far slower than expected is believed the second time. */
    if (point->count == 0 && known && expected > 0 && seconds > suspicious * expected)
        add_sample(point, (yk_sample){items, expected, time});
    const bool established = point->count > YK_MODEL_SAMPLES / 2;
    const yk_sample before = point->typical;
    add_sample(point, (yk_sample){items, seconds, time});
    if (established)
        spread_change(model, point, before);
    fit_latency(model);
}

void yk_model_restore(yk_model *model, double items, double seconds) {
    yk_model_point *point = point_for(model, items);
    for (size_t i = 0; i <= YK_MODEL_SAMPLES / 2; i++)
        add_sample(point, (yk_sample){items, seconds, 0});
    model->restored = true;
    fit_latency(model);
}
