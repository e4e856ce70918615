/* Each vector, struct or array becomes its leaves: the scalars in it, in order. LLVM's scalarizer
 * leaves bitcasts, freezes and structs alone, and differs from release to release. */
#include "compiler/normal/normal.h"
#include "compiler/normal/order.h"

typedef struct splitter {
    cc_map leaves; /* An array for each value that has been split. */
    cc_values dead;
    cc_values phis;
    size_t lane; /* That leaf_of gives. */
} splitter;

static bool is_compound(cc_type type) {
    const LLVMTypeKind kind = LLVMGetTypeKind(type);
    return kind == LLVMVectorTypeKind || kind == LLVMStructTypeKind || kind == LLVMArrayTypeKind;
}

static unsigned member_count(cc_type type) {
    if (LLVMGetTypeKind(type) == LLVMStructTypeKind)
        return LLVMCountStructElementTypes(type);
    return LLVMGetTypeKind(type) == LLVMVectorTypeKind ? LLVMGetVectorSize(type)
                                                       : LLVMGetArrayLength(type);
}

static cc_type member_type(cc_type type, unsigned member) {
    return LLVMGetTypeKind(type) == LLVMStructTypeKind ? LLVMStructGetTypeAtIndex(type, member)
                                                       : LLVMGetElementType(type);
}

/* Where a scalar lies in a compound. */
typedef struct leaf {
    cc_type type;
    uint64_t offset;
} leaf;
typedef CC_LIST(leaf) layout;

static void lay_out(cc_type type, uint64_t offset, layout *found) {
    if (!is_compound(type)) {
        CC_PUSH(*found, (leaf){type, offset});
        return;
    }
    const bool structure = LLVMGetTypeKind(type) == LLVMStructTypeKind;
    for (unsigned i = 0; i < member_count(type); i++) {
        cc_type inner = member_type(type, i);
        lay_out(inner, offset + (structure ? cc_member_offset(type, i) : i * cc_size(inner)),
                found);
    }
}

static layout layout_of(cc_type type) {
    layout found = {0};
    lay_out(type, 0, &found);
    return found;
}

/* Takes apart a constant, or a value that stays whole, with the builder where it stands. */
static void take_apart(LLVMBuilderRef builder, cc_value value, cc_values *leaves) {
    cc_type type = LLVMTypeOf(value);
    if (!is_compound(type)) {
        CC_PUSH(*leaves, value);
        return;
    }
    for (unsigned i = 0; i < member_count(type); i++) {
        cc_value member = LLVMIsAConstant(value) ? LLVMGetAggregateElement(value, i)
                          : LLVMGetTypeKind(type) == LLVMVectorTypeKind
                              ? LLVMBuildExtractElement(builder, value, cc_integer(32, i), "")
                              : LLVMBuildExtractValue(builder, value, i, "");
        take_apart(builder, member, leaves);
    }
}

static cc_value *leaves_of(splitter *all, cc_value value) {
    cc_value *known = cc_map_get(&all->leaves, value);
    if (known)
        return known;
    cc_values leaves = {0};
    take_apart(NULL, value, &leaves);
    return leaves.items;
}

static cc_value leaf_of(void *data, cc_value value) {
    splitter *all = data;
    return is_compound(LLVMTypeOf(value)) ? leaves_of(all, value)[all->lane] : value;
}

static void keep_whole(splitter *all, cc_value value, cc_value before) {
    cc_values leaves = {0};
    take_apart(cc_before(before), value, &leaves);
    cc_map_put(&all->leaves, value, leaves.items);
}

static bool is_wide_access(cc_type type) {
    if (LLVMGetTypeKind(type) != LLVMVectorTypeKind)
        return false;
    cc_type lane = LLVMGetElementType(type);
    return LLVMGetTypeKind(lane) != LLVMPointerTypeKind && cc_bits(lane) == 8 * cc_size(lane);
}

/* Loads the leaf, or stores `value` to it. */
static cc_value access_leaf(cc_value access, leaf place, cc_value value) {
    LLVMBuilderRef builder = cc_before(access);
    cc_value offset = cc_integer(64, place.offset);
    cc_value pointer = LLVMBuildInBoundsGEP2(builder, cc_integer_type(8),
                                             LLVMGetOperand(access, value != NULL), &offset, 1, "");
    cc_value made = value ? LLVMBuildStore(builder, value, pointer)
                          : LLVMBuildLoad2(builder, place.type, pointer, "");
    const uint64_t bits = LLVMGetAlignment(access) | place.offset;
    LLVMSetAlignment(made, (unsigned)(bits & (~bits + 1)));
    LLVMSetVolatile(made, LLVMGetVolatile(access));
    return made;
}

