/* State that libraries built on Yoke keep with a runtime (yoke_attachment). */
#ifndef YK_ATTACHMENTS_H
#define YK_ATTACHMENTS_H

#include <yoke/types.h>

typedef struct yk_attachments yk_attachments;

yoke_status yk_attachments_create(yk_attachments **attachments);

yoke_status yk_attachments_find(yk_attachments *attachments, yoke_runtime *runtime, const void *key,
                                yoke_status (*create)(yoke_runtime *runtime, void **state),
                                void (*end)(void *state), void **state);

/* Ends every state, the newest first. */
void yk_attachments_end(yk_attachments *attachments);

void yk_attachments_destroy(yk_attachments *attachments);

#endif
