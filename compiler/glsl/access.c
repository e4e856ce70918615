/* Loads and stores. Each is cut into the widest pieces that its alignment and its memory allow. */
#include "compiler/glsl/shader.h"

#include <inttypes.h>

enum { WIDEST_GLOBAL_BYTES = 16 };

cc_value glsl_accessed_pointer(cc_value instruction) {
    const LLVMOpcode opcode = cc_opcode(instruction);
    if (opcode == LLVMLoad || opcode == LLVMAtomicRMW || opcode == LLVMAtomicCmpXchg)
        return LLVMGetOperand(instruction, 0);
    return opcode == LLVMStore ? LLVMGetOperand(instruction, 1) : NULL;
}

cc_type glsl_accessed_type(cc_value instruction) {
    const LLVMOpcode opcode = cc_opcode(instruction);
    return LLVMTypeOf(opcode == LLVMLoad ? instruction
                                         : LLVMGetOperand(instruction, opcode != LLVMStore));
}

static bool only_moves(cc_value instruction) {
    return cc_opcode(instruction) == LLVMLoad || cc_opcode(instruction) == LLVMStore;
}

LLVMAtomicOrdering glsl_ordering(cc_value instruction) {
    if (cc_opcode(instruction) != LLVMAtomicCmpXchg)
        return LLVMGetOrdering(instruction);
    const LLVMAtomicOrdering success = LLVMGetCmpXchgSuccessOrdering(instruction);
    return LLVMGetCmpXchgFailureOrdering(instruction) > LLVMAtomicOrderingMonotonic
               ? LLVMAtomicOrderingSequentiallyConsistent
               : success;
}

bool glsl_is_atomic(cc_value instruction) {
    return glsl_ordering(instruction) != LLVMAtomicOrderingNotAtomic;
}

static bool is_volatile(cc_value instruction) {
    return LLVMGetVolatile(instruction) || glsl_is_atomic(instruction);
}

const char *glsl_global(glsl_shader *shader, const char *address, const char *type, unsigned bytes,
                        bool is_volatile) {
    const char *name = cc_format("%s_%s", is_volatile ? "volatile" : "global", type);
    size_t known = 0;
    while (known < shader->references.count && strcmp(shader->references.items[known], name) != 0)
        known++;
    if (known == shader->references.count) {
        CC_PUSH(shader->references, name);
        fprintf(shader->types,
                "layout(buffer_reference, buffer_reference_align = %u) %s%sbuffer %s { %s x; };\n",
                bytes, is_volatile || shader->coherent ? "coherent " : "",
                is_volatile ? "volatile " : "", name, type);
    }
    return cc_format("%s(%s).x", name, address);
}

const char *glsl_word(glsl_place place) {
    return cc_format("%s[(%s - %#xu) >> %d]", place.region->name, place.address, GLSL_FIRST_ADDRESS,
                     glsl_word_bytes(place.region) == 8 ? 3 : 2);
}

static const char *shift_of(glsl_place place) {
    return cc_format("((%s & %uu) * 8u)", place.address, glsl_word_bytes(place.region) - 1);
}

static const char *ones(unsigned bytes) {
    return cc_format("%#" PRIx64 "u", bytes < 8 ? (UINT64_C(1) << 8 * bytes) - 1 : UINT64_MAX);
}

/* A uint, moved to its place in the word. */
static const char *in_word(glsl_place place, const char *bits) {
    return cc_format("(%s(%s) << %s)", glsl_bits_type(glsl_word_bytes(place.region)), bits,
                     shift_of(place));
}

const char *glsl_part_of(glsl_place place, const char *word, unsigned bytes) {
    if (!place.region || bytes == glsl_word_bytes(place.region))
        return word;
    return cc_format("(uint(%s >> %s) & %s)", word, shift_of(place), ones(bytes));
}

const char *glsl_with_part(glsl_place place, const char *word, unsigned bytes, const char *bits) {
    if (!place.region || bytes == glsl_word_bytes(place.region))
        return bits;
    return cc_format("(%s & ~%s | %s)", word, in_word(place, ones(bytes)), in_word(place, bits));
}

