/* The wide forms of loads and stores: one vector where the lanes are neighbours in memory, else an
 * access for each lane. */
#include "compiler/host/lanes.h"

enum { DEEPEST_ADDRESS = 8 };

typedef struct wide_access {
    cc_widener *wide;
    cc_value narrow;
    bool stores;
    cc_type element;
    unsigned count; /* The elements of one lane. */
    unsigned alignment;
    cc_value *parts; /* What a store takes; for a load, the variables that it sets. */
} wide_access;

static cc_type element_of(cc_value access) {
    cc_type type = cc_accessed_type(access);
    return LLVMGetTypeKind(type) == LLVMVectorTypeKind ? LLVMGetElementType(type) : type;
}

bool cc_is_dense(const cc_shapes *shapes, cc_value access) {
    const cc_shape shape = cc_shape_of(shapes, cc_accessed_pointer(access));
    const int64_t size = (int64_t)cc_size(element_of(access));
    return shape.kind != CC_SHAPE_ANY && (int64_t)cc_bits(element_of(access)) == 8 * size &&
           (shape.stride == size || shape.stride == -size ||
            shape.stride == size * cc_part_count(cc_accessed_type(access)));
}

/* ---- Rearranging vectors ---- */

/* Element i of the result is element start + i / run * across + i % run * along of both vectors. */
typedef struct pattern {
    unsigned size, start, run;
    int across, along;
} pattern;

static cc_value rearrange(const cc_widener *wide, cc_value first, cc_value second, pattern order) {
    cc_value *indices = CC_NEW(cc_value, order.size);
    for (unsigned i = 0; i < order.size; i++)
        indices[i] = cc_integer(32, order.start + i / order.run * (unsigned)order.across +
                                        i % order.run * (unsigned)order.along);
    return LLVMBuildShuffleVector(wide->builder, first,
                                  second ? second : LLVMGetPoison(LLVMTypeOf(first)),
                                  LLVMConstVector(indices, order.size), "");
}

static cc_value reverse(const cc_widener *wide, cc_value vector) {
    return rearrange(wide, vector, NULL, (pattern){wide->width, wide->width - 1, 1, -1, 0});
}

/* End to end, with poison after them up to `room` vectors, which is a power of two. */
static cc_value join(const cc_widener *wide, const cc_value *vectors, unsigned count,
                     unsigned room) {
    if (room == 1)
        return vectors[0];
    const unsigned half = room / 2;
    cc_value low = join(wide, vectors, YK_MIN(count, half), half);
    cc_value high = count > half ? join(wide, vectors + half, count - half, half) : NULL;
    return rearrange(wide, low, high,
                     (pattern){2 * LLVMGetVectorSize(LLVMTypeOf(low)), 0, 1, 1, 0});
}

/* The parts of a store, in the order of lanes. */
static cc_value interleaved(const wide_access *access) {
    const cc_widener *wide = access->wide;
    unsigned room = 1;
    while (room < access->count)
        room *= 2;
    return rearrange(wide, join(wide, access->parts, access->count, room), NULL,
                     (pattern){wide->width * access->count, 0, access->count, 1, (int)wide->width});
}

static void set_interleaved(const wide_access *access, cc_value all) {
    const cc_widener *wide = access->wide;
    for (unsigned i = 0; i < access->count; i++) {
        const pattern order = {wide->width, i, 1, (int)access->count, 0};
        LLVMBuildStore(wide->builder, rearrange(wide, all, NULL, order), access->parts[i]);
    }
}

/* ---- Lanes that are neighbours ---- */

/* Loads a `type`, or stores the value. */
static cc_value transfer(const wide_access *access, cc_type type, cc_value value,
                         cc_value pointer) {
    LLVMBuilderRef builder = access->wide->builder;
    cc_value made = value ? cc_store(builder, value, pointer, access->alignment)
                          : cc_load(builder, type, pointer, access->alignment);
    LLVMSetVolatile(made, LLVMGetVolatile(access->narrow));
    return made;
}

