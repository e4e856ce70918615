/* A family is a run of loads, or of stores, in one block, of one type, at known distances, and with
 * nothing between them that could tell if they moved. Its loads may move up, and its stores down.
 */
#include "compiler/normal/order.h"
#include "compiler/rewrites/linear.h"
#include "compiler/rewrites/steps.h"

#include <stdlib.h>

enum { MOST_OPEN_FAMILIES = 128, MOST_PASSED = 4096 };

typedef struct member {
    cc_value access;
    int64_t offset;
    uint64_t size;
    size_t position;
} member;

typedef struct family {
    const cc_linear *address;
    cc_type type;
    bool stores;
    CC_LIST(member) members;
    CC_LIST(member)
    passed; /* Of loads: the stores at known distances that a later one would pass. */
} family;

typedef struct combiner {
    const cc_kernel *kernel;
    cc_study study;
    CC_LIST(family) open;
    cc_values dead;
} combiner;

static cc_value pointer_of(cc_value access) {
    return LLVMGetOperand(access, cc_opcode(access) == LLVMStore);
}

/* The members are in the order of their offsets, and lie in the `width` bytes from `start`. */
static void combine(combiner *work, const family *all, const member *members, size_t count,
                    int64_t start, unsigned width) {
    const member *anchor = members;
    for (const member *one = members; one < members + count; one++) {
        if ((one->position > anchor->position) == all->stores)
            anchor = one;
    }
    const uint64_t size = cc_size(all->type);
    cc_type type = LLVMVectorType(all->type, (unsigned)(width / size));
    LLVMBuilderRef builder = cc_before(anchor->access);
    cc_value back = cc_integer(64, (uint64_t)(start - anchor->offset));
    cc_value at =
        LLVMBuildGEP2(builder, cc_integer_type(8), pointer_of(anchor->access), &back, 1, "");
    cc_value whole = all->stores ? LLVMGetPoison(type) : LLVMBuildLoad2(builder, type, at, "");
    for (const member *one = members; one < members + count; one++) {
        cc_value lane = cc_integer(32, (uint64_t)(one->offset - start) / size);
        if (all->stores)
            whole =
                LLVMBuildInsertElement(builder, whole, LLVMGetOperand(one->access, 0), lane, "");
        else
            LLVMReplaceAllUsesWith(one->access, LLVMBuildExtractElement(builder, whole, lane, ""));
        CC_PUSH(work->dead, one->access);
    }
    LLVMSetAlignment(all->stores ? LLVMBuildStore(builder, whole, at) : whole, width);
}

/* On these, a lane that nobody asked for is safe to read, as it is in the same aligned word. */
static bool may_read_more(const cc_kernel *kernel) {
    return kernel->machine->dialect == YK_DIALECT_CUDA ||
           kernel->machine->dialect == YK_DIALECT_HIP;
}

static void widen(combiner *work, const family *all, const member *members, size_t count,
                  unsigned width) {
    const size_t lanes = width / cc_size(all->type);
    const size_t needed = !all->stores && may_read_more(work->kernel) ? lanes - lanes / 4 : lanes;
    for (size_t first = 0, end = 0; lanes > 1 && first < count; first = end) {
        const int64_t start = members[first].offset & -(int64_t)width;
        while (end < count && (members[end].offset & -(int64_t)width) == start)
            end++;
        if (end - first >= needed)
            combine(work, all, members + first, end - first, start, width);
        else
            widen(work, all, members + first, end - first, width / 2);
    }
}

static int by_offset(const void *first, const void *second) {
    const member *a = first;
    const member *b = second;
    if (a->offset != b->offset)
        return a->offset < b->offset ? -1 : 1;
    return a->position < b->position ? -1 : 1;
}

static void close_family(combiner *work, size_t index) {
    const family all = work->open.items[index];
    work->open.items[index] = work->open.items[--work->open.count];
    member *members = all.members.items;
    qsort(members, all.members.count, sizeof *members, by_offset);
    size_t count = 0;
    bool regular = true;
    for (size_t i = 0; i < all.members.count; i++) {
        regular &= members[i].offset % (int64_t)cc_size(all.type) == 0;
        if (count && members[count - 1].offset == members[i].offset) {
            LLVMReplaceAllUsesWith(members[i].access, members[count - 1].access);
            CC_PUSH(work->dead, members[i].access);
        } else {
            members[count++] = members[i];
        }
    }
    if (regular && !cc_is_for_host(work->kernel))
        widen(work, &all, members, count, cc_known_alignment(work->kernel, all.address));
}

