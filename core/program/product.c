/* Finding a program's code for a target: already here, in a bundle, in the cache, or compiled. */
#include "core/base/error.h"
#include "core/device/device.h"
#include "core/program/entry.h"
#include "core/program/internal.h"

#include <stdlib.h>
#include <string.h>

void yk_product_destroy(yk_product *product) {
    yk_image_clear(&product->image);
    free(product->message);
    free((void *)product->names);
    free((void *)product->refusals);
    free(product->kinds);
    free(product);
}

const yk_signature *yk_product_signature(const yk_product *product, const char *name) {
    for (size_t i = 0; !product->status && i < product->image.signature_count; i++) {
        if (strcmp(product->image.signatures[i].name, name) == 0)
            return &product->image.signatures[i];
    }
    return NULL;
}

yoke_status yk_product_lacks(const yoke_program *program, const yk_product *product,
                             const char *name) {
    const yoke_status status =
        yoke_fail(YOKE_ERROR_NOT_FOUND, "%s has no kernel \"%s\"; %s", program->source.name, name,
                  product->image.signature_count ? "its kernels are" : "it has no kernels");
    for (size_t i = 0; i < product->image.signature_count; i++)
        yoke_fail(status, "%s%s %s", yoke_last_error(), i ? "," : "", product->names[i]);
    return status;
}

static yoke_status list_kernels(yk_product *product) {
    const size_t count = product->image.signature_count;
    product->names = (const char **)calloc(count + 1, sizeof(char *));
    product->refusals = (const char **)calloc(count + 1, sizeof(char *));
    product->kinds = calloc(count + 1, sizeof *product->kinds);
    if (!product->names || !product->refusals || !product->kinds)
        return yk_out_of_memory();
    for (size_t i = 0; i < count; i++) {
        const yk_signature *signature = &product->image.signatures[i];
        product->names[i] = signature->name;
        product->refusals[i] = signature->refusal;
        product->kinds[i] = signature->nd_range ? YOKE_KERNEL_ND_RANGE : YOKE_KERNEL_RANGE;
    }
    return YOKE_SUCCESS;
}

static yoke_status read_entry(yk_reader payload, yoke_build_origin origin, yk_product *product) {
    yk_entry_label label;
    const yoke_status status = yk_entry_read(payload, &label, &product->image);
    if (status)
        yk_image_clear(&product->image);
    else
        product->origin = origin;
    return status;
}

static yoke_status find_stored(yk_programs *programs, yk_product *product) {
    yk_record record;
    if (yk_bundles_find(programs, product->key, &record.payload))
        return read_entry(record.payload, YOKE_BUILD_FROM_BUNDLE, product);
    char *bytes = NULL;
    yoke_status status = yk_store_read(&programs->store, YK_SECTION_KERNELS, &yk_entry_kind,
                                       product->key, &bytes, &record);
    if (!status)
        status = read_entry(record.payload, YOKE_BUILD_FROM_CACHE, product);
    else if (status == YOKE_ERROR_STATE)
        yk_programs_warn_of_store(programs, status);
    free(bytes);
    return status;
}

/* Whatever goes wrong here costs only time, in a later run. */
static void store(yoke_program *program, const yk_product *product) {
    yk_programs *programs = program->owner;
    if (programs->store.limit == 0)
        return;
    yk_writer writer;
    const yk_entry_label label = {program->source.name, product->label};
    yoke_status status = yk_entry_write(product->key, label, &product->image, &writer);
    if (!status)
        status = yk_store_write(&programs->store, YK_SECTION_KERNELS, product->key, writer.bytes,
                                writer.size);
    free(writer.bytes);
    if (status)
        yk_programs_warn_of_store(programs, status);
    yk_store_trim(&programs->store);
}

/* `miss` and the present message are those of the search. */
static yoke_status refuse_to_compile(const yoke_program *program, const yk_product *product,
                                     yoke_status miss) {
    const char *directory = program->owner->store.directory;
    const bool absent = miss == YOKE_ERROR_NOT_FOUND;
    return yoke_fail(YOKE_ERROR_NOT_FOUND,
                     "YOKE_REQUIRE_CACHED forbids compiling, and neither a bundle nor the cache "
                     "(%s) holds %s for %s with these options; make it with `yoke build`%s%s",
                     directory ? directory : "none", program->source.name, product->label,
                     absent ? "" : ": ", absent ? "" : yoke_last_error());
}