static void split_store(splitter *all, cc_value store) {
    cc_type type = LLVMTypeOf(LLVMGetOperand(store, 0));
    const cc_value *leaves = leaves_of(all, LLVMGetOperand(store, 0));
    const layout places = layout_of(type);
    if (!is_wide_access(type)) {
        for (size_t i = 0; i < places.count; i++)
            access_leaf(store, places.items[i], leaves[i]);
        CC_PUSH(all->dead, store);
        return;
    }
    cc_value vector = LLVMGetPoison(type);
    for (size_t i = 0; i < places.count; i++)
        vector = LLVMBuildInsertElement(cc_before(store), vector, leaves[i], cc_integer(32, i), "");
    LLVMSetOperand(store, 0, vector);
}

/* One leaf of a bitcast's result, from the bits of those leaves of its operand that overlap it. */
static cc_value recast(splitter *all, cc_value cast, size_t lane, cc_type type) {
    LLVMBuilderRef builder = cc_before(cast);
    const cc_value *from = leaves_of(all, LLVMGetOperand(cast, 0));
    const size_t from_bits = cc_bits(LLVMTypeOf(from[0]));
    const size_t bits = cc_bits(type);
    const size_t start = lane * bits;
    cc_type result = cc_integer_type((unsigned)bits);
    cc_value sum = NULL;
    for (size_t i = start / from_bits; i * from_bits < start + bits; i++) {
        cc_value piece =
            LLVMBuildBitCast(builder, from[i], cc_integer_type((unsigned)from_bits), "");
        if (i * from_bits < start)
            piece = LLVMBuildLShr(builder, piece,
                                  cc_integer((unsigned)from_bits, start - i * from_bits), "");
        piece = LLVMBuildIntCast2(builder, piece, result, false, "");
        if (i * from_bits > start)
            piece =
                LLVMBuildShl(builder, piece, cc_integer((unsigned)bits, i * from_bits - start), "");
        /* An undefined lane must not make its neighbours undefined too. */
        if (!LLVMIsUndef(from[i]))
            sum = sum ? LLVMBuildOr(builder, sum, piece, "") : piece;
    }
    return sum ? LLVMBuildBitCast(builder, sum, type, "") : LLVMGetUndef(type);
}

/* The first leaf of the member that an extractvalue or an insertvalue names. */
static size_t first_leaf(cc_value instruction) {
    cc_type type = LLVMTypeOf(LLVMGetOperand(instruction, 0));
    size_t first = 0;
    for (unsigned i = 0; i < LLVMGetNumIndices(instruction); i++) {
        const unsigned member = LLVMGetIndices(instruction)[i];
        for (unsigned k = 0; k < member; k++)
            first += layout_of(member_type(type, k)).count;
        type = member_type(type, member);
    }
    return first;
}

static cc_value is_lane(LLVMBuilderRef builder, cc_value index, size_t lane) {
    return LLVMBuildICmp(builder, LLVMIntEQ, index, cc_integer(cc_bits(LLVMTypeOf(index)), lane),
                         "");
}

static cc_value choose_lane(splitter *all, cc_value extraction) {
    cc_value index = LLVMGetOperand(extraction, 1);
    const cc_value *lanes = leaves_of(all, LLVMGetOperand(extraction, 0));
    const size_t count = LLVMGetVectorSize(LLVMTypeOf(LLVMGetOperand(extraction, 0)));
    if (LLVMIsAConstantInt(index))
        return lanes[LLVMConstIntGetZExtValue(index) % count];
    LLVMBuilderRef builder = cc_before(extraction);
    cc_value chosen = lanes[0];
    for (size_t i = 1; i < count; i++)
        chosen = LLVMBuildSelect(builder, is_lane(builder, index, i), lanes[i], chosen, "");
    return chosen;
}

/* The leaf of an instruction that only moves leaves about; NULL for any other. */
static cc_value moved_leaf(splitter *all, cc_value instruction, size_t lane, cc_type type) {
    cc_value first = LLVMGetOperand(instruction, 0);
    switch (cc_opcode(instruction)) {
    case LLVMExtractElement:
        return choose_lane(all, instruction);
    case LLVMExtractValue:
        return leaves_of(all, first)[first_leaf(instruction) + lane];
    case LLVMInsertValue: {
        cc_value member = LLVMGetOperand(instruction, 1);
        const size_t within = lane - first_leaf(instruction);
        return within < layout_of(LLVMTypeOf(member)).count ? leaves_of(all, member)[within]
                                                            : leaves_of(all, first)[lane];
    }
    case LLVMInsertElement: {
        LLVMBuilderRef builder = cc_before(instruction);
        cc_value here = is_lane(builder, LLVMGetOperand(instruction, 2), lane);
        cc_value choices[] = {leaves_of(all, first)[lane], LLVMGetOperand(instruction, 1)};
        return LLVMIsAConstantInt(here)
                   ? choices[LLVMConstIntGetZExtValue(here)]
                   : LLVMBuildSelect(builder, here, choices[1], choices[0], "");
    }
    case LLVMShuffleVector: {
        const int from = LLVMGetMaskValue(instruction, (unsigned)lane);
        const int count = (int)LLVMGetVectorSize(LLVMTypeOf(first));
        return from < 0 ? LLVMGetUndef(type)
                        : leaves_of(all, LLVMGetOperand(instruction, from / count))[from % count];
    }
    default:
        return NULL;
    }
}

