#include "compiler/host/entry.h"

#include "backends/host/entry.h"

#include <llvm-c/DebugInfo.h>
#include <stddef.h>

enum { ARGUMENTS, BOX, LOCAL, FRAMES, ENTRY_PARAMETER_COUNT };

typedef struct entry_builder {
    const cc_gang *gang;
    cc_value function;
    LLVMBuilderRef builder;
    cc_value *arguments; /* Of the gang's function. */
    cc_value span[3];
    bool runs_group;
    cc_value next_region; /* A variable. */
} entry_builder;

static uint64_t frame_bytes(const cc_gang *gang) {
    return cc_round_up(gang->frame_bytes, gang->frame_alignment);
}

static uint64_t local_bytes(const cc_gang *gang) {
    return cc_round_up(gang->local_bytes, YK_HOST_MEMORY_ALIGNMENT);
}

static void load_arguments(const entry_builder *entry, const cc_kernel *kernel) {
    LLVMBuilderRef builder = entry->builder;
    uint64_t offset = 0;
    for (unsigned i = 0; i < LLVMCountParams(kernel->function); i++) {
        cc_type type = LLVMTypeOf(LLVMGetParam(kernel->function, i));
        const yk_parameter *parameter = &kernel->signature.parameters[i];
        cc_value value = cc_byte_offset(builder, LLVMGetParam(entry->function, ARGUMENTS),
                                        cc_integer(64, offset));
        if (parameter->kind == YK_PARAMETER_LOCAL) {
            value = cc_load(builder, cc_integer_type(64), value, YK_HOST_ARGUMENT_ALIGNMENT);
            value = LLVMBuildAdd(builder, value, cc_integer(64, local_bytes(entry->gang)), "");
            value = cc_byte_offset(builder, LLVMGetParam(entry->function, LOCAL), value);
            value = LLVMBuildAddrSpaceCast(builder, value, type, "");
        } else if (!cc_by_value_type(kernel->function, i)) {
            value = cc_load(builder, type, value, YK_HOST_ARGUMENT_ALIGNMENT);
        }
        entry->arguments[CC_GANG_PARAMETER_COUNT + i] = value;
        offset += parameter->kind == YK_PARAMETER_VALUE ? parameter->size : sizeof(uint64_t);
        offset = cc_round_up(offset, YK_HOST_ARGUMENT_ALIGNMENT);
    }
}

static cc_value call_gang(const entry_builder *entry) {
    cc_value function = entry->gang->function;
    return LLVMBuildCall2(entry->builder, LLVMGlobalGetValueType(function), function,
                          entry->arguments, LLVMCountParams(function), "");
}

/* Gangs that may have parted each remember their next region. The group goes on with the highest,
 * which is 0 when all have finished. */
static void run_gang_if_due(const entry_builder *entry, unsigned region) {
    LLVMBuilderRef builder = entry->builder;
    cc_type word = cc_integer_type(32);
    cc_value state = cc_byte_offset(builder, entry->arguments[CC_GANG_FRAME],
                                    cc_integer(64, entry->gang->state_offset));
    cc_block due = cc_new_block(entry->function);
    cc_block done = cc_new_block(entry->function);
    cc_value now = region ? LLVMBuildLoad2(builder, word, state, "") : cc_integer(32, 0);
    LLVMBuildCondBr(builder, LLVMBuildICmp(builder, LLVMIntEQ, now, cc_integer(32, region), ""),
                    due, done);
    LLVMPositionBuilderAtEnd(builder, due);
    LLVMBuildStore(builder, call_gang(entry), state);
    LLVMBuildBr(builder, done);
    LLVMPositionBuilderAtEnd(builder, done);
    cc_value both[] = {LLVMBuildLoad2(builder, word, state, ""),
                       cc_read_variable(builder, entry->next_region)};
    LLVMBuildStore(builder, cc_call_intrinsic(builder, "llvm.umax", both, 2), entry->next_region);
}

