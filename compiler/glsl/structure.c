/* From blocks and edges to `if`, `for` and `break`.
 *
 * Each block is written once, after all that lead to it and inside its dominator, so work-items
 * that took different ways meet again before it. Barriers and sub-group operations need that. An
 * edge that cannot be written as nesting sets the variable `next` to its target's label, and the
 * work-item then skips what is not meant for it. Nothing returns early and nothing continues. */
#include "compiler/glsl/shader.h"
#include "compiler/ir/flow.h"

/* Deeper than this, blocks stand side by side. Drivers walk a shader by recursion. */
enum { DEEPEST = 48 };

typedef struct writer {
    glsl_shader *shader;
    cc_flow flow;
    cc_nodes *inside; /* By position: the blocks that are written with it, in order. */
    cc_nodes *after;  /* By a header's position: those that follow its loop. */
    bool *written;
    cc_map incoming; /* For each phi, the variable that edges set. */
    cc_node end;     /* Where work-items go that have returned. */
} writer;

/* The state at one place in the text. Both sets are sorted from the last block to the first. */
typedef struct scope {
    cc_nodes waiting;  /* The blocks that are still to be written here. */
    cc_nodes targets;  /* Where work-items that get here may be going. */
    cc_nodes *leaving; /* The targets of those that break out of the innermost loop. */
} scope;

static size_t index_in(const cc_nodes *set, const cc_node *node) {
    size_t index = set->count;
    while (index && set->items[index - 1]->position <= node->position)
        index--;
    return index;
}

static void add(cc_nodes *set, cc_node *node) {
    const size_t index = index_in(set, node);
    if (index < set->count && set->items[index] == node)
        return;
    CC_PUSH(*set, node);
    for (size_t i = set->count - 1; i > index; i--)
        set->items[i] = set->items[i - 1];
    set->items[index] = node;
}

static void add_all(cc_nodes *set, const cc_nodes *more) {
    for (size_t i = 0; i < more->count; i++)
        add(set, more->items[i]);
}

static void drop(cc_nodes *set, const cc_node *node) {
    const size_t index = index_in(set, node);
    if (index == set->count || set->items[index] != node)
        return;
    set->count--;
    for (size_t i = index; i < set->count; i++)
        set->items[i] = set->items[i + 1];
}

static const char *incoming(writer *out, cc_value phi) {
    const char *name = cc_map_get(&out->incoming, phi);
    if (!name) {
        name = glsl_variable(out->shader, glsl_type(LLVMTypeOf(phi)), NULL);
        cc_map_put(&out->incoming, phi, (void *)name);
    }
    return name;
}

static void set_phis(writer *out, const cc_node *from, const cc_node *to) {
    CC_EACH_INSTRUCTION (phi, to->block) {
        if (cc_opcode(phi) != LLVMPHI)
            return;
        unsigned i = 0;
        while (LLVMGetIncomingBlock(phi, i) != from->block)
            i++;
        glsl_line(out->shader, "%s = %s;", incoming(out, phi),
                  glsl_value(out->shader, LLVMGetIncomingValue(phi, i)));
    }
}

static void go_to(writer *out, cc_node *to, cc_nodes *targets) {
    glsl_line(out->shader, "next = %zuu;", to->position);
    add(targets, to);
}

static void write_waiting(writer *out, scope *here);

static bool has_one_way_in(const cc_node *node) {
    size_t count = 0;
    for (size_t i = 0; i < node->predecessors.count; i++)
        count += node->predecessors.items[i]->position < node->position;
    return count == 1;
}

/* One arm of an `if`. */
static void write_arm(writer *out, const cc_node *from, cc_node *to, scope *here) {
    set_phis(out, from, to);
    if (from->loop && !cc_loop_holds(from->loop, to)) {
        go_to(out, to, here->leaving);
        glsl_line(out->shader, "break;");
    } else if (to->position > from->position && has_one_way_in(to) &&
               out->shader->depth < DEEPEST) {
        scope inner = {.leaving = here->leaving};
        add(&inner.waiting, to);
        add(&inner.targets, to);
        write_waiting(out, &inner);
        add_all(&here->targets, &inner.targets);
    } else {
        go_to(out, to, &here->targets);
    }
}