static const char *global_piece(glsl_shader *shader, cc_value instruction, glsl_place place,
                                unsigned bytes) {
    static const char *const types[] = {
        [1] = "uint8_t", [2] = "uint16_t", [4] = "uint", [8] = "uint64_t", [16] = "uvec4"};
    if (bytes < 4 && !glsl_can(shader, bytes == 1 ? YK_GLSL_STORAGE_8 : YK_GLSL_STORAGE_16))
        glsl_refuse(instruction, cc_format("the device lacks storageBuffer%uBitAccess", 8 * bytes));
    const char *piece =
        glsl_global(shader, place.address, types[bytes], bytes, is_volatile(instruction));
    if (bytes >= 4)
        return piece;
    /* A narrow type must be converted at once, in either direction. */
    return cc_opcode(instruction) == LLVMLoad ? cc_format("uint(%s)", piece) : piece;
}

/* GLSL has no volatile shared variables, so atomic operations stand in for them. */
static bool needs_atomics(cc_value instruction, glsl_place place, const glsl_shader *shader) {
    return place.region->space == CC_LOCAL && is_volatile(instruction) &&
           (glsl_word_bytes(place.region) == 4 || glsl_can(shader, YK_GLSL_LOCAL_ATOMICS_64));
}

static void load_piece(glsl_shader *shader, cc_value load, glsl_place place, glsl_piece piece,
                       glsl_pieces *loaded) {
    const unsigned bytes = (unsigned)piece.bytes;
    const char *source = place.region ? glsl_word(place) : global_piece(shader, load, place, bytes);
    if (place.region && needs_atomics(load, place, shader))
        source = cc_format("atomicOr(%s, 0u)", source);
    if (bytes <= 8) {
        piece.bits =
            glsl_variable(shader, glsl_bits_type(bytes), glsl_part_of(place, source, bytes));
        CC_PUSH(*loaded, piece);
        return;
    }
    const char *words = glsl_variable(shader, "uvec4", source);
    for (uint64_t i = 0; i < 4; i++)
        CC_PUSH(*loaded,
                (glsl_piece){piece.offset + 4 * i, 4, cc_format("%s.%c", words, "xyzw"[i])});
}

static void store_in_region(glsl_shader *shader, cc_value store, glsl_place place, unsigned bytes,
                            const char *bits) {
    const char *word = glsl_word(place);
    const bool whole = bytes == glsl_word_bytes(place.region);
    if (whole && needs_atomics(store, place, shader)) {
        glsl_line(shader, "atomicExchange(%s, %s);", word, bits);
    } else if (whole || place.region->space == CC_PRIVATE) {
        glsl_line(shader, "%s = %s;", word, glsl_with_part(place, word, bytes, bits));
    } else if (glsl_is_atomic(store)) {
        glsl_atomic(shader, store, place);
    } else { /* Other work-items may be writing the word's other bytes. */
        glsl_line(shader, "atomicAnd(%s, ~%s);", word,
                  in_word(place, cc_format("%s ^ %s", bits, ones(bytes))));
        glsl_line(shader, "atomicOr(%s, %s);", word, in_word(place, bits));
    }
}

static void store_piece(glsl_shader *shader, cc_value store, glsl_place place, glsl_piece piece,
                        const glsl_pieces *lanes) {
    const unsigned bytes = (unsigned)piece.bytes;
    const uint64_t at = piece.offset;
    const char *bits =
        bytes <= 8 ? glsl_bits_at(lanes, at, bytes)
                   : cc_format("uvec4(%s, %s, %s, %s)", glsl_bits_at(lanes, at, 4),
                               glsl_bits_at(lanes, at + 4, 4), glsl_bits_at(lanes, at + 8, 4),
                               glsl_bits_at(lanes, at + 12, 4));
    if (place.region)
        store_in_region(shader, store, place, bytes, bits);
    else
        glsl_line(shader, "%s = %s;", global_piece(shader, store, place, bytes),
                  bytes < 4 ? cc_format("uint%u_t(%s)", 8 * bytes, bits) : bits);
}