typedef struct counter {
    cc_value variable;
    cc_block loop;
} counter;

static counter open_loop(const entry_builder *entry) {
    const counter made = {cc_new_variable(entry->function, cc_integer_type(64)),
                          cc_new_block(entry->function)};
    LLVMBuildStore(entry->builder, cc_integer(64, 0), made.variable);
    LLVMBuildBr(entry->builder, made.loop);
    LLVMPositionBuilderAtEnd(entry->builder, made.loop);
    return made;
}

static cc_value count_up(LLVMBuilderRef builder, cc_value variable, unsigned step) {
    cc_value next =
        LLVMBuildNUWAdd(builder, cc_read_variable(builder, variable), cc_integer(64, step), "");
    LLVMBuildStore(builder, next, variable);
    return next;
}

static void close_loop(const entry_builder *entry, counter loop, unsigned step, cc_value end) {
    cc_block after = cc_new_block(entry->function);
    cc_value next = count_up(entry->builder, loop.variable, step);
    LLVMBuildCondBr(entry->builder, LLVMBuildICmp(entry->builder, LLVMIntULT, next, end, ""),
                    loop.loop, after);
    LLVMPositionBuilderAtEnd(entry->builder, after);
}

/* This lets LLVM see that an int that holds a local id does not wrap. */
static void assume_in_group(LLVMBuilderRef builder, cc_value place) {
    cc_value inside =
        LLVMBuildICmp(builder, LLVMIntULT, place, cc_integer(64, YK_HOST_MAX_GROUP_SIZE), "");
    cc_call_intrinsic(builder, "llvm.assume", &inside, 1);
}

static void run_region(const entry_builder *entry, unsigned region) {
    const cc_gang *gang = entry->gang;
    LLVMBuilderRef builder = entry->builder;
    cc_value *arguments = entry->arguments;
    cc_value number = cc_new_variable(entry->function, cc_integer_type(64));
    LLVMBuildStore(builder, cc_integer(64, 0), number);
    LLVMBuildStore(builder, cc_integer(32, 0), entry->next_region);
    counter loops[3];
    for (int d = 2; d >= 0; d--) {
        loops[d] = open_loop(entry);
        arguments[CC_GANG_X + d] = cc_read_variable(builder, loops[d].variable);
        if (entry->runs_group)
            assume_in_group(builder, arguments[CC_GANG_X + d]);
    }
    arguments[CC_GANG_NUMBER] = cc_read_variable(builder, number);
    cc_value apart = cc_integer(64, gang->region_count > 1 ? frame_bytes(gang) : 0);
    cc_value first =
        cc_byte_offset(builder, arguments[CC_GANG_SPARE], cc_integer(64, YK_HOST_SPARE_BYTES));
    arguments[CC_GANG_FRAME] =
        cc_byte_offset(builder, first, LLVMBuildMul(builder, arguments[CC_GANG_NUMBER], apart, ""));
    arguments[CC_GANG_REGION] = cc_integer(32, region);
    if (gang->in_step)
        LLVMBuildStore(builder, call_gang(entry), entry->next_region);
    else
        run_gang_if_due(entry, region);
    count_up(builder, number, 1);
    for (int d = 0; d < 3; d++)
        close_loop(entry, loops[d], d ? 1 : gang->width, entry->span[d]);
    LLVMBuildMemCpy(builder, arguments[CC_GANG_KEPT_BEFORE], 1, arguments[CC_GANG_KEPT_AFTER], 1,
                    cc_integer(64, gang->kept_bytes));
}

