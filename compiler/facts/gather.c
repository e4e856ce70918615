/* From the accesses that a study found to plain data: fewer accesses, with simpler conditions. */
#include "compiler/facts/study.h"

#include <stdlib.h>

/* An access is compared with so many earlier ones at the same offset. */
enum { MOST_COMPARED = 16 };

typedef CC_LIST(cc_found_access *) access_list;

typedef struct gathering {
    access_list kept;
    cc_map by_offset;
    cc_map steers;    /* The parts of offsets and sizes. */
    cc_map concerns;  /* For a formula: 1 if no unknown or counter in it steers, else 2. */
    cc_map pruned[2]; /* Conditions, and their opposites. */
    cc_formula *maybe;
    cc_map numbers; /* Of expressions, plus one. */
    CC_LIST(yk_expression) expressions;
} gathering;

static access_list *list_for(cc_map *map, const void *key) {
    access_list *list = cc_map_get(map, key);
    if (!list) {
        list = CC_NEW(access_list, 1);
        cc_map_put(map, key, list);
    }
    return list;
}

/* Two accesses to the same bytes become one if their conditions join into something simpler, as
 * those in both arms of a branch do. */
static bool join(cc_found_access *earlier, const cc_found_access *later) {
    if (earlier->plain.parameter != later->plain.parameter || earlier->size != later->size ||
        earlier->plain.writes != later->plain.writes || earlier->plain.reads != later->plain.reads)
        return false;
    cc_formula *either = cc_apply(YK_OP_OR, earlier->condition, later->condition);
    if (either->op == YK_OP_UNKNOWN ||
        either->depth > YK_MAX(earlier->condition->depth, later->condition->depth))
        return false;
    if (either == later->condition && either != earlier->condition)
        earlier->plain.line = later->plain.line;
    earlier->condition = either;
    return true;
}

static void keep(gathering *all, cc_found_access *access) {
    access_list *same = list_for(&all->by_offset, access->offset);
    for (size_t i = same->count; i-- > 0 && same->count - i <= MOST_COMPARED;) {
        if (join(same->items[i], access))
            return;
    }
    CC_PUSH(*same, access);
    CC_PUSH(all->kept, access);
}

/* ---- Conditions on data that no address depends on say only "maybe" ---- */

static void mark_steering(gathering *all, cc_formula *formula) {
    if (cc_map_get(&all->steers, formula))
        return;
    cc_map_put(&all->steers, formula, formula);
    for (unsigned i = 0; i < yk_operand_count(formula->op); i++)
        mark_steering(all, formula->operands[i]);
}

static bool concerns_addresses(gathering *all, const cc_formula *formula) {
    if (formula->op == YK_OP_UNKNOWN || formula->op == YK_OP_COUNTER)
        return cc_map_get(&all->steers, formula);
    if (!cc_map_get(&all->concerns, formula)) {
        bool concerns = false;
        for (unsigned i = 0; i < yk_operand_count(formula->op); i++)
            concerns = concerns || concerns_addresses(all, formula->operands[i]);
        cc_map_put_number(&all->concerns, formula, 1 + concerns);
    }
    return cc_map_get_number(&all->concerns, formula) == 2;
}

static cc_formula *without_maybe(const gathering *all, cc_formula *condition) {
    if (condition == all->maybe)
        return cc_constant(1, true);
    const bool ends_so = condition->op == YK_OP_AND && condition->operands[1] == all->maybe;
    return ends_so ? condition->operands[0] : condition;
}

/* One "maybe" stands for many conditions, so it must never be negated: negations move inward. */
static cc_formula *pruned(gathering *all, cc_formula *condition, bool negated) {
    cc_formula *result = cc_map_get(&all->pruned[negated], condition);
    if (result)
        return result;
    if (cc_negated(condition)) {
        result = pruned(all, cc_negated(condition), !negated);
    } else if (condition->op == YK_OP_AND || condition->op == YK_OP_OR) {
        cc_formula *first = pruned(all, condition->operands[0], negated);
        cc_formula *second = pruned(all, condition->operands[1], negated);
        cc_formula *sure_first = without_maybe(all, first),
                   *sure_second = without_maybe(all, second);
        if ((condition->op == YK_OP_OR) != negated)
            result = cc_apply(YK_OP_OR, first, second);
        else if (sure_first == first && sure_second == second)
            result = cc_apply(YK_OP_AND, first, second);
        else
            result = cc_apply(YK_OP_AND, cc_apply(YK_OP_AND, sure_first, sure_second), all->maybe);
    } else if (condition->of_data && !concerns_addresses(all, condition)) {
        result = all->maybe;
    } else {
        result = negated ? cc_not(condition) : condition;
    }
    cc_map_put(&all->pruned[negated], condition, result);
    return result;
}

/* ---- Plain data ---- */

static uint32_t number_of(gathering *all, const cc_formula *formula) {
    if (!cc_map_get(&all->numbers, formula)) {
        yk_expression expression = {formula->op, formula->bits, {0}, formula->value};
        for (unsigned i = 0; i < yk_operand_count(formula->op); i++)
            expression.operands[i] = number_of(all, formula->operands[i]);
        CC_PUSH(all->expressions, expression);
        cc_map_put_number(&all->numbers, formula, all->expressions.count);
    }
    return (uint32_t)cc_map_get_number(&all->numbers, formula) - 1;
}

static void write_accesses(gathering *all, yk_facts *facts) {
    cc_map by_condition = {0};
    for (size_t i = 0; i < all->kept.count; i++) {
        cc_found_access *access = all->kept.items[i];
        access->condition = pruned(all, access->condition, false);
        access_list *same = list_for(&by_condition, access->condition);
        CC_PUSH(*same, access);
    }
    facts->accesses = CC_NEW(yk_kernel_access, all->kept.count);
    for (size_t i = 0; i < all->kept.count; i++) {
        const cc_formula *condition = all->kept.items[i]->condition;
        access_list *same = list_for(&by_condition, condition);
        for (size_t k = 0; k < same->count && !cc_is_number(condition, false); k++) {
            yk_kernel_access *plain = &facts->accesses[facts->access_count++];
            *plain = same->items[k]->plain;
            plain->condition = number_of(all, condition);
            plain->offset = number_of(all, same->items[k]->offset);
            plain->size = number_of(all, same->items[k]->size);
        }
        same->count = 0;
    }
}

void cc_gather(const cc_study *study, yk_facts *facts) {
    gathering all = {.maybe = cc_unknown(1, 0)};
    cc_rewriting solving = {.level = 1};
    for (size_t i = 0; i < study->accesses.count; i++) {
        cc_found_access *access = &study->accesses.items[i];
        access->condition = cc_rewrite(&solving, access->condition);
        access->offset = cc_rewrite(&solving, access->offset);
        access->size = cc_rewrite(&solving, access->size);
        mark_steering(&all, access->offset);
        mark_steering(&all, access->size);
        keep(&all, access);
    }
    write_accesses(&all, facts);
    facts->expressions = all.expressions.items;
    facts->expression_count = all.expressions.count;
}
