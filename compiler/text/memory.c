/* Loads, stores, atomics and copies. */
#include "compiler/text/printer.h"

#include <inttypes.h>

enum { WIDEST_ACCESS = 16, MOST_UNROLLED_WORDS = 32 };

/* A pointer operand, in the space that it is known to have at this point of the text. */
typedef struct place {
    const char *pointer;
    cc_space space;
    unsigned alignment;
    bool is_volatile;
} place;

static unsigned alignment_at(unsigned alignment, uint64_t offset) {
    const uint64_t bits = alignment | offset;
    return (unsigned)(bits & (~bits + 1));
}

static const char *object(place at, const char *type, uint64_t offset) {
    return cc_format("*(%s%s%s *)(%s + %" PRIu64 ")", at.is_volatile ? "volatile " : "",
                     cc_space_text(at.space), type, at.pointer, offset);
}

static const char *to_bits(cc_type type, const char *value) {
    return cc_format(cc_is_real(type) && cc_bits(type) > 16 ? "yk_as_u%u(%s)" : "(yk_u%u)%s",
                     cc_bits(type), value);
}

static const char *from_bits(cc_type type, const char *bits) {
    if (cc_is_real(type) && cc_bits(type) > 16)
        return cc_format("yk_as_%s(%s)", cc_type_word(type), bits);
    return cc_format("(%s)(%s)", cc_type_text(type), bits);
}

/* A scalar that is not aligned goes in pieces that are. */
static void move_scalar(cc_printer *printer, place at, uint64_t offset, cc_type type,
                        const char *value, bool stores) {
    const unsigned size = (unsigned)cc_size(type);
    const unsigned piece = YK_MIN(alignment_at(at.alignment, offset), size);
    if (piece == size && LLVMGetTypeKind(type) != LLVMPointerTypeKind) {
        const char *whole = object(at, cc_type_text(type), offset);
        cc_print(printer, "    %s = %s;\n", stores ? whole : value, stores ? value : whole);
        return;
    }
    const char *sum = cc_format("(yk_u%u)0", 8 * size);
    for (unsigned done = 0; done < size; done += piece) {
        const char *part = object(at, cc_format("yk_u%u", 8 * piece), offset + done);
        if (stores)
            cc_print(printer, "    %s = %s >> %u;\n", part, to_bits(type, value), 8 * done);
        sum = cc_format("%s | (yk_u%u)%s << %u", sum, 8 * size, part, 8 * done);
    }
    if (!stores)
        cc_print(printer, "    %s = %s;\n", value, from_bits(type, sum));
}

static void move_lanes(cc_printer *printer, place at, cc_value vector, unsigned first,
                       unsigned count, bool stores) {
    cc_type lane = LLVMGetElementType(LLVMTypeOf(vector));
    const char *type = cc_format("YK_WIDE(%s, %u)", cc_type_word(lane), count);
    const char *whole = object(at, type, first * cc_size(lane));
    cc_print(printer, "    { %s wide%s%s;", type, stores ? "" : " = ", stores ? "" : whole);
    for (unsigned i = 0; i < count; i++) {
        const char *variable = cc_lane_text(printer, vector, first + i);
        const char *member = cc_format("YK_LANE(wide, %x)", i);
        cc_print(printer, " %s = %s;", stores ? member : variable, stores ? variable : member);
    }
    cc_print(printer, "%s%s }\n", stores ? cc_format(" %s", whole) : "", stores ? " = wide;" : "");
}

static void move(cc_printer *printer, place at, cc_value value, bool stores) {
    if (cc_kind(value) != LLVMVectorTypeKind) {
        move_scalar(printer, at, 0, LLVMTypeOf(value), cc_text_of(printer, value), stores);
        return;
    }
    cc_type lane = LLVMGetElementType(LLVMTypeOf(value));
    const unsigned size = (unsigned)cc_size(lane);
    const unsigned lanes = LLVMGetVectorSize(LLVMTypeOf(value));
    for (unsigned first = 0, count = 0; first < lanes; first += count) {
        count = YK_MIN(alignment_at(at.alignment, first * size), (unsigned)WIDEST_ACCESS) / size;
        while (count > lanes - first)
            count /= 2;
        if (count > 1 && !at.is_volatile && at.space != CC_PRIVATE) {
            move_lanes(printer, at, value, first, count, stores);
        } else {
            move_scalar(printer, at, first * size, lane, cc_lane_text(printer, value, first),
                        stores);
            count = 1;
        }
    }
}