/* A region's successors are the results that the gang's function can give from its start. */
static void add_successors(const cc_gang *gang, unsigned region, cc_value choice,
                           const cc_block *starts) {
    cc_value dispatch = LLVMGetBasicBlockTerminator(LLVMGetEntryBasicBlock(gang->function));
    cc_blocks pending = {0};
    cc_map seen = {0};
    CC_PUSH(pending, LLVMGetSuccessor(dispatch, region));
    while (pending.count) {
        cc_block block = pending.items[--pending.count];
        if (cc_map_get(&seen, block))
            continue;
        cc_map_put(&seen, block, block);
        cc_value last = LLVMGetBasicBlockTerminator(block);
        cc_value result = cc_opcode(last) == LLVMRet ? LLVMGetOperand(last, 0) : NULL;
        if (result && LLVMIsAConstantInt(result) && !LLVMIsNull(result))
            LLVMAddCase(choice, result, starts[LLVMConstIntGetZExtValue(result)]);
        for (unsigned i = 0; i < LLVMGetNumSuccessors(last); i++)
            CC_PUSH(pending, LLVMGetSuccessor(last, i));
    }
    cc_map_clear(&seen);
}

static void run_regions(const entry_builder *entry) {
    const cc_gang *gang = entry->gang;
    LLVMBuilderRef builder = entry->builder;
    cc_block *starts = CC_NEW(cc_block, gang->region_count);
    for (unsigned i = 0; i < gang->region_count; i++)
        starts[i] = cc_new_block(entry->function);
    cc_block end = cc_new_block(entry->function);
    cc_block any = cc_new_block(entry->function);
    LLVMBuildBr(builder, starts[0]);
    for (unsigned i = 0; i < gang->region_count; i++) {
        LLVMPositionBuilderAtEnd(builder, starts[i]);
        run_region(entry, i);
        cc_value choice = LLVMBuildSwitch(builder, cc_read_variable(builder, entry->next_region),
                                          gang->in_step ? end : any, 1);
        if (gang->in_step && gang->region_count > 1)
            add_successors(gang, i, choice, starts);
    }
    LLVMPositionBuilderAtEnd(builder, any);
    cc_value choice =
        LLVMBuildSwitch(builder, cc_read_variable(builder, entry->next_region), end, 1);
    for (unsigned i = 1; i < gang->region_count; i++)
        LLVMAddCase(choice, cc_integer(32, i), starts[i]);
    LLVMPositionBuilderAtEnd(builder, end);
    LLVMBuildRetVoid(builder);
}

/* To a debugger, the kernel is a function that was inlined into the entry, at its own first line.
 */
static LLVMMetadataRef describe(cc_value function, const cc_kernel *kernel) {
    LLVMMetadataRef original = LLVMGetSubprogram(kernel->function);
    if (!original)
        return NULL;
    LLVMDIBuilderRef debug = LLVMCreateDIBuilder(kernel->module);
    LLVMMetadataRef file = LLVMDIScopeGetFile(original);
    const unsigned line = LLVMDISubprogramGetLine(original);
    LLVMDIBuilderCreateCompileUnit(debug, LLVMDWARFSourceLanguageC99, file, "yoke-cc",
                                   strlen("yoke-cc"), true, "", 0, 0, "", 0, LLVMDWARFEmissionFull,
                                   0, false, false, "", 0, "", 0);
    const char *name = cc_name(function);
    LLVMMetadataRef type = LLVMDIBuilderCreateSubroutineType(debug, file, NULL, 0, LLVMDIFlagZero);
    LLVMMetadataRef scope =
        LLVMDIBuilderCreateFunction(debug, file, name, strlen(name), "", 0, file, line, type, true,
                                    true, line, LLVMDIFlagZero, true);
    LLVMSetSubprogram(function, scope);
    LLVMDIBuilderFinalize(debug);
    return LLVMDIBuilderCreateDebugLocation(cc_context(), line, 0, scope, NULL);
}

