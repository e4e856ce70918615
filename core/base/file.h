/* Whole files. */
#ifndef YK_FILE_H
#define YK_FILE_H

#include <yoke/types.h>

/* Reads a file or pipe of at most `limit` bytes into memory from malloc, with a NUL after it.
 * A file that does not exist is YOKE_ERROR_NOT_FOUND. */
yoke_status yk_file_read(const char *path, size_t limit, char **bytes, size_t *size);

/* Replaces one of Yoke's own files by renaming, so that no reader sees a part of it. A file that
 * the user named is written with core/base/draft.h. */
yoke_status yk_file_publish(const char *path, const void *bytes, size_t size);

/* The text after its UTF-8 byte-order mark, if it has one. */
const char *yk_skip_byte_order_mark(const char *text);

#endif
