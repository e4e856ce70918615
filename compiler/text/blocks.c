/* A kernel's variables, blocks and jumps. A phi has a second variable, which the jumps to its block
 * set, since one phi may be another's operand. */
#include "compiler/ir/flow.h"
#include "compiler/text/printer.h"

static bool is_printed(cc_value instruction) {
    return cc_opcode(instruction) != LLVMAlloca && cc_opcode(instruction) != LLVMInsertElement &&
           !LLVMIsATerminatorInst(instruction);
}

/* Whether the value is used outside the braces of its block, where the block's jumps stand too. */
static bool escapes(cc_value value, cc_block block) {
    for (LLVMUseRef use = LLVMGetFirstUse(value); use; use = LLVMGetNextUse(use)) {
        cc_value user = LLVMGetUser(use);
        if (LLVMGetInstructionParent(user) != block || cc_opcode(user) == LLVMPHI ||
            LLVMIsATerminatorInst(user) ||
            (cc_opcode(user) == LLVMInsertElement && escapes(user, block)))
            return true;
    }
    return false;
}

static void declare(cc_printer *printer, cc_value value) {
    cc_type type = LLVMTypeOf(value);
    if (cc_kind(value) == LLVMVectorTypeKind) {
        for (unsigned i = 0; i < LLVMGetVectorSize(type); i++)
            cc_print(printer, "    %s %s;\n", cc_type_text(LLVMGetElementType(type)),
                     cc_lane_text(printer, value, i));
    } else if (cc_kind(value) == LLVMStructTypeKind) {
        for (unsigned i = 0; i < LLVMCountStructElementTypes(type); i++)
            cc_print(printer, "    %s %s;\n", cc_type_text(LLVMStructGetTypeAtIndex(type, i)),
                     cc_lane_text(printer, value, i));
    } else if (cc_kind(value) != LLVMVoidTypeKind) {
        cc_print(printer, "    %s %s;\n", cc_type_text(type), cc_text_of(printer, value));
    }
}

static void declare_shared_variables(cc_printer *printer, const cc_flow *flow) {
    for (size_t i = 0; i < flow->order.count; i++) {
        cc_block block = flow->order.items[i]->block;
        CC_EACH_INSTRUCTION (instruction, block) {
            if (is_printed(instruction) && escapes(instruction, block))
                declare(printer, instruction);
            if (cc_opcode(instruction) == LLVMPHI)
                cc_print(printer, "    %s next_%s;\n", cc_type_text(LLVMTypeOf(instruction)),
                         cc_text_of(printer, instruction));
        }
    }
}

/* The `#pragma unroll` that the loop of this header had, or NULL. */
static const char *unrolling_of(const cc_node *header) {
    const unsigned kind = LLVMGetMDKindIDInContext(cc_context(), "llvm.loop", strlen("llvm.loop"));
    for (size_t i = 0; header->loop == header && i < header->predecessors.count; i++) {
        const cc_node *latch = header->predecessors.items[i];
        cc_value hints = LLVMGetMetadata(LLVMGetBasicBlockTerminator(latch->block), kind);
        for (int k = 1; hints && latch->loop == header && k < LLVMGetNumOperands(hints); k++) {
            cc_value hint = LLVMGetOperand(hints, k);
            cc_value first = hint && LLVMGetNumOperands(hint) ? LLVMGetOperand(hint, 0) : NULL;
            unsigned length = 0;
            const char *name =
                first && LLVMIsAMDString(first) ? LLVMGetMDString(first, &length) : "";
            name = cc_format("%.*s", (int)length, name);
            if (strcmp(name, "llvm.loop.unroll.count") == 0)
                return cc_format("#pragma unroll %llu",
                                 LLVMConstIntGetZExtValue(LLVMGetOperand(hint, 1)));
            if (cc_starts(name, "llvm.loop.unroll."))
                return strstr(name, "disable") ? "#pragma unroll 1" : "#pragma unroll";
        }
    }
    return NULL;
}

/* A loop with a pragma is a real one, and a jump back to its header goes to its end. */
static void print_jump(cc_printer *printer, const cc_node *from, const cc_node *to) {
    fputs("{ ", printer->out);
    for (cc_value phi = LLVMGetFirstInstruction(to->block); cc_opcode(phi) == LLVMPHI;
         phi = LLVMGetNextInstruction(phi)) {
        unsigned edge = 0;
        while (LLVMGetIncomingBlock(phi, edge) != from->block)
            edge++;
        if (!LLVMIsUndef(LLVMGetIncomingValue(phi, edge)))
            cc_print(printer, "next_%s = %s; ", cc_text_of(printer, phi),
                     cc_text_of(printer, LLVMGetIncomingValue(phi, edge)));
    }
    if (to->position <= from->position && cc_map_get(&printer->dispatched, to->block)) {
        cc_print(printer, "resume = %zu; goto dispatch; }\n", cc_number(printer, to->block));
        return;
    }
    const bool again = to->loop == to && cc_loop_holds(to, from) && unrolling_of(to);
    cc_print(printer, "goto %s%zu; }\n", again ? "again" : "block", cc_number(printer, to->block));
}