static cc_value call_on_lane(splitter *all, cc_value call) {
    const char *name = cc_callee(call);
    const unsigned count = LLVMGetNumArgOperands(call);
    cc_value *arguments = CC_NEW(cc_value, count);
    for (unsigned i = 0; i < count; i++)
        arguments[i] = leaf_of(all, LLVMGetOperand(call, i));
    return cc_call_intrinsic(cc_before(call),
                             cc_format("%.*s", (int)(strrchr(name, '.') - name), name), arguments,
                             count);
}

static cc_value make_leaf(splitter *all, cc_value instruction, size_t lane, leaf place) {
    const LLVMOpcode opcode = cc_opcode(instruction);
    all->lane = lane;
    if (opcode == LLVMPHI)
        return LLVMBuildPhi(cc_before(instruction), place.type, "");
    if (opcode == LLVMLoad)
        return access_leaf(instruction, place, NULL);
    if (opcode == LLVMBitCast)
        return recast(all, instruction, lane, place.type);
    if (opcode == LLVMCall)
        return call_on_lane(all, instruction);
    cc_value moved = moved_leaf(all, instruction, lane, place.type);
    if (moved)
        return moved;
    cc_value operands[3] = {0};
    for (int i = 0; i < LLVMGetNumOperands(instruction) && i < 3; i++)
        operands[i] = leaf_of(all, LLVMGetOperand(instruction, i));
    return cc_build_like(instruction, operands, place.type);
}

static bool meets_compound(cc_value instruction) {
    bool found = is_compound(LLVMTypeOf(instruction));
    for (int i = 0; i < LLVMGetNumOperands(instruction); i++)
        found |= is_compound(LLVMTypeOf(LLVMGetOperand(instruction, i)));
    return found;
}

static bool stays_whole(cc_value instruction) {
    const LLVMOpcode opcode = cc_opcode(instruction);
    if (opcode == LLVMCall)
        return !cc_starts(cc_callee(instruction), "llvm.") ||
               cc_kind(instruction) != LLVMVectorTypeKind;
    return opcode == LLVMAtomicCmpXchg ||
           (opcode == LLVMLoad && is_wide_access(LLVMTypeOf(instruction)));
}

static void split(splitter *all, cc_value instruction) {
    const bool compound = is_compound(LLVMTypeOf(instruction));
    if (cc_opcode(instruction) == LLVMStore) {
        split_store(all, instruction);
    } else if (!stays_whole(instruction)) {
        const layout places = layout_of(LLVMTypeOf(instruction));
        cc_value *leaves = CC_NEW(cc_value, places.count);
        for (size_t i = 0; i < places.count; i++)
            leaves[i] = make_leaf(all, instruction, i, places.items[i]);
        if (compound)
            cc_map_put(&all->leaves, instruction, leaves);
        else
            LLVMReplaceAllUsesWith(instruction, leaves[0]);
        if (cc_opcode(instruction) == LLVMPHI)
            CC_PUSH(all->phis, instruction);
        CC_PUSH(all->dead, instruction);
    } else if (compound) {
        keep_whole(all, instruction, LLVMGetNextInstruction(instruction));
    }
}

void cc_scalarise(cc_value function) {
    splitter all = {0};
    const cc_values instructions = cc_in_order(function);
    for (unsigned i = 0; i < LLVMCountParams(function); i++) {
        if (is_compound(LLVMTypeOf(LLVMGetParam(function, i))))
            keep_whole(&all, LLVMGetParam(function, i), instructions.items[0]);
    }
    for (size_t i = 0; i < instructions.count; i++) {
        if (meets_compound(instructions.items[i]))
            split(&all, instructions.items[i]);
    }
    for (size_t i = 0; i < all.phis.count; i++) {
        cc_value phi = all.phis.items[i];
        const size_t count = layout_of(LLVMTypeOf(phi)).count;
        for (all.lane = 0; all.lane < count; all.lane++)
            cc_copy_edges(phi, leaves_of(&all, phi)[all.lane], leaf_of, &all);
    }
    cc_erase_all(all.dead);
    cc_map_clear(&all.leaves);
}