typedef struct request {
    yoke_program *program;
    const yk_compiler *compiler;
    const yoke_target *target;
    yoke_device *device;
    yk_key target_key;
    bool storable; /* The key covers all that the compiler reads. */
    bool rejected; /* A driver refused the stored code. */
} request;

static yoke_status whole_key(request *asked, yk_key *key) {
    YK_TRY(yk_source_key(&asked->program->source, key, &asked->storable));
    yk_key_add(key, &asked->target_key, sizeof asked->target_key);
    return YOKE_SUCCESS;
}

static yoke_status compile(request *asked, yk_product *product) {
    const yk_program_source *source = &asked->program->source;
    yk_build build = {&source->given, source->unit, asked->target, NULL};
    if (asked->compiler->in_driver) {
        if (!asked->device)
            YK_TRY(yk_target_device(asked->program->owner->runtime, asked->compiler, asked->target,
                                    &asked->device));
        YK_TRY(yk_device_open(asked->device));
        build.context = asked->device->context;
    }
    YK_TRY(asked->compiler->build(&build, &product->image));
    product->image.language = source->given.language;
    /* An included file may have been edited while the compiler read it. */
    yk_key after;
    if (asked->storable && !whole_key(asked, &after) && yk_key_equal(after, product->key))
        store(asked->program, product);
    return YOKE_SUCCESS;
}

static yoke_status produce(request *asked, yk_product *product) {
    yk_programs *programs = asked->program->owner;
    /* Such code is only inspected, which is as quick as reading an entry and needs no compiler. */
    if (yk_language_is_binary(asked->program->source.given.language) &&
        !asked->compiler->in_driver) {
        asked->storable = false;
        return compile(asked, product);
    }
    yoke_status status = YOKE_ERROR_NOT_FOUND;
    if (!asked->storable)
        status = yoke_fail(YOKE_ERROR_STATE, "a source whose #include names a macro is not stored");
    else if (!asked->rejected)
        status = find_stored(programs, product);
    if (!status || status == YOKE_ERROR_OUT_OF_MEMORY)
        return status;
    if (programs->runtime->options.flags & YOKE_RUNTIME_REQUIRE_CACHED)
        return refuse_to_compile(asked->program, product, status);
    return compile(asked, product);
}

/* Only the compiler's verdict on the source is final: a bundle may yet supply what is missing. */
static bool is_verdict(yoke_status status) {
    return status == YOKE_ERROR_BUILD || status == YOKE_ERROR_UNSUPPORTED ||
           status == YOKE_ERROR_LIMIT;
}

static yoke_status add_product(request *asked, yk_key key, yk_product **product) {
    yk_product *made = calloc(1, sizeof *made);
    if (!made)
        return yk_out_of_memory();
    made->key = key;
    yk_target_label(asked->compiler, asked->target, made->label);
    yoke_status status = produce(asked, made);
    if (!status) {
        status = list_kernels(made);
    } else if (is_verdict(status)) {
        made->status = status;
        made->message = strdup(yoke_last_error());
    }
    if (status && !made->message) {
        yk_product_destroy(made);
        return status;
    }
    made->next = asked->program->products;
    asked->program->products = made;
    *product = made;
    return status;
}

yoke_status yk_product_obtain(yoke_program *program, const yk_compiler *compiler,
                              const yoke_target *target, yoke_device *device,
                              yk_product **product) {
    *product = NULL;
    if (program->source.given.language == YOKE_LANGUAGE_FUNCTION) {
        *product = program->products;
        return YOKE_SUCCESS;
    }
    request asked = {program, compiler, target, device,
                     .target_key = yk_target_key(compiler, target)};
    yk_key key;
    YK_TRY(whole_key(&asked, &key));
    for (yk_product *known = program->products; known; known = known->next) {
        if (!yk_key_equal(known->key, key))
            continue;
        asked.rejected = known->rejected;
        if (known->rejected)
            break;
        *product = known;
        return known->status ? yoke_fail(known->status, "%s", known->message) : YOKE_SUCCESS;
    }
    return add_product(&asked, key, product);
}
