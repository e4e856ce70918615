/* Checking that all items of a group reach the same barriers.
 *
 * A real barrier that only some items reach may hang. So every barrier, and the kernel's end,
 * become a jump to one meeting, which all items reach. There they compare where they came from. If
 * that is the same, they go on from there; if not, the whole group returns.
 *
 * The kernel is then one loop that has a single way in and ends with the meeting. Compilers that
 * turn barriers into loops over items, such as PoCL's, take no other shape. */
#include "compiler/builtins/expand.h"
#include "compiler/rewrites/checking.h"

typedef struct meeting {
    cc_checking *checks;
    cc_value stop;    /* Private: the number of the barrier, from 1; 0 for the end. */
    cc_value site;    /* Private: that barrier's. */
    cc_value first;   /* Local: the stop and then the site of the group's first item. */
    cc_value differs; /* Local. */
} meeting;

static cc_value local_words(const cc_checking *checks, const char *name, unsigned count) {
    cc_type type = LLVMArrayType(cc_integer_type(64), count);
    cc_value variable = LLVMAddGlobalInAddressSpace(checks->kernel->module, type, name, CC_LOCAL);
    LLVMSetInitializer(variable, LLVMGetUndef(type));
    LLVMSetLinkage(variable, LLVMInternalLinkage);
    LLVMSetAlignment(variable, 8);
    return variable;
}

/* Leaves the builder in a block that runs if the condition holds. Returns the block after it. */
static cc_block begin_if(const meeting *at, LLVMBuilderRef builder, cc_value condition) {
    cc_block then = cc_new_block(at->checks), after = cc_new_block(at->checks);
    LLVMBuildCondBr(builder, condition, then, after);
    cc_at_end(then);
    return after;
}

static void end_if(LLVMBuilderRef builder, cc_block after) {
    LLVMBuildBr(builder, after);
    cc_at_end(after);
}

static void wait_for_all(LLVMBuilderRef builder) {
    cc_synchronise(builder, CC_BARRIER, cc_integer(32, CC_BOTH_FENCES));
}

/* Returns where all items go on from. An item with a fault has told of it already, and ends here.
 */
static cc_value compare_stops(const meeting *at, LLVMBuilderRef builder) {
    cc_value zero = cc_integer(64, 0);
    cc_value faulty = LLVMBuildIsNotNull(builder, cc_read_word(builder, at->checks->site), "");
    cc_value stop = LLVMBuildSelect(builder, faulty, zero, cc_read_word(builder, at->stop), "");
    cc_value site = cc_read_word(builder, at->site);
    cc_value first_site = cc_bytes_after(builder, at->first, cc_integer(64, 8));
    cc_block after =
        begin_if(at, builder, LLVMBuildIsNull(builder, cc_linear_local_id(builder), ""));
    LLVMBuildStore(builder, stop, at->first);
    LLVMBuildStore(builder, site, first_site);
    end_if(builder, after);
    wait_for_all(builder);
    after = begin_if(at, builder,
                     LLVMBuildICmp(builder, LLVMIntNE, stop, cc_read_word(builder, at->first), ""));
    LLVMBuildStore(builder, cc_integer(64, 1), at->differs);
    cc_value reaches = LLVMBuildIsNotNull(builder, stop, "");
    site = LLVMBuildSelect(builder, reaches, site, cc_read_word(builder, first_site), "");
    cc_report(at->checks, builder, site, LLVMBuildZExt(builder, reaches, cc_integer_type(64), ""));
    end_if(builder, after);
    wait_for_all(builder);
    cc_value agree = LLVMBuildIsNull(builder, cc_read_word(builder, at->differs), "");
    return LLVMBuildSelect(builder, agree, stop, zero, "");
}

/* The first item clears the flag. The first meeting's barrier comes before any other use of it.
 * The kernel then goes to `round`. Returns the block to which it went before. */
static cc_block prepare(meeting *at, cc_block round) {
    cc_value jump = LLVMGetBasicBlockTerminator(at->checks->start);
    cc_block body = LLVMGetSuccessor(jump, 0);
    LLVMInstructionEraseFromParent(jump);
    LLVMBuilderRef builder = cc_at_end(at->checks->start);
    at->stop = LLVMBuildAlloca(builder, cc_integer_type(64), "");
    at->site = LLVMBuildAlloca(builder, cc_integer_type(64), "");
    at->first = local_words(at->checks, "yoke.first", 2);
    at->differs = local_words(at->checks, "yoke.differs", 1);
    LLVMBuildStore(builder, cc_integer(64, 0), at->stop);
    LLVMBuildStore(builder, cc_integer(64, 0), at->site);
    cc_block after =
        begin_if(at, builder, LLVMBuildIsNull(builder, cc_linear_local_id(builder), ""));
    LLVMBuildStore(builder, cc_integer(64, 0), at->differs);
    end_if(builder, after);
    LLVMBuildBr(builder, round);
    return body;
}

/* The barrier is the first instruction of its block, and the block's only way in is `jump`. */
static void go_by_meeting(const meeting *at, cc_value barrier, cc_value jump, cc_value number) {
    LLVMBuilderRef builder = cc_before(jump);
    LLVMBuildStore(builder, number, at->stop);
    LLVMBuildStore(builder, cc_integer(64, cc_site_of(at->checks, barrier, YK_FAULT_BARRIER)),
                   at->site);
    LLVMSetSuccessor(jump, 0, at->checks->leave);
    LLVMInstructionEraseFromParent(barrier);
}

void cc_check_barriers(cc_checking *checks, const cc_values *barriers, LLVMBuilderRef builder) {
    meeting at = {.checks = checks};
    cc_block place = LLVMGetInsertBlock(builder);
    cc_value end = LLVMBuildRetVoid(builder);
    cc_value *jumps = CC_NEW(cc_value, barriers->count);
    for (size_t i = 0; i < barriers->count; i++)
        jumps[i] = LLVMGetBasicBlockTerminator(cc_split_before(barriers->items[i]));
    /* Values that live across a barrier wait in variables while the flow changes. */
    cc_run_passes(checks->kernel->module, "function(reg2mem)", NULL);
    cc_block round = cc_new_block(checks), finish = cc_new_block(checks);
    cc_block body = prepare(&at, round);
    LLVMInstructionEraseFromParent(end);
    cc_value stop = compare_stops(&at, cc_at_end(place));
    LLVMBuildStore(builder, stop, at.stop);
    LLVMBuildCondBr(builder, LLVMBuildIsNull(builder, stop, ""), finish, round);
    LLVMBuildRetVoid(cc_at_end(finish));
    stop = cc_read_word(cc_at_end(round), at.stop);
    LLVMBuildStore(builder, cc_integer(64, 0), at.stop);
    cc_value resume =
        LLVMBuildSwitch(builder, LLVMBuildTrunc(builder, stop, cc_integer_type(32), ""), body,
                        (unsigned)barriers->count);
    for (size_t i = 0; i < barriers->count; i++) {
        LLVMAddCase(resume, cc_integer(32, i + 1), LLVMGetInstructionParent(barriers->items[i]));
        go_by_meeting(&at, barriers->items[i], jumps[i], cc_integer(64, i + 1));
    }
}