/* From LLVM 22 on, these intrinsics have no operand for the alignment. */
static cc_value transfer_masked(const wide_access *access, cc_type type, cc_value value,
                                cc_value pointer, cc_value mask) {
    const char *name = value ? "llvm.masked.store" : "llvm.masked.load";
    cc_value function = LLVMGetIntrinsicDeclaration(LLVMGetGlobalParent(access->wide->function),
                                                    LLVMLookupIntrinsicID(name, strlen(name)),
                                                    (cc_type[]){type, LLVMTypeOf(pointer)}, 2);
    cc_values inputs = {0};
    if (value)
        CC_PUSH(inputs, value);
    CC_PUSH(inputs, pointer);
    if (LLVMCountParams(function) == 4)
        CC_PUSH(inputs, cc_integer(32, access->alignment));
    CC_PUSH(inputs, mask);
    if (!value)
        CC_PUSH(inputs, LLVMConstNull(type));
    return LLVMBuildCall2(access->wide->builder, LLVMGlobalGetValueType(function), function,
                          inputs.items, (unsigned)inputs.count, "");
}

/* `mask` is NULL for all lanes. */
static cc_value transfer_vector(const wide_access *access, unsigned size, cc_value value,
                                cc_value pointer, cc_value mask) {
    cc_type type = LLVMVectorType(access->element, size);
    return mask ? transfer_masked(access, type, value, pointer, mask)
                : transfer(access, type, value, pointer);
}

static void access_neighbours(const wide_access *access, cc_value first, cc_value mask) {
    const cc_widener *wide = access->wide;
    const int64_t size = (int64_t)cc_size(access->element);
    const int64_t stride = cc_shape_of(&wide->shapes, cc_accessed_pointer(access->narrow)).stride;
    if (stride > size) {
        const unsigned total = wide->width * access->count;
        if (mask)
            mask = rearrange(wide, mask, NULL, (pattern){total, 0, access->count, 1, 0});
        cc_value all = transfer_vector(access, total, access->stores ? interleaved(access) : NULL,
                                       first, mask);
        if (!access->stores)
            set_interleaved(access, all);
        return;
    }
    const bool down = stride < 0;
    if (down && mask)
        mask = reverse(wide, mask);
    for (unsigned i = 0; i < access->count; i++) {
        const int64_t offset = size * i + (down ? stride * (wide->width - 1) : 0);
        cc_value at = cc_byte_offset(wide->builder, first, cc_integer(64, (uint64_t)offset));
        cc_value value = access->stores ? access->parts[i] : NULL;
        value = transfer_vector(access, wide->width, value && down ? reverse(wide, value) : value,
                                at, mask);
        if (!access->stores)
            LLVMBuildStore(wide->builder, down ? reverse(wide, value) : value, access->parts[i]);
    }
}

/* ---- Testing that they are ---- */

static void require(const cc_widener *wide, cc_value *condition, cc_value also) {
    *condition = *condition ? LLVMBuildAnd(wide->builder, *condition, also, "") : also;
}

/* That the last lane has not wrapped round, as the extension sees it. */
static cc_value stays_in_range(const cc_widener *wide, cc_value extension, cc_value first) {
    const unsigned bits = cc_bits(LLVMTypeOf(first));
    const int64_t reach = cc_shape_of(&wide->shapes, extension).stride * (wide->width - 1);
    const bool is_signed = cc_opcode(extension) == LLVMSExt;
    const uint64_t all = UINT64_MAX >> (64 - bits);
    const uint64_t highest = is_signed ? all / 2 : all;
    const uint64_t limit = (reach < 0 ? highest + 1 : highest) - (uint64_t)reach;
    const LLVMIntPredicate at_most = is_signed ? LLVMIntSLE : LLVMIntULE;
    const LLVMIntPredicate at_least = is_signed ? LLVMIntSGE : LLVMIntUGE;
    return LLVMBuildICmp(wide->builder, reach < 0 ? at_least : at_most, first,
                         cc_integer(bits, limit & all), "");
}

static bool keeps_strides(const cc_widener *wide, cc_value value) {
    const LLVMOpcode opcode = cc_opcode(value);
    if (opcode == LLVMGetElementPtr || opcode == LLVMAddrSpaceCast || opcode == LLVMSExt ||
        opcode == LLVMZExt)
        return true;
    const bool scales =
        (opcode == LLVMMul || opcode == LLVMShl) && cc_shape_of(&wide->shapes, value).stride != 0;
    return (opcode == LLVMAdd || opcode == LLVMSub || scales) && cc_bits(LLVMTypeOf(value)) == 64;
}

