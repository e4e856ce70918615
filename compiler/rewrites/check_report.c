/* Sites, and the code that turns one into the fault that the library reads. */
#include "compiler/builtins/expand.h"
#include "compiler/rewrites/checking.h"

#include <llvm-c/DebugInfo.h>

enum { MOST_FILES = 256 };

/* The end of a text, which tells the most of a path. */
static void copy_end(char *to, size_t room, const char *text) {
    const size_t length = strlen(text);
    snprintf(to, room, "%s", length < room ? text : text + length - room + 1);
}

static size_t file_number(cc_checking *checks, const char *name) {
    if (!checks->files.count)
        CC_PUSH(checks->files, "");
    for (size_t i = checks->files.count; i-- > 0;) {
        if (strcmp(checks->files.items[i], name) == 0)
            return i;
    }
    if (checks->files.count == MOST_FILES)
        return 0;
    CC_PUSH(checks->files, name);
    return checks->files.count - 1;
}

uint64_t cc_site_of(cc_checking *checks, cc_value instruction, yk_fault_kind kind) {
    cc_value located = cc_located_near(instruction);
    unsigned length = 0;
    const char *name = located ? LLVMGetDebugLocFilename(located, &length) : "";
    const uint64_t line = located ? LLVMGetDebugLocLine(located) : 0;
    return (uint64_t)kind << CC_SITE_KIND |
           file_number(checks, cc_format("%.*s", (int)length, name)) << CC_SITE_FILE |
           YK_MIN(line, yk_all_ones(CC_SITE_SIZE - CC_SITE_LINE)) << CC_SITE_LINE;
}

uint64_t cc_site_object(cc_checking *checks, const cc_origin *origin) {
    yk_fault_object object = {.parameter = origin->parameter < 0 ? YK_NO_PARAMETER
                                                                 : (uint32_t)origin->parameter,
                              .space = cc_space_of(origin->value) == CC_PRIVATE ? YK_IN_PRIVATE
                                       : cc_space_of(origin->value) == CC_LOCAL ? YK_IN_LOCAL
                                                                                : YK_IN_CONSTANT,
                              .size = origin->size};
    /* Clang names a kernel's variable KERNEL.NAME. */
    const char *name = LLVMIsAGlobalVariable(origin->value) ? cc_name(origin->value) : "";
    copy_end(object.name, sizeof object.name, strrchr(name, '.') ? strrchr(name, '.') + 1 : name);
    for (size_t i = 1; i < checks->objects.count; i++) {
        if (memcmp(&checks->objects.items[i], &object, sizeof object) == 0)
            return i << CC_SITE_OBJECT;
    }
    if (checks->objects.count > yk_all_ones(CC_SITE_LINE - CC_SITE_OBJECT))
        cc_fail(YOKE_ERROR_UNSUPPORTED, "it has too many arrays to be checked");
    CC_PUSH(checks->objects, object);
    return (checks->objects.count - 1) << CC_SITE_OBJECT;
}

static cc_value table_of(const cc_checking *checks, const char *name, const void *bytes,
                         size_t size) {
    cc_value table = LLVMGetNamedGlobal(checks->kernel->module, name);
    if (table)
        return table;
    cc_value *words = CC_NEW(cc_value, size / 4);
    for (size_t i = 0; i < size / 4; i++) {
        uint32_t word = 0;
        memcpy(&word, (const char *)bytes + 4 * i, 4);
        words[i] = cc_integer(32, word);
    }
    cc_value contents = LLVMConstArray(cc_integer_type(32), words, (unsigned)(size / 4));
    table = LLVMAddGlobalInAddressSpace(checks->kernel->module, LLVMTypeOf(contents), name,
                                        CC_CONSTANT);
    LLVMSetInitializer(table, contents);
    LLVMSetGlobalConstant(table, true);
    LLVMSetLinkage(table, LLVMInternalLinkage);
    LLVMSetAlignment(table, 4);
    return table;
}

static cc_value table_of_files(const cc_checking *checks) {
    const size_t count = YK_MAX(checks->files.count, 1);
    char *names = CC_NEW(char, count *YK_FAULT_FILE);
    for (size_t i = 0; i < checks->files.count; i++)
        copy_end(names + i * YK_FAULT_FILE, YK_FAULT_FILE, checks->files.items[i]);
    return table_of(checks, "yoke.files", names, count * YK_FAULT_FILE);
}

