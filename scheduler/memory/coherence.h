/* Which bytes are valid where, and what must move. docs/memory.md states the rules.
 *
 * The maps describe the state after all placed commands have run. A byte that is valid nowhere and
 * not poisoned was never written, and is zeroed where it is first read. */
#ifndef YK_COHERENCE_H
#define YK_COHERENCE_H

#include "scheduler/memory/buffer.h"

/* Fails the command if it reads poisoned bytes. */
void yk_coherence_check(yk_command *command);

/* For a command that has its replicas and its lane: plans the transfers that it needs, ties it to
 * the commands that use the same bytes, and records what it writes. */
void yk_coherence_commit(yk_command *command);

/* Plans the transfers that make the range valid in the replica, on behalf of `consumer`. */
void yk_coherence_fetch(yk_replica *replica, size_t begin, size_t end, const yk_command *consumer);

/* Plans one copy between replicas of a buffer; without `from`, a fill with zeros. */
void yk_coherence_move(yk_replica *to, yk_replica *from, size_t begin, size_t end,
                       const yk_command *consumer);

/* The bytes become as if never written. */
void yk_coherence_discard(const yk_access *access);

/* For a command that failed before it was placed: poisons what it was to write. */
void yk_coherence_abandon(yk_command *command);

/* For a placed command that has failed: poisons what it was to write, unless that has since been
 * overwritten or is valid elsewhere. */
void yk_coherence_fail(yk_command *command);

/* Poisons whatever was valid only in this space. */
void yk_coherence_lose(yk_space *space, yk_failure *cause);

/* Whether some replica other than `skipped` has the byte at `begin`; `*end` is lowered to where
 * that answer stops holding. It prefers a replica that `to`, if given, can copy from directly. */
yk_replica *yk_coherence_source(const yoke_buffer *buffer, const yk_replica *skipped, yk_space *to,
                                size_t begin, size_t *end);

#endif
