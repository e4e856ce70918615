/* Which bytes are valid where, and what must move. docs/memory.md states the rules.
 *
 * The maps describe the state after all placed commands have run. A byte that is valid nowhere and
 * not poisoned was never written, and is zeroed where it is first read. */
#ifndef YK_COHERENCE_H
#define YK_COHERENCE_H

#include "scheduler/memory/buffer.h"

/* The failure that has poisoned bytes which the access reads, or NULL. */
static inline yk_failure *yk_access_poison(const yk_access *access) {
    const yoke_buffer *buffer = access->buffer;
    return access->reads && yk_intervals_meet(&buffer->poison, access->begin, access->end)
               ? buffer->poison_cause
               : NULL;
}

/* A replica other than `skipped` that has the byte at `begin`, or NULL; `*end` is lowered to where
 * that answer stops holding. It prefers a replica that `to`, if given, can copy from directly. */
yk_replica *yk_coherence_source(const yoke_buffer *buffer, const yk_replica *skipped,
                                const yk_space *to, size_t begin, size_t *end);

/* Whether a copy between the two needs no stop on the host. */
bool yk_coherence_direct(const yk_space *to, const yk_space *from);

/* A copy or a fill has been planned that makes the bytes valid in the replica. */
void yk_coherence_add(yk_replica *replica, size_t begin, size_t end);

/* A command has been placed that writes the bytes in the replica, so no other has them. */
void yk_coherence_write(yk_replica *replica, size_t begin, size_t end);

/* The replica loses the bytes, which are valid elsewhere if they are valid in it. */
void yk_coherence_drop(yk_replica *replica, size_t begin, size_t end);

/* The bytes become as if never written. */
void yk_coherence_discard(yoke_buffer *buffer, size_t begin, size_t end);

/* For a command that failed before it was placed: poisons what it was to write. */
void yk_coherence_poison(const yk_access *access, yk_failure *cause);

/* For a placed command that has failed: poisons what it was to write in the space, unless that has
 * since been overwritten or is valid elsewhere. */
void yk_coherence_fail(const yk_access *access, const yk_space *space, const yk_command *command);

/* Poisons whatever was valid only in the memory of a device that is lost. */
void yk_coherence_forget_device(yk_worker *worker);

#endif
