/* Judging a kernel without a launch, by evaluating its facts for one with ordinary sizes. */
#include "core/facts/explain.h"

#include "core/base/error.h"
#include "core/facts/footprint.h"

#include <stdlib.h>
#include <string.h>

/* The sample launch. Every integer argument exceeds the range's sides, so that it can be a pitch.
 */
enum {
    SAMPLE_INTEGER = 61,
    SAMPLE_GROUP = 16,
    SAMPLE_SLOWEST_GROUPS = 3,
    SAMPLE_BUFFER = 1 << 28,
    MOST_VALUE_BYTES = 1 << 16
};

enum { MOST_SHOWN = 8, MOST_SHRUNK = 16, MOST_RUNS_COMPARED = 1 << 16 };

typedef struct sample {
    const yk_signature *signature;
    yk_situation situation;
    yk_actual *actuals;
    yk_footprint *whole, *parts[2];
    bool *of_data; /* For each expression. */
} sample;

typedef struct explained {
    yoke_explanation shown;
    char *against_split, *against_fusion, *text;
    yoke_reach reaches[];
} explained;

/* ---- The sample ---- */

static void choose_range(const yk_signature *signature, yk_situation *situation) {
    const yk_facts *facts = signature->facts;
    situation->dimensions = 1;
    for (size_t i = 0; i < facts->expression_count; i++) {
        const yk_expression *of = &facts->expressions[i];
        if (of->op == YK_OP_GLOBAL_ID || of->op == YK_OP_LOCAL_ID || of->op == YK_OP_GROUP_ID)
            situation->dimensions = YK_MAX(situation->dimensions, (unsigned)of->value + 1);
    }
    for (size_t d = 0; d < 3; d++) {
        const size_t required = YK_MIN(signature->required_group[d], (size_t)1 << 20);
        situation->group[d] = required ? required : d < situation->dimensions ? SAMPLE_GROUP : 1;
        situation->global[d] = situation->count[d] =
            situation->group[d] * (d + 1 == situation->dimensions ? SAMPLE_SLOWEST_GROUPS : 1);
    }
}

static void set_argument(const sample *launch, const yk_dependency *bits, char value) {
    const yk_actual *actual = &launch->actuals[bits->parameter];
    if (actual->bytes && bits->offset < actual->size)
        ((char *)actual->bytes)[bits->offset] = value;
}

static yoke_status choose_arguments(sample *launch) {
    const yk_signature *signature = launch->signature;
    for (size_t i = 0; i < signature->parameter_count; i++) {
        const yk_parameter *parameter = &signature->parameters[i];
        if (parameter->kind == YK_PARAMETER_MEMORY)
            launch->actuals[i].size = SAMPLE_BUFFER;
        if (parameter->kind != YK_PARAMETER_VALUE)
            continue;
        const size_t size = YK_MIN(parameter->size, MOST_VALUE_BYTES);
        launch->actuals[i] = (yk_actual){calloc(size + 1, 1), size};
        if (!launch->actuals[i].bytes)
            return yk_out_of_memory();
    }
    for (size_t i = 0; i < signature->facts->dependency_count; i++)
        set_argument(launch, &signature->facts->dependencies[i], SAMPLE_INTEGER);
    return YOKE_SUCCESS;
}

static void mark_data(const yk_facts *facts, bool *of_data) {
    for (size_t at = 0; at < facts->expression_count; at++) {
        const yk_expression *of = &facts->expressions[at];
        of_data[at] = of->op == YK_OP_UNKNOWN && of->value == YK_UNKNOWN_DATA;
        for (unsigned i = 0; i < yk_operand_count(of->op); i++)
            of_data[at] |= of_data[of->operands[i]];
    }
}

/* Evaluates the whole sample, and counts the unknown footprints in which no data play a part. */
static yoke_status evaluate_whole(sample *launch, size_t *lost) {
    const yk_facts *facts = launch->signature->facts;
    yk_footprints_clear(launch->whole, launch->signature->parameter_count);
    YK_TRY(yk_footprints(&launch->situation, launch->whole));
    *lost = 0;
    for (size_t parameter = 0; parameter < launch->signature->parameter_count; parameter++) {
        const yk_footprint *footprint = &launch->whole[parameter];
        bool counts =
            footprint->read.precision == YK_UNKNOWN || footprint->written.precision == YK_UNKNOWN;
        for (size_t i = 0; i < facts->access_count && counts; i++)
            counts = facts->accesses[i].parameter != parameter ||
                     !launch->of_data[facts->accesses[i].offset];
        *lost += counts;
    }
    return YOKE_SUCCESS;
}

/* An argument that chooses among a few cases, such as an axis, makes sense only if it is small. */
static yoke_status shrink_selectors(sample *launch) {
    const yk_facts *facts = launch->signature->facts;
    size_t lost = 0, lost_if_small = 0;
    YK_TRY(evaluate_whole(launch, &lost));
    for (size_t i = 0; lost && i < YK_MIN(facts->dependency_count, MOST_SHRUNK); i++) {
        set_argument(launch, &facts->dependencies[i], 1);
        YK_TRY(evaluate_whole(launch, &lost_if_small));
        if (lost_if_small >= lost)
            set_argument(launch, &facts->dependencies[i], SAMPLE_INTEGER);
        lost = YK_MIN(lost, lost_if_small);
    }
    return lost ? evaluate_whole(launch, &lost) : YOKE_SUCCESS;
}