static cc_value declare_entry(const cc_kernel *kernel, const cc_gang *gang) {
    cc_type pointer = cc_pointer_type(CC_PRIVATE);
    cc_type parameters[ENTRY_PARAMETER_COUNT] = {pointer, pointer, pointer, pointer};
    const char *name = cc_format("%s_x%u%s", kernel->signature.name, gang->width,
                                 gang->crosses_rows ? "_any" : "");
    cc_value function =
        LLVMAddFunction(kernel->module, name,
                        LLVMFunctionType(cc_void_type(), parameters, ENTRY_PARAMETER_COUNT, false));
    LLVMSetLinkage(function, LLVMInternalLinkage);
    cc_add_attribute(function, LLVMAttributeFunctionIndex, "nounwind", 0);
    cc_add_attribute(function, LLVMAttributeFunctionIndex, "uwtable", 2);
    for (unsigned i = 0; i < ENTRY_PARAMETER_COUNT; i++)
        cc_add_attribute(function, i + 1, "noalias", 0);
    cc_add_attribute(function, BOX + 1, "dereferenceable", sizeof(yk_host_box));
    cc_add_attribute(function, BOX + 1, "align", sizeof(uint64_t));
    return function;
}

static cc_value add_entry(const cc_kernel *kernel, const cc_gang *gang) {
    entry_builder entry = {.gang = gang,
                           .runs_group = kernel->signature.nd_range,
                           .function = declare_entry(kernel, gang),
                           .arguments = CC_NEW(cc_value, LLVMCountParams(gang->function))};
    entry.builder = cc_at_end(cc_new_block(entry.function));
    LLVMSetCurrentDebugLocation2(entry.builder, describe(entry.function, kernel));
    entry.next_region = cc_new_variable(entry.function, cc_integer_type(32));
    cc_type kept = LLVMArrayType(cc_integer_type(8), (unsigned)gang->kept_bytes);
    entry.arguments[CC_GANG_BOX] = LLVMGetParam(entry.function, BOX);
    entry.arguments[CC_GANG_LOCAL] = LLVMGetParam(entry.function, LOCAL);
    entry.arguments[CC_GANG_SPARE] = LLVMGetParam(entry.function, FRAMES);
    entry.arguments[CC_GANG_KEPT_BEFORE] = cc_new_variable(entry.function, kept);
    entry.arguments[CC_GANG_KEPT_AFTER] = cc_new_variable(entry.function, kept);
    for (unsigned d = 0; d < 3; d++)
        entry.span[d] = cc_read_box(entry.builder, entry.arguments[CC_GANG_BOX],
                                    offsetof(yk_host_box, span) + d * sizeof(uint64_t));
    load_arguments(&entry, kernel);
    run_regions(&entry);
    cc_add_attribute(gang->function, LLVMAttributeFunctionIndex, "alwaysinline", 0);
    return entry.function;
}

void cc_add_entries(const cc_kernel *kernel, const cc_gang *gangs, size_t count) {
    bool has_barriers = false;
    for (size_t i = 0; i < count; i++)
        has_barriers |= gangs[i].region_count > 1;
    const uint64_t head[] = {local_bytes(gangs),
                             gangs->local_bytes,
                             gangs->private_bytes,
                             has_barriers,
                             LLVMGetNamedFunction(kernel->module, "printf") != NULL,
                             count};
    _Static_assert(sizeof head == offsetof(yk_host_code, versions), "the fields must agree");
    cc_values fields = {0};
    for (size_t i = 0; i < YK_COUNT(head); i++)
        CC_PUSH(fields, cc_integer(64, head[i]));
    for (size_t i = 0; i < count; i++) {
        cc_value entry = add_entry(kernel, &gangs[i]);
        CC_PUSH(fields, entry);
        CC_PUSH(fields, cc_integer(64, gangs[i].width));
        CC_PUSH(fields, cc_integer(64, frame_bytes(&gangs[i])));
    }
    cc_value code =
        LLVMConstStructInContext(cc_context(), fields.items, (unsigned)fields.count, false);
    cc_value table = LLVMAddGlobal(kernel->module, LLVMTypeOf(code), YK_HOST_CODE_SYMBOL);
    LLVMSetInitializer(table, code);
    LLVMSetGlobalConstant(table, true);
}