/* Lane 0 of a value that has a stride. Adds to the condition under which the stride holds. */
static cc_value first_if(const cc_widener *wide, cc_value value, cc_value *condition,
                         unsigned depth) {
    LLVMBuilderRef builder = wide->builder;
    const cc_shape shape = cc_shape_of(&wide->shapes, value);
    if (shape.kind == CC_SHAPE_EXACT)
        return cc_first(wide, value);
    if (depth == DEEPEST_ADDRESS || !keeps_strides(wide, value)) {
        cc_value all = LLVMBuildFreeze(builder, cc_all_lanes(wide, value, 0), "");
        cc_value first = LLVMBuildExtractElement(builder, all, cc_integer(32, 0), "");
        cc_value expected = cc_spread(wide, first, shape.stride);
        require(wide, condition,
                cc_every_lane(wide, LLVMBuildICmp(builder, LLVMIntEQ, all, expected, "")));
        return first;
    }
    cc_value *inputs = CC_NEW(cc_value, cc_input_count(value));
    for (unsigned i = 0; i < cc_input_count(value); i++)
        inputs[i] = first_if(wide, LLVMGetOperand(value, i), condition, depth + 1);
    if (shape.stride && (cc_opcode(value) == LLVMSExt || cc_opcode(value) == LLVMZExt))
        require(wide, condition, stays_in_range(wide, value, inputs[0]));
    return cc_rebuild(builder, value, LLVMTypeOf(value), inputs);
}

/* ---- Lanes that are anywhere ---- */

/* An idle lane is sent to spare memory, which costs less than a branch. */
static cc_value lane_pointer(const wide_access *access, unsigned lane) {
    const cc_widener *wide = access->wide;
    LLVMBuilderRef builder = wide->builder;
    cc_value pointer = cc_one_lane(wide, cc_accessed_pointer(access->narrow), cc_integer(32, lane));
    if (cc_all_busy(wide))
        return pointer;
    cc_value bit = LLVMBuildAnd(builder, cc_mask_bits(wide, wide->mask),
                                cc_integer(wide->width, UINT64_C(1) << lane), "");
    cc_value spare = LLVMBuildPointerCast(builder, LLVMGetParam(wide->function, CC_GANG_SPARE),
                                          LLVMTypeOf(pointer), "");
    return LLVMBuildSelect(builder, LLVMBuildIsNotNull(builder, bit, ""), pointer, spare, "");
}

static void scatter(const wide_access *access) {
    const cc_widener *wide = access->wide;
    cc_value all = interleaved(access);
    for (unsigned lane = 0; lane < wide->width; lane++) {
        const pattern own = {access->count, lane * access->count, 1, 1, 0};
        cc_value value = access->count > 1 ? rearrange(wide, all, NULL, own)
                                           : LLVMBuildExtractElement(wide->builder, all,
                                                                     cc_integer(32, lane), "");
        transfer(access, NULL, value, lane_pointer(access, lane));
    }
}

static void gather(const wide_access *access) {
    const cc_widener *wide = access->wide;
    cc_type type = access->count > 1 ? cc_accessed_type(access->narrow) : access->element;
    cc_value *loaded = CC_NEW(cc_value, wide->width);
    cc_value all = LLVMGetPoison(LLVMVectorType(access->element, wide->width));
    for (unsigned lane = 0; lane < wide->width; lane++) {
        loaded[lane] = transfer(access, type, NULL, lane_pointer(access, lane));
        if (access->count == 1)
            all =
                LLVMBuildInsertElement(wide->builder, all, loaded[lane], cc_integer(32, lane), "");
    }
    set_interleaved(access, access->count > 1 ? join(wide, loaded, wide->width, wide->width) : all);
}

/* The small and slow form, for large kernels and for when lanes that are nearly always neighbours
 * are not. The values pass through spare memory. */
