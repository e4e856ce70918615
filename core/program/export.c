/* Making bundles. A kernel's code is built on first use, but a bundle must hold that of all. */
#include "core/base/array.h"
#include "core/base/message.h"
#include "core/program/entry.h"
#include "core/program/outline.h"
#include "core/program/saved.h"

#include <stdlib.h>

enum { MOST_JOINED = 1024 }; /* In one bundle. Any others are just not used from it. */

static yoke_status complete(yoke_program *program, yk_product *outline) {
    yoke_target *target = NULL;
    YK_TRY(yoke_target_from_json(outline->image.outline_target, &target));
    yk_order order = {.program = program, .target = target};
    yk_product *failed = NULL;
    yoke_status status = yk_target_compiler(program->owner->runtime, target, &order.compiler);
    if (!status)
        status = yk_outline_complete(&order, outline, &failed);
    yoke_target_release(target);
    return yk_within(status, "building %s for %s", program->source.name, outline->label);
}

static yoke_status complete_products(yoke_program *program) {
    yk_message saved;
    yk_message_save(&saved);
    pthread_mutex_lock(&program->lock);
    yoke_status status = YOKE_SUCCESS;
    for (yk_product *product = program->products; product && !status; product = product->next) {
        if (product->status || product->rejected || !product->image.outline_target)
            continue;
        pthread_mutex_unlock(&program->lock);
        status = complete(program, product);
        pthread_mutex_lock(&program->lock);
    }
    pthread_mutex_unlock(&program->lock);
    return yk_message_restore(&saved, status);
}

yoke_status yk_entry_complete(yoke_runtime *runtime, const yk_record *entry) {
    yoke_program program = {.owner = runtime->programs, .lock = PTHREAD_MUTEX_INITIALIZER};
    yk_product *product = calloc(1, sizeof *product);
    if (!product)
        return yk_out_of_memory();
    yk_entry_label label;
    yoke_status status = yk_entry_read(entry->payload, &label, &product->image);
    if (!status && product->image.outline_target) {
        program.source.name = (char *)label.program;
        program.source.given =
            (yk_source){.name = label.program, .math = product->image.outline_math};
        product->key = entry->key;
        product->storable = true;
        snprintf(product->label, sizeof product->label, "%s", label.target);
        status = yk_product_list_kernels(product);
        if (!status)
            status = complete(&program, product);
    }
    yk_product_destroy(product);
    return status;
}

static yoke_status write_products(const yoke_program *program, const yk_product *product,
                                  yk_writer *bundle, size_t *written) {
    for (; product; product = product->next) {
        if (product->status || product->rejected)
            continue;
        if (!product->storable)
            return yoke_fail(
                YOKE_ERROR_UNSUPPORTED,
                "%s cannot be bundled, because one of its #include lines names a macro",
                program->source.name);
        yk_writer entry;
        const yk_entry_label label = {program->source.name, product->label};
        const yoke_status status = yk_entry_write(product->key, label, &product->image, &entry);
        if (!status)
            yk_write_bytes(bundle, entry.bytes, entry.size);
        free(entry.bytes);
        YK_TRY(status);
        ++*written;
        for (size_t i = 0; product->image.outline_target && i < product->image.signature_count; i++)
            YK_TRY(write_products(program, product->codes[i], bundle, written));
    }
    return YOKE_SUCCESS;
}

static bool is_among(const yoke_program *program, yoke_program *const *programs, size_t count) {
    bool found = false;
    for (size_t i = 0; i < count; i++)
        found |= programs[i] == program;
    if (found || !program->joining)
        return found;
    for (size_t i = 0; i < program->joining->count; i++) {
        if (!is_among(program->joining->parts[i].program, programs, count))
            return false;
    }
    return true;
}

/* Takes a reference to each program that joins kernels of these, and of no others. */
static size_t find_joined(yoke_program *const *programs, size_t count, yoke_program **joined) {
    yk_programs *owner = programs[0]->owner;
    size_t found = 0;
    pthread_mutex_lock(&owner->lock);
    for (yoke_kernel *kernel = LIST_FIRST(&owner->kernels); kernel && found < MOST_JOINED;
         kernel = LIST_NEXT(kernel, link)) {
        yoke_program *program = kernel->own.program;
        if (program->joining && is_among(program, programs, count)) {
            atomic_fetch_add(&program->references, 1);
            joined[found++] = program;
        }
    }
    pthread_mutex_unlock(&owner->lock);
    return found;
}