static cc_value bits_of(LLVMBuilderRef builder, cc_value site, unsigned first, unsigned end) {
    return LLVMBuildAnd(builder, LLVMBuildLShr(builder, site, cc_integer(64, first), ""),
                        cc_integer(64, yk_all_ones(end - first)), "");
}

static cc_value narrow(LLVMBuilderRef builder, cc_value word) {
    return LLVMBuildTrunc(builder, word, cc_integer_type(32), "");
}

/* Word by word in a loop, so that this rare code asks for few registers. */
static void copy_row(const cc_checking *checks, LLVMBuilderRef builder, cc_value to, cc_value table,
                     cc_value row, size_t size) {
    cc_value from =
        cc_bytes_after(builder, table, LLVMBuildMul(builder, row, cc_integer(64, size), ""));
    cc_block blocks[] = {LLVMGetInsertBlock(builder), cc_new_block(checks)};
    cc_block after = cc_new_block(checks);
    LLVMBuildBr(builder, blocks[1]);
    cc_value at = LLVMBuildPhi(cc_at_end(blocks[1]), cc_integer_type(64), "");
    cc_value word =
        LLVMBuildLoad2(builder, cc_integer_type(32), cc_bytes_after(builder, from, at), "");
    LLVMSetVolatile(LLVMBuildStore(builder, word, cc_bytes_after(builder, to, at)), true);
    cc_value places[] = {cc_integer(64, 0), LLVMBuildAdd(builder, at, cc_integer(64, 4), "")};
    LLVMAddIncoming(at, places, blocks, 2);
    LLVMBuildCondBr(builder,
                    LLVMBuildICmp(builder, LLVMIntULT, places[1], cc_integer(64, size), ""),
                    blocks[1], after);
    cc_at_end(after);
}

#define FIELD(name) cc_bytes_after(builder, checks->fault, cc_integer(64, offsetof(yk_fault, name)))

static void fill_fault(const cc_checking *checks, LLVMBuilderRef builder, cc_value site,
                       cc_value offset) {
    cc_value line = narrow(builder, bits_of(builder, site, CC_SITE_LINE, CC_SITE_SIZE));
    LLVMBuildStore(builder, line, FIELD(line));
    LLVMBuildStore(builder, offset, FIELD(offset));
    cc_value size = bits_of(builder, site, CC_SITE_SIZE, 64);
    LLVMBuildStore(builder, size, FIELD(size));
    for (unsigned d = 0; d < 3; d++) {
        cc_value id = cc_ask_along(builder, CC_GLOBAL_ID, d);
        LLVMBuildStore(builder, id, cc_bytes_after(builder, FIELD(item), cc_integer(64, 8 * d)));
    }
    cc_value objects = table_of(checks, "yoke.objects", checks->objects.items,
                                checks->objects.count * sizeof(yk_fault_object));
    cc_value row = bits_of(builder, site, CC_SITE_OBJECT, CC_SITE_LINE);
    copy_row(checks, builder, FIELD(object), objects, row, sizeof(yk_fault_object));
    row = bits_of(builder, site, CC_SITE_FILE, CC_SITE_OBJECT);
    copy_row(checks, builder, FIELD(file), table_of_files(checks), row, YK_FAULT_FILE);
}

void cc_report(const cc_checking *checks, LLVMBuilderRef builder, cc_value site, cc_value offset) {
    cc_block claim = cc_new_block(checks), fill = cc_new_block(checks), done = cc_new_block(checks);
    LLVMBuildCondBr(builder, LLVMBuildIsNotNull(builder, site, ""), claim, done);
    cc_at_end(claim);
    cc_value kind = narrow(builder, bits_of(builder, site, CC_SITE_KIND, CC_SITE_FILE));
    cc_value exchange =
        LLVMBuildAtomicCmpXchg(builder, checks->fault, cc_integer(32, YK_FAULT_NONE), kind,
                               LLVMAtomicOrderingMonotonic, LLVMAtomicOrderingMonotonic, false);
    LLVMBuildCondBr(builder, LLVMBuildExtractValue(builder, exchange, 1, ""), fill, done);
    fill_fault(checks, cc_at_end(fill), site, offset);
    LLVMBuildBr(builder, done);
    cc_at_end(done);
}