/* The parameter, alloca or variable into which a pointer points, if that is plain to see. */
static cc_value base_of(cc_value pointer, unsigned *alignment) {
    for (; cc_opcode(pointer) == LLVMGetElementPtr; pointer = LLVMGetOperand(pointer, 0)) {
        const cc_address parts = cc_address_of(pointer);
        *alignment = alignment_at(*alignment, (uint64_t)parts.offset);
        for (size_t i = 0; i < parts.terms.count; i++)
            *alignment = alignment_at(*alignment, (uint64_t)parts.terms.items[i].stride);
    }
    return pointer;
}

static void print_addition(cc_printer *printer, place at, cc_value atomic) {
    unsigned ignored = 1;
    const bool of_argument = LLVMIsAArgument(base_of(LLVMGetOperand(atomic, 0), &ignored));
    cc_print(printer, "    %s = yk_add_%s_%s(%s, %s, %s);\n", cc_text_of(printer, atomic),
             at.space == CC_LOCAL ? "local" : "global", cc_type_word(LLVMTypeOf(atomic)),
             at.pointer, cc_operand_text(printer, atomic, 1),
             of_argument ? "YK_IN_DEVICE_MEMORY" : "0");
}

static void print_atomic(cc_printer *printer, place at, cc_value atomic) {
    static const char *const names[] = {
        [LLVMAtomicRMWBinOpXchg] = "swap", [LLVMAtomicRMWBinOpAdd] = "add",
        [LLVMAtomicRMWBinOpSub] = "sub",   [LLVMAtomicRMWBinOpAnd] = "and",
        [LLVMAtomicRMWBinOpOr] = "or",     [LLVMAtomicRMWBinOpXor] = "xor",
        [LLVMAtomicRMWBinOpMax] = "smax",  [LLVMAtomicRMWBinOpMin] = "smin",
        [LLVMAtomicRMWBinOpUMax] = "umax", [LLVMAtomicRMWBinOpUMin] = "umin"};
    cc_type type = LLVMTypeOf(LLVMGetOperand(atomic, 1));
    const unsigned bits = cc_bits(type);
    const bool compares = cc_opcode(atomic) == LLVMAtomicCmpXchg;
    const LLVMAtomicRMWBinOp operation = compares ? 0 : LLVMGetAtomicRMWBinOp(atomic);
    if (bits >= 32 && operation == LLVMAtomicRMWBinOpFAdd) {
        print_addition(printer, at, atomic);
        return;
    }
    if (bits < 32 || operation >= YK_COUNT(names) || !names[operation])
        cc_fail(YOKE_ERROR_UNSUPPORTED, "it uses an atomic operation that OpenCL C does not have");
    const char *first = to_bits(type, cc_operand_text(printer, atomic, 1));
    const char *call = cc_format(
        "yk_atomic_%s(%s, %u, %s, %s%s%s)", compares ? "compare" : names[operation],
        at.space == CC_LOCAL ? "YK_LOCAL" : "YK_GLOBAL", bits, at.pointer, first,
        compares ? ", " : "", compares ? to_bits(type, cc_operand_text(printer, atomic, 2)) : "");
    const char *old = compares ? cc_lane_text(printer, atomic, 0) : cc_text_of(printer, atomic);
    cc_print(printer, "    %s = %s;\n", old, from_bits(type, cc_format("(yk_u%u)%s", bits, call)));
    if (compares)
        cc_print(printer, "    %s = %s == %s;\n", cc_lane_text(printer, atomic, 1),
                 to_bits(type, old), first);
}

static void print_copy(cc_printer *printer, const place *ends, cc_value call) {
    const bool sets = cc_starts(cc_callee(call), "llvm.memset");
    cc_value size = LLVMGetOperand(call, 2);
    const uint64_t bytes = LLVMIsAConstantInt(size) ? LLVMConstIntGetZExtValue(size) : 1;
    unsigned word = alignment_at(ends[0].alignment | (sets ? 8 : WIDEST_ACCESS), bytes);
    if (!sets)
        word = YK_MIN(word, ends[1].alignment);
    /* C++ cannot assign a volatile vector. */
    const char *qualifier = ends[0].is_volatile ? "volatile " : "";
    word = *qualifier ? YK_MIN(word, 8U) : word;
    const char *type = word > 8 ? "YK_WIDE(u32, 4)" : cc_format("yk_u%u", 8 * word);
    const char *count = cc_format("%s / %u", cc_text_of(printer, size), word);
    const char *index = "i";
    if (cc_starts(cc_callee(call), "llvm.memmove"))
        index = cc_format("(yk_u64)%s < (yk_u64)%s ? i : %s - 1 - i", ends[0].pointer,
                          ends[1].pointer, count);
    if (LLVMIsAConstantInt(size) && bytes / word <= MOST_UNROLLED_WORDS)
        cc_print(printer, "#pragma unroll\n");
    cc_print(printer, "    for (yk_u64 i = 0; i < %s; i++)\n        ((%s%s%s *)%s)[%s] = ", count,
             qualifier, cc_space_text(ends[0].space), type, ends[0].pointer, index);
    if (sets)
        cc_print(printer, "%s * 0x0101010101010101ul;\n", cc_operand_text(printer, call, 1));
    else
        cc_print(printer, "((%s%s%s *)%s)[%s];\n", qualifier, cc_space_text(ends[1].space), type,
                 ends[1].pointer, index);
}