static yoke_status write_joined(yoke_program *const *programs, size_t count, yk_writer *bundle) {
    yoke_program *joined[MOST_JOINED];
    const size_t found = count ? find_joined(programs, count, joined) : 0;
    yoke_status status = YOKE_SUCCESS;
    for (size_t i = 0, written = 0; i < found; i++) {
        pthread_mutex_lock(&joined[i]->lock);
        if (!status)
            status = write_products(joined[i], joined[i]->products, bundle, &written);
        pthread_mutex_unlock(&joined[i]->lock);
        yoke_program_release(joined[i]);
    }
    return status;
}

static yoke_status write_bundle(yoke_program *const *programs, size_t count, yk_writer *bundle) {
    yk_record_begin(bundle, &yk_bundle_kind, (yk_key){0});
    for (size_t i = 0; i < count; i++) {
        if (!programs || !programs[i])
            return yoke_fail(YOKE_ERROR_ARGUMENT, "programs[%zu] is NULL", i);
        YK_TRY(yk_runtime_check(programs[i]->owner->runtime));
        YK_TRY(complete_products(programs[i]));
        pthread_mutex_lock(&programs[i]->lock);
        size_t written = 0;
        const yoke_status status =
            write_products(programs[i], programs[i]->products, bundle, &written);
        pthread_mutex_unlock(&programs[i]->lock);
        YK_TRY(status);
        if (written == 0)
            return yoke_fail(YOKE_ERROR_STATE, "%s is not built yet: call yoke_program_build first",
                             programs[i]->source.name);
    }
    YK_TRY(write_joined(programs, count, bundle));
    return yk_bundle_end(bundle);
}

yoke_status yoke_bundle_export(yoke_program *const *programs, size_t count, void **bytes,
                               size_t *size) {
    if (!bytes || !size)
        return yk_null_argument(bytes ? "size" : "bytes");
    yk_writer bundle;
    const yoke_status status = write_bundle(programs, count, &bundle);
    if (status)
        free(bundle.bytes);
    *bytes = status ? NULL : bundle.bytes;
    *size = status ? 0 : bundle.size;
    return status;
}

yoke_status yoke_bundle_export_file(yoke_program *const *programs, size_t count, const char *path) {
    if (!path)
        return yk_null_argument("path");
    void *bytes = NULL;
    size_t size = 0;
    YK_TRY(yoke_bundle_export(programs, count, &bytes, &size));
    const yoke_status status = yk_bundle_publish(path, bytes, size);
    free(bytes);
    return status;
}

static bool has_code_to_bundle(yoke_program *program) {
    bool built = false;
    bool storable = true;
    pthread_mutex_lock(&program->lock);
    for (const yk_product *product = program->products; product; product = product->next) {
        built |= !product->status && !product->rejected;
        storable &= product->storable;
    }
    pthread_mutex_unlock(&program->lock);
    return built && storable;
}

static yoke_status append_bundle(yoke_program *program, yk_writer *saved) {
    yk_writer bundle;
    yoke_status status = write_bundle(&program, 1, &bundle);
    if (!status)
        status = YK_RESERVE(saved->bytes, saved->capacity, saved->size + bundle.size);
    if (!status) {
        memcpy(saved->bytes + saved->size, bundle.bytes, bundle.size);
        saved->size += bundle.size;
    }
    free(bundle.bytes);
    return status;
}

yoke_status yoke_program_save(yoke_program *program, void **bytes, size_t *size) {
    if (!bytes || !size)
        return yk_null_argument(bytes ? "size" : "bytes");
    *bytes = NULL;
    *size = 0;
    if (!program)
        return yk_null_argument("program");
    YK_TRY(yk_runtime_check(program->owner->runtime));
    const yk_source *source = &program->source.given;
    if (source->language != YOKE_LANGUAGE_OPENCL_C)
        return yoke_fail(YOKE_ERROR_UNSUPPORTED, "%s is %s, and only OpenCL C can be saved",
                         program->source.name, yk_language_name(source->language));
    yk_writer saved = {0};
    yoke_status status = yk_saved_append(source, &saved);
    if (!status && has_code_to_bundle(program))
        status = append_bundle(program, &saved);
    if (status) {
        free(saved.bytes);
        return status;
    }
    *bytes = saved.bytes;
    *size = saved.size;
    return YOKE_SUCCESS;
}