static void write_branch(writer *out, const cc_node *node, scope *here) {
    glsl_shader *shader = out->shader;
    cc_value branch = LLVMGetBasicBlockTerminator(node->block);
    cc_node *const *successors = node->successors.items;
    if (!node->successors.count) {
        go_to(out, &out->end, &here->targets);
    } else if (cc_opcode(branch) == LLVMBr && node->successors.count == 2) {
        glsl_open(shader, cc_format("if (%s)", glsl_value(shader, LLVMGetCondition(branch))));
        write_arm(out, node, successors[0], here);
        glsl_else(shader);
        write_arm(out, node, successors[1], here);
        glsl_close(shader);
    } else { /* A switch takes its default edge, and then perhaps another instead. */
        set_phis(out, node, successors[0]);
        go_to(out, successors[0], &here->targets);
        for (unsigned i = 1; i < node->successors.count; i++) {
            glsl_open(shader, cc_format("if (%s == %s)", glsl_operand(shader, branch, 0),
                                        glsl_value(shader, cc_case_value(branch, i))));
            set_phis(out, node, successors[i]);
            go_to(out, successors[i], &here->targets);
            glsl_close(shader);
        }
    }
}

static void write_block(writer *out, const cc_node *node, scope *here) {
    CC_EACH_INSTRUCTION (instruction, node->block) {
        if (cc_opcode(instruction) == LLVMPHI)
            glsl_line(out->shader, "%s = %s;", glsl_value(out->shader, instruction),
                      incoming(out, instruction));
        else if (!LLVMIsATerminatorInst(instruction))
            glsl_instruction(out->shader, instruction);
    }
    write_branch(out, node, here);
    add_all(&here->waiting, &out->inside[node->position]);
}

static void write_loop(writer *out, const cc_node *header, scope *here) {
    cc_nodes leaving = {0};
    scope body = {.leaving = &leaving};
    out->shader->loops = true;
    glsl_open(out->shader, "for (;;)");
    write_block(out, header, &body);
    write_waiting(out, &body);
    drop(&body.targets, header);
    if (body.targets.count)
        glsl_line(out->shader, "if (next != %zuu) break;", header->position);
    glsl_close(out->shader);
    add_all(&here->targets, &leaving);
    add_all(&here->targets, &body.targets);
    add_all(&here->waiting, &out->after[header->position]);
}

static void write_waiting(writer *out, scope *here) {
    while (here->waiting.count) {
        cc_node *node = here->waiting.items[--here->waiting.count];
        void (*write)(writer *, const cc_node *, scope *) =
            node->loop == node ? write_loop : write_block;
        if (out->written[node->position])
            continue;
        out->written[node->position] = true;
        drop(&here->targets, node);
        if (!here->targets.count) {
            write(out, node, here);
            continue;
        }
        scope inner = {.leaving = here->leaving};
        glsl_open(out->shader, cc_format("if (next == %zuu)", node->position));
        write(out, node, &inner);
        if (out->shader->depth < DEEPEST)
            write_waiting(out, &inner);
        glsl_close(out->shader);
        add_all(&here->waiting, &inner.waiting);
        add_all(&here->targets, &inner.targets);
    }
}

/* A block goes with its dominator, or after the outermost loop that holds that and not itself. */
static void assign_blocks(writer *out) {
    for (size_t i = out->flow.order.count; i-- > 1;) {
        cc_node *node = out->flow.order.items[i];
        cc_nodes *owner = &out->inside[node->dominator->position];
        for (const cc_node *loop = node->dominator->loop; loop && !cc_loop_holds(loop, node);
             loop = loop->outer)
            owner = &out->after[loop->position];
        CC_PUSH(*owner, node);
    }
}

void glsl_structure(glsl_shader *shader) {
    writer out = {shader, .flow = cc_flow_of(shader->kernel->function)};
    const size_t count = out.flow.order.count;
    out.inside = CC_NEW(cc_nodes, count);
    out.after = CC_NEW(cc_nodes, count);
    out.written = CC_NEW(bool, count);
    out.end.position = count;
    assign_blocks(&out);
    scope whole = {0};
    add(&whole.waiting, out.flow.order.items[0]);
    fputs("uint next;\n", shader->variables);
    write_waiting(&out, &whole);
}
