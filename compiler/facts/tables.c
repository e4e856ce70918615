/* Integers from memory whose contents are known: constant tables, structs that are passed by value,
 * and private arrays that are filled before they are read. */
#include "compiler/facts/study.h"

/* A table that is read at an index that varies becomes a choice among its entries, if it has no
 * more than the first limit. Up to the second, a constant one still gives its least and its
 * greatest. */
enum { MOST_ENTRIES = 128, MOST_SCANNED = 1 << 16, MOST_STORES = 256 };

/* What an instruction wrote at a fixed place in a private array. */
typedef struct store {
    const cc_node *node;
    uint64_t offset, size;
    cc_formula **lanes; /* Integers that fill it, each of which may be NULL, */
    uint64_t lane_size;
    const cc_origin *source; /* or a copy of memory that never changes, */
    uint64_t source_offset;
    bool zeros; /* or zeros; or else something unknown. */
} store;

typedef CC_LIST(store) stores;

static bool is_constant_table(const cc_origin *origin) {
    return LLVMIsAGlobalVariable(origin->value) && cc_space_of(origin->value) != CC_LOCAL &&
           LLVMGetInitializer(origin->value);
}

/* A struct by value has a size; the other parameters have none. */
static bool never_changes(const cc_origin *origin) {
    return is_constant_table(origin) ||
           (origin->parameter >= 0 && origin->size && !origin->writers && !origin->escape);
}

/* The integer at an offset of a constant, or NULL. */
static cc_formula *in_constant(cc_value constant, uint64_t offset, unsigned bits) {
    cc_type type = LLVMTypeOf(constant);
    if (offset >= cc_size(type) || offset + bits / 8 > cc_size(type))
        return NULL;
    if (LLVMIsNull(constant))
        return cc_constant(bits, 0);
    const LLVMTypeKind kind = LLVMGetTypeKind(type);
    if (LLVMIsAConstantInt(constant) && kind == LLVMIntegerTypeKind && cc_bits(type) <= 64)
        return cc_constant(bits, LLVMConstIntGetZExtValue(constant) >> 8 * offset);
    unsigned index = 0;
    if (kind == LLVMStructTypeKind) {
        while (index + 1 < LLVMCountStructElementTypes(type) &&
               cc_member_offset(type, index + 1) <= offset)
            index++;
        offset -= cc_member_offset(type, index);
    } else if (kind == LLVMArrayTypeKind || kind == LLVMVectorTypeKind) {
        index = (unsigned)(offset / cc_size(LLVMGetElementType(type)));
        offset %= cc_size(LLVMGetElementType(type));
    } else {
        return NULL;
    }
    cc_value element = LLVMGetAggregateElement(constant, index);
    return element ? in_constant(element, offset, bits) : NULL;
}

static void study_copy(cc_study *study, cc_value copy, store *made) {
    cc_value from = LLVMGetOperand(copy, 1);
    const cc_origin *source = cc_only_origin(&study->origins, from);
    const cc_formula *offset = cc_formula_at(study, from, CC_VALUE, made->node);
    if (source && never_changes(source) && offset->op == YK_OP_CONSTANT) {
        made->source = source;
        made->source_offset = offset->value;
    }
}

static void study_lanes(cc_study *study, cc_value value, store *made) {
    const bool is_vector = cc_kind(value) == LLVMVectorTypeKind;
    cc_type element = is_vector ? LLVMGetElementType(LLVMTypeOf(value)) : LLVMTypeOf(value);
    if (LLVMGetTypeKind(element) != LLVMIntegerTypeKind)
        return;
    made->lane_size = cc_size(element);
    made->lanes = CC_NEW(cc_formula *, made->size / made->lane_size + 1);
    if (!is_vector)
        made->lanes[0] = cc_formula_at(study, value, CC_VALUE, made->node);
    for (; cc_opcode(value) == LLVMInsertElement; value = LLVMGetOperand(value, 0)) {
        const uint64_t lane = LLVMConstIntGetZExtValue(LLVMGetOperand(value, 2));
        if (lane < made->size / made->lane_size && !made->lanes[lane])
            made->lanes[lane] =
                cc_formula_at(study, LLVMGetOperand(value, 1), CC_VALUE, made->node);
    }
    for (unsigned lane = 0;
         is_vector && LLVMIsAConstant(value) && lane < made->size / made->lane_size; lane++) {
        if (!made->lanes[lane])
            made->lanes[lane] = in_constant(value, lane * made->lane_size, cc_bits(element));
    }
}

void cc_study_store(cc_study *study, cc_value instruction, const cc_touch *touch,
                    const cc_node *node) {
    cc_value pointer = LLVMGetOperand(instruction, touch->operand);
    const cc_origin *origin = cc_only_origin(&study->origins, pointer);
    if (!origin || !origin->size || LLVMIsAGlobalVariable(origin->value))
        return;
    const cc_formula *offset = cc_formula_at(study, pointer, CC_VALUE, node);
    if (offset->op != YK_OP_CONSTANT || offset->value > origin->size ||
        !LLVMIsAConstantInt(touch->size))
        return;
    store made = {
        .node = node, .offset = offset->value, .size = LLVMConstIntGetZExtValue(touch->size)};
    cc_value first = LLVMGetOperand(instruction, 0);
    if (cc_opcode(instruction) == LLVMStore)
        study_lanes(study, first, &made);
    else if (cc_starts(cc_callee(instruction), "llvm.memset"))
        made.zeros = LLVMGetOperand(instruction, 1) == cc_integer(8, 0);
    else if (cc_opcode(instruction) == LLVMCall)
        study_copy(study, instruction, &made);
    stores *list = cc_map_get(&study->stores, origin);
    if (!list) {
        list = CC_NEW(stores, 1);
        cc_map_put(&study->stores, origin, list);
    }
    CC_PUSH(*list, made);
}