static bool is_object(cc_value base) {
    return LLVMIsAArgument(base) || LLVMIsAAllocaInst(base) || LLVMIsAGlobalVariable(base);
}

static cc_space kind_of_memory(cc_value pointer) {
    return cc_space_of(pointer) == CC_CONSTANT ? CC_GLOBAL : cc_space_of(pointer);
}

static bool may_overlap(const combiner *work, cc_value a, cc_value b) {
    if (kind_of_memory(a) != kind_of_memory(b))
        return kind_of_memory(a) == CC_GENERIC || kind_of_memory(b) == CC_GENERIC;
    if (a == b || !is_object(a) || !is_object(b))
        return true;
    cc_value function = work->kernel->function;
    return LLVMIsAArgument(a) && LLVMIsAArgument(b) && !cc_is_apart(function, a) &&
           !cc_is_apart(function, b);
}

static bool meets(const member *known, size_t count, const member *added) {
    for (const member *one = known; one < known + count; one++) {
        if ((uint64_t)added->offset - (uint64_t)one->offset < one->size ||
            (uint64_t)one->offset - (uint64_t)added->offset < added->size)
            return true;
    }
    return false;
}

static bool is_kin(const family *all, const family *own) {
    return all->stores == own->stores && all->type == own->type &&
           cc_are_parallel(all->address, own->address);
}

/* Whether an open family must end before the access. One at a known distance from it need not,
 * unless their bytes meet. */
static bool stands_in_way(const combiner *work, const family *all, const family *own,
                          const member *added) {
    if (!all->stores && !own->stores)
        return is_kin(all, own) && meets(all->passed.items, all->passed.count, added);
    if (!cc_are_parallel(all->address, own->address))
        return may_overlap(work, all->address->base, own->address->base);
    return all->stores ? meets(all->members.items, all->members.count, added)
                       : all->passed.count > MOST_PASSED;
}

/* The stores may all move down to the last, and so into the way of loads that would move up. */
static void note_stores(combiner *work, const cc_linear *address, const member *stores,
                        size_t count) {
    for (family *all = work->open.items; all < work->open.items + work->open.count; all++) {
        for (size_t i = 0; i < count && !all->stores && cc_are_parallel(all->address, address); i++)
            CC_PUSH(all->passed, stores[i]);
    }
}

static void add_access(combiner *work, cc_value access, size_t position) {
    const bool stores = cc_opcode(access) == LLVMStore;
    const family own = {.address = cc_linear_of(&work->study, pointer_of(access)),
                        .type = LLVMTypeOf(stores ? LLVMGetOperand(access, 0) : access),
                        .stores = stores};
    const member added = {access, (int64_t)own.address->constant, cc_size(own.type), position};
    for (size_t i = work->open.count; i-- > 0;) {
        if (stands_in_way(work, &work->open.items[i], &own, &added))
            close_family(work, i);
    }
    if (LLVMGetTypeKind(own.type) != LLVMIntegerTypeKind && !cc_is_real(own.type)) {
        note_stores(work, own.address, &added, stores);
        return;
    }
    size_t index = 0;
    while (index < work->open.count && !is_kin(&work->open.items[index], &own))
        index++;
    if (index == MOST_OPEN_FAMILIES)
        close_family(work, --index);
    if (index == work->open.count)
        CC_PUSH(work->open, own);
    family *joined = &work->open.items[index];
    CC_PUSH(joined->members, added);
    if (stores)
        note_stores(work, own.address, joined->members.items, joined->members.count);
}

void cc_combine_accesses(cc_kernel *kernel) {
    combiner work = {.kernel = kernel, .study = {.form = &kernel->form}};
    const cc_values all = cc_in_order(kernel->function);
    /* All is studied first, since a family that closes gives its loads' uses to other values. */
    cc_study_all(&work.study, all);
    for (size_t i = 0; i < all.count; i++) {
        cc_value instruction = all.items[i];
        const LLVMOpcode opcode = cc_opcode(instruction);
        if ((opcode == LLVMLoad || opcode == LLVMStore) && !LLVMGetVolatile(instruction) &&
            !LLVMGetOrdering(instruction))
            add_access(&work, instruction, i);
        else if (cc_has_effect(instruction) || LLVMIsATerminatorInst(instruction))
            while (work.open.count)
                close_family(&work, work.open.count - 1);
    }
    cc_erase_all(work.dead);
}
