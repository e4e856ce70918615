/* Joined kernels. Each is the only kernel of a program whose source just names its parts, and whose
 * outline yoke-cc makes from theirs. From there on it is a kernel like any other. */
#include "core/base/message.h"
#include "core/program/outline.h"

#include <stdlib.h>

static bool joins(const yk_joining *joining, yoke_kernel *const *parts, size_t count,
                  const yk_joint *joint) {
    if (joining->count != count || memcmp(&joining->joint, joint, sizeof *joint) != 0)
        return false;
    for (size_t i = 0; i < count; i++) {
        if (joining->parts[i].program != parts[i]->own.program ||
            strcmp(joining->parts[i].name, parts[i]->own.name) != 0)
            return false;
    }
    return true;
}

/* The text stands for what the user wrote, so that timings are found by it in later runs. */
static yoke_status describe(yoke_program *program, const char *name) {
    const yk_joining *joining = program->joining;
    yk_key whole = {0};
    yk_key_add(&whole, &joining->joint, sizeof joining->joint);
    for (size_t i = 0; i < joining->count; i++) {
        yk_key part;
        YK_TRY(yk_source_identity(&joining->parts[i].program->source, &part));
        yk_key_add(&whole, &part, sizeof part);
        yk_key_add_text(&whole, joining->parts[i].name);
    }
    char text[64];
    snprintf(text, sizeof text, "/* %016llx%016llx */", (unsigned long long)whole.high,
             (unsigned long long)whole.low);
    const yoke_program_options options = {
        .size = sizeof options, .name = name, .math = joining->parts[0].program->source.given.math};
    YK_TRY(yk_source_copy(text, &options, NULL, &program->source));
    for (size_t i = 0; i < joining->count; i++)
        yk_key_add(&program->source.key, &joining->parts[i].program->source.key, sizeof(yk_key));
    return YOKE_SUCCESS;
}

static yoke_status fill(yoke_program *program, yoke_kernel *const *parts, size_t count,
                        const yk_joint *joint, yoke_kernel **joined) {
    yk_joining *joining = program->joining = calloc(1, sizeof *joining);
    if (!joining)
        return yk_out_of_memory();
    joining->joint = *joint;
    char name[YK_MESSAGE_SIZE / 8] = "";
    for (size_t i = 0, length = 0; i < count; i++, length = strlen(name)) {
        YK_TRY(yk_implementation_make(parts[i]->own.program, parts[i]->own.name,
                                      &joining->parts[joining->count]));
        joining->count++;
        snprintf(name + length, sizeof name - length, "%s%s%s", i ? "_and_" : "",
                 parts[i]->own.name, joint->dimensions ? "_merged" : "");
    }
    YK_TRY(describe(program, name));
    return yk_kernel_make(program, name, joined);
}

static bool can_join(yoke_kernel *const *parts, size_t count, const yk_joint *joint) {
    if (joint->dimensions ? count != 1 : count < 2 || count > YK_MOST_PARTS)
        return false;
    for (size_t i = 0; i < count; i++) {
        const yk_source *source = &parts[i]->own.program->source.given;
        if (source->language != YOKE_LANGUAGE_OPENCL_C ||
            source->math != parts[0]->own.program->source.given.math)
            return false;
    }
    return true;
}

yoke_kernel *yk_kernel_join(yoke_kernel *const *parts, size_t count, const yk_joint *joint) {
    yoke_kernel *first = parts[0];
    size_t others = 0;
    for (yoke_kernel *known = first->joined; known; known = known->next_joined, others++) {
        if (joins(known->own.program->joining, parts, count, joint))
            return known;
    }
    if (others >= YK_MOST_JOINED || !can_join(parts, count, joint))
        return NULL;
    yk_message saved;
    yk_message_save(&saved);
    yoke_kernel *made = NULL;
    yoke_program *program = yk_program_new(first->owner);
    if (program && !fill(program, parts, count, joint, &made)) {
        made->next_joined = first->joined;
        while (!atomic_compare_exchange_weak(&first->joined, &made->next_joined, made))
            continue;
    }
    yoke_program_release(program);
    yk_message_restore(&saved, YOKE_SUCCESS);
    return made;
}
