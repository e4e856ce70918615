/* Finding a program's product for a target: already here, in a bundle, in the cache, or compiled.
 */
#include "core/base/float_mode.h"
#include "core/base/message.h"
#include "core/program/libraries.h"
#include "core/program/outline.h"
#include "core/program/shelf.h"
#include "core/program/turn.h"

#include <stdlib.h>

static yoke_status whole_key(const yk_order *order, const yk_program_source *source, yk_key *key,
                             bool *storable) {
    YK_TRY(yk_source_key(source, key, storable));
    const yk_key target = yk_target_key(order->compiler, order->target);
    yk_key_add(key, &target, sizeof target);
    return YOKE_SUCCESS;
}

static yoke_status compile_whole(const yk_order *order, const yk_build *build,
                                 yk_product *product) {
    const fenv_t mode = yk_enter_ieee_mode();
    const yoke_status status = order->compiler->build(build, &product->image);
    fesetenv(&mode);
    YK_TRY(status);
    product->image.language = build->source->language;
    /* An included file may have been edited while the compiler read it. */
    yk_key after;
    bool storable = false;
    if (product->storable && !whole_key(order, &order->program->source, &after, &storable) &&
        yk_key_equal(after, product->key))
        yk_shelf_store(order->program, product);
    return yk_product_list_kernels(product);
}

/* The present message is yoke-cc's. Clang's errors are the better ones if the driver has some too.
 */
static yoke_status leave_to_driver(const yk_order *order, const yk_build *build,
                                   yoke_status refusal, yk_product *product) {
    yk_message reason;
    yk_message_save(&reason);
    yk_image_clear(&product->image);
    const bool storable = product->storable;
    /* Otherwise Yoke would go on knowing nothing of the kernels once Clang is installed. */
    product->storable &= refusal == YOKE_ERROR_BUILD;
    const yoke_status status = compile_whole(order, build, product);
    product->storable = storable;
    if (status == YOKE_ERROR_BUILD && refusal == YOKE_ERROR_BUILD)
        return yoke_fail(status, "%s", reason.text);
    return status;
}

static yoke_status compile(yk_order *order, const yk_source *source, yk_product *product) {
    yk_build build;
    YK_TRY(yk_order_prepare(order, &build));
    build.source = source;
    if (build.source->language != YOKE_LANGUAGE_OPENCL_C || !order->compiler->machine)
        return compile_whole(order, &build, product);
    const yoke_status status = yk_outline_make(order, &build, product);
    if (order->compiler->takes_text && !order->program->joining && !build.source->parts_size &&
        !build.source->is_part && !product->image.outline_target &&
        (status == YOKE_ERROR_BUILD || status == YOKE_ERROR_UNAVAILABLE))
        return leave_to_driver(order, &build, status, product);
    return status;
}

static yoke_status produce(yk_order *order, const yk_source *source, bool search,
                           yk_product *product) {
    /* Such code is only inspected, which is as quick as reading an entry and needs no compiler. */
    if (yk_language_is_binary(order->program->source.given.language) &&
        !order->compiler->in_driver) {
        product->storable = false;
        const yoke_status status = compile(order, source, product);
        product->storable = true;
        return status;
    }
    bool found = false;
    YK_TRY(yk_shelf_find(order->program, search, product, &found));
    return found ? yk_product_list_kernels(product) : compile(order, source, product);
}

static yoke_status obtain(yk_order *order, const yk_program_source *source, yk_product **product) {
    yoke_program *program = order->program;
    if (program->source.given.language == YOKE_LANGUAGE_FUNCTION) {
        *product = program->products;
        return YOKE_SUCCESS;
    }
    yk_key key;
    bool storable = false;
    YK_TRY(whole_key(order, source, &key, &storable));
    yk_product *known = program->products;
    while (known && !yk_key_equal(known->key, key))
        known = known->next;
    if (known && !known->rejected)
        return yk_product_outcome(*product = known);
    yk_product *made = calloc(1, sizeof *made);
    if (!made)
        return yk_out_of_memory();
    made->key = key;
    made->storable = storable;
    yk_target_label(order->compiler, order->target, made->label);
    const int turn = yk_shelf_take_turn(program, made);
    const yoke_status status = produce(order, &source->given, !known, made);
    yk_turn_end(turn);
    YK_TRY(yk_product_conclude(made, status));
    made->next = program->products;
    program->products = made;
    return yk_product_outcome(*product = made);
}

yoke_status yk_product_obtain(yk_order *order, yk_product **product) {
    const yk_program_source *own = &order->program->source;
    yk_program_source linked = {0};
    *product = NULL;
    yoke_status status = yk_libraries_link(order->target, &own->given, &linked);
    if (!status)
        status = obtain(order, linked.bytes ? &linked : own, product);
    yk_source_clear(&linked);
    return status;
}
