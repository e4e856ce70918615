/* Creating, building and ending programs. */
#include "core/base/file.h"
#include "core/base/message.h"
#include "core/base/options.h"
#include "core/device/device.h"
#include "core/device/target.h"
#include "core/facts/explain.h"
#include "core/program/libraries.h"
#include "core/program/outline.h"
#include "core/program/saved.h"

#include <libgen.h>
#include <stdlib.h>
#include <string.h>

yoke_program *yk_program_new(yk_programs *programs) {
    yoke_program *program = calloc(1, sizeof *program);
    if (!program)
        return NULL;
    program->owner = programs;
    atomic_init(&program->references, 1);
    pthread_mutex_init(&program->lock, NULL);
    pthread_mutex_lock(&programs->lock);
    LIST_INSERT_HEAD(&programs->programs, program, link);
    pthread_mutex_unlock(&programs->lock);
    return program;
}

void yk_implementation_clear(yk_implementation *implementation) {
    yoke_program_release(implementation->program);
    free(implementation->name);
}

void yk_joining_destroy(yk_joining *joining) {
    for (size_t i = 0; joining && i < joining->count; i++)
        yk_implementation_clear(&joining->parts[i]);
    free(joining);
}

void yk_program_destroy(yoke_program *program) {
    pthread_mutex_lock(&program->owner->lock);
    LIST_REMOVE(program, link);
    pthread_mutex_unlock(&program->owner->lock);
    while (program->products) {
        yk_product *product = program->products;
        program->products = product->next;
        yk_product_destroy(product);
    }
    yk_source_clear(&program->source);
    yk_joining_destroy(program->joining);
    pthread_mutex_destroy(&program->lock);
    free(program);
}

void yoke_program_release(yoke_program *program) {
    if (program && !yk_programs_forked(program->owner) &&
        atomic_fetch_sub(&program->references, 1) == 1)
        yk_program_destroy(program);
}

bool yk_program_suits(const yoke_program *program, const yoke_device *device) {
    const yk_compiler *compiler = device->backend->compiler;
    return compiler && compiler->accepts(device->description, program->source.given.language);
}

yk_order yk_order_for(yoke_program *program, yoke_device *device) {
    return (yk_order){program, device->backend->compiler, device->description, device};
}

/* A device that fails while another succeeds is left out of the program's launches, so the
 * application is told. If none succeeds, the first failure is the result. */
static yoke_status build_for_devices(yoke_program *program, yoke_device **devices, size_t count) {
    bool built = false;
    yoke_status failure = YOKE_SUCCESS;
    yk_message first;
    for (size_t i = 0; i < count; i++) {
        if (!yk_program_suits(program, devices[i]))
            continue;
        yk_product *product = NULL;
        yk_order order = yk_order_for(program, devices[i]);
        const yoke_status status =
            yk_within(yk_product_obtain(&order, &product), "building %s for %s",
                      program->source.name, devices[i]->id);
        if (status == YOKE_ERROR_OUT_OF_MEMORY)
            return status;
        built |= !status;
        if (status && !failure) {
            failure = status;
            yk_message_save(&first);
        }
    }
    if (failure && !built)
        return yoke_fail(failure, "%s", first.text);
    if (failure)
        yk_runtime_warn(program->owner->runtime, "build_failed", first.text);
    return YOKE_SUCCESS;
}

static yoke_status build_now(yoke_program *program, const yoke_program_options *options) {
    if ((options->flags & YOKE_PROGRAM_DEFERRED) && !options->devices)
        return YOKE_SUCCESS;
    yoke_runtime *runtime = program->owner->runtime;
    yoke_device *devices[YOKE_MAX_DEVICES];
    size_t count =
        options->devices ? 0 : yk_devices_queued(runtime->devices, devices, YK_COUNT(devices));
    if (count == 0)
        YK_TRY(yoke_select(runtime, options->devices, devices, YK_COUNT(devices), &count));
    pthread_mutex_lock(&program->lock);
    const yoke_status status =
        build_for_devices(program, devices, YK_MIN(count, YK_COUNT(devices)));
    pthread_mutex_unlock(&program->lock);
    return status;
}

static yoke_status add_parts(yoke_program *program, const yoke_program_options *options) {
    for (size_t i = 0; i < options->part_count; i++) {
        if (!options->parts || !options->parts[i])
            return yoke_fail(YOKE_ERROR_ARGUMENT, "yoke_program_options.parts[%zu] is NULL", i);
        YK_TRY(yk_source_add_part(&program->source, &options->parts[i]->source));
    }
    return YOKE_SUCCESS;
}