static void access_in_loop(const wide_access *access) {
    const cc_widener *wide = access->wide;
    LLVMBuilderRef builder = wide->builder;
    cc_value spare = LLVMGetParam(wide->function, CC_GANG_SPARE);
    cc_type type = cc_accessed_type(access->narrow);
    if (access->stores)
        cc_store(builder, interleaved(access), spare, 1);
    const cc_lane_loop loop = cc_open_lane_loop(wide);
    cc_value pointer = cc_one_lane(wide, cc_accessed_pointer(access->narrow), loop.lane);
    cc_value own = LLVMBuildGEP2(builder, LLVMArrayType(access->element, access->count), spare,
                                 (cc_value[]){loop.lane}, 1, "");
    if (access->stores)
        transfer(access, NULL, cc_load(builder, type, own, 1), pointer);
    else
        cc_store(builder, transfer(access, type, NULL, pointer), own, 1);
    cc_close_lane_loop(wide, loop);
    cc_type all = LLVMVectorType(access->element, wide->width * access->count);
    if (!access->stores)
        set_interleaved(access, cc_load(builder, all, spare, 1));
}

/* Lanes that store at one address leave the value of the last, as if they ran in turn. */
static void store_last_lane(const wide_access *access) {
    const cc_widener *wide = access->wide;
    LLVMBuilderRef builder = wide->builder;
    cc_value bits = LLVMBuildZExt(builder, cc_mask_bits(wide, wide->mask), cc_integer_type(64), "");
    cc_value idle =
        cc_call_intrinsic(builder, "llvm.ctlz", (cc_value[]){bits, cc_integer(1, 1)}, 2);
    cc_value lane = LLVMBuildSub(builder, cc_integer(32, 63),
                                 LLVMBuildTrunc(builder, idle, cc_integer_type(32), ""), "");
    transfer(access, NULL, cc_one_lane(wide, LLVMGetOperand(access->narrow, 0), lane),
             cc_first(wide, cc_accessed_pointer(access->narrow)));
}

/* ---- Choosing ---- */

static void finish_at(const cc_widener *wide, cc_block after, cc_block next) {
    LLVMBuildBr(wide->builder, after);
    LLVMPositionBuilderAtEnd(wide->builder, next);
}

/* Without mask registers a masked store is slow on some CPUs, so a full mask is worth a test. */
static void access_dense(const wide_access *access) {
    const cc_widener *wide = access->wide;
    const cc_cpu *cpu = wide->cpu;
    const bool can_mask = cpu->masks_words && cc_size(access->element) >= sizeof(uint32_t);
    cc_value condition = NULL;
    cc_value first = first_if(wide, cc_accessed_pointer(access->narrow), &condition, 0);
    cc_value mask = cc_all_busy(wide) || !can_mask ? NULL : wide->mask;
    if (!cc_all_busy(wide) && !can_mask)
        require(wide, &condition, cc_every_lane(wide, wide->mask));
    cc_block after = cc_new_block(wide->function);
    cc_block apart = condition ? cc_go_on_if(wide, condition, true) : NULL;
    if (mask && access->stores && !cpu->has_mask_registers) {
        cc_block partly = cc_go_on_if(wide, cc_every_lane(wide, mask), false);
        access_neighbours(access, first, NULL);
        finish_at(wide, after, partly);
    }
    access_neighbours(access, first, mask);
    if (apart) {
        finish_at(wide, after, apart);
        access_in_loop(access);
    }
    finish_at(wide, after, after);
}

void cc_widen_access(cc_widener *wide, cc_value narrow) {
    wide_access access = {.wide = wide,
                          .narrow = narrow,
                          .stores = cc_opcode(narrow) == LLVMStore,
                          .element = element_of(narrow),
                          .count = cc_part_count(cc_accessed_type(narrow))};
    access.alignment = YK_MIN(LLVMGetAlignment(narrow), cc_alignment(access.element));
    if (cc_is_uniform(&wide->shapes, cc_accessed_pointer(narrow))) {
        store_last_lane(&access);
        return;
    }
    access.parts = access.stores ? CC_NEW(cc_value, access.count) : cc_set_parts(wide, narrow);
    for (unsigned i = 0; i < access.count; i++)
        access.parts[i] =
            access.stores
                ? cc_all_lanes(wide, LLVMGetOperand(narrow, 0), i)
                : cc_new_variable(wide->function, LLVMVectorType(access.element, wide->width));
    if (cc_is_dense(&wide->shapes, narrow))
        access_dense(&access);
    else if (wide->compact)
        access_in_loop(&access);
    else if (access.stores)
        scatter(&access);
    else
        gather(&access);
    for (unsigned i = 0; !access.stores && i < access.count; i++)
        access.parts[i] = cc_read_variable(wide->builder, access.parts[i]);
}
