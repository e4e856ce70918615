/* What linking needs to know about x86-64 and AArch64. */
#ifndef CC_HOST_RELOCATE_H
#define CC_HOST_RELOCATE_H

#include "compiler/base/base.h"

enum { CC_STUB_BYTES = 16 };

typedef struct cc_relocations {
    uint32_t pointer;  /* The type that stores an address in 64 bits, */
    uint32_t relative; /* what the loader does about that for our own symbols, */
    uint32_t imported; /* and how it fills the slot of another library's. */
    /* Whether the type refers to the symbol's slot in the table of addresses. */
    bool (*wants_slot)(uint32_t type);
    /* Patches the bytes that will be loaded at `place` to refer to `target`. */
    void (*apply)(uint32_t type, unsigned char *bytes, uint64_t place, uint64_t target);
    /* Writes code that jumps to the address in a slot. */
    void (*write_stub)(unsigned char *bytes, uint64_t place, uint64_t slot);
} cc_relocations;

/* `machine` is ELF's number. */
const cc_relocations *cc_relocations_of(unsigned machine);

#endif
