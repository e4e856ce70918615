/* Targets as JSON values. */
#ifndef YK_TARGET_JSON_H
#define YK_TARGET_JSON_H

#include <jansson.h>
#include <yoke/yoke.h>

/* Of a target's file and of `yoke info --json`. */
enum { YK_TARGET_FORMAT = 1 };

/* Every property by name, null if absent; then "warnings" and "opencl". NULL without memory. */
json_t *yk_target_to_object(const yoke_target *target);

/* Parses a file's text, which ends in a NUL that `size` does not count, within the limits of
 * target.h. It must be an object whose "format" is at most `format`, if it has one. */
yoke_status yk_json_parse(const char *text, size_t size, int format, json_t **document);

/* A document has one target, or a list of "devices". */
yoke_status yk_document_target_count(const json_t *document, size_t *count);
yoke_status yk_document_target(const json_t *document, size_t index, yoke_target **target);

#endif
