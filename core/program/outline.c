#include "core/program/outline.h"

#include "core/base/affinity.h"
#include "core/base/float_mode.h"
#include "core/base/message.h"
#include "core/base/process.h"
#include "core/device/target.h"
#include "core/program/helper.h"
#include "core/program/shelf.h"
#include "core/program/turn.h"

#include <stdlib.h>

enum { MOST_SUB_GROUP_SIZES = 16, MOST_THREADS = 8 };

static yoke_status begin_request(const yk_order *order, const yk_build *build, yk_job job,
                                 yk_request *request) {
    const yoke_target *target = order->target;
    uint64_t sizes[MOST_SUB_GROUP_SIZES] = {0};
    const size_t size_count = yk_target_list(target, "sub_group_sizes", sizes, YK_COUNT(sizes));
    *request =
        (yk_request){.job = job,
                     .source = *build->source,
                     .machine = {.arch = yk_target_string(target, "arch"),
                                 .processor = yk_target_string(target, "device_name"),
                                 .features = yk_target_string(target, "device_features"),
                                 .fp64 = yk_target_boolean(target, "fp64"),
                                 .int64_atomics = yk_target_boolean(target, "int64_atomics"),
                                 .sub_groups = yk_target_boolean(target, "sub_groups"),
                                 .sub_group_size = size_count == 1 ? (uint32_t)sizes[0] : 0}};
    for (size_t i = 0; i < YK_COUNT(sizes); i++)
        request->machine.sub_group_sizes |= sizes[i] & (sizes[i] - 1) ? 0 : sizes[i];
    return order->compiler->machine(build, &request->machine);
}

static yk_key key_of_code(const yk_product *outline, size_t index, const yk_form *form) {
    yk_key key = outline->key;
    yk_key_add(&key, &outline->digest, sizeof outline->digest);
    yk_key_add_text(&key, outline->names[index]);
    yk_key_add(&key, form, sizeof *form);
    return key;
}

static yk_product *new_code(const yk_product *outline, yk_key key) {
    yk_product *code = calloc(1, sizeof *code);
    if (code) {
        code->key = key;
        code->storable = outline->storable;
        strcpy(code->label, outline->label);
    }
    return code;
}

/* So that a bundle can tell of the refusal where there is no compiler. */
static yoke_status record_refusal(const char *name, yk_image *image) {
    yk_image_clear(image);
    image->signatures = calloc(1, sizeof *image->signatures);
    if (!image->signatures)
        return yk_out_of_memory();
    image->signature_count = 1;
    *image->signatures = (yk_signature){.name = strdup(name), .refusal = strdup(yoke_last_error())};
    return image->signatures->name && image->signatures->refusal ? YOKE_SUCCESS
                                                                 : yk_out_of_memory();
}

/* `status` is yoke-cc's, and on success the code's image holds its answer. */
static yoke_status finish(const yk_order *order, const yk_build *build, const char *name,
                          yoke_status status, yk_product *code) {
    if (!status && code->image.signature_count != 1)
        status = yoke_fail(YOKE_ERROR_BUILD, "yoke-cc gave no code for %s", name);
    if (!status && order->compiler->finish) {
        const fenv_t mode = yk_enter_ieee_mode();
        status = order->compiler->finish(build, &code->image);
        fesetenv(&mode);
    }
    if (status == YOKE_ERROR_UNSUPPORTED)
        status = record_refusal(name, &code->image);
    if (!status && code->storable)
        yk_shelf_store(order->program, code);
    return status;
}

/* Takes the image. */
static yoke_status adopt_only_kernel(const yk_order *order, const yk_build *build,
                                     yk_product *outline, yk_image *image) {
    yk_product *code = new_code(outline, key_of_code(outline, 0, &(yk_form){0}));
    if (!code)
        return yk_out_of_memory();
    code->image = *image;
    *image = (yk_image){0};
    YK_TRY(yk_product_conclude(code, finish(order, build, outline->names[0], YOKE_SUCCESS, code)));
    outline->codes[0] = code;
    return yk_product_outcome(code);
}

/* Obtains the outlines of the parts of a joined kernel, for the order's target. */
static yoke_status obtain_parts(const yk_order *order, yk_part *parts, bool *storable) {
    const yk_joining *joining = order->program->joining;
    for (size_t i = 0; i < joining->count; i++) {
        const yk_implementation *part = &joining->parts[i];
        yk_order own = *order;
        own.program = part->program;
        yk_product *outline = NULL;
        pthread_mutex_lock(&part->program->lock);
        const yoke_status status = yk_product_obtain(&own, &outline);
        pthread_mutex_unlock(&part->program->lock);
        YK_TRY(status);
        parts[i] = (yk_part){&outline->image, yk_product_signature(outline, part->name)};
        if (!outline->image.outline_target || !parts[i].signature || parts[i].signature->refusal)
            return yoke_fail(YOKE_ERROR_UNSUPPORTED, "Yoke cannot rewrite %s", part->name);
        *storable &= outline->storable;
    }
    return YOKE_SUCCESS;
}

yoke_status yk_outline_make(const yk_order *order, const yk_build *build, yk_product *outline) {
    yk_request request;
    const yk_joining *joining = order->program->joining;
    YK_TRY(begin_request(order, build, joining ? YK_JOB_JOIN : YK_JOB_OUTLINE, &request));
    yk_part parts[YK_MOST_PARTS];
    if (joining) {
        YK_TRY(obtain_parts(order, parts, &outline->storable));
        request.joint = joining->joint;
        request.parts = parts;
        request.part_count = joining->count;
    }
    yk_reply reply;
    yoke_status status = yk_helper_ask(&request, &reply);
    outline->image = reply.image;
    outline->image.outline_math = build->source->math;
    outline->storable &= status || reply.self_contained;
    if (!status)
        status = yoke_target_to_json(order->target, &outline->image.outline_target);
    if (!status)
        status = yk_product_list_kernels(outline);
    if (!status && outline->image.signature_count == 1 && reply.only_kernel.signatures)
        status = adopt_only_kernel(order, build, outline, &reply.only_kernel);
    if (!status && outline->storable)
        yk_shelf_store(order->program, outline);
    yk_image_clear(&reply.only_kernel);
    return status;
}