static void move(glsl_shader *shader, cc_value instruction, glsl_place place) {
    const bool loads = cc_opcode(instruction) == LLVMLoad;
    cc_type type = glsl_accessed_type(instruction);
    cc_type lane = LLVMGetTypeKind(type) == LLVMVectorTypeKind ? LLVMGetElementType(type) : type;
    const uint64_t total = cc_stored_size(type);
    const uint64_t lane_bytes = cc_stored_size(lane);
    glsl_pieces pieces = {0};
    for (unsigned i = 0; !loads && i * lane_bytes < total; i++) {
        const char *value = glsl_lane(shader, LLVMGetOperand(instruction, 0), i);
        CC_PUSH(pieces, (glsl_piece){i * lane_bytes, lane_bytes, glsl_to_bits(lane, value)});
    }
    glsl_piece piece = {
        .bytes = YK_MIN(LLVMGetAlignment(instruction),
                        place.region ? glsl_word_bytes(place.region) : WIDEST_GLOBAL_BYTES)};
    for (; piece.offset < total; piece.offset += piece.bytes) {
        while (piece.bytes > total - piece.offset)
            piece.bytes /= 2;
        glsl_place at = place;
        if (piece.offset)
            at.address = cc_format("(%s + %" PRIu64 "u)", place.address, piece.offset);
        if (loads)
            load_piece(shader, instruction, at, piece, &pieces);
        else
            store_piece(shader, instruction, at, piece, &pieces);
    }
    for (unsigned i = 0; loads && i * lane_bytes < total; i++)
        glsl_line(shader, "%s = %s;", glsl_lane(shader, instruction, i),
                  glsl_from_bits(lane, glsl_bits_at(&pieces, i * lane_bytes, lane_bytes)));
}

static void access_at(glsl_shader *shader, cc_value instruction, glsl_place place) {
    if (place.region && place.region->space == CC_LOCAL && place.region->wide_atomics &&
        !glsl_can(shader, YK_GLSL_LOCAL_ATOMICS_64))
        glsl_refuse(instruction, "the device lacks shaderSharedInt64Atomics");
    if (only_moves(instruction))
        move(shader, instruction, place);
    else
        glsl_atomic(shader, instruction, place);
}

static void access_generic(glsl_shader *shader, cc_value instruction, const char *address) {
    const unsigned depth = shader->depth;
    for (cc_space space = CC_PRIVATE; space < CC_GENERIC; space++) {
        if (!shader->escaped[space])
            continue;
        glsl_open(shader, cc_format("if (space_of(%s) == %uu)", address, space));
        access_at(shader, instruction,
                  (glsl_place){shader->escaped[space], cc_format("uint(%s)", address)});
        glsl_else(shader);
    }
    access_at(shader, instruction, (glsl_place){NULL, address});
    while (shader->depth > depth)
        glsl_close(shader);
}

/* llvmpipe takes these for barriers of the whole group, and drops the work of items that pass more
 * of them than others. Its atomic operations are full fences, and its sub-groups keep in step. */
void glsl_fence(glsl_shader *shader, const char *barrier) {
    if (glsl_can(shader, YK_GLSL_HALTING_FENCES))
        glsl_line(shader, "atomicOr(any_word(%s).x, 0u);", glsl_hidden(shader, YK_GLSL_REPORT));
    else
        glsl_line(shader, "%s();", barrier);
}

void glsl_access(glsl_shader *shader, cc_value instruction) {
    cc_value pointer = glsl_accessed_pointer(instruction);
    const LLVMAtomicOrdering order = glsl_ordering(instruction);
    const char *address = glsl_value(shader, pointer);
    const bool ordered = order > LLVMAtomicOrderingMonotonic;
    if (ordered && order != LLVMAtomicOrderingAcquire)
        glsl_fence(shader, "memoryBarrier");
    if (cc_space_of(pointer) == CC_GENERIC)
        access_generic(shader, instruction, address);
    else if (glsl_is_in_region(LLVMTypeOf(pointer)))
        access_at(shader, instruction, (glsl_place){glsl_region_of(shader, pointer), address});
    else
        access_at(shader, instruction, (glsl_place){NULL, address});
    if (ordered && order != LLVMAtomicOrderingRelease)
        glsl_fence(shader, "memoryBarrier");
}
