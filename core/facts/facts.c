#include "core/facts/facts.h"

#include "core/base/error.h"

#include <stdlib.h>
#include <string.h>

unsigned yk_operand_count(yk_operator op) {
#define YK_OPERANDS(enumerator, operands) operands,
    static const unsigned counts[] = {YK_OPERATORS(YK_OPERANDS)};
#undef YK_OPERANDS
    return counts[op];
}

/* ---- Being well formed ---- */

static bool leaf_is_sound(const yk_expression *leaf, size_t parameter_count) {
    switch (leaf->op) {
    case YK_OP_CONSTANT:
        return leaf->value <= yk_all_ones(leaf->bits);
    case YK_OP_ARGUMENT:
        return leaf->bits % 8 == 0 && YK_ARGUMENT_PARAMETER(leaf->value) < parameter_count;
    case YK_OP_UNKNOWN:
    case YK_OP_DIMENSIONS:
        return true;
    default:
        return leaf->bits == 64 && leaf->value < 3;
    }
}

static bool widths_agree(const yk_expression *all, const yk_expression *expression) {
    unsigned bits[3] = {0};
    for (unsigned i = 0; i < yk_operand_count(expression->op); i++)
        bits[i] = all[expression->operands[i]].bits;
    switch (expression->op) {
    case YK_OP_COUNTER:
        return expression->bits == 64 && bits[0] == 64;
    case YK_OP_TRUNCATE:
        return bits[0] > expression->bits;
    case YK_OP_ZERO_EXTEND:
    case YK_OP_SIGN_EXTEND:
        return bits[0] < expression->bits;
    case YK_OP_EQUAL:
    case YK_OP_LESS:
    case YK_OP_LESS_SIGNED:
        return expression->bits == 1 && bits[0] == bits[1];
    case YK_OP_SELECT:
        return bits[0] == 1 && bits[1] == expression->bits && bits[2] == expression->bits;
    default:
        return bits[0] == expression->bits && bits[1] == expression->bits;
    }
}

static bool expressions_are_sound(const yk_facts *facts, size_t parameter_count, uint64_t *depths) {
    for (size_t at = 0; at < facts->expression_count; at++) {
        const yk_expression *expression = &facts->expressions[at];
        if (expression->op >= YK_OPERATOR_COUNT || expression->bits < 1 || expression->bits > 64)
            return false;
        const unsigned count = yk_operand_count(expression->op);
        for (unsigned i = 0; i < count; i++) {
            if (expression->operands[i] >= at)
                return false;
            depths[at] = YK_MAX(depths[at], depths[expression->operands[i]] + 1);
        }
        if (depths[at] > YK_MOST_DEPTH || !(count ? widths_agree(facts->expressions, expression)
                                                  : leaf_is_sound(expression, parameter_count)))
            return false;
    }
    return true;
}

static bool has_width(const yk_facts *facts, uint32_t expression, unsigned bits) {
    return expression < facts->expression_count && facts->expressions[expression].bits == bits;
}

static bool accesses_are_sound(const yk_facts *facts, size_t parameter_count) {
    for (size_t i = 0; i < facts->access_count; i++) {
        const yk_kernel_access *access = &facts->accesses[i];
        if (access->parameter >= parameter_count || access->line >= facts->place_count ||
            !has_width(facts, access->offset, 64) || !has_width(facts, access->size, 64) ||
            !has_width(facts, access->condition, 1))
            return false;
    }
    for (size_t i = 0; i < YK_EFFECT_COUNT; i++)
        if (facts->effects[i] >= facts->place_count)
            return false;
    return true;
}

/* ---- The bits of the arguments that matter ---- */

/* The bits of an operand on which the wanted bits of the result depend. */
static uint64_t bits_needed(const yk_expression *all, const yk_expression *user, unsigned operand,
                            uint64_t wanted) {
    const yk_expression *last = &all[user->operands[yk_operand_count(user->op) - 1]];
    const bool by_constant = operand == 0 && last->op == YK_OP_CONSTANT;
    const bool by_power = by_constant && __builtin_popcountll(last->value) == 1;
    const uint64_t sign = (uint64_t)1 << (last->bits - 1);
    switch (user->op) {
    case YK_OP_TRUNCATE:
    case YK_OP_ZERO_EXTEND:
    case YK_OP_OR:
    case YK_OP_XOR:
        return wanted;
    case YK_OP_SIGN_EXTEND:
        return wanted >= sign ? wanted | sign : wanted;
    case YK_OP_ADD:
    case YK_OP_SUBTRACT:
    case YK_OP_MULTIPLY:
        return UINT64_MAX >> __builtin_clzll(wanted);
    case YK_OP_AND:
        return by_constant ? wanted & last->value : wanted;
    case YK_OP_REMAINDER:
        return by_power ? last->value - 1 : UINT64_MAX;
    case YK_OP_REMAINDER_SIGNED:
        return by_power ? (last->value - 1) | sign : UINT64_MAX;
    default:
        return UINT64_MAX;
    }
}