static yoke_status produce_code(yk_order *order, const yk_part *part, const yk_form *form,
                                bool search, yk_product *code) {
    bool found = false;
    YK_TRY(yk_shelf_find(order->program, search, code, &found));
    if (found)
        return code->image.signature_count == 1
                   ? YOKE_SUCCESS
                   : yoke_fail(YOKE_ERROR_BUILD, "the stored code is not that of one kernel");
    yk_build build;
    yk_request request;
    YK_TRY(yk_order_prepare(order, &build));
    YK_TRY(begin_request(order, &build, YK_JOB_CODE, &request));
    request.form = *form;
    request.parts = part;
    request.part_count = 1;
    yk_reply reply;
    const yoke_status status = yk_helper_ask(&request, &reply);
    code->image = reply.image;
    yk_image_clear(&reply.only_kernel);
    return finish(order, &build, part->signature->name, status, code);
}

static yk_product *find_code(const yk_product *outline, size_t index, yk_key key) {
    yk_product *code = outline->codes[index];
    while (code && !yk_key_equal(code->key, key))
        code = code->next;
    return code;
}

const yk_product *yk_outline_plain_code(const yk_product *outline, size_t index) {
    return find_code(outline, index, key_of_code(outline, index, &(yk_form){0}));
}

yoke_status yk_outline_code(yk_order *order, yk_product *outline, size_t index, const yk_form *form,
                            yk_product **code) {
    pthread_mutex_t *lock = &order->program->lock;
    const yk_key key = key_of_code(outline, index, form);
    pthread_mutex_lock(lock);
    yk_product *known = find_code(outline, index, key);
    *code = known && !known->rejected ? known : NULL;
    pthread_mutex_unlock(lock);
    if (*code)
        return yk_product_outcome(*code);
    yk_product *made = new_code(outline, key);
    if (!made)
        return yk_out_of_memory();
    const yk_part part = {&outline->image, &outline->image.signatures[index]};
    const int turn = yk_shelf_take_turn(order->program, made);
    const yoke_status status = produce_code(order, &part, form, !known, made);
    yk_turn_end(turn);
    YK_TRY(yk_product_conclude(made, status));
    /* If another thread built it meanwhile, both are sound. */
    pthread_mutex_lock(lock);
    made->next = outline->codes[index];
    outline->codes[index] = made;
    if (!made->status && yk_form_is_plain(form) && made->image.signatures->refusal)
        outline->refusals[index] = made->image.signatures->refusal;
    pthread_mutex_unlock(lock);
    return yk_product_outcome(*code = made);
}

bool yk_outline_is_stale(yoke_program *program, yk_product *outline, yoke_status status) {
    if (status != YOKE_ERROR_FORMAT || outline->origin == YOKE_BUILD_COMPILED)
        return false;
    pthread_mutex_lock(&program->lock);
    outline->rejected = true;
    pthread_mutex_unlock(&program->lock);
    return true;
}

/* One of the threads that complete an outline. */
typedef struct worker {
    pthread_t thread;
    yk_order order;
    yk_product *outline;
    atomic_size_t *next;
    yoke_status status;
    yk_product *code;
    yk_message message;
} worker;

static void *work(void *data) {
    worker *own = data;
    const yk_image *image = &own->outline->image;
    for (size_t i; !own->status && (i = atomic_fetch_add(own->next, 1)) < image->signature_count;) {
        if (!image->signatures[i].refusal)
            own->status =
                yk_within(yk_outline_code(&own->order, own->outline, i, &(yk_form){0}, &own->code),
                          "kernel %s", image->signatures[i].name);
    }
    atomic_store(own->next, image->signature_count);
    yk_message_save(&own->message);
    return NULL;
}

yoke_status yk_outline_complete(const yk_order *order, yk_product *outline, yk_product **failed) {
    yk_affinity cpus;
    yk_affinity_of_threads(&cpus);
    const size_t cpu_count = (size_t)CPU_COUNT_S(sizeof cpus, cpus.sets);
    /* Stored kernels are only read, and a driver's compiler may not like company. */
    const bool alone = outline->origin == YOKE_BUILD_FROM_BUNDLE || order->compiler->in_driver;
    const size_t wanted =
        alone ? 1 : YK_MIN(YK_MIN(cpu_count, (size_t)MOST_THREADS), outline->image.signature_count);
    worker *workers = calloc(wanted + 1, sizeof *workers);
    if (!workers)
        return yk_out_of_memory();
    atomic_size_t next = 0;
    size_t count = 0;
    do
        workers[count] = (worker){.order = *order, .outline = outline, .next = &next};
    while ((count == 0 ||
            !yk_thread_start(&workers[count].thread, "yoke-build", work, &workers[count])) &&
           ++count < wanted);
    work(&workers[0]);
    yoke_status status = YOKE_SUCCESS;
    for (size_t i = 0; i < count; i++) {
        if (i)
            pthread_join(workers[i].thread, NULL);
        if (workers[i].status && !status) {
            status = yoke_fail(workers[i].status, "%s", workers[i].message.text);
            *failed = workers[i].code;
        }
    }
    free(workers);
    return status;
}
