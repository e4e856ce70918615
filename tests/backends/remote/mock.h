/* A server of two mock devices, for messages that no real client would send. The devices touch
 * every byte that their work names, and run no code. */
#ifndef TEST_REMOTE_MOCK_H
#define TEST_REMOTE_MOCK_H

#include <yoke/yoke.h>

/* Serves these bytes from a client to their end, and drops the answers. */
yoke_status mock_serve(const void *bytes, size_t size);

#endif