static yoke_status find_dependencies(yk_facts *facts, uint64_t *wanted) {
    size_t arguments = 0;
    for (size_t at = 0; at < facts->expression_count; at++)
        arguments += facts->expressions[at].op == YK_OP_ARGUMENT;
    facts->dependencies = calloc(arguments + 1, sizeof(yk_dependency));
    if (!facts->dependencies)
        return yk_out_of_memory();
    for (size_t i = 0; i < facts->access_count; i++) {
        const yk_kernel_access *access = &facts->accesses[i];
        wanted[access->offset] = wanted[access->size] = wanted[access->condition] = UINT64_MAX;
    }
    for (size_t at = facts->expression_count; at-- > 0;) {
        const yk_expression *user = &facts->expressions[at];
        const uint64_t mask = wanted[at] & yk_all_ones(user->bits);
        if (!mask)
            continue;
        for (unsigned i = 0; i < yk_operand_count(user->op); i++)
            wanted[user->operands[i]] |= bits_needed(facts->expressions, user, i, mask);
        facts->depends_on_group |= user->op >= YK_OP_LOCAL_ID && user->op <= YK_OP_GROUP_COUNT;
        if (user->op == YK_OP_ARGUMENT)
            facts->dependencies[facts->dependency_count++] =
                (yk_dependency){(uint32_t)YK_ARGUMENT_PARAMETER(user->value),
                                (uint32_t)YK_ARGUMENT_OFFSET(user->value), user->bits / 8, mask};
    }
    return YOKE_SUCCESS;
}

yoke_status yk_facts_complete(yk_facts *facts, size_t parameter_count) {
    uint64_t *scratch = calloc(facts->expression_count + 1, sizeof *scratch);
    if (!scratch)
        return yk_out_of_memory();
    yoke_status status;
    if (expressions_are_sound(facts, parameter_count, scratch) &&
        accesses_are_sound(facts, parameter_count)) {
        memset(scratch, 0, facts->expression_count * sizeof *scratch);
        status = find_dependencies(facts, scratch);
    } else {
        status = yoke_fail(YOKE_ERROR_FORMAT, "the facts of a kernel are malformed");
    }
    free(scratch);
    return status;
}

void yk_facts_destroy(yk_facts *facts) {
    if (!facts)
        return;
    for (size_t i = 0; facts->places && i < facts->place_count; i++)
        free(facts->places[i]);
    free(facts->places);
    free(facts->expressions);
    free(facts->accesses);
    free(facts->dependencies);
    free(facts);
}

/* ---- Questions ---- */

bool yk_facts_depend_on(const yk_facts *facts, size_t parameter) {
    for (size_t i = 0; i < facts->dependency_count; i++)
        if (facts->dependencies[i].parameter == parameter)
            return true;
    return false;
}

bool yk_facts_agree(const yk_facts *facts, size_t parameter, const void *first, const void *second,
                    size_t size) {
    for (size_t i = 0; i < facts->dependency_count; i++) {
        const yk_dependency *bits = &facts->dependencies[i];
        if (bits->parameter != parameter || (size_t)bits->offset + bits->size > size)
            continue;
        uint64_t one = 0, other = 0;
        memcpy(&one, (const char *)first + bits->offset, bits->size);
        memcpy(&other, (const char *)second + bits->offset, bits->size);
        if ((one ^ other) & bits->mask)
            return false;
    }
    return true;
}

bool yk_facts_read_through(const yk_facts *facts, size_t parameter) {
    for (size_t i = 0; i < facts->access_count; i++)
        if (facts->accesses[i].parameter == parameter && facts->accesses[i].reads)
            return true;
    return false;
}

bool yk_facts_write_through(const yk_facts *facts, size_t parameter) {
    for (size_t i = 0; i < facts->access_count; i++)
        if (facts->accesses[i].parameter == parameter && facts->accesses[i].writes)
            return true;
    return false;
}

yk_effect yk_facts_against_fusion(const yk_facts *facts) {
    yk_effect effect = 0;
    while (effect < YK_EFFECT_COUNT && !facts->effects[effect])
        effect++;
    return effect;
}

yk_effect yk_facts_against_split(const yk_facts *facts) {
    _Static_assert(YK_EFFECT_GROUP + 1 == YK_EFFECT_COUNT, "the mildest effect is found last");
    const yk_effect effect = yk_facts_against_fusion(facts);
    return effect == YK_EFFECT_GROUP ? YK_EFFECT_COUNT : effect;
}

const char *yk_effect_name(yk_effect effect) {
    static const char *const names[YK_EFFECT_COUNT] = {
        [YK_EFFECT_ATOMIC] = "an atomic operation on global memory",
        [YK_EFFECT_PRINTF] = "a call of printf",
        [YK_EFFECT_ASSEMBLY] = "inline assembly",
        [YK_EFFECT_INDIRECT] = "an access through an address that is no argument",
        [YK_EFFECT_VOLATILE] = "a volatile access to global memory",
        [YK_EFFECT_GROUP] = "a use of the work-group",
    };
    return names[effect];
}