static yoke_status create(yoke_runtime *runtime, const void *source,
                          const yoke_program_options *options, const char *folder,
                          yoke_program **program) {
    yk_message saved;
    yk_message_save(&saved);
    yoke_program *made = yk_program_new(runtime->programs);
    if (!made)
        return yk_out_of_memory();
    yoke_status status = add_parts(made, options);
    if (!status)
        status = yk_source_copy(source, options, folder, &made->source);
    if (!status && !(options->flags & YOKE_PROGRAM_NO_LIBRARIES))
        status = yk_libraries_link_current(&made->source);
    if (!status)
        status = build_now(made, options);
    if (status)
        yk_program_destroy(made);
    else
        *program = made;
    return yk_message_restore(&saved, status);
}

static yoke_status begin_create(yoke_runtime *runtime, const yoke_program_options *given,
                                yoke_program_options *options, yoke_program **program) {
    if (!program)
        return yk_null_argument("program");
    *program = NULL;
    YK_TRY(yk_runtime_check(runtime));
    return yk_options_read(given, options, sizeof *options, "yoke_program_options");
}

yoke_status yoke_program_create(yoke_runtime *runtime, const void *source,
                                const yoke_program_options *options, yoke_program **program) {
    yoke_program_options read;
    YK_TRY(begin_create(runtime, options, &read, program));
    return source ? create(runtime, source, &read, NULL, program) : yk_null_argument("source");
}

yoke_status yoke_program_create_from_file(yoke_runtime *runtime, const char *path,
                                          const yoke_program_options *options,
                                          yoke_program **program) {
    yoke_program_options read;
    YK_TRY(begin_create(runtime, options, &read, program));
    if (!path)
        return yk_null_argument("path");
    char *bytes = NULL;
    const size_t limit =
        read.language == YOKE_LANGUAGE_OPENCL_C ? YK_SOURCE_MAX_BYTES : YOKE_MAX_BINARY_SIZE;
    YK_TRY(yk_file_read(path, limit, &bytes, &read.source_size));
    if (!read.name)
        read.name = path;
    char *folder = strdup(path);
    const yoke_status status =
        folder ? create(runtime, bytes, &read, dirname(folder), program) : yk_out_of_memory();
    free(folder);
    free(bytes);
    return status;
}

static yoke_status restore(yoke_program *program, const char *bytes, size_t size) {
    yk_source saved;
    yoke_status status = yk_saved_read_whole(&bytes, &size, &saved);
    if (!status)
        status = yk_source_restore(&saved, &program->source);
    yk_saved_clear(&saved);
    return status || !size ? status : yoke_bundle_add(program->owner->runtime, bytes, size);
}

yoke_status yoke_program_restore(yoke_runtime *runtime, const void *bytes, size_t size,
                                 yoke_program **program) {
    if (!program)
        return yk_null_argument("program");
    *program = NULL;
    YK_TRY(yk_runtime_check(runtime));
    if (!bytes)
        return yk_null_argument("bytes");
    yoke_program *made = yk_program_new(runtime->programs);
    if (!made)
        return yk_out_of_memory();
    const yoke_status status = restore(made, bytes, size);
    if (status)
        yk_program_destroy(made);
    else
        *program = made;
    return status;
}

static yoke_status describe_function(yoke_program *program, const char *name,
                                     yk_function_image function) {
    program->source.name = strdup(name);
    program->source.given = (yk_source){.language = YOKE_LANGUAGE_FUNCTION};
    program->products = calloc(1, sizeof(yk_product));
    if (!program->source.name || !program->products)
        return yk_out_of_memory();
    yk_image *image = &program->products->image;
    *image = (yk_image){.language = YOKE_LANGUAGE_FUNCTION,
                        .bytes = malloc(sizeof function),
                        .size = sizeof function,
                        .signatures = calloc(1, sizeof(yk_signature)),
                        .signature_count = 1};
    if (!image->bytes || !image->signatures)
        return yk_out_of_memory();
    memcpy(image->bytes, &function, sizeof function);
    image->signatures[0] = (yk_signature){.name = strdup(name), .guarded = true};
    return image->signatures[0].name ? YOKE_SUCCESS : yk_out_of_memory();
}

yoke_status yk_program_of_function(yoke_runtime *runtime, const char *name,
                                   yk_function_image function, yoke_program **program) {
    *program = yk_program_new(runtime->programs);
    if (!*program)
        return yk_out_of_memory();
    const yoke_status status = describe_function(*program, name, function);
    if (status) {
        yk_program_destroy(*program);
        *program = NULL;
    }
    return status;
}