/* The parts are the first group of the slowest dimension, and the rest. */
static yoke_status take_sample(sample *launch) {
    const yk_signature *signature = launch->signature;
    const size_t count = signature->parameter_count;
    launch->actuals = calloc(count + 1, sizeof(yk_actual));
    launch->whole = calloc(3 * count + 1, sizeof(yk_footprint));
    launch->of_data = calloc(signature->facts->expression_count + 1, sizeof(bool));
    if (!launch->actuals || !launch->whole || !launch->of_data)
        return yk_out_of_memory();
    launch->situation = (yk_situation){.facts = signature->facts, launch->actuals, count};
    choose_range(signature, &launch->situation);
    YK_TRY(choose_arguments(launch));
    mark_data(signature->facts, launch->of_data);
    YK_TRY(shrink_selectors(launch));
    for (size_t i = 0; i < 2; i++) {
        yk_situation part = launch->situation;
        const size_t slowest = part.dimensions - 1;
        part.first[slowest] = i * part.group[slowest];
        part.count[slowest] = i ? part.global[slowest] - part.group[slowest] : part.group[slowest];
        launch->parts[i] = launch->whole + (i + 1) * count;
        YK_TRY(yk_footprints(&part, launch->parts[i]));
    }
    return YOKE_SUCCESS;
}

static void end_sample(sample *launch) {
    const size_t count = launch->signature->parameter_count;
    for (size_t i = 0; launch->actuals && i < count; i++)
        free((void *)launch->actuals[i].bytes);
    if (launch->whole)
        yk_footprints_clear(launch->whole, 3 * count);
    free(launch->actuals);
    free(launch->whole);
    free(launch->of_data);
}

/* ---- Verdicts ---- */

/* Where the data decide an address, only the sample can show that it has a bound. */
static yoke_reach reach_of(const sample *launch, size_t parameter, bool writes, yk_line *line) {
    const yk_facts *facts = launch->signature->facts;
    const yk_touched *touched =
        writes ? &launch->whole[parameter].written : &launch->whole[parameter].read;
    yoke_reach reach = YOKE_REACH_NONE;
    *line = touched->line;
    if (touched->precision == YK_UNKNOWN)
        return YOKE_REACH_ANYWHERE;
    for (size_t i = 0; i < facts->access_count && reach != YOKE_REACH_ANYWHERE; i++) {
        const yk_kernel_access *access = &facts->accesses[i];
        if (access->parameter != parameter || !(writes ? access->writes : access->reads))
            continue;
        const bool unseen = launch->of_data[access->offset] && !touched->possible.count;
        reach = unseen ? YOKE_REACH_ANYWHERE : YOKE_REACH_BOUNDED;
        *line = *line && !unseen ? *line : access->line;
    }
    return reach;
}

static bool share_a_byte(const yk_bytes *first, const yk_bytes *second) {
    yk_interval one, other = {0};
    for (size_t i = 0; i < MOST_RUNS_COMPARED; i++) {
        if (!yk_bytes_next(first, other.begin, &one) || !yk_bytes_next(second, one.begin, &other))
            return false;
        if (other.begin < one.end)
            return true;
    }
    return true;
}

static yoke_status blame(const yk_signature *signature, yk_line line, const char *reason,
                         size_t parameter, char **text) {
    char room[32];
    const char *name =
        parameter < signature->parameter_count ? yk_parameter_name(signature, parameter, room) : "";
    if (*text || asprintf(text, "%s: %s%s", signature->facts->places[line], reason, name) >= 0)
        return YOKE_SUCCESS;
    *text = NULL;
    return yk_out_of_memory();
}

static yoke_status judge_buffer(const sample *launch, size_t parameter, explained *made) {
    const yk_signature *signature = launch->signature;
    yoke_reach *reads = &made->reaches[parameter], *writes = reads + signature->parameter_count;
    yk_line line = 0;
    *reads = reach_of(launch, parameter, false, &line);
    *writes = reach_of(launch, parameter, true, &line);
    if (*writes == YOKE_REACH_ANYWHERE) {
        const char *reason = "a write that may go anywhere in ";
        YK_TRY(blame(signature, line, reason, parameter, &made->against_split));
        return blame(signature, line, reason, parameter, &made->against_fusion);
    }
    if (share_a_byte(&launch->parts[0][parameter].written.possible,
                     &launch->parts[1][parameter].written.possible))
        YK_TRY(blame(signature, line, "different parts of the range may write the same bytes of ",
                     parameter, &made->against_split));
    if (yk_items_keep_apart(&launch->situation, parameter, &launch->situation, parameter, &line))
        return YOKE_SUCCESS;
    return blame(signature, line, "an item may touch what another writes in ", parameter,
                 &made->against_fusion);
}

