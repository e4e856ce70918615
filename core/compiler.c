#include "core/compiler.h"

#include <stdlib.h>

void yk_signature_clear(yk_signature *signature) {
    for (size_t i = 0; signature->parameters && i < signature->parameter_count; i++) {
        free(signature->parameters[i].name);
        free(signature->parameters[i].type_name);
        free(signature->parameters[i].plain_type);
    }
    free(signature->attributes);
    free(signature->parameters);
    free(signature->name);
    free(signature->symbol);
    free(signature->refusal);
    yk_facts_destroy(signature->facts);
}

char *yk_image_take_text(yk_image *image) {
    char *text = image->bytes;
    free(image->compiler_version);
    image->bytes = image->compiler_version = NULL;
    image->size = 0;
    return text;
}

void yk_image_clear(yk_image *image) {
    for (size_t i = 0; image->signatures && i < image->signature_count; i++)
        yk_signature_clear(&image->signatures[i]);
    free(image->signatures);
    free(image->bytes);
    free(image->compiler_version);
    free(image->log);
    free(image->outline_target);
    *image = (yk_image){0};
}
