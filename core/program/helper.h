/* Running yoke-cc. It is a process of its own since drivers bring their own LLVMs, and two in one
 * process abort. */
#ifndef YK_HELPER_H
#define YK_HELPER_H

#include "core/program/protocol.h"

typedef struct yk_reply {
    yk_image image;
    bool self_contained;
    yk_image only_kernel; /* The second answer, if one came and is a success; else empty. */
} yk_reply;

/* Starts yoke-cc and waits for it. A missing one is YOKE_ERROR_UNAVAILABLE; a crash, or a step
 * longer than YOKE_COMPILE_SECONDS, is YOKE_ERROR_BUILD. Thread-safe. The caller clears both
 * images, also after a failure. */
yoke_status yk_helper_ask(const yk_request *request, yk_reply *reply);

#endif
