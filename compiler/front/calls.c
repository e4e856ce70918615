/* Whether a kernel and all that it calls can become one function. */
#include "compiler/front/front.h"

enum { MOST_INSTRUCTIONS = 4 << 20, DEEPEST_CALLS = 1024 };

typedef struct verdict {
    bool open;
    size_t instructions; /* After inlining. */
    char *refusal;
} verdict;

static const verdict *judge(cc_value function, cc_map *memo, size_t depth);

static void add_call(verdict *caller, cc_value call, cc_map *memo, size_t depth) {
    cc_value callee = LLVMGetCalledValue(call);
    if (!LLVMIsAFunction(callee) || LLVMIsDeclaration(callee))
        return;
    const verdict *inner = judge(callee, memo, depth + 1);
    const char *place = inner->open ? cc_place(call) : NULL;
    if (inner->open)
        caller->refusal = cc_format("%s: the call of %s is recursive, which OpenCL C forbids",
                                    place ? place : "?", cc_name(callee));
    else
        caller->refusal = inner->refusal;
    caller->instructions += inner->instructions;
}

static const verdict *judge(cc_value function, cc_map *memo, size_t depth) {
    verdict *own = cc_map_get(memo, function);
    if (own)
        return own;
    own = CC_NEW(verdict, 1);
    cc_map_put(memo, function, own);
    if (depth > DEEPEST_CALLS)
        own->refusal = cc_format("its calls nest more than %d deep", DEEPEST_CALLS);
    own->open = true;
    const cc_values all = cc_instructions(function);
    own->instructions = all.count;
    for (size_t i = 0; i < all.count && !own->refusal; i++) {
        if (cc_opcode(all.items[i]) == LLVMCall)
            add_call(own, all.items[i], memo, depth);
        if (own->instructions > MOST_INSTRUCTIONS)
            own->refusal = cc_format("with its calls inlined it has more than %d instructions",
                                     MOST_INSTRUCTIONS);
    }
    own->open = false;
    return own;
}

char *cc_judge_calls(cc_value function, cc_map *memo) {
    return judge(function, memo, 0)->refusal;
}