static void print_terminator(cc_printer *printer, const cc_node *node, cc_value terminator) {
    const cc_nodes next = node->successors;
    if (!next.count) {
        fputs(printer->joined_barriers.count ? "    resume = 0; goto meet;\n" : "    return;\n",
              printer->out);
        return;
    }
    if (cc_opcode(terminator) == LLVMSwitch) {
        cc_print(printer, "    switch (%s) {\n", cc_operand_text(printer, terminator, 0));
        for (unsigned i = 1; i < next.count; i++) {
            cc_print(printer, "    case %s: ", cc_text_of(printer, cc_case_value(terminator, i)));
            print_jump(printer, node, next.items[i]);
        }
        cc_print(printer, "    }\n");
    } else if (next.count == 2) {
        cc_print(printer, "    if (%s) ", cc_text_of(printer, LLVMGetCondition(terminator)));
        print_jump(printer, node, next.items[0]);
    }
    fputs("    ", printer->out);
    print_jump(printer, node, next.items[cc_opcode(terminator) == LLVMBr && next.count == 2]);
}

/* Clang sends jumps that leave the scope of a variable through a switch, with edges that are never
 * taken and that it cannot always remove. One to the kernel's end makes PoCL take barriers as
 * conditional. So the jumps stand after the braces. */
static void print_block(cc_printer *printer, const cc_node *node) {
    cc_print(printer, "  {\n");
    CC_EACH_INSTRUCTION (instruction, node->block) {
        if (!is_printed(instruction))
            continue;
        if (!escapes(instruction, node->block))
            declare(printer, instruction);
        if (cc_print_access(printer, instruction))
            continue;
        else if (printer->joined_barriers.count && cc_primitive_of(instruction) == CC_BARRIER)
            cc_print(printer, "    resume = %zu; goto meet; resume%zu:;\n",
                     cc_number(printer, instruction), cc_number(printer, instruction));
        else if (cc_opcode(instruction) == LLVMCall)
            cc_print_call(printer, instruction);
        else
            cc_print(printer, "    %s = %s;\n", cc_text_of(printer, instruction),
                     cc_expression_of(printer, instruction));
    }
    cc_print(printer, "  }\n");
    print_terminator(printer, node, LLVMGetBasicBlockTerminator(node->block));
}

static void print_opening(cc_printer *printer) {
    const cc_kernel *kernel = printer->kernel;
    if (kernel->form.starts_early)
        cc_print(printer, "    YK_START_EARLY;\n");
    cc_print(printer, "    if (false");
    for (unsigned axis = 0; axis < 3 && !kernel->signature.nd_range; axis++) {
        if (!(kernel->form.unguarded >> axis & 1))
            cc_print(printer, " | YK_OUTSIDE(%u)", axis);
    }
    cc_print(printer, ")\n        return;\n");
}

/* The kernel becomes a loop with its only barrier at the end. `resume` is volatile so that the
 * driver keeps that shape, which is one that PoCL can handle. */
static void print_resumption(cc_printer *printer, const cc_flow *flow) {
    cc_print(printer, "    volatile yk_u32 resume = ~0u;\nnext_round:\n    if (!resume)\n"
                      "        goto meet;\ndispatch:\n    switch (resume) {\n");
    for (size_t i = 0; i < flow->order.count; i++) {
        cc_block block = flow->order.items[i]->block;
        if (cc_map_get(&printer->dispatched, block))
            cc_print(printer, "    case %zu: goto block%zu;\n", cc_number(printer, block),
                     cc_number(printer, block));
    }
    for (size_t i = 0; i < printer->joined_barriers.count; i++) {
        const size_t number = cc_number(printer, printer->joined_barriers.items[i]);
        cc_print(printer, "    case %zu: goto resume%zu;\n", number, number);
    }
    cc_print(printer, "    }\n");
}

void cc_print_body(cc_printer *printer) {
    const cc_flow flow = cc_flow_of(printer->kernel->function);
    declare_shared_variables(printer, &flow);
    if (printer->joined_barriers.count)
        print_resumption(printer, &flow);
    print_opening(printer);
    for (size_t i = 0; i < flow.order.count; i++) {
        const cc_node *node = flow.order.items[i];
        if (i)
            cc_print(printer, "block%zu:;\n", cc_number(printer, node->block));
        const char *pragma = unrolling_of(node);
        if (pragma)
            cc_print(printer, "%s\n  for (;;) {\n", pragma);
        print_block(printer, node);
        for (const cc_node *loop = node->loop; loop && loop->loop_end == i + 1;
             loop = loop->outer) {
            if (unrolling_of(loop))
                cc_print(printer, "again%zu:;\n  }\n", cc_number(printer, loop->block));
        }
    }
    if (printer->joined_barriers.count)
        cc_print(printer, "meet:\n    yk_barrier(3);\n    if (resume)\n        goto next_round;\n");
}
