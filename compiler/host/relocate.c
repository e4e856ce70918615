#include "compiler/host/relocate.h"

#include <elf.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "numbers are copied as they are");

static void put(unsigned char *bytes, uint64_t value, size_t size) {
    memcpy(bytes, &value, size);
}

static _Noreturn void refuse(uint32_t type) {
    cc_fail(YOKE_ERROR_BUILD, "yoke-cc cannot link a relocation of type %u", type);
}

static bool x86_wants_slot(uint32_t type) {
    return type == R_X86_64_GOTPCREL || type == R_X86_64_GOTPCRELX ||
           type == R_X86_64_REX_GOTPCRELX;
}

static void x86_apply(uint32_t type, unsigned char *bytes, uint64_t place, uint64_t target) {
    if (type == R_X86_64_64 || type == R_X86_64_32)
        put(bytes, target, type == R_X86_64_64 ? 8 : 4);
    else if (type == R_X86_64_PC32 || type == R_X86_64_PLT32 || x86_wants_slot(type))
        put(bytes, target - place, 4);
    else
        refuse(type);
}

static void x86_write_stub(unsigned char *bytes, uint64_t place, uint64_t slot) {
    put(bytes, 0x25FF, 2); /* jmp *slot(%rip) */
    put(bytes + 2, slot - (place + 6), 4);
}

/* Sets a field of an instruction, which the assembler has left 0. */
static void put_field(unsigned char *bytes, uint64_t value, unsigned bits, unsigned shift) {
    uint32_t instruction = 0;
    memcpy(&instruction, bytes, sizeof instruction);
    put(bytes, instruction | (value & ((UINT64_C(1) << bits) - 1)) << shift, sizeof instruction);
}

static bool arm_wants_slot(uint32_t type) {
    return type == R_AARCH64_ADR_GOT_PAGE || type == R_AARCH64_LD64_GOT_LO12_NC;
}

/* The offset in a page is stored in units of the access's size. Returns that size's logarithm. */
static unsigned arm_offset_scale(uint32_t type) {
    switch (type) {
    case R_AARCH64_ADD_ABS_LO12_NC:
    case R_AARCH64_LDST8_ABS_LO12_NC:
        return 0;
    case R_AARCH64_LDST16_ABS_LO12_NC:
        return 1;
    case R_AARCH64_LDST32_ABS_LO12_NC:
        return 2;
    case R_AARCH64_LDST64_ABS_LO12_NC:
    case R_AARCH64_LD64_GOT_LO12_NC:
        return 3;
    case R_AARCH64_LDST128_ABS_LO12_NC:
        return 4;
    default:
        refuse(type);
    }
}

static void arm_apply(uint32_t type, unsigned char *bytes, uint64_t place, uint64_t target) {
    if (type == R_AARCH64_ABS64 || type == R_AARCH64_ABS32) {
        put(bytes, target, type == R_AARCH64_ABS64 ? 8 : 4);
    } else if (type == R_AARCH64_PREL64 || type == R_AARCH64_PREL32) {
        put(bytes, target - place, type == R_AARCH64_PREL64 ? 8 : 4);
    } else if (type == R_AARCH64_CALL26 || type == R_AARCH64_JUMP26) {
        put_field(bytes, (target - place) >> 2, 26, 0);
    } else if (type == R_AARCH64_ADR_PREL_PG_HI21 || type == R_AARCH64_ADR_GOT_PAGE) {
        const uint64_t pages = (target >> 12) - (place >> 12);
        put_field(bytes, pages, 2, 29);
        put_field(bytes, pages >> 2, 19, 5);
    } else {
        put_field(bytes, (target & 0xFFF) >> arm_offset_scale(type), 12, 10);
    }
}

static void arm_write_stub(unsigned char *bytes, uint64_t place, uint64_t slot) {
    put(bytes, 0x90000010, 4);     /* adrp x16, slot */
    put(bytes + 4, 0xF9400211, 4); /* ldr x17, [x16, slot] */
    put(bytes + 8, 0xD61F0220, 4); /* br x17 */
    arm_apply(R_AARCH64_ADR_GOT_PAGE, bytes, place, slot);
    arm_apply(R_AARCH64_LD64_GOT_LO12_NC, bytes + 4, place + 4, slot);
}

const cc_relocations *cc_relocations_of(unsigned machine) {
    static const cc_relocations x86 = {R_X86_64_64,    R_X86_64_RELATIVE, R_X86_64_GLOB_DAT,
                                       x86_wants_slot, x86_apply,         x86_write_stub};
    static const cc_relocations arm = {R_AARCH64_ABS64, R_AARCH64_RELATIVE, R_AARCH64_GLOB_DAT,
                                       arm_wants_slot,  arm_apply,          arm_write_stub};
    return machine == EM_AARCH64 ? &arm : &x86;
}