static yoke_status judge(const sample *launch, explained *made) {
    const yk_signature *signature = launch->signature;
    const yk_effect effects[] = {yk_facts_against_split(signature->facts),
                                 yk_facts_against_fusion(signature->facts)};
    for (size_t i = 0; i < YK_COUNT(effects); i++)
        if (effects[i] != YK_EFFECT_COUNT)
            YK_TRY(blame(signature, signature->facts->effects[effects[i]],
                         yk_effect_name(effects[i]), SIZE_MAX,
                         i ? &made->against_fusion : &made->against_split));
    for (size_t i = 0; i < signature->parameter_count; i++)
        if (signature->parameters[i].kind == YK_PARAMETER_MEMORY)
            YK_TRY(judge_buffer(launch, i, made));
    return YOKE_SUCCESS;
}

static yoke_status judge_facts(const yk_signature *signature, explained *made) {
    sample launch = {.signature = signature};
    yoke_status status = take_sample(&launch);
    if (!status)
        status = judge(&launch, made);
    end_sample(&launch);
    return status;
}

static yoke_status judge_unseen(const yk_signature *signature, size_t count, explained *made) {
    for (size_t i = 0; i < count; i++) {
        const yk_parameter *parameter = &signature->parameters[i];
        if (parameter->kind != YK_PARAMETER_MEMORY && parameter->kind != YK_PARAMETER_OPAQUE)
            continue;
        made->reaches[i] = YOKE_REACH_ANYWHERE;
        made->reaches[count + i] = parameter->read_only ? YOKE_REACH_NONE : YOKE_REACH_ANYWHERE;
    }
    made->against_split = strdup("Yoke has not read its code, so its declarations decide");
    made->against_fusion = strdup("Yoke has not read its code");
    return made->against_split && made->against_fusion ? YOKE_SUCCESS : yk_out_of_memory();
}

/* ---- The text ---- */

static void print_buffer(FILE *out, const yk_signature *signature, size_t parameter,
                         const yoke_explanation *shown) {
    static const char *const reads[] = {"", "read", "read anywhere"};
    static const char *const writes[] = {"", "written", "written anywhere"};
    const yoke_reach read = shown->reads[parameter], written = shown->writes[parameter];
    const yk_facts *facts = signature->facts;
    char room[32];
    fprintf(out, "%s: %s%s%s\n", yk_parameter_name(signature, parameter, room), reads[read],
            read && written   ? ", "
            : read || written ? ""
                              : "not used",
            writes[written]);
    size_t count = 0;
    for (size_t i = 0; i < facts->access_count; i++) {
        const yk_kernel_access *access = &facts->accesses[i];
        if (access->parameter != parameter || ++count > MOST_SHOWN)
            continue;
        fprintf(out, "  %s: %s ", facts->places[access->line],
                !access->writes ? "reads"
                : access->reads ? "updates"
                                : "writes");
        yk_print_access(out, signature, access);
        fputc('\n', out);
    }
    if (count > MOST_SHOWN)
        fprintf(out, "  and %zu more\n", count - MOST_SHOWN);
}

static yoke_status write_text(const yk_signature *signature, explained *made) {
    size_t size = 0;
    FILE *out = open_memstream(&made->text, &size);
    if (!out)
        return yk_out_of_memory();
    for (size_t i = 0; signature->facts && i < signature->parameter_count; i++)
        if (signature->parameters[i].kind == YK_PARAMETER_MEMORY)
            print_buffer(out, signature, i, &made->shown);
    if (made->against_split)
        fprintf(out, "It cannot be split: %s\n", made->against_split);
    else
        fprintf(out, "It can be split%s.\n", signature->nd_range ? " between groups" : "");
    if (made->against_fusion)
        fprintf(out, "It cannot be fused: %s\n", made->against_fusion);
    else
        fputs("It can be fused.\n", out);
    const bool failed = ferror(out);
    return fclose(out) || failed ? yk_out_of_memory() : YOKE_SUCCESS;
}

yoke_status yk_explain(const yk_signature *signature, yoke_explanation **explanation) {
    /* Facts come with parameters. */
    const size_t count = signature->facts || signature->parameters ? signature->parameter_count : 0;
    explained *made = calloc(1, sizeof *made + 2 * count * sizeof(yoke_reach));
    if (!made)
        return yk_out_of_memory();
    yoke_status status =
        signature->facts ? judge_facts(signature, made) : judge_unseen(signature, count, made);
    made->shown = (yoke_explanation){.known = signature->facts != NULL,
                                     .against_split = made->against_split,
                                     .against_fusion = made->against_fusion,
                                     .parameter_count = count,
                                     .reads = made->reaches,
                                     .writes = made->reaches + count};
    if (!status)
        status = write_text(signature, made);
    made->shown.text = made->text;
    if (status)
        yoke_explanation_release(&made->shown);
    else
        *explanation = &made->shown;
    return status;
}

void yoke_explanation_release(yoke_explanation *explanation) {
    explained *made = (explained *)explanation;
    if (!made)
        return;
    free(made->against_split);
    free(made->against_fusion);
    free(made->text);
    free(made);
}
