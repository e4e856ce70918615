/* Values as people read them. */
#ifndef YK_TARGET_TEXT_H
#define YK_TARGET_TEXT_H

#include <yoke/types.h>

enum { YK_SIZE_TEXT_SIZE = 32 };

/* Writes "512 B" or "79.2 GiB", whatever the locale, and returns `text`. */
const char *yk_size_text(uint64_t bytes, char text[YK_SIZE_TEXT_SIZE]);

#endif