static void print_in_spaces(cc_printer *printer, cc_value access, const place *places) {
    const LLVMOpcode opcode = cc_opcode(access);
    if (opcode == LLVMCall)
        print_copy(printer, places, access);
    else if (opcode == LLVMLoad)
        move(printer, places[0], access, false);
    else if (opcode == LLVMStore)
        move(printer, places[0], LLVMGetOperand(access, 0), true);
    else
        print_atomic(printer, places[0], access);
}

/* Where the dialect has no generic pointers, prints the access once for each space. */
static void dispatch(cc_printer *printer, cc_value access, place *places, unsigned left) {
    if (!left) {
        print_in_spaces(printer, access, places);
        return;
    }
    const place given = places[left - 1];
    if (given.space != CC_GENERIC || !printer->opencl) {
        dispatch(printer, access, places, left - 1);
        return;
    }
    static const cc_space spaces[] = {CC_GLOBAL, CC_LOCAL, CC_PRIVATE};
    const bool atomic = LLVMIsAAtomicRMWInst(access) || LLVMIsAAtomicCmpXchgInst(access);
    for (size_t i = 0; i < YK_COUNT(spaces); i++) {
        if (atomic && spaces[i] == CC_PRIVATE)
            continue;
        places[left - 1].space = spaces[i];
        places[left - 1].pointer = cc_format("((%schar *)yk_tagged((yk_u64)%s, %d))",
                                             cc_space_text(spaces[i]), given.pointer, CC_GLOBAL);
        cc_print(printer, "    if (yk_space_of(%s) == %d) {\n", given.pointer, spaces[i]);
        dispatch(printer, access, places, left - 1);
        cc_print(printer, "    }\n");
    }
    places[left - 1] = given;
}

/* The inliner's copies of structs state no alignment, though their places have one. */
static place end_of_copy(cc_printer *printer, cc_value call, unsigned operand) {
    cc_value pointer = LLVMGetOperand(call, operand);
    unsigned known = WIDEST_ACCESS;
    cc_value base = base_of(pointer, &known);
    unsigned of_base =
        LLVMIsAAllocaInst(base) || LLVMIsAGlobalVariable(base) ? LLVMGetAlignment(base) : 1;
    const cc_kernel *kernel = printer->kernel;
    for (unsigned i = 0; i < LLVMCountParams(kernel->function); i++) {
        if (base == LLVMGetParam(kernel->function, i) && cc_space_of(base) == CC_PRIVATE)
            of_base = kernel->signature.parameters[i].alignment;
    }
    return (place){cc_text_of(printer, pointer), cc_space_of(pointer),
                   YK_MAX(cc_argument_alignment(call, operand), YK_MIN(known, of_base)),
                   cc_is_volatile_copy(call)};
}

bool cc_print_access(cc_printer *printer, cc_value instruction) {
    const LLVMOpcode opcode = cc_opcode(instruction);
    place places[2] = {0};
    unsigned count = 1;
    if (cc_starts(cc_callee(instruction), "llvm.mem")) {
        count += !cc_starts(cc_callee(instruction), "llvm.memset");
        for (unsigned i = 0; i < count; i++)
            places[i] = end_of_copy(printer, instruction, i);
    } else if (opcode == LLVMLoad || opcode == LLVMStore || opcode == LLVMAtomicRMW ||
               opcode == LLVMAtomicCmpXchg) {
        cc_value pointer = LLVMGetOperand(instruction, opcode == LLVMStore);
        const bool plain = opcode == LLVMLoad || opcode == LLVMStore;
        places[0] = (place){
            cc_text_of(printer, pointer), cc_space_of(pointer), LLVMGetAlignment(instruction),
            plain && (LLVMGetVolatile(instruction) || LLVMGetOrdering(instruction))};
    } else {
        return false;
    }
    dispatch(printer, instruction, places, count);
    return true;
}
