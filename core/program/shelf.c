#include "core/program/shelf.h"

#include "core/base/cancel.h"
#include "core/base/error.h"
#include "core/program/entry.h"
#include "core/program/turn.h"

#include <stdlib.h>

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

void yk_shelf_store(const yoke_program *program, const yk_product *product) {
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

yoke_status yk_shelf_find(const yoke_program *program, bool search, yk_product *product,
                          bool *found) {
    yoke_status status = YOKE_ERROR_NOT_FOUND;
    if (!product->storable)
        status = yoke_fail(YOKE_ERROR_STATE, "a source whose #include names a macro is not stored");
    else if (search)
        status = find_stored(program->owner, product);
    *found = !status;
    if (!status || status == YOKE_ERROR_OUT_OF_MEMORY)
        return status;
    if (program->owner->runtime->options.flags & YOKE_RUNTIME_REQUIRE_CACHED)
        return refuse_to_compile(program, product, status);
    return YOKE_SUCCESS;
}

int yk_shelf_take_turn(const yoke_program *program, const yk_product *product) {
    const yk_store *store = &program->owner->store;
    if (!yk_cancel_flag() || !product->storable || !store->limit || !store->directory)
        return -1;
    yk_key key = product->key;
    yk_key_add_text(&key, store->directory);
    return yk_turn_take(key);
}
