#include "core/facts/explore.h"

#include "core/facts/evaluate.h"

/* Limits of effort. Past them, what would have been exact is a bound. */
enum {
    MOST_WISHES = 192, /* For one condition, and for one access in one piece of that. */
    MOST_NESTING = 96,
    FREE_STEPS = 30000,
    STEPS_AN_EXPRESSION = 300
};

typedef struct search {
    yk_evaluation evaluation;
    const yk_visitor *visitor;
    size_t most_steps;
    unsigned nesting;
    bool doubtful; /* It may be that no item comes to the present piece. */
} search;

/* What is asked in each piece. `attempt` returns false after a wish. */
typedef struct question {
    bool (*attempt)(search *state, const struct question *asked);
    const yk_kernel_access *accesses;
    size_t count;
    unsigned wishes;
} question;

static void answer(search *state, question *asked);

/* Answers with a variable changed, and then forgets all that rested on the change. */
static void answer_with(search *state, question *asked, uint32_t variable, yk_variable changed) {
    yk_evaluation *evaluation = &state->evaluation;
    const yk_variable before = evaluation->piece.variables[variable];
    const size_t variables = evaluation->piece.count, known = evaluation->known_count;
    const size_t summands = evaluation->summand_count;
    const bool doubtful = state->doubtful;
    evaluation->piece.variables[variable] = changed;
    state->doubtful |= changed.loose;
    state->nesting++;
    answer(state, asked);
    state->nesting--;
    state->doubtful = doubtful;
    evaluation->piece.variables[variable] = before;
    evaluation->piece.count = variables;
    evaluation->known_count = known;
    evaluation->summand_count = summands;
}

static void answer(search *state, question *asked) {
    yk_piece *piece = &state->evaluation.piece;
    piece->may_wish = asked->wishes < MOST_WISHES && state->nesting < MOST_NESTING &&
                      state->evaluation.steps++ < state->most_steps;
    if (piece->status || asked->attempt(state, asked) || piece->status)
        return;
    asked->wishes++;
    const yk_wish wish = piece->wish;
    yk_variable changed = piece->variables[wish.variable];
    const yk_span span = changed.span;
    if (wish.period) {
        const yk_span quotients = {span.low / wish.period, (span.high + 1) / wish.period - 1};
        changed.period = wish.period;
        changed.quotient = yk_variable_new(piece, quotients, false);
        yk_variable_new(piece, (yk_span){0, wish.period - 1}, false);
        answer_with(state, asked, wish.variable, changed);
        return;
    }
    changed.span = (yk_span){span.low, wish.at - 1};
    answer_with(state, asked, wish.variable, changed);
    changed.span = (yk_span){wish.at, span.high};
    answer_with(state, asked, wish.variable, changed);
}

static bool wanted(const search *state, const yk_kernel_access *access) {
    return state->visitor->wants(state->visitor->data, access);
}

static bool attempt_access(search *state, const question *asked) {
    yk_piece *piece = &state->evaluation.piece;
    yk_sighting sighting;
    yk_sum size;
    if (!wanted(state, asked->accesses))
        return true;
    if (!yk_evaluate(&state->evaluation, asked->accesses->size, false, &size) ||
        yk_sum_pin(piece, &size) ||
        !yk_evaluate(&state->evaluation, asked->accesses->offset, true, &sighting.offset))
        return false;
    sighting.access = asked->accesses;
    sighting.piece = piece;
    sighting.size = yk_sum_span(piece, &size).high;
    sighting.certain = !state->doubtful && !size.count && !yk_sum_is_loose(piece, &sighting.offset);
    if (sighting.size && !piece->status)
        piece->status = state->visitor->sees(state->visitor->data, &sighting);
    return true;
}

static bool attempt_condition(search *state, const question *asked) {
    size_t first = 0;
    while (first < asked->count && !wanted(state, &asked->accesses[first]))
        first++;
    if (first == asked->count)
        return true;
    const yk_verdict verdict = yk_evaluate_truth(&state->evaluation, asked->accesses->condition);
    if (verdict == YK_WISHED || verdict == YK_NO)
        return verdict == YK_NO;
    const bool doubtful = state->doubtful;
    state->doubtful |= verdict == YK_MAYBE;
    for (size_t i = first; i < asked->count; i++)
        answer(state, &(question){attempt_access, &asked->accesses[i], 1, 0});
    state->doubtful = doubtful;
    return true;
}

yoke_status yk_explore(const yk_situation *situation, const yk_visitor *visitor) {
    const yk_facts *facts = situation->facts;
    if (!situation->count[0] || !situation->count[1] || !situation->count[2])
        return YOKE_SUCCESS;
    search state = {.visitor = visitor};
    yk_piece *piece = &state.evaluation.piece;
    const yoke_status status = yk_evaluation_begin(&state.evaluation, situation);
    piece->status = status;
    for (size_t d = 0; d < 3 && !status; d++)
        piece->variables[d].whole = visitor->whole_ids;
    /* What the earlier conditions leave of their share goes to the later ones. */
    const size_t share =
        (FREE_STEPS + STEPS_AN_EXPRESSION * facts->expression_count) / (facts->access_count + 1);
    state.most_steps = FREE_STEPS;
    for (size_t first = 0, end = 0; first < facts->access_count && !piece->status; first = end) {
        while (end < facts->access_count &&
               facts->accesses[end].condition == facts->accesses[first].condition)
            end++;
        state.most_steps += share * (end - first);
        answer(&state, &(question){attempt_condition, &facts->accesses[first], end - first, 0});
    }
    yk_evaluation_end(&state.evaluation);
    return piece->status;
}