static cc_formula *as_given(const cc_origin *origin, uint64_t offset, unsigned bits) {
    if (is_constant_table(origin))
        return in_constant(LLVMGetInitializer(origin->value), offset, bits);
    if (origin->parameter < 0 || offset >= origin->size || offset + bits / 8 > origin->size)
        return NULL;
    return cc_leaf(YK_OP_ARGUMENT, bits, YK_ARGUMENT_AT(origin->parameter, offset));
}

typedef struct reading {
    cc_study *study;
    const cc_node *node;
    const cc_origin *origin;
    const stores *stores; /* All that the origin has, and all come before the load. */
    unsigned bits;
    cc_formula *other; /* For an entry that is not known. */
} reading;

static cc_formula *in_store(const reading *table, const store *last, uint64_t offset) {
    const uint64_t size = table->bits / 8;
    if (offset < last->offset || offset + size > last->offset + last->size)
        return NULL;
    if (last->source)
        return as_given(last->source, last->source_offset + offset - last->offset, table->bits);
    const bool is_lane =
        last->lanes && last->lane_size == size && (offset - last->offset) % size == 0;
    cc_formula *lane = is_lane ? last->lanes[(offset - last->offset) / size] : NULL;
    if (lane)
        return cc_carry(table->study, lane, last->node, table->node);
    return last->zeros ? cc_constant(table->bits, 0) : NULL;
}

static cc_formula *entry(const reading *table, uint64_t offset) {
    const store *last = NULL;
    for (size_t i = table->stores->count; i-- > 0 && !last;) {
        const store *made = &table->stores->items[i];
        if (offset < made->offset + made->size && made->offset < offset + table->bits / 8)
            last = made;
    }
    cc_formula *found =
        last ? in_store(table, last, offset) : as_given(table->origin, offset, table->bits);
    return found ? found : table->other;
}

static cc_formula *among_entries(const reading *table, cc_formula *offset, uint64_t first,
                                 uint64_t end) {
    const uint64_t size = table->bits / 8, middle = (first + end) / 2;
    if (end - first == 1)
        return entry(table, first * size);
    cc_formula *low = among_entries(table, offset, first, middle);
    return cc_choose(cc_apply_number(YK_OP_LESS, offset, middle * size), low,
                     among_entries(table, offset, middle, end));
}

static cc_formula *between_extremes(const reading *table, uint64_t count) {
    cc_formula *least = entry(table, 0), *most = least;
    for (uint64_t i = 1; i < count && least->op == YK_OP_CONSTANT; i++) {
        cc_formula *next = entry(table, i * table->bits / 8);
        least = cc_apply(YK_OP_MIN_SIGNED, least, next);
        most = cc_apply(YK_OP_MAX_SIGNED, most, next);
    }
    return cc_apply(YK_OP_MIN_SIGNED, cc_apply(YK_OP_MAX_SIGNED, table->other, least), most);
}

static bool is_filled(const reading *table) {
    const cc_origin *origin = table->origin;
    if (never_changes(origin))
        return true;
    if (!origin->size || origin->escape || LLVMIsAGlobalVariable(origin->value) ||
        table->study->flow.irreducible || table->stores->count != origin->writers ||
        origin->writers > MOST_STORES)
        return false;
    /* Each store dominates the next, so that the last one in the list is the last one made. */
    const cc_node *later = table->node;
    for (size_t i = table->stores->count; i-- > 0; later = table->stores->items[i].node) {
        if (!cc_dominates(table->stores->items[i].node, later))
            return false;
    }
    return true;
}

cc_formula *cc_loaded(cc_study *study, cc_value load, uint64_t skipped, unsigned bits,
                      const cc_node *node) {
    static const stores none;
    cc_value pointer = LLVMGetOperand(load, 0);
    const cc_origin *origin = cc_only_origin(&study->origins, pointer);
    const stores *list = cc_map_get(&study->stores, origin);
    const unsigned level = cc_stage_of(study, node)->level;
    const reading table = {study, node, origin, list ? list : &none, bits, cc_unknown(bits, level)};
    if (!origin || !is_filled(&table))
        return table.other;
    cc_formula *offset =
        cc_apply_number(YK_OP_ADD, cc_formula_at(study, pointer, CC_VALUE, node), skipped);
    if (offset->op == YK_OP_CONSTANT)
        return offset->value < origin->size ? entry(&table, offset->value) : table.other;
    const uint64_t size = bits / 8, count = origin->size / size;
    if (!count || LLVMGetAlignment(load) < size ||
        count > (is_constant_table(origin) ? MOST_SCANNED : MOST_ENTRIES))
        return table.other;
    cc_formula *inside = count <= MOST_ENTRIES ? among_entries(&table, offset, 0, count)
                                               : between_extremes(&table, count);
    return cc_choose(cc_apply_number(YK_OP_LESS, offset, count * size), inside,
                     cc_spare(bits, level));
}