static yoke_status find_compiler(const yoke_program *program, const yoke_target *target,
                                 const yk_compiler **compiler) {
    YK_TRY(yk_target_compiler(program->owner->runtime, target, compiler));
    const yoke_language language = program->source.given.language;
    if (!(*compiler)->accepts(target, language))
        return yoke_fail(YOKE_ERROR_UNSUPPORTED, "%s is %s, which this %s target does not run",
                         program->source.name, yk_language_name(language),
                         yk_target_string(target, "backend"));
    return YOKE_SUCCESS;
}

/* An outline is described by its kernels' code. The caller holds the program's lock. */
static void describe_codes(const yk_product *outline, yoke_build_info *info) {
    info->code_size = 0;
    for (size_t i = 0; i < outline->image.signature_count; i++) {
        const yk_product *code = yk_outline_plain_code(outline, i);
        if (!code || outline->refusals[i])
            continue;
        info->code_size += code->image.size;
        if (code->image.compiler_version)
            info->compiler = code->image.compiler_version;
        if (code->origin == YOKE_BUILD_COMPILED)
            info->origin = code->origin;
    }
}

static void describe_product(const yk_product *product, yoke_build_info *info) {
    yoke_build_info whole = {.log = "", .compiler = ""};
    const yk_image *image = product ? &product->image : NULL;
    if (image && image->compiler_version)
        whole.compiler = image->compiler_version;
    if (product && product->status)
        whole.log = product->message;
    else if (image && image->log)
        whole.log = image->log;
    if (product && !product->status) {
        whole.origin = product->origin;
        whole.code_size = image->size;
        whole.kernel_count = image->signature_count;
        whole.kernel_names = product->names;
        whole.kernel_kinds = product->kinds;
        whole.kernel_refusals = product->refusals;
        if (image->outline_target)
            describe_codes(product, &whole);
    }
    yk_info_write(info, &whole, sizeof whole);
}

/* After a failure, `*product` is NULL or the one that holds it. */
static yoke_status build_whole(yk_order *order, yk_product **product) {
    for (;;) {
        pthread_mutex_lock(&order->program->lock);
        yoke_status status = yk_product_obtain(order, product);
        pthread_mutex_unlock(&order->program->lock);
        if (status || !(*product)->image.outline_target)
            return status;
        yk_product *outline = *product;
        yk_product *failed = NULL;
        status = yk_outline_complete(order, outline, &failed);
        *product = status ? failed : outline;
        if (!yk_outline_is_stale(order->program, outline, status))
            return status;
    }
}

yoke_status yoke_program_build(yoke_program *program, const yoke_target *target,
                               yoke_build_info *info) {
    YK_TRY(yk_info_check(info, "yoke_build_info"));
    describe_product(NULL, info);
    if (!program || !target)
        return yk_null_argument(program ? "target" : "program");
    YK_TRY(yk_runtime_check(program->owner->runtime));
    const yk_compiler *compiler = NULL;
    YK_TRY(find_compiler(program, target, &compiler));
    yk_message saved;
    yk_message_save(&saved);
    yk_product *product = NULL;
    const yoke_status status = build_whole(&(yk_order){program, compiler, target, NULL}, &product);
    pthread_mutex_lock(&program->lock);
    describe_product(product, info);
    pthread_mutex_unlock(&program->lock);
    return yk_message_restore(&saved, status);
}

yoke_status yoke_program_explain(yoke_program *program, const yoke_target *target,
                                 const char *kernel_name, yoke_explanation **explanation) {
    if (!explanation)
        return yk_null_argument("explanation");
    *explanation = NULL;
    if (!program || !target || !kernel_name)
        return yk_null_argument(!program ? "program" : !target ? "target" : "kernel_name");
    YK_TRY(yk_runtime_check(program->owner->runtime));
    const yk_compiler *compiler = NULL;
    YK_TRY(find_compiler(program, target, &compiler));
    yk_product *product = NULL;
    pthread_mutex_lock(&program->lock);
    const yoke_status status =
        yk_product_obtain(&(yk_order){program, compiler, target, NULL}, &product);
    pthread_mutex_unlock(&program->lock);
    YK_TRY(status);
    const yk_signature *signature = yk_product_signature(product, kernel_name);
    if (!signature)
        return yk_product_lacks(program, product, kernel_name);
    if (signature->refusal)
        return yoke_fail(YOKE_ERROR_UNSUPPORTED, "kernel %s: %s", kernel_name, signature->refusal);
    return yk_explain(signature, explanation);
}
